"""A date as ISO 8601 text, by an order and a language that are known beforehand.

dateparser takes half a millisecond, and tries another order where the given one fails. So it is asked once
for each shape of text, such as `0. März 0000`, with small numbers put in. Its answer shows which digits are
the day, the month and the rest, and every text of that shape is then read the same way.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache, lru_cache
from typing import Any, NamedTuple
from unicodedata import decimal
from zoneinfo import ZoneInfo

from wrappers.errors import FormatError
from wrappers.pages import Page
from wrappers.text.formats import MONTHS
from wrappers.types.model import FieldType

_LONGEST, _MOST_CUT = 120, 5  # characters; and words that may be cut from each end
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|[+-]\d\d:?\d\d)?)?|[12]\d{7}")
ISO_DAY = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_EPOCH = re.compile(r"(1\d{9})(?:\d{3})?")
_DIGITS = re.compile(r"\d+")
_ZEROS = str.maketrans("123456789", "0" * 9)
_OFFSET = re.compile(r":\d\d(?:\.\d+)?[ A-Za-z.(]{0,10}([-+]\d\d?(?::?\d\d)?\)?)$")
_UNIT = re.compile(r"\d (?:decade|year|month|week|day|hour|minute|second)")
_DIRECTION = re.compile(r"\b(?:ago|in)\b")
# dateparser gives these their winter offsets all year.
_ZONES = {"ET": "New_York", "CT": "Chicago", "MT": "Denver", "PT": "Los_Angeles"}
_LONG_AGO = date(1952, 6, 15)  # a date that counts from this one is relative
_CARRIED = 7  # microseconds, which show that a relative date has its time from the response
_LANGUAGE = re.compile(r"""<html\s[^>]*?lang=["']?([\w-]+)""", re.IGNORECASE)
_VOCABULARY = (*MONTHS, "ago", "year", "month", "week", "day", "hour", "minute")
_MOST_LANGUAGES = 5
_OTHER_ERAS = ("th", "fa", "ar")
_UNITS = ("year", "day", "hour", "minute", "second", "month")


class _Shape(NamedTuple):
    """How to read the texts that differ only in their digits."""

    core: slice  # the date without the words around it
    units: tuple[slice | int | None, ...] = ()  # as in _UNITS: where its digits stand, its value, or None
    hours: tuple[int, int] = (0, 12)  # what is added to an hour below 12, and what 12 means
    zone: tzinfo | None = None


def read_date(text: str, kind: FieldType, now: datetime | None) -> str | None:
    """None for a text that is no date in this format, that may be two, or that needs a `now` and has none."""
    if len(text) > _LONGEST:
        return None
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            if len(text) <= len("2024-03-04"):
                return date.fromisoformat(text).isoformat()
            return datetime.fromisoformat(text[:11] + text[11:].replace(" ", "")).isoformat(
                timespec="seconds"
            )
        return None
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC).isoformat()
    if not text.isascii():
        text = "".join(str(decimal(character, character)) for character in text if character.isprintable())
    cut = offset.start(1) if ":" in text and (offset := _OFFSET.search(text)) else len(text)
    shapes = _shapes(text[:cut].translate(_ZEROS), text[cut:], kind.order, kind.language)
    try:
        if len(shapes) == 1:
            return _read(text, shapes[0], kind, now)
        dates = {_read(text, shape, kind, now) for shape in shapes} - {None}
    except OverflowError:
        return None
    return dates.pop() if len(dates) == 1 else None


def day_reader(kind: FieldType) -> Callable[[str], str | None]:
    """A quick `read_date` for most texts: a day with its whole year and no time. It gives None for others."""

    @lru_cache(maxsize=1024)
    def places(zeros: str) -> tuple[Any, Any, Any] | None:
        is_plain = zeros.isascii() and ":" not in zeros and not zeros.isdecimal() and len(zeros) <= _LONGEST
        if not is_plain or kind.language in _OTHER_ERAS:
            return None
        if ISO_DAY.fullmatch(zeros):
            return slice(0, 4), slice(5, 7), slice(8, 10)
        shapes = _shapes(zeros, "", kind.order, kind.language)
        if len(shapes) != 1 or not shapes[0].units:
            return None
        year, day, hour, _, _, month = shapes[0].units
        is_day = isinstance(year, slice) and isinstance(day, slice) and month and hour is None
        return (year, month, day) if is_day else None

    def read(text: str) -> str | None:
        if (found := places(text.translate(_ZEROS))) is None:
            return None
        year, month, day = found
        try:
            moment = date(int(text[year]), month if type(month) is int else int(text[month]), int(text[day]))
        except ValueError:
            return None
        return moment.isoformat() if moment.year >= 100 else None

    return read


def date_within(text: str, language: str) -> str:
    """A date's text without the words around it."""
    shapes = _shapes(text.translate(_ZEROS), "", "", language)
    return text[shapes[0].core] if shapes and text.isprintable() else text


def as_date(text: str) -> date:
    """The date or datetime that is written in ISO 8601. Raises ValueError."""
    if not ISO_DAY.match(text):
        raise ValueError(text)
    return date.fromisoformat(text) if ISO_DAY.fullmatch(text) else datetime.fromisoformat(text)


def is_same_date(label: date, value: object) -> bool:
    """Whether a label and a value agree in all that both show."""
    if not isinstance(value, str) or not ISO_DAY.match(value):
        return False
    if not isinstance(found := as_date(value), datetime) or not isinstance(label, datetime):
        return value[:10] == label.isoformat()[:10]
    if label.tzinfo and found.tzinfo:
        return label.replace(microsecond=0) == found
    return value[:16] == label.isoformat()[:16] or label.isoformat() == f"{value[:10]}T00:00:00"


def language_of(page: Page) -> str:
    """The language that a page declares, by dateparser's name for it."""
    if not (found := _LANGUAGE.search(page.text, 0, 5000)):
        return ""
    tag = found[1].lower().replace("_", "-")
    language = "zh-Hant" if tag.startswith(("zh-tw", "zh-hk", "zh-hant")) else tag.partition("-")[0]
    return "nb" if language == "no" else language if language in languages() else ""


def languages_with(texts: Sequence[str]) -> list[str]:
    """A few languages that have the texts' words for months and lengths of time, the likeliest first."""
    text = " ".join(texts[:20]).casefold()
    words, scores = set(re.findall(r"[^\s\d.,/:()-]+", text)), {}
    for language in languages()[1:] if words else ():
        info = locale_of(language).info
        own = [word for key in _VOCABULARY for word in info.get(key, ())]
        own += [word for listed in info.get("relative-type", {}).values() for word in listed]
        found = {
            word for word in map(str.casefold, own) if word in (text if "no_word_spacing" in info else words)
        }
        scores[language] = sum(len(word) for word in found if len(word) > 2 or not word.isascii())
    return sorted(filter(scores.get, scores), key=lambda language: -scores[language])[:_MOST_LANGUAGES]


@cache
def languages() -> list[str]:
    """All that dateparser knows, the commonest first."""
    from dateparser.data import language_order

    return list(language_order)


@cache
def locale_of(language: str) -> Any:
    from dateparser.languages.loader import default_loader

    if language not in languages():
        raise FormatError(f"dates in the language {language!r} cannot be read")
    return default_loader.get_locale(language)


def _read(text: str, shape: _Shape, kind: FieldType, now: datetime | None) -> str | None:
    if not shape.units:
        return _relative(text[shape.core], kind.language, now) if now else None
    year, day, hour, minute, second, month = [
        int(text[unit]) if isinstance(unit, slice) else unit for unit in shape.units
    ]
    try:
        year = _year(year, month or 1, day or 1, kind, now)
        if day is None:
            return date(year, 1 if month is None else month, 1).isoformat()[: 4 if month is None else 7]
        if hour is None:
            return date(year, month or 0, day).isoformat()
        hour = hour + shape.hours[0] if hour < 12 else shape.hours[1] if hour == 12 else hour
        return datetime(year, month or 0, day, hour, minute or 0, second or 0, tzinfo=shape.zone).isoformat()
    except ValueError:
        return None


def _year(year: int | None, month: int, day: int, kind: FieldType, now: datetime | None) -> int:
    """The year of the common era; 0, which no date has, where it is not known."""
    if year is None:
        if not (now and kind.year):
            return 0
        if kind.year == "past":  # the site's day may be ahead of the response's
            edge = now + timedelta(days=1)
            return edge.year - ((month, day) > (edge.month, edge.day))
        edge = now - timedelta(days=1)
        return edge.year + ((month, day) < (edge.month, edge.day))
    if year < 100:
        return year + (2000 if year < 69 else 1900)
    if kind.language == "th" and year > 2400:
        return year - 543
    return 0 if kind.language in ("fa", "ar") and year < 1500 else year


def _relative(text: str, language: str, now: datetime) -> str | None:
    found = _parsed_once(text, language, now.date())
    if found is None:
        return None
    moment: datetime = found.date_obj
    if moment.microsecond != _CARRIED:
        return moment.isoformat(timespec="seconds")
    moment = now + (moment.replace(microsecond=0, tzinfo=None) - datetime.combine(now, time()))
    return moment.isoformat(timespec="seconds") if "time" in found.parts else moment.date().isoformat()


@lru_cache(maxsize=4096)
def _shapes(zeros: str, offset: str, order: str, language: str) -> tuple[_Shape, ...]:
    """The ways to read a text: one for each order that makes a difference, if none is given."""
    runs = [run.span() for run in _DIGITS.finditer(zeros) if not _is_fraction(zeros, run.start())]
    lengths = [end - start for start, end in runs]
    if len(runs) > len(_UNITS):
        return ()
    if lengths[:1] == [4]:
        order = "YMD"
    elif order == "YMD" and 4 in lengths:
        order = ""
    numbers = {run: 2017 if run[1] - run[0] == 4 else number for number, run in enumerate(runs, 1)}
    for core in _cores(zeros + offset):
        shapes = (
            _shape(zeros + offset, core, numbers, one, language)
            for one in ([order] if order else ("DMY", "MDY"))
        )
        if first := next(shapes):
            return (first, *(shape for shape in shapes if shape and shape != first))
    return ()


def _is_fraction(text: str, start: int) -> bool:
    return text.endswith(":00:00.", 0, start)


def _cores(text: str) -> Iterator[slice]:
    """The whole text, and then ever less of it: without words at its ends, but with all its digits."""
    words = [word.span() for word in re.finditer(r"[^\s:：(（)）|·•]+(?:(?<=\d):\S+)?", text)]
    dated = [n for n, (start, end) in enumerate(words) if "0" in text[start:end]] or [len(words) - 1, 0]
    before, after = min(_MOST_CUT, dated[0]), min(_MOST_CUT, len(words) - 1 - dated[-1])
    cuts = sorted(
        ((a, b) for a in range(before + 1) for b in range(after + 1) if a + b < len(words)), key=sum
    )
    yield slice(0, len(text))
    for a, b in cuts:
        if (edges := (words[a][0], words[-1 - b][1])) != (0, len(text)):
            yield slice(*edges)


def _shape(
    text: str, core: slice, numbers: dict[tuple[int, int], int], order: str, language: str
) -> _Shape | None:
    probe, is_whole = _filled(text, numbers)[core], core == slice(0, len(text))
    if (found := _parsed(probe, language, order, _LONG_AGO)) is None:
        return None
    moment, parts = found.date_obj, found.parts
    if "year" in parts and moment.year < 1990:
        english = _in_english(probe, found.locale)
        return _Shape(core) if _UNIT.search(english) and (is_whole or _DIRECTION.search(english)) else None
    shown = {*parts, *(("hour", "minute", "second") if "time" in parts else ())}
    # A word that was cut may have been the month, in another language.
    if not ({"month", "day"} <= shown or (is_whole and "year" in shown and not shown & {"day", "time"})):
        return None
    if (units := _units(moment, shown, numbers)) is None:
        return None
    hours = (0, 12)
    if isinstance(hour := units.get("hour"), slice) and hour.stop - hour.start <= 2:
        twelve = _filled(text, numbers | {(hour.start, hour.stop): 12})
        noon = _parsed(twelve[core.start : core.stop + len(twelve) - len(text)], language, order, _LONG_AGO)
        hours = (moment.hour - moment.hour % 12, noon.date_obj.hour if noon else 12)
    zone = _ZONES.get(probe.rpartition(" ")[2])
    return _Shape(
        core, tuple(map(units.get, _UNITS)), hours, ZoneInfo(f"America/{zone}") if zone else moment.tzinfo
    )


def _units(
    moment: datetime, shown: set[str], numbers: dict[tuple[int, int], int]
) -> dict[str, slice | int] | None:
    """Where each shown unit's digits stand, or else its value. None if the numbers and units do not pair."""
    units, left = dict[str, slice | int](), {number: run for run, number in numbers.items()}
    for unit in (unit for unit in _UNITS if unit in shown):
        value = getattr(moment, unit)
        number = value % 12 if unit == "hour" else value % 100 if value not in left else value
        units[unit] = slice(*left.pop(number)) if number in left else value
    if left or len(set(numbers.values())) < len(numbers) or isinstance(units.get("year"), int):
        return None
    return units


def _filled(text: str, numbers: dict[tuple[int, int], int]) -> str:
    for (start, end), number in reversed(numbers.items()):
        text = text[:start] + str(number).zfill(end - start) + text[end:]
    return text


def _in_english(text: str, language: str) -> str:
    from dateparser.conf import settings

    return str(locale_of(language).translate(text, settings=settings))


@lru_cache(maxsize=4096)
def _parsed_once(text: str, language: str, today: date) -> Any:
    return _parsed(text, language, "DMY", today)


def _parsed(text: str, language: str, order: str, today: date) -> Any:
    """dateparser's answer, or None."""
    with suppress(ValueError, OverflowError):
        if (found := _parser(language, order, today).get_date_data(text)).date_obj:
            return found
    return None


@lru_cache(maxsize=64)
def _parser(language: str, order: str, today: date) -> Any:
    from dateparser.date import DateDataParser

    locale_of(language or "en")
    settings = {
        "DATE_ORDER": order,
        "RELATIVE_BASE": datetime.combine(today, time(microsecond=_CARRIED)),
        "RETURN_TIME_AS_PERIOD": True,
        "PARSERS": ["relative-time", "absolute-time"],
    }
    tried = list(dict.fromkeys([language or "en", "en"]))
    return DateDataParser(tried, use_given_order=True, try_previous_locales=False, settings=settings)
