"""A typed wrapper is verified and repaired: after a new format, a new design, or both."""

from datetime import date, timedelta

import pytest

import wrappers
from tests.support.learning import framed, person, title
from wrappers import Example, Page
from wrappers.upkeep import inspect_page

OLD = (
    "<div class=book><h1>{title}</h1><p class=price>{price}</p><p class=stock>{stock}</p>"
    "<p class=rating>{stars}</p><dl><dt>Published<dd class=day>{day}</dl><div class=text>{text}</div></div>"
)
NEW = (
    "<article><header><h2 class=name>{title}</h2><span class=when>Published: <em>{day}</em></span></header>"
    "<section class=copy>{text}</section><div class=buy><b class=book-price>{price}</b>"
    "<u class=left>{stock}</u><s-x class=votes>{stars}</s-x></div></article>"
)
MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()
USUAL = {
    "price": lambda price: f"€{price:,.2f}",
    "day": lambda day: f"{day:%d/%m/%Y}",
    "stock": lambda on: "In stock" if on else "Sold out",
    "stars": lambda k: "★" * k + "☆" * (5 - k),
}
FORMATS = {
    "the same": {},
    "a decimal comma": {"price": lambda price: f"{price:,.2f} €".translate(str.maketrans(",.", ".,"))},
    "the month first": {"day": lambda day: f"{day:%m/%d/%Y}"},
    "the month in words": {"day": lambda day: f"{day:%B} {day.day}, {day.year}"},
    "another language": {"day": lambda day: f"{day.day}. {MONTHS[day.month - 1]} {day.year}"},
    "raised cents": {"price": lambda price: f"€{price:,.2f}</sup>".replace(".", "<sup>")},
}


def record(n):
    return {
        "title": title(n),
        "price": round(17.5 + n * 131.37, 2),
        "currency": "EUR",
        "stock": n % 3 > 0,
        "stars": 1 + n % 5,
        "day": (date(2023, 3, 25) + timedelta(days=n * 17)).isoformat(),
        "text": f"{person(n)} wrote {title(n)} in {n + 2} days.\n\n{person(n + 1)} read it {n + 3} times.",
    }


def site(design=OLD, **formats):
    pages = []
    for n in range(16):
        values = record(n) | {"day": date.fromisoformat(record(n)["day"])}
        values |= {name: write(values[name]) for name, write in (USUAL | formats).items()}
        advert = "</p><div class=advert>Buy shoes</div><p>"
        values["text"] = "<p>" + values["text"].replace("\n\n", advert) + "</p>"
        pages.append(Page(framed(design.format(**values), n), f"https://shop.test/b/{n}"))
    return pages


@pytest.fixture(scope="module")
def wrapper():
    examples = [
        Example(page, record(n) | {"text": f"{person(n)} wrote … {n + 3} times."})
        for n, page in enumerate(site()[:3])
    ]
    types = {"currency": "currency", "stars": "count", "day": "date", "text": "paragraphs"}
    return wrappers.loads(wrappers.learn(examples, site()[3:12], types=types).dumps())


@pytest.mark.parametrize("design", [OLD, NEW], ids=["old", "new"])
@pytest.mark.parametrize("change", FORMATS)
def test_a_repair_gives_the_same_values_in_a_new_format(wrapper, change, design):
    pages, expected = site(design, **FORMATS[change]), [[record(n)] for n in range(16)]
    is_right = [wrapper.extract(page) for page in pages] == expected
    assert bool(wrappers.verify(wrapper, pages)) <= is_right
    repaired = wrappers.loads(wrappers.repair(wrapper, pages).dumps())
    assert [repaired.extract(page) for page in pages] == expected, repaired
    assert wrappers.verify(repaired, pages)


@pytest.mark.parametrize("design", [OLD, NEW], ids=["old", "new"])
@pytest.mark.parametrize(
    "change",
    [
        {"stock": lambda on: "Available" if on else "Sold out"},
        {"stock": lambda on: "On stock" if on else "Sold out"},
        {"stars": lambda k: "●" * k + "○" * (5 - k)},
        {"price": lambda price: "Log in to see the price"},
    ],
)
def test_a_reworded_mark_is_noticed_and_never_repaired_to_false(wrapper, change, design):
    pages = site(design, **change)
    assert not wrappers.verify(wrapper, pages)
    try:
        repaired = wrappers.repair(wrapper, pages)
    except wrappers.RepairError:
        return
    assert [repaired.extract(page) for page in pages] == [[record(n)] for n in range(16)]


def test_one_text_that_does_not_parse_is_left_out_and_noted(wrapper):
    pages = site()
    pages[5] = site(price=lambda price: "On request")[5]
    seen = inspect_page(wrapper, pages[5])
    assert ("price", "On request") in seen.unparsed and "price" not in seen.values[0]
    assert seen.unusual and wrappers.verify(wrapper, pages)


@pytest.mark.parametrize(("number", "is_doubted"), [(3, False), (4, True)])
def test_a_flag_s_text_in_another_place_is_doubted_only_if_it_is_the_mark(wrapper, number, is_doubted):
    page = site(OLD.replace("<p class=stock>{stock}</p>", "<i></i> {stock}"))[number]
    assert bool(inspect_page(wrapper, page).suspect) == is_doubted
