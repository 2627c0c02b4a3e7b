"""Grow a relation from seeds: DIPRE (Brin 1998) refined as in Snowball (Agichtein and Gravano 2000).

Departures: a tuple vouches only for patterns on other sites or, with half a voice, for later patterns on
other pages; the columns' shapes weigh on each match; beliefs are revised as evidence comes in, so an early
mistake does not stay. `dipre` has the algorithm without these.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

from wrappers.errors import WrapperError
from wrappers.relations import dipre
from wrappers.relations.corpus import Corpus
from wrappers.relations.evidence import TRUSTED, Ledger, Match, Rule, Section
from wrappers.relations.facts import Pattern, Relation, describe
from wrappers.relations.judging import judge
from wrappers.relations.keys import shown_keys, winners
from wrappers.relations.layouts import Layouts
from wrappers.relations.occurrences import Finder, Occurrence, occurrences_of
from wrappers.relations.patterns import Template
from wrappers.relations.phrases import Phrases
from wrappers.relations.tagging import ShapeTagger, Tagger
from wrappers.relations.task import Rows, Task
from wrappers.relations.tuples import Row, Values

# The keys are worked out from all the evidence, so only when there is this much more of it.
_GROWTH = 1.1
_WELL_COVERED = 0.5


def snowball(
    corpus: Corpus,
    seeds: Rows,
    key: str | Iterable[str] | None = None,
    min_confidence: float = TRUSTED,
    *,
    negatives: Rows = (),
    valid: Mapping[str, Iterable[str]] | None = None,
    patterns: Iterable[str | Pattern] = (),
    alpha: float = 0,
    min_support: int = 2,
    tagger: Tagger | None = None,
    textbook: bool = False,
) -> Relation:
    """Find the tuples that the pages state in the same way as the seeds.

    `key` names the columns that have one tuple for each value: `()` for none, None to let the pages show.
    `negatives` are tuples known to be wrong, `valid` lists all the values of some columns, and `patterns`
    are your own. A pattern needs `min_support` known tuples, and each of its unknown matches counts as
    `alpha` of a wrong one. `tagger` finds the entities in running text.
    """
    if not isinstance(corpus, Corpus):
        raise WrapperError(f"snowball takes a Corpus, not {type(corpus).__name__}; try Corpus(pages)")
    task = Task(
        seeds,
        key,
        min_confidence,
        negatives=negatives,
        valid=valid,
        patterns=patterns,
        alpha=alpha,
        min_support=min_support,
        tagger=tagger,
    )
    return dipre.textbook(corpus, task) if textbook else Bootstrap(corpus, task).finish()


class Bootstrap:
    """The loop, one round at a time. The corpus may grow between rounds."""

    def __init__(self, corpus: Corpus, task: Task) -> None:
        self.round = 0
        self._corpus, self._task = corpus, task
        self._ledger = Ledger(task.seeds, task.negatives, task.new_shapes(), task.keys or ())
        self._layouts = Layouts(corpus, self._ledger)
        tagger = task.tagger or ShapeTagger(corpus, list(task.valid.values()), chain(*task.seeds.values()))
        self._phrases = Phrases(corpus, self._ledger, tagger, task.min_support)
        for url_prefix, template in task.patterns:
            if template.is_phrase and not url_prefix:
                self._phrases.give(template)
            else:
                self._layouts.give(template, url_prefix)
        self._rules: dict[Rule, None] = {}
        self._prose_rules: dict[Rule, None] = {}
        self._unmatched = Section(Rule(Template((), "", (), ""), "", 0))
        self._fresh: Mapping[Row, Values] = task.seeds
        self._known = Finder({})
        self._trusted: dict[Row, Values] = {}
        self._pages_seen = self._evidence_at_keys = 0

    @property
    def is_settled(self) -> bool:
        """Whether another round would change nothing."""
        waiting = self._fresh or self._ledger.changed_sections or self._layouts.has_work
        return self.round > 1 and not waiting and self._pages_seen == len(self._corpus)

    @property
    def url_prefixes(self) -> set[str]:
        """Where the trusted patterns look."""
        return {rule.url_prefix for rule in self._rules if rule.confidence >= TRUSTED and rule.url_prefix}

    @property
    def shared_columns(self) -> list[int]:
        """The columns in which many tuples may have one value."""
        return [column for column in range(len(self._task.columns)) if column not in self._ledger.keys]

    def confidence(self, row: Row) -> float:
        return self._ledger.beliefs[row].confidence

    def pages_stating(self, row: Row) -> set[int]:
        return {match.page for match in self._ledger.beliefs[row].matches}

    def step(self) -> Mapping[Row, Values]:
        """Run a round, and return the tuples that are trusted for the first time."""
        self.round += 1
        self._find_occurrences()
        self._layouts.match(self.round)
        if self.round > 1 and self._reads_prose:
            self._phrases.match(self.round)
        rules = self._count_matches()
        for rule in rules | self._prose_rules:
            judge(rule, self._ledger, self._task.alpha, self._task.min_support)
        self._layouts.promote(rules)
        self._fresh = self._ledger.settle(self.round)
        return self._fresh

    def finish(self) -> Relation:
        last_round = self.round + self._task.most_rounds
        while not self.is_settled and self.round < last_round:
            self.step()
        task, ledger = self._task, self._ledger
        won = winners(ledger, strict=task.keys is not None)
        spelt = ledger.spelt(row for row, confidence in won.items() if confidence >= task.min_confidence)
        found = [(values, won[row], ledger.beliefs[row]) for row, values in spelt.items()]
        relation = describe(self._corpus, task.columns, ledger.keys, found, self._rules)
        if not relation.facts:
            raise task.found_nowhere(len(self._corpus))
        if len(found) > len(task.seeds):
            return relation
        return replace(relation, advice=self._advice(relation, [won[row] for row in won.keys() - task.seeds]))

    def _advice(self, relation: Relation, doubtful: list[float]) -> str:
        """Why no new fact was found, and what to try."""
        seeds, stated = len(self._task.seeds), len(relation.facts)
        if doubtful:
            return (
                f"{len(doubtful):,} rows were read, but the best has a confidence of {max(doubtful):.2f};"
                " give more seeds, or lower min_confidence"
            )
        if relation.patterns:
            return "the patterns of the seeds match nothing else; bring more pages"
        if stated <= seeds / 2:
            return f"the pages state only {stated} of the {seeds} seeds; spell them as the pages do"
        return (
            f"the pages state {stated} of the {seeds} seeds, but too few of them alike; give more seeds or"
            " a pattern or, for values that are neither names nor numbers, a list of valid ones"
        )

    @property
    def _reads_prose(self) -> bool:
        """Lists go first. If they confirm each other, running text is slow to read and adds mostly errors."""
        return self._ledger.coverage < _WELL_COVERED or bool(self._task.patterns or self._task.tagger)

    def _find_occurrences(self) -> None:
        """Look for new tuples on all pages, through the index, and for old tuples on the new pages."""
        new_pages = self._corpus.urls(after=self._pages_seen)
        self._layouts.add_pages(new_pages)
        self._trusted |= self._fresh
        if self._pages_seen:
            for page, _ in new_pages:
                self._observe(self._known.find(self._corpus.document(page)))
        self._observe(occurrences_of(self._corpus, self._fresh))
        self._known.add(self._fresh)
        self._pages_seen += len(new_pages)

    def _observe(self, occurrences: Iterable[Occurrence]) -> None:
        for occurrence in occurrences:
            self._layouts.observe(occurrence, self.round)
            if self._reads_prose:
                self._phrases.observe(occurrence, self._trusted[occurrence.row])
            if seed := self._task.seeds.get(occurrence.row):
                span = occurrence.spans[0][0], occurrence.spans[-1][1]
                sighting = Match(seed, self._unmatched, occurrence.document.number, "", span, ())
                self._ledger.beliefs[occurrence.row].matches.append(sighting)

    def _count_matches(self) -> dict[Rule, None]:
        """Count the sections that changed, and return their rules."""
        ledger = self._ledger
        rules = ledger.count_changed()
        rules.pop(self._unmatched.rule, None)
        self._rules |= rules
        self._prose_rules |= {rule: None for rule in rules if rule.prose}
        if self._task.keys is None and ledger.size >= self._evidence_at_keys * _GROWTH:
            self._evidence_at_keys, keys = ledger.size, shown_keys(ledger, self._rules)
            if keys != ledger.keys:
                ledger.keys = keys
                ledger.reconsider()
                return self._count_matches()
        return rules
