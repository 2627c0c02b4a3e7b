"""learn --like, discover --fields, a crawl of many sites, and the examples in docs/adapting.md."""

import json
import shlex
import time
from functools import cache

import pytest
from openpyxl import Workbook

import wrappers
from tests.support import shops
from tests.support.labelling import labeller
from tests.support.manual import examples
from tests.support.running import read_jsonl
from tests.support.shops import product
from tests.support.site import Site
from wrappers.errors import FormatError
from wrapspiders.tables.reader import read_urls

source = cache(shops.source_wrapper)
NUMBERS = range(1, 13)


@pytest.fixture(autouse=True)
def books(tmp_path):
    source().save(tmp_path / "books.json")


def documented(number, url=""):
    return shlex.split(examples("adapting.md", "sh")[number].replace("https://other.example/", url))[2:]


def save_pages(folder, shop):
    folder.mkdir()
    for number, page in enumerate(shops.pages(shop)):
        (folder / f"{number}.html").write_text(page.text, encoding="utf-8")


@pytest.mark.parametrize(("number", "fields"), [(0, "name price sku brand"), (1, "name price sku")])
def test_the_fields_are_found_from_the_home_page(scrapy, site, tmp_path, number, fields):
    site.pages.update(shops.site_of(shops.german))
    words = documented(number, site.url())
    assert "its caption is 'Artikelnummer'" in scrapy.wrap(*words).out
    [record] = wrappers.load(tmp_path / words[-1]).extract(shops.pages(shops.german, [40])[0])
    assert record == {name: product(40)[name] for name in fields.split()}
    assert len(site.paths) < 30


def test_the_documented_python(capsys):
    names = {"books": source(), "pages": shops.pages(shops.german)}
    for example in examples("adapting.md", "python"):
        exec(example, names)
    assert "sku True" in capsys.readouterr().out
    assert names["named"].extract(names["pages"][2])[0]["price"] == product(3)["price"]


def test_a_doubtful_field_is_reported_and_the_labeller_proposes_it(wrap, scrapy, tmp_path):
    save_pages(tmp_path / "pages", shops.nameless)
    out = wrap("learn", "pages", "--like", "books.json", "-o", "other.json").out
    assert "sku is left out: it may be" in out
    assert wrappers.load(tmp_path / "other.json").field_names == ["name", "price"]
    with labeller(scrapy, *shlex.split(out.splitlines()[-1])[3:]) as server:
        deadline = time.monotonic() + 60
        while not (state := server.call("state")["state"])["proposals"] and time.monotonic() < deadline:
            time.sleep(0.1)
    assert [field["path"] for field in state["fields"]] == [["name"], ["price"]]
    assert "sku" in [proposal["name"] for proposal in state["proposals"]]


def test_a_table_of_known_records_helps(wrap, tmp_path):
    save_pages(tmp_path / "pages", shops.nameless)
    rows = (f"{product(n)['name']},{product(n)['sku']}\n" for n in range(1, 5))
    (tmp_path / "known.csv").write_text("Name,SKU\n" + "".join(rows))
    wrap("learn", "pages", "--like", "books.json", "--like", "known.csv", "-o", "other.json")
    [record] = wrappers.load(tmp_path / "other.json").extract(shops.pages(shops.nameless, [40])[0])
    assert record["sku"] == product(40)["sku"]


@pytest.mark.parametrize(("name", "price"), [("examples.csv", 1485.2), ("items.json", "1.485,20")])
def test_a_table_alone_says_what_is_wanted(wrap, tmp_path, name, price):
    save_pages(tmp_path / "pages", shops.german)
    known = [{field: product(n)[field] for field in ("name", "price")} for n in range(1, 5)]
    rows = (f"{one['name']},{one['price']}\n" for one in known)
    (tmp_path / "examples.csv").write_text("name[],price:number\n" + "".join(rows))
    (tmp_path / "items.json").write_text(json.dumps(known))
    wrap("learn", "pages", "--like", name, "-o", "other.json")
    [record] = wrappers.load(tmp_path / "other.json").extract(shops.pages(shops.german, [40])[0])
    assert record.keys() == {"name", "price"}
    assert record["price"] == price


def test_an_item_class_by_its_path(wrap, tmp_path, monkeypatch):
    save_pages(tmp_path / "pages", shops.german)
    (tmp_path / "shop_items.py").write_text("import scrapy\nclass Ware(scrapy.Item):\n sku = scrapy.Field()")
    monkeypatch.syspath_prepend(tmp_path)
    wrap("discover", "pages", "--fields", "shop_items.Ware", "-o", "other.json")
    assert wrappers.load(tmp_path / "other.json").field_names == ["sku"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("learn pages name=Dune --like books.json", "without values"),
        ("learn pages --like nowhere.json", "no wrapper nowhere.json"),
        ("discover pages --fields ,", "fields are names"),
        ("discover pages --fields price:numbr", "did you mean number"),
        ("discover pages --fields price --type cost=number", "no field 'cost'"),
        ("discover pages --fields no.such.Item", "cannot load the item class"),
        ("discover pages --type price=number", "needs --fields"),
        ("discover pages --fields salary -o w.json", "To label them: scrapy wrap label"),
        ("crawl books.json sites.csv --cookies a=b", "every site in the file"),
        ("crawl books.json sites.csv --merge name", "--merge"),
        ("crawl books.json sites.csv -O sites.csv", "is an input"),
        ("crawl books.json hosts.txt", "line 2: b.example is no URL"),
    ],
)
def test_bad_input_gets_one_line(wrap, tmp_path, words, message):
    save_pages(tmp_path / "pages", shops.plain)
    (tmp_path / "sites.csv").write_text("https://a.example/\n")
    (tmp_path / "hosts.txt").write_text("https://a.example/\nb.example\n")
    assert message in wrap(*words.split()).error
    assert not (tmp_path / "w.json").exists()


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.txt", "# shops\r\n {0} \r\n\r\n{1}\r\n{0}", "utf-8-sig"),
        ("a.txt", "{0}\n{1}  # was https://old.example/\n", "utf-16"),
        ("a.csv", 'Name;URL\nCafé;{0};\nB;"{1}"\n', "cp1252"),
        ("a.csv", "Name;URL\n#1 Books;{0}\nB;{1}\n", "utf-8"),
        ("a.csv", 'Logo,Start URL\nhttps://cdn.example/a.png,{0}\n,"{1}"\n', "utf-8"),
        ("a.md", "- [{0}]({0})\n- [B]({1}), the second\n", "utf-8"),
        ("a.txt", "'{0}',\n'{1}',\n", "utf-8"),
        ("a.xlsx", "", ""),
    ],
)
def test_files_of_start_urls_as_people_save_them(tmp_path, name, text, encoding):
    urls = ["https://a.example/", "http://b.example/list?tags=a,b"]
    if text:
        (tmp_path / name).write_bytes(text.format(*urls).encode(encoding))
    else:
        book = Workbook()
        for row in [["Name", "Site"], *(["Shop", url] for url in urls)]:
            book.active.append(row)
        book.save(tmp_path / name)
    assert read_urls(tmp_path / name) == urls


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "https://a.example/,https://b.example/", "line 1 has several URLs"),
        ("a.json", '["https://a.example/", "https://b.example/"]', "line 1 has several URLs"),
        ("a.csv", "logo,shop\nhttps://cdn.example/a.png,https://a.example/", "line 2 has several URLs"),
        ("a.txt", "https://a.example/\n127.0.0.1:8000/", "line 2: 127.0.0.1 is no URL"),
        ("a.txt", "https://a.example/\nlocalhost:8000", "line 2: localhost is no URL"),
        ("a.xml", '<urlset xmlns="http://schemas.example/">\n<loc>https://a.example/</loc>', "give its URL"),
    ],
)
def test_no_start_url_is_dropped_or_guessed(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(FormatError, match=message):
        read_urls(tmp_path / name)


def test_many_sites_fill_one_table_and_one_that_breaks_fails_alone(scrapy, tmp_path):
    prose = {"/": "<html><body><h1>Our story</h1><p>We sell nothing.</p></body></html>"}
    many = range(1, 61)
    with (
        Site(shops.site_of(shops.german, many)) as german,
        Site(shops.site_of(shops.nameless)) as nameless,
        Site(prose) as blog,
    ):
        (tmp_path / "sites.txt").write_text("".join(f"{one.url()}\n" for one in (german, nameless, blog)))
        run = scrapy.wrap(*documented(2))
        items = {item["page"]: item for item in read_jsonl(tmp_path / "books.jsonl")}
        assert len(items) == len(many) + len(NUMBERS)
        assert all(product(n).items() <= items[german.url(f"/p/{n}")].items() for n in many)
        assert all(items[nameless.url(f"/p/{n}")]["price"] == product(n)["price"] for n in NUMBERS)
        assert f"Table books: {len(items)} new" in run.out
        assert run.code == 1
        assert "2 of 3 sites may need a label" in run.err
        assert f"was not crawled: scrapy wrap label {blog.url()}" in run.err
        saved = {file: file.stat().st_mtime_ns for file in (tmp_path / "books-sites").iterdir()}
        assert len(saved) == 2

        (tmp_path / "sites.txt").write_text(f"{german.url()}\n{nameless.url()}\n")
        german.pages.update({f"/p/{n}": f"<html><body><div>Ware {n}</div></body></html>" for n in many})
        run = scrapy.wrap("crawl", "books.json", "sites.txt")
        assert run.code == 1
        assert {json.loads(line)["page"] for line in run.out.splitlines()} == {
            nameless.url(f"/p/{n}") for n in NUMBERS
        }
        assert "broken" in run.err
        assert saved == {file: file.stat().st_mtime_ns for file in saved}
