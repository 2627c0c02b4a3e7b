"""Learn a list: how it is cut into items, where it stands, and then its items."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from wrappers.examples import LabelProblem
from wrappers.html.syntax import Span
from wrappers.induction.costs import BARE, FAIR, GRAVE, LARGE
from wrappers.induction.labels.tree import Case, Labelled, Sample, leaves
from wrappers.induction.lists.iteration import ListCase, line_up, parted_listings
from wrappers.induction.lists.ranking import ranked_iterations
from wrappers.induction.lists.regions import Iteration, learn_region
from wrappers.induction.lists.sequences import whole_lists
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.covering import Cover
from wrappers.induction.stalker.fields import learn_value, unlike
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.induction.stalker.voting import Voter, vote
from wrappers.profile.patterns import likeness_to
from wrappers.rules.catalog import Group, Listing, Node, Value
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.scanner import scanner_for

LearnNode = Callable[[Context, Task], Learned[Node] | None]

_MOST_LISTS, _FEW_ITEMS = 10, 6
_DOUBTFUL = 3.0


def learn_listing(context: Context, task: Task, learn_item: LearnNode) -> Learned[Listing] | None:
    full = [case for case in task.cases if any(leaf.occurrences for leaf in leaves(case.label))]
    if not full:
        return None
    full.sort(key=lambda case: -len(case.label))
    empty = [case for case in task.cases if not case.label]
    options: list[Learned[Listing]] = []
    for option in _listings(context, task, full, empty, learn_item):
        options.append(option)
        is_good = not option.problems and option.score < 7
        if (task.shape.fields and (is_good or context.is_spent)) or (is_good and context.is_spent):
            break
    return _elected(task, options, may_be_absent=bool(empty)) if options else None


def _elected(task: Task, options: list[Learned[Listing]], may_be_absent: bool) -> Learned[Listing]:
    """The best option. A list of values gets as its second the next that cuts otherwise and agrees."""
    if task.shape.fields or len(options) == 1:
        return min(options, key=lambda option: option.total)
    ballots = [Voter(option.total, number, []) for number, option in enumerate(options)]
    _answer(task, options, ballots)
    vote(ballots, [], range(len(ballots[0].answers)), may_be_absent)
    (winner, best), *others = sorted(zip(ballots, options, strict=True), key=lambda pair: pair[0].score)
    for ballot, option in others:
        is_other = _landmarks(option.node) != _landmarks(best.node)
        if is_other and not option.problems and ballot.answers == winner.answers:
            return replace(best, node=replace(best.node, second=option.node))
    return best


def _landmarks(listing: Listing) -> list[Landmark]:
    return [listing.separator, *(rule.start[0].landmark[-1:] for rule in listing.each)]


def _answer(task: Task, options: Sequence[Learned[Listing]], ballots: Sequence[Voter]) -> None:
    model = likeness_to(leaf.value for case in task.cases for leaf in leaves(case.label))
    samples = [task.samples[index] for index in unlike(task.samples, 20)]
    for option, ballot in zip(options, ballots, strict=True):
        scanner = scanner_for(option.node, locates=True, in_script=task.in_script)
        answers = [tuple(map(str, scanner.one(*sample))) for sample in samples]
        ballot.answers = answers
        ballot.likeness = [sum(map(model, answer[:50])) / max(len(answer[:50]), 1) for answer in answers]


def _listings(
    context: Context, task: Task, full: list[ListCase], empty: list[ListCase], learn_item: LearnNode
) -> Iterator[Learned[Listing]]:
    stretches = [case.stretch for case in full]
    taught = [full[index] for index in unlike(stretches, _MOST_LISTS)]
    samples = [task.samples[index] for index in unlike(task.samples, 20)]
    best = float("inf")
    for iteration, rating in ranked_iterations(context, task, taught):
        if rating > best + 1.5:
            break
        for region, continues, doubt in _regions(task, iteration, empty[:4], samples):
            listing = Listing(Value(), region.rules, (iteration.rule,))
            if region.chosen and (option := _with_items(context, task, listing, continues, learn_item)):
                option = replace(option, score=option.score + iteration.cost + region.score + doubt)
                best = min(best, option.total)
                yield option
                if not option.problems:
                    break
    for listing, cost in parted_listings(taught, task.name) if best > _DOUBTFUL else ():
        if option := _with_items(context, task, listing, False, learn_item):
            yield replace(option, score=option.score + cost + BARE)
    for separator, cases in whole_lists(context, taught, empty[:4], task.is_root):
        if sum(bool(case.label and case.label.occurrences) for case in cases) * 2 >= len(taught) and (
            whole := learn_value(context, task.name, cases, samples, task.in_script)
        ):
            listing = Listing(Value(), whole.node.rules, separator=separator)
            if option := _with_items(context, task, listing, task.is_root, learn_item):
                yield replace(option, score=option.score + whole.score + LARGE)


def _regions(
    task: Task, iteration: Iteration, empty: list[ListCase], samples: list[Sample]
) -> Iterator[tuple[Cover, bool, float]]:
    """Ways to bound the list, each with whether it goes on past the labels and the doubt in that."""
    expected = task.is_root and iteration.unlabelled_items > 0
    options = [(learn_region(iteration, task.name, empty, samples, expected), expected, 0.0)]
    if options[0][0].score > _DOUBTFUL and (expected or any(iteration.continued)):
        options.append((learn_region(iteration, task.name, empty, samples, not expected), not expected, BARE))
    is_long = any(len(case.label) > _FEW_ITEMS for case, _ in iteration.aligned)  # and so likely complete
    if (
        min(region.score for region, _, _ in options) > _DOUBTFUL * (1 + is_long)
        and iteration.continue_loosely()
    ):
        options.append((learn_region(iteration, task.name, empty, samples, True), True, GRAVE - task.is_root))
    return iter(sorted(options, key=lambda option: option[0].score + option[2]))


def _with_items(
    context: Context, task: Task, listing: Listing, continues: bool, learn_item: LearnNode
) -> Learned[Listing] | None:
    """Learn the items of a list whose stretch and iteration are known, and check them against the labels."""
    cutter = Cutter(listing, context.finder)
    cases: list[Case[Labelled]] = []
    samples = [
        Sample(page, *span)
        for page, low, high in (task.samples[index] for index in unlike(task.samples, 20))
        for span in cutter.spans(page.text, low, high)[:100]
    ]
    problems = []
    for case in task.cases:
        spans = cutter.spans(case.document.text, case.low, case.high)
        labels = _labels_of(spans, case.label)
        last = max(labels) if continues and labels else len(spans)
        for number, span in enumerate(spans):
            if number > last:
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
    item = learn_item(context, item_task)
    if item is None or isinstance(item.node, Listing):
        return None
    if isinstance(item.node, Group) and len(task.shape.fields) > 1:
        item = _against_strays(item.node, item, item_task)
    assert not isinstance(item.node, Listing)
    return Learned(replace(listing, item=item.node), item.score / 2, problems + item.problems)


def _labels_of(spans: list[Span], items: list[Labelled]) -> dict[int, Labelled]:
    """The item in each span, by its number. The first spans may be of a table's head."""
    best: dict[int, Labelled] = {}
    least_lost = float("inf")
    for skip in range(min(len(spans), 30) if items else 0):
        if (aligned := line_up(iter(spans[skip:]), items, 0)) and aligned.lost < least_lost:
            best, least_lost = {number + skip: item for number, item in aligned.labels.items()}, aligned.lost
            if not least_lost:
                break
    return best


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
