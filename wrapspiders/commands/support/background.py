"""Run Scrapy on a thread of its own, so that a command can fetch, think and fetch again.

Twisted's reactor starts only once in a process, so there is one such thread, and it is never stopped.
"""

import asyncio
import logging
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from wrappers.errors import WrapperError

T = TypeVar("T")

_NO_OUTPUT: dict[str, Any] = {
    "FEEDS": {},
    "FEED_URI": None,
    "WRAP_TABLE": None,
    "WRAP_REDIS": None,
    "LOG_STDOUT": False,
}

_started: Future[tuple[AsyncCrawlerProcess, asyncio.AbstractEventLoop]] = Future()
_starting = threading.Lock()


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Run a coroutine on Scrapy's thread, once `create_crawler` has started it."""
    return asyncio.run_coroutine_threadsafe(work, _started.result()[1])


def hide_log(settings: Settings) -> bool:
    """Keep Scrapy's log off the terminal, unless the command line asks for it. Says whether it did."""
    if SETTINGS_PRIORITIES["cmdline"] in map(settings.getpriority, ("LOG_ENABLED", "LOG_LEVEL")):
        return False
    settings.set("LOG_ENABLED", False, "cmdline")
    logging.root.addHandler(logging.NullHandler())
    return True


def create_crawler(settings: Settings, spider: type[Spider]) -> Crawler:
    """A crawler that logs only if the command line asked for a log, and exports and shares nothing."""
    settings = settings.copy()
    if hide_log(settings):
        settings.set("LOG_FILE", None, "cmdline")
    settings.setdict(_NO_OUTPUT, "cmdline")
    crawler = Crawler(spider, settings)
    if _starting.acquire(blocking=False):
        threading.Thread(target=_run, args=(crawler.settings,), daemon=True).start()
    _started.result()
    return crawler


def run_crawl(crawler: Crawler, **arguments: object) -> None:
    """Crawl to the end. Ctrl-C closes the spider properly before it goes on to the caller."""
    crawl = submit(crawler.crawl_async(**arguments))
    try:
        crawl.result()
    except KeyboardInterrupt:
        submit(crawler.stop_async(mode="fast")).result()
        raise
    if refusal := getattr(crawler.spider, "refusal", None):
        raise WrapperError(refusal)


def _run(settings: Settings) -> None:
    try:
        asyncio.set_event_loop(asyncio.new_event_loop())
        process = AsyncCrawlerProcess(settings)
        loop = asyncio.get_event_loop()
        loop.call_soon(_started.set_result, (process, loop))
        process.start(stop_after_crawl=False, install_signal_handlers=False)
    except Exception as error:
        _started.set_exception(WrapperError(f"Scrapy cannot start with this project's settings: {error}"))
