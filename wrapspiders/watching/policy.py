"""What the evidence on a wrapper adds up to. Nothing here fetches, stores or logs."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from wrappers.upkeep import judge
from wrapspiders.watching.expectations import BARRIERS, FEW_PAGES
from wrapspiders.watching.visits import Claim

if TYPE_CHECKING:
    from wrappers import Wrapper
    from wrappers.upkeep import Inspection
    from wrapspiders.store.runs import Cause
    from wrapspiders.watching.pages import WatchedPage

_FEW_SHARE = 0.1
_RECENT_PAGES = 50
_LEAST_FOR_DRIFT = 3
_REPORTED_REASONS = 5


class Failure(NamedTuple):
    cause: Cause
    report: list[str]
    pages: Sequence[WatchedPage] = ()  # that show it
    is_counted: bool = False  # the report opens with a `tally`


@dataclass
class Evidence:
    """The recent past of one version of a wrapper, on the pages of its kind."""

    is_proven: bool = False  # some page has shown that it works
    is_in_doubt: bool = False  # pages that passed one by one look wrong together, so all are held
    has_gaps: bool = False  # a verdict has shown that healthy pages may lack part of the template
    pages: int = 0
    streak: int = 0  # the suspect pages in a row, up to now
    calm: int = 0  # the ordinary pages in a row, up to now
    last_passed: int = 0
    witnesses: Sequence[Inspection] = ()  # the known pages, when they were last fetched
    witnessed_at: int = -1  # how many pages had come by then
    recent: deque[tuple[int, Inspection]] = field(default_factory=lambda: deque(maxlen=_RECENT_PAGES))

    def is_ordinary(self, inspection: Inspection) -> bool:
        """An optional field may be absent, but if its markup is gone too, it may only have moved."""
        is_whole = inspection.is_intact or self.has_gaps
        return is_whole and not (inspection.suspect or inspection.unusual or self.is_in_doubt)

    def add(self, inspection: Inspection) -> None:
        self.pages += 1
        self.streak = self.streak + 1 if inspection.suspect else 0
        self.calm = self.calm + 1 if self.is_ordinary(inspection) else 0
        if not inspection.suspect:
            self.last_passed = self.pages
            self.recent.append((self.pages, inspection))

    def passed_since(self, number: int) -> list[Inspection]:
        return [inspection for own, inspection in self.recent if own >= number]


def drift_of(wrapper: Wrapper, passed: Sequence[Inspection], known: Sequence[Inspection] = ()) -> list[str]:
    """What is wrong with pages that passed one by one, when they are taken together.

    A crawl goes category by category, and a whole one may lack a field, or have odd values or one value in
    it. That is content if the `known` pages, fetched anew, still have the field as it was.
    """
    return list(map(str, judge(wrapper, passed, known).changes)) if passed else []


@dataclass(frozen=True)
class Charge:
    """The case against a wrapper, made from the pages that are held."""

    suspects: list[WatchedPage]  # expected pages whose records cannot be used
    unusual: list[WatchedPage]  # expected pages that passed
    misfits: list[WatchedPage]  # pages of unknown kind, if no page since has shown that the wrapper works
    passed: list[Inspection]  # the pages since the first unusual one, if they are enough to show a drift
    drift: list[str]
    seen: int  # the wrapper's pages so far, held ones too
    withheld: int
    is_proven: bool
    is_ongoing: bool  # no page has passed since the last suspect one

    @property
    def accused(self) -> list[WatchedPage]:
        return self.suspects + self.unusual if self.drift else self.suspects or _likeliest(self.misfits)

    @property
    def needs_witnesses(self) -> bool:
        """Whether the wrapper's known pages must be fetched anew."""
        return bool(self.drift or self.suspects or self.misfits)

    def heard(self, wrapper: Wrapper, known: Sequence[Inspection]) -> Charge:
        """What is left of the charge when the known pages have had their say."""
        return replace(self, drift=drift_of(wrapper, self.passed, known)) if self.drift else self


class Verdict(NamedTuple):
    failure: Failure | None = None  # what is wrong, or may be
    is_broken: bool = False  # without a repair, the crawl must end
    tries_repair: bool = False
    proves: bool = False  # the known pages show that the wrapper works


def charge(
    wrapper: Wrapper,
    evidence: Evidence,
    expected: Sequence[WatchedPage],
    others: Sequence[WatchedPage],
    counts: Counter[str],
) -> Charge:
    """Weigh the held pages, `expected` and not. `counts` are those of the run so far."""
    suspects = [page for page in expected if page.inspection.suspect]
    unusual = [page for page in expected if not page.inspection.suspect]
    seen = counts["pages"] + counts["withheld"] + sum(bool(page.request) for page in expected)
    # The pages that were not held count too, or a few unusual ones would always look like a change.
    is_enough = unusual and len(unusual) >= min(_LEAST_FOR_DRIFT, seen)
    passed = evidence.passed_since(unusual[0].number) if is_enough else []
    misfits = [page for page in others if page.inspection.suspect and page.number >= evidence.last_passed]
    if (evidence.is_proven or unusual) and sum(page.is_alike for page in misfits) < FEW_PAGES:
        misfits = []
    is_ongoing = evidence.streak > 0 or bool(misfits) or not evidence.is_proven
    return Charge(
        suspects,
        unusual,
        misfits,
        passed,
        drift_of(wrapper, passed),
        seen,
        counts["withheld"],
        evidence.is_proven,
        is_ongoing,
    )


def verdict(case: Charge, known: Sequence[Inspection]) -> Verdict:
    """Decide a charge, given what the wrapper makes of its known pages as they are now."""
    changed = [inspection for inspection in known if inspection.suspect]
    has_changed = 2 * len(changed) > len(known)
    proves = bool(known) and not has_changed
    accused, suspects = case.accused, case.suspects
    if not (case.drift or suspects or has_changed) and (proves or case.is_proven or not accused):
        return Verdict(proves=proves)
    if accused:
        failure = describe(accused, max(case.seen, len(accused)), case.drift)
    else:
        failure = Failure("layout", ["the known pages do not fit", f"{changed[0].url}: {changed[0].suspect}"])
    is_broken = bool(case.drift) or (has_changed and case.is_ongoing)
    is_broken |= not are_few(suspects or accused, case.withheld if suspects else 0, case.seen)
    tries_repair = failure.cause == "layout" and (is_broken or has_changed or _is_worth_trying(case, known))
    return Verdict(failure, is_broken, tries_repair, proves)


def _is_worth_trying(case: Charge, known: Sequence[Inspection]) -> bool:
    """Whether a few suspect pages call for a repair.

    A second layout may be rare. With no known page to ask, one odd page may be the first of many. And a value
    in a new neighbourhood may have a witness.
    """
    suspects = case.suspects
    if len(suspects) >= FEW_PAGES or any(fault.sign for page in suspects for fault in page.inspection.faults):
        return True
    return case.is_ongoing and (len(suspects) > 1 or not known)


def are_few(suspects: Sequence[WatchedPage], earlier: int, pages: int) -> bool:
    """Whether these, with the `earlier` ones, are the odd pages that any site has."""
    is_burst = any(page.streak > FEW_PAGES for page in suspects)
    return not is_burst and len(suspects) + earlier <= max(FEW_PAGES, _FEW_SHARE * pages)


def describe(
    suspects: Sequence[WatchedPage], pages: int, drift: Sequence[str] = (), others: int = 0
) -> Failure:
    if drift:
        return Failure("layout", ["the pages, taken together, do not fit", *drift], suspects)
    barriers = Counter(page.obstacle for page in suspects if page.obstacle in BARRIERS)
    if 2 * barriers.total() > len(suspects):
        [(kind, number)] = barriers.most_common(1)
        example = next(page.url for page in suspects if page.obstacle == kind)
        seen = f"the site answers with {kind} pages ({number:,} so far), as at {example}"
        return Failure("blocked", [seen])
    examples = {re.sub(r"""(['"]).*\1|\d+""", "", page.reason): page for page in reversed(suspects)}
    reasons = [f"{page.url}: {page.reason}" for page in list(examples.values())[:_REPORTED_REASONS]]
    return Failure("layout", [tally(len(suspects) + others, pages), *reasons], suspects, is_counted=True)


def tally(misfits: int, pages: int, stranded: int = 0) -> str:
    """`stranded` pages did fit, and were withheld since the crawl ended."""
    more = f"; {stranded:,} more were withheld when the crawl ended" if stranded else ""
    return f"{misfits:,} of {pages:,} pages do not fit{more}"


def _likeliest(misfits: Sequence[WatchedPage]) -> list[WatchedPage]:
    """The pages from the one place that has sent most of those which might be the wrapper's."""
    pages = [page for page in misfits if page.is_alike or page.claim is not Claim.TRIED]
    commonest = Counter(page.place for page in pages).most_common(1)
    return [page for page in pages if page.place == commonest[0][0]]
