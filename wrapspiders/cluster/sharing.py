"""Turn sharing on, and let spiders ask about it. Every crawl imports this, so it needs no Redis."""

from __future__ import annotations

import logging
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from scrapy import signals
from scrapy.exceptions import CloseSpider

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

    from wrapspiders.cluster.worker import Worker

logger = logging.getLogger(__name__)

save_work = object()
"""A signal: write out what is buffered, for its requests are about to count as done."""


def share_crawl(settings: BaseSettings) -> None:
    if not settings["WRAP_REDIS"]:
        return
    if find_spec("scrapy_redis"):
        settings.set("SCHEDULER", "wrapspiders.scheduling.shared.RedisScheduler", "cmdline")
    else:
        settings.setdefault_in_component_priority_dict("EXTENSIONS", _MissingExtra, 0)


def shared_crawl(crawler: Crawler) -> Worker | None:
    """This process's part in a shared crawl, from the moment that the spider opens."""
    return getattr(crawler.engine.scheduler, "worker", None)


class _MissingExtra:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawler.signals.connect(cls._refuse, signals.spider_opened)
        return cls()

    @staticmethod
    def _refuse() -> None:
        logger.error("WRAP_REDIS needs the `cluster` extra of wrapspiders")
        raise CloseSpider("wrapper_error", error=True)
