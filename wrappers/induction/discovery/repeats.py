"""Find the records of a list: the repeated piece of markup that holds the most data.

After Liu, Grossman and Zhai, "Mining Data Records in Web Pages" (2003). Departures: a record runs from one tag
to the next of its sort, so it needs no element of its own, and records are compared by their kinds of cell.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from statistics import fmean
from typing import NamedTuple

from wrappers.induction.discovery.outline import START, Cell, Element, Stretch

_NEAR_BEST = 0.93
_MOST_TRIED = 60


class _Segment(NamedTuple):
    """From an element to the next of its sort, or else to the end of their parent."""

    opener: Element
    high: int
    cells: Sequence[Cell]
    is_last: bool


@dataclass
class Repeat:
    records: list[list[Stretch]]  # for each stretch that was searched
    weight: float
    is_row: bool  # its records are the cells of table rows

    @property
    def usual_count(self) -> int:
        """How many records most stretches have; 0 if that varies."""
        counts = Counter(len(own) for own in self.records if own)
        count, often = counts.most_common(1)[0]
        if count == 1:
            return 0 if max(counts) > 2 else 2
        return count if often >= 0.7 * counts.total() else 0

    @property
    def regularity(self) -> float:
        """The share of the records' data that stands in markup which most of them have."""
        records = self.all_records
        counts = Counter(kind for record in records for kind in {cell.kind for cell in record.cells})
        cells = [cell for record in records for cell in record.cells]
        regular = sum(cell.weight for cell in cells if counts[cell.kind] * 2 > len(records))
        return regular / sum(cell.weight for cell in cells)

    @property
    def all_records(self) -> list[Stretch]:
        return list(chain.from_iterable(self.records))


def best_repeat(stretches: Sequence[Stretch]) -> Repeat | None:
    """Of the ways to cut that hold about as much data, the one with the largest records."""
    sorts: dict[Hashable, dict[int, list[Element]]] = defaultdict(lambda: defaultdict(list))
    starts = [[cell.start for cell in stretch.cells] for stretch in stretches]
    sums = [list(accumulate((cell.weight for cell in stretch.cells), initial=0.0)) for stretch in stretches]
    for number, stretch in enumerate(stretches):
        for element in stretch.elements:
            if not element.is_aside:
                first = bisect_left(starts[number], element.start)
                for sort in _sorts(element, stretch.cells[first : first + 1]):
                    sorts[sort][number].append(element)
    cuts = {}
    for openers in sorts.values():
        if any(len(own) > 1 for own in openers.values()):
            cut = tuple(
                (
                    number,
                    opener,
                    high,
                    bisect_left(starts[number], opener.start),
                    bisect_left(starts[number], high),
                )
                for number, own in openers.items()
                for opener, high in _extents(own, stretches[number].high)
            )
            cuts[cut] = sum(sums[number][last] - sums[number][first] for number, _, _, first, last in cut)
    rated: list[tuple[float, list[list[_Segment]]]] = []
    for cut in sorted(cuts, key=cuts.__getitem__, reverse=True)[:_MOST_TRIED]:
        if cuts[cut] <= _NEAR_BEST * max((weight for weight, _ in rated), default=0):
            break
        segments: list[list[_Segment]] = [[] for _ in stretches]
        for (number, opener, high, first, last), following in pairwise([*cut, None]):
            is_last = not following or following[0] != number or following[1].start != high
            segments[number].append(_Segment(opener, high, stretches[number].cells[first:last], is_last))
        rated.append(_rate(_without_tails(segments)))
    best = max((weight for weight, _ in rated), default=0)
    if not best:
        return None
    near = [option for option in rated if option[0] >= _NEAR_BEST * best]
    near = [option for option in near if not _are_few(option[1])] or near
    fewest = min(sum(map(len, segments)) for _, segments in near)
    weight, segments = max(
        (option for option in near if sum(map(len, option[1])) <= 1.2 * fewest),
        key=lambda option: (round(option[0], 6), -next(own[0].opener.start for own in option[1] if own)),
    )
    records = [
        [_record(stretch, one) for one in own] for stretch, own in zip(stretches, segments, strict=True)
    ]
    openers = (segment.opener for own in segments for segment in own[:8])
    boxes = (next((box.column for box in opener.lineage(most=3) if box.column), 0) for opener in openers)
    return Repeat(records, weight, len(set(boxes)) > 1)


def _are_few(segments: list[list[_Segment]]) -> bool:
    """A page's two halves are no records where what is in them can be."""
    return max(map(len, segments)) < 3


def _sorts(element: Element, first_cell: Sequence[Cell]) -> Iterator[Hashable]:
    assert element.parent
    sort = element.parent.place, element.name
    yield sort
    if element.word:
        yield *sort, element.word
    # Rows that take turns, as a title's and a summary's do, differ in what they begin with.
    if first_cell and first_cell[0].start < element.end:
        yield *sort, first_cell[0].kind


def _extents(openers: list[Element], high: int) -> Iterator[tuple[Element, int]]:
    for opener, following in pairwise([*openers, None]):
        assert opener
        parent = next((one for one in opener.lineage() if one is not opener and one.name != "p"), None)
        end = min(high, parent.block.end if parent else high)
        yield opener, min(end, following.start) if following else end


def _without_tails(segments: list[list[_Segment]]) -> list[list[_Segment]]:
    """What follows a list is not part of its last record."""
    inner = [segment for own in segments for segment in own if not segment.is_last]
    overruns = sum(bool(one.cells) and one.cells[-1].start >= one.opener.end for one in inner)
    is_element = overruns <= 0.25 * len(inner)
    usual = {cell.kind for segment in inner for cell in segment.cells}
    longest = max((len(segment.cells) for segment in inner), default=0)

    def trimmed(segment: _Segment) -> _Segment:
        opener, high, cells, is_last = segment
        if is_element:
            high = min(high, opener.end)
        elif is_last:
            strangers = (
                cell.start
                for number, cell in enumerate(cells)
                if cell.start >= opener.end
                and (cell.kind not in usual or (number >= longest and len(inner) > 30))
            )
            high = next(strangers, high)
        return _Segment(opener, high, cells[: bisect_left(cells, high, key=START)], is_last)

    return [list(map(trimmed, own)) for own in segments]


def _rate(segments: list[list[_Segment]]) -> tuple[float, list[list[_Segment]]]:
    """The segments that are alike, and the weight of the data that they hold in like places."""
    kinds = [[{cell.kind for cell in segment.cells} for segment in own] for own in segments]
    counts, repeated = Counter[int](), Counter[int]()
    filled = 0
    for own, own_kinds in zip(segments, kinds, strict=True):
        with_data = [k for one, k in zip(own, own_kinds, strict=True) if any(c.weight for c in one.cells)]
        filled += len(with_data)
        here = Counter(chain.from_iterable(with_data))
        counts.update(here)
        repeated.update({kind: count for kind, count in here.items() if count > 1})
    core = {kind for kind, count in counts.items() if count * 2 > filled}
    total, kept, likeness = 0.0, list[list[_Segment]](), list[float]()
    for own, own_kinds in zip(segments, kinds, strict=True):
        shares = [len(kind & core) / (len(core) or 1) for kind in own_kinds]
        # A list begins and ends with a sure record; between those, a doubtful one is a record too.
        sure = [at for at, one in enumerate(own) if shares[at] >= 0.66 and _has_data(one)]
        alike = [at for at in range(sure[0], sure[-1] + 1) if shares[at] >= 0.5] if sure else []
        kept.append([own[at] for at in alike])
        likeness += [shares[at] for at in alike]
        total += sum(
            shares[at] * cell.weight * min(1.0, 0.3 + 1.5 * counts[cell.kind] / filled)
            for at in alike
            for cell in own[at].cells
            if repeated[cell.kind] * 2 > counts[cell.kind] or cell.kind in core
        )
    total *= fmean(likeness or [0])  # or two lists that are somewhat alike would outweigh either
    if len(segments) == 1:  # with no other page to show what is template, a bare row of links may be
        total *= min(len(core), 6) / 6
    return (total if any(len(own) > 1 for own in kept) else 0.0), kept


def _has_data(segment: _Segment) -> bool:
    texts = [cell for cell in segment.cells if not cell.attribute]
    return any(cell.weight for cell in texts or segment.cells)


def _record(stretch: Stretch, segment: _Segment) -> Stretch:
    low, high = segment.opener.start, segment.high
    first, last = (bisect_left(stretch.elements, edge, key=START) for edge in (low, high))
    return Stretch(stretch.document, low, high, stretch.elements[first + 1 : last], list(segment.cells))
