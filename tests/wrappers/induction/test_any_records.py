import random

import pytest

import wrappers

WORDS = zip(
    "Red Blue Green Old New Big Odd Fine Tall".split(),
    "pot lamp chair desk mug pan rug bell vase".split(),
    strict=True,
)
ROWS = [{"name": f"{kind} {thing}", "price": f"${n * 3 + 2}.50"} for n, (kind, thing) in enumerate(WORDS)]
LISTS = {
    "items": ("<ul>{}</ul>", "<li><b>{name}</b><i>{price}</i></li>"),
    "table": (
        "<table><tr><td>Name</td><td>Price</td></tr>{}</table>",
        "<tr><td>{name}</td><td>{price}</td></tr>",
    ),
    "lines": ('<pre><a href="../">../</a>\n{}</pre>', '<a href="x">{name}</a>   {price}\n'),
}


def page(markup, rows):
    around, row = LISTS[markup]
    return "<h1>Shop</h1>" + around.format("".join(row.format(**one) for one in rows))


@pytest.mark.parametrize("markup", LISTS)
@pytest.mark.parametrize("seed", range(8))
def test_any_three_records_stand_for_the_whole_list(markup, seed):
    picked = sorted(random.Random(seed).sample(range(len(ROWS)), 3))
    wrapper = wrappers.learn([wrappers.Example(page(markup, ROWS), [ROWS[n] for n in picked])])

    assert not wrapper.problems
    assert wrapper.extract(page(markup, ROWS)) == ROWS
    assert wrapper.extract(page(markup, ROWS[::-2])) == ROWS[::-2]


def test_a_row_with_markup_of_its_own_stays_out():
    advert = '<li class="sponsored"><b>Gold watch</b><i>$99.50</i></li>'
    text = page("items", ROWS).replace("<li><b>Green", f"{advert}<li><b>Green")
    wrapper = wrappers.learn([wrappers.Example(text, [ROWS[1], ROWS[2], ROWS[4]])])

    assert wrapper.extract(text) == ROWS


def test_the_first_row_is_a_record_where_the_labels_lie_in_one_cell_of_later_rows():
    topics = [
        {"title": f"On {word} and its uses", "link": f"/topic/{n}"} for n, word in enumerate("abcdefgh")
    ]
    row = '<tr><td class="name"><a href="{link}">{title}</a></td><td>3 replies <i class="go"></i></td></tr>'
    page = wrappers.Page(f"<table>{''.join(row.format(**topic) for topic in topics)}</table>")
    assert wrappers.learn([wrappers.Example(page, topics[1:4])]).extract(page) == topics
    titles = [{"title": topic["title"]} for topic in topics]
    assert wrappers.learn([wrappers.Example(page, titles[1:4])]).extract(page) == titles
