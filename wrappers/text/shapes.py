"""What a value looks like, apart from what it says. Profiles in wrapper files hold these spellings."""

import re
from functools import lru_cache

from wrappers.text.formats import CURRENCY_SIGN, dates_in
from wrappers.text.words import LETTER, has_digits, has_letters

PLACEHOLDERS = frozenset({"none", "n/a", "unknown", "null", "tbd", "tba"})

_NUMBER = re.compile(r"(?:^[-+−])?\d+(?:[.,]\d+)*")
_WORDS = re.compile(r"[^\W\d](?:[^\W\d]|[\s'’]+(?=[^\W\d]))*")
_CURRENCY = re.compile(CURRENCY_SIGN)
_TOKEN = re.compile(rf"{LETTER}+|\d+|\S")
_FIGURE = r"(?<![\d.,])\d++(?>[.,'’]\d++|\s\d{3}(?!\d))*+"
_UNIT = rf"(?:[A-Z]{{0,2}}{CURRENCY_SIGN}|[A-Z]{{3}}|(?i:kr|zł|kč|ft|lei|rs|fr|руб|円|元)\.?)"
_WITH_CENTS = rf"({_FIGURE})(?<=[.,]\d\d)(?![\d%])(?<![.,]\d[.,]\d\d)(?<![.,]\d\d[.,]\d\d)"
MONEY_IN_TEXT = re.compile(
    rf"{CURRENCY_SIGN}\s?({_FIGURE})|({_FIGURE})(?:,-)?\s?{CURRENCY_SIGN}(?!\d)|{_WITH_CENTS}"
)
_MONEY = re.compile(rf"{_UNIT}\s?{_FIGURE}(?:\s?{_UNIT})?|{_FIGURE}(?:,-)?\s?{_UNIT}|{_WITH_CENTS}")
_NAMED_DATE = re.compile(rf"(?<!\d)\d\d?\.? (?:de )?{LETTER}{{3,10}}\.? (?:de )?\d{{4}}(?!\d)")
_SYMBOL = re.compile(r"[^\w\s\u0300-\u036f\u0900-\u0eff]|_")
_LOWER_WORD = re.compile(r" [a-z]{4}")
_FRACTION = re.compile(r"\d+\.\d{1,2}")
_TWO_NAMES = re.compile(r"\S [A-Z]\w+(?:,| &| and) [A-Z][\w.]* [A-Z]|\w / \w")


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


@lru_cache(maxsize=16384)
def sort_of(value: str) -> str:
    """Says "money" or "date" of a value that is one and little else, in whatever format."""
    if len(value) > 40:
        return ""
    if _MONEY.fullmatch(value):
        return "money"
    days = [written for written, _ in dates_in(value.replace("T", " T"))] or _NAMED_DATE.findall(value)
    return "date" if days and sum(map(str.isalpha, value.replace(days[0], ""))) <= 12 else ""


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


def features_of(value: str) -> set[str]:
    """What strikes the eye in a name or a title: its symbols, and such things as "opens in lower case"."""
    first, words = value[0], value.split()
    lower_words = len(_LOWER_WORD.findall(value))
    features = {
        "letters" if has_letters(value) else "no letters": True,
        "digits" if has_digits(value) else "no digits": True,
        "opens in lower case": first.islower(),
        "opens with a capital": first.isupper(),
        "opens with a symbol": not first.isalnum(),
        "a word in lower case": lower_words > 0,
        "a long word in lower case": any(len(word) > 6 and word.islower() for word in words[1:]),
        "two names": _TWO_NAMES.search(value) is not None,
        "ends in lower case": len(words) > 1 and words[-1].islower(),
        "a sentence": lower_words > 2,
        "a fraction": _FRACTION.fullmatch(value) is not None,
        "one word": len(words) == 1,
        "one character": len(value) == 1,
    }
    return {trait for trait, present in features.items() if present}.union(_SYMBOL.findall(value))
