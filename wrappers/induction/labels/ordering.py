"""Put a list's labels in the page's order: tags are typed as they come to mind, and sheets get sorted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from wrappers.examples import Example, Listed, goes_on
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium
from wrappers.induction.labels.locating import Locator


def in_page_order(example: Example) -> Example:
    """The example with its records, or else the lists of its one record, as they stand closest together."""
    locator, labels = Locator(Document(example.page)), example.labels
    if isinstance(labels, Mapping):
        return Example(example.page, {name: _ordered(label, locator) for name, label in labels.items()})
    return Example(example.page, _ordered(labels, locator))


def _ordered(items: Any, locator: Locator) -> Any:
    if not isinstance(items, list | tuple) or len(items) < 2:
        return items
    places = [_places(item, locator) for item in items]
    if not all(places):
        return items
    ordered = [items[number] for number in _tightest_run(places)]
    return items if ordered == list(items) else Listed(ordered, goes_on(items))


def _places(item: Any, locator: Locator) -> list[int]:
    """Where an item's rarest value stands; in the page's text, if it does so at all."""
    values = item.values() if isinstance(item, Mapping) else [item]
    found = [locator.occurrences(value) for value in values if value and isinstance(value, str | int | float)]
    shown = [[place for place in own if place.medium is Medium.TEXT] or own for own in found if own]
    return [place.start for place in min(shown, key=len, default=[])]


def _tightest_run(places: Sequence[Sequence[int]]) -> list[int]:
    """The items' numbers in their order within the shortest stretch that has a place of each."""
    stops = sorted((start, number) for number, own in enumerate(places) for start in own)
    inside, first, best = Counter[int](), 0, (stops[-1][0] + 1, 0, 0)
    for last, (end, number) in enumerate(stops):
        inside[number] += 1
        while inside[stops[first][1]] > 1:
            inside[stops[first][1]] -= 1
            first += 1
        if len(inside) == len(places):
            best = min(best, (end - stops[first][0], first, last))
    return list(dict.fromkeys(number for _, number in stops[best[1] : best[2] + 1]))
