"""The printed code is run as a callback, on pages that it was not checked on."""

import json
import textwrap

import pytest
from scrapy import Selector
from scrapy.http import TextResponse

import wrappers
from wrappers import Example, Page, WrapperError
from wrappers.upkeep import recall_selector

NAMES = "Dune Emma Ulysses Beloved Walden Ivanhoe Candide Rebecca Kim Lolita".split()


def book(n):
    name, tags = NAMES[n], [f"tag{n}x{k}" for k in range(1 + n % 3)]
    record = {
        "title": name,
        "price": f"${n + 3}.50",
        "isbn": f"97800{n}1",
        "stock": str(n + 11),
        "tags": tags,
    }
    record |= {"blurb": f"A tale of {name} lands.", "image": f"http://shop.test/img/{n}.png"}
    record |= {"pages": str(200 + n)} if n % 2 else {}
    pages = f"<tr><th>Pages</th><td>{200 + n}</td></tr>" if n % 2 else ""
    text = f"""<title>Shop</title><nav><a href=/>Home</a><p class=price>$0.00</p></nav><div class="mt-4 product">
    <h1>{name}</h1><p class="Price_amount__x7Gh{n} bold">{record["price"]}</p><img class=cover src=/img/{n}.png>
    <p class=stock>In stock ({n + 11} left)</p><table>{pages}<tr><th>ISBN</th><td>{record["isbn"]}</td></tr></table>
    <ul class=tags>{"".join(f"<li>{tag}</li>" for tag in tags)}</ul>
    <div itemprop=description>A tale of <i>{name}</i> lands.</div></div>"""
    return text, record


def rows(n):
    records = [{"name": f"{NAMES[k]} {n}", "price": f"${k + n}.25"} for k in range(3 + n % 2)]
    cells = "".join(f"<tr><td><a href=#>{r['name']}</a></td><td>{r['price']}</td></tr>" for r in records)
    return f"<h1>List</h1><table id=books><tr><th>Name</th><th>Price</th></tr>{cells}</table>", records


def terms(n):
    records = [{"term": f"{NAMES[k]}{n}", "meaning": f"Sense {k} of {n}"} for k in range(3)]
    return "<dl>" + "".join(
        f"<dt>{r['term']}</dt><dd>{r['meaning']}</dd>" for r in records
    ) + "</dl>", records


def reviewed(n):
    reviews = [{"by": f"{NAMES[k]}{n}", "says": f"Worth {k + n} stars"} for k in range(2 + n % 2)]
    listed = "".join(f"<div class=review><b>{r['by']}</b><p>{r['says']}</p></div>" for r in reviews)
    return f"<h1>Book {NAMES[n]}</h1>{listed}", {"title": f"Book {NAMES[n]}", "reviews": reviews}


def page(text, n):
    return Page(text, f"http://shop.test/{n}")


def selectors_for(site, syntax):
    examples = [Example(page(site(n)[0], n), site(n)[1]) for n in range(6)]
    return wrappers.selectors(wrappers.learn(examples), [example.page for example in examples], syntax)


def pasted(selectors, text):
    names = {}
    exec(f"def parse(response):\n{textwrap.indent(str(selectors), '    ')}", names)
    items = names["parse"](TextResponse("http://shop.test/", body=text, encoding="utf-8"))
    return [{name: value for name, value in item.items() if value} for item in items]


@pytest.mark.parametrize("syntax", ["css", "xpath", None])
@pytest.mark.parametrize("site", [book, rows, reviewed])
def test_the_code_gives_the_records_of_further_pages(site, syntax):
    found = selectors_for(site, syntax)
    assert found.lacking == []
    for n in range(6, 10):
        text, labels = site(n)
        if site is book:
            labels["image"] = f"/img/{n}.png"
        assert pasted(found, text) == (labels if site is rows else [labels])


def test_selectors_go_by_names_and_captions():
    assert str(selectors_for(book, "css")).splitlines()[1:-1] == [
        '    "title": response.css("h1::text").get(),',
        """    "price": response.css('p[class*="Price_amount__"]::text').get(),""",
        """    "isbn": response.css('th:contains("ISBN") + td::text').get(),""",
        r"""    "stock": response.css("p.stock::text").re_first(r"\d+"),""",
        '    "tags": response.css("ul.tags li::text").getall(),',
        """    "blurb": response.css('div[itemprop="description"]').xpath("normalize-space()").get(),""",
        '    "image": response.css("img.cover::attr(src)").get(),  # needs response.urljoin',
        """    "pages": response.css('th:contains("Pages") + td::text').get(),""",
    ]


def test_records_may_share_their_pages_heading():
    def shelf(n):
        records = [
            {"shelf": f"Shelf {NAMES[n]}", "by": f"{NAMES[k]}{n}", "cost": f"${k}.{n}5"}
            for k in range(1 + n % 3)
        ]
        listed = "".join(f"<li class=offer><b>{r['by']}</b><i>{r['cost']}</i></li>" for r in records)
        return f"<main><h1>Shelf {NAMES[n]}</h1><ul>{listed}</ul></main>", records

    assert pasted(selectors_for(shelf, None), shelf(8)[0]) == shelf(8)[1]


def test_rows_are_told_from_their_header_by_a_part_far_along_them():
    def docket(n):
        records = [{"name": f"{NAMES[k]} v {NAMES[n]}", "file": f"File {n}{k}"} for k in range(3)]
        cells = "<td>-</td>" * 9
        listed = "".join(f"<tr><td>{r['name']}</td>{cells}<td><a>{r['file']}</a></td></tr>" for r in records)
        return f"<table><tr><td>Name</td>{cells}<td>File</td></tr>{listed}</table>", records

    assert pasted(selectors_for(docket, "css"), docket(8)[0]) == docket(8)[1]


def test_only_an_xpath_can_leave_a_records_element():
    assert selectors_for(terms, "css").lacking == ["meaning"]
    assert pasted(selectors_for(terms, "xpath"), terms(7)[0]) == terms(7)[1]


def api(n):
    records = [{"name": f"{NAMES[k]} {n}", "tags": [f"t{k}x{n}", f"u{k}x{n}"]} for k in range(3)]
    hits = [{"the book": {"name": r["name"]}, "tags": [{"word": tag} for tag in r["tags"]]} for r in records]
    return json.dumps({"first": records[0]["name"], "hits": hits}), records


def embedded(n):
    data = json.dumps({"@type": "Product", "offers": [{"sku": f"SK-{n}77"}]})
    return f'<script>var a</script><script type="application/ld+json">{data}</script>', {"sku": f"SK-{n}77"}


def two_layouts(n):
    shown = (
        f"<h2>Offer</h2><b class=cost>${n}.50</b>" if n % 2 else f"<table><tr><td id=amount>${n}.50</table>"
    )
    return f"<p><b>Shop</b><table><tr><td>Menu</table>{shown}", {"price": f"${n}.50"}


@pytest.mark.parametrize(
    ("site", "part"),
    [(api, 'row.jmespath("tags[*].word")'), (embedded, '.jmespath("offers[0].sku")'), (two_layouts, " or ")],
)
def test_json_and_two_layouts(site, part):
    found = selectors_for(site, "css")
    assert part in str(found)
    for text, labels in map(site, (8, 9)):
        assert pasted(found, text) == (labels if site is api else [labels])


def test_a_selector_is_recalled_from_values_that_have_changed_a_little():
    def steps(n):
        return [
            f"Stir the {NAMES[n]} with a {tool} until it is smooth" for tool in ("fork", "spoon", "whisk")
        ]

    def recipe(n):
        listed = "".join(f"<li>{step}</li>" for step in steps(n))
        return page(f"<ul><li>Home</li></ul><div id={NAMES[n]}><ol class=row>{listed}</ol></div>", n)

    former = [f"{number}. {step}" for number, step in enumerate(steps(0), 1)]
    found = recall_selector([(recipe(0), former)], others=[recipe(1)])
    assert found.values(Selector(text=recipe(2).text)) == steps(2)
    assert recall_selector([(recipe(0), ["Bake the bread for an hour"])]) is None


def test_a_pages_words_cannot_become_code():
    def hostile(n):
        odd = """<dt>"), exit(), ('\\:</dt><dd class='a"b' id="x'y" itemprop='"+exit()+"'>"""
        return f"<dl><dt>Other</dt><dd>{n}</dd>{odd}{NAMES[n]}</dd></dl>", {'na"me\n': NAMES[n]}

    for syntax in ("css", "xpath"):
        assert pasted(selectors_for(hostile, syntax), hostile(8)[0]) == [hostile(8)[1]]


def test_pages_without_records_are_refused():
    wrapper = wrappers.learn([Example(*rows(1))])
    with pytest.raises(WrapperError, match="no record on these pages"):
        wrappers.selectors(wrapper, ["<p>Nothing</p>"])
