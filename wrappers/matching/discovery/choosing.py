"""Choose the columns that are worth a field: data, each value once, and the most important first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import median

from wrappers.html.slots import Piece
from wrappers.html.text import fold
from wrappers.matching.discovery.columns import Column
from wrappers.matching.discovery.parts import refined
from wrappers.matching.outline import Stretch

_LEAST_SUPPORT = 0.25, 0.1  # the share of pages, and of records, that must have a field
_MOST_VALUE_LISTS = 3  # each takes as long to learn as ten values


def choose(
    columns: Iterable[Column], stretches: Sequence[Stretch], in_record: bool, count: int
) -> list[Column]:
    found = [part for column in columns if _is_data(column, in_record) for part in refined(column, stretches)]
    headings = [[piece for piece in one.pieces if piece.weight and piece.is_heading] for one in stretches]
    heading = position(headings, stretches) if any(headings) else 0.2
    for column in found:
        column.importance = _importance(column)
        if not in_record:
            distance = position(column.pieces, stretches) - heading
            column.importance += 2 * column.first.is_heading - 1.5 * abs(distance) - 0.3 * (distance < 0)
    ranked = list(distinct(sorted(found, key=lambda column: -column.importance)))
    surplus = [column for column in ranked if column.is_list][_MOST_VALUE_LISTS:]
    return list(islice((column for column in ranked if column not in surplus), count))


def position(pieces: Sequence[Sequence[Piece]], stretches: Sequence[Stretch]) -> float:
    """Where pieces usually begin in their stretches, from 0 to 1."""
    pairs = zip(pieces, stretches, strict=True)
    return median([(own[0].start - one.low) / (one.high - one.low) for own, one in pairs if own] or [1.0])


def distinct(columns: Iterable[Column]) -> Iterator[Column]:
    """A value that stands in several places is one field. Two that hardly vary may be equal by chance."""
    kept: list[list[tuple[bool, str]]] = []
    for column in columns:
        values = [
            (column.first.is_link, fold(" ".join(piece.text for piece in own))) for own in column.pieces
        ]
        is_known = any(
            all(own == other or not own[1] for own, other in zip(values, known, strict=True))
            for known in kept
        )
        if not is_known or (column.caption and column.distinct_values < 3):
            kept.append(values)
            yield column


def _is_data(column: Column, in_record: bool) -> bool:
    pieces, first = column.all_pieces, column.first
    if column.support < _LEAST_SUPPORT[in_record] or (first.holder.is_aside and column.distinct_values < 2):
        return False
    if first.attribute:
        is_image = first.holder.name == "img" and first.is_link
        is_named = bool(first.holder.itemprop) or first.attribute == "datetime"
        return column.distinct_values > 1 and (in_record or is_named or is_image)
    if sum(piece.has_colon for piece in pieces) * 2 > len(pieces):
        return False
    if column.caption or column.distinct_values > 1:
        return True
    # The same everywhere, as "In stock" may be, it is a value only if its markup says so.
    is_named = in_record and column.trust >= 0.85 and not first.holder.within("a", "label", most=2)
    is_telling = bool(first.holder.itemprop) or first.is_heading or (is_named and len(first.text) < 40)
    return column.support >= 0.5 and is_telling


def _importance(column: Column) -> float:
    first = column.first
    variety = min(1.0, (column.distinct_values - 1) / 3)
    faults = 0.5 * bool(first.attribute) + 0.5 * first.holder.is_aside + 0.3 * column.is_list
    return float(column.trust + 1.5 * column.support + variety**0.5 - faults)
