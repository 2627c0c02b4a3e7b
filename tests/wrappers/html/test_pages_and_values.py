import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse, Response

from wrappers import LimitError, Page, WrapperError
from wrappers.html.links import absolute_links
from wrappers.html.scripts import script_text
from wrappers.html.text import attribute_text, decode_all, plain_text, visible_text
from wrappers.limits import PAGE_CHARACTERS
from wrappers.pages import as_page
from wrappers.urls import generalise, matches, paging_of, site_of, with_position

RUSSIAN = '<meta charset="windows-1251"><p>Паром</p>'


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (RUSSIAN.encode("cp1251"), None),
        (RUSSIAN.encode("koi8-r"), "text/html; charset=koi8-r"),
        (RUSSIAN.encode("utf-16"), None),
    ],
)
def test_bytes_are_decoded_as_declared(body, content_type):
    assert Page.from_bytes(body, content_type=content_type).text == RUSSIAN


def test_responses_are_pages():
    fetched = requests.Response()
    fetched._content, fetched.url, fetched.headers["Content-Type"] = (
        RUSSIAN.encode("cp1251"),
        "http://x.test/",
        "text/html",
    )
    for response in (fetched, HtmlResponse("http://x.test/", body=RUSSIAN.encode("cp1251"))):
        assert (as_page(response).text, as_page(response).url) == (RUSSIAN, "http://x.test/")


@pytest.mark.parametrize("source", [b"<p>", None, Response("http://x.test/a.png")])
def test_what_is_no_page_is_refused(source):
    with pytest.raises(WrapperError, match=r"expected a Page|not a text response"):
        as_page(source)


def test_a_page_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="the limit is"):
        Page(" " * (PAGE_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<b>$</b>9<sup>.99</sup>", "$9.99"),
        ("one<br>two<p>three</p>", "one two three"),
        (" a&nbsp;\n b &amp;lt; &#233; &copy 1", "a b &lt; é © 1"),
        ("1 < 2 > 0", "1 < 2 > 0"),
        ("a<!-- <p>b --><script>if (a<b) c()</script><STYLE>p{}</STYLE>d", "ad"),
        ("<span title='a > b' data-x='<i class=\"y\">'>c</span>", "c"),
    ],
)
def test_a_value_is_what_a_person_sees(markup, shown):
    assert visible_text(markup) == shown


fragments = st.lists(
    st.sampled_from(
        ["a", " ", "\n", "<b>", "<p", ">", "<!--", "-->", "&amp;", "&", "\0", "\\n", "\\", "<script>", '="']
    ),
    max_size=4,
)


@settings(max_examples=400)
@given(
    st.lists(fragments.map("".join), min_size=1, max_size=4),
    st.sampled_from([visible_text, attribute_text, script_text]),
)
def test_a_column_is_decoded_as_its_values_are(raws, decode):
    assert decode_all(raws, decode) == [decode(raw) for raw in raws]


@given(st.lists(st.sampled_from(["é", "a" * 150, "\ud800", *" \t\n\x1c\x85\xa0\u2003"])).map("".join))
def test_white_space_is_collapsed_in_a_text_of_any_length(text):
    assert plain_text(text) == " ".join(text.split())


_PATHS = st.lists(st.sampled_from(["a", "b.html", *"/.\\:", "..", "?q=1", "#f"]), max_size=4).map("".join)


@settings(max_examples=300)
@given(st.sampled_from(["", "", "/", "./", "../", "../../"]), st.lists(_PATHS, min_size=1, max_size=3))
def test_a_column_of_links_is_resolved_as_each_link_is(lead, paths):
    links = [lead + path for path in paths]
    base = "https://x.test/shop/list.html?page=2"
    assert absolute_links(links, base) == [absolute_links(["..", link], base)[1] for link in links]
    assert absolute_links(["", *links, ""], base) == ["", *absolute_links(links, base), ""]


@pytest.mark.parametrize(
    ("seen", "sibling", "stranger"),
    [
        (["/book/dune", "/book/emma"], "/book/wren?ref=1", "/author/ada"),
        (["/book/dune"], "/book/wren", "/"),
        (["/c/dune_1/index.html", "/c/emma_2/index.html"], "/c/wren_3/index.html", "/c/page-2.html"),
        (["/p/page-1.html", "/p/page-2.html", "/p/page-3.html"], "/p/page-40.html", "/p/about.html"),
        (["/item.php?id=1", "/item.php?id=2&x=1"], "/item.php?y=2&id=9", "/item.php"),
        (["/", "/page/2/"], "/page/3/", "/tag/maps/"),
    ],
)
def test_a_url_pattern_covers_siblings(seen, sibling, stranger):
    patterns = generalise(f"https://x.test{path}" for path in seen)
    assert matches(patterns, f"http://www.x.test{sibling}")
    assert not matches(patterns, f"https://x.test{stranger}")
    assert not matches(patterns, f"https://y.test{sibling}")


@pytest.mark.parametrize(
    ("url", "later"),
    [
        ("http://a.example/api?per_page=9", "http://a.example/api?per_page=9&page=3"),
        ("http://a.example/api?per_page=9&page=2", "http://a.example/api?per_page=9&page=3"),
        ("http://a.example/books/page/2/?sort=a", "http://a.example/books/page/3/?sort=a"),
        ("http://a.example/index2.html", "http://a.example/index3.html"),
    ],
)
def test_the_pages_of_a_list_are_one_series(url, later):
    assert with_position(url, 3, "page") == later
    assert (paging_of(later).series, paging_of(later).number) == (paging_of(url).series, 3)


def test_a_site_is_the_same_under_all_its_names():
    names = ("http://a.example:80/x", "https://me:pw@WWW.a.example:443", "http://a.example.?x")
    assert {site_of(name) for name in names} == {"a.example"} != {site_of("http://a.example:8080/")}
