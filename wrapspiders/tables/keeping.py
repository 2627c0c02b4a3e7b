"""The extension that keeps a crawl's items in the table that WRAP_TABLE names.

It is no item pipeline, because a pipeline is not told which page an item came from.
"""

from __future__ import annotations

import logging
from time import monotonic
from typing import TYPE_CHECKING, Any, Self

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.exceptions import CloseSpider, DontCloseSpider, NotConfigured
from scrapy.http import Response
from scrapy.utils.asyncio import create_looping_call

from wrappers.errors import WrapperError
from wrappers.pages import without_credentials
from wrappers.urls import site_of
from wrapspiders.cluster.sharing import save_work
from wrapspiders.safety.sites import is_web_url
from wrapspiders.watching.aborting import abort_crawl
from wrapspiders.watching.visits import visit_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wrapspiders.store.items import ItemTable, Row

logger = logging.getLogger(__name__)

_ROWS_PER_WRITE = 1_000
_SECONDS_BETWEEN_WRITES = 1
_CLOSING_SECONDS = 60  # how long the end of a crawl waits for others to let go of the table
_REVALIDATED = "_wrap_revalidated"


class TableKeeper:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._key = [field.strip() for field in crawler.settings.getlist("WRAP_TABLE_KEY") if field.strip()]
        self._columns: list[str] = list(getattr(crawler.spider, "columns", ()))
        self._has_facts = getattr(crawler.spider, "yields_facts", False)
        if self._has_facts and not self._key:
            self._key = [column for column in self._columns if column not in ("confidence", "sources")]
        self._table: ItemTable | None = None
        self._rows: list[Row] = []
        self._deadline: float | None = None
        self._timer = create_looping_call(self._write_or_abort)
        crawler.signals.connect(self._open, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings["WRAP_TABLE"]:
            raise NotConfigured
        return cls(crawler)

    def _open(self) -> None:
        from wrapspiders.store.database import Store
        from wrapspiders.store.items import ItemTable

        crawler = self._crawler
        try:
            self._check_key()
            self._store = Store.from_settings(crawler.settings)
            self._table = ItemTable(self._store, str(crawler.settings["WRAP_TABLE"]))
        except WrapperError as error:
            abort_crawl(crawler, error)
            raise CloseSpider("wrapper_error", error=True) from None
        self._timer.start(_SECONDS_BETWEEN_WRITES, now=False)
        crawler.signals.connect(self._note_revalidation, signals.response_downloaded)
        crawler.signals.connect(self._add, signals.item_scraped)
        crawler.signals.connect(self._write_or_abort, save_work)
        crawler.signals.connect(self._await_backlog, signals.spider_idle)
        crawler.signals.connect(self._close, signals.spider_closed)

    def _check_key(self) -> None:
        for field in self._key:
            if self._columns and field not in self._columns:
                raise WrapperError(
                    f"WRAP_TABLE_KEY: no field {field!r}; there are {', '.join(self._columns)}"
                )

    def _note_revalidation(self, response: Response, request: Request) -> None:
        """The HTTP cache will put its copy in the place of a 304, and flag it like any other."""
        if response.status == 304:
            request.meta[_REVALIDATED] = request.url

    def _add(self, item: Any, response: object) -> None:
        from wrapspiders.store.items import Row

        fields = ItemAdapter(item).asdict()
        response = response if isinstance(response, Response) else None
        site, page = self._origin(fields, response)
        row = Row.of(fields, self._key, site, page, fresh=response is None or _is_current(response))
        if self._key and not row.has_key:
            self._crawler.stats.inc_value("wrap/table/keyless")
        self._rows.append(row)
        if len(self._rows) >= _ROWS_PER_WRITE:
            self._write_or_abort()

    def _origin(self, fields: dict[str, Any], response: Response | None) -> tuple[str | None, str | None]:
        """The item's site and page. A field that only names the page is taken out of the item."""
        if self._has_facts:  # many sites state one fact
            return None, next(iter(fields.get("sources", ())), None)
        page = without_credentials(response.url) if response else None
        if isinstance(named := fields.get("page"), str) and is_web_url(named):
            page = without_credentials(fields.pop("page"))
        return page and site_of(page), page

    def _write_or_abort(self) -> None:
        rows, self._rows = self._rows, []
        if not (self._table and (rows or self._table.has_backlog)):
            return
        try:
            self._table.save(rows, [column for column in self._columns if column != "page"])
        except WrapperError as error:
            self._table = None
            abort_crawl(self._crawler, error)
        else:
            self._crawler.stats.inc_value("wrap/table/rows", len(rows))

    def _await_backlog(self) -> None:
        self._write_or_abort()
        if not (self._table and self._table.has_backlog):
            self._deadline = None
            return
        self._deadline = self._deadline or monotonic() + _CLOSING_SECONDS
        if monotonic() < self._deadline:
            raise DontCloseSpider

    def _close(self) -> None:
        self._timer.stop()
        self._write_or_abort()
        if self._table and self._table.has_backlog:
            message = (
                f"another transaction keeps the table {self._table.name} locked;"
                " its new rows are safe in the store, and the next crawl into it will add them"
            )
            abort_crawl(self._crawler, WrapperError(message))
        self._store.close()
        if keyless := self._crawler.stats.get_value("wrap/table/keyless"):
            message = "Items that lack %s, and are kept by their page and content instead: %d"
            logger.warning(message, " or ".join(self._key), keyless, extra={"spider": self._crawler.spider})


def _is_current(response: Response) -> bool:
    """Whether the site gave this page, or confirmed the cached copy of it."""
    # A page that was held back and replayed is flagged as cached too, so the flags cannot tell.
    visit = visit_of(response)
    return not (visit and visit.progress.cached) or response.meta.get(_REVALIDATED) == response.url
