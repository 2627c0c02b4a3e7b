"""Items as the rows of ordinary SQL tables, which gain a column for each new field."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from itertools import chain
from time import time

import sqlalchemy as sa

from wrappers.errors import WrapperError
from wrapspiders.store.columns import SCHEMA as _ITEMS
from wrapspiders.store.columns import Columns, item_columns, item_table, item_tables
from wrapspiders.store.database import Locked, Store, UnstorableText
from wrapspiders.store.history import History, Writer, runs, sightings
from wrapspiders.store.removing import Coverage, Removal
from wrapspiders.store.retyping import retype
from wrapspiders.store.rows import Row
from wrapspiders.store.schema import Schema
from wrapspiders.store.updating import Parse, Update

_TABLE_NAME = re.compile(r"(?!wrap_|sqlite_|pg_)[a-z][a-z0-9_]{0,49}")
# A crawl stands still while it waits for a lock, and so do all readers that come after it.
_LOCK_SECONDS = 0.1

_backlog = sa.Table(
    "wrap_item_backlog",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("table_name", sa.Text, nullable=False),
    sa.Column("batch", sa.Text, nullable=False),
)
_BACKLOG_SCHEMA = Schema("item_backlog", _backlog.metadata)


@dataclass(frozen=True)
class _Batch:
    rows: list[Row]
    writer: Writer
    seen: float

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, default=lambda decimal: [str(decimal)])

    @classmethod
    def from_json(cls, text: str) -> "_Batch":
        batch = json.loads(text)
        for cells in (row["cells"] for row in batch["rows"]):
            cells |= {field: Decimal(cell[0]) for field, cell in cells.items() if isinstance(cell, list)}
        return cls([Row(**row) for row in batch["rows"]], Writer(**batch["writer"]), batch["seen"])


def _no_parse(*_: object) -> None:
    return None


class ItemTable:
    """One process's part in a run that writes to a table."""

    def __init__(
        self, store: Store, name: str, writer: Writer | None = None, parse: Parse = _no_parse
    ) -> None:
        self.name = name.strip().lower()
        if not _TABLE_NAME.fullmatch(self.name):
            raise WrapperError(
                f"{name!r} cannot name a table: use up to 50 letters, digits and _, beginning with a letter"
                " but not with wrap_, sqlite_ or pg_"
            )
        self.store, self.writer, self._parse = store, writer or Writer(), parse
        store.prepare(_ITEMS)
        store.prepare(_BACKLOG_SCHEMA)
        self.history = History(store, self.name)
        self.has_backlog = False
        self.conflicts = 0
        self._retyped: set[str | None] = set()
        self._last_types: object = None
        self.save([])

    def begin(self, resumes: bool = False) -> None:
        """Join the writer's run in the table's history, or the job's last run if this one `resumes` it."""
        if resumes and (last := self.history.last_run(job=self.writer.job)):
            self.writer.run = last.run
        run = {"table_name": self.name, "run": self.writer.run}
        new = {**run, "job": self.writer.job, "started": datetime.now(UTC), "processes": 1}
        joined = {"processes": runs.c.processes + 1}
        like = sa.select(runs.c.types).filter_by(table_name=self.name, job=self.writer.job)
        last_complete = like.where(runs.c["items"] > 0).order_by(runs.c.started.desc()).limit(1)
        with self.store.write() as connection:
            insert = self.store.insert(runs).values(new)
            connection.execute(insert.on_conflict_do_update(index_elements=list(run), set_=joined))
            self._last_types = connection.scalar(last_complete)

    def save(self, rows: Iterable[Row]) -> None:
        """Add or update the rows. The writer's fields get a column even if no row has them.

        While another transaction keeps the table from changing, the rows wait in the store's backlog, and
        `has_backlog` is true. Any later `save` moves them to the table, in their order.
        """
        batch = _Batch(list(rows), self.writer, time())
        try:
            self._write_or_defer(batch)
        except UnstorableText:
            for row in batch.rows:  # so that only those are left out
                with suppress(UnstorableText):
                    self._write_or_defer(replace(batch, rows=[row]))
            raise

    def end(self, coverage: Coverage) -> tuple[bool, str | None]:
        """Leave the run. The last process to do so marks the missing rows as removed, if none had a doubt.

        Returns whether this was the last, and the run's doubt.
        """
        try:
            return self._end(coverage)
        except Locked:
            return self._end(Coverage("another transaction kept the table locked"))

    def _end(self, coverage: Coverage) -> tuple[bool, str | None]:
        with self.store.write(lock=f"table {self.name}") as connection:
            own = runs.update().filter_by(table_name=self.name, run=self.writer.run)
            run = connection.execute(own.values(processes=runs.c.processes - 1).returning(runs)).one()
            doubt, seen = run.doubt or coverage.doubt, None
            if not doubt:
                removal = Removal(connection, Columns(connection, self.name), self.writer, run.started)
                doubt = removal.spare(coverage)
                if not (doubt or run.processes):
                    seen = removal.count_seen()
                    doubt = None if coverage.is_judged else removal.shortfall(seen)
                    if not (doubt := doubt if seen else "it saw no item with the key"):
                        removal.remove_missing(coverage)
            connection.execute(own.values(doubt=doubt, items=seen, types=self.writer.types))
        return not run.processes, doubt

    def _write_or_defer(self, batch: _Batch) -> None:
        try:
            with self.store.write(lock=f"table {self.name}") as connection:
                self._create(connection)
                self.store.wait_for_locks(connection, _LOCK_SECONDS)
                conflicts = sum(
                    self._write(connection, one) for one in chain(self._take_backlog(connection), [batch])
                )
            self.has_backlog = False
            self.conflicts += conflicts
            self._retyped |= {row.site for row in batch.rows}
        except Locked:
            if batch.rows:
                self.store.execute(_backlog.insert().values(table_name=self.name, batch=batch.to_json()))
                self.has_backlog = True

    def _take_backlog(self, connection: sa.Connection) -> Iterator[_Batch]:
        waiting = sa.select(_backlog.c.id).filter_by(table_name=self.name).order_by(_backlog.c.id)
        for number in connection.scalars(waiting).all():
            taken = _backlog.delete().filter_by(id=number).returning(_backlog.c.batch)
            yield _Batch.from_json(connection.execute(taken).scalar_one())

    def _write(self, connection: sa.Connection, batch: _Batch) -> int:
        """Returns the number of rows whose key the run had given with other values."""
        if not batch.rows:
            return 0
        writer, columns = batch.writer, Columns(connection, self.name)
        columns.widen(batch.rows, writer.fields, writer.types)
        if writer.key:
            columns.add_removed()
        parse = self._parse if writer.run == self.writer.run else _no_parse
        if parse is not _no_parse and writer.types and writer.types != self._last_types:
            for site in {row.site for row in batch.rows} - self._retyped:
                retype(connection, columns, writer, site, parse)
        update = Update(self.store, connection, columns, writer, parse)
        update.apply(batch.rows, datetime.fromtimestamp(batch.seen, UTC))
        return update.conflicts

    def _create(self, connection: sa.Connection) -> None:
        if not sa.inspect(connection).has_table(self.name):
            item_table(self.name).create(connection)
            for leftovers in (item_columns, _backlog, sightings):
                connection.execute(leftovers.delete().filter_by(table_name=self.name))
            connection.execute(item_tables.delete().filter_by(name=self.name))
            connection.execute(item_tables.insert().values(name=self.name))
        elif not connection.scalar(item_tables.select().filter_by(name=self.name)):
            raise WrapperError(f"the store has a table {self.name} that no crawl made; choose another name")


def describe_tables(store: Store) -> list[dict[str, object]]:
    """The name, size and columns of each table of items."""
    with store.read() as connection:
        if not _ITEMS.stored_format(connection):
            return []
        inspector = sa.inspect(connection)
        names = connection.scalars(sa.select(item_tables.c.name).order_by(item_tables.c.name)).all()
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
