"""Match all the fields of a list to its columns at once.

Each promising column is tried as the one that cuts the pages into records. The other columns are lined up
with those records by the page's tree, and shared out among the fields. The cut that explains most wins.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import log, sqrt
from statistics import fmean

from wrappers.html.slots import START, Piece, Slot
from wrappers.matching.adaptation.details import Match
from wrappers.matching.adaptation.forms import Cut, cuts_for, meanings, reading, sort_of_piece
from wrappers.matching.adaptation.grid import Grid
from wrappers.matching.adaptation.rating import (
    CAPTION,
    NAME,
    Clue,
    Rated,
    Rater,
    confidence,
    mean_of,
    sample_of,
)

_NEEDED = 0.8
_COLUMNS, _GRIDS = 24, 10
_LEAST_RECORDS = 2
_LEAST_FILLED = 0.25  # of the records that should have a field
_CUT, _ONE_OF_SEVERAL, _ABOVE, _ABSENT, _ASTRAY, _ORDER = -0.4, -0.8, -1.2, -4.0, -2.0, 0.5
_ONLY = 0.8
_FAR, _SAME_LINE = -4.0, 200
_BASE = 1.2  # for being of the right sort, and one to a record
_FOUND = 3.0  # what it is worth to a cut into records that they have one more field
_VALUE_ATTRIBUTES = ("", "json", "content", "datetime", "href", "src", "data-src")


@dataclass
class Table:
    """`pages` has the number of each record's page. The matches' columns have a cell for each record."""

    pages: list[int]
    matches: list[Match]
    score: float

    def is_rivalled_by(self, other: "Table") -> bool:
        """Whether another list has the same fields in other records, and is not much the shorter."""
        pairs = [(own.kept, theirs.kept) for own, theirs in zip(self.matches, other.matches, strict=True)]
        return 3 * len(other.pages) >= len(self.pages) and all(
            theirs and set(map(START, own.pieces)).isdisjoint(map(START, theirs.pieces))
            for own, theirs in pairs
            if own
        )


def match_list(raters: Sequence[Rater], slots: Sequence[Slot]) -> list[Table]:
    """The ways to read the pages as a list of these fields, the best first."""
    slots = [slot for slot in slots if next(filter(None, slot))[0].attribute in _VALUE_ATTRIBUTES]
    ranked = [_ranked(rater, slots) for rater in raters]
    outlines = [page.outline for page in raters[0].pages]
    ancestry = cache(lambda page, position: outlines[page].ancestry(position))
    tables = []
    for anchors in _anchors(raters, ranked):
        grid = Grid(anchors.cells, ancestry)
        lined_up = [_lined_up(rater, own, grid) for rater, own in zip(raters, ranked, strict=True)]
        tables.append(_table(_share_out(raters, lined_up), grid))
    ranking = sorted(filter(None, tables), key=lambda table: -table.score)
    return sorted(ranking, key=lambda table: any(_is_finer(other, table) for other in ranking))


def _is_finer(one: Table, other: Table) -> bool:
    """Whether a table has the other's values and more: the other misses records, or takes a group for one."""
    if len(one.pages) <= len(other.pages):
        return False
    pairs = [
        (own.kept, theirs.kept) for own, theirs in zip(one.matches, other.matches, strict=True) if theirs.kept
    ]
    covering = [own for own, theirs in pairs if own and _covers(own, theirs) and own.score > theirs.score - 1]
    if len(one.pages) < 1.2 * len(other.pages):  # a few more must be whole, which a header or a total is not
        return len(covering) == len(pairs) and all(
            own and len(own.pieces) > len(theirs.pieces) for own, theirs in pairs
        )
    is_as_full = sum(bool(match.kept) for match in one.matches) >= len(pairs)
    is_as_full &= all(own.weight("absent") > theirs.weight("absent") - 0.5 for own, theirs in pairs if own)
    return is_as_full and len(covering) >= max(len(pairs) - 1, min(2, len(one.matches)))


def _covers(one: Rated, other: Rated) -> bool:
    values = {(piece.start, piece.text) for piece in one.pieces}
    return fmean((piece.start, piece.text) in values for piece in other.pieces) > 0.9


def _ranked(rater: Rater, slots: Sequence[Slot]) -> list[Rated]:
    """The best columns, with a cell for each page, by a few of their values."""
    found: dict[object, tuple[float, Rated, Slot, Cut | None]] = {}
    want, cuts = rater.want, (None, *cuts_for(rater.want.sort))

    @cache
    def value(piece: Piece, cut: Cut | None) -> Piece | None:
        return one if want.admits(one := reading(piece, cut)) else None

    for slot in (
        slots if want.sort == "date" or want.is_above else (one for one in slots if max(map(len, one)) > 1)
    ):
        located = [(page, piece) for page, cell in enumerate(slot) for piece in cell]
        few = located[len(located) > 12 :: len(located) // 12 + 1]
        seen = set()
        for cut in cuts if few[0][1].attribute in ("", "json") else cuts[:1]:
            read = [(page, one) for page, piece in few if (one := value(piece, cut))]
            texts = tuple(piece.text for _, piece in read)
            if 4 * len(read) >= len(few) and texts not in seen:
                seen.add(texts)
                column = Rated([], _clues(rater, read))
                key = texts, len(located), read[0][1].start
                size = log(len(located) * len(read) / len(few))
                found.setdefault(key, (column.score + 0.8 * size - 0.4 * bool(cut), column, slot, cut))
    best = sorted(found.values(), key=lambda entry: -entry[0])[: 3 * _COLUMNS]
    return _filled((entry[1:] for entry in best), value)


def _filled(
    sampled: Iterable[tuple[Rated, Slot, Cut | None]], value: Callable[[Piece, Cut | None], Piece | None]
) -> list[Rated]:
    """The first distinct columns, each with all its values."""
    columns: dict[object, Rated] = {}
    for column, slot, cut in sampled:
        column.cells = [
            [one for piece in cell if (one := value(piece, cut)) and not _is_header(one)] for cell in slot
        ]
        if cut:
            column.clues["cut"] = Clue(_CUT, "it is a part of a longer text")
        if len(columns) < _COLUMNS and any(column.cells):
            columns.setdefault(tuple((one.text, one.start) for one in column.pieces), column)
    return list(columns.values())


def _is_header(piece: Piece) -> bool:
    cell = piece.holder.within("th", "td", most=5)
    return bool(cell and cell.name == "th" and (cell.column > 1 or cell.within("thead", most=3)))


def _clues(rater: Rater, read: Sequence[tuple[int, Piece]]) -> dict[str, Clue]:
    few = read[len(read) > 3 :: len(read) // 3 + 1]
    clues = mean_of([rater.naming(page, [one], in_list=True) | rater.against(page, one) for page, one in few])
    clues |= rater.form([piece for _, piece in read])
    if rater.want.sorts and (rater.want.profiles or rater.want.sort in ("date", "money", "link", "picture")):
        clues["listed"] = Clue(_BASE, "each record has one")
    if rater.want.sort != "date" and not rater.want.is_repeated:
        clues |= rater.constancy([piece.text for _, piece in read], clues)
    if not read[0][1].is_seen and not read[0][1].is_link and not rater.pages[0].outline.document.is_json:
        clues["unshown"] = Clue(-1.0, "the page does not show it")
    return clues


def _anchors(raters: Sequence[Rater], ranked: Sequence[Sequence[Rated]]) -> Iterator[Rated]:
    """The best columns of each field in turn, but for those that cut the pages as an earlier one does."""
    own = [columns for rater, columns in zip(raters, ranked, strict=True) if not rater.want.is_repeated]
    in_turn = (columns[rank] for rank in range(_COLUMNS) for columns in own if rank < len(columns))
    counts = Counter[tuple[int, ...]]()
    for column in in_turn:
        count = tuple(map(len, column.cells))
        if max(count) >= _LEAST_RECORDS and counts[count] < 2 and counts.total() < _GRIDS:
            counts[count] += 1
            yield column


def _lined_up(rater: Rater, columns: Sequence[Rated], grid: Grid) -> list[Rated]:
    """The columns with a cell for each record, rated anew."""
    found = []
    for column in columns:
        cells, is_outside = grid.line_up(column.cells)
        extra = {kind: clue for kind, clue in column.clues.items() if kind == "cut"} | rater.sharing(
            column.cells
        )
        filled = sum(map(bool, cells))
        if not filled:
            continue
        astray = 1 - sum(map(len, cells)) / len(column.pieces)
        extra["astray"] = Clue(
            _ASTRAY * max(0, astray - 0.1) - 0.3 * is_outside, "it goes on outside the list"
        )
        several = sum(len({piece.text for piece in cell}) > 1 for cell in cells) / filled
        if rater.want.is_repeated:
            found.append(_rated(rater, grid, cells, extra | {"several": Clue(1.5 * several, "it is a list")}))
            continue
        extra["several"] = Clue(_ONE_OF_SEVERAL * several, "records have several of it")
        found.append(_rated(rater, grid, [cell[:1] for cell in cells], extra))
        if several > 0.5:
            found.append(_rated(rater, grid, [cell[-1:] for cell in cells], extra | {"last": Clue(-0.5, "")}))
    least = _LEAST_FILLED * rater.want.presence * len(grid.pages)
    found = [one for one in found if sum(map(bool, one.cells)) > least]
    found = [one for one in found if not any(_extends(other, one) for other in found)]
    if all(one.score < _NEEDED + 0.5 for one in found):
        found += _above(rater, columns, grid)
    return sorted(found, key=lambda column: -column.score)


def _extends(one: Rated, other: Rated) -> bool:
    """Whether a column is another in more of the records, and its values are nearly as good."""
    is_as_good = one.score - one.weight("absent") > other.score - other.weight("absent") - 2
    return is_as_good and one.weight("absent") > other.weight("absent") and _covers(one, other)


def _above(rater: Rater, columns: Sequence[Rated], grid: Grid) -> Iterator[Rated]:
    """The columns that may head the records."""
    want, headings = rater.want, []
    for column in columns:
        may_head = want.sort == "date" or want.is_above or column.weight(CAPTION, NAME) > 2
        may_head &= column.pieces[0].is_seen and not column.pieces[0].holder.is_aside
        if may_head and (cells := grid.as_headings(column.cells)) and any(cells):
            used = len({id(piece) for cell in cells for piece in cell}) / len(column.pieces)
            weight = _ABOVE + _ASTRAY * (1 - used)
            headings.append(_rated(rater, grid, cells, {"above": Clue(weight, "it only heads the records")}))
    return _by_nearness([one for one in headings if one.score > _NEEDED - 1])


def _by_nearness(likely: Sequence[Rated]) -> Iterator[Rated]:
    """Of several texts above a record, the nearest is its own."""
    nearest = [
        max((cell[0] for cell in own if cell), key=START, default=None)
        for own in zip(*(one.cells for one in likely), strict=True)
    ]
    for column in likely:
        pairs = [
            (cell[0], other) for cell, other in zip(column.cells, nearest, strict=True) if cell and other
        ]
        share = fmean(
            own.text not in other.text and other.start - own.start > _SAME_LINE for own, other in pairs
        )
        column.clues["far"] = Clue(_FAR * min(1, 3 * share), "another stands between it and its records")
        yield column


def _rated(rater: Rater, grid: Grid, cells: Slot, extra: dict[str, Clue]) -> Rated:
    located = [(page, piece) for page, cell in zip(grid.pages, cells, strict=True) for piece in cell]
    if not located:
        return Rated(cells)
    few = set(sample_of([piece for _, piece in located]))
    clues = _clues(rater, [pair for pair in located if pair[1] in few][:32]) | extra
    lack = rater.want.lack(fmean(map(bool, cells)))
    return Rated(cells, clues | {"absent": Clue(_ABSENT * lack, "some records lack it")})


def _share_out(raters: Sequence[Rater], lined_up: Sequence[list[Rated]]) -> list[Match]:
    """The surest fields choose first, and no two read the same text."""
    matches = [Match([]) for _ in raters]
    for number in sorted(
        range(len(raters)), key=lambda n: -max((one.score for one in lined_up[n]), default=0)
    ):
        taken = [match.kept for match in matches if match.kept]
        free = [column for column in lined_up[number] if not any(_clash(column, other) for other in taken)]
        matches[number] = _choose(raters[number], free, is_vouched=bool(taken))
    return matches


def _table(matches: list[Match], grid: Grid) -> Table | None:
    """The grid's records that have most of the fields."""
    own = [match.kept for match in matches if match.kept and "above" not in match.kept.clues]
    records = [n for n in range(len(grid.pages)) if 2 * sum(bool(one.cells[n]) for one in own) > len(own)]
    are_links = len(matches) > 2 and all(one.pieces[0].is_link for one in own)  # as any menu's are
    if len(records) < _LEAST_RECORDS or are_links:
        return None
    score = _explained(matches, len(records))
    for match in matches:
        columns = (
            (Rated([one.cells[n] for n in records], one.clues), sure) for one, sure in match.candidates
        )
        match.candidates = [(column, sure) for column, sure in columns if any(column.cells)]
    return Table([grid.pages[n] for n in records], matches, score)


def _explained(matches: Sequence[Match], records: int) -> float:
    """The score of a cut into records."""
    likely = [match.candidates[0] for match in matches if match.candidates]
    likely = [(one, sure) for one, sure in likely if one.score > _NEEDED]
    score = sum(
        sure * (min(one.score, 5) + _FOUND) * (0.7 if "above" in one.clues else 1) for one, sure in likely
    )
    score += 1.5 * log(records) * sqrt(sum("above" not in one.clues for one, _ in likely))
    return score + sum(2 * one.weight("aside") + one.weight("absent") for one, _ in likely)


def _choose(rater: Rater, columns: Sequence[Rated], is_vouched: bool) -> Match:
    """Where nothing else tells two columns apart, the first in the record is the likelier.

    `is_vouched` says that these records have another of the fields, and so are of the right kind.
    """
    distinct: list[Rated] = []
    for column in columns:
        if len(distinct) < 4 and not any(
            _clash(column, other) or _agree(column, other) for other in distinct
        ):
            distinct.append(column)
    near = [column for column in distinct if column.score > distinct[0].score - 1]
    if len(near) > 1:
        first = min(near, key=lambda column: column.pieces[0].start)
        first.clues["order"] = Clue(_ORDER, "it comes first")
        distinct.sort(key=lambda column: -column.score)
    want = rater.want
    alike = [one for one in distinct if want.sort_of(one.pieces[0]) == want.sort]
    alike = [one for one in alike if one.weight("absent", "constant") > -1]
    if is_vouched and want.profiles and want.sort != "words" and alike == distinct[:1] != []:
        alike[0].clues["only"] = Clue(_ONLY, "the records have no other value of its sort")
    scores = [column.score for column in distinct]
    return Match(
        [
            (one, confidence(one.score, scores[:n] + scores[n + 1 :], _NEEDED))
            for n, one in enumerate(distinct)
        ]
    )


def _pairs(one: Rated, other: Rated) -> list[tuple[Piece, Piece]]:
    pairs = [
        (own[0], theirs[0]) for own, theirs in zip(one.cells, other.cells, strict=True) if own and theirs
    ]
    return pairs[:: len(pairs) // 12 + 1]


def _clash(one: Rated, other: Rated) -> bool:
    """Whether two columns read the same words. A link and its text do not."""
    pairs = _pairs(one, other)
    return 2 * sum(
        a.attribute == b.attribute
        and a.start <= b.end
        and b.start <= a.end
        and (a.text in b.text or b.text in a.text)
        for a, b in pairs
    ) > len(pairs)


def _agree(one: Rated, other: Rated) -> bool:
    pairs = _pairs(one, other)
    return 2 * sum(
        not meanings(a.text, sort_of_piece(a)).isdisjoint(meanings(b.text, sort_of_piece(b)))
        for a, b in pairs
    ) > len(pairs)
