import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from scrapy.settings import Settings

from wrapspiders.store.database import Store, StoreError
from wrapspiders.store.schema import Schema


def schema(*columns, migrations=()):
    tables = sa.MetaData()
    sa.Table("notes", tables, sa.Column("number", sa.Integer), *columns)
    return Schema("notes", tables, migrations)


def rows(store):
    with store.read() as connection:
        return connection.execute(sa.text("SELECT * FROM notes")).all()


def add_text(connection):
    connection.execute(sa.text("ALTER TABLE notes ADD COLUMN text TEXT DEFAULT 'old'"))


def test_migrations_keep_the_rows_and_run_once_among_concurrent_jobs(store_address):
    def prepare(wanted):
        with Store(store_address, "shop") as store:
            store.prepare(wanted)

    with ThreadPoolExecutor(6) as jobs, Store(store_address, "shop") as store:
        list(jobs.map(prepare, [schema() for _ in range(6)]))
        with store.write() as connection:
            connection.execute(sa.text("INSERT INTO notes VALUES (1)"))
        list(jobs.map(prepare, [schema(sa.Column("text", sa.Text), migrations=(add_text,))] * 6))
        assert rows(store) == [(1, "old")]
        with pytest.raises(StoreError, match="later release"):
            store.prepare(schema())


def test_a_migration_that_fails_changes_nothing(store_address):
    with Store(store_address, "shop") as store:
        store.prepare(schema())
        with pytest.raises(StoreError):
            store.prepare(schema(migrations=(add_text, add_text)))
        store.prepare(schema(migrations=(add_text,)))
        assert rows(store) == []


WRITER = """
import sys
from wrapspiders.store.database import Store
store = Store(sys.argv[1], "shop")
while True:
    with store.write() as connection:
        for number in (1, -1):
            connection.exec_driver_sql("INSERT INTO notes VALUES (?)", [(number,)] * 200)
    print(flush=True)
"""


def test_writers_killed_at_any_moment_leave_whole_transactions(tmp_path):
    with Store(tmp_path / "store.db", "shop") as store:
        store.prepare(schema())
        command = [sys.executable, "-c", WRITER, store.path]
        writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
        for writer in writers:
            writer.stdout.readline() if writer is writers[0] else time.sleep(0.013)
        for writer in writers:
            writer.kill()
            writer.communicate()
        numbers = [number for (number,) in rows(store)]
    assert numbers
    assert sum(numbers) == 0


def test_the_default_store_is_the_users_and_one_a_project(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    store = Store.from_settings(Settings({"BOT_NAME": "../shop"}))
    assert store.path == tmp_path / "wrapspiders" / "..%2Fshop.db"
    assert not store.exists()


def test_a_file_of_another_kind_is_named_and_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes " * 200)
    for path in (tmp_path / "notes.txt", tmp_path / "notes.txt" / "store.db", tmp_path):
        with pytest.raises(StoreError, match="cannot use the store"), Store(path, "shop") as store:
            store.prepare(schema())
    assert (tmp_path / "notes.txt").read_text() == "my notes " * 200


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/wrap",
        "postgresql://127.0.0.1:{port}/wrap?user=me&password=hunter2",
        "postgresql://me:a@hunter2@127.0.0.1:{port}/wrap",
        "postgresql://me:hunter2@127.0.0.1:port/wrap",
        "mysql://me:hunter2@127.0.0.1:{port}/wrap",
    ],
)
def test_errors_do_not_show_the_password(url):
    with socket.socket() as unanswered, pytest.raises(StoreError) as raised:
        unanswered.bind(("127.0.0.1", 0))
        Store(url.format(port=unanswered.getsockname()[1]), "shop").prepare(schema())
    assert "hunter2" not in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    "address", ["postgresql:/ann:secret@host/db", "ann:secret@host/db", "host=db user=ann password=secret"]
)
def test_a_mistyped_database_address_is_not_taken_for_a_file(address):
    with pytest.raises(StoreError, match="neither a path nor a database URL"):
        Store(address, "shop")


@pytest.mark.parametrize("count", [1, 3])
def test_any_table_takes_any_text_and_finds_it_again(store_address, count):
    wanted = schema(sa.Column("text", sa.Text), sa.Column("json", sa.JSON))
    notes, odd = wanted.tables.tables["notes"], "a\0b\ud800"
    with Store(store_address, "shop") as store:
        store.prepare(wanted)
        with store.write() as connection:
            connection.execute(notes.insert(), [{"text": odd, "json": [odd]}] * count)
            found = connection.execute(notes.select().where(notes.c.text.in_([odd]))).all()
    assert found == [(None, "a\ufffdb\ufffd", [odd])] * count


def test_an_old_sqlite_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    with Store(tmp_path / "store.db", "shop") as store, pytest.raises(StoreError, match=r"SQLite 3\.35"):
        store.prepare(schema())
