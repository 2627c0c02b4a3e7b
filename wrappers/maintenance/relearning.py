"""Teach the ordinary learner from relabelled pages, and check it on those that it was not taught."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, TypeAlias

from wrappers.errors import LearningError, RepairError
from wrappers.examples import Example, Record
from wrappers.html.text import visible_text
from wrappers.induction.learn import finish, induce
from wrappers.maintenance.amending import lacks_by_content
from wrappers.maintenance.inspection import Inspection, profile_of
from wrappers.maintenance.layouts import inherit
from wrappers.maintenance.relabelling import Relabelling, Told, relabel
from wrappers.matching.recognition.assembling import assemble
from wrappers.matching.recognition.evidence import agreement
from wrappers.pages import Page
from wrappers.profile.building import with_profile
from wrappers.profile.checking import Kind
from wrappers.profile.model import Path
from wrappers.profile.observing import cells, values_of
from wrappers.rules.catalog import Group, Layout, Listing, Node, Value
from wrappers.rules.wrapper import Wrapper

_TAUGHT, _ROUNDS = 4, 3
_AGREEMENT = 0.95
_CHARACTERS, _LEAST_PAGES = 1_000_000, 6  # that are cut into slots, which takes 70 bytes a character
_LONG_LIST = 5  # records, which are as good as so many pages

Inspected: TypeAlias = Sequence[tuple[Page, Inspection]]


def relearn(wrapper: Wrapper, inspected: Inspected, told: Told, jointly: bool = False) -> Wrapper:
    """A wrapper of one layout, with the old one's fields. Raises RepairError."""
    inspected = _within_budget(wrapper, inspected, told)
    pages = [page for page, _ in inspected]
    found = relabel(wrapper, pages, [inspection for _, inspection in inspected], told, jointly)
    if len(pages) < 2 and not _is_enough(wrapper, found):
        raise RepairError("one page proves nothing unless it is a known one; give more pages")
    root = wrapper.layouts[0].root
    kept = _kept_fields(wrapper, found)
    labels = [
        assemble(root, {path: column[number] for path, column in found.columns.items()}, outline)
        for number, outline in enumerate(found.outlines)
    ]
    labels = _without_template_rows(wrapper, labels) if wrapper.is_list else labels
    complete = _with_records(wrapper, labels)
    _require_coverage(wrapper, found, [(number, inspected[number][1]) for number in complete])
    taught = _first_taught(found, labels, complete)
    for _ in range(_ROUNDS):
        repaired = _learn(wrapper, kept, found, labels, taught)
        repaired = _with_working_rules(wrapper, repaired, found, labels) if wrapper.is_list else repaired
        unproven, failures = _failures(repaired, found, pages, labels, complete)
        untaught = [number for number in failures if number not in taught]
        if not untaught or len(taught) + 1 >= len(complete) > 2:
            break
        taught += untaught[:3]
    if unproven:
        raise RepairError(
            f"{'.'.join(unproven[0])}: no rule that can be learned finds its values on all the pages"
        )
    strays = [page for number, page in enumerate(pages) if number not in complete and repaired.extract(page)]
    if len(strays) > len(pages) / 10:
        raise RepairError("the new rules would take part of a record from pages that have another layout")
    return inherit(with_profile(repaired, [pages[number] for number in complete]), wrapper)


def _is_enough(wrapper: Wrapper, found: Relabelling) -> bool:
    """Whether one page alone can prove a repair."""
    is_long = wrapper.is_list and any(len(column[0]) >= _LONG_LIST for column in found.columns.values())
    return bool(found.known) or found.is_certain or is_long


def _within_budget(wrapper: Wrapper, inspected: Inspected, told: Told) -> Inspected:
    """Of long pages a few, of each sort that there is. The others still test the result."""
    most = max(_LEAST_PAGES, _CHARACTERS * len(inspected) // sum(len(page.text) + 1 for page, _ in inspected))
    sorts = defaultdict(list)
    for number, (page, seen) in enumerate(inspected):
        is_told = any(value in visible_text(page.text) for value in told.values())
        sorts[bool(seen.suspect), seen.url in profile_of(wrapper).known, is_told].append(number)
    in_turn = [number for turn in zip_longest(*sorts.values()) for number in turn if number is not None]
    return [inspected[number] for number in sorted(in_turn[:most])]


def _kept_fields(wrapper: Wrapper, found: Relabelling) -> dict[str, Node]:
    """The top-level fields that keep their rules: those that are gone and, but in a list, those that work."""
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


def _without_template_rows(wrapper: Wrapper, labels: list[list[Record]]) -> list[list[Record]]:
    """A header or a link such as `../` lacks a field that all records had, and most pages repeat it."""
    usual = [
        field.name for field in profile_of(wrapper).fields if field.presence == 1 and len(field.path) == 1
    ]

    def partial_values(record: Record) -> set[str]:
        is_partial = not all(map(record.get, usual))
        return {value for value in record.values() if is_partial and isinstance(value, str)}

    pages = Counter(value for records in labels for value in set().union(*map(partial_values, records)))
    repeated = {value for value, count in pages.items() if count > max(1, len(labels) / 2)}
    return [[one for one in records if repeated.isdisjoint(partial_values(one))] for records in labels]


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


def _require_coverage(wrapper: Wrapper, found: Relabelling, pages: Sequence[tuple[int, Inspection]]) -> None:
    """A field that pages always had must be found on those that lost it, whatever the others show."""
    for field in profile_of(wrapper).fields:
        if field.presence > 0.9 and not field.faults.get(Kind.MISSING) and field.path in found.columns:
            lost = [
                number
                for number, seen in pages
                if not values_of(seen.records, field.path)
                and not (field.path in found.unharmed and lacks_by_content(field, seen))
            ]
            lacking = sum(not found.columns[field.path][number] for number in lost)
            if lacking > max(0.25 * len(lost), len(pages) // 10):
                raise RepairError(f"{field.name}: it was not found on {lacking} of the {len(pages)} pages")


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
        nodes = {name: _after_old(old, found, name, node) for name, node in layout.record.fields} | kept
        least = max(layout.record.least, min(old.layouts[0].record.least, len(found.columns)))
        record = Group(tuple((name, nodes[name]) for name in old.field_names), least)
        root = replace(layout.root, item=record) if isinstance(layout.root, Listing) else record
        documents = [found.outlines[number].document for number in taught]
        learned = finish(Layout(root, method=layout.method), documents, pages, [], old.classes)
    has_moved = any(page.url and not old.claims(page.url) for page in pages)
    return replace(
        learned, urls=tuple(dict.fromkeys(old.urls + (learned.urls if has_moved else ()))), problems=()
    )


def _with_working_rules(old: Wrapper, new: Wrapper, found: Relabelling, labels: Sequence[Any]) -> Wrapper:
    """A list's unharmed field keeps its rule if that gives all its values and the new one does not."""

    def is_right(wrapper: Wrapper, name: str) -> bool:
        pairs = zip(found.outlines, labels, strict=True)
        return all(
            cells(wrapper.texts(one.page), (name,)) == cells(own, (name,)) for one, own in pairs if own
        )

    for name, node in old.layouts[0].record.fields:
        layout = new.layouts[0]
        if (name,) in found.unharmed and isinstance(layout.root, Listing) and not is_right(new, name):
            record = replace(layout.record, fields=tuple((dict(layout.record.fields) | {name: node}).items()))
            trial = replace(new, layouts=(replace(layout, root=replace(layout.root, item=record)),))
            new = trial if len(new.layouts) == 1 and is_right(trial, name) else new
    return new


def _after_old(old: Wrapper, found: Relabelling, name: str, new: Node) -> Node:
    """Rules that were right wherever they found a value stay first. The new ones serve the other pages."""
    was = dict(old.layouts[0].record.fields)[name]
    is_single = not old.is_list and len(old.layouts) == 1
    if not (is_single and isinstance(was, Value) and isinstance(new, Value) and (name,) in found.columns):
        return new
    given = [values_of(old.texts(outline.page), (name,)) for outline in found.outlines]
    pairs = [(own, cell) for own, cell in zip(given, found.columns[name,], strict=True) if own]
    is_right = 2 * len(pairs) > len(given) and all(own == [one.text for one in cell] for own, cell in pairs)
    is_alike = replace(new, rules=was.rules, second=was.second) == was
    return replace(was, rules=tuple(dict.fromkeys(was.rules + new.rules))) if is_right and is_alike else new


def _failures(
    repaired: Wrapper,
    found: Relabelling,
    pages: Sequence[Page],
    labels: Sequence[Any],
    complete: Sequence[int],
) -> tuple[list[Path], list[int]]:
    """The fields whose rules do not give the values that were found, and the pages on which any does not."""
    extracted = {number: repaired.extract(pages[number]) for number in complete}
    usual = {field.path: field.values for field in profile_of(repaired).fields}
    unproven, failures = [], dict[int, None]()
    for path in found.columns:
        wanted = [values_of(_as_records(labels[number]), path) for number in complete]
        got = [values_of(extracted[number], path) for number in complete]
        unasked = (value for own, asked in zip(got, wanted, strict=True) for value in set(own) - set(asked))
        if agreement(wanted, got) < (1 if path in found.exact else _AGREEMENT) or any(
            map(usual[path].is_odd, unasked)
        ):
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
