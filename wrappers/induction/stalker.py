"""STALKER's hierarchical induction: learn each node of the catalog tree within its parent.

From Muslea, Minton and Knoblock, "A Hierarchical Approach to Wrapper Induction" (1999). Departure: labels are
values and not marked stretches, so a list's iteration rule is what first tells where its items are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import log2
from typing import Any

from wrappers.examples import LabelProblem
from wrappers.induction.context import Context
from wrappers.induction.covering import Cover
from wrappers.induction.fields import Learned, learn_value, unlike
from wrappers.induction.iteration import ListCase, align, iteration_rules, line_up
from wrappers.induction.labels import Case, Label, Labelled, Sample, Shape, leaves
from wrappers.induction.likeness import ValueModel
from wrappers.induction.regions import ALIKE, Iteration, learn_region
from wrappers.induction.sequences import in_arrays, separated, separators
from wrappers.induction.voting import Ballot, vote
from wrappers.rules.catalog import Group, Listing, Node, Rule, Value
from wrappers.rules.scanner import Cutter, scanner_for
from wrappers.tokens import Tag

_ITERATIONS_TRIED = 5
_MOST_LISTS = 10
_ERROR = 4.0
_DOUBTFUL = 3.0


@dataclass(frozen=True)
class Task:
    """A node to learn."""

    name: str
    shape: Shape
    cases: Sequence[Case[Any]]
    samples: Sequence[Sample]
    is_root: bool = False
    in_script: bool = False


def learn_node(context: Context, task: Task) -> Learned[Node] | None:
    if task.shape.is_list:
        return _learn_listing(context, task)
    if task.shape.fields:
        return _learn_group(context, task)
    cases = [case for case in task.cases if case.label is None or case.label.occurrences]
    return learn_value(context, task.name, cases, task.samples, task.in_script)


def _learn_group(context: Context, task: Task) -> Learned[Group] | None:
    fields, score, problems = [], 0.0, []
    records = [case for case in task.cases if case.label]
    # A page or an item without a record says little of each field: it is enough that most are missing.
    blanks = [case for case in task.cases if case.label is None][: None if len(task.shape.fields) == 1 else 0]
    for name, shape in task.shape.fields.items():
        cases = [replace(case, label=case.label[name]) for case in records if name in case.label]
        cases += [replace(case, label=[] if shape.is_list else None) for case in blanks]
        child = replace(task, name=name, shape=shape, cases=cases, is_root=False)
        learned = _learn_heading(context, task, child) or learn_node(context, child)
        if learned and records[0].low:
            learned = _minding_gaps(
                context, child, learned, [case for case in records if name not in case.label]
            )
        if learned:
            fields.append((name, learned.node))
            score, problems = score + learned.score, problems + learned.problems
        else:
            problems += [
                LabelProblem(case.document.name, name, leaf.value, "is on the page, but no rule finds it")
                for case in cases
                for leaf in leaves(case.label)
                if leaf.occurrences
            ]
    if not fields:
        return None
    own = {name for name, node in fields if not (isinstance(node, Value) and node.heading)}
    usual = min(sum(bool(case.label.get(name)) for name in own) for case in records)
    return Learned(
        Group(tuple(fields), max(1, (usual + (not records[0].low)) // 2)), score / len(fields), problems
    )


def _minding_gaps(
    context: Context, field: Task, learned: Learned[Node], unsaid: list[Case[Any]]
) -> Learned[Node]:
    """A record of a list that leaves a field out mostly lacks it: surely so if the rule takes another's value."""
    scanner = scanner_for(learned.node, in_script=field.in_script)
    found = [
        (case, value) for case in unsaid if (value := scanner.one(case.document.page, case.low, case.high))
    ]
    if not found:
        return learned
    absent = [replace(case, label=[] if field.shape.is_list else None) for case in unsaid]
    stricter = learn_node(context, replace(field, cases=[*field.cases, *absent]))
    steals = any(leaf.value == value for case, value in found for leaf in leaves(case.label))
    return stricter if stricter and _total(stricter) < _total(learned) + (10 if steals else 2) else learned


def _learn_heading(context: Context, records: Task, field: Task) -> Learned[Value] | None:
    """A value that stands above the records of a list page, and not in each, such as their category."""
    cases = [case for case in field.cases if isinstance(case.label, Label) and case.label.occurrences]
    outside = sum(not any(case.label.within(case.low, case.high)) for case in cases)
    if not records.is_root or outside * 2 <= len(cases):
        return None
    gaps: list[Case[Label | None]] = []
    for earlier, case in zip([None, *cases], cases, strict=False):
        if earlier is None or earlier.document is not case.document:
            gaps.append(replace(case, low=0, high=case.low))
        else:
            is_new = earlier.label.value != case.label.value
            if is_new or not any(case.label.within(earlier.low, case.low)):
                gaps.append(Case(case.document, earlier.low, case.low, case.label if is_new else None))
    learned = learn_value(context, field.name, gaps, ())
    return learned and replace(learned, node=replace(learned.node, heading=True, second=None))


def _learn_listing(context: Context, task: Task) -> Learned[Listing] | None:
    full = [case for case in task.cases if any(leaf.occurrences for leaf in leaves(case.label))]
    if not full:
        return None
    full.sort(key=lambda case: -len(case.label))
    empty = [case for case in task.cases if not case.label]
    options: list[Learned[Listing]] = []
    for option in _listings(context, task, full, empty):
        options.append(option)
        if task.shape.fields and not option.problems and option.score < 7:
            break
    if not options:
        return None
    ballots = [Ballot(_total(option), number, []) for number, option in enumerate(options)]
    if len(options) > 1 and not task.shape.fields:
        _answer(task, options, ballots)
    vote(ballots, [], range(len(ballots[0].answers)), bool(empty))
    ranked = sorted(zip(ballots, options, strict=True), key=lambda pair: pair[0].score)
    best = ranked[0][1]
    for ballot, option in ranked[1:]:
        is_other = option.node.each != best.node.each or option.node.separator != best.node.separator
        if (
            is_other
            and not option.problems
            and ballot.answers == ranked[0][0].answers
            and not task.shape.fields
        ):
            return replace(best, node=replace(best.node, second=option.node))
    return best


def _total(option: Learned[Node]) -> float:
    return option.score + _ERROR * min(len(option.problems), 2 + len(option.problems) / 10)


def _answer(task: Task, options: Sequence[Learned[Listing]], ballots: Sequence[Ballot]) -> None:
    model = ValueModel(leaf.value for case in task.cases for leaf in leaves(case.label))
    samples = [task.samples[index] for index in unlike(task.samples, 20)]
    for option, ballot in zip(options, ballots, strict=True):
        scanner = scanner_for(option.node, locates=True, in_script=task.in_script)
        answers = [tuple(map(str, scanner.one(*sample))) for sample in samples]
        ballot.answers = answers
        ballot.likeness = [sum(map(model, answer[:50])) / max(len(answer[:50]), 1) for answer in answers]


def _listings(
    context: Context, task: Task, full: list[ListCase], empty: list[ListCase]
) -> Iterator[Learned[Listing]]:
    stretches = [Sample(case.document.page, case.low, case.high) for case in full]
    taught = [full[index] for index in unlike(stretches, _MOST_LISTS)]
    samples = [task.samples[index] for index in unlike(task.samples, 20)]
    best = float("inf")
    for iteration, rating in _iterations(context, task, taught):
        if rating > best + 1.5:
            break
        for region, continues, doubt in _regions(task, iteration, empty[:4], samples):
            listing = Listing(Value(), region.rules, (iteration.rule,))
            if region.chosen and (option := _with_items(context, task, listing, continues)):
                option.score += iteration.cost + region.score + doubt
                best = min(best, _total(option))
                yield option
                if not option.problems:
                    break
    wholes = [
        (mark, [separated(context, mark, case) for case in taught + empty[:4]]) for mark in separators(taught)
    ]
    wholes.append(((), [in_arrays(case, task.is_root) for case in taught + empty[:4]]))
    for separator, cases in wholes:
        if sum(bool(case.label and case.label.occurrences) for case in cases) * 2 >= len(taught) and (
            whole := learn_value(context, task.name, cases, samples, task.in_script)
        ):
            listing = Listing(Value(), whole.node.rules, separator=separator)
            if option := _with_items(context, task, listing, task.is_root):
                option.score += whole.score + 0.8
                yield option


def _regions(
    task: Task, iteration: Iteration, empty: list[ListCase], samples: list[Sample]
) -> Iterator[tuple[Cover, bool, float]]:
    """Ways to bound the list: each with whether it goes on past the labels, and the doubt that this raises."""
    expected = task.is_root and iteration.unlabelled_items > 0
    options = [(learn_region(iteration, task.name, empty, samples, expected), expected, 0.0)]
    if options[0][0].score > _DOUBTFUL and (expected or any(iteration.continued)):
        options.append((learn_region(iteration, task.name, empty, samples, not expected), not expected, 2.0))
    if min(region.score for region, _, _ in options) > _DOUBTFUL and iteration.continue_loosely():
        options.append((learn_region(iteration, task.name, empty, samples, True), True, 2.5 - task.is_root))
    return iter(sorted(options, key=lambda option: option[0].score + option[2]))


def _iterations(context: Context, task: Task, cases: list[ListCase]) -> list[tuple[Iteration, float]]:
    """The iteration rules that best line up with the labels, each with a rating."""
    rated = []
    for rule, cost in iteration_rules(cases, task.name).items():
        aligned, faults, failed = [], 0.0, 0
        for case in cases:
            if alignment := align(context, rule, case):
                aligned.append((case, alignment))
                faults += 6 * alignment.lost / len(case.label) + bool(alignment.lost)
                faults += min(1.5, 0.3 * alignment.skipped) + alignment.is_shifted
            elif (failed := failed + 1) > len(cases) / 2 or (not aligned and len(cases) < 3):
                break
        else:
            if aligned:
                rated.append((cost + faults + 6 * failed, _without_strays(rule, aligned), cost, aligned))
    rated.sort(key=lambda entry: entry[0])
    iterations, seen = [], dict[object, int]()
    for rating, rule, cost, aligned in rated:
        key = tuple(alignment.spans[0] for _, alignment in aligned)
        seen[key] = seen.get(key, 0) + 1
        if seen[key] <= 2 and len(iterations) < 3 * _ITERATIONS_TRIED:
            if "!" in repr(rule):
                aligned = [(case, align(context, rule, case) or alignment) for case, alignment in aligned]
            iterations.append((Iteration(context, rule, cost, aligned), rating))
    if all(len(case.label) == 1 for case in cases):
        iterations = [
            (iteration, rating + _looseness(iteration, task.samples)) for iteration, rating in iterations
        ]
    if task.is_root:  # where few records are labelled, the rule that finds more like them is the better
        counts = [iteration.unlabelled_items for iteration, _ in iterations]
        iterations = [
            (it, rating - 1.2 * n / (max(counts) + 2))
            for (it, rating), n in zip(iterations, counts, strict=True)
        ]
    return sorted(iterations, key=lambda pair: pair[1])[:_ITERATIONS_TRIED]


def _looseness(iteration: Iteration, samples: Sequence[Sample]) -> float:
    """Where every labelled list has one item, anything around it fits; an item is what repeats elsewhere."""
    counts = {
        sum(iteration.likeness(page.text, span) >= ALIKE for span in iteration.cut(page.text, low, high)[:20])
        for page, low, high in samples[:20]
    }
    start, end = iteration.aligned[0][1].spans[0]
    return 0.1 * log2(2 + end - start) + 1.5 * (len(counts - {0}) < 2)


def _without_strays(rule: Rule, aligned: Sequence[tuple[ListCase, Any]]) -> Rule:
    """Rule out a class, such as `advert`, that all the skipped items have and no labelled one has."""
    step = rule.start[0]
    tag = step.landmark[-1]
    wanted, skipped = set[str](), list[set[str]]()
    for case, alignment in aligned if isinstance(tag, Tag) and len(step.landmark) == 1 else ():
        for number, (start, _) in enumerate(alignment.spans[: alignment.last + 1]):
            document = case.document
            own = document.tag_before(start) if step.verb.name == "ENTER" else document.tag_after(start)
            words = set(document.attributes(own).get("class", "").split())
            if number in alignment.labels:
                wanted |= words
            else:
                skipped.append(words)
    telling = (
        sorted(word for word in set.intersection(*skipped) - wanted if word.isidentifier() or "-" in word)
        if skipped
        else []
    )
    if not telling or not isinstance(tag, Tag):
        return rule
    attributes = dict(tag.attributes)
    attributes["class"] = f"{attributes.get('class', '')} !{telling[0]}".strip()
    return replace(rule, start=(replace(step, landmark=(Tag(tag.name, tuple(attributes.items())),)),))


def _with_items(context: Context, task: Task, listing: Listing, continues: bool) -> Learned[Listing] | None:
    """Learn the items of a list whose stretch and iteration are known, and check the whole against the labels."""
    cutter = Cutter(listing, context.finder)
    cases: list[Case[Labelled]] = []
    samples = [
        Sample(page, *span)
        for page, low, high in task.samples
        for span in cutter.spans(page.text, low, high)[:100]
    ]
    problems = []
    for case in task.cases:
        spans = cutter.spans(case.document.text, case.low, case.high)
        attempts = (line_up(iter(spans[skip:]), case.label, skip) for skip in range(min(len(spans), 30)))
        aligned = (
            min(filter(None, attempts), key=lambda alignment: alignment.lost, default=None)
            if case.label
            else None
        )
        labels = (
            {number + aligned.opening: label for number, label in aligned.labels.items()} if aligned else {}
        )
        for number, span in enumerate(spans):
            if continues and labels and number > max(labels):
                samples.append(Sample(case.document.page, *span))
            else:
                cases.append(Case(case.document, *span, labels.get(number)))
        placed = set(map(id, labels.values()))
        for item in case.label:
            if id(item) not in placed and (
                leaf := next((one for one in leaves(item) if one.occurrences), None)
            ):
                problems.append(
                    LabelProblem(
                        case.document.name, task.name, leaf.value, "is not in the list that the others are in"
                    )
                )
    item_task = replace(
        task,
        shape=task.shape.item,
        cases=cases,
        samples=samples,
        in_script=task.in_script or cutter.yields_script,
    )
    item = learn_node(context, item_task)
    if item is None or isinstance(item.node, Listing):
        return None
    if isinstance(item.node, Group) and len(task.shape.fields) > 1:
        item = _against_strays(item.node, item, item_task)
    assert not isinstance(item.node, Listing)
    return Learned(replace(listing, item=item.node), item.score / 2, problems + item.problems)


def _against_strays(group: Group, learned: Learned[Node], task: Task) -> Learned[Node]:
    """Ask for more fields if that keeps out the items that are not records."""
    scanner = scanner_for(replace(group, least=1), in_script=task.in_script)
    counts = [
        (case, len(scanner.one(case.document.page, case.low, case.high)))
        for case in task.cases
        if not case.label
    ]
    if not any(count >= group.least for _, count in counts):
        return learned
    fewest = min(
        sum(bool(case.label.get(name)) for name, _ in group.fields) for case in task.cases if case.label
    )
    least = min(fewest, max(count for _, count in counts) + 1)
    strays = [
        LabelProblem(
            case.document.name,
            task.name,
            "absent",
            "contradicts the other labels: an item that was left out is like them",
        )
        for case, count in counts
        if count >= least
    ]
    return Learned(replace(group, least=least), learned.score + 0.5, learned.problems + strays)
