"""Open the store, and run transactions on it. Each kind of state has its own module of tables."""

from __future__ import annotations

import os
import re
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import quote

import platformdirs
import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from wrappers.errors import WrapperError
from wrapspiders.store.schema import Schema

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings
    from sqlalchemy.dialects import postgresql, sqlite

_PATIENCE_SECONDS = 60
_CONNECT_SECONDS = 10
_OLDEST_SQLITE = (3, 35)  # for RETURNING
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_LOCK_NOT_AVAILABLE, _UNTRANSLATABLE_CHARACTER = "55P03", "22P05"  # PostgreSQL's error codes
# As the name of a file, the password would be shown and stay on the disk.
_MISTYPED_ADDRESS = re.compile(r"^postgres(?:ql)?(?:\+\w+)?:|\bpassword=|^[^/\\]+:[^/\\]+@")


class StoreError(WrapperError):
    """The store cannot be opened, read or written."""


class Locked(StoreError):
    """Another transaction has held a lock for longer than this one would wait."""


class UnstorableText(StoreError):
    """The encoding of the database lacks a character."""


def storable(text: str) -> str:
    """The text as the store keeps it: U+FFFD stands for each NUL and each half of a surrogate pair."""
    return _UNSTORABLE.sub("\ufffd", text)


class Store:
    """A database, as one project sees it. Nothing is opened before the first transaction."""

    def __init__(self, address: str | os.PathLike[str], project: str) -> None:
        self.project = project
        self.engine = _create_engine(_parse(os.fspath(address)))
        sa.event.listen(self.engine, "before_cursor_execute", _with_storable_texts, retval=True)

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        project = settings["BOT_NAME"]
        # Not beside the project: under Scrapyd that is an egg, which the next deploy replaces.
        default = platformdirs.user_data_path("wrapspiders") / f"{quote(project, safe='')}.db"
        return cls(settings.get("WRAP_STORE") or default, project)

    @property
    def path(self) -> Path | None:
        """The file, if this is SQLite."""
        return Path(self.engine.url.database or "") if self.engine.name == "sqlite" else None

    def exists(self) -> bool:
        return self.path is None or self.path.exists()

    def __str__(self) -> str:
        """Where the store is, without credentials."""
        url = self.engine.url
        return str(self.path or sa.URL.create(self.engine.name, None, None, url.host, url.port, url.database))

    def prepare(self, schema: Schema) -> None:
        """Create the tables of a schema, or migrate them to today's format."""
        with self.read() as connection:
            stored = schema.stored_format(connection)
        if stored > schema.format:
            raise StoreError(f"the store {self} was written by a later release of wrapspiders; upgrade it")
        if stored < schema.format:
            with self.write(lock="schema") as connection:
                schema.upgrade(connection)

    def read(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that waits for no writer."""
        return self._transaction("BEGIN")

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[sa.Connection]:
        """A transaction that commits whole or not at all. Those that name the same `lock` take turns."""
        # SQLite has one writer at a time, and waits for its turn only if it asks before reading.
        with self._transaction("BEGIN IMMEDIATE") as connection:
            self.wait_for_locks(connection, _PATIENCE_SECONDS)
            if lock and not self.path:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(lock))))
            yield connection

    def execute(self, statement: sa.Executable) -> int:
        """Run one statement in a transaction of its own, and give the number of rows that it changed."""
        with self.write() as connection:
            return connection.execute(statement).rowcount

    def put(self, table: sa.Table, row: Mapping[str, object]) -> None:
        """Add a row, or replace the one that has its primary key."""
        insert = self.insert(table).values(row)
        self.execute(insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=row))

    def wait_for_locks(self, connection: sa.Connection, seconds: float) -> None:
        """For the rest of a `write`, raise `Locked` rather than wait longer. In SQLite, it has them all."""
        if not self.path:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = {seconds * 1000:.0f}")

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
        if self.path:
            from sqlalchemy.dialects import sqlite

            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _transaction(self, sqlite_begin: str) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                if self.path:
                    connection.exec_driver_sql(sqlite_begin)
                yield connection
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            message, code = f"cannot use the store {self}: {cause}", getattr(error.orig, "sqlstate", None)
            if code == _UNTRANSLATABLE_CHARACTER:
                raise UnstorableText(f"{message}; use a database made with ENCODING 'UTF8'") from None
            raise (Locked if code == _LOCK_NOT_AVAILABLE else StoreError)(message) from None


def _with_storable_texts(
    connection: object, cursor: object, statement: str, parameters: object, context: object, many: bool
) -> tuple[str, object]:
    """Every value passes here, in conditions too, so a text finds the row that it was stored in."""
    return statement, _storable_values(parameters)


def _storable_values(value: object) -> object:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {name: _storable_values(inner) for name, inner in value.items()}
    return type(value)(map(_storable_values, value)) if isinstance(value, list | tuple) else value


def _parse(address: str) -> sa.URL:
    if "://" not in address and not _MISTYPED_ADDRESS.search(address):
        return sa.URL.create("sqlite", database=str(Path(address).expanduser().absolute()))
    try:
        url = sa.make_url(address)
    except (ArgumentError, ValueError):
        raise StoreError("WRAP_STORE is neither a path nor a database URL") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        if "@" in f"{url.host}{url.database}":  # the rest of the password would be shown as the host
            raise StoreError("in WRAP_STORE, write an @ in the password as %40")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database:
        return _parse(url.database)
    raise StoreError("WRAP_STORE takes the path of an SQLite file or a postgresql:// URL")


def _create_engine(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() == "sqlite":
        return sa.create_engine(url, creator=lambda: _connect_sqlite(Path(url.database or "")))
    # The server converts from UTF-8, and says what it cannot. An SQL_ASCII database keeps the bytes.
    options = {"connect_timeout": str(_CONNECT_SECONDS), **url.query, "client_encoding": "utf8"}
    try:
        return sa.create_engine(url.set(query=options), pool_pre_ping=True)
    except ImportError:
        raise StoreError("a PostgreSQL store needs the `cluster` extra of wrapspiders") from None


def _connect_sqlite(path: Path) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise sqlite3.NotSupportedError(f"it needs SQLite 3.35, and this Python has {sqlite3.sqlite_version}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise sqlite3.OperationalError(error.strerror) from None
    connection = sqlite3.connect(
        path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
    )
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
        except sqlite3.DatabaseError as error:
            # SQLite does not wait by itself when two jobs switch a new file to WAL at once.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                connection.close()
                raise
            time.sleep(0.01)
        else:
            return connection
