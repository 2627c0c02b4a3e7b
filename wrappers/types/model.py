"""A field's type, with the format in which its site writes the values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Any, TypeAlias

from wrappers.errors import FormatError

LONG_TYPES = ("paragraphs", "markdown", "html")
MARK_TYPES = ("flag", "count")
PARSED_TYPES = ("number", "currency", "date")
TYPE_NAMES = ("text", *PARSED_TYPES, *MARK_TYPES, *LONG_TYPES)
DECIMAL_MARKS = {"point": ".", "comma": ","}
ORDERS = ("DMY", "MDY", "YMD")
YEARS = ("past", "future")
_LANGUAGE = r"[a-z]{2,3}(?:-[A-Z][a-z]{3})?"
# The keys of each type's format. A text must match its expression.
_KEYS: dict[str, dict[str, str]] = {
    "number": {"decimal": "[.,]", "part": "", "parts": "", "percent": "", "cents": ""},
    "currency": {"sign": ".+", "code": "[A-Z]{3}"},
    "date": {"order": "|".join(ORDERS), "language": _LANGUAGE, "year": "|".join(YEARS)},
    **{name: {"marks": "", "word": ""} for name in MARK_TYPES},
}
_OPTIONS = {
    "number": "point, comma, or which of several, such as 2",
    "currency": "a code such as USD",
    "date": "DMY, MDY, YMD, past, future, or a language such as de",
}


@dataclass(frozen=True, slots=True)
class FieldType:
    """What is left empty of the format is open: a text that depends on it does not parse."""

    name: str = "text"
    decimal: str = ""
    part: int = 0  # which number of a text is meant,
    parts: int = 0  # where it has so many
    percent: bool = False  # 20% is 0.2
    cents: bool = False  # two digits in an element of their own are cents
    sign: str = ""  # a sign that several currencies share,
    code: str = ""  # and the one that it means here
    order: str = ""
    language: str = ""
    year: str = ""  # on which side of the response a date without a year lies
    marks: tuple[str, ...] = ()  # the texts that count; without any, all do
    word: bool = False  # a mark is one word of the text, such as a class

    @property
    def format(self) -> dict[str, Any]:
        given = (key.name for key in fields(self)[1:] if getattr(self, key.name) != key.default)
        return {key: list(self.marks) if key == "marks" else getattr(self, key) for key in given}

    def written(self) -> str | dict[str, Any]:
        """As it stands in a wrapper file."""
        return {"type": self.name, **self.format} if self.format else self.name

    def __str__(self) -> str:
        details = ", ".join(
            key if value is True else f"{key} {value!r}" for key, value in self.format.items()
        )
        return f"{self.name} ({details})" if details else self.name


TypeLike: TypeAlias = FieldType | str | Mapping[str, Any]


def as_type(given: TypeLike, place: str) -> FieldType:
    """Read a type from a name with any options, as `date:DMY:de`, or from its object in a wrapper file."""
    try:
        if isinstance(given, FieldType):
            return given
        return _from_object(given) if isinstance(given, Mapping) else _from_text(given)
    except FormatError as error:
        raise FormatError(f"{place}: {error}") from None


def _named(name: object) -> FieldType:
    if isinstance(name, str) and name.strip().lower() in TYPE_NAMES:
        return FieldType(name.strip().lower())
    close = get_close_matches(str(name), TYPE_NAMES, 1)
    hint = f"did you mean {close[0]}?" if close else f"expected one of {', '.join(TYPE_NAMES)}"
    raise FormatError(f"unknown type {name!r}; {hint}")


def _from_text(text: object) -> FieldType:
    name, _, options = text.partition(":") if isinstance(text, str) else (text, "", "")
    kind = _named(name)
    if options and kind.name in MARK_TYPES:
        return replace(kind, marks=(options.strip(),))
    for option in filter(None, map(str.strip, options.split(":"))):
        if kind.name == "number" and re.fullmatch("[1-9]", option):
            kind = replace(kind, part=int(option))
            continue
        spellings = DECIMAL_MARKS.get(option.lower(), option), option.upper(), option.lower()
        keys = (
            (key, spelling)
            for key, pattern in _KEYS.get(kind.name, {}).items()
            for spelling in spellings
            if pattern and key != "sign" and re.fullmatch(pattern, spelling)
        )
        if not (found := next(keys, None)):
            raise FormatError(f"{kind.name} takes {_OPTIONS.get(kind.name, 'no option')}, not {option!r}")
        kind = replace(kind, **dict[str, Any]([found]))
    return kind


def _from_object(data: Mapping[str, Any]) -> FieldType:
    kind = _named(data.get("type"))
    allowed, given = _KEYS.get(kind.name, {}), {key: data[key] for key in data if key != "type"}
    for key, value in given.items():
        if key not in allowed:
            raise FormatError(f"unknown key {key!r}; {kind.name} has {', '.join(allowed) or 'none'}")
        if key == "marks":
            is_right = isinstance(value, list) and all(isinstance(one, str) and one.strip() for one in value)
        else:
            is_right = type(value) is type(getattr(kind, key))
        if not is_right or (allowed[key] and not re.fullmatch(allowed[key], value)):
            raise FormatError(f"{value!r} cannot be the {key!r} of a {kind.name}")
    given["marks"] = tuple(given.get("marks", ()))
    kind = replace(kind, **given)
    if not 0 <= kind.part <= kind.parts:
        raise FormatError('expected a "part" from 1 to "parts"')
    return kind
