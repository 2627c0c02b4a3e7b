"""Find wrappers by name, by path, or as `package:path`, which also works inside a zipped egg."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

from scrapy.utils.conf import closest_scrapy_cfg

import wrappers
from wrappers.errors import WrapperError

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from wrappers import Wrapper

Reference: TypeAlias = "str | os.PathLike[str] | Wrapper"

# Two letters at least, since one is a Windows drive.
_IN_PACKAGE = re.compile(r"([^\W\d][\w.]+):(?!//)(.*)")


@dataclass(frozen=True, eq=False)
class Source:
    """A wrapper as the user wrote it, before any repair."""

    name: str
    wrapper: Wrapper
    digest: str

    @classmethod
    def of(cls, name: str, wrapper: Wrapper, content: bytes | None = None) -> Self:
        """The digest is of the file itself, so that a later release finds the same repairs for it."""
        content = wrapper.dumps().encode() if content is None else content
        return cls(name, wrapper, sha256(content.replace(b"\r\n", b"\n")).hexdigest())


class Registry:
    """The wrappers of a project. Each is read once."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders
        self._sources: dict[object, tuple[Reference, Source]] = {}

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        folders = settings.get("WRAP_WRAPPERS")
        folders = [folders] if isinstance(folders, os.PathLike) else settings.getlist("WRAP_WRAPPERS")
        return cls([os.fspath(folder) for folder in folders])

    def get(self, reference: Reference) -> Source:
        key = reference if isinstance(reference, str | os.PathLike) else id(reference)
        if key not in self._sources:
            # The reference is kept so that no other object can take its id.
            self._sources[key] = reference, self._read(reference)
        return self._sources[key][1]

    def has(self, reference: str) -> bool:
        try:
            return reference in self._sources or bool(self._find(reference))
        except (WrapperError, OSError, ValueError):
            return False

    def files(self) -> dict[str, Traversable]:
        """The wrapper files in WRAP_WRAPPERS by name. An earlier folder hides a later one."""
        found: dict[str, Traversable] = {}
        for reference in self._folders:
            folder = locate(reference)
            if not folder.is_dir():
                raise WrapperError(f"WRAP_WRAPPERS names {reference}, which is not a folder")
            for file in folder.iterdir():
                if file.name.endswith(".json"):
                    found.setdefault(file.name.removesuffix(".json"), file)
        return found

    def _read(self, reference: Reference) -> Source:
        if not isinstance(reference, str | os.PathLike):
            unnamed = Source.of("", reference)
            return replace(unnamed, name=f"wrapper-{unnamed.digest[:8]}")
        file = self._find(os.fspath(reference))
        with resources.as_file(file) as path:
            return Source.of(Path(file.name).stem, wrappers.load(path), path.read_bytes())

    def _find(self, reference: str) -> Traversable:
        file = locate(reference)
        if file.is_file() and Path(reference).suffix:
            return file
        named = self.files()
        if (name := reference.removesuffix(".json")) in named:
            return named[name]
        if file.is_file():
            return file
        known = f"which has {', '.join(sorted(named))}" if named else "which has none"
        raise WrapperError(f"no wrapper {reference}: it is not a file, nor a name in WRAP_WRAPPERS, {known}")


def locate(reference: str) -> Traversable:
    """The file or folder that a path or `package:path` stands for, whether or not it exists.

    A relative path is looked for in the working directory, then beside scrapy.cfg.
    """
    path = Path(reference).expanduser()
    if os.path.exists(path):
        return path
    if match := _IN_PACKAGE.fullmatch(reference):
        try:
            return resources.files(match[1]).joinpath(match[2].strip("/"))
        except (ImportError, TypeError):
            raise WrapperError(f"cannot open {reference}: there is no package {match[1]}") from None
    in_project = Path(closest_scrapy_cfg()).parent / path
    return in_project if os.path.exists(in_project) else path
