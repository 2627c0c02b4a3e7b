"""Unsaved work, kept on disk after each change so that it outlives the process."""

import json
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from wrappers import Wrapper, loads
from wrappers.errors import FormatError, WrapperError
from wrappers.files import write_atomically
from wrappers.pages import Page, without_credentials
from wrapspiders.labeller.labels import Work


class Resumed(NamedTuple):
    work: Work
    pages: dict[str, Page]  # as they were when they were labelled, since the site may have changed
    proposals: Wrapper | None


class Draft:
    """The draft of one command: the same words in the same folder find it again."""

    def __init__(self, words: Iterable[str]) -> None:
        key = without_credentials(json.dumps([str(Path.cwd()), *words]))
        self._folder = user_state_path("wrapspiders") / "labeller" / _digest(key)
        self._file = self._folder / "draft.json"

    def write(self, work: Work, pages: Mapping[str, Page], proposals: Wrapper | None) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        files = {}
        for name in work.labels:
            page = pages[name]
            files[name] = f"{_digest(name + page.text)}.json"
            if not (file := self._folder / files[name]).exists():
                url = page.url and without_credentials(page.url)
                write_atomically(file, json.dumps([page.text, url, page.plain]))
        draft = {"work": asdict(work), "pages": files, "proposals": proposals and proposals.dumps()}
        write_atomically(self._file, json.dumps(draft))

    def read(self) -> Resumed | None:
        if not self._file.exists():
            return None
        try:
            draft = json.loads(self._file.read_bytes())
            pages = {
                name: Page(*json.loads((self._folder / file).read_bytes()))
                for name, file in draft["pages"].items()
            }
            return Resumed(Work(**draft["work"]), pages, draft["proposals"] and loads(draft["proposals"]))
        except (OSError, ValueError, LookupError, TypeError, WrapperError):
            raise FormatError(
                f"the unsaved labels in {self._file} are damaged; --fresh discards them"
            ) from None

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:20]
