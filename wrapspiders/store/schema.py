"""Groups of tables, and their migrations.

Migrations are functions rather than Alembic scripts, which cannot be read from a zipped egg.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

LEASE_SECONDS = 20
"""How long a process may give no sign of life before others take over what it holds."""

_formats = sa.Table(
    "wrap_formats",
    sa.MetaData(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("format", sa.Integer, nullable=False),
)


class Time(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, and PostgreSQL answers in the session's."""

    impl, cache_ok = sa.DateTime(timezone=True), True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


@dataclass(frozen=True)
class Schema:
    """Today's tables for one kind of state. The first migration leads from format 1 to 2, and so on."""

    name: str
    tables: sa.MetaData
    migrations: tuple[Callable[[sa.Connection], object], ...] = ()

    @property
    def format(self) -> int:
        return len(self.migrations) + 1

    def stored_format(self, connection: sa.Connection) -> int:
        """The format that the store has, or 0 if it lacks these tables."""
        if not sa.inspect(connection).has_table(_formats.name):
            return 0
        return connection.scalar(sa.select(_formats.c.format).where(_formats.c.name == self.name)) or 0

    def upgrade(self, connection: sa.Connection) -> None:
        # Asked again under the lock: another job may have been first.
        stored = self.stored_format(connection)
        if not stored:
            _formats.create(connection, checkfirst=True)
            self.tables.create_all(connection)
            connection.execute(_formats.insert().values(name=self.name, format=self.format))
        elif stored < self.format:
            for migrate in self.migrations[stored - 1 :]:
                migrate(connection)
            connection.execute(_formats.update().filter_by(name=self.name).values(format=self.format))
