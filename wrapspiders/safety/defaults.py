"""The settings of the bundled spiders, wherever they run. What a project sets itself wins."""

import os

from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from wrappers.limits import PAGE_CHARACTERS
from wrapspiders.safety.crawl_delay import CrawlDelay
from wrapspiders.safety.guard import GuardMiddleware
from wrapspiders.safety.retry_after import RetryAfterMiddleware
from wrapspiders.safety.robots import RobotsMiddleware

_MIDDLEWARES = "DOWNLOADER_MIDDLEWARES"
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
    "WRAP_MAX_RETRY_AFTER": 900,
    "WRAP_ALLOW_PRIVATE_ADDRESSES": False,
}


def apply_safe_defaults(settings: BaseSettings, *, cookies: bool) -> None:
    settings.setdict({**DEFAULTS, "COOKIES_ENABLED": cookies}, priority="addon")
    _replace_robots_middleware(settings)
    # Last before the download: the proxy is known by then, and cached or replayed pages are exempt.
    settings.setdefault_in_component_priority_dict(_MIDDLEWARES, GuardMiddleware, 950)
    # Past the HTTP cache, which must not keep an answer that only puts us off.
    settings.setdefault_in_component_priority_dict(_MIDDLEWARES, RetryAfterMiddleware, 970)
    settings.setdefault_in_component_priority_dict("EXTENSIONS", CrawlDelay, 10)  # after AutoThrottle
    # Or the first cookie makes Scrapy fetch the public suffix list, past the proxy. tldextract has a copy.
    os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")


def _replace_robots_middleware(settings: BaseSettings) -> None:
    """Ours takes the place of Scrapy's, unless the project has removed that one."""
    for name, priority in settings.get_component_priority_dict_with_base(_MIDDLEWARES).items():
        if load_object(name) is RobotsTxtMiddleware:
            settings.set_in_component_priority_dict(_MIDDLEWARES, RobotsTxtMiddleware, None)
            settings.setdefault_in_component_priority_dict(_MIDDLEWARES, RobotsMiddleware, priority)
