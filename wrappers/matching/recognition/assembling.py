"""Put columns of values together into records, by how close they stand in the page's tree."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from wrappers.examples import Record
from wrappers.html.slots import Piece
from wrappers.matching.recognition.candidates import shared_start
from wrappers.matching.recognition.pieces import PageSlots
from wrappers.profile.model import Path
from wrappers.rules.catalog import Group, Listing, Node, Value

Columns: TypeAlias = Mapping[Path, Sequence[Piece]]


def assemble(node: Node, columns: Columns, outline: PageSlots, path: Path = ()) -> Any:
    """The labels that one page would have: shaped like the node, and with None for what is absent."""
    if isinstance(node, Group):
        return {name: assemble(child, columns, outline, (*path, name)) for name, child in node.fields}
    if isinstance(node, Value):
        return next((piece.text for piece in columns.get(path, ())), None)
    if isinstance(node.item, Value):
        return [piece.text for piece in columns.get(path, ())]
    return _records(node.item, columns, outline, path)


def _records(group: Group, columns: Columns, outline: PageSlots, path: Path) -> list[Record]:
    """The single-valued field that has the most values says how many records there are."""
    inner = {key: pieces for key, pieces in columns.items() if key[: len(path)] == path and pieces}
    headings = {(*path, name) for name, node in group.fields if isinstance(node, Value) and node.heading}
    singles = {(*path, name) for name, node in group.fields if not isinstance(node, Listing)} - headings
    anchors = max((pieces for key, pieces in inner.items() if key in singles), key=len, default=())
    if not anchors:
        return []
    starts = [anchor.start for anchor in anchors]
    shares: list[dict[Path, list[Piece]]] = [{} for _ in anchors]
    for key, pieces in inner.items():
        if key in headings:
            for share, start in zip(shares, starts, strict=True):
                above = bisect_right(pieces, start, key=lambda piece: piece.start)
                share[key] = list(pieces[max(0, above - 1) : above])
        else:
            leads = pieces[0].start < starts[0]
            for piece in pieces:
                shares[_owner(piece.start, starts, leads, outline)].setdefault(key, []).append(piece)
    return [assemble(group, share, outline, path) for share in shares]


def _owner(position: int, starts: Sequence[int], leads: bool, outline: PageSlots) -> int:
    """The record before a position or the one after: the nearer in the tree, or else as in the first."""
    after = bisect_right(starts, position)
    if after in (0, len(starts)) or starts[after - 1] == position:
        return max(after - 1, 0)
    own = outline.ancestry(position)
    earlier, later = (len(shared_start([own, outline.ancestry(starts[n])])) for n in (after - 1, after))
    return after if later > earlier or (later == earlier and leads) else after - 1
