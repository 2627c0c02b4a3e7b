"""Match fields on pages that are each about one thing.

Each column is rated by itself. Then the places that state the same value vouch for each other, and structured
data that the page contradicts loses to what the page shows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log

from wrappers.html.slots import Piece, Slot
from wrappers.matching.adaptation.articles import main_text
from wrappers.matching.adaptation.forms import LONGEST_CUT, cuts_for, reading
from wrappers.matching.adaptation.rating import (
    NAME,
    STRUCTURED,
    Clue,
    Clues,
    Rated,
    Rater,
    confidence,
    mean_of,
    sample_of,
)
from wrappers.matching.adaptation.witnesses import (
    NEEDED,
    TELLING_SORTS,
    WITNESSES,
    Witnesses,
    differ,
    texts_of,
)
from wrappers.text.words import terms_of

SURE = 0.6  # the confidence from which a field is kept
_CUT, _SPREAD, _ABSENT, _UNNAMED = -0.4, -0.7, -3.0, -1.0
_MOST_RANKED = 40
_VALUE_ATTRIBUTES = ("", "json", "content", "value", "datetime", "href", "src")
_SEPARATORS = (", ", "; ", " | ", " / ", " · ", ",")


@dataclass
class Match:
    """The columns that a field may be, the best first, each with its confidence."""

    candidates: list[tuple[Rated, float]]

    @property
    def kept(self) -> Rated | None:
        return self.best(SURE)

    def best(self, least: float) -> Rated | None:
        return next((column for column, sure in self.candidates[:1] if sure >= least), None)


def match_details(raters: Sequence[Rater], slots: Sequence[Slot]) -> list[Match]:
    """A match for each field. The surest choose first, and no two take the same values."""
    slots = [slot for slot in slots if _may_be_value(next(filter(None, slot))[0])]
    firsts = {tuple(id(cell[0]) for cell in slot if cell): [cell[:1] for cell in slot] for slot in slots}
    ranked = {
        rater: _Search(rater).ranked(slots if rater.want.is_repeated else list(firsts.values()))
        for rater in raters
    }
    matches: dict[Rater, Match] = {}
    for rater in sorted(raters, key=lambda rater: -max((one.score for one in ranked[rater]), default=0)):
        taken = [one.kept for other, one in matches.items() if one.kept and not _may_agree(rater, other)]
        free = [column for column in ranked[rater] if not any(_same(column, other) for other in taken)]
        matches[rater] = _choose(rater, free)
    return [matches[rater] for rater in raters]


def _may_be_value(piece: Piece) -> bool:
    return piece.attribute in _VALUE_ATTRIBUTES or piece.attribute.startswith("data-")


def _may_agree(one: Rater, other: Rater) -> bool:
    """Two fields that have no profile may well have one value, as an SKU and a barcode do."""
    return one.want.examples == other.want.examples and one.want.sort == other.want.sort == "code"


def _same(one: Rated, other: Rated) -> bool:
    pairs = [pair for pair in zip(one.cells, other.cells, strict=True) if all(pair)]
    return bool(pairs) and all(texts_of(own) == texts_of(theirs) for own, theirs in pairs)


class _Search:
    def __init__(self, rater: Rater) -> None:
        self._rater, self._want = rater, rater.want
        self._cuts = [None, *cuts_for(rater.want.sort)]
        self._readings: dict[Piece, list[Piece]] = {}
        self._likely: dict[Piece, bool] = {}
        self._clues: dict[tuple[Piece, ...], Clues] = {}

    def ranked(self, slots: Sequence[Slot]) -> list[Rated]:
        likely = (
            slot
            for slot in slots
            if any(self._is_likely(page, cell[0]) for page, cell in enumerate(slot) if cell)
        )
        columns = [rated for slot in likely for cells in self._columns(slot) if (rated := self._rate(cells))]
        if self._want.concept.main_text:
            columns += self._main_text()
        witnesses = Witnesses(self._rater, self._clues)
        if self._want.sort == "money" and not self._want.is_struck:
            witnesses.mark_former_prices(columns)
        witnesses.hear_witnesses(columns)
        columns.sort(key=lambda column: -column.score)
        if self._want.is_repeated:
            leading = columns[:_MOST_RANKED]
            columns = [one for one in leading if not any(_is_fuller(other, one) for other in leading)]
        witnesses.check_unseen(columns)
        witnesses.mark_the_only_one(columns)
        return sorted(columns, key=lambda column: -column.score)[: 10 * _MOST_RANKED]

    def _is_likely(self, page: int, piece: Piece) -> bool:
        """Whether anything speaks for a piece, or for a part of it. Most are ruled out here, cheaply."""
        if piece not in self._likely:
            want, rater = self._want, self._rater
            is_telling = piece.is_seen and (bool(want.profiles) or want.sort in TELLING_SORTS)
            self._likely[piece] = any(
                (want.is_repeated or want.admits(one)) and (is_telling or rater.is_mentioned(page, one))
                for one in dict.fromkeys(self._read(piece))
            )
        return self._likely[piece]

    def _columns(self, slot: Slot) -> Iterator[Slot]:
        """A slot as it is, and cut in each way that leaves values of the field's sort."""
        if self._want.is_repeated:
            yield from self._lists(slot)
            return
        read = [self._read(cell[0]) if cell else [] for cell in slot]
        for pieces in {tuple(own[n] if own else None for own in read): 0 for n in range(len(self._cuts))}:
            cells = [[piece] if piece and self._want.admits(piece) else [] for piece in pieces]
            if 2 * sum(map(bool, cells)) > sum(map(bool, slot)):
                yield cells

    def _lists(self, slot: Slot) -> Iterator[Slot]:
        if all(self._want.admits(piece) for cell in slot for piece in cell[:1]):
            yield [[reading(piece, None) for piece in cell if self._want.admits(piece)] for cell in slot]
        if max(map(len, slot)) == 1 and self._want.sort == "words":
            whole = [[reading(piece, self._cuts[1]) for piece in cell] for cell in slot]
            texts = [piece.text for cell in whole for piece in cell]
            if max(map(len, texts)) < 300 and (
                sign := next((s for s in _SEPARATORS if s in "".join(texts)), "")
            ):
                yield [[part for piece in cell for part in _split(piece, sign)] for cell in whole]

    def _read(self, piece: Piece) -> list[Piece]:
        if piece not in self._readings:
            found = {(whole := reading(piece, None)).text: whole}
            is_cut = (piece.is_seen or self._rater.pages[0].outline.document.is_json) and len(
                piece.text
            ) < LONGEST_CUT
            parts = (reading(piece, cut) if is_cut else whole for cut in self._cuts[1:])
            self._readings[piece] = [whole, *(found.setdefault(one.text, one) for one in parts)]
        return self._readings[piece]

    def _rate(self, cells: Slot) -> Rated | None:
        rater, filled = self._rater, [(page, cell) for page, cell in enumerate(cells) if cell]
        if not filled:
            return None
        is_named = any(one.weight > 0 for pair in filled[:3] for one in self._naming(*pair).values())
        form = rater.form(sample_of([piece for _, cell in filled for piece in cell]))
        if not is_named and self._want.profiles and sum(one.weight for one in form.values()) < 0:
            return None
        clues = mean_of([self._all_clues(*pair) for pair in filled]) | form
        clues |= rater.constancy([texts_of(cell) for _, cell in filled], clues)
        lack = self._want.lack(len(filled) / len(cells))
        if lack and len(cells) > 1:
            clues["absent"] = Clue(_ABSENT * lack, "some pages lack it")
        return Rated(cells, clues)

    def _naming(self, page: int, cell: Sequence[Piece]) -> Clues:
        if (key := tuple(cell)) not in self._clues:
            self._clues[key] = self._rater.naming(page, cell)
        return self._clues[key]

    def _all_clues(self, page: int, cell: Sequence[Piece]) -> Clues:
        clues = self._naming(page, cell)
        if "placed" not in clues:
            clues |= self._rater.placing(page, cell[0], clues) | {"placed": Clue(0, "")}
            if self._want.is_repeated:
                clues |= self._as_list(page, cell, clues)
            elif cell[0].is_seen:
                clues |= self._as_part(page, cell[0])
        return clues

    def _as_part(self, page: int, piece: Piece) -> Clues:
        """Against what is only the start of a value, or holds more than one."""
        settings, want = self._rater.pages[page], self._want
        whole = settings.outline.wholes.get(piece.holder.within("h1", most=4) or piece.holder)
        if whole and piece.text != reading(whole, None).text and not piece.has_colon:
            share = len(piece.text) / len(whole.text)
            weight = _CUT * (1 + (want.sort == "words") + 4 * (piece.is_heading and share < 0.4))
            return {"part": Clue(weight, "it is a part of a longer text")}
        blocks, has_caption = settings.extent(piece) if want.sort != "prose" else (1, False)
        has_caption |= want.sort == "words" and ": " in piece.text and not piece.is_heading
        weight = _SPREAD * (min(max(blocks - 1, 0), 4) + 1.5 * has_caption)
        return {"part": Clue(weight, "it holds several things")} if weight else {}

    def _as_list(self, page: int, cell: Sequence[Piece], clues: Clues) -> Clues:
        """A list is named as a whole or item by item, and is all of its run."""
        last = self._naming(page, cell[-1:])
        outline = self._rater.pages[page].outline
        run = sum(outline.runs[run] for run in {piece.run for piece in cell})
        is_far = cell[-1].section != cell[0].section and NAME not in last and STRUCTURED not in last
        is_whole_list = len(cell) == 1 and len(outline.document.children(cell[0].holder.tag)) > 1
        are_lists = len(cell) > 1 and any(one.holder.name in ("ul", "ol") for one in cell if one.is_seen)
        weight = 0.4 * min(log(len(cell)), 2.5) - 1.5 * (1 - min(1, len(cell) / (run or 1)))
        weight -= (
            2.5 * is_far
            + 4 * are_lists
            + 2 * (is_whole_list and cell[0].is_seen)
            + 0.3 * (len({one.kind for one in cell}) - 1)
        )
        weight -= 3 * (1 - len(set(texts_of(cell))) / len(cell)) + 3 * any(
            one.text.endswith(":") for one in cell
        )
        return {"list": Clue(weight, "it is a whole list" if weight >= 0 else "it is not one whole list")}

    def _main_text(self) -> Iterator[Rated]:
        cells = main_text([page.outline for page in self._rater.pages])
        if filled := [(page, cell) for page, cell in enumerate(cells) if cell]:
            clues = mean_of([self._rater.naming(*pair) for pair in filled])
            yield Rated(cells, clues | {"main": Clue(6.0, "it holds the page's paragraphs")})


def _is_fuller(one: Rated, other: Rated) -> bool:
    """Whether a list is another with more items, or on more pages, or has its one text item by item."""
    if len(one.pieces) <= len(other.pieces) or one.score < other.score - other.weight("shared") - 4:
        return False
    if set(other.pieces) < set(one.pieces):
        is_on_more_pages = all(
            own == theirs for own, theirs in zip(one.cells, other.cells, strict=True) if theirs
        )
        is_as_named = one.weight(*WITNESSES) > max(NEEDED, other.weight(*WITNESSES) - 0.5)
        kinds = [{piece.kind for piece in column.pieces} for column in (one, other)]
        return kinds[0] == kinds[1] or (is_on_more_pages and is_as_named)
    pairs = zip(one.cells, other.cells, strict=True)
    is_same = all(
        terms_of(" ".join(texts_of(own))) == terms_of(" ".join(texts_of(theirs))) for own, theirs in pairs
    )
    return is_same and max(map(len, other.cells)) == 1 and one.pieces[0].is_seen


def _split(piece: Piece, separator: str) -> Iterator[Piece]:
    for text in filter(None, map(str.strip, piece.text.split(separator))):
        part = piece.reading(text)
        part.has_colon, part.run = piece.has_colon, 0
        yield part


def _choose(rater: Rater, ranked: Sequence[Rated]) -> Match:
    """The best column and its rivals. Where it is empty, or plainly bettered, a page takes its own best."""
    distinct: list[Rated] = []
    for column in ranked:
        if len(distinct) < 4 and all(differ(rater, column, other) for other in distinct):
            distinct.append(column)
    if not distinct:
        return Match([])
    best, *others = distinct
    rivals = [column for column in others if _meet(column, best)]
    cells = list(best.cells)
    most = 0 if rater.want.is_repeated else _MOST_RANKED  # a list may well be empty
    for column in sorted(ranked, key=lambda column: column.weight("absent") - column.score)[:most]:
        if column.score - column.weight("absent") > NEEDED + 1.5 and not (
            _meet(column, best) and differ(rater, column, best)
        ):
            cells = [own or other for own, other in zip(cells, column.cells, strict=True)]
    best = Rated(
        rater.want.without_template(cells),
        best.clues | {"absent": Clue(best.weight("absent") / 2, "some pages lack it")},
    )
    is_named = best.weight(*WITNESSES) > 2  # then one that merely looks the part is little of a rival
    scores = [
        best.score,
        *(one.score + _UNNAMED * (is_named and not one.weight(*WITNESSES)) for one in rivals),
    ]
    return Match(
        [
            (one, confidence(scores[n], scores[:n] + scores[n + 1 :], NEEDED))
            for n, one in enumerate([best, *rivals])
        ]
    )


def _meet(one: Rated, other: Rated) -> bool:
    return any(map(all, zip(one.cells, other.cells, strict=True)))
