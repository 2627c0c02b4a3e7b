"""What the items of shadowed spiders are like: one norm for each callback and item class."""

from typing import NamedTuple

import sqlalchemy as sa

from wrapspiders.store.database import Store
from wrapspiders.store.schema import Schema

_tables = sa.MetaData()
_norms = sa.Table(
    "wrap_norms",
    _tables,
    sa.Column("project", sa.Text, primary_key=True),
    sa.Column("spider", sa.Text, primary_key=True),
    sa.Column("callback", sa.Text, primary_key=True),
    sa.Column("item_class", sa.Text, primary_key=True),
    sa.Column("code", sa.Text, nullable=False),
    sa.Column("norm", sa.Text, nullable=False),
)
SCHEMA = Schema("norms", _tables)


class StoredNorm(NamedTuple):
    callback: str
    item_class: str
    code: str  # a digest of the spider's code when it set the norm
    norm: str  # JSON


class Norms:
    def __init__(self, store: Store, spider: str) -> None:
        store.prepare(SCHEMA)
        self._store, self._owner = store, {"project": store.project, "spider": spider}

    def all(self) -> list[StoredNorm]:
        query = sa.select(*_norms.c[StoredNorm._fields]).filter_by(**self._owner)
        with self._store.read() as connection:
            return [StoredNorm(*row) for row in connection.execute(query)]

    def save(self, norm: StoredNorm) -> None:
        self._store.put(_norms, self._owner | norm._asdict())

    def forget(self, callback: str, item_class: str) -> None:
        self._store.execute(
            _norms.delete().filter_by(**self._owner, callback=callback, item_class=item_class)
        )
