"""A shop with a menu, paged lists and product pages, in pieces from which tests build its variants."""

import json
from functools import cache

import wrappers
from tests.support.changing_shop import book

SIZE, PER_PAGE = 30, 5
MENU = "".join(f'<a href="{path}">{path}</a>' for path in ("/", "/about", "/terms", "/basket"))
CARD = '<div class="card"><a class="name" href="/book/{n}">{title}</a><b class="cost">{price}</b></div>'


def titles(numbers=range(SIZE)):
    return sorted(book(n)["title"] for n in numbers)


def links(paths, place="links"):
    return f'<ul class="{place}">' + "".join(f'<li><a href="{path}">see</a></li>' for path in paths) + "</ul>"


def framed(main, kind="page", head=""):
    return (
        f'<html><head><title>Books</title>{head}</head><body class="{kind}"><nav>{MENU}</nav>'
        f'<main id="main">{main}</main><footer>Since 1921</footer></body></html>'
    )


def product(number, extra="", head="", **changed):
    shown = '<h1>{title}</h1><p class="by">{author}</p><p class="price">{price}</p>'
    return framed(f'<div class="book">{shown.format(**book(number) | changed)}</div>{extra}', "single", head)


def cards(numbers, card=CARD):
    return f'<section class="cards">{"".join(card.format(n=n, **book(n)) for n in numbers)}</section>'


def on_page(page):
    return range((page - 1) * PER_PAGE, min(page * PER_PAGE, SIZE))


def next_link(page):
    return f'<p class="pager"><a href="/list?page={page}">Next</a></p>'


def listing(page, pager=next_link, card=CARD):
    return framed(cards(on_page(page), card) + (pager(page + 1) if page * PER_PAGE < SIZE else ""), "list")


def pages(pager=next_link, card=CARD):
    lists = {f"/list?page={page}": listing(page, pager, card) for page in range(1, SIZE // PER_PAGE + 1)}
    others = {
        path: framed(f"<h1>{path}</h1><p>{'Words. ' * 90}</p>") for path in ("/about", "/terms", "/basket")
    }
    return {"/": lists["/list?page=1"], **lists, **others, **{f"/book/{n}": product(n) for n in range(SIZE)}}


def _page(path):
    return wrappers.Page(pages()[path], f"http://127.0.0.1{path}")


def _values(number, *names):
    return {name: book(number)[name] for name in names}


@cache
def product_wrapper():
    examples = [
        wrappers.Example(_page(f"/book/{n}"), _values(n, "title", "author", "price")) for n in (0, 1, 2)
    ]
    return wrappers.learn(examples, [_page(f"/book/{n}") for n in range(3, 12)])


@cache
def card_wrapper():
    example = wrappers.Example(_page("/list?page=2"), [_values(n, "title", "price") for n in on_page(2)])
    return wrappers.learn([example], [_page(f"/list?page={page}") for page in (3, 4)])


def api_records(numbers):
    return [_values(n, "title", "price") for n in numbers]


@cache
def api_wrapper():
    page = wrappers.Page(json.dumps({"results": api_records(range(5))}), "http://127.0.0.1/api")
    return wrappers.learn([wrappers.Example(page, api_records(range(5)))])
