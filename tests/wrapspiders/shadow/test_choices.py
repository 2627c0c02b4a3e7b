"""A spider's own choices and changes of content, told from selectors that break."""

import ast
import random
from functools import partial

import pytest
from msgspec import structs
from scrapy.http import HtmlResponse

from tests.support.own_spiders import WORDS
from wrappers import Page
from wrapspiders.shadow.advice import report_of
from wrapspiders.shadow.examining import examine
from wrapspiders.shadow.norm import learn_queries, learn_wrapper, measure_norm
from wrapspiders.shadow.pairs import Pair, Sample, snapshot

SPIDER = """
def parse(response):
    for row in response.css("div.product"):
        {step}
        yield {{
            "title": row.css("h2::text").get(),
            "price": {price},
            "brand": {brand},
            "tags": row.css("i.tag::text").getall(){cut},
        }}
"""
PRICE, BRAND = 'row.css("p.price::text").get()', 'row.css("b.brand::text").get()'
BLANKS = {"price": f'None if row.css(".sold") else {PRICE}'}
SKIPS = {"step": 'if row.css(".sold"): continue'}
RAISES = {"price": f"{PRICE}.strip()"}
TESTS = {"brand": 'bool(row.css(".sold"))'}
COMPUTES = {"brand": f'({BRAND} or "")[::-1]'}


def product(number, sold=0, priced=1, branded=0.9, tags=(1, 3), edit=("", ""), edited=1):
    chance = random.Random(number)
    is_sold, has_price, has_brand, is_edited = (
        chance.random() < one for one in (sold, priced, branded, edited)
    )
    parts = [
        f"<h2>{' '.join(chance.sample(WORDS, 3))}</h2>",
        f'<b class="brand">{chance.choice(WORDS)} Works</b>' if has_brand else "",
        f'<p class="price">${chance.uniform(5, 90):.2f}</p>' if has_price else "",
        f'<p class="stock{" sold" if is_sold else ""}">Ask us</p>',
        *(f'<i class="tag">{word.lower()}-ish</i>' for word in chance.sample(WORDS, chance.randint(*tags))),
    ]
    text = f'<div class="product">{"".join(parts)}</div>'
    return text.replace(*edit) if is_edited else text


def sample_of(source, first, rows, content):
    names, sample = {}, Sample()
    exec(source, names)
    for number in range(first, first + (40 if rows == 1 else 8)):
        products = "".join(product(number * rows + row, **content) for row in range(rows))
        url, text = f"http://shop.test/{number}", f"<title>Shop</title><h1>Shop</h1><main>{products}</main>"
        pair = Pair(url, number, [], is_expected=True)
        try:
            pair.items += map(snapshot, names["parse"](HtmlResponse(url, body=text, encoding="utf-8")))
        except AttributeError as error:
            pair.error = f"AttributeError: {error}"
        sample.offer(pair, partial(Page, text, url), is_known=False)
    return sample


def report_on(spider, rows, before, after):
    """The second day has none of the first day's pages."""
    source = SPIDER.format_map({"step": "", "price": PRICE, "brand": BRAND, "cut": ""} | spider)
    constants = {str(node.value) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)}
    sample = sample_of(source, 0, rows, before)
    taught = learn_wrapper(sample, constants)
    norm = measure_norm(sample, taught, constants, is_fruitful=True)
    norm = structs.replace(norm, queries=learn_queries(sample, taught, constants))
    sample = sample_of(source, 100, rows, before | after)
    findings = examine(norm, taught.wrapper, sample.pairs, sample.even)
    return report_of(findings, norm, taught.wrapper) if findings.breaks else []


QUIET = {
    "blanks": (BLANKS, {}, {"sold": 0.4}),
    "replaces": ({"price": f'"$0" if row.css(".sold") else {PRICE}'}, {}, {"sold": 0.3}),
    "passes over more": (SKIPS, {"sold": 0.1}, {"sold": 0.35}),
    "keeps the first three": ({"cut": "[:3]"}, {}, {"tags": (2, 6)}),
    "longer lists": ({}, {"tags": (1, 1)}, {"tags": (1, 5)}),
    "a field grows rare": ({}, {"branded": 1}, {"branded": 0.3}),
    "a computed field grows rare": (COMPUTES, {}, {"branded": 0.3}),
    "always raised": (RAISES, {"priced": 0.9}, {}),
}
RENAMED = {"edit": ('"price"', '"amount"'), "edited": 0.3}
BROKEN = {
    "beside blanks": (BLANKS, {"sold": 0.05}, RENAMED, "price is empty"),
    "all blanked": (BLANKS, {}, {"sold": 1}, "price is empty"),
    "another format": (
        {"price": r'row.css("p.price::text").re_first(r"\$.*")'},
        {},
        {"edit": ("$", "USD "), "edited": 0.3},
        "price",
    ),
    "a text that moves into a child": (
        {"price": 'row.css("p.price").xpath("text()").get()'},
        {},
        {"edit": ('"price">', '"price"><b>'), "edited": 0.3},
        "price is empty",
    ),
    "some rows": (SKIPS, {}, {"edit": ('"product"', '"tile"'), "edited": 0.3}, "the "),
    "a truth value": (TESTS, {"sold": 0.7}, {"edit": (" sold", " gone")}, "brand is always False"),
    "a computed field": (COMPUTES, {}, {"edit": ('"brand"', '"maker"'), "edited": 0.6}, "brand"),
}


@pytest.mark.parametrize("rows", [1, 10])
@pytest.mark.parametrize("case", QUIET)
def test_no_alarm(case, rows):
    spider, before, after = QUIET[case]
    assert report_on(spider, rows, before, after) == []


@pytest.mark.parametrize("rows", [1, 10])
@pytest.mark.parametrize("case", BROKEN)
def test_a_break_is_not_taken_for_a_choice(case, rows):
    spider, before, after, summary = BROKEN[case]
    assert report_on(spider, rows, before, after)[0].startswith(summary)


def test_new_content_may_bring_more_of_the_pages_on_which_a_callback_always_raised():
    assert report_on(RAISES, 1, {"priced": 0.93}, {"priced": 0.5}) == []


def test_a_callback_that_always_raised_a_little_is_advised_of_the_one_selector_that_broke():
    report = report_on(RAISES, 1, {"priced": 0.95}, {**RENAMED, "edited": 0.15})
    assert [line.partition(":")[0] for line in report if line.startswith('  "')] == ['  "price"']
