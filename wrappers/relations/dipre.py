"""DIPRE (Brin 1998) with Snowball's confidence, as the textbook has them. Good for study and comparison.

Departures: contexts are taken from the page's outline, and a value holds no tag.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from wrappers.relations.confidence import Tally, tuple_confidence
from wrappers.relations.corpus import Corpus
from wrappers.relations.evidence import Belief, Match, Rule, Section
from wrappers.relations.facts import Relation, describe
from wrappers.relations.keys import unique_columns
from wrappers.relations.occurrences import Occurrence, occurrences_of
from wrappers.relations.patterns import Template, shared_start
from wrappers.relations.task import Task
from wrappers.relations.tuples import Row, row_of

_CONTEXT = 10
_LEAST_SPECIFICITY = 100


def generate_patterns(occurrences: Sequence[Occurrence], min_support: int) -> Iterator[tuple[str, Template]]:
    """Group occurrences by order and middle, and yield the URL prefix and template of each specific group."""
    groups = defaultdict(list)
    for occurrence in occurrences:
        groups[occurrence.order, occurrence.middles].append(occurrence)
    waiting = list(groups.values())
    while waiting:
        group = waiting.pop()
        if len({occurrence.row for occurrence in group}) < min_support:
            continue
        url_prefix, template = generate_pattern(group)
        specificity = math.prod(map(len, (url_prefix, template.prefix, *template.middles, template.suffix)))
        if specificity * len(group) >= _LEAST_SPECIFICITY:
            yield url_prefix, template
        elif any(occurrence.document.url != url_prefix for occurrence in group):
            waiting += _split_by_url(group, len(url_prefix) + 1)


def generate_pattern(group: Sequence[Occurrence]) -> tuple[str, Template]:
    """All that some occurrences with one order and middle have in common."""
    prefix = shared_start([occurrence.before(_CONTEXT)[::-1] for occurrence in group])[::-1]
    suffix = shared_start([occurrence.after(_CONTEXT) for occurrence in group])
    url_prefix = shared_start([occurrence.document.url for occurrence in group])
    return url_prefix, Template(group[0].order, prefix, group[0].middles, suffix, literal=True)


def categorise(rows: Collection[Row], known: Collection[Row], task: Task, keys: Sequence[int]) -> Tally:
    """A match is negative if it gives a known key other values, is a negative seed or is not valid."""
    taken = {(column, row[column]) for row in known for column in keys}
    positive = sum(row in known for row in rows)
    negative = sum(
        row in task.negatives
        or not task.is_valid(row)
        or any((column, row[column]) in taken for column in keys)
        for row in rows
        if row not in known
    )
    return Tally(positive, negative, len(rows) - positive - negative)


def textbook(corpus: Corpus, task: Task) -> Relation:
    keys = unique_columns(task.seeds, len(task.columns)) if task.keys is None else task.keys
    known, fresh = dict.fromkeys(task.seeds, 0), task.seeds
    occurrences: list[Occurrence] = []
    rules: dict[tuple[str, Template], Rule] = {}
    for round_number in count(1):
        occurrences += occurrences_of(corpus, fresh)
        if not occurrences and not task.patterns:
            raise task.found_nowhere(len(corpus))
        for pattern in [*task.patterns, *generate_patterns(occurrences, task.min_support)]:
            if pattern not in rules:
                rules[pattern] = _matched(corpus, Rule(pattern[1], pattern[0], round_number), task)
        beliefs = _weigh(rules.values(), known, task, keys)
        sure = (row for row, belief in beliefs.items() if belief.confidence > task.min_confidence)
        fresh = {row: beliefs[row].matches[0].values for row in sure if row not in known}
        known |= dict.fromkeys(fresh, round_number)
        if not fresh or round_number == task.most_rounds:
            break
    found = []
    for row in known.keys() & beliefs.keys():
        belief = beliefs[row]
        belief.round = known[row]
        found.append(
            (task.seeds.get(row, belief.matches[0].values), belief.confidence if belief.round else 1, belief)
        )
    return describe(corpus, task.columns, keys, found, rules.values())


def _split_by_url(group: Sequence[Occurrence], length: int) -> list[list[Occurrence]]:
    parts = defaultdict(list)
    for occurrence in group:
        parts[occurrence.document.url[:length]].append(occurrence)
    return list(parts.values())


def _matched(corpus: Corpus, rule: Rule, task: Task) -> Rule:
    section = Section(rule)
    rule.sections.append(section)
    for page, url in corpus.urls():
        if url.startswith(rule.url_prefix):
            for values, span in rule.template.matches(corpus.document(page).outline, task.shapes):
                section.matches.append(Match(values, section, page, "", span, (), row=row_of(values)))
    return rule


def _weigh(
    rules: Collection[Rule], known: Collection[Row], task: Task, keys: Sequence[int]
) -> dict[Row, Belief]:
    beliefs: dict[Row, Belief] = defaultdict(Belief)
    for rule in rules:
        [section] = rule.sections
        rule.tally = categorise({match.row for match in section.matches}, known, task, keys)
        section.known = [match for match in section.matches if match.row in known]
        section.confidence = rule.confidence = rule.tally.confidence(task.alpha)
        for match in section.matches:
            if match.row not in task.negatives and task.is_valid(match.row):
                beliefs[match.row].matches.append(match)
    for belief in beliefs.values():
        sections = dict.fromkeys(match.section for match in belief.matches)
        belief.confidence = tuple_confidence(section.confidence for section in sections)
    return beliefs
