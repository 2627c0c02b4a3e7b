"""Labels as people give them, and what they are told about bad ones."""

from datetime import date
from itertools import permutations

import pytest

from tests.support.learning import framed, person, price, site, title
from wrappers import Example, LabelWarning, LearningError, LimitError, Page, learn
from wrappers.limits import EXAMPLES


def book(n):
    content = (
        f'<div class="book"><h1>{title(n)}</h1><p class="by">By <a class="author">{person(n)}</a></p>'
        f'<p class="buy"><span class="price">{price(n)}</span> <button>Add to basket</button></p>'
        f"<p>Editor: <i>{person(n + 1)}</i></p></div>"
    )
    return framed(content, n), {"title": title(n), "author": person(n), "price": price(n)}


PAGES = site(book)
UNLABELLED = [page for page, _ in PAGES[3:]]


def assert_right(wrapper):
    assert [wrapper.extract(page) for page, _ in PAGES] == [[labels] for _, labels in PAGES]


def with_label(field, value):
    return [
        Example(page, labels | ({field: value} if n == 1 else {}))
        for n, (page, labels) in enumerate(PAGES[:3])
    ]


def test_a_mistyped_label_is_reported_with_the_nearest_text():
    with pytest.warns(
        LabelWarning, match="b/1: title: 'The Wintr Kiln' is not on the page.*'The Winter Kiln'"
    ):
        wrapper = learn(with_label("title", "The Wintr Kiln"), UNLABELLED)
    assert_right(wrapper)


@pytest.mark.parametrize("unlabelled", [UNLABELLED, []])
@pytest.mark.parametrize(
    ("field", "value"),
    [("author", person(2)), ("title", "The Winter"), ("price", None), ("price", price(31))],
)
def test_a_label_that_contradicts_the_others_is_reported(field, value, unlabelled):
    with pytest.warns(LabelWarning, match=f"b/1: {field}: .* contradicts the other labels"):
        wrapper = learn(with_label(field, value), unlabelled)
    assert len(wrapper.problems) == 1
    assert_right(wrapper)


def test_the_order_of_the_pages_does_not_matter():
    examples = [Example(*pair) for pair in PAGES[:3]]
    files = {
        learn(order, UNLABELLED[:: 1 if n % 2 else -1]).dumps()
        for n, order in enumerate(permutations(examples))
    }
    assert len(files) == 1


@pytest.mark.parametrize(
    ("written", "label", "shown"),
    [
        ("It’s “Fine”", 'It\'s "Fine"', "It’s “Fine”"),
        ("A&nbsp;B", "A\u00a0B", "A B"),
        ("Caf&eacute;", "Cafe\u0301", "Café"),
        ("In stock", "IN STOCK", "In stock"),
        ("hy&shy;phen", "hyphen", "hy\u00adphen"),
        ("$1,299.00", 1299.0, "$1,299.00"),
        ("1.299,50 €", 1299.5, "1.299,50 €"),
        ("$9.90", "9.9", "$9.90"),
        ("$5.00", "5", "$5.00"),
        ("007", "7", "007"),
        ("$1,299.00", "1\u00a0299,00", "$1,299.00"),
        ("20%", "0.2", "20%"),
        ("9:30", "09:30:00", "9:30"),
        ("3 May 2024", "2024-05-03 00:00:00", "3 May 2024"),
        ("3 May 2024", date(2024, 5, 3), "3 May 2024"),
        ("May 3, 2024", "03/05/2024", "May 3, 2024"),
    ],
)
def test_a_label_finds_its_text_however_it_was_typed(written, label, shown):
    page = f"<h1>Book</h1><p class=v>{written}</p><p>Other</p>"
    assert learn([Example(page, {"v": label})], types={"v": "text"}).extract(page) == [{"v": shown}]


@pytest.mark.parametrize(
    "other",
    [
        framed('<div class="book"><h1>Not found</h1><p>Try <span class="price">$3.00</span></p></div>'),
        framed(
            '<h1>All books</h1><ul><li><a class="author">Ada</a><span class="price">$3.00</span></li></ul>'
        ),
        '<h1>Another shop</h1><span class="price">$3.00</span>',
        "",
    ],
)
def test_a_page_of_another_kind_gives_nothing(other):
    assert learn([Example(*pair) for pair in PAGES[:3]], UNLABELLED).extract(other) == []


def test_one_page_does_not_mistake_its_values_for_its_template():
    assert_right(learn([Example(*PAGES[0])]))


def test_a_field_that_is_absent_everywhere_is_reported():
    with pytest.warns(LabelWarning, match="sale: 'absent' on every page"):
        assert_right(learn([Example(page, labels | {"sale": None}) for page, labels in PAGES[:2]]))


def test_a_field_that_is_left_out_says_nothing():
    assert_right(learn([Example(*PAGES[0]), Example(PAGES[1][0], {"title": title(1)})], UNLABELLED))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"title": "Salt Atlss"}, "title: 'Salt Atlss' is not on the page; the nearest text is 'Salt Atlas'"),
        ({"price": "Add to basket now"}, "the nearest text is 'Add to basket'"),
        ({"title": "alt Atla"}, "the nearest text is 'Salt Atlas'"),
        ({}, "no values"),
        ("Salt Atlas", "must be a mapping"),
        ({"title": [["Salt"]]}, "give the inner list a name"),
        ({"title": object()}, "cannot be of type object"),
        ({"title": ["Salt", {"a": "b"}]}, "as a value in one place and as a record in another"),
    ],
)
def test_labels_that_teach_nothing_are_an_error(labels, message):
    with pytest.raises(LearningError, match=message):
        learn([Example(PAGES[0][0], labels)])


def test_a_page_that_scripts_render_gets_a_hint():
    with pytest.raises(LearningError, match="rendered by JavaScript"):
        learn([Example('<div id="root"></div><script src="/app.js"></script>', {"title": "Dune"})])


def test_credentials_reach_neither_messages_nor_the_file():
    pages = [Page(page.text, page.url.replace("//", "//ada:secret@")) for page, _ in PAGES[:3]]
    with pytest.warns(LabelWarning):
        wrapper = learn([Example(page, {"title": title(n) + "x" * (n == 1)}) for n, page in enumerate(pages)])
    assert "secret" not in wrapper.dumps() + str(wrapper.problems)


def test_bad_arguments_and_limits():
    example = Example(*PAGES[0])
    with pytest.raises(LearningError, match="unknown method 'xpath'"):
        learn([example], method="xpath")
    with pytest.raises(LearningError, match="no examples"):
        learn([])
    with pytest.raises(LimitError, match="limit"):
        learn([example] * (EXAMPLES + 1))
    deep = "x"
    for _ in range(50):
        deep = {"a": [deep]}
    with pytest.raises(LimitError, match="nested"):
        learn([Example("x", deep)])
