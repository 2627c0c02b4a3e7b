"""The verdict on a spider's items, without a crawl."""

import re
from dataclasses import replace
from functools import cache

import pytest
from scrapy.http import HtmlResponse

import wrappers
from tests.support.own_spiders import BOOKS, NEW, OLD, book, book_page
from wrappers import Page
from wrapspiders.shadow.advice import report_of
from wrapspiders.shadow.examining import examine
from wrapspiders.shadow.forms import Taught
from wrapspiders.shadow.norm import learn_wrapper, measure_norm
from wrapspiders.shadow.pairs import Pair, Sample, snapshot

CONSTANTS = {"Corner Books"}


def sample_of(pages, edit=lambda item: item):
    names, sample = {}, Sample()
    exec(BOOKS, names)
    for number, text in pages.items():
        url = f"http://shop.test/{'book' if number < 1000 else 'blog'}/{number}"
        pair = Pair(url, number * 7919 % 1009, [], is_expected=True)
        try:
            items = names["Books"]().parse_book(
                HtmlResponse(url, body=text, encoding="utf-8"), f"list/{number // 6}"
            )
            pair.items = [snapshot(item) for item in map(edit, items) if item]
        except TypeError as error:
            pair.error = f"TypeError: {error}"
        sample.offer(pair, lambda: Page(text, url), is_known=False)  # noqa: B023
    return sample


@cache
def first_day():
    sample = sample_of({n: book_page(n) for n in range(30)})
    taught = learn_wrapper(sample, CONSTANTS)
    return measure_norm(sample, taught, CONSTANTS, is_fruitful=True), taught.wrapper


def findings_on(pages, **options):
    sample = sample_of(pages, **options)
    return examine(*first_day(), sample.pairs, sample.even)


def report_on(pages):
    return report_of(findings_on(pages), *first_day())


def later(design=OLD, change=lambda text: text, share=1):
    return {
        n: change(book_page(n, design, day=1)) if n % share == 0 else book_page(n, day=1)
        for n in range(10, 70)
    }


@pytest.mark.parametrize(
    ("pages", "summary", "selector"),
    [
        (later(NEW), "price is empty", '"price": response.css("p.amount::text").get(),'),
        (later(NEW, share=12), "price is empty", '"price": response.css('),
        (
            later(replace(OLD, heading="h3")),
            "title is empty",
            '"title": response.css("main h3::text").get(),',
        ),
        (later(replace(OLD, has_weight=True)), "code holds a wrong value", 'th:contains("Code") + td::text'),
        (later(replace(OLD, splits_tags=True)), "tags is cut short", '"tags": response.css('),
        (later(change=lambda text: text.replace('"series"', '"cycle"')), "series is empty", "p.cycle::text"),
        (
            later(change=lambda text: text.replace("time>", "b>")),
            "the callback raises TypeError",
            '"published"',
        ),
    ],
    ids=["class", "a few pages", "tag", "neighbour", "short list", "optional field", "raises"],
)
def test_a_break_is_named_with_its_selector(pages, summary, selector):
    report = report_on(pages)
    assert report[0].startswith(summary) and any(selector in line for line in report), report


def test_a_field_that_the_site_has_dropped_is_a_break_with_no_selector():
    report = report_on(later(replace(OLD, shows_price=False)))
    assert report[0].startswith("price: expected a value") and not any('"price":' in line for line in report)


def test_a_former_price_is_not_advised():
    sale = r'<p class="old"><s>\1</s></p><p class="amount">$1.25</p>'
    pages = {n: re.sub(r'<p class="price">(.*?)</p>', sale, book_page(n)) for n in range(30)}
    report = "\n".join(report_on(pages))
    assert report.startswith("price") and "p.old" not in report and f"has {book(9)['price']}" not in report


def test_joined_lists_and_markup_are_covered():
    def edit(item):
        return {"tags": ", ".join(item["tags"]), "title": f"<h1>{item['title']}</h1>"}

    sample = sample_of({n: book_page(n) for n in range(12)}, edit)
    taught = learn_wrapper(sample, ())
    assert taught.forms["tags"].as_spiders(["a", "b"]) == "a, b" and not taught.forms["title"].cast
    norm = measure_norm(sample, taught, (), is_fruitful=True)
    sample = sample_of(later(replace(OLD, splits_tags=True)), edit)
    [broken] = examine(norm, taught.wrapper, sample.pairs, sample.even).breaks
    assert broken.summary.startswith("tags is cut short")


@pytest.mark.parametrize("digits", ["0123456789", "0357"])
def test_a_field_that_is_on_no_page_is_held_to_its_profile(digits):
    def edit(item):
        return {**item, "shelf": ""} if item["code"][-1] in digits else item

    [broken] = findings_on(later(), edit=edit).breaks
    assert broken.field == "shelf"


def test_without_a_wrapper_the_last_runs_values_show_a_break_on_a_few_pages():
    norm = measure_norm(sample_of({n: book_page(n) for n in range(30)}), None, CONSTANTS, is_fruitful=True)
    sample = sample_of(later(change=lambda text: text.replace('"series"', '"cycle"'), share=2))
    report = report_of(examine(norm, None, sample.pairs, sample.even), norm, None)
    assert report[0].startswith("series is empty on 3 of")
    assert "the spider gave None, the page has 'The " in report[1]
    assert report[-1].startswith('  "series": response.css(')


@pytest.mark.parametrize(
    "pages",
    [
        later(),
        {n: book_page(n) for n in range(100, 160)},
        {n: book_page(n) for n in range(100, 160) if n % 3},
        later(replace(OLD, shows_price=False), share=15),
        later(change=lambda text: text.replace("main>", "article>").replace("nav>", "header>")),
        later(change=lambda _: "<title>Page not found</title><h1>Page not found</h1>", share=8),
    ],
    ids=["new prices", "new books", "no series", "some without a price", "harmless redesign", "some gone"],
)
def test_no_alarm(pages):
    assert findings_on(pages).breaks == []


def test_a_spider_may_pass_over_some_pages_or_have_another_constant():
    def edit(item):
        return None if item["code"].endswith("0") else {**item, "shop": "7"}

    assert findings_on(later(), edit=edit).breaks == []


@pytest.mark.parametrize(
    ("first", "is_break"), [(1000, False), (100, True)], ids=["elsewhere", "among books"]
)
def test_the_callback_may_raise_on_pages_of_another_kind(first, is_break):
    posts = {first + n: f"<nav>Corner Books</nav><h2>News {n}</h2><p>We have moved.</p>" for n in range(9)}
    assert bool(findings_on({n: book_page(n) for n in range(15)} | posts).breaks) == is_break


def test_pages_that_never_fitted_call_for_no_repair(monkeypatch):
    def day(numbers):
        return sample_of({n: book_page(n) if n % 5 else "<time>May 1, 2020</time>" for n in numbers})

    wrapper = first_day()[1]
    norm = measure_norm(day(range(30)), Taught(wrapper, first_day()[0].forms), CONSTANTS, is_fruitful=True)
    monkeypatch.setattr(wrappers, "repair", None)
    sample = day(range(15, 45))
    findings = examine(norm, wrapper, sample.pairs, sample.even)
    assert findings.witness.is_intact and not findings.breaks


def test_a_row_that_a_table_gains_is_no_break():
    def edit(more):
        return lambda item: {"title": item["title"], "facts": {"Code": item["code"], **more}}

    sample = sample_of({n: book_page(n) for n in range(12)}, edit({}))
    taught = learn_wrapper(sample, ())
    assert not taught.forms["facts"].cast  # its keys are not the code's, so it is never filled in
    norm = measure_norm(sample, taught, (), is_fruitful=True)
    sample = sample_of({n: book_page(n) for n in range(12)}, edit({"Binding": "Cloth"}))
    assert examine(norm, taught.wrapper, sample.pairs, sample.even).breaks == []


def test_a_fault_in_the_advice_leaves_the_alarm(monkeypatch):
    monkeypatch.setattr("wrapspiders.shadow.advice.selectors", None)
    assert report_on(later(replace(OLD, has_weight=True)))[0].startswith("code holds a wrong value")


def test_block_pages_are_named():
    assert findings_on(later(change=lambda _: "<title>Access denied</title>")).obstacle == "block"


def test_the_sample_is_bounded_and_keeps_what_is_rare():
    sample = Sample()
    for number in range(3000):
        item = {"name": "x", "rare": "y" if number == 2345 else None}
        sample.offer(Pair("", number, [item]), lambda: Page("x" * 300_000), is_known=False)
    assert sum(len(pair.page.text) for pair in sample.pairs) <= 5_000_000
    assert [pair.rank for pair in sample.pairs] == [*range(len(sample.pairs) - 1), 2345]


def test_a_wrapper_of_too_few_items_cannot_call_a_value_wrong():
    sample = sample_of({n: book_page(n) for n in (1, 2)})
    taught = learn_wrapper(sample, CONSTANTS)
    norm = measure_norm(sample, taught, CONSTANTS, is_fruitful=True)
    sample = sample_of({4: book_page(4)}, edit=lambda item: {**item, "code": "BK-7999"})
    assert examine(norm, taught.wrapper, sample.pairs, sample.even).breaks == []


@pytest.mark.parametrize(("share", "is_break"), [(3, False), (1, True)])
def test_some_pages_may_no_longer_have_their_item(share, is_break):
    sample = sample_of({n: book_page(n) for n in range(30)})
    for pair in sample.pairs[::share]:
        pair.items, pair.page = [], Page("<nav>Corner Books</nav><p>We no longer sell it.</p>", pair.url)
    assert bool(examine(*first_day(), sample.pairs, sample.even).breaks) == is_break
