import pytest

from wrappers import Page
from wrappers.html.captions import caption_of, has_caption
from wrappers.html.classes import is_generated, lasting_name, stem_of, telling_words
from wrappers.html.slots import Element, Piece, read_page
from wrappers.html.tree import Tree


@pytest.mark.parametrize(
    ("name", "generated", "stem", "lasting"),
    [
        ("price", False, "", "price"),
        ("Price_amount__x7Gh2", True, "Price_amount__", "Price_amount"),
        ("post-4711", True, "post-", "post"),
        ("css-1x2y3z", True, "", ""),
        ("row-odd", False, "", ""),
    ],
)
def test_what_lasts_of_a_class(name, generated, stem, lasting):
    assert (is_generated(name), stem_of(name), lasting_name(name)) == (generated, stem, lasting)


def test_words_about_looks_tell_nothing():
    assert telling_words("col-left salePrice-box__inner") == ["sale", "price"]


@pytest.mark.parametrize(
    ("text", "caption"),
    [
        ("<dl><dt>Price:</dt><dd><b>VALUE</b></dd></dl>", ("price", True)),
        ("<table><tr><th>Name<th>Price<tr><td>Salt<td>VALUE</table>", ("price", True)),
        ('<script>{"name": "Salt", "price": "VALUE"}</script>', ("price", True)),
        ("<p>Now only <i>VALUE</i></p>", ("now only", False)),
        ("<p>Price</p><p>12</p><p>VALUE</p>", ("", False)),
    ],
)
def test_the_caption_of_a_value(text, caption):
    assert caption_of(Page(text), text.index("VALUE")) == caption


def test_a_word_in_a_sentence_is_no_caption():
    assert has_caption(Page("<dt>Price</dt>"), "price")
    assert not has_caption(Page("<p>Ask for the price.</p>"), "price")


def test_pieces_stand_in_the_elements_that_a_browser_gives_them():
    source = '<div class="card odd"><span> a </div><table><tr><th>b<td>c&amp;d</table>'
    found = [one for one, _ in read_page(Tree(source))]
    pieces = [one for one in found if isinstance(one, Piece)]
    assert [(one.text, source[one.start : one.end], one.holder.column) for one in pieces] == [
        ("a", "a", 0),
        ("b", "b", 1),
        ("c&d", "c&amp;d", 2),
    ]
    div, span, table = [one for one in found if isinstance(one, Element)][:3]
    assert (div.classes, span.end, table.parent.name) == (("card",), source.index("</div>"), "")
