"""The spider that grows a relation from seed tuples.

Every worker stores the pages that it fetches. One of them, the leader, learns from the store and makes the
requests; on one machine it is the only one.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response, TextResponse
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.asyncio import is_asyncio_available
from scrapy.utils.reactor import is_reactor_installed

from wrappers.errors import LimitError, WrapperError
from wrappers.pages import Page, as_page
from wrapspiders.addon import Addon
from wrapspiders.cluster.sharing import save_work, shared_crawl
from wrapspiders.crawling.base import SafeSpider, whole_number
from wrapspiders.crawling.links import LinkFinder
from wrapspiders.output.ending import LastCall, last_call
from wrapspiders.safety.refusals import Refused
from wrapspiders.safety.text import one_line
from wrapspiders.snowball.frontier import Frontier
from wrapspiders.snowball.given import Arguments
from wrapspiders.store.visits import Visit

if TYPE_CHECKING:
    from twisted.python.failure import Failure

    from wrappers.growing import Relation, Task
    from wrapspiders.snowball.report import Report
    from wrapspiders.snowball.steering import Steering

_TICK_SECONDS = 0.03
_REQUESTS_IN_HAND = 3  # for each request that the workers can download at once
_ASYNCIO_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
_GONE = (404, 410)


class SnowballSpider(Arguments, SafeSpider):
    """A subclass may give any argument as a class attribute."""

    name = "snowball"
    yields_facts = True  # which a table keeps by their values, and under no site
    arguments = (
        *("seeds", "start_urls", "search", "key", "min_confidence", "max_pages"),
        *("negatives", "valid", "patterns", "save_patterns", "model"),
    )

    _steering: Steering | None = None
    _report: Report | None = None

    @classmethod
    def add_defaults(cls, settings: BaseSettings) -> None:
        super().add_defaults(settings)
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 500)
        settings.set("ITEM_PROCESSOR", LastCall, "cmdline")
        settings.set("SCHEDULER_MEMORY_QUEUE", "scrapy.squeues.FifoMemoryQueue", "addon")
        settings.set("WRAP_STORE_PAGES", False, "cmdline")  # it stores them by itself

    def prepare(self) -> None:
        from wrapspiders.snowball.arguments import read_task
        from wrapspiders.store.database import Store
        from wrapspiders.store.snowball import SnowballRuns

        _check_reactor(self.settings)
        self._task: Task = read_task(self)
        self.columns = (*self._task.columns, "confidence", "sources")
        self._budget = whole_number("max_pages", self.max_pages, least=1) or 0
        self.start_urls = self.own_urls(self.start_urls)
        if self.search:
            if "{query}" not in self.search:
                raise WrapperError("search must be a URL that holds {query}")
            self.search = self.own_sites.add(self.search)
        elif not self.start_urls:
            raise WrapperError("say where to look with -a start_urls=URL or -a search='URL?q={query}'")
        self._store = Store.from_settings(self.settings)
        self._runs = SnowballRuns(self._store)
        self._frontier = Frontier(
            self.start_urls, self.search, self.settings.getint("WRAP_MAX_PAGES_PER_SITE")
        )
        self._links, self._results = LinkFinder(), LinkFinder()
        self._unsaved: dict[int, list[tuple[Visit, Page | None]]] = {}
        self._failure = ""
        self._is_closing = self._is_complete = False
        self.crawler.signals.connect(self._open, signals.spider_opened)
        self.crawler.signals.connect(self._stay_open, signals.spider_idle)
        self.crawler.signals.connect(self._save, save_work)
        self.crawler.signals.connect(self.hand_in_facts, last_call)
        self.crawler.signals.connect(self._release, signals.engine_stopped)

    async def start(self) -> AsyncIterator[Any]:
        """The leader makes all the requests, the first ones too."""
        return
        yield

    def parse(self, response: Response, run: int, url: str, is_search: bool) -> None:
        try:
            page = as_page(response) if isinstance(response, TextResponse) else None
        except LimitError:
            self.crawler.stats.inc_value("wrap/lost/oversized")
            page = None
        if is_search:
            # A link that is waiting already moves up if a search finds it, so no link is old here.
            links = list(dict.fromkeys(self._results.new_links(page, remember=False))) if page else []
            self._note(run, Visit(url, "search", links))
        else:
            self._note(run, Visit(url, "page", list(self._links.new_links(page)) if page else []), page)

    def failed(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        run, url, error = request.cb_kwargs["run"], request.cb_kwargs["url"], failure.value
        status = error.response.status if isinstance(error, HttpError) else None
        message = one_line(f"cannot fetch {url}: {f'HTTP status {status}' if status else error}")
        if url in self.start_urls or request.cb_kwargs["is_search"]:
            if not self._failure:
                self.logger.warning("%s", message)
            self._failure = message
        if status in _GONE:
            self._note(run, Visit(url, "page", []))
        elif not isinstance(error, Refused):
            self.crawler.stats.inc_value("wrap/lost/failed")
            self.note_incomplete("some pages could not be fetched")
            self._note(run, Visit(url, "failed", []))
        else:
            self._note(run, Visit(url, "refused", []))

    async def hand_in_facts(self) -> None:
        """Called as the crawl ends, for whatever reason: only now is each confidence final."""
        if self.refusal:
            return
        self._is_closing = True
        shared = shared_crawl(self.crawler)
        try:
            self._save()
            # If this worker alone was stopped, another one takes the lead and hands in the facts.
            is_leaving = shared and shared.view.workers > 1 and not self.crawler.crawling
            if self._steering and not is_leaving and not self._has_failed and self._still_leads():
                relation = await self._steering.conclude()
                if self._still_leads() and await self._deliver(relation):
                    self._sum_up(relation)
        except (WrapperError, OSError) as error:
            self._fail(f"{error}; {self._failure}" if self._failure else str(error))

    def _still_leads(self) -> bool:
        """Ask Redis anew: a leader that has stalled may have been replaced since it last looked."""
        if not (shared := shared_crawl(self.crawler)):
            return True
        shared.beat()
        self._is_complete &= (leads := shared.is_connected and shared.view.leads)
        return leads

    @property
    def _has_failed(self) -> bool:
        return bool(self.crawler.stats.get_value("wrap/snowball/error"))

    def _open(self) -> None:
        self._ticking = asyncio.create_task(self._tick_until_done())

    async def _tick_until_done(self) -> None:
        ending: str | None = None
        while not ending:
            await asyncio.sleep(_TICK_SECONDS)
            if self._is_closing:
                return
            try:
                self._save()
                ending = self._lead()
            except Exception as error:  # or the crawl would wait for ever
                self._fail(str(error), error if not isinstance(error, WrapperError) else None)
                ending = "wrapper_error"
        self._is_complete = not self._has_failed
        if ending == "max_pages":
            self.note_incomplete(f"it has reached max_pages={self._budget}")
        if self._frontier.is_capped:
            self.note_incomplete("a site has more pages than WRAP_MAX_PAGES_PER_SITE allows")
        reason = "finished" if ending == "converged" else ending
        self.crawler.stats.set_value("wrap/snowball/ending", ending)
        await self.crawler.engine.close_spider_async(reason=reason, error=self._has_failed)

    def _lead(self) -> str | None:
        shared = shared_crawl(self.crawler)
        if (shared and not shared.leads) or not self.crawler.engine.running:
            return None
        if not (self._steering and self._report):
            from wrapspiders.snowball.report import Report
            from wrapspiders.snowball.steering import Steering

            self._report = Report(self.crawler, self._store, self._task.columns)
            run = self._runs.begin(self._describe_task())
            self._steering = Steering(
                self._task, self._runs, run, self._frontier, self._budget, self.crawler.stats
            )
        self._report.beat()
        at_once = (self.settings.getint("CONCURRENT_REQUESTS") or 16) * (shared.view.workers if shared else 1)
        ending = self._steering.advance(self._fetch, _REQUESTS_IN_HAND * at_once)
        return ending if ending and self._still_leads() else None

    def _describe_task(self) -> str:
        """What two runs must share for one to resume the other."""
        task = self._task
        content = (
            task.columns,
            sorted(task.seeds),
            sorted(task.negatives),
            task.keys,
            task.valid,
            task.patterns,
        )
        return json.dumps([*content, self.start_urls, self.search, self._budget, self.model], default=repr)

    def _fetch(self, url: str) -> None:
        assert self._steering
        details = {"run": self._steering.run, "url": url, "is_search": self._frontier.is_search(url)}
        self.crawler.engine.crawl(
            Request(url, self.parse, errback=self.failed, cb_kwargs=details, dont_filter=True)
        )

    def _note(self, run: int, visit: Visit, page: Page | None = None) -> None:
        self._unsaved.setdefault(run, []).append((visit, page))

    def _save(self) -> None:
        for run in list(self._unsaved):
            self._runs.save(run, self._unsaved[run])
            del self._unsaved[run]

    def _stay_open(self) -> None:
        shared = shared_crawl(self.crawler)
        if shared and not shared.leads:
            return
        if self._steering and not self._unsaved:
            self._steering.forget_requests()
        raise DontCloseSpider

    async def _deliver(self, relation: Relation) -> bool:
        """False if the lead was lost midway. Each fact is claimed first, so the next leader goes on there."""
        from wrappers.growing import row_of

        shared, held = shared_crawl(self.crawler), 0
        for fact in relation.facts:
            claim = shared.claim(repr(row_of(tuple(fact.values.values())))) if shared else "granted"
            if claim == "replaced":
                self._is_complete = False
                return False
            if claim == "granted":
                item = {**fact.values, "confidence": fact.confidence, "sources": fact.sources}
                await self.crawler.engine.scraper.start_itemproc_async(item, response=None)
            held += claim == "held"
        if held:
            self.note_incomplete(f"{held:,} facts are with a stalled worker, which writes them when it wakes")
        return True

    def _sum_up(self, relation: Relation) -> None:
        keys = ", ".join(relation.keys) or "none"
        self.logger.info(
            "%d facts from %d patterns; key: %s", len(relation.facts), len(relation.patterns), keys
        )
        stats = {"facts": len(relation.facts), "patterns": len(relation.patterns), "key": keys}
        if relation.advice:
            stats["advice"] = f"Nothing new was found: {relation.advice}"
            self.logger.warning("%s", stats["advice"])
        for name, value in stats.items():
            self.crawler.stats.set_value(f"wrap/snowball/{name}", value)
        if self.save_patterns:
            relation.save_patterns(self.save_patterns)

    def _fail(self, message: str, cause: Exception | None = None) -> None:
        self.logger.error("%s", one_line(message), exc_info=cause)
        self.crawler.stats.set_value("wrap/snowball/error", one_line(message))

    def _release(self) -> None:
        """Only now are the feeds written, so only now is the run over."""
        with self._store:
            if self._has_failed:
                self.crawler.stats.set_value("finish_reason_error", True)
            if self._steering and self._is_complete:
                self._runs.finish(self._steering.run)
            if self._report:
                with suppress(WrapperError):  # a store that fails has had its line
                    self._report.close(has_lost=bool(self.losses))


def _check_reactor(settings: BaseSettings) -> None:
    """The crawl is led by an asyncio task, which another reactor would never run."""
    has_reactor = settings.getbool("TWISTED_REACTOR_ENABLED")
    is_named = settings["TWISTED_REACTOR"] == _ASYNCIO_REACTOR or not has_reactor
    if not (is_asyncio_available() if is_reactor_installed() else is_named):
        raise WrapperError(f"snowball needs Scrapy's default reactor, {_ASYNCIO_REACTOR}")
