"""Cut a page into the pieces that could be values, each with the slots of the template that it fills."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from wrappers.html.captions import as_caption
from wrappers.html.classes import lasting_name
from wrappers.html.links import absolute_links, base_url
from wrappers.html.scripts import STRING, script_text
from wrappers.html.syntax import attribute_spans
from wrappers.html.text import attribute_text, plain_text, visible_text
from wrappers.induction.document import COMMENT_NAME, Document
from wrappers.pages import Page

_LONGEST = 20_000
_DEEPEST = 200
_UNSEEN = frozenset({"script", "style", "svg", "path", "head", "html", "body", "option", "select"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"})
_LINKS = frozenset({"href", "src", "data-src"})
_NOT_VALUES = frozenset({"style", "d", "srcset", "sizes", "width", "height", "type", "rel", "target"})
_JSON_TOKEN = re.compile(rf"({STRING})(\s*:)?|([\[{{])|([]}}])|(?<![\w.])(-?\d[\d.]*+)(?=\s*[,}}\]])")
_JSON_START = re.compile(r"""\s*(?:(?:var |window\.)[\w.$]+\s*=\s*)?[\[{]""")
_LINE = re.compile(r"\S[^\n]*")


class Piece(NamedTuple):
    value: str
    start: int
    section: str = ""  # the heading above it
    caption: str = ""  # the text before it
    kin: int = 0  # shared by the pieces that stand in the same markup
    is_seen: bool = True
    run: int = 0  # shared by the pieces that look like the items of one list


@dataclass(slots=True)
class _Element:
    name: str = ""
    start: int = 0
    labels: tuple[str, ...] = ()  # its own name and classes, then its nearest ancestors'
    ranks: tuple[int, ...] = ()  # its place among its siblings, then its nearest ancestors'
    path: int = 0
    tags: int = 0
    scope: Hashable = ""  # the way to it from the nearest ancestor that has an id
    named: str = ""  # the nearest ancestor that has a class
    classes: tuple[str, ...] = ()
    section: str = ""
    caption: str = ""
    column: tuple[int, int] = (0, 0)  # the number of the table that it is in, and of its cell in the row
    is_in_first_row: bool = False
    children: Counter[str] = field(default_factory=Counter)
    texts: list[Piece] = field(default_factory=list)


class Outline:
    """`slots` has the pieces of one page, in their order, under each way of describing where they stand."""

    def __init__(self, page: Page, with_attributes: bool) -> None:
        self.page, self.document = page, Document(page)
        self.slots: dict[Hashable, list[Piece]] = {}
        self.crowds = Counter[tuple[int, str | None]]()
        self.runs = Counter[int]()
        self._with_attributes = with_attributes
        self._section = self._caption = ""
        self._column_headings: dict[tuple[int, int], str] = {}
        self._brackets: dict[int, tuple[int, ...]] = {}
        self._base, self._tables, self._rows = base_url(page), 0, 0
        if page.plain and not self.document.is_json:
            self._read_lines()
        else:
            self._read_elements()
        for start, end in self.document.scripts:
            if _JSON_START.match(page.text, start, end):
                self._read_json(start, end)
        for pieces in self.slots.values():
            pieces.sort(key=lambda piece: piece.start)

    def ancestry(self, position: int) -> tuple[int, ...]:
        """What is open at a position, outermost first: elements, or the brackets of a script."""
        return self._brackets.get(position) or tuple(self.document.ancestors(position))[::-1]

    def _add(self, piece: Piece, *keys: Hashable) -> None:
        self.crowds.update([(piece.kin, None), (piece.kin, piece.caption)])
        self.runs[piece.run] += bool(piece.run)
        for key in keys:
            self.slots.setdefault(key, []).append(piece)

    def _read_lines(self) -> None:
        for number, line in enumerate(_LINE.finditer(self.page.text)):
            self._add(Piece(plain_text(line[0]), line.start(), kin=number), number, ("after", self._caption))
            caption, _, rest = line[0].partition(": ")
            if rest.strip():
                piece = Piece(plain_text(rest), line.end() - len(rest), "", as_caption(caption), number)
                self._add(piece, piece.caption)
            self._caption = as_caption(line[0])

    def _read_elements(self) -> None:
        document, text = self.document, self.page.text
        stack = [(-1, _Element())]
        for tag, name in enumerate(document.names):
            low, high = document.text_before(tag)
            if high > low and (words := visible_text(text[low:high])):
                stack[-1][1].texts.append(Piece(words, low, self._section, self._caption))
                self._caption = as_caption(words) or self._caption * (not any(map(str.isalnum, words)))
            around = document.ancestors(document.ends[tag])
            innermost = next(around, -1)
            parent = next(around, -1) if innermost == tag else innermost
            while stack[-1][0] > parent:
                self._close(stack.pop()[1], document.starts[tag])
            if not document.closing[tag] and name != COMMENT_NAME and len(stack) < _DEEPEST:
                element = self._open(tag, stack[-1][1])
                if innermost == tag:
                    stack.append((tag, element))
        while len(stack) > 1:
            self._close(stack.pop()[1], len(text))

    def _open(self, tag: int, parent: _Element) -> _Element:
        name, attributes = self.document.names[tag], self.document.attributes(tag)
        classes = list(filter(None, map(lasting_name, attributes.get("class", "").split())))
        keys = ("itemprop", "property", "data-testid", "name" if name == "meta" else "")
        classes += [f"={attributes[key]}" for key in keys if key in attributes]
        label = ".".join([name, *classes])
        parent.children[name] += 1
        self._tables, self._rows = (
            (self._tables + 1, 0) if name == "table" else (self._tables, self._rows + (name == "tr"))
        )
        element = _Element(
            name,
            self.document.ends[tag],
            (label, *parent.labels[:3]),
            (parent.children[name], *parent.ranks[:3]),
            hash((parent.path, label)),
            hash((parent.tags, name)),
            attributes.get("id") or hash((parent.scope, name)),
            parent.labels[0] if parent.classes else parent.named,
            tuple(classes),
            self._section,
            self._caption,
            (self._tables, parent.children[name]) if name in ("td", "th") else parent.column,
            self._rows == 1,
        )
        if self._with_attributes or name == "meta":
            self._read_attributes(tag, element)
        return element

    def _read_attributes(self, tag: int, element: _Element) -> None:
        text = self.page.text
        for name, start, end in attribute_spans(text, self.document.starts[tag], self.document.ends[tag]):
            if name not in _NOT_VALUES and (value := attribute_text(text[start:end])):
                if name in _LINKS:
                    [value] = absolute_links([value], self._base)
                piece = Piece(
                    value, start, element.section, element.caption, hash((element.path, name)), False
                )
                self._add(piece, *((name, key) for key in _keys(element)))

    def _close(self, element: _Element, end: int) -> None:
        if element.name in _UNSEEN:
            return
        if element.children:
            for rank, piece in enumerate(element.texts):
                places = [
                    element.labels[:2],
                    (element.path, rank),
                    (element.section, element.labels[:2], rank),
                ]
                places += [(element.path, rank, element.ranks[0]), (piece.caption, element.name)]
                self._add(piece._replace(kin=element.path + 1), *(("text", place) for place in places))
        if end - element.start > _LONGEST:
            return
        if value := visible_text(self.page.text[element.start : end]):
            start = element.texts[0].start if element.texts and not element.children else element.start
            is_seen = element.name != "title"
            run = hash((element.tags, element.labels[0], element.column, element.section))
            piece = Piece(value, start, element.section, element.caption, element.path, is_seen, run)
            heading = self._column_headings.get(element.column)
            under = [("under", heading, element.name), ("under", heading, element.tags)] if heading else []
            self._add(piece, *_keys(element), *under)
            if element.name == "th" and element.is_in_first_row:
                self._column_headings[element.column] = value
            if element.name in _HEADINGS and not (element.column[0] and element.labels[1].startswith("th")):
                self._section = as_caption(value)

    def _read_json(self, start: int, end: int) -> None:
        text, key = self.page.text, ""
        names: list[str] = []
        brackets: list[int] = []
        for token in _JSON_TOKEN.finditer(text, start, end):
            if token[2]:
                key = token[1][1:-1]
            elif token[3]:
                names.append(key)
                brackets.append(token.start())
                key = ""
                if len(names) > _DEEPEST:
                    return
            elif token[4]:
                del names[-1:], brackets[-1:]
                key = ""
            elif value := script_text(token[1][1:-1]) if token[1] else token[5]:
                path = tuple(filter(None, [*names, key])) or ("",)
                at = token.start() + bool(token[1])
                self._brackets[at] = tuple(brackets)
                piece = Piece(value, at, ".".join(path[-2:-1]), path[-1], hash(path), False)
                self._add(piece, ("json", path), ("json end", path[-2:]))


def _keys(element: _Element) -> Iterator[Hashable]:
    """From loose to strict: the redesign has not said which of these its template holds to."""
    labels = element.labels
    yield from {labels[:1], labels[:2], labels, element.path, ("tags", element.tags)}
    yield from (("class", word) for word in dict.fromkeys(element.classes[:6]))
    yield "in", element.named, element.name
    yield "scope", element.scope
    yield "scope", element.scope, element.ranks[0]
    yield "caption", element.caption, element.name
    yield "caption", element.caption, element.tags
    yield "section", element.section, element.tags
    yield "section", element.section, labels[:2]
    yield "section", element.section, element.tags, element.ranks[0]
    if element.column[0]:
        yield "column", element.column, element.name
        yield "column", element.column, element.tags
        yield "column", element.column, element.name, element.is_in_first_row
    yield "ranks", element.tags, element.ranks[:2]
    for level, rank in enumerate(element.ranks):
        yield "rank", element.path, level, rank
