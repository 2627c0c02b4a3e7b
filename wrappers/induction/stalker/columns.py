"""Routes by a table's grid: to the value's row, and from there to its column."""

from collections.abc import Iterator, Sequence
from itertools import islice

from wrappers.html.syntax import Span
from wrappers.induction.costs import BARE, HEAVY, SLIGHT, SMALL, TIE
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.stalker.landmarks import caption_landmarks, tag_landmarks
from wrappers.induction.stalker.refining import Refiner, Route, cheapest, join
from wrappers.rules.catalog import Rule, Step, Verb
from wrappers.rules.runtime.grids import Grid, grid_around, heading_key
from wrappers.text.subjects import names_field


def column_starts(refiner: Refiner, place: Occurrence) -> Iterator[Route]:
    """They are cheap where a count of cells would slip."""
    document, low = refiner.document, refiner.low
    tags = document.tag_before(low), document.tag_after(low)
    own = [tag for tag in tags if document.names[tag : tag + 1] == ["tr"] and not document.closing[tag]]
    own = [tag for tag in own if low in (document.starts[tag], document.ends[tag])]  # the record is a row
    rows = own or [
        tag for tag in islice(document.ancestors(place.start, low), 4) if document.names[tag] == "tr"
    ]
    if not rows or not (own or _is_headed(document, rows[0])):
        return
    at = document.ends[rows[0]]
    grid = grid_around(document.text, at)
    for column, cell in grid.row_at(at).items() if grid else ():
        if grid and cell.start <= place.start <= cell.end:
            if own:
                routes = list(_to_column(refiner, grid, column, at, refiner.template.grids))
            else:
                routes = list(_by_row(refiner, grid, column, rows[0]))
            routes = [route for route in routes if refiner.thorough or route.cost < HEAVY]  # a grid is slow
            yield from join(routes, _within_cell(refiner, place, (cell.start, cell.end)))


def _is_headed(document: Document, row: int) -> bool:
    """Whether a row's table begins with another, of several heading cells."""
    tables = (tag for tag in document.ancestors(document.starts[row]) if document.names[tag] == "table")
    first = next((tag for tag in range(next(tables, row), row) if document.names[tag] == "tr"), None)
    return first is not None and sum(document.names[tag] == "th" for tag in document.children(first)) > 1


def _by_row(refiner: Refiner, grid: Grid, column: int, row: int) -> Iterator[Route]:
    """For a value in a table of its page: to its row by the caption or else by its place, then across."""
    document = refiner.document
    captions = (
        caption_landmarks(document, tag, document.ends[row], refiner.field) for tag in (row + 2, row + 3)
    )
    entries = [
        Route((Step(Verb.SKIP_TO, landmark),), cost)
        for landmark, cost in refiner.common(next(filter(None, captions), []), 1)
    ]
    for steps, cost in [*entries, *refiner.to_tag(row, Verb.SKIP_TO)[:3]]:
        run = refiner.context.automaton(Rule(steps)).run
        stops = (
            (page.text, run(page.text, low, high)) for page, low, high in refiner.template.stretches[:12]
        )
        grids = [other for text, stop in stops if stop and (other := grid_around(text, stop[0]))]
        across = list(_to_column(refiner, grid, column, document.ends[row], grids))[1:]
        yield from join([Route(steps, cost / 2)], across)


def _to_column(refiner: Refiner, grid: Grid, column: int, at: int, grids: Sequence[Grid]) -> Iterator[Route]:
    yield Route((Step(Verb.COLUMN, numbers=(column,)),), SMALL if any(g.is_ragged for g in grids) else BARE)
    heads = [row[column] for row in grid.cells[:4] if column in row and row[column].end < at]
    lowest = [head for head in heads if head.name == "th"][-1:] or heads[:1]
    for head in lowest:
        if 0 < len(heading := grid.shown(head)) < 60:
            columns = [other.headings.get(heading_key(heading)) for other in grids]
            if grid.headings[heading_key(heading)] == column and columns.count(None) * 2 < len(columns):
                cost = SLIGHT if set(columns) - {None, column} else BARE + SLIGHT
                step = Step(Verb.COLUMN, names=(heading,))
                yield Route((step,), cost - TIE * names_field(heading, refiner.field))


def _within_cell(refiner: Refiner, place: Occurrence, cell: Span) -> list[Route]:
    document = refiner.document
    if place.medium is Medium.ATTRIBUTE:
        tag = document.token(document.tag_before(place.start) + 1)
        name = document.attribute_at(place.holder[0])
        return [Route((Step(Verb.SKIP_TO, (tag,)), Step(Verb.ATTRIBUTE, names=(name,))), SLIGHT)]
    if place.medium is not Medium.TEXT:
        return []
    routes = [Route((), 0.0)] if cell[0] >= place.earliest else refiner.inside(place, *cell)[:3]
    for holder in islice(document.ancestors(place.start, cell[0]), 1):
        landmark, _ = tag_landmarks(document, holder, refiner.field)[0]
        routes.append(Route((Step(Verb.ENTER, landmark),), SMALL))
    return cheapest(routes, 4)
