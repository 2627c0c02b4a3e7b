"""The account of one wrapper in one run, kept in the log, in Scrapy's stats and in the store."""

from __future__ import annotations

import logging
import time
from collections import Counter
from collections.abc import Mapping
from itertools import chain
from random import Random
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from wrappers.maintenance.following import summarize
from wrapspiders import signals
from wrapspiders.cluster.tally import Tally
from wrapspiders.safety.text import one_line
from wrapspiders.store.runs import Cause, Run, Runs

if TYPE_CHECKING:
    from wrappers import Wrapper
    from wrappers.maintenance.inspection import Inspection
    from wrapspiders.watching.crawl import WatchedCrawl
    from wrapspiders.watching.visits import Progress

logger = logging.getLogger(__name__)

_SAMPLED_PAGES = 100
_LISTED_PAGES = 200  # of each fate; the log names them all
_LEVELS = {"unusual": logging.INFO, "unclaimed": logging.DEBUG}
_REFUSALS = (403, 429, 503)
_COLLAPSED_SHARE = 0.5


class Failure(NamedTuple):
    cause: Cause
    report: list[str]


class Ledger:
    def __init__(self, name: str, wrapper: Wrapper, version: int, crawl: WatchedCrawl) -> None:
        self._crawl = crawl
        self._stats = crawl.crawler.stats
        self._runs = Runs(crawl.store)
        self.run = Run(crawl.store.project, name, crawl.job.spider, crawl.job.arguments, version)
        self.counts: Counter[str] = Counter()
        self._tally = Tally(crawl.crawler, f"wrappers/{name}", self.counts, ("pages", "records"))
        self.sample: list[Inspection] = []
        self._sampled_from = 0
        self._random = Random(0)
        self._is_saved = False
        for key in ("pages", "records", "withheld", "unusual", "repairs"):
            self.count(key, 0)
        for field in wrapper.field_names:
            self.count(f"fields/{field}", 0)
        self._set("version", version)
        self._set("outcome", "healthy")

    def count(self, key: str, number: int = 1) -> None:
        self.counts[key] += number
        self._stats.inc_value(f"wrap/{self.run.name}/{key}", number)

    def log(self, level: int, message: str) -> None:
        spider = self._crawl.crawler.spider
        logger.log(level, "%s", one_line(f"Wrapper {self.run.name}: {message}"), extra={"spider": spider})

    def note_source(self, cached: bool) -> None:
        self.counts["from_cache" if cached else "from_site"] += 1
        if not (cached or self._is_saved):
            self.save()

    def deliver(self, inspection: Inspection, progress: Progress) -> None:
        progress.records[self.run.name] = inspection.records
        self.count("pages")
        self.count("records", len(inspection.records))
        for field, number in Counter(chain.from_iterable(inspection.records)).items():
            self.count(f"fields/{field}", number)
        if not (progress.cached or inspection.suspect):
            self._sampled_from += 1
            if len(self.sample) < _SAMPLED_PAGES:
                self.sample.append(inspection)
            elif (place := self._random.randrange(self._sampled_from)) < _SAMPLED_PAGES:
                self.sample[place] = inspection

    def list_page(self, url: str, fate: str, reason: str) -> None:
        self.count(fate)
        self.log(_LEVELS.get(fate, logging.WARNING), f"{fate}: {url}: {reason}")
        if self.counts[fate] <= _LISTED_PAGES:
            self.run.listed.append({"url": one_line(url), "fate": fate, "reason": one_line(reason)})

    def new_version(self, wrapper: Wrapper, version: int, note: str) -> None:
        self.sample, self._sampled_from = [], 0
        self.run.version = version
        self.run.report.append(one_line(f"version {version}: {note}"))
        self.count("repairs")
        self._set("version", version)
        self._set("outcome", "broken" if self.run.cause else "repaired")
        self.log(logging.WARNING, f"now using version {version}: {note}")
        self._send(signals.wrapper_repaired, wrapper=wrapper, version=version)

    def announce(self, failure: Failure) -> None:
        self.log(logging.WARNING, failure.report[0])
        self._send(signals.wrapper_broken, cause=failure.cause, report=list(map(one_line, failure.report)))

    def fail(self, failure: Failure) -> None:
        """The first failure is the run's."""
        if not self.run.cause:
            self.run.outcome, self.run.cause = "broken", failure.cause
            self.run.report += map(one_line, failure.report)
            self._set("outcome", "broken")
            self._set("cause", failure.cause)

    def fail_with(self, error: Exception) -> None:
        self.fail(Failure("error", [str(error)]))

    def foresee(self, failure: Failure | None) -> Cause | None:
        """Put the outcome in the stats before the spider closes, which is when monitors read them."""
        cause = self.run.cause or (failure.cause if failure else None)
        self._set("outcome", "broken" if cause else "repaired" if self.counts["repairs"] else "healthy")
        return cause

    def shortfall(self) -> Failure | None:
        """Whether a run that went to its end was refused, empty, or much smaller than usual."""
        statuses = self._crawl.statuses
        refused = sum(statuses[status] for status in _REFUSALS)
        if 2 * refused > statuses.total():
            named = ", ".join(
                f"{statuses[status]:,} with {status}" for status in _REFUSALS if statuses[status]
            )
            return Failure("blocked", [f"the site refused most of {statuses.total():,} requests: {named}"])
        if (whole := self._whole_crawl()) is None:
            return None
        if not (records := whole["records"]):
            seen = ", ".join(f"{number:,} with status {status}" for status, number in statuses.most_common())
            why = f"responses: {seen}. Have the site's URLs changed?" if seen else "nothing was downloaded"
            return Failure("empty", [f"no page gave a record; {why}"])
        usual = median(self._runs.usual_records(self.run) or [0])
        if records < _COLLAPSED_SHARE * usual and not self.counts["from_cache"]:
            accept = f"scrapy wrap status {self.run.name} --accept"
            seen = f"{records:,} records, where runs with the same arguments gave about {usual:,.0f}"
            return Failure("collapsed", [seen, f"if the site has really shrunk, run: {accept}"])
        return None

    def save(self) -> None:
        run, counts = self.run, self.counts
        whole = (run.complete and self._whole_crawl()) or counts
        run.pages, run.records = whole["pages"], whole["records"]
        run.withheld, run.unusual = counts["withheld"], counts["unusual"]
        run.updated = time.time()
        self._runs.save(run)
        self._is_saved = True

    def beat(self) -> None:
        if self._is_saved:
            self.save()

    def close(self, wrapper: Wrapper, is_finished: bool) -> None:
        run, counts = self.run, self.counts
        if not run.cause:
            run.outcome = "repaired" if counts["repairs"] else "healthy"
        run.complete = is_finished and self._whole_crawl() is not None and not counts["from_cache"]
        run.fields = summarize(wrapper, self.sample) if self.sample else {}
        self._set("outcome", run.outcome)
        keys = ("pages", "records", "withheld", "suspect", "unusual", "unclaimed", "oversized")
        totals = ", ".join(f"{key}: {counts[key]:,}" for key in keys if counts[key]) or "no pages"
        if run.cause in (None, "error"):  # an error has had its line already
            self.log(logging.INFO, f"{run.outcome} ({totals})")
        else:
            for line in (f"{run.outcome} ({totals})", *run.report):
                self.log(logging.ERROR, line)
        if self._is_saved or (run.cause and not (counts["from_cache"] or self._crawl.job.is_trial)):
            self.save()

    def _whole_crawl(self) -> Mapping[str, int] | None:
        """The counts of all the job's pages, if this process knows them."""
        return self._tally.totals() if self._crawl.job.is_partial else self.counts

    def _set(self, key: str, value: object) -> None:
        self._stats.set_value(f"wrap/{self.run.name}/{key}", value)

    def _send(self, signal: object, **arguments: object) -> None:
        crawler = self._crawl.crawler
        crawler.signals.send_catch_log(signal, spider=crawler.spider, name=self.run.name, **arguments)
