"""What is proved of the values on changed pages, and so may be filled in."""

import asyncio
from types import SimpleNamespace

import pytest
from msgspec import structs

from tests.support.own_spiders import book
from wrappers import Page
from wrapspiders.shadow.captions import captioned_fields
from wrapspiders.shadow.filling import Filler
from wrapspiders.shadow.norm import learn_wrapper, measure_norm
from wrapspiders.shadow.pairs import Pair, Sample
from wrapspiders.shadow.source import SpiderCode
from wrapspiders.shadow.witness import call_witness


def pair_of(number, text, *items):
    url = f"http://shop.test/{number}"
    return Pair(url, number, list(items), is_expected=True, page=Page(f"<title>Shop</title>{text}", url))


def learned(pairs):
    sample = Sample()
    for pair in pairs:
        sample.offer(pair, lambda: None, is_known=False)
    taught = learn_wrapper(sample, ())
    norm = measure_norm(sample, taught, (), is_fruitful=True)
    return structs.replace(norm, captioned=captioned_fields(taught.wrapper, sample.pairs)), taught.wrapper


def filled(before, after):
    """The items that come out when all pages are answered at once."""
    crawler = SimpleNamespace(engine=SimpleNamespace(downloader=SimpleNamespace(active=())))
    filler = Filler(crawler, *learned(before), Sample(), dict, SpiderCode("", frozenset()))

    async def crawl():
        return await asyncio.gather(*(filler.fill(pair, list(map(dict, pair.items))) for pair in after))

    return asyncio.run(crawl())


def offer(number, price_tag='span id="price"', postage=0.0, has_price=True):
    title, price = book(number)["title"], book(number)["price"]
    amounts = (
        f'<{price_tag}>${price:.2f}</{price_tag.split()[0]}><p><span id="sum">${price + postage:.2f}</span>'
    )
    item = {"title": title, "price": price if has_price and price_tag == 'span id="price"' else None}
    return pair_of(number, f"<h1>{title}</h1><div>{amounts if has_price else ''}</div>", item)


@pytest.mark.parametrize("tag", ['span id="cost"', 'b class="x"'], ids=["renamed", "rebuilt"])
def test_a_total_is_not_filled_in_for_a_price(tag):
    before = [offer(n, postage=4.0 * (n > 13)) for n in range(18)]
    items = filled(before, [offer(n, tag, postage=4.0 * (n > 13)) for n in range(18)])
    allowed = [{book(n)["price"]} | (set() if "cost" in tag else {None}) for n in range(18)]
    assert all(item["price"] in own for [item], own in zip(items, allowed, strict=True))


def test_an_optional_field_that_spider_and_wrapper_lose_alike_is_filled_from_the_first_page():
    def day(name):
        for n in range(12):
            title, series = book(n)["title"], book(n)["series"]
            text = f"<h1>{title}</h1>" + (f'<p class="{name}">{series}</p>' if series else "")
            yield pair_of(n, text, {"title": title, "series": series if name == "series" else None})

    items = filled(list(day("series")), list(day("cycle")))
    assert [item["series"] for [item] in items] == [book(n)["series"] for n in range(12)]


def test_items_are_added_when_only_the_elements_around_the_record_have_changed():
    def day(frame):
        for n in range(8):
            item = {"title": book(n)["title"], "code": book(n)["code"]}
            text = "<h1>{title}</h1><p class=code>{code}</p>".format_map(item)
            text = f'<div id="{frame}"><div class="{frame}-box">{text}</div></div>'
            yield pair_of(n, text, *[item][: frame == "product"])

    before = list(day("product"))
    assert filled(before, list(day("article"))) == [pair.items for pair in before]


def test_a_scrap_of_a_record_is_not_added():
    def page(number, is_broken):
        names = ("title", "code", "series") if number % 9 else ("title",)
        item = {name: book(3 * number)[name] for name in names}
        text = "".join(f'<p class="{name}">{value}</p>' for name, value in item.items())
        return pair_of(number, text, *[item][is_broken:])

    before = [page(n, False) for n in range(18)]
    added = filled(before, [page(n, True) for n in range(18)])
    assert added == [pair.items if n % 9 else [] for n, pair in enumerate(before)]


def test_a_list_that_runs_on_past_a_heading_is_not_filled():
    def page(number, is_broken, more=""):
        title, tags = book(number)["title"], book(number)["tags"]
        listed = "".join(f'<i class="tag">{tag}</i>' for tag in tags)
        item = {"title": title, "tags": None if is_broken else tags}
        return pair_of(number, f"<h1>{title}</h1><div><h2>Subjects</h2>{listed}{more}</div>", item)

    after = [page(n, True) for n in range(8)] + [page(8, True, '<h2>Not</h2><i class="tag">iron-ish</i>')]
    items = filled([page(n, False) for n in range(8)], after)
    assert [item["tags"] for [item] in items] == [book(n)["tags"] for n in range(8)] + [None]


def test_the_items_that_have_left_a_list_do_not_refute_its_new_rules():
    def day(first, name):
        for n in range(3):
            books = [book(first + 8 * n + k) for k in range(8)]
            rows = "".join(
                f'<li class="{name}"><b>{one["title"]}</b><i>{one["code"]}</i></li>' for one in books
            )
            items = [{"title": one["title"], "code": one["code"]} for one in books if name == "book"]
            yield pair_of(
                n, f"<ul><li><b>Home</b></li></ul><ul>{rows}</ul>".replace("b>", f"{name}-b>"), *items
            )

    witness = call_witness(*learned(day(0, "book")), list(day(100, "tile")))
    assert witness.is_repaired and witness.proven == {"title", "code"}
