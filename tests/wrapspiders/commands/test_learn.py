import shlex

import pytest

import wrappers
from tests.support import bookshop
from tests.support.bookshop import book
from tests.support.running import read_jsonl
from tests.support.site import Reply


@pytest.fixture
def shop(site):
    site.pages.update(bookshop.pages(30))
    return site


def labels(number):
    values = book(number)
    return [
        f"title={values['title']}",
        f"price={values['price']}",
        *(f"tags={tag}" for tag in values["tags"]),
    ]


def test_from_one_url_to_a_crawl_by_the_command_that_it_prints(scrapy, shop, tmp_path):
    run = scrapy.wrap("learn", shop.url("/book/1"), *labels(1), "-o", "books.json")
    assert (run.code, run.err) == (0, "")
    assert "1 labelled page and 20 unlabelled" in run.out
    assert sum(book(number)["price"] in run.out for number in range(2, 30)) >= 5
    _, *words = shlex.split(next(line for line in run.out.splitlines() if "scrapy wrap crawl" in line))
    assert scrapy(*words, "-s", "DOWNLOAD_DELAY=0").code == 0
    assert {item["title"] for item in read_jsonl(tmp_path / "books.jsonl")} == {
        book(n)["title"] for n in range(30)
    }


def test_it_names_the_page_to_label_next(scrapy, shop):
    shop.pages["/book/4"] = bookshop.detail_page({**book(4), "price": "Ask us for a quotation"})
    others = [f"--unlabelled={shop.url(f'/book/{number}')}" for number in range(2, 12)]
    run = scrapy.wrap("learn", shop.url("/book/1"), *labels(1), *others)
    assert f"Label this page next: {shop.url('/book/4')}" in run.out


def test_two_records_on_the_command_line_teach_a_list(scrapy, shop, tmp_path):
    first, second = (f"name={book(number)['title']}" for number in (0, 1))
    scrapy.wrap("learn", shop.url(), first, "stock=20 left", second, "stock=21 left", "-o", "rows.json")
    assert wrappers.load(tmp_path / "rows.json").extract(shop.pages["/list/2"]) == [
        {"name": book(number)["title"], "stock": f"{number + 20} left"} for number in range(4, 8)
    ]


def test_saved_pages_with_one_mistyped_label(wrap, tmp_path):
    (tmp_path / "saved").mkdir()
    for path, page in bookshop.pages(8).items():
        (tmp_path / "saved" / f"{path.replace('/', '_')}.html").write_text(page)
    rows = [f"_book_{n}.html;{book(n)['title']};{book(n)['price']}" for n in (0, 1, 3)]
    (tmp_path / "saved/examples.csv").write_text("\n".join(["Page;Title;Price", *rows]) + "9")
    run = wrap("learn", "saved/examples.csv", "-o", "books.json")
    assert "3 labelled pages and 5 unlabelled" in run.out
    assert "saved/_book_3.html: price:" in run.err
    assert wrappers.load(tmp_path / "books.json").extract(bookshop.pages()["/book/9"]) == [
        {"title": book(9)["title"], "price": book(9)["price"]}
    ]


def test_it_fetches_as_the_projects_spider_would(scrapy, shop, tmp_path):
    page = shop.pages["/book/1"]
    shop.pages["/book/1"] = lambda visit: page if visit.headers["X-Key"] == "1" else Reply(status=403)
    spider = """
import scrapy
class Books(scrapy.Spider):
    name = "books"
    start_urls = ["file:///never"]
    custom_settings = {"DEFAULT_REQUEST_HEADERS": {"X-Key": "1"}, "FEEDS": {"feed.json": {"format": "json"}}}
"""
    scrapy.project('USER_AGENT = "host-bot"\nADDONS = {"wrapspiders.Addon": 500}', books=spider)
    words = ("learn", shop.url("/book/1"), *labels(1), "--gather", "2")
    assert "HTTP status 403" in scrapy.wrap(*words).error
    run = scrapy.wrap(*words, "--spider", "books", "-o", "books.json")
    assert (run.code, run.err) == (0, "")
    assert {visit.headers["User-Agent"] for visit in shop.visits} == {"host-bot"}
    assert not (tmp_path / "feed.json").exists()


def test_no_file_is_overwritten_unasked(wrap, tmp_path):
    (tmp_path / "a.html").write_text(bookshop.pages()["/book/1"])
    (tmp_path / "books.json").write_text("mine")
    assert "exists" in wrap("learn", "a.html", *labels(1), "-o", "books.json").error
    assert (tmp_path / "books.json").read_text() == "mine"
    wrap("learn", "a.html", *labels(1), "-O", "books.json")
    assert wrappers.load(tmp_path / "books.json").field_names == ["title", "price", "tags"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a.html", "title=Salt Ambre 1"], "Salt Amber 1"),
        (["a.html", "title=Salt", "Amber"], "quote a value that has spaces"),
        (["a.html", "price="], "price= has no value"),
        (["a.html"], "has no values"),
        (["examples.csv"], "cannot read examples.csv"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(wrap, tmp_path, words, cause):
    (tmp_path / "a.html").write_text(bookshop.pages()["/book/1"])
    assert cause in wrap("learn", *words, "-o", "books.json").error
    assert not (tmp_path / "books.json").exists()


def test_labels_of_one_page_in_two_places_do_not_replace_each_other(wrap, tmp_path):
    (tmp_path / "1.html").write_text(bookshop.detail_page(book(1)))
    (tmp_path / "examples.csv").write_text(f"page,price\n1.html,{book(1)['price']}\n")
    assert "1.html is labelled differently" in wrap("learn", "examples.csv", "1.html", labels(1)[0]).error


def test_an_address_without_its_scheme_is_not_just_a_missing_file(wrap):
    assert "a URL starts with https://" in wrap("learn", "shop.example/book/1", "title=Dune").error


def test_its_last_words_name_the_field_of_a_label_that_was_set_aside(scrapy, shop):
    second = [f"title={book(2)['title']}", "price=£123,456"]
    run = scrapy.wrap("learn", shop.url("/book/1"), *labels(1), shop.url("/book/2"), *second)
    assert "does not give back 1 label of price" in run.out.strip().splitlines()[-1]
