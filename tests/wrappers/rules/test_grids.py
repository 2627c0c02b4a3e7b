import json
import random

import pytest

from wrappers import loads

WIDTH, HEIGHT = 4, 6


def tiled_table(draw):
    """A table cut at random into rectangles, and what each row has in each column."""
    grid = [{} for _ in range(HEIGHT)]
    rows = []
    for y in range(HEIGHT):
        cells = []
        for x in (x for x in range(WIDTH) if x not in grid[y]):
            width = 1 + (draw.random() < 0.2 and x + 1 < WIDTH and x + 1 not in grid[y])
            height = min(draw.choice([1, 1, 1, 2, 3]), HEIGHT - y)
            for row in grid[y : y + height]:
                row |= {x + 1: None} if width > 1 else {}
                row[x] = f"{y}/{x}"
            cells.append(f"<td rowspan={height} colspan='{width}'>{y}/{x}{draw.choice(['', '</td>'])}")
        rows.append(f"<tr class=r>{''.join(cells)}</tr>")
    head = "".join(f"<th>Head {x}</th>" for x in range(WIDTH))
    return f"<table><thead><tr>{head}</thead><tbody>{''.join(rows)}</tbody></table>", grid


@pytest.mark.parametrize("seed", range(20))
def test_a_column_is_what_the_table_shows_there(seed):
    table, grid = tiled_table(random.Random(seed))
    fields = {str(x): {"start": f"Column({x + 1})" if x % 2 else f"Column('head {x}')"} for x in range(WIDTH)}
    wrapper = loads(
        json.dumps({"format": 2, "layouts": [{"each": {"start": "Enter(<tr class=r>)"}, "fields": fields}]})
    )
    page = f"<table><tr><td>Menu<td>{table}<p>between</p>{table}</table>"
    assert wrapper.extract(page) == [{str(x): text for x, text in row.items() if text} for row in grid] * 2


@pytest.mark.parametrize("seed", range(40))
def test_counting_a_rows_cells_gives_what_the_grid_gives(seed):
    draw = random.Random(seed)
    openings = ["<td>"] * 6 + [
        "<TH class=a>",
        "\n<td COLSPAN=2>",
        "<td title='colspan>'>",
        "<td/>",
        "<!--<td>--> <td>",
        "<form><td>",
    ]
    contents = ["a", "b c", "<b>d</b>", "", "<p>e", "<!-- <td> -->f"] * 9 + ["<table><tr><td>g<td>h</table>"]

    def row():
        cells = (
            draw.choice(openings) + draw.choice(contents) + draw.choice(["</td>", "</td>", "", "</th>"])
            for _ in range(draw.randrange(6))
        )
        return draw.choice(["<tr>", "<TR id=x>"]) + "".join(cells) + draw.choice(["</tr>", ""])

    heads = ["<tr><th>One<th>Two</tr>", "<tr><th>Two<th>One<tbody>"]
    page = "".join(f"<table>{head}{''.join(row() for _ in range(5))}</table>" for head in heads) + row() + "."
    starts = ["Column(1)", "Column(3)", "Column('Two')", "Column(2) Words(-1)"]
    fields = {start: {"start": start} for start in starts}
    for each in ("Enter(<tr>)", "SkipUntil(<tr>)", "Enter(<td>)"):
        wrapper = loads(json.dumps({"format": 2, "layouts": [{"each": {"start": each}, "fields": fields}]}))
        assert wrapper.extract(page) == wrapper.locate(page), page
