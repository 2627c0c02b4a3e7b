from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wrappers.errors import LimitError, WrapperError
from wrapspiders.store import columns
from wrapspiders.store.database import Store
from wrapspiders.store.history import Writer
from wrapspiders.store.items import ItemTable, describe_tables
from wrapspiders.store.queries import select
from wrapspiders.store.rows import Row

OWN_COLUMNS = ["row_key", "site", "page", "first_seen", "last_seen"]


@pytest.fixture
def store(store_address):
    with Store(store_address, "shop") as opened:
        yield opened


def row(fields, key=(), site="a.example", path="/1", fresh=True):
    return Row.of(fields, key, site, f"http://{site}{path}", fresh)


def query(store, sql):
    with select(store, sql) as result:
        return list(result.rows)


def column(store, sql):
    return [next(iter(found.values())) for found in query(store, sql)]


def fields_of(store, table):
    rows = query(store, f"SELECT * FROM {table} ORDER BY page")
    return [{name: value for name, value in found.items() if name not in OWN_COLUMNS} for found in rows]


def test_a_keyed_row_is_updated_in_place(store):
    table = ItemTable(store, "jobs")
    table.save([row({"id": "7", "pay": "$1", "bonus": "car"}, ["id"])])
    [before] = query(store, "SELECT * FROM jobs")
    table.save([row({"id": "7", "pay": "$2"}, ["id"], path="/moved")])
    [after] = query(store, "SELECT * FROM jobs")
    assert (after["pay"], after["bonus"], after["page"]) == ("$2", None, "http://a.example/moved")
    assert after["first_seen"] == before["first_seen"] == before["last_seen"] < after["last_seen"]


def test_a_key_counts_within_one_site(store):
    ItemTable(store, "jobs").save([row({"id": "7"}, ["id"], site) for site in ("a.example", "b.example")])
    assert column(store, "SELECT site FROM jobs ORDER BY site") == ["a.example", "b.example"]


@pytest.mark.parametrize("key", [(), ("id",)], ids=["no key", "items lack the key"])
def test_other_rows_are_known_by_page_and_content(store, key):
    table = ItemTable(store, "jobs")
    rows = [row({"pay": "$1"}, key), row({"pay": "$2"}, key), row({"pay": "$1"}, key, path="/2")]
    table.save(rows + rows)
    table.save(rows[:1])
    assert column(store, "SELECT count(*) FROM jobs") == [3]
    assert query(store, "SELECT pay, page FROM jobs WHERE last_seen > first_seen") == [
        {"pay": "$1", "page": "http://a.example/1"}
    ]


def test_a_cached_page_adds_rows_but_replaces_none(store):
    table = ItemTable(store, "jobs")
    table.save([row({"id": "1", "pay": "new"}, ["id"])])
    table.save([row({"id": number, "pay": "old"}, ["id"], fresh=False) for number in "12"])
    assert column(store, "SELECT pay FROM jobs WHERE last_seen = first_seen ORDER BY id") == ["new", "old"]


def test_values_keep_their_kind(store):
    values = {"code": "007", "count": 3, "share": 0.25, "price": Decimal("9.90"), "new": True}
    odd = {"day": date(2020, 2, 1), "tags": ["é", {"a": 1}], "huge": 10**30, "broken": "a\0b\ud800"}
    ItemTable(store, "jobs").save([row({**values, **odd, "nothing": float("nan")})])
    spelled = {
        "day": "2020-02-01",
        "tags": '["é", {"a": 1}]',
        "huge": str(10**30),
        "broken": "a\ufffdb\ufffd",
    }
    assert fields_of(store, "jobs") == [{**values, "price": 9.9, **spelled}]
    assert column(store, "SELECT count(*) FROM jobs WHERE price < 10 AND count > 2") == [1]


def test_a_column_takes_numbers_and_text_in_either_order(store):
    table = ItemTable(store, "jobs")
    table.save([row({"a": 5, "b": "007"}, path="/1")])
    table.save([row({"a": "007", "b": 5}, path="/2")])
    table.save([row({"a": 6, "b": "x"}, path="/3")])
    found = [(str(fields["a"]), fields["b"]) for fields in fields_of(store, "jobs")]
    assert found == [("5", "007"), ("007", "5"), ("6", "x")]


def test_field_names_become_plain_and_distinct(store):
    names = {
        "Job Title": "job_title",
        "job-title": "job_title_2",
        "last_seen": "last_seen_2",
        "order": "order",
        "Größe": "größe",
        "2nd": "field_2nd",
        "xmin": "xmin_2",
        'x"); DROP TABLE jobs; --': "x_drop_table_jobs",
        "%(a)s :b ?": "a_s_b",
        "": "field",
        "é" * 70: "é" * 28,
    }
    ItemTable(store, "jobs").save([row({field: field for field in names})])
    ItemTable(store, "jobs").save([row({field: field for field in reversed(names)})])
    assert fields_of(store, "jobs") == [{name: field for field, name in names.items()}]


def test_any_names_and_texts_come_back(store):
    @settings(max_examples=25)
    @given(st.dictionaries(st.text(), st.text(st.characters(codec="utf-8", min_codepoint=1)), max_size=5))
    def check(fields):
        table = ItemTable(store, f"t{uuid4().hex}")
        table.save([row(fields)])
        assert list(fields_of(store, table.name)[0].values()) == list(fields.values())

    check()


@pytest.mark.parametrize("name", ["", "wrap_runs", "1st", "a b", 'a"; --', "x" * 51])
def test_a_bad_table_name_is_refused(tmp_path, name):
    with Store(tmp_path / "store.db", "shop") as store, pytest.raises(WrapperError, match="cannot name"):
        ItemTable(store, name)


def test_the_users_own_tables_and_columns_are_left_alone(store):
    table = ItemTable(store, "jobs")
    table.save([row({"id": "1"}, ["id"])])
    with store.write() as connection:
        connection.exec_driver_sql("CREATE TABLE orders (id TEXT)")
        connection.exec_driver_sql("ALTER TABLE jobs ADD COLUMN note TEXT DEFAULT 'mine'")
    table.save([row({"id": "1", "note": "scraped"}, ["id"])])
    assert fields_of(store, "jobs") == [{"id": "1", "note": "mine", "note_2": "scraped"}]
    with pytest.raises(WrapperError, match="no crawl made"):
        ItemTable(store, "orders")


def test_a_dropped_table_starts_anew(store):
    table = ItemTable(store, "jobs")
    table.save([row({"old": "1"})])
    with store.write() as connection:
        connection.exec_driver_sql("DROP TABLE jobs")
    assert describe_tables(store) == []
    ItemTable(store, "jobs", Writer(fields=["rare"])).save([row({"new": "1"})])
    assert describe_tables(store) == [{"table": "jobs", "rows": 1, "columns": [*OWN_COLUMNS, "rare", "new"]}]


def test_too_many_fields_are_refused_and_nothing_is_half_written(store, monkeypatch):
    monkeypatch.setattr(columns, "MOST_COLUMNS", 3)
    with pytest.raises(LimitError, match="more than 3 fields"):
        ItemTable(store, "jobs").save([row(dict.fromkeys("abcd", "x"))])
    assert describe_tables(store) == [{"table": "jobs", "rows": 0, "columns": OWN_COLUMNS}]


def test_jobs_widen_one_table_at_once(store, store_address):
    def job(number):
        with Store(store_address, "shop") as own:
            table = ItemTable(own, "jobs")
            for place in range(5):
                table.save([row({"all": "x", f"f{number}": "y"}, path=f"/{number}/{place}")])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(job, range(4)))
    counts = query(store, 'SELECT count("all") AS a, count(f0) AS b, count(f3) AS c FROM jobs')
    assert counts == [{"a": 20, "b": 5, "c": 5}]


def test_a_query_may_use_all_that_reads(store):
    ItemTable(store, "jobs").save([row({"title": "100% :remote", "tags": ["a", "b"]})])
    tags = "json_each(tags)" if store.path else "jsonb_array_elements_text(tags::jsonb)"
    assert column(store, f"SELECT value FROM jobs, {tags} ORDER BY 1") == ["a", "b"]
    assert query(store, "SELECT title, title FROM jobs WHERE title LIKE '% :remote';") == [
        {"title": "100% :remote", "title_2": "100% :remote"}
    ]
    counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 3) SELECT sum(i) FROM n"
    assert column(store, counting) == [6]


def test_a_query_changes_nothing(store, tmp_path):
    ItemTable(store, "jobs").save([row({"title": "Cook"})])
    for sql in [
        "DELETE FROM jobs",
        "UPDATE jobs SET title = 'x' RETURNING title",
        "DROP TABLE jobs",
        "SELECT 1; DELETE FROM jobs",
        "SELECT 1; COMMIT; DELETE FROM jobs",
        "WITH gone AS (DELETE FROM jobs RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM jobs",
        "SELECT * INTO copied FROM jobs",
        "UPDATE sqlite_master SET sql = ''",
        "PRAGMA user_version = 7",
        f"ATTACH '{tmp_path}/other.db' AS other",
        f"VACUUM INTO '{tmp_path}/other.db'",
        "SELECT missing FROM jobs",
        "",
    ]:
        with pytest.raises(WrapperError) as refusal:
            query(store, sql)
        assert "\n" not in str(refusal.value)
    assert fields_of(store, "jobs") == [{"title": "Cook"}]
    assert not (tmp_path / "other.db").exists()


@pytest.mark.parametrize("lock", ["SELECT * FROM jobs", "LOCK TABLE jobs"])
def test_rows_wait_in_the_store_while_another_transaction_holds_the_table(postgresql, lock):
    with Store(postgresql.new_database(), "shop") as store:
        table = ItemTable(store, "jobs")
        with store.read() as other:
            other.exec_driver_sql(lock)
            table.save([row({"id": "7", "pay": Decimal("1.10")}, ["id"]), row({"id": "8", "pay": 1}, ["id"])])
            table.save([row({"id": "8", "pay": 2.5}, ["id"])])
            assert table.has_backlog
        ItemTable(store, "jobs")  # as the next crawl does
        assert column(store, "SELECT pay::text FROM jobs ORDER BY id") == ["1.10", "2.5"]
        table.save([])
        assert not table.has_backlog


def test_an_sql_ascii_database_keeps_any_text(postgresql):
    with Store(postgresql.database_in("SQL_ASCII"), "shop") as store:
        ItemTable(store, "jobs").save([row({"città": "東京 €"})])
        assert fields_of(store, "jobs") == [{"città": "東京 €"}]


def test_a_latin1_database_keeps_the_rows_that_it_can_and_says_why_not_all(postgresql):
    with Store(postgresql.database_in("LATIN1"), "shop") as store:
        with pytest.raises(WrapperError, match=r"no equivalent in encoding .LATIN1.*ENCODING 'UTF8'"):
            ItemTable(store, "jobs").save([row({"pay": pay}) for pay in ("£1", "€2", "¥3")])
        assert sorted(column(store, "SELECT pay FROM jobs")) == ["£1", "¥3"]
