"""The one reader of users' tables: CSV as spreadsheets and editors save it, .xlsx, and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from itertools import chain, islice, zip_longest
from typing import Any

from w3lib.encoding import html_to_unicode

from wrappers.errors import FormatError, LimitError
from wrapspiders.tables.cells import unquoted

TABLE_BYTES = 100_000_000
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".jl", ".ndjson", ".xlsx", ".xls", ".ods")

# A few rows say little about their code page. As a browser does for this domain, prefer the Western one.
_WESTERN_SITE = "https://example.uk/"
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = ",;\t|"
# Comments at the top of a file, and the fences of a code block that it was pasted from.
_COMMENTS = re.compile(r"(?:((?:```|# |//)[^\r\n]*)(?:\r\n?|\n))*")
_LAST_FENCE = re.compile(r"^```\s*\Z", re.MULTILINE)
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum):?", re.IGNORECASE)
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?(?=[\r\n])')
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+1\d")
_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|VALUE!|REF!|DIV/0!|N/A)")
# In apostrophes, in brackets, or bare.
_URL = re.compile(
    r"(?<=')https?://[^\s']+"
    r"|(?<=\()https?://(?:[^\s()]|\([^\s()]*+\))+"
    r'|https?://(?:(?![,;]https?://|\]\()[^\s"“”<>|\u200b])+',
    re.IGNORECASE,
)
_URL_HEADINGS = ("url", "start_url", "page", "website", "site")
_HOST = re.compile(r"(?<![\w.-])(?:[\w-]++(?:\.[\w-]++)+(?<=[A-Za-z]{2})|\d++(?:\.\d++){3}|localhost\b)")
_REMARK = re.compile(r"#(?!\d)|//")
_MARKUP = re.compile(r"\s*<(?!https?:)")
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
    is_csv: bool  # or a sheet of a workbook


def read_table(file: Traversable, headings: Collection[str] = ()) -> Table:
    """Read a file with a header row, or one JSON object a line, or a JSON array of objects.

    One of `headings` is expected in the header. That tells it from a comment, and its sheet from others.
    """
    data = _contents(file)
    try:
        read = _read_workbook if data.startswith(_WORKBOOK_MARKS) else _read_text
        table = read(data, headings)
    except (FormatError, LimitError) as error:
        raise type(error)(f"{file}{',' if str(error).startswith('line') else ':'} {error}") from None
    if not table.rows:
        raise FormatError(f"{file} has a header but no rows" if table.columns else f"{file} is empty")
    return table


def is_table(file: Traversable) -> bool:
    """By its name. A .json file is a table if it is an array, as a crawl writes it, and else a wrapper."""
    name = file.name.lower()
    return name.endswith(TABLE_SUFFIXES) or (
        name.endswith(".json") and file.is_file() and _contents(file).lstrip().startswith(b"[")
    )


def read_urls(file: Traversable) -> list[str]:
    """The URL on each line of a text, or in each row of a table, which need not have a header."""
    urls: list[str] = []
    header: list[str] = []
    for number, cells in _listing(file):
        if not any(cells) or _REMARK.match(cells[0]):
            continue
        found = [[url.rstrip(",;") for url in _URL.findall(cell)] for cell in cells]
        named = dict(zip(header, found, strict=False))
        own = next(filter(None, map(named.get, _URL_HEADINGS)), None) or list(chain(*found))
        if len(set(own)) > 1:
            raise FormatError(
                f"{file}, line {number} has several URLs; give each a line, or head the right column 'url'"
            )
        if own:
            urls.append(own[0])
        elif host := _HOST.search(" ".join(cells)):
            raise FormatError(
                f"{file}, line {number}: {host[0]} is no URL; start it with https:// or http://"
            )
        elif _has_heading(names := [column_name(cell) for cell in cells], _URL_HEADINGS):
            header = [name.lower() for name in names]
    if not urls:
        raise FormatError(f"{file} has no URLs")
    return list(dict.fromkeys(urls))


def _listing(file: Traversable) -> Iterable[_Line]:
    """The cells of each row. A line of a plain text is one cell."""
    data = _contents(file)
    if data.startswith(_WORKBOOK_MARKS):
        from wrapspiders.tables.workbook import read_sheets

        return (line for rows in read_sheets(data, TABLE_BYTES).values() for line in enumerate(rows, 1))
    text = html_to_unicode(None, data, url=_WESTERN_SITE)[1]
    if _MARKUP.match(text):
        raise FormatError(f"{file} is a saved page or sitemap, not a list of sites; give its URL")
    if not file.name.lower().endswith((".csv", ".tsv")):
        return (
            (number, [line.partition(" # ")[0].strip()]) for number, line in enumerate(text.splitlines(), 1)
        )
    separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate))
    # Line by line, so that a stray quotation mark swallows no other site.
    return (
        (number, cells)
        for number, line in enumerate(text.splitlines(), 1)
        for _, cells in _lines(line, separator, strict=False)
    )


def _contents(file: Traversable) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(TABLE_BYTES + 1)
    except OSError as error:
        raise FormatError(f"cannot read {file}: {error.strerror or 'no such file'}") from None
    if len(data) > TABLE_BYTES:
        raise LimitError(f"{file} is larger than the limit of {TABLE_BYTES:,} bytes")
    return data


def column_name(heading: str) -> str:
    """Turn " Sale Price" into `sale_price`. A programmer's `salePrice` stays as it is."""
    name = "_".join(heading.split())
    return name if name[:1].islower() and "_" not in name else name.lower()


def _read_workbook(data: bytes, headings: Collection[str]) -> Table:
    from wrapspiders.tables.workbook import read_sheets  # openpyxl is slow to import

    sheets = {name: list(enumerate(rows, 1)) for name, rows in read_sheets(data, TABLE_BYTES).items()}
    headers = {name: lines[_header_index(lines, headings)][1] for name, lines in sheets.items() if lines}
    likeness = {
        name: (_has_heading(header, headings), min(_filled(header), 2)) for name, header in headers.items()
    }
    best = [name for name in likeness if likeness[name] == max(likeness.values()) and any(headers[name])]
    if len(best) > 1:
        raise FormatError(
            f"the sheets {best[0]!r} and {best[1]!r} both hold a table; keep one, or hide the rest"
        )
    return _table(sheets[best[0]] if best else [], headings)


def _read_text(data: bytes, headings: Collection[str]) -> Table:
    text = _LAST_FENCE.sub("", html_to_unicode(None, data, url=_WESTERN_SITE)[1])
    if "\0" in text[:10]:
        raise FormatError("it is not a text file; save it as CSV in UTF-8")
    comments = _COMMENTS.match(text)
    assert comments
    gap, body = "\n" * len(comments[0].splitlines()), text[comments.end() :]
    if re.match(r"\s*(\[\s*)?\{", body):
        return _read_json(gap + body)
    if comments[1] and _is_header(comments[1], body, headings, line=len(gap)):
        return _read_csv(gap[1:] + text[comments.start(1) :], headings)
    return _read_csv(gap + body, headings)


def _is_header(comment: str, below: str, headings: Collection[str], line: int) -> bool:
    """Whether the last comment is the header, as in "# title,author"."""
    if not comment.startswith("# "):
        return False
    splits = [
        [next(_lines(text, separator, strict=False), (0, []))[1] for text in (comment[2:], below)]
        for separator in _SEPARATORS
    ]
    if any(_has_heading(row, headings) for _, row in splits):
        return False
    if headings:
        return any(_has_heading(own, headings) for own, _ in splits)
    is_alike = any(len(own) == len(row) > 1 for own, row in splits)
    if is_alike and re.search(r"[,;|] ", comment):
        raise FormatError(
            f"line {line}: {comment[:200]!r} may be the header or a comment;"
            " take the # off a header, or put a blank line under a comment"
        )
    return is_alike


def _has_heading(cells: list[str], headings: Collection[str]) -> bool:
    return any(cell.lower() in headings for cell in cells)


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


def _read_csv(text: str, headings: Collection[str]) -> Table:
    if hint := _SEPARATOR_HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate))
    return _table(list(_lines(text, separator, strict=True)), headings)


def _table(lines: list[_Line], headings: Collection[str]) -> Table:
    if not any(any(cells) for _, cells in lines):
        return Table([], [], is_csv=True)
    (header_line, header), *body = lines[_header_index(lines, headings) :]
    names = [column_name(heading) for heading in (re.sub(r"^#(?: |$)", "", header[0]), *header[1:])]
    columns = list(dict.fromkeys(filter(None, names)))
    if len(columns) < _filled(names):
        twice = next(name for name in columns if names.count(name) > 1)
        raise FormatError(f"line {header_line}: there are two columns named {twice!r}")
    body = [(line, cells) for line, cells in body if any(cells) and cells != header]
    if body:
        _refuse_total(*body[-1])
    return Table(columns, [_row(line, cells, names) for line, cells in body], is_csv=True)


def _refuse_total(line: int, cells: list[str]) -> None:
    caption, *amounts = filter(None, cells)
    if _TOTAL.fullmatch(caption) and all(
        re.search(r"\d", amount) and "/" not in amount for amount in amounts
    ):
        raise FormatError(
            f"line {line}: the row {caption!r} seems to sum up the others;"
            " delete it, or move it up if it is data"
        )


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


def _header_index(lines: list[_Line], headings: Collection[str] = ()) -> int:
    """The first row with one of `headings`, or else the first below the title.

    A title is rows of one cell, and narrower rows that a blank row sets off from the table.
    """
    for index, (_, cells) in enumerate(lines[:_HEADER_SEARCH_ROWS]):
        if _has_heading(cells, headings) and _filled(cells) > 1:
            return index
    widths = [_filled(cells) for _, cells in lines[:_HEADER_SEARCH_ROWS]]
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
