"""Records that hold others of their kind, such as comments, more deeply than the labels show."""

from dataclasses import replace

from wrappers.induction.lists.items import LearnNode, with_items
from wrappers.induction.stalker.anchors import is_bare
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.limits import NESTING
from wrappers.pages import Page
from wrappers.rules.catalog import Group, Listing, Rule, Value, Verb
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.scanner import scanner_for

_PAGES, _ITEMS = 20, 30


def with_inner_records(
    context: Context, task: Task, best: Learned[Listing], learn_item: LearnNode
) -> Learned[Listing]:
    """The flat list with the whole records inside its items too, unless the labels leave such ones out."""
    listing, fields = best.node, task.shape.fields
    step = listing.each[0].start[0] if len(listing.each) == 1 else None
    if not step or step.verb is not Verb.ENTER or is_bare(step.landmark) or len(fields) < 2:
        return best
    nests = _nests(context, task, listing)
    if not nests or any(child.fields for child in fields.values()):
        return best
    flat = replace(listing, each=(Rule((replace(step, verb=Verb.SKIP_UNTIL),)),))
    other = with_items(context, task, flat, True, learn_item)
    if other is None or other.problems or other.node.unless != listing.unless:
        return best
    counts = [
        sum(len(record) == len(fields) for one in nests for record in scanner.one(*one))
        for scanner in (scanner_for(node, locates=True) for node in (listing, other.node))
    ]
    return replace(other, score=best.score) if counts[1] > counts[0] else best


def _nests(context: Context, task: Task, listing: Listing) -> list[tuple[Page, int, int]]:
    """The stretches in which an item holds the landmark of another."""
    cutter, search = Cutter(listing, context.finder), context.finder(listing.each[0].start[0].landmark).first
    stretches = [*(case.stretch for case in task.cases), *task.samples][:_PAGES]
    return [
        (page, low, high)
        for page, low, high in stretches
        if any(search(page.text, *span) for span in cutter.spans(page.text, low, high)[:_ITEMS])
    ]


def unrolled(listing: Listing, depth: int = 1) -> Listing:
    """The list, with an inner list that repeats its parent repeated as deep as a file allows."""
    if not isinstance(record := listing.item, Group):
        return listing
    fields = dict(record.fields)
    for name, inner in record.fields:
        if isinstance(inner, Listing):
            fields[name] = unrolled(inner, depth + 1)
            if _repeats_parent(listing, name, inner):
                fields[name] = _within_itself(name, _keeping_clear(inner, record), NESTING - depth - 2)
    return replace(listing, item=replace(record, fields=tuple(fields.items())))


def _keeping_clear(inner: Listing, outer: Group) -> Listing:
    """The inner list with the outer record's rules that take a child, and so avoid the records within."""
    assert isinstance(inner.item, Group)
    careful = {
        name: node
        for name, node in outer.fields
        if isinstance(node, Value) and [step.verb for step in node.rules[0].start] == [Verb.CHILD]
    }
    fields = tuple((name, careful.get(name, node)) for name, node in inner.item.fields)
    return replace(inner, item=replace(inner.item, fields=fields))


def _repeats_parent(outer: Listing, name: str, inner: Listing) -> bool:
    if not (isinstance(outer.item, Group) and isinstance(inner.item, Group)):
        return False
    if dict(outer.item.fields).keys() - {name} != dict(inner.item.fields).keys():
        return False
    if not (outer.each and inner.each):  # both are JSON arrays, or they are unlike
        return not any(listing.each or listing.separator for listing in (outer, inner))
    above, below = (listing.each[0].start[-1] for listing in (outer, inner))
    names = {getattr(step.landmark[-1], "name", "") for step in (above, below)}
    return {above.verb, below.verb} <= {Verb.ENTER, Verb.CHILD, Verb.PATH} and len(names) == 1


def _within_itself(name: str, listing: Listing, levels: int) -> Listing:
    assert isinstance(listing.item, Group)
    if levels <= 0:
        return listing
    fields = (*listing.item.fields, (name, _within_itself(name, listing, levels - 1)))
    return replace(listing, item=replace(listing.item, fields=fields))
