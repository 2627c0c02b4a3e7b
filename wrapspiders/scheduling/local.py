"""The wrapper spider's scheduler: its memory stays flat, and with JOBDIR it survives any crash.

The site with the fewest downloads under way goes next, and within it the oldest request of the top priority.
"""

import pickle
import sqlite3
from collections.abc import Callable
from typing import Any, ParamSpec, Self, TypeVar, cast

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.dupefilters import RFPDupeFilter
from scrapy.utils.misc import build_from_crawler, load_object
from scrapy.utils.request import request_from_dict

from wrapspiders.crawling.base import SafeSpider
from wrapspiders.scheduling.checkpoints import Checkpoints
from wrapspiders.store.frontier import Frontier, digest

REQUESTS_IN_MEMORY = 2_000

P = ParamSpec("P")
T = TypeVar("T")


class SpillingScheduler(BaseScheduler):
    """Once the disk has failed, the crawl is given up, and the scheduler takes and gives nothing."""

    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast(SafeSpider, crawler.spider)
        journal = self._spider.outputs.journal
        self._frontier = journal.frontier if journal else Frontier(None)
        self._job = Checkpoints(self._spider, journal, self._fail) if journal else None
        # Scrapy's filter keeps every fingerprint in memory, and on disk out of step with the requests.
        chosen = load_object(crawler.settings["DUPEFILTER_CLASS"])
        self._own_filter = None if chosen is RFPDupeFilter else build_from_crawler(chosen, crawler)
        self._in_memory: dict[int, Request] = {}
        self._has_begun = self._has_failed = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> Any:
        if self._job:
            self._job.start()
        return self._own_filter.open() if self._own_filter else None

    def close(self, reason: str) -> Any:
        if self._job:
            self._job.stop()
        else:
            self._frontier.close()
        return self._own_filter.close(reason) if self._own_filter else None

    def __len__(self) -> int:
        return 0 if self._has_failed else self._frontier.waiting.total()

    def has_pending_requests(self) -> bool:
        return self._has_failed or len(self) > 0  # a crawl that is being stopped must not pass for finished

    def enqueue_request(self, request: Request) -> bool:
        return bool(self._guarded(self._enqueue, request))

    def next_request(self) -> Request | None:
        self._has_begun = True
        if self._job and not self._job.lets_go_on():
            return None
        return self._guarded(self._dequeue)

    def first_note(self, thing: str, note: bytes) -> bytes:
        return self._guarded(self._frontier.first_note, thing, note) or note

    def keep(self, request: Request) -> None:
        if self._job:
            meta = {name: value for name, value in request.meta.items() if name != "retry_times"}
            content = self._encode(request.replace(meta=meta))
            row = self._slot(request), request.priority, self._key(request), content
            self._guarded(self._frontier.push, *row, kept=True)

    def _enqueue(self, request: Request) -> bool:
        is_again = request.meta.pop("skip_dupefilter_once", False)
        if not (request.dont_filter or self._is_new(request) or is_again):
            if self._own_filter:
                self._own_filter.log(request, self._spider)
            else:
                self._crawler.stats.inc_value("dupefilter/filtered")
            return False
        key = self._key(request) if self._job else b""
        if is_again and self._job:
            # A held page is replayed. As a job resumes, its request may be waiting to be made again.
            self._frontier.withdraw(key, even_waiting=not self._has_begun)
        has_room = not self._job and len(self._in_memory) < REQUESTS_IN_MEMORY
        content = None if has_room else self._encode(request)
        number = self._frontier.push(self._slot(request), request.priority, key, content)
        if content is None:
            self._in_memory[number] = request
        self._crawler.stats.inc_value(f"scheduler/enqueued/{'memory' if content is None else 'disk'}")
        self._crawler.stats.inc_value("scheduler/enqueued")
        return True

    def _dequeue(self) -> Request | None:
        while self._frontier.waiting:
            number, content = self._frontier.pop(min(self._frontier.waiting, key=self._downloads_of))
            if request := self._in_memory.pop(number, None) or self._decode(content):
                if self._job:
                    self._job.lease(number, request)
                self._crawler.stats.inc_value(f"scheduler/dequeued/{'disk' if content else 'memory'}")
                self._crawler.stats.inc_value("scheduler/dequeued")
                return request
        return None

    def _is_new(self, request: Request) -> bool:
        if self._own_filter:
            return not self._own_filter.request_seen(request)
        return self._frontier.see(self._crawler.request_fingerprinter.fingerprint(request))

    def _key(self, request: Request) -> bytes:
        """Two records that link to one page make two requests, which differ in their arguments."""
        return self._crawler.request_fingerprinter.fingerprint(request) + digest(repr(request.cb_kwargs))

    def _slot(self, request: Request) -> str:
        return str(self._crawler.engine.downloader.get_slot_key(request))

    def _downloads_of(self, name: str) -> int:
        slot = self._crawler.engine.downloader.slots.get(name)
        return len(slot.active) if slot else 0

    def _encode(self, request: Request) -> bytes | None:
        try:
            return pickle.dumps(request.to_dict(spider=self._spider), protocol=4)
        except (ValueError, TypeError, AttributeError, pickle.PicklingError):
            self._crawler.stats.inc_value("scheduler/unserializable")
            return None

    def _decode(self, content: bytes | None) -> Request | None:
        try:
            return request_from_dict(pickle.loads(content or b""), spider=self._spider)
        except Exception:  # it could not be pickled, or its callback or a class has been renamed since
            self._spider.note_lost("some requests of the job's earlier run could not be restored")
            return None

    def _guarded(self, action: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T | None:
        try:
            return None if self._has_failed else action(*arguments, **options)
        except sqlite3.Error as error:
            self._fail(error)
            return None

    def _fail(self, error: Exception) -> None:
        if not self._has_failed:
            self._has_failed = True
            if self._job:
                self._job.is_sound = False
            place = f"JOBDIR {self._crawler.settings['JOBDIR']}" if self._job else "the temporary folder"
            self._spider.give_up(f"the queue of requests could not be written to {place}: {error}")
