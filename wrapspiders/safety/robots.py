"""Obey robots.txt as RFC 9309 says: a site whose rules cannot be read is not crawled."""

from collections import defaultdict
from time import monotonic
from typing import NamedTuple

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.internet.defer import DeferredLock

from wrapspiders.safety.refusals import Refused, SiteUnavailable

_RULES_SECONDS = 24 * 3600  # RFC 9309, 2.4
_FAILURE_SECONDS = 10  # a site that was down for a moment is not lost for the whole crawl
# How Scrapy's messages begin for endless redirects (2.3.1.2), and for a page that an offline cache lacks.
_NO_FILE = ("max redirections", "Ignored request not in cache")


class _Reading(NamedTuple):
    expires: float
    parser: RobotParser | None = None
    failure: str = ""


class RobotsMiddleware(RobotsTxtMiddleware):
    """Raises `Refused` for a disallowed URL, and `SiteUnavailable` while the rules cannot be read."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._readings: dict[str, _Reading] = {}
        self._locks: defaultdict[str, DeferredLock] = defaultdict(DeferredLock)

    async def process_request(self, request: Request, spider: Spider | None = None) -> None:
        url = urlparse_cached(request)
        is_exempt = url.path == "/robots.txt" or request.meta.get("dont_obey_robotstxt")
        if is_exempt or url.scheme not in ("http", "https"):
            return
        parser = await self.robot_parser(request)
        try:
            self.process_request_2(parser, request)
        except IgnoreRequest as error:
            raise Refused(str(error)) from None

    async def robot_parser(self, request: Request) -> RobotParser | None:
        """The rules for the request's scheme, host and port, if there are any."""
        parts = urlparse_cached(request)
        url = f"{parts.scheme}://{parts.netloc}/robots.txt"
        if not self._is_known(url):
            lock = await maybe_deferred_to_future(self._locks[url].acquire())
            try:
                if not self._is_known(url):
                    self._readings[url] = await self._read(url, request)
            finally:
                lock.release()
        reading = self._readings[url]
        if reading.failure:
            self.crawler.stats.inc_value("robotstxt/unavailable")
            raise SiteUnavailable(f"the site's robots.txt cannot be read: {reading.failure}")
        return reading.parser

    def _is_known(self, url: str) -> bool:
        return url in self._readings and monotonic() < self._readings[url].expires

    async def _read(self, url: str, request: Request) -> _Reading:
        try:
            parser = await self._download_rules(url, request)
        except Exception as error:
            # What the guard has against the site, it will say of each page.
            if not (isinstance(error, Refused) or str(error).startswith(_NO_FILE)):
                return _Reading(monotonic() + _FAILURE_SECONDS, failure=str(error) or type(error).__name__)
            parser = None
        return _Reading(monotonic() + _RULES_SECONDS, parser)

    async def _download_rules(self, url: str, request: Request) -> RobotParser | None:
        crawler = self.crawler
        meta = {"dont_obey_robotstxt": True, "is_robotstxt_request": True, "allow_offsite": True}
        if "download_handler" in request.meta:
            meta["download_handler"] = request.meta["download_handler"]
        crawler.stats.inc_value("robotstxt/request_count")
        response = await crawler.engine.download_async(
            Request(url, NO_CALLBACK, meta=meta, priority=self.DOWNLOAD_PRIORITY)
        )
        crawler.stats.inc_value("robotstxt/response_count")
        crawler.stats.inc_value(f"robotstxt/response_status_count/{response.status}")
        if response.status >= 500 or response.status == 429:
            raise SiteUnavailable(f"HTTP status {response.status}")
        if response.status >= 300:
            return None
        parser_class = load_object(crawler.settings["ROBOTSTXT_PARSER"])
        parser: RobotParser = build_from_crawler(parser_class, crawler, response.body)
        await crawler.signals.send_catch_log_async(
            signals.robots_parsed, robotparser=parser, request=request, response=response
        )
        return parser
