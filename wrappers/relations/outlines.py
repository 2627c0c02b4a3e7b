"""A page's outline: its visible text, and its tags without their attributes.

Sites vary attributes and spacing from row to row, so relation patterns are made of outlines.

>>> outline_of(Page('<LI class="odd">\\n  <b>Dune</b> by Frank&nbsp;Herbert </li>'))
'<li><b>Dune</b> by Frank Herbert</li>'
"""

import re
import unicodedata
from html import escape, unescape

from wrappers.html.syntax import ATTRIBUTES, COMMENT, INLINE_TAGS, NAME_END
from wrappers.pages import Page
from wrappers.text.tokens import UNSPACED

WORD_CHARACTER = rf"[^\W_{UNSPACED}]"
TOKEN = re.compile(rf"<[^>]*+>|{WORD_CHARACTER}++|\S")

# The text's own angle brackets are kept as these control characters, so that `<` always opens a tag.
_LESS, _GREATER = "\x0e", "\x0f"
_MARKUP = re.compile(
    rf"<(?:{COMMENT[1:]}|(?i:(script|style){NAME_END}(?s:.*?)(?:</\1\s*>|\Z))"
    rf"|(/?[A-Za-z][\w:.-]*+){NAME_END}{ATTRIBUTES}>|!\[CDATA\[|[!?][^<>]*+>)"
)
_PREFORMATTED = re.compile(r"<pre>.*?(?:</pre>|\Z)", re.DOTALL)
_INVISIBLE = re.compile("[\x02-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
_LINE_BREAK = re.compile(r"\n\s*\n\s*|\n(?![^\S\n]*[a-z])")
_INLINE = rf"/?(?:{'|'.join(sorted(INLINE_TAGS))})>"
_INLINE_TAG = re.compile(f"<{_INLINE}")
_TAGS = re.compile(r"(?:<[^>]*> ?)+")
_SPACE_AT_BLOCK = re.compile(rf" ?(<(?!{_INLINE})[^>]*>) ?")


def outline_of(page: Page) -> str:
    text = page.text.replace("\0", "").replace("\1", "")
    if page.plain:
        text = escape(text, quote=False)
    pieces = _MARKUP.split(text)
    del pieces[1::3]
    pieces[1::2] = [f"\0{name.lower()}\1" if name else "" for name in pieces[1::2]]
    text = _INVISIBLE.sub("", unescape("".join(pieces).replace("]]>", "")))
    text = as_outline(text).replace("\0", "<").replace("\1", ">")
    if not page.plain:
        text = _PREFORMATTED.sub(lambda pre: _mark_lines(pre[0]), text)
    elif "<br>" in (text := _mark_lines(text)):
        text = f"<br>{text}<br>"
    return unicodedata.normalize("NFC", "".join(_SPACE_AT_BLOCK.split(" ".join(text.split()))))


def text_of(outline: str, between_blocks: str = " ") -> str:
    """What a person sees in an outline, or in a piece of one."""
    lines = _TAGS.split(_INLINE_TAG.sub("", outline))
    text = between_blocks.join(filter(None, (" ".join(line.split()) for line in lines)))
    return text.replace(_LESS, "<").replace(_GREATER, ">")


def as_outline(text: str) -> str:
    return text.replace("<", _LESS).replace(">", _GREATER)


def _mark_lines(text: str) -> str:
    """A line that starts in lower case goes on with a wrapped sentence."""
    return _LINE_BREAK.sub("<br>", text.strip()).replace("\t", "<tab>")
