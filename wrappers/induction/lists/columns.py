"""Records that stand in the columns of a table, with a row for each field, or in each of its cells."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wrappers.examples import Listed
from wrappers.html.syntax import Span
from wrappers.html.text import visible_text
from wrappers.induction.costs import HEAVY
from wrappers.induction.labels.index import Occurrence
from wrappers.induction.labels.tree import Case, Label, Shape
from wrappers.induction.lists.items import LearnNode
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.fields import learn_value
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.rules.catalog import Group, Listing, Rule, Step, Value, Verb, after
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.grids import cell_in, grid_around, heading_key

_HEADING_COLUMNS = 4


def in_columns(context: Context, task: Task, learn_list: LearnNode) -> Learned[Listing] | None:
    """Learn one field as a list of cells, and find each other field by its row, in the same column."""
    lead = next(iter(_leads(task)), None)
    if lead is None or not any(case.label[1:] and _row_of(case, lead) is not None for case in task.cases[:3]):
        return None
    cases = [replace(case, label=_whole_row(case, lead, task.is_root)) for case in task.cases]
    return _from_cells(context, task, lead, cases, learn_list)


def in_cells(context: Context, task: Task, learn_list: LearnNode) -> Learned[Listing] | None:
    """A cross table: one field is in each cell, and the others head its row and its column."""
    own = [
        name for name in _leads(task) if not any(one[name].is_shared for c in task.cases for one in c.label)
    ]
    for lead in own if len(own) < len(task.shape.fields) and "table" in task.cases[0].document.names else ():
        cases = [
            replace(case, label=Listed((record[lead] for record in case.label), goes_on=task.is_root))
            for case in task.cases
        ]
        if learned := _from_cells(context, task, lead, cases, learn_list):
            return learned
    return None


def _leads(task: Task) -> list[str]:
    """The fields that every record has, if all are single values."""
    fields = task.shape.fields
    if len(fields) < 2 or any(child.is_list or child.fields for child in fields.values()):
        return []
    return [name for name in fields if all(_has(case, name) for case in task.cases)]


def _from_cells(
    context: Context, task: Task, lead: str, cases: list[Case[Any]], learn_list: LearnNode
) -> Learned[Listing] | None:
    """`cases` have the labels of the `lead` field alone."""
    cells = learn_list(context, replace(task, name=lead, shape=Shape(True, True), cases=cases, is_root=False))
    if cells is None or not isinstance(cells.node, Listing):
        return None
    others = {name: _by_line(context, task, cells.node, name) for name in task.shape.fields if name != lead}
    if not all(others.values()):
        return None
    fields = [(name, others.get(name) or cells.node.item) for name in task.shape.fields]
    listing = replace(cells.node, item=Group(tuple(fields)), second=None)
    return Learned(listing, cells.score + HEAVY, cells.problems)


def _by_line(context: Context, task: Task, cells: Listing, name: str) -> Value | None:
    """The field's rules within the cell where its row, or its column, crosses each of the list's cells."""
    cases = [case for case in task.cases if any(record.get(name) for record in case.label)]
    lines = [{*_rows_of(case, cells, name), *_columns_of(case, cells, name)} for case in cases]
    steps = set.intersection(*lines or [set()])
    if not steps:
        return None
    step = min(steps, key=lambda step: (step.verb is Verb.COLUMN, step.numbers, step.names))
    to_cell = context.automaton(Rule((step,))).run
    inner = [
        Case(case.document, *cell[:2], record[name])
        for case in cases
        for span, record in zip(_spans(case, cells), case.label, strict=False)
        if name in record and (cell := to_cell(case.document.text, *span))
    ]
    learned = learn_value(context, name, [one for one in inner if not one.label or one.label.occurrences], [])
    return after(step, learned.node) if learned and not learned.problems else None


def _spans(case: Case[list[dict[str, Label]]], cells: Listing) -> list[Span]:
    return Cutter(cells).spans(case.document.text, case.low, case.high)


def _has(case: Case[list[dict[str, Label]]], name: str) -> bool:
    return all(record.get(name) and record[name].occurrences for record in case.label)


def _row_of(case: Case[list[dict[str, Label]]], name: str) -> int | None:
    """The row of a table in which all of a field's labels stand."""
    document = case.document
    rows = [
        {
            next((tag for tag in document.ancestors(place.start) if document.names[tag] == "tr"), -1)
            for place in record[name].occurrences[:20]
        }
        for record in case.label
    ]
    return max(set.intersection(*rows or [set()]) - {-1}, default=None)


def _whole_row(case: Case[list[dict[str, Label]]], name: str, may_go_on: bool) -> list[Label]:
    """A field's labels, and the rest of their row if only the first records are labelled."""
    document, labels = case.document, [record[name] for record in case.label]
    if may_go_on and (row := _row_of(case, name)) is not None:
        last = next(labels[-1].within(*document.content(row)), None)
        for start, end in map(document.content, document.children(row)):
            if last and start > last.end and (text := visible_text(document.text[start:end])):
                labels.append(Label(text, [Occurrence(start, start, end, end, holder=(start, end))]))
    return labels


def _rows_of(case: Case[list[dict[str, Label]]], cells: Listing, name: str) -> Iterator[Step]:
    """The steps to each row that shows a field's labels under the list's cells: by caption, and by number."""
    spans = _spans(case, cells)
    grid = grid_around(case.document.text, spans[0][0]) if spans else None
    for number, row in enumerate(grid.cells if grid else (), 1):
        assert grid
        pairs = (
            (row.get(grid.column_at(start)), record.get(name))
            for (start, _), record in zip(spans, case.label, strict=False)
        )
        if all(
            cell and any(label.within(cell.start, cell.end))
            for cell, label in pairs
            if label and label.occurrences
        ):
            yield Step(Verb.ROW, numbers=(number,))
            caption = grid.shown(row[1]) if 1 in row else ""
            yield from (
                [Step(Verb.ROW, names=(caption,))]
                if caption and grid.captions[heading_key(caption)] == number
                else ()
            )


def _columns_of(case: Case[list[dict[str, Label]]], cells: Listing, name: str) -> Iterator[Step]:
    """The steps to each of the first columns that shows a field's labels beside the list's cells."""
    pairs = list(zip(_spans(case, cells), (record.get(name) for record in case.label), strict=False))
    for number in range(1, _HEADING_COLUMNS + 1) if pairs else ():
        found = ((cell_in(True, number, case.document.text, *span), label) for span, label in pairs if label)
        if all(cell and any(label.within(*cell)) for cell, label in found):
            yield Step(Verb.COLUMN, numbers=(number,))
