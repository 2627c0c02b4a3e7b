"""Real crawls of a site that changes, and `scrapy wrap changes`, as in docs/changes.md."""

import csv
import json
import shlex
import sys

import pytest
import sqlalchemy as sa

from tests.support.bookshop import book, detail_page, frame, open_shop
from tests.support.manual import examples
from tests.support.running import read_jsonl
from tests.support.site import Reply, Site
from tests.support.workers import Gate, Workers, run_together, share_out
from wrappers.urls import site_of
from wrapspiders.store.database import Store
from wrapspiders.store.rows import Row

TABLE = ["--table", "books", "--key", "page"]
OWN_SPIDER = """
import time, scrapy

class Offers(scrapy.Spider):
    name = "offers"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield from response.follow_all(css="a")
        for row in response.css("p::text").getall():
            name, price = row.split()
            yield {"name": name, "price": int(price), "fetched": time.time()}

class Pipeline:
    def process_item(self, item):
        if item["price"] == 0:
            raise scrapy.exceptions.DropItem("free")
        assert item["name"] != self.refused
        return item | {"piped": True}

    @classmethod
    def from_crawler(cls, crawler):
        cls.refused = crawler.settings["REFUSED"]
        return cls()
"""
FORMAT_1 = """
CREATE TABLE wrap_formats (name TEXT PRIMARY KEY, format INTEGER NOT NULL);
CREATE TABLE wrap_item_tables (name TEXT PRIMARY KEY);
CREATE TABLE wrap_item_columns (
    table_name TEXT, name TEXT, field JSON, is_number BOOLEAN, PRIMARY KEY (table_name, name));
CREATE TABLE books (
    row_key TEXT PRIMARY KEY, site TEXT, page TEXT, first_seen TIMESTAMPTZ, last_seen TIMESTAMPTZ,
    title TEXT, price TEXT, tags TEXT, sale TEXT);
INSERT INTO wrap_formats VALUES ('items', 1);
INSERT INTO wrap_item_tables VALUES ('books');
INSERT INTO wrap_item_columns VALUES
    ('books', 'title', '"title"', FALSE), ('books', 'price', '"price"', FALSE),
    ('books', 'tags', '"tags"', FALSE), ('books', 'sale', '"sale"', FALSE)
"""
OWN_SETTINGS = """
ADDONS = {"wrapspiders.Addon": 500}
WRAP_TABLE, WRAP_TABLE_KEY, RETRY_ENABLED = "offers", "name", False
WRAP_TABLE_IGNORE = "fetched, piped"
ITEM_PIPELINES = {"host.spiders.offers.Pipeline": 300}
"""


def next_day(site):
    """Book 1 is cheaper, book 5 has gone, and book 12 is new."""
    site.pages["/book/1"] = detail_page(book(1) | {"price": "$2.50"})
    site.pages["/book/12"] = detail_page(book(12))
    site.pages["/list/2"] = site.pages["/list/2"].replace("/book/5", "/book/12")
    del site.pages["/book/5"]


NEXT_DAY = [("changed", "1"), ("new", "12"), ("removed", "5")]


def kinds(changes, field="page"):
    return sorted((change["change"], change[field].rpartition("/")[2]) for change in changes)


def test_a_shop_from_one_day_to_the_next(scrapy, wrap, site, tmp_path, store_address, monkeypatch):
    open_shop(site, tmp_path)
    store = ["-s", f"WRAP_STORE={store_address}"]
    crawl, show = (shlex.split(line)[2:] for line in examples("changes.md", "sh")[0].splitlines())
    crawl = [word.replace("https://shop.example/", site.url()) for word in crawl]
    assert "Table books: 12 new, 0 changed, 0 removed." in scrapy.wrap(*crawl, *store).out
    next_day(site)
    with Site({"*": ""}) as hook:
        assert scrapy.wrap(*crawl, *store, "-s", f"WRAP_WEBHOOK={hook.url()}").code == 0
    counts = {"table": "books", "new": 1, "changed": 1, "removed": 1, "doubt": None}
    assert json.loads(hook.visits[0].body)["changes"] == counts

    changes = wrap(*show, *store).records
    assert kinds(changes) == NEXT_DAY
    by_kind = {change["change"]: change for change in changes}
    assert by_kind["changed"]["diff"] == {"price": {"old": "$4.17", "new": "$2.50"}}
    assert by_kind["removed"].items() >= book(5).items()
    lines = list(csv.DictReader(wrap(*show, "--csv", *store).out.splitlines()))
    assert [(line["field"], line["old"], line["new"]) for line in lines if line["change"] == "changed"] == [
        ("price", "$4.17", "$2.50")
    ]
    for since, number in [("1h", 15), ("2001-05-01", 15), ("2999-01-01T09:30+02:00", 0)]:
        assert len(wrap(*show, "--since", since, *store).records) == number
    assert [len(wrap("query", sql, *store).records) for sql in examples("changes.md", "sql")] == [1, 12]
    with monkeypatch.context() as terminal:
        terminal.setattr(sys.stdout, "isatty", lambda: True)
        shown = wrap(*show, *store).out
    assert "$2.50" in shown and "1 new, 1 changed, 1 removed" in shown
    assert wrap(*show, "--prune", "1d", *store).out == "Deleted 0 changes.\n"
    assert wrap(*show, "--prune", "0m", *store).out == "Deleted 15 changes.\n"


def test_changes_are_yielded_until_a_feed_has_them(scrapy, site, tmp_path):
    open_shop(site, tmp_path)

    def crawl():
        code = scrapy.wrap(
            "crawl", "books.json", site.url(), *TABLE, "--changes", "-O", "out.jsonl", "-s", "RETRY_TIMES=0"
        ).code
        return code, kinds(read_jsonl(tmp_path / "out.jsonl"))

    first = crawl()
    assert first == (0, sorted(("new", str(number)) for number in range(12)))
    next_day(site)
    last_list, site.pages["/list/3"] = site.pages["/list/3"], Reply("", 500)
    assert crawl() == (1, first[1])
    assert kinds(read_jsonl(tmp_path / "out.jsonl.partial")) == NEXT_DAY[:2]
    site.pages["/list/3"] = last_list
    assert crawl() == (0, NEXT_DAY)
    assert crawl() == (0, [])


def test_a_crawl_of_a_part_removes_nothing(scrapy, wrap, site, tmp_path):
    open_shop(site, tmp_path)
    site.pages["/"] += '<a href="/contact">Write to us</a>'
    site.pages["/contact"] = Reply("", 403)

    def crawl(*words, start="/"):
        scrapy.wrap("crawl", "books.json", site.url(start), *TABLE, *words)
        shown = wrap("changes", "books")
        return [key for kind, key in kinds(shown.records) if kind == "removed"], shown.err

    crawl()
    next_day(site)
    capped = ["-s", "CLOSESPIDER_ITEMCOUNT=7", "-s", "CONCURRENT_REQUESTS=1", "-s", "JOBDIR=job"]
    assert crawl(*capped) == (
        [],
        "The last run could call nothing removed: it ended with closespider_itemcount\n",
    )
    assert crawl("-s", "JOBDIR=job")[0] == []
    assert kinds(wrap("changes", "books").records) == NEXT_DAY[:2]  # of both its parts
    assert crawl("--allow", "/book/", start="/list/3") == ([], "")
    assert crawl() == (["5"], "")


def test_a_crawl_with_fewer_start_urls_removes_nothing(scrapy, site, tmp_path):
    open_shop(site, tmp_path)
    site.pages["/book/20"] = detail_page(book(20))
    scrapy.wrap("crawl", "books.json", site.url(), site.url("/book/20"), *TABLE)
    run = scrapy.wrap("crawl", "books.json", site.url(), *TABLE, "--changes")
    assert (run.code, run.records) == (0, [])


def test_a_withheld_page_keeps_its_item(scrapy, site, tmp_path):
    open_shop(site, tmp_path)
    crawl = ["crawl", "books.json", site.url(), *TABLE, "--changes", "-s", "WRAP_MAX_LOSS=0.2"]
    scrapy.wrap(*crawl)
    next_day(site)
    site.pages["/book/3"] = frame("<h1>Down for maintenance</h1><p>We will be back soon.</p>")
    run = scrapy.wrap(*crawl)
    assert (run.code, kinds(run.records)) == (0, NEXT_DAY), run.err


def test_an_item_without_its_detail_page_has_not_changed(scrapy, site, tmp_path):
    open_shop(site, tmp_path)
    crawl = [
        "crawl",
        "rows.json,books.json",
        site.url(),
        "--merge",
        "link",
        "--table",
        "books",
        "--key",
        "link",
    ]
    scrapy.wrap(*crawl)
    del site.pages["/book/3"]
    assert scrapy.wrap(*crawl, "--changes").records == []


def test_a_table_of_format_1_gains_a_history(scrapy, site, tmp_path, store_address):
    open_shop(site, tmp_path)
    with Store(store_address, "wrapspiders") as store, store.write() as connection:
        for statement in FORMAT_1.split(";"):
            connection.exec_driver_sql(statement)
        for number in range(12):
            page = site.url(f"/book/{number}")
            row = Row.of(book(number), ["page"], site_of(page), page, fresh=True)
            values = {"key": row.key, "site": row.site, "page": page, "sale": None, **row.cells}
            marks = ":key, :site, :page, '2020-01-01', '2020-01-01', :title, :price, :tags, :sale"
            connection.execute(sa.text(f"INSERT INTO books VALUES ({marks})"), values)
    next_day(site)
    crawl = ["crawl", "books.json", *TABLE, "--changes", "-s", f"WRAP_STORE={store_address}"]
    assert kinds(scrapy.wrap(*crawl, site.url(), "--deny", "/book/[34]").records) == NEXT_DAY[:2]
    assert kinds(scrapy.wrap(*crawl, site.url()).records) == NEXT_DAY[2:]


def test_a_price_that_is_typed_overnight_is_a_number_and_no_change(
    scrapy, wrap, site, tmp_path, store_address
):
    open_shop(site, tmp_path)
    store = ["-s", f"WRAP_STORE={store_address}"]
    scrapy.wrap("crawl", "books.json", site.url(), *TABLE, *store)
    assert (
        wrap("edit", "books.json", "--type", "price=number,sale=flag,tags=count", "-o", "typed.json").code
        == 0
    )
    next_day(site)
    changes = scrapy.wrap("crawl", "typed.json", site.url(), *TABLE, "--changes", *store).records
    assert kinds(changes) == NEXT_DAY
    [changed] = [change for change in changes if change["diff"]]
    assert (changed["diff"], changed["sale"] is False) == ({"price": {"old": 4.17, "new": 2.5}}, True)
    cheap = wrap("query", "SELECT price, price_text FROM books WHERE price < 11 ORDER BY price DESC", *store)
    assert [tuple(row.values()) for row in cheap.records[:3]] == [
        (10.59, "$10.59"),
        (9.52, "$9.52"),
        (8.45, "$8.45"),
    ]


def test_workers_remove_together(scrapy, wrap, site, redis, postgresql, tmp_path):
    open_shop(site, tmp_path)
    address, arguments = postgresql.new_database(), {"wrapper": "books.json", "start_urls": site.url()}
    settings = {"WRAP_TABLE": "books", "WRAP_TABLE_KEY": "page", "CONCURRENT_REQUESTS": 2}
    scrapy.crawl("wrapper", settings=settings | {"WRAP_STORE": address}, **arguments)
    next_day(site)
    share_out(site, each=2, counts=lambda visit: visit.path.startswith("/book/"))
    gate = Gate(site)
    with Workers(scrapy, redis, address) as workers:
        runs = run_together(
            workers.start("wrapper", 2, settings | {"WRAP_ONLY_CHANGES": 1}, **arguments), gate
        )
    assert kinds(item for run in runs for item in run.items) == NEXT_DAY
    assert kinds(wrap("changes", "books", "-s", f"WRAP_STORE={address}").records) == NEXT_DAY


def test_a_spider_of_your_own_removes_only_when_it_has_read_every_page(scrapy, site):
    scrapy.project(OWN_SETTINGS, offers=OWN_SPIDER)
    site.pages = {"/": "<p>tea 1</p><p>jam 2</p><p>oil 3</p><a href=/more></a>", "/more": "<p>rye 4</p>"}

    def crawl(**settings):
        return scrapy.crawl("offers", settings=settings, url=site.url())

    crawl()
    site.pages["/"] = site.pages["/"].replace("<p>jam 2</p>", "").replace("oil 3", "oil 0")
    for site.pages["/more"], doubt in [
        (Reply("", 503), "fetched"),
        (Reply("", 304), "fetched"),
        ("<p>?</p>", "exception"),
    ]:
        stats = crawl().stats
        assert stats["wrap/table/removed"] == 0
        assert doubt in stats["wrap/table/doubt"]
    site.pages["/more"] = "<p>rye 4</p>"
    assert crawl().stats["wrap/table/removed"] == 1  # the jam, and not the oil that the pipeline dropped
    site.pages["/more"] = "<p>nut 5</p>"
    items = [item for name in ("nut", "") for item in crawl(WRAP_ONLY_CHANGES=True, REFUSED=name).items]
    assert [(item["change"], item["name"]) for item in items] == [("removed", "rye"), ("new", "nut")]
    assert all(item["piped"] for item in items)


@pytest.mark.parametrize(("control", "removed"), [("max-age=0", 1), ("max-age=9999", 0)])
def test_a_cached_page_counts_only_if_the_site_confirms_it(scrapy, site, control, removed):
    scrapy.project(OWN_SETTINGS, offers=OWN_SPIDER)
    headers = {"ETag": '"1"', "Cache-Control": control}
    site.pages["/more"] = lambda visit: (
        Reply("", 304, headers) if "If-None-Match" in visit.headers else Reply("<p>rye 4</p>", 200, headers)
    )
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_POLICY": "scrapy.extensions.httpcache.RFC2616Policy"}
    for offers in ("<p>tea 1</p><p>jam 2</p>", "<p>tea 1</p>"):
        site.pages["/"] = f"{offers}<a href=/more></a>"
        run = scrapy.crawl("offers", settings=cache, url=site.url())
    assert run.stats["wrap/table/removed"] == removed


def test_mistakes_are_told_in_one_line(scrapy, wrap, site, tmp_path):
    assert "--table NAME --key FIELD" in wrap("changes", "books").error
    for time in ("yesterday", "03/04/2026", f"{10**20}d"):
        assert "is no time" in wrap("changes", "books", "--since", time).error
    open_shop(site, tmp_path)
    (tmp_path / "out.jsonl").write_text("{}\n")
    run = scrapy.wrap("crawl", "books.json", site.url(), "--changes", "-O", "out.jsonl")
    assert (run.code, "needs --table NAME and --key" in run.err, site.paths) == (1, True, [])
    assert (tmp_path / "out.jsonl").read_text() == "{}\n"
    crawl = ["crawl", "rows.json", site.url(), "--key", "page"]
    assert "--key needs --table" in wrap(*crawl).error
    assert "choose a key among link, stock" in scrapy.wrap(*crawl, "--table", "rows").err
