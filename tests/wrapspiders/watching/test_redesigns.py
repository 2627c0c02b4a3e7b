"""Whatever is done to a site, a run ends right or ends with an error."""

import json
import subprocess
import sys
from contextlib import ExitStack

from tests.support.changing_shop import OLD, SPIDER, Shop, book, books, in_order, random_design
from tests.support.running import read_jsonl
from tests.support.site import Site

SEEDS = range(10)
# One process for all the crawls, since starting Scrapy takes longer than a crawl.
CRAWLS = """
import json, sys
from scrapy.crawler import AsyncCrawlerProcess, Crawler

process = AsyncCrawlerProcess({"LOG_LEVEL": "WARNING"})
crawlers = []
for seed, url in enumerate(sys.argv[1:]):
    settings = {
        "ADDONS": {"wrapspiders.Addon": 500}, "WRAP_WRAPPERS": [str(seed)], "BOT_NAME": f"shop{seed}",
        "FEEDS": {f"{seed}.jsonl": {"format": "jsonlines"}}, "LOG_LEVEL": "WARNING", "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
    }
    crawlers.append(Crawler(Books, settings))
    process.crawl(crawlers[-1], url=url)
process.start()
print(json.dumps([crawler.stats.get_value("finish_reason_error") for crawler in crawlers]))
"""


def test_each_run_ends_right_or_with_an_error(tmp_path):
    (tmp_path / "crawls.py").write_text(SPIDER + CRAWLS)
    with ExitStack() as stack:
        shops = [Shop(stack.enter_context(Site()), size=45) for _ in SEEDS]
        for seed, shop in enumerate(shops):
            (tmp_path / str(seed)).mkdir()
            shop.learn().save(tmp_path / str(seed) / "books.json")
            if seed < len(SEEDS) // 2:
                shop.redesign_after(seed % 3 * 12, random_design(seed))
            else:  # both designs at once
                shop.design = lambda number, seed=seed: random_design(seed) if number % 3 == 1 else OLD
        command = [sys.executable, "crawls.py", *(shop.site.url() for shop in shops)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Traceback" not in done.stderr, done.stderr
    failures = json.loads(done.stdout)
    for seed, has_failed in enumerate(failures):
        items = in_order(read_jsonl(tmp_path / f"{seed}.jsonl"))
        if has_failed:
            assert [item for item in items if item not in map(book, range(45))] == [], random_design(seed)
        else:
            assert items == books(range(45)), random_design(seed)
    with_every_field = [seed for seed in SEEDS if len(random_design(seed).order) == 4]
    assert sum(failures[seed] for seed in with_every_field) <= len(with_every_field) // 4, done.stderr
