"""A shop that can be redesigned in many ways while it is crawled, and a project that crawls it."""

from argparse import ArgumentParser
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from io import StringIO
from itertools import count
from random import Random

from scrapy.settings import Settings

import wrappers
from tests.support.running import Run, read_jsonl
from wrapspiders.commands import status as status_command
from wrapspiders.store.database import Store
from wrapspiders.store.runs import Runs

WORDS = [
    "Amber",
    "Salt",
    "Winter",
    "Harbour",
    "Glass",
    "Iron",
    "Paper",
    "Orchard",
    "Lantern",
    "River",
    "Moss",
]
GIVEN_NAMES = ["Ada", "Boris", "Chloe", "Dmitri", "Elena", "Farid", "Greta", "Hugo"]
SURNAMES = ["Okafor", "Lindqvist", "Moreau", "Tanaka", "Novak", "Ferreira", "Walsh"]
CAPTIONS = {"author": "Author", "price": "Price", "weight": "Weight", "isbn": "ISBN"}
NEW_CAPTIONS = {"author": "Written by", "price": "Yours for", "weight": "Mass", "isbn": "Catalogue number"}
ROWS = {
    "table": (
        '<table class="{p}facts">{}</table>',
        '<tr><th>{caption}</th><td class="{p}{name}">{value}</td></tr>',
    ),
    "grid": (
        '<div class="{p}grid">{}</div>',
        '<div class="{p}cell"><em>{caption}</em><span>{value}</span></div>',
    ),
    "terms": ('<dl class="{p}terms">{}</dl>', "<dt>{caption}</dt><dd>{value}</dd>"),
}
MAINTENANCE = "<html><title>Down for maintenance</title><h1>We are down for maintenance</h1><p>Back soon.</p>"

SPIDER = """
import scrapy
from wrapspiders import WrapperLoader

class BookLoader(WrapperLoader):
    wrapper = "books"

class Books(scrapy.Spider):
    name = "books"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield from response.follow_all(css="a.book", callback=self.parse_book, errback=self.failed)

    def parse_book(self, response):
        yield from BookLoader.items(response)

    def failed(self, failure):
        self.crawler.stats.inc_value("errbacks")
"""


def book(number):
    random = Random(number)
    return {
        "title": f"The {' '.join(random.sample(WORDS, random.randint(2, 3)))} of {1900 + number}",
        "author": f"{random.choice(GIVEN_NAMES)} {random.choice(SURNAMES)}",
        "price": f"${random.uniform(5, 60):.2f}",
        "weight": f"{random.randint(120, 990)} g",
        "isbn": f"978-{random.randint(10**8, 10**9 - 1)}",
    }


def books(numbers):
    return in_order(map(book, numbers))


def in_order(items):
    return sorted(items, key=lambda item: item.get("title", "")[-4:])


@dataclass(frozen=True)
class Design:
    rows: str = "table"
    prefix: str = ""
    heading: str = "h1"
    order: tuple = tuple(CAPTIONS)
    captions: dict = field(default_factory=CAPTIONS.copy)

    def page(self, values):
        frame, row = ROWS[self.rows]
        rows = "".join(
            row.format(p=self.prefix, name=name, caption=self.captions[name], value=values[name])
            for name in self.order
        )
        return (
            '<html><head><title>Corner Books</title></head><body><nav><a href="/">Home</a></nav>'
            f'<main class="{self.prefix}book"><{self.heading} class="{self.prefix}title">{values["title"]}'
            f"</{self.heading}>{frame.format(rows, p=self.prefix)}</main><footer>Since 1921</footer>"
        )


OLD = Design()
NEW = Design(rows="grid", prefix="x-", heading="h2")
WITHOUT_PRICES = replace(NEW, order=("author", "weight", "isbn"))


def random_design(seed):
    random = Random(seed)
    changes = [
        {"prefix": f"c{random.getrandbits(24):x}-", "heading": random.choice(["h1", "h2"])},
        {"rows": random.choice(["grid", "terms"])},
        {"order": tuple(random.sample(list(CAPTIONS), 4))},
        {"captions": NEW_CAPTIONS},
        {"order": tuple(random.sample(list(CAPTIONS), 3))},
    ]
    chosen = [changes[seed % len(changes)], *random.sample(changes[:4], random.randint(0, 2))]
    return Design(**{key: value for change in reversed(chosen) for key, value in change.items()})


class Shop:
    """`design` is a `Design`, or a function from a book's number to a `Design` or a whole reply."""

    def __init__(self, site, size=60):
        self.site, self.size, self.design, self.folder = site, size, OLD, "book"
        site.pages.update({"/": self._index, "/robots.txt": "", "*": self._book})

    def redesign_after(self, pages, design):
        served = count()
        self.design = lambda _: OLD if next(served) < pages else design

    def learn(self, with_urls=True):
        pages = [wrappers.Page(OLD.page(book(n)), self.url(n) if with_urls else None) for n in range(23)]
        return wrappers.learn([wrappers.Example(pages[n], book(n)) for n in range(3)], pages[3:])

    def url(self, number):
        return self.site.url(f"/book/{number}")

    def _index(self, _):
        return "".join(f'<a class="book" href="/{self.folder}/{n}">Book</a>' for n in range(self.size))

    def _book(self, visit):
        folder, _, number = visit.path.strip("/").partition("/")
        if folder != self.folder or not number.isdigit():
            return None
        design = self.design(int(number)) if callable(self.design) else self.design
        return design.page(book(int(number))) if isinstance(design, Design) else design


def status(*words, **settings):
    """`scrapy wrap status` in this process, which saves starting Scrapy."""
    parser = ArgumentParser()
    status_command.add_arguments(parser)
    with redirect_stdout(StringIO()) as out:
        code = status_command.run(parser.parse_args(map(str, words)), Settings(settings))
    return Run(code, out.getvalue(), "")


class Project:
    """A project made of the add-on, the shop's wrapper, and a spider with a loader."""

    def __init__(self, scrapy, shop, spider=SPIDER, with_urls=True):
        self.scrapy, self.shop = scrapy, shop
        self.store = scrapy.folder / "store.db"
        settings = (
            'ADDONS = {"wrapspiders.Addon": 500}\nWRAP_WRAPPERS = ["host:wrappers"]\n'
            f"WRAP_STORE = {str(self.store)!r}\nCOOKIES_ENABLED = False\nCONCURRENT_REQUESTS = 4"
        )
        self.file = scrapy.project(settings, books=spider) / "wrappers" / "books.json"
        self.file.parent.mkdir(exist_ok=True)
        shop.learn(with_urls).save(self.file)

    def crawl(self, **settings):
        run = self.scrapy.crawl("books", settings=settings, url=self.shop.site.url())
        assert "Traceback" not in run.err, run.err
        run.items = in_order(run.items)
        return run

    def start(self, output, **settings):
        options = [f"-s{name}={value}" for name, value in settings.items()]
        return self.scrapy.start("crawl", "books", f"-aurl={self.shop.site.url()}", "-o", output, *options)

    def items(self, output):
        return in_order(read_jsonl(self.scrapy.folder / output))

    def status(self, *words):
        return status(*words, BOT_NAME="host", WRAP_STORE=self.store)

    def last_run(self):
        with Store(self.store, "host") as store:
            return next(iter(Runs(store).latest("books", 1)), None)
