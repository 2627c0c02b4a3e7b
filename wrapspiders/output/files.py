"""The file that an exporter writes to, and the draft that stands in for a file until the run succeeds."""

import os
import shutil
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase
from itertools import count
from pathlib import Path
from typing import IO, Any

from wrapspiders.safety.text import printable

_DESCRIPTORS = ("/dev/fd/", "/dev/std", "/proc/")


class FeedFile(BufferedIOBase):
    """Tells `on_error` of a failed write, where Scrapy would log a traceback for each item and go on."""

    def __init__(self, stream: IO[bytes], on_error: Callable[[OSError], None]) -> None:
        self.name, self.mode = getattr(stream, "name", ""), getattr(stream, "mode", "")
        self.held: bytearray | None = None  # if set, what is written waits here for the job's journal
        self.is_continued = False  # an earlier run of the job began this document
        self.footer = b""  # what ends the document, if its exporter can continue one
        self.is_shown = False  # as text on a terminal
        self._stream = stream
        self._on_error = on_error
        self._has_failed = False

    @property
    def is_finished(self) -> bool:
        return self._stream.closed

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._stream.seekable()

    def tell(self) -> int:
        return self._stream.tell()

    def isatty(self) -> bool:
        return self._stream.isatty()

    def write(self, data: Any) -> int:
        if self.held is not None:
            self.held += data
        elif self.is_shown:
            self._try(self._stream.write, printable(data.decode(errors="replace")).encode())
            self.flush()
        else:
            self._try(self._stream.write, data)
        return len(data)

    def flush(self) -> None:
        if not self.is_finished:
            self._try(self._stream.flush)

    def finish(self) -> None:
        """Close the file beneath, which `close` does not, since it may be standard output."""
        self._try(self._stream.close)
        with suppress(OSError):  # after a failure it is still open
            self._stream.close()

    def _try(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            if not self._has_failed:
                action(*arguments)
        except OSError as error:
            self._has_failed = True
            self._on_error(error)


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe or a descriptor of this process, which no other file can replace."""
    if os.path.abspath(path).startswith(_DESCRIPTORS):
        return True
    is_linked = path.is_symlink() and path.exists() and is_stream(path.parent / path.readlink())
    return is_linked or (path.exists() and not path.is_file())


def new_draft(target: Path) -> Path:
    """An empty file with the target's permissions: beside it, or failing that in the temporary folder."""
    target.open("ab").close()  # a file that may not be written may not be replaced
    status = target.stat()
    folder = target.parent if os.access(target.parent, os.W_OK) else Path(tempfile.gettempdir())
    for number in count(1):
        draft = folder / f"{target.name}.partial{f'-{number}' if number > 1 else ''}"
        with suppress(FileExistsError):
            draft.touch(stat.S_IRUSR | stat.S_IWUSR, exist_ok=False)
            break
    with suppress(OSError, AttributeError):
        os.chown(draft, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
    with suppress(OSError):  # some file systems have no permissions
        shutil.copymode(target, draft)
    return draft


def replace_with_draft(target: Path, draft: Path) -> None:
    sync(draft)
    try:
        draft.replace(target)
    except OSError:  # the folder is read-only, or the file is mounted by itself
        shutil.copyfile(draft, target)
        draft.unlink()


def sync(path: Path, data: bytes = b"") -> None:
    """Append the data, and wait until the whole file is on the disk."""
    with path.open("ab") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def read_from(path: Path, start: int, most: int) -> bytes:
    with path.open("rb") as file:
        file.seek(max(start, 0))
        return file.read(most + min(start, 0))
