"""A shop whose content and design change, and spiders with selectors of their own for it."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta

WORDS = "Amber Salt Winter Harbour Glass Iron Paper River Stone Garden Night Silver North Road".split()
PER_LIST = 6


@dataclass(frozen=True)
class Design:
    price: str = "price"  # the class
    row: str = "book"
    heading: str = "h1"
    has_weight: bool = False  # a row of the table before the code's
    splits_tags: bool = False  # all but the first stand in a second list
    shows_price: bool = True


OLD = Design()
NEW = replace(OLD, price="amount", row="tile")


def book(number, day=0):
    chance = random.Random(number)
    return {
        "title": f"{' '.join(chance.sample(WORDS, 2))} of {chance.choice(WORDS)}",
        "price": round(chance.uniform(5, 90) + (1000 if number % 7 == 3 else 0) + day * (number % 3), 2),
        "code": f"BK-{7000 + number}",
        "published": date(2001, 1, 1) + timedelta(days=397 * number % 7000),
        "tags": [f"{word.lower()}-ish" for word in chance.sample(WORDS, chance.randint(2, 4))],
        "series": f"The {chance.choice(WORDS)} Cycle" if number % 3 == 0 else None,
    }


def price_tag(values, design):
    return f'<p class="{design.price}">${values["price"]:,.2f}</p>' if design.shows_price else ""


def book_page(number, design=OLD, day=0):
    values = book(number, day)
    tags = [f"<li>{tag}</li>" for tag in values["tags"]]
    tags.insert(1, '</ul><ul class="more">' if design.splits_tags else "")
    weight = f"<tr><th>Weight</th><td>WT-{300 + number}</td></tr>" if design.has_weight else ""
    series = f'<p class="series">{values["series"]}</p>' if values["series"] else ""
    return f"""<!doctype html><title>{values["title"]} | Corner Books</title>
<nav><a href="/list/0">Corner Books</a></nav><main><{design.heading}>{values["title"]}</{design.heading}>
{price_tag(values, design)}{series}<table>{weight}<tr><th>Code</th><td>{values["code"]}</td></tr>
<tr><th>Published</th><td><time>{values["published"]:%B %d, %Y}</time></td></tr></table>
<section class="subjects"><h2>Subjects</h2><ul class="tags">{"".join(tags)}</ul></section></main>"""


def list_page(page, numbers, design=OLD, day=0):
    rows = "".join(
        f'<li class="{design.row}"><a href="/book/{n}">{book(n)["title"]}</a>'
        f"{price_tag(book(n, day), design)}</li>"
        for n in numbers[page * PER_LIST :][:PER_LIST]
    )
    more = f'<a rel="next" href="/list/{page + 1}">Next</a>' if (page + 1) * PER_LIST < len(numbers) else ""
    return f"<!doctype html><title>Corner Books</title><h1>All books</h1><ol>{rows}</ol>{more}"


def stock(site, numbers, design=OLD, day=0):
    site.pages = {f"/book/{n}": book_page(n, design, day) for n in numbers}
    site.pages |= {
        f"/list/{n}": list_page(n, numbers, design, day) for n in range(len(numbers) // PER_LIST + 1)
    }


BOOKS = """
from datetime import datetime
import scrapy

class Books(scrapy.Spider):
    name = "books"

    async def start(self):
        yield scrapy.Request(self.root + "list/0")

    def parse(self, response):
        shelf = {"shelf": response.url[-6:]}
        yield from response.follow_all(css="ol a", callback=self.parse_book, cb_kwargs=shelf)
        yield from response.follow_all(css="a[rel=next]")

    def parse_book(self, response, shelf):
        price = response.css("p.price::text").get()
        yield {
            "title": response.css("h1::text").get(),
            "price": price and float(price.strip("$").replace(",", "")),
            "code": response.css("td::text").get(),
            "published": datetime.strptime(response.css("time::text").get(), "%B %d, %Y").date(),
            "tags": response.css("ul.tags li::text").getall(),
            "series": response.css("p.series::text").get(),
            "shop": "Corner Books",
            "shelf": shelf,
            "seen": datetime.now(),
            "url": response.url,
        }
"""

EVERY_STYLE = """
from dataclasses import dataclass
from decimal import Decimal
import attrs, pydantic, scrapy, web_poet
from itemloaders.processors import MapCompose, TakeFirst
from scrapy.linkextractors import LinkExtractor
from scrapy.loader import ItemLoader
from scrapy.spiders import CrawlSpider, Rule

def amount(text):
    return text and Decimal(text.strip("$").replace(",", ""))

class Loaded(scrapy.Item):
    title = scrapy.Field()
    price = scrapy.Field(input_processor=MapCompose(amount), output_processor=TakeFirst())

@dataclass(frozen=True)
class Frozen:
    title: str
    price: Decimal | None

class Model(pydantic.BaseModel):
    title: str
    price: str
    url: str
    spider: str
    shelf: str

@attrs.define
class Poem:
    title: str
    price: str | None

class BookPage(web_poet.WebPage[Poem]):
    @web_poet.field
    def title(self):
        return self.css("h1::text").get()

    @web_poet.field
    def price(self):
        return self.css("p.price::text").get()

class Styles(CrawlSpider):
    name = "styles"
    rules = [Rule(LinkExtractor("/list/"), "rows", follow=True), Rule(LinkExtractor("/book/"), "book")]

    async def start(self):
        yield scrapy.Request(self.root + "book/0")

    def rows(self, response):
        for row in response.css("li.book"):
            yield {"title": row.css("a::text").get(), "link": row.css("a::attr(href)").get()}

    async def book(self, response):
        loader = ItemLoader(Loaded(), response=response)
        loader.add_css("title", "h1::text")
        loader.add_css("price", "p.price::text")
        yield loader.load_item()
        yield Frozen(response.css("h1::text").get(), amount(response.css("p.price::text").get()))
        yield scrapy.Request(response.url + "?poet", self.by_page_object)
        yield scrapy.Request(response.url + "?strict", self.strict, cb_kwargs={"shelf": response.url[::-1]})

    async def by_page_object(self, response, page: BookPage):
        yield await page.to_item()

    def strict(self, response, shelf):
        title, price = response.css("h1::text").get(), response.css("p.price::text").get()
        return [Model(title=title, price=price, url=response.url, spider=self.name, shelf=shelf)]
"""
