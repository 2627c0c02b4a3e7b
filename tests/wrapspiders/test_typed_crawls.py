"""Typed values on their way through commands, crawls, feeds and loaders."""

import csv
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from email.utils import formatdate
from itertools import count

from itemloaders.processors import TakeFirst
from scrapy.http import HtmlResponse

import wrappers
from tests.support.learning import framed, title
from tests.support.site import Reply
from wrapspiders import WrapperLoader


def offer(n, price=None):
    badge = "<u class=new>New</u>" if n % 2 else ""
    price = price or f"${n * 450:,.2f}"
    return f"<h2>{title(n)}</h2><b class=cost>{price}</b>{badge}<time>{n + 2} hours ago</time>"


def listing(numbers, **prices):
    rows = "".join(f"<li class=offer>{offer(n, prices.get(f'of_{n}'))}</li>" for n in numbers)
    return framed(f'<ol>{rows}</ol><a href="/">All</a> <a href="/best">Best</a>')


def learn(wrap, site):
    site.pages["/"] = listing(range(8))
    words = [f"title={title(0)}", "price:number=$0.00", "new:flag=no", "added:date=2 hours ago"]
    words += [f"title={title(1)}", "price=$450.00", "new=yes", "added=3 hours ago"]
    assert wrap("learn", site.url(), *words, "--gather", "0", "-o", "offers.json").code == 0


def test_a_feed_has_each_item_once_and_no_text_that_does_not_parse(scrapy, wrap, site, tmp_path):
    learn(wrap, site)
    clock = count(1_700_000_000, 7)
    pages = {"/": listing(range(8), of_5="Call us", of_6="-$3.50"), "/best": listing([3, 1, 9, 4])}
    for path, text in pages.items():
        site.pages[path] = lambda _, text=text: Reply(
            text, headers={"Date": formatdate(next(clock), usegmt=True)}
        )
    run = scrapy.crawl("wrapper", wrapper="offers.json", start_urls=site.url())
    assert (run.code, run.stats["wrap/offers/unparsed/price"], run.stats["wrap/repeats"]) == (0, 1, 3)
    prices = {0: 0.0, 5: None, 6: -3.5}
    assert {item["title"]: (item.get("price"), item["new"]) for item in run.items} == {
        title(n): (prices.get(n, n * 450), n % 2 == 1) for n in [*range(8), 9]
    }
    summary = scrapy.wrap("crawl", "offers.json", site.url(), "-O", "offers.csv")
    assert "left out: 1 text of price that did not fit its type" in summary.out + summary.err
    rows = {row["title"]: row for row in csv.DictReader((tmp_path / "offers.csv").read_text().splitlines())}
    assert [rows[title(n)]["price"] for n in (0, 5, 6)] == ["0.0", "", "-3.5"]
    assert rows[title(0)]["added"].startswith("2023-11-14T20:13")


def test_a_loader_keeps_zero_and_false(wrap, site):
    @dataclass
    class Offer:
        title: str
        price: float
        new: bool
        added: str

    class Plain(WrapperLoader):
        wrapper, default_item_class = "offers.json", Offer

    class First(Plain):
        default_output_processor = TakeFirst()

    learn(wrap, site)
    headers = {"Date": "Tue, 14 Nov 2023 22:00:00 GMT"}
    response = HtmlResponse(site.url(), body=listing(range(4)), encoding="utf-8", headers=headers)
    for loader in (Plain, First):
        assert next(loader.items(response)) == Offer(title(0), 0, False, "2023-11-14T20:00:00+00:00")


def test_discover_proposes_types_and_edit_sets_them(wrap, site):
    site.pages["/"] = re.sub(r"(\d) hours ago", r"1\1/0\1/2024", listing(range(8)))
    printed = wrap("discover", site.url(), "--gather", "0", "-o", "found.json").out
    [command] = [line.split()[2:] for line in printed.splitlines() if "--type" in line]
    assert wrap(*command).code == 0
    assert {"number", "date"} <= {kind.name for kind in wrappers.load("found.json").types.values()}
    assert 1350 in wrap("extract", "found.json", site.url()).records[3].values()


def test_discover_keeps_the_numbers_of_json(wrap, tmp_path):
    rows = [{"name": title(n), "price": n + 0.5, "sizes": [n, n + 1]} for n in range(5)]
    (tmp_path / "page.json").write_text(json.dumps(rows))
    assert "1, 2" in wrap("discover", "page.json", "--gather", "0", "-o", "found.json").out
    assert wrap("extract", "found.json", "page.json").records == rows


def test_work_without_types_imports_none_of_their_libraries():
    source = """
import sys, wrappers
page = "<h1>Lamp</h1><p>$5.00</p><time>May 3, 2024</time>"
wrapper = wrappers.learn([wrappers.Example(page, {"price": "$5.00", "day": "May 3, 2024"})])
assert wrappers.verify(wrapper, [page]) and wrappers.loads(wrapper.dumps()).extract(page)
assert not {"dateparser", "price_parser", "html_to_markdown"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", source], check=True)
