"""Changes to the labels of one page.

The learner takes the labels of a list for its first items, so an item that is skipped would count as
unwanted. A change further down therefore holds the items on the way, by `Assumed` values: these are no
labels, and only show where their items are.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import Literal, TypeAlias

from wrappers.errors import WrapperError
from wrappers.examples import Assumed, Listed, Record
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
    depth_of,
    is_labelled,
    is_said,
    labels_in,
    nodes_in,
    places_in,
    values_in,
)
from wrapspiders.labeller.labels import FieldPath, Refusal
from wrapspiders.labeller.placing import row_at

Answer: TypeAlias = Literal["", "replace", "record", "value"]


class AlreadyLabelled(Exception):
    """The field has a label in this record, and only the user knows what a second one means."""


class Sheet:
    def __init__(
        self, locator: Locator, shape: Shape, root: Items, is_list: bool, refused: Iterable[Refusal] = ()
    ) -> None:
        self._locator, self._shape, self._is_list = locator, shape, is_list
        self.root, self.refused = root, set(refused)

    def labels(self) -> list[Record]:
        labels = labels_in(self.root)
        records = labels if isinstance(labels, list) else []
        if not self._is_list:
            return list(records)
        return Listed((record for record in records if any(values_in(record))), self.root.goes_on)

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
        is_same = _overlaps(cell, value) or (cell.label == value and not isinstance(cell.label, Located))
        is_other = not is_same and cell.offer is None
        if cell.is_said and cell.label is not None and is_other and answer != "replace":
            raise AlreadyLabelled(str(cell.label))
        self._label(trail, value)

    def assume(self, record: Record) -> None:
        """Add, to the record where they stand, some fields that another wrapper has found."""
        names, first = min(values_in(record), key=lambda entry: entry[1].start)
        rows = [item for item in self.root.items if isinstance(item, Row) and not item.is_refused]
        row = row_at(self._locator.document, rows, names[0], first.start) if self._is_list else rows[0]
        if row is not None:
            shape = Shape()
            shape.absorb(record, "")
            self._hold_way_to([self.root, row])
            for name, found in record.items():
                row.fields[name] = Overlay(self._locator).node(shape.fields[name], UNSAID, found)
                _assume(row.fields[name])

    def fill(self, fields: Collection[str] = (), records: int = 0) -> None:
        """Assume what is found of the `fields` in the labelled records, and in the first `records`.

        An inner list that goes on past its labels is filled too.
        """
        self.root.goes_on = self.root.goes_on if is_labelled(self.root) or self.root.is_absent else True
        for number, row in enumerate(self.root.items):
            if isinstance(row, Row) and not row.is_refused and (number < records or is_labelled(row)):
                for name, node in row.fields.items():
                    if name in fields or any(isinstance(n, Items) and n.goes_on for n in nodes_in(node)):
                        _assume(node)

    def correct(self, path: Path, value: str, near: int | None) -> None:
        trail = self._trail(path)
        if near is None:
            near = next((places[0][0] for node in trail[::-1] if (places := places_in(node))), 0)
        label = self.locate(value, near)
        if isinstance(trail[-1], Items) and not self._holds_records(path):
            trail.append(_insert(trail[-1], Cell(), label.start))
        if not isinstance(trail[-1], Cell):
            raise WrapperError("Choose one value to correct.")
        self._label(trail, label)

    def remove(self, path: Path) -> None:
        """Say that a field is absent, or that an item does not belong in its list."""
        *above, node = trail = self._trail(path)
        if not above or (len(above) == 1 and not self._is_list):
            raise WrapperError("Choose a value or a record of a list.")
        if isinstance(listing := above[-1], Items):
            at = listing.items.index(node)
            following = [item for item in listing.items[at + 1 :] if not item.is_refused]
            self._hold_way_to(trail)
            for item in following[:1]:  # the gap is what tells the learner
                _hold(item)
            self._refuse(listing, path, [node], ends=not following)
        else:
            self._hold_way_to(above)
            _mark_absent(node)
            if self._is_list or len(above) > 2:
                _hold(above[-1])

    def end(self, path: Path) -> None:
        """Say that an item is the last of its list."""
        *above, node = trail = self._trail(path)
        if (
            not above
            or not isinstance(listing := above[-1], Items)
            or (len(above) == 1 and not self._is_list)
        ):
            raise WrapperError("Choose an item of a list.")
        self._accept(trail)
        self._refuse(listing, path, listing.items[listing.items.index(node) + 1 :], ends=True)

    def confirm(self, path: Path) -> None:
        """Take what the wrapper found, and did not find, for right. Of several values, labels stay."""
        trail = self._trail(path)
        self._accept(trail)
        if isinstance(cell := trail[-1], Cell):
            cell.label = cell.found
        _confirm(trail[-1])

    def renew(self) -> None:
        """Replace each label that is no longer on the page by what has taken its place, if anything has."""
        for cell in cells_in(self.root):
            if cell.offer is not None:
                cell.label = (
                    self.locate(cell.offer, cell.place[0] if cell.place else 0) if cell.offer else UNSAID
                )

    def forget(self, path: Path) -> None:
        trail = self._trail(path)
        _forget(trail[-1])
        for listing, item in pairwise(trail):  # a gap would say that the item is unwanted
            if isinstance(listing, Items) and (is_said(listing) or self.refused):
                _hold(item)
        if not path:
            self.refused.clear()
        for node in trail:
            if not (
                is_said(node) or self.refused or (node is not self.root and isinstance(node, Cell | Row))
            ):
                _forget(node)

    def drop(self, field: FieldPath) -> None:
        """Remove a field. A record that it alone had labelled is held by another."""
        _drop(self.root, field)

    def _label(self, trail: Sequence[Node], value: Located) -> None:
        cell = trail[-1]
        assert isinstance(cell, Cell)
        for listing, item in pairwise(trail):
            if isinstance(listing, Items) and not is_labelled(item):
                later = listing.items[listing.items.index(item) :]
                listing.goes_on = listing.goes_on if any(map(is_labelled, later)) else True
        self._accept(trail)
        cell.label = value

    def _accept(self, trail: Sequence[Node]) -> None:
        """Hold the way to a node, whose items are wanted even if they were removed before."""
        for item in (node for node in trail if node.is_refused):
            starts = {start for start, _ in places_in(item)}
            item.is_refused, self.refused = False, {one for one in self.refused if one[1] not in starts}
        self._hold_way_to(trail)

    def _refuse(self, listing: Items, path: Path, items: Sequence[Node], ends: bool) -> None:
        """An item is known again by a value that no other has, as a heading may be shared."""
        listing.items = [item for item in listing.items if item not in items]
        others = set(places_in(listing))
        for item in items:
            own = [start for start, end in places_in(item) if (start, end) not in others]
            self.refused.update((depth_of(path), start) for start in own)
        if ends:
            for item in listing.items:
                _hold(item)
            listing.goes_on, listing.is_absent = False, not any(map(is_labelled, listing.items))

    def _row(self, listing: Items, shape: Shape, field: str, at: int, is_new: bool) -> Row:
        rows = [item for item in listing.items if isinstance(item, Row)]
        if listing is self.root and not self._is_list and not is_new:
            return rows[0]
        row = None if is_new else row_at(self._locator.document, rows, field, at)
        if row is None:
            row = Row({name: self._blank(child) for name, child in shape.fields.items()})
            _insert(listing, row, at)
        return row

    def _blank(self, shape: Shape) -> Node:
        return Overlay(self._locator).node(shape)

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
        """Hold the items between the labelled ones and the one about to change."""
        held: list[Node] = []
        for listing, item in pairwise(trail):
            if isinstance(listing, Items) and (self._is_list or listing is not self.root):
                at = listing.items.index(item)
                known = [number for number, other in enumerate(listing.items) if is_labelled(other)]
                if known:
                    held += listing.items[known[-1] : at] + listing.items[at : known[0]]
                else:
                    held += listing.items[:at]
                    listing.goes_on = True
                held.append(item)
        for item in held:
            _hold(item, by_all=item not in trail)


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


def _hold(node: Node, by_all: bool = True) -> None:
    """Show where an item is: by its undoubted values or, in one that is being labelled, by just one."""
    if node.is_refused or any(values_in(labels_in(node))):
        return
    if not isinstance(node, Row):
        _assume(node)
        return
    placed = [child for child in node.fields.values() if any(cell.found for cell in cells_in(child))]
    placed = [child for child in placed if not is_labelled(child)]
    sound = [child for child in placed if isinstance(child, Cell) and not child.doubt] or placed[:1]
    for child in sound if by_all else sound[:1]:
        _assume(child)


def _assume(node: Node) -> None:
    if isinstance(node, Cell) and node.found and node.label is UNSAID:
        node.label = Assumed(node.found)
    for child in children(node):
        if not child.is_refused:
            _assume(child)


def _forget(node: Node) -> None:
    for one in nodes_in(node):
        if isinstance(one, Cell):
            one.label = UNSAID
        elif isinstance(one, Items):
            one.is_absent, one.goes_on = False, None


def _mark_absent(node: Node) -> None:
    if isinstance(node, Items):
        node.items, node.is_absent = [], True
    elif isinstance(node, Cell):
        node.label = node.place = None
    for child in children(node):
        _mark_absent(child)


def _confirm(node: Node) -> None:
    wanted = [child for child in children(node) if not child.is_refused]
    if isinstance(node, Cell) and not node.is_said:
        node.label = node.found
    elif isinstance(node, Items):
        node.is_absent, node.goes_on = not wanted, False
    for child in wanted:
        _confirm(child)


def _drop(node: Node, field: FieldPath) -> None:
    if isinstance(node, Items):
        for item in list(filter(is_labelled, node.items)):
            _drop(item, field)
            _hold(item)
    elif isinstance(node, Row) and field[0] in node.fields:
        if len(field) == 1:
            del node.fields[field[0]]
        else:
            _drop(node.fields[field[0]], field[1:])
