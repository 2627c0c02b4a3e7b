"""The account of one wrapper in one run, kept in the log, in Scrapy's stats and in the store."""

from __future__ import annotations

import logging
import time
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from itertools import chain
from random import Random
from statistics import median
from typing import TYPE_CHECKING

from wrappers.upkeep import summarize
from wrapspiders import signals
from wrapspiders.cluster.tally import Tally
from wrapspiders.safety.text import one_line
from wrapspiders.store.runs import Cause, Incident, Outcome, Run, Runs
from wrapspiders.watching.incidents import break_of
from wrapspiders.watching.pages import State, WatchedPage
from wrapspiders.watching.policy import Failure, are_few, describe, tally
from wrapspiders.watching.visits import Claim

if TYPE_CHECKING:
    from wrappers import Wrapper
    from wrappers.upkeep import Inspection
    from wrapspiders.watching.context import Context

logger = logging.getLogger(__name__)

_SAMPLED_PAGES = 100
_LISTED_PAGES = 200  # of each fate; the log names them all
_LEVELS = {"unusual": logging.INFO, "unclaimed": logging.DEBUG}
_WARNINGS = 5  # of each fate; more, and those of a run that has failed, would bury the reason
_REFUSALS = (403, 429, 503)
_COLLAPSED_SHARE = 0.5
_REMEMBERED_SUSPECTS = 200
_ALARMING_STREAK = 20


class Report:
    def __init__(self, name: str, fields: Iterable[str], version: int, context: Context) -> None:
        self._context = context
        self._stats = context.crawler.stats
        self._runs = Runs(context.store)
        self.run = Run(context.store.project, name, context.job.spider, context.job.arguments, version)
        self.counts: Counter[str] = Counter()
        self._tally = Tally(context.crawler, f"wrappers/{name}", self.counts, ("pages", "records", "repeats"))
        self.sample: list[Inspection] = []
        self.refusal: list[str] = []  # why the last repair failed
        self.interruption: str | None = None
        self._suspects: deque[WatchedPage] = deque(maxlen=_REMEMBERED_SUSPECTS)
        self._sampled_from = 0
        self._random = Random(0)
        self._is_saved = False
        self._failure: Failure | None = None
        for key in ("pages", "records", "withheld", "unusual", "repairs"):
            self.count(key, 0)
        for field in fields:
            self.count(f"fields/{field}", 0)
        self._set("version", version)
        self._set("outcome", "healthy")

    def count(self, key: str, number: int = 1) -> None:
        self.counts[key] += number
        self._stats.inc_value(f"wrap/{self.run.name}/{key}", number)

    def log(self, level: int, message: str) -> None:
        spider = self._context.crawler.spider
        logger.log(level, "%s", one_line(f"Wrapper {self.run.name}: {message}"), extra={"spider": spider})

    def account_for(self, page: WatchedPage) -> None:
        """Give a page that has met its fate its records, and count it."""
        inspection, only_reports = page.inspection, self._context.mode == "watch"
        is_exported = page.state is State.DELIVERED or only_reports
        page.progress.records[self.run.name] = inspection.values if is_exported else []
        page.progress.spans[self.run.name] = inspection.span
        if page.state is State.OTHER_KIND:
            if inspection.records or page.claim is not Claim.TRIED:
                self.list_page(page.url, "unclaimed", "it is a page of another kind")
            return
        self.note_source(page.progress.cached)
        if is_exported:
            self._count_records(inspection, page.progress.cached)
        if page.state is State.WITHHELD:
            self._suspects.append(page)
            self.list_page(page.url, "suspect" if only_reports else "withheld", page.reason)
            if only_reports and page.streak == _ALARMING_STREAK and not self.run.cause:
                self.fail(describe(list(self._suspects), self.counts["pages"]), announces=True)
        elif inspection.unusual:
            self.list_page(page.url, "unusual", inspection.unusual)

    def note_source(self, cached: bool) -> None:
        self.counts["from_cache" if cached else "from_site"] += 1
        if not (cached or self._is_saved):
            self.save()

    def excused(self) -> list[str]:
        """The pages that the last run withheld, if the user has accepted that run."""
        accepted = self._runs.last_like(self.run, outcome="accepted")
        return [page["url"] for page in accepted.listed if page["fate"] == "withheld"] if accepted else []

    def _count_records(self, inspection: Inspection, cached: bool) -> None:
        self.count("pages")
        self.count("records", len(inspection.records))
        for field, number in Counter(chain.from_iterable(inspection.records)).items():
            self.count(f"fields/{field}", number)
        for field, text in inspection.unparsed:
            self.count(f"unparsed/{field}")
            if self.counts[f"unparsed/{field}"] == 1:
                self.log(
                    logging.WARNING,
                    f"{field}: {text[:80]!r} is not of its type, and is left out: {inspection.url}",
                )
        if not (cached or inspection.suspect):
            self._sampled_from += 1
            if len(self.sample) < _SAMPLED_PAGES:
                self.sample.append(inspection)
            elif (place := self._random.randrange(self._sampled_from)) < _SAMPLED_PAGES:
                self.sample[place] = inspection

    def list_page(self, url: str, fate: str, reason: str) -> None:
        self.count(fate)
        is_news = self.counts[fate] <= _WARNINGS and self.run.cause in (None, "lost")
        level = _LEVELS.get(fate, logging.WARNING if is_news else logging.INFO)
        self.log(level, f"{fate}: {url}: {reason}")
        if self.counts[fate] <= _LISTED_PAGES:
            self.run.listed.append({"url": one_line(url), "fate": fate, "reason": one_line(reason)})

    def note(self, line: str, level: int = logging.INFO) -> None:
        """Say something that is no failure, in the log and in the run's report."""
        self.run.report.append(one_line(line))
        self.log(level, line)

    def use_version(self, version: int) -> None:
        self.run.version = version
        self._set("version", version)

    def new_version(self, wrapper: Wrapper, version: int, note: str, incident: Incident) -> None:
        self.run.incidents.append(incident)
        self.sample, self._sampled_from, self.refusal = [], 0, []
        self.use_version(version)
        self.run.report.append(one_line(f"version {version}: {note}"))
        self.count("repairs")
        self._set("outcome", self._outcome(self.run.cause))
        self.log(logging.WARNING, f"now using version {version}: {note}")
        self._send(signals.wrapper_repaired, wrapper=wrapper, version=version)

    def announce(self, failure: Failure) -> None:
        self.log(logging.WARNING, failure.report[0])
        self._send(signals.wrapper_broken, cause=failure.cause, report=list(map(one_line, failure.report)))

    def fail(self, failure: Failure, announces: bool = False) -> None:
        """The first failure is the run's."""
        if announces and failure.cause != "lost":
            self.announce(failure)
        if not self.run.cause:
            self.run.outcome, self.run.cause = self._outcome(failure.cause), failure.cause
            self._failure = failure
            self.run.report += map(one_line, [*failure.report, *self.refusal])
            self._set("outcome", self.run.outcome)
            self._set("cause", failure.cause)

    def fail_with(self, error: Exception) -> None:
        self.fail(Failure("error", [str(error)]))

    def foresee(self, failure: Failure | None) -> Cause | None:
        """Put the outcome in the stats before the spider closes, which is when monitors read them."""
        cause = self.run.cause or (failure.cause if failure else None)
        self._set("outcome", self._outcome(cause))
        return cause

    def final_failure(
        self, waiting: list[WatchedPage], lost: int, drift: list[str], is_finished: bool
    ) -> Failure | None:
        """What is wrong with the run as a whole, given the expected pages that are held or lost."""
        counts = self.counts
        suspects = [*self._suspects, *(page for page in waiting if page.inspection.suspect)]
        others = max(counts["withheld"] + counts["suspect"] - len(self._suspects), 0)
        pages = counts["pages"] + counts["withheld"] + len(waiting)
        if suspects and (
            not are_few(suspects, others, pages) or (is_finished and 2 * len(suspects) >= pages)
        ):
            return describe(suspects, pages, others=others)
        if is_finished and (refusal := self._refusals()):
            return refusal
        if drift:
            return Failure("layout", ["the last pages that were exported may be wrong", *drift])
        return self._losses(lost) or (self._shortfall() if is_finished else None)

    def _losses(self, lost: int) -> Failure | None:
        counts, causes = self.counts, list(getattr(self._context.crawler.spider, "losses", ()))
        self._set("lost", lost)
        if self.interruption and not causes:
            causes.append(f"it was stopped early ({self.interruption})")
        missed, expected = (
            lost + counts["withheld"] + counts["suspect"],
            lost + counts["withheld"] + counts["pages"],
        )
        if missed > self._context.tolerated_loss * expected:
            how = {"could not be fetched or used": lost, "did not fit": missed - lost}
            causes += [
                f"{number:,} of {expected:,} expected pages {why}" for why, number in how.items() if number
            ]
        return Failure("lost", causes) if causes else None

    def _outcome(self, cause: Cause | None) -> Outcome:
        if cause:
            return "incomplete" if cause == "lost" else "broken"
        return "repaired" if self.counts["repairs"] else "healthy"

    def _refusals(self) -> Failure | None:
        statuses = self._context.statuses
        refused = sum(statuses[status] for status in _REFUSALS)
        if 2 * refused > statuses.total():
            named = ", ".join(
                f"{statuses[status]:,} with {status}" for status in _REFUSALS if statuses[status]
            )
            return Failure("blocked", [f"the site refused most of {statuses.total():,} requests: {named}"])
        return None

    def _shortfall(self) -> Failure | None:
        """Whether a run that went to its end was empty, or much smaller than usual."""
        statuses = self._context.statuses
        if (whole := self._whole_crawl()) is None:
            return None
        if not (records := whole["records"] - whole["repeats"]):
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
        run.pages, run.records = whole["pages"], whole["records"] - whole["repeats"]
        run.withheld, run.unusual = counts["withheld"], counts["unusual"]
        run.updated = time.time()
        self._runs.save(run)
        self._is_saved = True

    def beat(self) -> None:
        if self._is_saved:
            self.save()

    def explain(self, wrapper: Wrapper, stranded: int) -> None:
        """Keep what the pages that did not fit were like, and count those that came after the verdict too."""
        run, counts, failure = self.run, self.counts, self._failure
        if failure and failure.is_counted and (misfits := counts["withheld"] + counts["suspect"] - stranded):
            final = tally(misfits, counts["pages"] + counts["withheld"], stranded)
            run.report[run.report.index(failure.report[0])] = final
        elif failure and failure.pages and (later := counts["withheld"] - len(failure.pages)) > 0:
            run.report.append(f"besides these {len(failure.pages):,} pages, {later:,} more were withheld")
        if self._suspects and run.cause in (None, "lost"):
            failure = describe(list(self._suspects), counts["pages"])
        if failure and failure.cause == "layout":
            run.incidents.append(break_of(failure, wrapper))

    def close(self, wrapper: Wrapper | None, is_finished: bool) -> None:
        run, counts = self.run, self.counts
        run.outcome = self._outcome(run.cause)
        run.complete = is_finished and self._whole_crawl() is not None and not counts["from_cache"]
        if wrapper and self.sample:
            run.fields = summarize(wrapper, self.sample)
        self._set("outcome", run.outcome)
        keys = ("pages", "records", "repeats", "withheld", "suspect", "unusual", "unclaimed", "oversized")
        totals = ", ".join(f"{key}: {counts[key]:,}" for key in keys if counts[key]) or "no pages"
        if run.cause in (None, "error"):  # an error has had its line already
            self.log(logging.INFO, f"{run.outcome} ({totals})")
        else:
            said = getattr(self._context.crawler.spider, "losses", ())  # the spider logs these itself
            for line in (f"{run.outcome} ({totals})", *(line for line in run.report if line not in said)):
                self.log(logging.ERROR, line)
        if self._is_saved or (run.cause and not (counts["from_cache"] or self._context.job.is_trial)):
            self.save()

    def _whole_crawl(self) -> Mapping[str, int] | None:
        """The counts of all the job's pages, if this process knows them."""
        return self._tally.totals() if self._context.job.is_partial else self.counts

    def _set(self, key: str, value: object) -> None:
        self._stats.set_value(f"wrap/{self.run.name}/{key}", value)

    def _send(self, signal: object, **arguments: object) -> None:
        crawler = self._context.crawler
        crawler.signals.send_catch_log(signal, spider=crawler.spider, name=self.run.name, **arguments)
