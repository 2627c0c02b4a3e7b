"""JSON written out as elements, so that the rules for markup reach whatever it holds."""

import re
from collections.abc import Iterator, Mapping
from html import escape, unescape
from typing import NamedTuple

from wrappers.html.scripts import HTML_TAG, Walker, content, unescaped
from wrappers.html.syntax import Span

_ROOT = re.compile(
    r"""(?m)\w(\()(?=\s*+["'\d])(?!\s*+["'][{\[])|(?:^|[=(,])[\s\ufeff]*+(?=[{\[]|["'](?:\{\\?"|\[[{\[]))"""
)
_HOLDS_JSON = re.compile(r'\{\s*+"|\[\s*+[{\[]')
_DEEPEST, _DEEPEST_REFERENCE = 60, 8  # levels; references may run in a circle


class Part(NamedTuple):
    """A stretch of the page, and what stands for it in a layer."""

    start: int
    end: int
    text: str


class Unfolder:
    """A member becomes a `<section itemprop=KEY>`, and an item of an array an `<article>`.

    An array in an array is a row, whose members are called `item1`, `item2` and so on.
    `named` gives the objects that JSON-LD may refer to, by their `@id`.
    """

    def __init__(self, text: str, named: Mapping[str, Span] | None = None) -> None:
        self._text, self._named = text, named or {}
        self._walker = Walker(text, len(text))
        self._spare = 4 * len(text)  # characters that references may repeat

    def script(self, start: int, end: int) -> Iterator[Part]:
        """The values in a script: itself, or those that it assigns or passes to a function.

        The arguments of a call are a row, if the first is a string or a number.
        """
        code, walker, at = self._text[start:end], Walker(self._text, end), 0
        while (root := _ROOT.search(code, at)) and (value := walker.value(start + root.end())):
            if root[1]:
                yield Part(value[0], value[0], "<article>")
                arguments = list(walker.values(start + root.end()))
                for number, argument in enumerate(arguments, 1):
                    yield from self._element("section", f"item{number}", argument, 0)
                value = arguments[-1]
                yield Part(value[1], value[1], "</article>\n")
            else:
                yield from self._element("div", "", value, 0)
            at = value[1] - start

    def _element(self, tag: str, key: str, value: Span, depth: int) -> Iterator[Part]:
        if depth < _DEEPEST:
            name = re.sub(r"[^\w-]", "", key)
            yield Part(value[0], value[0], f'<{tag} itemprop="{name}">' if name else f"<{tag}>")
            yield from self._value(value, depth + 1, in_array=tag == "article")
            yield Part(value[1], value[1], f"</{tag}>\n")

    def _value(self, value: Span, depth: int, in_array: bool = False) -> Iterator[Part]:
        if self._text[value[0]] == "{":
            yield from self._object(value[0], depth)
        elif self._text[value[0]] == "[":
            for number, item in enumerate(self._walker.items(value[0]), 1):
                tag, key = ("section", f"item{number}") if in_array else ("article", "")
                yield from self._element(tag, key, item, depth)
        elif inner := content(self._text, value):
            yield Part(*inner, as_markup(unescaped(self._text[slice(*inner)]), depth))

    def _object(self, start: int, depth: int) -> Iterator[Part]:
        members = self._members(start)
        is_reference = "@id" in members and not members.keys() - {"@id", "@type"}
        referent = is_reference and self._named.get(self._text[slice(*members["@id"])][1:-1])
        if referent and self._spare > 0 and depth < _DEEPEST_REFERENCE:
            self._spare -= referent[1] - referent[0]
            members = self._members(referent[0])
        rows = self._rows(members)
        for row in rows or [tuple(members.values())]:
            yield Part(start, start, "<article>" if rows else "")
            for key, value in zip(members, row, strict=True):
                yield from self._element("section", key, value, depth)
            yield Part(start, start, "</article>" if rows else "")

    def _members(self, start: int) -> dict[str, Span]:
        return {key: value for key, at in self._walker.members(start) if (value := self._walker.value(at))}

    def _rows(self, members: dict[str, Span]) -> list[tuple[Span, ...]]:
        """The records of an object that has an array of scalars for each of their fields."""
        if len(members) < 2 or any(self._text[start] != "[" for start, _ in members.values()):
            return []
        columns = [list(self._walker.items(start)) for start, _ in members.values()]
        is_table = len(set(map(len, columns))) == 1 and all(
            self._text[start] not in "{[" for column in columns for start, _ in column[:1]
        )
        return list(zip(*columns, strict=True)) if is_table else []

    def whole(self, depth: int = 0) -> str:
        """The markup of the whole text; empty if that is not JSON."""
        value = self._walker.value(0) if _HOLDS_JSON.match(self._text) else None
        return "".join(part.text for part in self._value(value, depth)) if value else ""


def as_markup(string: str, depth: int = 0) -> str:
    """A string may hold JSON in its turn, or markup, which may be escaped."""
    if inner := _HOLDS_JSON.match(string) and Unfolder(string).whole(depth):
        return inner
    if HTML_TAG.search(string):
        return string
    return bared if HTML_TAG.search(bared := unescape(string)) else escape(bared, quote=False)
