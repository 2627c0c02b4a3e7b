"""The downloader middleware. Until a spider uses a wrapper it does nothing, and opens no store."""

from __future__ import annotations

import logging
import os
from collections import Counter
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
    REPLAY,
    VISITS,
    Arrival,
    Claim,
    PageHeld,
    Progress,
    UnusableWrapper,
    Visit,
)

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wrappers.examples import Record
    from wrapspiders.watching.crawl import WatchedCrawl
    from wrapspiders.watching.watch import Watch

logger = logging.getLogger(__name__)


class WatchMiddleware:
    """Check the responses that a wrapper claims, hold back the suspect ones, and replay them."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider
        self._crawler = crawler
        self._registry = Registry.from_settings(crawler.settings)
        self._job = Job(crawler)
        self._statuses: Counter[int] = Counter()
        self._watches: dict[str, Watch] = {}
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

    def process_request(self, request: Request) -> Response | None:
        if REPLAY not in request.meta:
            return None
        token, progress = request.meta.pop(REPLAY)
        try:
            response = self._crawl.parking.take(token, request)
        except WrapperError as error:
            self.abort(error)
            raise IgnoreRequest from None
        if response is not None:
            VISITS[request] = Visit(self, ref(response), progress)
        return response

    def process_response(self, request: Request, response: Response) -> Response:
        visit = VISITS.get(request)
        if visit is None or "replayed" not in response.flags:
            progress = Progress(cached="cached" in response.flags or self._job.is_trial)
            visit = VISITS[request] = Visit(self, ref(response), progress)
            if not request.meta.get("is_robotstxt_request"):
                self._statuses[response.status] += 1
            if request.callback is NO_CALLBACK:
                return response
        visit.response = ref(response)
        if (self._watches or "wrapper" in request.meta) and _has_content(response):
            try:
                claimants = self._claimants(request, response)
                arrival = Arrival(request, response, visit.progress)
                visit.is_held = bool(claimants) and self._crawl.examine(claimants, arrival, Claim.CERTAIN)
            except WrapperError as error:
                self.abort(error)
                visit.is_held = True
        if visit.is_held:
            request.errback = None
            raise IgnoreRequest("held back until its wrapper is verified")
        return response

    def watch(self, reference: Reference) -> Watch:
        if isinstance(reference, str) and reference in self._watches:
            return self._watches[reference]
        try:
            source = self._registry.get(reference)
            if source.name not in self._watches:
                self._watches[source.name] = self._crawl.start_watching(source)
        except (WrapperError, OSError) as error:
            raise UnusableWrapper(str(error)) from error
        watch = self._watches[source.name]
        if watch.source.digest != source.digest:
            raise UnusableWrapper(f"two different wrappers in this crawl are called {source.name}")
        return watch

    def records(
        self, visit: Visit, response: TextResponse, reference: Reference, expected: bool
    ) -> list[Record]:
        """What a callback gets of a page, which is examined now if nothing had claimed it."""
        if visit.is_held:
            raise PageHeld
        watch, progress, is_original = self.watch(reference), visit.progress, visit.response() is response
        if progress.interrupted_by == watch.name:
            progress.interrupted_by = None
        if not _has_content(response) or (watch.name in progress.records and not is_original):
            return watch.unrecorded(response)
        if watch.name not in progress.records:
            # Only a response that a callback was given can be given to it again.
            request = response.request if visit.in_callback and is_original else None
            arrival = Arrival(request, response, progress, interrupts=True)
            claim = Claim.ASKED if expected else Claim.TRIED
            # The first pages of a wrapper pass the middleware before it knows of the wrapper.
            if response.request and watch in self._claimants(response.request, response):
                claim = Claim.CERTAIN
            try:
                visit.is_held = self._crawl.examine([watch], arrival, claim)
            except WrapperError as error:
                raise UnusableWrapper(str(error)) from error
            if visit.is_held:
                raise PageHeld
        # The watch keeps samples of the records, which a pipeline's changes must not reach.
        return _copy(progress.records[watch.name])

    def abort(self, error: Exception) -> None:
        """End the crawl with one line and a non-zero exit."""
        if not self.has_aborted:
            self._error = error
            logger.error("%s", one_line(str(error)), extra={"spider": self._crawler.spider})
            for watch in self._watches.values():
                watch.ledger.fail_with(error)
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="wrapper_error", error=True))

    @cached_property
    def _crawl(self) -> WatchedCrawl:
        from wrapspiders.watching.crawl import WatchedCrawl

        return WatchedCrawl(self._crawler, self._job, self._statuses, self.abort)

    def _claimants(self, request: Request, response: Response) -> list[Watch]:
        if "wrapper" in request.meta:
            return [self.watch(name) for name in arg_to_iter(request.meta["wrapper"]) if self._is_known(name)]
        # A page that is redirected to a login form was still asked for as one of the wrapper's.
        urls = [response.url, *request.meta.get("redirect_urls", ())[:1]]
        return [watch for watch in self._watches.values() if any(map(watch.wrapper.claims, urls))]

    def _is_known(self, reference: object) -> bool:
        """A spider that has never heard of wrappers may use the same meta key for something else."""
        if isinstance(reference, str):
            return reference in self._watches or self._registry.has(reference)
        return isinstance(reference, os.PathLike) or type(reference).__module__.startswith("wrappers.")

    def _resume(self) -> None:
        if self._job.is_resumed:
            try:
                self._crawl.parking.resume(only_abandoned=False)
            except WrapperError as error:
                self.abort(error)

    def _conclude(self) -> None:
        try:
            # A spider that is locked out at its first page never gets to call its loader.
            if not self._watches and self._is_fruitless():
                for reference in wrappers_named_by(type(self._crawler.spider)):
                    self.watch(reference)
            if self._watches or self._job.is_shared:  # another worker may have left pages behind
                self._crawl.conclude()
        except WrapperError as error:
            self.abort(error)
            raise DontCloseSpider from None

    def _is_fruitless(self) -> bool:
        if worker := shared_crawl(self._crawler):
            return worker.leads and not worker.count("items", 0)
        return not (self._job.is_partial or self._crawler.stats.get_value("item_scraped_count"))

    async def _report_early_error(self) -> None:
        if self._error and not (self._watches or self._job.is_trial):
            from wrapspiders.watching.unwatched import report_early_error

            await report_early_error(self._crawler.settings, self._job, self._error)

    def _set_exit_code(self) -> None:
        """A failure may show only when the spider is closing already, for a reason that is no error."""
        if self.has_aborted or (self._watches and self._crawl.has_failed):
            self._crawler.stats.set_value("finish_reason_error", True)


def _has_content(response: Response) -> bool:
    return 200 <= response.status < 300 and isinstance(response, TextResponse)


def _copy(values: list[Any]) -> list[Any]:
    return [
        {name: _copy(part) if type(part) is list else part for name, part in value.items()}
        if type(value) is dict
        else value
        for value in values
    ]
