"""Bring the rows that a site gave as text up to the types that its wrapper has gained since."""

from typing import Any

import sqlalchemy as sa

from wrapspiders.store.columns import Columns
from wrapspiders.store.history import Writer, changes, sightings
from wrapspiders.store.rows import Row
from wrapspiders.store.updating import Parse


def retype(
    connection: sa.Connection, columns: Columns, writer: Writer, site: str | None, parse: Parse
) -> None:
    """Fill the columns of numbers from the texts, and give a row with a typed key its new identity."""
    table = columns.table
    for stored in columns.scan(table.c.site == site):
        cells = columns.read(stored, {})
        texts = {name: cell for name, cell in cells.items() if name in writer.types and isinstance(cell, str)}
        parsed = {name: parse(name, text, stored["last_seen"]) for name, text in texts.items()}
        typed = {name: value for name, value in parsed.items() if value is not None}
        values: dict[str, Any] = {
            column.name: columns.place(name, value)[column.name]
            for name, value in typed.items()
            if (column := columns.by_field[name]).texts and stored[column.name] is None
        }
        old, new = (Row.of(one, writer.key, site, stored["page"], True) for one in (cells, cells | typed))
        is_moved = old.has_key and new.key != old.key == stored["row_key"]
        if is_moved and _may_move(connection, table, old.key, new.key, typed.keys() & writer.key):
            values["row_key"] = new.key
            for history in (sightings, changes):
                own = history.update().filter_by(table_name=table.name, row_key=old.key)
                connection.execute(own.values(row_key=new.key))
        if values:
            connection.execute(table.update().filter_by(row_key=stored["row_key"]).values(values))


def _may_move(connection: sa.Connection, table: sa.Table, old: str, new: str, fields: set[str]) -> bool:
    """Not if the new identity is taken, or if the key is typed already: a date is a text too."""
    seen = connection.scalars(
        sa.select(sightings.c.types).filter_by(table_name=table.name, row_key=old)
    ).all()
    is_typed = any(types.get(name, "text") != "text" for types in seen for name in fields)
    return not (is_typed or connection.scalar(sa.select(table.c.row_key).filter_by(row_key=new)))
