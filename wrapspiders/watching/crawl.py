"""What the watches of one crawl share: the store, the parked pages, and the end of the run."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable
from itertools import permutations
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro

from wrappers.errors import LimitError, WrapperError
from wrappers.maintenance.inspection import inspect_page
from wrappers.pages import as_page
from wrapspiders.safety.text import one_line
from wrapspiders.store.database import Store
from wrapspiders.store.schema import LEASE_SECONDS
from wrapspiders.watching.parking import Parking
from wrapspiders.watching.visits import Arrival, Claim
from wrapspiders.watching.watch import Watch
from wrapspiders.watching.webhook import post_outcome, webhook_url

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wrapspiders.registry import Source
    from wrapspiders.store.runs import Cause
    from wrapspiders.watching.jobs import Job

logger = logging.getLogger(__name__)

_MODES = ("repair", "stop", "watch")


class WatchedCrawl:
    def __init__(
        self, crawler: Crawler, job: Job, statuses: Counter[int], abort: Callable[[Exception], None]
    ) -> None:
        self.mode: str = str(crawler.settings.get("WRAP_MODE") or "repair").strip().lower()
        if self.mode not in _MODES:
            raise WrapperError(f"WRAP_MODE is {self.mode!r}; it takes {', '.join(_MODES)}")
        self.crawler, self.job, self.abort = crawler, job, abort
        self.statuses = statuses
        self._ran_dry = False
        self._webhook = webhook_url(crawler.settings)
        self._watches: list[Watch] = []
        self._sharing_pages: set[tuple[str, str]] = set()
        self.store = Store.from_settings(crawler.settings)
        self.parking = Parking(crawler, self.store, job.register(self.store.project))
        self._heartbeat = create_looping_call(self._beat)
        self._heartbeat.start(LEASE_SECONDS / 4, now=False)
        crawler.signals.connect(self._close, signals.spider_closed)

    @property
    def has_failed(self) -> bool:
        return self.mode != "watch" and any(watch.ledger.run.failed for watch in self._watches)

    def start_watching(self, source: Source) -> Watch:
        self._watches.append(Watch(source, self))
        return self._watches[-1]

    def examine(self, watches: list[Watch], arrival: Arrival, claim: Claim) -> bool:
        """Put each wrapper's records in the arrival's progress, unless the page is held: then say so."""
        records = arrival.progress.records
        watches = [watch for watch in watches if watch.name not in records]
        try:
            page = as_page(arrival.response)
        except LimitError as error:
            logger.warning("%s", one_line(str(error)))
            for watch in watches:
                watch.ledger.count("oversized")
                records[watch.name] = []
            return False
        inspections = {watch: inspect_page(watch.wrapper, page) for watch in watches}
        yielding = [name for name in records if records[name]]
        yielding += [
            watch.name
            for watch, inspection in inspections.items()
            if not inspection.suspect and inspection.records
        ]
        self._sharing_pages.update(permutations(yielding, 2))
        for watch, inspection in inspections.items():
            # Two wrappers' URL patterns may overlap; the page is then of the kind that gives records.
            is_anothers = any((watch.name, name) not in self._sharing_pages for name in yielding)
            if not inspection.records and is_anothers:
                records[watch.name] = []
            elif watch.admit(page, inspection, arrival, claim):
                return True
        return False

    def conclude(self) -> None:
        """Nothing is left to download: force the verdicts that are due, then judge the run."""
        is_waiting = [watch.force_verdict() for watch in self._watches]
        if any(is_waiting):
            raise DontCloseSpider
        if self.job.is_shared and self.parking.is_awaited_elsewhere():
            self.parking.resume(only_abandoned=True)
            raise DontCloseSpider
        self._ran_dry = True
        # Provisional, since another handler of this signal may yet keep the spider going.
        causes = [watch.ledger.foresee(watch.final_failure(is_finished=True)) for watch in self._watches]
        if self.mode != "watch" and any(causes):
            raise CloseSpider(_finish_reason(next(filter(None, causes))), error=True)

    def stop(self, cause: Cause) -> None:
        deferred_from_coro(self.crawler.engine.close_spider_async(reason=_finish_reason(cause), error=True))

    def _beat(self) -> None:
        try:
            self.parking.renew()
            for watch in self._watches:
                watch.beat()
        except WrapperError as error:
            self.abort(error)

    async def _close(self, reason: str) -> None:
        self._heartbeat.stop()
        try:
            for watch in self._watches:
                watch.close(is_finished=self._ran_dry and reason.startswith(("finished", "wrapper_")))
            self.parking.close()
        except WrapperError as error:
            self.abort(error)
        finally:
            self.store.close()
        for watch in self._watches if self._webhook else ():
            await post_outcome(self._webhook, watch.ledger.run)


def _finish_reason(cause: Cause) -> str:
    return "wrapper_broken" if cause == "layout" else f"wrapper_{cause}"
