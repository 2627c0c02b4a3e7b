"""The example in docs/types.md, and the recipes of docs/recipes.md over two days."""

import shlex
from datetime import date, timedelta

from tests.support.learning import framed, person, price, title
from tests.support.manual import examples
from tests.support.running import read_jsonl

DAYS = range(12), [*range(1, 13)]  # the first is withdrawn, and one is new


def test_the_python_example_holds():
    exec(examples("types.md", "python")[0], {})


def follow(recipe, scrapy, wrap, site, make_page, path):
    """Yield the last runs of each day."""
    [table], [script] = (examples("recipes.md", language, recipe) for language in ("csv", "sh"))
    assert len((table + script).splitlines()) < 10
    for host in ("https://shop.example/", "https://blog.example/"):
        table, script = table.replace(host, site.url()), script.replace(host, site.url())
    (scrapy.folder / script.split()[3]).write_text(table, encoding="utf-8")
    for day, numbers in enumerate(DAYS):
        links = "".join(f'<li><a href="/{path}/{n}">{title(n)}</a>' for n in numbers)
        site.pages = {f"/{path}/{n}": make_page(n, day) for n in numbers} | {"/": f"<ul>{links}</ul>"}
        lines = [shlex.split(line, comments=True)[2:] for line in script.splitlines()[day:]]
        runs = [(scrapy.wrap if words[0] == "crawl" else wrap)(*words) for words in lines]
        assert not any(run.code for run in runs), [run.out + run.err for run in runs]
        yield runs


def product(n, day):
    cost = "£1,005.00" if day and n == 2 else price(n).replace("$", "£")
    stock = f"In stock ({n + 2} left)" if n % 3 and not (day and n == 4) else "Sold out"
    book = f"<div class=book><h1>{title(n)}</h1><p class=cost>{cost}</p><p class=stock>{stock}</p></div>"
    return framed(f"<p>Basket: £0.00</p>{book}", n)


def test_the_price_monitor(scrapy, wrap, site):
    first, second = follow("A price monitor", scrapy, wrap, site, product, "book")
    assert sorted(row["price"] for row in first[-1].records) == [12.35, 19.7]
    assert second[-1].records == [{"title": title(1), "price": 12.35}]
    assert {one["title"]: (one["change"], one["diff"]) for one in second[-2].records} == {
        title(0): ("removed", {}),
        title(2): ("changed", {"price": {"old": 19.7, "new": 1005}}),
        title(4): ("changed", {"in_stock": {"old": True, "new": False}}),
        title(12): ("new", {}),
    }


def published(n):
    return date(2024, 2, 3) + timedelta(days=30 * n)


def post(n, day):
    tags = "".join(f"<a rel=tag>{tag}</a> " for tag in [["sea"], ["clay", "fire"], ["birds"]][n % 3])
    body = (
        f"<p>It began on day {n}, with <em>{title(n + 1)}</em>.</p><div class=advert>Buy shoes</div>"
        f"<h2>Part {n + (day and n == 5)}</h2><p>{person(n + 2)} saw the end of it.</p>"
        '<div class=share><a href="/mail">Mail this</a></div>'
    )
    on = published(n)
    byline = f"<time>{on:%B} {on.day}, {on.year}</time> <a rel=author>{person(n)}</a>"
    return framed(
        f"<article><h1>{title(n)}</h1><p>{byline}</p><div class=entry>{body}</div><p>{tags}</article>", n
    )


def test_the_article_archive(scrapy, wrap, site):
    _, second = follow("An article archive", scrapy, wrap, site, post, "post")
    assert [row["date"] for row in second[-1].records] == [str(published(n)) for n in range(12, 3, -1)]
    changes = {one["change"]: one for one in read_jsonl(scrapy.folder / "archive.jsonl")[12:]}
    assert (changes["removed"]["title"], list(changes["changed"]["diff"])) == (title(0), ["body"])
    assert changes["new"]["body"] == (
        f"It began on day 12, with *{title(13)}*.\n\n## Part 12\n\n{person(14)} saw the end of it."
    )
