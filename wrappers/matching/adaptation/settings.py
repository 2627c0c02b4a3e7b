"""Where a piece stands on its page, as far as that says what it is: its caption, its markup, its item."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import exp
from typing import NamedTuple

from wrappers.html.captions import CAPTION_CLASSES, COLONS, column_heading
from wrappers.html.slots import START, Element, Piece
from wrappers.html.surroundings import as_echo, echoes_of
from wrappers.html.text import hidden_spans
from wrappers.matching.asides import set_aside
from wrappers.matching.outline import Stretch, link_texts
from wrappers.matching.recognition.pieces import PageSlots
from wrappers.profile.neighbourhood import HEADINGS
from wrappers.text.words import terms_of, words_of

_DECLARATION = re.compile(r"""(?:"@type"\s*:\s*\[?|itemtype=|og:type["']?\s+content=)\s*["']?([\w:/.]+)""")
_TIGHT = 700  # characters of markup around a value, in an element whose name is still the value's
_FADING = (1.0, 0.9, 0.75, 0.6, 0.5)  # the worth of the names of an element and of its ancestors
_NEAR = 40  # texts from the main heading
_CAPTION_TAGS = ("th", "dt", "label", "b", "strong", "h2", "h3", "h4", "h5", "h6")
_NAMING_TAGS = {"time": "datetime", "address": "address"}
_PLAIN_KEYS = frozenset("name value text label amount raw rendered formatted url".split())
_WRAPPING_KEYS = ("@graph", "mainEntity", "@value", "hasVariant")
# Items that most pages carry besides their own, and how far each still speaks of the page.
_SIDE_ITEMS = {
    **dict.fromkeys("website breadcrumblist listitem breadcrumb imageobject videoobject brand".split(), 0.0),
    **dict.fromkeys("sitenavigationelement wpheader wpfooter comment review itemlist".split(), 0.0),
    **dict.fromkeys(("organization", "person", "webpage", "store", "localbusiness"), 0.5),
}


class Caption(NamedTuple):
    text: str
    is_marked: bool  # by a colon, by its tag or by its class


class Name(NamedTuple):
    text: str
    worth: float
    uses: int  # how many values of the page have it


class Settings:
    """Reads the settings of one page's pieces."""

    def __init__(self, outline: PageSlots) -> None:
        self.outline, self._document, self._texts = outline, outline.document, outline.texts
        self._uses = Counter((element.name, element.words) for element in outline.elements)
        link_texts(self._texts, len(outline.page.text))
        for piece in self._texts:
            piece.weight = min(len(piece.text), 150) ** 0.5
        set_aside(Stretch(outline.document, 0, len(outline.page.text), outline.elements, self._texts))
        self._captions: dict[int, Caption] = {}
        self._named: dict[Hashable, list[Name]] = {}

    def caption(self, piece: Piece) -> Caption:
        """The words before a piece. A link, or a text that stands far off, is no caption."""
        if piece.has_colon or piece.attribute not in ("", "href", "datetime"):
            return Caption(piece.caption, True) if piece.has_colon else Caption("", False)
        if piece.start not in self._captions:
            self._captions[piece.start] = self._words_before(piece)
        return self._captions[piece.start]

    def _words_before(self, piece: Piece) -> Caption:
        number = bisect_left(self._texts, piece.start, key=START)
        near = self._texts[max(0, number - 3) : number][::-1]
        before = next((one for one in near if any(map(str.isalnum, one.text))), None)
        if not before or len(before.text) > 60 or piece.start - before.end > _TIGHT:
            return Caption("", False)
        if before.text.endswith(COLONS) or near[0].text in COLONS or piece.start > near[0].end + _TIGHT:
            return Caption(before.text, True)
        if (link := before.holder.within("a", "option", "button", most=2)) and link.end <= piece.start:
            return Caption("", False)
        around = [one for one in before.holder.lineage(most=3) if one.end <= piece.start]
        is_marked = any(
            one.name in _CAPTION_TAGS or not CAPTION_CLASSES.isdisjoint(words_of(" ".join(one.words)))
            for one in around
        )
        return Caption(before.text, is_marked or any(one.column == 1 for one in around))

    def column_heading(self, piece: Piece, in_list: bool) -> str:
        is_in_cell = piece.holder.within("td", "th", most=6)
        return column_heading(self._document.text, piece.start, in_list) if is_in_cell else ""

    def link_text(self, piece: Piece) -> str:
        number = bisect_left(self._texts, piece.start, key=START)
        inside = [one.text for one in self._texts[number : number + 1] if one.start < piece.holder.end]
        return inside[0] if inside and piece.is_link else ""

    def is_headline(self, piece: Piece) -> bool:
        """Whether a piece is the text or the address of a heading that is a link, as a teaser's is."""
        holder, names = piece.holder, self._document.names
        inner = names[holder.tag + 1 : min(holder.tag + 8, self._document.tag_after(holder.end))]
        around = {*(one.name for one in holder.lineage(most=4)), *inner}
        return (
            (piece.is_seen or piece.attribute == "href") and "a" in around and not around.isdisjoint(HEADINGS)
        )

    def folder(self, piece: Piece) -> str:
        """The last folder of the address that a text links to, such as `tags` of /tags/travel/."""
        link = piece.holder.within("a", most=3) if piece.is_seen else None
        folders = (
            self._document.attributes(link.tag).get("href", "").rstrip("/").split("/")[:-1] if link else []
        )
        return folders[-1] if folders and "." not in folders[-1] else ""

    def names(self, cell: Sequence[Piece]) -> list[Name]:
        """What the markup calls some values: their classes, ids and attributes, or their keys in a script."""
        if (key := (cell[0].start, cell[0].kind, cell[-1].end)) not in self._named:
            self._named[key] = [name for name in self._names(cell) if name.text]
        return self._named[key]

    def _names(self, cell: Sequence[Piece]) -> Iterator[Name]:
        piece, crowd = cell[0], len(self._values_by_kind[cell[0].kind])
        if piece.attribute == "json":
            *outer, key = self.outline.keys[piece.start][-2:]
            is_plain = bool(outer) and key in _PLAIN_KEYS
            yield Name(key, 0.7 if is_plain else 1.0, crowd)
            yield from (Name(one, 0.9 if is_plain else 0.3, crowd) for one in outer)
        elif piece.attribute.startswith("data-") and not piece.is_link:
            yield Name(piece.attribute.removeprefix("data-"), 0.9, crowd)
        else:
            span = max(cell[-1].end - piece.start, 0) + _TIGHT * min(len(cell), 3)
            for element, worth in zip(piece.holder.lineage(), _FADING, strict=False):
                if element.end - element.start > span or (piece.attribute == "content" and worth < 1):
                    break
                uses = min(crowd, self._uses[element.name, element.words])
                yield from (Name(text, worth, uses) for text in self._names_of(element))

    def _names_of(self, element: Element) -> Iterator[str]:
        yield from element.words
        if element.name in ("a", "input"):
            attributes = self._document.attributes(element.tag)
            yield attributes.get("rel" if element.name == "a" else "name", "")
            yield "tel" if attributes.get("href", "").startswith("tel:") else ""
        yield _NAMING_TAGS.get(element.name, "")

    def properties(self, piece: Piece) -> tuple[list[str], float]:
        """A piece's paths in the structured data, and how far their item is the page's own."""
        if piece.attribute == "json":
            kinds = (self._types.get(bracket) for bracket in self.outline.ancestry(piece.start))
            kind = next(filter(None, kinds), None)
            keys = self.outline.keys[piece.start]
            path = ".".join(key for key in keys if key not in _WRAPPING_KEYS)
            return ([path], 1.0 if "mainEntity" in keys else _SIDE_ITEMS.get(kind, 1.0)) if kind else ([], 0)
        holder = piece.holder
        if holder.name == "meta" and not holder.itemprop:
            attributes = self._document.attributes(holder.tag)
            return [attributes.get("property") or attributes.get("name", "")], 0.75
        if not holder.itemprop or piece.attribute.startswith("data-"):
            return [], 0
        if (
            piece.is_seen
            and self._document.children(holder.tag)
            and "content" in self._document.attributes(holder.tag)
        ):
            return [], 0
        paths, worth = self._microdata(holder)
        return paths, worth / 2 if self._is_item(holder) else worth

    def _is_item(self, element: Element) -> bool:
        return "itemtype" in self._document.attributes(element.tag)

    def _microdata(self, holder: Element) -> tuple[list[str], float]:
        outer, kind = "", ""
        for element in islice(holder.lineage(most=60), 1, None):
            if element.tag >= 0 and self._is_item(element):
                kind = _kind(self._document.attributes(element.tag)["itemtype"])
                if not element.itemprop or element.itemprop.startswith("mainEntity"):
                    break
                outer, kind = f"{element.itemprop}.{outer}", ""
        return [outer + name for name in holder.itemprop.split()], _SIDE_ITEMS.get(kind, 1.0)

    def crowd(self, piece: Piece) -> int:
        """How many different values of the page stand in the same markup."""
        return len(self._values_by_kind[piece.kind])

    def extent(self, piece: Piece) -> tuple[int, bool]:
        """Over how many blocks a text runs, and whether it runs on into another caption."""
        first = bisect_left(self._texts, piece.start, key=START)
        inside = [
            one for one in self._texts[first : first + 12] if one.end <= piece.end and one.text in piece.text
        ]
        return len({one.holder.block for one in inside}), any(
            one.text.endswith(COLONS) for one in inside[:-1]
        )

    def nearness(self, piece: Piece) -> float:
        """From 1 at the main heading to 0 far from it."""
        if self._heading is None:
            return 0.5
        distance = bisect_left(self._texts, piece.start, key=START) - self._heading
        return exp(-max(distance, -2 * distance) / _NEAR)

    def is_hidden(self, piece: Piece) -> bool:
        number = bisect_left(self._hidden, (piece.start,)) - 1
        return number >= 0 and piece.start < self._hidden[number][1]

    def shows(self, value: str) -> bool:
        """Whether the page's text has these words."""
        return as_echo(value[:200]).rstrip()[:80] + (" " if len(value) < 80 else "") in self._shown

    def echo(self, value: str, place: str) -> float:
        """The share of the page's title or address that repeats a value."""
        echo, whole = as_echo(value), self._echoes.get(place, "")
        return len(echo) / len(whole) if len(echo) > 3 and echo in whole else 0.0

    @cached_property
    def _types(self) -> dict[int, str]:
        """The type of each object of JSON-LD, by its start."""
        pieces = (piece for piece in self.outline.pieces if piece.attribute == "json")
        return {
            bracket: _kind(piece.text)
            for piece in pieces
            if piece.caption == "@type"
            for bracket in [
                one for one in self.outline.ancestry(piece.start) if self._document.text[one] == "{"
            ][-1:]
        }

    @cached_property
    def _values_by_kind(self) -> dict[int, set[str]]:
        found = defaultdict(set)
        for piece in self.outline.pieces:
            found[piece.kind].add(piece.text)
        return found

    @cached_property
    def _heading(self) -> int | None:
        """The number of the main heading's first text: of several, the one that is most of the title."""
        numbers = [number for number, piece in enumerate(self._texts) if piece.is_heading]
        return max(numbers, key=lambda number: self.echo(self._texts[number].text, "title"), default=None)

    @cached_property
    def _hidden(self) -> list[tuple[int, int]]:
        return list(hidden_spans(self._document.text))

    @cached_property
    def _shown(self) -> str:
        return f" {' '.join(terms_of(' '.join(piece.text for piece in self._texts)))} "

    @cached_property
    def _echoes(self) -> dict[str, str]:
        return echoes_of(self.outline.page)


def declared_kinds(text: str) -> set[str]:
    """The schema.org and Open Graph types that a page's source declares."""
    return {_kind(found[1]) for found in _DECLARATION.finditer(text)}


def _kind(address: str) -> str:
    return address.strip().rpartition("/")[2].lower()
