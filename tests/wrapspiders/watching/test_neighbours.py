"""Crawls of sites on which a field is missing from some pages, and something else stands near."""

import pytest

import wrappers
from tests.support.learning import PEOPLE, price, title
from tests.support.many_crawls import Crawl, crawl_all

NUMBERS = range(40)


def post(n):
    tags = [] if n % 9 == 5 else [f"topic{(n + step) % 7}" for step in range(1 + n % 3)]
    values = {"title": "" if n == 6 else title(n), "date": f"March {n % 28 + 1}, 2021", "tags": tags}
    return {name: value for name, value in (values | {"author": PEOPLE[n % 7]}).items() if value}


def blog_page(n, is_new):
    values = {"title": "", "tags": [], **post(n)}
    tags = "".join(f'<a rel="tag" href="/t">{tag}</a> ' for tag in values["tags"])
    kind = f'<a rel="tag" href="/c">{"Notes" if n % 5 else "Travel"}</a>'
    if is_new:
        heading = values["title"] and f'<div class="group"><h1 class="name">{values["title"]}</h1></div>'
        facts = f'<div class="when">{values["date"]}</div> <p class="who">{values["author"]}</p> '
        facts += f'<div class="kinds">{kind}</div> ' + (tags and f'<div class="terms">{tags}</div>')
        body = f'<main>{heading}<div class="group">{facts}</div></main>'
    else:
        body = f'<article class="entry"><h1>{values["title"]}</h1><time>{values["date"]}</time>'
        body += f'<span class="by">{values["author"]}</span><footer class="tagged">{tags}</footer></article>'
    return f"<html><head><title>{values['title']} | Blog</title></head><body>{body}</body></html>"


def product(n, has_changed):
    stock = "Unavailable" if has_changed and n % 6 == 4 else f"In stock ({n * 7 % 50} left)"
    is_priceless = has_changed and n in (4, 22)
    return {"title": title(n), "code": f"AB-{n:04}", "stock": stock, "makers": [PEOPLE[n % 7]]} | (
        {} if is_priceless else {"price": price(n)}
    )


def shop_page(n, has_changed, has_filter=False):
    values = product(n, has_changed)
    status = f'<i class="icon {"ban" if values["stock"] == "Unavailable" else "tick"}"></i> {values["stock"]}'
    rows = f"<tr><th>Code</th><td>{values['code']}</td></tr>"
    if "price" in values:
        status = f'<p class="cost">{values["price"]}</p><p>{status}</p>'
        rows += f"<tr><th>Stock</th><td>{values['stock']}</td></tr>"
    elif has_filter:
        status = ""
    choice = '<p>Hide: <i class="icon ban"></i> Unavailable</p>' if has_filter else ""
    body = f'<div class="main"><h1>{values["title"]}</h1>{status}<hr>{choice}</div>'
    body += f'<table class="facts">{rows}</table><ul class="makers"><li>{values["makers"][0]}</li></ul>'
    return f"<html><head><title>{values['title']}</title></head><body>{body}</body></html>"


def crawl(labels, before, after):
    pages = [wrappers.Page(before(n), f"http://127.0.0.1/item/{n}") for n in NUMBERS]
    wrapper = wrappers.learn([wrappers.Example(pages[n], labels(n)) for n in range(3)], pages[3:20])
    home = "".join(f'<a href="/item/{n}">Read</a> ' for n in NUMBERS)
    return Crawl(wrapper, {"/": home} | {f"/item/{n}": after(n) for n in NUMBERS})


@pytest.fixture(scope="module")
def crawls(tmp_path_factory):
    def shop(has_filter):
        return crawl(
            lambda n: product(n, False),
            lambda n: shop_page(n, False, has_filter),
            lambda n: shop_page(n, True, has_filter),
        )

    blog = crawl(post, lambda n: blog_page(n, False), lambda n: blog_page(n, True))
    return crawl_all(
        tmp_path_factory.mktemp("sites"), {"blog": blog, "shop": shop(False), "filter": shop(True)}
    )


def by_number(crawl):
    return {int(item.pop("page").rpartition("/")[2]): item for item in map(dict, crawl.items)}


def test_a_repair_takes_no_byline_for_a_missing_title_and_no_category_for_missing_tags(crawls):
    assert (crawls["blog"].outcome, crawls["blog"].stats["wrap/w/repairs"]) == ("repaired", 1)
    assert by_number(crawls["blog"]) == {n: post(n) for n in NUMBERS}


def test_a_status_is_found_where_other_pages_repeat_it(crawls):
    assert crawls["shop"].outcome == "repaired", crawls["shop"].report
    assert by_number(crawls["shop"]) == {n: product(n, True) for n in NUMBERS}


def test_a_status_that_every_page_shows_is_no_page_s_own(crawls):
    assert crawls["filter"].outcome == "healthy", crawls["filter"].report
    assert [n for n, item in sorted(by_number(crawls["filter"]).items()) if "stock" not in item] == [4, 22]
