"""Wrapper re-induction: find the values again, relearn from them, and accept the result only on evidence.

After Lerman, Minton and Knoblock, "Wrapper Maintenance: A Machine Learning Approach" (2003). Departures:
a candidate is a whole column, one slot of the new template on all the pages, so noise drops out with its
slot; known pages, captions and surviving rules count besides the values' patterns; and without proof there is
no result.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from wrappers.editing import drop_fields
from wrappers.errors import RepairError
from wrappers.maintenance.hosting import check_hosted, hosts_of, with_hosted
from wrappers.maintenance.inspection import inspect_page, profile_of
from wrappers.maintenance.layouts import combine, inherit
from wrappers.maintenance.obstacles import name_obstacle
from wrappers.maintenance.proof import require_proof, with_acquittals
from wrappers.maintenance.readapting import may_readapt, readapt
from wrappers.maintenance.relabelling import RivalryError, Told, TracelessError
from wrappers.maintenance.relearning import Inspected, relearn
from wrappers.maintenance.retyping import tidied, with_types_of, without_currencies
from wrappers.maintenance.verification import as_pages, judge
from wrappers.pages import PageLike
from wrappers.profile.building import with_profile
from wrappers.rules.catalog import Value
from wrappers.rules.wrapper import Wrapper

_MOST_PAGES = 40
_FEW = 2  # unusual pages, which any healthy site may have

_Learner = Callable[[Wrapper, Inspected, Told], Wrapper]


def repair(wrapper: Wrapper, pages: Iterable[PageLike], values: Told | None = None) -> Wrapper:
    """A wrapper with the same fields for the site as it is now, learned from pages without labels.

    Pages whose values the wrapper remembers are the best evidence. If some pages still have the old layout,
    the result serves both. A wrapper that works is returned as it is. Raises RepairError for want of proof.
    `values` settle a doubt: for a field's name, a right value that one of the pages has now.
    """
    if not (wrapper.types or tidied(wrapper)):
        return _repair_rules(wrapper, pages, values)
    listed = list(as_pages(pages))
    untyped = replace(without_currencies(wrapper), types={})
    repaired = _repair_rules(untyped, listed, values)
    if repaired is untyped and _works(wrapper, _usable(wrapper, listed)):
        return wrapper
    return with_types_of(wrapper, repaired, listed)


def _repair_rules(wrapper: Wrapper, pages: Iterable[PageLike], values: Told | None) -> Wrapper:
    told = dict(values or {})
    if unknown := told.keys() - {field.name for field in profile_of(wrapper).fields}:
        raise RepairError(f"the wrapper has no field {min(unknown)}; it has {', '.join(wrapper.field_names)}")
    inspected = _usable(wrapper, pages)
    if (eased := with_acquittals(wrapper, [seen for _, seen in inspected])) is not wrapper:
        wrapper, inspected = eased, [(page, inspect_page(eased, page)) for page, _ in inspected]
    if _works(wrapper, inspected):
        return wrapper
    refusals = []
    for learn in _learners(wrapper, inspected):
        for attempt in _attempts(learn, wrapper, inspected, told):
            try:
                require_proof(wrapper, repaired := attempt(), inspected, told)
            except RepairError as refusal:
                refusals.append(refusal)
            else:
                return repaired
        if any(isinstance(refusal, RivalryError) for refusal in refusals):
            break
    raise min(refusals, key=lambda refusal: isinstance(refusal, TracelessError))


def _attempts(
    learn: _Learner, wrapper: Wrapper, inspected: Inspected, told: Told
) -> Iterator[Callable[[], Wrapper]]:
    changed, rest = _by_layout(wrapper, inspected)
    if changed and rest and learn is not _by_hosts:
        old = wrapper if profile_of(wrapper).pages else with_profile(wrapper, [page for page, _ in rest])
        yield lambda: _for_both(learn(old, changed, told), old, changed, rest)
    yield lambda: learn(wrapper, inspected, told)  # those that look unharmed may have changed too


def _learners(wrapper: Wrapper, inspected: Inspected) -> Iterator[_Learner]:
    """The ways to find the fields again, from the one with the best proof."""
    if hosts_of(wrapper):
        yield _by_hosts
        return
    yield relearn
    if may_readapt(wrapper, inspected):
        yield readapt
    nodes = (node for _, node in wrapper.layouts[0].record.fields)
    if wrapper.is_list and all(isinstance(node, Value) and not node.heading for node in nodes):
        yield partial(relearn, jointly=True)


def _by_hosts(wrapper: Wrapper, inspected: Inspected, _told: Told) -> Wrapper:
    """Repair the other fields, and let those of text rules follow them. Text rules are not relearned."""
    hosts, pages = hosts_of(wrapper), [page for page, _ in inspected]
    names = list(map(".".join, hosts))
    others = drop_fields(wrapper, names)
    if (repaired := repair(others, pages)) is others:
        raise RepairError(f"{', '.join(names)}: the text rules no longer fit the text")
    whole = with_hosted(repaired, wrapper, hosts)
    check_hosted(whole, wrapper, hosts, pages)
    return inherit(with_profile(whole, pages), wrapper)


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


def _works(wrapper: Wrapper, inspected: Inspected) -> bool:
    return _passes(wrapper, inspected) and not any(seen.suspect for _, seen in inspected)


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
