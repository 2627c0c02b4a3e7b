"""`scrapy wrap label`: what it starts from, whom it answers, and what it serves."""

import asyncio
import re
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.settings import Settings

import wrappers
from tests.support import bookshop
from tests.support.labelling import labeller
from wrappers import Page, WrapperError
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.opening import open_session
from wrapspiders.labeller.display import display
from wrapspiders.labeller.draft import Draft
from wrapspiders.labeller.labels import Work
from wrapspiders.labeller.resources import Resources
from wrapspiders.labeller.state import describe


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "pages").mkdir()
    for number in range(3):
        (tmp_path / f"pages/{number}.html").write_text(bookshop.detail_page(bookshop.book(number)))


def test_only_the_labellers_own_page_is_answered(scrapy, saved):
    with labeller(scrapy, "pages") as server:
        token, own = server.token, f"127.0.0.1:{server.port}"
        frames = server.call("state")["state"]["frames"]
        key = frames.split("/")[2]
        assert server.fetch("/api/state", "{}", X_Token=token, Origin=f"http://{own}").status == 200
        refused = [
            server.fetch("/"),
            server.fetch(f"/?token={key}"),
            server.fetch(f"/?token={token}", Host=f"shop.test:{server.port}"),
            server.fetch("/api/state", "{}"),
            server.fetch("/api/state", "{}", X_Token=key),
            server.fetch("/api/state", "{}", X_Token=token, Origin="http://shop.test"),
            server.fetch("/api/state", "{}", X_Token=token, Origin="null"),
            server.fetch("/api/state", "{}", X_Token=token, Host=f"localhost:{server.port}"),
            server.fetch("/page/guess/0"),
            server.fetch(f"/resource/{key}/0"),
        ]
        assert [response.status for response in refused] == [403] * len(refused)
        assert server.fetch("/api/state", "{", X_Token=token).status == 400
        page = server.fetch(f"{frames}0")
        assert page.headers["Content-Security-Policy"].startswith(
            "sandbox allow-same-origin; default-src 'none'"
        )
        assert token.encode() not in page.body


def test_a_wrapper_is_opened_saved_and_opened_again_with_its_labels(scrapy, saved, tmp_path):
    bookshop.book_wrapper().save(tmp_path / "books.json")
    with labeller(scrapy, "books.json", "pages") as server:
        assert not server.call("state")["state"]["isPreview"]
        server.call("pick", field=["menu"], value="Home", at=0)
        assert server.call("save")["existing"] == ["books.json"]
        server.call("save", replace=True)
        server.process.send_signal(signal.SIGINT)
        assert "Saved books.json and books.examples.jsonl." in server.process.stdout.read()
        assert (server.process.wait(), server.process.stderr.read()) == (0, "")
    assert {*wrappers.load(tmp_path / "books.json").field_names} == {"title", "price", "tags", "sale", "menu"}
    with labeller(scrapy, "books.json") as server:
        assert "Going on with the labels in books.examples.jsonl" in server.greeting
        assert ["menu"] in [field["path"] for field in server.call("state")["state"]["fields"]]


def test_a_wrapper_alone_opens_the_pages_that_it_knows(scrapy, site, tmp_path):
    site.pages |= bookshop.pages(4)
    example = wrappers.Example(Page(site.pages["/book/1"], site.url("/book/1")), bookshop.book(1))
    wrappers.learn([example]).save(tmp_path / "books.json")
    with labeller(scrapy, "books.json", "--gather", "0") as server:
        assert [page["name"] for page in server.call("state")["state"]["pages"]] == [site.url("/book/1")]
        with_password = site.url("/book/2").replace("//", "//ann:secret@")
        state = server.call("open", url=with_password)["state"]
        assert state["pages"][state["page"]]["name"] == site.url("/book/2")
        assert "secret" not in str(state)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nothing.html"], "cannot read nothing.html"),
        (["empty"], "empty holds no pages"),
        (["pages", "-o", "nowhere/w.json"], "there is no folder nowhere"),
    ],
)
def test_bad_input_gets_one_line(scrapy, saved, tmp_path, words, message):
    (tmp_path / "empty").mkdir()
    assert message in scrapy.wrap("label", *words).error


@pytest.mark.parametrize(
    ("body", "heading", "cell", "shown"),
    [
        ("<p>0{n}/03/2026</p>", "day:date", "2026-03-01", "2026-03-02"),
        ("<!-- <table><tr><td>Row {n}</td></tr></table> -->", "row", "Row 1", "Row 2"),
    ],
)
def test_labels_that_are_no_texts_of_the_page_open(tmp_path, monkeypatch, body, heading, cell, shown):
    monkeypatch.chdir(tmp_path)
    for n in (1, 2):
        (tmp_path / f"{n}.html").write_text(bookshop.frame(body.format(n=n)))
    (tmp_path / "e.csv").write_text(f"page,{heading}\n1.html,{cell}\n")
    with Fetcher(Settings()) as fetcher:
        session = open_session(["e.csv", "2.html"], None, Settings(), fetcher, fresh=False)
    state = describe(session, "2.html")
    [value] = state["records"][0]["fields"]
    assert (value["typed"] or value["value"], state["next"]) == (shown, None)


def test_a_damaged_draft_is_named_and_can_be_discarded():
    draft = Draft(["pages"])
    draft.write(Work({"a": [{"title": "A"}]}), {"a": Page("<h1>A</h1>")}, None)
    assert draft.read().pages["a"].text == "<h1>A</h1>"
    draft._file.write_text("{")
    with pytest.raises(WrapperError, match="--fresh discards them"):
        draft.read()
    draft.discard()
    assert draft.read() is None


def test_a_saved_page_gets_only_the_styles_and_images_beside_it(tmp_path):
    (tmp_path / "site").mkdir()
    for name in ("site/own.css", "site/notes.txt", "outer.css"):
        (tmp_path / name).write_text("p { color: red }")
    resources = Resources(None, online=False)
    address = resources.addresses(str(tmp_path / "site/page.html"), Page(""))
    assert asyncio.run(resources.read(int(address("own.css?v=2")))) == (
        b"p { color: red }",
        "text/css; charset=utf-8",
    )
    for link in ("notes.txt", "../outer.css"):
        with pytest.raises(WrapperError):
            asyncio.run(resources.read(int(address(link))))
    assert address("https://shop.test/a.css") == address("//shop.test/a.css") == "data:,"
    assert Resources(None, online=True).addresses("page.html", Page(""))("//shop.test/a.css") == "0"
    fetched = resources.addresses("", Page("", "https://shop.test/"))
    assert fetched((tmp_path / "site/own.css").as_uri()) == "data:,"


PIECES = [
    "<p>",
    "</p>",
    "<b class='a>b'>",
    "a",
    " ",
    "&amp;",
    "&nbsp",
    "\r\n",
    "🎸",
    "<!-- 7 -->",
    "<script>x</script>",
    "1 < 2",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_each_run_of_text_is_marked_with_its_offset(text):
    shown = display(Page(text), str)
    for offset, run in re.findall(r"<!--(\d+)-->((?:[^<]|< )*)", shown):
        assert text.replace("\r", " ").startswith(run, int(offset))
    assert "x" not in shown
    assert re.sub(r"<[a-z/!](?:\"[^\"]*\"|[^>])*>", "", shown).count("🎸") == text.count("🎸")
