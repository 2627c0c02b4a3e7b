"""From a piece of a page to its value: what a person sees there."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from html import unescape

from wrappers.html.syntax import (
    COMMENT,
    ENTITY,
    INLINE_TAGS,
    LOOP,
    NAME_END,
    TAG,
    TAG_END,
    any_of,
)

Decoder = Callable[[str], str]

_UNSEEN = re.compile(
    rf"<(?:/?+{any_of(INLINE_TAGS)}{TAG_END}|{COMMENT[1:]}|[sS](?ai:(cript|tyle){NAME_END}(?s:.*?)(?:</s\1\s*>|\Z)))"
)
_TAG = re.compile(TAG)
_ENTITY = re.compile(ENTITY)
_LOOSE_ENTITY = re.compile(r"&#?[A-Za-z0-9]{1,31};?")
_unescape = lru_cache(maxsize=1024)(unescape)
_RUNS_ON = re.compile(r"<(?:!(?!--[^\0>]*+(?<=--)>)|[sS](?ai:cript|tyle))")
_WRAPPED_TEXT = re.compile(
    rf"{LOOP}\s*+<(?!(?ai:script|style))[a-zA-Z][^>]*+>)*+([^<>]*+){LOOP}</[a-zA-Z]++>\s*+)*+"
)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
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
    """Decode entities, drop inline tags, count other tags as a space, and collapse white space."""
    if "<" in markup:
        if wrapped := _WRAPPED_TEXT.fullmatch(markup):
            markup = wrapped[1]
        else:
            if "<![CDATA[" in markup:
                markup = _CDATA.sub(r"\1", markup)
            markup = _UNSEEN.sub("", markup.replace("<br>", " "))
            if "<" in markup:
                markup = _TAG.sub(" ", markup)
    return " ".join((_decoded(markup, _LOOSE_ENTITY) if "&" in markup else markup).split())


def attribute_text(raw: str) -> str:
    """Only whole entities are decoded, or the `&copy=1` of a link would turn into a sign."""
    return " ".join((_decoded(raw, _ENTITY) if ";" in raw else raw).split())


def _decoded(text: str, entity: re.Pattern[str]) -> str:
    text = text.replace("&nbsp;", " ")
    if "&" not in text or text.count("&") == text.count("&amp;"):
        return text.replace("&amp;", "&")
    return entity.sub(lambda found: _unescape(found[0]), text)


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
    if decode in (plain_text, visible_text, attribute_text) and (
        "<" not in joined or not _RUNS_ON.search(joined)
    ):
        values = decode(joined).replace(" \0", "\0").replace("\0 ", "\0").split("\0")
        if len(values) == len(raws):
            return values
    return list(map(decode, raws))


def fold(value: str) -> str:
    """Make equal the spellings that a person cannot tell apart, or types differently from the page."""
    if not value.isascii():
        value = unicodedata.normalize("NFKD", value)
    return "".join(value.translate(_LOOK_ALIKES).casefold().split())
