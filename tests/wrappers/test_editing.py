import pytest

import wrappers
from tests.support import bookshop
from wrappers import WrapperError
from wrappers.editing import drop_fields, keep_fields, rename_fields

PAGES = [bookshop.detail_page(bookshop.book(number)) for number in range(30, 40)]
NESTED = wrappers.loads(
    '{"format": 1, "layouts": [{"least": 2, "fields": {"title": {"start": "Enter(<h1>)"},'
    ' "reviews": {"each": {"start": "Enter(<li>)"},'
    ' "fields": {"by": {"start": "Enter(<b>)"}, "stars": {"start": "Enter(<i>)"}}}}}]}'
)
REVIEWED = "<h1>Dune</h1><li><b>Ann</b><i>5</i></li>"


def test_names_may_swap_and_the_profile_follows():
    edited = rename_fields(bookshop.book_wrapper(), {"title": "price", "price": "title"})
    book = bookshop.book(30)
    assert edited.extract(PAGES[0]) == [book | {"title": book["price"], "price": book["title"]}]
    assert wrappers.verify(wrappers.loads(edited.dumps()), PAGES).ok


def test_a_dropped_field_leaves_no_trace_in_the_file():
    edited = drop_fields(bookshop.book_wrapper(), ["tags", "sale"])
    assert edited.field_names == ["title", "price"]
    assert "tag1" in bookshop.book_wrapper().dumps()
    assert "tag1" not in edited.dumps()
    assert wrappers.verify(edited, PAGES).ok


def test_nested_fields():
    assert rename_fields(NESTED, {"reviews.by": "author", "reviews": "votes"}).extract(REVIEWED) == [
        {"title": "Dune", "votes": [{"author": "Ann", "stars": "5"}]}
    ]
    assert keep_fields(NESTED, ["reviews.by"]).extract(REVIEWED) == [{"reviews": [{"by": "Ann"}]}]
    assert drop_fields(NESTED, ["reviews.by", "reviews.stars"]).extract(REVIEWED) == [{"title": "Dune"}]


@pytest.mark.parametrize(
    ("edit", "names", "cause"),
    [
        (drop_fields, ["titel"], "did you mean title"),
        (drop_fields, ["title", "reviews"], "without a field"),
        (keep_fields, [], "without a field"),
        (rename_fields, {"title": "reviews"}, "two fields"),
        (rename_fields, {"title": " "}, "must be text"),
    ],
)
def test_mistakes_are_named(edit, names, cause):
    with pytest.raises(WrapperError, match=cause):
        edit(NESTED, names)
