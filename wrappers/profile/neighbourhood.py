"""A record's values with what stands around them in the page's tree, and the signs that this may give."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from wrappers.html.classes import lasting_name
from wrappers.html.surroundings import text_start
from wrappers.html.syntax import Span
from wrappers.html.text import visible_text
from wrappers.html.tree import Tree
from wrappers.profile.model import Field, Path
from wrappers.rules.located import Located

HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
SHORT = 200  # characters; prose varies by its nature, in its markup too

_UNSHOWN = frozenset({"noscript", "template", "option", "title", "textarea"})
_DEEPEST = 3  # of the elements that make up a value's place
_MOST_TAGS = 400  # that are passed in search of a neighbour
_QUOTED = 60
_NOT_BLANK = re.compile(r"[^\s]")


class Topic(StrEnum):
    """What a sign is about. A profile's signatures begin with one of these."""

    PLACE = "in"
    FOLLOWS = "after"
    DATA = "data"
    RIVAL = "beside"
    STRUCK = "struck"
    SEVERAL = "several"
    SPLIT = "split"
    BLANK = "blank"
    FOREIGN = "foreign"
    ADDITION = "holds"
    APPENDED = "ends"
    SWAPPED = "swapped"
    TRACE = "like"
    STRAY = "stray"
    SKIPPED = "skipped"
    PASSED = "passed"


class Sign(NamedTuple):
    """Something about a value's neighbourhood. With a `doubt`, it makes the value unproven if it is new."""

    field: Field
    topic: Topic
    detail: str = ""
    doubt: str = ""
    value: str = ""
    other: str = ""  # the text that casts the doubt
    at: int = 0  # where its record begins; for a trace or for stray records, their own stretch
    until: int = 0

    @property
    def signature(self) -> str:
        return f"{self.topic} {self.detail}".strip()

    @property
    def is_new(self) -> bool:
        return self.signature not in (self.field.familiar or ())


class Text(NamedTuple):
    """A text between two tags, of which `tag` is the second."""

    words: str
    start: int
    end: int
    tag: int
    holder: int


def quote(value: str) -> str:
    return repr(value[:_QUOTED] + ("…" if len(value) > _QUOTED else ""))


def sort_of_element(tree: Tree, element: int) -> str:
    """Its name and its lasting classes, as in `span.price`."""
    return _sort(tree.names[element], tree.attributes(element).get("class", "")) if element >= 0 else "page"


@lru_cache(maxsize=4096)
def _sort(name: str, classes: str) -> str:
    return ".".join([name, *sorted(filter(None, set(map(lasting_name, classes.split()))))[:3]])


def contains(tree: Tree, element: int, position: int) -> bool:
    return element < 0 or tree.ends[element] <= position < tree.content_end(element)


def shown_start(tree: Tree, value: Located) -> int | None:
    """Where a value's text begins; None if it is in an attribute or a script."""
    start = text_start(tree.text, value, value.start)
    low, high = tree.text_before(tree.tag_before(start) + 1)
    return start if low <= start < high else None


def is_shown_in(tree: Tree, holder: int) -> bool:
    return holder < 0 or tree.names[holder] not in _UNSHOWN


@dataclass
class Neighbourhood:
    """One record: `span` is its stretch of the page, and `places` has each field's first value."""

    tree: Tree
    span: Span
    places: Mapping[Path, Located]

    @cached_property
    def starts(self) -> dict[Path, int]:
        """Where the values begin that the page shows as text, and not in an attribute or a script."""
        starts = ((path, shown_start(self.tree, place)) for path, place in self.places.items())
        return {path: start for path, start in starts if start is not None}

    def sort(self, element: int) -> str:
        return sort_of_element(self.tree, element)

    def holder(self, path: Path) -> int:
        return next(self.tree.ancestors(self.starts[path]), -1)

    def own_elements(self, path: Path) -> list[int]:
        """The elements between the record and a value, innermost first."""
        anchor = min((start for other, start in self.starts.items() if other != path), default=-1)
        around = self.tree.ancestors(self.starts[path], self.span[0])
        return [element for element in around if not contains(self.tree, element, anchor)]

    def place(self, path: Path) -> str:
        return " ".join(map(self.sort, self.own_elements(path)[:_DEEPEST]))

    def texts(self, position: int, backwards: bool = False) -> Iterator[Text]:
        """The record's texts from a position on, or up to it. The first may be a part of one."""
        tree, (low, high) = self.tree, self.span
        low, high = (low, position) if backwards else (position, high)
        first = tree.tag_before(position) + 1
        last = max(first - _MOST_TAGS, -1) if backwards else min(first + _MOST_TAGS, len(tree.names) + 1)
        for tag in range(first, last, -1 if backwards else 1):
            start, end = tree.text_before(tag)
            if end < low or start > high:
                if tag != first:
                    return
            elif _NOT_BLANK.search(tree.text, start := max(start, low), end := min(end, high)):
                holder = tree.holder(tag)
                if is_shown_in(tree, holder) and (words := visible_text(tree.text[start:end])):
                    yield Text(words, start, end, tag, holder)

    def is_value(self, text: Text) -> bool:
        return any(place.start < text.end and text.start < place.end for place in self.places.values())

    def card_around(self, position: int) -> int | None:
        """The element that makes a text another record's: it has a link or a heading, and no other value."""
        tree = self.tree
        others = [start for start in self.starts.values() if start != position]
        for element in list(tree.ancestors(position, self.span[0]))[: _DEEPEST + 1]:
            if any(contains(tree, element, start) for start in others):
                break
            before = range(element + 1, tree.tag_before(position) + 1)[-_MOST_TAGS:]
            named = (tag for tag in before if tree.names[tag] in HEADINGS or tree.names[tag] == "a")
            if tree.names[element] == "a" and tree.text_before(element + 1)[1] < position:
                named = (tag for tag in before[:1] if tree.names[tag] == "img")
            if any(not (tree.closing[tag] or contains(tree, tag, position)) for tag in named):
                return element
        return None
