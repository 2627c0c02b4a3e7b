"""Fields that stood apart stay apart: a piece that holds another field's value is a box around both,
and one that lies within it is a part of that.
"""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import product

from wrappers.html.slots import START, Piece, Slot
from wrappers.profile.model import KNOWN_CHARACTERS, Field

_TELLING = 4  # characters; a shorter value may be part of another by chance


def stood_apart(field: Field, other: Field) -> bool:
    """Whether the known pages show that the field's values neither held the other's nor lay in them."""
    pages = [(own, theirs) for own, theirs in zip(field.known, other.known, strict=False) if own and theirs]
    whole = sum(len(own[0]) < KNOWN_CHARACTERS for own, _ in pages)
    pairs = (pair for own, theirs in pages for pair in product(own, theirs))
    holds = any(part in value or (len(value) >= _TELLING and value in part) for value, part in pairs)
    return 2 * whole > len(pages) and not holds


class Neighbours:
    """The pieces that other fields have taken on each page."""

    def __init__(self, columns: Iterable[Slot]) -> None:
        self._pages = [
            sorted((piece for cell in cells for piece in cell if piece.is_seen), key=START)
            for cells in zip(*columns, strict=True)
        ]

    def spared(self, column: Slot) -> Slot:
        """The column without the pieces that hold one of them, or lie in one."""
        if not self._pages:
            return column
        pairs = zip(column, self._pages, strict=True)
        return [[piece for piece in cell if not _holds(piece, taken)] for cell, taken in pairs]

    def are_held_by(self, column: Slot) -> bool:
        """Whether that is so of most of its pieces."""
        return 2 * sum(map(len, self.spared(column))) < sum(map(len, column))


def _holds(piece: Piece, taken: list[Piece]) -> bool:
    inside = taken[bisect_left(taken, piece.start, key=START) : bisect_left(taken, piece.end, key=START)]
    texts = (one.text for one in inside if one.end <= piece.end)
    around = (one.text for one in inside[:1] if one.start == piece.start and one.end >= piece.end)
    return any(_is_part(text, piece.text) for text in texts) or any(
        _is_part(piece.text, one) for one in around
    )


def _is_part(part: str, whole: str) -> bool:
    return _TELLING <= len(part) < len(whole) and part in whole
