"""A page's second layer: the markup in its comments, its JSON as markup, or the chunks of Next.js."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from html import unescape
from itertools import pairwise

from wrappers.html.scripts import HTML_TAG, nodes_by_id, unescaped
from wrappers.html.syntax import attribute_spans
from wrappers.html.tags import COMMENT_NAME, is_json, read_tags
from wrappers.html.unfolding import Part, Unfolder, as_markup

_CHUNK = re.compile(r'__next_f\.push\(\[1,\s*+"((?>[^"\\]++|\\.)*+)"')
_IN_ATTRIBUTE = re.compile(r"""=\s*+["'](?:[{\[<]|&lt;)""")
_ROW = re.compile(rb"([0-9a-f]*+):(?:T([0-9a-f]{1,8}),|[A-Z]{0,2})")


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
    """The page with the markup in its comments laid bare, and that of scripts which are markup."""
    at, opened = 0, (0, 0)
    for start, end, name, closes in read_tags(text):
        if name == COMMENT_NAME and text.startswith("<!--", start) and HTML_TAG.search(text, start + 4, end):
            yield Part(at, end, f"{text[at:start]}    {text[start + 4 : end - 3]}   ")
            at = end
        elif name == "script" and not closes:
            opened = start, end
        elif name == "script" and at <= opened[0] and HTML_TAG.match(text[opened[1] : start].lstrip()):
            yield Part(at, end, f"{text[at : opened[0]]}<object{text[opened[0] + 7 : start]}</object>")
            at = end
    yield Part(at, len(text), text[at:])


def _unfolded(text: str) -> Iterator[Part]:
    """The page, with the JSON of each script and attribute after it as elements."""
    if is_json(text):
        yield from Unfolder(text, nodes_by_id(text, 0, len(text))).script(0, len(text))
        return
    tags = list(read_tags(text))
    scripts = [(a[1], b[0]) for a, b in pairwise(tags) if a[2] == "script" and not a[3]]
    unfolder = Unfolder(
        text, {name: node for one in scripts for name, node in nodes_by_id(text, *one).items()}
    )
    at, parts = 0, list[Part]()
    for start, end in scripts:
        yield Part(at, end, text[at:start] + " " * (end - start))
        parts += unfolder.script(start, end)
        at = end
    yield Part(at, len(text), text[at:])
    yield from parts
    for start, end, name, _ in tags:
        is_holder = name != COMMENT_NAME and _IN_ATTRIBUTE.search(text, start, end)
        for key, low, high in attribute_spans(text, start, end) if is_holder else ():
            if "<" in (markup := as_markup(unescape(text[low:high]))):
                own = "".join(filter(str.isalnum, key))
                yield Part(low, high, f'<div itemprop="{own}">{markup}</div>')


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
    "json": _unfolded,
    "next": _chunks,
}
