"""The one scanner that runs every class of wrapper: the catalog tree, compiled."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise, repeat
from typing import Any, Protocol

from wrappers.examples import Record
from wrappers.html.covers import is_inert
from wrappers.html.links import absolute_links
from wrappers.html.syntax import Span
from wrappers.html.text import attribute_text, decode_all, link_text, plain_text
from wrappers.pages import Page
from wrappers.rules.catalog import Group, Layout, Listing, Node, Rule, Value
from wrappers.rules.located import Located as Located
from wrappers.rules.runtime.automata import Automaton
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.finding import Match, finder
from wrappers.rules.runtime.prose_scanner import TextScanner
from wrappers.rules.runtime.retouching import retouched
from wrappers.rules.runtime.shortcuts import shortcut
from wrappers.rules.runtime.stencils import Stencils, goes_by_tags

# The search for a rule's first landmark, the shortcut from there, and the automaton for where it gives up.
_Way = tuple[Callable[..., Match | None] | None, re.Pattern[str] | None, Automaton]
_LONGEST_MARK = 2000
_NOTHING = ("", "")


class Scanner(Protocol):
    """Finds a node's value in one stretch of a page, or in each of many. What is absent is falsy."""

    def one(self, page: Page, low: int, high: int) -> Any: ...

    def many(self, page: Page, starts: Sequence[int], ends: Sequence[int]) -> list[Any]: ...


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
        self._value, self._locates = value, locates
        self._automata = [Automaton(rule, in_script=in_script) for rule in value.rules]
        for automaton in self._automata:
            if value.link and automaton.decode is attribute_text:
                automaton.decode = link_text
            automaton.decode = retouched(value, automaton.decode)
        self._decode = self._automata[0].decode
        self._is_whole = value.rules[0] == Rule()
        self._ways: list[_Way] = [(None, None, automaton) for automaton in self._automata]
        # A shortcut takes milliseconds to compile, and the learner locates with many rules a few times each.
        self._wait = 0 if in_script else 50 if locates else 1

    def _add_shortcuts(self) -> None:
        for number, automaton in enumerate(self._automata):
            if source := shortcut(automaton.rule, at_landmark=True):
                self._ways[number] = (
                    finder(automaton.rule.start[0].landmark).first,
                    re.compile(source),
                    automaton,
                )

    @cached_property
    def _match(self) -> Callable[[str, int, int], Match | None]:
        return re.compile(shortcut(self._value.rules[0]) or "(?!)").match

    @property
    def by_tags(self) -> Automaton | None:
        """The first rule, if a stencil can stand in for it."""
        is_plain = not self._locates and not self._value.heading and goes_by_tags(self._value.rules[0])
        return self._automata[0] if is_plain and not self._value.is_retouched else None

    def one(self, page: Page, low: int, high: int, resolves: bool = True) -> str:
        if self._wait:
            self._wait -= 1
            if not self._wait:
                self._add_shortcuts()
        text = page.text
        for search, pattern, automaton in self._ways:
            start = -1
            if search:
                if (found := search(text, low, high, pattern)) is None:
                    continue
                start, end = found.span(1)
            if start < 0:
                if (span := automaton.run(text, low, high)) is None:
                    continue
                start, end, _ = span
            if value := plain_text(text[start:end]) if page.plain else automaton.decode(text[start:end]):
                if self._value.link and resolves:
                    [value] = absolute_links([value], page)
                return Located.at(value, start, end) if self._locates else value
        return ""

    def many(
        self, page: Page, starts: Sequence[int], ends: Sequence[int], raws: Sequence[str] = ()
    ) -> list[str]:
        """`raws` are what the first rule is known to find in each stretch; "" where that is not known."""
        if self._value.heading:
            headings = [self.one(page, *gap) for gap in pairwise([0, *starts])]
            return list(accumulate(headings, _latest))
        if self._locates:
            return list(map(self.one, repeat(page), starts, ends))
        text, match = page.text, self._match
        if self._is_whole and not (raws and all(raws)):
            raws = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        elif not raws:
            raws = [found[1] if found else "" for found in map(match, repeat(text), starts, ends)]
        elif not all(raws):
            raws = [
                raw or (match(text, start, end) or _NOTHING)[1]
                for raw, start, end in zip(raws, starts, ends, strict=True)
            ]
        values = decode_all(raws, plain_text if page.plain else self._decode)
        if not all(values):
            values = [
                value or self.one(page, start, end, resolves=False)
                for value, start, end in zip(values, starts, ends, strict=True)
            ]
        return absolute_links(values, page) if self._value.link else values


def _latest(earlier: str, heading: str) -> str:
    return heading or earlier


class GroupScanner:
    def __init__(self, group: Group, locates: bool, in_script: bool) -> None:
        nodes = [node for _, node in group.fields]
        self._fields = [(name, scanner_for(node, locates, in_script, nodes)) for name, node in group.fields]
        self._names = [name for name, _ in group.fields]
        self._headings = {name for name, node in group.fields if isinstance(node, Value) and node.heading}
        self._least = group.least
        values = [(name, scanner) for name, scanner in self._fields if isinstance(scanner, ValueScanner)]
        self._stencils = Stencils({name: scanner.by_tags for name, scanner in values if scanner.by_tags})

    def one(self, page: Page, low: int, high: int) -> Record:
        record = {}
        for name, scanner in self._fields:
            if value := scanner.one(page, low, high):
                record[name] = value
        return record if len(record) >= self._least else {}

    def many(self, page: Page, starts: Sequence[int], ends: Sequence[int]) -> list[Record]:
        raws = {} if page.plain else self._stencils.columns(page.text, starts, ends)
        columns = [
            scanner.many(page, starts, ends, raws[name])
            if name in raws and isinstance(scanner, ValueScanner)
            else scanner.many(page, starts, ends)
            for name, scanner in self._fields
        ]
        first = self._names[0]
        records: list[Record] = [{first: value} for value in columns[0]]
        for name, column in zip(self._names[1:], columns[1:], strict=True):
            for record, value in zip(records, column, strict=True):
                record[name] = value
        if all(map(all, columns)):
            return records
        return [record if all(record.values()) else self._without_gaps(record) for record in records]

    def _without_gaps(self, record: Record) -> Record:
        present = {name: value for name, value in record.items() if value}
        return present if len(present.keys() - self._headings) >= self._least else {}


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
        self._marks = [finder(mark) for mark in layout.marks]
        self._needed = (len(self._marks) + 1) // 2
        self._resumes_at = self._marks[0] if layout.resumes and self._marks else None

    def fits(self, text: str) -> bool:
        return self._start(text) >= 0

    def _start(self, text: str) -> int:
        """Where the rules begin; -1 on a page of another kind.

        A mark in a `<noscript>` or a `<template>` tells the kind, but the rules do not begin there.
        """
        needed, near, start, end = self._needed, 0, 0, len(text)
        for mark in self._marks:
            # Marks stand close together, so the next is sought after this one first.
            found = mark.first(text, near, end) or (
                near and mark.first(text, 0, min(end, near + _LONGEST_MARK))
            )
            if found:
                near = found.start()
                start = near if mark is self._resumes_at else start
            elif not ((found := mark.anywhere(text, 0, end)) and is_inert(text, found.start())):
                continue
            if not (needed := needed - 1):
                break
        return -1 if needed else start

    def records(self, page: Page) -> list[Record]:
        start = self._start(page.text)
        found = start >= 0 and self._root.one(page, start, len(page.text))
        return [] if not found else found if isinstance(found, list) else [found]

    def record_spans(self, page: Page) -> list[Span]:
        if isinstance(self._root, TextScanner):
            return self._root.frame_spans(page) if self.fits(page.text) else []
        if not isinstance(self._root, ListingScanner):
            return [(0, len(page.text))] * len(self.records(page))
        start = self._start(page.text)
        spans = self._root.cutter.spans(page.text, start, len(page.text)) if start >= 0 else []
        return [span for span, record in zip(spans, self._root.items(page, spans), strict=True) if record]
