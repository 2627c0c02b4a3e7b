"""Read the snowball spider's arguments, which are strings, into a task."""

from __future__ import annotations

import re
from pathlib import Path

from wrappers.errors import FormatError, WrapperError
from wrappers.growing import TRUSTED, ModelTagger, Pattern, Task, read_patterns
from wrapspiders.crawling.base import listed
from wrapspiders.registry import locate
from wrapspiders.snowball.given import Arguments
from wrapspiders.tables.reader import read_table

ADDED_FIELDS = ("confidence", "sources")
# How a spreadsheet rewrites 1965. With one digit, it is more likely a version.
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"\d{2,}\.0+")


def read_task(spider: Arguments) -> Task:
    if not spider.seeds:
        raise WrapperError("name a file of about five known tuples with -a seeds=seeds.csv")
    if spider.save_patterns:
        _check_target(Path(spider.save_patterns))
    return Task(
        _read_tuples(spider.seeds),
        None if spider.key is None else listed(spider.key),
        TRUSTED if spider.min_confidence is None else _read_confidence(spider.min_confidence),
        negatives=_read_tuples(spider.negatives) if spider.negatives else (),
        valid=_read_valid_values(spider.valid) if spider.valid else None,
        patterns=_read_pattern_file(spider.patterns) if spider.patterns else (),
        tagger=ModelTagger(spider.model) if spider.model else None,
    )


def _check_target(path: Path) -> None:
    """Patterns take the place of an earlier run's, and of no other file."""
    if not path.resolve().parent.is_dir():
        raise WrapperError(f"cannot save the patterns: there is no folder {path.parent}")
    if path.exists():
        try:
            _read_pattern_file(str(path))
        except FormatError:
            raise WrapperError(f"{path} exists and is no patterns file; choose another name") from None


def _read_tuples(name: str) -> list[dict[str, str]]:
    """The rows of a seeds file. The output of an earlier run will do, too."""
    table = read_table(locate(name))
    columns = [column for column in table.columns if column not in ADDED_FIELDS]
    advice = "write a header such as title,author and about five rows under it"
    if len(columns) < 2:
        raise FormatError(f"{name} has fewer than two columns; {advice}")
    if not table.rows:
        raise FormatError(f"{name} has no rows; {advice}")
    for row in table.rows:
        for column in columns:
            if row.values.get(column) in (None, "") or isinstance(row.values[column], list | dict):
                raise FormatError(
                    f"{name}, line {row.line}: no single value for {column}; fill it in or drop the row"
                )
    rows = [{column: str(row.values[column]) for column in columns} for row in table.rows]
    for column in columns:
        if all(_WHOLE_NUMBER_AS_FLOAT.fullmatch(row[column]) for row in rows):
            rows = [{**row, column: row[column].partition(".")[0]} for row in rows]
    return rows


def _read_valid_values(name: str) -> dict[str, list[str]]:
    """A table in which each column lists all the values of a seed column."""
    table = read_table(locate(name))
    return {
        column: [str(row.values[column]) for row in table.rows if column in row.values]
        for column in table.columns
    }


def _read_pattern_file(name: str) -> list[Pattern]:
    try:
        return read_patterns(locate(name).read_bytes())
    except OSError as error:
        raise FormatError(f"cannot read {name}: {error.strerror}") from None


def _read_confidence(argument: float | str) -> float:
    try:
        return float(argument)
    except ValueError:
        raise WrapperError(f"min_confidence={argument} is not a number from 0 to 1") from None
