"""The files that commands read and write."""

import argparse
import mimetypes
import os
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from wrappers.errors import LimitError, WrapperError
from wrappers.limits import PAGE_CHARACTERS
from wrappers.pages import Page

_PAGE_TYPES = ("text/html", "text/plain", "xml", "json", "message/rfc822")
_BYTES_PER_CHARACTER = 4


def add_output_arguments(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help=f"save {what} to a new file")
    parser.add_argument("-O", "--overwrite-output", metavar="FILE", help="like -o, but replace the file")
    parser.add_argument("--force", action="store_true", help="let -o replace the file")


def output_path(args: argparse.Namespace) -> Path | None:
    """The file of -o or -O. Ask before the long work, so that a refusal comes at once."""
    name = args.overwrite_output or args.output
    return writable_path(name, replace=args.force or bool(args.overwrite_output)) if name else None


def writable_path(name: str | os.PathLike[str], *, replace: bool) -> Path:
    path = Path(name).expanduser()
    if path.exists() and not path.is_file():
        raise WrapperError(f"{name} is not a file")
    if path.exists() and not replace:
        raise WrapperError(f"{name} exists; choose another name, or add --force to replace it")
    if not path.parent.is_dir():
        raise WrapperError(f"cannot write {name}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise WrapperError(f"cannot write {name}: permission denied")
    return path


def read_page(file: Traversable) -> Page:
    """A saved page has no URL, so its links stay as they are written."""
    try:
        with file.open("rb") as stream:
            body = stream.read(PAGE_CHARACTERS * _BYTES_PER_CHARACTER + 1)
        return Page.from_bytes(body, content_type=mimetypes.guess_type(file.name)[0])
    except OSError as error:
        raise WrapperError(f"cannot read {file}: {error.strerror or 'no such file'}") from None
    except LimitError:
        raise LimitError(f"{file} is longer than the limit of {PAGE_CHARACTERS:,} characters") from None


def page_files(folder: Traversable) -> Iterator[Traversable]:
    """The files under a folder, by name, but for hidden ones and those of a type that is no page."""
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir() and not os.path.islink(str(entry)):
            yield from page_files(entry)
        elif entry.is_file() and (mimetypes.guess_type(entry.name)[0] or "text/html").endswith(_PAGE_TYPES):
            yield entry
