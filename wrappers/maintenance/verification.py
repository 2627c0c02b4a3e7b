"""Decide from some pages whether a wrapper still works.

After Kushmerick, "Wrapper Verification" (2000), and Lerman, Minton and Knoblock, "Wrapper Maintenance: A
Machine Learning Approach" (2003). Departures: besides the values, the pages' captions and the second rules
are evidence; and each check is weighed by a Bayes factor, so that a profile of one page claims less than one
of thirty and no threshold is left to the user.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import exp, inf, lgamma, log
from statistics import fmean
from typing import NamedTuple, cast

from wrappers.errors import WrapperError
from wrappers.maintenance.inspection import Inspection, inspect_page, profile_of
from wrappers.pages import Page, PageLike, as_page
from wrappers.profile.checking import GRAVE, Fault, Kind, expected_values
from wrappers.profile.model import Field, Profile
from wrappers.profile.neighbourhood import quote
from wrappers.profile.observing import values_of
from wrappers.rules.wrapper import Wrapper

_BROKEN_RATE = (2.0, 0.7)  # the Beta distribution of the share of pages that a change spoils
_WEIGHT_OF_PAST = 20  # pages; crawls go category by category, so more do not make the next ones surer
_PRIOR_ODDS = {
    Kind.MISSING: 0.15,
    Kind.RECAPTIONED: 0.03,
    Kind.UNPARSED: 0.15,
    Kind.ODD: 0.02,
    Kind.APPENDED: 0.02,
    Kind.EMPTY: 0.003,
    Kind.FORGOTTEN: 0.002,
}
_OF_CONTENT = Kind.EMPTY, Kind.ODD, Kind.UNPARSED, Kind.APPENDED
_GRAVE_ODDS = 0.5
_SURE = log(99)
_COMPARED, _FEW_WORDS = 30, 3
_USUAL = 0.9  # a field that fewer records have is optional


@dataclass(frozen=True)
class Change:
    """What was expected of a field, what was seen, and one page that shows it."""

    field: str
    expected: str
    seen: str
    url: str | None = None

    def __str__(self) -> str:
        return f"{self.field}: expected {self.expected}, saw {self.seen}" + (
            f" at {self.url}" if self.url else ""
        )


@dataclass(frozen=True)
class Verdict:
    """`probability` is that of the wrapper still working. `changes` is empty if it is `ok`."""

    ok: bool
    probability: float
    changes: tuple[Change, ...] = ()

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join(map(str, self.changes)) or "the wrapper works"


class _Charge(NamedTuple):
    odds: float  # the log odds that the change is real
    change: Change
    may_be_content: bool = True  # a run of pages from one category could look like this


def verify(wrapper: Wrapper, pages: Iterable[PageLike]) -> Verdict:
    """Tell a changed layout, which breaks the wrapper, from changed content, which does not."""
    return judge(wrapper, [inspect_page(wrapper, page) for page in as_pages(pages)])


def as_pages(pages: Iterable[PageLike]) -> Iterator[Page]:
    """A page alone is taken as a list of one."""
    is_one = isinstance(pages, Page | str) or hasattr(pages, "url")
    return map(as_page, [cast(PageLike, pages)] if is_one else pages)


def judge(wrapper: Wrapper, inspections: Sequence[Inspection], known: Sequence[Inspection] = ()) -> Verdict:
    """Weigh the pages together. `known` are the known pages as they are now, which may speak for a field."""
    if not inspections:
        raise WrapperError("there are no pages to verify the wrapper on")
    return weigh(profile_of(wrapper), inspections, known)


def weigh(profile: Profile, inspections: Sequence[Inspection], known: Sequence[Inspection] = ()) -> Verdict:
    excused = _vouched_for(profile, known)
    charges = [
        charge
        for charge in _charges(profile, _without_repeats(inspections))
        if not (charge.may_be_content and charge.change.field in excused)
    ]
    charges.sort(key=lambda charge: -charge.odds)
    odds = min(max(charges[0].odds if charges else -30, -log(20 * len(inspections))), 30)
    changes: dict[str, Change] = {}
    for weight, change, _ in charges:
        if weight > 0:
            changes.setdefault(change.field, change)
    return Verdict(not changes, 1 / (1 + exp(odds)), tuple(changes.values()))


def _without_repeats(inspections: Sequence[Inspection]) -> list[Inspection]:
    """A list in another order, or a part of it, is no further evidence. One value on many pages may be."""
    seen: set[str] = set()
    kept = []
    for inspection in inspections:
        records = set(map(repr, inspection.records))
        is_telling = len(records) > 1 or any(len(record) > 1 for record in inspection.records)
        if inspection.suspect or not (is_telling and records <= seen and (len(seen) > 1 or len(records) > 1)):
            kept.append(inspection)
        seen |= records
    return kept


def _vouched_for(profile: Profile, known: Sequence[Inspection]) -> set[str]:
    """The fields that the known pages still have as they had them; all of them together for the list."""
    sound = [page for page in known if page.records and not page.suspect and page.url in profile.known]
    if 2 * len(sound) <= len(known):
        return set()
    accused = {charge.change.field for charge in _charges(profile, sound) if charge.odds > 0}
    vouched = {", ".join(field.name for field in profile.fields)} if len(profile.fields) > 1 else set()
    standing = (field for field in profile.fields if field.name not in accused)
    return vouched | {field.name for field in standing if _is_still_there(field, profile, sound)}


def _is_still_there(field: Field, profile: Profile, known: Sequence[Inspection]) -> bool:
    """Whether most known pages that had a field have it unharmed; of an optional one, whether any has it."""
    if field.presence < _USUAL and any(values_of(page.records, field.path) for page in known):
        return True
    had = [page for page in known if any(field.known[profile.known.index(page.url or "") :][:1])]
    kinds = [{fault.kind for fault in page.faults if fault.field == field.name} for page in had]
    harmed = sum(any(kind is Kind.MISSING or kind not in field.faults for kind in own) for own in kinds)
    return 2 * harmed < len(had)


def _charges(profile: Profile, inspections: Sequence[Inspection]) -> Iterator[_Charge]:
    yield from _frequent_faults(profile, inspections)
    filled = [inspection for inspection in inspections if inspection.records]
    for field in profile.fields:
        pages = [(page.url, values) for page in filled if (values := values_of(page.records, field.path))]
        if pages and field.values.seen:
            changes = *_lookalikes(field, profile, pages), *_sameness(field, pages)
            yield from (_Charge(_SURE, one) for one in (*changes, *_shortened(field, profile, pages)))


def _by_check(inspections: Sequence[Inspection]) -> dict[tuple[str, Kind], list[tuple[Inspection, Fault]]]:
    """For each field and check, the pages on which it fails."""
    found = defaultdict(list)
    for inspection in inspections:
        for key, fault in {(fault.field, fault.kind): fault for fault in inspection.faults}.items():
            found[key].append((inspection, fault))
    return found


def _frequent_faults(profile: Profile, inspections: Sequence[Inspection]) -> Iterator[_Charge]:
    fields = {field.name: field for field in profile.fields}
    filled = sum(bool(inspection.records) for inspection in inspections)
    for (name, kind), cases in _by_check(inspections).items():
        is_of_page = kind in (Kind.NO_RECORD, Kind.EMPTY)
        pages = len(inspections) if is_of_page else filled
        if kind is Kind.FORGOTTEN:
            pages = max(len(cases), sum(inspection.url in profile.known for inspection in inspections))
        field = Field((), presence=1) if is_of_page else fields[name]
        # A field's own tags go with it. Where its neighbourhood is known, a trace shows that it only moved.
        is_intact = all(inspection.is_intact for inspection, _ in cases)
        is_absent = is_intact or field.familiar is not None
        is_optional = field.presence < _USUAL and is_absent and kind is Kind.MISSING
        if is_optional and any(values_of(page.records, field.path) for page in inspections):
            continue  # it has only become rare
        odds = _odds(field, kind, len(cases), pages, min(profile.pages, _WEIGHT_OF_PAST), is_intact)
        inspection, fault = cases[0]
        seen = fault.seen + (f" ({len(cases)} of {pages} pages)" if pages > 1 else "")
        may_be_content = kind in _OF_CONTENT or (kind is Kind.MISSING and is_absent)
        yield _Charge(odds, Change(name, fault.expected, seen, inspection.url), may_be_content)


def _odds(field: Field, kind: Kind, failed: int, pages: int, past: int, is_intact: bool) -> float:
    """The log odds that a check which failed on so many of the pages shows a change."""
    usual = field.faults.get(kind, 0.0)
    if kind is Kind.MISSING and is_intact and (usual or not field.presence):
        if usual > 0.4 or not field.presence:
            return -inf  # as the reduced price, once a sale is over
        past = min(past, 10)
    elif kind in GRAVE and not usual:
        past = _WEIGHT_OF_PAST
    odds = bayes_factor(failed, pages, usual, past) + log(_PRIOR_ODDS.get(kind, _GRAVE_ODDS))
    # Content may be odd on many pages; a layout is so on most.
    return odds if kind in GRAVE or failed >= pages * (0.5 + usual / 2) else min(odds, -1.0)


def bayes_factor(failed: int, pages: int, usual: float, past: int) -> float:
    """The log of how much better a change explains so many failures than their usual share does."""

    def evidence(bad: float, good: float) -> float:
        return _log_beta(bad + failed, good + pages - failed) - _log_beta(bad, good)

    return evidence(*_BROKEN_RATE) - evidence(0.1 + usual * past, 1 + (1 - usual) * past)


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


_Pages = Sequence[tuple[str | None, list[str]]]


def _lookalikes(field: Field, profile: Profile, pages: _Pages) -> Iterator[Change]:
    """The values are unlike the field's own, and just like another field's."""
    values = [value for _, found in pages for value in found[:5]][:_COMPARED]
    own = list(map(field.values.likeness, values))
    if len(values) < 3 or fmean(own) > 0.45:
        return
    for other in profile.fields:
        if other is not field and other.values.seen >= 3 and field.values.seen >= 3:
            theirs = list(map(other.values.likeness, values))
            better = sum(b > 1.5 * a for a, b in zip(own, theirs, strict=True))
            if fmean(theirs) > max(0.6, 2 * fmean(own)) and better >= 0.75 * len(values):
                seen = f"values like those of {other.name}, such as {quote(values[0])}"
                yield Change(field.name, expected_values(field), seen, pages[0][0])


def _sameness(field: Field, pages: _Pages) -> Iterator[Change]:
    """Words that differed from page to page are now the same few on all, as the template's are."""
    values = [value for _, found in pages for value in found]
    addresses = {url or number for number, (url, _) in enumerate(pages) if url}
    was_varied = field.values.variety > 0.9 and field.values.seen >= 3 and field.values.digits[0] < 0.5
    is_monotonous = len(set(values)) == 1 or len(set(values)) <= min(_FEW_WORDS, len(values) // 6)
    if was_varied and is_monotonous and (len(addresses) >= 5 or len(pages[0][1]) >= 5):
        # One author's books may well come in a row, if the markup says that this is the author.
        is_named = (field.captions or field.holders) and "h1" not in field.tags.split()
        if not (is_named and field.values.likeness(values[0]) > 0.3):
            seen = f"{' or '.join(map(quote, dict.fromkeys(values)))} all {len(values)} times"
            yield Change(field.name, "values that vary", seen, pages[0][0])


def _shortened(field: Field, profile: Profile, pages: _Pages) -> Iterator[Change]:
    """Lists that had one length are all cut to another, or lists that had several values have one."""
    least, usual = field.count
    count, times = Counter(len(values) for _, values in pages).most_common(1)[0]
    is_steady = least == usual and profile.pages > 1 and not field.tallies
    is_cut = count <= 0.6 * least and (is_steady or (count == 1 and least >= 3))
    if is_cut and times >= max(3, 0.8 * len(pages)):
        url = next(url for url, values in pages if len(values) == count)
        yield Change(field.name, f"about {usual:.0f} values a page", f"{count} on {times} pages", url)
