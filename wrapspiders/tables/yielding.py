"""With WRAP_ONLY_CHANGES, a crawl's items go to its table, and pipelines and feeds get only what changed.

The changes are yielded as the crawl ends, when each is final. They stay due until the feeds are stored.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from scrapy import signals
from scrapy.exceptions import NotConfigured
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from wrappers.errors import WrapperError
from wrapspiders.output.ending import last_call, run_ended
from wrapspiders.tables.keeping import TableKeeper
from wrapspiders.watching.aborting import abort_crawl
from wrapspiders.watching.jobs import Job

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response


class ChangesMiddleware(BaseSpiderMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._ending: tuple[str, bool] | None = None
        self._yielded: list[int] = []
        crawler.signals.connect(self._listen_for_the_reason, signals.spider_opened)
        crawler.signals.connect(self._yield_changes, last_call)
        crawler.signals.connect(self._note_item_error, signals.item_error)
        crawler.signals.connect(self._mark_yielded, run_ended)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if Job(crawler).is_trial:
            raise NotConfigured
        return cls(crawler)

    @property
    def _keeper(self) -> TableKeeper:
        keeper = self.crawler.get_extension(TableKeeper)
        assert keeper
        return keeper

    def get_processed_item(self, item: Any, response: Response | None) -> None:
        self._keeper.add(item, response)

    def _listen_for_the_reason(self) -> None:
        """Scrapy says why a spider closes only when its pipelines are closed, too late for removed items."""
        engine = self.crawler.engine
        close = engine.close_spider_async

        async def note_and_close(*, reason: str = "cancelled", error: bool = False, **options: Any) -> None:
            self._ending = self._ending or (reason, error)
            await close(reason=reason, error=error, **options)

        engine.close_spider_async = note_and_close  # type: ignore[method-assign]

    async def _yield_changes(self) -> None:
        try:
            if table := self._keeper.end_run(*self._ending or ("cancelled", True)):
                for change in table.history.due_to(table.writer.job):
                    self._yielded.append(change.id)
                    await self.crawler.engine.scraper.start_itemproc_async(change.as_item(), response=None)
        except WrapperError as error:
            abort_crawl(self.crawler, error)

    def _note_item_error(self) -> None:
        del self._yielded[-1:]

    def _mark_yielded(self) -> None:
        outputs, table = getattr(self.crawler.spider, "outputs", None), self._keeper.table
        is_unstored = any(
            name.startswith("feedexport/failed_count") for name in self.crawler.stats.get_stats()
        )
        is_unstored |= bool(outputs and (outputs.has_failed or outputs.remarks))
        if table and self._yielded and not is_unstored:
            with suppress(WrapperError), table.store:  # at worst they are yielded twice
                table.history.mark_yielded(self._yielded)
