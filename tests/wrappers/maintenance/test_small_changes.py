"""After a small change to a shop there is no wrong value, no silent loss and no false alarm."""

import json
from dataclasses import replace
from functools import cache

import pytest

from tests.support.small_changes import CHANGES, Shop
from wrappers.maintenance.following import is_surveyed, with_neighbourhoods
from wrappers.maintenance.inspection import inspect_page

SEEDS = range(len(CHANGES))


@cache
def outcome(seed):
    shop = Shop(seed)
    items, reason = shop.run(shop.learn())
    return shop.outcome(items, has_failed=bool(reason))


@pytest.mark.parametrize("seed", SEEDS, ids=lambda seed: str(Shop(seed)))
def test_a_run_ends_right_or_stops_with_good_reason(seed):
    assert outcome(seed) in ("right", "stopped")


def test_most_runs_end_right():
    assert [outcome(seed) for seed in SEEDS].count("right") >= 0.6 * len(SEEDS)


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
