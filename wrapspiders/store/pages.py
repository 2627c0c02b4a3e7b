"""The pages that crawls have stored, and a full-text index of them."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import platformdirs
import sqlalchemy as sa

from wrappers.files import write_atomically
from wrappers.growing import Corpus
from wrappers.pages import Page, without_credentials
from wrapspiders.store.database import Store
from wrapspiders.store.schema import Schema

NO_RUN = 0
_BATCH = 100

_tables = sa.MetaData()
pages = sa.Table(
    "wrap_pages",
    _tables,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("project", sa.Text, nullable=False),
    sa.Column("run", sa.Integer, nullable=False),
    sa.Column("url_digest", sa.Text, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("plain", sa.Boolean, nullable=False),
    sa.Column("text", sa.LargeBinary, nullable=False),
    sa.UniqueConstraint("project", "run", "url_digest"),
    sa.Index("wrap_pages_in_order", "project", "id"),
    sqlite_autoincrement=True,
)
runs = sa.Table(
    "wrap_snowball_runs",
    _tables,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("project", sa.Text, nullable=False),
    sa.Column("task", sa.Text, nullable=False),
    sa.Column("finished", sa.Boolean, nullable=False),
    sqlite_autoincrement=True,
)
visits = sa.Table(
    "wrap_snowball_visits",
    _tables,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("run", sa.Integer, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("links", sa.JSON, nullable=False),
    sa.Index("wrap_snowball_visits_in_order", "run", "id"),
    sqlite_autoincrement=True,
)
SCHEMA = Schema("pages", _tables)
# Readers ask for the rows after an id, so ids must be committed in order.
LOCK = "pages"


class StoredPages:
    """A project's pages. Each belongs to a run of the snowball spider, or to `NO_RUN`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._own = pages.c.project == store.project
        store.prepare(SCHEMA)

    def __len__(self) -> int:
        with self._store.read() as connection:
            return connection.scalar(sa.select(sa.func.count()).where(self._own)) or 0

    def add(self, connection: sa.Connection, run: int, new: Iterable[Page]) -> None:
        """Store pages, in a transaction that holds `LOCK`. A page takes the place of its earlier self."""
        rows = {row["url_digest"]: row for row in (self._row(run, page) for page in new)}
        if rows:
            same = self._own, pages.c.run == run, pages.c.url_digest.in_(rows)
            connection.execute(pages.delete().where(*same))
            connection.execute(pages.insert(), list(rows.values()))

    def ids(self, run: int | None = None, after: int = 0, by_url: bool = False) -> list[int]:
        query = sa.select(pages.c.url, pages.c.id).where(self._own, pages.c.id > after).order_by(pages.c.id)
        with self._store.read() as connection:
            rows = connection.execute(query if run is None else query.filter_by(run=run)).all()
        return [number for _, number in (sorted(rows) if by_url else rows)]

    def read(self, ids: list[int]) -> Iterator[Page]:
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            with self._store.read() as connection:
                rows = {
                    row.id: row for row in connection.execute(pages.select().where(pages.c.id.in_(batch)))
                }
            for row in (rows[number] for number in batch if number in rows):
                yield Page(zlib.decompress(row.text).decode(), row.url, row.plain)

    def corpus(self) -> Corpus:
        """The index is a file on this machine. It takes in new pages, and starts anew if some are gone."""
        index, note = self._index_files()
        ids = self.ids()
        indexed = note.read_text() if note.exists() and index.exists() else ""
        count = int(indexed.partition(" ")[0] or 0)
        if indexed != self._summary(ids[:count]):
            self._drop_index()
            count = 0
        index.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        corpus = Corpus(self.read(ids[count:]), index)
        if ids[count:]:
            write_atomically(note, self._summary(ids))
        return corpus

    def clear(self) -> int:
        """Delete the pages, their index and the snowball runs that they belong to. Return how many."""
        own_runs = runs.c.project == self._store.project
        with self._store.write(LOCK) as connection:
            connection.execute(visits.delete().where(visits.c.run.in_(sa.select(runs.c.id).where(own_runs))))
            connection.execute(runs.delete().where(own_runs))
            count = connection.execute(pages.delete().where(self._own)).rowcount
        self._drop_index()
        return count

    def _row(self, run: int, page: Page) -> dict[str, Any]:
        url = without_credentials(page.url or "")
        place = {"project": self._store.project, "run": run, "url_digest": digest(url), "url": url}
        return {**place, "plain": page.plain, "text": zlib.compress(page.text.encode(errors="replace"), 1)}

    def _summary(self, ids: list[int]) -> str:
        """Ids are never used twice in a store, but a store may have been replaced by another."""
        last = "".join(f"{page.url} {page.text}" for page in self.read(ids[-1:]))
        return f"{len(ids)} {ids[-1:]} {digest(last)}"

    def _index_files(self) -> tuple[Path, Path]:
        folder = self._store.path.parent if self._store.path else platformdirs.user_cache_path("wrapspiders")
        name = f"pages-{digest(f'{self._store} {self._store.project}')[:12]}"
        return folder / f"{name}.index", folder / f"{name}.txt"

    def _drop_index(self) -> None:
        for file in reversed(self._index_files()):
            file.unlink(missing_ok=True)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
