"""The history of keyed tables: their runs, what each run changed, and which job last saw each row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import uuid4

import sqlalchemy as sa

from wrapspiders.store.columns import ROWS_PER_QUERY, unused_name
from wrapspiders.store.database import Store
from wrapspiders.store.schema import Schema, Time

KINDS = ("new", "changed", "removed")
_KEPT_RUNS = 100  # by which later runs are judged


_tables = sa.MetaData()
runs = sa.Table(
    "wrap_table_runs",
    _tables,
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("run", sa.Text, primary_key=True),
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("started", Time, nullable=False),
    sa.Column("processes", sa.Integer, nullable=False),  # that have begun and not ended
    sa.Column("doubt", sa.Text),  # why it may call nothing removed
    sa.Column("items", sa.BigInteger),  # how many it saw, if it was complete
    sa.Column("types", sa.JSON),
)
changes = sa.Table(
    "wrap_changes",
    _tables,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("table_name", sa.Text, nullable=False),
    sa.Column("run", sa.Text, nullable=False),
    sa.Column("row_key", sa.Text, nullable=False),
    sa.Column("time", Time, nullable=False),
    sa.Column("change", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),  # the values of the key, for people to read
    sa.Column("site", sa.Text),
    sa.Column("page", sa.Text),
    sa.Column("item", sa.JSON, nullable=False),
    sa.Column("diff", sa.JSON, nullable=False),
    sa.Column("due_to", sa.Text),  # the job that has yet to yield it
    sa.Index("wrap_changes_by_run", "table_name", "run", "id"),
    sa.Index("wrap_changes_by_row", "table_name", "row_key"),
    sa.Index("wrap_changes_due", "table_name", "due_to", "id"),
)
sightings = sa.Table(
    "wrap_item_sightings",
    _tables,
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("row_key", sa.Text, primary_key=True),
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("run", sa.Text, nullable=False),
    sa.Column("first_seen", Time, nullable=False),
    sa.Column("last_seen", Time, nullable=False),
    sa.Column("types", sa.JSON, nullable=False),  # of each field that the job gave or looked for
    sa.Column("forms", sa.JSON, nullable=False),
)
SCHEMA = Schema("history", _tables)


@sa.event.listens_for(changes, "after_create")
def _create_view(table: sa.Table, connection: sa.Connection, **_: object) -> None:
    value = "json_extract(value, '$.{}')" if connection.dialect.name == "sqlite" else "value ->> '{}'"
    connection.exec_driver_sql(
        "CREATE VIEW wrap_changed_fields AS SELECT table_name, run, row_key, time, item.key, site, page,"
        f" field.key AS field, {value.format('old')} AS old, {value.format('new')} AS new"
        " FROM wrap_changes AS item, json_each(diff) AS field"
    )


@dataclass
class Writer:
    """The run that writes to a table. Its `job` is `project/spider/arguments scope`.

    The scope stands for the key and, in the `wrapper` spider, for all arguments but the wrapper.
    """

    job: str = ""
    run: str = field(default_factory=lambda: uuid4().hex)
    key: list[str] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)  # all that its items can have, if it knows them
    types: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)  # fields whose changes are no news
    yields_changes: bool = False

    def shares_spider_with(self, job: str) -> bool:
        return job.rpartition("/")[0] == self.job.rpartition("/")[0]

    def shares_scope_with(self, job: str) -> bool:
        return self.shares_spider_with(job) and job.rpartition(" ")[2] == self.job.rpartition(" ")[2]

    def change(
        self, table: str, kind: str, time: datetime, stored: Mapping[Any, Any], item: dict[str, Any]
    ) -> dict[str, Any]:
        """A row for `changes`, with an empty `diff`."""
        key = ", ".join(str(item.get(name, stored["page"])) for name in self.key)
        what = {"table_name": table, "run": self.run, "time": time, "change": kind, "key": key}
        where = {name: stored[name] for name in ("row_key", "site", "page")}
        return {
            **what,
            **where,
            "item": item,
            "diff": {},
            "due_to": self.job if self.yields_changes else None,
        }


@dataclass(frozen=True)
class Change:
    """`diff` has the `old` and the `new` value of each field that changed."""

    id: int
    change: str
    time: datetime
    key: str
    page: str | None
    item: dict[str, Any]
    diff: dict[str, dict[str, Any]]

    def as_item(self) -> dict[str, Any]:
        """The item among what is said of it. A field that has one of those names gets a number."""
        said = {"page": self.page, "diff": self.diff, "time": self.time.isoformat(timespec="seconds")}
        own = ("change", *said)
        taken = {*own, *self.item}
        item = {unused_name(name, taken) if name in own else name: value for name, value in self.item.items()}
        return {"change": self.change, **item, **said}


class History:
    def __init__(self, store: Store, table: str) -> None:
        store.prepare(SCHEMA)
        self._store, self._table = store, table

    def last_run(self, **like: str) -> sa.Row[Any] | None:
        newest = (
            runs.select().filter_by(table_name=self._table, **like).order_by(runs.c.started.desc()).limit(1)
        )
        with self._store.read() as connection:
            return connection.execute(newest).first()

    def of_run(self, run: str) -> Iterator[Change]:
        return self._read(changes.c.run == run)

    def since(self, time: datetime) -> Iterator[Change]:
        return self._read(changes.c.time >= time)

    def due_to(self, job: str) -> Iterator[Change]:
        return self._read(changes.c.due_to == job)

    def counts(self, run: str) -> dict[str, int]:
        query = sa.select(changes.c.change, sa.func.count().label("number")).filter_by(
            table_name=self._table, run=run
        )
        with self._store.read() as connection:
            found = connection.execute(query.group_by(changes.c.change)).all()
        return dict.fromkeys(KINDS, 0) | {row.change: row.number for row in found}

    def mark_yielded(self, ids: list[int]) -> None:
        with self._store.write() as connection:
            for start in range(0, len(ids), ROWS_PER_QUERY):
                some = changes.c.id.in_(ids[start : start + ROWS_PER_QUERY])
                connection.execute(changes.update().where(some).values(due_to=None))

    def prune(self, before: datetime) -> int:
        """Delete the older changes, but none that a crawl has yet to yield. Returns their number."""
        old = changes.delete().filter_by(table_name=self._table, due_to=None).where(changes.c.time < before)
        own = sa.select(runs.c.run).filter_by(table_name=self._table)
        last = own.order_by(runs.c.started.desc()).limit(_KEPT_RUNS)
        ended = runs.delete().filter_by(table_name=self._table).where(runs.c.started < before)
        with self._store.write(lock=f"table {self._table}") as connection:
            connection.execute(ended.where(runs.c.run.not_in(last)))
            return connection.execute(old).rowcount

    def _read(self, condition: sa.ColumnElement[bool]) -> Iterator[Change]:
        """In their order, and with no transaction open while the caller is at work."""
        query = sa.select(*changes.c["id", "change", "time", "key", "page", "item", "diff"])
        query = query.where(changes.c.table_name == self._table, condition).order_by(changes.c.id)
        last = 0
        while True:
            with self._store.read() as connection:
                found = connection.execute(query.where(changes.c.id > last).limit(ROWS_PER_QUERY)).all()
            if not found:
                return
            yield from (Change(*row) for row in found)
            last = found[-1].id
