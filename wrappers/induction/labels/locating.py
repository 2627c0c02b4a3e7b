"""Find every place where a label stands on its page: in text, in an attribute, or in a script."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from html import unescape
from urllib.parse import unquote

from rapidfuzz import fuzz, process

from wrappers.html.links import absolute_links, base_url
from wrappers.html.scripts import scalars, script_text, script_text_in_attribute, script_text_in_string
from wrappers.html.syntax import Span, attribute_spans
from wrappers.html.text import attribute_text, plain_text
from wrappers.induction.costs import FAIR, GRAVE, HEAVY, SMALL, TIE
from wrappers.induction.document import COMMENT_NAME, Document
from wrappers.induction.labels.index import Index, Medium, Occurrence
from wrappers.induction.labels.quoted import quoted_strings
from wrappers.induction.labels.spellings import Amount, Spellings, is_rewritable

_CHUNK = re.compile(r"(?s:.{1,300})\S*")
_PRICE = re.compile(r"(.{0,20}\d)([.,])(\d\d\D{0,5})")
_CDATA_SIGN = re.compile(r"<!\[CDATA\[|]]>")
_LINK_ATTRIBUTE = re.compile(r"href|src|action|poster|url|link|original|lazy")
_LINK = re.compile(r"https?://|\.{0,2}/|\?")
_IN_SRCSET = re.compile(r"""\s*+(?<![^\s,"'])([^\s,]\S{0,2000}+)\s++(?=\d[\d.]*[wx])""")
_IN_STYLE = re.compile(
    r"""(?:(?<=url\()|(?<=url\(['"])|(?<=url\(&quot;))((?!&quot;)[^\s'"()]{1,2000}?)(?=['")]|&quot;)"""
)


def _page_text(raw: str) -> str:
    return unescape(_CDATA_SIGN.sub("", raw))


def _whole_words(text: str, start: int, end: int) -> str:
    before, after = text[max(0, start - 20) : start], text[end : end + 20]
    return (before.rpartition(" ")[2] + text[start:end] + after.partition(" ")[0]).strip()


class Filling(str):
    """A label that means one element's whole content, and no part of it that has the same text."""

    span: Span


class Locator:
    """Finds labels on one page."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._found: dict[tuple[type, object], list[Occurrence]] = {}

    def occurrences(self, value: object) -> list[Occurrence]:
        """In the order in which they stand. A number or a date is found however the page spells it."""
        if isinstance(value, Filling):
            start, end = value.span
            return [Occurrence(start, start, end, end, holder=value.span, fills=True)]
        key = (type(value), value)
        if key not in self._found:
            found = self._in_any_spelling(value)
            self.document.data.update(
                p.holder[0]
                for p in found
                if p.medium is Medium.TEXT and p.earliest <= p.holder[0] and p.cost < 1
            )
            self.document.data_ends.update(p.end for p in found if p.medium is Medium.TEXT and p.cost < 1)
            self._found[key] = sorted(found, key=lambda place: (place.start, place.cost))
        return self._found[key]

    def _in_any_spelling(self, value: object) -> list[Occurrence]:
        found = self._find(plain_text(value)) if isinstance(value, str) else []
        found += self._with_raised_cents(value)
        if not found and isinstance(value, str) and not is_rewritable(value):
            found = list(self._with_gaps(value))
        if not found or is_rewritable(str(value)) or found[0].gaps:
            respelled = [place for spelling in self._spellings.of(value) for place in self._find(spelling)]
            found += [
                replace(place, cost=place.cost + HEAVY * bool(found), is_respelled=True)
                for place in respelled
            ]
        if isinstance(value, Amount | int | float | Decimal):
            found = self._with_signs(found)
        return found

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
        if not value.startswith("http") and any(place.cost < FAIR for place in found):
            # A link comes out absolute, so it is the link's text that gives such a label back.
            links = [replace(link, cost=link.cost + GRAVE) for link in links]
        taken = {link.holder for link in links}
        in_attributes = [
            place for place in self._attributes.find(value, whole_only) if place.holder not in taken
        ]
        found += links + in_attributes
        nested = [place for index in self._quoted for place in index.find(value, whole_only=True)]
        starts = {place.start for place in nested}
        return nested + [place for place in found if place.start not in starts]

    def _with_signs(self, found: list[Occurrence]) -> list[Occurrence]:
        """A rule that cut a number from its currency would cut off a minus on another page."""
        numbers = {self.document.text[place.start : place.end] for place in found}
        spellings = sorted(one for number in numbers for one in self._spellings.with_signs(number))
        wider = {
            place.start: replace(place, is_respelled=True) for one in spellings for place in self._find(one)
        }
        ends = {place.end for place in wider.values()}
        return [*wider.values(), *(one for one in found if one.start not in wider and one.end not in ends)]

    def _with_raised_cents(self, value: object) -> list[Occurrence]:
        """Where 19.50 is written `19<sup>50</sup>`."""
        price = _PRICE.fullmatch(f"{value:.2f}" if isinstance(value, float | Decimal) else str(value))
        if price is None:
            return []
        whole, mark, cents = price.groups()
        return [
            replace(place, cents=mark, is_respelled=not isinstance(value, str))
            for place in self._texts.find(whole + cents)
            if re.search(
                rf"\d\s*<.*>\s*{cents[:2]}(?!\d)", self.document.text[place.start : place.end], re.DOTALL
            )
        ]

    def _with_gaps(self, value: str) -> Iterator[Occurrence]:
        """Where the label is the text of a stretch without some elements in it, such as adverts."""
        document = self.document
        for place, taken, skipped in self._texts.find_with_gaps(value):
            kept = {tag for start in taken for tag in document.ancestors(start)}
            gaps = [[tag for tag in document.ancestors(start) if tag not in kept][-1:] for start in skipped]
            if all(gaps):
                elements = tuple(dict.fromkeys(gap[0] for gap in gaps))
                yield replace(place, gaps=elements, cost=place.cost + TIE * len(elements))

    def _weighed(self, place: Occurrence) -> Occurrence:
        """Of the places where a value shows, the heading is the likeliest to be meant, a menu the least."""
        tag = self.document.tag_before(place.start)
        if (
            tag >= 0
            and self.document.names[tag] == "option"
            and "selected" not in self.document.attributes(tag)
        ):
            return replace(place, cost=place.cost + HEAVY)
        if any(start <= place.start < end for start, end in self._menus):
            return replace(place, cost=place.cost + FAIR)
        is_heading = any(start <= place.start < end for start, end in self._headings)
        return replace(place, cost=place.cost - FAIR) if is_heading else place

    @cached_property
    def _headings(self) -> list[Span]:
        document = self.document
        tags = [tag for tag, name in enumerate(document.names) if name == "h1" and not document.closing[tag]]
        return [(document.ends[tag], document.content_end(tag)) for tag in tags[:2]]

    @cached_property
    def _menus(self) -> list[Span]:
        document = self.document
        return [
            document.content(tag)
            for tag, name in enumerate(document.names)
            if name == "nav" and not document.closing[tag]
        ][:8]

    def _find_link(self, value: str) -> list[Occurrence]:
        if not re.search(r"[/.?]", value):
            return []
        [address] = absolute_links([value], self._base)
        return self._links.get(unquote(address), [])

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(lambda: [piece for piece in self._pieces() if len(piece) < 400], self.document.page)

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
    def _texts(self) -> Index:
        text, spans = self.document.text, []
        for start, end in self.document.texts:
            spans += (
                [(start, end)] if end - start < 400 else [c.span() for c in _CHUNK.finditer(text, start, end)]
            )
        decode: Callable[[str], str] = str if self.document.page.plain else _page_text
        return Index(text, spans, decode, Medium.TEXT)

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
    def _attributes(self) -> Index:
        spans = [(start, end) for _, start, end in self._attribute_spans]
        return Index(self.document.text, spans, attribute_text, Medium.ATTRIBUTE)

    @cached_property
    def _scripts(self) -> Index:
        text = self.document.text
        spans = [value.span for script in self.document.scripts for value in scalars(text, *script)]
        return Index(text, spans, script_text, Medium.SCRIPT)

    @cached_property
    def _quoted(self) -> list[Index]:
        text = self.document.text
        holders = (self._attributes, script_text_in_attribute), (self._scripts, script_text_in_string)
        return [
            Index(text, quoted_strings(text, index.spans), decode, Medium.QUOTED) for index, decode in holders
        ]

    @cached_property
    def _links(self) -> dict[str, list[Occurrence]]:
        text = self.document.text
        places = [
            Occurrence(start, start, end, end, Medium.ATTRIBUTE, (start, end), -SMALL)
            for name, start, end in self._attribute_spans
            if start < end and (_LINK.match(text, start) or _LINK_ATTRIBUTE.search(name))
        ]
        places += [
            Occurrence(start, start, end, end, Medium.SCRIPT, (start, end), FAIR)
            for start, end in self._scripts.spans
            if text.startswith(("/", "\\/"), start)
        ]
        places += [
            Occurrence(link.start(), *link.span(1), link.end(), Medium.ATTRIBUTE, (start, end), SMALL)
            for name, start, end in self._attribute_spans
            if name.endswith(("srcset", "style"))
            for link in (_IN_STYLE if name == "style" else _IN_SRCSET).finditer(text, start, end)
        ]
        decoders = {Medium.ATTRIBUTE: attribute_text, Medium.SCRIPT: script_text}
        written = [decoders[place.medium](text[place.start : place.end]) for place in places]
        links: dict[str, list[Occurrence]] = {}
        for place, address in zip(places, absolute_links(written, self._base), strict=True):
            links.setdefault(unquote(address), []).append(replace(place, is_link=True))
        return links
