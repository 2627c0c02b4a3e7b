"""Responses that are held back, kept here so that memory stays flat and a resumed job still has them."""

import io
import pickle
import time
import zlib
from contextlib import suppress
from typing import Any
from uuid import uuid4

import sqlalchemy as sa
from msgspec import msgpack

from wrapspiders.store.database import Store
from wrapspiders.store.schema import LEASE_SECONDS, Schema

_KEPT_SECONDS = 30 * 24 * 3600

_tables = sa.MetaData()
_parked = sa.Table(
    "wrap_parked",
    _tables,
    sa.Column("token", sa.Text, primary_key=True),
    # Set while the page waits for a verdict in a job that others can resume.
    sa.Column("job", sa.Text, index=True),
    sa.Column("holder", sa.Text, nullable=False, index=True),
    sa.Column("holder_seen", sa.Double, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)


def _packed(content: dict[str, Any]) -> bytes:
    return zlib.compress(msgpack.encode(content, enc_hook=str), level=1)


class _Format1(pickle.Unpickler):
    """Reads a page of format 1, which was pickled together with an object of ours."""

    def find_class(self, module: str, name: str) -> Any:
        is_progress = (module, name) == ("wrapspiders.watching.visits", "Progress")
        return type("Progress", (), {}) if is_progress else super().find_class(module, name)


def _unpacked(packed: bytes) -> dict[str, Any]:
    data = zlib.decompress(packed)
    if not data.startswith(pickle.PROTO + b"\x04"):
        return dict(msgpack.decode(data))
    content: dict[str, Any] = _Format1(io.BytesIO(data)).load()
    content["progress"] = vars(content["progress"])
    if "request" in content:
        content["request"] = pickle.dumps(content["request"], protocol=4)
    return content


def _to_plain_data(connection: sa.Connection) -> None:
    for token in connection.scalars(sa.select(_parked.c.token)).all():
        packed = connection.execute(sa.select(_parked.c.content).filter_by(token=token)).scalar_one()
        # A request that names a class of another project is left for that project to read.
        with suppress(ImportError, AttributeError):
            content = _packed(_unpacked(packed))
            connection.execute(_parked.update().filter_by(token=token).values(content=content))


SCHEMA = Schema("parked", _tables, (_to_plain_data,))


class ParkedPages:
    """The pages that one process holds."""

    def __init__(self, store: Store) -> None:
        store.prepare(SCHEMA)
        self._store = store
        self._holder = uuid4().hex

    def put(self, content: dict[str, Any], job: str | None) -> str:
        token = uuid4().hex
        row = {"token": token, "job": job, "holder": self._holder, "holder_seen": time.time()}
        self._store.execute(_parked.insert().values(**row, content=_packed(content)))
        return token

    def get(self, token: str) -> dict[str, Any] | None:
        with self._store.read() as connection:
            packed = connection.scalar(sa.select(_parked.c.content).filter_by(token=token))
        return None if packed is None else _unpacked(packed)

    def remove(self, token: str) -> None:
        self._store.execute(_parked.delete().filter_by(token=token))

    def mark_queued(self, token: str) -> None:
        """The scheduler now has the page's request, so whoever resumes the job must not queue it again."""
        self._store.execute(_parked.update().filter_by(token=token).values(job=None))

    def adopt(self, job: str, only_abandoned: bool) -> list[str]:
        """Take over the pages that other processes of a job have left waiting."""
        now = time.time()
        left = _parked.update().filter_by(job=job).where(_parked.c.holder != self._holder)
        if only_abandoned:
            left = left.where(_parked.c.holder_seen < now - LEASE_SECONDS)
        with self._store.write() as connection:
            taken = left.values(holder=self._holder, holder_seen=now).returning(_parked.c.token)
            return list(connection.scalars(taken))

    def waiting(self, job: str) -> bool:
        with self._store.read() as connection:
            return connection.scalar(sa.select(_parked.c.token).filter_by(job=job).limit(1)) is not None

    def renew(self) -> None:
        self._store.execute(_parked.update().filter_by(holder=self._holder).values(holder_seen=time.time()))

    def leave(self, resumable: bool) -> None:
        """Hand this process's pages on or drop them, and drop those that nobody has come back for."""
        self._store.execute(_parked.delete().where(_parked.c.holder_seen < time.time() - _KEPT_SECONDS))
        if resumable:
            handed_on = _parked.update().values(holder_seen=time.time() - LEASE_SECONDS)
            self._store.execute(handed_on.filter_by(holder=self._holder))
        else:
            self._store.execute(_parked.delete().filter_by(holder=self._holder))
