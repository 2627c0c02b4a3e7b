"""Each site here is made from known records, so the wrapper is checked on pages that it never saw."""

import json
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wrappers
from tests.support import bookshop
from wrappers import LearningError, Page, discover

WORDS = [*bookshop.WORDS, "Copper", "Velvet", "Meadow", "Lantern", "Ferry", "Atlas", "Kiln"]


def words(number, count=3):
    return " ".join(Random(number).sample(WORDS, count)).capitalize()


def book(number):
    return {
        "title": words(number),
        "author": words(number + 500, 2).title(),
        "price": f"${number % 90 + 3}.{number * 7 % 90 + 10}",
    }


def framed(main, number):
    teasers = "".join(
        f'<li><a href="/book/{n}">{words(n)}</a></li>' for n in range(number + 900, number + 903)
    )
    return Page(
        '<html><body><nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
        f'<div class="advert"><a href="/go/{number}">Win a {words(number + 700)}</a></div>'
        f"<main>{main}</main><div><h3>You may also like</h3><ul>{teasers}</ul></div>"
        "<footer>All rights reserved</footer></body></html>",
        f"https://shop.example/page/{number}",
    )


def numbers_on(page):
    return range(page * 20, page * 20 + 5 + page % 4)


def list_site(row, around="{}", count=6):
    return [framed(around.format("".join(map(row, numbers_on(page)))), page) for page in range(count)]


def detail(number):
    values = book(number) | {
        "isbn": f"978{number * 7919:010}",
        "binding": ["Paper", "Cloth", "Board"][number % 3],
    }
    values["tags"] = Random(number).sample(WORDS, 1 + number % 4)
    return values | ({"series": words(number + 300, 2)} if number % 2 else {})


def detail_page(number):
    values = detail(number)
    rows = [("ISBN", values["isbn"]), ("Series", values.get("series")), ("Binding", values["binding"])]
    table = "".join(f"<tr><th>{caption}</th><td>{value}</td></tr>" for caption, value in rows if value)
    tags = "".join(f"<li>{tag}</li>" for tag in values["tags"])
    return framed(
        f'<h1>{values["title"]}</h1><p>by <span itemprop="author">{values["author"]}</span></p>'
        f'<div class="price">{values["price"]}</div><table>{table}</table><ul class="tags">{tags}</ul>',
        number,
    )


@pytest.fixture(scope="module")
def books():
    return discover(map(detail_page, range(8)))


def test_detail_pages_give_named_optional_and_repeated_fields_and_no_navigation(books):
    for number in range(20, 28):
        assert books.extract(detail_page(number)) == [detail(number)]


def test_the_result_is_an_ordinary_wrapper(books):
    loaded = wrappers.loads(books.dumps())
    assert loaded == books
    assert loaded.claims("https://shop.example/page/77")
    assert wrappers.verify(loaded, map(detail_page, range(20, 30))).ok
    assert loaded.extract(framed("<h2>No such book</h2>", 3)) == []


def test_the_order_of_the_pages_copies_and_a_stray_page_change_nothing(books):
    stray = Page("<html><center><b>Not found</b></center><hr><address>httpd</address></html>")
    again = discover([*map(detail_page, range(7, -1, -1)), detail_page(2), stray])
    assert again.extract(detail_page(31)) == books.extract(detail_page(31))


LISTS = {
    "cards": (
        '<div class="card"><h3 class="title">{title}</h3><span class="author">{author}</span>'
        '<span class="price">{price}</span><button>Add to basket</button></div>',
        '<div class="results">{}</div>',
    ),
    "a table with headers": (
        "<tr><td>{title}</td><td>{author}</td><td>{price}</td></tr>",
        "<table><tr><th>Title</th><th>Author</th><th>Price</th></tr>{}</table>",
    ),
    "unclosed terms and definitions": (
        "<dt><font size=2>Title: {title}<dd>Author: {author}<br>Price: {price}\n",
        "<dl>{}</dl>",
    ),
    "two rows a record": (
        '<tr><td colspan=2><b class="title">{title}</b></td></tr>'
        '<tr><td class="author">{author}</td><td>{price}</td></tr>',
        "<table>{}</table>",
    ),
    "lines without an element of their own": (
        '<b class="title">{title}</b> by <i class="author">{author}</i> ({price})<br>\n',
        "<h2>Results</h2>{}<hr>",
    ),
    "preformatted lines": ("  title: {title}\n author: {author}\n  price: {price}\n---\n", "<pre>\n{}</pre>"),
    "a grid of generated classes": (
        '<li class="css-1x9f2"><p class="Card_title__8fk2Q">{title}</p>'
        '<p class="Card_author__p01Zx">{author}</p><p class="Card_price__77abc">{price}</p></li>',
        "<ul>{}</ul>",
    ),
}


@pytest.mark.parametrize("pages", [1, 5], ids=["one page", "five pages"])
@pytest.mark.parametrize("design", LISTS)
def test_lists(design, pages):
    row, around = LISTS[design]
    site = list_site(lambda number: row.format(**book(number)), around, 8)
    found = discover(site[1 : 1 + pages]).extract(site[7])
    names = {"card_title": "title", "card_author": "author", "card_price": "price"}
    assert [{names.get(key, key): value for key, value in record.items()} for record in found] == [
        book(number) for number in numbers_on(7)
    ]


def test_links_come_out_absolute_and_adverts_between_records_are_left_out():
    def row(number):
        advert = f'<li class="hit sponsored"><a href="/go/{number}">Buy {words(number + 9)}</a></li>'
        return f'<li class="hit"><a href="/book/{number}">{words(number)}</a></li>' + advert * (
            number % 5 == 1
        )

    site = list_site(row, "<ol>{}</ol>")
    found = discover(site[:5]).extract(site[5])
    assert [list(record.values()) for record in found] == [
        [f"https://shop.example/book/{number}", words(number)] for number in numbers_on(5)
    ]


def test_a_list_within_each_record():
    def record(number):
        editions = [
            {"format": WORDS[(number + n) % 9], "price": book(number + n)["price"]}
            for n in range(1 + number % 3)
        ]
        return {"title": words(number), "editions": editions}

    def row(number):
        item = '<li><span class="format">{format}</span> <b class="price">{price}</b></li>'
        editions = "".join(item.format(**edition) for edition in record(number)["editions"])
        return f'<section><h2>{words(number)}</h2><ul class="editions">{editions}</ul></section>'

    site = list_site(row)
    assert discover(site[:5]).extract(site[5]) == list(map(record, numbers_on(5)))


def test_a_highlighted_word_does_not_split_its_sentence():
    def sentence(number, word="tea"):
        return f"{words(number, 2 + number % 3)} {word} {words(number + 1, 4).lower()}"

    site = list_site(
        lambda n: f'<div><h3>{words(n + 50)}</h3><p class="summary">{sentence(n, "<b>tea</b>")}</p></div>'
    )
    found = discover(site[:5]).extract(site[5])
    assert [record["summary"] for record in found] == list(map(sentence, numbers_on(5)))


def test_values_that_share_one_text_are_also_given_apart():
    site = list_site(
        lambda n: f"<li><b>{words(n)}</b> {n + 100} pages, weight {n * 3 + 1} g</li>", "<ul>{}</ul>"
    )
    record = discover(site[:5]).extract(site[5])[0]
    assert {"200 pages, weight 301 g", "200", "301"} <= set(record.values())


def test_lines_of_bare_text():
    site = list_site(lambda number: f"{words(number)}<br>\n", "<h2>Titles</h2>{}")
    assert discover(site[:5]).extract(site[5]) == [{"text": words(number)} for number in numbers_on(5)]


def test_a_description_of_several_paragraphs_is_one_value():
    def paragraphs(number):
        return [f"{words(number * 9 + n, 12)}." for n in range(1 + number % 4)]

    def page(number):
        text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(number))
        return framed(f'<h1>{words(number)}</h1><div class="description">{text}</div>', number)

    assert discover(map(page, range(8))).extract(page(11)) == [
        {"title": words(11), "description": " ".join(paragraphs(11))}
    ]


def test_json():
    def page(number):
        hits = [{"bookTitle": words(n), "stock": {"count": n + 1}} for n in numbers_on(number)]
        return json.dumps({"page": number, "hits": hits})

    assert discover([page(1), page(2)]).extract(page(3)) == [
        {"book_title": words(n), "stock_count": n + 1} for n in numbers_on(3)
    ]


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ([], "no pages"),
        (["<html><body><p>Hello</p></body></html>"], "no list"),
        (["<p>Hello</p><!-- 1 -->", "<p>Hello</p><!-- 2 -->"], "no data"),
        ([Page("Just words", plain=True)], "without markup"),
        ([""], "without markup"),
        (['{"a": '], "not JSON"),
    ],
)
def test_pages_without_data_are_refused(pages, cause):
    with pytest.raises(LearningError, match=cause):
        discover(pages)


TAGS = ("div", "p", "li", "ul", "td", "tr", "table", "b", "a", "h1", "dt", "dd", "pre")
PIECES = [
    *(f"<{close}{name}>" for close in ("", "/") for name in TAGS),
    *('<a href="/x">', '<a href="/y">', '<p class="price">', "<br>", "<img src=i.png>", "<!-- note -->"),
    *("Price:", ":", "$", "12", "(a)", "&nbsp;", " - ", "Salt and iron", "価格：", "&amp;", "<"),
]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "{}", "{}", "{}"]), max_size=14).map("".join), st.integers(1, 4))
def test_any_markup_gives_a_wrapper_that_works_or_a_refusal(row, count):
    pages = ["".join(row.replace("{}", words(n)) for n in numbers_on(page)) for page in range(count)]
    with suppress(LearningError):
        wrapper = discover(pages)
        assert any(map(wrappers.loads(wrapper.dumps()).extract, pages))


def test_one_list_in_several_orders_is_still_a_list():
    row, around = LISTS["cards"]
    pages = [
        around.format("".join(row.format(**book(n)) for n in order)) for order in (range(6), range(5, -1, -1))
    ]
    assert discover(pages).extract(pages[0]) == list(map(book, range(6)))
