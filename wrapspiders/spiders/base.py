"""What the bundled spiders share: safe defaults, checked arguments, and saying when a crawl fell short."""

import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.log import get_scrapy_root_handler
from scrapy.utils.misc import arg_to_iter

from wrappers.errors import WrapperError
from wrapspiders.output.ending import feeds_closed
from wrapspiders.safety.defaults import apply_safe_defaults
from wrapspiders.safety.sites import OwnSites
from wrapspiders.safety.text import one_line

# A URL may hold commas, so only one that stands before the next URL separates.
_URL_SEPARATOR = re.compile(r"[\s,]+(?=https?://)", re.IGNORECASE)
_EXPORTERS = {"csv": "wrapspiders.tables.export.CsvExporter", "xml": "wrapspiders.tables.export.XmlExporter"}
_FEED_FILTERS = {"item_classes", "item_filter", "item_processor"}
_INTERRUPTIONS = ("shutdown", "memusage_exceeded")
_ABOVE_THE_COMMAND_LINE = SETTINGS_PRIORITIES["cmdline"] + 1


def listed(argument: Any) -> list[Any]:
    """Arguments from the command line and Scrapyd are strings, in which commas separate."""
    if isinstance(argument, str):
        return [part.strip() for part in argument.split(",") if part.strip()]
    return list(arg_to_iter(argument))


def whole_number(name: str, argument: int | str | None, *, least: int) -> int | None:
    if argument is None:
        return None
    if not str(argument).strip().isdecimal() or int(argument) < least:
        raise WrapperError(f"{name}={argument} is not a whole number of {least} or more")
    return int(argument)


class SafeSpider(Spider):
    """A subclass names its arguments in `arguments`, and checks them in `prepare`."""

    arguments: Sequence[str] = ()
    keeps_cookies = False
    caps_own_sites = True
    page_budget: int | None = None
    columns: Sequence[str] = ()  # every field that an item may have, for the header of CSV output

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.own_sites = OwnSites()
        self.refusal: str | None = None
        self.losses: list[str] = []
        self._shortfalls: list[str] = []

    @classmethod
    def add_defaults(cls, settings: BaseSettings) -> None:
        """Not `update_settings`, after which `scrapy crawl` copies the project's settings over ours."""
        apply_safe_defaults(settings, cookies=cls.keeps_cookies)
        exporters = {**_EXPORTERS, **settings.getdict("FEED_EXPORTERS")}
        settings.set("FEED_EXPORTERS", exporters, settings.getpriority("FEED_EXPORTERS") or 0)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        cls.add_defaults(crawler.settings)
        spider = super().from_crawler(crawler, *args, **kwargs)
        try:
            spider._check_names(kwargs)
            spider._check_guard_settings()
            spider.prepare()
        except WrapperError as error:
            spider._refuse(str(error))
        crawler.signals.connect(spider._note_early_stop, signals.spider_closed)
        crawler.signals.connect(spider._check_output, feeds_closed)
        crawler.signals.connect(spider._report_shortfalls, signals.engine_stopped)
        return spider

    def prepare(self) -> None:
        """Read the arguments, while settings can still change. A `WrapperError` refuses the crawl."""

    def own_urls(self, urls: str | Iterable[str] | None) -> list[str]:
        """Split and check the URLs of an argument, trust their sites, and take their credentials off."""
        parts = _URL_SEPARATOR.split(urls.strip()) if isinstance(urls, str) else urls or ()
        return [self.own_sites.add(url) for url in parts if url]

    def note_incomplete(self, cause: str) -> None:
        """Record that a cap of the user's left something out, which is no failure."""
        if cause not in self._shortfalls:
            self._shortfalls.append(cause)
            self.crawler.stats.set_value("wrap/incomplete", "; ".join(self._shortfalls))

    def note_lost(self, cause: str) -> None:
        """Record that the run has lost something, which makes the exit code non-zero."""
        if cause not in self.losses:
            self.losses.append(cause)
        self.note_incomplete(cause)
        self.crawler.stats.set_value("finish_reason_error", True)

    def _check_names(self, names: Iterable[str]) -> None:
        feeds = " ".join(map(str, self.settings.getdict("FEEDS")))
        for name in names:
            is_for_others = name.startswith("_") or f"%({name})" in feeds  # Scrapyd, or a feed's name
            is_attribute = hasattr(type(self), name) and not callable(getattr(type(self), name))
            if not (name in self.arguments or is_attribute or is_for_others):
                raise WrapperError(f"no argument {name!r}; there are {', '.join(self.arguments)}")

    def _check_guard_settings(self) -> None:
        for name in ("WRAP_MAX_PAGES_PER_SITE", "WRAP_MAX_RETRY_AFTER"):
            whole_number(name, self.settings[name], least=0)
        try:
            self.settings.getbool("WRAP_ALLOW_PRIVATE_ADDRESSES")
        except ValueError:
            raise WrapperError("WRAP_ALLOW_PRIVATE_ADDRESSES takes True or False") from None

    def _refuse(self, message: str) -> None:
        """End with one line and exit code 1. An exception would print a traceback."""
        self.refusal = one_line(message)
        self.logger.error("%s", self.refusal)
        if handler := get_scrapy_root_handler():
            handler.setLevel("ERROR")
        # With no feed, the output of an earlier run stays as it is; with no add-on, no run is recorded.
        untouched: dict[str, Any] = {"FEEDS": {}, "ADDONS": {}, "JOBDIR": None, "LOG_LEVEL": "ERROR"}
        untouched |= {"WRAP_MAX_PAGES_PER_SITE": 0, "WRAP_ALLOW_PRIVATE_ADDRESSES": False}  # may be the fault
        untouched |= {"WRAP_MAX_RETRY_AFTER": 0}
        self.settings.setdict(untouched, _ABOVE_THE_COMMAND_LINE)
        self.crawler.signals.disconnect(self.close, signals.spider_closed)
        self.crawler.signals.connect(self._close_refused, signals.spider_opened)

    async def _close_refused(self) -> None:
        if hasattr(self, "_job"):  # under Scrapyd nobody reads the line, or sees the exit code
            from wrapspiders.watching.jobs import Job
            from wrapspiders.watching.unwatched import report_early_error

            given = map(str, listed(getattr(self, "wrapper", ())))
            names = [Path(reference.rpartition(":")[2]).stem for reference in given]
            await report_early_error(self.settings, Job(self.crawler), WrapperError(self.refusal), names)
        raise CloseSpider("bad_arguments", error=True)

    def _note_early_stop(self, reason: str) -> None:
        if reason.startswith("closespider_"):
            self.note_incomplete(f"it was stopped early ({reason})")
        elif reason in _INTERRUPTIONS:
            self.note_lost(f"it was stopped early ({reason})")

    def _check_output(self) -> None:
        """Scrapy only logs a feed or an item that it cannot write, and would exit with 0."""
        stats = self.crawler.stats.get_stats()
        written, failed = (
            sum(count for name, count in stats.items() if name.startswith(f"feedexport/{kind}_count/"))
            for kind in ("item", "failed")
        )
        feeds = self.settings.getdict("FEEDS").values()
        unfiltered = sum(not _FEED_FILTERS & options.keys() for options in feeds)
        skipped = any(name.startswith("feedexport/conflicts/") for name in stats)
        if failed or skipped or written < unfiltered * stats.get("item_scraped_count", 0):
            self.note_lost("the items could not all be written to the output")
        if self.losses:  # Scrapy has just set this stat by the reason alone
            self.crawler.stats.set_value("finish_reason_error", True)

    def _report_shortfalls(self) -> None:
        if self._shortfalls:
            level = logging.ERROR if self.losses else logging.WARNING
            self.logger.log(level, "The crawl is incomplete: %s", "; ".join(self._shortfalls))
