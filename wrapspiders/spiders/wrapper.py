"""The spider that crawls a site and yields the records of the pages that fit a wrapper."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider, DownloadCancelledError, IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.spiders import SitemapSpider

from wrappers.errors import LimitError, WrapperError
from wrappers.examples import Record
from wrappers.pages import as_page
from wrappers.urls import site_of
from wrapspiders.addon import Addon
from wrapspiders.output.jobdir import firsts_of, keep_for_rerun
from wrapspiders.registry import Reference, Registry
from wrapspiders.safety.refusals import OverBudget
from wrapspiders.safety.text import one_line
from wrapspiders.spiders.base import OWN_SCHEDULER, SafeSpider, listed, whole_number
from wrapspiders.spiders.links import LinkFinder, page_url
from wrapspiders.spiders.plan import Plan
from wrapspiders.spiders.scope import Scope
from wrapspiders.watching.aborting import abort_crawl
from wrapspiders.watching.records import records_of, use_wrapper

if TYPE_CHECKING:
    from twisted.python.failure import Failure

_SITEMAP = re.compile(r"/robots\.txt$|sitemap[^/]*\.xml(?:\.gz)?$", re.IGNORECASE)
_GONE = (404, 410)
# Pages that end in an item go first, which keeps the frontier short and makes the most of `max_pages`.
_CLAIMED_PRIORITY, _MERGE_PRIORITY = 1, 2
# The site that a start URL redirected to. Requests carry it to other workers and into a resumed crawl.
_MOVED_TO = "_wrap_site"


class WrapperSpider(SafeSpider, SitemapSpider):
    """A subclass may give any argument as a class attribute."""

    name = "wrapper"
    arguments = (
        *("wrapper", "start_urls", "sitemap_urls", "allow", "deny", "allowed_domains"),
        *("max_depth", "max_pages", "merge", "unique"),
    )
    keeps_cookies = True
    caps_own_sites = False

    wrapper: Reference | Sequence[Reference] = ()
    allow: str | None = None
    deny: str | None = None
    max_depth: int | str | None = None
    max_pages: int | str | None = None
    merge: str | None = None
    unique: str | Sequence[str] = ()

    @classmethod
    def add_defaults(cls, settings: BaseSettings) -> None:
        super().add_defaults(settings)
        settings.set("SCHEDULER", OWN_SCHEDULER, "addon")
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 500)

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
        self._links = LinkFinder()
        self._moved_to: set[str] = set()
        self._has_started = False
        self._start_failure: str | None = None
        self.crawler.signals.connect(self._let_redirect_return, signals.request_scheduled)
        self.crawler.signals.connect(self._choose_finish_reason, signals.spider_idle)

    async def start(self) -> AsyncIterator[Any]:
        try:
            for reference in self._plan.references.values():
                use_wrapper(self.crawler, reference)
        except WrapperError as error:
            abort_crawl(self.crawler, error)
            return
        self._plan.worker = firsts_of(self.crawler)
        # These go through the duplicates filter, so that a resumed crawl does not yield their items again.
        for url in self.sitemap_urls:
            yield Request(url, self.parse_sitemap, errback=self.failed)
        for url in self.start_urls:
            yield Request(url, errback=self.failed)

    def parse(self, response: Response) -> Iterator[Record | Request]:
        if not self._is_in_scope(response):
            return
        merging: set[str] = set()
        for name, records in self._records(response, self._plan.entries):
            for record in () if self._plan.is_repeat(name, records, response.url) else records:
                if link := self._detail_link(response, record):
                    merging.add(link)
                    yield self._detail_request(response, link, name, record)
                else:
                    yield from self._plan.item(name, record, response.url)
        yield from self._follow_links(response, merging)

    def parse_detail(self, response: Response, name: str, record: Record, url: str) -> Iterator[Record]:
        """Join a linked page's values to the record that was found at `url`."""
        found = self._records(response, self._plan.details) if self._is_in_scope(response) else []
        for detail_name, details in found:
            for detail in details:
                yield from self._plan.item(detail_name, {**record, **detail}, response.url, url)
        if not found:
            yield from self._unmerged(name, record, url)

    def parse_sitemap(self, response: Response) -> Iterable[Request]:
        self._note_arrival(response)
        for request in self._parse_sitemap(response):
            url = request.url
            if request.callback == self._parse_sitemap:  # which may well live on another host
                yield self._request(response, url, callback=self.parse_sitemap)
            elif self._scope.follows(url):
                request = self._request(response, url, priority=self._priority(url))
                request.meta["depth_reset"] = True
                yield request
            elif not self._scope.has_site_of(url):
                self.note_incomplete("a sitemap lists pages of a site that is not in allowed_domains")

    def sitemap_filter(self, entries: Iterable[dict[str, Any]]) -> Iterable[dict[str, Any]]:
        """One broken entry would end the reading of the rest."""
        base = self.sitemap_urls[0]
        return (entry for entry in entries if page_url(base, entry["loc"]))

    def failed(self, failure: Failure) -> Iterator[Record]:
        request: Request = failure.request  # type: ignore[attr-defined]
        error = failure.value
        if isinstance(error, OverBudget):
            keep_for_rerun(self.crawler, request)
            return
        status = error.response.status if isinstance(error, HttpError) else None
        message = one_line(f"cannot fetch {request.url}: {f'HTTP status {status}' if status else error}")
        # A dead link, or one that robots.txt or the guard forbids, is no part of the site.
        is_loss = status not in _GONE if status else not isinstance(error, IgnoreRequest)
        if request.meta.get("is_start_request"):
            self._start_failure, is_loss = message, True
        if is_loss:
            self.logger.warning("%s", message)
            cause = "oversized" if isinstance(error, DownloadCancelledError) else "failed"
            self.crawler.stats.inc_value(f"wrap/lost/{cause}")
            self.note_incomplete("some pages could not be fetched")
        if request.cb_kwargs:
            yield from self._unmerged(**request.cb_kwargs)
        elif is_loss:
            keep_for_rerun(self.crawler, request)

    def _read_urls(self) -> None:
        urls = self.own_urls(self.start_urls)
        self.sitemap_urls = [*self.own_urls(self.sitemap_urls), *filter(_SITEMAP.search, urls)]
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

    def _records(self, response: Response, names: list[str]) -> list[tuple[str, list[Record]]]:
        # All at once: the page may be held back, and must then have yielded nothing.
        found = [(name, records_of(response, self._plan.references[name], expected=False)) for name in names]
        return [(name, records) for name, records in found if records]

    def _follow_links(self, response: Response, merging: set[str]) -> Iterator[Request]:
        if not isinstance(response, TextResponse):
            return
        is_deepest = self._depth_limit is not None and response.meta.get("depth", 0) >= self._depth_limit
        try:
            links = self._links.new_links(as_page(response), remember=not is_deepest)
        except LimitError:
            self.note_incomplete("some pages are too long")
            return
        for url in links:
            if url in merging or url == response.url or not self._scope.follows(url):
                continue
            if is_deepest:
                self.note_incomplete(f"links beyond depth {self._depth_limit} were not followed")
                return
            yield self._request(response, url, priority=self._priority(url))

    def _detail_link(self, response: Response, record: Record) -> str | None:
        href = record.get(self.merge) if self.merge else None
        url = page_url(response.url, href) if isinstance(href, str) else None
        return url if url and self._scope.has_site_of(url) else None

    def _detail_request(self, response: Response, url: str, name: str, record: Record) -> Request:
        request = self._request(response, url, callback=self.parse_detail, priority=_MERGE_PRIORITY)
        request.dont_filter = True  # two records may link to one page
        request.meta["wrapper"] = self._plan.details
        request.cb_kwargs.update(name=name, record=record, url=response.url)
        return request

    def _unmerged(self, name: str, record: Record, url: str) -> Iterator[Record]:
        self.crawler.stats.inc_value("wrap/unmerged")
        self.note_incomplete("some items lack the values of their detail page")
        yield from self._plan.item(name, record, url)

    def _request(self, response: Response, url: str, **options: Any) -> Request:
        encoding = response.encoding if isinstance(response, TextResponse) else "utf-8"
        try:
            request = Request(url, errback=self.failed, encoding=encoding, **options)
        except UnicodeEncodeError:  # an entity in the query stands for a character that the encoding lacks
            request = Request(url, errback=self.failed, **options)
        if self._moved_to and site_of(url) in self._moved_to:
            request.meta[_MOVED_TO] = site_of(url)
        return request

    def _priority(self, url: str) -> int:
        return _CLAIMED_PRIORITY if self._plan.claims(url) else 0

    def _let_redirect_return(self, request: Request) -> None:
        """A site may set a cookie and send the visitor back to the same address."""
        if request.url in request.meta.get("redirect_urls", ()):
            request.dont_filter = True

    def _choose_finish_reason(self) -> None:
        if self._start_failure and not self._has_started:
            self.logger.error("The crawl could not start: %s", self._start_failure)
            raise CloseSpider("start_failed", error=True)
        if self.crawler.stats.get_value("wrap/refused/max_pages"):
            raise CloseSpider("max_pages")
