"""Write rows over those that a table has, and note in its history how they differ."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeAlias

import sqlalchemy as sa

from wrapspiders.store.columns import NUMERIC_TYPES, Columns
from wrapspiders.store.database import Store
from wrapspiders.store.history import Writer, changes, sightings
from wrapspiders.store.rows import Cell, Row, is_same, to_value

Parse: TypeAlias = Callable[[str, str, datetime], Cell]
"""Gives what a field's type makes of a text that was stored at a time, or None if it cannot tell."""


@dataclass
class _Known:
    """What the store has of one row. `by_job` has its sightings, the latest last."""

    stored: dict[str, Any] = field(default_factory=dict)
    by_job: dict[str, Mapping[Any, Any]] = field(default_factory=dict)
    change: dict[str, Any] | None = None  # of this run

    def latest(self, what: str) -> dict[str, str]:
        return {name: value for seen in self.by_job.values() for name, value in seen[what].items()}


class Update:
    """One batch of rows. A run has at most one change for a row, however often it gives the row."""

    def __init__(
        self, store: Store, connection: sa.Connection, columns: Columns, writer: Writer, parse: Parse
    ) -> None:
        self._store, self._connection, self._columns = store, connection, columns
        self._writer, self._parse = writer, parse
        self._table = columns.table
        self._known: defaultdict[str, _Known] = defaultdict(_Known)
        self.conflicts = 0  # rows whose key the run has given before, with other values

    def apply(self, rows: Sequence[Row], now: datetime) -> None:
        self._load([row.key for row in rows])
        had_changes = {key: known.change for key, known in self._known.items()}
        written = {row.key: self._known[row.key] for row in rows if self._take(row, now)}
        self._upsert(self._table, [known.stored for known in written.values()])
        job = self._writer.job
        self._upsert(sightings, [known.by_job[job] for known in written.values() if job in known.by_job])
        anew = {key: known.change for key, known in written.items() if known.change != had_changes.get(key)}
        if outdated := [key for key in anew if had_changes.get(key)]:
            own = changes.delete().filter_by(table_name=self._table.name, run=self._writer.run)
            self._connection.execute(own.where(changes.c.row_key.in_(outdated)))
        if found := list(filter(None, anew.values())):
            self._connection.execute(changes.insert(), found)

    def _load(self, keys: list[str]) -> None:
        def read(query: sa.Select[Any]) -> sa.MappingResult:
            return self._connection.execute(query.where(query.selected_columns.row_key.in_(keys))).mappings()

        name = self._table.name
        for stored in read(self._table.select()):
            self._known[stored["row_key"]].stored = dict(stored)
        for seen in read(sightings.select().filter_by(table_name=name).order_by(sightings.c.last_seen)):
            self._known[seen["row_key"]].by_job[seen["job"]] = seen
        # Without the run in the condition, neither database is tempted to read all its changes.
        last = sa.select(sa.func.max(changes.c.id)).filter_by(table_name=name).group_by(changes.c.row_key)
        again = [key for key, known in self._known.items() if self._is_again(known)]
        query = changes.select().where(changes.c.id.in_(last.where(changes.c.row_key.in_(again))))
        for change in self._connection.execute(query).mappings() if again else ():
            if change["run"] == self._writer.run:
                self._known[change["row_key"]].change = {k: v for k, v in change.items() if k != "id"}

    def _is_again(self, known: _Known) -> bool:
        seen = known.by_job.get(self._writer.job)
        return bool(seen and seen["run"] == self._writer.run)

    def _take(self, row: Row, now: datetime) -> bool:
        """Put the row in the place of the known one, unless that is to stay."""
        known, columns = self._known[row.key], self._columns
        if known.stored and not row.fresh:
            return False
        is_new = not known.stored or bool(columns.removed and known.stored[columns.removed])
        fields = list(columns.by_field) if is_new else self._fields_spoken_for(row, known)
        diff = {} if is_new else self._diff(row, known, fields)
        if diff and self._is_again(known):
            self.conflicts += 1
            # Of two pages that disagree, the one that confirms the row wins, whichever comes last.
            if not known.change and row.page != known.stored["page"]:
                return False
        known.stored = known.stored or {"row_key": row.key, "first_seen": now}
        known.stored |= {"site": row.site, "page": row.page, "last_seen": now}
        known.stored |= {columns.removed: None} if columns.removed else {}
        for name in fields:
            known.stored |= self._placed(name, row, is_unchanged=not is_new and name not in diff)
        if row.has_key:
            self._note_sighting(row, known, now)
            if is_new or diff:
                self._note_change(row, known, "new" if is_new else "changed", diff, now)
        return True

    def _placed(self, name: str, row: Row, is_unchanged: bool) -> dict[str, Cell]:
        """A number leaves the text that it once was, for as long as that is true."""
        placed, texts = self._columns.place(name, row.cells.get(name)), self._columns.by_field[name].texts
        if texts and placed[texts] is None and is_unchanged and self._is_numeric(name):
            del placed[texts]
        return placed

    def _fields_spoken_for(self, row: Row, known: _Known) -> list[str]:
        """The fields that are absent if the row lacks them. What only another spider gives is not."""
        writer = self._writer
        if writer.fields:
            return list(dict.fromkeys([*writer.fields, *row.cells]))
        own, others = set(row.cells), set[str]()
        for job, seen in known.by_job.items():
            (own if writer.shares_spider_with(job) else others).update(seen["types"])
        return [name for name in self._columns.by_field if name in own or name not in others]

    def _diff(self, row: Row, known: _Known, fields: list[str]) -> dict[str, dict[str, Any]]:
        """What the site has changed. A new field or type of the wrapper's is no change of the site's."""
        types, forms = known.latest("types"), {**row.forms, **known.latest("forms")}
        cells, diff = self._columns.read(known.stored, types), {}
        is_wider = bool(self._writer.fields) or not any(map(self._writer.shares_spider_with, known.by_job))
        for name in fields:
            old, new, kind = cells.get(name), row.cells.get(name), self._type(name, row)
            if (
                is_same(old, new)
                or name in self._writer.ignored
                or (is_wider and types and name not in types)
            ):
                continue
            if types.get(name, "text") != kind:
                old = self._parse(name, old, known.stored["last_seen"]) if isinstance(old, str) else old
                if types.get(name, "text") != "text" or old is None or is_same(old, new):
                    continue
            diff[name] = {"old": to_value(old, forms.get(name)), "new": to_value(new, row.forms.get(name))}
        return diff

    def _is_numeric(self, name: str) -> bool:
        return self._writer.types.get(name) in NUMERIC_TYPES

    def _type(self, name: str, row: Row) -> str:
        """A pipeline may have made a text of a number."""
        is_text = self._is_numeric(name) and isinstance(row.cells.get(name), str) and name not in row.forms
        return "text" if is_text else self._writer.types.get(name, "text")

    def _note_sighting(self, row: Row, known: _Known, now: datetime) -> None:
        writer = self._writer
        earlier = known.by_job.pop(writer.job, {"first_seen": now, "types": {}})
        names = [*(writer.fields or [*earlier["types"], *writer.types]), *row.cells]
        known.by_job[writer.job] = {
            "table_name": self._table.name,
            "row_key": row.key,
            "job": writer.job,
            "run": writer.run,
            "first_seen": earlier["first_seen"],
            "last_seen": now,
            "forms": row.forms,
            "types": {name: self._type(name, row) for name in names},
        }

    def _note_change(self, row: Row, known: _Known, kind: str, diff: dict[str, Any], now: datetime) -> None:
        if earlier := known.change:
            olds = {name: values["old"] for name, values in (diff | earlier["diff"]).items()}
            news = {name: values["new"] for name, values in (earlier["diff"] | diff).items()}
            diff = {name: {"old": old, "new": news[name]} for name, old in olds.items() if old != news[name]}
            kind, diff = ("new", {}) if "new" in (kind, earlier["change"]) else (kind, diff)
        item = {name: to_value(cell, row.forms.get(name)) for name, cell in row.cells.items()}
        change = self._writer.change(self._table.name, kind, now, known.stored, item) | {"diff": diff}
        known.change = change if diff or kind == "new" else None

    def _upsert(self, table: sa.Table, rows: list[Any]) -> None:
        insert, key = self._store.insert(table), table.primary_key.columns.keys()
        values = {column.key: column for column in insert.excluded if column.key not in (*key, "first_seen")}
        if rows:
            self._connection.execute(insert.on_conflict_do_update(index_elements=key, set_=values), rows)
