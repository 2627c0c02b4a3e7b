"""One wrapper in one crawl: which pages pass, which are held, and what becomes of those."""

from __future__ import annotations

import logging
from collections import deque
from typing import TYPE_CHECKING

from scrapy.utils.defer import deferred_from_coro
from wrappers.maintenance.following import absorb
from wrappers.maintenance.inspection import Inspection, inspect_page
from wrappers.maintenance.obstacles import name_obstacle

from wrappers.errors import LimitError, RepairError, WrapperError
from wrappers.pages import Page, as_page
from wrapspiders.watching.evidence import FEW_PAGES, Evidence, Held, UrlShapes, are_few, describe
from wrapspiders.watching.ledger import Failure, Ledger
from wrapspiders.watching.mending import Mender, fetch_known_pages
from wrapspiders.watching.visits import Arrival, Claim, Progress

if TYPE_CHECKING:
    from scrapy.http import Response

    from wrappers import Wrapper
    from wrappers.examples import Record
    from wrapspiders.registry import Source
    from wrapspiders.watching.crawl import WatchedCrawl

_BATCH = 20  # held pages that call for a verdict, and that a repair learns from
_LARGEST_BATCH = 320
_CALM = 8  # ordinary pages in a row, after which an unusual one before them was just unusual
_AUDIT_EVERY = 200
_HEALTHY_PAGES = 10


class Watch:
    def __init__(self, source: Source, crawl: WatchedCrawl) -> None:
        self.source, self.name = source, source.name
        self._crawl = crawl
        self._mender = Mender(source, crawl)
        self.ledger = Ledger(self.name, self.wrapper, self._mender.version, crawl)
        self._evidence = Evidence()
        self._shapes = UrlShapes()
        self._held: list[Held] = []
        self._set_aside: deque[Held] = deque(maxlen=_LARGEST_BATCH)
        self._healthy: deque[Page] = deque(maxlen=_HEALTHY_PAGES)
        self._batch = _BATCH
        self._drift: list[str] = []
        self._refusal: list[str] = []
        self._is_deciding = self._has_given_up = self._is_proven = False

    @property
    def wrapper(self) -> Wrapper:
        return self._mender.wrapper

    def inspect(self, page: Page) -> Inspection:
        return inspect_page(self.wrapper, page)

    def unrecorded(self, response: Response) -> list[Record]:
        """The records of a response that does not count, such as an error page or an edited copy."""
        try:
            inspection = self.inspect(as_page(response))
        except LimitError:
            return []
        if inspection.suspect and inspection.records and self._crawl.mode != "watch":
            self.ledger.list_page(response.url, "withheld", inspection.suspect)
            return []
        return inspection.records

    def admit(self, page: Page, inspection: Inspection, arrival: Arrival, claim: Claim) -> bool:
        """Settle a page's records, or hold the page and return true."""
        url, progress, evidence = arrival.response.url, arrival.progress, self._evidence
        progress.records[self.name] = []
        is_stray = not inspection.records and claim is not Claim.CERTAIN and url not in self._shapes
        if is_stray and not evidence.streak and (self._is_proven or claim is Claim.TRIED):
            return self._pass_stray(url, claim)
        self.ledger.note_source(progress.cached)
        if not is_stray:
            evidence.add(inspection)
        if not (is_stray or inspection.suspect or inspection.unusual or self._drift):
            self._deliver(inspection, arrival.progress)
            self._note_healthy(page, claim)
            return False
        obstacle = name_obstacle(page) if inspection.suspect else None
        held = Held(url, inspection, obstacle, is_stray, evidence.pages, evidence.streak, progress)
        if self._crawl.mode == "watch":
            self._only_report(held)
        elif arrival.request or held.is_suspect:
            self._hold(held, arrival)
        else:
            self._settle(held)
        return held.request is not None

    def force_verdict(self) -> bool:
        """Start on the held pages, however few. False if nothing is waiting."""
        if self._held:
            self._start_deciding()
        return self._is_deciding

    def final_failure(self, is_finished: bool) -> Failure | None:
        """What is wrong with the run as a whole."""
        suspects = [*self._set_aside, *(held for held in self._held if held.is_suspect)]
        lost, pages = self.ledger.counts["withheld"], self._pages_seen
        is_most = is_finished and 2 * len(suspects) >= pages
        if suspects and (is_most or not are_few(suspects, max(lost - len(self._set_aside), 0), pages)):
            cause, report = describe(suspects, pages)
            return Failure(cause, report + self._refusal)
        if is_finished and (shortfall := self.ledger.shortfall()):
            return shortfall
        if is_finished and (drift := self._evidence.drift(self.wrapper)):
            return Failure("layout", ["the last pages exported may be wrong; taken together:", *drift])
        return None

    def beat(self) -> None:
        self.ledger.beat()
        self._mender.renew_turn()

    def close(self, is_finished: bool) -> None:
        if not self.ledger.run.cause and (failure := self.final_failure(is_finished)):
            self._report(failure)
        self._has_given_up = True
        for held in self._held:
            if held.request and not held.is_stray:
                self.ledger.list_page(held.url, "withheld", f"{held.reason}; the crawl ended")
        self.ledger.close(self.wrapper, is_finished)
        self._mender.close(() if self.ledger.run.cause else self.ledger.sample)

    @property
    def _pages_seen(self) -> int:
        waiting = sum(held.request is not None and not held.is_stray for held in self._held)
        return self.ledger.counts["pages"] + self.ledger.counts["withheld"] + waiting

    def _pass_stray(self, url: str, claim: Claim) -> bool:
        if claim is Claim.ASKED:
            self.ledger.list_page(url, "unclaimed", "no record, and unlike the URLs that have given records")
        return False

    def _deliver(self, inspection: Inspection, progress: Progress) -> None:
        progress.records[self.name] = inspection.records
        self.ledger.delivered(inspection, progress.cached)

    def _note_healthy(self, page: Page, claim: Claim) -> None:
        self._is_proven = True
        if claim is not Claim.CERTAIN and page.url:
            self._shapes.add(page.url)
        if self._held:
            self._healthy.append(page)
            if self._evidence.calm == _CALM and not self._is_deciding:
                self._release([held for held in self._held if not held.is_suspect])
        # Some faults, such as an optional field that is never found any more, show only in many pages.
        if self._evidence.pages % _AUDIT_EVERY == _BATCH and self._crawl.mode != "watch":
            self._drift = self._evidence.drift(self.wrapper)

    def _only_report(self, held: Held) -> None:
        if held.is_suspect:
            self._set_aside.append(held)
            self._deliver(held.inspection, held.progress)
            self.ledger.list_page(held.url, "suspect", held.reason)
            if held.streak == _BATCH and not self.ledger.run.cause:
                self._report(describe(list(self._set_aside), self._pages_seen))
        else:
            self._settle(held)

    def _hold(self, held: Held, arrival: Arrival) -> None:
        if arrival.request:
            held.request = arrival.request.copy()
            del held.progress.records[self.name]
            held.progress.interrupted_by = self.name if arrival.interrupts else held.progress.interrupted_by
            self.ledger.count("held")
        else:
            self.ledger.list_page(held.url, "withheld", f"{held.reason}; its callback cannot be called again")
        self._held.append(held)
        held.token = self._crawl.parking.park(arrival)
        if len(self._held) >= self._batch:
            self._start_deciding()

    def _settle(self, held: Held) -> None:
        """Export what is only unusual, and withhold what is suspect."""
        held.progress.records[self.name] = []
        if held.is_suspect:
            self._set_aside.append(held)
            if held.request:
                self.ledger.list_page(held.url, "withheld", held.reason)
        elif not held.is_stray:
            self._deliver(held.inspection, held.progress)
            if held.inspection.unusual:
                self.ledger.list_page(held.url, "unusual", held.inspection.unusual)

    def _release(self, pages: list[Held], settle: bool = True) -> None:
        """Let the callbacks run, even for withheld pages, whose links still count."""
        if not self._crawl.crawler.engine.running:
            return
        released = set(pages)
        self._held = [held for held in self._held if held not in released]
        for held in pages:
            if settle:
                self._settle(held)
            if held.request:
                self._crawl.parking.replay(held.token, held.request, held.progress)
                held.request = None
            else:
                self._crawl.parking.discard(held.token)
        if not self._held:
            self._healthy.clear()

    def _start_deciding(self) -> None:
        if not (self._is_deciding or self._has_given_up) and self._crawl.crawler.engine.running:
            self._is_deciding = True
            deferred_from_coro(self._decide_or_abort())

    async def _decide_or_abort(self) -> None:
        try:
            await self._decide(list(self._held))
        except Exception as error:
            if not isinstance(error, WrapperError):
                logging.getLogger(__name__).exception("Cannot reach a verdict on wrapper %s", self.name)
            self._has_given_up = True
            self._crawl.abort(error)
        finally:
            self._is_deciding = False

    async def _decide(self, held: list[Held]) -> None:
        evidence = self._evidence
        suspects = [page for page in held if page.is_suspect]
        strays = [page for page in held if page.is_stray]
        unusual = [page for page in held if not page.inspection.suspect]
        is_many = len(unusual) >= min(3, self._pages_seen) or self._drift
        drift = evidence.drift(self.wrapper, unusual[0].place) if unusual and is_many else []
        if not (suspects or drift or (strays and not self._is_proven)):
            self._accept(held, unusual)
            return
        accused = suspects + unusual if drift else suspects or strays
        is_tail, was_missed = evidence.streak > 0 or not self._is_proven, bool(drift and self._drift)
        known = await fetch_known_pages(self._crawl.crawler, self.wrapper, accused[0].request)
        has_changed = 2 * sum(bool(self.inspect(page).suspect) for page in known) > len(known)
        is_broken = bool(drift) or (has_changed and is_tail)
        is_broken |= not are_few(suspects, self.ledger.counts["withheld"], self._pages_seen)
        failure = describe(accused, max(self._pages_seen, len(accused)))
        if drift:
            failure = Failure("layout", ["the pages have changed; taken together:", *drift])
        if is_broken:
            self._announce(failure)
        # A second layout may be rare, and with no known page to ask, one odd page may be the first of many.
        is_worth_trying = len(suspects) >= FEW_PAGES or (is_tail and (len(suspects) > 1 or not known))
        if failure.cause == "layout" and (is_broken or has_changed or is_worth_trying):
            if await self._repair(accused, known, failure, is_announced=is_broken):
                if was_missed:
                    self._report(
                        Failure("layout", ["pages exported before the repair may be wrong:", *drift])
                    )
                return
            self._batch = min(2 * self._batch, _LARGEST_BATCH)
        if is_broken:
            self._give_up(Failure(failure.cause, failure.report + self._refusal))
        else:
            self._is_proven |= bool(known) and not has_changed
            self._accept(held, unusual)

    def _accept(self, held: list[Held], unusual: list[Held]) -> None:
        if len(unusual) > FEW_PAGES or self._drift:  # as on the day of a sale: what was unusual is so no more
            self._mender.wrapper = absorb(self.wrapper, self._evidence.passed_since(0))
        self._drift = []
        self._release(held)

    async def _repair(
        self, accused: list[Held], known: list[Page], failure: Failure, is_announced: bool
    ) -> bool:
        usable = [held for held in accused if not held.obstacle]
        pages = [self._crawl.parking.page(held.token) for held in usable[-_BATCH:]]
        # Healthy pages before the last suspect ones may only have been slow to arrive.
        healthy = list(self._healthy) if max(held.streak for held in accused) < _BATCH // 2 else []
        is_cached = any(held.progress.cached for held in usable)
        try:
            note = await self._mender.mend(pages, known + healthy, keep=not is_cached)
        except RepairError as error:
            self._refusal = [f"not repaired: {error}"]
            return False
        if not is_announced:
            self._announce(failure)
        self.ledger.new_version(self.wrapper, self._mender.version, note)
        self._evidence, self._drift, self._refusal = Evidence(), [], []
        self._batch, self._is_proven = _BATCH, True
        self._release(self._held, settle=False)
        return True

    def _announce(self, failure: Failure) -> None:
        self.ledger.log(logging.WARNING, "; ".join(failure.report[:2]))
        self.ledger.announce(failure)

    def _report(self, failure: Failure) -> None:
        self.ledger.fail(failure)
        self.ledger.log_failure(failure)
        self.ledger.announce(failure)

    def _give_up(self, failure: Failure) -> None:
        if not self._has_given_up:
            self._has_given_up = True
            self.ledger.fail(failure)
            self.ledger.log_failure(failure)
            self._crawl.stop(failure.cause)
