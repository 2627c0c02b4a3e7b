"""Time a callback that uses WrapperLoader beside one that uses an ItemLoader with XPaths.

    python benchmarks/loader.py [--kilobytes 56]

Both get a fresh response for each page and must give the same items.
"""

import argparse
import time
from dataclasses import dataclass, field
from random import Random

from itemloaders.processors import Identity, MapCompose, TakeFirst
from scrapy.http import HtmlResponse
from scrapy.loader import ItemLoader

import wrappers
from wrapspiders import WrapperLoader

WORDS = [
    "amber",
    "brook",
    "cedar",
    "delta",
    "ember",
    "fjord",
    "grove",
    "harbour",
    "isle",
    "juniper",
    "knoll",
    "lagoon",
    "meadow",
    "north",
    "orchard",
]
XPATHS = {
    "title": ".//h2/text()",
    "author": ".//span[@class='author']/text()",
    "price": ".//p[@class='price']/text()",
    "stock": ".//p[@class='stock']/b/text()",
    "tags": ".//a[@class='tag']/text()",
}
PAGES, ROUNDS = 60, 7


@dataclass
class Book:
    title: str | None = None
    author: str | None = None
    price: float | None = None
    stock: str | None = None
    tags: list[str] = field(default_factory=list)


def make_record(random: Random) -> dict:
    return {
        "title": " ".join(random.sample(WORDS, 4)).capitalize(),
        "author": " ".join(random.sample(WORDS, 2)).title(),
        "price": f"${random.uniform(5, 90):.2f}",
        "stock": str(random.randint(100, 999)),
        "tags": [f"{word}s" for word in random.sample(WORDS, random.randint(2, 4))],
    }


def make_page(records: list[dict], kilobytes: int, random: Random) -> str:
    def links() -> str:
        return "".join(
            f'<li class="entry"><a href="/c/{n}"><span>{random.choice(WORDS)} {n}</span></a></li>\n'
            for n in range(kilobytes * 7)
        )

    cards = "".join(
        f'<article class="book"><h2>{book["title"]}</h2> by <span class="author">{book["author"]}</span>'
        f'<p class="price">{book["price"]}</p><p class="stock">In stock: <b>{book["stock"]}</b></p>'
        f"<div>{''.join(f'<a class=tag>{tag}</a> ' for tag in book['tags'])}</div></article>\n"
        for book in records
    )
    return f"<html><body><nav><ul>{links()}</ul></nav><main>{cards}</main><ul>{links()}</ul></body>"


def compare(records_per_page: int, kilobytes: int, attributes: dict) -> tuple[float, float]:
    """Microseconds a page with WrapperLoader, and with XPaths."""
    random = Random(0)
    records = [[make_record(random) for _ in range(records_per_page)] for _ in range(PAGES)]
    pages = [make_page(on_page, kilobytes, random) for on_page in records]
    is_list = records_per_page > 1
    examples = [wrappers.Example(pages[n], records[n] if is_list else records[n][0]) for n in range(3)]
    learned = type(
        "Learned", (WrapperLoader,), {**attributes, "wrapper": wrappers.learn(examples, pages[3:10])}
    )
    plain = {"default_item_class": dict, "default_output_processor": TakeFirst(), "tags_out": Identity()}
    by_hand = type("ByHand", (ItemLoader,), plain | attributes)

    def with_xpaths(response: HtmlResponse) -> list:
        cards = response.xpath("//article") if is_list else []
        loaders = [by_hand(selector=card) for card in cards] or [by_hand(response=response)]
        for loader in loaders:
            for name, xpath in XPATHS.items():
                loader.add_xpath(name, xpath)
        return [loader.load_item() for loader in loaders]

    def with_wrapper(response: HtmlResponse) -> list:
        return [loader.load_item() for loader in learned.records(response)]

    best = {with_wrapper: float("inf"), with_xpaths: float("inf")}
    for _ in range(ROUNDS):
        items = []
        for callback in best:
            responses = [HtmlResponse("http://shop.example/", body=page, encoding="utf-8") for page in pages]
            started = time.process_time()
            items.append([callback(response) for response in responses])
            best[callback] = min(best[callback], (time.process_time() - started) / PAGES * 1e6)
        if items[0] != items[1]:
            raise SystemExit("the two loaders give different items")
    return best[with_wrapper], best[with_xpaths]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kilobytes", type=int, default=56, help="the size of a page, without its records")
    kilobytes = parser.parse_args().kilobytes
    typed = {"default_item_class": Book, "price_in": MapCompose(lambda price: float(price[1:]))}
    for page, records_per_page in (("detail page", 1), ("list of 20", 20)):
        for kind, attributes in (("dict", {}), ("dataclass, one processor", typed)):
            ours, theirs = compare(records_per_page, kilobytes, attributes)
            print(f"{page:12} {kind:25} {ours:6.0f} us, XPaths {theirs:6.0f} us: {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
