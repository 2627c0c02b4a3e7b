"""Mark as removed the rows that a job used to give, and that its complete run did not."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import median
from typing import Any

import sqlalchemy as sa

from wrapspiders.store.columns import ROWS_PER_QUERY, Columns
from wrapspiders.store.history import Writer, changes, runs, sightings
from wrapspiders.store.rows import Row, to_value

_RUNS_COMPARED = 5


@dataclass(frozen=True)
class Coverage:
    """What one process knows of its part of a run."""

    doubt: str | None = None  # why the run may have missed items
    withheld: Collection[str] = ()  # pages of one item each, which the table must know
    unread: Collection[str] = ()  # pages whose rows, if they have any, may well be there still
    dropped: Collection[str] = ()  # the keys of rows that were found, and not kept
    is_judged: bool = False  # whether a wrapper's monitor has compared the run's size with the usual one
    reaches: Callable[[str], bool] | None = None  # whether the run would have come to a page
    is_sole_heir: bool = False  # whether at most one other job has ever used its wrappers


class Removal:
    def __init__(
        self, connection: sa.Connection, columns: Columns, writer: Writer, started: datetime
    ) -> None:
        self._connection, self._columns, self._writer, self._started = connection, columns, writer, started
        self._table = table = columns.table
        self._own = sa.and_(sightings.c.table_name == table.name, sightings.c.job == writer.job)
        # Another run of the job may overlap this one.
        self._is_seen = sa.or_(sightings.c.run == writer.run, sightings.c.last_seen >= started)

    def spare(self, coverage: Coverage) -> str | None:
        """Count the rows that the process could not check as seen. Gives a doubt if some are unknown."""
        pages, keys, table = {*coverage.withheld, *coverage.unread}, set(coverage.dropped), self._table
        unknown = set(coverage.withheld)
        for key, page in self._connection.execute(sa.select(table.c.row_key, table.c.page)) if pages else ():
            if page in pages:
                keys.add(key)
                unknown.discard(page)
        spared = sightings.update().where(self._own, sightings.c.row_key == sa.bindparam("spared"))
        if keys:
            self._connection.execute(spared.values(run=self._writer.run), [{"spared": key} for key in keys])
        return f"{min(unknown)} was withheld" if unknown else None

    def count_seen(self) -> int:
        return self._connection.scalar(sa.select(sa.func.count()).where(self._own, self._is_seen)) or 0

    def shortfall(self, seen: int) -> str | None:
        """A doubt about a run that saw far fewer items than the job's last ones, as when selectors break."""
        like = sa.select(runs.c["items"]).filter_by(table_name=self._table.name, job=self._writer.job)
        last = like.where(runs.c["items"] > 0).order_by(runs.c.started.desc()).limit(_RUNS_COMPARED)
        usual = median(self._connection.scalars(last).all() or [0])
        return f"it saw {seen:,} items, where about {usual:,.0f} are usual" if 2 * seen < usual else None

    def remove_missing(self, coverage: Coverage) -> None:
        missing = sa.select(sightings.c.row_key).where(self._own, ~self._is_seen)
        self._leave_to_other_jobs()
        keys = list(self._connection.scalars(missing))
        if coverage.reaches:
            keys += self._missing_inherited(coverage.reaches, coverage.is_sole_heir)
        for start in range(0, len(keys), ROWS_PER_QUERY):
            self._remove(keys[start : start + ROWS_PER_QUERY])

    def _leave_to_other_jobs(self) -> None:
        """A row may have moved to where another job crawls. A job that sees only rows of ours has no say."""
        name, other = self._table.name, sightings.alias()
        is_ours = sa.exists().where(self._own, sightings.c.row_key == other.c.row_key)
        wider = self._connection.scalars(
            sa.select(other.c.job).where(other.c.table_name == name, ~is_ours).distinct()
        )
        is_theirs = sa.exists().where(
            other.c.table_name == name,
            other.c.row_key == sightings.c.row_key,
            other.c.job.in_(wider.all()),
            other.c.last_seen > sightings.c.first_seen,  # or it is only this job with its former arguments
        )
        self._connection.execute(sightings.delete().where(self._own, ~self._is_seen, is_theirs))

    def _missing_inherited(self, reaches: Callable[[str], bool], is_sole_heir: bool) -> list[str]:
        """Rows from before the history, or from this job when it had another wrapper.

        They are ours if the run would have come to them, and has found most of their like again.
        """
        table, writer, other = self._table, self._writer, sightings.alias()
        first_run = sa.select(sa.func.min(runs.c.started)).filter_by(table_name=table.name, job=writer.job)
        began, ours = self._connection.scalar(first_run), sa.select(sightings.c.row_key).where(self._own)
        jobs = sa.select(other.c.job).filter_by(table_name=table.name).group_by(other.c.job)
        pairs = jobs.outerjoin(sightings, self._own & (sightings.c.row_key == other.c.row_key))
        alike = self._connection.scalars(
            pairs.having(2 * sa.func.count(sightings.c.row_key) > sa.func.count())
        )
        former = [job for job in alike if job != writer.job and writer.shares_scope_with(job)]
        has_job = sa.exists().where(other.c.table_name == table.name, other.c.row_key == table.c.row_key)
        is_free = ~has_job.where(other.c.job.not_in(former)) & (sa.true() if is_sole_heir else has_job)
        is_left, keys = (table.c.last_seen < began) & table.c[str(self._columns.removed)].is_(None), []
        for stored in self._columns.scan(is_left & is_free):
            cells, page = self._columns.read(stored, writer.types), stored["page"]
            row = Row.of(cells, writer.key, stored["site"], page, fresh=True)
            if row.has_key and row.key == stored["row_key"] and cells.keys() <= set(writer.fields):
                keys += [row.key] if page and reaches(page) else []
        again = sa.select(sa.func.count()).where(table.c.row_key.in_(ours), table.c.first_seen < began)
        return keys if keys and len(keys) < self._connection.execute(again).scalar_one() else []

    def _remove(self, keys: list[str]) -> None:
        table, now, connection = self._table, datetime.now(UTC), self._connection
        forgotten = sightings.delete().where(
            sightings.c.table_name == table.name, sightings.c.row_key.in_(keys)
        )
        seen = sorted(connection.execute(forgotten.returning(sightings)), key=lambda one: one.last_seen)
        last: dict[str, Any] = {one.row_key: (one.types, one.forms) for one in seen}
        marked = table.update().where(table.c.row_key.in_(keys)).values({self._columns.removed: now})
        found = []
        for stored in connection.execute(marked.returning(table)).mappings():
            types, forms = last.get(stored["row_key"], ({}, {}))
            cells = self._columns.read(stored, types)
            item = {name: to_value(cell, forms.get(name)) for name, cell in cells.items()}
            found.append(self._writer.change(table.name, "removed", now, stored, item))
        if found:
            connection.execute(changes.insert(), found)
