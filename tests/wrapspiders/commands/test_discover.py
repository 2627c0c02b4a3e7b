"""The commands discover and edit, and the examples in docs/discovery.md."""

import shlex

import wrappers
from tests.support import bookshop
from tests.support.manual import examples


def test_the_documented_commands(scrapy, site):
    site.pages.update(bookshop.pages())
    [script] = examples("discovery.md", "sh")
    lines = script.replace("https://shop.example/", site.url()).splitlines()
    discovered, edited, extracted = (scrapy.wrap(*shlex.split(line)[2:]) for line in lines)
    assert "from 10 pages" in discovered.out
    assert "scrapy wrap crawl" in discovered.out
    assert "name, price" in edited.out
    assert extracted.records == [{"name": bookshop.book(8)["title"], "price": bookshop.book(8)["price"]}]


def test_the_documented_python():
    books = list(map(bookshop.book, range(8)))
    names = {"pages": list(map(bookshop.detail_page, books))}
    for example in examples("discovery.md", "python"):
        exec(example, names)
    assert names["records"] == [{"name": books[0]["title"], "price": books[0]["price"]}]
    assert names["next_page"] in names["pages"][1:]


def test_one_saved_list_page_is_enough(scrapy, tmp_path):
    (tmp_path / "list.html").write_text(bookshop.list_page(range(5)))
    assert scrapy.wrap("discover", "list.html", "-o", "rows.json").code == 0
    [record] = wrappers.load(tmp_path / "rows.json").extract(bookshop.list_page([9]))
    assert (record["url"], record["name"], record["stock"]) == (
        "/book/9",
        bookshop.book(9)["title"],
        "29 left",
    )


def test_a_page_without_data_gets_one_line_and_no_file(scrapy, tmp_path):
    (tmp_path / "empty.html").write_text("<html><body><p>Welcome</p></body></html>")
    assert "found no list" in scrapy.wrap("discover", "empty.html", "-o", "w.json").error
    assert not (tmp_path / "w.json").exists()


def test_a_mistaken_edit_leaves_the_file_as_it_was(scrapy, tmp_path):
    bookshop.book_wrapper().save(tmp_path / "books.json")
    assert "did you mean price" in scrapy.wrap("edit", "books.json", "--drop", "tags,prize").error
    assert "twice" in scrapy.wrap("edit", "books.json", "--rename", "price=cost,price=sum").error
    assert wrappers.load(tmp_path / "books.json") == bookshop.book_wrapper()
