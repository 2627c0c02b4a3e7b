"""How a page spells a typed label: 1299.0 as "$1,299.00", or a date as "3 May 2024".

Such labels come from an old spider's output, or from a spreadsheet that rewrote what the user typed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from functools import cached_property

from wrappers.text.formats import CURRENCY, CURRENCY_SIGN, Day, amounts_of, dates_in

_SHORTEST_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,8})(?:[.,]\d?[1-9])?")
_NUMBER = re.compile(
    rf"((?:{CURRENCY}) ?|)(?<![\d.,])([-−]?\d+(?:[.,'’]\d+| \d{{3}}(?!\d))*)(?=( ?(?:{CURRENCY_SIGN}|%)|))"
)
_PLAIN_NUMBER = re.compile(rf"{CURRENCY_SIGN}? ?([-+]?\d(?:[\d.,]| \d{{3}})*(?:[eE][-+]?\d{{1,2}})?) ?[%€]?")
_MIDNIGHT = re.compile(r"(?<=\d)[ T]0?0:00(?::00)?$")
_WHOLE_MINUTE = re.compile(r"(\d\d?:\d\d):00")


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
        if days := {day for spelling, days in dates_in(written) if spelling == written for day in days}:
            return sorted({spelling for day in days for spelling in self._days.get(day, ())})
        number = _PLAIN_NUMBER.fullmatch(written)
        return self._of_number(number, isinstance(label, str)) if number else []

    def _of_number(self, number: re.Match[str], is_text: bool) -> list[str]:
        amounts = amounts_of(number[1]) if is_text else {Decimal(number[1])}
        found = set()
        for digits in {_digits(f"{amount:f}") for amount in amounts}:
            for before, bare, after in self._numbers.get(digits, ()):
                meanings = amounts_of(bare)
                meanings |= {amount / 100 for amount in meanings if after.endswith("%")}
                if meanings & amounts and not (is_text and bare == number[0]):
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
    def _days(self) -> dict[Day, set[str]]:
        found = defaultdict(set)
        for spelling, days in dates_in("\0".join(self._texts())):
            for day in days:
                found[day].add(spelling)
        return found


def is_rewritable(label: str) -> bool:
    """Whether a spreadsheet would write another number just so, as it writes 5 for $5.00."""
    return _SHORTEST_NUMBER.fullmatch(label) is not None


def _digits(number: str) -> str:
    return "".join(filter(str.isdecimal, number)).strip("0")
