"""Values that stand in other ways than one record after another."""

from random import Random

import pytest

import wrappers
from tests.support.redesigns import WORDS, person
from wrappers import Example

CITIES = ["Oslo", "Lima", "Pune"]


def cross_table(random):
    rows = [
        (person(random), [str(random.randint(100, 999)) for _ in CITIES]) for _ in range(random.randint(4, 9))
    ]
    head = "".join(f"<th>{city}</th>" for city in ["", *CITIES])
    body = "".join(f"<tr><th>{name}</th><td>{'</td><td>'.join(sales)}</td></tr>" for name, sales in rows)
    records = [
        {"seller": name, "city": city, "sold": sold}
        for name, sales in rows
        for city, sold in zip(CITIES, sales, strict=True)
    ]
    return f"<h1>Sales</h1><table><tr>{head}</tr>{body}</table>", records


def byline(random):
    *names, last = dict.fromkeys(person(random) for _ in range(random.choice([4, 5, 25])))
    return f"<h1>A paper</h1><p class=by>By {', '.join(names)} and {last}</p><p>Read on.</p>", [
        {"authors": [*names, last]}
    ]


def article_that_may_end_in_an_advert(random):
    texts = [" ".join(random.choices(WORDS, k=40)) + "." for _ in range(12)]
    body = "".join(
        f"<p>{text}</p>" + "<div class=ad>Buy now</div>" * (random.random() < 0.6) for text in texts
    )
    return f"<h1>News</h1><div class=body>{body}</div><footer>Bye</footer>", [{"body": " ".join(texts)}]


@pytest.mark.parametrize("site", [cross_table, byline, article_that_may_end_in_an_advert])
@pytest.mark.parametrize("seed", range(4))
def test_two_pages_teach_the_rest(site, seed):
    pages = [site(Random(10 * seed + number)) for number in range(6)]
    wrapper = wrappers.learn(Example(text, own if site is cross_table else own[0]) for text, own in pages[:2])

    assert not wrapper.problems
    assert [wrappers.loads(wrapper.dumps()).extract(text) for text, _ in pages] == [own for _, own in pages]
