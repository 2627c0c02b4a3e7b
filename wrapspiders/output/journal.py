"""Keep a job's output files in step with its frontier, so that a crash neither loses nor repeats an item.

Items wait in memory until a checkpoint. That notes what is about to be appended, appends it, and commits the
frontier. If it does not get so far, the note says what to take back, and the pages are fetched again.
"""

import os
import pickle
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wrapspiders.output.files import FeedFile, read_from, sync
from wrapspiders.store.frontier import Frontier

_RECOGNISED_BYTES = 256


class _Entry(NamedTuple):
    target: Path
    path: Path  # the target, or its draft
    file: FeedFile
    start: int


class Journal:
    """Methods raise `OSError` and `sqlite3.Error`."""

    def __init__(self, folder: Path, frontier: Frontier) -> None:
        self._intents = folder / "appending"
        self.frontier = frontier
        self._checkpoint: int = frontier.recall("checkpoint", 0)
        self._entries: list[_Entry] = []
        self.has_earlier_items: bool = frontier.recall("has items", False)
        self._take_back()

    def reopen(self, target: Path) -> Path | None:
        """The target or its draft, less its footer, if that is as an earlier run of the job left it."""
        if (left := self.frontier.recall(f"file {target}")) is None:
            return None
        draft, end, tail, footer = left
        for path in filter(Path.is_file, (Path(draft), target)):
            if read_from(path, end - len(tail), len(tail + footer) + 1) in (tail, tail + footer):
                if footer:
                    os.truncate(path, end)
                return path
        return None

    def add(self, target: Path, path: Path, file: FeedFile, *, is_compressed: bool) -> None:
        """A compressed file can be cut only where a run began, so it is written at once."""
        self._entries.append(_Entry(target, path, file, path.stat().st_size))
        if is_compressed:
            self._note_intents()
        else:
            file.held = bytearray()

    def commit(self, *, has_items: bool) -> None:
        """Write what is held, and commit the frontier with it."""
        due = [entry for entry in self._entries if entry.file.held is None or entry.file.held]
        if due:
            self._note_intents()
        try:
            for entry in due:
                self._append(entry)
            self.frontier.note("checkpoint", self._checkpoint + 1)
            self.frontier.note("has items", has_items or self.has_earlier_items)
            self.frontier.commit()
        except BaseException:
            with suppress(OSError):
                self._take_back()
            raise
        self._checkpoint += 1
        for entry in due:
            entry.file.held = None if entry.file.held is None else bytearray()

    def abandon(self) -> None:
        """End the documents without what is held, which the next run makes again."""
        for _, path, file, _ in self._entries:
            with suppress(OSError):
                if file.held and file.footer and path.stat().st_size:
                    sync(path, file.footer)

    def _append(self, entry: _Entry) -> None:
        target, path, file, _ = entry
        try:
            sync(path, bytes(file.held or b""))
        except OSError as error:
            error.filename = str(path)
            raise
        end = path.stat().st_size - (len(file.footer) if (file.held or b"").endswith(file.footer) else 0)
        if tail := read_from(path, end - _RECOGNISED_BYTES, _RECOGNISED_BYTES):
            self.frontier.note(f"file {target}", (str(path), end, tail, file.footer))

    def _note_intents(self) -> None:
        intents = [
            (str(path), start, None) if file.held is None else (str(path), path.stat().st_size, file.held)
            for _, path, file, start in self._entries
            if file.held is None or file.held
        ]
        draft = self._intents.with_suffix(".new")
        draft.unlink(missing_ok=True)
        sync(draft, pickle.dumps((self._checkpoint + 1, intents)))
        draft.replace(self._intents)

    def _take_back(self) -> None:
        """Cut off what an unfinished checkpoint has appended, unless others have written there since."""
        if not self._intents.exists():
            return
        checkpoint, intents = pickle.loads(self._intents.read_bytes())
        for name, start, data in intents if checkpoint > self._checkpoint else ():
            path = Path(name)
            has_grown = path.is_file() and path.stat().st_size > start
            if has_grown and (data is None or data.startswith(read_from(path, start, len(data) + 1))):
                os.truncate(path, start)
        self._intents.unlink()
