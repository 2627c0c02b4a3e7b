"""The demo: learn, crawl, and crawl again while the shop is redesigned."""

from pathlib import Path

from scrapy import signals
from scrapy.settings import Settings

import wrappers
from wrappers.errors import WrapperError
from wrappers.examples import Example, Record
from wrapspiders.commands.support.background import create_crawler, run_crawl
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.gathering import gather
from wrapspiders.commands.support.reviewing import show_rules
from wrapspiders.commands.support.terminal import counted, print_table, progress, say
from wrapspiders.demo.catalogue import TEAS
from wrapspiders.demo.shop import Shop
from wrapspiders.signals import wrapper_broken, wrapper_repaired
from wrapspiders.spiders.wrapper import WrapperSpider
from wrapspiders.store.versions import current_wrapper

_SHOWN_ITEMS = 5
_TEAS_BEFORE_THE_REDESIGN = 25


def tell(shop: Shop, folder: Path, settings: Settings) -> None:
    file = folder / "teas.json"
    _heading(f"1. A shop runs at {shop.url}. These are the values on three of its pages.")
    _learn(shop, settings).save(file)

    _heading("2. The wrapper spider crawls the shop with these rules.")
    _Crawl(shop, settings).run(file)

    _heading(f"3. It crawls again, and after {_TEAS_BEFORE_THE_REDESIGN} teas the shop is redesigned.")
    shop.redesign(after=_TEAS_BEFORE_THE_REDESIGN)
    _Crawl(shop, settings).run(file)
    say("\nThe repaired rules, which the next crawl would start from", "bold")
    say(current_wrapper(settings, file))

    _heading("Your turn:")
    say("  scrapy wrap learn URL name='A value on that page' price='$9.99' -o mine.json")
    say("  scrapy wrap crawl mine.json URL -O mine.jsonl")


def _heading(text: str) -> None:
    say(f"\n{text}\n", "bold cyan")


def _learn(shop: Shop, settings: Settings) -> wrappers.Wrapper:
    teas = [next(tea for tea in TEAS if tea.was), *[tea for tea in TEAS if not tea.was][:2]]
    print_table([tea.labels for tea in teas])
    with Fetcher(settings) as fetcher:
        pages = dict(fetcher.pages(shop.url + tea.path for tea in teas))
        others = gather(fetcher, pages)
    examples = [Example(page, tea.labels) for page, tea in zip(pages.values(), teas, strict=True)]
    wrapper = wrappers.learn(examples, list(others.values()))
    say()
    show_rules(wrapper, len(examples), len(others))
    return wrapper


class _Crawl:
    def __init__(self, shop: Shop, settings: Settings) -> None:
        self._shop = shop
        self._items: list[Record] = []
        self._crawler = create_crawler(settings, WrapperSpider)
        self._crawler.signals.connect(self._scraped, signals.item_scraped)
        self._crawler.signals.connect(self._broken, wrapper_broken)
        self._crawler.signals.connect(self._repaired, wrapper_repaired)

    def run(self, wrapper: Path) -> None:
        with progress("Crawling"):
            run_crawl(self._crawler, wrapper=str(wrapper), start_urls=[self._shop.url])
        print_table(self._items[-_SHOWN_ITEMS:], list(TEAS[0].labels), f"The last {_SHOWN_ITEMS} items")
        expected = [{**tea.record, "page": self._shop.url + tea.path} for tea in TEAS]
        right = sum(item in self._items for item in expected)
        if not right == len(expected) == len(self._items):
            raise WrapperError(f"{right} of the {len(TEAS)} teas came out right, in {len(self._items)} items")
        say(f"\n{counted(right, 'item')} for {len(TEAS)} teas, each equal to the shop's own data.", "green")

    def _scraped(self, item: Record) -> None:
        self._items.append(item)

    def _broken(self) -> None:
        say(
            f"After {counted(len(self._items), 'item')} the pages stopped fitting, and were held back.",
            "yellow",
        )

    def _repaired(self) -> None:
        say("The wrapper was relearned and checked, and the held pages were replayed.\n", "yellow")
