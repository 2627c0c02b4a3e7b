"""Examples files: a `page` column, and one column a field. Rows that share a page are its records."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from scrapy.utils.misc import arg_to_iter

from wrappers.errors import FormatError, LimitError
from wrappers.examples import TYPE_NAMES, Assumed, Example, ImpliedType, Labels, Record, labels_by_field
from wrappers.files import write_atomically
from wrappers.limits import EXAMPLES, NESTING
from wrappers.pages import without_credentials
from wrapspiders.safety.sites import is_web_url
from wrapspiders.tables.cells import ABSENT, from_cell, to_cell
from wrapspiders.tables.reader import Table, column_name, read_table

_LIST_MARK = "[]"
_TYPO = 0.85  # the likeness from which a word is a type, misspelt
_TYPED_HEADING = re.compile(
    rf"(?P<name>.+?)_?(?P<list>\[\])?_?:_?(?P<type>(?i:{'|'.join(TYPE_NAMES)})(?::.+?)?)_?(?P<late_list>\[\])?"
)
_ISO_DATE = re.compile(r"\d{4}-[01]\d-[0-3]\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?")
_FOUND = "(found)"  # the key under which an `Assumed` value stands
_PAGE_HEADINGS = ("page", "url")  # an old spider's output is likely to say `url`


def read_examples(file: Traversable, most_pages: int | None = None) -> dict[str, Labels]:
    """The labels of each page, in the file's order. A page is a URL, or a path that can be opened."""
    return read_typed_examples(file, most_pages)[0]


def read_typed_examples(
    file: Traversable, most_pages: int | None = None
) -> tuple[dict[str, Labels], dict[str, str]]:
    """The labels, and the types that headings such as `price:number` give or ISO dates in JSON imply."""
    table, types = read_table(file, _PAGE_HEADINGS), dict[str, str]()
    examples = by_page(_labelled_rows(table, file, types), most_pages)
    if not table.is_csv:
        types = _dated_fields(examples.values()) | types
    if not examples:
        raise FormatError(f"{file} has no values; add a column for each field")
    return {_located(page, file): labels for page, labels in examples.items()}, types


def without_types(cells: Iterable[tuple[str, Any]], types: dict[str, str]) -> Iterator[tuple[str, Any]]:
    """The cells, with a heading such as `price:number` cut to its name. The type is put in `types`.

    After a colon, any unlike word is part of the name, as in `og:title`.
    """
    for heading, cell in cells:
        if typed := _TYPED_HEADING.fullmatch(heading):
            heading = typed["name"] + (_LIST_MARK if typed["list"] or typed["late_list"] else "")
            kind = typed["type"].replace("_", " ")
            if types.setdefault(typed["name"], kind) != kind:
                raise FormatError(f"{typed['name']} has two types, {types[typed['name']]} and {kind}")
        elif ":" in heading and (near := get_close_matches(heading.rpartition(":")[2], TYPE_NAMES, 1, _TYPO)):
            raise FormatError(f"{heading} names no type; did you mean {near[0]}?")
        yield heading, cell


def _dated_fields(labels: Iterable[Any]) -> dict[str, str]:
    """JSON has no dates, so a field whose labels are all written in ISO 8601 stands for them."""
    fields = labels_by_field(Example("", one) for one in labels)
    dated = (
        name
        for name, own in fields.items()
        if own and all(_ISO_DATE.fullmatch(str(label)) for label, _ in own)
    )
    return dict.fromkeys(dated, ImpliedType("date"))


def by_page(rows: Iterable[tuple[str, Record]], most_pages: int | None = None) -> dict[str, Labels]:
    """If any page has several records, all pages are lists. Pages beyond `most_pages` are left out."""
    records: dict[str, list[Record]] = {}
    for page, record in rows:
        if page in records or most_pages is None or len(records) < most_pages:
            records.setdefault(page, []).append(record)
        if most_pages is None and len(records) > EXAMPLES:
            raise LimitError(f"there are more labelled pages than the limit of {EXAMPLES:,}")
    is_list = any(len(found) > 1 for found in records.values())
    return {page: found if is_list else found[0] for page, found in records.items()}


def joined(sets: Iterable[Mapping[str, Labels]]) -> dict[str, Labels]:
    """Examples from several places. One page's labels must not silently give way to others."""
    examples: dict[str, Labels] = {}
    for page, labels in (entry for one in sets for entry in one.items()):
        if examples.setdefault(page, labels) != labels:
            raise FormatError(f"{page} is labelled differently in two places; keep its values in one")
    return examples


def labels_from_cells(cells: Iterable[tuple[str, str]]) -> Record:
    """A name that comes again lists values. So does one like `tags[]`, by `|` or by line breaks."""
    labels: Record = {}
    for heading, cell in cells:
        name, value = heading, from_cell(cell)
        if heading.endswith(_LIST_MARK):
            name = heading.removesuffix(_LIST_MARK).rstrip("_")
            if isinstance(value, str):
                value = [part.strip() for part in value.replace("\n", "|").split("|") if part.strip()]
        labels[name] = [*arg_to_iter(labels[name]), *arg_to_iter(value)] if name in labels else value
    return labels


def write_examples(path: Path, examples: Mapping[str, Labels]) -> None:
    """Write CSV if the name ends in .csv, and otherwise JSON Lines."""
    rows = [
        {"page": _portable(page, path), **record}
        for page, labels in examples.items()
        for record in ([labels] if isinstance(labels, Mapping) else labels)
    ]
    if path.suffix.lower() == ".csv":
        write_atomically(path, _as_csv(rows))
    else:
        write_atomically(path, "".join(json.dumps(_marked(row), ensure_ascii=False) + "\n" for row in rows))


def _labelled_rows(table: Table, file: Traversable, types: dict[str, str]) -> Iterator[tuple[str, Record]]:
    page_column = _page_column(table, file)
    for row in table.rows:
        values = dict(row.values)
        page = values.pop(page_column, None)
        if not isinstance(page, str) or not page.strip():
            raise FormatError(f"{file}, line {row.line}: no page; every row needs its URL or file")
        if values:
            cells = without_types(values.items(), types)
            yield page.strip(), labels_from_cells(cells) if table.is_csv else _unmarked(dict(cells))


def _marked(label: Any) -> Any:
    if isinstance(label, dict):
        return {name: _marked(child) for name, child in label.items()}
    if isinstance(label, list):
        return list(map(_marked, label))
    return {_FOUND: label} if isinstance(label, Assumed) else label


def _unmarked(label: Any, depth: int = 0) -> Any:
    if depth > 2 * NESTING:  # the learner refuses these
        return label
    if isinstance(label, dict) and label.keys() == {_FOUND} and isinstance(label[_FOUND], str):
        return Assumed(label[_FOUND])
    if isinstance(label, dict):
        return {name: _unmarked(child, depth + 1) for name, child in label.items()}
    return [_unmarked(item, depth + 1) for item in label] if isinstance(label, list) else label


def _as_csv(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO("\ufeff")  # without the mark, Excel takes UTF-8 for a legacy encoding
    text.seek(0, io.SEEK_END)
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.writer(text)
    writer.writerow(map(to_cell, columns))
    for row in rows:
        values = (row.get(name, "") for name in columns)
        writer.writerow(ABSENT if value is None else to_cell(value) for value in values)
    return text.getvalue()


def _page_column(table: Table, file: Traversable) -> str:
    names = {column_name(name).lower(): name for name in table.columns}
    if column := next(filter(None, map(names.get, _PAGE_HEADINGS)), None):
        return column
    raise FormatError(f"{file} has no 'page' column; its columns are {', '.join(table.columns[:20])}")


def _located(page: str, file: Traversable) -> str:
    """A path counts from the examples file or, if nothing is there, from the working directory."""
    if is_web_url(page):
        return page
    beside = os.path.join(os.path.dirname(str(file)), page.replace("\\", "/"))
    return beside if os.path.exists(beside) else page


def _portable(page: str, file: Path) -> str:
    return without_credentials(page) if is_web_url(page) else os.path.relpath(page, file.parent)
