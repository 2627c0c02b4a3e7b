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


def test_a_list_does_not_stop_at_the_end_of_some_replies():
    random = Random(1)
    comments = [{"who": person(random), "said": " ".join(random.sample(WORDS, 4))} for _ in range(15)]
    items = ["<li class=c><b>{who}</b><p>{said}</p>".format(**one) for one in comments]

    def page(*parts):
        return f"<nav>Home</nav><h1>Talk</h1><ul>{''.join(parts)}</ul><footer>Bye</footer>"

    examples = [
        Example(page(*items[:3]), comments[:3]),
        Example(page(*items[3:6], "<ul>", items[6], "</ul>"), comments[3:7]),
    ]
    later = page(items[7], "<ul>", *items[8:10], "</ul>", *items[10:])

    assert wrappers.learn(examples, unlabelled=[later]).extract(later) == comments[7:]
