"""How a component other than the middleware ends a crawl that cannot go on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wrapspiders.watching.middleware import WatchMiddleware

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


def abort_crawl(crawler: Crawler, error: Exception) -> None:
    """One line in the log, exit code 1, and a failed run in `scrapy wrap status`."""
    _middleware(crawler).abort(error)


def has_aborted(crawler: Crawler) -> bool:
    return _middleware(crawler).has_aborted


def _middleware(crawler: Crawler) -> WatchMiddleware:
    middleware = crawler.get_downloader_middleware(WatchMiddleware)
    assert middleware, "the add-on installs it together with its other components"
    return middleware
