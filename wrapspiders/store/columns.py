"""The columns of a table of items: one for each field, and two for a typed field that has had texts too."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import count
from typing import Any

import sqlalchemy as sa

from wrappers.errors import LimitError
from wrapspiders.store.rows import Cell, Row
from wrapspiders.store.schema import Schema, Time

MOST_COLUMNS = 500
ROWS_PER_QUERY = 1_000
NUMERIC_TYPES = ("number", "count", "flag")

_NAME_BYTES = 56  # PostgreSQL cuts a name at 63, and a number may be added
_POSTGRESQL_COLUMNS = ("tableoid", "xmin", "xmax", "cmin", "cmax", "ctid")

_tables = sa.MetaData()
item_tables = sa.Table(
    "wrap_item_tables",
    _tables,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("removed", sa.Text),  # the name of its column for the time of a row's removal
)
item_columns = sa.Table(
    "wrap_item_columns",
    _tables,
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("field", sa.JSON, nullable=False),
    sa.Column("is_number", sa.Boolean, nullable=False),
    sa.Column("is_typed", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("texts", sa.Text),
)


def _add_types_and_removal(connection: sa.Connection) -> None:
    """The tables of items gain their columns when they are next written, since a reader may hold them."""
    connection.exec_driver_sql("ALTER TABLE wrap_item_tables ADD COLUMN removed TEXT")
    for column in ("is_typed BOOLEAN NOT NULL DEFAULT FALSE", "texts TEXT"):
        connection.exec_driver_sql(f"ALTER TABLE wrap_item_columns ADD COLUMN {column}")


SCHEMA = Schema("items", _tables, (_add_types_and_removal,))


@dataclass(frozen=True)
class Column:
    name: str
    is_number: bool
    is_typed: bool = False  # it has had a typed field's numbers, and takes no text any more
    texts: str | None = None  # the column that takes the field's texts then


class Columns:
    """A table's columns within one transaction."""

    def __init__(self, connection: sa.Connection, table: str) -> None:
        self._connection, self._name = connection, table
        self._is_sqlite = connection.dialect.name == "sqlite"
        self._quote = connection.dialect.identifier_preparer.quote_identifier
        known = connection.execute(item_columns.select().filter_by(table_name=table))
        self.by_field = {row.field: Column(row.name, row.is_number, row.is_typed, row.texts) for row in known}
        self.removed: str | None = connection.scalar(sa.select(item_tables.c.removed).filter_by(name=table))

    @cached_property
    def table(self) -> sa.Table:
        """To be asked for once it has all its columns."""
        names = [name for column in self.by_field.values() for name in (column.name, column.texts) if name]
        removed = [sa.Column[Any](self.removed, Time())] if self.removed else []
        return item_table(self._name, *removed, *(sa.Column(name, quote=True) for name in names))

    def scan(self, condition: sa.ColumnElement[bool]) -> Iterator[sa.RowMapping]:
        """The stored rows that meet a condition, a few at a time. They may be changed meanwhile."""
        table, last = self.table, ""
        query = table.select().where(condition).order_by(table.c.row_key).limit(ROWS_PER_QUERY)
        while found := self._connection.execute(query.where(table.c.row_key > last)).mappings().all():
            yield from found
            last = found[-1]["row_key"]

    def widen(self, rows: Iterable[Row], expected: Iterable[str], types: Mapping[str, str]) -> None:
        """Give each cell of the rows, and each expected field, a column that can hold it."""
        kinds: dict[str, set[bool]] = {field: set() for field in expected}
        for row in rows:
            for field, cell in row.cells.items():
                kinds.setdefault(field, set()).add(isinstance(cell, str))
        if len(self.by_field.keys() | kinds.keys()) > MOST_COLUMNS:
            raise LimitError(f"table {self._name} would have more than {MOST_COLUMNS} fields")
        for field, kind in kinds.items():
            self._provide(field, False in kind, True in kind, types.get(field) in NUMERIC_TYPES)

    def add_removed(self) -> None:
        if not self.removed:
            kind = Time().compile(self._connection.dialect)
            self.removed = self._add("removed_at", kind)
            self._connection.execute(
                item_tables.update().filter_by(name=self._name), {"removed": self.removed}
            )

    def read(self, stored: Mapping[Any, Any], types: Mapping[str, str]) -> dict[str, Cell]:
        """The cells of a stored row, whose fields had these types when they were written."""
        cells = {}
        for field, column in self.by_field.items():
            text = stored[column.texts] if column.texts and types.get(field) not in NUMERIC_TYPES else None
            if (cell := stored[column.name] if text is None else text) is not None:
                cells[field] = cell
        return cells

    def place(self, field: str, cell: Cell) -> dict[str, Cell]:
        """The cell in the field's columns."""
        column = self.by_field[field]
        if cell is not None and not isinstance(cell, str):
            if not column.is_number:
                cell = str(cell)
            elif not isinstance(cell, int):  # PostgreSQL would round a float to 15 digits
                cell = float(cell) if self._is_sqlite else Decimal(str(cell))
        if not column.texts:
            return {column.name: cell}
        number, text = (None, cell) if isinstance(cell, str) else (cell, None)
        return {column.name: number, column.texts: text}

    def _provide(self, field: str, has_number: bool, has_text: bool, is_numeric: bool) -> None:
        # In SQLite only a column without a type keeps both 7 and "007" as they are.
        numbers = "" if self._is_sqlite else "NUMERIC"
        known, is_typed = self.by_field.get(field), is_numeric and has_number
        if not (column := known):
            is_number = is_typed or ((has_number or is_numeric) and not has_text)
            column = Column(self._add(field, numbers if is_number else "TEXT"), is_number)
        if is_typed and not column.is_number:
            texts = self._free_name(f"{column.name} text")
            self._alter(f"RENAME COLUMN {self._quote(column.name)} TO {self._quote(texts)}")
            self._alter(f"ADD COLUMN {self._quote(column.name)} {numbers}")
            column = Column(column.name, is_number=True, texts=texts)
        column = replace(column, is_typed=column.is_typed or is_typed)
        if has_text and column.is_typed:
            column = replace(column, texts=column.texts or self._add(f"{column.name} text", "TEXT"))
        elif has_text and column.is_number and not self._is_sqlite:
            self._alter(f"ALTER COLUMN {self._quote(column.name)} TYPE TEXT")
            column = replace(column, is_number=False)
        if column != known:
            self.by_field[field], own = column, {"table_name": self._name, "name": column.name}
            write = item_columns.update().filter_by(**own) if known else item_columns.insert()
            self._connection.execute(write.values(own | asdict(column) | {"field": field}))

    def _add(self, field: str, kind: str) -> str:
        name = self._free_name(field)
        self._alter(f"ADD COLUMN {self._quote(name)} {kind}")
        return name

    def _alter(self, change: str) -> None:
        self._connection.exec_driver_sql(f"ALTER TABLE {self._quote(self._name)} {change}")

    def _free_name(self, field: str) -> str:
        """Only letters, digits and _ are left, so that a name is safe and can be typed without quotes."""
        words = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", field).lower()))
        name = words if words[:1].isalpha() else f"field_{words}"
        name = name.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip("_")
        taken = {found["name"].lower() for found in sa.inspect(self._connection).get_columns(self._name)}
        return unused_name(name, {*taken, *_POSTGRESQL_COLUMNS})


def item_table(name: str, *columns: sa.Column[Any]) -> sa.Table:
    return sa.Table(
        name,
        sa.MetaData(),
        sa.Column("row_key", sa.Text, primary_key=True),
        sa.Column("site", sa.Text),
        sa.Column("page", sa.Text),
        sa.Column("first_seen", Time(), nullable=False),
        sa.Column("last_seen", Time(), nullable=False),
        *columns,
        quote=True,
    )


def unused_name(name: str, taken: Collection[str]) -> str:
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
