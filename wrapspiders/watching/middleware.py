"""The downloader middleware. Until a spider uses a wrapper it does nothing, and opens no store."""

from __future__ import annotations

import logging
import os
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from weakref import ref

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import arg_to_iter

from wrappers.errors import WrapperError
from wrapspiders.cluster.sharing import shared_crawl
from wrapspiders.registry import Reference, Registry
from wrapspiders.safety.text import one_line
from wrapspiders.watching.jobs import Job, wrappers_named_by
from wrapspiders.watching.visits import (
    GONE,
    PLACE,
    REPLAY,
    VISITS,
    Claim,
    PageHeld,
    Progress,
    UnusableWrapper,
    Visit,
    asked_url,
    place_of,
)

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wrappers.examples import Record
    from wrapspiders.watching.crawl import WatchedCrawl
    from wrapspiders.watching.monitor import Monitor

logger = logging.getLogger(__name__)


class WatchMiddleware:
    """Check the responses that a wrapper claims, hold back the suspect ones, and replay them."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider
        self._crawler = crawler
        self._registry = Registry.from_settings(crawler.settings)
        self._job = Job(crawler)
        self._statuses: Counter[int] = Counter()
        self._monitors: dict[str, Monitor] = {}
        self._lost: dict[str, object] = {}
        self._error: Exception | None = None
        crawler.signals.connect(self._resume, signals.engine_started)
        crawler.signals.connect(self._conclude, signals.spider_idle)
        crawler.signals.connect(self._report_early_error, signals.spider_closed)
        crawler.signals.connect(self._set_exit_code, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def has_aborted(self) -> bool:
        return self._error is not None

    @property
    def monitors(self) -> list[Monitor]:
        return list(self._monitors.values())

    def process_request(self, request: Request) -> Response | None:
        if REPLAY not in request.meta:
            return None
        token, progress = request.meta.pop(REPLAY)
        try:
            response = self._crawl.context.held.take(token, request)
        except WrapperError as error:
            self.abort(error)
            raise IgnoreRequest from None
        if response is not None:
            self._visit(request, response, Progress(**progress))
        return response

    def process_response(self, request: Request, response: Response) -> Response:
        visit = VISITS.get(request)
        if visit is None or "replayed" not in response.flags:
            visit = self._visit(request, response, Progress("cached" in response.flags or self._job.is_trial))
            if not request.meta.get("is_robotstxt_request"):
                self._statuses[response.status] += 1
            if request.callback is NO_CALLBACK:
                return response
            self._note_answer(request, is_lost=response.status >= 400 and response.status not in GONE)
        visit.response = ref(response)
        is_foreseen = "wrapper" in request.meta or (self._monitors and PLACE not in request.meta)
        if is_foreseen and _has_content(response):
            try:
                claimants = self._claimants(request, response)
                claim = Claim.NAMED if "wrapper" in request.meta else Claim.ASKED
                visit.is_held = bool(claimants) and self._crawl.examine(
                    claimants, visit, response, request, claim
                )
            except WrapperError as error:
                self.abort(error)
                visit.is_held = True
        if visit.is_held:
            request.errback = None
            raise IgnoreRequest("held back until its wrapper is verified")
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if request.callback is not NO_CALLBACK:
            self._note_answer(request, is_lost=not isinstance(exception, IgnoreRequest))

    def monitor(self, reference: Reference) -> Monitor:
        if isinstance(reference, str) and reference in self._monitors:
            return self._monitors[reference]
        try:
            source = self._registry.get(reference)
            monitor = self._monitors[source.name] = self._crawl.monitor(source)
        except (WrapperError, OSError) as error:
            raise UnusableWrapper(str(error)) from error
        if monitor.source.digest != source.digest:
            raise UnusableWrapper(f"two different wrappers in this crawl are called {source.name}")
        return monitor

    def records(self, visit: Visit, response: TextResponse, reference: Reference) -> list[Record]:
        """What a loader gets of a page, which is examined now if nothing had claimed it."""
        if visit.is_held:
            raise PageHeld
        monitor, progress, is_original = self.monitor(reference), visit.progress, visit.response() is response
        if progress.interrupted_by == monitor.name:
            progress.interrupted_by = None
        if not _has_content(response) or (monitor.name in progress.records and not is_original):
            return monitor.unrecorded(response)
        if monitor.name not in progress.records:
            # Only a response that a callback was given can be given to it again.
            request = response.request if visit.in_callback and is_original else None
            interrupted_by, progress.interrupted_by = progress.interrupted_by, monitor.name
            if self._examine([monitor], visit, response, request, Claim.ASKED):
                raise PageHeld
            progress.interrupted_by = interrupted_by
        return _copy(progress.records[monitor.name])

    def try_all(self, visit: Visit, response: Response, monitors: list[Monitor]) -> list[list[Record]] | None:
        """Each wrapper's records on a page of any kind; None if it is held, and will come again."""
        if not _has_content(response):
            return [[] for _ in monitors]
        if self._examine(monitors, visit, response, response.request, Claim.TRIED):
            return None
        return [_copy(visit.progress.records[monitor.name]) for monitor in monitors]

    def before_judging(self, finish: Callable[[], None]) -> None:
        """Have the spider's own last steps run when no page is held any more. They may keep it going."""
        self._crawl.finish = finish

    def abort(self, error: Exception) -> None:
        """End the crawl with one line and a non-zero exit."""
        if not self.has_aborted:
            self._error = error
            logger.error("%s", one_line(str(error)), extra={"spider": self._crawler.spider})
            for monitor in self._monitors.values():
                monitor.report.fail_with(error)
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="wrapper_error", error=True))

    @cached_property
    def _crawl(self) -> WatchedCrawl:
        from wrapspiders.watching.context import Context
        from wrapspiders.watching.crawl import WatchedCrawl

        return WatchedCrawl(Context(self._crawler, self._job, self._statuses, self.abort))

    def _visit(self, request: Request, response: Response, progress: Progress) -> Visit:
        VISITS[request] = Visit(self._crawler, ref(response), progress, asked_url(request), place_of(request))
        return VISITS[request]

    def _examine(
        self, monitors: list[Monitor], visit: Visit, response: Response, request: Request | None, claim: Claim
    ) -> bool:
        try:
            visit.is_held = self._crawl.examine(monitors, visit, response, request, claim)
        except WrapperError as error:
            raise UnusableWrapper(str(error)) from error
        return visit.is_held

    def _note_answer(self, request: Request, is_lost: bool) -> None:
        """A spider may ask again for a page that failed. The `wrapper` spider reports its own losses."""
        if is_lost and PLACE not in request.meta:
            self._lost[asked_url(request)] = place_of(request)
        elif self._lost:
            self._lost.pop(asked_url(request), None)

    def _claimants(self, request: Request, response: Response) -> list[Monitor]:
        if "wrapper" in request.meta:
            return [
                self.monitor(name) for name in arg_to_iter(request.meta["wrapper"]) if self._is_known(name)
            ]
        urls = {response.url, asked_url(request)}
        return [monitor for monitor in self._monitors.values() if any(map(monitor.wrapper.claims, urls))]

    def _is_known(self, reference: object) -> bool:
        """A spider that has never heard of wrappers may use the same meta key for something else."""
        if isinstance(reference, str):
            return reference in self._monitors or self._registry.has(reference)
        return isinstance(reference, os.PathLike) or type(reference).__module__.startswith("wrappers.")

    def _resume(self) -> None:
        if self._job.is_resumed:
            try:
                self._crawl.context.held.resume(only_abandoned=False)
            except WrapperError as error:
                self.abort(error)

    def _conclude(self) -> None:
        try:
            # A spider that is locked out at its first page never gets to call its loader.
            if not self._monitors and self._is_fruitless():
                for reference in wrappers_named_by(type(self._crawler.spider)):
                    self.monitor(reference)
            while self._monitors and self._lost:
                url, place = self._lost.popitem()
                for monitor in self._monitors.values():
                    monitor.expectations.note_lost(url, place)
            if self._monitors or self._job.is_shared:  # another worker may have left pages behind
                self._crawl.conclude()
        except WrapperError as error:
            self.abort(error)
            raise DontCloseSpider from None

    def _is_fruitless(self) -> bool:
        if worker := shared_crawl(self._crawler):
            return worker.leads and not worker.count("items", 0)
        return not (self._job.is_partial or self._crawler.stats.get_value("item_scraped_count"))

    async def _report_early_error(self) -> None:
        if self._error and not (self._monitors or self._job.is_trial):
            from wrapspiders.watching.unwatched import report_early_error

            await report_early_error(self._crawler.settings, self._job, self._error)

    def _set_exit_code(self) -> None:
        """A failure may show only when the spider is closing already, for a reason that is no error."""
        if self.has_aborted or (self._monitors and self._crawl.has_failed):
            self._crawler.stats.set_value("finish_reason_error", True)


def _has_content(response: Response) -> bool:
    return 200 <= response.status < 300 and isinstance(response, TextResponse)


def _copy(values: list[Any]) -> list[Any]:
    """The monitor keeps samples of the records, which a pipeline's changes must not reach."""
    return [
        {name: _copy(part) if type(part) is list else part for name, part in value.items()}
        if type(value) is dict
        else value
        for value in values
    ]


def middleware_of(crawler: Crawler) -> WatchMiddleware:
    middleware = crawler.get_downloader_middleware(WatchMiddleware)
    if middleware is None:
        raise WrapperError('watching a wrapper needs the setting ADDONS = {"wrapspiders.Addon": 500}')
    return middleware
