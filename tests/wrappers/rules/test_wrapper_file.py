import json
import pickle
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.learning import framed
from wrappers import FormatError, Page, load, loads
from wrappers.limits import RULE_CHARACTERS, WRAPPER_FILE_BYTES

FORMAT_1 = Path(__file__).with_name("format-1.json")
PAGE = framed(
    '<div class="book"><h1>Wren</h1><p>Price: <b>$9</b></p><a class="buy" href="../buy/1">Buy</a>'
    "<p>Tags: birds, maps</p><table><tr><td>Cloth<td>1999<tr><td>Paper<td>2001</table></div>"
    '<script>s = {"all": [{"@type": "Book", "isbn": ["1", "2"]}]}</script>'
)


def with_field(field):
    return json.dumps({"format": 1, "layouts": [{"fields": {"price": field}}]})


def test_a_file_of_format_1_opens_whole():
    wrapper = load(FORMAT_1)
    assert json.loads(wrapper.dumps()) == json.loads(FORMAT_1.read_text())
    assert wrapper.claims("https://www.shop.test/b/7")
    assert wrapper.extract(Page(PAGE, "https://shop.test/b/7")) == [
        {
            "title": "Wren",
            "price": "$9",
            "buy": "https://shop.test/buy/1",
            "tags": ["birds", "maps"],
            "editions": [{"format": "Cloth", "year": "1999"}, {"format": "Paper", "year": "2001"}],
            "isbns": ["1", "2"],
        }
    ]
    assert pickle.loads(pickle.dumps(wrapper)).extract(PAGE) == wrapper.extract(PAGE)


def test_a_file_of_format_2_opens_whole():
    wrapper = load(FORMAT_1.with_name("format-2.json"))
    assert json.loads(wrapper.dumps()) == json.loads(FORMAT_1.with_name("format-2.json").read_text())
    page = (
        '<div class="book"><div><h2>Not this</h2></div><h2>Wren <i class="badge">New</i></h2>'
        "<p>1999 Cloth 2nd</p><ul><li>birds<ul><li>small</ul><li>maps</ul>"
        "<output>19<sup>50</sup> <i hidden>net</i></output>"
        "<select><option>A<option selected>B</select></div><!--<table>"
        "<tr><th>Shop<th>Price<tr><td rowspan=2>Leeds<td>$9<tr><td>$7<tr><td>Total<td>$16</table>-->"
        '<script>[{"size": [20, null, 3], "by": {"@id": "a"}}, {"@id": "a", "name": "Ada"}]</script>'
        "<table id=copies><tr><th>Attic<tr><td colspan=2>Lent<tr><td>A1, A2<td>Top</table>"
        "<pre>Net  80 g  12 cm</pre>"
    )
    offers = [{"shop": "Leeds", "price": "$9"}, {"shop": "Leeds", "price": "$7"}]
    book = {"title": "Wren", "binding": "Cloth 2nd", "tags": ["birds small", "maps"], "grade": "B"}
    book["copies"] = [{"code": code, "room": "Attic", "shelf": "Top"} for code in ("A1", "A2")]
    book |= {"weight": "80 g", "width": "12 cm"}
    assert wrapper.extract(page) == [
        {**book, "cost": "19.50 net", "depth": "3", "author": "Ada", "offers": offers}
    ]
    price = wrapper.locate(page)[0]["offers"][1]["price"]
    assert page[price.start : price.end] == "$7"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_opens(tmp_path, encoding):
    (tmp_path / "w.json").write_text(FORMAT_1.read_text(), encoding, newline="\r\n")
    assert load(tmp_path / "w.json") == load(FORMAT_1)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "w.json").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*/w\.json"):
        load(FORMAT_1).save(tmp_path / "w.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            with_field({"start": "SkipTo(Price) Skip(<b>)"}),
            "field 'price', start: at character 15: expected one of SkipTo",
        ),
        (
            with_field({"start": "SkipTo(<b>"}),
            "field 'price', start: at character 11: expected ')', found the end",
        ),
        (with_field({"start": "SkipTo()"}), "at character 8: expected a landmark"),
        (with_field({"start": "Enter(Price)"}), "expected an opening tag"),
        (
            with_field({"start": "Attribute(href)"}),
            "at character 1: expected a step that ends in an opening tag",
        ),
        (with_field({"end": "Enter(<b>)"}), "field 'price', end: at character 1"),
        (with_field({"strat": "SkipTo(a)"}), "field 'price': unknown key 'strat'; expected 'start'"),
        (with_field({"start": 5}), "field 'price', start: expected a string, found 5"),
        (with_field({"start": "SkipTo(a)" * RULE_CHARACTERS}), "the limit is"),
        ('{"format": 1,\n "layouts": [}', "not JSON at line 2, column 14"),
        ('{"format": 3}', "upgrade"),
        (with_field({"start": "Child(<td>, 0)"}), "expected a number such as 1"),
        (with_field({"start": "Path(<ul> li)"}), "at character 11: expected an opening tag"),
        (with_field({"start": "Column(-1)"}), "a number from 1 up"),
        (with_field({"each": {"start": "Child(<li>, 2)"}}), "to stand alone"),
        (with_field({"without": ["Advert"]}), "only opening tags"),
        ('{"format": 1, "format": 1}', "stands twice"),
        ("[1]", "expected an object"),
        ("{}", "not a wrapper"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * WRAPPER_FILE_BYTES + "{}", "may have", id="large"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_mistake_gets_its_place_and_what_was_expected(text, message):
    with pytest.raises(FormatError, match=re.escape(message)):
        loads(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FormatError, match=r"absent\.json: No such file"):
        load(tmp_path / "absent.json")


STEPS = [
    "SkipTo(",
    "Enter(",
    "BackTo(",
    "SkipUntil(",
    "NextLandmark(",
    "Key(",
    "Where(",
    "Attribute(",
    "Json(",
    "Quoted(",
    "Child(",
    "Path(",
    "Column(",
    "Words(",
    "Item(",
    "Follow(",
]
PARTS = [
    "<b>",
    "</b>",
    "<a href=*>",
    "<p class='!'>",
    "<p class='*'>",
    "<p class='a|'>",
    "<!---->",
    "<!-- a -->",
    "''",
    "'('",
    "Newline",
]
PARTS += [
    "Symbol",
    "2",
    "-1",
    "Price",
    ":",
    ",",
    "\\",
    "[",
    "&nbsp;",
    "²",
    "ß",
    "<",
    "'",
    "\ud800",
    "<p =a>",
    "<a b=''>",
]
steps = st.tuples(
    st.sampled_from(STEPS),
    st.lists(st.sampled_from(PARTS), max_size=2).map(" ".join),
    st.sampled_from([")", ") ", ") or "]),
)
rules = st.lists(steps.map("".join), min_size=1, max_size=2).map("".join) | st.text(max_size=12)


@settings(max_examples=400)
@given(st.fixed_dictionaries({"start": rules}, optional={"end": rules}), st.booleans())
def test_any_rule_runs_or_is_refused(rule, as_list):
    try:
        wrapper = loads(with_field({"each": rule} if as_list else rule))
    except FormatError as error:
        assert "field 'price'" in str(error)
    else:
        assert loads(wrapper.dumps()).extract(PAGE) == wrapper.locate(PAGE)


@settings(max_examples=150)
@given(st.data())
def test_any_damaged_file_runs_or_is_refused(data):
    node = top = json.loads(FORMAT_1.read_text())
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 5))):
            break
        node = node[key]
    node[key] = data.draw(
        st.sampled_from([None, -1, 1.5, True, "", "json", [], {}, [[]], {"fields": {}}, {"each": {}}])
    )
    try:
        wrapper = loads(json.dumps(top))
    except FormatError as error:
        assert "\n" not in str(error)
    else:
        assert wrapper.extract(PAGE) == loads(wrapper.dumps()).extract(PAGE)
