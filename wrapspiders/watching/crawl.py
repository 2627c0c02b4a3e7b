"""The monitors of one crawl together: which of them a page is for, and the end of the run."""

from __future__ import annotations

import logging
from collections.abc import Callable
from itertools import permutations
from typing import TYPE_CHECKING

from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.utils.asyncio import create_looping_call

from wrappers.errors import LimitError, WrapperError
from wrappers.pages import as_page
from wrappers.upkeep import inspect_page
from wrapspiders.output.ending import INTERRUPTIONS, run_ending
from wrapspiders.safety.text import one_line
from wrapspiders.store.schema import LEASE_SECONDS
from wrapspiders.watching.context import Context, finish_reason
from wrapspiders.watching.monitor import Monitor
from wrapspiders.watching.pages import State
from wrapspiders.watching.webhook import changes_in, post_outcome, webhook_url

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.http import Response

    from wrapspiders.registry import Source
    from wrapspiders.watching.visits import Claim, Visit

logger = logging.getLogger(__name__)


class WatchedCrawl:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.monitors: dict[str, Monitor] = {}
        self.finish: Callable[[], None] = lambda: None
        self._ran_dry = False
        self._webhook = webhook_url(context.crawler.settings)
        self._sharing_pages: set[tuple[str, str]] = set()
        self._heartbeat = create_looping_call(self._beat)
        self._heartbeat.start(LEASE_SECONDS / 4, now=False)
        context.crawler.signals.connect(self._close, run_ending)

    @property
    def has_failed(self) -> bool:
        runs = (monitor.report.run for monitor in self.monitors.values())
        return self.context.mode != "watch" and any(run.failed for run in runs)

    def monitor(self, source: Source) -> Monitor:
        if source.name not in self.monitors:
            self.monitors[source.name] = Monitor(source, self.context)
        return self.monitors[source.name]

    def examine(
        self, monitors: list[Monitor], visit: Visit, response: Response, request: Request | None, claim: Claim
    ) -> bool:
        """Put each wrapper's records in the visit's progress, unless the page is held: then say so.

        Without a `request` the page cannot be delivered again.
        """
        records = visit.progress.records
        monitors = [monitor for monitor in monitors if monitor.name not in records]
        try:
            content = as_page(response)
        except LimitError as error:
            logger.warning("%s", one_line(str(error)))
            for monitor in monitors:
                monitor.report.count("oversized")
                monitor.expectations.note_lost(visit.asked_url, visit.place)
                records[monitor.name] = []
            return False
        inspections = {monitor: inspect_page(monitor.wrapper, content) for monitor in monitors}
        yielding = [name for name in records if records[name]]
        yielding += [one.name for one, found in inspections.items() if found.records and not found.suspect]
        self._sharing_pages.update(permutations(yielding, 2))
        for monitor, inspection in inspections.items():
            # Two wrappers' URL patterns may overlap; the page is then of the kind that gives records.
            is_anothers = any((monitor.name, name) not in self._sharing_pages for name in yielding)
            if not inspection.records and is_anothers:
                records[monitor.name] = []
                continue
            page = monitor.admit(visit, content, inspection, claim, request)
            if page.state is State.NEW:
                monitor.hold(page, response, request)
                if request:
                    return True
        return False

    def conclude(self) -> None:
        """Nothing is left to download: force the verdicts that are due, then judge the run."""
        context, monitors = self.context, self.monitors.values()
        is_waiting = [monitor.force_verdict() for monitor in monitors]
        if any(is_waiting):
            raise DontCloseSpider
        if context.job.is_shared and context.held.is_awaited_elsewhere():
            context.held.resume(only_abandoned=True)
            raise DontCloseSpider
        self.finish()
        self._ran_dry = True
        # Provisional, since another handler of this signal may yet keep the spider going.
        causes = [monitor.report.foresee(monitor.final_failure(is_finished=True)) for monitor in monitors]
        if context.mode != "watch" and any(causes):
            raise CloseSpider(finish_reason(next(filter(None, causes))), error=True)

    def _beat(self) -> None:
        try:
            self.context.held.renew()
            for monitor in self.monitors.values():
                monitor.beat()
        except WrapperError as error:
            self.context.abort(error)

    async def _close(self, reason: str) -> None:
        self._heartbeat.stop()
        try:
            for monitor in self.monitors.values():
                monitor.report.interruption = reason if reason in INTERRUPTIONS else None
                monitor.close(is_finished=self._ran_dry and reason.startswith(("finished", "wrapper_")))
            self.context.held.close()
        except WrapperError as error:
            self.context.abort(error)
        finally:
            self.context.store.close()
        for monitor in self.monitors.values() if self._webhook else ():
            await post_outcome(self._webhook, monitor.report.run, changes_in(self.context.crawler))
