"""A table as a grid: the cell that a row has in a column, in spite of `rowspan` and `colspan`."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice

from wrappers.html.searching import encoded, find_folded
from wrappers.html.syntax import COMMENT, LOOP, TAG_END, Span, attribute_spans
from wrappers.html.text import fold, visible_text
from wrappers.rules.runtime.elements import closer
from wrappers.rules.runtime.finding import finder
from wrappers.rules.runtime.paths import Element, children
from wrappers.rules.tokens import Tag

_TABLE = (Tag("table"),)
_NOT_PLAIN = encoded("rowspan"), encoded("<table")
_COLSPAN = encoded("colspan")
_WIDEST = 1000  # columns, as in a browser
_HEADING_ROWS = 4
_MOST_NESTED = 32  # tables inside each other; each costs a pass over its content


class Grid:
    """A cell is in the first column that it spans, and in every row. Columns count from 1."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.start, self.end = text, start, end
        self._is_ragged = False

    @cached_property
    def rows(self) -> list[tuple[Element, bool]]:
        return list(_rows(self.text, self.start, self.end))

    @cached_property
    def cells(self) -> list[dict[int, Element]]:
        return list(self._read(self.rows))

    @property
    def is_ragged(self) -> bool:
        """Whether a count of a row's own cells ever misses the column."""
        return bool(self.cells) and self._is_ragged

    def _read(self, rows: Iterable[tuple[Element, bool]]) -> Iterator[dict[int, Element]]:
        hanging: dict[int, tuple[Element, int, int]] = {}  # a cell, its width, and the rows that it has left
        for row, begins_group in rows:
            hanging = {} if begins_group else hanging
            yield self.place(row, hanging)
            hanging = {at: (cell, width, left - 1) for at, (cell, width, left) in hanging.items() if left > 1}

    def place(self, row: Element, hanging: dict[int, tuple[Element, int, int]]) -> dict[int, Element]:
        column = 1
        own = (cell for cell in children(self.text, row.start, row.end) if cell.name in ("td", "th"))
        for number, cell in enumerate(own, 1):
            while column in hanging:
                column += hanging[column][1]
            if column > _WIDEST:
                break
            self._is_ragged |= column != number and cell.name == "td"
            width = height = 1
            if "span" in self.text[cell.opening : cell.start].lower():
                spans = {key: self.text[a:b].strip() for key, a, b in attribute_spans(self.text, *cell[:2])}
                width, height = (_count(spans.get(key, "")) for key in ("colspan", "rowspan"))
            hanging[column] = cell, width or 1, height or len(self.text)
            self._is_ragged |= height != 1 and cell.name == "td"
            column += width or 1
        return {at: cell for at, (cell, _, _) in hanging.items()}

    def row_at(self, position: int) -> dict[int, Element]:
        number = bisect_right(self.rows, position, key=lambda row: row[0].opening) - 1
        return self.cells[number] if number >= 0 and position <= self.rows[number][0].end else {}

    def column_at(self, position: int) -> int:
        cells = self.row_at(position).items()
        return max((column for column, cell in cells if cell.opening <= position <= cell.end), default=0)

    @cached_property
    def captions(self) -> dict[str, int]:
        """The row of each text in the first column, by its key. Of two alike the first counts."""
        rows = reversed(list(enumerate(self.cells, 1)))
        return {heading_key(self.shown(cells[1])): number for number, cells in rows if 1 in cells}

    @cached_property
    def headings(self) -> dict[str, int]:
        """The column of each text in the first rows, by its key. Of two alike the first counts."""
        found: dict[str, int] = {}
        for cells in self._read(islice(_rows(self.text, self.start, self.end), _HEADING_ROWS)):
            for column, cell in sorted(cells.items()):
                found.setdefault(heading_key(self.shown(cell)), column)
        return found

    def shown(self, cell: Element) -> str:
        return visible_text(self.text[cell.start : cell.end])


def heading_key(heading: str) -> str:
    """What is compared of a heading: no letter case, and no sign such as the arrow of a sorted column."""
    return "".join(filter(str.isalnum, fold(heading))) or fold(heading)


def _count(written: str) -> int:
    return int(written) if written.isdecimal() and len(written) < 6 else 1


def _rows(text: str, start: int, end: int) -> Iterator[tuple[Element, bool]]:
    """Each row, and whether it is the first of a head, a body or a foot."""
    for child in children(text, start, end):
        if child.name == "tr":
            yield child, False
        elif child.name in ("thead", "tbody", "tfoot"):
            rows = (row for row in children(text, child.start, child.end) if row.name == "tr")
            yield from ((row, not number) for number, row in enumerate(rows))


class _Tables:
    """Where a page's tables are, and the grids of those that were asked for."""

    def __init__(self, text: str) -> None:
        self._text, self._starts, at = text, list[int](), 0
        while found := finder(_TABLE).first(text, at, len(text)):
            self._starts.append(at := found.end())
        self._grids: dict[int, Grid] = {}
        self._tried: set[int] = set()

    def around(self, position: int) -> Grid | None:
        number = bisect_right(self._starts, position) - 1
        if number >= 0 and number not in self._tried:
            # Mostly it is the last to open, and holds no other: no further table's end is then needed.
            self._tried.add(number)
            start, following = [*self._starts[number : number + 2], len(self._text)][:2]
            if (end := closer("table").end(self._text, start, following)) < following:
                self._grids[number] = Grid(self._text, start, end)
        if (grid := self._grids.get(number)) and position < grid.end:
            return grid
        while number >= 0 and self._nesting[number][0] <= position:
            number = self._nesting[number][1]
        if number >= 0 and number not in self._grids:
            self._grids[number] = Grid(self._text, self._starts[number], self._nesting[number][0])
        return self._grids.get(number)

    @cached_property
    def _nesting(self) -> list[tuple[int, int]]:
        """Each table's end, and the number of the table that it stands in."""
        nesting: list[tuple[int, int]] = []
        around: list[int] = []
        for start in self._starts:
            around = [number for number in around if nesting[number][0] >= start]
            is_read = len(around) < _MOST_NESTED
            end = closer("table").end(self._text, start, len(self._text)) if is_read else 0
            nesting.append((end, around[-1] if around else -1))
            if is_read:
                around.append(len(nesting) - 1)
        return nesting


_tables = lru_cache(maxsize=4)(_Tables)


def grid_around(text: str, position: int) -> Grid | None:
    """The innermost table around a position."""
    return _tables(text).around(position)


def cell_in(is_column: bool, line: int | str, text: str, position: int, _: int) -> Span | None:
    """The content of the cell where a column, or a row, crosses the position's row or column."""
    if (grid := grid_around(text, position)) is None:
        return None
    names = {} if isinstance(line, int) else grid.headings if is_column else grid.captions
    number = line if isinstance(line, int) else names.get(heading_key(line), 0)
    if is_column:
        cell = grid.row_at(position).get(number)
    else:
        cell = grid.cells[number - 1].get(grid.column_at(position)) if 0 < number <= len(grid.cells) else None
    return (cell.start, cell.end) if cell else None


def plain_cells(line: int | str, text: str, items: Iterable[Span]) -> Iterator[Span]:
    """As `cell_in` for a column, but from each item's own row alone, and empty where there is no cell.

    It is (-1, -1) unless the item begins with its row, in a table with no `rowspan` and no other table.
    """
    grid, low, high, number, is_plain = None, 0, 0, 0, False
    for start, _ in items:
        if not (is_plain and low <= start < high) and grid is not (grid := grid_around(text, start)) and grid:
            low, high = grid.start, grid.end
            is_plain = all(find_folded(text, odd, low, high) < 0 for odd in _NOT_PLAIN)
            number = line if isinstance(line, int) else grid.headings.get(heading_key(line), 0)
        opening = start if text.startswith(("<tr", "<TR"), start) else text.rfind("<", low, start)
        row = _to_cell(number).match(text, opening) if grid and is_plain and opening >= 0 else None
        if not (grid and row and start in row.span(1)):
            yield -1, -1
        elif row.lastindex != 1 and find_folded(text, _COLSPAN, opening, row.end()) < 0:
            yield row.span(row.lastindex or 0)
        else:
            cell = grid.place(next(children(text, opening, high)), {}).get(number)
            yield (cell.start, cell.end) if cell else (start, start)


@lru_cache(maxsize=64)
def _to_cell(number: int) -> re.Pattern[str]:
    """Its groups: a row's tag; if the cells before it are flat, the content of one; or else the row's end."""
    opening, content = rf"\s*+{LOOP}{COMMENT}\s*+)*+<[tT][dDhH]{TAG_END}(?<!/>)", closer("td").flat_content()
    before = (
        f"{LOOP}{opening}{content}(?:</[tT][dDhH]>|)){{0,{number - 1}}}+" if 0 < number < _WIDEST else "(?!)"
    )
    return re.compile(rf"(<[tT][rR]{TAG_END})(?:{before}(?:{opening}({content})|\s*+()</[tT][rR]>)|)")
