"""Rank a list's candidate iteration rules by how well the items that they cut line up with the labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from math import log2

from wrappers.examples import goes_on
from wrappers.html.classes import is_plain
from wrappers.induction.costs import BARE, GRAVE, HEAVY, SMALL, WRONG
from wrappers.induction.labels.tree import Sample
from wrappers.induction.lists.iteration import Alignment, ListCase, align, iteration_rules
from wrappers.induction.lists.regions import ALIKE, Iteration
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.tasks import Task
from wrappers.rules.catalog import Rule, Verb
from wrappers.rules.tokens import Tag

_Aligned = list[tuple[ListCase, Alignment]]

_TRIED = 5
_ITEMS_RATED = 40  # of each list; only the best rules are lined up with all


def ranked_iterations(context: Context, task: Task, cases: list[ListCase]) -> list[tuple[Iteration, float]]:
    """The iteration rules that best line up with the labels, each with a rating."""
    rated = _rated_rules(context, task.name, cases)
    iterations, seen = list[tuple[Iteration, float]](), Counter[object]()
    for rating, rule, cost, aligned in rated:
        key = tuple(alignment.spans[0] for _, alignment in aligned)
        seen[key] += 1
        if seen[key] > 2 or len(iterations) == 3 * _TRIED or (iterations and rating > rated[0][0] + 5):
            continue
        narrower = _without_strays(rule, aligned)
        if narrower != rule or any(len(case.label) > _ITEMS_RATED for case in cases):
            aligned = [(case, found) for case in cases if (found := align(context, narrower, case))]
            rating += sum(
                min(3, alignment.lost) for case, alignment in aligned if len(case.label) > _ITEMS_RATED
            )
        if aligned:
            iterations.append((Iteration(context, narrower, cost, aligned), rating))
    return sorted(_by_reach(task, cases, iterations), key=lambda pair: pair[1])[:_TRIED]


def _by_reach(
    task: Task, cases: list[ListCase], iterations: list[tuple[Iteration, float]]
) -> list[tuple[Iteration, float]]:
    """The ratings, corrected by the items that each rule finds beyond the labels."""
    if all(len(case.label) == 1 for case in cases):
        iterations = [
            (iteration, rating + _looseness(iteration, task.samples)) for iteration, rating in iterations
        ]
    if not task.is_root and all(len(case.label) == 1 and goes_on(case.label) for case in cases):
        # One value that is said to be of several is the first of its like, if any follow.
        iterations = [pair for pair in iterations if pair[0].unlabelled_items] or iterations
    if task.is_root:  # where few records are labelled, the rule that finds more like them is the better
        counts = [iteration.unlabelled_items for iteration, _ in iterations]
        iterations = [
            (it, rating - 1.2 * n / (max(counts) + 2))
            for (it, rating), n in zip(iterations, counts, strict=True)
        ]
    return iterations


def _rated_rules(
    context: Context, field: str, cases: list[ListCase]
) -> list[tuple[float, Rule, float, _Aligned]]:
    """Best first: each rule's rating on the first items of the lists, itself, its cost and its items."""
    rated: list[tuple[float, Rule, float, _Aligned]] = []
    beginnings = [replace(case, label=case.label[:_ITEMS_RATED]) for case in cases]
    for rule, cost in sorted(iteration_rules(cases, field).items(), key=lambda pair: pair[1]):
        if sum(rating < cost - 0.5 for rating, *_ in rated) >= 2 * _TRIED:
            break  # no later rule can come near these
        aligned, faults, failed = [], 0.0, 0
        for case in beginnings:
            if alignment := align(context, rule, case):
                aligned.append((case, alignment))
                faults += WRONG * alignment.lost / len(case.label) + GRAVE * min(1, alignment.lost * 2)
                faults += min(HEAVY, SMALL * alignment.skipped) + alignment.is_shifted
                faults += BARE * _begins_midway(rule, case, alignment) / len(cases)
            elif (failed := failed + 1) > len(cases) / 2 or (not aligned and len(cases) < 3):
                break
        else:
            if aligned:
                rated.append((cost + faults + WRONG * failed, rule, cost, aligned))
    return sorted(rated, key=lambda entry: entry[0])


def _begins_midway(rule: Rule, case: ListCase, alignment: Alignment) -> bool:
    """Whether each item has a row or the like of its own, and the rule cuts from within that to the next."""
    if rule.start[0].verb is Verb.ENTER or not isinstance(rule.start[0].landmark[0], Tag):
        return False
    document, rows = case.document, []
    for start, _ in alignment.spans[: alignment.last + 2][:4]:
        around = islice(document.ancestors(document.text.find(">", start) + 1, case.low), 4)
        rows.append(next((tag for tag in around if document.names[tag] in ("tr", "li", "article")), None))
    return len(set(rows) - {None}) == len(rows) > 1


def _looseness(iteration: Iteration, samples: Sequence[Sample]) -> float:
    """Where every labelled list has one item, anything around it fits; an item is what repeats elsewhere."""
    counts = {
        sum(iteration.likeness(page.text, span) >= ALIKE for span in iteration.cut(page.text, low, high)[:20])
        for page, low, high in samples[:20]
    }
    start, end = iteration.aligned[0][1].spans[0]
    return 0.1 * log2(2 + end - start) + 1.5 * (len(counts - {0}) < 2)


def _without_strays(rule: Rule, aligned: Sequence[tuple[ListCase, Alignment]]) -> Rule:
    """Rule out a class, such as `advert`, that all the skipped items have and no labelled one has."""
    [step] = rule.start
    tag = step.landmark[0]
    if not isinstance(tag, Tag) or len(step.landmark) > 1:
        return rule
    wanted, skipped = set[str](), list[set[str]]()
    for case, alignment in aligned:
        document = case.document
        for number, (start, _) in enumerate(alignment.spans[: alignment.last + 1]):
            own = document.tag_before(start) if step.verb is Verb.ENTER else document.tag_after(start)
            words = set(document.attributes(own).get("class", "").split())
            if number in alignment.labels:
                wanted |= words
            else:
                skipped.append(words)
    telling = [word for word in set.intersection(*skipped or [set()]) - wanted if is_plain(word)]
    if not telling:
        return rule
    attributes = dict(tag.attributes)
    attributes["class"] = f"{attributes.get('class', '')} !{min(telling)}".strip()
    return replace(rule, start=(replace(step, landmark=(Tag(tag.name, tuple(attributes.items())),)),))
