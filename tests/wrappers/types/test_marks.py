"""Flags and counts, labelled by their marks' texts or by their values alone."""

import json

import pytest

import wrappers
from tests.support.learning import framed, price, title
from wrappers import Example, Page
from wrappers.editing import set_types

FLAGS = {
    "a badge": lambda on, n: "<span class=badge>New</span>" if on else "",
    "an icon": lambda on, n: '<i class="icon icon-leaf"></i>' if on else "",
    "an image": lambda on, n: '<img src="/eco.png" alt="Organic">' if on else "",
    "either of two texts": lambda on, n: f"<p class=stock>{'In stock' if on else 'Not in stock'}</p>",
    "a text with a number": lambda on, n: f"<em>{10 + n}% off</em>" if on else "",
    "a class": lambda on, n: f'<div class="card{" hot" if on else ""} wide">Hardback</div>',
    "a cell": lambda on, n: (
        f"<dl><dt>Used<dd>{'Yes' if n % 2 else 'No'}<dt>Gift<dd>{'Yes' if on else 'No'}</dl>"
    ),
    "one of several badges": lambda on, n: (
        "<p>"
        + ("<b class=tag>Sale</b>" if n % 2 else "")
        + ("<b class=tag>Signed</b>" if on else "")
        + "</p>"
    ),
}
COUNTS = {
    "glyphs": lambda k: f"<p class=r>{'★' * k}{'☆' * (5 - k)}</p>",
    "lit icons": lambda k: (
        "<p class=r>" + '<i class="star on"></i>' * k + '<i class="star"></i>' * (5 - k) + "</p>"
    ),
    "only the icons": lambda k: "<p class=r>" + "<img src=/s.png>" * k + "</p>",
    "two kinds of icon": lambda k: (
        "<p>" + '<i class="fas fa-star"></i>' * k + '<i class="far fa-star"></i>' * (5 - k) + "</p>"
    ),
    "a class in words": lambda k: (
        f'<p class="star-rating {"Zero One Two Three Four Five".split()[k]}"><i></i></p>'
    ),
}


def book(n, mark, heading="h1"):
    return f"<{heading}>{title(n)}</{heading}>{mark}<b class=price>{price(n)}</b>"


def check(is_list, mark, value, label=None, types=None):
    """Learn from the first four records, and expect the value of each of twenty-four."""

    def record(n, of=value):
        return {"title": title(n), "mark": of(n)}

    if is_list:
        groups = [range(first, first + 6) for first in range(0, 24, 6)]
        texts = [
            "<ol>" + "".join(f"<li>{book(n, mark(n), 'h3')}</li>" for n in own) + "</ol>" for own in groups
        ]
    else:
        groups = [[n] for n in range(24)]
        texts = [f"<div class=book>{book(n, mark(n))}</div>" for n in range(24)]
    pages = [Page(framed(text, n), f"https://shop.test/{n}") for n, text in enumerate(texts)]
    labels = [record(n, label or value) for n in range(4)]
    examples = [Example(pages[0], labels)] if is_list else list(map(Example, pages, labels))
    wrapper = wrappers.loads(wrappers.learn(examples, pages[: 2 if is_list else 12], types=types).dumps())
    expected = [[record(n) for n in own] for own in groups]
    assert json.dumps([wrapper.extract(page) for page in pages]) == json.dumps(expected), wrapper
    assert wrappers.verify(wrapper, pages)
    return wrapper, pages


def is_on(n):
    return n % 3 == 0


@pytest.mark.parametrize("is_list", [False, True])
@pytest.mark.parametrize("sort", FLAGS)
def test_a_flag_is_found_from_truth_values(sort, is_list):
    check(is_list, lambda n: FLAGS[sort](is_on(n), n), is_on)


@pytest.mark.parametrize(
    ("sort", "yes", "no"),
    [
        ("a badge", "new", None),
        ("either of two texts", "In stock", False),
        ("a cell", "Yes", "No"),
        ("an icon", "TRUE", "FALSE"),
    ],
)
def test_a_flag_is_labelled_with_a_text(sort, yes, no):
    check(
        False, lambda n: FLAGS[sort](is_on(n), n), is_on, lambda n: yes if is_on(n) else no, {"mark": "flag"}
    )


@pytest.mark.parametrize("is_list", [False, True])
@pytest.mark.parametrize("sort", COUNTS)
def test_a_count_is_found_from_numbers(sort, is_list):
    def stars(n):
        return (n * 5 + 3) % 6

    check(is_list, lambda n: COUNTS[sort](stars(n)), stars, types={"mark": "count"})


def test_one_label_is_enough_where_the_name_tells():
    def page(stock, stars):
        return framed(book(1, FLAGS["either of two texts"](stock, 1) + COUNTS["lit icons"](stars)))

    wrapper = wrappers.learn(
        [Example(page(True, 4), {"in_stock": True, "rating": "4"})], types={"rating": "count"}
    )
    assert wrapper.extract(page(False, 2)) == [{"in_stock": False, "rating": 2}]
    with pytest.raises(wrappers.LearningError, match="label a record where it is false"):
        wrappers.learn([Example(page(True, 4), {"title": title(1), "cheap": True})])


def test_flags_and_counts_of_nested_records_and_of_json():
    def page(*reviews):
        items = (
            f"<li><b>{by}</b>{COUNTS['glyphs'](k)}{'<u>Bought</u>' * sure}</li>" for by, k, sure in reviews
        )
        labels = [{"by": by, "stars": k, "verified": sure} for by, k, sure in reviews]
        return f"<h1>Lamp</h1><ul>{''.join(items)}</ul>", {"title": "Lamp", "reviews": labels}

    wrapper = wrappers.learn(
        [Example(*page(("Ann", 4, True), ("Bo", 2, False)))], types={"reviews.stars": "count"}
    )
    text, labels = page(("Cy", 0, False), ("Di", 5, True), ("Ed", 1, True))
    assert wrapper.extract(text) == [labels]
    records = [{"name": "Lamp", "new": True}, {"name": "Rug", "new": False}]
    assert (
        wrappers.learn([Example(json.dumps(records), records)]).extract(json.dumps(records[::-1]))
        == records[::-1]
    )


def test_a_finished_wrapper_gets_a_flag_and_a_count():
    def page(n):
        return book(n, FLAGS["either of two texts"](is_on(n), n) + COUNTS["glyphs"](n))

    labels = {"stock": "Not in stock", "stars": "★☆☆☆☆"}
    wrapper = wrappers.learn([Example(page(1), labels)], map(page, range(2, 5)))
    with pytest.raises(wrappers.OpenFormatError, match="flag:In stock"):
        set_types(wrapper, {"stock": "flag"})
    wrapper = set_types(wrapper, {"stock": "flag:In stock", "stars": "count"})
    assert [wrapper.extract(page(n)) for n in (0, 5)] == [
        [{"stock": True, "stars": 0}],
        [{"stock": False, "stars": 5}],
    ]
