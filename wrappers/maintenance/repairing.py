"""Wrapper re-induction: find the values again, relearn from them, and accept the result only on evidence.

After Lerman, Minton and Knoblock, "Wrapper Maintenance: A Machine Learning Approach" (2003). Departures:
a candidate is a whole column, one slot of the new template on all the pages, so noise drops out with its
slot; known pages, captions and surviving rules count besides the values' patterns; and without proof there is
no result.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from wrappers.editing import drop_fields
from wrappers.errors import RepairError
from wrappers.maintenance.inspection import inspect_page, profile_of
from wrappers.maintenance.layouts import combine, inherit
from wrappers.maintenance.obstacles import name_obstacle
from wrappers.maintenance.relearning import Inspected, relearn
from wrappers.maintenance.verification import as_pages, judge
from wrappers.pages import Page, PageLike
from wrappers.profile.building import with_profile
from wrappers.profile.observing import values_of
from wrappers.rules.catalog import Group, Layout, Listing, Value
from wrappers.rules.wrapper import Wrapper

_MOST_PAGES = 40
_FEW = 2  # unusual pages, which any healthy site may have


def repair(wrapper: Wrapper, pages: Iterable[PageLike]) -> Wrapper:
    """A wrapper with the same fields for the site as it is now, learned from pages without labels.

    Pages whose values the wrapper remembers are the best evidence. If some pages still have the old layout,
    the result serves both. A wrapper that works is returned as it is. Raises RepairError for want of proof.
    """
    inspected = _usable(wrapper, pages)
    if _passes(wrapper, inspected) and not any(seen.suspect for _, seen in inspected):
        return wrapper
    if hosts := _hosts(wrapper):
        return _by_hosts(wrapper, hosts, [page for page, _ in inspected])
    changed, rest = _by_layout(wrapper, inspected)
    if not (changed and rest):
        return relearn(wrapper, inspected)
    if not profile_of(wrapper).pages:
        wrapper = with_profile(wrapper, [page for page, _ in rest])
    try:
        return _for_both(relearn(wrapper, changed), wrapper, changed, rest)
    except RepairError as refusal:
        with suppress(RepairError):  # the pages that look unharmed may have the new layout too
            return relearn(wrapper, inspected)
        raise refusal


def _hosts(wrapper: Wrapper) -> dict[str, str]:
    """For each field that text rules read from another field's text, that other field."""
    values = [(name, node) for name, node in wrapper.layouts[0].record.fields if not isinstance(node, Group)]
    plain = {node.rules: name for name, node in values if isinstance(node, Value) and not node.whisk}
    return {name: plain[node.rules] for name, node in values if node.whisk and node.rules in plain}


def _by_hosts(wrapper: Wrapper, hosts: dict[str, str], pages: list[Page]) -> Wrapper:
    """Repair the other fields, and let those of text rules follow them. Text rules are not relearned."""
    others = drop_fields(wrapper, hosts)
    repaired = repair(others, pages)
    whole = replace(
        repaired, layouts=tuple(_with_hosted(layout, wrapper, hosts) for layout in repaired.layouts)
    )
    records = [record for page in pages for record in whole.extract(page)]
    for field in profile_of(wrapper).fields:
        if field.path[0] in hosts:
            found = values_of(records, field.path)
            usual = sum(not field.values.is_odd(value) for value in found)
            if repaired is others or usual < 0.7 * max(len(found), field.presence * len(records)):
                raise RepairError(f"{field.name}: its text rules no longer fit {hosts[field.path[0]]}")
    return inherit(with_profile(whole, pages), wrapper)


def _with_hosted(layout: Layout, old: Wrapper, hosts: dict[str, str]) -> Layout:
    """The layout with those fields again, each following its host."""
    nodes, old_nodes = dict(layout.record.fields), dict(old.layouts[0].record.fields)
    for name, host in hosts.items():
        hosted, moved = old_nodes[name], nodes[host]
        assert not isinstance(hosted, Group) and not isinstance(moved, Group)
        nodes[name] = replace(hosted, rules=moved.rules, second=None)
    record = replace(
        layout.record, fields=tuple((name, nodes[name]) for name in old.field_names if name in nodes)
    )
    return replace(
        layout, root=replace(layout.root, item=record) if isinstance(layout.root, Listing) else record
    )


def _by_layout(wrapper: Wrapper, inspected: Inspected) -> tuple[Inspected, Inspected]:
    """The pages that have changed, and those that the wrapper still serves."""
    unusual = [pair for pair in inspected if pair[1].unusual]
    changed = [pair for pair in inspected if pair[1].suspect]
    if len(unusual) > _FEW or not changed:
        changed += unusual
    rest = [pair for pair in inspected if pair not in changed]
    return (changed, rest) if rest and _passes(wrapper, rest) else (inspected, [])


def _usable(wrapper: Wrapper, pages: Iterable[PageLike]) -> Inspected:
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


def _passes(wrapper: Wrapper, inspected: Inspected) -> bool:
    return judge(wrapper, [inspection for _, inspection in inspected]).ok


def _for_both(new: Wrapper, old: Wrapper, changed: Inspected, rest: Inspected) -> Wrapper:
    """A wrapper that gives, on each page, what the wrapper for that page's layout gives."""
    wanted = [(page, new.extract(page)) for page, _ in changed] + [
        (page, seen.records) for page, seen in rest
    ]
    both = combine(new, old)
    for option in (both, profile_of(both).attached_to(replace(both, layouts=both.layouts[::-1]))):
        if all(option.extract(page) == records for page, records in wanted):
            return option
    raise RepairError("the site serves two layouts, and nothing tells their pages apart")
