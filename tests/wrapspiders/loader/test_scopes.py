import json

import pytest
from scrapy.http import HtmlResponse, TextResponse, XmlResponse

import wrappers
from wrapspiders import WrapperLoader

BOOKS = [("Dune", "$9.99"), ("Emma", "$4.50"), ("Ulysses", "$12.00"), ("Beloved", "$7.25")]
SKUS = [f"sku{number}" for number in range(len(BOOKS))]
DESIGNS = {
    "cards": ("<ul>{}</ul>", '<li><img alt="{sku}"><h2>{title}</h2><p class="price">{price}</p></li>'),
    "own attribute": ("<div>{}</div>", '<div alt="{sku}"><h2>{title}</h2><b>{price}</b></div><hr>'),
    "table rows": ("<table>{}</table>", '<tr><td><img alt="{sku}"><td>{title}<td class="price">{price}'),
    "two rows each": (
        "<table>{}</table>",
        '<tr class="book"><td>{title}</td><td><b>{price}</b></td></tr><tr><td><img alt="{sku}"></td></tr>',
    ),
    "terms": ("<dl>{}</dl>", '<dt>{title}</dt><dd><b>{price}</b><img alt="{sku}"></dd>'),
}


def html(design, books=BOOKS):
    frame, record = DESIGNS[design]
    records = [record.format(title=title, price=price, sku=SKUS[n]) for n, (title, price) in enumerate(books)]
    body = f'<html><body><h1>Novels</h1><img alt="logo">{frame.format("".join(records))}<img alt="seal">'
    return HtmlResponse("http://shop.example/", body=body, encoding="utf-8")


def loader_for(response):
    labels = [{"title": title, "price": price} for title, price in BOOKS]
    return type("Books", (WrapperLoader,), {"wrapper": wrappers.learn([wrappers.Example(response, labels)])})


@pytest.mark.parametrize("design", DESIGNS)
def test_selectors_see_only_their_record(design):
    loaders = list(loader_for(html(design)).records(html(design)))
    assert [loader.get_css("::attr(alt)") for loader in loaders] == [[sku] for sku in SKUS]
    assert [loader.get_xpath("//@alt") for loader in loaders] == [[sku] for sku in SKUS]
    assert "data-wrap" not in loaders[0].selector.get()


def test_a_lone_record_is_still_only_itself():
    [loader] = loader_for(html("cards")).records(html("cards", BOOKS[:1]))
    assert loader.get_xpath("//@alt") == ["sku0"]
    assert loader.get_xpath("./h2/text()") == ["Dune"]


def test_the_whole_page_is_there_when_asked_for():
    items = []
    for loader in loader_for(html("cards")).records(html("cards"), item={"seen": ["home"]}):
        loader.page.add_css("category", "h1::text")
        loader.add_css("heading", "h1::text")
        items.append(loader.load_item())
    assert items == [{"title": t, "price": p, "seen": ["home"], "category": "Novels"} for t, p in BOOKS]


def test_xml_records_keep_their_letter_case():
    records = [
        f"<Book><SKU>{s}</SKU><Name>{t}</Name><Cost>{p}</Cost></Book>"
        for s, (t, p) in zip(SKUS, BOOKS, strict=True)
    ]
    response = XmlResponse("http://shop.example/", body=f"<Feed>{''.join(records)}</Feed>", encoding="utf-8")
    assert [loader.get_xpath("SKU/text()")[0] for loader in loader_for(response).records(response)] == SKUS


def test_json_records_take_jmespath():
    books = [
        {"sku": sku, "name": title, "cost": price} for sku, (title, price) in zip(SKUS, BOOKS, strict=True)
    ]
    response = TextResponse("http://shop.example/", body=json.dumps({"books": books}), encoding="utf-8")
    assert [loader.get_jmes("sku")[0] for loader in loader_for(response).records(response)] == SKUS
