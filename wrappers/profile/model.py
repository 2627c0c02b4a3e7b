"""The profile as it stands in a wrapper file."""

from __future__ import annotations

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

import msgspec
from msgspec import Struct, structs

from wrappers.errors import FormatError
from wrappers.profile.patterns import Amount, Count, Patterns, Share
from wrappers.rules.catalog import Group, Layout, Listing, Node, Value, walk
from wrappers.rules.wrapper import Wrapper
from wrappers.rules.writing import write_layout
from wrappers.text.days import date_in
from wrappers.text.shapes import sort_of
from wrappers.text.words import has_digits
from wrappers.urls import origin_of

Path: TypeAlias = tuple[str, ...]

MISSING = "missing"  # the key in `faults` for pages without the field
KNOWN_CHARACTERS = 70  # of each value of a known page


class Field(Struct, frozen=True, omit_defaults=True, dict=True):
    """What is known of one field that holds text. Each key is described in docs/verification.md."""

    path: Path
    rules: str = ""
    presence: Share = 0.0
    count: tuple[Amount, Amount] = (1.0, 1.0)
    values: Patterns = Patterns()
    captions: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    holders: tuple[str, ...] = ()
    names: str = ""
    tags: str = ""
    edges: tuple[str, str] = ("", "")
    echoes: tuple[str, ...] = ()
    inline: bool = False
    struck: bool = False
    tallies: dict[str, Count] = {}
    faults: dict[str, Share] = {}
    known: tuple[tuple[str, ...], ...] = ()
    known_counts: tuple[Count, ...] = ()
    known_ends: tuple[str, ...] = ()
    familiar: tuple[str, ...] | None = None  # None if no page has been surveyed
    elsewhere: tuple[tuple[str, str], ...] = ()

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def sort(self) -> str:
        """What most of its known values are, in whatever format: "money", "date", or nothing."""
        sorts = [sort_of(value) for values in self.known for value in values]
        return next((sort for sort in ("money", "date") if 2 * sorts.count(sort) > len(sorts)), "")

    @cached_property
    def known_links(self) -> list[str]:
        """Those of its known values that are addresses."""
        values = (value for own in self.known for value in own)
        return [one for one in values if one.startswith(("http://", "https://"))]

    @cached_property
    def is_bare_date(self) -> bool:
        """Whether its known values are dates with no word around them."""
        return self.sort == "date" and all(
            date_in(value) == value for values in self.known for value in values
        )

    def known_end(self, number: int) -> str:
        """How its value ended on a known page, if it was long."""
        return "".join(self.known_ends[number : number + 1])

    def is_outgrown(self, texts: Mapping[int, str]) -> bool:
        """Whether these texts of known pages all add to its long values, as a template does and no author."""
        long = [(text, self.known[at][0], end) for at, text in texts.items() if (end := self.known_end(at))]
        return len(long) > 1 and all(
            text.find(start) > 0 or (end in text and not text.endswith(end)) for text, start, end in long
        )


class Profile(Struct, frozen=True, omit_defaults=True, dict=True):
    pages: Count = 0
    template: tuple[str, ...] = ()
    frame: Count = 0
    known: tuple[str, ...] = ()
    fields: tuple[Field, ...] = ()
    ancestry: tuple[str, ...] = ()

    @cached_property
    def identifiers(self) -> list[str]:
        """The fields whose value is a code, and all that tells the addresses of most known pages apart."""

        def is_identifier(field: Field) -> bool:
            pages = ((url, values[0]) for url, values in zip(self.known, field.known, strict=False) if values)
            rests = Counter(_without_code(url, value) for url, value in pages if url and has_digits(value))
            return max(rests.values(), default=0) > max(2, len(self.known) / 2)

        return [field.name for field in self.fields if field.sort != "date" and is_identifier(field)]

    @classmethod
    def of(cls, wrapper: Wrapper) -> Profile:
        """The wrapper's profile, with one entry for each field that it has now.

        A person may have edited the file. A renamed field is known by its rules; of a field with new
        rules, only what does not depend on them is kept.
        """
        try:
            stored = msgspec.convert(wrapper.profile, cls)
        except msgspec.ValidationError as error:
            raise FormatError(f"the wrapper's profile is damaged: {error}; mend it or delete it") from None
        digests = rule_digests(wrapper)
        by_path = {field.path: field for field in stored.fields}
        by_rules = {field.rules: field for field in stored.fields}
        fields = []
        for path, digest in digests.items():
            named = by_path.get(path, Field(path))
            if same := (named if named.rules == digest else by_rules.get(digest)):
                fields.append(structs.replace(same, path=path))
            else:
                absences = {kind: share for kind, share in named.faults.items() if kind == MISSING}
                fields.append(Field(path, digest, named.presence, named.count, faults=absences))
        return structs.replace(stored, fields=tuple(fields))

    def attached_to(self, wrapper: Wrapper) -> Wrapper:
        digests = rule_digests(wrapper)
        fields = tuple(structs.replace(field, rules=digests[field.path]) for field in self.fields)
        data = msgspec.to_builtins(structs.replace(self, fields=fields))
        return replace(wrapper, profile=json.loads(json.dumps(data)))  # lists for tuples, as in a loaded file


def leaf_nodes(layout: Layout) -> Iterator[tuple[Path, Node]]:
    """Each field that holds text: a value or a list of values."""
    for path, group in walk(layout.root):
        for name, node in group.fields if isinstance(group, Group) else ():
            if isinstance(node.item if isinstance(node, Listing) else node, Value):
                yield (*path, name), node


def rule_digests(wrapper: Wrapper) -> dict[Path, str]:
    sums: dict[Path, int] = {}
    for layout in wrapper.layouts:
        for path, node in leaf_nodes(layout):
            written = write_layout(Layout(Group((("", node),))), wrapper.classes)["fields"]
            sums[path] = zlib.crc32(json.dumps(written, sort_keys=True).encode(), sums.get(path, 0))
    return {path: f"{total:08x}" for path, total in sums.items()}


def _without_code(url: str, code: str) -> str:
    """An address may have only the start of a long code, such as a hash."""
    pattern = re.escape(code) if len(code) < 32 else re.escape(code[:10]) + r"\w*"
    return re.sub(rf"(?<![^\W_]){pattern}", "", url.removeprefix(origin_of(url)))
