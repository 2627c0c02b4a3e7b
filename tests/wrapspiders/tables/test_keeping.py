"""Crawls that keep their items in a table, and `scrapy wrap query`, as in docs/database.md."""

import csv
import shlex
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import wrappers
from tests.support.bookshop import open_shop
from tests.support.manual import examples
from tests.support.servers import wait_until
from tests.support.site import Reply, Site
from wrapspiders.store.database import Store
from wrapspiders.store.items import ItemTable

ROLES = ["Software Engineer", "Cook", "Nurse", "Civil Engineer", "Clerk", "Engineering Lead", "Driver"]
CITIES = ["Leeds", "Porto", "Graz", "Lyon", "Turku"]
SKILLS = ["maths", "=care()", "sales", "tools"]
BOARDS = {
    "acme": (
        "<table>{}</table>",
        "<tr><td>{ref}</td><td><b>{title}</b></td><td>{city}</td><td>{skills}</td></tr>",
    ),
    "birch": ("<ul>{}</ul>", "<li><h3>{title}</h3><em>{city}</em><p>{skills}</p><small>{ref}</small></li>"),
    "cobalt": ("<dl>{}</dl>", "<dt><a>{title}</a> (<tt>{ref}</tt>)</dt><dd><u>{city}</u>: {skills}</dd>"),
    "delta": (
        "<section>{}</section>",
        '<div class="job"><span>{city}</span><h2>{title}</h2><p>{skills}</p><code>{ref}</code></div>',
    ),
    "ember": ("<div>{}</div>", "<p>Job: <b>{title}</b><br>Place: {city}<br>Needs: {skills}<br>No. {ref}</p>"),
}
HOST_SPIDER = """
import dataclasses, scrapy

@dataclasses.dataclass
class Offer:
    name: str
    price: float
    page: int

class Offers(scrapy.Spider):
    name = "offers"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield Offer("Tea", float(response.text), page=4)
"""


def jobs(board, first=0):
    shift = len(board) + ord(board[0])
    return [
        {
            "ref": f"J-{100 + number}",
            "title": ROLES[(number + shift) % 7],
            "city": CITIES[(number * 2 + shift) % 5],
            "skills": SKILLS[number % 3 : number % 3 + 1 + number % 2],
        }
        for number in range(first, first + 6)
    ]


def board_page(board, listed):
    frame, entry = BOARDS[board]
    entries = (
        entry.format_map(job | {"skills": " ".join(f"<i>{s}</i>" for s in job["skills"])}) for job in listed
    )
    return f"<html><body><h1>Work with us</h1>{frame.format(''.join(entries))}<footer>Apply</footer>"


def test_five_job_sites_answer_one_query(scrapy, tmp_path):
    crawls, taken_down, skills = examples("database.md", "sh")
    crawl, _, engineers = crawls.splitlines()

    def type_in(line):
        run = scrapy(*shlex.split(line)[1:], env={"SCRAPY_SETTINGS_MODULE": "wrapspiders.settings"})
        assert run.code == 0, run.err
        return run

    with ExitStack() as stack:
        sites = {board: stack.enter_context(Site({"/": board_page(board, jobs(board))})) for board in BOARDS}
        for board, site in sites.items():
            taught = [wrappers.Example(board_page(board, jobs(board, n)), jobs(board, n)) for n in (10, 20)]
            wrappers.learn(taught).save(tmp_path / f"{board}.json")
            type_in(crawl.replace("https://acme.example/", site.url()).replace("acme", board))
        expected = [
            (job["title"], job["city"], site.url("").removeprefix("http://"))
            for board, site in sites.items()
            for job in jobs(board)
            if "Engineer" in job["title"]
        ]
    assert sorted(tuple(row.values()) for row in type_in(engineers).records) == sorted(expected)
    assert type_in(taken_down).records == []
    rows = list(csv.reader(type_in(skills).out.splitlines()))
    assert rows == [["skill", "jobs"], ["'=care()", "15"], ["maths", "10"], ["sales", "15"], ["tools", "5"]]


def test_any_spiders_items_are_updated_in_place(scrapy, site, postgresql):
    store_address = postgresql.new_database()
    settings = (
        f'ADDONS = {{"wrapspiders.Addon": 500}}\nWRAP_STORE = {store_address!r}\nWRAP_TABLE_KEY = ["name"]'
    )
    scrapy.project(settings, offers=HOST_SPIDER)
    for price in ("4.5", "5.25"):
        site.pages["/"] = price
        run = scrapy.crawl(
            "offers", settings={"WRAP_TABLE": "Offers"}, url=site.url().replace("//", "//me:pw@")
        )
        assert run.stats["wrap/table/rows"] == 1
    sql = "SELECT name, price, page_2, page FROM offers WHERE first_seen < last_seen"
    assert scrapy.wrap("query", sql).records == [
        {"name": "Tea", "price": 5.25, "page_2": 4, "page": site.url()}
    ]
    assert [(table["table"], table["rows"]) for table in scrapy.wrap("query").records] == [("offers", 1)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"WRAP_TABLE": "my books"}, "'my books' cannot name a table"),
        ({"WRAP_TABLE": "books", "WRAP_TABLE_KEY": "isbn"}, "no field 'isbn'; there are"),
    ],
)
def test_a_bad_setting_stops_the_crawl_before_it_starts(scrapy, site, tmp_path, settings, message):
    open_shop(site, tmp_path)
    run = scrapy.crawl("wrapper", settings=settings, wrapper="books.json", start_urls=site.url())
    assert run.code == 1
    assert [message in line for line in run.err.splitlines() if "ERROR:" in line] == [True]
    assert site.paths == []


def test_a_query_before_any_crawl_says_what_to_do(scrapy, tmp_path):
    assert "WRAP_TABLE=NAME" in scrapy.wrap("query", "SELECT 1", "-s", "WRAP_STORE=new.db").error
    assert not (tmp_path / "new.db").exists()


@pytest.mark.parametrize(("control", "is_seen_again"), [("max-age=0", True), ("max-age=9999", False)])
def test_a_cached_page_counts_as_seen_if_the_site_confirms_it(scrapy, site, control, is_seen_again):
    headers = {"ETag": '"1"', "Cache-Control": control}
    site.pages["/"] = lambda visit: (
        Reply("", 304, headers) if "If-None-Match" in visit.headers else Reply("4.5", 200, headers)
    )
    scrapy.project('ADDONS = {"wrapspiders.Addon": 500}\nWRAP_TABLE = "offers"', offers=HOST_SPIDER)
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_POLICY": "scrapy.extensions.httpcache.RFC2616Policy"}
    for _ in range(2):
        scrapy.crawl("offers", settings=cache, url=site.url())
    rows = scrapy.wrap("query", "SELECT first_seen < last_seen AS again FROM offers").records
    assert rows == [{"again": is_seen_again}]


@pytest.mark.parametrize("lets_go", [True, False])
def test_a_readers_transaction_neither_stalls_a_crawl_nor_costs_it_rows(scrapy, site, postgresql, lets_go):
    address, site.pages["/"] = postgresql.new_database(), "4.5"
    settings = f'ADDONS = {{"wrapspiders.Addon": 500}}\nWRAP_TABLE = "offers"\nWRAP_STORE = {address!r}\n'
    impatience = "import wrapspiders.tables.keeping\nwrapspiders.tables.keeping._CLOSING_SECONDS = 0"
    scrapy.project(settings if lets_go else settings + impatience, offers=HOST_SPIDER)
    with Store(address, "host") as store, ThreadPoolExecutor() as background:
        ItemTable(store, "offers")
        with store.read() as reader:
            reader.exec_driver_sql("SELECT * FROM offers")
            crawl = background.submit(scrapy.crawl, "offers", url=site.url())
            wait_until(lambda: reader.exec_driver_sql("TABLE wrap_item_backlog").all(), "the rows wait")
            wait_until(lambda: lets_go or crawl.done(), "the crawl gives up")
        run = crawl.result()
        assert (run.code, "keeps the table offers locked" in run.err) == (
            (0, False) if lets_go else (1, True)
        )
        if not lets_go:
            ItemTable(store, "offers")  # as the next crawl does
    assert scrapy.wrap("query", "SELECT name FROM offers").records == [{"name": "Tea"}]
