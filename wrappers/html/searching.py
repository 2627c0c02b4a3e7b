"""Find a literal in a page with SIMD.

StringZilla searches bytes. ASCII text is its own bytes. Other text is copied at the width that Python stores
it in, which is several times quicker than encoding it as UTF-8 and keeps positions proportional.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import stringzilla

Search = Callable[[str, str, int, int], int]

_ENCODINGS = {1: "latin-1", 2: "utf-16-le", 4: "utf-32-le"}
# Lower case. Also "<no" and "<if" become "<te", so that one search finds four of the covering tags.
_FOLDING = bytes(range(256)).lower().translate(bytes.maketrans(b"niof", b"ttee"))
_SHORT = 2000  # characters that are searched sooner than a copy is set up
_AHEAD = 24_000

find_ascii: Search = stringzilla.find
rfind_ascii: Search = stringzilla.rfind


# A text; how many of its characters are copied; the copy; and the bytes that it has for each character.
Folded: TypeAlias = tuple[str, int, bytes, int]
_latest: Folded = ("", 0, b"", 1)


def folded(text: str, length: int) -> Folded:
    """A copy of at least so many characters, with `_FOLDING` applied. The latest is kept, and grows."""
    global _latest
    known, copied, data, width = latest = _latest
    if known is not text:
        copied, data = 0, b""
    elif copied >= length or copied == len(text):
        return latest
    length = min(len(text), max(length + _AHEAD, copied * 3 // 2))
    stored = 1 if text.isascii() else text.__sizeof__() // len(text)  # too much if short, which is harmless
    width = 1 if stored < 2 else 2 if stored < 4 and len(text) > 100 else 4
    data += stringzilla.translate(text[copied:length].encode(_ENCODINGS[width], "surrogatepass"), _FOLDING)
    _latest = latest = text, length, data, width
    return latest


@lru_cache(maxsize=4096)
def encoded(literal: str, width: int) -> bytes:
    """A literal as it stands in a folded copy."""
    return literal.encode(_ENCODINGS[width], "replace").translate(_FOLDING)


def holds(text: str, literal: str, start: int = 0, end: int | None = None) -> bool:
    find = find_ascii if text.isascii() else str.find
    return not literal or find(text, literal, start, len(text) if end is None else end) >= 0


def find_wide(text: str, literal: str, start: int, end: int) -> int:
    """As str.find, but a hit may be false: equal only when folded, or halves of characters."""
    return text.find(literal, start, end) if end - start <= _SHORT else find_folded(text, literal, start, end)


def find_folded(text: str, literal: str, start: int, end: int) -> int:
    """As `find_wide`, and always in any letter case."""
    length = start + 1
    while True:
        _, length, data, width = folded(text, length + 1)
        hit: int = stringzilla.find(data, encoded(literal, width), start * width, end * width)
        if hit >= 0 or length >= end or length == len(text):
            return hit // width


def rfind_wide(text: str, literal: str, start: int, end: int) -> int:
    """As str.rfind, with the false hits of `find_wide`."""
    if end - start <= _SHORT:
        return text.rfind(literal, start, end)
    _, _, data, width = folded(text, end)
    return int(stringzilla.rfind(data, encoded(literal, width), start * width, end * width)) // width
