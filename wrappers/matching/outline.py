"""A page as discovery sees it: its elements, and the pieces of text and the addresses in them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter

from wrappers.html.slots import START, Element, Piece, attribute_pieces, read_page
from wrappers.induction.document import Document

_PREFORMATTED_PIECE = re.compile(r"\S+(?: \S+)*")
_DATA_ATTRIBUTES = {
    "a": ("href", "title"),
    "img": ("src", "data-src", "alt"),
    "time": ("datetime",),
    "meta": ("content",),
}
_NOT_AN_ADDRESS = ("#", "javascript:", "data:")


@dataclass(eq=False)
class Stretch:
    """A page or a record, with what stands in it, in the order of the page."""

    document: Document
    low: int
    high: int
    elements: list[Element]
    pieces: list[Piece]

    def pieces_within(self, low: int, high: int) -> list[Piece]:
        return self.pieces[
            bisect_left(self.pieces, low, key=START) : bisect_left(self.pieces, high, key=START)
        ]


def outline(document: Document) -> Stretch:
    """A whole page as a stretch."""
    source, breaks = document.text, 0
    elements: list[Element] = []
    pieces: list[Piece] = []
    for found, line in read_page(document):
        if isinstance(found, Element):
            elements.append(found)
        for piece, is_new_line in _pieces(document, found):
            breaks += is_new_line
            piece.line = line + breaks
            pieces.append(piece)
    texts = [piece for piece in pieces if not piece.attribute]
    link_texts(texts, len(source))
    return Stretch(document, 0, len(source), sorted([*elements, *_bare_lines(texts)], key=START), pieces)


def link_texts(texts: list[Piece], end: int) -> None:
    """Tell each text of a page where the one before it ends, and where the next begins."""
    for piece, following in pairwise(texts):
        piece.latest, following.earliest = following.start, piece.end
    if texts:
        texts[0].earliest, texts[-1].latest = 0, end


def _pieces(document: Document, found: Element | Piece) -> Iterator[tuple[Piece, bool]]:
    """The data in a tag or a text, each piece with whether a line break in preformatted text precedes it."""
    if isinstance(found, Element):
        names = _DATA_ATTRIBUTES.get(found.name, ()) if found.name != "meta" or found.itemprop else ()
        for piece in attribute_pieces(document, found) if names else ():
            if piece.attribute in names and not (piece.is_link and piece.text.startswith(_NOT_AN_ADDRESS)):
                yield piece, False
    elif found.holder.block.name == "pre":  # two spaces part the columns
        source, at = document.text, document.text_before(document.tag_after(found.start))[0]
        for words in _PREFORMATTED_PIECE.finditer(source, found.start, found.end):
            if (piece := found.part(source, *words.span())).text:
                yield piece, source.find("\n", at, words.start()) >= 0
            at = words.end()
    else:
        yield found, False


def _bare_lines(texts: list[Piece]) -> Iterator[Element]:
    """An element for the start of each line that begins with text and no tag, as a record may."""
    firsts = [next(line) for _, line in groupby(texts, key=attrgetter("line"))]
    counts = Counter(piece.holder for piece in firsts)
    return (Element("", piece.start, piece.end, piece.holder) for piece in firsts if counts[piece.holder] > 2)
