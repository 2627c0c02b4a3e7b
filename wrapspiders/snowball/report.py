"""The row that `scrapy wrap status` shows of a snowball crawl. The leader keeps it."""

import time
from collections.abc import Sequence

from scrapy.crawler import Crawler

from wrapspiders.store.database import Store
from wrapspiders.store.runs import NO_VERSION, Run, Runs
from wrapspiders.store.schema import LEASE_SECONDS
from wrapspiders.watching.jobs import Job


class Report:
    """It is named after the spider and the columns, as in `snowball-title-author`."""

    def __init__(self, crawler: Crawler, store: Store, columns: Sequence[str]) -> None:
        job = Job(crawler)
        self._stats, self._runs = crawler.stats, Runs(store)
        self._run = Run(
            store.project, "-".join([job.spider, *columns]), job.spider, job.arguments, NO_VERSION
        )
        self._save()

    def beat(self) -> None:
        if time.time() - self._run.updated > LEASE_SECONDS / 4:
            self._save()

    def close(self, has_lost: bool) -> None:
        """A leader that has neither failed nor handed in facts has left that to another, as if killed."""
        run, stat = self._run, self._stats.get_value
        if stat("wrap/snowball/error"):
            run.outcome, run.cause = "broken", "error"
        elif stat("wrap/snowball/facts") is None:
            run.outcome = "killed"
        else:
            run.outcome, run.cause = ("incomplete", "lost") if has_lost else ("healthy", None)
        lines = map(stat, ("wrap/snowball/error", "wrap/snowball/advice", "wrap/incomplete"))
        run.report = list(filter(None, lines))
        self._save()

    def _save(self) -> None:
        run, stat = self._run, self._stats.get_value
        run.pages, run.records = stat("wrap/snowball/pages", 0), stat("wrap/snowball/facts", 0)
        run.updated = time.time()
        self._runs.save(run)
