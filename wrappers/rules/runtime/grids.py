"""A table as a grid: the cell that a row has in a column, in spite of `rowspan` and `colspan`."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache

from wrappers.html.syntax import Span, attribute_spans
from wrappers.html.text import fold, visible_text
from wrappers.rules.runtime.elements import closer
from wrappers.rules.runtime.finding import finder
from wrappers.rules.runtime.paths import Element, children
from wrappers.rules.tokens import Tag

_TABLE = (Tag("table"),)
_WIDEST = 1000  # columns, as in a browser
_HEADING_ROWS = 4
_MOST_NESTED = 32  # tables inside each other; each costs a pass over its content


class Grid:
    """A cell is in the first column that it spans, and in every row. Columns count from 1."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.start, self.end = text, start, end
        self.rows: list[Element] = []
        self.cells: list[dict[int, Element]] = []
        self.is_ragged = False  # whether a count of a row's own cells ever misses the column
        hanging: dict[int, tuple[Element, int, int]] = {}  # a cell, its width, and the rows that it has left
        for row, begins_group in _rows(text, start, end):
            hanging = {} if begins_group else hanging
            self.rows.append(row)
            self.cells.append(self._place(row, hanging))
            hanging = {at: (cell, width, left - 1) for at, (cell, width, left) in hanging.items() if left > 1}

    def _place(self, row: Element, hanging: dict[int, tuple[Element, int, int]]) -> dict[int, Element]:
        column = 1
        own = (cell for cell in children(self.text, row.start, row.end) if cell.name in ("td", "th"))
        for number, cell in enumerate(own, 1):
            while column in hanging:
                column += hanging[column][1]
            if column > _WIDEST:
                break
            self.is_ragged |= column != number and cell.name == "td"
            spans = {key: self.text[a:b].strip() for key, a, b in attribute_spans(self.text, *cell[:2])}
            width, height = (_count(spans.get(key, "")) for key in ("colspan", "rowspan"))
            hanging[column] = cell, width or 1, height or len(self.text)
            self.is_ragged |= height != 1 and cell.name == "td"
            column += width or 1
        return {at: cell for at, (cell, _, _) in hanging.items()}

    def row_at(self, position: int) -> dict[int, Element]:
        number = bisect_right(self.rows, position, key=lambda row: row.opening) - 1
        return self.cells[number] if number >= 0 and position <= self.rows[number].end else {}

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
        for cells in self.cells[:_HEADING_ROWS]:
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
        self.spans: list[Span] = []
        self.parents: list[int] = []
        self.grids: dict[int, Grid] = {}
        around: list[int] = []
        at = 0
        while found := finder(_TABLE).first(text, at, len(text)):
            at = found.end()
            around = [number for number in around if self.spans[number][1] >= at]
            if len(around) < _MOST_NESTED:
                self.parents.append(around[-1] if around else -1)
                around.append(len(self.spans))
                self.spans.append((at, closer("table").end(text, at, len(text))))


_tables = lru_cache(maxsize=4)(_Tables)


def grid_around(text: str, position: int) -> Grid | None:
    """The innermost table around a position."""
    tables = _tables(text)
    number = bisect_right(tables.spans, position, key=lambda span: span[0]) - 1
    while number >= 0 and tables.spans[number][1] <= position:
        number = tables.parents[number]
    if number >= 0 and number not in tables.grids:
        tables.grids[number] = Grid(text, *tables.spans[number])
    return tables.grids.get(number)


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
