"""Compare a spider's values with a wrapper's, and give a wrapper's the form that the spider's have."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct

from wrappers import Wrapper
from wrappers.examples import Record
from wrappers.markup import absolute_links, fold, visible_text
from wrappers.pages import Page
from wrappers.urls import origin_of

Sort: TypeAlias = Literal["text", "link", "number", "date"]
Row: TypeAlias = tuple[Record | None, Record | None]  # an item, and the wrapper's record of the same thing
Lesson: TypeAlias = tuple[Page, list[Record]]  # a page, and the items that should come of it

ITEMS = ""  # in place of a field's name: the items as a whole
MARKUP = "<>"  # in place of a separator: the value is an element's HTML

_CASTS: dict[str, Callable[[Any], Any]] = {
    "same": lambda value: value,
    "str": str,
    "lower": str.lower,
    "upper": str.upper,
    "cents as text": lambda number: str(Decimal(str(number)) + Decimal("0.00")),
    "path": lambda link: link.removeprefix(origin_of(link)),
    "float": float,
    "cents": lambda number: Decimal(str(number)) + Decimal("0.00"),
    "decimal": lambda number: Decimal(str(number)),
    "date": lambda text: datetime.fromisoformat(text).date(),
    "datetime": datetime.fromisoformat,
}
_BAD_VALUE = (ArithmeticError, AttributeError, TypeError, ValueError)


class Form(Struct, frozen=True, omit_defaults=True):
    """How a field's values are compared, and by which `cast`, if any, a wrapper's becomes the spider's."""

    sort: Sort = "text"
    cast: str = ""
    is_list: bool = False
    packing: str = ""  # MARKUP, or the separator with which the spider joins several values into one

    def unpacked(self, value: Any) -> Any:
        """A spider's value as its page shows it."""
        if not (self.packing and value):
            return value
        if self.packing == MARKUP:
            texts = [text for one in as_list(value) if (text := visible_text(str(one)).strip())]
            return texts if isinstance(value, list) else next(iter(texts), None)
        return [
            part.strip() for one in as_list(value) for part in str(one).split(self.packing) if part.strip()
        ]

    def key(self, value: Any, page: Page) -> tuple[Hashable, ...]:
        """Equal for values that mean the same; empty for none. A single value equals a list of one."""
        return tuple(self._key(one, page) for one in as_list(self.unpacked(value)))

    def _key(self, value: Any, page: Page) -> Hashable:
        if isinstance(value, dict):
            return frozenset((name, key) for name, part in value.items() if (key := self.key(part, page)))
        if self.sort == "link":
            return absolute_links([str(value).strip()], page)[0]
        with suppress(*_BAD_VALUE):
            if self.sort != "text":
                return (
                    Decimal(str(value)) + 0 if self.sort == "number" else datetime.fromisoformat(str(value))
                )
        return fold(str(value))

    def as_spiders(self, value: Any) -> Any:
        """None if the value cannot take this form."""
        with suppress(*_BAD_VALUE):
            values = list(map(_CASTS[self.cast], as_list(value)))
            if self.packing:
                return self.packing.join(values) or None
            return values if self.is_list else values[0] if len(values) == 1 else None
        return None

    def fitted(self, cells: Sequence[tuple[Any, Any]]) -> "Form":
        """With the cast that turns each of these wrapper's values into the spider's, white space aside."""
        is_list = any(isinstance(given, list) for given, _ in cells)
        forms = (Form(self.sort, cast, is_list, self.packing) for cast in _CASTS if self.packing != MARKUP)
        fitting = (
            one for one in forms if all(_is_same(given, one.as_spiders(found)) for given, found in cells)
        )
        return next(fitting, self)


class Taught(NamedTuple):
    wrapper: Wrapper
    forms: dict[str, Form]


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def sorts_for(values: Sequence[Any]) -> list[Sort]:
    """The ways in which these values of a spider's may have come from a page, likeliest first."""
    if any(isinstance(value, bool | list) for value in values):
        return []
    if all(isinstance(value, int | float | Decimal) for value in values):
        return ["number"]
    if all(isinstance(value, date) for value in values):
        return ["date"]
    sorts: list[Sort] = ["text", "link"]
    for form in Form("number"), Form("date"):
        if all(isinstance(key, Decimal | date) for key in form.key(list(values), Page(""))):
            sorts.append(form.sort)
    return sorts


def _is_same(given: Any, made: Any) -> bool:
    if isinstance(given, list) and isinstance(made, list):
        return len(given) == len(made) and all(map(_is_same, given, made))
    if isinstance(given, str) and isinstance(made, str):
        return "".join(given.split()) == "".join(made.split())
    if isinstance(given, Decimal) and len(str(made)) > len(str(given)):  # 4.50 is not how it writes 4.5
        return False
    return type(given) is type(made) and bool(given == made)


class Symptom(StrEnum):
    EMPTY = "is empty"
    SHORT = "is cut short"
    STOLEN = "holds another field's value"
    WRONG = "holds a wrong value"
    EXTRA = "has more than the wrapper finds"  # for all that anyone can tell, the wrapper's fault


class Difference(NamedTuple):
    field: str
    symptom: Symptom
    given: Any  # by the spider
    found: Any  # by the wrapper


def rows_of(
    forms: Mapping[str, Form], items: Sequence[Record], records: Sequence[Record], page: Page
) -> list[Row]:
    """Each item with its record, then the records that are left.

    They are matched by the field in which they share most values, or else by their places.
    """
    if len(items) == len(records) == 1:
        return [(items[0], records[0])]
    columns = [
        [[form.key(one.get(name), page) for one in side] for side in (items, records)]
        for name, form in forms.items()
    ]
    given, found = max(columns, key=lambda sides: len(set(sides[0]) & set(sides[1]) - {()}))
    holders: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for number, key in enumerate(found):
        holders[key].append(number)
    matches = [holders[key].popleft() if key and holders[key] else None for key in given]
    free = dict.fromkeys(sorted(number for numbers in holders.values() for number in numbers))
    for number, match in enumerate(matches):
        if match is None and number in free and len(items) == len(records):
            matches[number] = number
            del free[number]
    rows: list[Row] = [
        (item, None if n is None else records[n]) for item, n in zip(items, matches, strict=True)
    ]
    return rows + [(None, records[number]) for number in free]


def differences(forms: Mapping[str, Form], rows: Sequence[Row], page: Page) -> Iterator[Difference]:
    for item, record in rows:
        if item is None or record is None:
            yield Difference(ITEMS, Symptom.SHORT if item is None else Symptom.EXTRA, item, record)
            continue
        keys = {name: form.key(record.get(name), page) for name, form in forms.items()}
        for name, form in forms.items():
            if (given := form.key(item.get(name), page)) != keys[name]:
                symptom = _symptom(given, keys[name], given in keys.values())
                yield Difference(name, symptom, item.get(name), record.get(name))


def filled_fields(forms: Mapping[str, Form], rows: Sequence[Row]) -> Iterator[str]:
    """A field's name for each row in which either side has a value for it."""
    return (name for row in rows for name in forms if any(one and one.get(name) is not None for one in row))


def _symptom(given: tuple[Hashable, ...], found: tuple[Hashable, ...], is_anothers: bool) -> Symptom:
    if not given:
        return Symptom.EMPTY
    if is_anothers:
        return Symptom.STOLEN
    given, found = _parts(given), _parts(found)
    if len(given) < len(found) and set(given) <= set(found):
        return Symptom.SHORT
    is_more = len(given) > len(found) and set(found) <= set(given)
    return Symptom.EXTRA if is_more else Symptom.WRONG


def _parts(keys: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
    """The values, or the entries of those that are tables, to which a page may add a row."""
    return tuple(part for key in keys for part in (key if isinstance(key, frozenset) else [key]))
