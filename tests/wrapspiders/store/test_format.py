"""Every release must open the stores of format 1 and 2. Add migrations; never change the fixtures."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest
import sqlalchemy as sa
from scrapy.settings import Settings

import wrapspiders.store
from wrapspiders.store.addresses import Addresses
from wrapspiders.store.database import Store
from wrapspiders.store.history import Writer
from wrapspiders.store.items import ItemTable
from wrapspiders.store.parked import ParkedPages
from wrapspiders.store.queries import select
from wrapspiders.store.removing import Coverage
from wrapspiders.store.rows import Row
from wrapspiders.store.runs import Runs
from wrapspiders.store.snowball import SnowballRuns
from wrapspiders.store.versions import current_wrapper


@pytest.fixture(params=["format-1", "format-2"])
def fixture(request):
    return Path(__file__).with_name(request.param)


@pytest.fixture
def store(fixture, tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        connection.executescript((fixture / "store.sql").read_text(encoding="utf-8"))
    with Store(tmp_path / "store.db", "shop") as opened:
        yield opened


def test_it_migrates_to_todays_tables(store):
    modules = [
        import_module(f"wrapspiders.store.{found.name}") for found in iter_modules(wrapspiders.store.__path__)
    ]
    schemas = [module.SCHEMA for module in modules if hasattr(module, "SCHEMA")]
    assert len(schemas) >= 5
    for schema in schemas:
        store.prepare(schema)
        for name, table in schema.tables.tables.items():
            stored = {column["name"] for column in sa.inspect(store.engine).get_columns(name)}
            assert stored == set(table.columns.keys()), name


def test_the_repaired_version_is_still_found(store, fixture):
    settings = Settings({"BOT_NAME": "shop", "WRAP_STORE": store.path})
    assert current_wrapper(settings, fixture / "books.json").extract("<h2>Dune</h2>") == [{"title": "Dune"}]


def test_runs_and_held_pages_are_read(store):
    [run] = Runs(store).latest("books", 5)
    assert (run.outcome, run.records, run.fields["title"]["presence"]) == ("repaired", 12, 1)
    parked = ParkedPages(store)
    [token] = parked.adopt("job", only_abandoned=True)
    held = parked.get(token)
    assert (held["response"]["body"], held["progress"]["interrupted_by"]) == (b"<h2>Emma</h2>", "books")


@pytest.mark.parametrize("fixture", ["format-1"], indirect=True)
def test_runs_migrate_on_postgresql_too(store, postgresql):
    old = sa.MetaData()
    old.reflect(store.engine, only=["wrap_formats", "wrap_runs"])
    for column in old.tables["wrap_runs"].columns:
        column.type = column.type.as_generic()
    with Store(postgresql.new_database(), "shop") as server:
        with store.read() as source, server.write() as target:
            old.create_all(target)
            for table in old.tables.values():
                target.execute(table.insert(), source.execute(table.select()).mappings().all())
        runs = Runs(server)
        [run] = runs.latest("books", 5)
        assert (run.outcome, run.records, run.lineage, run.incidents) == ("repaired", 12, None, [])
        run = replace(run, lineage="first", incidents=[{"repair": None, "fields": [], "pages": []}])
        runs.save(run)
        assert Runs(server).latest("books", 5) == [run]


def test_snowball_state_and_item_tables_are_read(store):
    snowball = SnowballRuns(store)
    run = snowball.begin("capitals")
    assert [visit.links for _, visit in snowball.visits(run, 0)] == [["http://a.example/2"]]
    assert [page.text for page in snowball.pages.read(snowball.pages.ids(run))] == ["<p>Lima, Peru</p>"]
    with select(store, "SELECT title, pay FROM jobs") as result:
        assert list(result.rows) == [{"title": "Cook", "pay": 3}]


def changes_after(table, item):
    table.begin()
    table.save([Row.of(item, ["title"], "a.example", "http://a.example/1", fresh=True)])
    table.end(Coverage(is_judged=True))
    return [(change.change, change.key, change.diff) for change in table.history.of_run(table.writer.run)]


def test_a_row_is_still_known_by_its_key(store):
    table = ItemTable(store, "jobs", Writer("shop/jobs/0 title", key=["title"]))
    found = changes_after(table, {"title": "Cook", "pay": 4})
    assert found == [("changed", "Cook", {"pay": {"old": 3, "new": 4}})]


@pytest.mark.parametrize("fixture", ["format-2"], indirect=True)
def test_history_types_waiting_rows_and_addresses_are_read(store):
    assert Addresses(store, "lineage", "job").had("records", "http://a.example/1")
    writer = Writer("shop/wrapper/0 title", key=["title"], types={"price": "number"})
    table = ItemTable(store, "books", writer)
    assert [(change.change, change.key) for change in table.history.due_to(writer.job)] == [
        ("changed", "Dune"),
        ("removed", "Emma"),
    ]
    with select(store, "SELECT key, old, new FROM wrap_changed_fields") as result:
        assert list(result.rows) == [{"key": "Dune", "old": 9.99, "new": 7.5}]
    with select(store, "SELECT price, price_text FROM books WHERE removed_at IS NULL ORDER BY 1") as result:
        assert [tuple(row.values()) for row in result.rows] == [(4, "£4"), (7.5, None), (12.5, None)]
    assert changes_after(table, {"title": "Dune", "price": 7.5, "tags": ["sand"]}) == [("removed", "Kim", {})]
