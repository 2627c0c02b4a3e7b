"""From a piece of a page to its value: what a person sees there, as a browser's `innerText` gives it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from html import unescape
from html.entities import html5

from stringzilla import find, find_first_of, translate

from wrappers.html.covers import COVERING_TAGS
from wrappers.html.syntax import (
    ENTITY,
    INLINE_TAGS,
    NAME_END,
    TAG_REST,
    VOID_TAGS,
    Span,
    any_of,
)
from wrappers.html.tags import COMMENT_NAME
from wrappers.html.tree import Tree

Decoder = Callable[[str], str]

# The elements whose content a browser never draws.
_UNDRAWN = (COVERING_TAGS - {"xmp"}) | {"audio", "canvas", "datalist", "desc", "metadata", "rp", "video"}
_IN_LINE = (
    INLINE_TAGS
    | (VOID_TAGS - {"br", "hr"})
    | _UNDRAWN
    | set(
        "body button circle g head html map object output path picture rb rect rt ruby slot svg use".split()
    )
)
# Custom elements and those of office programs, such as <o:p>, are inline too.
_FOREIGN_NAME = re.compile(r"\w++[:-]")
# A tag and its name, or the beginning of a comment or the like.
_TAG = re.compile(rf"<(?:/?+([A-Za-z][^\s/>]*+)(?:>|{TAG_REST}>?)|(?=[!?]|/[^A-Za-z]))")
_MAY_BE_UNDRAWN = _UNDRAWN | {"dialog", "xmp"}
_UNDRAWN_TAG = rf"{any_of(_MAY_BE_UNDRAWN)}{NAME_END}"
_UNDRAWN_MARKUP = re.compile(rf"<(?:[!?]|/[^A-Za-z]|(?=[A-Za-z]{{2}}){_UNDRAWN_TAG})")
MAY_HIDE = re.compile(rf"<{_UNDRAWN_TAG}|\s(?ai:hidden|style)")
_HIDING = re.compile(r"(?:\A|;)\s*+(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden)(?![\w-])")
_HIDDEN = re.compile(rb"""hidden(?<![-=\w]hidden)(?<!=["']hidden)""")
_NONE = re.compile(rb"display\s*+:\s*+none")
_LOWER = bytes(range(256)).lower()
_SPACES = bytes(32 if code < 0x80 and chr(code).isspace() else code for code in range(256))
_WIDE_SPACES = "".join(filter(str.isspace, map(chr, range(0x80, 0x3001))))
_NOT_PLAIN = "<&\\\t\n\v\f\r\x1c\x1d\x1e\x1f"
_LONG = 300  # characters, from which SIMD pays
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ENTITY = re.compile(f"({ENTITY})")
_TEXT_ENTITY = re.compile(r"(&#?[A-Za-z0-9]{1,31};?)")
_BARE_NAMES = any_of({name.lower() for name in html5 if not name.endswith(";")})
_ATTRIBUTE_ENTITY = re.compile(
    rf"(&(?![A-Za-z0-9]*+=)(?:#\w{{1,31}};?|[A-Za-z0-9]{{2,31}}+;|{_BARE_NAMES}(?![A-Za-z0-9=])))"
)
_LOOK_ALIKES = {
    **dict.fromkeys(map(ord, "‘’‚‛′`"), "'"),
    **dict.fromkeys(map(ord, "“”„‟"), '"'),
    **dict.fromkeys(map(ord, "‐‑‒–—−"), "-"),
    **dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")),
    **dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)]),
}


def plain_text(raw: str) -> str:
    if len(raw) < _LONG or (not raw.isascii() and any(map(raw.__contains__, _WIDE_SPACES))):
        return " ".join(raw.split())
    spaced = translate(raw.encode(errors="surrogatepass"), _SPACES)
    if find(spaced, b"  ") >= 0:
        spaced = b" ".join(filter(None, map(bytes.strip, spaced.split(b"  "))))
    return str(spaced.strip(), errors="surrogatepass")


def visible_text(markup: str) -> str:
    """The text that markup shows: entities decoded, a space for each block, and white space collapsed."""
    if "<" in markup:
        untagged = _all_drawn(markup)
        markup = _TAG.sub(_gap_for_tag, without_hidden(markup)) if untagged is None else untagged
    if "&" in markup:
        markup = _decoded(markup, _TEXT_ENTITY, _in_text)
    return " ".join(markup.split()) if len(markup) < _LONG else plain_text(markup)


def _all_drawn(markup: str) -> str | None:
    """The markup without its tags; None if it may hold something that is not drawn."""
    parts = _TAG.split(markup)
    parts[1::2] = gaps = list(map(_gap_if_drawn, parts[1::2]))
    return None if None in gaps or _has_hiding_attribute(markup) else "".join(parts)


@lru_cache(maxsize=1024)
def _gap_if_drawn(name: str | None) -> str | None:
    return None if not name or name.lower() in _MAY_BE_UNDRAWN else "" if is_inline(name) else " "


def _gap_for_tag(tag: re.Match[str]) -> str:
    return tag[0] if not tag[1] else "" if is_inline(tag[1]) else " "


@lru_cache(maxsize=1024)
def is_inline(name: str) -> bool:
    """Whether a tag of this name leaves no gap between two texts."""
    return name.lower() in _IN_LINE or _FOREIGN_NAME.match(name) is not None


def _may_hide(markup: str) -> bool:
    return _UNDRAWN_MARKUP.search(markup) is not None or _has_hiding_attribute(markup)


def _has_hiding_attribute(markup: str) -> bool:
    """False only if no tag in the markup is hidden by an attribute."""
    lower = translate(markup.encode("latin-1", "replace"), _LOWER)
    return bool(
        (find(lower, b"hidden") >= 0 and _HIDDEN.search(lower))
        or (find(lower, b"none") >= 0 and _NONE.search(lower))
    )


def without_hidden(markup: str) -> str:
    """The markup without its comments and all that `hidden_spans` gives, and with CDATA sections opened."""
    if "<![CDATA[" in markup:
        markup = _CDATA.sub(r"\1", markup)
    edges = [0, *(edge for span in hidden_spans(markup) for edge in span), len(markup)]
    return "".join(map(markup.__getitem__, map(slice, edges[::2], edges[1::2])))


def hidden_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Yield, in order, each comment and each element that a browser does not draw, tags included.

    Style sheets are not read. A `<title>` that opens or ends the stretch is taken to be wanted.
    """
    if not _may_hide(text[start:end]):
        return
    tree = Tree(text, within=(start, len(text) if end is None else end))
    by_attributes, reach = _has_hiding_attribute(text[start:end]), start
    for tag, name in enumerate(tree.names):
        opening = tree.starts[tag]
        if opening < reach or tree.closing[tag]:
            continue
        if name == COMMENT_NAME:
            yield opening, tree.ends[tag]
        elif _is_undrawn(tree, tag) or ((by_attributes or name == "dialog") and _is_hidden(tree, tag)):
            yield opening, (reach := tree.outer_end(tag))


def _is_undrawn(tree: Tree, tag: int) -> bool:
    name = tree.names[tag]
    if name in ("desc", "metadata"):  # of SVG; other XML has these names too
        return tree.parent(tag) >= 0 and tree.names[tree.parent(tag)] in _IN_LINE
    return name in _UNDRAWN and (name != "title" or (tree.starts[tag] > tree.low and tree.is_closed(tag)))


def _is_hidden(tree: Tree, tag: int) -> bool:
    name, attributes = tree.names[tag], tree.attributes(tag)
    if "hidden" in attributes or (name == "dialog" and "open" not in attributes):
        return True
    return _HIDING.search(attributes.get("style", "").lower()) is not None


def attribute_text(raw: str) -> str:
    """An attribute's value. As in a browser, the `&copy=1` or `&region;` of a link does not become a sign."""
    return plain_text(_decoded(raw, _ATTRIBUTE_ENTITY, _in_attribute) if "&" in raw else raw)


def link_text(raw: str) -> str:
    """An attribute's value as an address, in which tabs and line breaks count for nothing."""
    if "&" in raw:
        raw = _decoded(raw, _ATTRIBUTE_ENTITY, _in_attribute)
    for unseen in filter(raw.__contains__, "\n\r\t"):
        raw = raw.replace(unseen, "")
    return plain_text(raw)


def string_text(raw: str) -> str:
    """A script's string, in which only whole entities are decoded."""
    return plain_text(_decoded(raw, _ENTITY, _in_attribute) if ";" in raw else raw)


def _decoded(text: str, entity: re.Pattern[str], decode: Decoder) -> str:
    if ";" in text:
        if "&" not in (text := text.replace("&nbsp;", " ")):
            return text
        decoded = text.replace("&amp;", "&")
        if len(text) - len(decoded) == len("amp;") * text.count("&"):
            return decoded
    parts = entity.split(text)
    parts[1::2] = map(decode, parts[1::2])
    return "".join(parts)


_in_text: Decoder = lru_cache(maxsize=1024)(unescape)


@lru_cache(maxsize=1024)
def _in_attribute(entity: str) -> str:
    return _in_text(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


def decode_all(raws: Sequence[str], decode: Decoder) -> list[str]:
    """Decode a column of values in one go, unless the markup of one might run on into the next."""
    values = list(map(str.strip, raws))
    joined = "\0".join(values)
    if joined.isascii() and find_first_of(joined, _NOT_PLAIN) < 0 and find(joined, "  ") < 0:
        return values
    if decode in (plain_text, visible_text, attribute_text, link_text):
        drawn = _all_drawn(joined) if decode is visible_text and "<" in joined else joined
        if drawn is not None and not (decode is visible_text and "<" in drawn):
            values = list(map(str.strip, decode(drawn).split("\0")))
            if len(values) == len(raws):
                return values
    return list(map(decode, raws))


def fold(value: str) -> str:
    """Make equal the spellings that a person cannot tell apart, or types differently from the page."""
    if not value.isascii():
        value = unicodedata.normalize("NFKD", value)
    return "".join(value.translate(_LOOK_ALIKES).casefold().split())
