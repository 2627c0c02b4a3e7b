"""Find the records of a list: the repeated piece of markup that holds the most data.

After Liu, Grossman and Zhai, "Mining Data Records in Web Pages" (2003). Departures: a record runs from one
tag to the next of its sort, so it needs no element of its own; records are compared by their kinds of piece.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from statistics import fmean
from typing import NamedTuple

from wrappers.html.slots import START, Element, Piece
from wrappers.matching.outline import Stretch

_NEAR_BEST = 0.93
_MOST_TRIED = 60


class _Segment(NamedTuple):
    """From an element to the next of its sort, or else to the end of their parent."""

    opener: Element
    high: int
    pieces: Sequence[Piece]
    is_last: bool


_Segments = list[list[_Segment]]  # for each stretch


@dataclass
class Repetition:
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
        counts = Counter(kind for record in records for kind in {piece.kind for piece in record.pieces})
        pieces = [piece for record in records for piece in record.pieces]
        regular = sum(piece.weight for piece in pieces if counts[piece.kind] * 2 > len(records))
        return regular / sum(piece.weight for piece in pieces)

    @property
    def all_records(self) -> list[Stretch]:
        return list(chain.from_iterable(self.records))


def best_repeat(stretches: Sequence[Stretch]) -> Repetition | None:
    """Of the ways to cut that hold about as much data, the one with the largest records."""
    scales = [_Scale(stretch) for stretch in stretches]
    cuts = {
        cut: sum(scales[number].weigh(opener.start, high) for number, opener, high in cut)
        for cut in _cuts(scales)
    }
    rated: list[tuple[float, _Segments]] = []
    best = 0.0
    for cut in sorted(cuts, key=cuts.__getitem__, reverse=True)[:_MOST_TRIED]:
        if cuts[cut] <= _NEAR_BEST * best:
            break
        rated.append(_rate(_without_tails(_segments(stretches, cut))))
        best = max(best, rated[-1][0])
    if not best:
        return None
    weight, segments = _largest([option for option in rated if option[0] >= _NEAR_BEST * best])
    records = [[_record(whole, one) for one in own] for whole, own in zip(stretches, segments, strict=True)]
    openers = (segment.opener for own in segments for segment in own[:8])
    boxes = (next((box.column for box in opener.lineage(most=3) if box.column), 0) for opener in openers)
    return Repetition(records, weight, len(set(boxes)) > 1)


def _segments(stretches: Sequence[Stretch], cut: Sequence[tuple[int, Element, int]]) -> _Segments:
    segments: _Segments = [[] for _ in stretches]
    for (number, opener, high), following in zip(cut, [*cut[1:], None], strict=True):
        is_last = not following or following[0] != number or following[1].start != high
        pieces = stretches[number].pieces_within(opener.start, high)
        segments[number].append(_Segment(opener, high, pieces, is_last))
    return segments


def _largest(near: list[tuple[float, _Segments]]) -> tuple[float, _Segments]:
    """The heaviest of the cuts that have about the fewest records."""
    near = [option for option in near if not _are_few(option[1])] or near
    fewest = min(sum(map(len, segments)) for _, segments in near)
    return max(
        (option for option in near if sum(map(len, option[1])) <= 1.2 * fewest),
        key=lambda option: (round(option[0], 6), -next(own[0].opener.start for own in option[1] if own)),
    )


class _Scale:
    """Weighs any part of a stretch at once."""

    def __init__(self, stretch: Stretch) -> None:
        self.stretch = stretch
        self.starts = [piece.start for piece in stretch.pieces]
        self._sums = list(accumulate((piece.weight for piece in stretch.pieces), initial=0.0))

    def weigh(self, low: int, high: int) -> float:
        return self._sums[bisect_left(self.starts, high)] - self._sums[bisect_left(self.starts, low)]


def _cuts(scales: Sequence[_Scale]) -> Iterator[tuple[tuple[int, Element, int], ...]]:
    """For each sort of element that repeats: each one's stretch by number, itself, and how far it runs."""
    sorts: dict[Hashable, list[tuple[int, Element, int]]] = defaultdict(list)
    for number, scale in enumerate(scales):
        pieces = scale.stretch.pieces
        for element in scale.stretch.elements:
            box = element.box
            assert box
            if element.is_aside or not scale.weigh(box.start, box.end):
                continue
            sort = box.place, element.name
            entry = number, element, min(box.end, scale.stretch.high)
            sorts[sort].append(entry)
            if element.word:
                sorts[*sort, element.word].append(entry)
            # Rows that take turns, as a title's and a summary's do, differ in what they begin with.
            first = bisect_left(scale.starts, element.start)
            if first < len(pieces) and pieces[first].start < element.end:
                sorts[*sort, pieces[first].kind].append(entry)
                if pieces[first].has_colon:
                    sorts[*sort, pieces[first].text].append(entry)
    for entries in dict.fromkeys(map(tuple, sorts.values())):
        if len(entries) > len({number for number, _, _ in entries}):
            yield tuple(
                (
                    number,
                    opener,
                    min(end, following[1].start) if following and following[0] == number else end,
                )
                for (number, opener, end), following in zip(entries, [*entries[1:], None], strict=True)
            )


def _are_few(segments: _Segments) -> bool:
    """A page's two halves are no records where what is in them can be."""
    return max(map(len, segments)) < 3


def _without_tails(segments: _Segments) -> _Segments:
    """What follows a list is not part of its last record."""
    inner = [segment for own in segments for segment in own if not segment.is_last]
    overruns = sum(bool(one.pieces) and one.pieces[-1].start >= one.opener.end for one in inner)
    is_element = overruns <= 0.25 * len(inner)
    usual = {piece.kind for segment in inner for piece in segment.pieces}
    longest = max((len(segment.pieces) for segment in inner), default=0)

    def trimmed(segment: _Segment) -> _Segment:
        opener, high, pieces, is_last = segment
        if is_element:
            high = min(high, opener.end)
        elif is_last:
            strangers = (
                piece.start
                for number, piece in enumerate(pieces)
                if piece.start >= opener.end
                and (piece.kind not in usual or (number >= longest and len(inner) > 30))
            )
            high = next(strangers, high)
        return _Segment(opener, high, pieces[: bisect_left(pieces, high, key=START)], is_last)

    return [list(map(trimmed, own)) for own in segments]


def _rate(segments: _Segments) -> tuple[float, _Segments]:
    """The segments that are alike, and the weight of the data that they hold in like places."""
    counts, repeated, filled = _count_kinds(segments)
    core = {kind for kind, count in counts.items() if count * 2 > filled}
    total, kept, likeness = 0.0, _Segments(), list[float]()
    for own in segments:
        shares = [len({piece.kind for piece in one.pieces} & core) / (len(core) or 1) for one in own]
        alike = _alike(own, shares)
        kept.append([own[at] for at in alike])
        likeness += [shares[at] for at in alike]
        total += sum(
            shares[at] * piece.weight * min(1.0, 0.3 + 1.5 * counts[piece.kind] / filled)
            for at in alike
            for piece in own[at].pieces
            if repeated[piece.kind] * 2 > counts[piece.kind] or piece.kind in core
        )
    total *= fmean(likeness or [0])  # or two lists that are somewhat alike would outweigh either
    if len(segments) == 1:  # with no other page to show what is template, a bare row of links may be
        total *= min(len(core), 6) / 6
    return (total if any(len(own) > 1 for own in kept) else 0.0), kept


def _count_kinds(segments: _Segments) -> tuple[Counter[int], Counter[int], int]:
    """How many segments have each kind of piece, how many repeat it in a stretch, and how many have data."""
    counts, repeated, filled = Counter[int](), Counter[int](), 0
    for own in segments:
        with_data = [one.pieces for one in own if any(piece.weight for piece in one.pieces)]
        filled += len(with_data)
        here = Counter(kind for pieces in with_data for kind in {piece.kind for piece in pieces})
        counts.update(here)
        repeated.update({kind: count for kind, count in here.items() if count > 1})
    return counts, repeated, filled


def _alike(segments: list[_Segment], shares: list[float]) -> list[int]:
    """The numbers of the records. A list begins and ends with a sure one; between, a doubtful one counts."""
    sure = [at for at, one in enumerate(segments) if shares[at] >= 0.66 and _has_data(one)]
    return [at for at in range(sure[0], sure[-1] + 1) if shares[at] >= 0.5] if sure else []


def _has_data(segment: _Segment) -> bool:
    texts = [piece for piece in segment.pieces if not piece.attribute]
    return any(piece.weight for piece in texts or segment.pieces)


def _record(stretch: Stretch, segment: _Segment) -> Stretch:
    low, high = segment.opener.start, segment.high
    first, last = (bisect_left(stretch.elements, edge, key=START) for edge in (low, high))
    return Stretch(stretch.document, low, high, stretch.elements[first + 1 : last], list(segment.pieces))
