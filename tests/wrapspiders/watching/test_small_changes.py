"""Crawls of generated shops: what a run does with unproven values, and with the versions that it makes."""

import pytest

from tests.support.many_crawls import Crawl, crawl_all
from tests.support.small_changes import CHANGES, Shop


def shop_with(change, is_everywhere, kind="detail"):
    shop = Shop(list(CHANGES).index(change))
    shop.is_everywhere, shop.has_data, shop.kind, shop.is_list = is_everywhere, False, kind, kind != "detail"
    return shop


SHOPS = {
    "struck": shop_with("sale in del", True),
    "rivals": shop_with("a price for members", False, "cards"),
    "sold out": shop_with("some sell out", True),
    "sold out in a list": shop_with("some sell out", True, "table"),
    "one author": shop_with("a run by one author", True),
    "moved": shop_with("the price in new markup", True),
}


@pytest.fixture(scope="module")
def crawls(tmp_path_factory):
    crawls = {name: Crawl(shop.learn(), shop.site()) for name, shop in SHOPS.items()}
    moved = crawls["moved"].pages.items()
    crawls["moved"].pages = {
        path.replace("/book/", "/en/shop/item-"): text.replace("/book/", "/en/shop/item-")
        for path, text in moved
    }
    return crawl_all(tmp_path_factory.mktemp("shops"), crawls)


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("struck", "repaired"),
        ("moved", "repaired"),
        ("sold out", "healthy"),
        ("sold out in a list", "healthy"),
        ("one author", "healthy"),
    ],
)
def test_the_run_ends_right(crawls, name, outcome):
    assert crawls[name].outcome == outcome, crawls[name].report
    assert SHOPS[name].outcome(crawls[name].items, has_failed=False) == "right"


def test_a_run_that_cannot_tell_two_prices_apart_stops_and_says_what_would_settle_it(crawls):
    crawl = crawls["rivals"]
    assert (crawl.outcome, SHOPS["rivals"].outcome(crawl.items, has_failed=True)) == ("broken", "stopped")
    assert "beside" in crawl.report[1] and "--value 'price=RIGHT VALUE'" in crawl.report[-1]
