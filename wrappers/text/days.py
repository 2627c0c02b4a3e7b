"""Cut a date from the words around it, and tell whether two spellings mean one day."""

import re
from functools import lru_cache

from wrappers.text.formats import TIME, Day, dates_in

_LONGEST = 200
_WEEKDAY = r"(?i)\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? \Z"
_CLOCK = rf"(?:T|,? (?:at |- )?){TIME}(?:\.\d+)?(?:Z| ?[+-]\d\d:?\d\d| (?:UTC|GMT|[A-Z]{{1,2}}[SD]?T)\b)*"
_ANY_YEAR = 1904


@lru_cache(maxsize=4096)
def date_in(text: str) -> str:
    """The first date of a short text, with its weekday and its time. Empty if it has none."""
    places = [(text.find(written), len(written)) for written, _ in dates_in(text[:_LONGEST])]
    if not places:
        return ""
    start, length = min(places)
    weekday, clock = re.search(_WEEKDAY, text[:start]), re.compile(_CLOCK).match(text, start + length)
    return text[weekday.start() if weekday else start : clock.end() if clock else start + length]


def is_same_day(one: str, other: str) -> bool:
    """Whether two texts are nothing but dates, and may mean one day. Either may lack its year."""
    return any(
        own[1:] == theirs[1:] and (own[0] == theirs[0] or _ANY_YEAR in (own[0], theirs[0]))
        for own in days_of(one)
        for theirs in days_of(other)
    )


@lru_cache(maxsize=4096)
def days_of(text: str) -> frozenset[Day]:
    """The days that a text may mean, if it is nothing but a date."""
    if not 4 < len(text) < 60:
        return frozenset()
    if date_in(text) == text:
        return frozenset(day for _, days in dates_in(text) for day in days)
    forms = (f"{text}{separator}{_ANY_YEAR}" for separator in " -/" if separator in text)
    whole = (days for form in forms for written, days in dates_in(form) if written == form)
    return frozenset((_ANY_YEAR, month, day) for days in whole for _, month, day in days if month <= 12)
