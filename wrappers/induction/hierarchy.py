"""STALKER's hierarchical induction: learn each node of the catalog tree within its parent.

From Muslea, Minton and Knoblock, "A Hierarchical Approach to Wrapper Induction" (1999). Departure: labels are
values and not marked stretches, so a list's iteration rule is what first tells where its items are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice, pairwise
from typing import Any

from wrappers.examples import LabelProblem
from wrappers.html.syntax import Span
from wrappers.html.text import visible_text
from wrappers.induction.labels.tree import Case, Label, Sample, leaves
from wrappers.induction.lists.listings import learn_listing
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.fields import learn_value
from wrappers.induction.stalker.rivalry import apart_from_twins, disentangled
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
    found: dict[str, tuple[Task, Learned[Node]]] = {}
    problems = list[LabelProblem]()
    records = [case for case in task.cases if case.label]
    # A page or an item without a record says little of each field: it is enough that most are missing.
    blanks = [case for case in task.cases if case.label is None][: None if len(task.shape.fields) == 1 else 0]
    for name in task.shape.fields:
        child = _field_task(task, name, records, blanks)
        learned = _learn_field(context, task, child)
        if learned and records[0].low:
            learned = _with_absences(context, child, learned, _unsaid(name, records))
        if learned:
            found[name] = child, learned
        else:
            problems += _unreached(child)
    if not found:
        return None
    learned_fields = disentangled(context, found)
    fields = [(name, one.node) for name, one in learned_fields.items()]
    score = sum(one.score for one in learned_fields.values())
    problems += [problem for one in learned_fields.values() for problem in one.problems]
    shown = [case for case in records if any(leaves(case.label))]
    return Learned(Group(tuple(fields), _least(fields, shown or records)), score / len(fields), problems)


def _field_task(task: Task, name: str, records: list[Case[Any]], blanks: list[Case[Any]]) -> Task:
    """The task of one field: its labels in the records, and its absence from the blanks."""
    shape = task.shape.fields[name]
    cases = [replace(case, label=case.label[name]) for case in records if name in case.label]
    cases = apart_from_twins(name, cases, records)
    cases += [replace(case, label=[] if shape.is_list else None) for case in blanks]
    return _without_assumed(replace(task, name=name, shape=shape, cases=cases, is_root=False))


def _unsaid(name: str, records: list[Case[Any]]) -> list[Case[Any]]:
    """The records with real labels that leave the field out."""
    return [case for case in records if name not in case.label and not _is_assumed(case)]


def _is_assumed(case: Case[Any]) -> bool:
    return {leaf.is_assumed for leaf in leaves(case.label)} == {True}


def _without_assumed(field: Task) -> Task:
    """Where a field has real labels, the stretches with assumed values only vote."""
    said = [case for case in field.cases if not _is_assumed(case)]
    if not any(case.label for case in said):
        return field
    assumed = [case.stretch for case in field.cases if _is_assumed(case)]
    return replace(field, cases=said, samples=[*field.samples, *assumed])


def _learn_field(context: Context, records: Task, field: Task) -> Learned[Node] | None:
    """By rules within the record, which reach a cell that spans rows too, or else as a heading above it."""
    heading = _learn_heading(context, records, field)
    if heading and not heading.problems and not any(_spans_rows(case) for case in field.cases[:3]):
        return heading
    options: list[Learned[Node] | None] = [learn_node(context, field), heading]
    if all(option is None or option.problems for option in options) and records.is_root:
        options.append(_learn_ditto(context, field))
    return min(filter(None, options), key=lambda option: len(option.problems), default=None)


def _learn_ditto(context: Context, field: Task) -> Learned[Value] | None:
    """A value that only the first of its records shows, as in a table whose blank cell means "the same"."""
    cases = list(field.cases[:1])
    for earlier, case in pairwise(field.cases):
        is_same = isinstance(case.label, Label) and case.label.value == getattr(earlier.label, "value", None)
        is_blank = is_same and not any(case.label.within(case.low, case.high))
        cases.append(replace(case, label=None) if is_blank else case)
    if field.shape.is_list or field.shape.fields or cases == list(field.cases):
        return None
    learned = learn_value(context, field.name, cases, field.samples, field.in_script)
    return learned and replace(learned, node=replace(learned.node, heading=True, ditto=True, second=None))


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
            for tag in own[-1:] or islice(document.ancestors(place.start), 1):
                is_item = document.names[tag] == document.names[document.tag_before(high)]
                yield Case(document, (document.ends if is_item else document.starts)[tag], high, label)
