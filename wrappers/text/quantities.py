"""Dates and amounts as English sentences state them, also with spaces around the signs."""

import re
from collections.abc import Iterator

from wrappers.text.formats import CURRENCY, DATE, MONTH, NUMBER
from wrappers.text.lexicon import word_lists
from wrappers.text.words import any_of

YEAR = r"(?:1\d|20)\d\ds?"
_ALONE = r"(?<![\w.,:/])(?<![A-Z]-)"
_NUMBER_WORD = any_of(word_lists("grammar")["number"])
_CURRENCY = rf"(?:{CURRENCY}|(?i:usd|eur|gbp|dm|pounds|dollars)) ?"
_UNITS = frozenset().union(*word_lists("measures").values()) - {"per"}
_UNIT = f"(?:°[CF]|{any_of({*_UNITS, *(f'{unit}s' for unit in _UNITS)})})"
_FIGURE = rf"(?:\.?{NUMBER}(?>[:/]\d+)*+[^\W_]*+|{_NUMBER_WORD})(?> ?-? ?{_NUMBER_WORD}){{0,8}}+"
_ERA = r"(?:B\.?C\.?E|[BC]\.?[CE]|A\.?D)\b\.?"
_AMOUNT = re.compile(
    rf"{_ALONE}(?:(?<![\d-] )(?<!-)[-−](?=\d))?(?:{_CURRENCY})?{_FIGURE}"
    rf"(?:(?: to | ?[-–] ?)(?:{_CURRENCY})?{_FIGURE})?"
    rf"(?>(?: per)? ?-? ?{_UNIT}){{0,2}}+(?!\w)"
)
_DATE = re.compile(
    rf"{_ALONE}(?:(?!\d+\.\d+\.\d{{1,3}}(?!\d)){DATE}(?: , {YEAR})?|{MONTH}\.?(?: ?,)? {YEAR}"
    rf"|{MONTH} \. \d\d?(?: , {YEAR})?"
    rf"|\d+ ?{_ERA}|{_ERA} ?\d+|\d\d?(?:st|nd|rd|th) ?-? ?(?i:century)"
    rf"|(?<!\$)(?<!\$ ){YEAR}(?![.,:]\d| ?{_UNIT}))(?!\w)"
)
_LOWER_MONTH = re.compile(r"\b(?:may|march|mar)\b")


def date_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a day, a month of a year, a year, a decade or a century is named."""
    for found in _DATE.finditer(text):
        if not _LOWER_MONTH.search(found[0]) or re.search(YEAR, found[0]):
            yield found.span()


def amount_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a number or a range stands, with its sign, currency and unit. A day is none."""
    rest = list(text)
    for start, end in date_spans(text):
        if not re.fullmatch(YEAR, text[start:end]):
            rest[start:end] = "#" * (end - start)
    return (found.span() for found in _AMOUNT.finditer("".join(rest)))
