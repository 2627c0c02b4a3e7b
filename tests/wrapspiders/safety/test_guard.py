from urllib.parse import urlsplit

import pytest
from scrapy.settings import Settings

from tests.support import fake_web
from tests.support.fake_web import VisitingSpider
from tests.support.site import Reply, Site

NOT_PUBLIC = [
    "http://inside.test/",
    "http://home.test/",
    "http://link.test/",
    "http://10.1.2.3/",
    "http://127.0.0.9/",
    "http://[::1]/",
    "http://2130706441/",
]


@pytest.fixture
def visit(scrapy):
    def visit(start, links, settings=None):
        scrapy.project(fake_web.SETTINGS + "DOWNLOADER_MIDDLEWARES = {}")
        run = scrapy.crawl("visiting", start_urls=start, links=" ".join(links), settings=settings)
        assert run.code == 0, run.err
        return run, {urlsplit(url).hostname for url in run.out.split()}

    return visit


def test_a_public_crawl_stays_public_by_literal_name_and_redirect(visit):
    links = [*NOT_PUBLIC, *(f"http://other.test/to/{url}" for url in NOT_PUBLIC), "http://other.test/"]
    run, hosts = visit(
        "http://public.test/", [*links, "file:///a", "ftp://other.test/", "http://rebinding.test/"]
    )
    assert hosts == {"public.test", "other.test", "rebinding.test"}
    assert run.items == [{"url": "http://other.test/"}]
    assert run.stats["wrap/refused/scheme"] >= 2


def test_a_name_passes_only_if_it_has_addresses_and_all_of_both_families_are_public(visit):
    _, hosts = visit(
        "http://public.test/", [f"http://{name}/" for name in [*fake_web.SYSTEM_NAMES, "no.test"]]
    )
    assert hosts == {"public.test", "public6.test"}


# Answers the guard's lookup with nothing, and then a handler's own with the address of the test's server.
LATE_ANSWER = """
import aiohttp.abc, aiohttp.connector

class Late(aiohttp.abc.AbstractResolver):
    def __init__(self, *args, **kwargs): pass
    async def close(self): pass
    async def resolve(self, host, port=0, family=0):
        return [dict(hostname=host, host="127.0.0.1", port=port, family=socket.AF_INET, proto=0, flags=0)]

assert aiohttp.connector.DefaultResolver
aiohttp.connector.DefaultResolver = Late
DOWNLOAD_HANDLERS = {"http": "scrapy.core.downloader.handlers._aiohttp.AiohttpDownloadHandler"}
"""


def test_the_aiohttp_handler_gets_no_name_that_the_guard_could_not_check(scrapy, site):
    site.pages["*"] = "<p>A page"
    start, link = (site.url().replace("127.0.0.1", name) for name in ("public.test", "no.test"))
    scrapy.project(fake_web.SETTINGS + LATE_ANSWER)
    run = scrapy.crawl("reporting", start_urls=start, links=link)
    assert [item["error"] for item in run.items] == [
        "SiteUnavailable: the site's robots.txt cannot be read: no address was found for no.test"
    ]
    assert {visit.headers["Host"].partition(":")[0] for visit in site.visits} == {"public.test"}


def test_a_private_start_opens_private_addresses_and_no_other_kind(visit):
    _, hosts = visit("http://inside2.test/", NOT_PUBLIC)
    assert hosts == {"inside2.test", "inside.test", "10.1.2.3"}


def test_a_setting_opens_all(visit):
    run, _ = visit("http://public.test/", NOT_PUBLIC[:3], {"WRAP_ALLOW_PRIVATE_ADDRESSES": True})
    assert len(run.items) == 3


def test_a_site_is_capped_and_the_crawl_says_so(visit):
    links = [f"http://other.test/{number}" for number in range(9)]
    run, _ = visit("http://public.test/", [*links, "http://public.test/a"], {"WRAP_MAX_PAGES_PER_SITE": 3})
    assert len(run.items) == 3 + 1
    assert "The crawl is incomplete: a site has more pages" in run.err


def test_the_projects_proxy_carries_the_crawl(scrapy, site):
    site.pages["*"] = "<p>A page"
    scrapy.project(fake_web.SETTINGS + "DOWNLOAD_HANDLERS = {}")
    arguments = ("-a", "start_urls=http://public.test/", "-a", "links=http://unknown.test/")
    run = scrapy("crawl", "visiting", "-s", "DOWNLOAD_DELAY=0", *arguments, env={"http_proxy": site.url("")})
    assert run.stats.get("item_scraped_count") == 1, run.err
    assert "http://unknown.test/" in site.paths


@pytest.mark.parametrize("throttled", [False, True])
def test_robots_txt_with_its_crawl_delay_and_no_cookies(scrapy, site, throttled):
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /b\nCrawl-delay: 0.3\n")
    site.pages["*"] = Reply("<p>A page", headers={"Set-Cookie": "a=1"})
    scrapy.project('SPIDER_MODULES = ["tests.support.fake_web"]')
    settings = {"AUTOTHROTTLE_ENABLED": throttled, "AUTOTHROTTLE_START_DELAY": 0}
    scrapy.crawl("visiting", start_urls=site.url(), links="/a /b /c /d /e", settings=settings)
    assert sorted(site.paths) == ["/", "/a", "/c", "/d", "/e"]
    assert site.visits[-1].time - site.visits[0].time > 4 * 0.3
    assert not any("Cookie" in visit.headers for visit in site.visits)


def test_credentials_go_to_their_site_alone_and_reach_no_log(scrapy, site):
    scrapy.project('SPIDER_MODULES = ["tests.support.fake_web"]\nLOG_LEVEL = "DEBUG"')
    site.pages["*"] = "<p>A page"
    with Site({"*": "<p>A page"}) as other:
        run = scrapy.crawl(
            "visiting", start_urls=site.url().replace("//", "//me:secret@"), links=f"/a {other.url()}"
        )
    assert {visit.headers["Authorization"] for visit in site.visits} == {"Basic bWU6c2VjcmV0"}
    assert {visit.headers["Authorization"] for visit in other.visits} == {None}
    assert "secret" not in run.err


def test_the_defaults_are_safe_and_give_way_to_the_project():
    settings = Settings({"DOWNLOAD_TIMEOUT": 99})
    VisitingSpider.add_defaults(settings)
    assert settings["DOWNLOAD_TIMEOUT"] == 99
    assert settings["DOWNLOAD_DELAY"] > 0
    assert settings["DOWNLOAD_MAXSIZE"] < Settings()["DOWNLOAD_MAXSIZE"]
    assert not settings["TELNETCONSOLE_ENABLED"] and not settings["REMOTE_CONTROL_ENABLED"]
