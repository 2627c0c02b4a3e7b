"""Line the pieces of a list up with its records, by the page's tree."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise
from statistics import mode

from wrappers.html.slots import Piece, Slot
from wrappers.matching.recognition.candidates import shared_start


class Grid:
    """The records that one column marks. A record's box is the largest element that holds no other."""

    def __init__(self, anchors: Slot, ancestry: Callable[[int, int], tuple[int, ...]]) -> None:
        self._ancestry = ancestry
        self.pages = [page for page, cell in enumerate(anchors) for _ in cell]
        self._starts = [[piece.start for piece in cell] for cell in anchors]
        self._firsts = [sum(map(len, anchors[:page])) for page in range(len(anchors))]
        self._boxes: dict[tuple[int, int], int] = {}
        self._parents: list[tuple[int, ...]] = []
        lines = [[ancestry(page, start) for start in starts] for page, starts in enumerate(self._starts)]
        shared = [[len(shared_start(pair)) for pair in pairwise(own)] for own in lines]
        usual = mode(depth for own in shared for depth in own)
        for page, own in enumerate(lines):
            for number, line in enumerate(own):
                depth = max([min(usual, len(line) - 1), *shared[page][max(0, number - 1) : number + 1]])
                if depth < len(line):
                    self._boxes[page, line[depth]] = len(self._parents)
                self._parents.append(line[:depth])

    def line_up(self, cells: Slot) -> tuple[list[list[Piece]], bool]:
        """A cell for each record, and whether its pieces stand outside the records' boxes."""
        boxed: list[list[Piece]] = [[] for _ in self.pages]
        following: list[list[Piece]] = [[] for _ in self.pages]
        leading: list[list[Piece]] = [[] for _ in self.pages]
        for page, cell in enumerate(cells):
            for piece in cell:
                line = self._ancestry(page, piece.start)
                owner = next((self._boxes[page, one] for one in line if (page, one) in self._boxes), None)
                if owner is not None:
                    boxed[owner].append(piece)
                    continue
                after = bisect_right(self._starts[page], piece.start)
                for number, found in ((after - 1, following), (after, leading)):
                    if 0 <= number < len(self._starts[page]):
                        parent = self._parents[record := self._firsts[page] + number]
                        if line[: len(parent)] == parent:
                            found[record].append(piece)
        best = max((boxed, following, leading), key=lambda own: sum(map(bool, own)))
        return best, best is not boxed

    def as_headings(self, cells: Slot) -> list[list[Piece]] | None:
        """For each record, the last piece above it; None if the pieces stand within the records."""
        lines = (
            (page, self._ancestry(page, piece.start)) for page, cell in enumerate(cells) for piece in cell
        )
        if any((page, one) in self._boxes for page, line in lines for one in line):
            return None
        return [
            list(cell[: bisect_right(cell, start, key=lambda piece: piece.start)][-1:])
            for cell, starts in zip(cells, self._starts, strict=True)
            for start in starts
        ]
