"""Lists whose items are elements of two or three sorts, such as the `<h1>` and the `<h2>` of an article."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from wrappers.induction.costs import GOOD
from wrappers.induction.lists.descents import Items
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.landmarks import tag_landmarks
from wrappers.induction.stalker.structure import path_names
from wrappers.rules.catalog import Listing, Rule, Step, Value, Verb
from wrappers.rules.landmarks import Landmark

_MOST_SORTS, _BOXES = 3, 4


def unions(context: Context, lists: Sequence[Items]) -> Iterator[Listing]:
    """By sequential covering, with sorts that no unlabelled element in the list's box is of."""
    for box in _boxes(lists[0]):
        run = context.automaton(box).run
        spans = [run(items.document.text, items.case.low, items.case.high) for items in lists]
        if all(span or not items.options for span, items in zip(spans, lists, strict=True)):
            inner = [
                Items(replace(items.case, low=span[0], high=span[1]))
                for span, items in zip(spans, lists, strict=True)
                if span
            ]
            if len(sorts := _cover(inner)) > 1:
                yield Listing(Value(), (box,), tuple(Rule((Step(Verb.ENTER, sort),)) for sort in sorts))


def _boxes(items: Items) -> Iterator[Rule]:
    document, first = items.document, max(items.options[0])
    above = document.ancestors(document.starts[first], items.case.low)
    names = (name for tag in above for name, cost in tag_landmarks(document, tag)[:1] if cost < GOOD)
    yield from (Rule((Step(Verb.ENTER, name),)) for name in islice(names, _BOXES))
    yield Rule()


def _cover(lists: Sequence[Items]) -> list[Landmark]:
    uncovered = [
        [name for tag in sorted(options)[:40] for name, _ in path_names(items.document, tag, "")]
        for items in lists
        for options in items.options
    ]
    chosen: list[Landmark] = []
    while uncovered and len(chosen) < _MOST_SORTS:
        counts = Counter(name for names in uncovered for name in dict.fromkeys(names))
        sort = next(
            (name for name, _ in counts.most_common(12) if all(one.are_all(name) for one in lists)), None
        )
        if sort is None:
            break
        chosen.append(sort)
        uncovered = [names for names in uncovered if sort not in names]
    return [] if uncovered else chosen
