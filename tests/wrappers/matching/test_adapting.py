"""The sites are made from known records, and each wrapper is checked on pages that it never saw."""

import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import pytest
import scrapy

import wrappers
from tests.support import shops
from tests.support.shops import PEOPLE, dollars, product
from wrappers import DoubtWarning, Example, LearningError, MatchError, Page, adapt, discover, learn

source = cache(shops.source_wrapper)
UNSEEN = range(20, 30)


def extracted(wrapper, shop):
    return [record for page in shops.pages(shop, UNSEEN) for record in wrapper.extract(page)]


def products(*names):
    return [{name: own for name, own in product(n).items() if name in names or not names} for n in UNSEEN]


@pytest.mark.parametrize("shop", [shops.plain, shops.german, shops.structured, shops.api])
class TestEachShop:
    def test_gives_the_fields_and_types_of_another(self, shop):
        wrapper = wrappers.loads(adapt(source(), shops.pages(shop)).dumps())
        assert extracted(wrapper, shop) == products()

    def test_gives_named_fields_from_one_page(self, shop):
        wrapper = discover(shops.pages(shop, [3]), fields=["name", "price:number", "sku", "brand"])
        assert extracted(wrapper, shop) == products()


def test_structured_data_loses_to_what_the_page_shows():
    shop = partial(shops.structured, stale=7)
    assert extracted(discover(shops.pages(shop), ["price"], {"price": "number"}), shop) == products("price")


def test_each_field_has_its_evidence():
    found = {one.field: one for one in adapt(source(), shops.pages(shops.german)).findings}
    assert all(one.is_kept and one.confidence >= 0.6 for one in found.values())
    assert "its caption is 'Artikelnummer'" in found["sku"].evidence
    best = found["sku"].candidates[0]
    assert best.page.text[best.start : best.end] == best.values[0]


def test_a_doubtful_field_is_left_out_and_reported_with_its_candidates():
    with pytest.warns(DoubtWarning) as warned:
        wrapper = adapt(source(), shops.pages(shops.nameless))
    assert extracted(wrapper, shops.nameless) == products("name", "price")
    assert [str(one.message).split()[0] for one in warned] == ["sku", "brand"]
    [sku] = [one for one in wrapper.findings if one.field == "sku"]
    assert {one.values[0] for one in sku.candidates[:2]} == {product(1)["sku"], product(501)["sku"]}


@pytest.mark.filterwarnings("ignore::wrappers.DoubtWarning")
def test_records_that_both_sites_have_settle_a_doubt():
    known = [product(n) | {"page": "https://first.example/"} for n in range(1, 7)]
    wrapper = adapt([source(), *known], shops.pages(shops.nameless))
    assert extracted(wrapper, shops.nameless) == products("name", "price", "sku")


def test_known_records_alone_say_what_is_wanted():
    known = [{"x": product(n)["name"], "y": product(n)["sku"]} for n in range(1, 7)]
    wrapper = adapt(known, shops.pages(shops.nameless))
    assert extracted(wrapper, shops.nameless) == [{"x": one["name"], "y": one["sku"]} for one in products()]


def test_pages_without_the_fields_give_an_error_that_has_the_findings():
    pages = [f"<html><body><p>We opened in spring number {n}.</p></body></html>" for n in range(3)]
    with pytest.raises(MatchError, match="price is left out") as raised:
        discover(pages, fields="price, sku")
    assert [one.field for one in pickle.loads(pickle.dumps(raised.value)).findings] == ["price", "sku"]


class Item(scrapy.Item):
    name = scrapy.Field()
    sku = scrapy.Field()


@dataclass
class Product:
    name: str
    sku: str


@pytest.mark.parametrize("item", [Item, Product])
def test_an_item_class_names_the_fields(item):
    assert extracted(discover(shops.pages(shops.german), item), shops.german) == products("name", "sku")


def test_a_name_of_no_known_subject_is_matched_to_a_caption():
    def shop(one, number):
        rows = f"<li>Shelf life: {number + 2} months</li><li>Lead time: {number + 9} days</li>"
        return shops.framed(one["name"], f"<h1>{one['name']}</h1><ul>{rows}</ul>", number)

    wrapper = discover(shops.pages(shop), ["lead_time"])
    assert extracted(wrapper, shop) == [{"lead_time": f"{n + 9} days"} for n in UNSEEN]


def test_a_currency_is_cut_from_the_price():
    wrapper = discover(shops.pages(shops.german), ["price:number", "currency:currency"])
    assert extracted(wrapper, shops.german) == [one | {"currency": "EUR"} for one in products("price")]


def test_a_date_whose_order_is_open_is_left_out_until_its_type_says():
    pages = [f"<h1>Notice {n}</h1><p>Published: 0{n}/0{n + 1}/2024</p>" for n in range(1, 5)]
    with pytest.warns(DoubtWarning, match="leave open.*date:DMY"):
        assert discover(pages, ["title", "date:date"]).field_names == ["title"]
    assert discover(pages, ["date:date:DMY"]).extract(pages[0]) == [{"date": "2024-02-01"}]


def test_a_flag_is_kept_only_where_its_mark_is_the_same():
    def shop(words):
        return lambda one, n: shops.plain(one, n).replace(
            "</dl>", f"<dt>Stock</dt><dd>{words[n % 2]}</dd></dl>"
        )

    own = shops.pages(shop(["Sold out", "In stock"]), range(100, 104))
    labels = [{"sku": product(n)["sku"], "stock": ["Sold out", "In stock"][n % 2]} for n in range(100, 104)]
    first = learn(map(Example, own, labels), types={"stock": "flag:In stock"})
    same = shop(["None left", "In stock"])
    assert [one["stock"] for one in extracted(adapt(first, shops.pages(same)), same)] == [False, True] * 5
    with pytest.warns(DoubtWarning, match="stock is left out"):
        assert adapt(first, shops.pages(shop(["Gone", "Ready"]))).field_names == ["sku"]


def ruling(number):
    return {
        "url": f"https://court.example/files/{number}.pdf",
        "docket": f"{number % 9 + 15}-{number * 131 % 9000 + 1000}",
        "name": f"{PEOPLE[number % 7]} v. {product(number)['name']}",
        "date": f"March {number // 3 % 28 + 1}, 2024",
    }


def ruling_table(numbers):
    row = '<tr><td>{date}</td><td><a href="{url}">{docket}</a></td><td>{name}</td></tr>'
    rows = "".join(row.format_map(ruling(n)) for n in numbers)
    return f"<table><tr><th>Date</th><th>Docket</th><th>Case</th></tr>{rows}</table>"


def ruling_cards(numbers):
    card = '<div><h3>{name}</h3><p>No. <b>{docket}</b></p><p>Filed: {date}</p><a href="{url}">Read</a></div>'
    return "".join(card.format_map(ruling(n)) for n in numbers)


def rulings_by_day(numbers):
    item = '<li><a href="{url}">{docket}</a> - {name}</li>'
    days = {}
    for one in map(ruling, numbers):
        days[one["date"]] = days.get(one["date"], "") + item.format_map(one)
    return "".join(f"<h2>{day}</h2><ul>{items}</ul>" for day, items in days.items())


def ruling_json(numbers):
    keys = {"url": "document", "docket": "caseNumber", "name": "style", "date": "filed"}
    return json.dumps({"rows": [{keys[key]: own for key, own in ruling(n).items()} for n in numbers]})


def ruling_titles_in_json(numbers):
    rows = (ruling(n) for n in numbers)
    return json.dumps(
        [{"title": "{docket}, {name}".format_map(one), "file": one["url"], "on": one["date"]} for one in rows]
    )


def court(layout, numbers):
    body = layout(numbers)
    menu = '<nav><a href="/">Home</a> <a href="/rules.pdf">Rules</a></nav><h1>Opinions</h1>'
    return Page(body if "json" in layout.__name__ else f"<body>{menu}{body}</body>", "https://court.example/")


@pytest.mark.parametrize("layout", [ruling_cards, rulings_by_day, ruling_json, ruling_titles_in_json])
def test_a_list_in_another_layout(layout):
    first = learn([Example(court(ruling_table, range(100, 112)), list(map(ruling, range(100, 112))))])
    wrapper = adapt(first, court(layout, range(14)))
    assert wrapper.extract(court(layout, range(40, 60))) == list(map(ruling, range(40, 60)))


def test_named_fields_of_a_list():
    def listing(numbers):
        card = '<li><h3><a href="/p/{0}">{1}</a></h3><span class="price">{2}</span></li>'
        cards = (card.format(n, product(n)["name"], dollars(product(n)["price"])) for n in numbers)
        return f"<html><body><h1>All products</h1><ul>{''.join(cards)}</ul></body></html>"

    wrapper = discover(listing(range(8)), ["name", "price:number", "currency:currency:USD"])
    assert wrapper.extract(listing(UNSEEN)) == [
        one | {"currency": "USD"} for one in products("name", "price")
    ]


def test_nesting_is_kept():
    def record(n):
        reviews = [
            {"author": PEOPLE[(n + k) % 7], "date": f"May {n % 20 + k + 1}, 2024"} for k in range(2 + n % 3)
        ]
        return {"name": product(n)["name"], "reviews": reviews}

    def site(review, numbers):
        bodies = (
            f"<h1>{one['name']}</h1><section>{''.join(map(review.format_map, one['reviews']))}</section>"
            for one in map(record, numbers)
        )
        return [Page(f"<html><body>{body}</body></html>") for body in bodies]

    own = site('<p><b class="author">{author}</b> <i>{date}</i></p>', range(100, 104))
    first = learn(map(Example, own, map(record, range(100, 104))))
    other = '<div><time>{date}</time><span class="review-author">{author}</span></div>'
    wrapper = adapt(first, site(other, range(5)))
    assert [wrapper.extract(page) for page in site(other, UNSEEN)] == [[record(n)] for n in UNSEEN]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda pages: adapt("books.json", pages), "wrappers.load"),
        (lambda pages: adapt([], pages), "no wrapper or record"),
        (lambda pages: adapt(source(), []), "no pages"),
        (lambda pages: discover(pages, fields=[]), "fields are names"),
        (lambda pages: discover(pages, fields=[1]), "fields are names"),
        (lambda pages: discover(pages, fields=int), "fields are names"),
        (lambda pages: discover(pages, fields=[f"f{n}" for n in range(101)]), "the limit is 100"),
        (lambda pages: discover(pages, types={"price": "number"}), "give fields too"),
        (lambda pages: discover(["", "plain words"], fields=["price"]), "none of the fields"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message):
    with pytest.raises(LearningError, match=message):
        call(shops.pages(shops.plain, [1]))


def test_the_subjects_are_read_from_a_zipped_package(tmp_path):
    package = Path(wrappers.__file__).parent
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        for file in (one for one in package.rglob("*.*") if one.suffix != ".pyc"):
            egg.write(file, file.relative_to(package.parent))
    code = (
        "import sys; sys.path.insert(0, 'project.egg'); import wrappers.text.subjects as v;"
        "assert '.egg' in v.__file__ and v.concept_of(['Preis']).sorts[0] == 'money'"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
