"""Which record of a list a clicked value belongs to: by the nesting of the page, or else by its order."""

from bisect import bisect_right

from wrappers.labelling import Document
from wrappers.markup import Span
from wrapspiders.labeller.cells import Items, Row, places_in

_ROWS_CONSULTED = 5


def row_at(document: Document, rows: list[Row], field: str, at: int) -> Row | None:
    """None if the value begins a record that is not known yet."""
    placed = _with_own_places(rows)
    after = bisect_right(placed, at, key=lambda entry: entry[1][-1][1])
    if after < len(placed) and placed[after][1][0][0] <= at:
        return placed[after][0]

    def closeness(number: int, position: int = at) -> int:
        return max(_kinship(document, position, start) for start, _ in placed[number][1])

    near = sorted((n for n in (after - 1, after) if 0 <= n < len(placed)), key=lambda n: -closeness(n))
    if not near:
        return None
    neighbours = [n for n in (near[0] - 1, near[0] + 1) if 0 <= n < len(placed)]
    inside = placed[near[0]][1][-1][0]
    if neighbours and closeness(near[0]) > max(closeness(n, inside) for n in neighbours):
        return placed[near[0]][0]  # they share an element that holds no other record
    usual = _usual_kinship(document, rows, field)
    near = [n for n in near if closeness(n) >= usual]
    lacking = (placed[n][0] for n in near if not _places_of(placed[n][0], field))
    continued = (placed[n][0] for n in near if _continues(placed[n][0], field, is_before=n < after))
    return next(lacking, None) or next(continued, None)


def _with_own_places(rows: list[Row]) -> list[tuple[Row, list[Span]]]:
    """A value that several records share, such as their heading, counts for the first."""
    placed: list[tuple[Row, list[Span]]] = []
    for row in rows:
        reached = placed[-1][1][-1][1] if placed else 0
        if own := [place for place in places_in(row) if place[0] >= reached]:
            placed.append((row, own))
    return placed


def _kinship(document: Document, one: int, other: int) -> int:
    """How many elements hold both positions."""
    return len(set(document.ancestors(one)) & set(document.ancestors(other)))


def _usual_kinship(document: Document, rows: list[Row], field: str) -> int:
    """How close the field stands to the rest of its record."""
    pairs = [(_places_of(row, field), _places_beside(row, field)) for row in rows[:_ROWS_CONSULTED]]
    return min(
        (
            max(_kinship(document, own[0][0], start) for start, _ in rest)
            for own, rest in pairs
            if own and rest
        ),
        default=0,
    )


def _continues(row: Row, field: str, *, is_before: bool) -> bool:
    """Whether another value of a field is still this record's. Its first field starts a new one."""
    rest = _places_beside(row, field)
    leads = not rest or _places_of(row, field)[0] < rest[0]
    if isinstance(row.fields[field], Items):
        return not rest or leads != is_before
    return is_before and not leads


def _places_of(row: Row, field: str) -> list[Span]:
    return places_in(row.fields[field]) if field in row.fields else []


def _places_beside(row: Row, field: str) -> list[Span]:
    return sorted(place for name in row.fields if name != field for place in _places_of(row, name))
