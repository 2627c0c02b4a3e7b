"""Turn the texts of a page's records into values of their fields' types."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from wrappers.examples import Record
from wrappers.pages import Page
from wrappers.rules.catalog import MOVING_VERBS, Group, Layout, Listing, Node, Value, walk, with_values
from wrappers.rules.runtime.layered import layout_scanner
from wrappers.types import prose
from wrappers.types.currencies import currency_reader
from wrappers.types.dates import day_reader, read_date
from wrappers.types.marks import mark_counter
from wrappers.types.model import LONG_TYPES, MARK_TYPES, FieldType
from wrappers.types.numbers import RAISED_CENTS, number_reader

Types: TypeAlias = Mapping[str, FieldType]
Reader: TypeAlias = Callable[[str, Page], Any]  # gives None for a text that does not parse

_REMEMBERED = 4096  # texts of each field; prices and dates recur


class Unparsed(NamedTuple):
    """A text that is no value of its field's type."""

    field: str
    text: str


def field_nodes(layouts: Sequence[Layout]) -> dict[str, tuple[tuple[str, ...], Node]]:
    """The path and the first node of each field, by its name with dots."""
    nodes: dict[str, tuple[tuple[str, ...], Node]] = {}
    for path, node in (entry for layout in layouts for entry in walk(layout.root) if entry[0]):
        nodes.setdefault(".".join(path), (path, node))
    return nodes


def misfit(kind: FieldType, node: Node) -> str:
    """Why a field cannot have a type; empty if it can."""
    holds_records = isinstance(node.item if isinstance(node, Listing) else node, Group)
    return f"it holds records, so only its fields can be of type {kind.name}" if holds_records else ""


def reader(kind: FieldType, is_cut: bool = False) -> Reader:
    """The function that reads one text. With `is_cut`, markup may begin or end within an element."""
    if kind.name == "date":
        return _date_reader(kind)
    if kind.name in LONG_TYPES:
        return lambda markup, page: _long_value(kind.name, markup, page, is_cut) or None
    if kind.name in MARK_TYPES:
        count = mark_counter(kind)
        return lambda text, page: count(text)
    read = lru_cache(_REMEMBERED)((number_reader if kind.name == "number" else currency_reader)(kind))
    return lambda text, page: read(text)


def _date_reader(kind: FieldType) -> Reader:
    day = day_reader(kind)

    @lru_cache(_REMEMBERED)
    def absolute(text: str) -> str | None:
        return read_date(text, kind, None)

    return lambda text, page: day(text) or absolute(text) or read_date(text, kind, page.time)


def _long_value(name: str, markup: str, page: Page, is_cut: bool) -> str:
    if name == "paragraphs":
        return prose.paragraphs(markup)
    markup = prose.with_absolute_links(prose.balanced(markup) if is_cut else markup, page)
    return markup if name == "html" else prose.markdown(markup)


class Converter:
    """The typed extraction of a wrapper's layouts."""

    def __init__(self, layouts: Sequence[Layout], types: Types) -> None:
        self.types = types
        retouched = [with_values(layout, self._retouched) for layout in layouts]
        self.reads_markup = retouched != list(layouts)  # so the untyped texts are not enough
        self._scanners = list(map(layout_scanner, retouched))
        self._layouts = layouts
        self.readers = {name: reader(kind, self._is_cut(name)) for name, kind in types.items()}
        self.paths = {name: path for name, (path, _) in field_nodes(layouts).items()}
        self._fields = [
            (name, self.paths[name], self.readers[name], kind.name) for name, kind in types.items()
        ]
        self._long = [path for _, path, _, kind in self._fields if kind in LONG_TYPES]

    def sources(self, page: Page) -> list[Record]:
        """The page's records with what `convert` reads: texts, and markup for the long types."""
        if page.plain and self._long:
            return self._plain_sources(page)
        for scanner in self._scanners:
            if records := scanner.records(page):
                return records
        return []

    def convert(self, records: list[Record], page: Page) -> list[Unparsed]:
        """Change the records in place. A text that does not parse is taken out, and returned."""
        unparsed = []
        for field, path, read, kind in self._fields:
            name, holders = path[-1], records if len(path) == 1 else holders_of(records, path)
            if kind in MARK_TYPES:
                result = bool if kind == "flag" else int
                for record in holders:
                    found = record.get(name, 0)
                    if type(found) is list:
                        record[name] = result(sum(read(one, page) for one in found))
                    else:
                        record[name] = result(found and read(found, page))
                continue
            for record in holders:
                if (found := record.get(name)) is None:
                    continue
                if type(found) is list:
                    values = [read(text, page) for text in found]
                    unparsed += [Unparsed(field, t) for t, v in zip(found, values, strict=True) if v is None]
                    value = [value for value in values if value is not None] or None
                elif (value := read(found, page)) is None:
                    unparsed.append(Unparsed(field, found))
                if value is None:
                    del record[name]
                else:
                    record[name] = value
        return unparsed

    def _retouched(self, name: str, value: Value) -> Value:
        kind = self.types.get(name, FieldType())
        if kind.name in LONG_TYPES:
            return replace(value, markup=True)
        return replace(value, cents=RAISED_CENTS) if kind.cents else value

    def _is_cut(self, name: str) -> bool:
        nodes = (
            node for layout in self._layouts for path, node in walk(layout.root) if ".".join(path) == name
        )
        rules = (rule for node in nodes if isinstance(node, Value) for rule in node.rules)
        return any(rule.end or not rule.start or rule.start[-1].verb in MOVING_VERBS for rule in rules)

    def _plain_sources(self, page: Page) -> list[Record]:
        """In plain text, blank lines part the paragraphs."""
        found = (layout_scanner(layout, locates=True).records(page) for layout in self._layouts)
        return [self._unlocated(record, (), page) for record in next(filter(None, found), [])]

    def _unlocated(self, found: Any, path: tuple[str, ...], page: Page) -> Any:
        if isinstance(found, dict):
            return {name: self._unlocated(one, (*path, name), page) for name, one in found.items()}
        if isinstance(found, list):
            return [self._unlocated(one, path, page) for one in found]
        return prose.as_markup(page.text[found.start : found.end]) if path in self._long else str(found)


def holders_of(records: Iterable[Record], path: Sequence[str]) -> Iterable[Record]:
    """The records, at any depth, that could hold a field."""
    for name in path[:-1]:
        inner: Iterator[Any] = (record.get(name) or () for record in records)
        records = [item for found in inner for item in ([found] if isinstance(found, dict) else found)]
    return records
