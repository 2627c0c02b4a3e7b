"""Wrapper re-induction: find the values again, relearn from them, and accept the result only on evidence.

After Lerman, Minton and Knoblock, "Wrapper Maintenance: A Machine Learning Approach" (2003). Departures:
candidates are whole columns, one slot of the new template on all the pages, so noise drops out with its slot;
known pages, captions and surviving rules count besides the values' patterns; and without proof there is no result.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from wrappers.errors import LearningError, RepairError
from wrappers.examples import Example
from wrappers.induction.learning import finish, induce
from wrappers.maintenance.assembling import assemble
from wrappers.maintenance.evidence import agreement
from wrappers.maintenance.inspection import Inspection, inspect_page, profile_of
from wrappers.maintenance.layouts import combine, inherit
from wrappers.maintenance.obstacles import name_obstacle
from wrappers.maintenance.relabelling import Relabelling, relabel
from wrappers.maintenance.verification import as_pages, judge
from wrappers.pages import Page, PageLike
from wrappers.profile.building import with_profile
from wrappers.profile.model import Path
from wrappers.profile.observing import cells, values_of
from wrappers.rules.catalog import Group, Layout, Listing, Node
from wrappers.rules.wrapper import Wrapper

_MOST_PAGES = 40
_TAUGHT, _ROUNDS = 4, 3
_AGREEMENT = 0.95

_Inspected = Sequence[tuple[Page, Inspection]]


def repair(wrapper: Wrapper, pages: Iterable[PageLike]) -> Wrapper:
    """A wrapper with the same fields for the site as it is now, learned from pages without labels.

    Pages whose values the wrapper remembers are the best evidence. If some pages still have the old layout,
    the result serves both. A wrapper that works is returned as it is. Raises RepairError for want of proof.
    """
    inspected = _usable(wrapper, pages)
    suspect = [pair for pair in inspected if pair[1].suspect]
    if not suspect and _passes(wrapper, inspected):
        return wrapper
    changed = suspect or [pair for pair in inspected if pair[1].unusual]
    rest = [pair for pair in inspected if pair not in changed]
    if not (changed and rest and _passes(wrapper, rest)):
        return _relearn(wrapper, inspected)
    if not profile_of(wrapper).pages:
        wrapper = with_profile(wrapper, [page for page, _ in rest])
    try:
        return _for_both(_relearn(wrapper, changed), wrapper, changed, rest)
    except RepairError as refusal:
        try:  # the pages that look unharmed may have the new layout too
            repaired = _relearn(wrapper, inspected)
        except RepairError:
            raise refusal from None
        if any(not repaired.extract(page) for page, _ in rest) or not _fits(repaired, changed):
            raise
        return repaired


def _usable(wrapper: Wrapper, pages: Iterable[PageLike]) -> _Inspected:
    distinct = list({page.text: page for page in as_pages(pages)}.values())
    if not distinct:
        raise RepairError("there are no pages to repair the wrapper from")
    usable, obstacles = [], set()
    for page in distinct:
        inspection = inspect_page(wrapper, page)
        if obstacle := inspection.suspect and name_obstacle(page):
            obstacles.add(obstacle)
        else:
            usable.append((page, inspection))
    if not usable:
        raise RepairError(f"these are {' and '.join(sorted(obstacles))} pages, which are never learned from")
    known = profile_of(wrapper).known
    usable.sort(key=lambda pair: (pair[1].url not in known, pair[1].url or "", pair[0].text))
    suspect = [pair for pair in usable if pair[1].suspect][:_MOST_PAGES]
    return suspect + [pair for pair in usable if not pair[1].suspect][:_MOST_PAGES]


def _passes(wrapper: Wrapper, inspected: _Inspected) -> bool:
    return judge(wrapper, [inspection for _, inspection in inspected]).ok


def _fits(wrapper: Wrapper, inspected: _Inspected) -> bool:
    return 2 * sum(not inspect_page(wrapper, page).suspect for page, _ in inspected) > len(inspected)


def _for_both(new: Wrapper, old: Wrapper, changed: _Inspected, rest: _Inspected) -> Wrapper:
    """A wrapper that gives, on each page, what the wrapper for that page's layout gives."""
    wanted = [(page, new.extract(page)) for page, _ in changed] + [
        (page, seen.records) for page, seen in rest
    ]
    both = combine(new, old)
    for option in (both, profile_of(both).attached_to(replace(both, layouts=both.layouts[::-1]))):
        if all(option.extract(page) == records for page, records in wanted):
            return option
    raise RepairError("the site serves two layouts, and nothing tells their pages apart")


def _relearn(wrapper: Wrapper, inspected: _Inspected) -> Wrapper:
    pages = [page for page, _ in inspected]
    found = relabel(wrapper, pages, [inspection for _, inspection in inspected])
    if len(pages) < 2 and not found.known and not found.is_certain:
        raise RepairError("one page proves nothing unless it is a known one; give more pages")
    root = wrapper.layouts[0].root
    kept = _kept_fields(wrapper, found)
    labels = [
        assemble(root, {path: column[number] for path, column in found.columns.items()}, outline)
        for number, outline in enumerate(found.outlines)
    ]
    complete = _with_records(wrapper, labels)
    taught = _first_taught(found, labels, complete)
    for _ in range(_ROUNDS):
        repaired = _learn(wrapper, kept, found, labels, taught)
        unproven, failures = _failures(repaired, found, pages, labels, complete)
        untaught = [number for number in failures if number not in taught]
        if not untaught or len(taught) + 1 >= len(complete) > 2:
            break
        taught += untaught[:3]
    if unproven:
        raise RepairError(
            f"{'.'.join(unproven[0])}: no rule that can be learned finds its values on all the pages"
        )
    return inherit(with_profile(repaired, [pages[number] for number in complete]), wrapper)


def _kept_fields(wrapper: Wrapper, found: Relabelling) -> dict[str, Node]:
    """The top-level fields that stay as they are: those that work, unless in a list, and those that are gone."""
    paths = [field.path for field in profile_of(wrapper).fields]
    is_single = not wrapper.is_list and len(wrapper.layouts) == 1
    fields = wrapper.layouts[0].record.fields
    absent = {name: node for name, node in fields if all(path[0] != name for path in found.columns)}
    working = {
        name: node
        for name, node in fields
        if is_single and all(path in found.unharmed for path in paths if path[0] == name)
    }
    return absent if len(absent | working) == len(fields) else absent | working


def _with_records(wrapper: Wrapper, labels: Sequence[Any]) -> list[int]:
    """The numbers of the pages that are of the wrapper's kind."""
    required = [field.path for field in profile_of(wrapper).fields if field.presence > 0.9]
    complete = [
        number
        for number, label in enumerate(labels)
        if (held := [bool(values_of(_as_records(label), path)) for path in required] or [bool(label)])
        and 2 * sum(held) > len(held)
    ]
    if 2 * len(complete) < len(labels):
        raise RepairError("the fields were found, but on few of the pages together")
    return complete


def _first_taught(found: Relabelling, labels: Sequence[Any], complete: Sequence[int]) -> list[int]:
    """Pages that differ in which fields they have go first; some are left to check the result on."""
    sorts: dict[tuple[int, ...], int] = {}
    for number in complete:
        sorts.setdefault(tuple(min(len(column[number]), 2) for column in found.columns.values()), number)
    order = list(dict.fromkeys([*(sorts[sort] for sort in sorted(sorts, key=sum, reverse=True)), *complete]))
    taught = order[: min(_TAUGHT, max(1, len(order) - (not found.known)))]
    for column in found.columns.values():
        if not any(column[number] for number in taught):
            taught += [number for number in order if column[number]][:1]
    return taught


def _learn(
    old: Wrapper, kept: dict[str, Node], found: Relabelling, labels: Sequence[Any], taught: Sequence[int]
) -> Wrapper:
    pages = [outline.page for outline in found.outlines]
    examples = [Example(pages[number], _without(labels[number], kept)) for number in taught]
    method = "whisk" if old.layouts[0].method == "whisk" else "auto"
    try:
        learned = induce(examples, pages, method, old.classes)
    except LearningError as error:
        raise RepairError(f"the values were found, but teach no rule: {error}") from None
    if kept:
        [layout] = learned.layouts
        nodes = dict(layout.record.fields) | kept
        least = max(layout.record.least, min(old.layouts[0].record.least, len(found.columns)))
        record = Group(tuple((name, nodes[name]) for name in old.field_names), least)
        root = replace(layout.root, item=record) if isinstance(layout.root, Listing) else record
        documents = [found.outlines[number].document for number in taught]
        learned = finish(Layout(root, method=layout.method), documents, pages, [], old.classes)
    has_moved = any(page.url and not old.claims(page.url) for page in pages)
    return replace(learned, urls=tuple(dict.fromkeys(old.urls + learned.urls * has_moved)), problems=())


def _failures(
    repaired: Wrapper,
    found: Relabelling,
    pages: Sequence[Page],
    labels: Sequence[Any],
    complete: Sequence[int],
) -> tuple[list[Path], list[int]]:
    """The fields whose rules do not give the values that were found, and the pages on which any does not."""
    extracted = {number: repaired.extract(pages[number]) for number in complete}
    unproven, failures = [], {}
    for path, column in found.columns.items():
        wanted = [[piece.value for piece in column[number]] for number in complete]
        got = [values_of(extracted[number], path) for number in complete]
        if agreement(wanted, got) < _AGREEMENT:
            unproven.append(path)
        for number in complete:
            own = [cell or None for cell in cells(_as_records(labels[number]), path)]
            if own != cells(extracted[number], path):
                failures[number] = None
    return unproven, list(failures)


def _as_records(label: Any) -> list[Any]:
    return label if isinstance(label, list) else [label]


def _without(label: Any, names: Iterable[str]) -> Any:
    if isinstance(label, list):
        return [_without(record, names) for record in label]
    return {name: value for name, value in label.items() if name not in names}
