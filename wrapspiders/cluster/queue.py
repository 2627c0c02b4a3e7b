"""scrapy-redis's queue and duplicates filter, changed so that a worker's death loses no request.

There, a request leaves Redis when a worker takes it, and is marked as seen before it is queued. Here it
is leased until it is finished, and marked and queued in one step.
"""

from __future__ import annotations

from collections.abc import Container
from typing import TYPE_CHECKING

from scrapy_redis.queue import PriorityQueue  # type: ignore[import-untyped]

from wrapspiders.cluster.scripts import NUMBER_DIGITS

if TYPE_CHECKING:
    from redis import Redis
    from scrapy import Request, Spider

    from wrapspiders.cluster.worker import Worker


class LeasingQueue(PriorityQueue):  # type: ignore[misc]
    def __init__(self, server: Redis, spider: Spider, worker: Worker) -> None:
        super().__init__(server, spider, key=f"{worker.prefix}requests".replace("%", "%%"))
        self._worker = worker
        self._leased: dict[Request, bytes] = {}

    def push(self, request: Request, fingerprint: bytes = b"") -> bool:
        """Queue a request, unless one with this fingerprint has been."""
        return self._worker.push(self._encode_request(request), -request.priority, fingerprint)

    def pop(self, timeout: float = 0) -> Request | None:
        entry = self._worker.lease()
        if entry is None:
            return None
        request: Request = self._decode_request(entry[NUMBER_DIGITS:])
        self._leased[request] = entry
        return request

    def release(self, in_progress: Container[Request]) -> list[bytes]:
        """The entries of the leased requests that are finished."""
        finished = [request for request in self._leased if request not in in_progress]
        return [self._leased.pop(request) for request in finished]
