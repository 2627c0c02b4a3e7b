"""The records of one page as the user sees them: the labels, laid over what the wrapper finds."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeAlias

from wrappers.examples import Assumed, Listed, Record, goes_on
from wrappers.labelling import Located, Locator, Shape
from wrappers.markup import Span, fold
from wrapspiders.labeller.labels import Refusal
from wrapspiders.labeller.typed import TypedValues

Path: TypeAlias = tuple[str | int, ...]

_LOOK_AHEAD = 50  # items that the wrapper may find between two labelled ones


class Silence(Enum):
    """No label. `None` is a label: it says that the value is absent."""

    UNSAID = "unsaid"


UNSAID = Silence.UNSAID


@dataclass(eq=False, kw_only=True)
class _Part:
    doubt: str = ""
    is_disputed: bool = False  # the wrapper goes against the user's word, as `doubt` tells
    is_refused: bool = False  # an item that the user has removed, and that the wrapper still finds
    is_given: bool = True  # false for a labelled item that the wrapper does not find
    typed: str | None = None  # what the field's type makes of it


@dataclass(eq=False)
class Cell(_Part):
    label: Any = UNSAID
    found: Located | None = None
    place: Span | None = None
    offer: str | None = None  # if the label is no longer on the page: what may have taken its place, or ""

    @property
    def is_said(self) -> bool:
        return self.label is not UNSAID and not isinstance(self.label, Assumed)


@dataclass(eq=False)
class Row(_Part):
    fields: dict[str, Node] = field(default_factory=dict)


@dataclass(eq=False)
class Items(_Part):
    items: list[Node] = field(default_factory=list)
    is_absent: bool = False
    goes_on: bool | None = None


Node: TypeAlias = Cell | Row | Items


def nodes_in(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from nodes_in(child)


def cells_in(node: Node) -> Iterator[Cell]:
    return (one for one in nodes_in(node) if isinstance(one, Cell))


def children(node: Node) -> list[Node]:
    return (
        [] if isinstance(node, Cell) else node.items if isinstance(node, Items) else [*node.fields.values()]
    )


def places_in(node: Node) -> list[Span]:
    return sorted(cell.place for cell in cells_in(node) if cell.place)


def labels_in(node: Node) -> Any:
    """The labels alone, as plain data; UNSAID if there are none."""
    if isinstance(node, Cell):
        return node.label
    if isinstance(node, Row):
        fields = {name: labels_in(child) for name, child in node.fields.items()}
        return {name: label for name, label in fields.items() if label is not UNSAID} or UNSAID
    items = [label for label in map(labels_in, node.items) if label not in (UNSAID, None)]
    return Listed(items, node.goes_on) if items else None if node.is_absent else UNSAID


def is_labelled(node: Node) -> bool:
    return labels_in(node) is not UNSAID


def is_said(node: Node) -> bool:
    """Whether the user has said anything of it. What is only `Assumed` does not count."""
    if isinstance(node, Cell):
        return node.is_said
    is_ended = isinstance(node, Items) and (node.is_absent or node.goes_on is False)
    return is_ended or any(map(is_said, children(node)))


def is_doubtful(node: Node) -> bool:
    return any(one.doubt for one in nodes_in(node))


def values_in(data: Any, names: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value of some plain labels or records, with the names that lead to it."""
    if isinstance(data, dict):
        for name, child in data.items():
            yield from values_in(child, (*names, name))
    elif isinstance(data, list):
        for child in data:
            yield from values_in(child, names)
    elif data not in (UNSAID, None):
        yield names, data


def said_values(labels: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    return ((names, value) for names, value in values_in(labels) if not isinstance(value, Assumed))


class Overlay:
    """Lays the labels of one page over its extracted records."""

    def __init__(
        self,
        locator: Locator,
        doubts: Mapping[Path, str] = {},
        refused: Collection[Refusal] = (),
        typed: TypedValues | None = None,
    ) -> None:
        self._locator, self._doubts, self._refused, self._typed = locator, doubts, refused, typed
        self._reached = 0  # where the last item ended: a label that was not clicked is looked for from there
        self.approved: set[Path] = set()  # the values, gaps and ends of lists that are as the user said

    def records(self, shape: Shape, labels: list[Record], found: list[Record], is_list: bool) -> Items:
        if is_list:
            return self._items(shape, labels if labels or goes_on(labels) is False else UNSAID, found, ())
        row = self.node(shape, labels[0] if labels else UNSAID, found[0] if found else None, (0,))
        row.is_given = bool(found)
        if labels and all(map(is_said, children(row))):
            self.approved.add(())
        return Items([row if shape.fields else Row()], doubt=self._doubts.get((), ""))

    def node(self, shape: Shape, label: Any = UNSAID, found: Any = None, path: Path | None = None) -> Node:
        """`path` leads to `found` in the extracted records."""
        if shape.is_list:
            return self._items(shape.item, label, found if isinstance(found, list) else [], path)
        if not shape.fields:
            return self._cell(label, found if isinstance(found, Located) else None, path)
        labels, values = (part if isinstance(part, dict) else {} for part in (label, found))
        fields = {
            name: self.node(
                child, None if label is None else labels.get(name, UNSAID), values.get(name), _to(path, name)
            )
            for name, child in shape.fields.items()
        }
        return Row(fields, doubt=self._doubt(path))

    def _doubt(self, path: Path | None) -> str:
        return "" if path is None else self._doubts.get(path, "")

    def _shown(self, path: Path | None) -> str | None:
        return self._typed.shown(path) if self._typed and path else None

    def _is_typed_value(self, label: Any, path: Path | None) -> bool:
        is_value = self._typed and path and label is not None and self._typed.is_spelled(path, label)
        return bool(is_value) and not self._locator.occurrences(label)

    def _cell(self, label: Any, found: Located | None, path: Path | None) -> Cell:
        cell = Cell(label, found, (found.start, found.end) if found else None, typed=self._shown(path))
        if not cell.is_said:
            cell.label = Assumed(found) if found and label is not UNSAID else UNSAID
            cell.doubt = self._doubt(path)
            return cell
        if isinstance(label, Located):
            cell.place = label.start, label.end
        agrees = self._agrees(label, found) if found and label is not None else not found and label is None
        if agrees or self._is_typed_value(label, path):
            self.approved.update(filter(None, [path]))
            cell.doubt = self._doubt(path)  # only if a crawl would withhold it all the same
            return cell
        given = f"“{found[:80]}”" if found else "nothing"
        if label is None:
            cell.doubt, cell.is_disputed = f"is labelled absent, but the wrapper finds {given}", True
        elif places := self._locator.occurrences(label):
            best = min(places, key=lambda one: (one.start < self._reached, one.cost > 0))
            cell.place = cell.place if isinstance(label, Located) else (best.start, best.end)
            cell.doubt, cell.is_disputed = (
                f"is labelled “{str(label)[:80]}”, but the wrapper finds {given}",
                True,
            )
        else:
            cell.offer = found or ("" if path is None else self._locator.nearest(label))
            now = f"; it has “{cell.offer[:80]}”" if cell.offer else ""
            cell.doubt = f"was labelled “{str(label)[:80]}”, which is no longer on the page{now}"
        return cell

    def _agrees(self, label: Any, found: Located) -> bool:
        return fold(str(label)) == fold(found) or any(
            place.earliest <= found.start <= place.start and place.admits(found.end)
            for place in self._locator.occurrences(label)
        )

    def _items(self, shape: Shape, label: Any, found: list[Any], path: Path | None) -> Items:
        if not isinstance(label, list) and label is not UNSAID and self._is_typed_value(label, path):
            label = UNSAID  # a number of marks
        given = [] if label in (UNSAID, None) else label if isinstance(label, list) else [label]
        listing = Items(is_absent=label in (None, []), goes_on=goes_on(label), typed=self._shown(path))
        is_whole = listing.goes_on is False or (listing.is_absent and path != ())
        taken = 0

        def pass_to(end: int, are_refused: bool) -> None:
            listing.items += [
                self._unlabelled(shape, found, at, path, are_refused) for at in range(taken, end)
            ]

        for item in given:
            at, matches = self._partner(item, found, taken)
            if not (matches or any(said_values(item))):
                continue  # assumed of an earlier wrapper
            pass_to(at, False)
            node = self.node(shape, item, found[at], _to(path, at)) if matches else self.node(shape, item)
            node.is_given, taken = matches, at + matches
            listing.items.append(node)
            self._reached = max([self._reached, *(end for _, end in places_in(node))])
        is_stale = any(cell.offer is not None for cell in cells_in(listing))
        pass_to(len(found), is_whole and not is_stale)
        if path is not None and is_whole and taken == len(found):
            self.approved.add(path)
        else:
            listing.doubt = self._doubt(path)
        return listing

    def _unlabelled(
        self, shape: Shape, found: list[Any], at: int, path: Path | None, is_refused: bool
    ) -> Node:
        node = self.node(shape, UNSAID, found[at], _to(path, at))
        depth = depth_of(path or ())
        if is_refused or (self._refused and any((depth, at) in self._refused for at, _ in places_in(node))):
            node.is_refused = node.is_disputed = True
            node.doubt = "was left out, but the wrapper cannot tell it from the others"
        return node

    def _partner(self, item: Any, found: list[Any], first: int) -> tuple[int, bool]:
        """The extracted item that a labelled one is, or else the one that it goes before."""
        labels = list(values_in(item))
        clicked = [label.start for _, label in labels if isinstance(label, Located)]
        best, most, behind = first, 0, first
        for at in range(first, min(first + _LOOK_AHEAD, len(found))):
            values = list(values_in(found[at]))
            shared = sum(
                max((self._likeness(label, value) for own, value in values if own == names), default=0)
                for names, label in labels
            )
            if shared > most:
                best, most = at, shared
            if most == len(labels) + len(clicked):
                break
            if clicked and max(value.start for _, value in values) < max(clicked):
                behind = at + 1
        return (best, True) if most else (behind, False)

    def _likeness(self, label: Any, value: Located) -> int:
        if isinstance(label, Located) and label.start < value.end and value.start < label.end:
            return 2
        return self._agrees(label, value)


def depth_of(path: Path) -> int:
    return sum(isinstance(step, str) for step in path)


def _to(path: Path | None, step: str | int) -> Path | None:
    return None if path is None else (*path, step)
