"""Decide, in one background task, whether the held pages are a few odd ones or the site has changed."""

from __future__ import annotations

import logging
from collections import deque
from typing import TYPE_CHECKING

from scrapy.utils.defer import deferred_from_coro

from wrappers.errors import RepairError, WrapperError
from wrappers.maintenance.following import absorb
from wrappers.maintenance.inspection import inspect_page
from wrapspiders.watching.evidence import FEW_PAGES, Evidence, Held, are_few, describe
from wrapspiders.watching.ledger import Failure
from wrapspiders.watching.mending import fetch_known_pages

if TYPE_CHECKING:
    from wrappers.pages import Page
    from wrapspiders.watching.crawl import WatchedCrawl
    from wrapspiders.watching.holding import Holding
    from wrapspiders.watching.ledger import Ledger
    from wrapspiders.watching.mending import Mender

logger = logging.getLogger(__name__)

BATCH = 20
"""The held pages that call for a verdict, and that a repair learns from."""

_LARGEST_BATCH = 320
_CALM = 8  # ordinary pages in a row, after which an unusual one before them was just unusual
_AUDIT_EVERY = 200
_HEALTHY_PAGES = 10
_LEAST_FOR_DRIFT = 3


class Judge:
    def __init__(self, mender: Mender, holding: Holding, ledger: Ledger, crawl: WatchedCrawl) -> None:
        self._mender, self._holding, self._ledger, self._crawl = mender, holding, ledger, crawl
        self.evidence = Evidence()
        self.refusal: list[str] = []
        self.is_busy = self.is_done = False
        self._batch = BATCH
        self._healthy: deque[Page] = deque(maxlen=_HEALTHY_PAGES)

    def note_healthy(self, page: Page) -> None:
        evidence = self.evidence
        evidence.is_proven = True
        if self._holding.pages:
            self._healthy.append(page)
            if evidence.calm == _CALM and not self.is_busy:
                self._holding.release([held for held in self._holding.pages if not held.is_suspect])
        # Some faults, such as an optional field that is never found any more, show only in many pages.
        if evidence.pages % _AUDIT_EVERY == BATCH and self._crawl.mode != "watch":
            evidence.is_in_doubt = bool(evidence.drift(self._mender.wrapper))

    def note_held(self) -> None:
        if len(self._holding.pages) == 1:
            self._healthy.clear()
        if len(self._holding.pages) >= self._batch:
            self.start()

    def start(self) -> None:
        if self._holding.pages and not (self.is_busy or self.is_done) and self._crawl.crawler.engine.running:
            self.is_busy = True
            deferred_from_coro(self._decide_or_abort())

    async def _decide_or_abort(self) -> None:
        try:
            await self._decide(list(self._holding.pages))
        except Exception as error:
            if not isinstance(error, WrapperError):
                logger.exception("Cannot reach a verdict on wrapper %s", self._ledger.run.name)
            self.is_done = True
            self._crawl.abort(error)
        finally:
            self.is_busy = False

    async def _decide(self, held: list[Held]) -> None:
        evidence, wrapper = self.evidence, self._mender.wrapper
        suspects = [page for page in held if page.is_suspect]
        passed = [page for page in held if not page.inspection.suspect]
        drift = self._drift_since(passed)
        # Pages of unknown kind count only while nothing shows that the wrapper works.
        strays = [page for page in held if page.is_stray and not evidence.is_proven]
        accused = suspects + passed if drift else suspects or strays
        if not accused:
            self._accept(held, passed)
            return
        is_last = evidence.streak > 0 or not evidence.is_proven
        known = await fetch_known_pages(self._crawl.crawler, wrapper, accused[-1].request)
        has_changed = 2 * sum(bool(inspect_page(wrapper, page).suspect) for page in known) > len(known)
        is_odd = are_few(suspects, self._ledger.counts["withheld"], self._holding.pages_seen)
        is_broken = bool(drift) or (has_changed and is_last) or not is_odd
        failure = describe(accused, max(self._holding.pages_seen, len(accused)), drift)
        if is_broken:
            self._ledger.announce(failure)
        # A second layout may be rare, and with no known page to ask, one odd page may be the first of many.
        is_worth_trying = len(suspects) >= FEW_PAGES or (is_last and (len(suspects) > 1 or not known))
        if failure.cause == "layout" and (is_broken or has_changed or is_worth_trying):
            if note := await self._mend(accused, known):
                self._start_anew(note, None if is_broken else failure, drift)
                return
            self._batch = min(2 * self._batch, _LARGEST_BATCH)
        if not is_broken:
            evidence.is_proven |= bool(known) and not has_changed
            self._accept(held, passed)
        elif not self.is_done:
            self.is_done = True
            self._ledger.fail(Failure(failure.cause, failure.report + self.refusal))
            self._crawl.stop(failure.cause)

    def _drift_since(self, passed: list[Held]) -> list[str]:
        """The pages that were not held count too, or a few unusual ones would always look like a change."""
        if passed and len(passed) >= min(_LEAST_FOR_DRIFT, self._holding.pages_seen):
            return self.evidence.drift(self._mender.wrapper, since=passed[0].place)
        return []

    def _accept(self, held: list[Held], passed: list[Held]) -> None:
        if len(passed) > FEW_PAGES:  # as on the day of a sale: what was unusual is so no more
            self._mender.wrapper = absorb(self._mender.wrapper, self.evidence.passed_since(0))
            self.evidence.has_gaps |= not all(page.inspection.is_intact for page in passed)
        self.evidence.is_in_doubt = False
        self._holding.release(held)

    async def _mend(self, accused: list[Held], known: list[Page]) -> str | None:
        usable = [held for held in accused if not held.obstacle]
        pages = [self._crawl.parking.page(held.token) for held in usable[-BATCH:]]
        # Healthy pages before a long row of suspect ones were only slow to arrive: no second layout.
        is_mixed = max(held.streak for held in accused) < BATCH // 2
        is_cached = any(held.progress.cached for held in usable)
        try:
            return await self._mender.mend(pages, known + list(self._healthy) * is_mixed, keep=not is_cached)
        except RepairError as error:
            self.refusal = [f"not repaired: {error}"]
            return None

    def _start_anew(self, note: str, unannounced: Failure | None, drift: list[str]) -> None:
        if unannounced:
            self._ledger.announce(unannounced)
        self._ledger.new_version(self._mender.wrapper, self._mender.version, note)
        if drift and self.evidence.is_in_doubt:
            self._ledger.fail(Failure("layout", ["pages exported before the repair may be wrong", *drift]))
        self.evidence, self.refusal, self._batch = Evidence(is_proven=True), [], BATCH
        self._holding.release(self._holding.pages, settled=False)
