"""What a run keeps of a break or a repair: the fields, their symptoms, and rules and values on both sides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from wrappers.upkeep import Kind, inspect_page, profile_of, rule_changes, rules_by_field, values_of
from wrapspiders.safety.text import one_line
from wrapspiders.store.runs import FieldAccount, Incident, PageAccount

if TYPE_CHECKING:
    from wrappers import Wrapper
    from wrappers.examples import Record
    from wrappers.pages import Page
    from wrapspiders.watching.pages import WatchedPage
    from wrapspiders.watching.policy import Failure

_PAGES, _VALUES, _CHARACTERS = 3, 3, 120


def break_of(failure: Failure, wrapper: Wrapper) -> Incident:
    """An incident with no "after": the wrapper stayed as it was."""
    symptoms, rules = _symptoms(failure, wrapper), rules_by_field(wrapper)
    fields = [_field(name, symptoms[name], wrapper, rules.get(name, []), None) for name in symptoms]
    pages = [_page(page, wrapper, list(symptoms), None) for page in _examples(failure)]
    return Incident(repair=None, fields=fields, pages=pages)


def repair_of(
    failure: Failure, old: Wrapper, new: Wrapper, note: str, content: Callable[[WatchedPage], Page]
) -> Incident:
    symptoms, rules, changes = _symptoms(failure, old), rules_by_field(old), rule_changes(old, new)
    names = [name for name in rules | changes if name in symptoms or name in changes]
    fields = [
        _field(name, symptoms.get(name, ""), old, *(changes.get(name) or (rules[name], rules[name])))
        for name in names
    ]
    pages = [_page(page, old, names, inspect_page(new, content(page)).records) for page in _examples(failure)]
    return Incident(repair=note, fields=fields, pages=pages)


def _symptoms(failure: Failure, wrapper: Wrapper) -> dict[str, str]:
    """What is wrong with each field: its commonest fault, or the failure's line about it."""
    names = [field.name for field in profile_of(wrapper).fields]
    counts, wordings = Counter[tuple[str, Kind]](), dict[tuple[str, Kind], str]()
    for page in failure.pages:
        faults = {
            (name, fault.kind): f"expected {fault.expected}, saw {fault.seen}"
            for fault in page.inspection.faults
            for name in (names if fault.kind is Kind.NO_RECORD else [fault.field])
        }
        counts.update(faults.keys())
        wordings = faults | wordings
    # A field that few of the pages lack is only optional.
    common = [key for key, count in counts.most_common() if 2 * count >= max(counts.values())]
    found = {name: rest for name, _, rest in (line.partition(": ") for line in failure.report)}
    found |= {name: wordings[name, kind] for name, kind in reversed(common)}
    return {name: one_line(found[name]) for name in names if name in found}


def _examples(failure: Failure) -> Sequence[WatchedPage]:
    """One page for each sort of trouble first."""
    sorts = {frozenset(fault[:2] for fault in page.inspection.faults): page for page in failure.pages[::-1]}
    return list(dict.fromkeys([*reversed(sorts.values()), *failure.pages]))[:_PAGES]


def _field(name: str, symptom: str, old: Wrapper, before: list[str], after: list[str] | None) -> FieldAccount:
    known = (field.known for field in profile_of(old).fields if field.name == name)
    usual = _shown([own[0] for own in next(known, ()) if own][:2])
    return FieldAccount(name=name, symptom=symptom, usual=usual, before=before, after=after)


def _page(page: WatchedPage, old: Wrapper, names: list[str], after: list[Record] | None) -> PageAccount:
    def values(records: list[Record]) -> dict[str, list[str]]:
        fields = (field for field in profile_of(old).fields if field.name in names)
        return {field.name: _shown(values_of(records, field.path)) for field in fields}

    return PageAccount(
        url=one_line(page.url),
        before=values(page.inspection.records),
        after=None if after is None else values(after),
    )


def _shown(values: Sequence[str]) -> list[str]:
    cut = [one_line(value[:_CHARACTERS]) + ("…" if value[_CHARACTERS:] else "") for value in values[:_VALUES]]
    return [*cut, f"and {len(values) - _VALUES:,} more"] if len(values) > _VALUES else cut
