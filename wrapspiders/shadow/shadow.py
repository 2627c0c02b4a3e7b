"""One callback's items of one type, in one crawl: their sample, their verdict, and what is kept of them."""

from __future__ import annotations

import json
import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import structs

from wrappers.upkeep import absorb, known_urls, summarize_fields
from wrapspiders.registry import Source
from wrapspiders.shadow.captions import captioned_fields
from wrapspiders.shadow.examining import Findings, examine
from wrapspiders.shadow.excuses import is_empty_list
from wrapspiders.shadow.filling import Filler
from wrapspiders.shadow.forms import Taught
from wrapspiders.shadow.norm import Norm, as_texts, learn_defaults, learn_queries, learn_wrapper, measure_norm
from wrapspiders.shadow.origins import is_namesake, learn_origins
from wrapspiders.shadow.pairs import Pair, Sample
from wrapspiders.store.addresses import Addresses
from wrapspiders.store.norms import Norms, StoredNorm
from wrapspiders.store.runs import NO_VERSION, Run, Runs
from wrapspiders.store.versions import Lineage
from wrapspiders.watching.policy import Failure
from wrapspiders.watching.report import Report

if TYPE_CHECKING:
    from wrappers import Wrapper
    from wrappers.pages import Page
    from wrapspiders.shadow.calls import ItemKind
    from wrapspiders.shadow.queries import Query
    from wrapspiders.shadow.source import SpiderCode
    from wrapspiders.watching.context import Context

_NEARLY_ALL = 0.9
_MANY_ITEMS = 20
_EMPTY = "always empty"  # its selector may have been broken when the norm was set
_RAISED = "the callback raised"


class Ending(NamedTuple):
    """How the crawl as a whole has gone."""

    is_finished: bool
    is_fresh: bool  # not all of it came from the HTTP cache, so it may change the store
    is_barren: bool  # no callback gave an item
    errors: list[str]


class Shadow:
    """Its steps are `open`, `meet` for each page, `examine`, which may take seconds, and `conclude`."""

    def __init__(self, kind: ItemKind, context: Context, code: SpiderCode) -> None:
        own = kind.item_class.rpartition(":")[2].rpartition(".")[2]
        self.kind, self.name = kind, f"{context.job.spider}.{kind.callback}.{own}".removesuffix(".dict")
        self._context, self._code = context, code
        self.counts: Counter[str] = Counter()
        self.norm: Norm | None = None
        self.filler: Filler | None = None
        self._sample = Sample()
        self._wrapper: Wrapper | None = None
        self._lineage: Lineage | None = None
        self._version = NO_VERSION
        self._known: set[str] = set()
        self._addresses = Addresses(context.store, f"{self.name}/{code.digest}", context.job.key)
        self._why_new = "this first run sets the norm"
        self._first_error = ""
        self._findings = Findings()
        self._failure: Failure | None = None
        self._taught: Taught | None = None
        self._is_retaught = False
        self._new_norm: Norm | None = None

    def open(self, stored: StoredNorm, fills: bool) -> None:
        """Take up the norm of earlier runs, unless it is of other code or the user has overruled it."""
        if stored.code != self._code.digest:
            self._why_new = "the spider's code has changed, so this run sets the norm anew"
            return
        if any(run.outcome == "accepted" for run in Runs(self._context.store).latest(self.name, 1)):
            self._why_new = "the last run was accepted, so this run sets the norm anew"
            return
        norm = self.norm = msgspec.convert(json.loads(stored.norm), Norm, str_keys=True)
        self._sample = Sample(norm.fields)
        if norm.lineage:
            self._lineage = Lineage(self._context.store, norm.lineage)
            current = self._lineage.current()
            self._wrapper, self._version = current.wrapper, current.number
            self._known = set(known_urls(current.wrapper))
            if fills and norm.is_checked:
                self.filler = Filler(
                    self._context.crawler,
                    norm,
                    current.wrapper,
                    self._sample,
                    _loaded_class(self.kind.item_class),
                    self._code,
                )

    def meet(self, pair: Pair, items: int, read: Callable[[], Page | None]) -> None:
        self.counts["pages"] += bool(items)
        self.counts["records"] += items
        if pair.error:
            self.counts["raised"] += 1
            self._first_error = self._first_error or f"{pair.error} at {pair.url}"
        if self.norm:
            pair.blank(self.norm.defaults)
        if self.norm and not items:
            had = self._addresses.had
            pair.gave_items = had("records", pair.url)
            pair.is_expected = pair.gave_items or (self.norm.is_fruitful and not had("none", pair.url))
        self._addresses.add("records" if items else "none", pair.url)
        self._sample.offer(pair, read, pair.url in self._known)

    def examine(self, responses: int) -> None:
        """Judge the sample, and learn from it if it is healthy. Touches neither the crawl nor the store."""
        norm, sample = self.norm, self._sample
        pairs = [pair for pair in sample.pairs if pair.counts]
        if norm and pairs:
            self._findings = examine(norm, self._wrapper_now, pairs, sample.even)
            # An early verdict was on few pages, and stands only if it has changed items.
            filler = self.filler
            if filler and filler.findings and filler.counts.total() and not self._findings.breaks:
                self._findings = filler.findings
        if self._findings.obstacle:
            self._failure = Failure("blocked", [f"the site answered with {self._findings.obstacle} pages"])
        elif norm and self._findings.breaks:
            from wrapspiders.shadow.advice import report_of  # it imports the learner

            self._failure = Failure("layout", report_of(self._findings, norm, self._wrapper))
        elif self.counts["records"] and 2 * len(pairs) >= (norm.pages if norm else 0):
            self._learn(pairs, responses)

    def _learn(self, pairs: list[Pair], responses: int) -> None:
        """Take the wrapper and the norm of the next run from a healthy sample."""
        norm, sample, constants = self.norm, self._sample, self._code.constants
        defaults = learn_defaults(sample, constants) | (norm.defaults if norm else {})
        for pair in pairs:
            pair.blank(defaults)
        witness, queries = self._findings.witness, norm.queries if norm else {}
        origins = learn_origins(pairs, self._code)
        is_outdated = self._findings.is_outdated or self._wrapper_now is not self._wrapper
        self._is_retaught = not norm or is_outdated or self._shows_more(norm, pairs)
        if self._is_retaught:
            self._taught, queries = self._teach(origins)
        elif witness:
            self._taught = Taught(witness.wrapper, witness.forms)
        others = [pair for pair in sample.pairs if not pair.counts]
        is_fruitful = self.counts["pages"] >= _NEARLY_ALL * responses or (
            bool(others)
            and all(is_empty_list(pair, self._taught and self._taught.wrapper) for pair in others)
        )
        measured = measure_norm(sample, self._taught, constants, is_fruitful)
        origins = {name: origin for name, origin in origins.items() if name not in measured.forms}
        captioned = norm.captioned if norm else ()
        if self._taught and self._is_retaught:
            captioned = captioned_fields(self._taught.wrapper, pairs)
        self._new_norm = structs.replace(
            measured, queries=queries, defaults=defaults, origins=origins, captioned=captioned
        )
        if witness and not self._is_retaught:
            seen = [pair.inspected(witness.wrapper) for pair in self._findings.sound]
            self._taught = Taught(absorb(witness.wrapper, seen), witness.forms)

    def _teach(self, origins: Mapping[str, str]) -> tuple[Taught | None, dict[str, list[Query]]]:
        """A value that was passed on may stand on the page too. It is read there if a selector finds it."""
        from wrappers.editing import keep_fields

        sample, constants = self._sample, self._code.constants
        passed = {name for name, origin in origins.items() if origin.startswith("passed")}
        if not (taught := learn_wrapper(sample, constants, origins.keys() - passed)):
            return None, {}
        queries = learn_queries(sample, taught, constants)
        unread = {name for name in passed - queries.keys() if is_namesake(origins[name], name)}
        if unread & taught.forms.keys():
            forms = {name: form for name, form in taught.forms.items() if name not in unread}
            taught = Taught(keep_fields(taught.wrapper, forms), forms) if forms else None
        return taught, queries

    def _shows_more(self, norm: Norm, pairs: list[Pair]) -> bool:
        """Whether this sample can teach what the last could not."""
        filled = {name for pair in pairs for item in as_texts(pair.items) for name in item}
        seen = {field.path[0] for field in norm.profile.fields if field.values.seen}
        return len(pairs) >= 2 * norm.pages or not filled <= seen

    def conclude(self, ending: Ending, norms: Norms) -> Run | None:
        """Put the outcome in the stats, the log and the store. None if this job gives no such items."""
        norm = self._new_norm or self.norm
        report = self._counted_report(norm)
        if failure := self._failure or self._shortfall(report, ending):
            report.fail(failure, announces=True)
            if self.filler:
                counts = self.filler.counts
                report.run.report.append(
                    f"values filled in: {counts['filled']:,}; items added: {counts['added']:,}"
                )
        elif self.counts["records"]:
            for line in self._notes():
                report.note(line, logging.WARNING if line.startswith((_EMPTY, _RAISED)) else logging.INFO)
        elif self.norm or ending.is_barren or not ending.is_finished:
            return None
        else:
            report.note("the spider's code has changed, and gives these items no more")
            norms.forget(*self.kind)
        if ending.is_fresh:
            self._keep(report, norms, ending.is_finished and not self._context.job.is_partial)
        report.run.lineage = self._lineage.key if self._lineage else None
        report.note_source(cached=not ending.is_fresh)
        if norm and (pages := [as_texts(pair.items) for pair in self._sample.even if pair.items]):
            report.run.fields = summarize_fields(norm.profile, pages)
        report.close(None, ending.is_finished)
        return report.run

    def _counted_report(self, norm: Norm | None) -> Report:
        report = Report(self.name, (), self._version, self._context)
        report.run.started = self._context.crawler.stats.get_value("start_time").timestamp()
        for key, number in (self.counts + (self.filler.counts if self.filler else Counter())).items():
            report.count(key, number)
        report.count("covered", len(norm.forms) if norm else 0)
        return report

    def _shortfall(self, report: Report, ending: Ending) -> Failure | None:
        """Far fewer items than usual, as when the selector of a link breaks. A few may come and go."""
        usual = Runs(self._context.store).usual_records(report.run)
        is_due = bool(usual) and (
            ending.is_barren or (self.norm is not None and median(usual) >= _MANY_ITEMS)
        )
        failure = report.final_failure([], 0, [], ending.is_finished and is_due)
        return failure and Failure(failure.cause, [*failure.report, *ending.errors])

    def _notes(self) -> Iterator[str]:
        if self.norm is None:
            yield self._why_new
        elif self._findings.witness and self._findings.witness.refusal:
            yield "the pages have changed; the items are as usual, but not all their values could be checked"
        if raised := self.counts["raised"]:
            yield f"{_RAISED} on {raised:,} of the pages, which is taken for no break: {self._first_error}"
        if self._new_norm and self._is_retaught:
            fields, forms = self._new_norm.profile.fields, self._new_norm.forms
            groups = {
                f"covered, by a wrapper checked on {self._new_norm.pages:,} of the pages": list(forms),
                "only profiled": [one.name for one in fields if one.name not in forms and one.values.seen],
                _EMPTY: [one.name for one in fields if not one.values.seen],
            }
            yield from (f"{group}: {', '.join(names)}" for group, names in groups.items() if names)

    def _keep(self, report: Report, norms: Norms, is_whole: bool) -> None:
        """A failed run leaves the norm as it is, and keeps only a proven repair."""
        if report.run.cause:
            witness = self._findings.witness
            wrapper = witness.wrapper if witness and witness.is_repaired else self._wrapper_now
            if wrapper is not None and wrapper is not self._wrapper:
                self._add_version(wrapper, f"repaired beside spider {self._context.job.spider}", report)
            return
        self._addresses.save(is_whole)
        if self._new_norm is None:
            return
        if self._taught and self._is_retaught:
            self._add_version(self._taught.wrapper, f"learned from spider {self._context.job.spider}", report)
        elif self._taught and self._lineage:
            self._lineage.follow(self._version, self._taught.wrapper)
        norm = structs.replace(
            self._new_norm, lineage=self._lineage.key if self._lineage and self._taught else ""
        )
        norms.save(StoredNorm(*self.kind, self._code.digest, json.dumps(msgspec.to_builtins(norm))))

    def _add_version(self, wrapper: Wrapper, note: str, report: Report) -> None:
        if self._lineage:
            self._version = self._lineage.add(wrapper, note)
            self._lineage.promote(self._version)
        else:
            source = Source(self.name, wrapper, report.run.id)
            self._lineage, self._version = Lineage.open(self._context.store, source, note), 1
        report.use_version(self._version)

    @property
    def _wrapper_now(self) -> Wrapper | None:
        return self.filler.wrapper if self.filler else self._wrapper


def _loaded_class(name: str) -> object:
    """None unless the spider has imported it."""
    module, _, path = name.partition(":")
    return reduce(lambda owner, part: getattr(owner, part, None), path.split("."), sys.modules.get(module))
