"""After a small change to a shop there is no wrong value, no silent loss and no false alarm."""

import json
from dataclasses import replace

import pytest

import wrappers
from tests.support.small_changes import CHANGES, Shop
from wrappers.maintenance.following import is_surveyed, with_neighbourhoods
from wrappers.maintenance.inspection import inspect_page

SEEDS = range(len(CHANGES))


@pytest.mark.parametrize("seed", SEEDS, ids=lambda seed: str(Shop(seed)))
def test_a_page_is_right_or_suspect_and_only_with_good_reason(seed):
    shop = Shop(seed)
    wrapper = shop.learn()
    for number in shop.numbers:
        found = inspect_page(wrapper, shop.page(number, True))
        assert found.suspect or found.records == shop.records(number, True)
        assert not (found.suspect and shop.is_harmless)


def test_runs_end_right_or_stop_and_most_end_right():
    outcomes = []
    for shop in map(Shop, [0, 2, 4, 10, 13, 15, 21, 22, 25, 42]):
        items, reason = shop.run(shop.learn())
        outcomes.append(shop.outcome(items, has_failed=bool(reason)))
    assert set(outcomes) == {"right", "stopped"} and outcomes.count("right") >= len(outcomes) / 2


def test_of_two_plain_prices_the_user_says_which_is_right():
    shop = Shop(list(CHANGES).index("sale with captions"))
    shop.is_everywhere, shop.has_data, shop.said = (
        True,
        False,
        shop.said | {"sale": "Heute", "regular": "Sonst"},
    )
    wrapper, pages = shop.learn(), [shop.page(number, True) for number in range(6)]
    with pytest.raises(wrappers.RepairError, match=r"^price: "):
        wrappers.repair(wrapper, pages)
    repaired = wrappers.repair(wrapper, pages, {"price": shop.records(2, True)[0]["price"]})
    found = inspect_page(repaired, shop.page(9, True))
    assert (found.records, found.suspect) == (shop.records(9, True), None)


def test_a_profile_without_neighbourhoods_raises_no_alarm_and_gains_them_from_healthy_pages():
    shop = Shop(list(CHANGES).index("sale price beside"))
    shop.is_everywhere = True
    profile = json.loads(json.dumps(shop.learn().profile))
    for field in profile["fields"]:
        del field["familiar"]
    older = replace(shop.learn(), profile=profile)
    healthy = list(map(shop.page, shop.numbers))
    assert not is_surveyed(older) and not any(inspect_page(older, page).suspect for page in healthy)
    assert "beside" in inspect_page(with_neighbourhoods(older, healthy), shop.page(9, True)).suspect
