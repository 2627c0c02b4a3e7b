"""Crawls that are shared through Redis and PostgreSQL. Both servers are started here, and must be installed.

    python benchmarks/workers.py            # one worker against two, on a site that is slow to answer
    python benchmarks/workers.py --costs    # what a page, a link and a row cost; needs Linux

The site is that of crawl.py: pages of 40 KB with 100 links. Times include starting and closing.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from crawl import HUGE_SITE, SCRAPY, SETTINGS, finish, page, site, values
from scrapy import Request
from scrapy.utils.request import fingerprint

import wrappers

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.servers import PostgreSQL, Redis

ANSWER_SECONDS = 0.5


def crawl(root: str, workers: int, *settings: str) -> tuple[float, float, list[dict[str, object]]]:
    """The wall time, the workers' CPU time, and their items."""
    pages = [wrappers.Page(page(number, 1000), f"{root}/product/{number}") for number in range(23)]
    wrapper = wrappers.learn([wrappers.Example(pages[n], values(n)) for n in range(3)], pages[3:])
    command = [*SCRAPY, "crawl", "wrapper", "-awrapper=products.json", f"-astart_urls={root}/start/0"]
    command += [
        "-Oitems.jsonl",
        *(f"-s{setting}" for setting in (*SETTINGS, "WRAP_TABLE=products", *settings)),
    ]
    environment = os.environ | {"SCRAPY_SETTINGS_MODULE": "wrapspiders.settings"}
    with TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(workers)]
        for folder in folders:
            folder.mkdir()
            wrapper.save(folder / "products.json")
        began = time.monotonic()
        running = [subprocess.Popen(command, cwd=folder, env=environment) for folder in folders]
        results = list(map(finish, folders, running))
        items = sorted((item for _, found in results for item in found), key=lambda item: item["page"])
        return time.monotonic() - began, sum(seconds for seconds, _ in results), items


def compare_workers(count: int, redis: Redis, postgresql: PostgreSQL) -> None:
    with site(count, lambda: time.sleep(ANSWER_SECONDS)) as root:
        shared = (f"WRAP_REDIS={redis.url}", f"WRAP_STORE={postgresql.new_database()}")
        one, _, expected = crawl(root, 1, "CONCURRENT_REQUESTS_PER_DOMAIN=4", *shared)
        two, _, items = crawl(root, 2, "CONCURRENT_REQUESTS_PER_DOMAIN=4", *shared)
    if items != expected or len(items) != count:
        sys.exit(f"the items differ: {len(expected)} and {len(items)} from {count} pages")
    print(f"{count:,} pages, the same items. Seconds: one worker {one:.1f}, two {two:.1f}")
    print(f"speed-up {one / two:.2f}")


def measure_costs(count: int, redis: Redis, postgresql: PostgreSQL) -> None:
    client, store = redis.client(), postgresql.new_database()

    def cpu(root: str, most_items: int = 0) -> tuple[list[float], list[dict[str, object]]]:
        """The seconds of the worker, of Redis and of PostgreSQL, and the items."""
        before = [server_seconds(redis), server_seconds(postgresql)]
        shared = (f"WRAP_REDIS={redis.url}", f"WRAP_STORE={store}", f"CLOSESPIDER_ITEMCOUNT={most_items}")
        _, seconds, items = crawl(root, 1, *shared)
        return [seconds, server_seconds(redis) - before[0], server_seconds(postgresql) - before[1]], items

    with site(1) as root:
        fixed, _ = cpu(root)
    with site(count) as root:
        spent, _ = cpu(root)
    a_page = [1000 * (total - start) / count for total, start in zip(spent, fixed, strict=True)]
    print("CPU ms a page: worker {:.2f}, Redis {:.2f}, PostgreSQL {:.2f}".format(*a_page))
    with psycopg.connect(store) as connection:
        [(size,)] = connection.execute("SELECT pg_total_relation_size('products')")
    print(f"PostgreSQL bytes a row of five fields: {size / count:.0f}")

    with site(HUGE_SITE - 1) as root:
        _, items = cpu(root, count // 10)
        [seen], [queue] = client.keys("*:dupefilter"), client.keys("*:requests")
        for what, key, size in (("URL seen", seen, client.scard), ("request waiting", queue, client.zcard)):
            print(f"Redis bytes a {what}: {client.memory_usage(key, samples=0) / size(key):.0f}")
        # The same pages once more, with a worker that has met none of the links that Redis knows.
        client.delete(queue)
        urls = [f"{root}/start/0", *(item["page"] for item in items)]
        client.srem(seen, *(fingerprint(Request(url)) for url in urls))
        spent, items = cpu(root)
    links = len({url for item in items for url in links_of(item["page"])})
    a_link = [(1000 * (a - b) - len(items) * c) / links for a, b, c in zip(spent, fixed, a_page, strict=True)]
    print("CPU ms a link that only Redis knows: worker {:.3f}, Redis {:.3f}".format(*a_link))


def links_of(url: object) -> list[str]:
    return re.findall(r'href="(.*?)"', page(int(str(url).rpartition("/")[2]), HUGE_SITE - 1))


def server_seconds(server: Redis | PostgreSQL) -> float:
    """Its own CPU time, and that of the processes that it has ended."""
    ticks = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:17]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", type=int, nargs="?", default=1000)
    parser.add_argument("--costs", action="store_true")
    options = parser.parse_args()
    with Redis() as redis, PostgreSQL() as postgresql:
        (measure_costs if options.costs else compare_workers)(options.pages, redis, postgresql)
