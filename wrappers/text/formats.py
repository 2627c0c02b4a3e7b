"""Numbers, money, dates and other fixed formats: expressions that find them, and what they may mean.

The expressions are WHISK's classes of the same names, so saved wrappers depend on what they match.
"""

import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import TypeAlias

from wrappers.text.words import LETTER

Day: TypeAlias = tuple[int, int, int]  # the year of the century, the month, the day

MONTHS = "january february march april may june july august september october november december".split()
START, END = r"(?<![^\W_])", r"(?![^\W_])"
_MERIDIEM = rf"(?i:[ap]\.?m|noon|midnight)(?!{LETTER})"
_DAY, _YEAR = rf"\d\d?(?:st|nd|rd|th)?{END}", r"(?:,?\s\d{4}(?!\d))?"

CURRENCY_SIGN = r"[$£¥\u20a0-\u20bf]"
CURRENCY = rf"[A-Z]{{0,2}}\$|{CURRENCY_SIGN}"
NUMBER = r"(?<!\d)(?<!\d[.,])\d++(?>[.,]\d++)*+"
MONEY = rf"(?:(?:[A-Z]{{0,2}}\$|[£€¥₹]) ?{NUMBER}(?:\s?(?i:[kmb]|[mb]illion){END})?|{NUMBER} ?[€£])"
MONTH = rf"(?i:sept|{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)})(?!{LETTER})"
DATE = (
    rf"{START}(?:\d{{1,4}}[-/.](?:\d\d?|{MONTH}\.?)[-/.]\d{{1,4}}(?!\d)"
    rf"|{_DAY}\s(?:of\s)?{MONTH}\.?{_YEAR}(?<!\.)|{MONTH}\.?\s{_DAY}{_YEAR})"
)
TIME = rf"(?<![\d.])(?<!\d:)(?:\d\d?(?::\d\d){{1,2}}(?!\d)(?:\s?{_MERIDIEM})?|\d\d?(?:\.\d\d)?\s?{_MERIDIEM})"
EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]{1,63}+(?>\.[\w-]{1,63}+){1,8}+"
URL = rf"{START}(?:https?://|www\.)[^\s<>\"]{{0,500}}[\w/]"

_FORMATS = {
    "price": rf"(?:{CURRENCY}) ?\d[\d,. ]*|\d[\d,. ]*{CURRENCY_SIGN}",
    "phone": r"\+?\(?\d{2,4}\)?[ /.-]\d{3}[ .-]\d{3,4}",
    "date": rf"{DATE}(?:[T ]\d.*)?|\d\d?\.? {LETTER}{{3,9}} \d{{4}}",
    "time": TIME,
    "email": EMAIL,
    "number": rf"[-+]?{NUMBER}%?",
}
_NUMERIC_DATE = r"(?<!\d)(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?!\d)"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})[a-z]*\.?"
_DAY_NUMBER = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_NAMED_DATES = (
    rf"(?ai:\b{_DAY_NUMBER}[ -]{_MONTH_NAME},?[ -](?P<year>\d{{4}}|\d\d)\b)",
    rf"(?ai:\b{_MONTH_NAME}[ -]{_DAY_NUMBER},?[ -](?P<year>\d{{4}}|\d\d)\b(?!:))",
    rf"(?ai:\b(?P<year>\d{{4}})-{_MONTH_NAME}-{_DAY_NUMBER}\b)",
)


def format_of(value: str) -> str:
    """What the whole value is: a price, phone, date, time, email or number. Empty for anything else."""
    return next((name for name, pattern in _FORMATS.items() if re.fullmatch(pattern, value)), "")


def amounts_of(number: str) -> set[Decimal]:
    """What a number may mean, with a decimal point and with a decimal comma."""
    digits, amounts = re.sub("[ '’]", "", number).replace("−", "-"), set()
    for thousands, point in (",.", ".,"):
        whole, _, fraction = digits.partition(point)
        if all(len(group) == 3 for group in whole.split(thousands)[1:][-1:]):
            with suppress(InvalidOperation):
                amounts.add(Decimal(f"{whole.replace(thousands, '')}.{fraction}".rstrip(".")))
    return amounts


def dates_in(text: str) -> list[tuple[str, set[Day]]]:
    """Each date with a year in a text, and the days that it may mean."""
    found = []
    for match in re.finditer(_NUMERIC_DATE, text):
        a, b, c = map(int, match.groups())
        found.append((match[0], {(a % 100, b, c)} if a > 31 else {(c % 100, b, a), (c % 100, a, b)}))
    for pattern in _NAMED_DATES:
        for match in re.finditer(pattern, text):
            month = _MONTH_NUMBERS[match["month"].lower()]
            found.append((match[0], {(int(match["year"]) % 100, month, int(match["day"]))}))
    return found
