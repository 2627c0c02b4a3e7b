"""Three workers do what one does."""

import re

from tests.support.bookshop import open_shop
from tests.support.changing_shop import NEW, SPIDER, Project, Shop, books, in_order
from tests.support.manual import examples
from tests.support.workers import Gate, run_together, share_out

SLOWLY = {"CONCURRENT_REQUESTS": 2}  # so that no worker takes the whole site


def all_items(runs):
    assert [run.code for run in runs] == [0] * len(runs), "\n".join(run.err for run in runs)
    assert not any("Warning" in run.err or "Traceback" in run.err for run in runs)
    return [item for run in runs for item in run.items]


def test_three_workers_yield_the_items_of_one(scrapy, workers, site, redis, tmp_path):
    open_shop(site, tmp_path, 80)
    site.pages["/"] += "".join(f'<a href="/list/{number}?view=grid">Grid</a>' for number in range(2, 21))
    arguments = {"wrapper": "rows.json,books.json", "merge": "link", "start_urls": site.url()}
    alone = scrapy.crawl("wrapper", **arguments)
    paths = set(site.paths)
    site.visits.clear()
    share_out(site, counts=lambda visit: visit.path.startswith("/book/"))
    gate = Gate(site)
    runs = run_together(workers.start("wrapper", 3, SLOWLY, **arguments), gate)
    assert len(alone.items) == 80
    assert sorted(all_items(runs), key=str) == sorted(alone.items, key=str)
    assert set(site.paths) == paths
    assert sum(bool(run.items) for run in runs) > 1
    assert redis.client().keys() == []


def test_one_worker_repairs_and_the_others_adopt(scrapy, workers, site, store_url):
    shop = Shop(site, 150)
    Project(scrapy, shop, SPIDER.replace("Request(self.url)", "Request(self.url, dont_filter=True)"))
    shop.redesign_after(20, NEW)
    share_out(site, each=3, counts=lambda _: len(site.paths) > 30)
    gate = Gate(site)
    runs = run_together(workers.start("books", 3, SLOWLY | {"DOWNLOAD_DELAY": 0.03}, url=site.url()), gate)
    assert in_order(all_items(runs)) == books(range(150))
    assert sum("repaired in a crawl" in run.err for run in runs) == 1
    assert any("repaired by another job" in run.err for run in runs)
    [wrapper] = scrapy.wrap("status", "--json", "-s", f"WRAP_STORE={store_url}").records[0]["wrappers"]
    assert (len(wrapper["versions"]), wrapper["outcome"]) == (2, "repaired")


def test_the_leader_judges_the_whole_crawl(scrapy, workers, site):
    shop = Shop(site, 30)
    Project(scrapy, shop)
    gate = Gate(site)
    assert len(all_items(run_together(workers.start("books", 2, SLOWLY, url=site.url()), gate))) == 30
    for shop.size, complaint in [(9, "the same arguments gave about 30"), (0, "no page gave a record")]:
        run = workers.start("books", url=site.url())[0].finish()
        assert run.code == 1
        assert complaint in run.err


def test_workers_keep_limits_together(workers, site, tmp_path):
    open_shop(site, tmp_path, 80)
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.05"
    gate = Gate(site)
    arguments = {"wrapper": "books.json", "start_urls": site.url(), "unique": "tags", "max_pages": 40}
    items = all_items(run_together(workers.start("wrapper", 2, SLOWLY, **arguments), gate))
    assert len(site.paths) == 40
    assert len(items) == len({str(item["tags"]) for item in items}) == 12
    # Each worker keeps twice the delay. Had each kept its own, they would have taken 20 delays.
    assert site.visits[-1].time - gate.opened > 30 * 0.05


def test_a_request_that_cannot_be_pickled_stays_with_its_worker(scrapy, workers, site):
    spider = SPIDER.replace("self.parse_book,", "lambda page: self.parse_book(page),")
    spider = spider.replace('css="a.book"', '2 * response.css("a.book")')
    Project(scrapy, Shop(site, 6), spider)
    run = workers.start("books", url=site.url())[0].finish()
    assert in_order(run.items) == books(range(6))
    assert (run.stats["scheduler/enqueued"], run.stats["dupefilter/filtered"]) == (7, 6)
    assert run.err.count("are lost if this worker stops") == 1


def test_trying_out_a_page_joins_no_crawl(scrapy, site, redis):
    scrapy.project(f'ADDONS = {{"wrapspiders.Addon": 500}}\nWRAP_REDIS = {redis.url!r}')
    site.pages["/"] = "A page"
    run = scrapy("fetch", site.url())
    assert run.out.strip() == "A page"
    assert "cmdstat_evalsha" not in redis.client().info("commandstats")


def test_the_manuals_command(scrapy, site, redis, store_url, tmp_path):
    open_shop(site, tmp_path)
    command = examples("cluster.md", "sh")[0].replace("https://shop.example/", site.url())
    command = re.sub(r"postgresql://\S+", store_url, re.sub(r"redis://\S+", redis.url, command))
    run = scrapy(
        *command.split()[1:], "-sDOWNLOAD_DELAY=0", env={"SCRAPY_SETTINGS_MODULE": "wrapspiders.settings"}
    )
    assert run.stats["wrap/table/rows"] == 12
    assert "s3cret" not in run.err
