"""The one reader of users' tables: CSV as spreadsheets and editors save it, and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from itertools import islice, zip_longest
from typing import Any

import chardet

from wrappers.errors import FormatError, LimitError
from wrapspiders.tables.cells import unquoted

TABLE_BYTES = 100_000_000

# A few rows say too little to choose among all encodings; these are what spreadsheets write.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs", "mac-roman", "cp850"),
)
# Most legacy files are Western European, so any other reading must be this much likelier.
_WESTERN, _CLEAR_LEAD = "Windows-1252", 2
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Comments at the top of a file, and the fence of a code block that it was pasted from.
_WRAPPING = re.compile(r"\A(?:(?:```|# |//)[^\r\n]*\r?\n)+|^```\s*\Z", re.MULTILINE)
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?(?=[\r\n])')
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+1\d")
_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|VALUE!|REF!|DIV/0!|N/A)")
_HEADER_SEARCH_ROWS = 50

_Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    line: int
    values: dict[str, Any]  # from CSV: trimmed texts, without the blank cells


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    is_csv: bool


def read_table(file: Traversable) -> Table:
    """Read a file with a header row, or one JSON object a line, or a JSON array of objects."""
    try:
        with file.open("rb") as stream:
            data = stream.read(TABLE_BYTES + 1)
    except OSError as error:
        raise FormatError(f"cannot read {file}: {error.strerror or 'no such file'}") from None
    if len(data) > TABLE_BYTES:
        raise LimitError(f"{file} is larger than the limit of {TABLE_BYTES:,} bytes")
    if data.startswith(_WORKBOOK_MARKS):
        raise FormatError(f"{file} is a workbook or an archive; save the sheet as CSV")
    text = _WRAPPING.sub(lambda found: "\n" * found[0].count("\n"), _decoded(data, file))
    try:
        table = _read_json(text) if re.match(r"\s*(\[\s*)?\{", text) else _read_csv(text)
    except FormatError as error:
        raise FormatError(f"{file}, {error}") from None
    if not table.rows:
        raise FormatError(f"{file} has a header but no rows" if table.columns else f"{file} is empty")
    return table


def column_name(heading: str) -> str:
    """Turn " Sale Price" into `sale_price`. A programmer's `salePrice` stays as it is."""
    name = "_".join(heading.split())
    return name if name[:1].islower() and "_" not in name else name.lower()


def _decoded(data: bytes, file: Traversable) -> str:
    guesses = chardet.detect_all(
        data, ignore_threshold=True, include_encodings=_ENCODINGS, max_bytes=TABLE_BYTES
    )
    if (encoding := guesses[0]["encoding"]) is None:
        raise FormatError(f"{file} is not a text file; save it as CSV or JSON Lines")
    text = data.decode(encoding, errors="replace")
    western = next((guess["confidence"] for guess in guesses if guess["encoding"] == _WESTERN), 0)
    if guesses[0]["confidence"] < _CLEAR_LEAD * western:
        readings = zip(text.split("\n"), data.decode(_WESTERN, errors="replace").split("\n"), strict=False)
        for line, (one, other) in enumerate(readings, 1):
            if one != other:
                raise FormatError(
                    f"{file}, line {line}: the encoding is unclear, as this may be {one.strip()[:200]!r}"
                    f" or {other.strip()[:200]!r}; save the file as UTF-8"
                )
    return text


def _read_json(text: str) -> Table:
    rows = list(_json_rows(text))
    return Table(list(dict.fromkeys(name for row in rows for name in row.values)), rows, is_csv=False)


def _json_rows(text: str) -> Iterator[Row]:
    decoder, between = json.JSONDecoder(), re.compile(r"[\s,\[\]]*")
    line, counted, position = 1, 0, 0
    while (gap := between.match(text, position)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            values, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise FormatError(f"line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise FormatError(f"line {line}: too deeply nested, or too long a number") from None
        if not isinstance(values, dict):
            raise FormatError(f"line {line}: expected a JSON object")
        yield Row(line, values)


def _read_csv(text: str) -> Table:
    if hint := _SEPARATOR_HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = max(",;\t|", key=lambda candidate: _fit(text, candidate))
    lines = list(_lines(text, separator, strict=True))
    if not any(any(cells) for _, cells in lines):
        return Table([], [], is_csv=True)
    (header_line, header), *body = lines[_header_index(lines[:_HEADER_SEARCH_ROWS]) :]
    names = [column_name(heading) for heading in header]
    columns = list(dict.fromkeys(filter(None, names)))
    if len(columns) < _filled(names):
        twice = next(name for name in columns if names.count(name) > 1)
        raise FormatError(f"line {header_line}: there are two columns named {twice!r}")
    rows = [_row(line, cells, names) for line, cells in body if any(cells) and cells != header]
    return Table(columns, rows, is_csv=True)


def _lines(text: str, separator: str, *, strict: bool) -> Iterator[_Line]:
    csv.field_size_limit(TABLE_BYTES)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        # The reader runs to the end of the file in search of a closing quote.
        if strict and reader.line_num > line and cells and _is_unclosed(cells[-1], text):
            raise FormatError(f"line {line}: a quotation mark opens a cell and none closes it")
        yield line, [unquoted(cell.strip()) for cell in cells]
        line = reader.line_num + 1


def _is_unclosed(cell: str, text: str) -> bool:
    return text.endswith('"' + cell.replace('"', '""'))


def _fit(text: str, separator: str) -> tuple[int, ...]:
    """The best separator splits a header and the row below it, nearest the top, and most rows alike."""
    lines = list(islice(_lines(text, separator, strict=False), _HEADER_SEARCH_ROWS))
    top = _header_index(lines)
    header, *body = [cells for _, cells in lines[top:] if any(cells)] or [[]]
    splits_next = not body or len(body[0]) > 1
    alike = sum(len(cells) == len(header) for cells in body)
    return _filled(header) > 1, splits_next, -top, alike, _filled(header)


def _header_index(lines: list[_Line]) -> int:
    """Pass over a title: rows of one cell, and narrower rows that a blank row sets off from the table."""
    widths = [_filled(cells) for _, cells in lines]
    first = next((index for index, width in enumerate(widths) if width > 1), None)
    if first is None:
        return next((index for index, width in enumerate(widths) if width), 0)
    for index in range(first + 1, len(widths)):
        if not widths[index - 1] and widths[index] > max(widths[:index]):
            return index
    return first


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _row(line: int, cells: list[str], names: list[str]) -> Row:
    values = {}
    for number, (name, cell) in enumerate(zip_longest(names, cells, fillvalue=""), 1):
        if not cell or (number == 1 and not name and cell.isdigit()):  # a data frame's row numbers
            continue
        if not name:
            raise FormatError(
                f"line {line}: {cell!r} is in column {number}, which has no heading;"
                " put quotation marks around a value that holds the separator"
            )
        if _ROUNDED_NUMBER.fullmatch(cell) or _SPREADSHEET_ERROR.fullmatch(cell):
            raise FormatError(
                f"line {line}: a spreadsheet has rewritten the value of {name!r} as {cell};"
                " format the column as text and enter it again"
            )
        values[name] = cell
    return Row(line, values)
