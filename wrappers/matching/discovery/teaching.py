"""Turn discovered fields into rules, by handing their pieces to the learner as labels."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeAlias

from wrappers.html.slots import Piece
from wrappers.induction.hierarchy import learn_node
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Case, L, Label, Sample, Shape
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.fields import learn_value, unlike
from wrappers.induction.stalker.tasks import Task
from wrappers.matching.discovery.columns import Column
from wrappers.matching.discovery.naming import Namer
from wrappers.matching.discovery.schema import Field, RecordList
from wrappers.matching.outline import Stretch
from wrappers.pages import Page
from wrappers.rules.catalog import Group, Listing, Node, Value
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.scanner import scanner_for
from wrappers.rules.tokens import Tag

# For some stretches by number, where the scanner will cut them, which is not quite where discovery did.
Bounds: TypeAlias = dict[int, Sample]
_Edges: TypeAlias = dict[str, list[list[Piece]]]

_TAUGHT_LISTS = 3
_LONGEST_TAUGHT = 400  # records of a page; the learner sees for itself that the list goes on
_TAUGHT_RECORDS = 100
_MOST_FAULTS = 0.3  # of a field's labels, that its rules may contradict


class Teacher:
    """A field that no rule finds is left out: it was a chance likeness, and no part of the template."""

    def __init__(self, pages: Sequence[Stretch], unlabelled: Sequence[Page]) -> None:
        self._pages = pages
        self._unlabelled = [Sample(page, 0, len(page.text)) for page in unlabelled]
        self._context = Context()
        self._namer = Namer(pages)

    def root(self, schema: RecordList | list[Field], usual: Mapping[str, Node]) -> Group | Listing | None:
        """`usual` are the fields of a page that have their names and rules already."""
        bounds = {n: Sample(page.document.page, page.low, page.high) for n, page in enumerate(self._pages)}
        if isinstance(schema, RecordList):
            return self._listing("", schema, self._pages, bounds)
        self._namer.reserved.update(usual)
        group = self._group(schema, self._pages, bounds, []) if schema else None
        fields = (*usual.items(), *(group.fields if group else ()))
        return Group(fields, group.least if group else 1) if fields else None

    def _group(
        self, fields: Sequence[Field], stretches: Sequence[Stretch], bounds: Bounds, strays: list[Sample]
    ) -> Group | None:
        """`strays` are cut out with the records, as a table's header is, but are none."""
        named = self._namer.name(fields, stretches)
        nodes: dict[str, Node | None] = dict.fromkeys(named)
        for column in (field for field in fields if isinstance(field, Column)):
            _mark_as_data(column, stretches, bounds)
        for name, field in named.items():
            if isinstance(field, RecordList):
                nodes[name] = self._listing(name, field, stretches, bounds)
            elif field.is_list:
                nodes[name] = self._values(name, field, stretches, bounds)
            else:
                nodes[name] = self._value(name, field, stretches, bounds)
        group = Group(tuple((name, node) for name, node in nodes.items() if node))
        if not group.fields:
            return None
        scanner = scanner_for(group)
        fewest = min(len(scanner.one(*bound)) for bound in bounds.values())
        most_astray = max((len(scanner.one(*stray)) for stray in strays[:_TAUGHT_RECORDS]), default=0)
        return replace(group, least=max(1, (fewest + 1) // 2, min(fewest, most_astray + 1)))

    def _value(self, name: str, column: Column, stretches: Sequence[Stretch], bounds: Bounds) -> Node | None:
        cases = [
            Case(case.document, case.low, case.high, case.label[0] if case.label else None)
            for case in _cases(column, stretches, bounds)
        ]
        learned = learn_value(self._context, name, cases, ())
        allowed = _MOST_FAULTS * sum(bool(case.label) for case in cases)
        return learned.node if learned and len(learned.problems) <= allowed else None

    def _values(self, name: str, column: Column, stretches: Sequence[Stretch], bounds: Bounds) -> Node | None:
        cases = _cases(column, stretches, bounds)
        few = _telling(cases, stretches)
        learned = learn_node(self._context, Task(name, Shape(is_list=True, has_value=True), few, ()))
        if learned is None:
            return None
        scanner = scanner_for(learned.node)
        faults = sum(
            scanner.one(case.document.page, case.low, case.high) != [label.value for label in case.label]
            for case in cases
        )
        return learned.node if faults <= _MOST_FAULTS * sum(bool(case.label) for case in cases) else None

    def _listing(
        self, name: str, table: RecordList, stretches: Sequence[Stretch], bounds: Bounds
    ) -> Listing | None:
        """The list is learned from the edges of its records alone, which is quicker; then their fields."""
        edges = _edges(table)
        numbers = [range(*pair) for pair in pairwise(accumulate(map(len, table.records), initial=0))]
        cases = [
            Case(
                stretches[n].document,
                low,
                high,
                _edge_labels(edges, numbers[n][: None if name else _LONGEST_TAUGHT]),
            )
            for n, (_, low, high) in bounds.items()
        ]
        few = _telling([case for case in cases if case.label or name], stretches)
        samples = [] if name else [*bounds.values(), *self._unlabelled]
        shape = Shape(is_list=True, fields={key: Shape(has_value=True) for key in edges})
        learned = learn_node(self._context, Task(name or "records", shape, few, samples, is_root=not name))
        listing = learned.node if learned else self._separated(table, stretches, bounds)
        if not isinstance(listing, Listing):
            return None
        inner, strays = _cut(Cutter(listing, self._context.finder), bounds, numbers, edges)
        if len(inner) * 2 < sum(len(numbers[number]) for number in bounds) or not inner:
            return None
        pairs = list(inner.items())
        taught = dict(pairs[index] for index in unlike(list(inner.values()), _TAUGHT_RECORDS))
        group = self._group(table.fields, table.all_records, taught, strays)
        return replace(listing, item=group) if group else None

    def _separated(self, table: RecordList, stretches: Sequence[Stretch], bounds: Bounds) -> Listing | None:
        """Lines of text begin with no landmark. Their list is found whole, and cut at the line breaks."""
        wholes = [
            [own[0].pieces[0].through(stretch.document.text, own[-1].pieces[-1])] if own else []
            for stretch, own in zip(stretches, table.records, strict=True)
        ]
        whole = self._value("records", Column(wholes, 1.0), stretches, bounds)
        return Listing(Value(), whole.rules, separator=(Tag("br"),)) if isinstance(whole, Value) else None


def _mark_as_data(column: Column, stretches: Sequence[Stretch], bounds: Bounds) -> None:
    """A field's values make no landmarks for another, though a few pages may all have them."""
    for number in bounds:
        document = stretches[number].document
        texts = (piece for piece in column.pieces[number] if not piece.attribute)
        spans = ((document.text_before(document.tag_after(piece.start))[0], piece) for piece in texts)
        document.data.update(start for start, piece in spans if piece.earliest <= start)


def _cut(
    cutter: Cutter, bounds: Bounds, numbers: Sequence[range], edges: _Edges
) -> tuple[Bounds, list[Sample]]:
    """The item that holds each record, by the record's number, and the items left over."""
    inner: Bounds = {}
    strays = []
    for number, (page, low, high) in bounds.items():
        spans = cutter.spans(page.text, low, high)
        unmatched = dict(enumerate(spans))
        for record in numbers[number]:
            at = next((pieces[record][0].start for pieces in edges.values() if pieces[record]), -1)
            index = bisect_right(spans, at, key=lambda span: span[0]) - 1
            if index in unmatched and at < spans[index][1]:
                inner[record] = Sample(page, *unmatched.pop(index))
        strays += [Sample(page, *span) for span in unmatched.values()]
    return inner, strays


def _cases(column: Column, stretches: Sequence[Stretch], bounds: Bounds) -> list[Case[list[Label]]]:
    return [
        Case(
            stretches[number].document,
            low,
            high,
            [_label(piece) for piece in column.pieces[number] if low <= piece.start and piece.end <= high],
        )
        for number, (_, low, high) in bounds.items()
    ]


def _telling(cases: Sequence[Case[list[L]]], stretches: Sequence[Stretch]) -> list[Case[list[L]]]:
    """A few lists with enough items to show how they repeat, and the shortest."""
    count = _TAUGHT_LISTS * (3 if stretches[0].low else 1)
    ranked = sorted(cases, key=lambda case: -min(len(case.label), 8))
    return ranked[:count] + ranked[count:][-1:]


def _edges(table: RecordList) -> _Edges:
    """The first and the last field that nearly all records have; of a list in them, its first item."""
    starts = [
        [own[0].pieces[:1] if own else [] for own in field.records]
        if isinstance(field, RecordList)
        else field.pieces
        for field in table.fields
        if isinstance(field, RecordList) or not field.part_of
    ]
    most = max(sum(map(bool, pieces)) for pieces in starts)
    usual = [pieces for pieces in starts if sum(map(bool, pieces)) >= 0.8 * most]
    return {"first": usual[0]} | ({"last": usual[-1]} if len(usual) > 1 else {})


def _edge_labels(edges: _Edges, records: range) -> list[dict[str, Label]]:
    labels = (
        {key: _label(own[record][0]) for key, own in edges.items() if own[record]} for record in records
    )
    return list(filter(None, labels))


def _label(piece: Piece) -> Label:
    medium, span = Medium.ATTRIBUTE if piece.attribute else Medium.TEXT, (piece.start, piece.end)
    place = Occurrence(piece.earliest, *span, piece.latest, medium, span, 0.0, piece.is_link, piece.loosest)
    return Label(piece.text, [place])
