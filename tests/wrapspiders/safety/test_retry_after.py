import signal
from email.utils import formatdate
from time import time

import pytest
from scrapy.http import Headers

from tests.support.servers import wait_until
from tests.support.site import Reply, Site
from wrapspiders.safety.retry_after import retry_after

PAGE = "<p>A page"
PATHS = [f"/{number}" for number in range(6)]
NOON = "Sun, 06 Nov 1994 12:00:00 GMT"


def put_off(seconds, status=429):
    return Reply(status=status, headers={"Retry-After": str(seconds)})


def first(*replies):
    waiting = iter(replies)
    return lambda visit: next(waiting, PAGE)


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [
        ("120", 120),
        (" 1.5 ", 1.5),
        ("Sun, 06 Nov 1994 12:02:00 GMT", 120),
        ("Sunday, 06-Nov-94 12:02:00 GMT", 120),
        ("Sun Nov  6 12:02:00 1994", 120),
        ("Sun, 06 Nov 1994 11:00:00 GMT", 0),
        *((nonsense, None) for nonsense in ("", "soon", "-5", "nan", "Sun, 99 Nov 1994 12:02:00 GMT")),
    ],
)
def test_seconds_or_a_date_by_the_servers_clock(asked, seconds):
    assert retry_after(Headers({"Retry-After": asked, "Date": NOON})) == seconds


def test_a_date_counts_from_our_clock_if_the_server_shows_none():
    assert 3000 < retry_after(Headers({"Retry-After": formatdate(time() + 3600, usegmt=True)})) <= 3600


def test_a_whole_site_waits_and_nothing_is_lost_or_cached(visit_sites):
    often = Site({"*": first(*[put_off(1, 503)] * 4), "/robots.txt": ""})
    once = Site({"*": first(PAGE, put_off(2)), "/robots.txt": first(put_off(1))})
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, "HTTPCACHE_ENABLED": True, "RETRY_TIMES": 0}
    _, outcomes = visit_sites([often, once], PATHS, WRAP_MAX_PAGES_PER_SITE=len(PATHS), **settings)
    assert list(outcomes.values()) == ["fetched"] * 2 * len(PATHS)
    assert len(once.paths) == len(PATHS) + 1
    assert once.visits[1].time - once.visits[0].time >= 1
    assert once.visits[4].time - once.visits[3].time >= 2


def test_a_wait_past_the_limit_loses_the_site_at_once_and_asks_it_no_more(visit_sites):
    closed = Site({"*": put_off(901), "/robots.txt": ""})
    stubborn = Site({"*": put_off(1), "/robots.txt": ""})
    other = Site({"*": PAGE})
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, "WRAP_MAX_RETRY_AFTER": 2}
    _, outcomes = visit_sites([closed, stubborn, other], PATHS, **settings)
    for path in PATHS:
        assert "a longer wait than the 2 seconds" in outcomes[closed.url(path)]
        assert outcomes[stubborn.url(path)].startswith("SiteUnavailable")
        assert outcomes[other.url(path)] == "fetched"
    assert len(closed.paths) == 1


def test_a_page_that_is_always_put_off_is_lost_alone(scrapy, site):
    site.pages.update({"*": PAGE, "/0": put_off(0)})
    scrapy.project(
        'SPIDER_MODULES = ["tests.support.fake_web"]\n'
        "from wrapspiders.safety import retry_after\nretry_after._SHORTEST_PAUSE = 0"
    )
    run = scrapy.crawl("reporting", start_urls=site.url(), links=" ".join(PATHS))
    [error] = [item["error"] for item in run.items if "error" in item]
    assert "has put it off 10 times in a row" in error
    assert len(run.items) == len(PATHS)


def test_a_paused_crawl_stops_when_told_and_resumes(scrapy, site, tmp_path):
    site.pages.update({"/": PAGE, "/robots.txt": "", "*": put_off(800)})
    scrapy.project('SPIDER_MODULES = ["tests.support.fake_web"]\nJOBDIR = "job"\nLOG_FILE = "log"')
    arguments = {"start_urls": site.url(), "links": " ".join(PATHS)}
    with scrapy.start(
        "crawl", "visiting", *(f"-a{name}={value}" for name, value in arguments.items())
    ) as crawl:
        try:
            wait_until(lambda: site.paths[1:] and "pause" in (tmp_path / "log").read_text(), "it is paused")
            crawl.send_signal(signal.SIGTERM)
            crawl.communicate(timeout=60)
        finally:
            crawl.kill()
    site.pages["*"] = PAGE
    run = scrapy.crawl("visiting", **arguments)
    assert sorted(item["url"] for item in run.items) == [site.url(path) for path in PATHS]
