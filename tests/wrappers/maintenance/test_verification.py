import json
import re
from dataclasses import replace
from functools import cache

import pytest

import wrappers
from tests.support.redesigns import Design, book
from wrappers.maintenance.inspection import inspect_page
from wrappers.maintenance.verification import judge
from wrappers.profile.building import with_profile

TABLE, SHELF = Design(), Design(is_list=True, rows="grid")
LATER = range(20, 32)
learned = cache(Design.learn)


def edited(design, pattern, replacement, numbers=LATER):
    pages = design.pages(numbers)
    return [wrappers.Page(re.sub(pattern, replacement, page.text), page.url) for page in pages]


def by_hand(fields, pages):
    """A wrapper with these rules, and the profile of these pages."""
    return with_profile(wrappers.loads(json.dumps({"format": 1, "layouts": [fields]})), pages)


def nth(tag, count):
    return {"start": f"SkipTo(<{tag}>) " * count + f"Enter(<{tag}>)"}


def blamed(wrapper, pages):
    return {change.field for change in wrappers.verify(wrapper, pages).changes}


@pytest.mark.parametrize("design", [TABLE, SHELF], ids=["detail", "list"])
@pytest.mark.parametrize(
    "change",
    [{}, {"price_factor": 0.5}, {"price_factor": 40}, {"has_related": True}],
    ids=["new pages", "a sale", "dearer goods", "a new box"],
)
def test_what_leaves_the_values_right_is_no_alarm(design, change):
    new = replace(design, **change)
    assert learned(design).extract(new.page(22)) == new.records(22)
    verdict = wrappers.verify(learned(design), new.pages([*range(4), *LATER]))
    assert verdict.ok and verdict.probability > 0.5 and not verdict.changes


def test_new_captions_are_no_alarm_while_the_values_keep_their_own_tags():
    fields = {name: {"start": f"Enter(<td class={name}>)"} for name in ("author", "editor")}
    wrapper = by_hand({"fields": fields}, TABLE.pages(range(8)))
    assert wrappers.verify(wrapper, replace(TABLE, captions="new").pages(LATER)).ok


def test_an_optional_field_may_be_absent_from_all_pages():
    assert wrappers.verify(learned(TABLE), TABLE.pages(range(30, 150, 3))).ok


def test_known_pages_speak_for_a_run_of_pages_with_odd_values_but_not_if_they_are_odd_too():
    def inspected(pages):
        return [inspect_page(learned(TABLE), page) for page in pages]

    odd = r"\$\d+\.\d+</td>", "-</td>"
    run = inspected(edited(TABLE, *odd))
    assert not judge(learned(TABLE), run).ok
    assert judge(learned(TABLE), run, inspected(TABLE.pages(range(8)))).ok
    assert not judge(learned(TABLE), run, inspected(edited(TABLE, *odd, range(8)))).ok


def test_a_list_that_comes_again_is_no_further_evidence():
    odd = edited(SHELF, r"\$\d+\.\d+<", "-<", [20])
    assert wrappers.verify(learned(SHELF), SHELF.pages(range(21, 24)) + odd * 12).ok


def test_one_odd_value_is_unusual_but_no_alarm():
    pages = edited(TABLE, r"\$\d+\.\d+</td>", "Ask in the shop</td>", [19]) + TABLE.pages(LATER)
    inspection = inspect_page(learned(TABLE), pages[0])
    assert "price" in inspection.unusual and not inspection.suspect
    assert wrappers.verify(learned(TABLE), pages).ok


def test_a_change_names_field_expectation_sighting_and_page():
    verdict = wrappers.verify(learned(TABLE), edited(TABLE, r"\$\d+\.\d+</td>", "Add to cart</td>"))
    [change] = verdict.changes
    assert not verdict and verdict.probability < 0.01
    assert (change.field, change.url) == ("price", TABLE.url(20))
    assert book(0)["price"] in change.expected and "Add to cart" in change.seen
    assert str(verdict) == str(change) and "\n" not in str(change)


def test_swapped_rows_are_told_by_their_captions():
    old = Design(classes="none")
    wrapper = by_hand({"fields": {"author": nth("td", 0), "editor": nth("td", 1)}}, old.pages(range(8)))
    new = replace(old, order=("editor", "author", "price"))
    assert blamed(wrapper, new.pages(LATER)) == {"author", "editor"}
    assert "after 'editor'" in inspect_page(wrapper, new.page(20)).suspect


def test_swapped_columns_are_told_by_their_headings():
    old = Design(is_list=True, rows="columns", classes="none")
    fields = {"each": {"start": "Enter(<tr>)"}, "fields": {"pages": nth("td", 4), "stock": nth("td", 5)}}
    new = replace(old, order=("author", "editor", "price", "stock", "pages"))
    assert blamed(by_hand(fields, old.pages(range(4))), new.pages([20])) == {"pages", "stock"}


def test_swapped_values_without_captions_are_told_by_their_look():
    def pages(numbers, first, second):
        return [wrappers.Page(f"<i>{book(n)[first]}</i><i>{book(n)[second]}</i>") for n in numbers]

    wrapper = by_hand(
        {"fields": {"title": nth("i", 0), "author": nth("i", 1)}}, pages(range(20), "title", "author")
    )
    assert wrappers.verify(wrapper, pages(LATER, "title", "author")).ok
    assert "title" in blamed(wrapper, pages(LATER, "author", "title"))


def test_a_known_page_shows_a_swap_of_look_alikes():
    pages = edited(TABLE, r'(class="author">)(.*?)(</td>.*?class="editor">)(.*?)<', r"\1\4\3\2<", range(3))
    assert blamed(learned(TABLE), pages) == {"author", "editor"}


def test_a_caption_in_place_of_the_value_is_suspect():
    [page] = edited(TABLE, r'(class="author">)[^<]*', r"\1Author:", [20])
    assert "the caption 'Author:'" in inspect_page(learned(TABLE), page).suspect


def test_a_crossed_out_price_is_suspect():
    [page] = edited(TABLE, r'(class="price">)([^<]*)', r"\1<del>\2</del>", [20])
    assert "crossed out" in inspect_page(learned(TABLE), page).suspect


def test_the_same_words_on_every_page_are_the_template():
    wrapper = by_hand({"fields": {"title": nth("h1", 0)}}, TABLE.pages(range(8)))
    assert blamed(wrapper, edited(TABLE, "<main", "<h1>Summer reading starts here</h1><main")) == {"title"}


def test_half_the_records_are_missed():
    def every_other(page):
        parts = page.text.split('<article class="book">')
        tags = ['<article class="book">', '<section class="offer">'] * len(parts)
        return parts[0] + "".join(tag + part for tag, part in zip(tags, parts[1:], strict=False))

    fields = {"each": {"start": "Enter(<article>)"}, "fields": {"title": {"start": "Enter(<h3>)"}}}
    wrapper = by_hand(fields, SHELF.pages(range(5)))
    page = wrappers.Page(every_other(SHELF.page(22)).replace("</article>\n<article", "</section>\n<article"))
    assert len(wrapper.extract(page)) == 3
    assert "marked up like one" in inspect_page(wrapper, page).suspect


def test_a_list_without_results_is_unusual_and_one_in_new_markup_suspect():
    [empty] = edited(SHELF, r"(?s)<article.*</article>", "<p>No results.</p>", [20])
    inspection = inspect_page(learned(SHELF), empty)
    assert inspection.unusual and not inspection.suspect
    assert inspect_page(learned(SHELF), replace(SHELF, rows="columns", classes="new").page(20)).suspect


def test_a_list_of_records_within_a_record_is_missed():
    def page(number, tag="p"):
        rows = "".join(f"<{tag} class=ad>{book(3 * number + n)['title']}</{tag}>" for n in range(3))
        return wrappers.Page(f"<h1>{book(number)['author']}</h1>{rows}", f"https://books.test/{number}")

    shelf = {"each": {"start": "SkipUntil(<p>)"}, "fields": {"title": nth("p", 0)}}
    wrapper = by_hand({"fields": {"author": nth("h1", 0), "books": shelf}}, map(page, range(12)))
    assert blamed(wrapper, [page(number, "div") for number in LATER]) == {"books.title"}


def test_a_removed_field_is_missed():
    assert blamed(
        learned(TABLE), replace(TABLE, order=("author", "editor", "price", "pages")).pages(LATER)
    ) == {"stock"}


@pytest.mark.parametrize("design", [TABLE, SHELF], ids=["detail", "list"])
def test_an_inspection_has_the_plain_records(design):
    records = inspect_page(learned(design), design.page(22)).records
    assert records == design.records(22)
    assert {type(value) for record in records for value in record.values()} == {str}


def test_a_wrapper_without_a_profile_is_judged_by_whether_it_finds_records():
    wrapper = replace(learned(TABLE), profile={})
    assert wrappers.verify(wrapper, TABLE.pages(LATER)).ok
    assert not wrappers.verify(wrapper, ["<p>Moved</p>"]).ok


def test_one_page_may_be_given_alone_but_not_none():
    assert wrappers.verify(learned(TABLE), TABLE.page(20).text).ok
    with pytest.raises(wrappers.WrapperError, match="no pages"):
        wrappers.verify(learned(TABLE), [])


def test_reports_hold_no_credentials_or_control_characters():
    pages = edited(TABLE, r"\$\d+\.\d+</td>", "\x1b[31mSold out</td>")
    pages = [wrappers.Page(page.text, page.url.replace("//", "//ann:hunter2@")) for page in pages]
    report = str(wrappers.verify(learned(TABLE), pages))
    assert "Sold out" in report and "hunter2" not in report and "\x1b" not in report
