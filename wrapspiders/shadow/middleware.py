"""The spider middleware: it shows each callback's output to the shadows, and contains their faults."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.spiderloader import get_spider_loader

from wrappers.errors import WrapperError
from wrapspiders.collector import spare_the_collector
from wrapspiders.output.ending import responses_done, run_ending
from wrapspiders.safety.text import one_line

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from wrapspiders.shadow.calls import Call
    from wrapspiders.shadow.crawl import ShadowedCrawl

logger = logging.getLogger(__name__)


class ShadowMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._crawl: ShadowedCrawl | None = None
        self._calls: WeakKeyDictionary[Response, Call] = WeakKeyDictionary()
        self._has_failed = self._is_judged = False
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self.judge, responses_done)
        crawler.signals.connect(self._close, run_ending)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_spider_input(self, response: Response) -> None:
        if self._crawl:
            with self._guard():
                if call := self._crawl.begin(response):
                    self._calls[response] = call

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        call = None if response is None else self._calls.get(response)
        if call:
            call.has_output = True
        try:
            async for output in result:
                if call is None or isinstance(output, Request):  # a page may have hundreds of links
                    yield output
                    continue
                passing = [output]
                with self._guard():
                    passing = call.take(output) if self._crawl else [*call.release(), output]
                for one in passing:
                    yield one
        except Exception:
            for item in await self._finish(response):
                yield item
            raise
        for item in await self._finish(response):
            yield item

    def process_spider_exception(
        self, response: Response | None, exception: Exception
    ) -> AsyncIterator[Any] | None:
        if response is None or not (call := self._calls.get(response)):
            return None
        with self._guard():
            call.note_error(exception)
            if self._crawl and not call.has_output:
                if call.may_fill:
                    return self._mend_and_raise(response, exception)
                self._crawl.meet(self._calls.pop(response), response)
        return None

    async def judge(self) -> None:
        if self._crawl and not self._is_judged:
            self._is_judged = True
            with self._guard():
                await self._crawl.judge()

    async def _mend_and_raise(self, response: Response, exception: Exception) -> AsyncIterator[Any]:
        for item in await self._finish(response):
            yield item
        raise exception

    async def _finish(self, response: Response | None) -> list[Any]:
        """The items that were held back, whatever goes wrong."""
        if response is None or not (call := self._calls.pop(response, None)):
            return []
        if self._crawl:
            with self._guard():
                await call.fill(self._crawl.meet(call, response))
        return call.release()

    def _open(self) -> None:
        with self._guard():
            if _is_shadowed(self._crawler):
                from wrapspiders.shadow.crawl import ShadowedCrawl

                self._crawl = ShadowedCrawl.open(self._crawler)
                spare_the_collector(self._crawler)

    async def _close(self, reason: str) -> None:
        if self._crawl:
            with self._guard():
                await self._crawl.close(reason)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._crawl = None
            if not self._has_failed:
                self._has_failed = True
                self._crawler.stats.set_value("wrap/shadow/fault", one_line(str(error)))
                logger.error(
                    "The crawl goes on without WRAP_SHADOW: %s",
                    one_line(str(error)),
                    exc_info=not isinstance(error, WrapperError),
                    extra={"spider": self._crawler.spider},
                )


class ShadowVerdict:
    """A pipeline that takes no item. Scrapy closes it before `spider_closed`, when stats are read."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def close_spider(self) -> None:
        if middleware := self._crawler.get_spider_middleware(ShadowMiddleware):
            await middleware.judge()


def _is_shadowed(crawler: Crawler) -> bool:
    assert crawler.spider
    given = crawler.settings["WRAP_SHADOW"]
    if not isinstance(given, str | list | tuple | set):
        raise WrapperError(f'WRAP_SHADOW is {given!r}; it takes the names of spiders, or "*"')
    names = {str(name).strip() for name in crawler.settings.getlist("WRAP_SHADOW")}
    if not names & {"*", crawler.spider.name} and (
        unknown := names - set(get_spider_loader(crawler.settings).list())
    ):
        logger.warning("WRAP_SHADOW names no spider of this project: %s", ", ".join(sorted(unknown)))
    is_bundled = any(one.__module__.startswith("wrapspiders.") for one in type(crawler.spider).__mro__)
    return bool(names & {"*", crawler.spider.name}) and not is_bundled
