"""Find every place where a label stands on its page: in text, in an attribute, or in a script."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from html import unescape
from itertools import accumulate
from urllib.parse import unquote

from rapidfuzz import fuzz, process

from wrappers.induction.document import COMMENT_NAME, Document
from wrappers.induction.spellings import Spellings, is_rewritable
from wrappers.markup import ENTITY, TAG, attribute_spans
from wrappers.rules.scripts import STRING, Span
from wrappers.tokens import is_unspaced
from wrappers.values import Decoder, absolute_links, attribute_text, base_url, fold, plain_text, script_text

_MOST_HITS = 100_000  # of one label on one page
_CHUNK = re.compile(r"(?s:.{1,300})\S*")
_SCRIPT_VALUE = re.compile(rf"({STRING})(?!\s*:)|{STRING}|(?<![\w.])(-?\d[\d.]*+|true|false)\b")
_UNIT = re.compile(rf"(?:\\u[dD][89abAB]..)?\\u....|\\.|{ENTITY}|{TAG}|<!\[CDATA\[|]]>|.", re.DOTALL)
_CDATA_SIGN = re.compile(r"<!\[CDATA\[|]]>")
_LINK_ATTRIBUTE = re.compile(r"href|src|action|poster|url|link|original|lazy")
_LINK = re.compile(r"https?://|\.{0,2}/|\?")
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d")
_FINAL_SIGNS = tuple(":;,.|")
_SEPARATOR = "\0"


class Medium(Enum):
    TEXT = auto()
    ATTRIBUTE = auto()
    SCRIPT = auto()


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A rule is right if it starts from `earliest` to `start`, and ends from `end` to `latest`."""

    earliest: int
    start: int
    end: int
    latest: int
    medium: Medium = Medium.TEXT
    holder: Span = (0, 0)  # the attribute's value or the script's string
    cost: float = 0.0  # of believing that the user meant this place
    is_link: bool = False
    loosest: int = 0  # `latest`, were a final colon or the like taken for part of the value

    def admits(self, end: int) -> bool:
        return self.end <= end <= max(self.latest, self.loosest)


def _page_text(raw: str) -> str:
    return unescape(_CDATA_SIGN.sub("", raw))


class _Index:
    """Pieces of a page, decoded and folded into one string that can be searched."""

    def __init__(self, text: str, spans: list[Span], decode: Decoder, medium: Medium) -> None:
        self._text, self._decode, self._medium = text, decode, medium
        raws = [text[start:end] for start, end in spans]
        pieces = fold(decode(_SEPARATOR.join(raws))).split(_SEPARATOR)
        if len(pieces) != len(raws):
            pieces = [fold(decode(raw)) for raw in raws]
        self.spans = [span for span, piece in zip(spans, pieces, strict=True) if piece]
        joint = "" if medium is Medium.TEXT else _SEPARATOR  # only text runs on across tags
        pieces = [piece + joint for piece in pieces if piece]
        self._offsets = list(accumulate(map(len, pieces), initial=0))
        self._folded = "".join(pieces)
        self._maps: dict[int, list[Span]] = {}

    @cached_property
    def pieces(self) -> list[str]:
        return [plain_text(self._decode(self._text[start:end])) for start, end in self.spans]

    def find(self, value: str, whole_only: bool = False) -> Iterator[Occurrence]:
        needle, at = fold(value), -1
        for _ in range(_MOST_HITS if needle else 0):
            if (at := self._folded.find(needle, at + 1)) < 0:
                return
            after = at + len(needle)
            first, last = bisect_right(self._offsets, at) - 1, bisect_right(self._offsets, after - 1) - 1
            opens = at == self._offsets[first]
            closes = after == self._offsets[last + 1] - (self._medium is not Medium.TEXT)
            if (opens and closes) or not whole_only:
                yield from self._occurrence(value, at, after, first, last, opens, closes)

    def _occurrence(
        self, value: str, at: int, after: int, first: int, last: int, opens: bool, closes: bool
    ) -> Iterator[Occurrence]:
        text = self._text
        start = self._first_character(first) if opens else self._source(first, at)[0]
        end = self._last_character(last) if closes else self._source(last, after - 1)[1]
        earliest = self.spans[first][0] if opens else self._source(first, at - 1)[1]
        latest = self._after(last) if closes else self._source(last, after)[0]
        if earliest > start or latest < end:
            return
        if (not opens and earliest == start and _one_word(text[start - 1], text[start])) or (
            not closes and latest == end and _one_word(text[end - 1], text[end])
        ):
            return
        if opens and self._medium is Medium.TEXT:
            earliest = self._last_character(first - 1) if first else 0
        raw = text[start:end]
        other_case = raw != value and raw.casefold() == value.casefold()
        cost = (
            0.5 * (not opens)
            + 0.5 * (not closes)
            + 1.5 * other_case
            + (self._medium is not Medium.TEXT) * 0.9
        )
        cost += 0.1 * start / len(text)
        cost += 3 * bool(_INSIDE_NUMBER.match(text, start) or _INSIDE_NUMBER.match(text, end))
        loosest = 0
        if not closes and self._folded[after : self._offsets[last + 1]].rstrip(_SEPARATOR) in _FINAL_SIGNS:
            loosest, cost = self._after(last), cost - 0.4
        yield Occurrence(earliest, start, end, latest, self._medium, self.spans[first], cost, loosest=loosest)

    def _after(self, piece: int) -> int:
        """Where the next thing that a person sees begins."""
        if self._medium is not Medium.TEXT:
            return self.spans[piece][1]
        return self._first_character(piece + 1) if piece + 1 < len(self.spans) else len(self._text)

    def _first_character(self, piece: int) -> int:
        start, end = self.spans[piece]
        raw = self._text[start:end].lstrip()
        return end - len(raw) if raw[0].isalnum() else self._source(piece, self._offsets[piece])[0]

    def _last_character(self, piece: int) -> int:
        start, end = self.spans[piece]
        raw = self._text[start:end].rstrip()
        return start + len(raw) if raw[-1].isalnum() else self._source(piece, self._offsets[piece + 1] - 1)[1]

    def _source(self, piece: int, offset: int) -> Span:
        """Where in the page a character of the folded string comes from."""
        if piece not in self._maps:
            sources: list[Span] = []
            for unit in _UNIT.finditer(self._text, *self.spans[piece]):
                raw = unit[0]
                is_simple = len(raw) == 1 and raw.isascii()
                sources += [unit.span()] * (not raw.isspace() if is_simple else len(fold(self._decode(raw))))
            self._maps[piece] = sources or [self.spans[piece]]
        sources = self._maps[piece]
        return sources[min(offset - self._offsets[piece], len(sources) - 1)]


def _whole_words(text: str, start: int, end: int) -> str:
    before, after = text[max(0, start - 20) : start], text[end : end + 20]
    return (before.rpartition(" ")[2] + text[start:end] + after.partition(" ")[0]).strip()


def _one_word(left: str, right: str) -> bool:
    if left.isdecimal() and right.isdecimal():
        return True
    return left.isalpha() and right.isalpha() and not is_unspaced(left) and not is_unspaced(right)


class Locator:
    """Finds labels on one page."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._found: dict[tuple[type, object], list[Occurrence]] = {}

    def occurrences(self, value: object) -> list[Occurrence]:
        """In the order in which they stand. A number or a date is found however the page spells it."""
        key = (type(value), value)
        if key not in self._found:
            found = self._find(plain_text(value)) if isinstance(value, str) else []
            if not found or is_rewritable(str(value)):
                respelled = [
                    place for spelling in self._spellings.of(value) for place in self._find(spelling)
                ]
                found += [replace(place, cost=place.cost + 1.5 * bool(found)) for place in respelled]
            self.document.data.update(
                p.holder[0]
                for p in found
                if p.medium is Medium.TEXT and p.earliest <= p.holder[0] and p.cost < 1
            )
            self._found[key] = sorted(found, key=lambda place: (place.start, place.cost))
        return self._found[key]

    def nearest(self, value: object) -> str:
        """The text on the page that is most like a label."""
        pieces = self._pieces()
        wanted = str(value)[:200]
        windows = [piece for piece in pieces if len(piece) <= 2 * len(wanted) + 10]
        longer = [piece for piece in pieces if len(piece) > len(wanted)]
        if best := process.extractOne(wanted, longer, scorer=fuzz.partial_ratio, processor=str.casefold):
            part = fuzz.partial_ratio_alignment(wanted, best[0], processor=str.casefold)
            windows += [_whole_words(best[0], part.dest_start, part.dest_end)] if part else []
        best = process.extractOne(wanted, windows, scorer=fuzz.ratio, processor=str.casefold)
        return best[0] if best else ""

    @property
    def seems_rendered_by_script(self) -> bool:
        seen = sum(end - start for start, end in self._texts.spans)
        scripted = sum(end - start for start, end in self.document.scripts)
        return (
            bool(self.document.scripts) and not self.document.is_json and (seen < 150 or scripted > 30 * seen)
        )

    def _find(self, value: str) -> list[Occurrence]:
        found = [self._weighed(place) for place in self._texts.find(value)]
        whole_only = bool(found) and len(value) < 8
        found += self._scripts.find(value, whole_only)
        links = self._find_link(value) if " " not in value or _LINK.match(value) else []
        taken = {link.holder for link in links}
        in_attributes = [
            place for place in self._attributes.find(value, whole_only) if place.holder not in taken
        ]
        return found + links + in_attributes

    def _weighed(self, place: Occurrence) -> Occurrence:
        """Of the places where a value shows, the heading is the likeliest to be meant, a menu the least."""
        tag = self.document.tag_before(place.start)
        if (
            tag >= 0
            and self.document.names[tag] == "option"
            and "selected" not in self.document.attributes(tag)
        ):
            return replace(place, cost=place.cost + 1.2)
        is_heading = any(start <= place.start < end for start, end in self._headings)
        return replace(place, cost=place.cost - 0.4) if is_heading else place

    @cached_property
    def _headings(self) -> list[Span]:
        document = self.document
        tags = [tag for tag, name in enumerate(document.names) if name == "h1" and not document.closing[tag]]
        return [(document.ends[tag], document.content_end(tag)) for tag in tags[:2]]

    def _find_link(self, value: str) -> list[Occurrence]:
        if not re.search(r"[/.?]", value):
            return []
        [address] = absolute_links([value], self._base)
        return self._links.get(unquote(address), [])

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(lambda: [piece for piece in self._pieces() if len(piece) < 400])

    def _pieces(self) -> list[str]:
        return [
            *self._texts.pieces,
            *self._scripts.pieces,
            *(p for p in self._attributes.pieces if len(p) < 30),
        ]

    @cached_property
    def _base(self) -> str:
        return base_url(self.document.page)

    @cached_property
    def _texts(self) -> _Index:
        text, spans = self.document.text, []
        for start, end in self.document.texts:
            spans += (
                [(start, end)] if end - start < 400 else [c.span() for c in _CHUNK.finditer(text, start, end)]
            )
        decode: Callable[[str], str] = str if self.document.page.plain else _page_text
        return _Index(text, spans, decode, Medium.TEXT)

    @cached_property
    def _attribute_spans(self) -> list[tuple[str, int, int]]:
        document = self.document
        return [
            attribute
            for start, end, name in zip(document.starts, document.ends, document.names, strict=True)
            if end - start > len(name) + 4 and name not in (COMMENT_NAME, "path")
            for attribute in attribute_spans(document.text, start, end)
        ]

    @cached_property
    def _attributes(self) -> _Index:
        spans = [(start, end) for _, start, end in self._attribute_spans]
        return _Index(self.document.text, spans, attribute_text, Medium.ATTRIBUTE)

    @cached_property
    def _scripts(self) -> _Index:
        text = self.document.text
        spans = [
            (value.start() + 1, value.end() - 1) if value.lastindex == 1 else value.span()
            for script in self.document.scripts
            for value in _SCRIPT_VALUE.finditer(text, *script)
            if value.lastindex
        ]
        return _Index(text, spans, script_text, Medium.SCRIPT)

    @cached_property
    def _links(self) -> dict[str, list[Occurrence]]:
        text = self.document.text
        places = [
            Occurrence(start, start, end, end, Medium.ATTRIBUTE, (start, end), -0.3)
            for name, start, end in self._attribute_spans
            if start < end and (_LINK.match(text, start) or _LINK_ATTRIBUTE.search(name))
        ]
        places += [
            Occurrence(start, start, end, end, Medium.SCRIPT, (start, end), 0.4)
            for start, end in self._scripts.spans
            if text.startswith(("/", "\\/"), start)
        ]
        decoders = {Medium.ATTRIBUTE: attribute_text, Medium.SCRIPT: script_text}
        written = [decoders[place.medium](text[place.start : place.end]) for place in places]
        links: dict[str, list[Occurrence]] = {}
        for place, address in zip(places, absolute_links(written, self._base), strict=True):
            links.setdefault(unquote(address), []).append(replace(place, is_link=True))
        return links
