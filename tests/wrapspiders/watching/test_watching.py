"""Crawls of a site whose layout stays as it is."""

import json

from tests.support.changing_shop import MAINTENANCE, OLD, SPIDER, Project, book, books
from tests.support.running import ScrapyRunner
from tests.support.site import Reply, Site


def test_a_healthy_run_is_counted_stored_and_posted(project, shop):
    learned = project.file.read_bytes()
    with Site({"/hook/secret": "ok"}) as monitor:
        run = project.crawl(WRAP_WEBHOOK=monitor.url("/hook/secret").replace("//", "//me:hunter2@"))
    assert (run.code, run.items) == (0, books(range(60)))
    stats = {key.removeprefix("wrap/books/"): value for key, value in run.stats.items()}
    assert [stats[key] for key in ("outcome", "pages", "records", "fields/price")] == ["healthy", 60, 60, 60]
    assert len(shop.site.paths) == 61
    assert project.last_run().fields["price"]["presence"] == 1
    [post] = monitor.visits
    assert json.loads(post.body) == project.last_run().as_json()
    assert post.headers["Authorization"] == "Basic bWU6aHVudGVyMg=="
    assert "hunter2" not in run.err
    assert project.file.read_bytes() == learned


def test_a_spider_without_wrappers_runs_as_before(tmp_path, shop):
    scrapy = ScrapyRunner(tmp_path)  # not forked, so that nothing is imported ahead
    spider = SPIDER.replace("yield from BookLoader.items(response)", "yield {'title': response.url}")
    spider = spider.replace("errback=", "meta={'wrapper': 'gift'}, errback=")
    spider += "    def closed(self, reason):\n        print('sqlalchemy' in __import__('sys').modules)"
    project = Project(scrapy, shop, spider)
    shop.design = lambda _: MAINTENANCE
    run = project.crawl()
    assert (run.code, len(run.items), run.out) == (0, 60, "False\n")
    assert not [key for key in run.stats if key.startswith("wrap/")]
    assert not project.store.exists()


def test_a_few_odd_pages_are_listed_and_do_not_stop_the_crawl(project, shop):
    unusual = book(30) | {"price": "Ask our staff for a quotation"}
    odd = {
        10: "<html><h1>Sorry, this book has gone</h1></html>",
        30: OLD.page(unusual),
        40: Reply("Gone", 404),
        45: Reply(b"\x89PNG\r\n\x1a\n", headers={"Content-Type": "image/png"}),
    }
    shop.design = lambda number: odd.get(number, OLD)
    run = project.crawl()
    expected = [unusual if item == book(30) else item for item in books(set(range(60)) - {10, 40, 45})]
    assert (run.code, run.items, run.stats["errbacks"]) == (1, expected, 1)
    assert project.last_run().report == ["1 of 58 expected pages did not fit"]
    listed = {page["url"]: page["fate"] for page in project.last_run().listed}
    assert listed == {shop.url(10): "withheld", shop.url(30): "unusual"}
    assert f"withheld: {shop.url(10)}" in run.err
    assert project.status("books", "--accept").code == 0
    assert project.crawl().code == 0


def test_a_loader_may_be_called_on_every_page(scrapy, shop):
    spider = SPIDER.replace(
        "        yield from response.f",
        "        yield from BookLoader.items(response)\n        yield from response.f",
    )
    run = Project(scrapy, shop, spider).crawl()
    assert (run.code, run.items, run.stats["wrap/books/outcome"]) == (0, books(range(60)), "healthy")
    assert run.stats["wrap/books/withheld"] == 0


def test_a_burst_of_maintenance_pages_is_named_and_not_learned_from(project, shop):
    shop.redesign_after(25, MAINTENANCE)
    run = project.crawl()
    assert (run.code, run.stats["finish_reason"], len(run.items)) == (1, "wrapper_blocked", 25)
    assert "maintenance pages" in project.last_run().report[0]
    assert project.last_run().version == 1


def test_a_spider_that_is_locked_out_fails_before_it_has_called_its_loader(project, shop):
    shop.site.pages["/"] = Reply("Forbidden", 403)
    run = project.crawl()
    assert (run.code, run.stats["finish_reason"], project.last_run().cause) == (
        1,
        "wrapper_blocked",
        "blocked",
    )
    assert "1 with 403" in run.err


def test_collapsed_and_empty_runs_fail_until_accepted(project, shop):
    assert project.crawl().code == 0
    shop.size = 12
    run = project.crawl()
    assert (run.code, project.last_run().cause) == (1, "collapsed")
    assert "12 records, where runs with the same arguments gave about 60" in run.err
    assert project.status("books", "--accept").code == 0
    assert project.crawl().code == 0
    shop.size = 0
    assert (project.crawl().code, project.last_run().cause) == (1, "empty")


def test_a_wrapper_that_has_gone_missing_ends_the_crawl_with_one_line_and_a_failed_run(project, shop):
    shop.size = 3
    assert project.crawl().code == 0
    project.file.unlink()
    run = project.crawl()
    [line] = [line for line in run.err.splitlines() if "] ERROR: " in line]
    assert (run.code, project.last_run().cause) == (1, "error")
    assert "no wrapper books" in line


def test_trying_a_callback_on_one_page_records_no_run(project, shop):
    run = project.scrapy("parse", shop.url(7), "--spider=books", "-c", "parse_book", "--nocolour")
    assert (run.code, project.last_run()) == (0, None)
    assert book(7)["isbn"] in run.out


def test_a_spider_of_the_users_that_loses_pages_is_incomplete(project, shop):
    shop.size, shop.design = 20, lambda number: Reply(status=500) if number > 15 else OLD
    run = project.crawl(RETRY_TIMES=0)
    assert (run.code, run.stats["wrap/books/outcome"], run.stats["wrap/books/lost"]) == (1, "incomplete", 4)
