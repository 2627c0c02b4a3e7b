from dataclasses import replace
from functools import partial

import pytest
from parsel import Selector

from tests.support import changing_shop
from tests.support.bookshop import book_wrapper, row_wrapper
from tests.support.changing_shop import NEW, OLD, WITHOUT_PRICES, Project, Shop
from wrappers import WrapperError, load
from wrappers.editing import drop_fields
from wrapspiders.registry import Source
from wrapspiders.store.database import Store
from wrapspiders.store.health import Health
from wrapspiders.store.runs import Run, Runs
from wrapspiders.store.versions import Lineage

SCRAPED = "<script>alert(1)</script>\x1b[2J"


@pytest.fixture
def status(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Store(tmp_path / "store.db", "wrapspiders") as store:
        lineage = Lineage.open(store, Source.of("books", book_wrapper()))
        lineage.promote(lineage.add(row_wrapper(), "repaired"))
        Lineage.open(store, Source.of("rows", row_wrapper()))
        runs = Runs(store)
        for name, outcome in (
            ("rows", "healthy"),
            ("books", "healthy"),
            ("books", "broken"),
            ("books", "running"),
        ):
            run = Run("wrapspiders", name, "wrapper", "", 1, outcome=outcome, records=7)
            run.fields = {SCRAPED: {"presence": 0.5, "length": 12.5}}
            if outcome == "broken":
                run.report, run.listed = (
                    [SCRAPED],
                    [{"url": SCRAPED, "fate": "withheld", "reason": "no record"}],
                )
            runs.save(run)
    return partial(changing_shop.status, BOT_NAME="wrapspiders", WRAP_STORE="store.db")


def test_the_exit_code_and_json_tell_a_monitor_what_is_broken(status, scrapy):
    run = scrapy.wrap("status", "--json", "-s", "WRAP_STORE=store.db")
    outcomes = {wrapper["name"]: wrapper["outcome"] for wrapper in run.records[0]["wrappers"]}
    assert (run.code, run.records[0]["ok"], outcomes) == (1, False, {"books": "broken", "rows": "healthy"})
    assert status("rows").code == 0


def test_one_wrappers_runs_versions_and_report(status):
    shown = status("wrappers/books.json").out
    for text in ("healthy", "broken", "the file", "repaired", "withheld: <script>"):
        assert text in shown
    assert "\x1b" not in shown


def test_the_page_is_self_contained_and_scraped_text_stays_text(status, tmp_path):
    status("--html", "health.html")
    page = Selector((tmp_path / "health.html").read_text())
    assert not page.css("script, link, [src], [href]")
    assert page.css("section:first-of-type p.report::text").get().startswith("<script>alert(1)")
    [field] = page.css("section")[0].xpath(".//tr[td[1][starts-with(., '<script>')]][.//svg]")
    assert field.css("figcaption::text").getall() == ["50%", "not measured", "12.5", "not measured"]
    assert field.css("svg")[0].css("circle::attr(class)").getall() == ["healthy", "broken", "running"]
    with pytest.raises(WrapperError, match=r"health\.html exists"):
        status("--html", "health.html")


def test_the_page_tells_each_break_and_repair_and_keeps_a_replaced_file(scrapy, site, browser, tmp_path):
    shop = Shop(site, 26)
    project = Project(scrapy, shop)
    for shop.design, mode in (
        (replace(NEW, prefix="y-"), "stop"),
        (NEW, "repair"),
        (WITHOUT_PRICES, "repair"),
    ):
        project.crawl(WRAP_MODE=mode, CONCURRENT_REQUESTS=16)
    drop_fields(shop.learn(), ["isbn"]).save(project.file)
    shop.design = OLD
    project.crawl()
    project.status("--html", tmp_path / "health.html")
    page = Selector((tmp_path / "health.html").read_text())

    def texts(part, css):
        return [" ".join(one.css("::text").getall()) for one in part.css(css)]

    priceless, repaired, stopped = page.css("details.run")
    [withheld] = texts(stopped, "summary span:last-child")
    count = withheld.split(", ")[1].split()[0]
    assert withheld == f"0 records from 0 pages, {count} pages withheld; version 1 of file 1"
    assert texts(stopped, ".report")[0] == f"{count} of {count} pages do not fit"
    assert texts(priceless, "h4") == ["Did not fit: price"]
    assert "price expected a record, saw none Enter(<td class=price>) SkipTo(<em> Price" in str(
        texts(repaired, ".rules tr")
    )
    number = int(texts(repaired, ".values th")[2].rpartition("/")[2])
    price = changing_shop.book(number)["price"]
    assert f"price {changing_shop.book(0)['price']}" in (row := texts(repaired, ".values tr")[3])
    assert f"(nothing) {price}" in row

    project.status("books", "--file", 1, "--export", 2, "-o", tmp_path / "old.json")
    assert load(tmp_path / "old.json").extract(NEW.page(changing_shop.book(3))) == [changing_shop.book(3)]
    with browser.new_page(viewport={"width": 1280, "height": 800}) as tab:
        tab.goto((tmp_path / "health.html").as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 1280


def test_a_worker_that_started_later_does_not_hide_a_failure():
    def last(*runs):
        made = [Run("shop", "books", "books", "", 1, started=s, updated=u, outcome=o) for s, u, o in runs]
        return Health("books", made).last.outcome

    assert last((0, 9, "broken"), (1, 8, "healthy")) == "broken"
    assert last((0, 9, "healthy"), (1, 2, "killed")) == "healthy"
    assert last((0, 9, "broken"), (10, 12, "healthy")) == "healthy"


def test_mistakes_are_named(status):
    with pytest.raises(WrapperError, match="there is books, rows"):
        status("boks")
    with pytest.raises(WrapperError, match="no version 9"):
        status("books", "--rollback", "9")


def test_asking_creates_no_store(tmp_path):
    run = changing_shop.status(WRAP_STORE=tmp_path / "none.db")
    assert (run.code, list(tmp_path.iterdir())) == (0, [])
    assert "has run yet" in run.out


def test_more_runs_than_a_database_can_count_are_refused(status):
    with pytest.raises(WrapperError, match="--runs takes"):
        status("--runs", 10**20)
