import csv
import gzip
from xml.etree import ElementTree

import pytest
from scrapy.crawler import Crawler

from tests.support.bookshop import book, detail_page, frame, list_page, open_shop
from tests.support.running import read_jsonl
from tests.support.site import Reply, Site, redirect
from wrapspiders.spiders.wrapper import WrapperSpider


@pytest.fixture
def shop(site, tmp_path):
    return open_shop(site, tmp_path)


@pytest.fixture
def crawl(scrapy, shop):
    def crawl(*words, **arguments):
        return scrapy.crawl(
            "wrapper", *words, **{"wrapper": "books.json", "start_urls": shop.url(), **arguments}
        )

    return crawl


def books(site, numbers=range(12)):
    return in_order({**book(number), "page": site.url(f"/book/{number}")} for number in numbers)


def in_order(items):
    return sorted(items, key=lambda item: (item["page"], item.get("link", "")))


def test_a_whole_site_and_nothing_beyond_it(crawl, shop):
    with Site({"*": detail_page(book(99))}) as other:
        links = (
            other.url("/book/99"),
            "/away",
            "/dead",
            "/cover.jpg",
            "/private/1",
            "/data",
            "/book/1#reviews",
        )
        shop.pages["/list/3"] += "".join(f'<a href="{link}">x</a>' for link in links)
        shop.pages["/list/3"] += '<a href="/legacy">x</a>'
        legacy = b'<a href="/find?q=\xe9">x</a><a href="/find?q=&#x4e2d;">x</a>'
        shop.pages["/legacy"] = Reply(legacy, headers={"Content-Type": "text/html; charset=cp1252"})
        shop.pages["/away"] = redirect(other.url("/book/98"))
        shop.pages["/data"] = Reply(b"\0\1\2", headers={"Content-Type": "application/octet-stream"})
        shop.pages["/robots.txt"] = "User-agent: *\nDisallow: /private"
        run = crawl()
    assert (run.code, in_order(run.items)) == (0, books(shop))
    assert len(shop.paths) == len(set(shop.paths))
    assert not {"/cover.jpg", "/private/1"} & set(shop.paths)
    assert {"/find?q=%E9", "/find?q=%E4%B8%AD"} <= set(shop.paths)
    assert "/book/99" not in other.paths
    assert "incomplete" not in run.err and "ERROR" not in run.err


def test_a_start_url_may_lead_to_another_site_that_wants_a_cookie(crawl, shop):
    def guarded(page):
        turn_back = Reply(status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})
        return lambda visit: page if visit.headers["Cookie"] == "seen=1" else turn_back

    shop.pages = {path: guarded(page) for path, page in shop.pages.items()}
    with Site({"/": redirect(shop.url())}) as old:
        assert in_order(crawl(start_urls=old.url()).items) == books(shop)


def test_a_sitemap_index_with_a_compressed_sitemap(crawl, shop):
    entries = "".join(f"<url><loc>{shop.url(f'/book/{number}')}</loc></url>" for number in (1, 5, 9))
    entries = f"<url><loc>http://[broken</loc></url>{entries}"
    shop.pages["/a.xml.gz"] = Reply(gzip.compress(f"<urlset>{entries}</urlset>".encode()))
    index = f"<sitemapindex><sitemap><loc>{shop.url('/a.xml.gz')}</loc></sitemap></sitemapindex>"
    shop.pages["/sitemap.xml"] = Reply(index, headers={"Content-Type": "application/xml"})
    run = crawl(start_urls=shop.url("/sitemap.xml"), max_depth=0)
    assert in_order(run.items) == books(shop, (1, 5, 9))


def test_several_wrappers_name_their_items_and_a_list_at_two_addresses_counts_once(crawl):
    items = crawl(wrapper="books.json,rows.json").items
    assert sorted(item["wrapper"] for item in items) == ["books"] * 12 + ["rows"] * 12


def test_a_records_link_merges_its_detail_page(crawl, shop):
    del shop.pages["/book/7"]
    run = crawl(wrapper="rows.json,books.json", merge="link", max_depth=2)
    rows = [{"link": shop.url(f"/book/{number}"), "stock": f"{number + 20} left"} for number in range(12)]
    expected = [
        {**row, **book(number), "page": row["link"], "wrapper": "books"} for number, row in enumerate(rows)
    ]
    expected[7] = {**rows[7], "page": shop.url("/list/2"), "wrapper": "rows"}
    assert in_order(run.items) == in_order(expected)
    assert run.stats["wrap/unmerged"] == 1


def test_allow_deny_and_unique_narrow_the_crawl(crawl, shop):
    shop.pages["/list/2"] = list_page([3, 4], '<a href="/list/3">x</a><a href="/about">x</a>')
    run = crawl(wrapper="rows.json", allow="/list/", deny="3$", unique="link")
    assert sorted(item["link"] for item in run.items) == [shop.url(f"/book/{number}") for number in range(5)]
    assert sorted(shop.paths) == ["/", "/list/2"]


@pytest.mark.parametrize(("cap", "pages"), [({"max_pages": 4}, 4), ({"max_depth": 1}, 6)])
def test_a_crawl_that_hits_a_cap_says_so(crawl, shop, cap, pages):
    run = crawl(**cap)
    assert (run.code, len(shop.paths)) == (0, pages)
    assert "The crawl is incomplete" in run.err


def test_only_a_failing_or_oversized_page_is_lost_and_it_is_counted(crawl, shop):
    shop.pages["/book/4"] = Reply(status=500)
    shop.pages["/book/5"] = frame("x" * 20_000)
    run = crawl(settings={"DOWNLOAD_MAXSIZE": 10_000})
    assert in_order(run.items) == books(shop, set(range(12)) - {4, 5})
    assert (run.stats["wrap/lost/failed"], run.stats["wrap/lost/oversized"]) == (1, 1)
    assert "The crawl is incomplete" in run.err


def test_a_start_page_that_is_down_fails_without_a_traceback(crawl, shop):
    shop.pages["/"] = shop.pages["/robots.txt"] = lambda visit: 1 / 0  # the server hangs up
    run = crawl()
    assert run.code == 1
    assert f"could not start: cannot fetch {shop.url()}" in run.err
    assert "Traceback" not in run.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"start_urls": "shop.example"}, "not an http or https URL"),
        ({"alow": "x"}, "no argument 'alow'"),
        ({"parse": "x"}, "no argument 'parse'"),
        ({"deny": "("}, "not a regular expression"),
        ({"max_pages": "many"}, "not a whole number"),
        ({"merge": "title"}, "the wrapper of the linked pages"),
    ],
)
def test_a_bad_argument_is_named(shop, tmp_path, arguments, cause):
    good = {"wrapper": tmp_path / "books.json", "start_urls": shop.url()}
    assert cause in WrapperSpider.from_crawler(Crawler(WrapperSpider), **good | arguments).refusal


def test_a_refusal_is_one_line_and_leaves_the_old_output(crawl, tmp_path):
    (tmp_path / "old.csv").write_text("kept")
    assert "no wrapper gone.json" in crawl("-O", "old.csv", wrapper="gone.json").error
    assert (tmp_path / "old.csv").read_text() == "kept"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("WRAP_MODE=mend", "it takes repair, stop, watch"),
        ("WRAP_STORE=books.json", "not a database"),
        ("WRAP_MAX_PAGES_PER_SITE=many", "not a whole number"),
        ("WRAP_ALLOW_PRIVATE_ADDRESSES=maybe", "True or False"),
    ],
)
def test_a_bad_setting_gets_one_line(crawl, setting, cause):
    assert cause in crawl("-s", setting, "-L", "ERROR").error


@pytest.mark.parametrize("output", ["/dev/full:jsonl", "books.json/items.jsonl"])
def test_a_crawl_whose_items_cannot_be_written_fails(crawl, output):
    run = crawl("-O", output)
    assert run.code == 1
    assert "could not all be written" in run.err


def test_a_control_character_leaves_xml_output_readable(crawl, shop, tmp_path):
    shop.pages["/book/3"] = detail_page({**book(3), "title": "Red \x1b[31m Mars"})
    crawl("-O", "books.xml")
    titles = [title.text for title in ElementTree.parse(tmp_path / "books.xml").iter("title")]
    assert len(titles) == 12
    assert "Red \ufffd[31m Mars" in titles


def test_a_paused_crawl_resumes_with_each_item_once(scrapy, site, tmp_path):
    open_shop(site, tmp_path, count=24)
    arguments = {"wrapper": "rows.json,books.json", "merge": "link", "start_urls": site.url()}
    settings = {"JOBDIR": "job", "CONCURRENT_REQUESTS": 1}
    first = scrapy.crawl("wrapper", settings={**settings, "CLOSESPIDER_ITEMCOUNT": 5}, **arguments)
    second = scrapy.crawl("wrapper", settings=settings, **arguments)
    assert first.items and second.items and "scheduler/unserializable" not in first.stats
    assert sorted(item["title"] for item in first.items + second.items) == sorted(
        book(n)["title"] for n in range(24)
    )


def test_a_subclass_in_a_host_project_exports_safe_and_whole_csv(scrapy, shop, tmp_path):
    shop.pages["/book/0"] = detail_page({**book(0), "title": "=cmd() Amber 0"})
    source = f"""
from wrapspiders.scheduling import local
from wrapspiders.spiders import wrapper
local.REQUESTS_IN_MEMORY = 2

class Books(wrapper.WrapperSpider):
    name = "books"
    wrapper = "books.json"
    start_urls = [{shop.url("/book/0")!r}]
"""
    scrapy.project(books=source)
    run = scrapy.crawl("books", "-O", "books.csv")
    rows = list(csv.DictReader((tmp_path / "books.csv").read_text().splitlines()))
    assert len(rows) == len(read_jsonl(tmp_path / "crawled.jsonl")) == 12
    assert rows[0]["title"] == "'=cmd() Amber 0"
    assert {row["sale"] for row in rows} == {"", book(2)["sale"], book(7)["sale"]}
    assert run.stats["scheduler/enqueued/disk"] > 0
