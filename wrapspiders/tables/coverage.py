"""Whether a crawl has seen all that there is to see, so that an item which it has not seen is gone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http.request import NO_CALLBACK

from wrappers.pages import without_credentials
from wrappers.urls import site_of
from wrapspiders.output.ending import UNFETCHED
from wrapspiders.watching.aborting import has_aborted
from wrapspiders.watching.middleware import middleware_of
from wrapspiders.watching.visits import GONE, PLACE, asked_url

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from wrapspiders.store.database import Store
    from wrapspiders.store.removing import Coverage
    from wrapspiders.watching.monitor import Monitor

FROM_CACHE = "some pages came from the cache"

_RUNS_RECALLED = 1_000
_DOUBTFUL_STATS = {
    "spider_exceptions/count": "a callback raised an exception",
    "depth/request_ignored_count": "links beyond DEPTH_LIMIT were not followed",
    "httpcache/hit": FROM_CACHE,
    "httpcache/ignore": "some pages were missing from the cache",
    "httpcache/errorrecovery": FROM_CACHE,
}


class PartialItem(dict[str, Any]):
    """An item that lacks its detail page's values. A table keeps it, but not in its history."""


class CoverageMiddleware:
    """Notes the requests that gave no page. The table's keeper adds what it finds in the items."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._failed: set[str] = set()
        self._refused: set[str] = set()
        self.doubt: str | None = None
        self.keyless: set[str] = set()  # pages
        self.dropped: set[str] = set()  # keys of rows
        crawler.signals.connect(self._note_item_error, signals.item_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (crawler.settings["WRAP_TABLE"] and crawler.settings["WRAP_TABLE_KEY"]):
            raise NotConfigured
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        is_gone = response.status in GONE and not request.meta.get("is_start_request")
        # A 304 that gets this far has no cached page to stand for.
        self._note_answer(request, has_failed=response.status >= 300 and not is_gone)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, IgnoreRequest):
            self._refused.add(without_credentials(request.url))
        else:
            self._note_answer(request, has_failed=True)

    def coverage(self, reason: str, error: bool, store: Store) -> Coverage:
        """To be asked when the last page is done."""
        from wrapspiders.store.removing import Coverage
        from wrapspiders.store.runs import Runs

        monitors = middleware_of(self._crawler).monitors
        earlier = (run for one in monitors for run in Runs(store).latest(one.name, _RUNS_RECALLED))
        jobs = {run.arguments for run in earlier if run.complete} - {
            one.report.run.arguments for one in monitors
        }
        return Coverage(
            next(filter(None, self._doubts(reason, error, monitors)), None),
            [url for monitor in monitors for url in _withheld(monitor)],
            self._refused | self.keyless,
            self.dropped,
            bool(monitors) and not any(monitor.report.counts["from_cache"] for monitor in monitors),
            self._reaches if hasattr(self._crawler.spider, "whole_sites") else None,
            is_sole_heir=len(jobs) <= 1,
        )

    def _doubts(self, reason: str, error: bool, monitors: list[Monitor]) -> Iterator[str | None]:
        stats = self._crawler.stats.get_stats()
        if reason != "finished":
            yield f"it ended with {reason}"
        # The wrapper spider knows which of those pages matter, and counts them as lost.
        yield from (cause for cause in stats.get("wrap/incomplete", "").split("; ") if cause != UNFETCHED)
        if error or stats.get("finish_reason_error") or has_aborted(self._crawler):
            yield "it failed"
        yield self.doubt
        yield from (doubt for name, doubt in _DOUBTFUL_STATS.items() if stats.get(name))
        if not monitors and any(name.endswith("/outcome") and stats[name] == "broken" for name in stats):
            yield "its selectors have broken"
        if self._failed:
            yield f"{without_credentials(min(self._failed))} could not be fetched"
        for monitor in monitors:
            yield from self._doubts_of(monitor, stats[f"wrap/{monitor.name}/outcome"])

    def _doubts_of(self, monitor: Monitor, outcome: str) -> Iterator[str]:
        counts = monitor.report.counts
        withheld = counts["withheld"] + counts["suspect"]
        if outcome not in ("healthy", "repaired"):
            yield f"the run of {monitor.name} was {outcome}"
        if monitor.expectations.lost or counts["oversized"]:
            yield UNFETCHED
        # Items move between the pages of a list, so any of them may be on such a page.
        if withheld > (0 if monitor.wrapper.is_list else len(_withheld(monitor))):
            yield "some pages were withheld"
        hubs = (url for url in self._refused if monitor.addresses.had("led", url))
        yield from (f"{url}, which led to items, was left out" for url in hubs)

    def _reaches(self, page: str) -> bool:
        spider: Any = self._crawler.spider
        monitors = middleware_of(self._crawler).monitors
        return site_of(page) in spider.whole_sites and any(one.wrapper.claims(page) for one in monitors)

    def _note_answer(self, request: Request, has_failed: bool) -> None:
        """A spider may ask again for a page that failed."""
        if has_failed and PLACE not in request.meta and request.callback is not NO_CALLBACK:
            self._failed.add(asked_url(request))
        elif self._failed and not has_failed:
            self._failed.discard(asked_url(request))

    def _note_item_error(self) -> None:
        self.doubt = "a pipeline raised an exception"


def _withheld(monitor: Monitor) -> list[str]:
    return [page["url"] for page in monitor.report.run.listed if page["fate"] in ("withheld", "suspect")]
