"""Take a list by a path where the cheap rules lose labels, overrun them, or miss further groups."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from wrappers.examples import goes_on
from wrappers.induction.costs import BARE, FAIR, GRAVE, LARGE
from wrappers.induction.lists.descents import Descent, Items, containers, descents
from wrappers.induction.lists.groups import with_further_groups
from wrappers.induction.lists.items import DOUBTFUL, FEW_ITEMS, LearnNode, answer, with_items
from wrappers.induction.lists.unions import unions
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.fields import learn_value
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.induction.stalker.voting import Voter, vote
from wrappers.rules.catalog import Listing, Value
from wrappers.rules.runtime.scanner import scanner_for
from wrappers.rules.tokens import Text
from wrappers.text.subjects import names_field


def or_by_path(
    context: Context, task: Task, lists: list[Items], best: Learned[Listing] | None, learn_item: LearnNode
) -> Learned[Listing] | None:
    """The best of the cheap rules, unless a path does better by the labels or by the other pages."""
    if not lists[0].options:
        return best
    is_partial = _is_partial(task, best)
    tried = partial(_fewest_problems, context, task, is_partial, learn_item)
    if best is None or best.problems or (task.is_root and not is_partial and _overruns(task, best.node)):
        other = tried(_path_listings(context, task, lists, is_partial, is_needed=True))
        return other if other and (not best or len(other.problems) < (len(best.problems) or 1)) else best
    if is_partial:
        return with_further_groups(context, task, lists, best, learn_item) if task.is_root else best
    if (task.shape.fields and best.score < 2 * DOUBTFUL) or _is_under_its_name(task, best.node):
        return best
    other = tried(_path_listings(context, task, lists, is_partial, is_needed=False))
    return other if other and not other.problems and _outvotes(task, other, best) else best


def _is_under_its_name(task: Task, listing: Listing) -> bool:
    """Where its own caption has no items under it, those that a path finds are another list's."""
    tokens = (token for step in listing.rules[0].start for token in step.landmark)
    return any(isinstance(token, Text) and names_field(token.text, task.name) for token in tokens)


def _is_partial(task: Task, best: Learned[Listing] | None) -> bool:
    """Whether the list goes on past its labels, as they say or else as it seems."""
    said = {goes_on(case.label) for case in task.cases}
    return True in said or (task.is_root and False not in said and _seems_partial(task, best))


def _fewest_problems(
    context: Context,
    task: Task,
    continues: bool,
    learn_item: LearnNode,
    listings: Iterator[tuple[Listing, float]],
) -> Learned[Listing] | None:
    options = []
    for listing, cost in listings:
        if option := with_items(context, task, listing, continues, learn_item):
            options.append(replace(option, score=option.score + cost))
            if not option.problems:
                break
    return min(options, key=lambda option: len(option.problems), default=None)


def _outvotes(task: Task, rival: Learned[Listing], best: Learned[Listing]) -> bool:
    """Where the two agree on every page, the cheap rule stays, as it is the quicker."""
    ballots = [Voter(option.total, number, []) for number, option in enumerate([best, rival])]
    answer(task, [best, rival], ballots)
    vote(ballots, [], range(len(ballots[0].answers)), may_be_absent=True)
    return ballots[0].answers != ballots[1].answers and ballots[1].score < ballots[0].score


def _seems_partial(task: Task, best: Learned[Listing] | None) -> bool:
    """Whether the user labelled only the first records: a few, and as many on each page that has more."""
    counts = [len(case.label) for case in task.cases if case.label]
    if best is None or best.problems:
        return max(counts) <= FEW_ITEMS and len(set(counts)) == 1
    found = _counts(task, best.node)
    short = {
        len(case.label) for case, count in zip(task.cases, found, strict=True) if count > len(case.label)
    }
    return max(counts) <= FEW_ITEMS and (short == {max(counts)} or (not short and len(counts) == 1))


def _counts(task: Task, listing: Listing) -> list[int]:
    scanner = scanner_for(listing, locates=True, in_script=task.in_script)
    return [len(scanner.one(*case.stretch)) for case in task.cases]


def _overruns(task: Task, listing: Listing) -> bool:
    return any(
        count > len(case.label) for case, count in zip(task.cases, _counts(task, listing), strict=True)
    )


def _path_listings(
    context: Context, task: Task, lists: list[Items], is_partial: bool, is_needed: bool
) -> Iterator[tuple[Listing, float]]:
    """Lists by structure, best first. Those that reach other elements too come only if one `is_needed`."""

    def others(descent: Descent) -> int:
        return descent.between + (0 if is_partial else descent.beyond)

    found = sorted(descents(lists, task.name), key=lambda descent: (others(descent), descent.cost))
    exact = [descent for descent in found if not others(descent)]
    yield from ((Listing(Value(), each=(one.rule,)), one.cost + FAIR) for one in exact[:2])
    if not is_needed:
        return
    for each, cases in islice(containers(lists), 2):
        if whole := learn_value(context, task.name, cases, task.samples[:20], task.in_script):
            yield Listing(Value(), whole.node.rules, (each,)), whole.total + LARGE
    yield from ((listing, GRAVE) for listing in islice(unions(context, lists), 1))
    inexact = {others(descent): descent for descent in reversed(found) if others(descent)}
    yield from (
        (Listing(Value(), each=(inexact[n].rule,)), inexact[n].cost + BARE) for n in sorted(inexact)[:2]
    )
