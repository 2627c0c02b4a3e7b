"""Decide what the records of some pages are, and which of their columns are worth a field."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median
from typing import TypeAlias

from wrappers.induction.discovery.columns import Column, addressed_columns, captioned_columns, prose_columns
from wrappers.induction.discovery.outline import Cell, Stretch
from wrappers.induction.discovery.parts import refined
from wrappers.induction.discovery.repeats import Repeat, best_repeat
from wrappers.values import fold

MOST_FIELDS = 32
_MOST_INNER_FIELDS = 8
_MOST_DEPTH = 3
_MOST_VALUE_LISTS = 2


@dataclass(eq=False)
class Table:
    """A list of records: for each stretch its records, and the fields of all those records in turn."""

    records: list[list[Stretch]]
    fields: list[Field]

    @property
    def all_records(self) -> list[Stretch]:
        return [record for own in self.records for record in own]


Field: TypeAlias = Column | Table
_Survey: TypeAlias = tuple[list[Column], set[Cell], Repeat | None]


def find_schema(pages: Sequence[Stretch]) -> Table | list[Field]:
    """The list that the pages are, or else the fields of their one record each."""
    captioned, taken, repeat = survey = _survey(pages)
    if repeat and _is_list_page(pages, repeat, captioned, taken) and (table := _table(repeat, 1)):
        return table
    return _fields(pages, 0, survey)


def _survey(stretches: Sequence[Stretch]) -> _Survey:
    """Captions come first, since rows of captions and values look much like a list."""
    captioned, taken = captioned_columns(stretches)
    return captioned, taken, best_repeat(_without(stretches, taken))


def _weight(stretches: Sequence[Stretch]) -> float:
    return sum(cell.weight for stretch in stretches for cell in stretch.cells)


def _is_list_page(
    pages: Sequence[Stretch], repeat: Repeat, captioned: list[Column], taken: set[Cell]
) -> bool:
    """A page about one thing may have a long list too, but it also has a heading and data of its own."""
    share = _weight(repeat.all_records) / _weight(pages)
    if len(pages) == 1:
        return share >= min(0.9, 0.1 + 0.05 * len(captioned)) and not _is_prose(repeat)
    is_everywhere = sum(map(bool, repeat.records)) >= 0.7 * len(pages)
    if share < 0.4 or not is_everywhere or (len(pages) > 2 and repeat.usual_count == 2) or _is_prose(repeat):
        return False
    outside = addressed_columns(pages, taken | {cell for one in repeat.all_records for cell in one.cells})
    own = [
        column
        for column in _distinct(captioned + outside)
        if column.support > 0.7 and column.variety >= min(3, len(pages)) and not column.first.attribute
    ]
    has_heading = any(_is_heading(column.first) for column in own)
    return share >= min(0.92, 0.4 + 0.04 * len(own) + 0.1 * has_heading)


def _is_prose(repeat: Repeat) -> bool:
    """Paragraphs and sections repeat too."""
    records = repeat.all_records
    bare = sum(len(one.cells) == 1 and one.cells[0].holder.name == "p" for one in records)
    return bare * 3 > len(records) or repeat.regularity < 0.55


def _without(stretches: Sequence[Stretch], taken: set[Cell]) -> list[Stretch]:
    return [replace(one, cells=[cell for cell in one.cells if cell not in taken]) for one in stretches]


def _table(repeat: Repeat, depth: int) -> Table | None:
    fields = _fields(repeat.all_records, depth, _survey(repeat.all_records))
    own = [field for field in fields if isinstance(field, Table) or field.support > 0.5]
    if len(own) == 1 and isinstance(inner := own[0], Table):  # the rows of a grid are no records
        rows = iter(inner.records)
        return Table([[item for _ in own for item in next(rows)] for own in repeat.records], inner.fields)
    return Table(repeat.records, fields) if fields else None


def _fields(stretches: Sequence[Stretch], depth: int, survey: _Survey) -> list[Field]:
    columns, taken, repeat = survey
    tables = []
    if depth < _MOST_DEPTH and repeat and (table := _inner_table(_without(stretches, taken), repeat, depth)):
        tables.append(table)
        taken.update(cell for record in table.all_records for cell in record.cells)
    for column in prose_columns(stretches, taken):
        columns.append(column)
        taken.update(column.covers)
    columns += addressed_columns(stretches, taken)
    columns = [part for column in columns if _is_data(column, depth) for part in refined(column, stretches)]
    room = MOST_FIELDS - sum(len(table.fields) for table in tables)
    importance = _Importance(stretches)
    for column in columns:
        column.importance = importance(column)
    chosen = list(islice(_distinct(sorted(columns, key=lambda column: -column.importance)), room))
    return sorted([*chosen, *tables], key=_Position(stretches))


def _inner_table(stretches: Sequence[Stretch], repeat: Repeat, depth: int) -> Table | None:
    """Markup that repeats a fixed number of times, as the cells of a row do, is so many fields and no list."""
    if _is_prose(repeat):
        return None
    share = repeat.weight / _weight(stretches)
    records = repeat.all_records
    is_linked = sum(any(cell.is_link for cell in one.cells) for one in records) >= 0.95 * len(records)
    size = median(sum(not cell.attribute for cell in record.cells) for record in records)
    if not depth and (size > 20 or repeat.regularity < 0.8):
        return None
    if repeat.is_row or (repeat.usual_count and (depth or repeat.usual_count < 4)):
        is_list = is_linked and share > 0.8 and _are_uniform(records)
    else:
        is_list = share > 0.2 if size > 1 else is_linked and share > 0.6
    table = _table(repeat, depth + 1 if depth else _MOST_DEPTH) if is_list else None
    return table and replace(table, fields=table.fields[:_MOST_INNER_FIELDS])


def _are_uniform(records: Sequence[Stretch]) -> bool:
    shapes = Counter(tuple((cell.kind, cell.text[0].isdigit()) for cell in one.cells) for one in records)
    return max(shapes.values()) >= 0.8 * len(records)


def _is_data(column: Column, depth: int) -> bool:
    cells, first = column.all_cells, column.first
    if column.support < (0.1 if depth else 0.25) or (first.holder.is_aside and column.variety < 2):
        return False
    if first.attribute:
        is_named = bool(first.holder.itemprop) or first.attribute == "datetime"
        return column.variety > 1 and (
            bool(depth) or is_named or (first.holder.name == "img" and first.is_link)
        )
    if sum(cell.has_colon for cell in cells) * 2 > len(cells):
        return False
    if len(column.cells) == 1:
        return bool(column.caption or first.holder.itemprop) or _is_heading(first)
    if column.variety > 1:
        return True
    # The same on every page, such as "In stock", it is a value only if something says so.
    is_link = any(one.name in ("a", "label") for one in first.holder.lineage(most=2))
    is_named = column.trust >= 0.85 and not is_link and len(first.text) < 40
    return bool(column.caption) or (is_named and bool(depth or first.holder.itemprop or _is_heading(first)))


class _Position:
    """Where a field stands in its stretches, from 0 to 1."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self._stretches = stretches

    def __call__(self, field: Field) -> float:
        starts = (
            [own[0].start if own else 0 for own in field.cells]
            if isinstance(field, Column)
            else [own[0].low if own else 0 for own in field.records]
        )
        pairs = zip(starts, self._stretches, strict=True)
        return median((start - one.low) / (one.high - one.low) for start, one in pairs if start)


class _Importance:
    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self._position = _Position(stretches)
        self._is_record = bool(stretches[0].low)
        headings = [
            next((cell.start / one.high for cell in one.cells if _is_heading(cell) and cell.weight), None)
            for one in stretches
        ]
        self._heading = median([at for at in headings if at is not None] or [0.2])

    def __call__(self, column: Column) -> float:
        first = column.first
        variety = min(1.0, (column.variety - 1) / 3)
        importance = column.trust + 1.5 * column.support + variety**0.5 - 0.5 * bool(first.attribute)
        if self._is_record:
            return importance
        distance = self._position(column) - self._heading
        importance += 2 * _is_heading(first) - 0.5 * first.holder.is_aside - 0.3 * column.is_list
        return importance - 1.5 * abs(distance) - 0.3 * (distance < 0)


def _is_heading(cell: Cell) -> bool:
    return not cell.attribute and any(one.name == "h1" for one in cell.holder.lineage(most=4))


def _distinct(columns: Sequence[Column]) -> Iterator[Column]:
    """A value that stands in several places, or is cut short in one, is one field."""
    kept: list[list[str]] = []
    lists = 0
    for column in columns:
        values = [fold(" ".join(cell.text for cell in own)) for own in column.cells]
        values = [f"{column.first.is_link}{value}" if value else "" for value in values]
        is_known = any(
            all(not own or own == other for own, other in zip(values, known, strict=True)) for known in kept
        )
        if (not is_known or (column.caption and column.variety < 3)) and (
            lists := lists + column.is_list
        ) * column.is_list <= _MOST_VALUE_LISTS:
            kept.append(values)
            yield column
