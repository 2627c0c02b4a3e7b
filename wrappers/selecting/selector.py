"""A selector: how parsel runs it, and how it is written in a spider."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import parsel

from wrappers.selecting.keys import as_text

Syntax: TypeAlias = Literal["css", "xpath"]


@dataclass(frozen=True)
class Selector:
    """Finds a field's values or, if it has `fields`, the elements that hold its records."""

    syntax: Syntax | Literal["jmespath"]
    query: str
    is_whole: bool = False  # the query finds elements, and a value is all the text of one
    pattern: str = ""  # cuts the value out of a longer text
    keys: str = ""  # JMESPath, for a query that finds a script's JSON
    is_many: bool = False
    is_relative: bool = False  # the values are links that need `response.urljoin`
    fields: Mapping[str, Selector | None] = field(default_factory=dict, hash=False)
    otherwise: Selector | None = None  # for the pages of a second layout, on which this one finds nothing
    example: str = ""  # of its values

    def matches(self, scope: parsel.Selector) -> parsel.SelectorList[parsel.Selector]:
        if (scope.type == "json") != (self.syntax == "jmespath"):
            return parsel.SelectorList()
        found: parsel.SelectorList[parsel.Selector] = getattr(scope, self.syntax)(self.query)
        return found.jmespath(self.keys) if self.keys else found

    def values(self, scope: parsel.Selector) -> list[str]:
        """All that it finds, although the code for a single value takes the first."""
        found = self.matches(scope)
        found = found.xpath("normalize-space()") if self.is_whole else found
        return found.re(self.pattern) if self.pattern else list(map(as_text, found.getall()))

    def code(self, scope: str = "response") -> str:
        """The Python expression, given the name of a response or a selector."""
        code = f"{scope}.{self.syntax}({_literal(self.query)})"
        if self.fields:
            return code
        code += '.xpath("normalize-space()")' if self.is_whole else ""
        code += f".jmespath({_literal(self.keys)})" if self.keys else ""
        if self.pattern:
            code += f".{'re' if self.is_many else 're_first'}({_literal(self.pattern)})"
        else:
            code += f".{'getall' if self.is_many else 'get'}()"
        return f"{code} or {self.otherwise.code(scope)}" if self.otherwise else code

    def lines(self, name: str, scope: str) -> list[str]:
        """The entry for a field of this name in a dict."""
        if not self.fields:
            remark = "  # needs response.urljoin" if self.is_relative else ""
            return [f"{_literal(name)}: {self.code(scope)},{remark}"]
        part = f"sub{scope}" if scope.endswith("part") else "part"
        records = ["{", *_entries(self.fields, part), "}", f"for {part} in {self.code(scope)}"]
        return [f"{_literal(name)}: [", *_indented(records), "],"]


@dataclass(frozen=True)
class Selectors:
    """A wrapper's selectors, with None for a field that has none. Its text is the body of a callback."""

    fields: Mapping[str, Selector | None]
    rows: Selector | None  # of a list page; the fields' selectors start from each of its elements
    pages: int  # on which they were checked

    @property
    def lacking(self) -> list[str]:
        """The fields without a selector. Those of a nested list are named as `reviews.author`."""
        return list(_lacking(self.fields))

    def __str__(self) -> str:
        lines = ["yield {", *_entries(self.fields, "row" if self.rows else "response"), "}"]
        return "\n".join([f"for row in {self.rows.code()}:", *_indented(lines)] if self.rows else lines)


def _lacking(fields: Mapping[str, Selector | None]) -> Iterator[str]:
    for name, selector in fields.items():
        yield from (f"{name}.{inner}" for inner in _lacking(selector.fields)) if selector else [name]


def _entries(fields: Mapping[str, Selector | None], scope: str) -> list[str]:
    lines = []
    for name, selector in fields.items():
        lines += selector.lines(name, scope) if selector else [f"# {_literal(name)}: no selector"]
    return _indented(lines)


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _literal(text: str) -> str:
    if '"' in text or not text.isprintable() or text.endswith("\\"):
        return repr(text)
    return f'r"{text}"' if "\\" in text else f'"{text}"'
