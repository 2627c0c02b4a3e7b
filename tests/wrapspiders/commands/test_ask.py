from urllib.parse import unquote_plus

import pytest

QUESTION = "Who wrote Glass Harbour?"
PAGE = "<p>Glass Harbour was written by Nora Quill.</p>"


def test_a_folder_answers(scrapy, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages" / "a.html").write_text(PAGE)
    (tmp_path / "pages" / "b.txt").write_text("Quill wrote Glass Harbour \x1b[2J at sea.")
    run = scrapy.wrap("ask", QUESTION, "pages", "--limit", "1")
    [answer] = run.records
    assert (run.code, answer["answer"], len(answer["sources"])) == (0, "Nora Quill", 2)
    assert answer["sources"][0]["url"].endswith("a.html")
    assert "\x1b" not in run.out
    run = scrapy.wrap("ask", "Who painted Red Dawn?", "pages")
    assert (run.code, run.out, run.err.strip()) == (1, "", "No answer in 2 pages.")


def test_a_search_is_loosened_until_it_has_results_and_its_menus_are_not_read(scrapy, site):
    def search(visit):
        is_found = unquote_plus(visit.path).endswith("=Glass Harbour")
        return '<a href="/about">About</a>' + '<a href="/gone">1</a><a href="/book">2</a>' * is_found

    site.pages |= {"/search": search, "/book": PAGE}
    run = scrapy.wrap(
        "ask", QUESTION, "--search", site.url("/search") + "?q={query}", "-s", "DOWNLOAD_DELAY=0"
    )
    assert run.records[0]["sources"] == [{"sentence": PAGE[3:-4], "url": site.url("/book")}]
    assert "/about" not in site.paths
    assert "404" in run.err


def test_stored_pages_answer_until_they_are_cleared(scrapy, site):
    site.pages["/"] = PAGE
    spider = f"""
import scrapy

class Reader(scrapy.Spider):
    name = "s"
    start_urls = [{site.url()!r}]

    def parse(self, response):
        pass
"""
    scrapy.project('ADDONS = {"wrapspiders.Addon": 500}', s=spider)
    scrapy.crawl("s", settings={"WRAP_STORE_PAGES": True})
    assert scrapy.wrap("ask", QUESTION).records[0]["answer"] == "Nora Quill"
    assert scrapy.wrap("ask", "--clear").out == "Deleted 1 stored page.\n"
    assert "no pages are stored" in scrapy.wrap("ask", QUESTION).error


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["Who", "wrote", "it"], "in quotes"),
        ([QUESTION, "missing.html"], "cannot read"),
        ([QUESTION, "--search", "http://127.0.0.1/find"], "{query}"),
    ],
)
def test_bad_input_gets_one_line(scrapy, words, message):
    assert message in scrapy.wrap("ask", *words).error
