"""The extension that stores the pages of any crawl, when `WRAP_STORE_PAGES` asks for it."""

import logging
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response, TextResponse

from wrappers.errors import LimitError, WrapperError
from wrappers.pages import Page, as_page
from wrapspiders.cluster.sharing import save_work

logger = logging.getLogger(__name__)

_BATCH = 50


class PageKeeper:
    def __init__(self, crawler: Crawler) -> None:
        from wrapspiders.store.database import Store

        self._stats = crawler.stats
        self._store = Store.from_settings(crawler.settings)
        self._unsaved: list[Page] = []
        crawler.signals.connect(self._keep, signals.response_received)
        crawler.signals.connect(self._save, save_work)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("WRAP_STORE_PAGES"):
            raise NotConfigured
        return cls(crawler)

    def _keep(self, response: Response, request: Request) -> None:
        if (
            response.status == 200
            and isinstance(response, TextResponse)
            and not request.meta.get("is_robotstxt_request")
        ):
            try:
                self._unsaved.append(as_page(response))
            except LimitError:
                self._stats.inc_value("wrap/pages/lost")
        if len(self._unsaved) >= _BATCH:
            self._save()

    def _save(self) -> None:
        from wrapspiders.store.pages import LOCK, NO_RUN, StoredPages

        batch, self._unsaved = self._unsaved, []
        if not batch:
            return
        try:
            pages = StoredPages(self._store)
            with self._store.write(LOCK) as connection:
                pages.add(connection, NO_RUN, batch)
        except WrapperError as error:
            logger.error("%d pages were not stored: %s", len(batch), error)
            self._stats.inc_value("wrap/pages/lost", len(batch))
        else:
            self._stats.inc_value("wrap/pages/stored", len(batch))

    def _close(self) -> None:
        with self._store:
            self._save()
