"""Tell pages of the labelled kind from others: a site's index, its error page, another site."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import quantiles

from wrappers.induction.document import Document
from wrappers.induction.labels import Case, Labelled, leaves
from wrappers.induction.landmarks import caption_landmarks, tag_landmarks
from wrappers.pages import Page
from wrappers.rules.landmarks import Landmark, finder
from wrappers.tokens import Text

_AROUND = 12  # tags on each side of a value
_MARKS = 3
_CHROME = frozenset({"html", "head", "body", "title", "meta", "link", "script", "input", "select", "option"})


def kinship(cases: Sequence[Case[Labelled]], pages: Sequence[Page]) -> list[float]:
    """For each page, how much it has of what the labelled pages all have around their values: 0 to 1."""
    surroundings, blank = [], []
    for case in cases:
        labels = [leaf for leaf in leaves(case.label) if leaf.occurrences]
        starts = [min(leaf.occurrences, key=lambda place: place.cost).start for leaf in labels[:20]]
        if starts:
            surroundings.append(
                {finder(mark).literal for at in starts for mark, _ in _around(case.document, at)}
            )
        elif case.label is None:
            blank.append(case.document.text)
    shared = set.intersection(*surroundings) if surroundings else set()
    literals = [literal for literal in shared if literal and not any(literal in text for text in blank)]
    literals = sorted(literals, key=lambda literal: (-len(literal), literal))[:24]
    if len(literals) < 3 and not (literals and blank):
        return [1.0] * len(pages)
    shares = [sum(literal in page.text for literal in literals) / len(literals) for page in pages]
    # One labelled page cannot tell its own data from the template, so the other pages set the scale.
    usual = max(0.5, quantiles(shares, n=4, method="inclusive")[-1]) if len(shares) > 1 else 1.0
    return [min(1.0, share / usual) for share in shares]


def choose_marks(
    values: Sequence[tuple[Document, Sequence[int]]], alike: Sequence[Page], others: Sequence[Page]
) -> tuple[Landmark, ...]:
    """Landmarks close to the values, on all the pages of the kind and on few others."""
    costs: dict[Landmark, float] = {}
    document, positions = values[0]
    for position in positions:
        for mark, cost in _around(document, position):
            costs[mark] = min(cost, costs.get(mark, cost))
    holders = Counter(
        mark.landmark
        for position in positions
        for tag in islice(document.ancestors(position), 1, 6)
        for mark in tag_landmarks(document, tag)[:2]
    )
    rated = []
    for mark, cost in costs.items():
        search = finder(mark)
        # With few pages to go by, words may be one page's data.
        cost += 2 * (len(values) + len(alike) < 3 and any(isinstance(token, Text) for token in mark))
        if (
            len(search.literal) > 2
            and cost < 2.2
            and all(search.literal in document.text for document, _ in values)
        ):
            lacking = sum(search.literal not in page.text for page in alike) / (len(alike) or 1)
            elsewhere = sum(search.literal in page.text for page in others) / (len(others) or 1)
            misses = document.text.count(search.literal, 0, min(positions)) / 30
            if lacking < 0.15:
                cost += (
                    8 * lacking
                    + 3 * elsewhere
                    + 0.4 * (document.text.count(search.literal) > 1)
                    + min(misses, 1)
                    - 0.5 * (mark in holders)
                )
                rated.append((cost - min(len(search.literal), 12) / 30, search))
    marks: list[Landmark] = []
    for _, search in sorted(rated, key=lambda pair: pair[0])[: 4 * _MARKS]:
        if len(marks) < _MARKS and all(search.literal != finder(mark).literal for mark in marks):
            on_labelled = all(search.first(document.text, 0, len(document.text)) for document, _ in values)
            found = sum(search.first(page.text, 0, len(page.text)) is not None for page in alike)
            if on_labelled and found >= 0.85 * len(alike):
                marks.append(search.landmark)
    return tuple(marks)


def _around(document: Document, position: int) -> Iterator[tuple[Landmark, float]]:
    middle = document.tag_before(position)
    near = range(max(0, middle - _AROUND), min(len(document.names), middle + _AROUND))
    for tag in dict.fromkeys([*islice(document.ancestors(position), 6), *near]):
        if document.names[tag] in _CHROME:
            continue
        distance = min(abs(tag - middle), _AROUND) / 20
        yield from ((mark, cost + distance) for mark, cost in tag_landmarks(document, tag)[:2] if cost < 1.5)
        if not document.text_before(tag)[0] <= position <= document.starts[tag]:
            yield from (
                (mark, cost + 0.4 + distance) for mark, cost in caption_landmarks(document, tag, 0, "")[:1]
            )
