"""What commands print. No text that passes through here can be a control sequence or markup.

Results go to standard output; progress and remarks go to standard error.
"""

import csv
import json
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from wrapspiders.safety.text import one_line, printable
from wrapspiders.tables.cells import to_cell

_CELL_CHARACTERS = 120
_NARROWEST_COLUMN = 12
_ROWS_PER_TABLE = 200
_JSON = json.JSONEncoder(ensure_ascii=False, default=str)


def say(text: object = "", style: str = "") -> None:
    _console(stderr=False).print(Text(printable(str(text)), style), soft_wrap=True)


def remark(text: object, style: str = "yellow") -> None:
    _console(stderr=True).print(Text(one_line(str(text)), style), soft_wrap=True)


def print_json(value: object) -> None:
    sys.stdout.write(json_line(value))


def json_line(value: object) -> str:
    """The rare line that a terminal would obey is escaped, which keeps its meaning."""
    line = _JSON.encode(value)
    return (
        line if line.isprintable() and sys.stdout.encoding == "utf-8" else json.dumps(value, default=str)
    ) + "\n"


def print_records(records: Iterable[Mapping[str, object]], columns: Sequence[str] = ()) -> None:
    """A table on a terminal, and JSON Lines on a pipe."""
    remaining = iter(records)
    if not sys.stdout.isatty():
        for record in remaining:
            print_json(record)
    while rows := list(islice(remaining, _ROWS_PER_TABLE)):
        print_table(rows, columns)


def print_csv(records: Iterable[Mapping[str, object]], columns: Sequence[str]) -> None:
    """No cell is a formula."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for values in chain([columns], ([record.get(name) for name in columns] for record in records)):
        cells = map(to_cell, values)
        writer.writerow(map(printable, cells) if sys.stdout.isatty() else cells)


def print_table(rows: Sequence[Mapping[str, object]], columns: Sequence[str] = (), title: str = "") -> None:
    """Long values are shortened. With more columns than fit, each row becomes a block of lines."""
    names = list(columns or dict.fromkeys(name for row in rows for name in row))
    console = _console(stderr=False)
    fits = len(names) * _NARROWEST_COLUMN <= console.width
    table = Table(box=box.SIMPLE_HEAD if fits else box.HORIZONTALS, show_header=fits, show_edge=False)
    for name in names if fits else ("", ""):
        table.add_column(_cell(name), overflow="fold")
    for row in rows:
        if fits:
            table.add_row(*(_cell(row.get(name)) for name in names))
            continue
        for name in filter(row.__contains__, names):
            table.add_row(_cell(name), _cell(row[name]))
        table.add_section()
    if title:
        say(title, "bold")
    console.print(table)


@contextmanager
def progress(text: str) -> Iterator[Callable[[str], None]]:
    """On a terminal, show a spinner beside a text. Yields a function that changes the text."""
    console = _console(stderr=True)
    if not console.is_terminal or threading.current_thread() is not threading.main_thread():
        yield lambda _: None
        return
    with console.status(Text(one_line(text))) as status:
        yield lambda text: status.update(Text(one_line(text)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@cache
def _console(*, stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _cell(value: object) -> Text:
    text = one_line(_spelled(value))
    return Text(text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - 1] + "…")


def _spelled(value: object) -> str:
    if isinstance(value, Mapping):
        return "(" + ", ".join(f"{name}: {_spelled(part)}" for name, part in value.items()) + ")"
    if isinstance(value, list | tuple):
        return " | ".join(map(_spelled, value))
    return "" if value is None else str(value)
