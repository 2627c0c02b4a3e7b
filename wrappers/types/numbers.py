"""The number in a text, by a decimal mark that is known beforehand.

price-parser reads the digits. It takes the first of several numbers, drops a minus, and guesses where a mark
does not fit, so a number is first cut out here and held to its format.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from math import isfinite
from typing import TypeAlias
from unicodedata import numeric

from wrappers.text.formats import CURRENCY, CURRENCY_SIGN
from wrappers.types.model import FieldType

Number: TypeAlias = int | float

RAISED_CENTS = "\u066b"  # the Arabic decimal mark, which can mean nothing else in any format
_LONGEST = 500  # characters
_FULL_WIDTH = str.maketrans("．，－％\u066c", ".,-%'")
_POWERS = {
    word: power
    for power, words in {
        3: "k K thousand Tsd тыс tys mil mila 千 천",
        4: "万 萬 만",
        5: "lakh lakhs Lakh Lakhs lac",
        6: "M mn million millions Million Millionen Mio Mio. mln млн milioni millones milhões mill",
        7: "crore crores Crore Cr",
        8: "億 亿 억",
        9: "bn Bn billion Billion Mrd Milliarden Md milliard milliards mld млрд",
        12: "trillion 兆",
    }.items()
    for word in words.split()
}
_MONEY_POWERS = {"m": 6, "b": 9, "B": 9}  # after anything but money, these may be metres or bytes
_FACTOR = "|".join(map(re.escape, sorted(_POWERS, key=len, reverse=True)))
_FRACTION = "[¼-¾⅐-⅞]"
NUMBER = re.compile(
    rf"(?P<minus>(?<![^\s(:=])[-−–](?=\S))?(?P<money>(?:{CURRENCY}) ?(?P<late_minus>[-−])?)?"
    rf"(?P<digits>(?:\d{{1,3}}+(?> \d{{3}}(?!\d))++|\d++|(?<![\w.,])(?=\.\d))(?>[.,'’{RAISED_CENTS}]\d++)*+"
    rf"(?:€\d\d(?![\d.,]))?)(?P<exponent>[eE][-+]?\d{{1,3}}(?!\w))?(?: ?(?P<fraction>{_FRACTION}))?"
    rf"(?: ?(?P<factor>{_FACTOR})(?![A-Za-zÀ-ӿ/²])|(?P<letter>[mbB])(?!\w)|(?P<percent> ?%))?"
)


def _grouped(marks: str) -> str:
    """Whole digits: bare, or in groups of three with one mark, or of two before the last, as in India."""
    return rf"(?:\d*|(?!0)\d{{1,3}}([{marks} '’])(?:(?:\d{{3}}\1)*|(?:\d\d\1)+)\d{{3}})"


_FORMATS = {mark: re.compile(rf"{_grouped(other)}(?:[{mark}]\d+)?") for mark, other in (".,", ",.")}
_BY_CENTS = re.compile(rf"{_grouped('.,')}[€{RAISED_CENTS}]\d+")


def numbers_in(text: str) -> list[re.Match[str]]:
    if len(text) > _LONGEST:
        return []
    return list(NUMBER.finditer(text if text.isascii() else text.translate(_FULL_WIDTH)))


def amount_of(number: re.Match[str], decimal: str, percent: bool = False) -> Number | None:
    """What a match of `NUMBER` means; None if it does not fit the mark, or may mean two things."""
    amounts = {_digits_value(number["digits"], mark) for mark in decimal or ".,"} - {None}
    if len(amounts) != 1 or (amount := amounts.pop()) is None:
        return None
    power = _POWERS.get(number["factor"], 0) + int((number["exponent"] or "e0")[1:])
    if number["letter"] and (number["money"] or (number["letter"] == "B" and amount % 1)):
        power = _MONEY_POWERS[number["letter"]]
    if number["fraction"]:
        amount += Decimal(numeric(number["fraction"]))
    power -= 2 if percent and number["percent"] else 0
    amount = amount.scaleb(power) if power else amount
    amount = amount.copy_negate() if number["minus"] or number["late_minus"] else amount
    is_whole = not number["exponent"] and int(amount.as_tuple().exponent) >= 0
    return int(amount) if is_whole else float(amount) if isfinite(amount) else None


def _digits_value(digits: str, decimal: str) -> Decimal | None:
    from price_parser.parser import parse_number

    if _BY_CENTS.fullmatch(digits):
        digits, decimal = digits.replace(RAISED_CENTS, "€"), "€"
    elif not _FORMATS[decimal].fullmatch(digits):
        return None
    return parse_number(digits.replace("'", "").replace("’", ""), decimal)


def number_reader(kind: FieldType) -> Callable[[str], Number | None]:
    """A function from a text to its number. It gives None where there is none, or an unforeseen second."""
    point = kind.decimal or "."
    group = "," if point == "." else "."
    # Most texts are a bare amount, and need none of the rest.
    whole = rf"[1-9][0-9]{{0,2}}(?>[{group}][0-9]{{3}})++|[0-9]{{1,18}}+" if kind.decimal else "[0-9]{1,18}+"
    fraction = rf"[{point}][0-9]{{1,{15 if kind.decimal else 2}}}+"
    bare = re.compile(rf"{CURRENCY_SIGN}? ?({whole})({fraction})?(?: ?{CURRENCY_SIGN})?").fullmatch

    def read(text: str) -> Number | None:
        if kind.part <= 1 and (found := bare(text)):
            digits, cents = found.groups()
            digits = digits.replace(group, "")
            return float(f"{digits}.{cents[1:]}") if cents else int(digits)
        numbers = numbers_in(text)
        if len(numbers) == 1 and kind.part <= 1:
            return amount_of(numbers[0], kind.decimal, kind.percent)
        if 0 < kind.part <= len(numbers) == kind.parts:
            return amount_of(numbers[kind.part - 1], kind.decimal, kind.percent)
        return 0 if text.casefold() == "free" else None

    return read
