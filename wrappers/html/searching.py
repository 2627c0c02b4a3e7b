"""Find a literal in a page with SIMD, in any letter case.

StringZilla searches bytes, so a page is copied with one byte for each character, as far as it is searched.
The copy is *folded*: some characters become alike. A hit may therefore be false, and the caller confirms it.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from weakref import WeakValueDictionary

from stringzilla import find, rfind, translate

# All that may stand beside a word of an attribute's value. A wide character is copied as "?".
_EDGES = bytes(code for code in range(256) if chr(code).isspace() or chr(code) in "\"'=>?")
# Lower case, and a space for each of those. Also "<no" and "<if" become "<te", so that one search finds four
# of the covering tags.
_FOLDING = (
    bytes(range(256)).lower().translate(bytes.maketrans(b"niof" + _EDGES, b"ttee".ljust(4 + len(_EDGES))))
)
_SHORT = 1000  # characters; such a text is copied again sooner than it should displace a page
_AHEAD = 8192
_PIECE = 4096  # Python narrows a slice without wide characters several times sooner than it encodes one


class Folded:
    """A text, and the copy of its beginning."""

    __slots__ = ("__weakref__", "data", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.data: bytes | bytearray = b""

    def grow(self, length: int) -> None:
        text, data = self.text, self.data
        copied = len(data)
        if text.__sizeof__() < 2 * len(text) or len(text) < 4 * _PIECE:
            more = text[copied : max(length + _AHEAD, copied * 4)].encode("latin-1", "replace")
            self.data = data + translate(more, _FOLDING)
            return
        # A wide text costs ten times more, so it is copied in small steps, and each only once.
        starts = range(copied, min(len(text), max(length, copied + max(_AHEAD, copied // 8))), _PIECE)
        more = b"".join([text[at : at + _PIECE].encode("latin-1", "replace") for at in starts])
        self.data = grown = data if isinstance(data, bytearray) else bytearray(data)
        grown[copied : copied + len(more)] = translate(more, _FOLDING)


_latest = Folded("")
_kept: WeakValueDictionary[int, Folded] = WeakValueDictionary()


@contextmanager
def keeping(texts: Iterable[str]) -> Iterator[None]:
    """Keep the copies of these texts, for work that goes from one to another many times."""
    _copies = [_kept.setdefault(id(text), Folded(text)) for text in texts]
    yield


def folded(text: str, length: int) -> Folded:
    """A copy of at least so many characters. The latest is kept, and grows."""
    global _latest
    if (copy := _latest).text is not text:
        copy = (_kept and _kept.get(id(text))) or Folded(text)
        if len(text) > _SHORT:
            _latest = copy
    if len(copy.data) < length:
        copy.grow(length)
    return copy


@lru_cache(maxsize=4096)
def encoded(literal: str) -> bytes:
    """A literal as it stands in a folded copy."""
    return literal.encode("latin-1", "replace").translate(_FOLDING)


def holds(text: str, literal: str, start: int = 0, end: int | None = None) -> bool:
    search = find if text.isascii() else str.find
    return not literal or search(text, literal, start, len(text) if end is None else end) >= 0


def find_folded(text: str, needle: bytes, start: int, end: int) -> int:
    """As str.find, for an `encoded` literal."""
    if (copy := _latest).text is not text:
        copy = folded(text, start + 1)
    while (hit := find(data := copy.data, needle, start, end)) < 0 and len(data) < min(end, len(text)):
        start = max(start, len(data) - len(needle))
        copy.grow(start + len(needle) + 1)
    return hit  # type: ignore[no-any-return]


def rfind_folded(text: str, needle: bytes, start: int, end: int) -> int:
    """As str.rfind, for an `encoded` literal."""
    return rfind(folded(text, end).data, needle, start, end)  # type: ignore[no-any-return]
