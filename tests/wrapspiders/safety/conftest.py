from contextlib import ExitStack

import pytest


@pytest.fixture
def visit_sites(scrapy, site):
    """Crawl the same paths on several sites. Gives the run, and for each URL "fetched" or its error."""

    def visit(sites, paths, **settings):
        site.pages["/"] = "<p>The start"
        scrapy.project('SPIDER_MODULES = ["tests.support.fake_web"]')
        with ExitStack() as running:
            links = [running.enter_context(other).url(paths[0]) for other in sites]
            links += [other.url(path) for other in sites for path in paths[1:]]
            run = scrapy.crawl("reporting", start_urls=site.url(), links=" ".join(links), settings=settings)
        return run, {item["url"]: item.get("error", "fetched") for item in run.items}

    return visit
