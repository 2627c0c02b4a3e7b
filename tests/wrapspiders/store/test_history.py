"""What runs write to a keyed table, and what its history then says, on both databases."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from wrapspiders.store.database import Store
from wrapspiders.store.history import History, Writer
from wrapspiders.store.items import ItemTable
from wrapspiders.store.queries import select
from wrapspiders.store.removing import Coverage
from wrapspiders.store.rows import Row

NUMBER = {"price": "number"}
DAYS = {"3 May 2026": "2026-05-03", "4 May 2026": "2026-05-04"}


@pytest.fixture
def store(store_address):
    with Store(store_address, "shop") as opened:
        yield opened


def parse(field, text, seen):
    if field == "price":
        return float(text[1:].replace(",", "")) if text.startswith("£") else None
    return DAYS.get(text)


def start(store, job="shop/books/all", key=("id",), **writer):
    table = ItemTable(store, "books", Writer(job, key=list(key), **writer), parse)
    table.begin()
    return table


def save(table, items, site="a.example"):
    pages = (f"http://{site}/{item.pop('at', item.get('id'))}" for item in items)
    table.save(
        Row.of(item, table.writer.key, site, page, True) for page, item in zip(pages, items, strict=True)
    )


def changes_of(table):
    found = table.history.of_run(table.writer.run)
    return sorted((one.change, one.key, *([one.diff] if one.diff else [])) for one in found)


def run(store, items, coverage=None, site="a.example", **writer):
    """`items` may be only their ids, as in "abc"."""
    table = start(store, **writer)
    save(table, [{"id": item} if isinstance(item, str) else dict(item) for item in items], site)
    table.end(coverage or Coverage())
    return changes_of(table)


def query(store, sql):
    with select(store, sql) as result:
        return [tuple(row.values()) for row in result.rows]


def test_an_item_is_new_changes_goes_and_comes_back(store):
    first = {"id": "a", "price": 3, "tags": ["x"], "sale": True}
    assert run(store, [first, "b"]) == [("new", "a"), ("new", "b")]
    assert run(store, [first, "b"]) == []
    assert run(store, [{"id": "a", "price": 2.5, "tags": ["x", "y"]}, "b"]) == [
        (
            "changed",
            "a",
            {
                "price": {"old": 3, "new": 2.5},
                "tags": {"old": ["x"], "new": ["x", "y"]},
                "sale": {"old": True, "new": None},
            },
        )
    ]
    assert run(store, "b") == [("removed", "a")]
    assert run(store, "b") == []
    assert query(store, "SELECT id FROM books WHERE removed_at IS NULL") == [("b",)]
    assert run(store, "ab") == [("new", "a")]
    assert query(store, "SELECT count(*), count(removed_at) FROM books") == [(2, 0)]
    [gone] = [
        one
        for one in History(store, "books").since(datetime(2000, 1, 1, tzinfo=UTC))
        if one.change == "removed"
    ]
    assert gone.item == {"id": "a", "price": 2.5, "tags": ["x", "y"]}
    cuts = "field = 'price' AND CAST(new AS NUMERIC) < CAST(old AS NUMERIC)"
    assert query(store, f"SELECT key, page FROM wrap_changed_fields WHERE {cuts}") == [
        ("a", "http://a.example/a")
    ]


@pytest.mark.parametrize(
    "price", [0.1 + 0.2, 1e22, 20.0, 2**62 + 1, Decimal("9.90"), False, "a\0", [{"é": 1}]]
)
def test_a_value_that_the_database_spells_differently_has_not_changed(store, price):
    run(store, [{"id": "a", "price": price}])
    assert run(store, [{"id": "a", "price": price}]) == []


def test_a_key_that_comes_twice_does_not_change_back_and_forth(store):
    one, other = {"id": "a", "price": 1, "at": "1"}, {"id": "a", "price": 2, "at": "2"}
    assert run(store, [one, other]) == [("new", "a")]
    assert run(store, [one, other]) == run(store, [other, one]) == []
    table = start(store)
    for price in (3, 4):
        save(table, [other | {"price": price}])
    assert (changes_of(table), table.conflicts) == ([("changed", "a", {"price": {"old": 2, "new": 4}})], 1)


@pytest.mark.parametrize(
    ("coverage", "removed"),
    [
        (Coverage(), "cd"),
        (Coverage("it was capped"), ""),
        (Coverage(withheld=["http://a.example/c"]), "d"),
        (Coverage(withheld=["http://a.example/c?ref=list"]), ""),
        (Coverage(unread=["http://a.example/d", "http://a.example/basket"]), "c"),
    ],
)
def test_what_a_run_could_not_check_waits_for_the_next(store, coverage, removed):
    run(store, "abcd")
    assert run(store, "ab", coverage) == [("removed", key) for key in removed]
    assert run(store, "ab") == [("removed", key) for key in "cd" if key not in removed]


def test_a_sudden_shortfall_is_believed_only_when_it_has_become_usual(store):
    for _ in range(3):
        run(store, "abcde")
    assert [len(run(store, seen)) for seen in ["", "", "", "a", "a", "a", "a"]] == [0, 0, 0, 0, 0, 0, 4]


def test_the_last_worker_removes_unless_one_had_a_doubt(store):
    run(store, "abc")
    for name, doubt, found in [("1", "it lost a page", []), ("2", None, [("removed", "c")])]:
        first, second = start(store, run=name), start(store, run=name)
        save(first, [{"id": "a"}])
        assert (first.end(Coverage(doubt)), changes_of(first)) == ((False, doubt), [])
        save(second, [{"id": "b"}])
        assert (second.end(Coverage()), changes_of(second)) == ((True, doubt), found)


def test_overlapping_runs_of_a_job_remove_nothing_of_each_other(store):
    slow = start(store)
    save(slow, [{"id": "a"}, {"id": "b"}, {"id": "c"}])
    run(store, "a", Coverage("it was stopped"))
    slow.end(Coverage())
    assert "removed" not in dict(changes_of(slow))


def test_a_job_removes_only_its_own_rows(store):
    run(store, "abcd")
    assert run(store, "ab", job="shop/books/part") == []
    assert run(store, "x", job="shop/films/all") == [("new", "x")]
    assert run(store, "a", job="shop/books/other", site="b.example") == [("new", "a")]
    assert run(store, "bcd") == [("removed", "a")]  # though the crawl of a part saw it later


def test_a_row_that_moves_to_another_jobs_pages_is_that_jobs_to_remove(store):
    run(store, "ab", job="shop/books/new")
    run(store, "bc", job="shop/books/old")
    assert run(store, "a", job="shop/books/new") == []
    assert run(store, "c", job="shop/books/old") == [("removed", "b")]


@pytest.mark.parametrize(("scope", "found"), [("home", [("removed", "d")]), ("less", [])])
def test_a_job_with_a_new_wrapper_inherits_the_rows_that_it_would_reach(store, scope, found):
    run(store, "abcde", job="shop/wrapper/books home", fields=["id"])
    run(store, "xy", job="shop/wrapper/films home", fields=["id"])
    coverage = Coverage(reaches=lambda page: not page.endswith("e"), is_sole_heir=True)
    assert run(store, "abc", coverage, job=f"shop/wrapper/typed {scope}", fields=["id"]) == found


@pytest.mark.parametrize("is_sole_heir", [True, False])
def test_rows_from_before_the_history_go_only_to_a_sole_heir(store, is_sole_heir):
    run(store, "abc")
    with store.write() as connection:
        connection.exec_driver_sql("DELETE FROM wrap_item_sightings")
    coverage = Coverage(reaches=bool, is_sole_heir=is_sole_heir)
    found = run(store, "ab", coverage, job="shop/wrapper/books home", fields=["id"])
    assert found == ([("removed", "c")] if is_sole_heir else [])


def test_two_spiders_give_different_fields_of_one_row(store):
    for _ in range(2):
        found = run(store, [{"id": "a", "stock": 4}], job="shop/lists/all")
        found += run(store, [{"id": "a", "title": "Dune"}], job="shop/details/all")
    assert (found, query(store, "SELECT stock, title FROM books")) == ([], [(4, "Dune")])


def test_a_field_that_the_wrapper_gains_or_loses_is_no_change(store):
    run(store, [{"id": "a", "old": "1"}], fields=["id", "old", "sale"])
    found = run(store, [{"id": "a", "sale": "yes", "new": "2"}], fields=["id", "sale", "new"])
    assert found == [("changed", "a", {"sale": {"old": None, "new": "yes"}})]


def test_a_column_of_texts_meets_a_typed_field(store):
    prices = {"a": "£9.99", "b": "£1,000", "c": "£25", "d": "Call us", "e": "£12"}
    run(store, [{"id": key, "price": text, "body": "One Two"} for key, text in prices.items()])
    run(store, [{"id": "z", "price": "1.000 €"}], job="shop/other/all", site="b.example")
    typed = [{"id": "a", "price": 9.99}, {"id": "b", "price": 1000}, {"id": "c", "price": 19}, {"id": "d"}]
    typed = [item | {"body": "One\n\nTwo", "sale": False} for item in typed]
    writer = {"coverage": Coverage("capped"), "types": NUMBER | {"body": "paragraphs", "sale": "flag"}}
    assert run(store, typed, **writer) == [("changed", "c", {"price": {"old": 25, "new": 19}})]
    assert run(store, typed, **writer) == []
    assert query(store, "SELECT id FROM books WHERE price < 20 ORDER BY price") == [("a",), ("e",), ("c",)]
    assert run(store, [{"id": "z", "price": "1.000 €"}], job="shop/other/all", site="b.example") == []
    texts = dict(query(store, "SELECT id, price_text FROM books"))
    assert texts == prices | {"c": None, "z": "1.000 €"}


def test_a_typed_column_holds_numbers_before_and_after_texts_come(store):
    run(store, "a", fields=["id", "price"], types=NUMBER)
    assert query(store, "SELECT id FROM books WHERE price < 20") == []
    run(store, [{"id": "a", "price": 9}], types=NUMBER)
    run(store, [{"id": "b", "price": "cheap"}], job="shop/other/all")
    run(store, [{"id": "a", "price": 9}, {"id": "c", "price": 10.5}], types=NUMBER)
    assert query(store, "SELECT price, price_text FROM books ORDER BY id") == [
        (9, None),
        (None, "cheap"),
        (10.5, None),
    ]


def test_a_row_keeps_its_identity_when_its_key_is_typed(store):
    run(store, [{"day": text, "price": "£1"} for text in DAYS], key=["day"])
    typed = [{"day": day, "price": "£1"} for day in DAYS.values()]
    assert run(store, typed, key=["day"], types={"day": "date"}) == []
    assert query(store, "SELECT day FROM books WHERE first_seen < last_seen ORDER BY 1") == [
        (day,) for day in DAYS.values()
    ]


def test_fields_may_have_the_names_of_the_history(store):
    item = {"id": "a", "change": "+2%", "time": "noon", "removed_at": "never"}
    run(store, [item])
    [found] = [change.as_item() for change in History(store, "books").since(datetime(2000, 1, 1, tzinfo=UTC))]
    assert (found["change"], found["change_2"], found["time_2"]) == ("new", "+2%", "noon")
    assert query(store, "SELECT removed_at, removed_at_2 FROM books") == [("never", None)]


def test_pruning_keeps_the_rows_and_what_is_still_to_be_yielded(store):
    run(store, "ab")
    run(store, "abc", yields_changes=True)
    assert History(store, "books").prune(datetime.now(UTC)) == 2
    assert query(store, "SELECT key FROM wrap_changes") == [("c",)]
    assert run(store, "bc") == [("removed", "a")]


def test_rows_that_waited_for_a_reader_have_their_history(postgresql):
    with Store(postgresql.new_database(), "shop") as store:
        run(store, [{"id": "a", "price": 1}, "b"])
        table = start(store)
        with store.read() as reader:
            reader.exec_driver_sql("SELECT * FROM books")
            save(table, [{"id": "a", "price": 2, "sale": "yes"}])
            assert (table.has_backlog, changes_of(table)) == (True, [])
        start(store)
        assert [sorted(diff) for _, _, diff in changes_of(table)] == [["price", "sale"]]


def test_a_set_is_a_list_whose_order_is_no_change(store):
    first, second = {0, 8}, {8, 0}
    assert list(first) != list(second)
    run(store, [{"id": "a", "sizes": first, "more": {"sizes": frozenset(first)}}])
    assert run(store, [{"id": "a", "sizes": second, "more": {"sizes": frozenset(second)}}]) == []
    found = run(store, [{"id": "a", "sizes": {8}, "more": {"sizes": first}}])
    assert found == [("changed", "a", {"sizes": {"old": [0, 8], "new": [8]}})]


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        ([1.5, float("nan"), float("inf")], [1.5, None, None]),
        (["a\0b"], ["a\ufffdb"]),
        ({date(2026, 5, 3): 7, 1: 2, None: 3}, {"2026-05-03": 7, "1": 2, "null": 3}),
    ],
    ids=["not a number", "NUL", "keys"],
)
def test_nested_values_that_json_lacks_are_kept_and_can_be_queried(store, value, kept):
    run(store, [{"id": "a", "prices": []}])
    assert run(store, [{"id": "a", "prices": value}]) == [
        ("changed", "a", {"prices": {"old": [], "new": kept}})
    ]
    assert [json.loads(new) for (new,) in query(store, "SELECT new FROM wrap_changed_fields")] == [kept]
