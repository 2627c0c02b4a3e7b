"""The tree, the scanner and the visible text, held to a real HTML parser on seeded tag soup."""

import json
import random

import pytest

from tests.support.soup import Soup, drawn_text, parsed, squeezed, words
from wrappers import loads
from wrappers.html.text import visible_text
from wrappers.html.tree import Tree
from wrappers.rules.runtime.elements import closer

SLOPPINESS = [0, 0.05, 0.25]


def pages(sloppiness, number=150):
    return (Soup(random.Random(seed), sloppiness).page() for seed in range(number))


def numbered(tree):
    return {tree.attributes(tag)["id"]: tag for tag in tree.elements() if "id" in tree.attributes(tag)}


def wrapper_of(layout):
    return loads(json.dumps({"format": 1, "layouts": [layout]}))


@pytest.mark.parametrize("sloppiness", SLOPPINESS)
def test_the_tree_ends_each_element_where_the_parser_does(sloppiness):
    for page in pages(sloppiness):
        tree, real = Tree(page), parsed(page)
        assert numbered(tree).keys() == real.keys() - {None}, page
        for key, element in numbered(tree).items():
            content = page[tree.ends[element] : tree.content_end(element)]
            assert words(content) == words("".join(real[key].itertext())), f"{key} in {page}"


@pytest.mark.parametrize("sloppiness", SLOPPINESS)
@pytest.mark.parametrize("shortest_jump", [0, 600])
def test_the_scanner_ends_each_element_where_the_tree_does(sloppiness, shortest_jump, monkeypatch):
    monkeypatch.setattr("wrappers.rules.runtime.elements._JUMPS", range(shortest_jump, 400_000))
    for page in pages(sloppiness):
        tree = Tree(page)
        for key, element in numbered(tree).items():
            end = closer(tree.names[element]).end(page, tree.ends[element], len(page))
            assert end == tree.content_end(element), f"{key} in {page}"


@pytest.mark.parametrize("sloppiness", SLOPPINESS)
def test_the_text_of_a_page_is_what_the_parser_leaves_drawn(sloppiness):
    for page in pages(sloppiness):
        assert squeezed(visible_text(page)) == drawn_text(root(page)), page


@pytest.mark.parametrize("name", ["ul", "ol"])
def test_an_item_ends_the_block_in_the_item_before_it(name):
    page = f"<div><{name}><li><div>a<li>b</div>c</{name}></div>"
    start = page.index("<li>")
    assert page[start : closer(name).end(page, start, len(page))] == "<li><div>a<li>b"


def root(page):
    return parsed(page.replace("<body>", "<body id=root>"))["root"]


@pytest.mark.parametrize("name", ["div", "span", "p", "li", "td"])
def test_a_rule_extracts_what_the_parser_has_in_the_element(name):
    record = wrapper_of({"fields": {"first": {"start": f"Enter(<{name} id=*>)"}}})
    listing = wrapper_of({"each": {"start": f"Enter(<{name} id=*>)"}, "fields": {"text": {}}})
    for page in pages(0.03):
        real = list(outermost(root(page), name))
        expected = [drawn_text(element) for element in real]
        assert [squeezed(found["first"]) for found in record.extract(page)] == list(
            filter(None, expected[:1])
        ), page
        assert [squeezed(found["text"]) for found in listing.extract(page)] == list(filter(None, expected)), (
            page
        )


def outermost(element, name):
    for child in element:
        yield from [child] if child.tag == name and child.get("id") else outermost(child, name)


@pytest.mark.parametrize(
    "layout",
    [
        {"fields": {"a": {"start": "Enter(<mark>)"}}},
        {"fields": {"a": {"start": "SkipUntil(Old)", "end": "SkipTo(</mark>)"}}},
        {"fields": {"a": {"start": "BackUntil(<mark>) Enter(<mark>)"}}},
        {"fields": {"a": {"start": "Enter(<body>) Enter(<mark>)"}}},
        {"fields": {"a": {"start": "SkipTo(<body>) SkipUntil(Old)", "end": "SkipTo(</mark>)"}}},
        {"marks": ["<mark>"], "resumes": True, "fields": {"a": {"start": "Enter(<mark>)"}}},
        {"each": {"start": "Enter(<mark>)"}, "fields": {"a": {}}},
        {"each": {"start": "SkipTo(<mark>)"}, "fields": {"a": {}}},
        {"each": {"start": "SkipTo(<div>)"}, "fields": {"a": {"start": "Enter(<mark>)"}}},
    ],
)
def test_no_landmark_is_found_in_what_the_parser_takes_for_no_markup(layout):
    wrapper = wrapper_of(layout)
    for page in pages(0.05, 80):
        assert wrapper.extract(page) == [], page
        found = wrapper.extract(page.replace("</body>", "<div><mark>Old 1</mark></div></body>"))
        assert [record["a"][-5:] for record in found] == ["Old 1"], page


@pytest.mark.xfail(reason="the scanner trusts an item to stand in a list")
def test_a_closing_tag_of_a_list_that_is_not_there():
    page = "<div><li>a</ul>b</li></div>"
    assert closer("li").end(page, 9, len(page)) == Tree(page).content_end(1)


@pytest.mark.xfail(reason="the scanner trusts a block with a table in it not to stand between cells")
def test_a_table_that_ends_the_table_around_its_block():
    page = "<table><ul>a<table></table>b</ul>"
    assert closer("ul").end(page, 11, len(page)) == Tree(page).content_end(1)


@pytest.mark.parametrize(
    ("page", "name", "content"),
    [
        ("<li><b>Dune<b> by Herbert</li>", "b", "Dune"),
        ("<li><b>a <b>b</b> c</b></li>", "b", "a <b>b</b> c"),
        ("<p><center>a</center></p>", "p", "<center>a</center>"),
        ("<font><p>a</font>b</p>", "font", "<p>a"),
        ("<rss><link>a</link><p>b</p></rss>", "link", "a"),
        ("<rss><title>a<i>b</i></title></rss>", "title", "a<i>b</i>"),
        ("<books><price/><isbn>1</isbn></books>", "price", ""),
        ("<books><item><item/><br>a</br></item></books>", "item", "<item/><br>a</br>"),
    ],
)
def test_old_pages_and_xml(page, name, content):
    tree = Tree(page)
    start = tree.ends[element := tree.names.index(name)]
    assert page[start : tree.content_end(element)] == content
    assert page[start : closer(name).end(page, start, len(page))] == content
