"""From a piece of a page to its value: what a person sees there, as a browser's `innerText` gives it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from html import unescape
from html.entities import html5

from wrappers.html.covers import COVERING_TAGS
from wrappers.html.syntax import (
    ATTRIBUTES,
    ENTITY,
    INLINE_TAGS,
    LOOP,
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
_INLINE_NAME = rf"(?:{any_of(_IN_LINE)}{NAME_END}|[A-Za-z]\w*+[:-])"
_INLINE_TAG = re.compile(rf"</?+(?:(?:a|b|i|span|font)(?=[ >])|{_INLINE_NAME})(?:>|{ATTRIBUTES}>)")
_TAG = re.compile(rf"</?+[A-Za-z]{TAG_REST}>?")
_TAG_IN_TAG = re.compile(r"<[A-Za-z][^<>]*+<")
_UNDRAWN_TAG = rf"{any_of(_UNDRAWN | {'dialog', 'xmp'})}{NAME_END}"
_UNDRAWN_MARKUP = re.compile(rf"<(?:[!?]|/[^A-Za-z]|(?=[A-Za-z]{{2}}){_UNDRAWN_TAG})")
MAY_HIDE = re.compile(rf"<{_UNDRAWN_TAG}|\s(?ai:hidden|style)")
_HIDING = re.compile(r"(?:\A|;)\s*+(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden)(?![\w-])")
_HIDDEN = re.compile(r"""hidden(?<![-=\w]hidden)(?<!=["']hidden)""")
_NONE = re.compile(r"display\s*+:\s*+none")
_WRAPPED_TEXT = re.compile(rf"{LOOP}\s*+<[a-zA-Z][^>]*+>)*+([^<>]*+){LOOP}</[a-zA-Z]++>\s*+)*+")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ENTITY = re.compile(ENTITY)
_TEXT_ENTITY = re.compile(r"&#?[A-Za-z0-9]{1,31};?")
_BARE_NAMES = "|".join(name for name in html5 if not name.endswith(";"))
_ATTRIBUTE_ENTITY = re.compile(
    rf"&(?!\w*+=)(?:#\w{{1,31}};?|[A-Za-z0-9]{{2,31}}+;|(?:{_BARE_NAMES})(?![A-Za-z0-9=]))"
)
_LOOK_ALIKES = {
    **dict.fromkeys(map(ord, "‘’‚‛′`"), "'"),
    **dict.fromkeys(map(ord, "“”„‟"), '"'),
    **dict.fromkeys(map(ord, "‐‑‒–—−"), "-"),
    **dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")),
    **dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)]),
}


def plain_text(raw: str) -> str:
    return " ".join(raw.split())


def visible_text(markup: str) -> str:
    """The text that markup shows: entities decoded, a space for each block, and white space collapsed."""
    if "<" in markup:
        markup = _untagged(without_hidden(markup) if _may_hide(markup) else markup)
    return _entity_text(markup) if "&" in markup else " ".join(markup.split())


def _entity_text(text: str) -> str:
    return " ".join((_decoded(text, _TEXT_ENTITY, _in_text) if "&" in text else text).split())


def _untagged(markup: str) -> str:
    if wrapped := _WRAPPED_TEXT.fullmatch(markup):
        return wrapped[1]
    if _TAG_IN_TAG.search(markup):
        return _TAG.sub(lambda tag: "" if _INLINE_TAG.match(tag[0]) else " ", markup)
    markup = _INLINE_TAG.sub("", markup.replace("<br>", " "))
    return _TAG.sub(" ", markup) if "<" in markup else markup


@lru_cache(maxsize=1024)
def is_inline(name: str) -> bool:
    """Whether a tag of this name leaves no gap between two texts."""
    return _INLINE_TAG.match(f"<{name}>") is not None


def _may_hide(markup: str) -> bool:
    return _UNDRAWN_MARKUP.search(markup) is not None or _has_hiding_attribute(markup)


def _has_hiding_attribute(markup: str) -> bool:
    """False only if no tag in the markup is hidden by an attribute."""
    markup = markup.lower()
    return bool(
        ("hidden" in markup and _HIDDEN.search(markup)) or ("none" in markup and _NONE.search(markup))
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
    return " ".join((_decoded(raw, _ATTRIBUTE_ENTITY, _in_attribute) if "&" in raw else raw).split())


def link_text(raw: str) -> str:
    """An attribute's value as an address, in which tabs and line breaks count for nothing."""
    if "&" in raw:
        raw = _decoded(raw, _ATTRIBUTE_ENTITY, _in_attribute)
    return " ".join(raw.replace("\n", "").replace("\r", "").replace("\t", "").split())


def string_text(raw: str) -> str:
    """A script's string, in which only whole entities are decoded."""
    return " ".join((_decoded(raw, _ENTITY, _in_attribute) if ";" in raw else raw).split())


def _decoded(text: str, entity: re.Pattern[str], decode: Decoder) -> str:
    if "&" not in (text := text.replace("&nbsp;", " ")):
        return text
    decoded = text.replace("&amp;", "&")
    if len(text) - len(decoded) == len("amp;") * text.count("&"):
        return decoded
    return entity.sub(lambda found: decode(found[0]), text)


_in_text: Decoder = lru_cache(maxsize=1024)(unescape)


def _in_attribute(entity: str) -> str:
    return _in_text(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


def decode_all(raws: Sequence[str], decode: Decoder) -> list[str]:
    """Decode a column of values in one go, unless the markup of one might run on into the next."""
    joined = " ".join(raws)
    if (
        "<" not in joined
        and "&" not in joined
        and "\\" not in joined
        and "  " not in joined
        and joined.isprintable()
    ):
        return list(raws) if joined == joined.strip() else [raw.strip() for raw in raws]
    joined = "\0".join(raws)
    has_tags = decode is visible_text and "<" in joined
    if decode in (plain_text, visible_text, attribute_text, link_text) and not (
        has_tags and _may_hide(joined)
    ):
        decoded = _entity_text(_untagged(joined)) if has_tags else decode(joined)
        values = list(map(str.strip, decoded.split("\0")))
        if len(values) == len(raws):
            return values
    return list(map(decode, raws))


def fold(value: str) -> str:
    """Make equal the spellings that a person cannot tell apart, or types differently from the page."""
    if not value.isascii():
        value = unicodedata.normalize("NFKD", value)
    return "".join(value.translate(_LOOK_ALIKES).casefold().split())
