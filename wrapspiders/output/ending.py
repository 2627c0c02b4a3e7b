"""Put the steps that end a run in order. Scrapy runs the handlers of `spider_closed` all at once."""

from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

INTERRUPTIONS = ("shutdown", "memusage_exceeded")
UNFETCHED = "some pages could not be fetched"

responses_done = object()
"""A signal just before `last_call`, for those who judge the items. Handlers may be coroutines."""

last_call = object()
"""A signal, if `LastCall` is the item processor: the last response is done, and items can still be handed in.

Handlers may be coroutines.
"""

feeds_closed = object()
"""A signal: every feed is stored or has failed. This is the last moment to note a loss. Sends reason."""

run_ending = object()
"""A signal: the losses are known, so judge the run, and set `finish_reason_error` to fail it. Sends reason.

Handlers may be coroutines. Stats that they set are still logged.
"""

run_ended = object()
"""A signal: nothing can change the exit code any more. Sends failed."""


class LastCall(ItemPipelineManager):
    """None of Scrapy's signals comes between the last response and the closing of the pipelines."""

    async def close_spider_async(self) -> None:
        assert self.crawler
        if slot := self.crawler.engine.scraper.slot:
            slot.closing = None  # it has fired, and each further item would fire it again
        await self.crawler.signals.send_catch_log_async(responses_done)
        await self.crawler.signals.send_catch_log_async(last_call)
        await super().close_spider_async()


class Ending:
    """The extension that sends the last three signals above, in that order, for any spider."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._feeds: Deferred[None] = Deferred()
        crawler.signals.connect(self._note_feeds_closed, signals.feed_exporter_closed)
        crawler.signals.connect(self._end, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _note_feeds_closed(self) -> None:
        self._feeds.callback(None)

    async def _end(self, reason: str) -> None:
        crawler = self._crawler
        if crawler.get_extension(FeedExporter):
            await maybe_deferred_to_future(self._feeds)
        crawler.signals.send_catch_log(feeds_closed, reason=reason)
        await crawler.signals.send_catch_log_async(run_ending, reason=reason)
        if crawler.engine.start_time is None:  # an engine that has not started sends no `engine_stopped`
            self._announce()
        else:
            crawler.signals.connect(self._announce, signals.engine_stopped)  # so late, it comes last

    def _announce(self) -> None:
        failed = bool(self._crawler.stats.get_value("finish_reason_error"))
        self._crawler.signals.send_catch_log(run_ended, failed=failed)
