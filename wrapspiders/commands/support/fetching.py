"""Pages for commands: files and folders, and URLs fetched as the project's crawls would fetch them."""

import argparse
import asyncio
import re
import threading
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from importlib.resources.abc import Traversable
from itertools import starmap
from typing import Any, Self, cast

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.settings import BaseSettings, Settings, default_settings
from scrapy.spiderloader import get_spider_loader

from wrappers.errors import WrapperError
from wrappers.pages import Page, as_page, without_credentials
from wrapspiders.commands.support.background import create_crawler, submit
from wrapspiders.commands.support.files import page_files, read_page
from wrapspiders.crawling.base import SafeSpider
from wrapspiders.registry import locate
from wrapspiders.safety.sites import is_web_url

Fetched = tuple[str, Page | WrapperError]
Saved = tuple[str, Traversable | WrapperError]

_BARE_ADDRESS = re.compile(r"www\.|(?:[\w-]+(?:\.[\w-]+)+|localhost)(?::\d+)?/")
_READ_AHEAD = 16
_RESOURCES = "resources"
# A look at a few pages must not export, resume or end a crawl of the project's.
_NOT_A_CRAWL = {
    name: value
    for name, value in vars(default_settings).items()
    if name in ("JOBDIR", "ITEM_PIPELINES", "SCHEDULER", "DUPEFILTER_CLASS")
    or name.startswith("CLOSESPIDER_")
}


def add_fetch_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--spider", metavar="NAME", help="fetch with this spider's settings too")
    add_login_arguments(parser)


def add_login_arguments(parser: argparse.ArgumentParser) -> None:
    """The `wrap` command makes settings of them."""
    group = parser.add_argument_group("behind a login; sent only to the sites that you name")
    group.add_argument(
        "--cookies",
        dest="WRAP_COOKIES",
        metavar="TEXT",
        help="'name=value; other=value', or a cookies.txt file",
    )
    group.add_argument(
        "-H",
        "--header",
        dest="WRAP_HEADERS",
        action="append",
        metavar="TEXT",
        help="'Name: value', or a file of such lines (may be repeated)",
    )


class Fetcher:
    """A context manager. Scrapy starts at the first URL, so work on files does not wait for it."""

    def __init__(self, settings: Settings, spider: str | None = None) -> None:
        self._settings = settings
        self._spider = _fetching_spider(settings, spider)
        self._crawler: Crawler | None = None
        self._opened: Future[None] = Future()
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._crawler and self._opened.done():
            submit(self._crawler.stop_async(mode="fast")).result()

    def page(self, source: str) -> Page:
        """One URL or file."""
        return self._download(source, own=True).result() if is_web_url(source) else read_page(locate(source))

    def linked_page(self, url: str) -> Page:
        """A page that the user has picked, but perhaps from a link: its site does not get the login."""
        return submit(_fetch_page(self._running(), url, own=True, logs_in=False)).result()

    def pages(self, sources: Iterable[str]) -> Iterator[tuple[str, Page]]:
        """Like `attempts`, but the first failure is raised."""
        for name, page in self.attempts(sources):
            if isinstance(page, WrapperError):
                raise page
            yield name, page

    def attempts(self, sources: Iterable[str], *, own: bool = True) -> Iterator[Fetched]:
        """The name and the page, or the error, of each URL, file and file in a folder, in order.

        Pass `own=False` for URLs that came from a page rather than from the user.
        """
        pending: deque[tuple[str, Future[Page]]] = deque()
        for source in sources:
            is_url = is_web_url(source)
            if is_url:
                pending.append((without_credentials(source), self._download(source, own=own)))
            while len(pending) > (_READ_AHEAD if is_url else 0):
                yield _outcome(*pending.popleft())
            if not is_url and own:
                yield from starmap(read_saved, saved_pages(source))
        while pending:
            yield _outcome(*pending.popleft())

    def resource(self, url: str) -> Future[Response]:
        """A page's style sheet, image or font, of any status: guarded, but fetched at once."""
        return submit(_fetch(self._running(), url, dont_obey_robotstxt=True, download_slot=_RESOURCES))

    def _download(self, url: str, *, own: bool) -> Future[Page]:
        return submit(_fetch_page(self._running(), url, own=own, logs_in=own))

    def _running(self) -> Crawler:
        with self._starting:
            self._crawler = self._crawler or self._start()
        return self._crawler

    def _start(self) -> Crawler:
        crawler = create_crawler(self._settings, self._spider)
        crawler.signals.connect(self._stay_open, signals.spider_idle)
        crawl = submit(crawler.crawl_async())
        wait([crawl, self._opened], return_when=FIRST_COMPLETED)
        if crawl.done():
            refusal = getattr(crawler.spider, "refusal", None)
            raise WrapperError(refusal or f"Scrapy cannot start: {crawl.exception() or 'it closed'}")
        return crawler

    def _stay_open(self) -> None:
        if not self._opened.done():
            self._opened.set_result(None)
        raise DontCloseSpider


class _Fetching(SafeSpider):
    """Goes before the user's spider, to keep its name and settings and to leave out its crawl."""

    keeps_cookies = True
    caps_own_sites = False

    @classmethod
    def add_defaults(cls, settings: BaseSettings) -> None:
        super().add_defaults(settings)
        slots = {**settings.getdict("DOWNLOAD_SLOTS"), _RESOURCES: {"delay": 0, "concurrency": 6}}
        settings.setdict({**_NOT_A_CRAWL, "DOWNLOAD_SLOTS": slots}, "cmdline")

    def prepare(self) -> None:
        pass

    async def start(self) -> AsyncIterator[Any]:
        return
        yield

    def note_lost(self, cause: str) -> None:
        """It is stopped when the command has its pages."""

    def closed(self, reason: str) -> None:
        pass


def _fetching_spider(settings: Settings, name: str | None) -> type[Spider]:
    if name is None:
        return type("Fetching", (_Fetching,), {"name": "wrapper"})  # shares that spider's HTTP cache
    spiders = get_spider_loader(settings)
    if name not in spiders.list():
        raise WrapperError(f"no spider {name!r}; this project has {', '.join(spiders.list()) or 'none'}")
    return type("Fetching", (_Fetching, spiders.load(name)), {})


async def _fetch_page(crawler: Crawler, url: str, *, own: bool, logs_in: bool) -> Page:
    spider = cast(SafeSpider, crawler.spider)
    if own:
        url = spider.own_sites.add(url)
    if logs_in:
        spider.own_login.trust(url)
    response = await _fetch(crawler, url)
    if not 200 <= response.status < 300:
        raise WrapperError(f"cannot fetch {url}: HTTP status {response.status}")
    return as_page(response)


async def _fetch(crawler: Crawler, url: str, **meta: object) -> Response:
    try:
        return await crawler.engine.download_async(
            Request(url, NO_CALLBACK, meta={"allow_offsite": True, **meta})
        )
    except (Exception, asyncio.CancelledError) as error:
        raise WrapperError(f"cannot fetch {url}: {str(error) or type(error).__name__}") from None


def _outcome(name: str, download: Future[Page]) -> Fetched:
    try:
        return name, download.result()
    except WrapperError as error:
        return name, error


def saved_pages(source: str) -> Iterator[Saved]:
    """The name and the file, or the error, of a file or of each page in a folder."""
    found = locate(source)
    if _BARE_ADDRESS.match(source) and not (found.is_file() or found.is_dir()):
        yield source, WrapperError(f"there is no file {source}; a URL starts with https:// or http://")
    elif not found.is_dir():
        yield source, found
    elif files := list(page_files(found)):
        yield from ((str(file), file) for file in files)
    else:
        yield source, WrapperError(f"{source} holds no pages")


def read_saved(name: str, file: Traversable | WrapperError) -> Fetched:
    try:
        return name, file if isinstance(file, WrapperError) else read_page(file)
    except WrapperError as error:
        return name, error
