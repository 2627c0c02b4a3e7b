"""A page as the labeller's frame shows it: without scripts, and with its source positions marked.

Each element has `data-wrap="start end"`, the place of its start tag. Each run of text follows a comment
that holds its offset, and runs are cut wherever a browser would count characters in another way.
What keeps a page harmless is the frame's sandbox and its content security policy, not this rewriting.
"""

import re
from collections.abc import Callable, Iterator
from html import escape, unescape

from wrappers.labelling import COMMENT_NAME, Document
from wrappers.markup import absolute_links, attribute_text, base_url
from wrappers.pages import Page
from wrapspiders.labeller.resources import with_resources

Address = Callable[[str], str]

_MISCOUNTED = re.compile(r"&#?\w{1,31};?|[\U00010000-\U0010ffff]+")
_STRAY_TAG = re.compile(r"<(?=[A-Za-z])")
_DOCTYPE = re.compile(r"<!(?i:doctype)[^>]*+>")
_BLANK = re.compile(r"[\s\ufeff]*+")
_DROPPED_TAGS = frozenset({COMMENT_NAME, "base", "meta", "embed", "frame", "frameset", "source"})
_GAP = "<!---->"  # in place of a dropped tag, so that the texts around it stay two runs
_UNPARSED_TAGS = frozenset({"title", "textarea", "iframe", "xmp", "noembed"})
# A `name` would let an element stand in for a property of its document.
_DROPPED_ATTRIBUTES = re.compile(
    r"on.*|data-wrap.*|name|src(?:set|doc)?|href|target|ping|action|data|integrity|crossorigin|autofocus|loading"
)
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-lazy", "src")
_SOURCE_STYLE = "white-space: pre-wrap; overflow-wrap: anywhere; margin: 24px; font: 14px/1.6 monospace"


def _is_source(document: Document) -> bool:
    """Whether a page is shown as its source text, since it is not HTML."""
    return document.page.plain or document.is_json or (document.is_xml and "html" not in document.names)


def display(page: Page, address: Address) -> str:
    """`address` gives the labeller's own address for a style sheet, an image or a font."""
    document, text = Document(page), page.text
    if _is_source(document):
        runs = "".join(_marked(text, 0, len(text), lambda run: escape(run, quote=False)))
        return f'<!doctype html><pre data-wrap="0 0" style="{_SOURCE_STYLE}">{runs}</pre>'
    base = base_url(page)
    parts, at, previous = [], 0, ""
    for number, start in enumerate([*document.starts, len(text)]):
        if previous == "style":
            parts.append(with_resources(text[at:start], address))
        elif previous in _UNPARSED_TAGS:
            parts.append(_inert(text[at:start]))
        elif previous != "script":
            blank = _BLANK.match(text, at, start)
            first = blank.end() if blank else at
            parts += [text[at:first].lstrip("\ufeff"), *_marked(text, first, start, _inert)]
        if number < len(document.starts):
            parts.append(_tag(document, number, base, address))
            at = document.ends[number]
            previous = "" if document.closing[number] or text[at - 2] == "/" else document.names[number]
    return "".join(parts)


def _inert(text: str) -> str:
    return _STRAY_TAG.sub("&lt;", text)


def _marked(text: str, start: int, end: int, written: Callable[[str], str]) -> Iterator[str]:
    for cut in [*(found.end() for found in _MISCOUNTED.finditer(text, start, end)), end]:
        if cut > start:
            yield f"<!--{start}-->" + written(text[start:cut]).replace("\r", " ").replace("\0", " ")
        start = cut


def _tag(document: Document, number: int, base: str, address: Address) -> str:
    name = document.names[number]
    if doctype := _DOCTYPE.match(document.text, document.starts[number]):
        return doctype[0]
    if name in _DROPPED_TAGS:
        return _GAP
    if document.closing[number]:
        return f"</{name}>"
    given = {key: attribute_text(value) for key, value in document.attributes(number).items()}
    shown = {key: value for key, value in given.items() if not _DROPPED_ATTRIBUTES.fullmatch(key)}
    start, end = document.starts[number], document.ends[number]
    shown["data-wrap"] = f"{start} {end}"
    if name == "link":
        if "stylesheet" not in given.get("rel", "").lower().split():
            return _GAP
        alternate = "alternate " * ("alternate" in given["rel"].lower())
        shown |= {"rel": f"{alternate}stylesheet", "href": address(given.get("href", ""))}
    elif name in ("img", "input") and (source := next(filter(None, map(given.get, _LAZY_SOURCES)), "")):
        shown |= {"src": address(source), "loading": "lazy"}
        if not source.startswith("data:"):
            shown["data-wrap-image"] = absolute_links([source], base)[0]
    elif link := given.get("href"):
        shown["href"] = link if link.startswith("#") else "#"
        if not link.lower().startswith(("#", "javascript:")):
            shown["data-wrap-link"] = absolute_links([link], base)[0]
    if "style" in shown:
        shown["style"] = with_resources(unescape(shown["style"]), address)
    for key in shown.keys() & {"background", "poster"}:
        shown[key] = address(shown[key])
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in shown.items())
    if document.text[end - 2] != "/":
        return f"<{name}{attributes}>"
    return (
        f"<{name}{attributes}></{name}>"
        if name in ("script", "style", *_UNPARSED_TAGS)
        else f"<{name}{attributes}/>"
    )
