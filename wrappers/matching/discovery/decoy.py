"""One page cannot show which of its words are data. A copy with other words makes rules go by the markup."""

import codecs
import re

from wrappers.html.syntax import ENTITY
from wrappers.induction.document import COMMENT_NAME, Document
from wrappers.pages import Page

_OTHER_DIGITS = str.maketrans("0123456789", "1234567890")
_WORD = re.compile(rf"{ENTITY}|(\w+)")
_PARTICULAR = re.compile(r"""(?i:\b(?:alt|title)=)("[^"]*+"|'[^']*+')|(?<=://)([^/"'\s>]++)""")


def decoy(document: Document) -> Page:
    """The page with its texts changed but for captions, and so its comments, hosts and descriptions."""
    text = document.text
    spans = [(start, end) for start, end in document.texts if not text[start:end].rstrip().endswith(":")]
    for name, start, end in zip(document.names, document.starts, document.ends, strict=True):
        if name == COMMENT_NAME:
            spans.append((start, end))
        else:
            spans += (found.span(found.lastindex or 0) for found in _PARTICULAR.finditer(text, start, end))
    pieces, at = [], 0
    for start, end in sorted(spans):
        pieces += [text[at:start], _WORD.sub(_changed, text[start:end])]
        at = end
    return Page("".join([*pieces, text[at:]]))


def _changed(word: re.Match[str]) -> str:
    if not word[1]:
        return word[0]
    return codecs.encode(word[1], "rot13").translate(_OTHER_DIGITS) if word[1].isascii() else word[1][::-1]
