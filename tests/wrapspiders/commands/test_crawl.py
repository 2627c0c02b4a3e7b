import pytest

from tests.support.bookshop import open_shop
from tests.support.running import read_jsonl
from tests.support.site import Reply


@pytest.fixture
def shop(site, tmp_path):
    return open_shop(site, tmp_path)


def test_it_runs_outside_a_project_and_shares_the_spiders_history(scrapy, shop):
    run = scrapy.wrap("crawl", "books.json", shop.url(), "--deny", "/book/11")
    assert run.code == 0 and len(run.records) == 11
    assert run.err.startswith("11 items from ") and "books: healthy" in run.err
    assert scrapy.crawl("wrapper", wrapper="books.json", start_urls=shop.url(), deny="/book/11").code == 0
    [status] = scrapy.wrap("status", "--json").records
    assert [(run["spider"], run["records"]) for run in status["wrappers"][0]["runs"]] == [("wrapper", 11)] * 2


def test_in_a_project_without_the_spider_a_cap_is_told_and_is_no_failure(scrapy, shop, tmp_path):
    scrapy.project()
    run = scrapy.wrap("crawl", "books.json", shop.url(), "-a", "max_pages=4", "-O", "books.jsonl")
    assert (run.code, run.err) == (0, "")
    assert "max_pages=4" in run.out and "The items are in books.jsonl." in run.out
    assert len(read_jsonl(tmp_path / "books.jsonl")) == 3


def test_the_reason_for_a_failure_comes_first_and_once(scrapy, shop):
    shop.pages["/"] = Reply(status=404)
    run = scrapy.wrap("crawl", "books.json", shop.url(), "-O", "books.csv")
    assert run.code == 1 and not run.err
    assert run.out.startswith("error: ") and "HTTP status 404" in run.out.splitlines()[0]
    assert run.out.count("HTTP status 404") == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "say where to start"),
        (("URL", "-O", "books.txt"), "end the output's name"),
        (("URL", "-o", "rows.json"), "appending would spoil"),
        (("URL", "-a", "deny"), "NAME=VALUE"),
        (("URL", "--changes"), "--changes needs --table"),
        (("sites.txt",), "sites.txt is no file of start URLs"),
    ],
)
def test_a_bad_command_gets_one_line(wrap, shop, words, message):
    assert message in wrap("crawl", "books.json", *words).error


def test_the_wrapper_comes_before_the_url(wrap, shop):
    assert "give the wrapper first" in wrap("crawl", shop.url(), "books.json").error


def test_the_wrapper_is_never_the_output(scrapy, shop):
    assert "is an input" in scrapy.wrap("crawl", "books.json", shop.url(), "-O", "./books.json").error
