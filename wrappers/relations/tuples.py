"""Tuples: when two spellings are one value, and what the user says about the relation."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from rapidfuzz import fuzz

from wrappers.errors import LearningError
from wrappers.html.text import fold

Values: TypeAlias = tuple[str, ...]
"""A tuple as it is spelt, in the order of the columns."""
Row: TypeAlias = tuple[str, ...]
"""A tuple made of the `identity` of each value."""

# Before a digit, a sign or a point changes the value.
_IGNORED = re.compile(r"[\u0300-\u036f]|[-.,:'\"_](?!\d)")
_ARTICLE = re.compile(r"(?i)^the (?=\w)|, the$")
_SHORTENED = {"Saint": "St", "Mount": "Mt", "Fort": "Ft"}
_SHORTENABLE = re.compile(rf"(?i)\b(?:{'|'.join(_SHORTENED)})(?=[ -]\w)")
_VARIANT_RATIO = 75


@lru_cache(maxsize=50_000)
def identity(value: str) -> str:
    """What the spellings of one value share: J.K. Rowling is J. K. ROWLING, but C++ is not C."""
    short = _SHORTENABLE.sub(lambda word: _SHORTENED.get(word[0].title(), word[0]), _ARTICLE.sub("", value))
    return _IGNORED.sub("", fold(short)) or value


def row_of(values: Values) -> Row:
    return tuple(map(identity, values))


def are_variants(one: Row, other: Row) -> bool:
    """Whether two rows look like spellings of one fact (Kiev and Kyiv do not; Panama and Panama City do)."""
    return all(
        a == b or (a.isalpha() and b.isalpha() and (_holds(a, b) or fuzz.ratio(a, b) >= _VARIANT_RATIO))
        for a, b in zip(one, other, strict=True)
    )


def _holds(one: str, other: str) -> bool:
    return min(len(one), len(other)) > 3 and (one in other or other in one)


def columns_of(seeds: Sequence[Mapping[str, object]]) -> tuple[str, ...]:
    if not seeds:
        raise LearningError("there are no seeds; give about five well-known tuples")
    if not isinstance(seeds[0], Mapping) or len(seeds[0]) < 2:
        raise LearningError("a seed maps two or more column names to values, such as a title and an author")
    return tuple(seeds[0])


def read_tuples(rows: Iterable[Mapping[str, object]], columns: Sequence[str], kind: str) -> dict[Row, Values]:
    """Check that each of the user's rows has a value in every column, and no other."""
    tuples: dict[Row, Values] = {}
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping) or set(row) - set(columns):
            raise LearningError(f"{kind} {number} must have just the columns {', '.join(columns)}")
        values = tuple(_text(row.get(column)) for column in columns)
        if "" in values:
            raise LearningError(
                f"{kind} {number} has no value for {columns[values.index('')]}; fill it in or drop the row"
            )
        tuples.setdefault(row_of(values), values)
    return tuples


def column_number(name: str, columns: Sequence[str]) -> int:
    for number, column in enumerate(columns):
        if fold(column) == fold(name):
            return number
    raise LearningError(f"the seeds have no column {name!r}; their columns are {', '.join(columns)}")


def _text(value: object) -> str:
    return "" if value is None else unicodedata.normalize("NFC", " ".join(str(value).split()))
