"""A user who checks only what is doubted is not told to stop while a value is wrong."""

import pytest

from tests.support import bookshop
from tests.wrapspiders.labeller.test_labelling import NAMES, User
from wrappers.examples import Listed
from wrapspiders.labeller.labels import ended


def struck_prices(n):
    now = f"${n + 10}.50"
    was = f'<s><span class="amount">${n + 20}.00</span></s> ' if n % 3 == 2 else ""
    return f'<h1>{NAMES[n]}</h1><p class="price">{was}<span class="amount">{now}</span></p>', [{"price": now}]


def old_price_told_by_a_class(n):
    now = f"${n + 10}.50"
    was = f'<span class="v">${n + 20}.00</span>' if n % 3 == 2 else ""
    return f'<h1>{NAMES[n]}</h1><div class="buy">{was}<span class="v">{now}</span></div>', [{"price": now}]


def volumes_like_the_first_changes(n):
    rows = [
        (f"{NAMES[n]}{k}", f"{100 + 7 * k + n}", f"{100 + 7 * k + n + (k > 1 or n > 0) * 311}")
        for k in range(5)
    ]
    cells = "".join("<tr><td>{}<td>{}<td>{}".format(*row) for row in rows)
    return f"<table>{cells}</table>", [{"name": name, "volume": volume} for name, _, volume in rows]


def a_footer_after_the_last_list(n):
    steps = [f"Plant the {NAMES[n + k].lower()}" for k in range(3)]
    notes = "<h2>Notes</h2><p>Water well.</p>" if n % 4 < 3 else ""
    items = "".join(f"<p>{step}</p>" for step in steps)
    return f"<h2>Steps</h2>{items}{notes}<div><p>All rights reserved</p></div>", [{"steps": steps}]


def ingredients_in_groups(n):
    groups = [[f"{k + 2} {NAMES[(n + k + g) % 12]} leaves {g}" for k in range(2)] for g in range(1 + n % 3)]
    lists = "".join(
        "<h3>Part</h3><ul>" + "".join(f"<li>{one}</li>" for one in own) + "</ul>" for own in groups
    )
    return f'<div class="needs">{lists}</div>', [{"needs": [one for own in groups for one in own]}]


@pytest.mark.parametrize(
    "site",
    [
        struck_prices,
        old_price_told_by_a_class,
        volumes_like_the_first_changes,
        a_footer_after_the_last_list,
        ingredients_in_groups,
    ],
)
def test_stop_is_said_only_when_all_is_right(tmp_path, site):
    bodies, truth = zip(*map(site, range(9)), strict=True)
    is_list = len(truth[0]) > 1
    labels = {0: Listed(truth[0][:2], goes_on=True) if is_list else ended(truth[0][0])}
    for _ in range(4):
        user = User(tmp_path, list(map(bookshop.frame, bodies)), labels)
        doubted = [number for number, page in enumerate(user.do("state")["pages"]) if page["doubt"]]
        if not doubted:
            break
        labels[doubted[0]] = truth[doubted[0]] if is_list else truth[doubted[0]][0]
    assert (doubted, list(map(user.extract, range(9)))) == ([], list(truth))


def test_one_record_of_a_list_is_pointed_out_but_not_a_fact_among_others(tmp_path):
    def hint(body, label):
        user = User(tmp_path, [bookshop.frame(body(n)) for n in range(3)], {0: label})
        return user.do("state")["anotherRecord"]

    def rows(n):
        return "<table>" + "".join(f"<tr><td>A{n}{k}0<td>{NAMES[n + k]}" for k in range(4)) + "</table>"

    assert hint(rows, {"code": "A000", "name": "Alder"}) == "A010"
    assert not hint(lambda n: f"<h1>Shelf {n}</h1>{rows(n)}", {"title": "Shelf 0", "code": "A000"})
