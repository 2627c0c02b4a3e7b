"""Keeps the garbage collector off the imported modules, where it would spend a tenth of a crawl's time."""

import gc

from scrapy import signals
from scrapy.crawler import Crawler


def spare_the_collector(crawler: Crawler) -> None:
    """Until the crawl ends, garbage collection passes over what is loaded now."""
    if not gc.get_freeze_count():
        gc.freeze()
        crawler.signals.connect(_thaw, signals.engine_stopped)


def _thaw() -> None:
    gc.unfreeze()
