"""The state of a snowball crawl: its pages, and a log of its visits.

Nothing learned is stored. Facts follow from the pages, and the frontier from the log, so any process can
take a run up, and reaches the same facts.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from wrappers.pages import Page
from wrapspiders.store.database import Store, storable
from wrapspiders.store.pages import LOCK, StoredPages, digest, pages, runs, visits
from wrapspiders.store.visits import Visit

_BATCH = 1_000


class SnowballRuns:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.pages = StoredPages(store)

    def begin(self, task: str) -> int:
        """The unfinished run of a task or, failing that, a new run in the place of the finished one."""
        same = {"project": self._store.project, "task": digest(task)}
        with self._store.write(LOCK) as connection:
            for run, finished in connection.execute(
                sa.select(runs.c.id, runs.c.finished).filter_by(**same)
            ).all():
                if not finished:
                    return int(run)
                connection.execute(pages.delete().filter_by(project=self._store.project, run=run))
                connection.execute(visits.delete().filter_by(run=run))
                connection.execute(runs.delete().filter_by(id=run))
            new = runs.insert().values(**same, finished=False).returning(runs.c.id)
            return int(connection.execute(new).scalar_one())

    def finish(self, run: int) -> None:
        self._store.execute(runs.update().filter_by(id=run).values(finished=True))

    def save(self, run: int, done: Sequence[tuple[Visit, Page | None]]) -> None:
        """A visit and its page are stored together or not at all."""
        with self._store.write(LOCK) as connection:
            self.pages.add(connection, run, (page for _, page in done if page))
            connection.execute(visits.insert(), [{"run": run, **visit._asdict()} for visit, _ in done])

    def visits(self, run: int, after: int) -> list[tuple[int, Visit]]:
        """The next visits of the log, each with its id."""
        query = visits.select().where(visits.c.run == run, visits.c.id > after).order_by(visits.c.id)
        with self._store.read() as connection:
            rows = connection.execute(query.limit(_BATCH)).all()
        return [(row.id, Visit(row.url, row.outcome, list(map(_storable_link, row.links)))) for row in rows]


def _storable_link(link: str) -> str:
    """JSON keeps a NUL and a column of text does not, yet a link must equal the URL of its visit."""
    return storable(link.replace("\0", "%00"))
