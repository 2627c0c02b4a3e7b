"""Scrapy's scheduler, with a long frontier on disk even when there is no JOBDIR."""

from tempfile import TemporaryDirectory
from typing import Any

from scrapy import Request, Spider
from scrapy.core.scheduler import Scheduler

REQUESTS_IN_MEMORY = 2_000


class SpillingScheduler(Scheduler):
    _scratch: TemporaryDirectory[str] | None = None

    def open(self, spider: Spider) -> Any:
        if self.dqdir is None:
            self._scratch = TemporaryDirectory(prefix="wrapspiders-")
            self.dqdir = self._scratch.name
        return super().open(spider)

    def close(self, reason: str) -> Any:
        try:
            return super().close(reason)
        finally:
            if self._scratch:
                self._scratch.cleanup()

    def _dqpush(self, request: Request) -> bool:
        has_room = self._scratch is not None and len(self.mqs) < REQUESTS_IN_MEMORY
        return not has_room and super()._dqpush(request)
