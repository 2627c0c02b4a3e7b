"""What the other values of a page say for and against a column: the same value elsewhere, or a rival one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from statistics import fmean

from wrappers.html.slots import Piece
from wrappers.html.text import fold
from wrappers.matching.adaptation.forms import meanings
from wrappers.matching.adaptation.rating import (
    CAPTION,
    HEADING,
    META,
    NAME,
    STATE,
    STRUCTURED,
    Clue,
    Clues,
    Rated,
    Rater,
    mean_of,
)

NEEDED = 2.5  # the score at which a column is as likely the field as not
WITNESSES = (CAPTION, NAME, STRUCTURED, META, STATE, HEADING)
TELLING_SORTS = ("money", "date", "phone", "email", "currency")

_HEARSAY = 0.6  # of a witness's weight, for a place that only has the same value
_UNSHOWN, _CONTRADICTED, _ONLY = -1.0, -3.5, 1.0
_FORMER, _BESIDE = -3.5, 350  # for an amount with a lower one within so many characters


class Witnesses:
    """Each method adds clues to some columns. `clues` are those that each cell has by itself."""

    def __init__(self, rater: Rater, clues: Mapping[tuple[Piece, ...], Clues]) -> None:
        self._rater, self._want, self._clues = rater, rater.want, clues

    def _meanings(self, cell: Sequence[Piece]) -> frozenset[object]:
        if len(cell) > 1:
            return frozenset([frozenset(map(fold, texts_of(cell)))])
        return meanings(cell[0].text, self._want.sort)

    def mark_former_prices(self, columns: Sequence[Rated]) -> None:
        """Of two amounts side by side that are both called a price, the higher is the former one."""
        named: list[dict[Piece, Decimal]] = [{} for _ in self._rater.pages]
        for page, piece in {
            (page, cell[0]) for one in columns for page, cell in enumerate(one.cells) if cell
        }:
            clues = self._clues[piece,]
            is_named = CAPTION in clues or NAME in clues
            if piece.is_seen and is_named and all(clue.weight > -2 for clue in clues.values()):
                amounts = (one for one in meanings(piece.text, "money") if isinstance(one, Decimal))
                named[page][piece] = min(amounts, default=Decimal())
        former = {
            piece
            for own in named
            for piece, amount in own.items()
            if any(
                amount / 3 < lower < amount and abs(one.start - piece.start) < _BESIDE
                for one, lower in own.items()
            )
        }
        for column in columns:
            share = fmean(piece in former for piece in column.pieces)
            column.clues["former"] = Clue(_FORMER * share, "a lower price stands beside it")

    def hear_witnesses(self, columns: Sequence[Rated]) -> None:
        said: dict[tuple[int, object], dict[str, Clue]] = defaultdict(dict)
        cells = {tuple(cell): page for column in columns for page, cell in enumerate(column.cells) if cell}
        for cell, page in cells.items():
            clues = self._clues.get(cell, {})
            if all(clue.weight > -2 for clue in clues.values()):
                for meaning in self._meanings(cell):
                    own = said[page, meaning]
                    own |= {k: max(clues[k], own.get(k, clues[k])) for k in WITNESSES if k in clues}
        heard = {
            cell: self._heard(cell, [said[page, one] for one in self._meanings(cell)])
            for cell, page in cells.items()
        }
        for column in columns:
            column.clues |= mean_of([heard[tuple(cell)] for cell in column.cells if cell])

    def _heard(self, cell: tuple[Piece, ...], said: Sequence[Clues]) -> Clues:
        own, heard = self._clues.get(cell, {}), {}
        for kind, clue in (pair for clues in said for pair in clues.items()):
            if (gain := clue.weight - (own[kind].weight if kind in own else 0)) > 0:
                heard[f"also {kind}"] = Clue(_HEARSAY * gain, clue.reason and f"elsewhere, {clue.reason}")
        return heard

    def check_unseen(self, columns: Sequence[Rated]) -> None:
        """Structured data and scripts go stale. They count fully only where the page shows the same."""
        seen = [column for column in columns if column.pieces[0].is_seen and column.weight("hidden") > -1]
        shown = self._shown_by(seen)
        is_contradicted = (
            bool(seen) and seen[0].score > NEEDED + 1 and seen[0].weight(CAPTION, NAME, HEADING) > 1.5
        )
        for column in columns:
            first = column.pieces[0]
            if not (first.is_seen or self._want.sort in ("link", "picture") or self._is_json):
                share = fmean(
                    not any((page, one) in shown for one in self._meanings(cell))
                    and (self._want.sort == "money" or not self._rater.pages[page].shows(cell[0].text))
                    for page, cell in enumerate(column.cells)
                    if cell
                )
                weight = (
                    _CONTRADICTED if is_contradicted else _UNSHOWN * ("echo" not in column.clues)
                ) * share
                column.clues["unshown"] = Clue(weight - 0.5, "the page does not show it" if share else "")

    def _shown_by(self, columns: Sequence[Rated]) -> set[tuple[int, object]]:
        """Each page's number with what its values mean, but for those that are crossed out."""
        return {
            (page, one)
            for column in columns
            for page, cell in enumerate(column.cells)
            if cell and "struck" not in self._clues.get(tuple(cell), ())
            for one in self._meanings(cell)
        }

    def mark_the_only_one(self, columns: Sequence[Rated]) -> None:
        """The one date or amount that differs from page to page needs no name, if just one is wanted."""
        want = self._want
        if want.sort in TELLING_SORTS and want.profiles and self._rater.has_sort_to_itself:
            varied = [
                one
                for one in columns
                if one.pieces[0].is_seen and one.weight("constant", "aside", "absent") > -1
            ]
            varied = [one for one in varied if want.sort_of(one.pieces[0]) == want.sort]
            if varied and not any(differ(self._rater, varied[0], other) for other in varied[1:]):
                varied[0].clues["only"] = Clue(_ONLY, "the pages have no other value of its sort")

    @property
    def _is_json(self) -> bool:
        return self._rater.pages[0].outline.document.is_json


def texts_of(cell: Sequence[Piece]) -> tuple[str, ...]:
    return tuple(piece.text for piece in cell)


def differ(rater: Rater, one: Rated, other: Rated) -> bool:
    """Whether two columns say other things, and not just more or less of the same."""
    sort, pairs = rater.want.sort, list(filter(all, zip(one.cells, other.cells, strict=True)))

    def agree(own: Sequence[Piece], theirs: Sequence[Piece]) -> bool:
        if len(own) > 1 and set(texts_of(own)) == set(texts_of(theirs)):
            return True
        if not meanings(own[0].text, sort).isdisjoint(meanings(theirs[0].text, sort)):
            return True
        shorter, longer = sorted((fold("".join(texts_of(own))), fold("".join(texts_of(theirs)))), key=len)
        return sort not in ("money", "number") and shorter[:60] in longer

    return not pairs or 2 * sum(agree(*pair) for pair in pairs) <= len(pairs)
