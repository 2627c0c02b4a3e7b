"""Turn discovered fields into rules, by handing their cells to the learner as labels."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from wrappers.induction.context import Context
from wrappers.induction.discovery.columns import Column
from wrappers.induction.discovery.naming import Namer
from wrappers.induction.discovery.outline import Cell, Stretch
from wrappers.induction.discovery.schema import Field, Table
from wrappers.induction.fields import unlike
from wrappers.induction.labels import Case, Label, Labelled, Sample, Shape
from wrappers.induction.stalker import Task, learn_node
from wrappers.rules.catalog import Group, Listing, Node
from wrappers.rules.scanner import Cutter, scanner_for

_TAUGHT_LISTS = 3
_TAUGHT_RECORDS = 80
_MOST_FAULTS = 0.35  # of a field's labels, that its rules may contradict


class Teacher:
    """A field that no rule finds is left out: it was a chance likeness, and not part of the template."""

    def __init__(self, pages: Sequence[Stretch]) -> None:
        self._context = Context()
        self._namer = Namer(pages)

    def group(
        self, fields: Sequence[Field], stretches: Sequence[Stretch], bounds: dict[int, Sample]
    ) -> Group | None:
        """`bounds` says, for some of the stretches by number, where the scanner will cut them."""
        nodes = []
        for name, field in self._namer.name(fields, stretches).items():
            node = (
                self.listing(name, field, stretches, bounds)
                if isinstance(field, Table)
                else self._column(name, field, stretches, bounds)
            )
            if node:
                nodes.append((name, node))
        if not nodes:
            return None
        scanner = scanner_for(Group(tuple(nodes)))
        fewest = min(len(scanner.one(*bound)) for bound in bounds.values())
        return Group(tuple(nodes), max(1, (fewest + 1) // 2))

    def _column(
        self, name: str, column: Column, stretches: Sequence[Stretch], bounds: dict[int, Sample]
    ) -> Node | None:
        cases: list[Case[Labelled]] = []
        for number, (_, low, high) in bounds.items():
            labels: list[Labelled] = [
                _label(c) for c in column.cells[number] if low <= c.start and c.end <= high
            ]
            label = labels if column.is_list else next(iter(labels), None)
            cases.append(Case(stretches[number].document, low, high, label))
        learned = learn_node(self._context, Task(name, Shape(column.is_list, has_value=True), cases, ()))
        wanted = sum(len(column.cells[number]) for number in bounds)
        return learned.node if learned and len(learned.problems) <= _MOST_FAULTS * wanted else None

    def listing(
        self, name: str, table: Table, stretches: Sequence[Stretch], bounds: dict[int, Sample]
    ) -> Listing | None:
        """The list is learned from the edges of its records alone, which is quicker; then their fields."""
        records = table.all_records
        edges = _edges(table)
        firsts = [0]
        for own in table.records:
            firsts.append(firsts[-1] + len(own))
        is_root = not name
        fullest = sorted(
            (n for n in bounds if table.records[n]), key=lambda n: -min(len(table.records[n]), 8)
        )
        taught = fullest[:_TAUGHT_LISTS] if is_root else list(bounds)[:20]
        cases = []
        for number in taught:
            labels = [
                {key: _label(cells[record][0]) for key, cells in edges.items() if cells[record]}
                for record in range(firsts[number], firsts[number + 1])
            ]
            cases.append(Case(stretches[number].document, *bounds[number][1:], list(filter(None, labels))))
        shape = Shape(True, fields={key: Shape(has_value=True) for key in edges})
        samples = [bound for number, bound in bounds.items() if number not in taught]
        learned = learn_node(self._context, Task(name or "records", shape, cases, samples, is_root))
        if not (learned and isinstance(learned.node, Listing)):
            return None
        cutter = Cutter(learned.node, self._context.finder)
        inner: dict[int, Sample] = {}
        for number, (page, low, high) in bounds.items():
            spans = cutter.spans(page.text, low, high)
            for record in range(firsts[number], firsts[number + 1]):
                at = next((cells[record][0].start for cells in edges.values() if cells[record]), -1)
                index = bisect_right(spans, at, key=lambda span: span[0]) - 1
                if index >= 0 and at < spans[index][1]:
                    inner[record] = Sample(page, *spans[index])
        numbers = list(inner)
        few = {
            numbers[index]: inner[numbers[index]] for index in unlike(list(inner.values()), _TAUGHT_RECORDS)
        }
        group = self.group(table.fields, records, few) if few else None
        return group and replace(learned.node, item=group)


def _edges(table: Table) -> dict[str, list[list[Cell]]]:
    """The first and the last field that nearly all records have, and the first text."""
    columns = [
        field
        for field in table.fields
        if isinstance(field, Column) and not field.is_list and not field.part_of
    ]
    most = max((column.support for column in columns), default=0)
    usual = [column for column in columns if column.support >= 0.9 * most]
    edges = {"first": usual[0].cells, "last": usual[-1].cells} if usual else {}
    return edges or {"first": [record.cells[:1] for record in table.all_records]}


def _label(cell: Cell) -> Label:
    return Label(cell.text, [cell.occurrence])
