"""The one scanner that runs every class of wrapper: the catalog tree, compiled."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, Protocol

from wrappers.examples import Record
from wrappers.pages import Page
from wrappers.rules.automata import Automaton
from wrappers.rules.catalog import Group, Layout, Listing, Node, Value
from wrappers.rules.columns import Column, Items
from wrappers.rules.landmarks import Finder, Landmark, finder
from wrappers.rules.located import Located as Located
from wrappers.rules.scripts import Span, Walker, content
from wrappers.rules.whisk.scanner import TextScanner
from wrappers.values import absolute_links, base_url, plain_text, script_text

_FEW = 3  # records, for which running a rule on each is quicker than running it on all


class Scanner(Protocol):
    """Finds a node's value in one stretch of a page, or in each of many. What is absent is falsy."""

    def one(self, page: Page, low: int, high: int) -> Any: ...

    def many(self, page: Page, starts: Sequence[int], ends: Sequence[int]) -> list[Any]: ...


def scanner_for(node: Node, locates: bool = False, in_script: bool = False) -> Scanner:
    """With `locates`, every value is a `Located`."""
    if not isinstance(node, Group) and node.whisk:
        return TextScanner(node, locates, in_script)
    if isinstance(node, Value):
        return ValueScanner(node, locates, in_script)
    if isinstance(node, Group):
        return GroupScanner(node, locates, in_script)
    return ListingScanner(node, locates, in_script)


class ValueScanner:
    def __init__(self, value: Value, locates: bool, in_script: bool) -> None:
        self._value, self._locates = value, locates
        self._automata = [Automaton(rule, in_script=in_script) for rule in value.rules]

    def one(self, page: Page, low: int, high: int) -> str:
        text = page.text
        for automaton in self._automata:
            if found := automaton.run(text, low, high):
                raw = text[found[0] : found[1]]
                if value := plain_text(raw) if page.plain else automaton.decode(raw):
                    if self._value.link:
                        [value] = absolute_links([value], base_url(page))
                    return Located.at(value, found[0], found[1]) if self._locates else value
        return ""

    @cached_property
    def _column(self) -> Column:
        return Column(self._automata[0])

    def many(self, page: Page, starts: Sequence[int], ends: Sequence[int]) -> list[str]:
        if self._value.heading:
            found = (self.one(page, *gap) for gap in pairwise([0, *starts]))
            return list(accumulate(found, lambda earlier, heading: heading or earlier))
        if self._locates or len(starts) < _FEW:
            return [self.one(page, low, high) for low, high in zip(starts, ends, strict=True)]
        values = self._column.values(
            page.text, starts, ends, plain_text if page.plain else self._automata[0].decode
        )
        if self._value.link:
            values = absolute_links(values, base_url(page))
        if len(self._automata) > 1:
            return [value or self.one(page, *span) for value, *span in zip(values, starts, ends, strict=True)]
        return values


class GroupScanner:
    def __init__(self, group: Group, locates: bool, in_script: bool) -> None:
        self._fields = [(name, scanner_for(node, locates, in_script)) for name, node in group.fields]
        self._names = [name for name, _ in group.fields]
        self._headings = {name for name, node in group.fields if isinstance(node, Value) and node.heading}
        self._least = group.least

    def one(self, page: Page, low: int, high: int) -> Record:
        record = {}
        for name, scanner in self._fields:
            if value := scanner.one(page, low, high):
                record[name] = value
        return record if len(record) >= self._least else {}

    def many(self, page: Page, starts: Sequence[int], ends: Sequence[int]) -> list[Record]:
        columns = [scanner.many(page, starts, ends) for _, scanner in self._fields]
        records: list[Record] = [{self._names[0]: value} for value in columns[0]]
        for name, column in zip(self._names[1:], columns[1:], strict=True):
            for record, value in zip(records, column, strict=True):
                record[name] = value
        if all(map(all, columns)):
            return records
        return [record if all(record.values()) else self._without_gaps(record) for record in records]

    def _without_gaps(self, record: Record) -> Record:
        present = {name: value for name, value in record.items() if value}
        return present if len(present.keys() - self._headings) >= self._least else {}


class Cutter:
    """Finds a list in its parent and cuts it into items."""

    def __init__(self, listing: Listing, finders: Callable[[Landmark], Finder] = finder) -> None:
        self._regions = [Automaton(rule, finders) for rule in listing.rules]
        self._each = [Automaton(rule, finders) for rule in listing.each]
        self._tail = finders(listing.tail) if listing.tail else None
        self._separator = finders(listing.separator) if listing.separator else None
        is_simple = listing.each and not listing.tail and finders is finder and Items.can_find(listing.each)
        self._items = Items(listing.each[0].start[0]) if is_simple else None
        self.yields_script = not (listing.each or listing.separator) or self._regions[0].decode is script_text

    def spans(self, text: str, low: int, high: int) -> list[Span]:
        for region in self._regions:
            if (found := region.run(text, low, high)) and (spans := self.cut(text, found[0], found[1])):
                return spans
        return []

    def cut(self, text: str, low: int, high: int) -> list[Span]:
        if self._items and (spans := self._items.spans(text, low, high)) is not None:
            return spans
        if self._each:
            return list(self.iterate(text, low, high))
        if self._separator:
            return list(self._split(self._separator, text, low, high))
        if low and text[low - 1] in "\"'":
            return [(low, high)]  # one string where an array could stand
        return [span for item in Walker(text, high).items(low) if (span := content(text, item))]

    def iterate(self, text: str, at: int, high: int) -> Iterator[Span]:
        """An item ends where its rule says, or else where the next one opens."""
        upcoming = {automaton: automaton.run(text, at, high) for automaton in self._each}
        tail = self._tail and self._tail.first(text, at, high)
        unended: int | None = None
        while upcoming := {automaton: found for automaton, found in upcoming.items() if found}:
            automaton, (start, end, opening) = min(upcoming.items(), key=lambda pair: pair[1][2])  # type: ignore[index,misc]
            if self._tail and tail and tail.start() < at:
                tail = self._tail.first(text, at, high)
            if tail and tail.start() < opening:
                high = tail.start()
                break
            if unended is not None:
                yield unended, opening
            unended = None if automaton.ends_itself else start
            if unended is None:
                yield start, end
            at = max(end if unended is None else start, automaton.past_opening(text, opening, high), at + 1)
            for other, found in upcoming.items():
                if found and (other is automaton or found[2] < at):
                    upcoming[other] = other.run(text, at, high)
        else:
            if self._tail and unended is not None and (tail := self._tail.first(text, at, high)):
                high = tail.start()
        if unended is not None:
            yield unended, high

    @staticmethod
    def _split(separator: Finder, text: str, at: int, high: int) -> Iterator[Span]:
        while found := separator.first(text, at, high):
            yield at, found.start()
            at = found.end()
        yield at, high


class ListingScanner:
    def __init__(self, listing: Listing, locates: bool, in_script: bool) -> None:
        self.cutter = Cutter(listing)
        self._item = scanner_for(listing.item, locates, in_script or self.cutter.yields_script)

    def items(self, page: Page, spans: list[Span]) -> list[Any]:
        return self._item.many(page, *zip(*spans, strict=True)) if spans else []

    def one(self, page: Page, low: int, high: int) -> list[Any]:
        return list(filter(None, self.items(page, self.cutter.spans(page.text, low, high))))

    def many(self, page: Page, starts: Sequence[int], ends: Sequence[int]) -> list[list[Any]]:
        lists = [self.cutter.spans(page.text, low, high) for low, high in zip(starts, ends, strict=True)]
        items = self.items(page, list(chain.from_iterable(lists)))
        edges = pairwise(accumulate(map(len, lists), initial=0))
        return [list(filter(None, items[first:last])) for first, last in edges]


class LayoutScanner:
    def __init__(self, layout: Layout, locates: bool = False) -> None:
        self._root = scanner_for(layout.root, locates)
        self._marks = [finder(mark).first for mark in layout.marks]

    def fits(self, text: str) -> bool:
        needed = (len(self._marks) + 1) // 2
        for mark in self._marks:
            if mark(text, 0, len(text)) and not (needed := needed - 1):
                break
        return not needed

    def records(self, page: Page) -> list[Record]:
        found = self._root.one(page, 0, len(page.text))
        if not found or not self.fits(page.text):
            return []
        return found if isinstance(found, list) else [found]

    def record_spans(self, page: Page) -> list[Span]:
        if isinstance(self._root, TextScanner):
            return self._root.frame_spans(page) if self.fits(page.text) else []
        if not isinstance(self._root, ListingScanner):
            return [(0, len(page.text))] * len(self.records(page))
        spans = self._root.cutter.spans(page.text, 0, len(page.text)) if self.fits(page.text) else []
        return [span for span, record in zip(spans, self._root.items(page, spans), strict=True) if record]
