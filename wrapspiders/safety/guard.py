"""The downloader middleware that keeps a crawl on the public web, and out of link traps.

Redirects and robots.txt requests pass through it like any other request.
"""

import logging
from collections import Counter
from collections.abc import Iterable
from typing import Protocol, Self, cast

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.python import global_object_name

from wrappers.urls import site_of
from wrapspiders.cluster.sharing import shared_crawl
from wrapspiders.safety.addresses import PUBLIC, Address, kind_of, literal_address, resolve
from wrapspiders.safety.refusals import OverBudget, Refused
from wrapspiders.safety.retry_after import PUT_OFF
from wrapspiders.safety.sites import OwnSites

logger = logging.getLogger(__name__)

# Scrapy's default handler asks the reactor's resolver. The aiohttp, httpx and Playwright ones do not.
_DEFAULT_HANDLERS = (HTTP11DownloadHandler, global_object_name(HTTP11DownloadHandler))


class GuardedSpider(Protocol):
    """What the guard needs of a spider."""

    own_sites: OwnSites
    caps_own_sites: bool
    page_budget: int | None

    def note_incomplete(self, cause: str) -> None: ...


class GuardMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast(GuardedSpider, crawler.spider)
        self._cap = crawler.settings.getint("WRAP_MAX_PAGES_PER_SITE")
        self._allows_all = crawler.settings.getbool("WRAP_ALLOW_PRIVATE_ADDRESSES")
        self._allowed_kinds = {PUBLIC}
        self._trusted_hosts: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._handlers = crawler.settings.getwithbase("DOWNLOAD_HANDLERS")
        self._warned: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        url = urlparse_cached(request)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise self._refusal("scheme", f"{url.scheme}: URLs are not followed")
        if self._is_guarded(url.hostname):
            addresses = await self._addresses(url.hostname, request)
            if not (addresses or request.meta.get("proxy")):  # the download might yet find some
                raise CannotResolveHostError(f"no address was found for {url.hostname}")
            await self._check(url.hostname, addresses, request)
        if not (request.meta.get("is_robotstxt_request") or PUT_OFF in request.meta):
            self._spend_budget(request)
            self._count(site_of(request.url))
        if authorization := self._spider.own_sites.authorization(url.scheme, url.netloc):
            request.headers.setdefault("Authorization", authorization)

    async def process_response(self, request: Request, response: Response) -> Response:
        # Without Scrapy's DNS cache, a name may have given the download another answer than the guard.
        host = urlparse_cached(request).hostname or ""
        if response.ip_address and self._is_guarded(host) and not request.meta.get("proxy"):
            await self._check(host, [response.ip_address], request)
        return response

    def _is_guarded(self, host: str) -> bool:
        return not self._allows_all and host not in self._spider.own_sites.hosts

    async def _check(self, host: str, addresses: Iterable[Address], request: Request) -> None:
        kinds = set(map(kind_of, addresses))
        if kinds <= self._allowed_kinds:
            return
        for own in self._spider.own_sites.hosts - self._trusted_hosts:
            self._allowed_kinds.update(map(kind_of, await self._addresses(own, request)))
            self._trusted_hosts.add(own)
        if refused := kinds - self._allowed_kinds:
            raise self._refusal("address", f"{host} has a {min(refused)} address, and no URL of yours has")

    def _spend_budget(self, request: Request) -> None:
        budget = self._spider.page_budget
        is_same_page = "redirect_times" in request.meta or "retry_times" in request.meta
        if budget is None or is_same_page or request.callback is NO_CALLBACK:
            return
        if self._next_number("budget") > budget:
            self._spider.note_incomplete(f"it has reached max_pages={budget}")
            self._crawler.stats.inc_value("wrap/refused/max_pages")
            raise OverBudget

    def _count(self, site: str) -> None:
        if not self._cap or (site in self._spider.own_sites.sites and not self._spider.caps_own_sites):
            return
        if self._next_number(f"sites/{site}") > self._cap:
            self._spider.note_incomplete("a site has more pages than WRAP_MAX_PAGES_PER_SITE allows")
            raise self._refusal("site_cap", f"{site} has had its {self._cap:,} requests")

    def _next_number(self, counter: str) -> int:
        if worker := shared_crawl(self._crawler):
            return worker.count(counter)
        self._counts[counter] += 1
        return self._counts[counter]

    def _refusal(self, cause: str, message: str) -> Refused:
        self._crawler.stats.inc_value(f"wrap/refused/{cause}")
        if message not in self._warned:
            self._warned.add(message)
            logger.warning("Refused: %s", message)
        return Refused(message)

    async def _addresses(self, host: str, request: Request) -> list[Address]:
        """All that the download of a request might connect to, were it for this host."""
        if literal := literal_address(host):
            return [literal]
        if request.meta.get("proxy"):  # which looks names up itself
            return []
        handler = self._handlers.get(urlparse_cached(request).scheme)
        is_default = handler in _DEFAULT_HANDLERS and "download_handler" not in request.meta
        return await resolve(host, system_too=not is_default)
