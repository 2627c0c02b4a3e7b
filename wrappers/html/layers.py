"""A page's second layer: the markup in its comments or its JSON, or the chunks of Next.js."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from wrappers.html.scripts import HTML_TAG, scalars, unescaped
from wrappers.html.syntax import Span
from wrappers.html.tags import COMMENT_NAME, is_json, read_tags

_CHUNK = re.compile(r'__next_f\.push\(\[1,\s*+"((?>[^"\\]++|\\.)*+)"')
_ROW = re.compile(rb"([0-9a-f]*+):(?:T([0-9a-f]{1,8}),|[A-Z]{0,2})")


class Part(NamedTuple):
    """A stretch of the page, and what stands for it in the layer."""

    start: int
    end: int
    text: str


class Layer:
    """The text that rules read in place of the page's own."""

    def __init__(self, name: str, source: str) -> None:
        self._parts = list(LAYERS[name](source))
        self.text = "".join(part.text for part in self._parts)
        self._starts = [0]
        for part in self._parts:
            self._starts.append(self._starts[-1] + len(part.text))

    def source_of(self, position: int) -> int:
        """Where in the page a position lies: exactly, or in proportion in a part that was decoded."""
        number = min(bisect_right(self._starts, position), len(self._parts)) - 1
        start, end, text = self._parts[number]
        return start + (position - self._starts[number]) * (end - start) // max(len(text), 1)


def _comments(text: str) -> Iterator[Part]:
    """The page with the markup in its comments laid bare."""
    at = 0
    for start, end, name, _ in read_tags(text):
        if name == COMMENT_NAME and text.startswith("<!--", start) and HTML_TAG.search(text, start + 4, end):
            yield Part(at, end, f"{text[at:start]}    {text[start + 4 : end - 3]}   ")
            at = end
    yield Part(at, len(text), text[at:])


def _strings(text: str) -> Iterator[Part]:
    """Each JSON string that holds markup, in a `<section>` whose `data-key` is its key."""
    for script in _scripts(text):
        for (start, end), keys, _ in scalars(text, *script):
            if end - start > 6 and HTML_TAG.search(markup := unescaped(text[start:end])):
                key = re.sub(r"[^\w-]", "", "".join(keys[-1:]))
                yield Part(start, start, f'<section data-key="{key}">')
                yield Part(start, end, markup)
                yield Part(end, end, "</section>\n")


def _scripts(text: str) -> Iterator[Span]:
    if is_json(text):
        yield 0, len(text)
        return
    opened = None
    for start, end, name, closes in read_tags(text):
        if opened is not None:
            yield opened, start
        opened = end if name == "script" and not closes else None


def _chunks(text: str) -> Iterator[Part]:
    """The page, with the chunks joined after it and each of their rows as a script."""
    chunks = list(_CHUNK.finditer(text))
    at = 0
    for chunk in chunks:
        yield Part(at, chunk.end(1), text[at : chunk.start(1)] + " " * len(chunk[1]))
        at = chunk.end(1)
    yield Part(at, len(text), text[at:])
    if chunks:
        stream = unescaped("".join(chunk[1] for chunk in chunks))
        rows = (row.replace("<", "\\u003c") for row in _rows(stream.encode(errors="replace")))
        scripts = "".join(f'<script type="text/x-component">{row}</script>' for row in rows)
        yield Part(chunks[0].start(1), at, scripts)


def _rows(stream: bytes) -> Iterator[str]:
    """The JSON of each row. A row is a line, but for a text, which gives its length in bytes."""
    at = 0
    while at < len(stream):
        head = _ROW.match(stream, at)
        start = head.end() if head else at
        if head and head[2]:
            at = start + int(head[2], 16)
            yield json.dumps(stream[start:at].decode(errors="replace"), ensure_ascii=False)
        else:
            at = stream.find(b"\n", start) + 1 or len(stream)
            yield stream[start:at].decode(errors="replace")


LAYERS: dict[str, Callable[[str], Iterable[Part]]] = {
    "comments": _comments,
    "json": _strings,
    "next": _chunks,
}
