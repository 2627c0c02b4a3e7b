import pytest

from tests.support.bookshop import book, detail_page, open_shop


@pytest.fixture
def shop(site, tmp_path):
    return open_shop(site, tmp_path)


def test_urls_files_and_folders_in_order_and_past_a_failure(scrapy, shop, tmp_path):
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/b.html").write_bytes(shop.pages["/book/3"].encode("utf-16"))
    (tmp_path / "saved/cover.png").write_bytes(b"\x89PNG")
    secret = shop.url("/dead").replace("//", "//me:secret@")
    run = scrapy.wrap("extract", "books.json", shop.url("/book/2"), secret, "saved", shop.url("/book/1"))
    assert run.records == [book(2), book(3), book(1)]
    assert run.error == f"error: cannot fetch {shop.url('/dead')}: HTTP status 404"


def test_a_large_folder_keeps_its_order_and_its_failures(scrapy, shop, tmp_path):
    (tmp_path / "saved").mkdir()
    books = [{**book(1), "title": f"Salt {number}"} for number in range(1300)]
    for number, values in enumerate(books):
        (tmp_path / f"saved/{number:04}.html").write_text(detail_page(values), encoding="utf-8")
    run = scrapy.wrap("extract", "books.json", "saved", "gone.html", "--with-page")
    assert run.records == [{**values, "page": f"saved/{n:04}.html"} for n, values in enumerate(books)]
    assert run.error == "error: cannot read gone.html: No such file or directory"


def test_a_page_of_another_kind_is_an_error(wrap, shop, tmp_path):
    (tmp_path / "list.html").write_text(shop.pages["/"])
    assert "no record on 1 page" in wrap("extract", "books.json", "list.html").error


def test_scraped_text_cannot_steer_the_terminal(wrap, shop, tmp_path):
    values = {**book(1), "title": "Salt \x1b[2J\x9b1m [red]é"}
    (tmp_path / "a.html").write_text(detail_page(values), encoding="utf-8")
    run = wrap("extract", "books.json", "a.html", "--with-page")
    assert run.records == [{**values, "page": "a.html"}]
    assert run.out.strip().isprintable()


def test_show_reads_a_wrapper_from_a_package(scrapy, shop, tmp_path):
    (tmp_path / "books.json").rename(scrapy.project() / "books.json")
    run = scrapy.wrap("show", "host:books.json")
    assert all(word in run.out for word in ("title", "price", "127.0.0.1/book/*"))


def test_show_checks_selectors_on_the_known_pages(scrapy, shop):
    run = scrapy.wrap("show", "books.json", "--css")
    assert '"title": response.css("h1::text").get(),' in run.out
    assert run.code == 0 and "Checked with parsel on " in run.err


def test_show_checks_selectors_only_on_pages_that_fit(wrap, shop, tmp_path):
    (tmp_path / "list.html").write_text(shop.pages["/"])
    (tmp_path / "book.html").write_text(shop.pages["/book/3"])
    run = wrap("show", "books.json", "--xpath", "list.html", "book.html")
    assert 'response.xpath("//h1/text()").get()' in run.out and "on 1 page." in run.err
    assert "no selector can be checked" in wrap("show", "books.json", "--css", "list.html").error
    assert "--css or --xpath" in wrap("show", "books.json", "book.html").error


def test_a_broken_wrapper_file_gets_one_line(wrap, tmp_path):
    (tmp_path / "books.json").write_text('{"format": 1,')
    assert "books.json" in wrap("show", "books.json").error
