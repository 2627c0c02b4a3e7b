"""Run a user's SQL on the store, with the database itself seeing to it that nothing is changed."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from wrappers.errors import WrapperError
from wrapspiders.store.columns import unused_name
from wrapspiders.store.database import Store
from wrapspiders.store.rows import to_value

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_STEPS_BETWEEN_SIGNALS = 100_000
_ROWS_PER_FETCH = 2_000
_ONLY_SELECT = "only one SELECT statement can be run"


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: Iterator[dict[str, object]]


@contextmanager
def select(store: Store, sql: str) -> Iterator[Result]:
    """The rows come as they are read, so their number costs no memory."""
    failure = store.engine.dialect.loaded_dbapi.Error
    with store.read() as connection:
        driver = connection.connection.driver_connection
        try:
            with (_sqlite_cursor if store.path else _postgresql_cursor)(driver, sql) as cursor:
                if cursor.description is None:
                    raise WrapperError(_ONLY_SELECT)
                columns: list[str] = []
                for column in cursor.description:
                    columns.append(unused_name(column[0], columns))
                yield Result(columns, (dict(zip(columns, map(to_value, row), strict=True)) for row in cursor))
        except (failure, UnicodeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            cause = str(error).strip().partition("\n")[0]
            raise WrapperError(f"the query failed: {cause}") from None


@contextmanager
def _sqlite_cursor(connection: Any, sql: str) -> Iterator[Any]:
    def authorize(action: int, table: str | None, *_: object) -> int:
        # SQLite asks about an update of its catalogue when it first sets up a function such as json_each.
        is_setup = (action, table) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
        return sqlite3.SQLITE_OK if action in _READING or is_setup else sqlite3.SQLITE_DENY

    connection.set_authorizer(authorize)
    connection.set_progress_handler(lambda: 0, _STEPS_BETWEEN_SIGNALS)  # lets Python notice Ctrl-C
    try:
        with closing(connection.execute(sql)) as cursor:
            yield cursor
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_AUTH:
            raise WrapperError(_ONLY_SELECT) from None
        raise
    finally:
        connection.set_authorizer(None)


@contextmanager
def _postgresql_cursor(connection: Any, sql: str) -> Iterator[Any]:
    connection.execute("SET TRANSACTION READ ONLY")
    # A named cursor can be declared for one query only, which therefore cannot end the transaction.
    with connection.cursor("query") as cursor:
        cursor.itersize = _ROWS_PER_FETCH
        yield cursor.execute(sql)
