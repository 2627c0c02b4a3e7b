"""The CPU time of a whole crawl: the wrapper spider beside a CrawlSpider with XPaths.

    python benchmarks/crawl.py                    # 2,000 pages of 100 links
    python benchmarks/crawl.py --memory 100000    # the wrapper spider's memory as a crawl goes on
    python benchmarks/crawl.py --start-up         # what the plugin adds to another scrapy command

The site is made here and served on loopback. Each crawl is a process of its own, start-up included.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import wrappers

WORDS = "amber salt winter harbour glass iron paper river stone garden night silver north road".split()
LINKS = 100
HUGE_SITE = 50_000
SCRAPY = (sys.executable, "-m", "scrapy")
SETTINGS = (
    *("DOWNLOAD_DELAY=0", "CONCURRENT_REQUESTS_PER_DOMAIN=16", "ROBOTSTXT_OBEY=1", "LOG_LEVEL=WARNING"),
    *("TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0", "HTTPPROXY_ENABLED=0"),
)
PEER = """
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

class Peer(CrawlSpider):
    name = "peer"
    start_urls = [{url!r}]
    rules = [Rule(LinkExtractor(), "parse_item", follow=True)]

    def parse_item(self, response):
        yield {{
            "title": response.xpath("//h1/text()").get(),
            "price": response.xpath("//span[@class='price']/text()").get(),
            "code": response.xpath("//th[.='Code']/following-sibling::td/text()").get(),
            "stock": response.xpath("//p[@class='stock']/text()").get(),
            "tags": response.xpath("//ul[@class='tags']/li/text()").getall(),
            "page": response.url,
        }}
"""
START_UP = """
import time, scrapy.cmdline as cmdline
cmdline._get_commands_from_module("scrapy.commands", False)
before = time.process_time()
import wrapspiders.commands.wrap
print((time.process_time() - before) / before)
"""


def values(number: int) -> dict[str, object]:
    chance = random.Random(number)
    return {
        "title": " ".join(chance.sample(WORDS, 3)).title(),
        "price": f"${chance.uniform(3, 200):.2f}",
        "code": f"P-{number:06}",
        "stock": f"{chance.randint(1, 90)} in stock",
        "tags": [f"{word}-ish" for word in chance.sample(WORDS, chance.randint(1, 4))],
    }


def page(number: int, count: int) -> str:
    """A product, reviews, and links to the next product and to random others: 40 KB, or 4 on a huge site."""
    size = LINKS if count < HUGE_SITE else LINKS // 10
    chance, product = random.Random(-number), values(number)
    targets = [(number + 1) % count, *(chance.randrange(count) for _ in range(size - 1))]
    links = "".join(f'<li class="tile"><a href="/product/{n}"><b>Product {n}</b></a></li>\n' for n in targets)
    reviews = "".join(
        f'<div class="review"><h4>Review</h4><p>{" ".join(chance.choices(WORDS, k=40))}</p></div>\n'
        for _ in range(size)
    )
    tags = "".join(f"<li>{tag}</li>" for tag in product["tags"])
    return f"""<!doctype html><html><head><meta charset="utf-8"><title>Shop</title></head><body>
<nav><ul>{links}</ul></nav><main><h1>{product["title"]}</h1><span class="price">{product["price"]}</span>
<table><tr><th>Code</th><td>{product["code"]}</td></tr></table><p class="stock">{product["stock"]}</p>
<ul class="tags">{tags}</ul></main><section>{reviews}</section></body></html>"""


@contextmanager
def site(count: int, on_request: Callable[[], None] = lambda: None) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            on_request()
            number = self.path.rpartition("/")[2]
            body = b"" if self.path == "/robots.txt" else page(int(number), count).encode()
            if self.path == "/start/0":
                body = b'<a href="/product/0">Enter</a>'
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def start(folder: Path, *words: str) -> subprocess.Popen[bytes]:
    options = [f"-s{setting}" for setting in (*SETTINGS, f"WRAP_STORE={folder}/wrap.db")]
    project = {"SCRAPY_SETTINGS_MODULE": "wrapspiders.settings"} if words[0] == "crawl" else {}
    return subprocess.Popen(
        [*SCRAPY, *words, *options, "-Oitems.jsonl"], cwd=folder, env=os.environ | project
    )


def start_wrapper_spider(folder: Path, root: str, count: int) -> subprocess.Popen[bytes]:
    pages = [wrappers.Page(page(number, count), f"{root}/product/{number}") for number in range(23)]
    examples = [wrappers.Example(pages[number], values(number)) for number in range(3)]
    wrappers.learn(examples, pages[3:]).save(folder / "products.json")
    return start(folder, "crawl", "wrapper", "-awrapper=products.json", f"-astart_urls={root}/start/0")


def finish(folder: Path, crawl: subprocess.Popen[bytes]) -> tuple[float, list[dict[str, object]]]:
    usage = os.wait4(crawl.pid, 0)[2]
    items = map(json.loads, (folder / "items.jsonl").read_text().splitlines())
    return usage.ru_utime + usage.ru_stime, sorted(items, key=lambda item: item["page"])


def compare_cpu(folder: Path, count: int) -> None:
    with site(count) as root:
        ours, items = finish(folder, start_wrapper_spider(folder, root, count))
        (folder / "peer.py").write_text(PEER.format(url=f"{root}/start/0"))
        theirs, expected = finish(folder, start(folder, "runspider", "peer.py"))
    if items != expected or len(items) != count:
        sys.exit(f"the items differ: {len(items)} and {len(expected)} from {count} pages")
    print(f"{count:,} pages, the same items. CPU seconds: wrapper {ours:.1f}, CrawlSpider {theirs:.1f}")
    print(f"ratio {ours / theirs:.3f}")


def trace_memory(folder: Path, count: int) -> None:
    """Reads /proc, so it needs Linux."""
    served = iter(range(sys.maxsize))

    def sample() -> None:
        if (number := next(served)) and number % (count // 10) == 0:
            resident = int(Path(f"/proc/{crawl.pid}/statm").read_text().split()[1]) * os.sysconf(
                "SC_PAGESIZE"
            )
            print(f"{number:>9,} pages  {resident / 1e6:.0f} MB", flush=True)

    with site(count, sample) as root:
        crawl = start_wrapper_spider(folder, root, count)
        seconds, items = finish(folder, crawl)
    print(f"{len(items):,} items, {seconds:.0f} CPU seconds")


def measure_start_up() -> None:
    shares = [float(subprocess.check_output([sys.executable, "-c", START_UP])) for _ in range(11)]
    print(f"the plugin adds {statistics.median(shares):.2%} to the start of a scrapy command")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", type=int, nargs="?", default=2000)
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--start-up", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if options.start_up:
            measure_start_up()
        else:
            (trace_memory if options.memory else compare_cpu)(Path(scratch), options.pages)
