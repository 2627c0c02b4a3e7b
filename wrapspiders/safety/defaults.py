"""The settings of the bundled spiders, wherever they run. What a project sets itself wins."""

import logging
import os

from scrapy.settings import BaseSettings

from wrappers.limits import PAGE_CHARACTERS
from wrapspiders.safety.guard import GuardMiddleware

DEFAULTS = {
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 0.25,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "DOWNLOAD_MAXSIZE": PAGE_CHARACTERS,
    "DOWNLOAD_TIMEOUT": 30,
    "REDIRECT_MAX_TIMES": 10,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "FEED_EXPORT_ENCODING": "utf-8",
    "WRAP_MAX_PAGES_PER_SITE": 5_000,
    "WRAP_ALLOW_PRIVATE_ADDRESSES": False,
}


def apply_safe_defaults(settings: BaseSettings, *, cookies: bool) -> None:
    settings.setdict({**DEFAULTS, "COOKIES_ENABLED": cookies}, priority="addon")
    # Last before the download: the proxy is known by then, and cached or replayed pages are exempt.
    settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", GuardMiddleware, 950)
    # Or the first cookie makes Scrapy fetch the public suffix list, past the proxy. tldextract has a copy.
    os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")
    logging.getLogger("scrapy.downloadermiddlewares.robotstxt").addFilter(_without_traceback)


def _without_traceback(record: logging.LogRecord) -> bool:
    """A site that is down is no fault in the program: one line says it."""
    if record.exc_info and hasattr(getattr(record, "spider", None), "own_sites"):
        record.msg, record.args = "%s: %s", (record.getMessage(), record.exc_info[1])
        record.exc_info = None
    return True
