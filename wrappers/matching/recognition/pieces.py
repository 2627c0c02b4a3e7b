"""Put each piece of a page into every slot that it may fill, since a new template is unknown."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import inf

from wrappers.html.captions import as_caption
from wrappers.html.links import absolute_links, base_url
from wrappers.html.scripts import scalars, script_text
from wrappers.html.slots import Element, Piece, attribute_pieces, read_page
from wrappers.html.text import plain_text, visible_text
from wrappers.induction.document import Document
from wrappers.matching.recognition.prose import prose_of
from wrappers.pages import Page

_LONGEST, _LARGE = 20_000, 3000
_DEEPEST = 200
_UNSEEN = frozenset({"script", "style", "svg", "path", "head", "html", "body", "option", "select"})
_LAST_RANK = 24  # of siblings; later ones are items of a list, and no template counts that far
_ITEMS = frozenset("tr li div article section figure details a option dt dd item entry".split())
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"})
_NOT_VALUES = frozenset({"style", "d", "srcset", "sizes", "width", "height", "type", "rel", "target"})
_JSON_START = re.compile(r"""\s*(?:(?:var |window\.)[\w.$]+\s*=\s*)?[\[{]""")
_CELL = re.compile(r"\S++(?> \S++)*+")
_LINE = re.compile(r"\S[^\n]*")


@dataclass(slots=True)
class _Place:
    """Ways to say where an element stands."""

    labels: tuple[str, ...] = ()  # its own name and classes, then its nearest ancestors'
    ranks: tuple[int, ...] = ()  # its place among its siblings, then its nearest ancestors'
    path: int = 0
    tags: int = 0
    scope: Hashable = ""  # the way to it from the nearest ancestor that has an id
    named: str = ""  # the nearest of it and its ancestors that has a class
    cell: tuple[int, int] = (0, 0)  # the number of the table that it is in, and of its cell in the row
    depth: int = 0
    article: bool = False  # whether it is in one
    texts: int = 0  # how many of its own have been read


class PageSlots:
    """`slots` has the pieces of one page, in their order, under each way of describing where they stand."""

    def __init__(
        self, page: Page, with_attributes: bool, others: Sequence[Page] = (), most: float = inf
    ) -> None:
        """Two things are passed over: a menu, which is a large element that all the `others` have too, to
        the letter; and the rest of a run of elements, after the first `most`.
        """
        self._others, self._most = [other.text for other in others if other is not page][:3], most
        self.gaps: list[int] = []  # where runs were cut short
        self.page, self.document = page, Document(page)
        self.slots: dict[Hashable, list[Piece]] = {}
        self.prose: dict[Hashable, list[Piece]] = {}  # likewise, runs of paragraphs
        self.crowds = Counter[tuple[int, str | None]]()
        self.runs = Counter[int]()
        self.elements: list[Element] = []
        self.texts: list[Piece] = []
        self.pieces: list[Piece] = []
        self.wholes: dict[Element, Piece] = {}  # the text of each element
        self.keys: dict[int, tuple[str, ...]] = {}  # that lead to each value of a script, by its start
        self._with_attributes = with_attributes
        self._section = self._caption = ""
        self._heading = 0, ""  # the last one, and where its section begins
        self._column_heads: dict[tuple[int, int], Piece] = {}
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
        self.crowds.update([(piece.kind, None), (piece.kind, piece.caption)])
        self.pieces.append(piece)
        self.runs[piece.run] += bool(piece.run)
        for key in keys:
            self.slots.setdefault(key, []).append(piece)

    def _read_lines(self) -> None:
        for number, line in enumerate(_LINE.finditer(self.page.text)):
            self._add(Piece(plain_text(line[0]), *line.span(), kind=number), number, ("after", self._caption))
            words, _, rest = line[0].partition(": ")
            if rest.strip():
                start, caption = line.end() - len(rest), as_caption(words)
                self._add(Piece(plain_text(rest), start, line.end(), kind=number, caption=caption), caption)
            self._caption = as_caption(line[0])

    def _read_elements(self) -> None:
        places: dict[int, _Place] = defaultdict(_Place)
        passed_over, alike = 0, Counter[Hashable]()
        for found, _ in read_page(self.document):
            if found.start < passed_over:
                continue
            if isinstance(found, Element) and self._is_furniture(found):
                passed_over = found.end
                continue
            if isinstance(found, Element) and found.name in _ITEMS:
                alike[sort := (found.parent, found.name, found.classes)] += 1
                if alike[sort] > self._most:
                    self.gaps.append(found.start)
                    passed_over = found.end
                    continue
            if found.start >= self._heading[0]:
                self._section = self._heading[1]
            if isinstance(found, Piece):
                self.texts.append(found)
                self._read_text(found, places[found.holder.tag])
            elif found.parent:
                self.elements.append(found)
                outer = places[found.parent.tag]
                places[found.tag] = place = self._place(found, outer)
                if place.depth < _DEEPEST:
                    self._read_element(found, place, list(self._keys(found, place, outer)))

    def _is_furniture(self, element: Element) -> bool:
        if element.end - element.start < _LARGE or not self._others:
            return False
        markup = self.page.text[element.start : element.end]
        return all(markup in text for text in self._others)

    def _place(self, element: Element, outer: _Place) -> _Place:
        name, label = element.name, ".".join([element.name, *element.classes])
        self._tables += name == "table"
        self._rows = 0 if name == "table" else self._rows + (name == "tr")
        return _Place(
            (label, *outer.labels[:3]),
            (element.rank, *outer.ranks[:3]),
            hash((outer.path, label)),
            hash((outer.tags, name)),
            element.id or hash((outer.scope, name)),
            label if element.classes else outer.named,
            (self._tables, element.column) if element.column else outer.cell,
            outer.depth + 1,
            outer.article or name == "article",
        )

    def _keys(self, element: Element, place: _Place, outer: _Place) -> Iterator[Hashable]:
        """The slots of an element, from loose to strict: nothing says which of them the template holds to."""
        name, labels, tags = element.name, place.labels, place.tags
        yield from dict.fromkeys((labels[:1], labels[:2], labels, place.path, ("tags", tags)))
        yield from (("class", word) for word in element.classes[:6])
        yield "in", outer.named, name
        if outer.article and element.parent:  # a featured one has other classes than the rest
            yield "article", element.parent.name, name
        yield "scope", place.scope
        yield "caption", self._caption, name
        yield "caption", self._caption, tags
        yield "section", self._section, tags
        yield "section", self._section, labels[:2]
        if place.cell[0]:
            yield "column", place.cell, name
            yield "column", place.cell, tags
            yield "column", place.cell, name, self._rows == 1
        if element.rank <= _LAST_RANK:
            yield "scope", place.scope, element.rank
            yield "section", self._section, tags, element.rank
        if max(place.ranks[:2]) <= _LAST_RANK:
            yield "ranks", tags, place.ranks[:2]
        yield from (("rank", place.path, *pair) for pair in enumerate(place.ranks) if pair[1] <= _LAST_RANK)

    def _read_text(self, piece: Piece, place: _Place) -> None:
        """A text that shares its element with others is a piece by itself too."""
        holder, rank = piece.holder, place.texts
        place.texts += 1
        if holder.parent and holder.name not in _UNSEEN and self.document.children(holder.tag):
            piece.kind, piece.caption, piece.section = place.path + 1, self._caption, self._section
            keys = [place.labels[:2], (place.path, rank), (self._section, place.labels[:2], rank)]
            keys += [(place.path, rank, min(holder.rank, _LAST_RANK)), (self._caption, holder.name)]
            self._add(piece, *(("text", key) for key in keys))
        if holder.name == "pre":
            self._read_cells(piece, place)
        if any(map(str.isalnum, piece.text)):
            self._caption = as_caption(piece.text)

    def _read_cells(self, text: Piece, place: _Place) -> None:
        """In fixed-width text, runs of spaces part the columns."""
        for line in _LINE.finditer(self.page.text, text.start, text.end):
            cells = list(_CELL.finditer(self.page.text, *line.span()))
            for column, cell in enumerate(cells if len(cells) > 1 else ()):
                piece = Piece(
                    visible_text(cell[0]), *cell.span(), text.holder, kind=hash((place.path, column))
                )
                if piece.text:
                    self._add(piece, ("cell", place.path, column), ("cell", place.path, column - len(cells)))

    def _read_element(self, element: Element, place: _Place, keys: list[Hashable]) -> None:
        """Its attributes and its whole text are pieces."""
        document, name = self.document, element.name
        for piece in attribute_pieces(document, element) if self._with_attributes or name == "meta" else ():
            if piece.attribute not in _NOT_VALUES:
                [piece.text] = absolute_links([piece.text], self._base) if piece.is_link else [piece.text]
                piece.kind = hash((place.path, piece.attribute))
                piece.caption, piece.section = self._caption, self._section
                piece.run = piece.kind if name == "meta" and element.classes else 0
                self._add(piece, *((piece.attribute, key) for key in keys))
        start, end = document.ends[element.tag], document.content_end(element.tag)
        if name in _UNSEEN or end - start > _LONGEST or not (text := visible_text(document.text[start:end])):
            return
        run = hash((place.tags, place.labels[0], place.cell, self._section))
        piece = Piece(text, start, end, element, "", place.path, self._caption, self._section, run)
        self.wholes[element] = piece
        head = self._column_heads.get(place.cell)
        under = [("under", head.text, one) for one in (name, place.tags)] if head and head.end < start else []
        self._add(piece, *keys, *under)
        if prose := prose_of(document, piece):
            for key in keys:
                self.prose.setdefault(key, []).append(prose)
        if name == "th" and self._rows == 1:
            self._column_heads[place.cell] = piece
        if name in _HEADINGS and not (place.cell[0] and place.labels[1].startswith("th")):
            self._heading = end, as_caption(text)

    def _read_json(self, start: int, end: int) -> None:
        for (at, stop), keys, brackets in scalars(self.page.text, start, end):
            if value := script_text(self.page.text[at:stop]):
                path = self.keys[at] = keys or ("",)
                self._brackets[at] = brackets
                piece = Piece(
                    value,
                    at,
                    at,
                    attribute="json",
                    kind=hash(path),
                    caption=path[-1],
                    section=".".join(path[-2:-1]),
                )
                self._add(piece, ("json", path), ("json end", path[-2:]))
