"""How a page spells a typed label: 1299.0 as "$1,299.00", or a date as "3 May 2024".

Such labels come from an old spider's output, or from a spreadsheet that rewrote what the user typed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property

from wrappers.pages import Page
from wrappers.text.formats import CURRENCY, CURRENCY_SIGN, Day, amounts_of, dates_in
from wrappers.text.words import has_digits
from wrappers.types.currencies import SHARED_SIGNS, SIGNS, signs_in
from wrappers.types.dates import date_within, is_same_date, language_of, languages_with, read_date
from wrappers.types.model import FieldType
from wrappers.types.numbers import amount_of, numbers_in

_SHORTEST_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,8})(?:[.,]\d?[1-9])?")
_NUMBER = re.compile(
    rf"((?:{CURRENCY}) ?|)(?<![\d.,])([-−]?\d+(?:[.,'’]\d+| \d{{3}}(?!\d))*)(?=( ?(?:{CURRENCY_SIGN}|%)|))"
)
_PLAIN_NUMBER = re.compile(rf"{CURRENCY_SIGN}? ?([-+]?\d(?:[\d.,]| \d{{3}})*(?:[eE][-+]?\d{{1,2}})?) ?[%€]?")
_MOST_DATES = 200
_READINGS = ("DMY", "past"), ("MDY", "future")
_MIDNIGHT = re.compile(r"(?<=\d)[ T]0?0:00(?::00)?$")
_WHOLE_MINUTE = re.compile(r"(\d\d?:\d\d):00")


class CurrencyCode(str):
    """A label such as `EUR`, which a page may spell `€`."""


class Amount(str):
    """A label such as `9.99` for a number, which stands for `$9.99` where the page has that."""


class Spellings:
    """The numbers and dates that stand in some texts."""

    def __init__(self, texts: Callable[[], Iterable[str]], page: Page | None = None) -> None:
        self._texts, self._page = texts, page or Page("")

    def of(self, label: object) -> list[str]:
        """The spellings of a label; none for a label that is not a number, a date or a truth value."""
        if isinstance(label, bool) or str(label) in ("TRUE", "FALSE"):
            return [str(label).lower()]
        if isinstance(label, CurrencyCode):
            return self._of_currency(label)
        return self._of_date(label) if isinstance(label, date) else self._of_written(label)

    def with_signs(self, bare: str) -> set[str]:
        """A number as it is written with a currency or a percent sign."""
        found = self._numbers.get(_digits(bare), ())
        return {before + one if before else one + after for before, one, after in found if one == bare} - {
            bare
        }

    def _of_currency(self, code: str) -> list[str]:
        signs = {sign for text in self._texts() if len(text) < 40 for sign in signs_in(text)}
        return sorted(one for one in signs if code in (SIGNS.get(one), *SHARED_SIGNS.get(one, "").split()))

    def _of_date(self, label: date) -> list[str]:
        """With its time, where the label and the page have one; in any language; or as "3 days ago"."""
        days = self._of_written(label.isoformat()[:10])
        if days and not isinstance(label, datetime):
            return days
        texts = dict.fromkeys(self._texts())
        found = self._read_as(
            label, [text for text in texts if f"{label.year % 100:02}" in text and len(text) < 100]
        )
        if not found and not days:
            found = self._read_as(label, [text for text in texts if len(text) < 30 and text.count(" ") < 5])
        timed = [text for text, value in found.items() if "T" in value and isinstance(label, datetime)]
        return sorted(timed or days or found)

    def _read_as(self, label: date, texts: list[str]) -> dict[str, str]:
        """The texts that can be read as a date, each with what it gives."""
        texts = sorted(texts, key=lambda text: not has_digits(text))[:_MOST_DATES]
        guessed = languages_with([text for text in texts if str(label.year) in text])
        for language in [language_of(self._page), *guessed]:
            kinds = [
                FieldType("date", order=order, language=language, year=year) for order, year in _READINGS
            ]
            values = ((text, read_date(text, kind, self._page.time)) for text in texts for kind in kinds)
            if found := {
                date_within(text, language): str(one) for text, one in values if is_same_date(label, one)
            }:
                return found
        return {}

    def _of_written(self, label: object) -> list[str]:
        written = _MIDNIGHT.sub("", " ".join(str(label).split()))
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
        return sorted(found or {text for amount in amounts for text in self._scaled.get(float(amount), ())})

    @cached_property
    def _scaled(self) -> dict[float | None, set[str]]:
        """The numbers such as `1.2k`, `4½` and `35€99`, by what they may mean."""
        found = defaultdict(set)
        for number in (number for text in self._texts() for number in numbers_in(text)):
            if number["factor"] or number["letter"] or number["fraction"] or "€" in number["digits"]:
                for mark in ".,":
                    found[amount_of(number, mark)].add(number[0])
        return found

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
