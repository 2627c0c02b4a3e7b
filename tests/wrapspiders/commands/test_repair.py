import pytest

import wrappers
from tests.support.changing_shop import NEW, WITHOUT_PRICES, Shop, book
from tests.support.small_changes import CHANGES
from tests.support.small_changes import Shop as ChangingShop


@pytest.fixture
def shop(site, tmp_path):
    shop = Shop(site)
    shop.learn().save(tmp_path / "books.json")
    return shop


def test_a_repair_is_shown_and_becomes_the_version_in_use(scrapy, shop, tmp_path):
    learned = (tmp_path / "books.json").read_bytes()
    shop.design = NEW
    run = scrapy.wrap("repair", "books.json")
    assert run.code == 0, run.err
    for shown in ("Old rules", "New rules", book(0)["isbn"], "version 2"):
        assert shown in run.out
    assert (tmp_path / "books.json").read_bytes() == learned
    assert scrapy.wrap("extract", "books.json", shop.url(50)).records == [book(50)]
    assert "nothing to repair" in scrapy.wrap("repair", "books.json").out


def test_saved_pages_are_repaired_from_without_the_network(scrapy, shop, tmp_path):
    (tmp_path / "pages").mkdir()
    for number in range(15):
        (tmp_path / "pages" / f"{number}.html").write_text(NEW.page(book(number)))
    assert scrapy.wrap("repair", "books.json", "pages", "-o", "new.json").code == 0
    assert wrappers.load(tmp_path / "new.json").extract(NEW.page(book(50))) == [book(50)]
    assert shop.site.visits == []


def test_without_proof_nothing_is_written(scrapy, shop, tmp_path):
    shop.design = WITHOUT_PRICES
    error = scrapy.wrap("repair", "books.json", "-o", "new.json").error
    assert "books is broken and is not repaired" in error
    assert "price" in error
    assert not (tmp_path / "new.json").exists()


def test_outside_a_project_commands_and_crawls_share_their_repairs(scrapy, shop):
    shop.design = NEW
    assert scrapy.wrap("repair", "books.json").code == 0
    run = scrapy.crawl("wrapper", wrapper="books.json", start_urls=shop.url(50), max_depth=0)
    assert (run.stats["wrap/books/version"], run.stats["wrap/books/repairs"]) == (2, 0)
    [status] = scrapy.wrap("status", "--json").records
    assert [wrapper["outcome"] for wrapper in status["wrappers"]] == ["healthy"]


def test_an_edit_keeps_the_repair(scrapy, shop, tmp_path):
    shop.design = NEW
    scrapy.wrap("repair", "books.json")
    assert scrapy.wrap("edit", "books.json", "--keep", "price").code == 0
    edited = wrappers.load(tmp_path / "books.json")
    assert edited.extract(NEW.page(book(50))) == [{"price": book(50)["price"]}]


def test_a_page_of_another_kind_makes_no_new_version(scrapy, shop):
    shop.site.pages["/about"] = "<h1>About us</h1><p>We have sold books since 1987.</p>"
    assert "not repaired" in scrapy.wrap("repair", "books.json", shop.site.url("/about")).error


def test_a_refusal_names_the_command_that_settles_it(scrapy, tmp_path):
    shop = ChangingShop(list(CHANGES).index("a price for members"))
    shop.kind, shop.is_list, shop.is_everywhere, shop.has_data = "detail", False, True, False
    shop.learn().save(tmp_path / "shop.json")
    (tmp_path / "pages").mkdir()
    for number in range(6):
        (tmp_path / "pages" / f"{number}.html").write_text(shop.text(number, True), encoding="utf-8")
    assert "--value 'price=RIGHT VALUE'" in scrapy.wrap("repair", "shop.json", "pages").error
    value = f"price={shop.records(0, True)[0]['price']}"
    assert scrapy.wrap("repair", "shop.json", "pages", "--value", value, "-o", "new.json").code == 0
    assert wrappers.load(tmp_path / "new.json").extract(shop.page(9, True)) == shop.records(9, True)
