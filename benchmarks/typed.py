"""Time typed extraction beside untyped, and beside parsel with price-parser, dateparser and html-to-markdown.

    python benchmarks/typed.py

Every round has new pages with new prices and dates, so no value is answered from a cache.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from random import Random
from typing import Any

import parsel
from dateparser.date import DateDataParser
from html_to_markdown import convert
from loader import WORDS
from price_parser import Price

import wrappers

PAGES, ROUNDS = 100, 5
DATES = DateDataParser(languages=["en"])  # its quickest form
READERS: dict[str, Callable[[parsel.Selector], Any]] = {
    "title": lambda record: record.css("h2::text").get(),
    "author": lambda record: record.css("span.author::text").get(),
    "price": lambda record: Price.fromstring(record.css("p.price::text").get(), None, ".").amount_float,
    "new": lambda record: bool(record.css("b.new")),
    "date": lambda record: DATES.get_date_data(record.css("time::text").get()).date_obj.date().isoformat(),
    "paragraphs": lambda record: "\n\n".join(
        one.xpath("string()").get() for one in record.css("div.body > p")
    ),
    "markdown": lambda record: convert(record.css("div.body").get()).content,
    "html": lambda record: record.css("div.body").get(),
}
SHORT = {"title": "text", "author": "text", "price": "number", "new": "flag", "date": "date"}
LONG = ("paragraphs", "markdown", "html")


def words(random: Random, count: int) -> str:
    return " ".join(random.choices(WORDS, k=count)).capitalize()


def make_record(random: Random, paragraphs: int) -> tuple[str, dict[str, Any]]:
    """Its markup and its labels."""
    day = date(1990, 1, 1) + timedelta(days=random.randrange(12_000))
    texts = [f"{words(random, 6)} {n} <em>so</em> {words(random, 50)} {n}." for n in range(paragraphs)]
    labels = {
        "title": words(random, 5),
        "author": words(random, 3),
        "price": f"${random.uniform(5, 9000):,.2f}",
        "new": random.choice(["New", None]),
        "date": f"{day:%B} {day.day}, {day.year}",
    }
    labels |= dict.fromkeys(
        LONG if texts else (), texts and f"{texts[0].split(' <')[0]} … {texts[-1].split('> ')[1]}"
    )
    markup = (
        "<article><h2>{title}</h2><span class=author>{author}</span><p class=price>{price}</p>"
        "<time>{date}</time>"
    ).format(**labels)
    body = "".join(f"<p>{text}</p>\n" for text in texts)
    return (
        f"{markup}{'<b class=new>New</b>' if labels['new'] else ''}<div class=body>{body}</div></article>",
        labels,
    )


def make_page(random: Random, records: int, paragraphs: int) -> tuple[wrappers.Page, list[dict[str, Any]]]:
    made = [make_record(random, paragraphs) for _ in range(records)]
    menu = "".join(
        f'<li class="entry"><a href="/c/{n}"><span>Shelf {n}</span></a></li>\n' for n in range(300)
    )
    text = f"<html><ul>{menu}</ul><main>{''.join(markup for markup, _ in made)}</main><ul>{menu}</ul></html>"
    return wrappers.Page(text, "https://shop.test/page"), [labels for _, labels in made]


def compare(name: str, records: int, types: dict[str, str]) -> None:
    random, paragraphs = Random(name), 15 * any(kind in LONG for kind in types.values())
    examples = []
    for page, labels in (make_page(random, records, paragraphs) for _ in range(6)):
        own = [{field: record[field] for field in types} for record in labels[:4]]
        examples.append(wrappers.Example(page, own if records > 1 else own[0]))
    typed = wrappers.learn(examples, types=types)

    def with_parsel(page: wrappers.Page) -> list[dict[str, Any]]:
        found = parsel.Selector(text=page.text).css("article")
        return [{field: READERS[field](record) for field in types} for record in found]

    page = make_page(random, records, paragraphs)[0]
    assert {"markdown", "html"} & set(types) or typed.extract(page) == with_parsel(page)
    engines = [typed.extract, replace(typed, types={}).extract, with_parsel]
    best = [float("inf")] * len(engines)
    for _ in range(ROUNDS):
        pages = [make_page(random, records, paragraphs)[0] for _ in range(PAGES)]
        for number, engine in enumerate(engines):
            fresh = [wrappers.Page(page.text, page.url) for page in pages]
            start = time.process_time()
            for page in fresh:
                engine(page)
            best[number] = min(best[number], (time.process_time() - start) / len(pages))
    own_time, untyped, peer = best
    print(f"{name:12} {own_time / untyped:.2f} x the untyped time; parsel takes {peer / own_time:.0f} x")


if __name__ == "__main__":
    compare("detail", 1, SHORT)
    compare("list", 20, SHORT)
    for kind in LONG:
        compare(kind, 1, {"title": "text", "author": "text", "date": "date", kind: kind})
