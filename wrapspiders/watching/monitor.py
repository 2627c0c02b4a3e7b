"""One wrapper in one crawl: it gives each page its fate, and carries out the policy's verdicts."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING

from scrapy.utils.defer import deferred_from_coro

from wrappers.errors import LimitError, RepairError, WrapperError
from wrappers.pages import Page, as_page
from wrappers.upkeep import (
    Inspection,
    Recurrences,
    absorb,
    inspect_page,
    is_surveyed,
    known_pages,
    profile_of,
    with_ancestry,
)
from wrapspiders.store.addresses import Addresses
from wrapspiders.watching import policy
from wrapspiders.watching.advice import settling_command
from wrapspiders.watching.expectations import FEW_PAGES, Expectations
from wrapspiders.watching.incidents import repair_of
from wrapspiders.watching.pages import State, WatchedPage
from wrapspiders.watching.policy import Charge, Evidence, Failure
from wrapspiders.watching.repairing import Repairer, fetch_known_pages
from wrapspiders.watching.report import Report
from wrapspiders.watching.visits import Claim

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.http import Response

    from wrappers import Wrapper
    from wrappers.examples import Record
    from wrapspiders.registry import Source
    from wrapspiders.watching.context import Context
    from wrapspiders.watching.visits import Visit

logger = logging.getLogger(__name__)

_BATCH = 20  # the held pages that call for a verdict, and that a repair learns from
_LARGEST_BATCH = 320
_UNKNOWN_PER_BATCH = 5  # it takes this many times more pages of unknown kind
_CALM = 8  # ordinary pages in a row, after which an unusual one before them was just unusual
_AUDIT_EVERY = 200
_HEALTHY_PAGES, _SURVEYED_PAGES = 10, 60


class Monitor:
    def __init__(self, source: Source, context: Context) -> None:
        self.source, self.name, self._context = source, source.name, context
        self._repairer = Repairer(source, context)
        self.report = Report(self.name, self.wrapper.field_names, self._repairer.version, context)
        self.report.run.lineage = self._repairer.lineage_key
        self.addresses = Addresses(context.store, self._repairer.lineage_key, context.job.key)
        self.expectations = Expectations(self.wrapper, self.addresses, self.report.excused())
        self._evidence, self._recurrences = Evidence(), Recurrences(self.wrapper)
        self._held: list[WatchedPage] = []
        self._replayed: list[WatchedPage] = []
        self._healthy: deque[Page] = deque(maxlen=_HEALTHY_PAGES)  # that came among the held ones
        self._displaced: list[Page] = []  # pages in a row whose records stand in other elements
        self._surveyed: list[Page] = []  # for a profile that knows no neighbourhoods yet
        self._needs_survey = not is_surveyed(self.wrapper)
        self._last_request: Request | None = None
        self._batch, self._next_audit = _BATCH, _BATCH
        self._is_deciding = self._is_done = False
        self.fails_alone = False  # if it breaks, the crawl goes on with other wrappers

    @property
    def wrapper(self) -> Wrapper:
        """The version in use."""
        return self._repairer.wrapper

    @property
    def has_dropped_out(self) -> bool:
        return self.fails_alone and self._is_done

    def unrecorded(self, response: Response) -> list[Record]:
        """The records of a response that does not count, such as an error page or an edited copy."""
        try:
            inspection = inspect_page(self.wrapper, as_page(response))
        except LimitError:
            return []
        if inspection.suspect and inspection.records and self._context.mode != "watch":
            self.report.list_page(response.url, "withheld", inspection.suspect)
            return []
        return inspection.values

    def admit(
        self, visit: Visit, content: Page, inspection: Inspection, claim: Claim, request: Request | None
    ) -> WatchedPage:
        """Give a page its fate, unless it must be held: it then stays `NEW`, for `hold`.

        Without a `request` it cannot wait.
        """
        evidence, expectations = self._evidence, self.expectations
        page = expectations.meet(visit, content, inspection, claim)
        page.progress.records[self.name] = []
        if evidence.is_proven and not evidence.streak and expectations.dismisses(page):
            self._settle(page, is_expected=False)
            return page
        expectations.look_at(page, content)
        if is_expected := expectations.is_expected(page):
            evidence.add(inspection)
        page.number, page.streak = evidence.pages, evidence.streak
        if is_expected:
            self._last_request = request or self._last_request
            self._note_expected(page, content)
        is_sound = is_expected and evidence.is_ordinary(inspection)
        is_sound &= not expectations.strangers.must_wait(page)
        if is_sound or self._context.mode == "watch" or not (request or (is_expected and inspection.suspect)):
            self._settle(page, is_expected)
        return page

    def hold(self, page: WatchedPage, response: Response, request: Request | None) -> None:
        """Without a request a page is withheld at once, and kept only for a repair to learn from."""
        if request:
            page.state, page.request = State.HELD, request.copy()
            del page.progress.records[self.name]
            self.report.count("held")
        else:
            self._settle(page, is_expected=True)
        self.report.note_source(page.progress.cached)
        page.token = self._context.held.hold(response, request, page.progress)
        if not self._held:
            self._healthy.clear()
        self._held.append(page)
        is_full = len(self._held) >= _UNKNOWN_PER_BATCH * self._batch
        if is_full or sum(map(self.expectations.is_expected, self._held)) >= self._batch:
            self.force_verdict()

    def force_verdict(self) -> bool:
        """Start on the held pages, however few, or on a doubt about the last ones. False if nothing waits."""
        is_due = self._held or (self._evidence.witnessed_at < self._evidence.pages and self._drift())
        if is_due and not (self._is_deciding or self._is_done) and self._context.crawler.engine.running:
            self._is_deciding = True
            deferred_from_coro(self._decide_or_abort())
            return True
        return (bool(self._held) and not self.has_dropped_out) or self._is_deciding

    def final_failure(self, is_finished: bool) -> Failure | None:
        """What is wrong with the run as a whole."""
        waiting = [page for page in self._held if page.request and self.expectations.is_expected(page)]
        drift = self._drift(self._evidence.witnesses) if is_finished else []
        failure = self.report.final_failure(waiting, self.expectations.lost, drift, is_finished)
        fitting = [known.url for known in self._evidence.witnesses if known.records and not known.suspect]
        if failure and failure.cause == "empty" and fitting:
            hint = f"the wrapper still fits {fitting[0]}, but the crawl found no link to it: start there"
            return failure._replace(report=[*failure.report, hint])
        return failure

    def beat(self) -> None:
        self.report.beat()
        self._repairer.renew_turn()

    def close(self, is_finished: bool) -> None:
        self._is_done, report, held = True, self.report, self._context.held
        if not report.run.cause and (failure := self.final_failure(is_finished)):
            report.fail(failure, announces=True)
        fate = "kept for when the job goes on" if held.is_resumable else "the crawl ended"
        waiting = [page for page in self._held if page.request and self.expectations.is_expected(page)]
        waiting += self._still_queued()
        for page in waiting:
            report.list_page(page.url, "withheld", f"{page.reason}; {fate}")
        stranded = sum(page.state is not State.HELD or not page.inspection.suspect for page in waiting)
        report.explain(self.wrapper, stranded)
        report.close(self.wrapper, is_finished)
        is_good = report.run.cause in (None, "lost")
        has_ended_well = is_good and not (report.run.cause and report.counts["withheld"])
        self._repairer.close(report.sample if is_good else (), self._surveyed, has_ended_well)
        if is_good and report.counts["from_site"]:
            self.addresses.save(is_whole=report.run.complete and not report.run.cause)

    def _drift(self, known: Sequence[Inspection] = ()) -> list[str]:
        return policy.drift_of(self.wrapper, self._evidence.passed_since(0), known)

    async def _hear_witnesses(self, like: Request | None) -> list[Page]:
        evidence = self._evidence
        evidence.witnessed_at = evidence.pages
        known = await fetch_known_pages(self._context.crawler, self.wrapper, like or self._last_request)
        evidence.witnesses = [inspect_page(self.wrapper, page) for page in known]
        return known

    def _note_expected(self, page: WatchedPage, content: Page) -> None:
        evidence, inspection = self._evidence, page.inspection
        if inspection.suspect:
            return
        self._displaced = (
            [] if inspection.is_in_place or inspection.is_teaser else [*self._displaced, content]
        )
        if len(self._displaced) > FEW_PAGES:
            self._repairer.wrapper = with_ancestry(self.wrapper, self._displaced)
            self._displaced = []
        if self._needs_survey:
            self._survey(content)
        if evidence.is_ordinary(inspection):
            evidence.is_proven = True
            self._recurrences.add(content, inspection)
            if self._held:
                self._healthy.append(content)
            if evidence.calm % _CALM == 0 and not self._is_deciding:
                passed = [held for held in self._held if not held.inspection.suspect]
                passed = [held for held in passed if not self._awaits_later_pages(held)]
                self._release(list(filter(self.expectations.is_expected, passed)))
        # Some faults, such as an optional field that is never found any more, show only in many pages.
        if evidence.pages >= self._next_audit and self._context.mode != "watch":
            self._next_audit = evidence.pages + _AUDIT_EVERY
            evidence.is_in_doubt = bool(self._drift())

    def _awaits_later_pages(self, page: WatchedPage) -> bool:
        """They may show its kind, where a field of it stands, or its records in full."""
        if self.expectations.strangers.must_wait(page) or self._recurrences.may_fill(page.inspection):
            return True
        return self.wrapper.is_list and page.inspection.gaps > 0

    def _survey(self, content: Page) -> None:
        """Keep an even sample of the pages."""
        if len(self._surveyed) < _SURVEYED_PAGES:
            self._surveyed.append(content)
        elif (place := Random(self._evidence.pages).randrange(self._evidence.pages)) < _SURVEYED_PAGES:
            self._surveyed[place] = content

    def _settle(self, page: WatchedPage, is_expected: bool) -> None:
        if not is_expected:
            page.state = State.OTHER_KIND
        else:
            page.state = State.WITHHELD if page.inspection.suspect else State.DELIVERED
        self.report.account_for(page)
        if page.state is State.DELIVERED:
            self.addresses.add("records", page.url)
            if page.claim is Claim.TRIED:
                self.expectations.strangers.deliver(page)

    def _release(self, pages: list[WatchedPage], anew: bool = False) -> None:
        """Let the callbacks run, even for pages that give nothing. With `anew`, they are examined again."""
        if not (pages and self._context.crawler.engine.running):
            return
        released = set(pages)
        self._held = [page for page in self._held if page not in released]
        self._replayed = self._still_queued()
        for page in pages:
            is_expected = self.expectations.is_expected(page)
            if page.request is None:
                self._context.held.discard(page.token)
                continue
            if anew:
                page.state = State.NEW
            else:
                self._settle(page, is_expected)
            self._context.held.replay(page.token, page.request, page.progress)
            page.request = None
            if is_expected:
                self._replayed.append(page)

    def _still_queued(self) -> list[WatchedPage]:
        """Pages whose records are on their way, in a queue that ends with this process."""
        held = self._context.held
        queued = [page for page in self._replayed if page.token in held.queued and not held.is_resumable]
        return [page for page in queued if page.state in (State.NEW, State.DELIVERED)]

    async def _decide_or_abort(self) -> None:
        try:
            await (self._decide(list(self._held)) if self._held else self._hear_witnesses(None))
        except Exception as error:
            if not isinstance(error, WrapperError):
                logger.exception("Cannot reach a verdict on wrapper %s", self.name)
            self._is_done = True
            self._context.abort(error)
        finally:
            self._is_deciding = False

    async def _decide(self, held: list[WatchedPage]) -> None:
        if not (self._evidence.is_proven or any(map(self.expectations.is_expected, held))):
            self._follow_move(held)
        expected = list(filter(self.expectations.is_expected, held))
        others = [page for page in held if not self.expectations.is_expected(page)]
        self._look_elsewhere(expected)
        case = policy.charge(self.wrapper, self._evidence, expected, others, self.report.counts)
        known = await self._hear_witnesses((case.accused or held)[-1].request) if case.needs_witnesses else []
        witnesses = self._evidence.witnesses if known else ()
        case = case.heard(self.wrapper, witnesses)
        verdict = policy.verdict(case, witnesses)
        doubts = self._exported_doubts(witnesses) if case.drift else []
        if verdict.failure and verdict.is_broken:
            self.report.announce(verdict.failure)
        old = self.wrapper
        if verdict.failure and verdict.tries_repair and (note := await self._repair(case, known)):
            if not verdict.is_broken:
                self.report.announce(verdict.failure)
            self._start_anew(old, verdict.failure, note, doubts)
        elif not (verdict.failure and verdict.is_broken):
            self._evidence.is_proven |= verdict.proves
            self._accept(held, case.unusual)
        elif not self._is_done:
            self._is_done = True
            self.report.fail(verdict.failure)
            if not self.fails_alone:
                self._context.stop(verdict.failure.cause)

    def _look_elsewhere(self, held: list[WatchedPage]) -> None:
        """Examine the pages that lack a field again, with the values that the run has seen of it."""
        lacking = [page for page in held if self._recurrences.may_fill(page.inspection)]
        contents = [self._context.held.page(page.token) for page in lacking]
        taught = self._recurrences.taught(self.wrapper, contents, self._healthy) if lacking else self.wrapper
        if taught is not self.wrapper:
            self._repairer.wrapper = taught
            for page, content in zip(lacking, contents, strict=True):
                page.inspection = inspect_page(taught, content)

    def _follow_move(self, held: list[WatchedPage]) -> None:
        """Where known pages turn up at new addresses, those that are linked beside them are the wrapper's."""
        contents = [self._context.held.page(page.token) for page in held]
        places = {held[number].place for number, _ in known_pages(profile_of(self.wrapper), contents)}
        for page in held:
            if page.place in places:
                page.is_alike = page.gave_before = True
                self._evidence.add(page.inspection)
                page.number, page.streak = self._evidence.pages, self._evidence.streak

    def _exported_doubts(self, known: Sequence[Inspection]) -> list[str]:
        """What is wrong with the recent pages that are out already."""
        held = {id(page.inspection) for page in self._held}
        exported = [found for found in self._evidence.passed_since(0) if id(found) not in held]
        return policy.drift_of(self.wrapper, exported, known)

    def _accept(self, held: list[WatchedPage], unusual: list[WatchedPage]) -> None:
        if len(unusual) > FEW_PAGES:  # as on the day of a sale: what was unusual is so no more
            self._repairer.wrapper = absorb(self.wrapper, self._evidence.passed_since(0))
            self._evidence.has_gaps |= not all(page.inspection.is_intact for page in unusual)
        self._evidence.is_in_doubt = False
        self._release(held)

    async def _repair(self, case: Charge, known: list[Page]) -> str | None:
        """Where the new version came from, or None if there is none."""
        usable = [page for page in case.accused if not page.obstacle]
        certain = [page for page in usable if page.gave_before]
        chosen = (certain if len(certain) >= FEW_PAGES else usable)[-_BATCH:]
        pages = [self._context.held.page(page.token) for page in chosen]
        if not case.suspects and not case.drift:  # those pages are a guess, and these are not
            pages = [page for page in known if inspect_page(self.wrapper, page).suspect] or pages
        # Healthy pages before a long row of suspect ones were only slow to arrive: no second layout.
        is_mixed = (
            bool(case.suspects or case.drift) and max(page.streak for page in case.accused) < _BATCH // 2
        )
        others = [*known, *self._healthy] if is_mixed else known
        try:
            return await self._repairer.repair(
                pages, others, not any(page.progress.cached for page in usable)
            )
        except RepairError as error:
            advice = settling_command(self.name, self.wrapper, error, chosen[-1].url) if chosen else ""
            self.report.refusal = [f"not repaired: {error}{advice}"]
            self._batch = min(2 * self._batch, _LARGEST_BATCH)
            return None

    def _start_anew(self, old: Wrapper, failure: Failure, note: str, drift: list[str]) -> None:
        held = self._context.held
        incident = repair_of(failure, old, self.wrapper, note, lambda page: held.page(page.token))
        self.report.new_version(self.wrapper, self._repairer.version, note, incident)
        if drift:
            self.report.fail(Failure("layout", ["pages exported before the repair may be wrong", *drift]))
        self._release(self._held, anew=True)
        self.expectations.use(self.wrapper)
        self._surveyed, self._recurrences = [], Recurrences(self.wrapper)
        self._evidence, self._batch, self._next_audit = Evidence(is_proven=True), _BATCH, _BATCH
