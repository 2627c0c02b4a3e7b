"""Changes to the labels of one page.

The learner takes the labels of a list for its first items, so an item that is skipped would count as
unwanted. A change further down therefore also labels the items on the way, as the wrapper found them.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, TypeAlias

from wrappers.errors import WrapperError
from wrappers.examples import Record
from wrappers.labelling import Located, Locator, Shape
from wrappers.markup import script_text
from wrapspiders.labeller.cells import (
    UNSAID,
    Cell,
    Items,
    Node,
    Overlay,
    Path,
    Row,
    cells_in,
    children,
    is_labelled,
    labels_in,
    places_in,
    values_in,
)
from wrapspiders.labeller.labels import FieldPath
from wrapspiders.labeller.placing import row_at

Answer: TypeAlias = Literal["", "replace", "record", "value"]


class AlreadyLabelled(Exception):
    """The field has a label in this record, and only the user knows what a second one means."""


class Sheet:
    def __init__(self, locator: Locator, shape: Shape, root: Items, is_list: bool) -> None:
        self._locator, self._shape, self._is_list = locator, shape, is_list
        self.root = root

    def labels(self) -> list[Record]:
        labels = labels_in(self.root)
        records = labels if isinstance(labels, list) else []
        return [record for record in records if not self._is_list or any(values_in(record))]

    def locate(self, value: str, near: int) -> Located:
        """The occurrence of a value that is nearest to a position."""
        value = " ".join(value.split())
        if not self._locator.occurrences(value):
            value = script_text(value)  # JSON and XML are shown as their source, with its escapes
        places = self._locator.occurrences(value)
        if not places:
            nearest = value and self._locator.nearest(value)
            hint = f" The nearest text is “{nearest}”." if nearest else ""
            raise WrapperError(f"“{value[:80]}” is not on this page as whole words.{hint}")
        place = min(places, key=lambda place: abs(place.start - near))
        return Located.at(value, place.start, place.end)

    def pick(self, field: FieldPath, value: Located, answer: Answer) -> None:
        """Label a value, in the record that its place on the page implies."""
        trail: list[Node] = [self.root]
        shape = self._shape
        for depth, name in enumerate(field):
            is_last = depth == len(field) - 1
            if isinstance(listing := trail[-1], Items):
                trail.append(self._row(listing, shape, name, value.start, is_last and answer == "record"))
            row = trail[-1]
            shape = shape.fields.get(name, Shape(is_list=not is_last))
            assert isinstance(row, Row)
            trail.append(row.fields.setdefault(name, self._blank(shape)))
        if isinstance(values := trail[-1], Items):
            same = next((item for item in values.items if _overlaps(item, value)), None)
            trail.append(same or _insert(values, Cell(), value.start))
        cell = trail[-1]
        assert isinstance(cell, Cell)
        if cell.label not in (UNSAID, None) and not _overlaps(cell, value) and answer != "replace":
            raise AlreadyLabelled(str(cell.label))
        self._hold_way_to(trail)
        cell.label = value

    def add_record(self, record: Record, is_new: bool) -> None:
        """Label the fields of a record that another wrapper has found."""
        first = min(values_in(record), key=lambda entry: entry[1].start)
        row = self._row(self.root, self._shape, first[0][0], first[1].start, is_new and self._is_list)
        shape = Shape()
        shape.absorb(record, "")
        self._hold_way_to([self.root, row])
        row.fields |= {name: self._blank(shape.fields[name], label) for name, label in record.items()}

    def correct(self, path: Path, value: str, near: int | None) -> None:
        trail = self._trail(path)
        if near is None:
            near = next((places[0][0] for node in trail[::-1] if (places := places_in(node))), 0)
        label = self.locate(value, near)
        if isinstance(trail[-1], Items) and not self._holds_records(path):
            trail.append(_insert(trail[-1], Cell(), label.start))
        if not isinstance(cell := trail[-1], Cell):
            raise WrapperError("Choose one value to correct.")
        self._hold_way_to(trail)
        cell.label = label

    def remove(self, path: Path) -> None:
        """Say that a field is absent, or that an item does not belong in its list."""
        *above, node = trail = self._trail(path)
        if not above or (len(above) == 1 and not self._is_list):
            raise WrapperError("Choose a value or a record of a list.")
        if isinstance(listing := above[-1], Items):
            at = listing.items.index(node)
            self._hold_way_to(trail)
            for following in listing.items[at + 1 : at + 2]:  # the gap is what tells the learner
                _hold(following)
            del listing.items[at]
            listing.is_absent = not listing.items
        else:
            self._hold_way_to(above)
            _mark_absent(node)
            if isinstance(parent := above[-1], Row) and self._is_list:
                _hold(parent)

    def confirm(self, path: Path) -> None:
        """Take what the wrapper found, and did not find, for right."""
        trail = self._trail(path)
        self._hold_way_to(trail)
        _confirm(trail[-1])

    def forget(self, path: Path) -> None:
        node = self._trail(path)[-1]
        for cell in cells_in(node):
            cell.label = UNSAID
        for listing in (node, *children(node)):
            if isinstance(listing, Items):
                listing.is_absent = False

    def drop(self, field: FieldPath) -> None:
        """Remove a field. A record that it alone had labelled is held by another."""
        _drop(self.root, field)

    def _row(self, listing: Items, shape: Shape, field: str, at: int, is_new: bool) -> Row:
        rows = [item for item in listing.items if isinstance(item, Row)]
        if listing is self.root and not self._is_list and not is_new:
            return rows[0]
        row = None if is_new else row_at(self._locator.document, rows, field, at)
        if row is None:
            row = Row({name: self._blank(child) for name, child in shape.fields.items()})
            _insert(listing, row, at)
        return row

    def _blank(self, shape: Shape, label: Any = UNSAID) -> Node:
        return Overlay(self._locator, {}).node(shape, label)

    def _holds_records(self, path: Path) -> bool:
        shape = self._shape
        for name in path:
            shape = shape.fields[name] if isinstance(name, str) else shape
        return bool(shape.fields)

    def _trail(self, path: Path) -> list[Node]:
        trail: list[Node] = [self.root]
        for step in path:
            node = trail[-1]
            if isinstance(node, Row) and isinstance(step, str) and step in node.fields:
                trail.append(node.fields[step])
            elif isinstance(node, Items) and isinstance(step, int) and 0 <= step < len(node.items):
                trail.append(node.items[step])
            else:
                raise WrapperError("That value is no longer on this page.")
        return trail

    def _hold_way_to(self, trail: Sequence[Node]) -> None:
        """Label the items between the labelled ones and the one about to change. An inner list is whole."""
        held: list[Node] = []
        for listing, item in pairwise(trail):
            if isinstance(listing, Items) and (self._is_list or listing is not self.root):
                at = listing.items.index(item)
                known = [number for number, other in enumerate(listing.items) if is_labelled(other)]
                if not known:
                    held += listing.items[: at + 1 if listing is self.root else None]
                held += [item, *(known and listing.items[known[-1] : at] + listing.items[at : known[0]])]
        for item in held:
            _hold(item)


def _overlaps(node: Node, value: Located) -> bool:
    return any(start < value.end and value.start < end for start, end in places_in(node))


def _insert(listing: Items, item: Node, at: int) -> Node:
    before = [number for number, other in enumerate(listing.items) if _ends_before(other, at)]
    listing.items.insert(before[-1] + 1 if before else 0, item)
    return item


def _ends_before(item: Node, at: int) -> bool:
    """Labels count first, since what the wrapper adds to an item may be the next one's."""
    labelled = [cell.place for cell in cells_in(item) if cell.place and cell.label is not UNSAID]
    return any(start < at for start, _ in sorted(labelled or places_in(item))[-1:])


def _hold(node: Node) -> None:
    """Label as little as shows where an item is, since the user may not have checked the rest."""
    if any(values_in(labels_in(node))):
        return
    if isinstance(node, Cell):
        node.label = node.found if node.found and node.label is UNSAID else node.label
    elif isinstance(node, Items):
        for item in node.items:
            _hold(item)
    elif placed := [child for child in node.fields.values() if places_in(child)]:
        _hold(min(placed, key=lambda child: (isinstance(child, Items), bool(child.doubt))))


def _mark_absent(node: Node) -> None:
    if isinstance(node, Items):
        node.items, node.is_absent = [], True
    elif isinstance(node, Cell):
        node.label = node.place = None
    for child in children(node):
        _mark_absent(child)


def _confirm(node: Node) -> None:
    if isinstance(node, Cell) and node.label is UNSAID:
        node.label = node.found
    elif isinstance(node, Items):
        node.is_absent = not node.items
    for child in children(node):
        _confirm(child)


def _drop(node: Node, field: FieldPath) -> None:
    if isinstance(node, Items):
        for item in filter(is_labelled, node.items):
            _drop(item, field)
            _hold(item)
    elif isinstance(node, Row) and field[0] in node.fields:
        if len(field) == 1:
            del node.fields[field[0]]
        else:
            _drop(node.fields[field[0]], field[1:])
