"""Find a literal in a page with SIMD.

StringZilla searches bytes. ASCII text is its own bytes. Other text is copied at the width that Python stores
it in, which is several times quicker than encoding it as UTF-8 and keeps positions proportional.
"""

from collections.abc import Callable
from functools import lru_cache

import stringzilla

Search = Callable[[str, str, int, int], int]

_ENCODINGS = {1: "latin-1", 2: "utf-16-le", 4: "utf-32-le"}
_LOWER_CASE = bytes(range(256)).lower()
_SHORT = 2000  # characters that are searched sooner than a copy is set up
_AHEAD = 32_000

find_ascii: Search = stringzilla.find
rfind_ascii: Search = stringzilla.rfind


class Folded:
    """The first `length` characters of a text in ASCII lower case, at `width` bytes each."""

    __slots__ = ("data", "length", "text", "width")

    def __init__(self, text: str, length: int, earlier: "Folded | None" = None) -> None:
        self.text, self.length = text, min(length, len(text))
        if text.isascii():
            self.data, self.width = stringzilla.translate(text[:length].encode(), _LOWER_CASE), 1
            return
        self.width = width = 1 if (stored := text.__sizeof__() // len(text)) < 2 else 2 if stored < 4 else 4
        if len(text) < _SHORT:  # its header would be taken for wide characters
            self.width = width = 4
        added = text[earlier.length if earlier else 0 : length].encode(_ENCODINGS[width], "surrogatepass")
        self.data = (earlier.data if earlier else b"") + stringzilla.translate(added, _LOWER_CASE)


_latest = Folded(" ", 1)


def folded(text: str, length: int) -> Folded:
    """A copy of at least so many characters. The latest is kept, and grows by half at least."""
    global _latest
    copy = _latest
    if copy.text is not text:
        _latest = copy = Folded(text, length)
    elif copy.length < length and copy.length < len(text):
        _latest = copy = Folded(text, max(length, copy.length * 3 // 2), copy)
    return copy


@lru_cache(maxsize=4096)
def encoded(literal: str, width: int) -> bytes:
    """A literal as it stands in a folded copy."""
    return literal.encode(_ENCODINGS[width], "replace").lower()


def holds(text: str, literal: str, start: int = 0, end: int | None = None) -> bool:
    find = find_ascii if text.isascii() else str.find
    return not literal or find(text, literal, start, len(text) if end is None else end) >= 0


def find_wide(text: str, literal: str, start: int, end: int) -> int:
    """As str.find, but a hit may be false: in another letter case, or made of halves of characters."""
    if end - start <= _SHORT:
        return text.find(literal, start, end)
    length = start + _SHORT if _latest.text is text else start + _AHEAD
    while True:
        copy = folded(text, length)
        width, length = copy.width, copy.length + 1
        hit: int = stringzilla.find(copy.data, encoded(literal, width), start * width, end * width)
        if hit >= 0 or length > end or length > len(text):
            return hit // width


def rfind_wide(text: str, literal: str, start: int, end: int) -> int:
    """As str.rfind, with the false hits of `find_wide`."""
    if end - start <= _SHORT:
        return text.rfind(literal, start, end)
    copy = folded(text, end)
    width = copy.width
    return int(stringzilla.rfind(copy.data, encoded(literal, width), start * width, end * width)) // width
