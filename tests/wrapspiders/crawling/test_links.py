from urllib.parse import urljoin

from hypothesis import example, given
from hypothesis import strategies as st
from scrapy import Request

from wrappers import Page
from wrappers.urls import site_of
from wrapspiders.crawling.links import LinkFinder, page_url
from wrapspiders.recent import Recent

SITE = "http://shop.example"


def links(text, path="/a/b", finder=None):
    return list((finder or LinkFinder()).new_links(Page(text, SITE + path)))


def anchors(*hrefs):
    return "".join(f'<a href="{href}">x</a>' for href in hrefs)


def test_links_come_out_absolute_and_without_fragment_or_credentials():
    text = anchors(" c#top ", "?p=2&amp;q=1", "//me:secret@other.example/") + '<link rel="next" href="/n">'
    assert links(text) == [f"{SITE}/a/c", f"{SITE}/a/b?p=2&q=1", "http://other.example/", f"{SITE}/n"]


def test_what_is_no_web_page_is_left_out():
    hrefs = (
        "#top",
        "mailto:a@b",
        "javascript:go()",
        "file:///a",
        "data:,x",
        "/a.PDF",
        "http://[",
        "http://a:b/",
    )
    assert links(anchors(*hrefs) + "<!-- <a href=/old> -->") == []


def test_the_base_element_counts():
    assert links('<base href="/x/">' + anchors("y")) == [f"{SITE}/x/y"]


def test_a_json_page_leads_to_its_next_page():
    assert links('{"items": [1], "next_page": "\\/api?page=2"}') == [f"{SITE}/api?page=2"]


def test_a_known_link_is_dropped():
    finder = LinkFinder()
    assert links(anchors("/x", "/x"), "/1", finder) == [f"{SITE}/x"]
    assert links(anchors("/x"), "/2/3", finder) == []


def test_a_link_from_the_root_is_known_only_on_its_own_site_and_if_it_was_remembered():
    finder, text = LinkFinder(), anchors("/x")
    assert list(finder.new_links(Page(text, SITE), remember=False)) == [f"{SITE}/x"]
    assert links(text, finder=finder) == [f"{SITE}/x"]
    assert list(finder.new_links(Page(text, "http://other.example/"))) == ["http://other.example/x"]


def test_links_stay_known_after_very_many_others():
    finder, text = LinkFinder(), anchors(*(f"/{number}" for number in range(12_000)))
    assert len(links(text, finder=finder)) == 12_000
    assert len(links(text, finder=finder)) < 300  # a few have pushed each other out


URL_PARTS = ["http://", "//", "a", "é", ".", ":", "80", "[", "]", "%", "\\", "@", "\n", "?", "xn--", "\0"]


@given(st.lists(st.sampled_from(URL_PARTS), max_size=6).map("".join))
@example("//%")
def test_every_link_that_is_found_can_be_requested(href):
    for url in links(anchors(href)):
        assert site_of(Request(url).url) == site_of(url)


PATHS = st.sampled_from(["/", "/a", "/a/", "/a/b", "/a/b?c=1", "/d/b"])
HREFS = st.lists(st.sampled_from(["/x", "x", "../x", "./", "?p=2", "2", "x/y", f"{SITE}/z", "http:x"]))


@given(st.lists(st.tuples(PATHS, HREFS)))
def test_dropping_known_links_loses_none(pages):
    finder = LinkFinder()
    found = {url for path, hrefs in pages for url in links(anchors(*hrefs), path, finder)}
    assert found == {urljoin(SITE + path, href) for path, hrefs in pages for href in hrefs}


def test_recent_forgets_rather_than_grows():
    recent = Recent(slots=1)
    assert [recent.add(member) for member in "aaba"] == [True, False, True, True]
    assert recent.lacks("b") and not recent.lacks("a")


@given(
    st.sampled_from(["http://a.test/x/y?z", "https://A.test:443/", "http://u:p@a.test:8080/x", "file:///x"]),
    st.lists(st.sampled_from([*"//a.~_-B", "..", "http://b.test"]), max_size=5).map("".join),
)
def test_a_plain_link_leads_where_it_would_with_a_fragment(base, href):
    assert page_url(base, href) == page_url(base, f"{href}#top")
