"""The records of one page as the user sees them: the labels, laid over what the wrapper finds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeAlias

from wrappers.examples import Record
from wrappers.labelling import Located, Locator, Shape
from wrappers.markup import Span, fold

Path: TypeAlias = tuple[str | int, ...]

_LOOK_AHEAD = 50  # items that the wrapper may find between two labelled ones


class Silence(Enum):
    """No label. `None` is a label: it says that the value is absent."""

    UNSAID = "unsaid"


UNSAID = Silence.UNSAID


@dataclass(eq=False)
class Cell:
    label: Any = UNSAID
    found: Located | None = None
    place: Span | None = None
    doubt: str = ""


@dataclass(eq=False)
class Row:
    fields: dict[str, Node] = field(default_factory=dict)
    doubt: str = ""


@dataclass(eq=False)
class Items:
    items: list[Node] = field(default_factory=list)
    is_absent: bool = False
    doubt: str = ""


Node: TypeAlias = Cell | Row | Items


def cells_in(node: Node) -> Iterator[Cell]:
    if isinstance(node, Cell):
        yield node
    else:
        for child in children(node):
            yield from cells_in(child)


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
    return items or (None if node.is_absent else UNSAID)


def is_labelled(node: Node) -> bool:
    return labels_in(node) is not UNSAID


def is_doubtful(node: Node) -> bool:
    return bool(node.doubt) or any(map(is_doubtful, children(node)))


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


class Overlay:
    """Lays the labels of one page over its extracted records."""

    def __init__(self, locator: Locator, doubts: Mapping[Path, str]) -> None:
        self._locator, self._doubts = locator, doubts
        self._reached = 0  # where the last item ended: a label that was not clicked is looked for from there

    def records(self, shape: Shape, labels: list[Record], found: list[Record], is_list: bool) -> Items:
        if is_list:
            return self._items(shape, labels or UNSAID, found, ())
        row = self.node(shape, labels[0] if labels else UNSAID, found[0] if found else None, (0,))
        return Items([row if shape.fields else Row()], doubt=self._doubts.get((), ""))

    def node(self, shape: Shape, label: Any = UNSAID, found: Any = None, path: Path | None = None) -> Node:
        """`path` leads to `found` in the extracted records."""
        if shape.is_list:
            return self._items(shape.item, label, found if isinstance(found, list) else [], path)
        doubt = "" if path is None else self._doubts.get(path, "")
        if not shape.fields:
            return self._cell(label, found if isinstance(found, Located) else None, doubt)
        labels, values = (part if isinstance(part, dict) else {} for part in (label, found))
        fields = {
            name: self.node(
                child, None if label is None else labels.get(name, UNSAID), values.get(name), _to(path, name)
            )
            for name, child in shape.fields.items()
        }
        return Row(fields, doubt if label is UNSAID else "")

    def _cell(self, label: Any, found: Located | None, doubt: str) -> Cell:
        place = (found.start, found.end) if found else None
        if label is UNSAID:
            return Cell(label, found, place, doubt)
        if label is None:
            return Cell(label, found, None, f"is absent, but the wrapper finds {found!r}" if found else "")
        agrees = found is not None and self._agrees(label, found)
        if isinstance(label, Located):
            place = label.start, label.end
        elif not agrees:
            places = self._locator.occurrences(label)
            best = min(places, key=lambda one: (one.start < self._reached, one.cost > 0), default=None)
            place = (best.start, best.end) if best else None
        doubt = "" if agrees else f"is labelled, but the wrapper finds {repr(found) if found else 'nothing'}"
        return Cell(label, found, place, doubt)

    def _agrees(self, label: Any, found: Located) -> bool:
        return fold(str(label)) == fold(found) or any(
            place.earliest <= found.start <= place.start and place.admits(found.end)
            for place in self._locator.occurrences(label)
        )

    def _items(self, shape: Shape, label: Any, found: list[Any], path: Path | None) -> Items:
        if label in (None, []):
            return Items([], True, f"is absent, but the wrapper finds {len(found)}" if found else "")
        items: list[Node] = []
        taken = 0

        def pass_to(end: int) -> None:
            items.extend(self.node(shape, UNSAID, found[at], _to(path, at)) for at in range(taken, end))

        for item in [] if label is UNSAID else label if isinstance(label, list) else [label]:
            at, matches = self._partner(item, found, taken)
            pass_to(at)
            items.append(
                self.node(shape, item, found[at], _to(path, at)) if matches else self.node(shape, item)
            )
            taken = at + matches
            self._reached = max([self._reached, *(end for _, end in places_in(items[-1]))])
        pass_to(len(found))
        return Items(items, doubt=self._doubts.get(path, "") if path is not None and label is UNSAID else "")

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


def _to(path: Path | None, step: str | int) -> Path | None:
    return None if path is None else (*path, step)
