"""From a piece of a page to its value: what a person sees there."""

import json
import re
import unicodedata
from collections.abc import Callable
from html import unescape
from urllib.parse import urljoin

from wrappers.markup import (
    ATTRIBUTES,
    BLOCK_TAGS,
    COMMENT,
    ENTITY,
    INLINE_TAGS,
    NAME_END,
    TAG,
    attribute_spans,
)
from wrappers.pages import Page, without_credentials

Decoder = Callable[[str], str]

_UNSEEN = re.compile(
    rf"<(?:/?(?i:{'|'.join(sorted(INLINE_TAGS, key=lambda name: (len(name), name)))}){NAME_END}{ATTRIBUTES}>"
    rf"|{COMMENT[1:]}|(?i:(script|style){NAME_END}(?s:.*?)(?:</\1\s*>|\Z)))"
)
_TAG = re.compile(TAG)
_HTML_TAG = re.compile(rf"</?(?:{'|'.join(sorted(INLINE_TAGS | BLOCK_TAGS))}){NAME_END}{ATTRIBUTES}>")
_ENTITY = re.compile(ENTITY)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\.", re.DOTALL)
_BASE = re.compile(rf"<(?i:base){NAME_END}{ATTRIBUTES}>|{COMMENT}|<(?i:body){NAME_END}")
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
        if "<![CDATA[" in markup:
            markup = _CDATA.sub(r"\1", markup)
        markup = _UNSEEN.sub("", markup)
        if "<" in markup:
            markup = _TAG.sub(" ", markup)
    return " ".join((unescape(markup) if "&" in markup else markup).split())


def attribute_text(raw: str) -> str:
    """Only whole entities are decoded, or the `&copy=1` of a link would turn into a sign."""
    return " ".join((_ENTITY.sub(lambda entity: unescape(entity[0]), raw) if "&" in raw else raw).split())


def script_text(raw: str) -> str:
    """The content of a JSON or JavaScript string, which often holds HTML in its turn."""
    if "\\" in raw:
        raw = _ESCAPE.sub(_unescape_script, raw)
    return visible_text(raw) if "<" in raw and _HTML_TAG.search(raw) else attribute_text(raw)


def _unescape_script(escape: re.Match[str]) -> str:
    code = escape[0]
    if len(code) == 4:
        return chr(int(code[2:], 16))
    if len(code) == 2:
        return " " if code[1] in "nrtbf" else code[1]
    return str(json.loads(f'"{code}"')).encode(errors="replace").decode()


def fold(value: str) -> str:
    """Make equal the spellings that a person cannot tell apart, or types differently from the page."""
    if not value.isascii():
        value = unicodedata.normalize("NFKD", value)
    return "".join(value.translate(_LOOK_ALIKES).casefold().split())


def base_url(page: Page) -> str:
    """The address that the page's links are relative to."""
    url = without_credentials(page.url or "")
    for found in _BASE.finditer(page.text):
        if found[0][:5].lower() == "<body":
            break
        if found[0][1] != "!":
            for name, start, end in attribute_spans(page.text, *found.span()):
                if name == "href":
                    return _join(url, attribute_text(page.text[start:end]))
    return url


def absolute_links(links: list[str], base: str) -> list[str]:
    """Resolve links; the common forms skip urljoin, which costs more than all the rest of an extraction."""
    origin = _ORIGIN.match(base)
    root, folder = (origin[0], _join(base, ".")) if origin else ("", "")
    return [
        link
        if not link or link.startswith(("http://", "https://"))
        else _join(base, link)
        if not root or _NEEDS_JOINING.search(link)
        else (root if link[0] == "/" else folder) + link
        for link in links
    ]


def _join(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return link
