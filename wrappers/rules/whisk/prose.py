"""A stretch of a page as a person reads it: the text that WHISK rules run on."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from html import unescape
from itertools import accumulate
from typing import Any, TypeVar

from wrappers.html.syntax import BLOCK_TAGS, ENTITY, NAME_END, Span
from wrappers.html.tags import COMMENT_NAME, Markup, read_tags
from wrappers.html.text import Decoder, hidden_spans, is_inline, visible_text
from wrappers.pages import Page

T = TypeVar("T")

_IN_TEXT = re.compile(rf"{ENTITY}|<!\[CDATA\[|]]>")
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
    for start, end, name, closes in _drawn_tags(text, at, high):
        for piece, low, stop in _text_pieces(text, at, start):
            yield piece if keeps_lines else piece.replace("\n", " ").replace("\r", " "), low, stop
            is_line_open = is_line_open or bool(piece.strip())
        at = end
        if name != COMMENT_NAME and not is_inline(name):
            keeps_lines = not closes if name == "pre" else keeps_lines
            breaks = name == "br" or (is_line_open and name not in ("td", "th"))
            yield "\n" * (breaks + (name == "p")) or " ", start, end
            is_line_open = is_line_open and not breaks


def _drawn_tags(text: str, at: int, high: int) -> Iterator[Markup]:
    """The tags of a stretch. Each hidden part is given as one comment, and so is the stretch's end."""
    for start, end in [*hidden_spans(text, at, high), (high, high)]:
        yield from read_tags(text, at, start)
        yield start, end, COMMENT_NAME, False
        at = end


def _text_pieces(text: str, at: int, end: int) -> Iterator[tuple[str, int, int]]:
    for sign in _IN_TEXT.finditer(text, at, end):
        yield text[at : sign.start()], at, sign.start()
        yield unescape(sign[0]) if sign[0][0] == "&" else "", *sign.span()
        at = sign.end()
    yield text[at:end], at, end
