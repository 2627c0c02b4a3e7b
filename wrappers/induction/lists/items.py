"""Learn the items of a list once it is known how to cut it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from wrappers.examples import LabelProblem, goes_on
from wrappers.html.syntax import Span
from wrappers.induction.costs import FAIR
from wrappers.induction.labels.tree import Case, Label, Labelled, Sample, leaves
from wrappers.induction.lists.iteration import line_up
from wrappers.induction.lists.strays import signs_of
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.fields import unlike
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.induction.stalker.voting import Voter
from wrappers.profile.patterns import likeness_to
from wrappers.rules.catalog import Group, Listing, Node, Value, Verb
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.scanner import scanner_for

LearnNode = Callable[[Context, Task], Learned[Node] | None]

FEW_ITEMS = 6  # labelled items; more than these are likely the whole list
DOUBTFUL = 3.0  # the score of a list for which another way is sought


def with_items(
    context: Context, task: Task, listing: Listing, continues: bool, learn_item: LearnNode
) -> Learned[Listing] | None:
    """Learn the items of a list whose stretch and iteration are known, and check them against the labels."""
    items, problems = _item_task(context, task, listing, continues)
    strays = [case for case in items.cases if case.label is None and not listing.unless]
    pages = [*(case.stretch for case in task.cases), *task.samples[:20]]
    signs = signs_of(context, strays, [case.stretch for case in items.cases if case.label], pages)
    stricter = partial(with_items, context, task, replace(listing, unless=signs), continues, learn_item)
    if signs and any(rule.start[0].verb is Verb.PATH for rule in listing.each):
        return stricter()
    item = learn_item(context, items)
    if item is None or isinstance(item.node, Listing):
        return None
    if isinstance(item.node, Group) and len(task.shape.fields) > 1:
        heads = _heading_items(context, listing, item.node, items.cases)
        item = _against_strays(item.node, item, replace(items, cases=[*heads, *items.cases]))
    assert not isinstance(item.node, Listing)
    learned = Learned(replace(listing, item=item.node), item.score / 2, problems + item.problems)
    if item.problems and signs and (other := stricter()) and len(other.problems) < len(learned.problems):
        return replace(other, score=other.score + FAIR * len(signs))
    return learned


def _item_task(
    context: Context, task: Task, listing: Listing, continues: bool
) -> tuple[Task, list[LabelProblem]]:
    """The task of learning one item, and the labelled items that the list does not have."""
    cutter = Cutter(listing, context.finder)
    cases: list[Case[Labelled]] = []
    samples = [
        Sample(page, *span)
        for page, low, high in (task.samples[index] for index in unlike(task.samples, 20))
        for span in cutter.spans(page.text, low, high)[:100]
    ]
    problems = list[LabelProblem]()
    for case in task.cases:
        spans = cutter.spans(case.document.text, case.low, case.high)
        labels = _labels_of(spans, case.label)
        is_open = continues if goes_on(case.label) is None else goes_on(case.label)
        count = max(labels) + 1 if is_open and labels else len(spans)
        cases += [Case(case.document, *span, labels.get(number)) for number, span in enumerate(spans[:count])]
        samples += [Sample(case.document.page, *span) for span in spans[count:]]
        problems += _unplaced(task.name, case, set(map(id, labels.values())))
    in_script = task.in_script or cutter.yields_script
    return replace(task, shape=task.shape.item, cases=cases, samples=samples, in_script=in_script), problems


def _unplaced(name: str, case: Case[list[Labelled]], placed: set[int]) -> Iterator[LabelProblem]:
    for item in case.label:
        if id(item) not in placed and (leaf := next((one for one in leaves(item) if one.occurrences), None)):
            yield LabelProblem(
                case.document.name, name, leaf.value, "is not in the list that the others are in"
            )


def _labels_of(spans: list[Span], items: list[Labelled]) -> dict[int, Labelled]:
    """The item in each span, by its number. The first spans may be of a table's head."""
    best: dict[int, Labelled] = {}
    least_lost = float("inf")
    for skip in range(min(len(spans), 30) if items else 0):
        if (aligned := line_up(iter(spans[skip:]), items, 0, 60)) and aligned.lost < least_lost:
            best, least_lost = {number + skip: item for number, item in aligned.labels.items()}, aligned.lost
            if not least_lost:
                break
    return best


def _heading_items(
    context: Context, listing: Listing, record: Group, items: Sequence[Case[Labelled]]
) -> Iterator[Case[Labelled]]:
    """The heading above the first record, if it is cut like an item. Those of further groups will be."""
    first = next((item for item in items if item.label), None)
    cutter = Cutter(replace(listing, split=None), context.finder)
    for name, node in record.fields if first and listing.each else ():
        assert first and isinstance(first.label, dict)
        if isinstance(node, Value) and node.heading and isinstance(label := first.label.get(name), Label):
            document = first.document
            for place in list(label.within(0, first.low))[-1:]:
                found = context.finder(listing.each[0].start[0].landmark).last(document.text, 0, place.start)
                spans = cutter.cut(document.text, found.start(), first.low) if found else []
                yield from (
                    Case[Labelled](document, a, b, None) for a, b in spans[:1] if place.end <= b < first.low
                )


def _against_strays(group: Group, learned: Learned[Node], task: Task) -> Learned[Node]:
    """Ask for more fields if that keeps out the items that are not records."""
    scanner = scanner_for(replace(group, least=1), in_script=task.in_script)
    counts = [(case, len(scanner.one(*case.stretch))) for case in task.cases if not case.label]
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
    return Learned(replace(group, least=least), learned.score + FAIR, learned.problems + strays)


def answer(task: Task, options: Sequence[Learned[Listing]], ballots: Sequence[Voter]) -> None:
    model = likeness_to(leaf.value for case in task.cases for leaf in leaves(case.label))
    samples = [task.samples[index] for index in unlike(task.samples, 20)]
    for option, ballot in zip(options, ballots, strict=True):
        scanner = scanner_for(option.node, locates=True, in_script=task.in_script)
        answers = [tuple(map(str, scanner.one(*sample))) for sample in samples]
        ballot.answers = answers
        ballot.likeness = [sum(map(model, answer[:50])) / max(len(answer[:50]), 1) for answer in answers]
