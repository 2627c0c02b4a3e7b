"""Give each site in a file of start URLs a wrapper of its own, adapted from one that the user has made."""

from __future__ import annotations

import multiprocessing
import os
import re
import shlex
import signal
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from scrapy.settings import Settings

import wrappers
from wrappers.errors import WrapperError
from wrappers.labelling import Seeker
from wrappers.pages import Page, without_credentials
from wrappers.upkeep import known_urls
from wrappers.urls import site_of
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.scouting import scout
from wrapspiders.commands.support.seeking import read_like
from wrapspiders.commands.support.terminal import counted, progress, remark
from wrapspiders.crawling.base import SafeSpider
from wrapspiders.registry import Registry
from wrapspiders.safety.sites import OwnSites

_PAGES = 10
_SITES_AT_ONCE = 8
_HELPING_SITES = 10


class Sites:
    """`files` has the place of each site's wrapper, whether or not it has one yet."""

    def __init__(
        self, urls: Sequence[str], like: Sequence[str], folder: str | None, settings: Settings
    ) -> None:
        if settings["WRAP_HEADERS"] or settings["WRAP_COOKIES"]:
            raise WrapperError(
                "cookies and headers would go to every site in the file; crawl that site alone"
            )
        self._like, self._settings = like, settings
        model = Registry.from_settings(settings).get(like[0])
        self._fields = model.wrapper.field_names
        self._folder = Path(folder or f"{model.name}-sites")
        self.urls: dict[str, list[str]] = {}
        for url in urls:
            OwnSites().add(url)  # refuses what is no URL
            self.urls.setdefault(site_of(url), []).append(url)
        names = {site: re.sub(r"[^\w.-]", "_", site) for site in self.urls}
        self.files = {site: self._folder / f"{model.name}-{name}.json" for site, name in names.items()}

    @property
    def ready(self) -> list[str]:
        return [site for site, file in self.files.items() if file.is_file()]

    @property
    def arguments(self) -> dict[str, Any]:
        """For the spider that crawls the sites that are ready."""
        urls = [url for site in self.ready for url in self.urls[site]]
        return {"wrapper": [str(self.files[site]) for site in self.ready], "start_urls": urls, "apply": "own"}

    @property
    def left_out(self) -> int:
        return len(self.files) - len(self.ready)

    def note_left_out(self, spider: SafeSpider) -> None:
        if self.left_out:
            spider.note_incomplete(f"{counted(self.left_out, 'site')} had no wrapper")

    def adapt(self) -> None:
        """Save a wrapper for each site that lacks one. That takes a process: Scrapy starts once in each."""
        like = list(read_like(self._like, self._settings))
        Seeker(like)  # refuses bad input before anything is fetched
        if new := {self.urls[site][0]: file for site, file in self.files.items() if not file.is_file()}:
            self._folder.mkdir(parents=True, exist_ok=True)
            earlier = [str(self.files[site]) for site in self.ready]
            arguments = new, self._like, earlier, self._settings
            helper = multiprocessing.get_context("spawn").Process(
                target=_adapt_all, args=arguments, daemon=True
            )
            helper.start()
            helper.join()
            if helper.exitcode:
                raise WrapperError("the sites could not be adapted")

    def report(self) -> None:
        """Name each site that lacks a wrapper or a field, with the command that labels it."""
        lines = []
        for site, file in self.files.items():
            own = wrappers.load(file).field_names if file.is_file() else None
            if lacking := [name for name in self._fields if name not in (own or ())]:
                start = [str(file)] if own else [without_credentials(self.urls[site][0]), "-o", str(file)]
                command = shlex.join(["scrapy", "wrap", "label", *start, "--like", self._like[0]])
                lines.append(
                    f"{site} {'lacks ' + ', '.join(lacking) if own else 'was not crawled'}: {command}"
                )
        for line in (
            [f"{len(lines):,} of {counted(len(self.files), 'site')} may need a label:", *lines]
            if lines
            else ()
        ):
            remark(line)


def _adapt_all(
    files: Mapping[str, Path], references: Sequence[str], earlier: Sequence[str], settings: Settings
) -> None:
    """Sites that get all the fields, now or earlier, help with those that do not."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        like = list(read_like(references, settings))
        seeker = Seeker(like)
        adapting = progress(f"Adapting to {counted(len(files), 'site')}")
        with adapting, Fetcher(settings) as fetcher, ThreadPoolExecutor(_SITES_AT_ONCE) as pool:
            unfinished = list(pool.map(partial(_adapt_one, fetcher, seeker, like[0]), files, files.values()))
        done = [str(file) for file, pages in zip(files.values(), unfinished, strict=True) if not pages]
        more = list(read_like(list(filter(os.path.isfile, [*earlier, *done]))[-_HELPING_SITES:], settings))
        wiser = Seeker([*like, *more])
        for (url, file), pages in zip(files.items(), unfinished, strict=True):
            if pages:
                _settle(url, file, wiser, pages)
    except (WrapperError, OSError) as error:
        remark(f"error: {error}")
        raise SystemExit(1) from None


def _adapt_one(fetcher: Fetcher, seeker: Seeker, model: Any, url: str, file: Path) -> list[Page]:
    """Save the site's wrapper if it has every field. If it has not, return the site's pages."""
    if site_of(url) in map(site_of, known_urls(model)):
        model.save(file)
        return []
    try:
        pages = list(scout(fetcher, seeker, dict(fetcher.pages([url])), _PAGES).values())
    except WrapperError as error:
        remark(f"{site_of(url)}: {error}")
        return []
    with suppress(WrapperError):
        wrapper = seeker.wrapper(pages)
        if all(one.is_kept for one in wrapper.findings):
            wrapper.save(file)
            return []
    return pages


def _settle(url: str, file: Path, seeker: Seeker, pages: Sequence[Page]) -> None:
    """A field or two may be on any page, so only a site that has most of them is taken to be of the kind."""
    try:
        wrapper = seeker.wrapper(pages)
    except WrapperError as error:
        remark(f"{site_of(url)}: {error}")
        return
    doubtful = [one for one in wrapper.findings if not one.is_kept]
    for finding in doubtful:
        remark(f"{site_of(url)}: {finding}")
    if len(wrapper.findings) - len(doubtful) >= max(len(doubtful), min(2, len(wrapper.findings))):
        wrapper.save(file)
