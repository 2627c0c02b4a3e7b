import gzip

import pytest

from tests.support.site import Reply, Site, redirect

PAGE = "<p>A page"


def test_only_rules_refuse_and_a_robots_txt_that_cannot_be_read_loses_the_site(visit_sites, site):
    rules = "User-agent: *\nDisallow: /"
    too_large = Reply(gzip.compress(b"#" * 9999), headers={"Content-Encoding": "gzip"})
    unreadable = "SiteUnavailable: the site's robots.txt cannot be read: "
    cases = [
        (rules, "Refused: Forbidden by robots.txt"),
        (Reply(rules, 404), "fetched"),
        (redirect("/robots.txt"), "fetched"),
        (Reply(status=500), unreadable + "HTTP status 500"),
        (Reply(status=503), unreadable + "HTTP status 503"),
        (Reply(status=429), unreadable + "HTTP status 429"),
        (too_large, unreadable + "Ignored response"),
        (lambda visit: 1 / 0, unreadable),  # the server hangs up
    ]
    sites = [Site({"/robots.txt": robots, "*": PAGE}) for robots, _ in cases]
    run, outcomes = visit_sites(sites, ["/a", "/b"], DOWNLOAD_MAXSIZE=5000)
    for other, (_, expected) in zip(sites, cases, strict=True):
        assert outcomes[other.url("/a")].startswith(expected)
        assert sorted(other.paths) == (["/a", "/b"] if expected == "fetched" else [])
    assert len(sites[0].visits) == 1
    assert "Traceback" not in run.err


@pytest.mark.parametrize("first", [Reply(status=500), redirect("/rules.txt")], ids=["retry", "redirect"])
def test_a_crawl_that_starts_at_robots_txt_does_not_wait_for_itself(scrapy, site, first):
    replies = iter([first])
    site.pages.update({"/robots.txt": lambda visit: next(replies, ""), "*": PAGE})
    scrapy.project('SPIDER_MODULES = ["tests.support.fake_web"]')
    run = scrapy.crawl("visiting", start_urls=site.url("/robots.txt"), links="/a")
    assert run.items == [{"url": site.url("/a")}]
