"""Get a version of a wrapper that fits: from another worker, from an earlier version, or by repair."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from uuid import uuid4

from msgspec import structs
from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.asyncio import run_in_thread, sleep

import wrappers
from wrappers.errors import RepairError
from wrappers.pages import Page, as_page
from wrappers.upkeep import (
    Inspection,
    absorb,
    combine,
    inspect_page,
    known_urls,
    name_obstacle,
    profile_of,
    require_proof,
    with_neighbourhoods,
)
from wrapspiders.store.versions import Lineage

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wrappers import Wrapper
    from wrapspiders.registry import Source
    from wrapspiders.watching.context import Context

_MOST_REPAIRS = 5
_POLL_SECONDS = 0.25
# What belongs to one download, as opposed to how the spider downloads.
_PASSING_META = (
    "redirect_",
    "retry_times",
    "download_latency",
    "playwright_page",
    "playwright_include_page",
    "_wrap_",
)
_PASSING_HEADERS = (b"If-Modified-Since", b"If-None-Match")


class Repairer:
    """Holds the version in use. Of the jobs that share a store, one repairs at a time."""

    def __init__(self, source: Source, context: Context) -> None:
        self._context = context
        self._lineage = Lineage.open(context.store, source)
        current = self._lineage.current()
        self.version, self.wrapper = current.number, current.wrapper
        self.lineage_key = self._lineage.key
        self._earlier = [source.wrapper] if self.version > 1 else []
        self._holder = uuid4().hex
        self._repairs = 0
        self._has_turn = False
        self._is_kept = True

    async def repair(self, pages: list[Page], others: list[Page], keep: bool) -> str:
        """Move to a version that fits the suspect pages, and say where it came from."""
        if self._context.mode != "repair":
            raise RepairError(f"WRAP_MODE is {self._context.mode!r}")
        if self._repairs == _MOST_REPAIRS:
            raise RepairError(f"it has been repaired {_MOST_REPAIRS} times in this run already")
        if not pages:
            raise RepairError("error and block pages are never learned from")
        while not self._lineage.claim_repair(self._holder):
            await sleep(_POLL_SECONDS)
            self._check_running()
        self._has_turn = True
        try:
            return await self._repair_in_turn(pages, others, keep)
        finally:
            self._end_turn()

    def renew_turn(self) -> None:
        if self._has_turn:
            self._lineage.claim_repair(self._holder)

    def close(self, healthy: Sequence[Inspection], pages: Sequence[Page], has_ended_well: bool) -> None:
        """Keep the version that a good run has moved to, and let its stored profile follow the site."""
        self._end_turn()
        if self._is_kept and self._repairs and has_ended_well:
            self._lineage.promote(self.version)
        if healthy and self._is_kept:
            stored = self._lineage.version(self.version).wrapper
            moved = structs.replace(profile_of(stored), ancestry=profile_of(self.wrapper).ancestry)
            followed = absorb(moved.attached_to(stored), healthy)
            self._lineage.follow(self.version, with_neighbourhoods(followed, pages))

    async def _repair_in_turn(self, pages: list[Page], others: list[Page], keep: bool) -> str:
        versions = self._lineage.versions()
        if pinned := next((version for version in versions if version.pinned), None):
            raise RepairError(f"version {pinned.number} is pinned; see scrapy wrap status --help")
        distinct = list({page.text: page for page in pages + others}.values())
        started = self._context.crawler.stats.get_value("start_time").timestamp()
        for version in reversed(versions):
            is_anothers = version.current or version.created > started  # and not left by a run that failed
            if version.number > self.version and is_anothers and self._fits(version.wrapper, pages):
                self._move_to(version.wrapper, version.number, is_kept=True)
                return "repaired by another job"
        earlier = [version for version in versions if version.number < self.version]
        for version in earlier[:1] + earlier[1:][-_MOST_REPAIRS:]:
            if not self._repairs and self._fits(version.wrapper, distinct, is_alone=True):
                self._move_to(version.wrapper, version.number, is_kept=keep)
                return "the site has gone back to this version's layout"
        wrapper, note = await run_in_thread(self._relearn, pages, distinct)
        self._check_running()
        if keep and self._is_kept:
            self._move_to(wrapper, self._lineage.add(wrapper, note), is_kept=True)
            return note
        self._move_to(wrapper, self.version, is_kept=False)
        return f"{note}, for this run only"

    def _relearn(self, suspect: list[Page], pages: list[Page]) -> tuple[Wrapper, str]:
        for earlier in reversed(self._earlier):
            if self._fits(earlier, suspect) and self._fits(both := combine(self.wrapper, earlier), suspect):
                return both, "joined with an earlier layout that the site still serves"
        repaired = wrappers.repair(self.wrapper, pages)
        passed = sum(not inspect_page(repaired, page).suspect for page in suspect)
        if repaired is self.wrapper or 2 * passed <= len(suspect):
            raise RepairError("nothing that can be learned fits the suspect pages better")
        return repaired, f"repaired in a crawl of spider {self._context.job.spider}"

    def _fits(self, wrapper: Wrapper, pages: list[Page], is_alone: bool = False) -> bool:
        """Whether another version meets the standard of a repair; with `is_alone`, on every page."""
        if is_alone and any(inspect_page(wrapper, page).suspect for page in pages):
            return False
        try:
            require_proof(self.wrapper, wrapper, [(page, inspect_page(self.wrapper, page)) for page in pages])
        except RepairError:
            return False
        return True

    def _move_to(self, wrapper: Wrapper, version: int, is_kept: bool) -> None:
        self._earlier.append(self.wrapper)
        self.wrapper, self.version, self._is_kept = wrapper, version, is_kept
        self._repairs += 1

    def _check_running(self) -> None:
        if not self._context.crawler.engine.running:
            raise RepairError("the crawl was stopped first")

    def _end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._lineage.end_repair(self._holder)


async def fetch_known_pages(crawler: Crawler, wrapper: Wrapper, like: Request | None) -> list[Page]:
    """Download the wrapper's known pages anew, as the spider has downloaded `like` from the same site."""
    if like is None or like.method != "GET":
        return []
    meta = {key: value for key, value in like.meta.items() if not str(key).startswith(_PASSING_META)}
    headers = {name: values for name, values in like.headers.items() if name not in _PASSING_HEADERS}
    pages = []
    for url in known_urls(wrapper):
        # The headers may hold credentials, and a wrapper file must not send a crawl elsewhere.
        if urlsplit(url)[:2] == urlsplit(like.url)[:2]:
            with suppress(Exception):  # a known page that is gone is only one witness fewer
                request = Request(url, NO_CALLBACK, headers=headers, meta=meta | {"dont_cache": True})
                response = await crawler.engine.download_async(request)
                page = Page(as_page(response).text, url, as_page(response).plain)
                if response.status == 200 and not (
                    inspect_page(wrapper, page).suspect and name_obstacle(page)
                ):
                    pages.append(page)
    return pages
