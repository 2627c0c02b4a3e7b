"""Which of a label's occurrences are worth making rules for."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import islice

from wrappers.induction.costs import SMALL
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Case, Label

_PLACES, _MOST_HITS = 7, 100
_READ = 1_500_000  # characters; the search from each place reads the stretch many times


def agreed_places(case: Case[Label | None], cases: Sequence[Case[Label | None]]) -> list[Occurrence]:
    """The occurrences of a label, first those in whose path of tags most other labels stand too."""
    paths = [{_path(other, place) for place in _occurrences(other)} for other in cases]
    ranks = {place: sum(_path(case, place) in known for known in paths) for place in _occurrences(case)}
    return sorted(ranks, key=lambda place: (-ranks[place], place.cost))[
        : max(2, min(2 * _PLACES, _READ // (case.high - case.low + 1)))
    ]


def _occurrences(case: Case[Label | None]) -> list[Occurrence]:
    return list(islice(case.label.within(case.low, case.high), _MOST_HITS)) if case.label else []


def _path(case: Case[Label | None], place: Occurrence) -> Hashable:
    """The tags above a place. In a record also their numbers, which tell apart cells with the same text."""
    document = case.document
    chain = list(islice(document.ancestors(place.start, case.low), 12))
    counts = [
        len(document.outermost(max(case.low, document.ends[document.parent(tag)]), document.starts[tag]))
        for tag in chain[: 3 if case.low else 0]
    ]
    return place.medium, *(document.names[tag] for tag in chain), *counts


def setting(document: Document, place: Occurrence) -> Hashable:
    tag = document.tag_before(place.start) + (place.medium is Medium.ATTRIBUTE)
    return place.medium, *document.names[max(0, tag - 1) : tag + 1]


def likeliest(case: Case[Label | None]) -> list[Occurrence]:
    """The occurrences worth making rules for. Of many that are as likely, those in unlike markup go first."""
    assert case.label
    document, seen, rated = case.document, Counter[Hashable](), []
    for place in case.label.within(case.low, case.high):
        tag = document.tag_before(place.start)
        markup = (
            place.medium,
            document.text[document.starts[tag] : document.ends[tag]][:30] if tag >= 0 else "",
        )
        rated.append((place.cost + SMALL * seen[markup], place))
        seen[markup] += 1
    rated.sort(key=lambda pair: pair[0])
    return [place for cost, place in rated[:_PLACES] if cost < rated[0][0] + 1.6]
