"""The spider that crawls a site and yields the records of the pages that fit a wrapper."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.http import Response, TextResponse
from scrapy.settings import BaseSettings

from wrappers.errors import LimitError, WrapperError
from wrappers.examples import Record
from wrappers.pages import as_page
from wrappers.urls import origin_of, site_of
from wrapspiders.addon import Addon
from wrapspiders.crawling.base import OWN_SCHEDULER, SafeSpider, listed, whole_number
from wrapspiders.crawling.following import Follower
from wrapspiders.crawling.harvest import Harvest
from wrapspiders.crawling.links import page_url
from wrapspiders.crawling.losses import Losses
from wrapspiders.crawling.plan import Plan
from wrapspiders.crawling.pruning import Pruner, PruningMiddleware
from wrapspiders.crawling.scope import Scope, compiled
from wrapspiders.crawling.sitemaps import SITEMAP_ADDRESS, SITEMAP_BYTES, read_sitemap
from wrapspiders.crawling.source import ITEM_PRIORITY, Source
from wrapspiders.crawling.trails import trail_of
from wrapspiders.output.jobdir import keep_for_rerun
from wrapspiders.registry import Reference, Registry
from wrapspiders.safety.refusals import OverBudget
from wrapspiders.tables.coverage import PartialItem
from wrapspiders.watching.middleware import middleware_of
from wrapspiders.watching.visits import PLACE, SITEMAP, START

if TYPE_CHECKING:
    from twisted.python.failure import Failure


# The site that a start URL redirected to. Requests carry it to other workers and into a resumed crawl.
_MOVED_TO = "_wrap_site"


class WrapperSpider(SafeSpider):
    """A subclass may give any argument as a class attribute."""

    name = "wrapper"
    arguments = (
        *("wrapper", "start_urls", "sitemap_urls", "allow", "deny", "allowed_domains"),
        *("max_depth", "max_pages", "merge", "unique", "extract", "repeats", "follow", "apply"),
    )
    keeps_cookies = True
    caps_own_sites = False

    wrapper: Reference | Sequence[Reference] = ()
    sitemap_urls: str | Sequence[str] = ()
    allow: str | None = None
    deny: str | None = None
    max_depth: int | str | None = None
    max_pages: int | str | None = None
    merge: str | None = None
    unique: str | Sequence[str] = ()
    extract: str | None = None
    repeats = "drop"
    follow = "useful"
    apply = "anywhere"
    pruner: Pruner | None = None

    @classmethod
    def add_defaults(cls, settings: BaseSettings) -> None:
        super().add_defaults(settings)
        settings.set("SCHEDULER", OWN_SCHEDULER, "addon")
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 500)
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", PruningMiddleware, 40)

    def prepare(self) -> None:
        registry = Registry.from_settings(self.settings)
        self._plan = Plan(registry, listed(self.wrapper), self.merge, listed(self.unique))
        self.columns = self._plan.columns
        self._read_urls()
        self.page_budget = whole_number("max_pages", self.max_pages, least=1)
        self._depth_limit = whole_number("max_depth", self.max_depth, least=0)
        if self._depth_limit is None:
            self._depth_limit = self.settings.getint("DEPTH_LIMIT") or None
        # Scrapy's own limit would drop a record together with the request for its detail page.
        self.settings.set("DEPTH_LIMIT", 0, "cmdline")
        self._extracted = compiled("extract", self.extract)
        # As attributes of this spider, they count among the arguments by which runs are compared.
        self.repeats = _choice("repeats", self.repeats, "drop", "keep")
        self.follow = _choice("follow", self.follow, "useful", "all")
        self.apply = _choice("apply", self.apply, "anywhere", "own")
        if self.apply == "own":
            self._plan.keep_apart()
        self._moved_to: set[str] = set()
        self._has_started = False
        self.crawler.signals.connect(self._let_redirect_return, signals.request_scheduled)
        self.crawler.signals.connect(self._set_up, signals.spider_opened)

    @property
    def whole_sites(self) -> set[str]:
        """The sites that are crawled from their home page, with no page left out by a pattern."""
        homes = {site_of(url) for url in self.start_urls if url.rstrip("/") == origin_of(url)}
        return set() if self.allow or self.deny or self.extract else homes

    @property
    def shares_pages(self) -> bool:
        """Whether several items have one `page`."""
        return self._plan.has_lists and not self.merge and self.columns.count("page") == 1

    def _set_up(self) -> None:
        """Before the first request, which in a resumed or shared crawl may come before `start` has run."""
        watcher = middleware_of(self.crawler)
        try:
            monitors = {name: watcher.monitor(reference) for name, reference in self._plan.references.items()}
        except WrapperError as error:
            watcher.abort(error)
            return
        self._monitors = list(monitors.values())
        for monitor in self._monitors:
            monitor.fails_alone = self.apply == "own"
        self._harvest = Harvest(self.crawler, self._plan, monitors, keeps_repeats=self.repeats == "keep")
        self.pruner = self._pruner = Pruner(self.crawler, self._monitors[0].addresses, self.follow != "all")
        self._lost = Losses(self, self._plan, self._monitors, self._pruner)
        self._follower = Follower(self._plan, self._scope, self._pruner, self._lost.lists)
        self.crawler.signals.connect(self._note_dropped, signals.request_dropped)
        self.crawler.signals.connect(self._pruner.close, signals.spider_closed)
        watcher.before_judging(self._finish)

    async def start(self) -> AsyncIterator[Any]:
        if not self.pruner:
            return
        # These go through the duplicates filter, so that a resumed crawl does not yield their items again.
        for url in self.sitemap_urls:
            yield self._sitemap_request(url)
        for url in self.start_urls:
            yield Request(url, errback=self.failed, meta={PLACE: START})

    def parse(self, response: Response) -> Iterator[Record | Request]:
        request, trail = response.request, trail_of(response.request)
        assert request
        if not self._is_in_scope(response):
            self._lost.note_diversion(request)
            return
        if self._harvest.has_given_up(response.url):
            return
        if not isinstance(response, TextResponse):
            self._pruner.note_fetched(trail, is_page=False)
            return
        try:
            page = as_page(response)
        except LimitError as error:
            self._lost.note_failure(request, error)
            return
        source, merging = Source(response, page), set[str]()
        is_wanted = not self._extracted or self._extracted.search(response.url)
        for name, record, url in self._harvest.new_records(source) if is_wanted else ():
            if link := self._detail_link(response, record):
                merging.add(link)
                yield self._detail_request(response, link, name, record)
            else:
                yield from self._harvest.item(name, record, url)
        self._note_yield(source)
        yield from self._follow_links(source, merging)

    def parse_detail(self, response: Response, name: str, record: Record, url: str) -> Iterator[Record]:
        """Join a linked page's values to the record that was found at `url`."""
        found = self._harvest.details(response) if self._is_in_scope(response) else []
        for detail_name, detail in found:
            yield from self._harvest.item(detail_name, {**record, **detail}, response.url, url)
        if not found:
            yield from self._unmerged(name, record, url)

    def parse_sitemap(self, response: Response) -> Iterator[Request]:
        self._note_arrival(response)
        try:
            for address, is_sitemap in read_sitemap(response.url, response.body):
                if not (url := page_url(response.url, address)):
                    continue
                if is_sitemap:  # which may well live on another host
                    yield self._sitemap_request(url)
                elif self._scope.follows(url):
                    meta = {PLACE: SITEMAP, "depth_reset": True}
                    yield self._request(
                        response, url, meta=meta, priority=ITEM_PRIORITY * self._plan.claims(url)
                    )
                elif not self._scope.has_site_of(url):
                    self.note_incomplete("a sitemap lists pages of a site that is not in allowed_domains")
        except WrapperError as error:
            self._lost.note_cut(f"cannot read the sitemap {response.url}: {error}")

    def failed(self, failure: Failure) -> Iterator[Record]:
        request: Request = failure.request  # type: ignore[attr-defined]
        error = failure.value
        assert error
        is_lost = self._lost.note_failure(request, error)
        if request.cb_kwargs and not isinstance(error, OverBudget):
            yield from self._unmerged(**request.cb_kwargs)
        elif is_lost or isinstance(error, OverBudget):
            keep_for_rerun(self.crawler, request)

    def _read_urls(self) -> None:
        urls = self.own_urls(self.start_urls)
        self.sitemap_urls = [*self.own_urls(self.sitemap_urls), *filter(SITEMAP_ADDRESS.search, urls)]
        self.start_urls = [url for url in urls if url not in self.sitemap_urls]
        if not (self.start_urls or self.sitemap_urls):
            raise WrapperError("say where to start with -a start_urls=URL or -a sitemap_urls=URL")
        domains = listed(getattr(self, "allowed_domains", ()))
        self._scope = Scope(self.own_sites, domains, self.allow, self.deny)
        self.allowed_domains = ()  # the scope does the offsite middleware's work, and knows ports

    def _is_in_scope(self, response: Response) -> bool:
        self._note_arrival(response)
        return self._scope.has_site_of(response.url)

    def _note_arrival(self, response: Response) -> None:
        self._has_started = True
        site = response.meta.get(_MOVED_TO)
        if response.meta.get("is_start_request") and not self._scope.has_site_of(response.url):
            site = site_of(response.url)
        if site:
            self.own_sites.sites.add(site)
            self._moved_to.add(site)

    def _note_yield(self, source: Source) -> None:
        has_records = source.is_item or bool(source.listed)
        if "replayed" not in source.response.flags:
            self._pruner.note_fetched(source.trail, is_page=source.links.is_html or has_records)
        if has_records:
            self._lost.note_records(source.url)
        if source.has_new:
            self._pruner.note_new_item(source.response)

    def _follow_links(self, source: Source, merging: set[str]) -> Iterator[Request]:
        response = source.response
        is_deepest = self._depth_limit is not None and response.meta.get("depth", 0) >= self._depth_limit
        for link in self._follower.links(source, remember=not is_deepest):
            if link.url in merging:
                continue
            if is_deepest:
                self.note_incomplete(f"links beyond depth {self._depth_limit} were not followed")
                break
            meta = {PLACE: link.place, **link.trail.as_meta()}
            yield self._request(response, link.url, meta=meta, priority=link.priority)

    def _sitemap_request(self, url: str) -> Request:
        meta = {PLACE: START, "download_maxsize": SITEMAP_BYTES, "download_warnsize": 0}
        return Request(url, self.parse_sitemap, errback=self.failed, meta=meta)

    def _detail_link(self, response: Response, record: Record) -> str | None:
        href = record.get(self.merge) if self.merge else None
        url = page_url(response.url, href) if isinstance(href, str) else None
        return url if url and self._scope.has_site_of(url) else None

    def _detail_request(self, response: Response, url: str, name: str, record: Record) -> Request:
        request = self._request(response, url, callback=self.parse_detail, priority=ITEM_PRIORITY + 1)
        request.dont_filter = True  # two records may link to one page
        request.meta.update({"wrapper": self._plan.details, PLACE: "merged"})
        request.cb_kwargs.update(name=name, record=record, url=response.url)
        return request

    def _unmerged(self, name: str, record: Record, url: str) -> Iterator[Record]:
        self.crawler.stats.inc_value("wrap/unmerged")
        self.note_incomplete("some items lack the values of their detail page")
        yield from map(PartialItem, self._harvest.item(name, record, url))

    def _request(self, response: Response, url: str, **options: Any) -> Request:
        encoding = response.encoding if isinstance(response, TextResponse) else "utf-8"
        try:
            request = Request(url, errback=self.failed, encoding=encoding, **options)
        except UnicodeEncodeError:  # an entity in the query stands for a character that the encoding lacks
            request = Request(url, errback=self.failed, **options)
        if self._moved_to and site_of(url) in self._moved_to:
            request.meta[_MOVED_TO] = site_of(url)
        return request

    def _note_dropped(self, request: Request) -> None:
        if "redirect_urls" in request.meta:
            self._lost.note_diversion(request)

    def _let_redirect_return(self, request: Request) -> None:
        """A site may set a cookie and send the visitor back to the same address."""
        if request.url in request.meta.get("redirect_urls", ()):
            request.dont_filter = True

    def _finish(self) -> None:
        """The queue is empty, and no page is held."""
        if self._lost.start_failure and not self._has_started:
            self.logger.error("The crawl could not start: %s", self._lost.start_failure)
            raise CloseSpider("start_failed", error=True)
        if self.crawler.stats.get_value("wrap/refused/max_pages"):
            raise CloseSpider("max_pages")
        if self._pruner.reconsider():
            raise DontCloseSpider
        self._lost.settle()


def _choice(argument: str, given: object, *choices: str) -> str:
    if (choice := str(given).strip().lower()) not in choices:
        raise WrapperError(f"{argument}={given} is neither {' nor '.join(choices)}")
    return choice
