"""Learn from a run's stored pages: by rounds to steer the crawl, and afresh for the final facts."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wrappers.growing import Bootstrap, Corpus, Relation, Task, Values
from wrapspiders.store.pages import StoredPages, digest


class Lesson(NamedTuple):
    """What a round has found. `queries` lists the most trusted tuples first."""

    round: int
    pages: int
    new_facts: int
    queries: list[Values]
    url_prefixes: set[str]
    fruitful_urls: list[str]
    is_settled: bool


class Learner:
    """Its methods take long, and are called in a thread, one at a time."""

    def __init__(self, task: Task, pages: StoredPages, run: int) -> None:
        self._task, self._pages, self._run = task, pages, run
        self._resources = ExitStack()
        self._corpus = self._resources.enter_context(_scratch_corpus())
        self._bootstrap = Bootstrap(self._corpus, task)
        self._last_id = self._rounds_on_old_pages = 0
        self._urls: dict[int, str] = {}
        self._shared_values: set[str] = set()

    def learn(self) -> Lesson:
        ids = self._pages.ids(self._run, after=self._last_id)
        indexed = len(self._corpus)
        self._corpus.add(self._pages.read(ids))
        self._urls.update(self._corpus.urls(after=indexed))
        self._last_id = max(ids, default=self._last_id)
        self._rounds_on_old_pages = 0 if ids else self._rounds_on_old_pages + 1
        bootstrap = self._bootstrap
        fresh = bootstrap.step()
        # Tuples of one page lead to the same places, so equals are shuffled.
        ranked = sorted(fresh, key=lambda row: (-round(bootstrap.confidence(row), 1), digest(repr(row))))
        fruitful = {page for row in fresh for page in bootstrap.pages_stating(row)}
        return Lesson(
            bootstrap.round,
            len(self._corpus),
            len(fresh),
            list(self._queries([fresh[row] for row in ranked])),
            bootstrap.url_prefixes,
            [self._urls.pop(page) for page in sorted(fruitful) if page in self._urls],
            bootstrap.is_settled or self._rounds_on_old_pages >= self._task.most_rounds,
        )

    def conclude(self) -> Relation:
        """Start again with the pages sorted by URL, so that their order of arrival plays no part."""
        self.close()
        with _scratch_corpus() as corpus:
            corpus.add(self._pages.read(self._pages.ids(self._run, by_url=True)))
            return Bootstrap(corpus, self._task).finish()

    def close(self) -> None:
        self._resources.close()
        vars(self).pop("_bootstrap", None)

    def _queries(self, tuples: list[Values]) -> Iterator[Values]:
        """Each tuple, and each value that other tuples may share: an author leads to further books."""
        for values in tuples:
            yield values
            for value in (values[column] for column in self._bootstrap.shared_columns):
                if value not in self._shared_values:
                    self._shared_values.add(value)
                    yield (value,)


@contextmanager
def _scratch_corpus() -> Iterator[Corpus]:
    with TemporaryDirectory(prefix="wrapspiders-") as folder, Corpus(path=Path(folder, "index")) as corpus:
        yield corpus
