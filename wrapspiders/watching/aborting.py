"""How a component other than the middleware ends a crawl that cannot go on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wrapspiders.watching.middleware import middleware_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


def abort_crawl(crawler: Crawler, error: Exception) -> None:
    """One line in the log, exit code 1, and a failed run in `scrapy wrap status`."""
    middleware_of(crawler).abort(error)


def has_aborted(crawler: Crawler) -> bool:
    return middleware_of(crawler).has_aborted
