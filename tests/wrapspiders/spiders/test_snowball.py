import json
import signal
import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.books import BOOKS, CARD, ITEM, ROW, listing
from tests.support.running import ROOT, read_jsonl
from tests.support.servers import wait_until
from tests.support.site import Site
from wrappers import Page
from wrapspiders.snowball.frontier import Frontier
from wrapspiders.store.database import Store
from wrapspiders.store.pages import LOCK, NO_RUN, StoredPages
from wrapspiders.store.visits import Visit


@pytest.fixture(autouse=True)
def seeds(tmp_path):
    (tmp_path / "seeds.csv").write_text("\n".join(map(";".join, [("Title", "Author"), *BOOKS[:5]])))


@pytest.fixture
def shelves(site):
    """Twelve pages of ten books, each of which links to the next."""
    for number in range(12):
        books = listing(ITEM, BOOKS[number * 10 : number * 10 + 10])
        site.pages[f"/shelf/{number}"] = f'{books}<a href="/shelf/{number + 1}">More</a>'
    return site


def books(items):
    return sorted((item["title"], item["author"]) for item in items)


def test_searching_leads_from_site_to_site(site, scrapy, tmp_path):
    with Site(host="127.0.0.2") as second, Site(host="127.0.0.3") as third:
        site.pages["/books"] = listing(ITEM, BOOKS[:12])
        second.pages["/books"] = listing(ROW, BOOKS[8:20])
        third.pages["/books"] = listing(CARD, BOOKS[16:25])

        def search(visit):
            words = parse_qs(urlsplit(visit.path).query)["q"][0].split()
            found = [one for one in (site, second, third) if all(w in one.pages["/books"] for w in words)]
            return "".join(f'<a href="{one.url("/books")}">Result</a>' for one in found)

        site.pages["/search"] = search
        run = scrapy.crawl(
            "snowball", seeds="seeds.csv", search=site.url("/search?q={query}"), save_patterns="p.json"
        )
    assert books(run.items) == sorted(BOOKS[:25])
    assert list(run.items[0]) == ["title", "author", "confidence", "sources"]
    [shared] = [item for item in run.items if item["title"] == BOOKS[10][0]]
    assert sorted(shared["sources"]) == [site.url("/books"), second.url("/books")]
    assert len(json.loads((tmp_path / "p.json").read_text())["patterns"]) == 3


def test_a_budget_ends_the_crawl_with_the_facts_so_far(shelves, scrapy):
    run = scrapy.crawl("snowball", seeds="seeds.csv", start_urls=shelves.url("/shelf/0"), max_pages="3")
    assert (run.code, len(shelves.paths)) == (0, 3)
    assert books(run.items) == sorted(BOOKS[:30])


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes(shelves, scrapy, tmp_path, blow):
    go_on, shelf = threading.Event(), shelves.pages["/shelf/6"]
    shelves.pages["/shelf/6"] = lambda _: go_on.wait(60) and shelf
    command = [
        "crawl",
        "snowball",
        "-a",
        f"seeds={tmp_path}/seeds.csv",
        "-a",
        f"start_urls={shelves.url('/shelf/0')}",
    ]
    command += ["-s", "DOWNLOAD_DELAY=0", "-L", "ERROR", "-O", str(tmp_path / "facts.jsonl")]
    process = scrapy.start(*command, cwd=ROOT)
    wait_until(lambda: "/shelf/6" in shelves.paths, "the seventh page")
    process.send_signal(blow)
    go_on.set()
    process.communicate(timeout=60)
    if blow == signal.SIGINT:
        so_far = books(read_jsonl(tmp_path / "facts.jsonl"))
        assert set(so_far) >= set(BOOKS[:60]) and len(set(so_far)) == len(so_far)
    assert scrapy(*command, cwd=ROOT).code == 0
    assert books(read_jsonl(tmp_path / "facts.jsonl")) == sorted(BOOKS)
    assert shelves.paths.count("/shelf/5") == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title,author\n", "no rows"),
        ("title,author\nDune,Frank Herbert\nEmma\n", "line 3"),
        ("title,author\nDune,Frank Herbert\n", "no seed was found on any page"),
    ],
)
def test_seeds_that_teach_nothing_are_an_error(shelves, scrapy, tmp_path, content, message):
    (tmp_path / "seeds.csv").write_text(content)
    run = scrapy.crawl("snowball", seeds="seeds.csv", start_urls=shelves.url("/shelf/11"))
    assert run.code == 1
    assert message in run.err and "Traceback" not in run.err


def test_links_under_a_new_pattern_overtake_older_links():
    frontier = Frontier([], None, site_cap=0)
    links = [f"http://a.test/{folder}/{number}" for folder in ("news", "books") for number in range(3)]
    frontier.take_in(Visit("http://a.test/", "page", links))
    frontier.steer(["http://a.test/books/"], [])
    assert [frontier.pop() for _ in range(4)] == [*links[3:], links[0]]


def test_scraped_text_is_no_search_operator():
    frontier = Frontier([], "http://find.test/?q={query}", site_cap=0)
    frontier.search_for(['!w "Ender\'s" -Game', "site:a.test"])
    assert frontier.pop() == "http://find.test/?q=w+Ender%27s+Game+site+a.test"


def test_the_index_follows_the_stored_pages(tmp_path):
    with Store(tmp_path / "store.db", "project") as store:
        pages = StoredPages(store)
        for path, word in ("a", "old"), ("b", "other"), ("a", "new"):
            with store.write(LOCK) as connection:
                pages.add(connection, NO_RUN, [Page(f"<p>{word}</p>", f"http://a.test/{path}")])
            with pages.corpus() as corpus:
                counts = [corpus.frequency(word) for word in ("old", "other", "new")]
        assert counts == [0, 1, 1]
        assert (pages.clear(), len(pages), list(tmp_path.glob("*.index"))) == (2, 0, [])


def test_other_crawls_store_pages_when_asked(shelves, scrapy, tmp_path):
    spider = (
        f"import scrapy\nclass S(scrapy.Spider):\n name = 's'\n start_urls = [{shelves.url('/shelf/0')!r}]\n"
    )
    scrapy.project("ADDONS = {'wrapspiders.Addon': 500}", s=spider + " def parse(self, response): pass")
    run = scrapy.crawl("s", settings={"WRAP_STORE_PAGES": "True"})
    assert run.stats["wrap/pages/stored"] == 1


def test_numbers_that_a_spreadsheet_rewrote_are_found(site, scrapy, tmp_path):
    rows = [(title, str(1900 + number)) for number, (title, _) in enumerate(BOOKS[:9])]
    site.pages["/"] = listing(ROW, rows)
    (tmp_path / "years.csv").write_text("title,year\n" + "".join(f"{a},{b}.0\n" for a, b in rows[:4]))
    run = scrapy.crawl("snowball", seeds="years.csv", start_urls=site.url())
    assert {(item["title"], item["year"]) for item in run.items} == set(rows)


def test_a_nul_in_a_link_does_not_end_the_crawl(shelves, scrapy, postgresql):
    shelves.pages["/shelf/0"] += '<a href="/feed">Feed</a>'
    shelves.pages["/feed"] = json.dumps({"next": "/feed?after=a\0b"})
    settings = {"WRAP_STORE": postgresql.new_database()}
    run = scrapy.crawl("snowball", settings=settings, seeds="seeds.csv", start_urls=shelves.url("/shelf/0"))
    assert run.code == 0, run.err
    assert books(run.items) == sorted(BOOKS[:120])
    assert "/feed?after=a%00b" in shelves.paths


def test_another_reactor_is_refused_in_one_line(shelves, scrapy):
    settings = {
        "TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor",
        "FORCE_CRAWLER_PROCESS": "1",
    }
    run = scrapy.crawl("snowball", settings=settings, seeds="seeds.csv", start_urls=shelves.url("/shelf/0"))
    assert run.code == 1
    assert "needs Scrapy's default reactor" in run.err and "Traceback" not in run.err


def test_runs_appear_in_status_and_say_why_nothing_was_new(site, scrapy, tmp_path):
    site.pages.update({"/all": listing(ITEM, BOOKS[:20]), "/seeds": listing(ITEM, BOOKS[:5])})
    store = {"WRAP_STORE": str(tmp_path / "store.db"), "BOT_NAME": "shelf"}
    for path in "/all", "/seeds":
        run = scrapy.crawl("snowball", settings=store, seeds="seeds.csv", start_urls=site.url(path))
    assert "Nothing new was found" in run.err and "DeprecationWarning" not in run.err
    status = ["status", *(f"-s{name}={value}" for name, value in store.items())]
    [shown] = json.loads(scrapy.wrap(*status, "--json").out)["wrappers"]
    assert shown["name"] == "snowball-title-author"
    assert [(one["outcome"], one["records"]) for one in shown["runs"]] == [("healthy", 20), ("healthy", 5)]
    assert "bring more pages" in scrapy.wrap(*status, shown["name"]).out
    assert "no versions" in scrapy.wrap(*status, shown["name"], "--unpin").err
