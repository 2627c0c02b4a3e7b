"""Cut a page into the pieces that could be values. A slot is the pieces that fill one place of a template.

Discovery and repair both choose among slots. They differ in how they say what one place is.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from operator import attrgetter
from typing import Self, TypeAlias

from wrappers.html.classes import lasting_name
from wrappers.html.syntax import INLINE_TAGS, SPACE_ENTITY, Span, attribute_spans
from wrappers.html.tags import COMMENT_NAME
from wrappers.html.text import attribute_text, visible_text
from wrappers.html.tree import Tree

START = attrgetter("start")
LINK_ATTRIBUTES = ("href", "src", "data-src")

_NAMING = re.compile(r"\s(?i:itemprop|property|name|data-testid|class|id|role)\s*=")
_SEEN = re.compile(rf"(?>\s|{SPACE_ENTITY})*+(.*(?<!\s))", re.DOTALL)
_TRAILING_SPACE = re.compile(rf"(?:\s|{SPACE_ENTITY}){{1,200}}\Z")


@dataclass(eq=False, slots=True)
class Element:
    """An element of the tree, with what likens it to those of other pages. The page itself has no name."""

    name: str
    start: int
    end: int
    parent: Element | None = field(default=None, repr=False)
    classes: tuple[str, ...] = ()  # with its itemprop and the like, each as `lasting_name` gives it
    words: tuple[str, ...] = ()  # those, and its id and role
    itemprop: str = ""
    id: str = ""
    tag: int = -1  # its number in the tree
    rank: int = 0  # among its parent's children of its name, from 1
    is_closed: bool = False  # by a closing tag of its own
    block: Element = field(init=False, repr=False)  # itself, or for an inline element the block around it
    # What a comparison of several pages finds out:
    word: str = ""  # the one of `words` that the template shares most widely
    place: int = 0  # equal for elements with the same blocks around them
    box: Element | None = field(default=None, repr=False)  # the nearest ancestor that counts for `place`
    is_aside: bool = False

    def __post_init__(self) -> None:
        self.block = self.parent.block if self.parent and self.name in INLINE_TAGS else self

    @property
    def column(self) -> int:
        """Of a table cell, from 1; 0 for any other element."""
        return self.rank if self.name in ("td", "th") else 0

    def lineage(self, low: int = 0, most: int = 24) -> Iterator[Element]:
        """The element and its nearest ancestors that begin at or after `low`."""
        element: Element | None = self
        while element and element.start >= low and (most := most - 1) >= 0:
            yield element
            element = element.parent

    def within(self, *names: str, most: int) -> Element | None:
        """The nearest of the element and its ancestors, `most` in all, that has one of the names."""
        return next((one for one in self.lineage(most=most) if one.name in names), None)


_NOWHERE = Element("", 0, 0)


@dataclass(eq=False, slots=True)
class Piece:
    """A text, or a value in an attribute or a script. No other text stands from `earliest` to `latest`."""

    text: str
    start: int
    end: int
    holder: Element = _NOWHERE
    attribute: str = ""  # or the key in a script
    kind: int = 0  # equal for pieces in the same markup
    caption: str = ""  # the words before it
    section: str = ""  # the heading above it
    run: int = 0  # equal for pieces that look like the items of one list
    line: int = 0
    earliest: int = 0
    latest: int = 0
    loosest: int = 0  # `latest`, were a final comma or the like still part of it
    has_colon: bool = False
    is_constant: bool = False  # on all the pages
    weight: float = 0.0  # how much data it holds; 0 for the template's own text

    def reading(self, text: str) -> Piece:
        """The piece in the same place, with only a part of its text."""
        return Piece(
            text,
            self.start,
            self.end,
            self.holder,
            self.attribute,
            self.kind,
            self.caption,
            self.section,
            self.run,
        )

    def part(self, source: str, start: int, end: int) -> Self:
        """The piece narrowed to source[start:end]."""
        start, end = _seen_span(source, start, end)
        earliest = self.earliest if start == self.start else _seen_span(source, self.start, start)[1]
        latest = self.latest if end == self.end else _seen_span(source, end, self.end)[0]
        text = visible_text(source[start:end])
        return replace(self, earliest=earliest, start=start, end=end, latest=latest, text=text)

    def through(self, source: str, last: Piece) -> Self:
        """The piece widened to the end of a later one."""
        holder = next((one for one in self.holder.lineage() if one.end >= last.end), self.holder)
        text = visible_text(source[self.start : last.end])
        return replace(
            self, end=last.end, latest=last.latest, text=text, holder=holder, has_colon=last.has_colon
        )

    @property
    def is_seen(self) -> bool:
        return not self.attribute and self.holder.name != "title"

    @property
    def is_heading(self) -> bool:
        return not self.attribute and self.holder.within("h1", most=4) is not None

    @property
    def is_link(self) -> bool:
        return self.attribute in LINK_ATTRIBUTES


Slot: TypeAlias = Sequence[Sequence[Piece]]  # for each page or record, its pieces in their order


def read_page(tree: Tree) -> Iterator[tuple[Element | Piece, int]]:
    """The elements and the texts of a page in their order, each with how many block tags it follows."""
    source, line = tree.text, 0
    elements, ranks = {-1: Element("", 0, len(source))}, Counter[tuple[int, str]]()
    for tag, name in enumerate([*tree.names, COMMENT_NAME]):
        start, end = tree.text_before(tag)
        if start < end and not source[start:end].isspace():
            start, end = _seen_span(source, start, end)
            if text := visible_text(source[start:end]):
                yield Piece(text, start, end, elements[tree.holder(tag)], earliest=start, latest=end), line
        if name == COMMENT_NAME:
            continue
        line += name not in INLINE_TAGS
        if not tree.closing[tag]:
            parent, start = tree.parent(tag), tree.starts[tag]
            ranks[sort := (parent, "td" if name == "th" else name)] += 1
            names = _names(name, source[start : tree.ends[tag]])
            elements[tag] = Element(
                name,
                start,
                tree.outer_end(tag),
                elements[parent],
                *names,
                tag,
                ranks[sort],
                tree.is_closed(tag),
            )
            yield elements[tag], line


def attribute_pieces(tree: Tree, element: Element) -> Iterator[Piece]:
    """The values of an element's attributes, but for empty ones."""
    for name, start, end in attribute_spans(tree.text, element.start, tree.ends[element.tag]):
        if text := attribute_text(tree.text[start:end]):
            yield Piece(text, start, end, element, name, earliest=start, latest=end)


def _seen_span(source: str, start: int, end: int) -> Span:
    """The span without the white space at its edges."""
    seen = _SEEN.match(source, start, end)
    if seen is None or seen.start(1) == seen.end(1):
        return end, end
    start, end = seen.span(1)
    padding = source[end - 1] == ";" and _TRAILING_SPACE.search(source, max(start, end - 200), end)
    return start, padding.start() if padding else end


@lru_cache(maxsize=4096)
def _names(name: str, tag: str) -> tuple[tuple[str, ...], tuple[str, ...], str, str]:
    """An element's `classes`, `words`, `itemprop` and `id`, from its opening tag."""
    spans = attribute_spans(tag, 0, len(tag)) if _NAMING.search(tag) else ()
    values = {key: tag[start:end] for key, start, end in spans}

    def lasting(*keys: str) -> tuple[str, ...]:
        listed = " ".join([values[key] for key in keys if key in values]).split()[:12]
        return tuple(dict.fromkeys(filter(None, map(lasting_name, listed))))

    keys = "itemprop", "property", "name" if name == "meta" else "", "data-testid", "class"
    return lasting(*keys), lasting(*keys, "id", "role"), values.get("itemprop", ""), values.get("id", "")
