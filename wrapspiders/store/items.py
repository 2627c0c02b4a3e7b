"""Items as the rows of ordinary SQL tables, which gain a column for each new field."""

import json
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from decimal import Decimal
from hashlib import sha256
from itertools import count
from time import time
from typing import Any, TypeAlias

import sqlalchemy as sa
from scrapy.utils.serialize import ScrapyJSONEncoder

from wrappers.errors import LimitError, WrapperError
from wrapspiders.store.database import Locked, Store, UnstorableText, storable
from wrapspiders.store.schema import Schema

MOST_COLUMNS = 500

Cell: TypeAlias = str | int | float | Decimal | None

_TABLE_NAME = re.compile(r"(?!wrap_|sqlite_|pg_)[a-z][a-z0-9_]{0,49}")
_NAME_BYTES = 56  # PostgreSQL cuts a name at 63, and a number may be added
_POSTGRESQL_COLUMNS = ("tableoid", "xmin", "xmax", "cmin", "cmax", "ctid")
# A crawl stands still while it waits for a lock, and so do all readers that come after it.
_LOCK_SECONDS = 0.1

_tables = sa.MetaData()
_item_tables = sa.Table("wrap_item_tables", _tables, sa.Column("name", sa.Text, primary_key=True))
_item_columns = sa.Table(
    "wrap_item_columns",
    _tables,
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("field", sa.JSON, nullable=False),
    sa.Column("is_number", sa.Boolean, nullable=False),
)
SCHEMA = Schema("items", _tables)
_backlog = sa.Table(
    "wrap_item_backlog",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("table_name", sa.Text, nullable=False),
    sa.Column("batch", sa.Text, nullable=False),
)
_BACKLOG_SCHEMA = Schema("item_backlog", _backlog.metadata)


class _Encoder(ScrapyJSONEncoder):
    def default(self, value: Any) -> Any:
        with suppress(TypeError):
            return super().default(value)
        return str(value)


_to_json = _Encoder(ensure_ascii=False).encode


@dataclass(frozen=True, slots=True)
class Row:
    """A row that is not `fresh` came from a cache: it may be added, but replaces nothing."""

    key: str
    has_key: bool
    site: str | None
    page: str | None
    cells: Mapping[str, Cell]
    fresh: bool

    @classmethod
    def of(
        cls, fields: Mapping[Any, Any], key: Sequence[str], site: str | None, page: str | None, fresh: bool
    ) -> "Row":
        """A key counts within one site. An item without it is known by its page and all its values."""
        cells = {str(field): cell for field, value in fields.items() if (cell := _cell(value)) is not None}
        values = [str({"page": page or "", **cells}.get(field, "")) for field in sorted(key)]
        if has_key := bool(values) and all(values):
            identity: list[object] = ["key", site, cells.get("wrapper"), values]
        else:
            identity = ["content", page, sorted((field, str(cell)) for field, cell in cells.items())]
        digest = sha256(json.dumps(identity, default=str).encode()).hexdigest()[:32]
        return cls(digest, has_key, site and storable(site), page and storable(page), cells, fresh)


@dataclass(frozen=True)
class _Batch:
    rows: list[Row]
    expected: list[str]
    seen: float

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, default=lambda decimal: [str(decimal)])

    @classmethod
    def from_json(cls, text: str) -> "_Batch":
        batch = json.loads(text)
        for cells in (row["cells"] for row in batch["rows"]):
            cells |= {field: Decimal(cell[0]) for field, cell in cells.items() if isinstance(cell, list)}
        return cls([Row(**row) for row in batch["rows"]], batch["expected"], batch["seen"])


@dataclass(frozen=True)
class _Column:
    name: str
    is_number: bool


class ItemTable:
    def __init__(self, store: Store, name: str) -> None:
        self.name = name.strip().lower()
        if not _TABLE_NAME.fullmatch(self.name):
            raise WrapperError(
                f"{name!r} cannot name a table: use up to 50 letters, digits and _, beginning with a letter"
                " but not with wrap_, sqlite_ or pg_"
            )
        self._store = store
        store.prepare(SCHEMA)
        store.prepare(_BACKLOG_SCHEMA)
        self.has_backlog = False
        self.save([])

    def save(self, rows: Iterable[Row], expected: Iterable[str] = ()) -> None:
        """Add or update the rows. The `expected` fields get a column even if no row has them.

        While another transaction keeps the table from changing, the rows wait in the store's backlog, and
        `has_backlog` is true. Any later `save` moves them to the table, in their order.
        """
        batch = _Batch(list({(row.key, row.fresh): row for row in rows}.values()), [*expected], time())
        try:
            self._write_or_defer(batch)
        except UnstorableText:
            for row in batch.rows:  # so that only those are left out
                with suppress(UnstorableText):
                    self._write_or_defer(_Batch([row], batch.expected, batch.seen))
            raise

    def _write_or_defer(self, batch: _Batch) -> None:
        try:
            with self._store.write(lock=f"table {self.name}") as connection:
                self._create(connection)
                self._store.wait_for_locks(connection, _LOCK_SECONDS)
                waiting = sa.select(_backlog.c.id).filter_by(table_name=self.name).order_by(_backlog.c.id)
                for number in connection.scalars(waiting).all():
                    taken = _backlog.delete().filter_by(id=number).returning(_backlog.c.batch)
                    self._write(connection, _Batch.from_json(connection.execute(taken).scalar_one()))
                self._write(connection, batch)
            self.has_backlog = False
        except Locked:
            if batch.rows:
                with self._store.write() as connection:
                    connection.execute(_backlog.insert(), {"table_name": self.name, "batch": batch.to_json()})
                self.has_backlog = True

    def _write(self, connection: sa.Connection, batch: _Batch) -> None:
        columns = self._widen(connection, _kinds(batch.rows), batch.expected)
        for fresh in (False, True):
            if chosen := [row for row in batch.rows if row.fresh is fresh]:
                self._upsert(connection, columns, chosen, datetime.fromtimestamp(batch.seen, UTC))

    def _create(self, connection: sa.Connection) -> None:
        if not sa.inspect(connection).has_table(self.name):
            self._table().create(connection)
            for leftovers in (_item_columns, _backlog):
                connection.execute(leftovers.delete().filter_by(table_name=self.name))
            connection.execute(
                self._store.insert(_item_tables).values(name=self.name).on_conflict_do_nothing()
            )
        elif not connection.scalar(_item_tables.select().filter_by(name=self.name)):
            raise WrapperError(f"the store has a table {self.name} that no crawl made; choose another name")

    def _widen(
        self, connection: sa.Connection, kinds: dict[str, bool], expected: Iterable[str]
    ) -> dict[str, _Column]:
        """Add the missing columns, and turn a column of numbers to text once a text is to go in."""
        known = connection.execute(_item_columns.select().filter_by(table_name=self.name))
        columns = {row.field: _Column(row.name, row.is_number) for row in known}
        quote = connection.dialect.identifier_preparer.quote_identifier
        alter = f"ALTER TABLE {quote(self.name)}"
        unseen = {field: False for field in expected if field not in columns}
        if len(columns.keys() | unseen | kinds.keys()) > MOST_COLUMNS:
            raise LimitError(f"table {self.name} would have more than {MOST_COLUMNS} fields")
        for field, is_number in (unseen | kinds).items():
            column = columns.get(field)
            if column is None:
                taken = {found["name"].lower() for found in sa.inspect(connection).get_columns(self.name)}
                column = columns[field] = _Column(_column_name(field, taken), is_number)
                # In SQLite only a column without a type keeps both 7 and "007" as they are.
                kind = "TEXT" if not is_number else "" if self._store.path else "NUMERIC"
                connection.exec_driver_sql(f"{alter} ADD COLUMN {quote(column.name)} {kind}")
                added = {"table_name": self.name, "name": column.name, "field": field, "is_number": is_number}
                connection.execute(_item_columns.insert(), added)
            elif column.is_number and not is_number and not self._store.path:
                columns[field] = _Column(column.name, is_number=False)
                connection.exec_driver_sql(f"{alter} ALTER COLUMN {quote(column.name)} TYPE TEXT")
                changed = _item_columns.update().filter_by(table_name=self.name, name=column.name)
                connection.execute(changed.values(is_number=False))
        return columns

    def _upsert(
        self, connection: sa.Connection, columns: Mapping[str, _Column], rows: list[Row], now: datetime
    ) -> None:
        table = self._table(columns.values())
        insert = self._store.insert(table)
        if rows[0].fresh:
            kept = ("row_key", "first_seen")
            changes = {column.key: column for column in insert.excluded if column.key not in kept}
            upsert = insert.on_conflict_do_update(index_elements=["row_key"], set_=changes)
        else:
            upsert = insert.on_conflict_do_nothing()
        values = [
            {"row_key": row.key, "site": row.site, "page": row.page, "first_seen": now, "last_seen": now}
            | {column.name: self._fit(row.cells.get(field), column) for field, column in columns.items()}
            for row in rows
        ]
        connection.execute(upsert, values)

    def _fit(self, cell: Cell, column: _Column) -> Cell:
        if cell is None or isinstance(cell, str):
            return cell
        if not column.is_number:
            return str(cell)
        return float(cell) if self._store.path and isinstance(cell, Decimal) else cell

    def _table(self, columns: Iterable[_Column] = ()) -> sa.Table:
        return sa.Table(
            self.name,
            sa.MetaData(),
            sa.Column("row_key", sa.Text, primary_key=True),
            sa.Column("site", sa.Text),
            sa.Column("page", sa.Text),
            sa.Column("first_seen", sa.DateTime(timezone=True), nullable=False),
            sa.Column("last_seen", sa.DateTime(timezone=True), nullable=False),
            *(sa.Column(column.name, quote=True) for column in columns),
            quote=True,
        )


def describe_tables(store: Store) -> list[dict[str, object]]:
    """The name, size and columns of each table of items."""
    with store.read() as connection:
        if not SCHEMA.stored_format(connection):
            return []
        inspector = sa.inspect(connection)
        names = connection.scalars(sa.select(_item_tables.c.name).order_by(_item_tables.c.name)).all()
        return [
            {
                "table": name,
                "rows": connection.scalar(
                    sa.select(sa.func.count()).select_from(sa.table(sa.quoted_name(name, quote=True)))
                ),
                "columns": [column["name"] for column in inspector.get_columns(name)],
            }
            for name in filter(inspector.has_table, names)
        ]


def unused_name(name: str, taken: Collection[str]) -> str:
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def _column_name(field: str, taken: Collection[str]) -> str:
    """Only letters, digits and _ are left, so that a name is safe and can be typed without quotes."""
    words = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", field).lower()))
    name = words if words[:1].isalpha() else f"field_{words}"
    name = name.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip("_")
    return unused_name(name, {*taken, *_POSTGRESQL_COLUMNS})


def _kinds(rows: Iterable[Row]) -> dict[str, bool]:
    """For each field, whether it has nothing but numbers."""
    kinds: dict[str, bool] = {}
    for row in rows:
        for field, cell in row.cells.items():
            kinds[field] = kinds.get(field, True) and not isinstance(cell, str)
    return kinds


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return storable(value)
    if value is None:
        return None
    if isinstance(value, int):
        return int(value) if abs(value) < 2**63 else str(value)
    if isinstance(value, float | Decimal):
        return value if math.isfinite(value) else None
    encoded = _to_json(value)
    # A date is written as a JSON string, which is to stand without its quotes.
    return storable(json.loads(encoded) if encoded.startswith('"') else encoded)
