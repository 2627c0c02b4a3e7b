"""Take a list by a path where the cheap rules lose labels, overrun them, or miss further groups."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from wrappers.induction.costs import BARE, FAIR, LARGE
from wrappers.induction.document import Document
from wrappers.induction.lists.descents import Descent, Items, containers, descents, signature
from wrappers.induction.lists.items import DOUBTFUL, FEW_ITEMS, LearnNode, answer, with_items
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.fields import learn_value
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.induction.stalker.voting import Voter, vote
from wrappers.rules.catalog import Listing, Value
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.scanner import scanner_for

_GROUPED_PAGES = 4


def or_by_path(
    context: Context, task: Task, lists: list[Items], best: Learned[Listing] | None, learn_item: LearnNode
) -> Learned[Listing] | None:
    """The best of the cheap rules, unless a path does better by the labels or by the other pages."""
    if not lists[0].options:
        return best
    is_partial = task.is_root and _seems_partial(task, best)
    overruns = not is_partial and best is not None and task.is_root and _overruns(task, best.node)
    if best and not best.problems and not overruns:
        if is_partial:
            return _with_further_groups(context, task, lists, best, learn_item)
        if task.shape.fields and best.score < 2 * DOUBTFUL:
            return best
    fitting = []
    for listing, cost in _path_listings(
        context, task, lists, is_partial, is_needed=not best or bool(best.problems) or overruns
    ):
        if option := with_items(context, task, listing, is_partial, learn_item):
            fitting.append(replace(option, score=option.score + cost))
            if not option.problems:
                break
    if best is None or best.problems or overruns:
        fewest = min(fitting, key=lambda option: len(option.problems), default=None)
        is_better = fewest and (not best or len(fewest.problems) < (len(best.problems) or 1))
        return fewest if is_better else best
    if not fitting or fitting[-1].problems:
        return best
    ballots = [Voter(option.total, number, []) for number, option in enumerate([best, fitting[-1]])]
    answer(task, [best, fitting[-1]], ballots)
    vote(ballots, [], range(len(ballots[0].answers)), may_be_absent=True)
    is_better = ballots[0].answers != ballots[1].answers and ballots[1].score < ballots[0].score
    return fitting[-1] if is_better else best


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
    inexact = {others(descent): descent for descent in reversed(found) if others(descent)}
    yield from (
        (Listing(Value(), each=(inexact[n].rule,)), inexact[n].cost + BARE) for n in sorted(inexact)[:2]
    )


def _with_further_groups(
    context: Context, task: Task, lists: list[Items], best: Learned[Listing], learn_item: LearnNode
) -> Learned[Listing]:
    """The list with the further tables or groups that are built just like the labelled one."""
    case = lists[0].case
    document, spans = case.document, Cutter(best.node).spans(case.document.text, case.low, case.high)
    inside = (
        tag
        for tag in lists[0].options[0]
        if spans and document.content_end(tag) < spans[min(2, len(spans) - 1)][1]
    )
    item = next(
        (tag for tag in sorted(inside) if not any(tag in other for other in lists[0].options[1:])), None
    )
    if item is None or len(lists[0].options) < 2:
        return best
    kind, scanner = signature(document, item), scanner_for(best.node, locates=True)
    documents = [document, *(Document(page) for page, _, _ in task.samples[:_GROUPED_PAGES])]
    twins = [
        [
            tag
            for tag in one.elements()
            if one.names[tag] == document.names[item] and signature(one, tag) == kind
        ]
        for one in documents
    ]
    counts = [len(scanner.one(one.page, 0, len(one.text))) for one in documents]
    if not any(
        len({one.parent(tag) for tag in tags}) > 1
        and len(tags) > count + len({one.parent(tag) for tag in tags})
        for one, tags, count in zip(documents, twins, counts, strict=True)
    ):
        return best

    def misfit(descent: Descent) -> tuple[int, float]:
        cutter = Cutter(Listing(Value(), each=(descent.rule,)), context.finder)
        cut = ({start for start, _ in cutter.spans(one.text, 0, len(one.text))} for one in documents)
        return sum(
            len(starts ^ {one.ends[tag] for tag in tags})
            for one, tags, starts in zip(documents, twins, cut, strict=True)
        ), descent.cost

    paths = [
        one
        for one in descents(lists, task.name)
        if document.is_like(item, one.path[-1:]) and one.between <= 3 * len(lists)
    ]
    descent = min(sorted(paths, key=lambda one: one.cost)[:30], key=misfit, default=None)
    wider = descent and with_items(context, task, Listing(Value(), each=(descent.rule,)), True, learn_item)
    if not wider or wider.problems:
        return best
    scanner = scanner_for(wider.node, locates=True)
    return (
        wider
        if sum(len(scanner.one(one.page, 0, len(one.text))) for one in documents) > sum(counts)
        else best
    )
