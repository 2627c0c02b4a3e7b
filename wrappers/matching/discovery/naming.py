"""Name discovered fields after their itemprop, caption, column header or class, or else their values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from wrappers.html.classes import telling_words
from wrappers.html.slots import Element, Piece
from wrappers.matching.discovery.columns import Column
from wrappers.matching.discovery.schema import Field, RecordList
from wrappers.matching.outline import Stretch
from wrappers.text.formats import format_of
from wrappers.text.words import has_letters, terms_of, words_of

_MOST_WORDS = 4


class Namer:
    """Gives each field of one wrapper a name of its own."""

    def __init__(self, pages: Sequence[Stretch]) -> None:
        self._pages = {page.document: page for page in pages}
        self._names: dict[Field, str] = {}
        self.reserved: set[str] = set()

    def name(self, fields: Sequence[Field], stretches: Sequence[Stretch]) -> dict[str, Field]:
        """Texts are named first, as a link is named after its text."""
        for field in sorted(fields, key=_turn):
            wish = self._wish(field, fields, stretches)
            numbered = (f"{wish}_{number}" for number in count(2))
            taken = {*self._names.values(), *self.reserved}
            self._names[field] = (
                next(name for name in numbered if name not in taken) if wish in taken else wish
            )
        return {self._names[field]: field for field in fields}

    def _wish(self, field: Field, siblings: Sequence[Field], stretches: Sequence[Stretch]) -> str:
        if isinstance(field, RecordList):
            record = field.all_records[0]
            return next(_class_names(record.pieces[0].holder, 0, record.low), "items")
        if field.part_of in self._names:
            return f"{self._names[field.part_of]}_part"
        number = next(number for number, own in enumerate(field.pieces) if own)
        piece, stretch = field.first, stretches[number]
        lineage = list(piece.holder.lineage(stretch.low, 3))
        if piece.is_link:
            if piece.holder.name == "img":
                return "image_url"
            if "url" not in self._names.values():
                return "url"
            texts = (
                one for one in siblings if isinstance(one, Column) and one.pieces[number] and one is not field
            )
            text = next(
                (one for one in texts if piece.holder in one.pieces[number][0].holder.lineage(most=4)), None
            )
            return f"{self._names[text]}_url" if text in self._names else "url"
        if piece.attribute == "alt":
            return "image_alt"
        names = [
            *(_slug(" ".join(words_of(one.itemprop))) for one in lineage[:2]),
            _slug(field.caption),
            self._header(piece, stretch),
            "title" if piece.is_heading else "",
            _slug(_words_before(piece, stretch)),
            *_class_names(piece.holder, min(stretch.low + 1, piece.holder.start)),
            _by_values(field),
            "title" if any(re.fullmatch(r"h\d|title|a|b|strong", one.name) for one in lineage) else "",
        ]
        return next(filter(None, names), "text")

    def _header(self, piece: Piece, stretch: Stretch) -> str:
        """The text at the top of the piece's column, in the table whose rows are the records."""
        boxes = [one for one in piece.holder.lineage(stretch.low) if one.column]
        table = next((one for one in boxes[-1].lineage() if one.name == "table"), None) if boxes else None
        if not (stretch.low and table):
            return ""
        box = boxes[-1]
        own = _column_head(
            self._pages[stretch.document].pieces_within(table.start, stretch.low), table, box.column
        )
        lines = [one for one in stretch.pieces if box.start < one.start < box.end and not one.attribute]
        if len(own) == len(lines) > 1:  # a header of two lines, over two values
            own = [
                head for head, line in zip(own, lines, strict=True) if line.start <= piece.start < line.end
            ]
        return _slug(" ".join(head.text for head in own))


def _column_head(above: Sequence[Piece], table: Element, column: int) -> list[Piece]:
    """The texts of the first header cell of a column, among those above a table's records."""
    own: list[Piece] = []
    for head in [piece for piece in above if not piece.attribute][:100]:
        top = next((one for one in head.holder.lineage(table.start) if one.column), None)
        is_header = top and top.column == column and (top.name == "th" or not head.weight)
        if is_header and (not own or head.start < own[0].holder.block.end):
            own.append(head)
    return own


def _turn(field: Field) -> tuple[bool, bool, float]:
    if isinstance(field, RecordList):
        return False, False, 0.0

    return field.first.is_link, bool(field.part_of), -field.support - field.first.is_heading


def _words_before(piece: Piece, stretch: Stretch) -> str:
    """A caption that nothing marks as one, as in `MSRP <b>$9</b>`."""
    before = [
        one for one in stretch.pieces_within(max(0, piece.start - 300), piece.start) if not one.attribute
    ]
    last = before[-1] if before and not piece.attribute else None
    is_caption = last and last.line == piece.line and last.is_constant and len(last.text.split()) < 4
    return last.text if last and is_caption and len(last.text) > 2 and last.holder.name != "a" else ""


def _class_names(holder: Element, low: int, before: int | None = None) -> Iterator[str]:
    lineage = (one for one in holder.lineage(low) if before is None or one.start <= before)
    for element, _ in zip(lineage, range(3), strict=False):
        for word in element.words:
            if parts := telling_words(word.rpartition("__")[2]):
                yield "_".join(parts[-2:])


def _by_values(column: Column) -> str:
    values = [piece.text for piece in column.all_pieces[:30]]
    [(name, count)] = Counter(map(format_of, values)).most_common(1)
    return name if count >= 0.8 * len(values) else ""


def _slug(text: str) -> str:
    slug = "_".join(terms_of(text)[:_MOST_WORDS])
    return slug if has_letters(slug) else ""
