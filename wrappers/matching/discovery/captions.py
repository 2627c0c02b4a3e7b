"""Find the values that a caption names: `Weight: 2 kg`, a term and its definition, or two cells of a row."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import pairwise, takewhile

from wrappers.html.captions import CAPTION_CLASSES
from wrappers.matching.discovery.columns import Column, text_spread
from wrappers.matching.discovery.outline import Cell, Element, Stretch
from wrappers.text.words import words_of

_LONGEST_CAPTION = 40
_MOST_VALUES = 40


def captioned_columns(stretches: Sequence[Stretch]) -> tuple[list[Column], set[Cell]]:
    """The values that follow a caption of their own, and all the cells that they and the captions take."""
    spread = text_spread(stretches)
    found: dict[Hashable, dict[int, list[tuple[Cell, list[Cell]]]]] = defaultdict(lambda: defaultdict(list))
    for number, stretch in enumerate(stretches):
        texts = [cell for cell in stretch.cells if not cell.attribute]
        headed = _headed_tables(stretch)
        is_value = False
        for index, (cell, value) in enumerate(pairwise(texts)):
            share = spread[cell.text] / len(stretches) if spread[cell.text] > 1 else 0.0
            is_value = (not is_value or cell.has_colon) and _is_caption(
                cell, value, share, headed, stretch.low
            )
            if is_value and (share or len(stretches) < 4):
                values = [
                    value,
                    *takewhile(partial(_continues, value), texts[index + 2 : index + _MOST_VALUES]),
                ]
                found[cell.text, cell.holder.block.place][number].append((cell, values))
    columns, taken = [], set[Cell]()
    for pairs in found.values():
        if sum(len(own) == 1 for own in pairs.values()) >= 0.8 * len(pairs):
            cells = [pairs[number][0][1] if number in pairs else [] for number in range(len(stretches))]
            captions = [own[0][0] for own in pairs.values()]
            is_list = sum(len(own) > 1 for own in cells) > 0.15 * len(pairs)
            cells = [own[: None if is_list else 1] for own in cells]
            column = Column(cells, 1.0 + 0.2 * captions[0].has_colon, captions[0].text, is_list)
            if column.variety > 1 or _may_be_constant(captions[0], column):
                columns.append(column)
            taken.update(captions, *cells)
    return _without_twins(columns), taken


def _may_be_constant(caption: Cell, column: Column) -> bool:
    """A few pages may well share a brand, but a sentence or a row of links that they share is template."""
    value = column.first
    is_plain = value.kind != caption.kind and not _enclosing(value.holder, "a")
    is_short = len(value.text) <= _LONGEST_CAPTION and not column.is_list
    return len(column.cells) == 1 or (is_short and (caption.has_colon or is_plain))


def _without_twins(columns: list[Column]) -> list[Column]:
    """One caption in other markup on other pages is still one field."""
    kept: list[Column] = []
    for column in columns:
        for twin in kept:
            if twin.caption == column.caption and not any(
                map(all, zip(twin.cells, column.cells, strict=True))
            ):
                twin.cells = [one or other for one, other in zip(twin.cells, column.cells, strict=True)]
                twin.is_list |= column.is_list
                break
        else:
            kept.append(column)
    return kept


def _headed_tables(stretch: Stretch) -> set[int]:
    """The places of the rows that stand under column headers: their first cell is data, and no caption."""
    heads = (one for one in stretch.elements if one.name == "th" and one.column == 3)
    return {outer.start for head in heads for outer in [_enclosing(head, "table")] if outer}


def _enclosing(element: Element, *names: str) -> Element | None:
    return next((one for one in element.lineage(most=6) if one.name in names), None)


def _is_caption(cell: Cell, value: Cell, share: float, headed: set[int], low: int) -> bool:
    if len(cell.text) > _LONGEST_CAPTION or value.has_colon or not any(map(str.isalpha, cell.text)):
        return False
    box, value_box = cell.holder.block, value.holder.block
    if value.line != cell.line:
        row = _enclosing(box, "td", "th") if box.name != "dt" else None
        if row and value.start > row.end:
            beside = next((one for one in value_box.lineage() if one.parent is row.parent), None)
            table = _enclosing(row, "table")
            is_pair = bool(beside and beside.column == row.column + 1 and beside.name == "td")
            is_list_row = not table or table.start in headed or table.start < low
            return is_pair and (cell.has_colon or (share >= 0.4 and not is_list_row))
        if not box.parent or value.start > box.parent.end:
            return False
    if cell.has_colon:
        return True
    own = list(cell.holder.lineage(max(low, box.start)))
    if any(one.name == "dt" or not CAPTION_CLASSES.isdisjoint(words_of(" ".join(one.words))) for one in own):
        return share >= 0.2
    is_bold = any(one.name in ("b", "strong") and one.end <= value.start for one in own)
    return is_bold and value.line == cell.line and share >= (0.9 if low else 0.6)


def _continues(first: Cell, cell: Cell) -> bool:
    """Whether a cell is one more of the values that `first` begins, each in an element of its own."""
    if cell.kind != first.kind or cell.holder is first.holder or cell.has_colon:
        return False
    item = first.holder.block
    is_next_item = item.name == "li" and cell.holder.block.parent is item.parent
    return (
        cell.line == first.line or is_next_item or (item.name in ("td", "dd") and cell.holder.block is item)
    )
