import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.bookshop import book_wrapper, row_wrapper
from wrappers import WrapperError
from wrapspiders.registry import Source
from wrapspiders.store.database import Store
from wrapspiders.store.parked import ParkedPages
from wrapspiders.store.runs import Run, Runs
from wrapspiders.store.schema import LEASE_SECONDS
from wrapspiders.store.versions import Lineage


@pytest.fixture
def store(store_address):
    with Store(store_address, "shop") as opened:
        yield opened


@pytest.fixture
def lineage(store):
    return Lineage.open(store, Source.of("books", book_wrapper()))


@pytest.fixture
def wait(monkeypatch):
    now = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_versions_belong_to_a_project_a_name_and_a_content(store_address, store, lineage):
    assert lineage.add(row_wrapper(), "repaired") == 2
    assert lineage.current().number == 1
    lineage.promote(2)
    assert Lineage.open(store, Source.of("books", book_wrapper())).current().wrapper.is_list
    assert Lineage.open(store, Source.of("novels", book_wrapper())).current().number == 1
    assert Lineage.open(store, Source.of("books", row_wrapper())).current().number == 1
    with Store(store_address, "another") as others:
        assert Lineage.open(others, Source.of("books", book_wrapper())).current().number == 1


def test_a_pin_holds_against_crawls_but_not_against_the_user(lineage):
    lineage.pin(1)
    lineage.promote(lineage.add(row_wrapper(), "by a crawl that began before the pin"))
    assert (lineage.current().number, lineage.current().pinned) == (1, True)
    lineage.promote(lineage.add(row_wrapper(), "by the user"), overrule_pin=True)
    assert (lineage.current().number, lineage.current().pinned) == (3, False)
    with pytest.raises(WrapperError, match="no version 4"):
        lineage.pin(4)


def test_concurrent_repairs_get_their_own_numbers(lineage):
    with ThreadPoolExecutor(4) as jobs:
        assert sorted(jobs.map(lineage.add, [row_wrapper()] * 8, ["repaired"] * 8)) == list(range(2, 10))


def test_the_turn_to_repair_passes_on_when_it_is_ended_or_abandoned(lineage, wait):
    assert [lineage.claim_repair(job) for job in "aba"] == [True, False, True]
    lineage.end_repair("a")
    assert [lineage.claim_repair(job) for job in "ba"] == [True, False]
    wait(LEASE_SECONDS + 1)
    assert lineage.claim_repair("a")


def test_a_dead_workers_pages_are_adopted_once(store, wait):
    dead, first, second = (ParkedPages(store) for _ in range(3))
    token = dead.put({"body": b"\0"}, "job")
    dead.mark_queued(dead.put({}, "job"))
    assert first.adopt("job", only_abandoned=True) == []
    wait(LEASE_SECONDS + 1)
    assert [worker.adopt("job", only_abandoned=True) for worker in (first, second)] == [[token], []]
    assert first.get(token) == {"body": b"\0"}


def test_a_run_that_falls_silent_shows_as_killed(store, wait):
    runs = Runs(store)
    runs.save(Run("shop", "books", "spider", "", 1, report=["\0"]))
    assert runs.latest("books", 1)[0].outcome == "running"
    wait(10 * LEASE_SECONDS)
    assert runs.latest("books", 1)[0].outcome == "killed"
