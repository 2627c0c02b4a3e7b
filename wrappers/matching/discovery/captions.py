"""Find the values that a caption names: `Weight: 2 kg`, a term and its definition, or two cells of a row."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import pairwise, takewhile

from wrappers.html.captions import CAPTION_CLASSES
from wrappers.html.slots import Piece
from wrappers.matching.discovery.columns import Column, text_spread
from wrappers.matching.outline import Stretch
from wrappers.text.words import has_letters, words_of

_LONGEST_CAPTION = 40
_MOST_VALUES = 40


def captioned_columns(stretches: Sequence[Stretch]) -> tuple[list[Column], set[Piece]]:
    """The values that follow a caption of their own, and all the pieces that they and the captions take."""
    spread = text_spread(stretches)
    found: dict[Hashable, dict[int, list[tuple[Piece, list[Piece]]]]] = defaultdict(lambda: defaultdict(list))
    for number, stretch in enumerate(stretches):
        for caption, values in _captions(stretch, spread, len(stretches)):
            found[caption.text, caption.holder.block.place][number].append((caption, values))
    columns, taken = [], set[Piece]()
    for pairs in found.values():
        if sum(len(own) == 1 for own in pairs.values()) >= 0.8 * len(pairs):
            pieces = [pairs[number][0][1] if number in pairs else [] for number in range(len(stretches))]
            captions = [own[0][0] for own in pairs.values()]
            is_list = sum(len(own) > 1 for own in pieces) > 0.15 * len(pairs)
            pieces = [own[: None if is_list else 1] for own in pieces]
            column = Column(pieces, 1.0 + 0.2 * captions[0].has_colon, captions[0].text, is_list)
            if column.distinct_values > 1 or _may_be_constant(captions[0], column):
                columns.append(column)
            taken.update(captions, *pieces)
    return _without_twins(columns), taken


def _captions(stretch: Stretch, spread: Counter[str], total: int) -> Iterator[tuple[Piece, list[Piece]]]:
    """Each caption of a stretch with its values. `spread` says how many of the `total` have each text."""
    texts, headed = [piece for piece in stretch.pieces if not piece.attribute], _headed_tables(stretch)
    is_value = False
    for index, (piece, value) in enumerate(pairwise(texts)):
        share = spread[piece.text] / total if spread[piece.text] > 1 else 0.0
        is_value = (not is_value or piece.has_colon) and _is_caption(piece, value, share, headed, stretch.low)
        if is_value and (share or total < 4):
            more = takewhile(partial(_continues, value), texts[index + 2 : index + _MOST_VALUES])
            yield piece, [value, *more]


def _may_be_constant(caption: Piece, column: Column) -> bool:
    """A few pages may well share a brand, but a sentence or a row of links that they share is template."""
    value = column.first
    is_plain = value.kind != caption.kind and not value.holder.within("a", most=6)
    is_short = len(value.text) <= _LONGEST_CAPTION and not column.is_list
    return len(column.pieces) == 1 or (is_short and (caption.has_colon or is_plain))


def _without_twins(columns: list[Column]) -> list[Column]:
    """One caption in other markup on other pages is still one field."""
    kept: list[Column] = []
    for column in columns:
        for twin in kept:
            if twin.caption == column.caption and not any(
                map(all, zip(twin.pieces, column.pieces, strict=True))
            ):
                twin.pieces = [one or other for one, other in zip(twin.pieces, column.pieces, strict=True)]
                twin.is_list |= column.is_list
                break
        else:
            kept.append(column)
    return kept


def _headed_tables(stretch: Stretch) -> set[int]:
    """The places of the rows that stand under column headers: their first cell is data, and no caption."""
    heads = (one for one in stretch.elements if one.name == "th" and one.column == 3)
    return {outer.start for head in heads for outer in [head.within("table", most=6)] if outer}


def _is_caption(piece: Piece, value: Piece, share: float, headed: set[int], low: int) -> bool:
    if len(piece.text) > _LONGEST_CAPTION or value.has_colon or not has_letters(piece.text):
        return False
    box, value_box = piece.holder.block, value.holder.block
    if value.line != piece.line:
        row = box.within("td", "th", most=6) if box.name != "dt" else None
        if row and value.start > row.end:
            beside = next((one for one in value_box.lineage() if one.parent is row.parent), None)
            table = row.within("table", most=6)
            is_pair = bool(beside and beside.column == row.column + 1 and beside.name == "td")
            is_list_row = not table or table.start in headed or table.start < low
            return is_pair and (piece.has_colon or (share >= 0.4 and not is_list_row))
        if not box.parent or value.start > box.parent.end:
            return False
    return piece.has_colon or _is_set_as_caption(piece, value, share, low)


def _is_set_as_caption(piece: Piece, value: Piece, share: float, low: int) -> bool:
    """Whether a text without a colon is marked as a term, or is bold, and enough stretches have it."""
    own = list(piece.holder.lineage(max(low, piece.holder.block.start)))
    if any(one.name == "dt" or not CAPTION_CLASSES.isdisjoint(words_of(" ".join(one.words))) for one in own):
        return share >= 0.2
    is_bold = any(one.name in ("b", "strong") and one.end <= value.start for one in own)
    return is_bold and value.line == piece.line and share >= (0.9 if low else 0.6)


def _continues(first: Piece, piece: Piece) -> bool:
    """Whether a piece is one more of the values that `first` begins, each in an element of its own."""
    if piece.kind != first.kind or piece.holder is first.holder or piece.has_colon:
        return False
    item = first.holder.block
    is_next_item = item.name == "li" and piece.holder.block.parent is item.parent
    return (
        piece.line == first.line or is_next_item or (item.name in ("td", "dd") and piece.holder.block is item)
    )
