"""Count the marks among a field's texts: a badge, or each star of a rating."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

from wrappers.html.text import fold
from wrappers.text.words import has_digits, has_letters
from wrappers.types.model import FieldType

_NUMBERS = "zero one two three four five six seven eight nine ten".split()
_IMAGE = re.compile(r"([^/]+\.(?:png|gif|svg|jpe?g|webp|avif))(?:\?.*)?$")
_FEW = 12  # a field with more texts than these has new ones all the time
_ASIDE = re.compile(r"(?<=\w)\([^()\d]*+\d[^()]*+\)$")  # as in `In stock (3 available)`
_AMOUNT = re.compile(r"\d[\d.,]*")


def mark_of(text: str) -> str:
    """What a mark is known by. `20% off` is the same mark as `35% OFF`, but `1` is not `0`."""
    folded = fold(text)
    if image := _IMAGE.search(folded[-200:]):  # by its file's name, wherever that is kept
        return image[1]
    return folded if _AMOUNT.fullmatch(folded) else _AMOUNT.sub("0", _ASIDE.sub("", folded))


def stranger(kind: FieldType, familiar: Collection[str], texts: Sequence[str]) -> str:
    """A text that may be the mark in new words: it is not `familiar`, and no text is the mark."""
    count = mark_counter(kind)
    if len(familiar) > _FEW or any(map(count, texts)):
        return ""
    if any(map(is_glyph, kind.marks)):
        return next((text for text in texts if not set(mark_of(text)) & set("".join(familiar) + "☆")), "")
    return next((text for text in texts if mark_of(text) not in familiar), "")


def is_glyph(mark: str) -> bool:
    return len(mark) == 1 and not has_letters(mark) and not has_digits(mark)


@lru_cache(maxsize=64)
def mark_counter(kind: FieldType) -> Callable[[str], int]:
    """A function from one text to the number of marks that it is or holds."""
    marks, glyphs = set(map(mark_of, kind.marks)), list(filter(is_glyph, kind.marks))

    @lru_cache(maxsize=1024)
    def count(text: str) -> int:
        if kind.word and not marks:  # a class such as `Three` says how many are lit
            return next((_NUMBERS.index(word) for word in text.lower().split() if word in _NUMBERS), 0)
        if kind.word:
            return int(any(word in kind.marks for word in text.split()))
        return sum(map(text.count, glyphs)) or int(not marks or mark_of(text) in marks)

    return count
