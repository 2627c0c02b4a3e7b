import json

import pytest

from wrapspiders.crawling.cursors import next_in_json

API = "http://shop.example/api"


def next_page(url=f"{API}?page=1", **envelope):
    onward = next_in_json(json.dumps({"items": [1, 2], **envelope}), url)
    return onward and onward.href


@pytest.mark.parametrize("key", ["updated_after", "nextRefresh", "json_extra"])
@pytest.mark.parametrize("empty", [None, ""])
def test_an_empty_value_that_is_not_about_paging_ends_no_list(key, empty):
    assert next_page(total_pages=3, **{key: empty}) == f"{API}?page=2"
    assert next_page(total_pages=1, **{key: empty}) is None


@pytest.mark.parametrize("key", ["next", "nextPageToken", "next_page_url", "endCursor", "after"])
def test_an_empty_cursor_ends_the_list(key):
    assert next_page(total=50, **{key: None}) is None


def test_an_empty_address_hides_no_cursor():
    assert next_page(API, next_url=None, next_cursor="abc") == f"{API}?cursor=abc"


def test_a_value_about_paging_goes_before_any_other():
    assert next_page(API, next_update="soon", next_cursor="abc") == f"{API}?cursor=abc"
    assert next_page(API, next_update="soon", next_cursor=None) is None


def test_the_cursor_of_this_page_does_not_stand_in_for_an_empty_next_one():
    assert next_page(cursor="abc", next_cursor=None) is None
