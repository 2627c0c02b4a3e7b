"""Learn a list: how it is cut into items, where it stands, and then its items."""

from collections.abc import Iterator
from dataclasses import replace

from wrappers.examples import goes_on
from wrappers.induction.costs import BARE, GRAVE, LARGE
from wrappers.induction.labels.tree import Sample, leaves
from wrappers.induction.lists.columns import in_cells, in_columns
from wrappers.induction.lists.completing import or_by_path
from wrappers.induction.lists.descents import Items
from wrappers.induction.lists.entries import in_entries
from wrappers.induction.lists.items import DOUBTFUL, FEW_ITEMS, LearnNode, answer, with_items
from wrappers.induction.lists.iteration import ListCase
from wrappers.induction.lists.nesting import unrolled, with_inner_records
from wrappers.induction.lists.ranking import ranked_iterations
from wrappers.induction.lists.regions import Iteration, learn_region
from wrappers.induction.lists.sequences import whole_lists
from wrappers.induction.stalker.boxes import boxed
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.covering import Cover
from wrappers.induction.stalker.fields import learn_value, unlike
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.induction.stalker.voting import Voter, vote
from wrappers.rules.catalog import Listing, Value
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.cutting import Cutter

_MOST_LISTS = 10
_WORK = 60  # after which the cheap rules of a list make way for the complete search


def learn_listing(context: Context, task: Task, learn_item: LearnNode) -> Learned[Listing] | None:
    full = [case for case in task.cases if any(leaf.occurrences for leaf in leaves(case.label))]
    if not full:
        return None
    full.sort(key=lambda case: -len(case.label))
    empty = [case for case in task.cases if not case.label]
    options = _enough(task, _listings(context, task, full, empty, learn_item))
    best = _elected(task, options, may_be_absent=bool(empty)) if options else None
    taught = [full[index] for index in unlike([case.stretch for case in full], _MOST_LISTS)]
    for arrangement in (in_columns, in_entries, in_cells) if best is None or best.problems else ():
        if (other := arrangement(context, task, learn_item)) and not other.problems:
            return other
    best = or_by_path(context, task, [Items(case) for case in taught + empty[:4]], best, learn_item)
    return best and _finished(context, task, best, taught, learn_item)


def _finished(
    context: Context, task: Task, best: Learned[Listing], taught: list[ListCase], learn_item: LearnNode
) -> Learned[Listing]:
    """The chosen list with its inner records, unrolled and boxed, where each of these applies."""
    if task.is_root and not best.problems:
        best = with_inner_records(context, task, best, learn_item)
    listing = best.node if task.cases[0].low else unrolled(best.node)
    return replace(best, node=_boxed(context, task, listing, taught))


def _enough(task: Task, options: Iterator[Learned[Listing]]) -> list[Learned[Listing]]:
    """Records are costly to learn, so the first good list of them will do. Lists of values go to the vote."""
    taken = []
    for option in options:
        taken.append(option)
        if task.shape.fields and not option.problems and option.score < 7:
            break
    return taken


def _boxed(context: Context, task: Task, listing: Listing, cases: list[ListCase]) -> Listing:
    """The list, confined to its box as a value is. Where it is missing, another may stand near."""
    if task.is_root or cases[0].low or len(listing.rules) > 1 or not (listing.rules[0].start or listing.each):
        return listing
    labelled = [(case.document, case.stretch) for case in cases]
    rule = listing.rules[0] if listing.rules[0].start else listing.each[0]
    if (confined := boxed(context, rule, labelled, task.samples[:20])) == rule:
        return listing
    narrower = replace(
        listing, rules=(replace(listing.rules[0], start=(confined.start[0], *listing.rules[0].start)),)
    )
    cutters = Cutter(listing, context.finder), Cutter(narrower, context.finder)
    stretches = [(case.document.text, case.low, case.high) for case in task.cases]
    return narrower if all(cutters[0].spans(*one) == cutters[1].spans(*one) for one in stretches) else listing


def _elected(task: Task, options: list[Learned[Listing]], may_be_absent: bool) -> Learned[Listing]:
    """The best option. A list of values gets as its second the next that cuts otherwise and agrees."""
    if task.shape.fields or len(options) == 1:
        return min(options, key=lambda option: option.total)
    ballots = [Voter(option.total, number, []) for number, option in enumerate(options)]
    answer(task, options, ballots)
    vote(ballots, [], range(len(ballots[0].answers)), may_be_absent)
    (winner, best), *others = sorted(zip(ballots, options, strict=True), key=lambda pair: pair[0].score)
    for ballot, option in others:
        is_other = _landmarks(option.node) != _landmarks(best.node)
        if is_other and not option.problems and ballot.answers == winner.answers:
            return replace(best, node=replace(best.node, second=option.node))
    return best


def _landmarks(listing: Listing) -> list[Landmark]:
    return [listing.separator, *(rule.start[0].landmark[-1:] for rule in listing.each)]


def _listings(
    context: Context, task: Task, full: list[ListCase], empty: list[ListCase], learn_item: LearnNode
) -> Iterator[Learned[Listing]]:
    stretches = [case.stretch for case in full]
    taught = [full[index] for index in unlike(stretches, _MOST_LISTS)]
    samples = [task.samples[index] for index in unlike(task.samples, 20)]
    best, budget = float("inf"), context.work + _WORK
    for iteration, rating in ranked_iterations(context, task, taught):
        if rating > best + 1.5 or context.work > budget:
            break
        iteration = iteration.without_leaders(samples) if task.is_root else iteration
        for region, continues, doubt in _regions(task, iteration, empty[:4], samples):
            listing = Listing(Value(), region.rules, (iteration.rule,), unless=iteration.unless)
            listing = replace(listing, rivals=tuple(region.rivals))
            if region.chosen and (option := with_items(context, task, listing, continues, learn_item)):
                option = replace(option, score=option.score + iteration.cost + region.score + doubt)
                best = min(best, option.total)
                yield option
                if not option.problems:
                    break
    for cut, cases in whole_lists(context, taught, empty[:4], task.is_root):
        if sum(bool(case.label and case.label.occurrences) for case in cases) * 2 >= len(taught) and (
            whole := learn_value(context, task.name, cases, samples, task.in_script)
        ):
            listing = replace(cut, rules=whole.node.rules)
            if option := with_items(context, task, listing, task.is_root, learn_item):
                yield replace(option, score=option.score + whole.score + LARGE)


def _regions(
    task: Task, iteration: Iteration, empty: list[ListCase], samples: list[Sample]
) -> Iterator[tuple[Cover, bool, float]]:
    """Ways to bound the list, each with whether it goes on past the labels and the doubt in that."""
    is_open = task.is_root or any(goes_on(case.label) for case in task.cases)
    expected = is_open and iteration.unlabelled_items > 0
    options = [(learn_region(iteration, task.name, empty, samples, expected), expected, 0.0)]
    if options[0][0].score > DOUBTFUL and (expected or any(iteration.continued)):
        options.append((learn_region(iteration, task.name, empty, samples, not expected), not expected, BARE))
    is_long = any(len(case.label) > FEW_ITEMS for case, _ in iteration.aligned)  # and so likely complete
    if (
        min(region.score for region, _, _ in options) > DOUBTFUL * (1 + is_long)
        and iteration.continue_loosely()
    ):
        options.append((learn_region(iteration, task.name, empty, samples, True), True, GRAVE - task.is_root))
    return iter(sorted(options, key=lambda option: option[0].score + option[2]))
