"""What the bundled spiders share: safe defaults, checked arguments, and saying when a crawl fell short."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.log import get_scrapy_root_handler
from scrapy.utils.misc import arg_to_iter
from twisted.python.failure import Failure

from wrappers.errors import WrapperError
from wrapspiders.collector import spare_the_collector
from wrapspiders.output.ending import INTERRUPTIONS, Ending, feeds_closed, run_ended
from wrapspiders.output.feeds import FileFeedStorage, Outputs, StdoutFeedStorage
from wrapspiders.output.jobdir import open_jobdir
from wrapspiders.safety.defaults import apply_safe_defaults
from wrapspiders.safety.login import Login, LoginMiddleware
from wrapspiders.safety.sites import OwnSites
from wrapspiders.safety.text import one_line
from wrapspiders.tables.export import CsvExporter, JsonExporter, XmlExporter

INCOMPLETE = "The crawl is incomplete"
OWN_SCHEDULER = "wrapspiders.scheduling.local.SpillingScheduler"

# A URL may hold commas, so only one that stands before the next URL separates.
_URL_SEPARATOR = re.compile(r"[\s,]+(?=https?://)", re.IGNORECASE)
_FEED_COMPONENTS: dict[str, dict[str, type]] = {
    "FEED_EXPORTERS": {"csv": CsvExporter, "json": JsonExporter, "xml": XmlExporter},
    "FEED_STORAGES": {"": FileFeedStorage, "file": FileFeedStorage, "stdout": StdoutFeedStorage},
}
_LOGIN_ARGUMENTS = {"cookies": "WRAP_COOKIES", "headers": "WRAP_HEADERS"}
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


def is_early_stop(reason: str) -> bool:
    return reason.startswith("closespider_") or reason in INTERRUPTIONS


class SafeSpider(Spider):
    """A subclass names its arguments in `arguments`, and checks them in `prepare`."""

    arguments: Sequence[str] = ()
    keeps_cookies = False
    caps_own_sites = True
    page_budget: int | None = None
    columns: Sequence[str] = ()  # every field that an item may have, for the header of CSV output
    outputs: Outputs

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.own_sites = OwnSites()
        self.refusal: str | None = None
        self.own_login = Login()
        # Private, since a spider's public lists count as arguments when runs are compared.
        self._losses: list[str] = []
        self._shortfalls: list[str] = []

    @property
    def losses(self) -> list[str]:
        return self._losses

    @classmethod
    def add_defaults(cls, settings: BaseSettings) -> None:
        """Not `update_settings`, after which `scrapy crawl` copies the project's settings over ours."""
        apply_safe_defaults(settings, cookies=cls.keeps_cookies)
        for name, ours in _FEED_COMPONENTS.items():
            settings.set(name, {**ours, **settings.getdict(name)}, settings.getpriority(name) or 0)
        settings.setdefault_in_component_priority_dict("EXTENSIONS", Ending, 10_000)
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", LoginMiddleware, 10_000)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        cls.add_defaults(crawler.settings)
        # They must not become attributes, which are digested into the store and offered to feeds' names.
        login = {
            name: (None if hasattr(cls, name) else kwargs.pop(name, None)) or crawler.settings[setting]
            for name, setting in _LOGIN_ARGUMENTS.items()
        }
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.outputs = Outputs(crawler, spider.give_up)
        try:
            spider.own_login = Login(**login)
            spider._check_names(kwargs)
            spider._check_inputs_are_no_outputs(list(login.values()))
            spider._check_guard_settings()
            spider.prepare()
            spider._open_job()
        except WrapperError as error:
            spider._refuse(str(error))
        crawler.signals.connect(spider._spare_the_collector, signals.engine_started)
        crawler.signals.connect(spider._note_early_stop, signals.spider_closed)
        crawler.signals.connect(spider._note_error, signals.spider_error)
        crawler.signals.connect(spider._note_error, signals.item_error)
        crawler.signals.connect(spider._fail_if_lost, feeds_closed)
        crawler.signals.connect(spider._report_shortfalls, run_ended)
        return spider

    def prepare(self) -> None:
        """Read the arguments, while settings can still change. A `WrapperError` refuses the crawl."""

    def own_urls(self, urls: str | Iterable[str] | None) -> list[str]:
        """Split and check the URLs of an argument, trust their sites, and take their credentials off."""
        parts = _URL_SEPARATOR.split(urls.strip()) if isinstance(urls, str) else urls or ()
        own = [self.own_sites.add(url) for url in parts if url]
        for url in own:
            self.own_login.trust(url)
        return own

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

    def give_up(self, cause: str) -> None:
        """Record a loss after which going on would only lose more, and end the crawl."""
        self.note_lost(cause)
        deferred_from_coro(self.crawler.engine.close_spider_async(reason="cannot_write", error=True))

    def _check_names(self, names: Iterable[str]) -> None:
        feeds = " ".join(map(str, self.settings.getdict("FEEDS")))
        for name in names:
            is_for_others = name.startswith("_") or f"%({name})" in feeds  # Scrapyd, or a feed's name
            is_attribute = hasattr(type(self), name) and not callable(getattr(type(self), name))
            if not (name in self.arguments or is_attribute or is_for_others):
                raise WrapperError(
                    f"no argument {name!r}; there are {', '.join([*self.arguments, *_LOGIN_ARGUMENTS])}"
                )

    def _check_inputs_are_no_outputs(self, arguments: list[Any]) -> None:
        arguments += [getattr(self, name, None) for name in self.arguments]
        inputs = [part for argument in arguments for part in listed(argument) if isinstance(part, str | Path)]
        for feed, name in product(self.settings.getdict("FEEDS"), filter(os.path.isfile, inputs)):
            if os.path.isfile(feed) and os.path.samefile(feed, name):
                raise WrapperError(f"{feed} is an input of this crawl; choose another name for the output")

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

    def _open_job(self) -> None:
        settings = self.settings
        if settings["JOBDIR"] and settings["SCHEDULER"] == OWN_SCHEDULER and not settings["WRAP_REDIS"]:
            self.outputs.journal = open_jobdir(Path(settings["JOBDIR"]))

    def _spare_the_collector(self) -> None:
        spare_the_collector(self.crawler)

    def _note_early_stop(self, reason: str) -> None:
        if is_early_stop(reason):
            note = self.note_lost if reason in INTERRUPTIONS else self.note_incomplete
            note(f"it was stopped early ({reason})")

    def _note_error(self, failure: Failure) -> None:
        self.note_lost(f"a callback or a pipeline raised {type(failure.value).__name__}")

    def _fail_if_lost(self) -> None:
        if self.losses:  # Scrapy has just set this stat by the reason alone
            self.crawler.stats.set_value("finish_reason_error", True)

    def _report_shortfalls(self) -> None:
        if self._shortfalls:
            level = logging.ERROR if self.losses else logging.WARNING
            self.logger.log(level, f"{INCOMPLETE}: %s", one_line("; ".join(self._shortfalls)))
