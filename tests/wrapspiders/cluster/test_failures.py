"""A worker, Redis or PostgreSQL goes away in the middle of a crawl."""

import pickle

import pytest

from tests.support.bookshop import book, open_shop
from tests.support.servers import wait_until
from tests.support.workers import Gate

BOOKS = 60
TITLES = {book(number)["title"] for number in range(BOOKS)}
QUICK = {"WRAP_WORKER_TIMEOUT": 2, "WRAP_TABLE": "books"}


@pytest.fixture
def crawl(workers, site, tmp_path):
    open_shop(site, tmp_path, BOOKS)
    return lambda count=1, **settings: workers.start(
        "wrapper", count, QUICK | settings, wrapper="books.json", start_urls=site.url()
    )


def titles(*runs):
    return {item["title"] for run in runs for item in run.items}


def stored_titles(scrapy, store_url):
    rows = scrapy.wrap("query", "SELECT title FROM books", "-s", f"WRAP_STORE={store_url}").records
    return sorted(row["title"] for row in rows)


def errors(run):
    assert "Traceback" not in run.err
    assert "s3cret" not in run.err
    return [line.partition("ERROR: ")[2] for line in run.err.splitlines() if "ERROR: " in line]


def test_a_killed_worker_loses_no_page(crawl, site, scrapy, store_url, redis):
    gate = Gate(site, after=30)
    [leader] = crawl()
    wait_until(lambda: gate.waiting and leader.has_written_items(), "the first worker is in mid-crawl")
    [other] = crawl()
    other.wait_until_joined()
    leader.process.kill()
    gate.open()
    killed, survivor = leader.finish(), other.finish()
    assert survivor.code == 0, survivor.err
    assert survivor.stats["wrap/cluster/recovered"] >= 1
    assert killed.items
    assert titles(killed, survivor) == TITLES
    assert stored_titles(scrapy, store_url) == sorted(TITLES)
    assert redis.client().keys() == []


def test_pages_whose_items_a_full_disk_did_not_take_are_done_again(crawl, tmp_path):
    (tmp_path / "worker0.jsonl").symlink_to("/dev/full")
    [full] = crawl()
    assert full.process.wait(60) == 1 and "No space left" in full.log
    assert titles(crawl()[0].finish()) == TITLES


def test_a_stopped_crawl_goes_on_with_no_item_twice(crawl):
    paused = crawl(CLOSESPIDER_ITEMCOUNT=10, CONCURRENT_REQUESTS=2)[0].finish()
    resumed = crawl()[0].finish()
    assert 10 <= len(paused.items) < BOOKS
    assert sorted(item["title"] for item in paused.items + resumed.items) == sorted(TITLES)


@pytest.mark.parametrize(
    ("server", "message"),
    [("redis", "cannot use Redis at 127.0.0.1"), ("postgresql", "cannot use the store")],
)
def test_a_crawl_stops_without_a_server_and_resumes(request, server, message, crawl, site, scrapy, store_url):
    server = request.getfixturevalue(server)
    gate = Gate(site, after=20)
    [worker] = crawl()
    wait_until(lambda: gate.waiting, "the worker is in mid-crawl")
    server.stop()
    try:
        gate.open()
        stopped = worker.finish()
    finally:
        server.start()
    assert stopped.code == 1
    assert errors(stopped)[0].startswith(message)
    resumed = crawl()[0].finish()
    assert resumed.code == 0, resumed.err
    assert titles(stopped, resumed) == TITLES
    assert stored_titles(scrapy, store_url) == sorted(TITLES)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("redis://:wrong-s3cret@127.0.0.1:{port}", "cannot use Redis at 127.0.0.1"),
        ("redis://me:s3cret/x@127.0.0.1:{port}", "WRAP_REDIS takes a URL"),
    ],
)
def test_a_bad_address_is_refused_in_one_line(url, message, crawl, redis, site):
    run = crawl(WRAP_REDIS=url.format(port=redis.port))[0].finish()
    assert run.code == 1
    assert errors(run)[0].startswith(message)
    assert site.paths == []


@pytest.mark.parametrize(
    "content", [b"no pickle", pickle.dumps({"url": "data:,", "callback": "old"})], ids=["garbage", "renamed"]
)
def test_an_entry_that_cannot_be_decoded_is_a_loss_and_no_hang(crawl, site, redis, content):
    gate = Gate(site)
    [worker] = crawl()
    worker.wait_until_joined()
    [state] = redis.client().keys("*:state")
    redis.client().zadd(state.replace(b":state", b":requests"), {b"0" * 12 + content: 0})
    gate.open()
    run = worker.finish()
    assert errors(run)[0].startswith("A request in Redis cannot be decoded")
    assert "some requests in Redis could not be decoded" in run.stats["wrap/incomplete"]
    assert len(run.items) == BOOKS
