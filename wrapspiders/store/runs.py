"""How each wrapper fared in each run."""

import time
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Literal, TypeAlias, TypedDict
from uuid import uuid4

import sqlalchemy as sa

from wrapspiders.store.database import Store
from wrapspiders.store.schema import LEASE_SECONDS, Schema

Outcome: TypeAlias = Literal["running", "killed", "healthy", "repaired", "incomplete", "broken", "accepted"]
Cause: TypeAlias = Literal["layout", "blocked", "empty", "collapsed", "lost", "error"]

NO_VERSION = 0  # of a snowball crawl, which has no wrapper
_RUNS_COMPARED = 5

_tables = sa.MetaData()
_runs = sa.Table(
    "wrap_runs",
    _tables,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("project", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("spider", sa.Text, nullable=False),
    sa.Column("arguments", sa.Text, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("started", sa.Double, nullable=False),
    sa.Column("updated", sa.Double, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("cause", sa.Text),
    sa.Column("report", sa.JSON, nullable=False),
    sa.Column("complete", sa.Boolean, nullable=False),
    sa.Column("pages", sa.BigInteger, nullable=False),
    sa.Column("records", sa.BigInteger, nullable=False),
    sa.Column("withheld", sa.BigInteger, nullable=False),
    sa.Column("unusual", sa.BigInteger, nullable=False),
    sa.Column("fields", sa.JSON, nullable=False),
    sa.Column("listed", sa.JSON, nullable=False),
    sa.Column("lineage", sa.Text),
    sa.Column("incidents", sa.JSON, nullable=False),
    sa.Index("wrap_runs_by_name", "project", "name", "started"),
)


def _add_lineage_and_incidents(connection: sa.Connection) -> None:
    for column in ("lineage TEXT", "incidents JSON NOT NULL DEFAULT '[]'"):
        connection.exec_driver_sql(f"ALTER TABLE wrap_runs ADD COLUMN {column}")


SCHEMA = Schema("runs", _tables, (_add_lineage_and_incidents,))


class ListedPage(TypedDict):
    url: str
    fate: str
    reason: str


class FieldAccount(TypedDict):
    name: str
    symptom: str
    usual: list[str]  # its values on the wrapper's known pages, when they were healthy
    before: list[str]  # the lines of its rules
    after: list[str] | None


class PageAccount(TypedDict):
    url: str
    before: dict[str, list[str]]  # the first values of each field
    after: dict[str, list[str]] | None


class Incident(TypedDict):
    """A time when pages did not fit. Without a `repair`, which names the new version, nothing comes after."""

    repair: str | None
    fields: list[FieldAccount]
    pages: list[PageAccount]


@dataclass
class Run:
    """One wrapper in one crawl. A `complete` run went from start to end alone, on fresh pages."""

    project: str
    name: str
    spider: str
    arguments: str
    version: int
    id: str = field(default_factory=lambda: uuid4().hex)
    started: float = field(default_factory=time.time)
    updated: float = field(default_factory=time.time)
    outcome: Outcome = "running"
    cause: Cause | None = None
    report: list[str] = field(default_factory=list)
    complete: bool = False
    pages: int = 0
    records: int = 0
    withheld: int = 0
    unusual: int = 0
    fields: dict[str, dict[str, float]] = field(default_factory=dict)
    listed: list[ListedPage] = field(default_factory=list)
    lineage: str | None = None  # that `version` belongs to
    incidents: list[Incident] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return self.outcome in ("broken", "incomplete", "killed")

    def as_row(self) -> dict[str, object]:
        """The run as tables show it."""
        outcome = f"{self.outcome} ({self.cause})" if self.cause not in (None, "lost") else self.outcome
        counts = {key: getattr(self, key) for key in ("version", "records", "pages", "withheld")}
        counts["version"] = self.version or ""
        return {"started": as_local_time(self.started), "outcome": outcome, **counts}

    def as_json(self) -> dict[str, object]:
        """The run as `status --json` and the webhook show it."""
        hidden = ("name", "arguments", "lineage")
        shown = {key: value for key, value in asdict(self).items() if key not in hidden}
        times = {key: as_iso(shown[key]) for key in ("started", "updated")}
        return {"wrapper": self.name, **shown, **times}


def as_local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def as_iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


class Runs:
    def __init__(self, store: Store) -> None:
        store.prepare(SCHEMA)
        self._store = store

    def save(self, run: Run) -> None:
        self._store.put(_runs, asdict(run))

    def latest(self, name: str, count: int) -> list[Run]:
        """Newest first. A run that has stopped giving signs of life shows as killed."""
        with self._store.read() as connection:
            runs = [Run(**row) for row in connection.execute(self._newest(name, count)).mappings()]
        for run in runs:
            if run.outcome == "running" and run.updated < time.time() - 3 * LEASE_SECONDS:
                run.outcome = "killed"
        return runs

    def last_like(self, run: Run, outcome: Outcome) -> Run | None:
        """The job's last run before this one, if it had this outcome."""
        query = self._newest(run.name, 1).filter_by(spider=run.spider, arguments=run.arguments)
        with self._store.read() as connection:
            row = connection.execute(query).mappings().first()
        return Run(**row) if row and row["outcome"] == outcome else None

    def usual_records(self, run: Run) -> list[int]:
        """The counts of the last good runs like this one, back to any that the user accepted."""
        query = (
            self._newest(run.name, _RUNS_COMPARED)
            .filter_by(spider=run.spider, arguments=run.arguments, complete=True)
            .where(_runs.c.outcome.in_(["healthy", "repaired", "accepted"]))
        )
        counts = []
        with self._store.read() as connection:
            for earlier in connection.execute(query).all():
                counts.append(earlier.records)
                if earlier.outcome == "accepted":
                    break
        return counts

    def versions_used(self, spider: str, arguments: str) -> dict[str, tuple[int, str | None]]:
        """The wrappers that such a job has used, each with the version and the lineage of its last run."""
        query = sa.select(*_runs.c["name", "version", "lineage"]).order_by(_runs.c.started)
        like = query.filter_by(project=self._store.project, spider=spider, arguments=arguments)
        with self._store.read() as connection:
            return {row.name: (row.version, row.lineage) for row in connection.execute(like)}

    def names_without_wrapper(self) -> list[str]:
        query = sa.select(_runs.c.name).filter_by(project=self._store.project, version=NO_VERSION).distinct()
        with self._store.read() as connection:
            return list(connection.scalars(query))

    def _newest(self, name: str, count: int) -> sa.Select[*tuple[object, ...]]:
        query = _runs.select().filter_by(project=self._store.project, name=name)
        return query.order_by(_runs.c.started.desc()).limit(count)
