"""Run a wrapper's first and second rules on a page, and note where they land."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from wrappers.examples import Record
from wrappers.html.captions import caption_of
from wrappers.html.syntax import Span
from wrappers.pages import Page
from wrappers.profile.model import Path, leaf_nodes
from wrappers.rules.catalog import Group, Layout, Listing, Node, Value, walk
from wrappers.rules.located import Located
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.scanner import LayoutScanner, Scanner, scanner_for
from wrappers.rules.typed import holders_of
from wrappers.rules.wrapper import Wrapper

_SINGLE = frozenset({str, Located, type(None)})  # the types of cells that hold no list


@dataclass
class Observation:
    page: Page
    records: list[Record]
    first: Record  # the first record, with located values
    seconds: Mapping[str, Wrapper]  # for each field that has a second rule or, under "", for a whole list
    is_list: bool = False
    listed: frozenset[str] = frozenset()  # the top-level fields that are lists
    spans: Sequence[Span] = ()  # of a list's records, where they are stretches of the page
    scanner: Scanner | None = None  # locates the record in one of them
    above: Mapping[str, Scanner] = field(
        default_factory=dict
    )  # locate the fields that head groups of records

    def locate(self, span: Span) -> Record:
        return (self.scanner.one(self.page, *span) or {}) if self.scanner else self.first

    def headings(self, name: str) -> Iterator[tuple[Span, Located | None]]:
        """The stretch before each record that does not just follow another, and the field's value there."""
        for low, (high, _) in zip([0, *(end for _, end in self.spans)], self.spans, strict=False):
            if low < high:
                yield (low, high), self.above[name].one(self.page, low, high) or None

    def by_second_rules(self, name: str) -> list[Record]:
        """Records that have at least this top-level field. Unless the page is a list, it is located where
        the rules disagree."""
        if self.is_list:
            return self._second_list
        if (second := self.seconds.get(name)) is None:
            return []
        records = second.texts(self.page)
        return second.locate(self.page) if records and records[0][name] != self.first.get(name) else records

    @cached_property
    def _second_list(self) -> list[Record]:
        return self.seconds[""].extract(self.page) if self.seconds else []

    def caption(self, place: Located) -> tuple[str, bool]:
        return caption_of(self.page, place.start, self.is_list, self.spans[0][0] if self.spans else 0)

    def place(self, path: Path) -> Located | None:
        value = self.first.get(path[0])
        return value if type(value) is Located and len(path) == 1 else first_located(self.first, path)

    @cached_property
    def places(self) -> list[Located]:
        """Where the first record's own fields stand; of a list, its first value."""
        return [place for name in self.first if (place := self.place((name,)))]

    @cached_property
    def span(self) -> tuple[int, int]:
        """From the first of those places to the last."""
        starts, ends = [place.start for place in self.places], [place.end for place in self.places]
        return min(starts, default=0), max(ends, default=0)


class Observer:
    def __init__(self, wrapper: Wrapper) -> None:
        self._layouts = [_LayoutObserver(layout) for layout in wrapper.layouts]

    def observe(self, page: Page) -> Observation:
        for layout in self._layouts:
            if observation := layout.observe(page):
                return observation
        return Observation(page, [], {}, {})


class _LayoutObserver:
    def __init__(self, layout: Layout) -> None:
        root = layout.root
        self._wrapper = Wrapper((layout,))
        self._is_list = isinstance(root, Listing)
        self._listed = frozenset(name for name, node in layout.record.fields if isinstance(node, Listing))
        self._list = self._record = None
        self._above = {
            name: scanner_for(node, True)
            for name, node in layout.record.fields
            if isinstance(node, Value) and node.heading and not node.ditto
        }
        if isinstance(root, Listing) and not (root.whisk or layout.layer):
            self._list = LayoutScanner(layout)
            self._record = scanner_for(layout.record, True, Cutter(root).yields_script)
        if isinstance(root, Group):
            parts = {name: Layout(Group(((name, node),))) for name, node in root.fields}
        else:
            parts = {"": replace(layout, marks=())}
        self._seconds = {
            name: Wrapper((part,)).second for name, part in parts.items() if _has_second(part.root)
        }

    def observe(self, page: Page) -> Observation | None:
        if not (self._list and self._record):
            located = self._wrapper.locate(page)
            return (
                Observation(page, copied(located), located[0], self._seconds, self._is_list, self._listed)
                if located
                else None
            )
        records, spans = self._list.listed(page)
        if not records:
            return None
        first = self._record.one(page, *spans[0])  # locating all the records would cost several times more
        return Observation(
            page, records, first, self._seconds, True, self._listed, spans, self._record, self._above
        )


def cells(records: Iterable[Record], path: Path) -> list[Any]:
    """What each record that could hold a field has for it: a value, a list of values, or None."""
    name = path[-1]
    return [record.get(name) for record in holders_of(records, path)]


def differences(
    first: Any, second: Any, path: tuple[Any, ...] = ()
) -> Iterator[tuple[tuple[Any, ...], Any, Any]]:
    """Where what two rules found differs, each with the names and numbers that lead there."""
    if first == second:
        return
    if isinstance(first, dict) and isinstance(second, dict):
        for name in first | second:
            yield from differences(first.get(name), second.get(name), (*path, name))
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for index, pair in enumerate(zip(first, second, strict=True)):
            yield from differences(*pair, (*path, index))
    else:
        yield path, first, second


def flatten(found: Sequence[Any]) -> list[Any]:
    if _SINGLE.issuperset(map(type, found)):
        return list(filter(None, found))
    return [value for cell in found if cell for value in ((cell,) if isinstance(cell, str) else cell)]


def values_of(records: Iterable[Record], path: Path) -> list[Any]:
    return flatten(cells(records, path))


def first_located(record: Record, path: Path) -> Located | None:
    found: Any = record
    for name in path:
        found = found.get(name)
        if not found:
            return None
        if type(found) is list:
            found = found[0]
    return found if isinstance(found, Located) else None


def repeated_paths(wrapper: Wrapper) -> set[Path]:
    """The fields of which one page may hold many values."""
    lists = {
        path for layout in wrapper.layouts for path, node in walk(layout.root) if isinstance(node, Listing)
    }
    paths = (path for layout in wrapper.layouts for path, _ in leaf_nodes(layout))
    return {path for path in paths if any(path[:depth] in lists for depth in range(len(path) + 1))}


def _has_second(node: Node) -> bool:
    return any(not isinstance(inner, Group) and inner.second for _, inner in walk(node))


def copied(found: Any) -> Any:
    """A copy of records, with plain strings for located ones."""
    if type(found) is dict:
        return {
            name: str(inner) if isinstance(inner, str) else copied(inner) for name, inner in found.items()
        }
    return [str(inner) if isinstance(inner, str) else copied(inner) for inner in found]
