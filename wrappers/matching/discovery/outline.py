"""A page as discovery sees it: a tree of named elements, and the cells of text and addresses in them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Self

from wrappers.html.classes import lasting_name
from wrappers.html.syntax import INLINE_TAGS, SPACE_ENTITY, attribute_spans
from wrappers.html.text import attribute_text, visible_text
from wrappers.induction.document import COMMENT_NAME, Document
from wrappers.induction.labels.index import Medium, Occurrence

_NAMING = re.compile(
    r"""\s(?i:(itemprop|data-testid|class|id|role))\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"""
)
_SEEN = re.compile(rf"(?>\s|{SPACE_ENTITY})*+(.*(?<!\s))", re.DOTALL)
_TRAILING_SPACE = re.compile(rf"(?:\s|{SPACE_ENTITY}){{1,200}}\Z")
_PREFORMATTED_CELL = re.compile(r"\S+(?: \S+)*")
_DATA_ATTRIBUTES = {
    "a": ("href", "title"),
    "img": ("src", "data-src", "alt"),
    "time": ("datetime",),
    "meta": ("content",),
}
START = attrgetter("start")
LINK_ATTRIBUTES = ("href", "src", "data-src")
_NOT_AN_ADDRESS = ("#", "javascript:", "data:")


@dataclass(eq=False, slots=True)
class Element:
    name: str
    start: int
    end: int
    parent: Element | None = field(default=None, repr=False)
    words: tuple[str, ...] = ()  # its itemprop, classes and id, without what changes from row to row
    itemprop: str = ""
    column: int = 0  # of a table cell, from 1
    word: str = ""  # the one of `words` that the template shares most widely
    place: int = 0  # equal for elements with the same blocks around them
    box: Element | None = field(default=None, repr=False)  # the nearest ancestor that is not passed over
    is_aside: bool = False
    is_closed: bool = False  # by a closing tag of its own
    block: Element = field(init=False, repr=False)  # itself, or for an inline element the block around it

    def __post_init__(self) -> None:
        self.block = self.parent.block if self.parent and self.name in INLINE_TAGS else self

    def lineage(self, low: int = 0, most: int = 24) -> Iterator[Element]:
        """The element and its nearest ancestors that begin at or after `low`."""
        element: Element | None = self
        while element and element.start >= low and (most := most - 1) >= 0:
            yield element
            element = element.parent

    @property
    def is_passed_over(self) -> bool:
        """Whether it says nothing of where its content is: pages open and close such elements carelessly."""
        if self.name in INLINE_TAGS or self.name in ("p", "center", "form", "tbody"):
            return True
        if self.is_closed or self.parent is None or self.name in ("td", "th", "tr", "body"):
            return False
        return self.name not in ("li", "dt", "dd") or self.parent.block.name not in ("ul", "ol", "dl")


@dataclass(eq=False, slots=True)
class Cell:
    """A piece of text, or an attribute's value. No other text stands from `earliest` to `latest`."""

    earliest: int
    start: int
    end: int
    latest: int
    text: str
    holder: Element
    line: int
    attribute: str = ""
    has_colon: bool = False
    kind: int = 0  # equal for cells in the same markup
    is_constant: bool = False  # on all the pages
    weight: float = 0.0  # how much data it holds; 0 for the template's own text

    def part(self, source: str, start: int, end: int) -> Self:
        """The cell narrowed to source[start:end]."""
        start, end = seen_span(source, start, end)
        earliest = self.earliest if start == self.start else seen_span(source, self.start, start)[1]
        latest = self.latest if end == self.end else seen_span(source, end, self.end)[0]
        text = visible_text(source[start:end])
        return replace(self, earliest=earliest, start=start, end=end, latest=latest, text=text)

    def through(self, source: str, last: Cell) -> Self:
        """The cell widened to the end of a later one."""
        holder = next((one for one in self.holder.lineage() if one.end >= last.end), self.holder)
        text = visible_text(source[self.start : last.end])
        return replace(
            self, end=last.end, latest=last.latest, text=text, holder=holder, has_colon=last.has_colon
        )

    @property
    def is_heading(self) -> bool:
        return not self.attribute and any(one.name == "h1" for one in self.holder.lineage(most=4))

    @property
    def is_link(self) -> bool:
        return self.attribute in LINK_ATTRIBUTES

    @property
    def occurrence(self) -> Occurrence:
        medium = Medium.ATTRIBUTE if self.attribute else Medium.TEXT
        holder = self.start, self.end
        return Occurrence(
            self.earliest, self.start, self.end, self.latest, medium, holder, is_link=self.is_link
        )


@dataclass(eq=False)
class Stretch:
    """A page or a record, with what stands in it, in the order of the page."""

    document: Document
    low: int
    high: int
    elements: list[Element]
    cells: list[Cell]

    def cells_within(self, low: int, high: int) -> list[Cell]:
        return self.cells[bisect_left(self.cells, low, key=START) : bisect_left(self.cells, high, key=START)]


def seen_span(source: str, start: int, end: int) -> tuple[int, int]:
    """The span without the white space at its edges."""
    seen = _SEEN.match(source, start, end)
    if seen is None or seen.start(1) == seen.end(1):
        return end, end
    start, end = seen.span(1)
    padding = source[end - 1] == ";" and _TRAILING_SPACE.search(source, max(start, end - 200), end)
    return start, padding.start() if padding else end


def outline(document: Document) -> Stretch:
    source = document.text
    root = Element("", 0, len(source))
    elements: dict[int, Element] = {}
    stack, columns, line = [root], Counter[Element](), 0
    cells: list[Cell] = []
    for tag in range(len(document.names) + 1):
        start, end = document.text_before(tag)
        if start < end and not source[start:end].isspace():
            cells += _text_cells(source, start, end, stack[-1], line)
            line = max(line, cells[-1].line) if cells else line
        if tag == len(document.names) or (name := document.names[tag]) == COMMENT_NAME:
            continue
        line += name not in INLINE_TAGS
        start, end = document.starts[tag], document.ends[tag]
        still_open = document.ancestors(end)
        innermost = next(still_open, -1)
        parent = next(still_open, -1) if innermost == tag else innermost
        while stack[-1] is not elements.get(parent, root):
            ended = stack.pop()
            ended.end = end if document.closing[tag] else start
            ended.is_closed = document.closing[tag] and ended.name == name
        if not document.closing[tag]:
            element = elements[tag] = Element(name, start, end, stack[-1], *_names(source[start:end]))
            if name in ("td", "th"):
                element.column = columns[stack[-1]] = columns[stack[-1]] + 1
            if innermost == tag:
                element.end = len(source)
                stack.append(element)
            if name in _DATA_ATTRIBUTES and (name != "meta" or element.itemprop):
                cells += _attribute_cells(source, start, end, element, line)
    texts = [cell for cell in cells if not cell.attribute]
    _note_neighbours(texts, len(source))
    return Stretch(
        document, 0, len(source), sorted([*elements.values(), *_bare_lines(texts)], key=START), cells
    )


def _text_cells(source: str, start: int, end: int, holder: Element, line: int) -> Iterator[Cell]:
    """In preformatted text, a line break is one, and two spaces part the columns."""
    is_preformatted = holder.block.name == "pre"
    pieces = _PREFORMATTED_CELL.finditer(source, start, end) if is_preformatted else ()
    for low, high in (
        (piece.span() for piece in pieces) if is_preformatted else [seen_span(source, start, end)]
    ):
        line += is_preformatted and source.find("\n", start, low) >= 0
        start = high
        if text := visible_text(source[low:high]):
            yield Cell(low, low, high, high, text, holder, line)


def _bare_lines(texts: list[Cell]) -> Iterator[Element]:
    """A record may begin with text and no tag, so an element stands for the start of such a line."""
    firsts = [next(line) for _, line in groupby(texts, key=attrgetter("line"))]
    counts = Counter(cell.holder for cell in firsts)
    return (Element("", cell.start, cell.end, cell.holder) for cell in firsts if counts[cell.holder] > 2)


def _attribute_cells(source: str, start: int, end: int, holder: Element, line: int) -> Iterator[Cell]:
    for name, low, high in attribute_spans(source, start, end):
        if name in _DATA_ATTRIBUTES[holder.name]:
            text = attribute_text(source[low:high])
            if text and not (name in LINK_ATTRIBUTES and text.startswith(_NOT_AN_ADDRESS)):
                yield Cell(low, low, high, high, text, holder, line, name)


def _note_neighbours(texts: list[Cell], length: int) -> None:
    for index, cell in enumerate(texts):
        cell.earliest = texts[index - 1].end if index else 0
        cell.latest = texts[index + 1].start if index + 1 < len(texts) else length


@lru_cache(maxsize=4096)
def _names(tag: str) -> tuple[tuple[str, ...], str]:
    values = {found[1].lower(): found[found.lastindex or 1] for found in _NAMING.finditer(tag)}
    listed = " ".join(values.get(key, "") for key in ("itemprop", "data-testid", "class", "id", "role"))
    return tuple(dict.fromkeys(filter(None, map(lasting_name, listed.split()[:12])))), values.get(
        "itemprop", ""
    )
