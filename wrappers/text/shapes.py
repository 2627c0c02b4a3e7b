"""What a value looks like, apart from what it says. Profiles in wrapper files hold these spellings."""

import re
from functools import lru_cache

from wrappers.text.formats import CURRENCY_SIGN
from wrappers.text.tokens import LETTER

_NUMBER = re.compile(r"(?:^[-+−])?\d+(?:[.,]\d+)*")
_WORDS = re.compile(r"[^\W\d](?:[^\W\d]|[\s'’]+(?=[^\W\d]))*")
_CURRENCY = re.compile(CURRENCY_SIGN)
_TOKEN = re.compile(rf"{LETTER}+|\d+|\S")


@lru_cache(maxsize=4096)
def shape_of(value: str) -> str:
    """The start of a value, with each number as 9, each run of words as a, and any currency as $."""
    shape = _NUMBER.sub("9", _WORDS.sub("a", value[:60])).replace(" ", "")[:10]
    return shape if shape.isascii() else _CURRENCY.sub("$", shape)


def traits_of(value: str) -> dict[str, str]:
    """A value's shape, the classes of its first three tokens, and its first and last token."""
    opening, closing = _TOKEN.findall(value[:40]) or [""], _TOKEN.findall(value[-20:]) or [""]
    return {
        "shape": shape_of(value),
        "tokens": " ".join(map(_token_class, opening[:3])),
        "first": "9" if opening[0].isdigit() else opening[0],
        "last": "9" if closing[-1].isdigit() else closing[-1],
    }


def is_amount(value: str) -> bool:
    """Whether a value is one number, perhaps with its unit: the sort that changes while its page stays."""
    return shape_of(value).count("9") == 1 and sum(map(str.isalpha, value)) <= 8


def digit_share(value: str) -> float:
    """The share of digits among a value's first letters and digits."""
    start = value[:40]
    return sum(map(str.isdigit, start)) / (sum(map(str.isalnum, start)) or 1)


def _token_class(token: str) -> str:
    if token.isdigit():
        return "9"
    if not token.isalpha():
        return token
    return "A" if token.isupper() else "Aa" if token[0].isupper() else "a"
