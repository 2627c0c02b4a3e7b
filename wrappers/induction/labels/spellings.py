"""How a page spells a typed label: 1299.0 as "$1,299.00", or a date as "3 May 2024".

Such labels come from an old spider's output, or from a spreadsheet that rewrote what the user typed.
"""

import calendar
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cached_property

_SHORTEST_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,8})(?:[.,]\d?[1-9])?")
_NUMBER = re.compile(
    r"((?:[A-Z]{0,2}\$|[£€¥₹₩₽₺₪]) ?|)(?<![\d.,])([-−]?\d+(?:[.,'’]\d+| \d{3}(?!\d))*)(?=( ?[€₽£$%]|))"
)
_PLAIN_NUMBER = re.compile(r"[$£€¥]? ?([-+]?\d(?:[\d.,]| \d{3})*(?:[eE][-+]?\d{1,2})?) ?[%€]?")
_MIDNIGHT = re.compile(r"(?<=\d)[ T]0?0:00(?::00)?$")
_WHOLE_MINUTE = re.compile(r"(\d\d?:\d\d):00")
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?!\d)")
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_NAMED_DATES = [
    re.compile(rf"\b{first}[ -]{second},?[ -](?P<year>\d{{4}}|\d\d)\b", re.IGNORECASE)
    for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]


class Spellings:
    """The numbers and dates that stand in some texts."""

    def __init__(self, texts: Callable[[], Iterable[str]]) -> None:
        self._texts = texts

    def of(self, label: object) -> list[str]:
        """The spellings of a label; none for a label that is not a number, a date or a truth value."""
        if isinstance(label, bool) or str(label) in ("TRUE", "FALSE"):
            return [str(label).lower()]
        written = label.isoformat()[:10] if isinstance(label, date) else " ".join(str(label).split())
        written = _MIDNIGHT.sub("", written)
        if time := _WHOLE_MINUTE.fullmatch(written):
            return sorted({time[1], time[1].removeprefix("0")})
        if days := {day for spelling, days in _dates(written) if spelling == written for day in days}:
            return sorted({spelling for day in days for spelling in self._days.get(day, ())})
        if not (number := _PLAIN_NUMBER.fullmatch(written)):
            return []
        amounts = _amounts(number[1]) if isinstance(label, str) else {Decimal(number[1])}
        found = set()
        for spelling in {
            spelling for amount in amounts for spelling in self._numbers.get(_digits(f"{amount:f}"), ())
        }:
            before, bare, after = spelling
            meanings = _amounts(bare)
            meanings |= {amount / 100 for amount in meanings if after.endswith("%")}
            if meanings & amounts and (bare != written or not isinstance(label, str)):
                found |= {bare, before + bare if before else bare + after}
        return sorted(found)

    @cached_property
    def _numbers(self) -> dict[str, set[tuple[str, str, str]]]:
        """The numbers by their significant digits, each with any sign of a currency before and after it."""
        found = defaultdict(set)
        for spelling in set(_NUMBER.findall("\0".join(self._texts()))):
            found[_digits(spelling[1])].add(spelling)
        return found

    @cached_property
    def _days(self) -> dict[tuple[int, int, int], set[str]]:
        found = defaultdict(set)
        for spelling, days in _dates("\0".join(self._texts())):
            for day in days:
                found[day].add(spelling)
        return found


def is_rewritable(label: str) -> bool:
    """Whether a spreadsheet would write another number just so, as it writes 5 for $5.00."""
    return _SHORTEST_NUMBER.fullmatch(label) is not None


def _digits(number: str) -> str:
    return "".join(filter(str.isdecimal, number)).strip("0")


def _amounts(spelling: str) -> set[Decimal]:
    """What a number may mean, with a decimal point and with a decimal comma."""
    digits, amounts = re.sub("[ '’]", "", spelling).replace("−", "-"), set()
    for thousands, point in (",.", ".,"):
        whole, _, fraction = digits.partition(point)
        if all(len(group) == 3 for group in whole.split(thousands)[1:][-1:]):
            try:
                amounts.add(Decimal(f"{whole.replace(thousands, '')}.{fraction}".rstrip(".")))
            except InvalidOperation:
                continue
    return amounts


def _dates(text: str) -> list[tuple[str, set[tuple[int, int, int]]]]:
    """Each date in a text, and the days that it may mean, as (year of the century, month, day)."""
    found = []
    for match in _NUMERIC_DATE.finditer(text):
        a, b, c = map(int, match.groups())
        found.append((match[0], {(a % 100, b, c)} if a > 31 else {(c % 100, b, a), (c % 100, a, b)}))
    for pattern in _NAMED_DATES:
        for match in pattern.finditer(text):
            found.append(
                (match[0], {(int(match["year"]) % 100, _MONTHS[match["month"].lower()], int(match["day"]))})
            )
    return found
