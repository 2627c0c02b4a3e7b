"""Measure what the middleware adds to the CPU time of a crawl.

    python benchmarks/watching.py [--pages 2000]

Two spiders with a WrapperLoader crawl the site of crawl.py, with and without the add-on. One follows its
links as spiders mostly do. The other is given its addresses and parses nothing, which is the worst case.
"""

import argparse
import tempfile
from pathlib import Path

from crawl import finish, page, site, start, values

import wrappers

SPIDER = """
from scrapy import Request, Spider
from wrapspiders import WrapperLoader

class Products(WrapperLoader):
    wrapper = "products.json"

class Shop(Spider):
    name = "shop"
    start_urls = [f"{root}/product/{{number}}" for number in range({count})]

    async def start(self):
        for url in self.start_urls:
            yield Request(url)

    def parse(self, response):
        yield from Products.items(response, item={{"page": response.url}})
        if {follows}:
            yield from response.follow_all(css="nav a")
"""
ADDON = '-sADDONS={"wrapspiders.Addon": 500}'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    count = options.pages
    with site(count) as root, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        known = [wrappers.Page(page(number, count), f"{root}/product/{number}") for number in range(23)]
        examples = map(wrappers.Example, known, map(values, range(3)))
        wrappers.learn(examples, known[3:]).save(folder / "products.json")
        for follows in (True, False):
            (folder / "shop.py").write_text(SPIDER.format(root=root, count=count, follows=follows))
            seconds = []
            for words in [(), (ADDON,)] * options.rounds:
                used, items = finish(folder, start(folder, "runspider", "shop.py", *words))
                if len(items) != count:
                    raise SystemExit(f"{len(items)} items from {count} pages")
                seconds.append(used)
            plain, watched = min(seconds[::2]), min(seconds[1::2])
            kind = "following links" if follows else "following none"
            print(f"{kind}: CPU seconds plain {plain:.2f}, watched {watched:.2f}, {watched / plain - 1:+.1%}")


if __name__ == "__main__":
    main()
