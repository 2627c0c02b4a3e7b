"""A small site with list pages and detail pages, and wrappers learned from it."""

from functools import cache
from html import escape

import wrappers

WORDS = ("Amber", "Salt", "Winter", "Harbour", "Glass", "Iron", "Paper")
PER_PAGE = 4


def book(number):
    values = {
        "title": f"{WORDS[number % 7]} {WORDS[number // 7 % 7]} {number}",
        "price": f"${number + 3}.{number * 7 % 90 + 10}",
        "tags": [f"tag{number % 3}", f"tag{number % 4 + 3}"],
    }
    return values | ({"sale": f"{number % 40 + 10}% off"} if number % 5 == 2 else {})


def frame(main):
    return f'<html><head><title>Books</title></head><body><nav><a href="/">Home</a></nav>{main}</body></html>'


def detail_page(values, extra=""):
    sale = f'<p class="sale">{values["sale"]}</p>' if "sale" in values else ""
    tags = "".join(f"<li>{tag}</li>" for tag in values["tags"])
    return frame(
        f'<div class="book"><h1>{escape(values["title"])}</h1><p class="price">{values["price"]}</p>{sale}'
        f'<ul class="tags">{tags}</ul></div>{extra}'
    )


def list_page(numbers, extra=""):
    rows = "".join(
        f'<div class="row"><a class="name" href="/book/{number}">{book(number)["title"]}</a>'
        f'<span class="stock">{number + 20} left</span></div>'
        for number in numbers
    )
    return frame(f'<h2>Catalogue</h2><section class="rows">{rows}</section>{extra}')


def pages(count=12):
    found = {f"/book/{number}": detail_page(book(number)) for number in range(count)}
    for index, first in enumerate(range(0, count, PER_PAGE), 1):
        more = f'<footer><a href="/list/{index + 1}">Next</a></footer>' if first + PER_PAGE < count else ""
        found[f"/list/{index}"] = list_page(range(first, min(first + PER_PAGE, count)), more)
    return found | {"/": found["/list/1"]}


def _page(path):
    return wrappers.Page(pages(24)[path], f"http://127.0.0.1{path}")


@cache
def book_wrapper():
    examples = [wrappers.Example(_page(f"/book/{n}"), {"sale": None} | book(n)) for n in (1, 2, 3)]
    return wrappers.learn(examples, [_page(f"/book/{number}") for number in range(4, 24)])


@cache
def row_wrapper():
    rows = [
        {"link": f"http://127.0.0.1/book/{number}", "stock": f"{number + 20} left"} for number in range(4)
    ]
    others = [_page(f"/list/{index}") for index in range(2, 7)]
    return wrappers.learn([wrappers.Example(_page("/list/1"), rows)], others)


def open_shop(site, folder, count=12):
    """Put the pages on a site, and the wrappers books.json and rows.json in a folder."""
    site.pages.update(pages(count))
    for name, wrapper in ("books", book_wrapper()), ("rows", row_wrapper()):
        (folder / f"{name}.json").write_text(wrapper.dumps().replace("http://127.0.0.1/", site.url()))
    return site
