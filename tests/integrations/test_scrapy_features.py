"""docs/integrations.md: each of its settings, in a crawl that meets a redesign."""

import csv
import json
import shutil
import signal
from importlib.util import find_spec
from itertools import pairwise
from xml.etree import ElementTree

import pytest

import wrappers
from tests.support.changing_shop import NEW, OLD, WITHOUT_PRICES, Shop, book, books, in_order
from tests.support.manual import examples
from tests.support.running import CHROMIUM_FLAGS, read_jsonl
from tests.support.servers import require, wait_until
from tests.support.workers import Gate
from wrappers.maintenance.following import known_urls

BOOKS = 30


@pytest.fixture
def shop(site, tmp_path):
    opened = Shop(site, BOOKS)
    opened.learn().save(tmp_path / "books.json")
    return opened


def make_project(scrapy, section, module=None, more=""):
    """The section's last example is the settings, and one before it is a module."""
    *sources, settings = (
        text.replace('"shop.', '"host.') for text in examples("integrations.md", "python", section)
    )
    package = scrapy.project(f'SPIDER_MODULES = ["wrapspiders.spiders"]\n{settings}\n{more}')
    for source in sources:
        (package / f"{module}.py").write_text(source)


def crawl(scrapy, site, **settings):
    run = scrapy.crawl("wrapper", settings=settings, wrapper="books.json", start_urls=site.url())
    run.items = records(run.items)
    return run


def records(items):
    return in_order({name: value for name, value in item.items() if name != "page"} for item in items)


def history(scrapy):
    [wrapper] = scrapy.wrap("status", "--json").records[0]["wrappers"]
    return [(run["outcome"], run["version"]) for run in wrapper["runs"]]


def test_the_http_cache_gives_the_same_items_and_changes_no_state(scrapy, shop, site):
    make_project(scrapy, "The HTTP cache", more='WRAP_TABLE = "books"')
    shop.redesign_after(10, NEW)
    first = crawl(scrapy, site)
    site.visits.clear()
    second = crawl(scrapy, site)
    assert (first.code, second.code) == (0, 0), second.err
    assert first.items == second.items == books(range(BOOKS))
    assert "/" not in site.paths
    assert history(scrapy) == [("repaired", 2)]
    counting = "SELECT count(*) AS unchanged FROM books WHERE last_seen = first_seen"
    assert scrapy.wrap("query", counting).records == [{"unchanged": BOOKS}]


def test_a_job_paused_with_pages_held_back_resumes(scrapy, shop, site, tmp_path):
    make_project(scrapy, "Pause and resume", more="DOWNLOAD_DELAY = 0\nCONCURRENT_REQUESTS = 2")
    shop.redesign_after(8, NEW)
    gate = Gate(site, after=15)
    command = ("crawl", "wrapper", "-awrapper=books.json", f"-astart_urls={site.url()}", "-o", "items.jsonl")
    with scrapy.start(*command) as paused:
        wait_until(lambda: gate.waiting, "the crawl is past the redesign")
        paused.send_signal(signal.SIGTERM)
        assert any("Closing spider (shutdown)" in line for line in paused.stderr)
        gate.open()
        paused.communicate()
    assert len(read_jsonl(tmp_path / "items.jsonl")) == 8
    resumed = scrapy(*command)
    assert resumed.code == 0, resumed.err
    assert records(read_jsonl(tmp_path / "items.jsonl")) == books(range(BOOKS))


def test_autothrottle_paces_a_crawl_and_its_repair(scrapy, shop, site):
    pace = "AUTOTHROTTLE_START_DELAY = AUTOTHROTTLE_MAX_DELAY = 0.1\nAUTOTHROTTLE_TARGET_CONCURRENCY = 0.0001"
    make_project(scrapy, "AutoThrottle", more=f"{pace}\nDOWNLOAD_DELAY_JITTER = 0")
    shop.size, shop.design = 12, NEW
    run = crawl(scrapy, site)
    assert run.items == books(range(12))
    assert run.stats["wrap/books/outcome"] == "repaired"
    again = {site.url(path) for path in site.paths if site.paths.count(path) > 1}
    assert again <= set(known_urls(shop.learn()))
    gaps = sorted(later.time - earlier.time for earlier, later in pairwise(site.visits))
    assert gaps[len(gaps) // 2] > 0.08


def test_feeds_keep_nested_records(scrapy, site, tmp_path):
    def shelf(number):
        editions = [
            [{"year": str(1950 + n + k), "price": f"${n}.{k}5"} for k in range(1 + n % 3)] for n in range(99)
        ]
        return [
            {"title": book(n)["title"], "editions": editions[n]} for n in range(4 * number, 4 * number + 4)
        ]

    def page(number):
        row = '<li><i>{year}</i> <b class="price">{price}</b></li>'.format_map
        entries = "".join(
            f"<article><h2>{entry['title']}</h2><ul>{''.join(map(row, entry['editions']))}</ul></article>"
            for entry in shelf(number)
        )
        return f'<html><body><main>{entries}</main><a href="/shelf/{(number + 1) % 3}">Next</a>'

    site.pages.update({f"/shelf/{number}": page(number) for number in range(3)})
    wrappers.learn([wrappers.Example(page(n), shelf(n)) for n in (3, 4)]).save(tmp_path / "books.json")
    make_project(scrapy, "Feed exports", more="DOWNLOAD_DELAY = 0")
    run = scrapy("crawl", "wrapper", "-awrapper=books.json", f"-astart_urls={site.url('/shelf/0')}")
    assert run.code == 0, run.err
    expected = shelf(0) + shelf(1) + shelf(2)
    assert records(read_jsonl(tmp_path / "items.jsonl")) == expected
    rows = csv.DictReader((tmp_path / "items.csv").read_text().splitlines())
    assert records(row | {"editions": json.loads(row["editions"])} for row in rows) == expected
    assert expected == in_order(
        {
            "title": item.findtext("title"),
            "editions": [{part.tag: part.text for part in edition} for edition in item.find("editions")],
        }
        for item in ElementTree.parse(tmp_path / "items.xml").getroot()
    )


@pytest.mark.parametrize(("design", "verdict"), [(NEW, "] OK\n"), (WITHOUT_PRICES, "'broken' not found in")])
def test_spidermon_reads_the_stats(scrapy, shop, site, design, verdict):
    require(find_spec("spidermon"), "Spidermon")
    make_project(scrapy, "Spidermon", "monitors")
    shop.design = design
    log = crawl(scrapy, site).err
    assert "2 monitors in" in log
    assert verdict in log


def test_pages_rendered_in_a_browser_are_learned_and_repaired(scrapy, site):
    require(find_spec("scrapy_playwright"), "scrapy-playwright")
    browser = {"executable_path": require(shutil.which("chromium"), "Chromium"), "args": CHROMIUM_FLAGS}
    make_project(scrapy, "Pages that need a browser", "middlewares", f"PLAYWRIGHT_LAUNCH_OPTIONS = {browser}")

    def scripted(design):
        def page(number):
            codes = list(design.page(book(number)).encode())
            return f"<body><script>document.body.innerHTML = String.fromCharCode(...{codes})</script>"

        return page

    shop = Shop(site, 6)
    shop.design = scripted(OLD)
    labels = "".join(json.dumps({"page": shop.url(number), **book(number)}) + "\n" for number in range(3))
    (scrapy.folder / "examples.jsonl").write_text(labels)
    learned = scrapy.wrap("learn", "examples.jsonl", "-o", "books.json")
    assert learned.code == 0, learned.err
    shop.design = scripted(NEW)
    run = crawl(scrapy, site)
    assert run.items == books(range(6)), run.err
    assert run.stats["wrap/books/outcome"] == "repaired"
