"""From a piece of a page to its value: what a person sees there."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from html import unescape
from urllib.parse import urljoin

from wrappers.markup import (
    ATTRIBUTES,
    BLOCK_TAGS,
    COMMENT,
    ENTITY,
    INLINE_TAGS,
    LOOP,
    NAME_END,
    TAG,
    TAG_END,
    any_of,
    attribute_spans,
)
from wrappers.pages import Page, without_credentials

Decoder = Callable[[str], str]

_UNSEEN = re.compile(
    rf"<(?:/?+{any_of(INLINE_TAGS)}{TAG_END}|{COMMENT[1:]}|[sS](?ai:(cript|tyle){NAME_END}(?s:.*?)(?:</s\1\s*>|\Z)))"
)
_TAG = re.compile(TAG)
_HTML_TAG = re.compile(rf"</?(?:{'|'.join(sorted(INLINE_TAGS | BLOCK_TAGS))}){NAME_END}{ATTRIBUTES}>")
_ENTITY = re.compile(ENTITY)
_LOOSE_ENTITY = re.compile(r"&#?[A-Za-z0-9]{1,31};?")
_unescape = lru_cache(maxsize=1024)(unescape)
_RUNS_ON = re.compile(r"<(?:!(?!--[^\0>]*+(?<=--)>)|[sS](?ai:cript|tyle))")
_WRAPPED_TEXT = re.compile(
    rf"{LOOP}\s*+<(?!(?ai:script|style))[a-zA-Z][^>]*+>)*+([^<>]*+){LOOP}</[a-zA-Z]++>\s*+)*+"
)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\.", re.DOTALL)
_BASE = re.compile(rf"<(?:[bB](?ai:(ase){TAG_END}|(ody){NAME_END})|{COMMENT[1:]})")
_ORIGIN = re.compile(r"https?://[^/?#]+")
_NEEDS_JOINING = re.compile(r"^[.?#]|/\.|//|:")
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


def script_text(raw: str) -> str:
    """The content of a JSON or JavaScript string, which often holds HTML in its turn."""
    if "\\" in raw:
        raw = _ESCAPE.sub(_unescape_script, raw)
    return visible_text(raw) if "<" in raw and _HTML_TAG.search(raw) else attribute_text(raw)


def script_text_in_attribute(raw: str) -> str:
    return script_text(attribute_text(raw))


def script_text_in_string(raw: str) -> str:
    return script_text(_ESCAPE.sub(_unescape_script, raw))


def _unescape_script(escape: re.Match[str]) -> str:
    code = escape[0]
    if len(code) == 4:
        return chr(int(code[2:], 16))
    if len(code) == 2:
        return " " if code[1] in "nrtbf" else code[1]
    return str(json.loads(f'"{code}"')).encode(errors="replace").decode()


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


def base_url(page: Page) -> str:
    """The address that the page's links are relative to."""
    if page.base is None:
        page.base = _declared_base(page)
    return page.base


def _declared_base(page: Page) -> str:
    url, text = without_credentials(page.url or ""), page.text
    found = _BASE.search(text)
    while found and found.lastindex is None:
        found = _BASE.search(text, found.end())
    for name, start, end in attribute_spans(text, *found.span()) if found and found.lastindex == 1 else ():
        if name == "href":
            return _join(url, attribute_text(text[start:end]))
    return url


def absolute_links(links: list[str], base: Page | str) -> list[str]:
    """Resolve links. The common forms skip urljoin, which costs more than all the rest of an extraction."""
    joined = "\0".join(["", *links])
    if joined.count("\0http://") + joined.count("\0https://") == len(links):
        return links
    base = base if isinstance(base, str) else base_url(base)
    origin = _ORIGIN.match(base)
    root, folder = (origin[0], _folder(base)) if origin else ("", "")
    if root and joined.count("\0/") == len(links) and "\0//" not in joined and "/." not in joined:
        return [root + link for link in links]
    return [
        link
        if not link or link.startswith(("http://", "https://"))
        else _join(base, link)
        if not root or _NEEDS_JOINING.search(link)
        else (root if link[0] == "/" else folder) + link
        for link in links
    ]


@lru_cache(maxsize=64)
def _folder(base: str) -> str:
    return _join(base, ".")


def _join(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return link
