import pytest

import wrappers
from tests.support import bookshop
from wrappers import Example, Page, suggest
from wrappers.induction.suggestion import review as review_paths
from wrappers.profile.outliers import all_paths


def page(number, change=("", "")):
    book = bookshop.book(number)
    text = (
        f'<div class="book"><h1>{book["title"]}</h1>'
        f'<dl><dt>Price</dt><dd class="price">{book["price"]}</dd></dl>'
        f'<ul class="authors"><li>Author {bookshop.WORDS[number % 7]}</li></ul><hr></div>'
    )
    return Page(bookshop.frame(text.replace(*change)), f"https://shop.example/book/{number}")


def review(wrapper, pages, labelled=()):
    approved = [()] * len(pages) + [all_paths(wrapper, wrapper.locate(one)) for one in labelled]
    return [one for one in review_paths(wrapper, [*pages, *labelled], approved) if one.number < len(pages)]


ORDINARY = [page(number) for number in range(2, 12)]


@pytest.fixture(scope="module")
def wrapper():
    labels = {key: bookshop.book(1)[key] for key in ("title", "price")} | {"author": "Author Salt"}
    return wrappers.learn([Example(page(1), labels)], ORDINARY)


def test_ordinary_pages_raise_no_doubt(wrapper):
    assert [found.doubts for found in review(wrapper, ORDINARY, [page(1)])] == [[]] * 10


@pytest.mark.parametrize(
    ("change", "field"),
    [
        (('<dd class="price">$23.60</dd>', "<div>$23.60</div>"), "price"),
        (("$23.60", "Ask at the counter about this one"), "price"),
        (("</li>", "</li><li>Author Second</li>"), "author"),
    ],
    ids=["missed", "unusual", "one of several"],
)
def test_the_odd_page_comes_first_and_its_value_is_marked(wrapper, change, field):
    odd = page(20, change)
    pages = [*ORDINARY[:4], odd, *ORDINARY[4:]]
    assert suggest(wrapper, pages)[0] is odd
    first, second, *_ = review(wrapper, pages, [page(1)])
    assert (first.number, first.doubts[0].path, second.doubts) == (4, (0, field), [])
    assert str(first.doubts[0]).startswith(field)


def test_rules_that_disagree_raise_a_doubt():
    wrapper = wrappers.loads(
        '{"format": 1, "layouts": [{"fields": {"price": {"start": "Enter(<dd>)",'
        ' "second": {"start": "Enter(<dd class=price>)"}}}}]}'
    )
    odd = page(20, ("<dl>", "<dl><dt>Price</dt><dd>$99.10</dd>"))
    [doubt] = review(wrapper, [*ORDINARY, odd])[0].doubts
    assert str(doubt) == "price has a second rule that finds '$23.60'"


def test_a_label_settles_the_doubts_of_its_kind(wrapper):
    priceless = [
        page(n, (f'<dt>Price</dt><dd class="price">{bookshop.book(n)["price"]}</dd>', "")) for n in (20, 21)
    ]
    assert review(wrapper, [*ORDINARY, priceless[0]], [page(1)])[0].doubts
    assert not review(wrapper, [*ORDINARY, priceless[0]], [page(1), priceless[1]])[0].doubts


def test_two_pages_with_one_fault_are_not_suggested_in_a_row(wrapper):
    twins = [page(number, ("</li>", "</li><li>Author Second</li>")) for number in (21, 22)]
    other = page(20, ("$23.60", "Ask at the counter about this one"))
    assert suggest(wrapper, [*twins, *ORDINARY, other])[:2] == [twins[0], other]


def test_a_page_with_a_part_that_no_label_has_seen_goes_before_the_plain_ones(wrapper):
    fuller = [page(number, ("<hr>", "<hr><h2>Awards</h2><p>Gold</p>")) for number in (20, 21)]
    assert suggest(wrapper, [*ORDINARY, *fuller])[0] is fuller[0]


def test_records_that_a_list_leaves_out_raise_a_doubt():
    wrapper = wrappers.loads(
        '{"format": 1, "layouts": [{"start": "Enter(<section>)", "each": {"start": "Enter(<li>)"},'
        ' "fields": {"name": {"start": "Enter(<a>)"}}}]}'
    )
    section = "<section><li><h3><b><a>Salt</a></b></h3></li></section>"
    assert suggest(wrapper, [section, section * 2, section + " "])[0] == section * 2


def test_every_page_comes_back_as_it_was_given(wrapper):
    pages = [ORDINARY[0], ORDINARY[1].text, ORDINARY[0], ""]
    assert sorted(map(id, suggest(wrapper, iter(pages)))) == sorted(map(id, pages))
    assert suggest(wrapper, []) == []


DOCKETS = wrappers.loads(
    '{"format": 1, "layouts": [{"each": {"start": "Enter(<li>)"},'
    ' "fields": {"docket": {"start": "Enter(<a>)"}, "name": {"start": "Enter(<h3>)"}}}]}'
)
CASE = "<li><div><a>A{0}</a></div><h3>State v. {1}</h3><p>Follows <u>B{0}</u></p></li>"
CASES = [CASE.format(1000 + 37 * n, bookshop.WORDS[n % 7]) for n in range(12)]


def doubts_on(cases, after=""):
    """With the first two records approved."""
    text = f"<ul>{''.join(cases)}</ul>{after}"
    approved = {path for path in all_paths(DOCKETS, DOCKETS.locate(text)) if path[:1] in [(0,), (1,)]}
    return review_paths(DOCKETS, [text], [approved])[0].doubts


@pytest.mark.parametrize(
    ("change", "field"),
    [
        (("</a>", "</a>, A1900"), "docket"),
        (("<a>", "A1900 and <a>"), "docket"),
        (("</h3>", "*</h3>"), "name"),
        (("<a>A", "<a>Withdrawn A"), "docket"),
    ],
    ids=["text after it", "text before it", "a mark", "another sort"],
)
def test_values_unlike_the_approved_ones_do_not_vouch_for_each_other(change, field):
    cases = [case.replace(*change) if 4 <= n < 8 else case for n, case in enumerate(CASES)]
    assert {doubt.path for doubt in doubts_on(cases)} == {(n, field) for n in range(4, 8)}


def test_records_in_other_markup_raise_a_doubt_but_a_lone_code_does_not():
    assert not doubts_on(CASES, "<footer>Form A1999</footer>")
    [doubt] = doubts_on(CASES, "<table><tr><td>A1998<td>State v. Oak<tr><td>A1999<td>State v. Elm</table>")
    assert str(doubt) == "the page may have more records, such as 'A1998'"
    assert doubts_on([*CASES[:6], "<p>A1998: State v. Oak</p>", *CASES[6:]])
