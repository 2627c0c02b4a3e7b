"""The pages that wait for a verdict on one wrapper, and their release."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wrapspiders.watching.crawl import WatchedCrawl
    from wrapspiders.watching.evidence import Held
    from wrapspiders.watching.ledger import Ledger
    from wrapspiders.watching.visits import Arrival

STRAY = "no record, and unlike the URLs that gave records"

_REMEMBERED_SUSPECTS = 200


class Holding:
    def __init__(self, ledger: Ledger, crawl: WatchedCrawl) -> None:
        self._ledger, self._crawl, self._name = ledger, crawl, ledger.run.name
        self.pages: list[Held] = []
        self._replayed: list[Held] = []
        self.given_up: deque[Held] = deque(maxlen=_REMEMBERED_SUSPECTS)

    @property
    def pages_seen(self) -> int:
        """Delivered, withheld or waiting."""
        waiting = sum(bool(held.request) and not held.is_stray for held in self.pages)
        return self._ledger.counts["pages"] + self._ledger.counts["withheld"] + waiting

    def hold(self, held: Held, arrival: Arrival) -> None:
        """A page that cannot be replayed is withheld at once, and kept only for a repair to learn from."""
        if arrival.request:
            held.request = arrival.request.copy()
            del held.progress.records[self._name]
            if arrival.interrupts:
                held.progress.interrupted_by = self._name
            self._ledger.count("held")
        else:
            self._ledger.list_page(held.url, "withheld", f"{held.reason}; it cannot be delivered again")
        self.pages.append(held)
        held.token = self._crawl.parking.park(arrival)

    def settle(self, held: Held) -> None:
        """Export what is only unusual, and withhold what is suspect."""
        held.progress.records[self._name] = []
        if held.is_suspect:
            self.given_up.append(held)
            if held.request:
                self._ledger.list_page(held.url, "withheld", held.reason)
        elif held.is_stray:
            self._ledger.list_page(held.url, "unclaimed", STRAY)
        else:
            self._ledger.deliver(held.inspection, held.progress)
            if held.inspection.unusual:
                self._ledger.list_page(held.url, "unusual", held.inspection.unusual)

    def release(self, pages: list[Held], settled: bool = True) -> None:
        """Let the callbacks run, even for withheld pages, whose links still count.

        A page that is not settled is examined again on its way.
        """
        if not self._crawl.crawler.engine.running:
            return
        released = set(pages)
        self.pages = [held for held in self.pages if held not in released]
        self._replayed = self._still_queued()
        for held in pages:
            if settled:
                self.settle(held)
            if held.request:
                self._crawl.parking.replay(held.token, held.request, held.progress)
                held.request = None
                self._replayed.append(held)
            else:
                self._crawl.parking.discard(held.token)

    def close(self) -> None:
        fate = "kept for when the job goes on" if self._crawl.parking.is_resumable else "the crawl ended"
        for held in [held for held in self.pages if held.request] + self._still_queued():
            self._ledger.list_page(held.url, "withheld", f"{held.reason}; {fate}")

    def _still_queued(self) -> list[Held]:
        """Pages whose records are on their way, in a queue that ends with this process."""
        parking = self._crawl.parking
        queued = [
            held for held in self._replayed if held.token in parking.queued and not parking.is_resumable
        ]
        return [held for held in queued if held.progress.records.get(self._name) != []]
