"""scrapy-redis's scheduler, with leases on its requests and an end to its crawl."""

from __future__ import annotations

import logging
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, Self
from urllib.parse import quote

from redis.backoff import NoBackoff
from redis.retry import Retry
from scrapy import Request, Spider, signals
from scrapy.core import scheduler
from scrapy.exceptions import DontCloseSpider
from scrapy.extensions.feedexport import FeedExporter
from scrapy.utils.asyncio import create_looping_call
from scrapy_redis import defaults  # type: ignore[import-untyped]
from scrapy_redis.connection import get_redis  # type: ignore[import-untyped]
from scrapy_redis.scheduler import Scheduler  # type: ignore[import-untyped]
from twisted.python.failure import Failure

from wrappers.errors import WrapperError
from wrapspiders.cluster.sharing import save_work
from wrapspiders.cluster.worker import Worker
from wrapspiders.safety.text import one_line
from wrapspiders.scheduling.shared_queue import LeasingQueue
from wrapspiders.store.database import StoreError
from wrapspiders.store.schema import LEASE_SECONDS
from wrapspiders.watching.aborting import abort_crawl, has_aborted
from wrapspiders.watching.jobs import Job

if TYPE_CHECKING:
    from redis import Redis
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

_BEAT_SECONDS = 0.25
_JOINING_SECONDS = 3  # even the shortest crawl waits so long for workers that were started with it
_INTERRUPTIONS = ("shutdown", "memusage_exceeded", "closespider_")
_LEADERS_REASONS = ("finished", "max_pages")


class RedisScheduler(Scheduler):  # type: ignore[misc]
    """Workers with the same project, spider and arguments are in the same crawl."""

    supports_skip_dupefilter_once = True
    queue: LeasingQueue

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        super().__init__(server=None, flush_on_start=settings.getbool("SCHEDULER_FLUSH_ON_START"))
        self._crawler = crawler
        job = Job(crawler)
        self._job = ":".join(("wrap", quote(settings["BOT_NAME"]), quote(job.spider), job.arguments))
        self.worker: Worker | None = None
        self._timer = create_looping_call(self._beat_and_wake)
        self._is_idle = False
        self._items = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self | scheduler.Scheduler:
        # `scrapy shell` and its like must not take the workers' requests, or give them theirs.
        return scheduler.Scheduler.from_crawler(crawler) if Job(crawler).is_trial else cls(crawler)

    def open(self, spider: Spider) -> None:
        self.spider = spider
        try:
            self.server, timeout = _connect(self._crawler), _timeout(self._crawler)
        except WrapperError as error:
            self._abort(error)
            return
        self.worker = Worker(self.server, self._job, timeout, self._abort)
        self.worker.join(afresh=self.flush_on_start)
        self.queue = LeasingQueue(self.server, spider, self.worker)
        self._beat()
        if self.worker.is_connected:
            view = self.worker.view
            self._log(
                logging.INFO, f"Sharing {self._job} (workers: {view.workers}, requests: {view.unfinished:,})"
            )
        self._timer.start(_BEAT_SECONDS, now=False)
        self._crawler.signals.connect(self._await_the_end, signals.spider_idle)
        self._crawler.signals.connect(self._check_store, signals.spider_error)
        self._crawler.signals.connect(self._leave, signals.spider_closed)

    def enqueue_request(self, request: Request) -> bool:
        """Whether it is a duplicate shows later, and the queue then sends `request_dropped`."""
        if self.worker:
            self.queue.push(request)
        return True

    def next_request(self) -> Request | None:
        request = self.queue.pop() if self.worker and not has_aborted(self._crawler) else None
        if request:
            self._is_idle = False
            self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def has_pending_requests(self) -> bool:
        self._beat()
        # A crawl that is being stopped must not pass for finished.
        return has_aborted(self._crawler) or len(self) > 0

    def __len__(self) -> int:
        return len(self.queue) if self.worker else 0

    def close(self, reason: str) -> None:
        if self.worker:
            self._timer.stop()
            # A second Ctrl-C drops downloads, which cannot be told from finished ones.
            if not self._crawler.stats.get_value("downloader/request_dropped_count"):
                self.worker.beat(self._finished())

    def _beat_and_wake(self) -> None:
        self._beat()
        # Left alone, an engine with nothing to do looks at the queue only every five seconds.
        if self._crawler.engine.running and (slot := self._crawler.engine._slot):
            slot.nextcall.schedule()

    def _beat(self) -> None:
        finished = self._finished() if self.worker and self._crawler.engine.running else []
        if self.worker and (recovered := self.worker.beat(finished)):
            self._crawler.stats.inc_value("wrap/cluster/recovered", recovered)
            self._log(logging.WARNING, f"A worker has died; its requests are queued again: {recovered}")

    def _finished(self) -> list[bytes]:
        """The requests that the engine is through with, once all that came of them is saved."""
        slot = self._crawler.engine._slot
        finished = self.queue.release(slot.inprogress) if slot else []
        if finished:
            for _, outcome in self._crawler.signals.send_catch_log(save_work, dont_log=WrapperError):
                if isinstance(outcome, Failure):
                    self._abort(outcome.value)
            self._flush_feeds()
            self._count_items()
        return [] if has_aborted(self._crawler) else finished

    def _count_items(self) -> None:
        """Lets the leader tell whether any worker has had an item."""
        scraped = self._crawler.stats.get_value("item_scraped_count", 0)
        if self.worker and scraped > self._items:
            self.worker.count("items", scraped - self._items)
            self._items = scraped

    def _flush_feeds(self) -> None:
        exporter = self._crawler.get_extension(FeedExporter)
        for feed in exporter.slots if exporter else ():
            try:
                with suppress(AttributeError):  # it is not open yet, or is no file
                    feed.file.flush()  # type: ignore[union-attr]
            except OSError as error:
                self._abort(WrapperError(f"cannot write {feed.uri}: {error.strerror}"))

    def _await_the_end(self) -> None:
        """The leader ends the crawl, when nothing keeps its own spider open any more."""
        assert self.worker
        self._is_idle = True
        view = self.worker.view
        if not (view.is_over or (view.leads and view.age > _JOINING_SECONDS)):
            raise DontCloseSpider

    def _check_store(self, failure: Failure) -> None:
        if isinstance(failure.value, StoreError):
            self._abort(failure.value)

    def _leave(self, reason: str, error: bool) -> None:
        assert self.worker
        ending: Literal["finished", "cancelled", ""] = ""
        # A leader that was replaced while it closed leaves the ending to the next one.
        is_replaced = reason in _LEADERS_REASONS and self.worker.has_led and not self.worker.view.leads
        if not (is_replaced or reason.startswith(_INTERRUPTIONS) or has_aborted(self._crawler)):
            ending = "finished" if self._is_idle and self.worker.leads else "" if error else "cancelled"
        if left := self.worker.leave(ending):
            self._log(
                logging.INFO, f"Requests left for other workers, or for the same command later: {left:,}"
            )

    def _abort(self, error: BaseException | None) -> None:
        abort_crawl(self._crawler, WrapperError(str(error)))

    def _log(self, level: int, message: str) -> None:
        logger.log(level, "%s", one_line(message), extra={"spider": self.spider})


def _connect(crawler: Crawler) -> Redis:
    once = {"retry_on_timeout": False, "retry": Retry(NoBackoff(), retries=0)}
    options = {**defaults.REDIS_PARAMS, **crawler.settings.getdict("REDIS_PARAMS"), **once}
    try:
        server: Redis = get_redis(url=str(crawler.settings["WRAP_REDIS"]).strip(), **options)
    except (ValueError, TypeError):  # their messages may quote the password
        raise WrapperError("WRAP_REDIS takes a URL such as redis://host:6379/0") from None
    return server


def _timeout(crawler: Crawler) -> float:
    with suppress(ValueError):
        if 1 <= (seconds := crawler.settings.getfloat("WRAP_WORKER_TIMEOUT", LEASE_SECONDS)) <= 86_400:
            return seconds
    raise WrapperError("WRAP_WORKER_TIMEOUT takes a number of seconds from 1 to 86400")
