"""A list that goes on in further tables or groups, of which only the first has labels."""

from collections.abc import Hashable, Sequence
from functools import partial

from wrappers.html.classes import is_passing, lasting_name
from wrappers.induction.document import Document
from wrappers.induction.lists.descents import Descent, Items, descents
from wrappers.induction.lists.items import LearnNode, with_items
from wrappers.induction.lists.regions import LOOSE_TAGS
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.rules.catalog import Listing, Value
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.grids import grid_around
from wrappers.rules.runtime.scanner import scanner_for

_PAGES, _PATHS = 4, 30


def with_further_groups(
    context: Context, task: Task, lists: list[Items], best: Learned[Listing], learn_item: LearnNode
) -> Learned[Listing]:
    """The list by a path to all the items that are built like the labelled ones, if that finds more."""
    document, item = lists[0].document, _first_item(lists[0], best.node)
    if item is None:
        return best
    documents = [document, *(Document(page) for page, _, _ in task.samples[:_PAGES])]
    twins = {one: _twins(one, document.names[item], _signature(document, item)) for one in documents}
    counts = _counts(best.node, documents)
    if not any(map(_has_more_groups, twins, twins.values(), counts)):
        return best
    paths = [one for one in descents(lists, task.name) if document.is_like(item, one.path[-1:])]
    paths = sorted((one for one in paths if one.between <= 3 * len(lists)), key=lambda one: one.cost)
    descent = min(paths[:_PATHS], key=partial(_misfit, context, twins), default=None)
    wider = descent and with_items(context, task, Listing(Value(), each=(descent.rule,)), True, learn_item)
    return (
        wider if wider and not wider.problems and sum(_counts(wider.node, documents)) > sum(counts) else best
    )


def _first_item(items: Items, listing: Listing) -> int | None:
    """The outermost element that holds the first labelled record and no other."""
    document, (first, *others) = items.document, items.options
    spans = Cutter(listing).spans(document.text, items.case.low, items.case.high)[:3]
    own = first.difference(*others) if others and spans else set()
    return min((tag for tag in own if document.content_end(tag) < spans[-1][1]), default=None)


def _twins(document: Document, name: str, kind: Hashable) -> list[int]:
    return [
        tag
        for tag in document.elements()
        if document.names[tag] == name and _signature(document, tag) == kind
    ]


def _counts(listing: Listing, documents: Sequence[Document]) -> list[int]:
    scanner = scanner_for(listing, locates=True)
    return [len(scanner.one(one.page, 0, len(one.text))) for one in documents]


def _has_more_groups(document: Document, twins: list[int], records: int) -> bool:
    groups = len(set(map(document.parent, twins)))
    return groups > 1 and len(twins) > records + groups  # each group may have a heading row


def _misfit(context: Context, twins: dict[Document, list[int]], descent: Descent) -> int:
    cutter = Cutter(Listing(Value(), each=(descent.rule,)), context.finder)
    return sum(
        len(
            {start for start, _ in cutter.spans(one.text, 0, len(one.text))} ^ {one.ends[tag] for tag in tags}
        )
        for one, tags in twins.items()
    )


def _signature(document: Document, element: int) -> Hashable:
    """What a list's items share in all its groups: the heads of their table, or the names above them."""
    grid = grid_around(document.text, document.ends[element]) if document.names[element] == "tr" else None
    if grid and grid.cells and len(head := grid.cells[0].values()) > 1 and all(c.name == "th" for c in head):
        return tuple(map(grid.shown, head))
    chain = [element, *document.ancestors(document.starts[element])]
    names = [_lasting(document, tag) for tag in chain[1:] if document.names[tag] not in LOOSE_TAGS]
    return document.names[element], *names


def _lasting(document: Document, tag: int) -> Hashable:
    attributes = document.attributes(tag)
    words = attributes.get("class", "").split()[:1] or attributes.get("id", "").split()
    return document.names[tag], *(lasting_name(word) for word in words if not is_passing(word))
