"""Every release must open a store of format 1. Add migrations; never change the fixture."""

import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest
import sqlalchemy as sa
from scrapy.settings import Settings

import wrapspiders.store
from wrapspiders.store.database import Store
from wrapspiders.store.parked import ParkedPages
from wrapspiders.store.queries import select
from wrapspiders.store.runs import Runs
from wrapspiders.store.snowball import SnowballRuns
from wrapspiders.store.versions import current_wrapper

FIXTURE = Path(__file__).with_name("format-1")


@pytest.fixture
def store(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        connection.executescript((FIXTURE / "store.sql").read_text(encoding="utf-8"))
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


def test_the_repaired_version_is_still_found(store):
    settings = Settings({"BOT_NAME": "shop", "WRAP_STORE": store.path})
    assert current_wrapper(settings, FIXTURE / "books.json").extract("<h2>Dune</h2>") == [{"title": "Dune"}]


def test_runs_and_held_pages_are_read(store):
    [run] = Runs(store).latest("books", 5)
    assert (run.outcome, run.records, run.fields["title"]["presence"]) == ("repaired", 12, 1)
    parked = ParkedPages(store)
    [token] = parked.adopt("job", only_abandoned=True)
    held = parked.get(token)
    assert (held["response"]["body"], held["progress"]["interrupted_by"]) == (b"<h2>Emma</h2>", "books")


def test_snowball_state_and_item_tables_are_read(store):
    snowball = SnowballRuns(store)
    run = snowball.begin("capitals")
    assert [visit.links for _, visit in snowball.visits(run, 0)] == [["http://a.example/2"]]
    assert [page.text for page in snowball.pages.read(snowball.pages.ids(run))] == ["<p>Lima, Peru</p>"]
    with select(store, "SELECT title, pay FROM jobs") as result:
        assert list(result.rows) == [{"title": "Cook", "pay": 3}]
