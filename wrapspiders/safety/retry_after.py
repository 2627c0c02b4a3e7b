"""The downloader middleware that waits as long as a site's Retry-After header says."""

import logging
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from time import monotonic, time
from typing import Self

from scrapy import Request, signals
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.asyncio import sleep

from wrappers.urls import site_of
from wrapspiders.cluster.sharing import shared_crawl
from wrapspiders.safety.refusals import SiteUnavailable

logger = logging.getLogger(__name__)

MOST_TRIES = 10  # of one page, while its site serves no other
PUT_OFF = "_wrap_put_off"
"""The meta key of a request that comes again: its tries in a row, and how many pages the site had served."""

_SHORTEST_PAUSE = 1.0
_GLANCE_SECONDS = 0.25  # how soon a waiting request notices that the crawl is stopping


class _Withdrawn(Exception):
    """The request was not sent, and goes back to the scheduler."""


@dataclass(slots=True)
class _Pause:
    until: float = 0.0
    since: float | None = None  # when the site began to put us off, if it has served nothing since
    served: int = 0


def retry_after(headers: Headers) -> float | None:
    """The seconds that Retry-After asks for. A date counts from the server's own clock."""
    asked = (headers.get("Retry-After") or b"").strip()
    if re.fullmatch(rb"\d+(?:\.\d+)?", asked):
        return float(asked)
    if (date := _timestamp(asked)) is None:
        return None
    return max(0.0, date - (_timestamp(headers.get("Date") or b"") or time()))


def _timestamp(header: bytes) -> float | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(header.decode("latin-1"))
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return None


def _asked_pause(response: Response) -> float | None:
    is_put_off = response.status in (403, 429) or response.status >= 500
    return retry_after(response.headers) if is_put_off and "cached" not in response.flags else None


class RetryAfterMiddleware:
    """Pauses a whole site, and asks again for the page that was put off, apart from `RETRY_TIMES`."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._limit = crawler.settings.getfloat("WRAP_MAX_RETRY_AFTER")
        self._pauses: defaultdict[str, _Pause] = defaultdict(_Pause)
        # This signal comes before the downloader sends the site's next request.
        crawler.signals.connect(self._note_response, signals.response_downloaded)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        site = site_of(request.url)
        if request.meta.get(PUT_OFF, (0, 0))[0] >= MOST_TRIES:
            raise SiteUnavailable(f"{site} has put it off {MOST_TRIES} times in a row with Retry-After")
        while (seconds := self._seconds_left(site)) > 0:
            if self._is_too_long(self._pauses[site]):
                raise SiteUnavailable(
                    f"{site} asks with Retry-After for a longer wait than"
                    f" the {self._limit:,.0f} seconds of WRAP_MAX_RETRY_AFTER"
                )
            if self._is_stopping:
                raise SiteUnavailable(f"the crawl stopped while {site} was paused by Retry-After")
            await sleep(min(seconds, _GLANCE_SECONDS))

    def process_response(self, request: Request, response: Response) -> Request | Response:
        may_retry = self._crawler.settings.getbool("RETRY_ENABLED") and not request.meta.get("dont_retry")
        if not may_retry or _asked_pause(response) is None:
            return response
        served = self._pauses[site_of(request.url)].served
        tries, served_before = request.meta.get(PUT_OFF, (0, served))
        again = _again(request, (tries + 1 if served == served_before else 1, served))
        again.priority -= 1  # so that a page that always fails holds up no other
        return again

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        # A crawl that is resumed will ask for what this one was waiting for.
        is_left = isinstance(exception, SiteUnavailable) and self._is_stopping
        if isinstance(exception, _Withdrawn) or (is_left and request.callback is not NO_CALLBACK):
            return _again(request, request.meta.get(PUT_OFF))
        return None

    @property
    def _is_stopping(self) -> bool:
        return self._crawler.engine.state is EngineState.SPIDER_CLOSING

    def _is_too_long(self, pause: _Pause) -> bool:
        return pause.until - (pause.since or monotonic()) > self._limit

    def _seconds_left(self, site: str) -> float:
        worker = shared_crawl(self._crawler)
        if worker and site in worker.view.pauses:
            self._pause(site, worker.view.pauses[site])
        return self._pauses[site].until - monotonic() if site in self._pauses else 0

    def _note_response(self, response: Response, request: Request) -> None:
        site, now = site_of(request.url), monotonic()
        if (seconds := _asked_pause(response)) is None:
            if response.status < 400 and site in self._pauses:
                self._pauses[site].served += 1
                self._pauses[site].since = None
            return
        seconds, pause = max(seconds, _SHORTEST_PAUSE), self._pauses[site]
        if pause.until < now:
            self._crawler.stats.inc_value("wrap/retry_after/pauses")
            logger.info(
                "%s asks for a pause of %.0f s", site, seconds, extra={"spider": self._crawler.spider}
            )
        pause.since = pause.since or now
        self._pause(site, now + seconds)
        if worker := shared_crawl(self._crawler):
            worker.pause(site, seconds)

    def _pause(self, site: str, until: float) -> None:
        """Also takes back the site's requests that are past the middlewares and wait for their turn."""
        if until <= self._pauses[site].until:
            return
        self._pauses[site].until = until
        for slot in list(self._crawler.engine.downloader.slots.values()):
            for waiting in [entry for entry in slot.queue if site_of(entry[0].url) == site]:
                slot.queue.remove(waiting)
                waiting[1].errback(_Withdrawn())


def _again(request: Request, put_off: tuple[int, int] | None) -> Request:
    return request.replace(meta={**request.meta, PUT_OFF: put_off or (0, 0), "skip_dupefilter_once": True})
