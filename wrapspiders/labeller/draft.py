"""Unsaved work, kept on disk after each change so that it outlives the process."""

import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_state_path

from wrappers import Wrapper, loads
from wrappers.errors import FormatError, WrapperError
from wrappers.examples import Assumed, Listed
from wrappers.files import write_atomically
from wrappers.labelling import Located
from wrappers.pages import Page, without_credentials
from wrapspiders.labeller.labels import Work


class Resumed(NamedTuple):
    work: Work | None  # None if it was saved, and so is in its files
    pages: dict[str, Page]  # as they were when they were labelled, since the site may have changed
    proposals: Wrapper | None


class Draft:
    """The draft of one command: the same words in the same folder find it again."""

    def __init__(self, words: Iterable[str]) -> None:
        key = without_credentials(json.dumps([str(Path.cwd()), *words]))
        self._folder = user_state_path("wrapspiders") / "labeller" / _digest(key)
        self._file = self._folder / "draft.json"
        self.opened: list[str] = []  # the pages that the user has added

    def write(self, work: Work | None, pages: Mapping[str, Page], proposals: Wrapper | None) -> None:
        """Without `work`, only note that it is saved and which pages were added."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        files = {}
        for name in (*work.labels, *self.opened) if work else ():
            if page := pages.get(name):
                files[name] = f"{_digest(name + page.text)}.json"
                if not (file := self._folder / files[name]).exists():
                    url = page.url and without_credentials(page.url)
                    write_atomically(file, json.dumps([page.text, url, page.plain]))
        draft = {"work": work and vars(work), "pages": files, "opened": self.opened, "proposals": proposals}
        write_atomically(self._file, json.dumps(_tagged(draft if work else {"opened": self.opened})))
        for file in () if work else set(self._folder.iterdir()) - {self._file}:
            file.unlink()

    def read(self) -> Resumed | None:
        if not self._file.exists():
            return None
        try:
            draft = json.loads(self._file.read_bytes(), object_hook=_untagged)
            self.opened = list(draft.get("opened", ()))
            pages = {
                name: Page(*json.loads((self._folder / file).read_bytes()))
                for name, file in draft.get("pages", {}).items()
            }
            proposals = draft.get("proposals")
            work = Work(**draft["work"]) if "work" in draft else None
            return Resumed(work, pages, proposals if isinstance(proposals, Wrapper) else None)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, WrapperError):
            raise FormatError(
                f"the unsaved labels in {self._file} are damaged; --fresh discards them"
            ) from None

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)


_MAKERS: dict[str, Callable[..., object]] = {
    "at": Located.at,
    "assumed": Assumed,
    "listed": Listed,
    "tuple": tuple,
    "wrapper": loads,
}


def _tagged(data: Any) -> Any:
    """JSON data. What JSON has no type for stands under the empty key, which no field has."""
    match data:
        case Located():
            return {"": ["at", data, data.start, data.end]}
        case Assumed():
            return {"": ["assumed", data]}
        case Listed():
            return {"": ["listed", _tagged(list(data)), data.goes_on]}
        case tuple():
            return {"": ["tuple", data]}
        case Wrapper():
            return {"": ["wrapper", data.dumps()]}
        case list():
            return list(map(_tagged, data))
        case dict():
            return {key: _tagged(value) for key, value in data.items()}
    return data


def _untagged(data: dict[str, Any]) -> Any:
    return _MAKERS[data[""][0]](*data[""][1:]) if "" in data else data


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:20]
