"""The one scanner that runs every class of wrapper: the catalog tree, compiled."""

from collections.abc import Sequence
from itertools import accumulate, compress, pairwise
from operator import not_
from typing import Any, Protocol

from wrappers.examples import Record
from wrappers.html.covers import any_is_covered, is_inert
from wrappers.html.links import absolute_links
from wrappers.html.searching import folded
from wrappers.html.syntax import Span
from wrappers.html.text import attribute_text, decode_all, link_text, plain_text
from wrappers.pages import Page
from wrappers.rules.catalog import Group, Layout, Listing, Node, Value
from wrappers.rules.located import Located as Located
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.finding import Finder, finder
from wrappers.rules.runtime.grids import plain_cells
from wrappers.rules.runtime.prose_scanner import TextScanner
from wrappers.rules.runtime.retouching import retouched
from wrappers.rules.runtime.stencils import Field
from wrappers.rules.runtime.stocks import Items, ListStencils
from wrappers.rules.runtime.ways import Way

_LONGEST_MARK = 2000
_LOCATING_WAIT = 50  # the learner locates with many rules, a few times each


class Scanner(Protocol):
    """Finds a node's value in one stretch of a page, or in each of many. What is absent is falsy."""

    def one(self, page: Page, low: int, high: int, unproven: list[int] | None = None) -> Any:
        """`unproven` is as for `Way.far`."""

    def many(self, page: Page, spans: Sequence[Span]) -> list[Any]: ...


def scanner_for(
    node: Node, locates: bool = False, in_script: bool = False, beside: Sequence[Node] = ()
) -> Scanner:
    """With `locates`, every value is a `Located`. `beside` are the fields of the node's record."""
    if not isinstance(node, Group) and node.whisk:
        return TextScanner(node, locates, in_script, beside)
    if isinstance(node, Value):
        return ValueScanner(node, locates, in_script)
    if isinstance(node, Group):
        return GroupScanner(node, locates, in_script)
    return ListingScanner(node, locates, in_script)


class ValueScanner:
    def __init__(self, value: Value, locates: bool, in_script: bool) -> None:
        self._value, self._locates, self._group = value, locates, f"f{id(self)}"
        exactly, wait = locates or value.is_retouched, _LOCATING_WAIT if locates else 0
        self._ways = []
        for rule in value.rules:
            way = Way(rule, in_script, exactly, wait)
            is_link = value.link and way.automaton.decode is attribute_text
            self._ways.append((way, retouched(value, link_text if is_link else way.automaton.decode)))

    @property
    def fields(self) -> dict[str, Field]:
        """What a list's stencils can take of it."""
        field = None if self._locates or self._value.heading else self._ways[0][0].field
        return {self._group: field} if field else {}

    def one(self, page: Page, low: int, high: int, unproven: list[int] | None = None) -> str:
        text = page.text
        for way, decode in self._ways:
            if span := way.near(text, low, high) if page.plain else way.far(text, low, high, unproven):
                start, end = span
                if value := plain_text(text[start:end]) if page.plain else decode(text[start:end]):
                    if self._value.link:
                        [value] = absolute_links([value], page)
                    return Located.at(value, start, end) if self._locates else value
        return ""

    def many(self, page: Page, spans: Sequence[Span]) -> list[str]:
        return self.of_items(page, Items(spans))

    def of_items(self, page: Page, items: Items) -> list[str]:
        if self._value.heading:
            gaps = items.spans if self._value.ditto else pairwise([0, *(start for start, _ in items.spans)])
            return list(accumulate([self.one(page, *gap) for gap in gaps], _latest))
        if self._locates:
            return [self.one(page, *span) for span in items.spans]
        values = decode_all(self._raws(page, items), plain_text if page.plain else self._ways[0][1])
        for way, decode in self._ways[1:]:
            if all(values):
                break
            numbers, spans = [number for number, value in enumerate(values) if not value], items.spans
            raws = way.texts(page, [spans[number] for number in numbers])
            for number, value in zip(
                numbers, decode_all(raws, plain_text if page.plain else decode), strict=True
            ):
                values[number] = value
        return absolute_links(values, page) if self._value.link else values

    def _raws(self, page: Page, items: Items) -> list[str]:
        """What the first rule finds in each item."""
        way = self._ways[0][0]
        raws: list[Any]
        if way.column is not None:
            raws = _raws_in(way.rest, page, list(plain_cells(way.column, page.text, items.spans)))
        elif self._group not in items.groups:
            return way.texts(page, items.spans)
        elif way.rest:
            raws = _raws_in(way.rest, page, items.places(self._group))
        else:
            raws = items.texts(self._group)
        if all(raws) or None not in raws:
            return raws
        unknown = [span for span, raw in zip(items.spans, raws, strict=True) if raw is None]
        found = iter(way.texts(page, unknown))
        return [next(found) if raw is None else raw for raw in raws]


def _raws_in(way: Way | None, page: Page, places: list[Span]) -> list[Any]:
    """What a rule finds in each place or, with no rule, all of it; None where the place is not known."""
    known = [place for place in places if place[0] >= 0]
    raws = way.texts(page, known) if way else [page.text[start:end] for start, end in known]
    found = iter(raws)
    return raws if len(known) == len(places) else [next(found) if at >= 0 else None for at, _ in places]


def _latest(earlier: str, heading: str) -> str:
    return heading or earlier


class GroupScanner:
    def __init__(self, group: Group, locates: bool, in_script: bool) -> None:
        nodes = [node for _, node in group.fields]
        self._fields = [(name, scanner_for(node, locates, in_script, nodes)) for name, node in group.fields]
        self._names = [name for name, _ in group.fields]
        self._headings = {name for name, node in group.fields if isinstance(node, Value) and node.heading}
        self._least = group.least

    @property
    def fields(self) -> dict[str, Field]:
        values = (scanner for _, scanner in self._fields if isinstance(scanner, ValueScanner))
        return {group: field for scanner in values for group, field in scanner.fields.items()}

    def one(self, page: Page, low: int, high: int, unproven: list[int] | None = None) -> Record:
        record = {}
        for name, scanner in self._fields:
            if value := scanner.one(page, low, high, unproven):
                record[name] = value
        return record if len(record) >= self._least else {}

    def many(self, page: Page, spans: Sequence[Span]) -> list[Record]:
        return self.of_items(page, Items(spans))

    def of_items(self, page: Page, items: Items) -> list[Record]:
        columns = [
            scanner.of_items(page, items)
            if type(scanner) is ValueScanner
            else scanner.many(page, items.spans)
            for _, scanner in self._fields
        ]
        first = self._names[0]
        records: list[Record] = [{first: value} for value in columns[0]]
        for name, column in zip(self._names[1:], columns[1:], strict=True):
            for record, value in zip(records, column, strict=True):
                record[name] = value
        if all(map(all, columns)):
            return records
        for name, column in zip(self._names, columns, strict=True):
            for record in () if all(column) else compress(records, map(not_, column)):
                del record[name]
        enough = min(len(columns), self._least + len(self._headings))
        return [
            record if len(record) >= enough or len(record.keys() - self._headings) >= self._least else {}
            for record in records
        ]


class ListingScanner:
    def __init__(self, listing: Listing, locates: bool, in_script: bool) -> None:
        self._cutter = Cutter(listing)
        item = self._item = scanner_for(listing.item, locates, in_script or self._cutter.yields_script)
        self._in_columns = item if isinstance(item, ValueScanner | GroupScanner) else None
        self._stencils: ListStencils | None = None
        if self._in_columns and not locates:
            self._stencils = ListStencils(self._cutter, self._in_columns.fields)

    def one(self, page: Page, low: int, high: int, unproven: list[int] | None = None) -> list[Any]:
        return list(filter(None, self._read(page, [(low, high)], Items())[0]))

    def many(self, page: Page, spans: Sequence[Span]) -> list[list[Any]]:
        found, counts = self._read(page, spans, Items())
        lists = [found[first:last] for first, last in pairwise([0, *counts])]
        return lists if all(found) else [list(filter(None, one)) for one in lists]

    def with_spans(self, page: Page, low: int, high: int) -> tuple[list[Any], list[Span]]:
        """What `one` gives, and the stretch of each of its items."""
        found, _ = self._read(page, [(low, high)], items := Items())
        return list(filter(None, found)), list(compress(items.spans, found))

    def _read(self, page: Page, spans: Sequence[Span], items: Items) -> tuple[list[Any], list[int]]:
        """What the items in all the stretches give, and how many there are up to the end of each stretch."""
        if self._stencils and not page.plain:
            counts = self._stencils.cut(page.text, spans, items)
            self._stencils.fit(page.text, items)
        else:
            counts = [items.add(self._cutter.spans(page.text, *span)) for span in spans]
        if not items.matches:
            return [], counts
        if self._in_columns:
            return self._in_columns.of_items(page, items), counts
        return self._item.many(page, items.spans), counts


def _stands_inert(mark: Finder, text: str) -> bool:
    found = mark.anywhere(text, 0, len(text))
    return found is not None and is_inert(text, found.start())


class LayoutScanner:
    def __init__(self, layout: Layout, locates: bool = False) -> None:
        self._root = scanner_for(layout.root, locates)
        self._marks = [finder(mark) for mark in layout.marks]
        self._needed = (len(self._marks) + 1) // 2
        self._resumes_at = self._marks[0] if layout.resumes and self._marks else None
        self._reach = 1  # how far the latest page was searched: the next is copied so far in one step

    def fits(self, text: str) -> bool:
        return self._start(text) >= 0

    def _start(self, text: str, unproven: list[int] | None = None) -> int:
        """Where the rules begin; -1 on a page of another kind. `unproven` is as for `Way.far`.

        A mark in a `<noscript>` or a `<template>` tells the kind, but the rules do not begin there.
        """
        needed, near, start, end = self._needed, 0, 0, len(text)
        for mark in self._marks:
            trusted = None if mark.in_text else unproven
            search = mark.first if trusted is None else mark.anywhere
            # Marks stand close together, so the next is sought after this one first.
            if found := search(text, near, end) or (near and search(text, 0, min(end, near + _LONGEST_MARK))):
                near = found.start()
                if mark is self._resumes_at:
                    start = near
                if trusted is not None:
                    trusted.append(near)
            elif trusted is not None or not _stands_inert(mark, text):
                continue
            if not (needed := needed - 1):
                break
        return -1 if needed else start

    def records(self, page: Page) -> list[Record]:
        """A landmark is seldom covered. So that is ruled out for all at once, and only then one by one."""
        text = page.text
        unproven: list[int] = []
        folded(text, self._reach)
        start = self._start(text, unproven)
        found = start >= 0 and self._root.one(page, start, len(text), unproven)
        if start >= 0 and unproven and any_is_covered(text, unproven):
            start = self._start(text)
            found = start >= 0 and self._root.one(page, start, len(text))
        if unproven:
            self._reach = max(unproven)
        return [] if not found else found if isinstance(found, list) else [found]

    def record_spans(self, page: Page) -> list[Span]:
        if isinstance(self._root, TextScanner):
            return self._root.frame_spans(page) if self.fits(page.text) else []
        if not isinstance(self._root, ListingScanner):
            return [(0, len(page.text))] * len(self.records(page))
        return self.listed(page)[1]

    def listed(self, page: Page) -> tuple[list[Record], list[Span]]:
        """The records of a list whose items are stretches of the page, and those stretches."""
        assert isinstance(self._root, ListingScanner)
        start = self._start(page.text)
        return self._root.with_spans(page, start, len(page.text)) if start >= 0 else ([], [])
