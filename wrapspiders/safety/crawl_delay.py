"""Ask a site no faster than the Crawl-delay of its robots.txt allows."""

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.robotstxt import RobotParser

from wrapspiders.cluster.sharing import shared_crawl

LONGEST_CRAWL_DELAY = 60.0


class CrawlDelay:
    """An extension that keeps a floor under the delay of each download slot."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._delays: dict[str, float] = {}
        crawler.signals.connect(self._note, signals.robots_parsed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _note(self, robotparser: RobotParser, request: Request) -> None:
        settings, downloader = self._crawler.settings, self._crawler.engine.downloader
        asked = robotparser.crawl_delay(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "*")
        key = downloader.get_slot_key(request)
        if asked and "delay" not in downloader.per_slot_settings.get(key, {}):
            self._delays[key] = max(min(asked, LONGEST_CRAWL_DELAY), self._delays.get(key, 0))
            # Not sooner, as a receiver slows every request. AutoThrottle sets its own at each response.
            for signal in (signals.request_reached_downloader, signals.response_downloaded):
                self._crawler.signals.connect(self._keep, signal)

    def _keep(self, request: Request) -> None:
        """Workers keep a site's Crawl-delay together, and their number may change."""
        settings, downloader = self._crawler.settings, self._crawler.engine.downloader
        key = downloader.get_slot_key(request)
        if key in self._delays and (slot := downloader.slots.get(key)):
            worker = shared_crawl(self._crawler)
            least = self._delays[key] * (worker.view.workers if worker else 1)
            is_throttled = settings.getbool("AUTOTHROTTLE_ENABLED")
            slot.delay = max(least, slot.delay if is_throttled else settings.getfloat("DOWNLOAD_DELAY"))
            slot.jitter = 0
