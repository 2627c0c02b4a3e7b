"""Crawls of a site that is redesigned."""

import gzip
from collections import Counter

import pytest

import wrappers
from tests.support.changing_shop import NEW, OLD, SPIDER, WITHOUT_PRICES, Project, book, books, in_order
from tests.support.site import Reply

SIGNALS = """
    @classmethod
    def from_crawler(cls, crawler, **arguments):
        from wrapspiders import signals
        spider = super().from_crawler(crawler, **arguments)
        crawler.signals.connect(spider.broken, signals.wrapper_broken)
        crawler.signals.connect(spider.repaired, signals.wrapper_repaired)
        return spider

    def broken(self, name, cause, report):
        print("broken", name, cause, bool(report))

    def repaired(self, name, wrapper, version):
        print("repaired", name, version, len(wrapper.field_names))
"""


def test_the_life_of_a_wrapper(scrapy, shop):
    project = Project(scrapy, shop, SPIDER + SIGNALS)
    shop.redesign_after(25, NEW)
    run = project.crawl()
    assert (run.code, run.items, run.stats["wrap/books/outcome"]) == (0, books(range(60)), "repaired")
    assert run.out == "broken books layout True\nrepaired books 2 5\n"
    assert "errbacks" not in run.stats
    assert {path for path, times in Counter(shop.site.paths).items() if times > 1} <= set(
        map("/book/{}".format, range(23))
    )

    run = project.crawl()
    assert (run.items, run.stats["wrap/books/version"], run.out) == (books(range(60)), 2, "")

    assert project.status("books", "--rollback", "1").code == 0
    run = project.crawl()
    assert (run.code, run.items) == (1, [])
    assert "version 1 is pinned" in run.err

    assert project.status("books", "--export", "2", "-O", project.file).code == 0
    run = project.crawl()
    assert (run.code, run.items, run.stats["wrap/books/version"]) == (0, books(range(60)), 1)


def test_the_bundled_spider_repairs_too(scrapy, shop):
    shop.learn().save(scrapy.folder / "books.json")
    shop.redesign_after(25, NEW)
    run = scrapy.crawl("wrapper", wrapper="books.json", start_urls=shop.site.url())
    assert (run.code, run.stats["wrap/books/outcome"]) == (0, "repaired")
    assert in_order(run.items) == [book(number) | {"page": shop.url(number)} for number in range(60)]


def test_a_crawl_of_three_pages_is_repaired(project, shop):
    shop.size, shop.design = 3, NEW
    run = project.crawl()
    assert (run.code, run.items) == (0, books(range(3)))


def test_an_interrupted_callback_yields_everything_once(scrapy, shop):
    spider = SPIDER.replace(
        "        yield from BookLoader.items(response)\n",
        "        yield {'before': response.url}\n"
        "        yield from BookLoader.items(response)\n"
        "        yield {'after': response.url, 'priority': response.request.priority}\n",
    )
    project = Project(scrapy, shop, spider, with_urls=False)
    shop.redesign_after(25, NEW)
    run = project.crawl()
    assert (run.code, run.stats["wrap/books/outcome"]) == (0, "repaired")
    assert [item for item in run.items if "title" in item] == books(range(60))
    for key in ("before", "after"):
        assert sorted(item[key] for item in run.items if key in item) == sorted(map(shop.url, range(60)))
    assert {item.get("priority", 0) for item in run.items} == {0}


def test_two_layouts_at_once_end_in_one_wrapper(project, shop):
    shop.design = lambda number: NEW if number % 3 == 1 else OLD
    for outcome in ("repaired", "healthy"):
        run = project.crawl()
        assert (run.code, run.items, run.stats["wrap/books/outcome"]) == (0, books(range(60)), outcome)


def test_old_pages_after_a_repair_are_read_too(project, shop):
    shop.size, shop.design = 30, NEW
    assert project.crawl().stats["wrap/books/version"] == 2
    shop.design = lambda number: OLD if number % 4 == 3 else NEW
    run = project.crawl()
    assert (run.code, run.items) == (0, books(range(30)))


@pytest.mark.parametrize(
    ("mode", "design", "cause"),
    [("repair", WITHOUT_PRICES, "not repaired"), ("stop", NEW, "WRAP_MODE is 'stop'")],
)
def test_without_a_repair_the_crawl_fails_and_accounts_for_every_page(project, shop, mode, design, cause):
    shop.redesign_after(25, design)
    run = project.crawl(WRAP_MODE=mode)
    assert (run.code, run.stats["finish_reason"], len(run.items)) == (1, "wrapper_broken", 25)
    assert all(item in books(range(60)) for item in run.items)
    stored = project.last_run()
    assert cause in stored.report[-1]
    assert stored.pages + stored.withheld == len(set(shop.site.paths) - {"/"} - unreached(run, shop))


def unreached(run, shop):
    """The known pages that were fetched for the repair, before the crawl came to them."""
    reached = {path for path in shop.site.paths if f"{shop.site.url(path)}:" in run.err}
    reached |= {f"/book/{number}" for number in range(60) if book(number) in run.items}
    return set(map("/book/{}".format, range(23))) - reached


def test_a_spider_may_ask_only_for_a_report(scrapy, shop):
    project = Project(scrapy, shop, SPIDER + SIGNALS + '    custom_settings = {"WRAP_MODE": "watch"}')
    shop.redesign_after(25, NEW)
    run = project.crawl()
    assert (run.code, run.stats["finish_reason"], run.out) == (0, "finished", "broken books layout True\n")
    assert (run.stats["wrap/books/suspect"], project.last_run().outcome) == (35, "broken")
    assert len(shop.site.paths) == 61


def test_pages_from_the_http_cache_leave_the_store_as_it_is(project, shop):
    shop.size, shop.design = 25, NEW
    assert project.crawl(HTTPCACHE_ENABLED=True, WRAP_MODE="watch").code == 0
    before = project.last_run()
    run = project.crawl(HTTPCACHE_ENABLED=True)
    assert (run.code, run.items, run.stats["wrap/books/outcome"]) == (0, books(range(25)), "repaired")
    assert project.last_run() == before
    assert project.status("--json").records[0]["wrappers"][0]["version"] == 1


def test_a_chain_of_list_pages_is_repaired_where_it_breaks(scrapy, site, tmp_path):
    def listing(number, row):
        rows = "".join(row.format(**book(n)) for n in range(number * 8, number * 8 + 8))
        more = f'<footer><a href="/list/{number + 1}">Next</a></footer>' * (number < 9)
        return f"<html><body><h1>Catalogue</h1><section>{rows}</section>{more}</body></html>"

    def serve(visit):
        row = old if len(site.paths) <= 5 else new
        body = gzip.compress(listing(int(visit.path.rpartition("/")[2]), row).encode())
        return Reply(body, headers={"Content-Encoding": "gzip"})

    old = '<div class="row"><h2>{title}</h2><i class="by">{author}</i><b class="cost">{price}</b></div>'
    new = '<article><span class="amount">{price}</span><h3>{title}</h3><p class="who">{author}</p></article>'
    expected = [{name: book(n)[name] for name in ("title", "author", "price")} for n in range(80)]
    pages = [wrappers.Page(listing(n, old), site.url(f"/list/{n}")) for n in range(4)]
    wrappers.learn([wrappers.Example(pages[0], expected[:8])], pages[1:]).save(tmp_path / "rows.json")
    site.pages.update({"*": serve, "/robots.txt": ""})
    run = scrapy.crawl("wrapper", wrapper="rows.json", start_urls=site.url("/list/0"))
    assert (run.code, run.stats["wrap/rows/outcome"]) == (0, "repaired"), run.err
    assert in_order(run.items) == [
        item | {"page": site.url(f"/list/{n // 8}")} for n, item in enumerate(expected)
    ]


def test_a_post_is_never_sent_twice(scrapy, shop):
    spider = SPIDER.replace("errback=", 'method="POST", errback=')
    shop.redesign_after(25, NEW)
    run = Project(scrapy, shop, spider).crawl()
    assert (run.code, run.items) == (0, books(range(60)))
    assert sorted(shop.site.paths[1:]) == sorted(f"/book/{number}" for number in range(60))


def test_responses_that_cannot_be_replayed_are_withheld_and_fail_the_run(scrapy, shop):
    spider = SPIDER.replace("BookLoader.items(response)", "BookLoader.items(response.replace())")
    shop.redesign_after(25, NEW)
    run = Project(scrapy, shop, spider, with_urls=False).crawl()
    assert (run.code, len(run.items) + run.stats["wrap/books/withheld"]) == (1, 60)
    assert all(item in books(range(60)) for item in run.items)


def test_a_repair_is_kept_only_after_a_good_run_and_gives_way_when_the_site_goes_back(project, shop):
    def crawl(size, design):
        shop.size, shop.design = size, design
        run = project.crawl()
        return run.code, run.stats["wrap/books/version"], run.stats["wrap/books/outcome"]

    assert crawl(60, OLD) == (0, 1, "healthy")
    assert crawl(25, NEW) == (1, 2, "broken")  # it has collapsed
    assert crawl(60, NEW) == (0, 3, "repaired")
    assert crawl(60, OLD) == (0, 1, "repaired")
    assert crawl(60, OLD) == (0, 1, "healthy")
