"""scrapy-redis's queue, changed so that a worker's death loses no request.

There, a request leaves Redis when a worker takes it, and is marked as seen before it is queued. Here it
is leased until it is finished, and marked and queued in one step. A page's links travel together, since
a trip to the server for each would cost many times more than the page.
"""

from __future__ import annotations

import logging
import pickle
from collections import deque
from collections.abc import Container
from typing import TYPE_CHECKING

from scrapy import Request, Spider, signals
from scrapy.utils.request import request_from_dict
from scrapy_redis.queue import PriorityQueue  # type: ignore[import-untyped]

from wrapspiders.cluster.scripts import NUMBER_DIGITS
from wrapspiders.safety.text import one_line

if TYPE_CHECKING:
    from redis import Redis

    from wrapspiders.cluster.worker import Worker

logger = logging.getLogger(__name__)

_REQUESTS_PER_TRIP = 500


class LeasingQueue(PriorityQueue):  # type: ignore[misc]
    def __init__(self, server: Redis, spider: Spider, worker: Worker) -> None:
        super().__init__(server, spider, key=f"{worker.prefix}requests".replace("%", "%%"))
        self._crawler = spider.crawler
        self._worker = worker
        self._outgoing: list[tuple[Request, bytes]] = []
        self._leased: dict[Request, bytes] = {}
        self._undecodable: list[bytes] = []
        self._unshareable: deque[Request] = deque()

    def __len__(self) -> int:
        """Also what workers have in hand, which may yet lead to more."""
        return self._worker.view.unfinished + len(self._outgoing) + len(self._unshareable)

    def push(self, request: Request) -> None:
        self._outgoing.append((request, self._fingerprint(request)))
        if len(self._outgoing) >= _REQUESTS_PER_TRIP:
            self.send()

    def pop(self, timeout: float = 0) -> Request | None:
        self.send()
        if self._unshareable:
            return self._unshareable.popleft()
        while entry := self._worker.lease():
            try:
                request = request_from_dict(self.serializer.loads(entry[NUMBER_DIGITS:]), spider=self.spider)
            except Exception as error:  # unpickling may raise anything
                self._drop(entry, error)
            else:
                self._leased[request] = entry
                return request
        return None

    def send(self) -> None:
        outgoing, self._outgoing = self._outgoing, []
        if not outgoing:
            return
        # Most links are known, and asking is cheaper than encoding them.
        seen = self._worker.have_seen([fingerprint for _, fingerprint in outgoing])
        unseen = [pair for pair in outgoing if pair[1] not in seen]
        entries = [(self._encode(request), -request.priority, mark) for request, mark in unseen]
        accepted = set()
        for place in self._worker.push(entries):
            accepted.add(request := unseen[place][0])
            if not entries[place][0]:
                self._unshareable.append(request)
        self._crawler.stats.inc_value("scheduler/enqueued", len(accepted))
        for request in (request for request, _ in outgoing if request not in accepted):
            self._crawler.stats.inc_value("dupefilter/filtered")
            self._crawler.signals.send_catch_log(signals.request_dropped, request=request, spider=self.spider)

    def release(self, in_progress: Container[Request]) -> list[bytes]:
        """The entries of the leased requests that are finished. What they have led to is sent first."""
        self.send()
        finished = [request for request in self._leased if request not in in_progress]
        dropped, self._undecodable = self._undecodable, []
        return [*dropped, *(self._leased.pop(request) for request in finished)]

    def _drop(self, entry: bytes, error: Exception) -> None:
        """Count an entry as lost, and end its lease, which would keep the crawl open for ever."""
        message = one_line(f"A request in Redis cannot be decoded, and is lost: {error!r}")
        logger.error("%s", message, extra={"spider": self.spider})
        self._crawler.stats.inc_value("wrap/lost/undecodable")
        if note_lost := getattr(self.spider, "note_lost", None):
            note_lost("some requests in Redis could not be decoded")
        self._undecodable.append(entry)

    def _fingerprint(self, request: Request) -> bytes:
        """What tells a duplicate, or nothing if the request is to pass in any case."""
        if request.meta.pop("skip_dupefilter_once", False):
            return b""
        fingerprint = self._crawler.request_fingerprinter.fingerprint
        if not request.dont_filter:
            return fingerprint(request)
        # Every worker yields the start requests, which Scrapy by default does not filter.
        is_start = request.meta.get("is_start_request") and request.parent_id is None
        return b"start" + fingerprint(request) + repr(request.cb_kwargs).encode() if is_start else b""

    def _encode(self, request: Request) -> bytes:
        """Nothing if it cannot be pickled. As with Scrapy's disk queues, it then stays in this process."""
        try:
            return bytes(self.serializer.dumps(request.to_dict(spider=self.spider)))
        except (ValueError, TypeError, AttributeError, pickle.PicklingError) as error:
            if not self._crawler.stats.get_value("scheduler/unserializable"):
                message = one_line(f"Requests such as {request} are lost if this worker stops: {error}")
                logger.warning("%s", message, extra={"spider": self.spider})
            self._crawler.stats.inc_value("scheduler/unserializable")
            return b""
