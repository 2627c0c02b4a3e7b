"""The tokeniser: which stretches of a page are tags and comments, by the HTML standard.

It departs from the standard where XML and SVG need it: the content of a CDATA section is read as markup, and
`<title/>` or `<script/>` is empty. Tags in `<noscript>` and its like are given too, but stay inside it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from wrappers.html.syntax import (
    BOGUS_COMMENT,
    COMMENT,
    FALLBACK_TAGS,
    HTML_TAGS,
    LOOP,
    NAME_END,
    RAW_TEXT_TAGS,
    TAG_REST,
)

COMMENT_NAME = "!"
Markup: TypeAlias = tuple[int, int, str, bool]  # its start and end, its name in lower case, whether it closes

_MARKUP = re.compile(
    rf"<(?:(/?)([A-Za-z][^\s/>]*+)(?:>|{TAG_REST}(?:>|()))|{COMMENT[1:]}|{BOGUS_COMMENT[1:]})"
)
_UNQUOTED_END = re.compile(r"""=\s*+(?!["'])[^\s>]*+>\Z""")
_JSON = re.compile(r"""[\s\ufeff]*+(?:\{\s*"|\[\s*[{\["])""")
_XML = re.compile(r"[\s\ufeff]*+<(?:(\?xml(?!.{0,400}?<html)|rss|feed)|([A-Za-z][\w:]*+)[\s>])", re.DOTALL)
_UNPARSED = RAW_TEXT_TAGS | FALLBACK_TAGS


def is_json(text: str) -> bool:
    return _JSON.match(text) is not None


def is_xml(text: str) -> bool:
    """Whether a page says that it is XML, or is all one element that HTML does not have."""
    found = _XML.match(text)
    if found is None or found[1]:
        return found is not None
    return found[2].lower() not in HTML_TAGS and text[-200:].rstrip().endswith(f"</{found[2]}>")


def read_tags(text: str, start: int = 0, end: int | None = None, is_xml: bool = False) -> Iterator[Markup]:
    """Yield each tag and comment of text[start:end]. What lies between them is text.

    >>> [name for _, _, name, _ in read_tags('<P title="<b>"><!--><script>"<i>"</script>')]
    ['p', '!', 'script', 'script']
    """
    limit = end = len(text) if end is None else end
    while True:
        for found in _MARKUP.finditer(text, start, limit):
            slash, name, cut_off = found.groups()
            opening, start = found.span()
            name = name.lower() if name and cut_off is None else COMMENT_NAME
            yield opening, start, name, slash == "/" and cut_off is None
            if name in _UNPARSED and not slash and not closes_itself(text, opening, start):
                if name in FALLBACK_TAGS and limit == end and not is_xml:
                    if (limit := raw_text_end(name, text, start, end)) < end:
                        break
                    return  # it is never closed
                if name in RAW_TEXT_TAGS and not (is_xml and name == "title"):
                    start = raw_text_end(name, text, start, limit)
                    break
        else:
            if limit == end:
                return
            start, limit = limit, end


def closes_itself(text: str, start: int, end: int) -> bool:
    """Whether the tag at text[start:end] is like `<price/>`, and not like `<a href=/books/>`."""
    if text[end - 2] != "/":
        return False
    return text[end - 3] in "\"' " or not _UNQUOTED_END.search(text, max(start, end - 2000), end)


def raw_text(name: str) -> str:
    """An expression for the content of an element in which only its own closing tag is markup."""
    tag = f"(?ai:{name}){NAME_END}"
    if name != "script":
        return f"[^<]*+{LOOP}<(?!/{tag})[^<]*+)*+"
    # Old scripts stand in a comment and write scripts themselves, whose closing tags do not count.
    written = f"<{tag}[^<-]*+{LOOP}(?!-->|</{tag})[<-][^<-]*+)*+(?:</{tag}|)"
    commented = f"!(?=--){LOOP}[^<-]++|{written}|(?!-->|</{tag})[<-])*+"
    return f"[^<]*+{LOOP}<(?:{commented}|(?!/{tag}))[^<]*+)*+"


def raw_text_end(name: str, text: str, start: int, end: int) -> int:
    """Where the content of such an element ends."""
    found = _raw_text(name).match(text, start, end)
    return found.end() if found else end


@cache
def _raw_text(name: str) -> re.Pattern[str]:
    return re.compile(raw_text(name))
