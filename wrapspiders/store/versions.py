"""The versions of a wrapper: the user's file is version 1, and each repair adds one."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any, Self

import sqlalchemy as sa

import wrappers
from wrappers.errors import WrapperError
from wrapspiders.registry import Reference, Registry, Source
from wrapspiders.store.database import Store
from wrapspiders.store.schema import LEASE_SECONDS, Schema

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from wrappers import Wrapper

_tables = sa.MetaData()
_lineages = sa.Table(
    "wrap_lineages",
    _tables,
    sa.Column("lineage", sa.Text, primary_key=True),
    sa.Column("project", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("used", sa.Double, nullable=False),
    sa.Column("number", sa.Integer, nullable=False, default=1),
    sa.Column("pinned", sa.Boolean, nullable=False, default=False),
    sa.Column("repairer", sa.Text),
    sa.Column("repairer_seen", sa.Double, nullable=False, default=0),
)
_versions = sa.Table(
    "wrap_versions",
    _tables,
    sa.Column("lineage", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("created", sa.Double, nullable=False),
)
SCHEMA = Schema("versions", _tables)


@dataclass(frozen=True)
class Version:
    number: int
    text: str
    note: str
    created: float
    current: bool
    pinned: bool

    @cached_property
    def wrapper(self) -> Wrapper:
        return wrappers.loads(self.text)


class Lineage:
    """The versions that descend from one content of one wrapper file. Changing the file starts another."""

    def __init__(self, store: Store, key: str) -> None:
        self._store = store
        self.key = key

    @classmethod
    def open(cls, store: Store, source: Source, note: str = "the file") -> Self:
        store.prepare(SCHEMA)
        key, now = _key(store, source), time.time()
        used = store.insert(_lineages).values(lineage=key, project=store.project, name=source.name, used=now)
        first = store.insert(_versions).values(
            lineage=key, number=1, text=source.wrapper.dumps(), note=note, created=now
        )
        with store.write() as connection:
            connection.execute(used.on_conflict_do_update(index_elements=["lineage"], set_={"used": now}))
            connection.execute(first.on_conflict_do_nothing())
        return cls(store, key)

    @classmethod
    def last_used(cls, store: Store) -> dict[str, Self]:
        """For each of the project's wrappers, the lineage of the file as it was last seen."""
        store.prepare(SCHEMA)
        query = _lineages.select().filter_by(project=store.project).order_by(_lineages.c.used)
        with store.read() as connection:
            return {row.name: cls(store, row.lineage) for row in connection.execute(query)}

    @classmethod
    def all_of(cls, store: Store, name: str) -> list[Self]:
        """A lineage for each content that a wrapper's file has had, oldest first."""
        query = (
            sa.select(_lineages.c.lineage)
            .filter_by(project=store.project, name=name)
            .where(_versions.c.lineage == _lineages.c.lineage, _versions.c.number == 1)
            .order_by(_versions.c.created)
        )
        with store.read() as connection:
            return [cls(store, key) for key in connection.scalars(query)]

    def versions(self) -> list[Version]:
        return self._select(sa.true())

    def current(self) -> Version:
        return self._select(_versions.c.number == _lineages.c.number)[0]

    def version(self, number: int) -> Version:
        versions = self.versions()
        if not 1 <= number <= len(versions):
            raise WrapperError(f"there is no version {number}; the latest is {len(versions)}")
        return versions[number - 1]

    def add(self, wrapper: Wrapper, note: str) -> int:
        """Keep a new version. Only `promote` makes it the current one."""
        latest = sa.select(sa.func.max(_versions.c.number)).filter_by(lineage=self.key)
        with self._store.write(lock=self.key) as connection:
            number = (connection.scalar(latest) or 0) + 1
            connection.execute(
                _versions.insert().values(
                    lineage=self.key, number=number, text=wrapper.dumps(), note=note, created=time.time()
                )
            )
        return number

    def promote(self, number: int, overrule_pin: bool = False) -> None:
        """Let crawls start from this version, unless another is pinned."""
        update = self._update(number=number, pinned=False)
        self._store.execute(update if overrule_pin else update.filter_by(pinned=False))

    def follow(self, number: int, wrapper: Wrapper) -> None:
        """Replace a version by one with the same rules and a fresher profile."""
        self._store.execute(
            _versions.update().filter_by(lineage=self.key, number=number).values(text=wrapper.dumps())
        )

    def pin(self, number: int) -> None:
        self._store.execute(self._update(number=self.version(number).number, pinned=True))

    def unpin(self) -> None:
        self._store.execute(self._update(pinned=False))

    def claim_repair(self, run: str) -> bool:
        """Take or renew the turn to repair. It passes on by itself when its holder dies."""
        now = time.time()
        free = (_lineages.c.repairer == run) | (_lineages.c.repairer_seen < now - LEASE_SECONDS)
        return self._store.execute(self._update(repairer=run, repairer_seen=now).where(free)) > 0

    def end_repair(self, run: str) -> None:
        self._store.execute(self._update(repairer=None, repairer_seen=0).filter_by(repairer=run))

    def _update(self, **values: Any) -> sa.Update:
        return _lineages.update().filter_by(lineage=self.key).values(**values)

    def _select(self, condition: sa.ColumnElement[bool]) -> list[Version]:
        current = _versions.c.number == _lineages.c.number
        state = current.label("current"), (current & _lineages.c.pinned).label("pinned")
        query = (
            sa.select(*_versions.c["number", "text", "note", "created"], *state)
            .where(_lineages.c.lineage == self.key, _versions.c.lineage == _lineages.c.lineage, condition)
            .order_by(_versions.c.number)
        )
        with self._store.read() as connection:
            return [Version(**row) for row in connection.execute(query).mappings()]


def current_wrapper(settings: BaseSettings, reference: Reference) -> Wrapper:
    """The version that a crawl would start from. Asking creates no store."""
    source = Registry.from_settings(settings).get(reference)
    with Store.from_settings(settings) as store:
        if not store.exists():
            return source.wrapper
        store.prepare(SCHEMA)
        lineage = Lineage(store, _key(store, source))
        return lineage.current().wrapper if lineage.versions() else source.wrapper


def _key(store: Store, source: Source) -> str:
    return sha256(json.dumps([store.project, source.name, source.digest]).encode()).hexdigest()
