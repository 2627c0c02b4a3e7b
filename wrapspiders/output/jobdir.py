"""Open a JOBDIR, and let spiders and middlewares reach what the crawl remembers across its runs."""

import sqlite3
from pathlib import Path
from typing import Protocol

from scrapy import Request
from scrapy.crawler import Crawler

from wrappers.errors import WrapperError
from wrapspiders.cluster.sharing import shared_crawl
from wrapspiders.output.journal import Journal
from wrapspiders.store.frontier import Frontier


class Firsts(Protocol):
    def first_note(self, thing: str, note: bytes, /) -> bytes:
        """Keep the note unless the thing has one already, and give the one that it has."""


def firsts_of(crawler: Crawler) -> Firsts | None:
    """The memory of the whole crawl, across workers or runs. A scheduler that is not ours has none."""
    scheduler = crawler.engine.scheduler
    return shared_crawl(crawler) or (scheduler if hasattr(scheduler, "first_note") else None)


def keep_for_rerun(crawler: Crawler, request: Request) -> None:
    """With JOBDIR, make the request again in the job's next run, unless this run replays it."""
    if keep := getattr(crawler.engine.scheduler, "keep", None):
        keep(request)


def open_jobdir(folder: Path) -> Journal:
    """The journal of a new or a resumed job, with any half-written output taken back."""
    path, state = folder / "frontier.db", folder / "spider.state"
    if not path.exists() and (folder / "requests.queue").exists():
        raise WrapperError(
            f"JOBDIR {folder} is from an earlier release or another spider, and cannot be resumed; "
            "delete it to crawl from the start"
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        journal = Journal(folder, Frontier(path))
        if state.exists() and not state.stat().st_size:  # as a full disk leaves it; Scrapy cannot load that
            state.unlink()
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise WrapperError(f"JOBDIR {folder} is in use by another crawl") from None
        raise WrapperError(f"cannot use JOBDIR {folder}: {getattr(error, 'strerror', error)}") from None
    return journal
