"""A page's outline: its visible text, and its tags without their attributes.

Sites vary attributes and spacing from row to row, so relation patterns are made of outlines.

>>> outline_of(Page('<LI class="odd">\\n  <b>Dune</b> by Frank&nbsp;Herbert </li>'))
'<li><b>Dune</b> by Frank Herbert</li>'
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from html import unescape

from wrappers.html.syntax import RAW_TEXT_TAGS
from wrappers.html.tags import COMMENT_NAME, closes_itself, is_xml, read_tags
from wrappers.html.text import is_inline
from wrappers.pages import Page
from wrappers.text.words import WORD_CHARACTER

TOKEN = re.compile(rf"<[^>]*+>|{WORD_CHARACTER}++|\S")

# The text's own angle brackets are kept as these control characters, so that `<` always opens a tag.
_LESS, _GREATER = "\x0e", "\x0f"
_PREFORMATTED = re.compile(r"<pre>.*?(?:</pre>|\Z)", re.DOTALL)
_INVISIBLE = re.compile("[\x02-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
_LINE_BREAK = re.compile(r"\n\s*\n\s*|\n(?![^\S\n]*[a-z])")
_TAG, _BLOCKS = re.compile(r"(<[^>]*>)"), re.compile(r"(?:<[^>]*> ?)+")
_CODE = RAW_TEXT_TAGS - {"title", "xmp"}


def outline_of(page: Page) -> str:
    text = page.text.replace("\0", "").replace("\1", "")
    text = _INVISIBLE.sub("", text if page.plain else unescape("".join(_pieces(text))))
    text = as_outline(text).replace("\0", "<").replace("\1", ">")
    if not page.plain:
        text = _PREFORMATTED.sub(lambda pre: _mark_lines(pre[0]), text)
    elif "<br>" in (text := _mark_lines(text)):
        text = f"<br>{text}<br>"
    pieces = _TAG.split(" ".join(text.split()))
    for at in (at for at in range(1, len(pieces), 2) if _is_block(pieces[at])):
        pieces[at - 1], pieces[at + 1] = pieces[at - 1].rstrip(), pieces[at + 1].lstrip()
    return unicodedata.normalize("NFC", "".join(pieces))


def text_of(outline: str, between_blocks: str = " ") -> str:
    """What a person sees in an outline, or in a piece of one."""
    lines = _BLOCKS.split(_TAG.sub(lambda tag: tag[0] if _is_block(tag[0]) else "", outline))
    text = between_blocks.join(filter(None, (" ".join(line.split()) for line in lines)))
    return text.replace(_LESS, "<").replace(_GREATER, ">")


def as_outline(text: str) -> str:
    return text.replace("<", _LESS).replace(">", _GREATER)


def _pieces(markup: str) -> Iterator[str]:
    """Its texts, and its bare tags between two control characters. A closed tab or fold states facts too."""
    markup, at, is_code = markup.replace("<![CDATA[", "").replace("]]>", ""), 0, False
    for start, end, name, closes in read_tags(markup, is_xml=is_xml(markup)):
        yield "" if is_code else markup[at:start]
        if name != COMMENT_NAME and name not in _CODE:
            yield f"\0/{name}\1" if closes else f"\0{name}\1"
        at, is_code = end, name in _CODE and not closes and not closes_itself(markup, start, end)
    yield "" if is_code else markup[at:]


@lru_cache(maxsize=1024)
def _is_block(tag: str) -> bool:
    return not is_inline(tag.strip("</>"))


def _mark_lines(text: str) -> str:
    """A line that starts in lower case goes on with a wrapped sentence."""
    return _LINE_BREAK.sub("<br>", text.strip()).replace("\t", "<tab>")
