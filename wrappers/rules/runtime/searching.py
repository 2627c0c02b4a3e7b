"""Find a literal in a page with SIMD.

StringZilla searches bytes. ASCII text is its own bytes. Other text is copied at the width that Python stores
it in, which is several times quicker than encoding it as UTF-8 and keeps positions proportional. A wide copy
costs as much as one long search without it, so it is made only for a page's second long search.
"""

from collections.abc import Callable
from functools import lru_cache

import stringzilla

Search = Callable[[str, str, int, int], int]

_ENCODINGS = {1: "latin-1", 2: "utf-16-le", 4: "utf-32-le"}
_SHORT = 5000
_latest: tuple[str, bytes, int] = ("", b"", 1)

find_ascii: Search = stringzilla.find
rfind_ascii: Search = stringzilla.rfind


def holds(text: str, literal: str, start: int = 0, end: int | None = None) -> bool:
    find = find_ascii if text.isascii() else str.find
    return not literal or find(text, literal, start, len(text) if end is None else end) >= 0


def find_wide(text: str, literal: str, start: int, end: int) -> int:
    """As str.find, but a hit may be false where the halves of two characters look like a third."""
    if end - start <= _SHORT or (_latest[0] is text and not _latest[1]):
        near = start + max(_SHORT, len(text) // 3)
        hit = text.find(literal, start, min(end, near))
        if hit >= 0 or end <= near:
            return hit
    copy, width = _copy(text)
    if not copy:
        return text.find(literal, start, end)
    return int(stringzilla.find(copy, _encoded(literal, width), start * width, end * width)) // width


def rfind_wide(text: str, literal: str, start: int, end: int) -> int:
    known, copy, width = _latest
    if known is not text or not copy or end - start <= _SHORT:
        return text.rfind(literal, start, end)
    return int(stringzilla.rfind(copy, _encoded(literal, width), start * width, end * width)) // width


def _copy(text: str) -> tuple[bytes, int]:
    global _latest
    known, copy, width = _latest
    if known is text and copy:
        return copy, width
    stored = text.__sizeof__() // len(text)
    width = 1 if stored < 2 else 2 if stored < 4 else 4
    copy = text.encode(_ENCODINGS[width], "surrogatepass") if width == 1 or known is text else b""
    if copy and len(copy) != width * len(text):
        copy, width = text.encode(_ENCODINGS[4], "surrogatepass"), 4
    _latest = text, copy, width
    return copy, width


@lru_cache(maxsize=4096)
def _encoded(literal: str, width: int) -> bytes:
    return literal.encode(_ENCODINGS[width], "replace")
