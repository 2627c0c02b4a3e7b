"""Line up the cells of several pages, or several records, into columns.

As in Arasu and Garcia-Molina, "Extracting Structured Data from Web Pages" (ExAlg, 2003), a value's role is
told by the template around it. Departure: each cell has several addresses (a named element, the last text of
the template, its path), and the addresses that make the most convincing columns take their cells first.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from wrappers.html.syntax import INLINE_TAGS
from wrappers.matching.discovery.outline import Cell, Stretch

_TELLING_TAGS = frozenset({"h1", "h2", "h3", "title", "time", "address", "cite", "del", "ins", "blockquote"})
_MOST_POSITIONS = 8
_PROSE = 45  # the mean characters of a cell of free text


@dataclass(eq=False)
class Column:
    """One field: for each stretch, its cells."""

    cells: list[list[Cell]]
    trust: float  # in the address that gathered the cells
    caption: str = ""
    is_list: bool = False
    importance: float = 0.0
    covers: Sequence[Cell] = ()  # the cells that its own were joined from
    part_of: Column | None = field(default=None, repr=False)

    @property
    def all_cells(self) -> list[Cell]:
        return list(chain.from_iterable(self.cells))

    @property
    def first(self) -> Cell:
        return next(chain.from_iterable(self.cells))

    @property
    def support(self) -> float:
        return sum(map(bool, self.cells)) / len(self.cells)

    @property
    def variety(self) -> int:
        return len({tuple(cell.text for cell in own) for own in self.cells if own})


def text_spread(stretches: Sequence[Stretch]) -> Counter[str]:
    """In how many of the stretches each text stands."""
    return Counter(
        text for stretch in stretches for text in {c.text for c in stretch.cells if not c.attribute}
    )


def prose_columns(stretches: Sequence[Stretch], taken: set[Cell]) -> list[Column]:
    """The named elements that hold free text, such as a description with its own paragraphs and lists."""
    found: dict[Hashable, dict[int, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for number, stretch in enumerate(stretches):
        for cell in stretch.cells:
            boxes = (one for one in cell.holder.lineage(stretch.low + 1) if one.word)
            if cell.weight and not cell.attribute and (box := next(boxes, None)):
                found[box.place, box.word][number].append(cell)
    columns = []
    for held in found.values():
        lengths = [sum(len(cell.text) for cell in own) for own in held.values()]
        counts = Counter(map(len, held.values()))
        mean = sum(lengths) / sum(map(len, held.values()))
        if len(held) * 2 < len(stretches) or max(counts.values()) > 0.7 * len(held) or mean < _PROSE:
            continue
        spans = {n: stretches[n].cells_within(own[0].start, own[-1].end) for n, own in held.items()}
        covers = [cell for own in spans.values() for cell in own]
        foreign = [cell for cell in covers if not cell.attribute and (cell in taken or not cell.weight)]
        if len(foreign) < 0.1 * len(covers) and sum(cell.is_constant for cell in foreign) < len(held):
            cells = [
                [held[n][0].through(one.document.text, held[n][-1])] if n in held else []
                for n, one in enumerate(stretches)
            ]
            columns.append(Column(cells, 0.9, covers=covers))
    return columns


def addressed_columns(stretches: Sequence[Stretch], taken: set[Cell]) -> list[Column]:
    """The columns among the cells that are not yet taken."""
    spread = text_spread(stretches)
    found: dict[tuple[float, Hashable], dict[int, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for number, stretch in enumerate(stretches):
        once = Counter(cell.text for cell in stretch.cells if not cell.attribute)
        anchor = ""
        for cell in stretch.cells:
            if (
                cell not in taken
                and not cell.holder.is_aside
                and (not cell.is_constant or stretch.low or _is_telling(cell))
            ):
                for address in _addresses(cell, anchor, stretch.low):
                    found[address][number].append(cell)
            if (
                not cell.attribute
                and once[cell.text] == 1
                and spread[cell.text] >= max(2, 0.9 * len(stretches))
            ):
                anchor = cell.text
    candidates = [
        column
        for (trust, _), cells in found.items()
        if len(cells) >= min(len(stretches), max(2, 0.1 * len(stretches)))
        for column in _readings(stretches, [cells.get(number, []) for number in range(len(stretches))], trust)
    ]
    columns = []
    owners: dict[Cell, Column] = {}
    for column in sorted(candidates, key=_merit, reverse=True):
        cells = column.covers or column.all_cells
        claims = Counter(owners[cell] for cell in cells if cell in owners)
        if claims.total() <= 0.2 * len(cells):
            column.cells = [[cell for cell in own if cell not in owners] for own in column.cells]
            columns.append(column)
            owners.update((cell, column) for cell in cells if cell not in owners)
        elif len(claims) == 1 and _completes(column, owner := next(iter(claims)), claims.total()):
            owner.cells = column.cells
            owners.update(dict.fromkeys(cells, owner))
    return columns


def _completes(column: Column, other: Column, shared: int) -> bool:
    """A nameless column gives way to one with all of its cells, and with those that its address missed."""
    is_single = not (column.is_list or column.covers or other.is_list or other.covers)
    return is_single and other.trust <= 0.5 and shared == len(other.all_cells)


def _is_telling(cell: Cell) -> bool:
    return cell.is_heading or any(one.itemprop for one in cell.holder.lineage(most=2))


def _addresses(cell: Cell, anchor: str, low: int) -> Iterator[tuple[float, Hashable]]:
    """Each with the trust that it deserves."""
    lineage = list(cell.holder.lineage(low, 8))
    way: tuple[Hashable, ...] = (cell.attribute,)
    named = 0
    for depth, element in enumerate(lineage):
        if named < 2 and (element.words or element.name in _TELLING_TAGS):
            trust = 0.9 - 0.1 * min(depth, 4) - 0.1 * named
            if element.name in _TELLING_TAGS:
                yield trust - 0.05, (element.name, way)
            for word in element.words[:3]:
                yield trust + 0.2 * (word == element.itemprop), (element.name, word, way)
            named += 1
        if element.name != "font":
            way += (element.name, element.column * (element.start > low))
    blocks = tuple(
        (one.name, one.column * (one.start > low)) for one in lineage if one.name not in INLINE_TAGS
    )
    yield 0.5, (anchor, way)
    if low:
        yield 0.45, way
        yield 0.3, (blocks, cell.attribute, any(one.name == "a" for one in lineage))
    else:
        yield 0.35, (cell.kind, blocks)


def _readings(stretches: Sequence[Stretch], cells: list[list[Cell]], trust: float) -> Iterator[Column]:
    """Several cells at one address are several fields if their number is fixed, and else a list or a text."""
    counts = Counter(len(own) for own in cells if own)
    usual, often = counts.most_common(1)[0]
    if counts[1] >= 0.9 * counts.total():
        yield Column([own[:1] for own in cells], trust - 0.2 * (len(counts) > 1))
        return
    first = next(own for own in cells if len(own) > 1)
    is_linked = any(one.name == "a" for one in first[0].holder.lineage(most=2))
    if max(counts) == 2 and first[0].holder.block.column and not is_linked:  # a table cell of two lines
        usual, often = 2, counts.total()
    is_fixed = often >= 0.75 * counts.total() and usual <= (2 if is_linked else _MOST_POSITIONS)
    if is_fixed and not _are_named_as_many(first):
        yield from (Column([own[at : at + 1] for own in cells], trust - 0.15) for at in range(usual))
    elif not first[0].attribute and all(map(_are_adjacent, stretches, cells)):
        if first[0].holder is first[1].holder or first[0].holder.name == "p":
            texts = zip(stretches, cells, strict=True)
            if not any(_has_link_between(stretch, own) for stretch, own in texts):
                joined = [
                    [own[0].through(s.document.text, own[-1])] if own else []
                    for s, own in zip(stretches, cells, strict=True)
                ]
                yield Column(joined, trust - 0.1, covers=list(chain.from_iterable(cells)))
                return
        yield Column(cells, trust - 0.1, is_list=True)
    elif stretches[0].low and (not first[0].attribute or usual == 1):
        yield Column([own[:1] for own in cells], trust - 0.4)


def _are_named_as_many(cells: Sequence[Cell]) -> bool:
    """Short items of one sort, in an element such as `<ul class="tags">`."""
    holder = cells[0].holder
    is_plural = holder.parent is not None and any(word.endswith("s") for word in holder.parent.words)
    looks = {(cell.holder.parent, cell.holder.words, cell.text[0].isalpha()) for cell in cells}
    are_short = all(len(cell.text.split()) < 4 and not cell.attribute for cell in cells)
    return is_plural and holder.name in ("li", "a") and len(looks) == 1 and are_short


def _between(stretch: Stretch, cells: list[Cell]) -> Iterator[Cell]:
    own = set(cells)
    if len(cells) > 1:
        inside = stretch.cells_within(cells[0].start, cells[-1].start)
        yield from (cell for cell in inside if cell not in own and not cell.attribute)


def _are_adjacent(stretch: Stretch, cells: list[Cell]) -> bool:
    return len({cell.text for cell in _between(stretch, cells)}) <= 1


def _has_link_between(stretch: Stretch, cells: list[Cell]) -> bool:
    return any(_between(stretch, cells))


def _merit(column: Column) -> float:
    """Values of one field tend to begin alike, and to be of like length."""
    looks = Counter((cell.text[0].isalpha(), len(cell.text).bit_length() // 2) for cell in column.all_cells)
    return column.trust + column.support + 0.3 * max(looks.values()) / looks.total()
