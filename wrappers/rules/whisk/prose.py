"""A stretch of a page as a person reads it: the text that WHISK rules run on."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from html import unescape
from itertools import accumulate, chain
from typing import Any, TypeVar

from wrappers.html.syntax import BLOCK_TAGS, COMMENT, ENTITY, INLINE_TAGS, NAME_END, TAG, Span
from wrappers.html.text import Decoder, visible_text
from wrappers.pages import Page

T = TypeVar("T")

_MARKUP = re.compile(
    rf"{COMMENT}|<(?i:(script|style){NAME_END}(?s:.*?)(?:</\1\s*>|\Z))|<!\[CDATA\[|]]>|<![^<>]*+>|{TAG}|{ENTITY}"
)
_TAG_NAME = re.compile(r"</?([A-Za-z][\w:.-]*)")
_BLOCK = re.compile(rf"</?(?i:{'|'.join(sorted(BLOCK_TAGS))}){NAME_END}")
_PRE = re.compile(r"<(?i:pre)(?:\s[^<>]*)?>\Z")
_NEARBY = 2_000  # characters
_SPACE = re.compile(r"\s{2,}|[^\S \n]")


class Prose:
    """`text` has a line break at each end, and between two words one space, line break or blank line."""

    def __init__(self, page: Page, low: int, high: int, decode: Decoder = visible_text) -> None:
        if page.plain:
            pieces = [(page.text[low:high], low, high)]
        elif decode is visible_text:
            pieces = list(_seen(page.text, low, high))
        else:
            pieces = [(decode(page.text[low:high]), low, high)]
        self._pieces = [("\n\n", low, low), *pieces, ("\n\n", high, high)]
        self._spacious = "".join([piece[0] for piece in self._pieces])
        self.text = _SPACE.sub(_collapsed, self._spacious)
        self._remembered: dict[object, list[Any]] = {}

    def holds(self, literals: Iterable[str]) -> bool:
        return all(map(self._lowered.__contains__, literals))

    def remembered(self, find: Callable[[str], Iterable[T]]) -> list[T]:
        """What a function finds in `text`. It is called once, however many rules ask."""
        if find not in self._remembered:
            self._remembered[find] = list(find(self.text))
        return self._remembered[find]

    def value(self, span: Span) -> str:
        return " ".join(self.text[span[0] : span[1]].split())

    def in_page(self, span: Span) -> Span:
        """Where a stretch of `text` stands in the page."""
        return self._source(span[0])[0], self._source(span[1] - 1)[1]

    def _source(self, offset: int) -> Span:
        afters, losses = self._collapses
        offset += losses[bisect_right(afters, offset) - 1]
        index = bisect_right(self._starts, offset) - 1
        piece, start, end = self._pieces[index]
        if len(piece) != end - start:
            return start, end
        start += offset - self._starts[index]
        return start, start + 1

    @cached_property
    def _lowered(self) -> str:
        return self.text.lower()

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(piece[0]) for piece in self._pieces), initial=0))

    @cached_property
    def _collapses(self) -> tuple[list[int], list[int]]:
        """Where in `text` each collapsed space ends, and how many characters were lost up to there."""
        afters, losses = [0], [0]
        for space in _SPACE.finditer(self._spacious):
            losses.append(losses[-1] + len(space[0]) - len(_collapsed(space)))
            afters.append(space.end() - losses[-1])
        return afters, losses


def _collapsed(space: re.Match[str]) -> str:
    return "\n" * min(2, space[0].count("\n") or space[0].count("\r")) or " "


def _seen(text: str, at: int, high: int) -> Iterator[tuple[str, int, int]]:
    """The pieces of text in markup, each with its place. Blocks break lines; the source does so only in
    `<pre>`, or if there is no block nearby."""
    keeps_lines = not _BLOCK.search(text, max(0, at - _NEARBY), high + _NEARBY)
    keeps_lines = keeps_lines or bool(_PRE.search(text, max(0, at - 200), at))
    is_line_open = False
    for markup in chain(_MARKUP.finditer(text, at, high), [None]):
        piece = text[at : markup.start() if markup else high]
        yield piece if keeps_lines else piece.replace("\n", " ").replace("\r", " "), at, at + len(piece)
        is_line_open = is_line_open or bool(piece.strip())
        if markup is None:
            return
        at = markup.end()
        if markup[0][0] == "&":
            yield unescape(markup[0]), *markup.span()
        elif not markup[1] and (tag := _TAG_NAME.match(markup[0])) and tag[1].lower() not in INLINE_TAGS:
            name = tag[1].lower()
            keeps_lines = markup[0][1] != "/" if name == "pre" else keeps_lines
            breaks = name == "br" or (is_line_open and name not in ("td", "th"))
            yield "\n" * (breaks + (name == "p")) or " ", *markup.span()
            is_line_open = is_line_open and not breaks
