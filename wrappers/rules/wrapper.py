"""A wrapper: the rules that turn one kind of page into records."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from w3lib.encoding import html_to_unicode

from wrappers import urls as url_patterns
from wrappers.errors import FormatError
from wrappers.examples import LabelProblem, Record
from wrappers.files import write_atomically
from wrappers.findings import Finding
from wrappers.html.syntax import Span
from wrappers.limits import WRAPPER_FILE_BYTES
from wrappers.pages import Page, PageLike, as_page
from wrappers.rules.catalog import Group, Layout, Listing, Node, Value
from wrappers.rules.describing import describe
from wrappers.rules.reading import read_classes, read_file, read_layouts, read_types
from wrappers.rules.runtime.layered import layout_scanner
from wrappers.rules.runtime.scanner import LayoutScanner
from wrappers.rules.tokens import Classes
from wrappers.rules.typed import Converter, Types
from wrappers.rules.writing import as_text, format_of, write_layout


@dataclass(frozen=True, repr=False)
class Wrapper:
    """Made by `learn`, `discover`, `repair` or `load`. Its layouts are tried in order."""

    layouts: tuple[Layout, ...]
    urls: tuple[str, ...] = ()
    classes: Classes = field(default_factory=dict, hash=False)
    profile: Mapping[str, Any] = field(default_factory=dict, hash=False)  # JSON data for verify and repair
    problems: tuple[LabelProblem, ...] = field(default=(), compare=False)  # labels that learning set aside
    types: Types = field(default_factory=dict, hash=False)  # by name, as `reviews.date`; none for text
    findings: tuple[Finding, ...] = field(default=(), compare=False)  # of the fields sought with no labels

    @property
    def field_names(self) -> list[str]:
        return list(dict.fromkeys(name for layout in self.layouts for name, _ in layout.record.fields))

    @property
    def is_list(self) -> bool:
        return isinstance(self.layouts[0].root, Listing)

    def type_of(self, name: str) -> str:
        """The name of a field's type."""
        return self.types[name].name if name in self.types else "text"

    def parse(self, name: str, text: str, date: datetime | None = None) -> Any:
        """What a text of a number, currency or date field gives; None if it does not parse."""
        return self.converter.readers[name](text, Page("", date=date))

    def claims(self, url: str) -> bool:
        """Whether a page at this address ought to be of this wrapper's kind."""
        return url_patterns.matches(self.urls, url)

    def extract(self, page: PageLike) -> list[Record]:
        """The page's records, without their absent fields; none on a page of another kind.

        A field whose text is no value of its type is absent.
        """
        if not self.types:
            return self.texts(page)
        page = as_page(page)
        records = self.converter.sources(page)
        self.converter.convert(records, page)
        return records

    def texts(self, page: PageLike) -> list[Record]:
        """Like `extract`, but as if no field had a type."""
        if type(page) is not Page:
            page = as_page(page)
        for scanner in self._scanners:
            if records := scanner.records(page):
                return records
        return []

    def locate(self, page: PageLike) -> list[Record]:
        """Like `texts`, but each value is a `Located`: a string with its `start` and `end` in the page."""
        page = as_page(page)
        return next(filter(None, (scanner.records(page) for scanner in self._locators)), [])

    def record_spans(self, page: PageLike) -> list[Span]:
        """Where each record of `extract` starts and ends in the page's text."""
        page = as_page(page)
        return next(filter(None, (scanner.record_spans(page) for scanner in self._scanners)), [])

    @cached_property
    def second(self) -> Wrapper:
        """The wrapper that goes by each field's second rule, and by its first where it has no other."""
        layouts = []
        for layout in self.layouts:
            root = _by_second_rules(layout.root)
            assert not isinstance(root, Value)
            layouts.append(replace(layout, root=root, resumes=False))
        return Wrapper(tuple(layouts), self.urls, self.classes)

    def dumps(self) -> str:
        data = {
            "format": 2 if self.types else format_of(self.layouts),
            "urls": list(self.urls),
            "classes": {name: list(terms) for name, terms in self.classes.items()},
            "types": {name: kind.written() for name, kind in self.types.items()},
            "layouts": [write_layout(layout, self.classes) for layout in self.layouts],
            "profile": dict(self.profile),
        }
        text = as_text({key: value for key, value in data.items() if value}) + "\n"
        return text.encode(errors="backslashreplace").decode()  # a lone surrogate becomes its JSON escape

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the wrapper file: all of it or, if that fails, none."""
        write_atomically(path, self.dumps())

    def __getstate__(self) -> dict[str, Any]:
        """A copy compiles its own scanners."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    def __str__(self) -> str:
        return describe(self.layouts, self.classes, self.types)

    def __repr__(self) -> str:
        return f"<Wrapper of {', '.join(self.field_names)}>"

    @cached_property
    def converter(self) -> Converter:
        return Converter(self.layouts, self.types)

    @cached_property
    def _scanners(self) -> list[LayoutScanner]:
        return [layout_scanner(layout) for layout in self.layouts]

    @cached_property
    def _locators(self) -> list[LayoutScanner]:
        return [layout_scanner(layout, locates=True) for layout in self.layouts]


def loads(text: str | bytes) -> Wrapper:
    """Read a wrapper from the content of its file."""
    if len(text) > WRAPPER_FILE_BYTES:
        raise FormatError(f"a wrapper file may have {WRAPPER_FILE_BYTES:,} bytes, and this has more")
    if isinstance(text, bytes):
        text = html_to_unicode("charset=utf-8", text)[1]
    top = read_file(text)
    classes = read_classes(top.child("classes"))
    layouts = read_layouts(top, classes)
    types = read_types(top.child("types"), layouts)
    return Wrapper(layouts, top.strings("urls"), classes, top.child("profile").data, types=types)


def load(path: str | os.PathLike[str]) -> Wrapper:
    """Read a wrapper file."""
    try:
        with Path(path).open("rb") as file:
            return loads(file.read(WRAPPER_FILE_BYTES + 1))
    except OSError as error:
        raise FormatError(f"{path}: {error.strerror}") from error
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from None


def _by_second_rules(node: Node) -> Node:
    if isinstance(node, Group):
        return replace(node, fields=tuple((name, _by_second_rules(child)) for name, child in node.fields))
    if isinstance(node, Value):
        return replace(node, rules=(node.second,), second=None) if node.second else node
    item = _by_second_rules(node.item)
    assert not isinstance(item, Listing)
    return node.second or replace(node, item=item)
