"""What `scrapy wrap crawl` prints in place of Scrapy's log: why it failed, what it got, and what to do."""

from __future__ import annotations

import logging
import shlex
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from scrapy.crawler import Crawler

from wrappers.errors import WrapperError
from wrapspiders.commands.support.terminal import counted, remark, say
from wrapspiders.crawling.base import INCOMPLETE, SafeSpider
from wrapspiders.safety.text import one_line
from wrapspiders.watching.webhook import changes_in

if TYPE_CHECKING:
    from wrapspiders.store.runs import Run

_LEFT_OUT = {
    "wrap/repeats": ("repeated item", " (--repeats keep yields them)"),
    "wrap/pruned": ("link", " of a kind that led to nothing new"),
    "robotstxt/forbidden": ("page", " that robots.txt forbids"),
    "wrap/refused/address": ("link", " to a private address"),
    "wrap/refused/logout": ("link", " that would log out"),
    "item_dropped_count": ("item", " that a pipeline dropped"),
}
_SHOWN_PAGES = 3


class Summary(logging.Handler):
    """Make it before the crawl starts: it keeps the first errors of the log, which nobody else sees."""

    def __init__(self, crawler: Crawler, wrapper: str, *, on_stderr: bool) -> None:
        super().__init__(logging.ERROR)
        self._crawler, self._wrapper = crawler, wrapper
        self._write = remark if on_stderr else say
        self._started = time.time()
        self._errors: dict[str, str] = {}  # the first of each of our loggers
        self._first_exception = ""
        self._said: list[str] = []
        logging.root.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            self._first_exception = self._first_exception or repr(record.exc_info[1])
        elif record.name.startswith("wrap") and not str(record.msg).startswith(INCOMPLETE):
            self._errors.setdefault(record.name, record.getMessage())

    @property
    def has_failed(self) -> bool:
        return bool(self._crawler.stats.get_value("finish_reason_error", True))

    def print(self) -> None:
        spider, runs = cast(SafeSpider, self._crawler.spider), self._runs()
        if self.has_failed:
            self._say(f"error: {self._reason(spider, runs)}", "bold red")
        outcomes = ", ".join(f"{run.name}: {run.as_row()['outcome']}" for run in runs)
        seconds = time.time() - self._started
        self._say(f"{tally(self._crawler)} in {seconds:,.0f} s. {outcomes}", "bold")
        for line in self._details(runs):
            if not any(line.strip() in said for said in self._said):
                self._say(f"  {line}")
        for line in (*self._whereabouts(spider), *self._next_steps(runs)):
            self._say(line)

    def _reason(self, spider: SafeSpider, runs: list[Run]) -> str:
        errors = list(self._errors.values())
        is_aborted = self._crawler.stats.get_value("finish_reason") == "wrapper_error"
        reasons = [self._errors.get(spider.name), *(errors if is_aborted else ())]
        reasons += [line for run in runs if run.outcome == "broken" for line in run.report]
        reasons += [*spider.losses, *(line for run in runs if run.failed for line in run.report), *errors]
        return next(filter(None, reasons), "the crawl was stopped at once")

    def _say(self, line: str, style: str = "") -> None:
        self._said.append(line)
        self._write(one_line(line).rstrip(), style)

    def _runs(self) -> list[Run]:
        from wrapspiders.store.database import Store
        from wrapspiders.store.runs import Runs

        stats = self._crawler.stats.get_stats()
        names = [
            name.split("/")[1] for name in stats if name.startswith("wrap/") and name.endswith("/outcome")
        ]
        with suppress(WrapperError), Store.from_settings(self._crawler.settings) as store:
            runs = [run for name in names for run in Runs(store).latest(name, 20)[::-1]]
            own = [run for run in runs if run.started >= self._started and run.outcome != "running"]
            return list({run.name: run for run in reversed(own)}.values())[::-1]
        return []

    def _details(self, runs: list[Run]) -> Iterator[str]:
        stats = self._crawler.stats
        for run in runs:
            yield from run.report
            for page in run.listed[:_SHOWN_PAGES] if run.failed else ():
                yield f"{page['fate']}: {page['url']}: {page['reason']}"
        yield from filter(None, stats.get_value("wrap/incomplete", "").split("; "))
        if self._first_exception:
            yield f"an exception was logged, which -L ERROR shows: {self._first_exception}"
        for name, (noun, rest) in _LEFT_OUT.items():
            if number := stats.get_value(name):
                yield f"left out: {counted(number, noun)}{rest}"
        for name, number in stats.get_stats().items():
            if field := name.partition("/unparsed/")[2]:
                yield f"left out: {counted(number, 'text')} of {field} that did not fit its type"

    def _whereabouts(self, spider: SafeSpider) -> Iterator[str]:
        if changes := changes_in(self._crawler):
            yield "Table {table}: {new:,} new, {changed:,} changed, {removed:,} removed.".format_map(changes)
            if changes["doubt"]:
                yield f"  This run could call nothing removed: {changes['doubt']}"
        if conflicts := self._crawler.stats.get_value("wrap/table/conflicts"):
            yield f"  {counted(conflicts, 'item')} had the key of another, but other values."
        yield from spider.outputs.remarks
        has_items = self._crawler.stats.get_value("item_scraped_count")
        if has_items and spider.outputs.written and not spider.outputs.has_failed:
            yield f"The items are in {', '.join(spider.outputs.written)}."

    def _next_steps(self, runs: list[Run]) -> Iterator[str]:
        stats, causes = self._crawler.stats, {run.cause for run in runs}
        jobdir = self._crawler.settings["JOBDIR"]
        if stats.get_value("wrap/job_had_finished"):
            yield f"This job had finished, so nothing was fetched. Delete {jobdir} to crawl again."
        elif "layout" in causes:
            name = next(run.name for run in runs if run.cause == "layout")
            given = self._wrapper if len(runs) == 1 else f"{name}.json"
            yield f"To label the site's pages again: scrapy wrap label {shlex.quote(given)}"
        elif "blocked" in causes:
            yield "If the site wants a login, give --cookies; if it limits the rate, -s DOWNLOAD_DELAY=2."
        elif self.has_failed and jobdir:
            yield "Run the same command to go on."
        elif stats.get_value("finish_reason") == "shutdown":
            yield "With -s JOBDIR=FOLDER, a crawl that is stopped can go on later."
        for run in runs:
            if run.outcome != "healthy":
                yield f"For the whole report: scrapy wrap status {shlex.quote(run.name)}"


def tally(crawler: Crawler) -> str:
    stats = crawler.stats
    pages = stats.get_value("response_received_count", 0) - stats.get_value("robotstxt/response_count", 0)
    return f"{counted(stats.get_value('item_scraped_count', 0), 'item')} from {counted(pages, 'page')}"
