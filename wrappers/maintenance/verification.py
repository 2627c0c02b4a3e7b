"""Decide from some pages whether a wrapper still works.

After Kushmerick, "Wrapper Verification" (2000), and Lerman, Minton and Knoblock, "Wrapper Maintenance: A
Machine Learning Approach" (2003). Departures: besides the values, the pages' captions and the second rules
are evidence; and each check is weighed by a Bayes factor, so that a profile of one page claims less than one
of thirty and no threshold is left to the user.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import exp, lgamma, log
from statistics import fmean
from typing import cast

from wrappers.errors import WrapperError
from wrappers.maintenance.inspection import Inspection, inspect_page, profile_of
from wrappers.pages import Page, PageLike, as_page
from wrappers.profile.checking import GRAVE, Fault, Kind, expected_values, quote
from wrappers.profile.model import Field, Profile
from wrappers.profile.observing import values_of
from wrappers.rules.wrapper import Wrapper

_BROKEN_RATE = (2.0, 0.7)  # the Beta distribution of the share of pages that a change spoils
_WEIGHT_OF_PAST = 20  # pages; crawls go category by category, so more do not make the next ones surer
_PRIOR_ODDS = {
    Kind.MISSING: 0.15,
    Kind.RECAPTIONED: 0.03,
    Kind.ODD: 0.02,
    Kind.EMPTY: 0.003,
    Kind.FORGOTTEN: 0.002,
}
_GRAVE_ODDS = 0.5
_SURE = log(99)
_COMPARED = 30


@dataclass(frozen=True)
class Change:
    """What was expected of a field, what was seen, and one page that shows it."""

    field: str
    expected: str
    seen: str
    url: str | None = None

    def __str__(self) -> str:
        return f"{self.field}: expected {self.expected}, saw {self.seen}" + (
            f" at {self.url}" * bool(self.url)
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


_Charge = tuple[float, Change]  # the log odds that the change is real


def verify(wrapper: Wrapper, pages: Iterable[PageLike]) -> Verdict:
    """Tell a changed layout, which breaks the wrapper, from changed content, which does not."""
    return judge(wrapper, [inspect_page(wrapper, page) for page in as_pages(pages)])


def as_pages(pages: Iterable[PageLike]) -> Iterator[Page]:
    """A page alone is taken as a list of one."""
    is_one = isinstance(pages, Page | str) or hasattr(pages, "url")
    return map(as_page, [cast(PageLike, pages)] if is_one else pages)


def judge(wrapper: Wrapper, inspections: Sequence[Inspection]) -> Verdict:
    if not inspections:
        raise WrapperError("there are no pages to verify the wrapper on")
    profile = profile_of(wrapper)
    charges = sorted(_charges(profile, inspections), key=lambda charge: -charge[0])
    odds = min(max(charges[0][0] if charges else -30, -log(20 * len(inspections))), 30)
    changes: dict[str, Change] = {}
    for weight, change in charges:
        if weight > 0:
            changes.setdefault(change.field, change)
    return Verdict(not changes, 1 / (1 + exp(odds)), tuple(changes.values()))


def _charges(profile: Profile, inspections: Sequence[Inspection]) -> Iterator[_Charge]:
    yield from _frequent_faults(profile, inspections)
    filled = [inspection for inspection in inspections if inspection.records]
    for field in profile.fields:
        pages = [(page.url, values) for page in filled if (values := values_of(page.records, field.path))]
        if pages and field.values.seen:
            yield from _lookalikes(field, profile, pages)
            yield from _sameness(field, pages)
            yield from _shortened(field, profile, pages)


def _frequent_faults(profile: Profile, inspections: Sequence[Inspection]) -> Iterator[_Charge]:
    found: dict[tuple[str, Kind], list[tuple[Inspection, Fault]]] = defaultdict(list)
    for inspection in inspections:
        for key, fault in {(fault.field, fault.kind): fault for fault in inspection.faults}.items():
            found[key].append((inspection, fault))
    fields = {field.name: field for field in profile.fields}
    filled = sum(bool(inspection.records) for inspection in inspections)
    for (name, kind), cases in found.items():
        is_of_page = kind in (Kind.NO_RECORD, Kind.EMPTY)
        pages = len(inspections) if is_of_page else filled
        if kind is Kind.FORGOTTEN:
            pages = max(len(cases), sum(inspection.url in profile.known for inspection in inspections))
        usual = 0.0 if is_of_page else fields[name].faults.get(kind, 0.0)
        past = min(profile.pages, _WEIGHT_OF_PAST)
        if kind is Kind.MISSING and (usual or not fields[name].presence):
            if all(inspection.is_intact for inspection, _ in cases):
                if usual > 0.4 or not fields[name].presence:
                    continue  # as the reduced price, once a sale is over
                past = min(past, 10)
        elif kind in GRAVE and not usual:
            past = _WEIGHT_OF_PAST
        weight = _bayes_factor(len(cases), pages, usual, past) + log(_PRIOR_ODDS.get(kind, _GRAVE_ODDS))
        if kind not in GRAVE and len(cases) < pages * (0.5 + usual / 2):
            weight = min(weight, -1.0)  # content may be odd on many pages; a layout is so on most
        inspection, fault = cases[0]
        seen = fault.seen + (f" ({len(cases)} of {pages} pages)" if pages > 1 else "")
        yield weight, Change(name, fault.expected, seen, inspection.url)


def _bayes_factor(failed: int, pages: int, usual: float, past: int) -> float:
    """The log of how much better a change explains so many failures than their usual share does."""

    def evidence(bad: float, good: float) -> float:
        return _log_beta(bad + failed, good + pages - failed) - _log_beta(bad, good)

    return evidence(*_BROKEN_RATE) - evidence(0.1 + usual * past, 1 + (1 - usual) * past)


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


_Pages = Sequence[tuple[str | None, list[str]]]


def _lookalikes(field: Field, profile: Profile, pages: _Pages) -> Iterator[_Charge]:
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
                yield _SURE, Change(field.name, expected_values(field), seen, pages[0][0])


def _sameness(field: Field, pages: _Pages) -> Iterator[_Charge]:
    """Words that differed from page to page are now the same on all, as the template's are."""
    values = [value for _, found in pages for value in found]
    addresses = {url or number for number, (url, _) in enumerate(pages) if url}
    was_varied = field.values.variety > 0.9 and field.values.seen >= 3 and field.values.digits[0] < 0.5
    if was_varied and len(set(values)) == 1 and (len(addresses) >= 5 or len(pages[0][1]) >= 5):
        # One author's books may well come in a row, if the markup says that this is the author.
        is_named = (field.captions or field.holders) and "h1" not in field.tags.split()
        if not (is_named and field.values.likeness(values[0]) > 0.3):
            seen = f"{quote(values[0])} all {len(values)} times"
            yield _SURE, Change(field.name, "values that vary", seen, pages[0][0])


def _shortened(field: Field, profile: Profile, pages: _Pages) -> Iterator[_Charge]:
    """Lists that had one length are all cut to another, or lists that had several values have one."""
    least, usual = field.count
    count, times = Counter(len(values) for _, values in pages).most_common(1)[0]
    is_steady = least == usual and profile.pages > 1 and not field.tallies
    is_cut = count <= 0.6 * least and (is_steady or (count == 1 and least >= 3))
    if is_cut and times >= max(3, 0.8 * len(pages)):
        url = next(url for url, values in pages if len(values) == count)
        yield _SURE, Change(field.name, f"about {usual:.0f} values a page", f"{count} on {times} pages", url)
