"""Entries that each stand for several records, such as a row with three docket numbers and one name."""

from collections import Counter
from dataclasses import replace
from itertools import groupby
from typing import Any

from wrappers.induction.costs import HEAVY
from wrappers.induction.labels.tree import Case, Label, Labelled, Shape
from wrappers.induction.lists.items import LearnNode
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.landmarks import tag_landmarks
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.rules.catalog import Group, Listing, Node, Rule, Step, Value, Verb, after
from wrappers.rules.runtime.cutting import Cutter

_Record = dict[str, Labelled]


def in_entries(context: Context, task: Task, learn_list: LearnNode) -> Learned[Listing] | None:
    """Learn the entries as records that hold a list, and then make each item of that a record."""
    if any(child.is_list or child.fields for child in task.shape.fields.values()):
        return None
    shared = [name for name in task.shape.fields if _is_shared(task, name)]
    own = [name for name in task.shape.fields if name not in shared]
    if not (shared and own):
        return None
    cases = [replace(case, label=_entries(case, shared, own)) for case in task.cases]
    if not all(map(_stands_in_each, cases)) or all(
        len(a.label) == len(b.label) for a, b in zip(cases, task.cases, strict=True)
    ):
        return None
    learned = _learned(context, task, cases, own, learn_list)
    if task.is_root and (learned is None or learned.problems):  # the labels may end within an entry
        for last in (case.label[-1] for case in cases if case.label[1:]):
            del last[own[0]]
        learned = _learned(context, task, cases, own, learn_list)
    return learned


def _learned(
    context: Context, task: Task, cases: list[Case[Any]], own: list[str], learn_list: LearnNode
) -> Learned[Listing] | None:
    inner = Shape(True, True) if len(own) == 1 else Shape(True, False, dict.fromkeys(own, Shape(False, True)))
    outer = {name: shape for name, shape in task.shape.fields.items() if name not in own}
    shape = Shape(True, False, {**outer, own[0]: inner})
    learned = learn_list(context, replace(task, shape=shape, cases=cases))
    if not (learned and isinstance(learned.node, Listing) and isinstance(learned.node.item, Group)):
        return None
    nodes = dict(learned.node.item.fields)
    split = nodes.pop(own[0], None)
    if not isinstance(split, Listing) or not (step := _to_entry(context, learned.node, split, cases)):
        return None
    fields: dict[str, Node] = {
        name: node if node.heading else after(step, node)
        for name, node in nodes.items()
        if isinstance(node, Value)
    }
    fields |= dict(split.item.fields) if isinstance(split.item, Group) else {own[0]: split.item}
    named = tuple((name, fields[name]) for name in task.shape.fields if name in fields)
    record = Group(named, learned.node.item.least)
    listing = replace(learned.node, item=record, split=replace(split, item=Value(), second=None))
    # What the wrapper gives beyond the labels is checked again in the end.
    problems = [one for one in learned.problems if not (task.is_root and one.value == "absent")]
    return Learned(listing, learned.score + HEAVY, problems)


def _is_shared(task: Task, name: str) -> bool:
    labels = (record.get(name) for case in task.cases for record in case.label)
    return any(isinstance(label, Label) and label.is_shared for label in labels)


def _stands_in_each(case: Case[list[_Record]]) -> bool:
    """Whether each shared value is on the page as often as it has entries."""
    labels = [(name, one) for entry in case.label for name, one in entry.items() if isinstance(one, Label)]
    uses = Counter((name, one.value) for name, one in labels)
    return all(len(one.occurrences) >= uses[name, one.value] for name, one in labels if one.occurrences)


def _entries(case: Case[list[_Record]], shared: list[str], own: list[str]) -> list[_Record]:
    def key(record: _Record) -> list[str | None]:
        return [label.value if isinstance(label := record.get(name), Label) else None for name in shared]

    entries = []
    for _, run in groupby(case.label, key):
        records = list(run)
        parts: list[Any] = [{name: one[name] for name in own if name in one} for one in records]
        entry: _Record = {
            own[0]: parts if len(own) > 1 else [one[own[0]] for one in parts if one.get(own[0])]
        }
        for name in shared:
            if isinstance(label := records[0].get(name), Label):
                entry[name] = replace(label, is_shared=False)
            elif name in records[0]:
                entry[name] = None
        entries.append(entry)
    return entries


def _to_entry(context: Context, entries: Listing, split: Listing, cases: list[Case[Any]]) -> Step | None:
    """The step that leads from each record out to its entry, if that is an element."""
    outer, inner = Cutter(entries, context.finder), Cutter(split, context.finder)
    found = [
        (case.document, entry, part)
        for case in cases
        for entry in outer.spans(case.document.text, case.low, case.high)
        for part in inner.spans(case.document.text, *entry)
    ]
    if len({(document, entry) for document, entry, _ in found}) <= len(cases):
        return None  # one entry a page is the whole list, and shows nothing of where the next would begin
    for document, (start, _), _ in found[:1]:
        tag = document.tag_before(start)
        is_element = tag >= 0 and document.ends[tag] == start and not document.closing[tag]
        for name, _ in tag_landmarks(document, tag) if is_element else ():
            step = Step(Verb.AROUND, name)
            run = context.automaton(Rule((step,))).run
            if all((run(one.text, *part) or ())[:2] == entry for one, entry, part in found):
                return step
    return None
