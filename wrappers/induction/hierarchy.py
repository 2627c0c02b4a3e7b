"""STALKER's hierarchical induction: learn each node of the catalog tree within its parent.

From Muslea, Minton and Knoblock, "A Hierarchical Approach to Wrapper Induction" (1999). Departure: labels are
values and not marked stretches, so a list's iteration rule is what first tells where its items are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from wrappers.examples import LabelProblem
from wrappers.html.syntax import Span
from wrappers.html.text import visible_text
from wrappers.induction.labels.index import Medium
from wrappers.induction.labels.tree import Case, Label, Sample, leaves
from wrappers.induction.lists.listings import learn_listing
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.fields import learn_value
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.rules.catalog import Group, Node, Value
from wrappers.rules.runtime.scanner import scanner_for


def learn_node(context: Context, task: Task) -> Learned[Node] | None:
    if task.shape.is_list:
        return learn_listing(context, task, learn_node)
    if task.shape.fields:
        return _learn_group(context, task)
    cases = [case for case in task.cases if case.label is None or case.label.occurrences]
    return learn_value(context, task.name, cases, task.samples, task.in_script)


def _learn_group(context: Context, task: Task) -> Learned[Group] | None:
    fields, score, problems = [], 0.0, list[LabelProblem]()
    records = [case for case in task.cases if case.label]
    # A page or an item without a record says little of each field: it is enough that most are missing.
    blanks = [case for case in task.cases if case.label is None][: None if len(task.shape.fields) == 1 else 0]
    for name, shape in task.shape.fields.items():
        cases = [replace(case, label=case.label[name]) for case in records if name in case.label]
        cases = _apart_from_twins(name, cases, records)
        cases += [replace(case, label=[] if shape.is_list else None) for case in blanks]
        child = _without_assumed(replace(task, name=name, shape=shape, cases=cases, is_root=False))
        learned = _learn_field(context, task, child)
        if learned and records[0].low:
            unsaid = [case for case in records if name not in case.label and not _is_assumed(case)]
            learned = _with_absences(context, child, learned, unsaid)
        if learned:
            fields.append((name, learned.node))
            score, problems = score + learned.score, problems + learned.problems
        else:
            problems += _unreached(child)
    if not fields:
        return None
    shown = [case for case in records if any(leaves(case.label))]
    return Learned(Group(tuple(fields), _least(fields, shown or records)), score / len(fields), problems)


def _is_assumed(case: Case[Any]) -> bool:
    return {leaf.is_assumed for leaf in leaves(case.label)} == {True}


def _without_assumed(field: Task) -> Task:
    """Where a field has real labels, the stretches with assumed values only vote."""
    said = [case for case in field.cases if not _is_assumed(case)]
    if not any(case.label for case in said):
        return field
    assumed = [case.stretch for case in field.cases if _is_assumed(case)]
    return replace(field, cases=said, samples=[*field.samples, *assumed])


def _apart_from_twins(name: str, cases: list[Case[Any]], records: list[Case[Any]]) -> list[Case[Any]]:
    """Fields that always have the same labels are not one field: each takes its own place, in their order."""
    labels = [case.label for case in cases]
    if not 0 < len(cases) == len(records) or not all(isinstance(label, Label) for label in labels):
        return cases
    twins = [
        other
        for other in records[0].label
        if all(getattr(one.label.get(other), "value", 0) == one.label[name].value for one in records)
    ]
    places = [
        [p for p in case.label.within(case.low, case.high) if p.medium is Medium.TEXT] for case in cases
    ]
    if len(twins) < 2 or any(len(own) != len(twins) for own in places):
        return cases
    return [
        replace(case, label=replace(case.label, occurrences=[own[twins.index(name)]]))
        for case, own in zip(cases, places, strict=True)
    ]


def _learn_field(context: Context, records: Task, field: Task) -> Learned[Node] | None:
    """By rules within the record, which reach a cell that spans rows too, or else as a heading above it."""
    heading = _learn_heading(context, records, field)
    if heading and not heading.problems and not any(_spans_rows(case) for case in field.cases[:3]):
        return heading
    options: list[Learned[Node] | None] = [learn_node(context, field), heading]
    return min(filter(None, options), key=lambda option: len(option.problems), default=None)


def _spans_rows(case: Case[Any]) -> bool:
    return "rowspan" in case.document.text[case.low : case.high].lower()


def _least(fields: list[tuple[str, Node]], records: list[Case[Any]]) -> int:
    """How many fields make a record: half of what the emptiest labelled one has."""
    own = {name for name, node in fields if not (isinstance(node, Value) and node.heading)}
    usual = min(sum(bool(case.label.get(name)) for name in own) for case in records)
    return max(1, (usual + (not records[0].low)) // 2)


def _unreached(field: Task) -> list[LabelProblem]:
    return [
        LabelProblem(case.document.name, field.name, leaf.value, "is on the page, but no rule finds it")
        for case in field.cases
        for leaf in leaves(case.label)
        if leaf.occurrences
    ]


def _with_absences(
    context: Context, field: Task, learned: Learned[Node], unsaid: list[Case[Any]]
) -> Learned[Node]:
    """The field learned again as absent from the records that leave it out, if that costs little more.

    Such a record mostly lacks the field, and surely if the rule takes another field's value there.
    """
    scanner = scanner_for(learned.node, in_script=field.in_script)
    found = [(case, value) for case in unsaid if (value := scanner.one(*case.stretch))]
    if not found:
        return learned
    absent = [replace(case, label=[] if field.shape.is_list else None) for case in unsaid]
    stricter = learn_node(context, replace(field, cases=[*field.cases, *absent]))
    steals = any(leaf.value == value for case, value in found for leaf in leaves(case.label))
    return stricter if stricter and stricter.total < learned.total + (10 if steals else 2) else learned


def _learn_heading(context: Context, records: Task, field: Task) -> Learned[Value] | None:
    """A value that stands above the records of a list page, and not in each, such as their category."""
    cases = [case for case in field.cases if isinstance(case.label, Label) and case.label.occurrences]
    outside = sum(not any(case.label.within(case.low, case.high)) for case in cases)
    if not records.is_root or outside * 2 <= len(cases):
        return None
    gaps = list(_gaps(records.cases, field.name))
    between = (
        Sample(one.page, one.high, other.low)
        for one, other in pairwise(field.samples)
        if one.page is other.page
    )
    samples = [
        gap for gap in between if gap.low < gap.high and visible_text(gap.page.text[gap.low : gap.high])
    ]
    learned = learn_value(context, field.name, [*gaps, *_own_gap(gaps)], samples, may_box=False)
    if learned and (learned.problems or len(learned.node.rules) > 1):
        learned = learn_value(context, field.name, gaps, samples, may_box=False)
    return learned and replace(learned, node=replace(learned.node, heading=True, second=None))


def _gaps(items: Sequence[Case[Any]], name: str) -> Iterator[Case[Label | None]]:
    """The stretch from each item's start to the next, with the label where a new heading stands in it.

    An item that is no record has its stretch too, as the scanner cannot tell it before it has read it.
    """
    for document, listed in groupby(items, key=lambda item: item.document):
        low, run, known = 0, list[Span](), ""
        for item in listed:
            run.append((low, low := item.low))
            if isinstance(label := (item.label or {}).get(name), Label) and label.occurrences:
                shown = [number for number, gap in enumerate(run) if any(label.within(*gap))]
                if label.value != known:
                    yield Case(document, *run[(shown or [-1])[-1]], label)
                if label.value == known or shown:
                    for gap in run[(shown or [-1])[-1] + 1 :]:
                        yield Case(document, *gap, None)
                known = label.value
            run = [] if item.label else run


def _own_gap(gaps: Sequence[Case[Label | None]]) -> Iterator[Case[Label | None]]:
    """The first heading as a later one would stand, without the top of the page, if no label shows that."""
    if gaps and (label := gaps[0].label) and not any(gap.label and gap.low for gap in gaps):
        document, high = gaps[0].document, gaps[0].high
        for place in list(label.within(0, high))[-1:]:
            own = [tag for tag in document.ancestors(place.start) if document.content_end(tag) < high]
            for tag in own[-1:]:
                is_item = document.names[tag] == document.names[document.tag_before(high)]
                yield Case(document, (document.ends if is_item else document.starts)[tag], high, label)
