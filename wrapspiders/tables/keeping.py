"""The extension that keeps a crawl's items in the table that WRAP_TABLE names.

It is no item pipeline, because a pipeline is not told which page an item came from.
"""

from __future__ import annotations

import logging
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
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
from wrapspiders.cluster.sharing import save_work, shared_crawl
from wrapspiders.output.ending import LastCall
from wrapspiders.safety.sites import is_web_url
from wrapspiders.safety.text import one_line
from wrapspiders.tables.coverage import FROM_CACHE, CoverageMiddleware, PartialItem
from wrapspiders.tables.types import field_types, parse_stored
from wrapspiders.watching.aborting import abort_crawl
from wrapspiders.watching.jobs import Job
from wrapspiders.watching.visits import visit_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

    from wrapspiders.store.history import Writer
    from wrapspiders.store.items import ItemTable
    from wrapspiders.store.rows import Row

logger = logging.getLogger(__name__)

_ROWS_PER_WRITE = 1_000
_SECONDS_BETWEEN_WRITES = 1
_CLOSING_SECONDS = 60  # how long the end of a crawl waits for others to let go of the table
_REVALIDATED = "_wrap_revalidated"


def wants_only_changes(settings: BaseSettings) -> bool:
    try:
        return settings.getbool("WRAP_ONLY_CHANGES")
    except ValueError:
        return True  # and the keeper refuses it


class TableKeeper:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, settings = crawler, crawler.settings
        self._key = _fields_in(settings, "WRAP_TABLE_KEY")
        self._columns: list[str] = list(getattr(crawler.spider, "columns", ()))
        self._has_facts = getattr(crawler.spider, "yields_facts", False)
        if self._has_facts and not self._key:
            self._key = [column for column in self._columns if column not in ("confidence", "sources")]
        self._job = Job(crawler)
        # The second is all that tells of an earlier run if the spider uses no wrapper.
        self._is_resumed = self._job.is_resumed or bool(
            settings["JOBDIR"] and Path(settings["JOBDIR"], "requests.queue").exists()
        )
        self._only_changes = wants_only_changes(settings) and not self._job.is_trial
        self.table: ItemTable | None = None
        self._rows: list[Row] = []
        self._is_running = self._has_failed = False
        self._deadline: float | None = None
        self._timer = create_looping_call(self._write_or_abort)
        crawler.signals.connect(self._open, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        if not (settings["WRAP_TABLE"] or wants_only_changes(settings)):
            raise NotConfigured
        return cls(crawler)

    def add(self, item: Any, response: object) -> None:
        row = self._row(item, response)
        if self._key and not row.has_key:
            self._crawler.stats.inc_value("wrap/table/keyless")
        if self._gaps and not row.fresh:
            self._gaps.doubt = FROM_CACHE
        elif self._gaps and not row.has_key and row.page:
            self._gaps.keyless.add(row.page)
        self._rows.append(replace(row, has_key=False) if isinstance(item, PartialItem) else row)
        if len(self._rows) >= _ROWS_PER_WRITE:
            self._write_or_abort()

    def end_run(self, reason: str, error: bool) -> ItemTable | None:
        """Write the last rows, and mark what is gone. Returns the table, unless another worker goes on."""
        from wrapspiders.store.removing import Coverage

        self._write_or_abort()
        if not (self.table and self._is_running):
            return None
        self._is_running, stats = False, self._crawler.stats
        doubt = self._doubt(self.table)
        coverage = (
            self._gaps.coverage(reason, error, self.table.store)
            if self._gaps and not doubt
            else Coverage(doubt)
        )
        is_last, doubt = self.table.end(coverage)
        for kind, number in self.table.history.counts(self.table.writer.run).items():
            stats.set_value(f"wrap/table/{kind}", number)
        if doubt:
            stats.set_value("wrap/table/doubt", one_line(doubt))
        return self.table if is_last or not self._job.is_shared else None

    def _open(self) -> None:
        from wrapspiders.store.database import Store
        from wrapspiders.store.items import ItemTable

        crawler = self._crawler
        self._gaps = crawler.get_downloader_middleware(CoverageMiddleware)
        try:
            self._check_settings()
            store, name = Store.from_settings(crawler.settings), str(crawler.settings["WRAP_TABLE"])
            self.table = ItemTable(store, name, self._writer(store.project), partial(parse_stored, crawler))
            if self._key and not self._job.is_trial:
                self.table.begin(self._is_resumed)
                self._is_running = True
        except WrapperError as error:
            abort_crawl(crawler, error)
            raise CloseSpider("wrapper_error", error=True) from None
        self._timer.start(_SECONDS_BETWEEN_WRITES, now=False)
        crawler.signals.connect(self._note_revalidation, signals.response_downloaded)
        if not self._only_changes:
            crawler.signals.connect(self.add, signals.item_scraped)
            crawler.signals.connect(self._note_dropped, signals.item_dropped)
        crawler.signals.connect(self._write_or_abort, save_work)
        crawler.signals.connect(self._await_backlog, signals.spider_idle)
        crawler.signals.connect(self._close, signals.spider_closed)

    def _check_settings(self) -> None:
        settings = self._crawler.settings
        for field in self._key:
            if self._columns and field not in self._columns:
                raise WrapperError(
                    f"WRAP_TABLE_KEY: no field {field!r}; there are {', '.join(self._columns)}"
                )
        if self._key == ["page"] and getattr(self._crawler.spider, "shares_pages", False):
            fields = ", ".join(column for column in self._columns if column != "page")
            raise WrapperError(f"the items of a list share their page, so choose a key among {fields}")
        try:
            if not settings.getbool("WRAP_ONLY_CHANGES"):
                return
        except ValueError:
            raise WrapperError("WRAP_ONLY_CHANGES takes True or False") from None
        if self._has_facts or not isinstance(self._crawler.engine.scraper.itemproc, LastCall):
            raise WrapperError("WRAP_ONLY_CHANGES is neither for facts nor for an ITEM_PROCESSOR of your own")
        if not (settings["WRAP_TABLE"] and self._key):
            raise WrapperError(
                "changes need a table and a key: --table NAME --key FIELD, or WRAP_TABLE and WRAP_TABLE_KEY"
            )

    def _writer(self, project: str) -> Writer:
        from wrapspiders.store.history import Writer

        spider = self._crawler.spider
        names = getattr(spider, "arguments", ()) if hasattr(spider, "whole_sites") else ()
        given = [getattr(spider, name, None) for name in names if name != "wrapper"]
        scope = sha256(repr([sorted(self._key), given]).encode()).hexdigest()[:8]
        job = f"{project}/{self._job.key} {scope}"
        writer = Writer(job, key=self._key, yields_changes=self._only_changes)
        writer.fields = [column for column in self._columns if column != "page"]
        writer.ignored = _fields_in(self._crawler.settings, "WRAP_TABLE_IGNORE")
        if worker := shared_crawl(self._crawler):
            writer.run = worker.prefix
        return writer

    def _doubt(self, table: ItemTable) -> str | None:
        """Why this kind of run cannot know what is gone, however well its pages came."""
        if self._has_facts or not self._gaps:
            return "the spider does not read whole sites"
        if self._is_resumed:
            return "it was resumed"
        if self._job.is_shared and (table.store.path or not shared_crawl(self._crawler)):
            return "a shared crawl can tell that only with WRAP_REDIS and a store in PostgreSQL"
        return "some rows could not be written" if table.has_backlog or self._has_failed else None

    def _note_revalidation(self, response: Response, request: Request) -> None:
        """The HTTP cache will put its copy in the place of a 304, and flag it like any other."""
        if response.status == 304:
            request.meta[_REVALIDATED] = request.url

    def _note_dropped(self, item: Any, response: object) -> None:
        """What a pipeline drops is on the site all the same."""
        if self._gaps:
            row = self._row(item, response)
            self._gaps.dropped.add(row.key)
            self._gaps.keyless.update([row.page] if row.page and not row.has_key else ())

    def _row(self, item: Any, response: object) -> Row:
        from wrapspiders.store.rows import Row

        fields = ItemAdapter(item).asdict()
        response = response if isinstance(response, Response) else None
        site, page = self._origin(fields, response)
        return Row.of(fields, self._key, site, page, fresh=response is None or _is_current(response))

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
        if self._has_failed or not (self.table and (rows or self.table.has_backlog)):
            return
        self.table.writer.types = field_types(self._crawler)  # a loader's wrapper may have come into use
        try:
            self.table.save(rows)
        except WrapperError as error:
            self._has_failed = True
            abort_crawl(self._crawler, error)
        else:
            self._crawler.stats.inc_value("wrap/table/rows", len(rows))

    def _await_backlog(self) -> None:
        self._write_or_abort()
        if self._has_failed or not (self.table and self.table.has_backlog):
            self._deadline = None
            return
        self._deadline = self._deadline or monotonic() + _CLOSING_SECONDS
        if monotonic() < self._deadline:
            raise DontCloseSpider

    def _close(self, reason: str, error: bool) -> None:
        assert self.table
        self._timer.stop()
        crawler, table = self._crawler, self.table
        with table.store:
            try:
                self.end_run(reason, error)
            except WrapperError as failure:
                abort_crawl(crawler, failure)
        if table.has_backlog:
            message = (
                f"another transaction keeps the table {table.name} locked;"
                " its new rows are safe in the store, and the next crawl into it will add them"
            )
            abort_crawl(crawler, WrapperError(message))
        extra = {"spider": crawler.spider}
        if keyless := crawler.stats.get_value("wrap/table/keyless"):
            message = "Items that lack %s, and are kept by their page and content instead: %d"
            logger.warning(message, " or ".join(self._key), keyless, extra=extra)
        if table.conflicts and not self._has_facts:
            crawler.stats.set_value("wrap/table/conflicts", table.conflicts)
            message = "Items that have the %s of another, but other values, and so share its row: %d"
            logger.warning(message, " and ".join(self._key), table.conflicts, extra=extra)


def _fields_in(settings: BaseSettings, name: str) -> list[str]:
    return [field.strip() for field in settings.getlist(name) if field.strip()]


def _is_current(response: Response) -> bool:
    """Whether the site gave this page, or confirmed the cached copy of it."""
    # A page that was held back and replayed is flagged as cached too, so the flags cannot tell.
    visit = visit_of(response)
    return not (visit and visit.progress.cached) or response.meta.get(_REVALIDATED) == response.url
