from dataclasses import replace

import pytest

import wrappers
from tests.support.redesigns import Design, book
from wrappers.maintenance.following import absorb, known_urls, summarize
from wrappers.maintenance.inspection import inspect_page
from wrappers.profile.model import Profile

SITE = Design()


@pytest.fixture(scope="module")
def wrapper():
    return SITE.learn()


def run(wrapper, pages):
    return [inspect_page(wrapper, page) for page in pages]


def reworded(numbers):
    pages = SITE.pages(numbers)
    return [wrappers.Page(page.text.replace('"price">$', '"price">from $'), page.url) for page in pages]


def test_a_profile_follows_slow_change(wrapper):
    assert not wrappers.verify(wrapper, reworded(range(20, 40))).ok
    followed = absorb(wrapper, run(wrapper, SITE.pages(range(100, 150)) + reworded(range(150, 160))))
    assert wrappers.verify(wrappers.loads(followed.dumps()), reworded(range(20, 40))).ok
    assert followed.layouts == wrapper.layouts


def test_a_broken_run_is_never_absorbed(wrapper):
    assert absorb(wrapper, run(wrapper, reworded(range(20, 60)))) is wrapper


def test_known_pages_get_their_new_values(wrapper):
    followed = absorb(wrapper, run(wrapper, replace(SITE, price_factor=1.1).pages([1, 20])))
    [price] = (field for field in Profile.of(followed).fields if field.name == "price")
    assert price.known[:2] == ((book(0)["price"],), (book(1, 1.1)["price"],))


def test_a_written_wrapper_gains_a_profile_from_a_healthy_run(wrapper):
    written = replace(wrapper, profile={})
    followed = absorb(written, run(written, SITE.pages(range(20, 50))))
    assert known_urls(followed) == [SITE.url(number) for number in (20, 21, 22)]
    assert not wrappers.verify(followed, reworded(range(60, 80))).ok


def test_a_summary_has_each_field(wrapper):
    summary = summarize(wrapper, run(wrapper, SITE.pages(range(30))))
    assert list(summary) == wrapper.field_names
    assert summary["prize"]["presence"] == pytest.approx(1 / 3, abs=0.01)
    assert summary["pages"]["digits"] == summary["title"]["variety"] == 1
    assert summarize(wrapper, [])["title"]["presence"] == 0
