"""What the monitors of one crawl share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from scrapy.utils.defer import deferred_from_coro

from wrappers.errors import WrapperError
from wrapspiders.store.database import Store
from wrapspiders.watching.held import HeldPages

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

    from wrapspiders.store.runs import Cause
    from wrapspiders.watching.jobs import Job

_MODES = ("repair", "stop", "watch")
_TOLERATED_LOSS = 0.01


class Context:
    def __init__(
        self, crawler: Crawler, job: Job, statuses: Counter[int], abort: Callable[[Exception], None]
    ) -> None:
        self.mode: str = str(crawler.settings.get("WRAP_MODE") or "repair").strip().lower()
        if self.mode not in _MODES:
            raise WrapperError(f"WRAP_MODE is {self.mode!r}; it takes {', '.join(_MODES)}")
        self.tolerated_loss = _tolerated_loss(crawler.settings)
        self.crawler, self.job, self.statuses, self.abort = crawler, job, statuses, abort
        self.store = Store.from_settings(crawler.settings)
        self.held = HeldPages(crawler, self.store, job.register(self.store.project))

    def stop(self, cause: Cause) -> None:
        deferred_from_coro(self.crawler.engine.close_spider_async(reason=finish_reason(cause), error=True))


def finish_reason(cause: Cause) -> str:
    return {"layout": "wrapper_broken", "lost": "wrapper_incomplete"}.get(cause, f"wrapper_{cause}")


def _tolerated_loss(settings: BaseSettings) -> float:
    given = str(settings.get("WRAP_MAX_LOSS", _TOLERATED_LOSS)).strip()
    try:
        share = float(given[:-1]) / 100 if given.endswith("%") else float(given)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise WrapperError(f"WRAP_MAX_LOSS is {given!r}; it takes a share such as 0.05 or 5%")
    return share
