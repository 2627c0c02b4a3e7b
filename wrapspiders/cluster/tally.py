"""Counts that each worker keeps for itself, added up over the whole crawl."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from wrapspiders.cluster.sharing import save_work, shared_crawl

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Tally:
    """Follows some `keys` of a worker's `counts`. On one machine it does nothing."""

    def __init__(self, crawler: Crawler, name: str, counts: Mapping[str, int], keys: Sequence[str]) -> None:
        self._worker = shared_crawl(crawler)
        self._name, self._counts, self._keys = name, counts, keys
        self._sent: Counter[str] = Counter()
        self._totals: dict[str, int] | None = None
        crawler.signals.connect(self._send, save_work)

    def totals(self) -> dict[str, int] | None:
        """The sums, for the leader alone. Once it has left the crawl, those that it saw last."""
        if self._worker and self._worker.leads:
            self._send()
            self._totals = {key: self._worker.count(f"{self._name}/{key}", 0) for key in self._keys}
        return self._totals

    def _send(self) -> None:
        for key in self._keys:
            if self._worker and (more := self._counts[key] - self._sent[key]):
                self._worker.count(f"{self._name}/{key}", more)
                self._sent[key] += more
