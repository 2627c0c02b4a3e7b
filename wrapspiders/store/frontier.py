"""A crawl's requests, and what it has seen, in an SQLite file of its own: in JOBDIR, or a temporary one."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from typing import Any

_WAITING, _LEASED, _KEPT = range(3)
_CACHE_KIB = 8_000
_TABLES = """
CREATE TABLE IF NOT EXISTS requests (id INTEGER PRIMARY KEY, state, slot, priority, key, content);
CREATE INDEX IF NOT EXISTS requests_in_order ON requests (state, slot, priority DESC);
CREATE TABLE IF NOT EXISTS firsts (thing PRIMARY KEY, note) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS seen (fingerprint PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (name PRIMARY KEY, value);
"""
_DURABLE = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
{tables}
CREATE INDEX IF NOT EXISTS requests_by_key ON requests (key);
"""


class Frontier:
    """Changes last only from the next `commit`, and then all together. Methods raise `sqlite3.Error`.

    With no path, SQLite works in memory until its cache is full, and then in a file that has no name.
    """

    def __init__(self, path: Path | None) -> None:
        self._is_durable = path is not None
        self._database = sqlite3.connect(path or "", timeout=0)
        self._run = self._database.execute
        self._run(f"PRAGMA cache_size = -{_CACHE_KIB}")
        script = _DURABLE.format(tables=_TABLES) if path else f"PRAGMA journal_mode = OFF; {_TABLES}"
        self._database.executescript(script)
        self._run("UPDATE requests SET state = ? WHERE state > ?", (_WAITING, _WAITING))
        self.waiting = Counter[str](dict(self._run("SELECT slot, count(*) FROM requests GROUP BY slot")))

    def see(self, fingerprint: bytes) -> bool:
        """Whether the fingerprint is new."""
        return self._run("INSERT OR IGNORE INTO seen VALUES (?)", (fingerprint,)).rowcount > 0

    def first_note(self, thing: str, note: bytes) -> bytes:
        """Keep the note unless the thing has one already, and give the one that it has."""
        key = digest(thing)
        if self._run("INSERT OR IGNORE INTO firsts VALUES (?, ?)", (key, note)).rowcount:
            return note
        return bytes(self._run("SELECT note FROM firsts WHERE thing = ?", (key,)).fetchone()[0])

    def push(self, slot: str, priority: int, key: bytes, content: bytes | None, *, kept: bool = False) -> int:
        """Add a request, and give its number. One that is `kept` waits for the next run."""
        row = _KEPT if kept else _WAITING, slot, priority, key, content
        number = self._run("INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        if not kept:
            self.waiting[slot] += 1
        return number or 0

    def pop(self, slot: str) -> tuple[int, bytes | None]:
        """The number and content of the slot's oldest request of the highest priority.

        In a file with a path it is only leased, and waits again in the next run unless it is finished.
        """
        query = "SELECT id, content FROM requests WHERE state = ? AND slot = ? ORDER BY priority DESC, id"
        number, content = self._run(f"{query} LIMIT 1", (_WAITING, slot)).fetchone()
        if self._is_durable:
            self._run("UPDATE requests SET state = ? WHERE id = ?", (_LEASED, number))
        else:
            self.finish([number])
        self._count_down(slot)
        return number, content

    def finish(self, numbers: Iterable[int]) -> None:
        self._database.executemany("DELETE FROM requests WHERE id = ?", zip(numbers))

    def withdraw(self, key: bytes, *, even_waiting: bool) -> None:
        """Remove one kept request with this key, if there is any."""
        query = "SELECT id, state, slot FROM requests INDEXED BY requests_by_key WHERE key = ?"
        for number, state, slot in self._run(query, (key,)).fetchall():
            if state == _KEPT or (state == _WAITING and even_waiting):
                self.finish([number])
                if state == _WAITING:
                    self._count_down(slot)
                return

    def recall(self, name: str, default: Any = None) -> Any:
        row = self._run("SELECT value FROM notes WHERE name = ?", (digest(name),)).fetchone()
        return pickle.loads(row[0]) if row else default

    def note(self, name: str, value: object) -> None:
        self._run("REPLACE INTO notes VALUES (?, ?)", (digest(name), pickle.dumps(value)))

    def commit(self) -> None:
        self._database.commit()

    def close(self) -> None:
        """What is not committed is forgotten."""
        self._database.close()

    def _count_down(self, slot: str) -> None:
        self.waiting[slot] -= 1
        if not self.waiting[slot]:
            del self.waiting[slot]


def digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).digest()
