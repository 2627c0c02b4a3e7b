"""All that could be a mark in a record: its short texts and its attributes, each with its place."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

from wrappers.html.classes import lasting_name
from wrappers.html.scripts import scalars, script_text
from wrappers.html.syntax import Span
from wrappers.html.text import attribute_text, visible_text
from wrappers.induction.document import Document

_LONGEST, _DEEPEST, _MOST_CLASSES = 120, 5, 3


class Place(NamedTuple):
    """Where texts stand: in an attribute, in elements, after a caption or under a key."""

    holder: str  # an attribute's name, or "text", "caption" or "key"
    around: tuple[str, ...]  # the elements from the inside out; the caption; the key


Signs: TypeAlias = dict[Place, list[tuple[int, str]]]


def signs_of(document: Document, span: Span) -> Signs:
    """The texts of a stretch and of the tag that opens it, with their starts, under each of their places."""
    signs: Signs = defaultdict(list)
    for place, start, text in (*_attributes(document, span), *_texts(document, span), *_keys(document, span)):
        if 0 < len(text) <= _LONGEST:
            signs[place].append((start, text))
    return signs


def _ancestries(
    document: Document, position: int, low: int, own: tuple[str, ...] = ()
) -> Iterator[tuple[str, ...]]:
    """Ever longer lines of the elements around a position, each named by its tag and a class."""
    lines = [own]
    for depth, element in enumerate(islice(document.ancestors(position, low), _DEEPEST)):
        classes = list(filter(None, map(lasting_name, document.attributes(element).get("class", "").split())))
        names = [
            f"{document.names[element]} {one}" for one in classes[: 1 if depth else _MOST_CLASSES] or [""]
        ]
        lines = [(*line, name) for line in lines for name in dict.fromkeys(names)]
        yield from lines


def _attributes(document: Document, span: Span) -> Iterator[tuple[Place, int, str]]:
    first = document.tag_before(span[0])
    first += first < 0 or document.ends[first] != span[0]
    for tag in range(first, document.tag_before(span[1]) + 1):
        if not document.closing[tag] and (attributes := document.attributes(tag)):
            start, own = document.starts[tag], (document.names[tag],)
            for around in list(_ancestries(document, start, span[0], own)) or [own]:
                for name, value in attributes.items():
                    yield Place(name, around), start, attribute_text(value)


def _texts(document: Document, span: Span) -> Iterator[tuple[Place, int, str]]:
    caption = ""
    for tag in range(document.tag_after(span[0]), document.tag_after(span[1]) + 1):
        start, end = document.text_before(tag)
        start, end = max(start, span[0]), min(end, span[1])
        if not document.is_json and (text := visible_text(document.text[start:end])):
            for around in list(_ancestries(document, start, span[0])) or [()]:
                yield Place("text", around), start, text
            yield Place("caption", (caption,)), start, text
            caption = text


def _keys(document: Document, span: Span) -> Iterator[tuple[Place, int, str]]:
    for low, high in document.scripts:
        for (start, end), keys, _ in scalars(document.text, max(low, span[0]), min(high, span[1])):
            yield Place("key", keys[-1:]), start, script_text(document.text[start:end])
