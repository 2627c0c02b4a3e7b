"""Crawl many sites with the wrapper spider in one process: starting Scrapy takes longer than a crawl."""

import json
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field

from tests.support.running import read_jsonl
from tests.support.site import Site
from wrapspiders.store.database import Store
from wrapspiders.store.runs import Runs

SCRIPT = """
import json, sys
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from wrapspiders.spiders.wrapper import WrapperSpider

process = AsyncCrawlerProcess({"LOG_LEVEL": "WARNING"})
crawlers = []
for settings, arguments in json.load(sys.stdin):
    crawlers.append(Crawler(WrapperSpider, settings))
    process.crawl(crawlers[-1], **arguments)
process.start()
print(json.dumps([crawler.stats.get_stats() for crawler in crawlers], default=str))
"""


@dataclass
class Crawl:
    """`pages` are as for `Site`. Addresses in `arguments` and in the results are paths."""

    wrapper: object
    pages: dict
    arguments: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)
    items: list = None
    stats: dict = None
    paths: list = None
    report: list = None

    @property
    def outcome(self):
        """As the stats say it, which must agree with the exit code."""
        outcome = self.stats["wrap/w/outcome"]
        assert bool(self.stats.get("finish_reason_error")) == (outcome in ("broken", "incomplete"))
        return outcome

    def values(self, name):
        return sorted(item[name] for item in self.items)


def crawl_all(folder, crawls):
    """Run a dict of `Crawl`s, and fill in their results. Each has a store of its own in the folder."""
    with ExitStack() as stack:
        sites = {name: stack.enter_context(Site(crawl.pages)) for name, crawl in crawls.items()}
        jobs = [_job(folder / str(number), crawls[name], sites[name]) for number, name in enumerate(crawls)]
        command = [sys.executable, "-c", SCRIPT]
        done = subprocess.run(command, input=json.dumps(jobs), capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    for number, (name, stats) in enumerate(zip(crawls, json.loads(done.stdout), strict=True)):
        output = folder / str(number) / "items.jsonl"
        text = json.dumps(read_jsonl(output) if output.exists() else []).replace(sites[name].url(""), "")
        crawls[name].items, crawls[name].stats, crawls[name].paths = (
            json.loads(text),
            stats,
            sites[name].paths,
        )
        with Store(folder / str(number) / "store.db", "scrapybot") as store:
            crawls[name].report = Runs(store).latest("w", 1)[0].report
    return crawls


def _job(folder, crawl, site):
    folder.mkdir()
    (folder / "w.json").write_text(crawl.wrapper.dumps().replace("http://127.0.0.1/", site.url()))
    arguments = {"start_urls": "/", **crawl.arguments}
    for name in {"start_urls", "sitemap_urls"} & arguments.keys():
        arguments[name] = arguments[name] and site.url(arguments[name])
    settings = {
        "FEEDS": {str(folder / "items.jsonl"): {"format": "jsonlines"}},
        "WRAP_STORE": str(folder / "store.db"),
        "LOG_LEVEL": "WARNING",
        "DOWNLOAD_DELAY": 0,
        "RETRY_TIMES": 0,
        **crawl.settings,
    }
    return settings, {"wrapper": str(folder / "w.json"), **arguments}
