"""One wrapper in one crawl: which pages pass and which are held, and how the run ends."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wrappers.errors import LimitError
from wrappers.maintenance.inspection import Inspection, inspect_page
from wrappers.maintenance.obstacles import name_obstacle
from wrappers.pages import Page, as_page
from wrapspiders.watching.evidence import Held, UrlShapes, are_few, describe
from wrapspiders.watching.holding import STRAY, Holding
from wrapspiders.watching.ledger import Failure, Ledger
from wrapspiders.watching.mending import Mender
from wrapspiders.watching.verdicts import BATCH, Judge
from wrapspiders.watching.visits import Arrival, Claim

if TYPE_CHECKING:
    from scrapy.http import Response

    from wrappers import Wrapper
    from wrappers.examples import Record
    from wrapspiders.registry import Source
    from wrapspiders.watching.crawl import WatchedCrawl


class Watch:
    def __init__(self, source: Source, crawl: WatchedCrawl) -> None:
        self.source, self.name = source, source.name
        self._only_reports = crawl.mode == "watch"
        self._mender = Mender(source, crawl)
        self.ledger = Ledger(self.name, self.wrapper, self._mender.version, crawl)
        self._holding = Holding(self.ledger, crawl)
        self._judge = Judge(self._mender, self._holding, self.ledger, crawl)
        self._shapes = UrlShapes()

    @property
    def wrapper(self) -> Wrapper:
        """The version in use."""
        return self._mender.wrapper

    def unrecorded(self, response: Response) -> list[Record]:
        """The records of a response that does not count, such as an error page or an edited copy."""
        try:
            inspection = inspect_page(self.wrapper, as_page(response))
        except LimitError:
            return []
        if inspection.suspect and inspection.records and not self._only_reports:
            self.ledger.list_page(response.url, "withheld", inspection.suspect)
            return []
        return inspection.records

    def admit(self, page: Page, inspection: Inspection, arrival: Arrival, claim: Claim) -> bool:
        """Settle a page's records, or hold the page and return true."""
        url, progress, evidence = arrival.response.url, arrival.progress, self._judge.evidence
        progress.records[self.name] = []
        is_stray = not inspection.records and claim is not Claim.CERTAIN and url not in self._shapes
        if is_stray and not evidence.streak and (evidence.is_proven or claim is Claim.TRIED):
            if claim is Claim.ASKED:
                self.ledger.list_page(url, "unclaimed", STRAY)
            return False
        self.ledger.note_source(progress.cached)
        if not is_stray:
            evidence.add(inspection)
        if not is_stray and evidence.is_ordinary(inspection):
            self.ledger.deliver(inspection, progress)
            self._judge.note_healthy(page)
            if claim is not Claim.CERTAIN:
                self._shapes.add(url)
            return False
        obstacle = name_obstacle(page) if inspection.suspect else None
        held = Held(url, inspection, obstacle, is_stray, evidence.pages, evidence.streak, progress)
        if self._only_reports and held.is_suspect:
            self._let_pass(held)
        elif self._only_reports or not (arrival.request or held.is_suspect):
            self._holding.settle(held)
        else:
            self._holding.hold(held, arrival)
            self._judge.note_held()
            return arrival.request is not None
        return False

    def force_verdict(self) -> bool:
        """Start on the held pages, however few. False if nothing is waiting."""
        is_waiting = bool(self._holding.pages)
        self._judge.start()
        return is_waiting or self._judge.is_busy

    def final_failure(self, is_finished: bool) -> Failure | None:
        """What is wrong with the run as a whole."""
        holding, counts = self._holding, self.ledger.counts
        suspects = [*holding.given_up, *(held for held in holding.pages if held.is_suspect)]
        others, pages = (
            max(counts["withheld"] + counts["suspect"] - len(holding.given_up), 0),
            holding.pages_seen,
        )
        if not are_few(suspects, others, pages) or (is_finished and 2 * len(suspects) >= pages > 0):
            failure = describe(suspects, pages, others=others)
            return Failure(failure.cause, failure.report + self._judge.refusal)
        if is_finished and (shortfall := self.ledger.shortfall()):
            return shortfall
        if is_finished and (drift := self._judge.evidence.drift(self.wrapper)):
            return Failure("layout", ["the last pages that were exported may be wrong", *drift])
        return None

    def beat(self) -> None:
        self.ledger.beat()
        self._mender.renew_turn()

    def close(self, is_finished: bool) -> None:
        self._judge.is_done = True
        if not self.ledger.run.cause and (failure := self.final_failure(is_finished)):
            self._report(failure)
        self._holding.close()
        self.ledger.close(self.wrapper, is_finished)
        self._mender.close(healthy=() if self.ledger.run.cause else self.ledger.sample)

    def _let_pass(self, suspect: Held) -> None:
        self._holding.given_up.append(suspect)
        self.ledger.deliver(suspect.inspection, suspect.progress)
        self.ledger.list_page(suspect.url, "suspect", suspect.reason)
        if suspect.streak == BATCH and not self.ledger.run.cause:
            self._report(describe(list(self._holding.given_up), self._holding.pages_seen))

    def _report(self, failure: Failure) -> None:
        self.ledger.announce(failure)
        self.ledger.fail(failure)
