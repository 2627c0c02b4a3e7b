import json

import pytest

from tests.support.changing_shop import MAINTENANCE, OLD, Shop, book
from wrapspiders.commands.support.comparing import Comparison, Difference


@pytest.fixture
def shop(site, tmp_path):
    shop = Shop(site)
    shop.learn().save(tmp_path / "books.json")
    return shop


def test_new_prices_pass_and_a_block_is_named(scrapy, shop):
    shop.design = lambda number: OLD.page(book(number) | {"price": f"${number + 1}.99"})
    run = scrapy.wrap("check", "books.json")
    assert run.code == 0
    assert run.out.startswith("books works")
    shop.design = lambda _: MAINTENANCE
    run = scrapy.wrap("check", "books.json")
    assert run.code == 1
    assert "maintenance pages" in run.out


def test_swapped_values_are_told_with_field_and_page(scrapy, shop, tmp_path):
    (tmp_path / "pages").mkdir()
    for number in range(30, 40):
        values = book(number)
        swapped = values | {"price": values["weight"], "weight": values["price"]}
        (tmp_path / "pages" / f"{number}.html").write_text(OLD.page(swapped))
    run = scrapy.wrap("check", "books.json", "pages", "--json")
    [result] = run.records
    assert (run.code, result["ok"]) == (1, False)
    assert {change["field"] for change in result["changes"]} == {"price", "weight"}
    assert all(change["url"].startswith("pages/3") for change in result["changes"])
    assert shop.site.paths == []


def test_against_an_old_spiders_typed_output(scrapy, shop, tmp_path):
    old = [
        book(n) | {"url": shop.url(n), "price": float(book(n)["price"][1:]), "seen": 1} for n in range(30, 36)
    ]
    old[2]["author"] = "Someone Else"
    (tmp_path / "old.jsonl").write_text("".join(json.dumps(item) + "\n" for item in old))
    assert scrapy.wrap("check", "books.json", "--against", "old.jsonl", "--limit", "2").code == 0
    run = scrapy.wrap("check", "books.json", "--against", "old.jsonl", "--json")
    difference = {"page": shop.url(32), "field": "author", "old": "Someone Else", "new": book(32)["author"]}
    assert (run.code, run.records[0]["differences"]) == (1, [difference])
    assert "only one side has them: seen" in run.err


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        (1299.0, "$1,299.00", True),
        ("32.25", "$32.25", True),
        (1299.0, "$1,298.00", False),
        ("2024-05-03", "3 May 2024", True),
        (["  Dune\n"], "Dune", True),
        ("sf,long", ["sf", "long"], True),
        ("sf", ["sf"], True),
        (["sf"], ["sf", "long"], False),
        ("/book/1", "http://shop.example/book/1", True),
        ([{"price": 9, "extra": 1}], [{"price": "$9"}], True),
        ("", None, True),
        (None, "Dune", False),
        ("Dune", "Dune Messiah", False),
        ("Dune", "DUNE", True),
    ],
)
def test_which_values_count_as_the_same(old, new, is_same):
    comparison = Comparison(["value"])
    comparison.add("http://shop.example/", {"value": old}, [{"value": new} if new else {}])
    assert (not comparison.differences) == is_same


def test_records_are_paired_whatever_their_order():
    comparison = Comparison(["title", "price"])
    old = [{"title": "Emma", "price": 4}, {"title": "Dune", "price": 9}, {"title": "Gone"}]
    comparison.add("page", old, [{"title": "Dune", "price": "$9"}, {"title": "Emma", "price": "$5"}])
    assert comparison.differences == [
        Difference("page", "price", 4, "$5"),
        Difference("page", "title", "Gone", None),
    ]
