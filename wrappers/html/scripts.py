"""Walk the JSON in a page by position, so that a key is never taken from a neighbouring object."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from wrappers.html.syntax import ATTRIBUTES, BLOCK_TAGS, INLINE_TAGS, NAME_END, Span
from wrappers.html.text import attribute_text, string_text, visible_text

STRING = r'"(?>[^"\\]++|\\(?s:.))*+"' + r"|'(?>[^'\\]++|\\(?s:.))*+'"
QUOTE = r'\\"|&quot;|&#34;|&#x22;|"'
_QUOTED = re.compile(
    r'\s*+(?:\\"((?>[^\\"]++|\\\\\\?.|\\[^"])*+)\\"'
    r'|(&quot;|&#34;|&#x22;|")((?>[^\\&"]++|\\(?:&#?\w+;|.)|(?!\2).)*+)\2)'
)
_SCALAR = re.compile(rf"{STRING}|[\w.+-]++")
_KEY = re.compile(rf"[\s,]*+({STRING}|[\w$]++)\s*+:\s*+")
_TOKEN = re.compile(rf"({STRING})(\s*+:)?|([\[{{])|([]}}])|(?<![\w.])(?:-?\d[\d.]*+|true|false)\b")
_DEEPEST = 40  # levels that are told of a scalar
_SPACE = re.compile(r"[\s,\ufeff]*+")
_BRACKET = re.compile(rf"""(?>[^][{{}}"']++|{STRING})*+(?:([\[{{])|([]}}]))""")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\.", re.DOTALL)
HTML_TAG = re.compile(rf"</?(?:{'|'.join(sorted(INLINE_TAGS | BLOCK_TAGS))}){NAME_END}{ATTRIBUTES}>")
_skip_json = json.JSONDecoder(strict=False, parse_int=len, parse_float=len).raw_decode


class Walker:
    """Reads the values in one stretch of text."""

    def __init__(self, text: str, end: int) -> None:
        self._text, self._end = text, end
        self._is_json = True

    def value(self, start: int) -> Span | None:
        """The value that begins at `start`, with its quotes or brackets."""
        start = self._skip_space(start)
        if self._text.startswith(("{", "["), start, self._end):
            end = self._end_of_brackets(start)
            return (start, end) if end else None
        scalar = _SCALAR.match(self._text, start, self._end)
        return scalar.span() if scalar else None

    def members(self, start: int) -> Iterator[tuple[str, int]]:
        """Each key of the object at `start`, and where its value begins."""
        at = self._skip_space(start)
        if not self._text.startswith("{", at, self._end):
            return
        at += 1
        while key := _KEY.match(self._text, at, self._end):
            name = key[1].strip("\"'")
            yield script_text(name) if "\\" in name else name, key.end()
            if not (value := self.value(key.end())):
                return
            at = value[1]

    def items(self, start: int) -> Iterator[Span]:
        """The items of the array at `start`. Sites write an array of one as the item alone."""
        at = self._skip_space(start)
        is_array = self._text.startswith("[", at, self._end)
        return self.values(at + 1) if is_array else islice(self.values(at), 1)

    def values(self, at: int) -> Iterator[Span]:
        """The values that follow each other from here on, with commas between."""
        while item := self.value(at):
            yield item
            at = item[1]

    def member(self, start: int, name: str) -> int | None:
        """Where the value of a key begins: in the object at `start`, or in an array's first object."""
        start = self._skip_space(start)
        start += self._text.startswith("[", start, self._end)
        return next((at for key, at in self.members(start) if key == name), None)

    def item_where(self, start: int, name: str, wanted: str) -> int | None:
        """Where the first item begins whose key has, or lists, the wanted value."""
        for begins, _ in self.items(start):
            if (at := self.member(begins, name)) is not None:
                spans = (content(self._text, item) for item in self.items(at))
                if any(span and script_text(self._text[slice(*span)]) == wanted for span in spans):
                    return begins
        return None

    def _skip_space(self, at: int) -> int:
        space = _SPACE.match(self._text, at, self._end)
        return space.end() if space else at

    def _end_of_brackets(self, start: int) -> int:
        if self._is_json:
            try:
                end = _skip_json(self._text, start)[1]
                return end if end <= self._end else 0
            except (ValueError, RecursionError):
                self._is_json = False  # a JavaScript literal; each failure costs a pass over the page
        depth, at = 0, start
        while bracket := _BRACKET.match(self._text, at, self._end):
            depth, at = depth + (1 if bracket[1] else -1), bracket.end()
            if not depth:
                return at
        return 0


class Scalar(NamedTuple):
    span: Span  # without its quotes
    keys: tuple[str, ...]  # that lead to it
    brackets: tuple[int, ...]  # where the objects and arrays around it begin


def scalars(text: str, start: int, end: int) -> Iterator[Scalar]:
    """Yield each string, number and truth value in a stretch of JSON or JavaScript, but not the keys.

    >>> [(keys, span) for span, keys, _ in scalars('x = {"a": {"b": [7]}}', 0, 21)]
    [(('a', 'b'), (17, 18))]
    """
    key, outer = "", [Scalar((start, end), (), ())]
    for token in _TOKEN.finditer(text, start, end):
        string, colon, opening, closing = token.groups()
        _, keys, brackets = outer[-1]
        keys += (key,) if key else ()
        key = string[1:-1] if colon else ""
        if opening:
            outer.append(Scalar(token.span(), keys[-_DEEPEST:], (*brackets[-_DEEPEST:], token.start())))
        elif closing:
            del outer[max(1, len(outer) - 1) :]
        elif not colon:
            yield Scalar((token.start() + 1, token.end() - 1) if string else token.span(), keys, brackets)


@lru_cache(maxsize=4)
def nodes_by_id(text: str, start: int, end: int) -> dict[str, Span]:
    """The objects of JSON-LD that say more than their `@id` and `@type`. Of two with one, the first."""
    if text.find('"@id"', start, end) < 0:
        return {}
    walker, found = Walker(text, end), dict[str, Span]()
    for (first, last), keys, brackets in scalars(text, start, end):
        if keys[-1:] == ("@id",) and brackets and text[first:last] not in found:
            says_more = any(key not in ("@id", "@type") for key, _ in walker.members(brackets[-1]))
            if says_more and (node := walker.value(brackets[-1])):
                found[text[first:last]] = node
    return found


def referent(text: str, at: int, start: int, end: int) -> int | None:
    """Where the object begins that the one at `at` refers to by its `@id`; itself, if it says more."""
    walker = Walker(text, end)
    at += text.startswith("[", at)
    members = dict(walker.members(at))
    if (
        "@id" not in members
        or members.keys() - {"@id", "@type"}
        or not (name := walker.value(members["@id"]))
    ):
        return at
    node = nodes_by_id(text, start, end).get(text[name[0] + 1 : name[1] - 1])
    return node[0] if node else None


def quoted(text: str, start: int, end: int) -> Span | None:
    """The content of the string at `start`, in JSON whose quotes are escaped or written as entities."""
    found = _QUOTED.match(text, start, end)
    return found and found.span(1 if found[1] is not None else 3)


def content(text: str, value: Span) -> Span | None:
    """A value without its quotes; None for null."""
    start, end = value
    if text[start] in "\"'":
        return start + 1, end - 1
    return None if end - start == 4 and text[start:end] == "null" else value


def script_text(raw: str) -> str:
    """The content of a JSON or JavaScript string, which often holds HTML in its turn."""
    if "\\" in raw:
        raw = unescaped(raw)
    return visible_text(raw) if "<" in raw and HTML_TAG.search(raw) else string_text(raw)


def script_text_in_attribute(raw: str) -> str:
    return script_text(attribute_text(raw))


def script_text_in_string(raw: str) -> str:
    return script_text(unescaped(raw))


def unescaped(raw: str) -> str:
    return _ESCAPE.sub(_unescape_script, raw)


def _unescape_script(escape: re.Match[str]) -> str:
    code = escape[0]
    if len(code) == 4:
        return chr(int(code[2:], 16))
    if len(code) == 2:
        return "\n" if code[1] == "n" else " " if code[1] in "rtbf" else code[1]
    return str(json.loads(f'"{code}"')).encode(errors="replace").decode()
