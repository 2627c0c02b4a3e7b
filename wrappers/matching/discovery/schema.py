"""Decide what the records of some pages are, and which of their columns are worth a field."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import TypeAlias

from wrappers.html.slots import Piece
from wrappers.matching.adaptation.articles import is_running_text
from wrappers.matching.discovery.captions import captioned_columns
from wrappers.matching.discovery.choosing import choose, distinct, position
from wrappers.matching.discovery.columns import Column, addressed_columns, prose_columns
from wrappers.matching.discovery.repeats import Repetition, best_repeat
from wrappers.matching.outline import Stretch

MOST_FIELDS = 30
_MOST_INNER_FIELDS = 8
_MOST_DEPTH = 3
_SUBHEADING = re.compile("h[2-6]")


@dataclass(eq=False)
class RecordList:
    """A list of records: for each stretch its records, and the fields of all those records in turn."""

    records: list[list[Stretch]]
    fields: list[Field]

    @property
    def all_records(self) -> list[Stretch]:
        return [record for own in self.records for record in own]


Field: TypeAlias = Column | RecordList
_Survey: TypeAlias = tuple[list[Column], set[Piece], Repetition | None]


def find_schema(pages: Sequence[Stretch]) -> RecordList | list[Field]:
    """The list that the pages are, or else the fields of their one record each."""
    captioned, taken, repeat = survey = _survey(pages)
    if repeat and _is_list_page(pages, repeat, captioned, taken) and (table := _table(repeat, 1)):
        return table
    return _fields(pages, 0, survey)


def most_important(fields: Sequence[Field], count: int) -> list[Field]:
    """So many of the fields, in their order. Those of a list of records count one by one."""
    columns = sorted((one for one in fields if isinstance(one, Column)), key=lambda one: -one.importance)
    surplus = columns[count - sum(len(one.fields) for one in fields if isinstance(one, RecordList)) :]
    return [field for field in fields if field not in surplus]


def _survey(stretches: Sequence[Stretch]) -> _Survey:
    """Captions come first, since rows of captions and values look much like a list."""
    captioned, taken = captioned_columns(stretches)
    return captioned, taken, best_repeat(_without(stretches, taken))


def _weight(stretches: Sequence[Stretch]) -> float:
    return sum(piece.weight for stretch in stretches for piece in stretch.pieces)


def _is_list_page(
    pages: Sequence[Stretch], repeat: Repetition, captioned: list[Column], taken: set[Piece]
) -> bool:
    """A page about one thing may have a long list too, but it also has a heading and data of its own."""
    share = _weight(repeat.all_records) / _weight(pages)
    if len(pages) > 1 and _are_parts_of_a_text(pages, repeat):
        return False
    if len(pages) == 1:
        return share >= min(0.9, 0.1 + 0.05 * len(captioned)) and not _is_prose(repeat)
    is_everywhere = sum(map(bool, repeat.records)) >= 0.7 * len(pages)
    if share < 0.4 or not is_everywhere or (len(pages) > 2 and repeat.usual_count == 2) or _is_prose(repeat):
        return False
    outside = addressed_columns(pages, taken | {piece for one in repeat.all_records for piece in one.pieces})
    own = [
        column
        for column in distinct(captioned + outside)
        if column.support > 0.7
        and column.distinct_values >= min(3, len(pages))
        and not column.first.attribute
    ]
    has_heading = any(column.first.is_heading for column in own)
    return share >= min(0.92, 0.4 + 0.04 * len(own) + 0.1 * has_heading)


def _are_parts_of_a_text(pages: Sequence[Stretch], repeat: Repetition) -> bool:
    """Whether the records are the sections of articles or of a manual, or the items of lists in those."""
    records = repeat.all_records
    are_headed = 2 * sum(any(map(_is_subheading, one.pieces[:2])) for one in records) > len(records)
    sizes = sorted(len(record.pieces) for record in records)
    are_few = 3 * sum(len(own) < 2 for own in repeat.records) > len(pages)
    if sizes[len(sizes) * 9 // 10] > 4 * sizes[len(sizes) // 4] + 4 and (
        are_headed or are_few or repeat.regularity < 0.8
    ):
        return True
    return _stand_in_prose(pages, repeat, are_headed)


def _stand_in_prose(pages: Sequence[Stretch], repeat: Repetition, are_headed: bool) -> bool:
    in_records, written = {piece for record in repeat.all_records for piece in record.pieces}, 0
    for page, own in zip(pages, repeat.records, strict=True):
        among = page.pieces_within(own[0].low, own[-1].high) if own else []
        free = {one.holder.block for one in among if one.weight > 1 and one not in in_records}
        has_title = any(one.is_heading and one.weight for one in page.pieces)
        is_written = (are_headed and has_title) or sum(block.name == "p" for block in free) > 2
        written += is_written and is_running_text(page)
    return 2 * written > len(pages)


def _is_subheading(piece: Piece) -> bool:
    """One that is a link is the title of another page."""
    return bool(_SUBHEADING.fullmatch(piece.holder.block.name)) and not piece.holder.within("a", most=2)


def _is_prose(repeat: Repetition) -> bool:
    """Paragraphs and sections repeat too."""
    records = repeat.all_records
    bare = sum(len(one.pieces) == 1 and one.pieces[0].holder.name == "p" for one in records)
    return bare * 3 > len(records) or repeat.regularity < 0.55


def _without(stretches: Sequence[Stretch], taken: set[Piece]) -> list[Stretch]:
    return [replace(one, pieces=[piece for piece in one.pieces if piece not in taken]) for one in stretches]


def _table(repeat: Repetition, depth: int) -> RecordList | None:
    fields = _fields(repeat.all_records, depth, _survey(repeat.all_records))
    own = [field for field in fields if isinstance(field, RecordList) or field.support > 0.5]
    if len(own) == 1 and isinstance(inner := own[0], RecordList):  # the rows of a grid are no records
        rows = iter(inner.records)
        return RecordList(
            [[item for _ in own for item in next(rows)] for own in repeat.records], inner.fields
        )
    return RecordList(repeat.records, fields) if fields else None


def _fields(stretches: Sequence[Stretch], depth: int, survey: _Survey) -> list[Field]:
    columns, taken, repeat = survey
    tables = []
    if depth < _MOST_DEPTH and repeat and (table := _inner_table(_without(stretches, taken), repeat, depth)):
        tables.append(table)
        taken.update(piece for record in table.all_records for piece in record.pieces)
        taken.update(_stray_items(stretches, table, taken) if depth else ())
    for column in prose_columns(stretches, taken):
        columns.append(column)
        taken.update(column.covers)
    columns += addressed_columns(stretches, taken)
    room = MOST_FIELDS - sum(len(table.fields) for table in tables)
    fields: list[Field] = [*choose(columns, stretches, bool(depth), room), *tables]
    return sorted(fields, key=lambda field: _start(field, stretches))


def _stray_items(stretches: Sequence[Stretch], table: RecordList, taken: set[Piece]) -> list[Piece]:
    """An item that was too odd to count as one is no field of its own either."""
    kinds = {piece.kind for record in table.all_records for piece in record.pieces}
    outside = [
        piece for one in stretches for piece in one.pieces if piece not in taken and piece.kind in kinds
    ]
    counts = Counter(piece.kind for piece in outside)
    return [piece for piece in outside if counts[piece.kind] * 2 < len(stretches)]


def _inner_table(stretches: Sequence[Stretch], repeat: Repetition, depth: int) -> RecordList | None:
    """What repeats a fixed number of times, as the cells of a row do, is so many fields and no list."""
    if _is_prose(repeat):
        return None
    share = repeat.weight / _weight(stretches)
    records = repeat.all_records
    is_linked = sum(any(piece.is_link for piece in one.pieces) for one in records) >= 0.95 * len(records)
    size = median(sum(not piece.attribute for piece in record.pieces) for record in records)
    if not depth and (size > 20 or repeat.regularity < 0.8):
        return None
    if repeat.is_row or (repeat.usual_count and (depth or repeat.usual_count < 4)):
        is_list = is_linked and share > 0.8 and _are_uniform(records)
    else:
        is_list = share > 0.2 if size > 1 else is_linked and share > 0.6
    table = _table(repeat, depth + 1 if depth else _MOST_DEPTH) if is_list else None
    return table and replace(table, fields=table.fields[: _MOST_INNER_FIELDS * (1 + (share > 0.7))])


def _are_uniform(records: Sequence[Stretch]) -> bool:
    shapes = Counter(tuple((piece.kind, piece.text[0].isdigit()) for piece in one.pieces) for one in records)
    return max(shapes.values()) >= 0.8 * len(records)


def _start(field: Field, stretches: Sequence[Stretch]) -> float:
    if isinstance(field, Column):
        return position(field.pieces, stretches)
    return position([own[0].pieces if own else [] for own in field.records], stretches)
