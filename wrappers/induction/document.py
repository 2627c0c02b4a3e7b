"""A page as the learner sees it: its tags, their nesting, and the tokens around a position."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from wrappers.html.syntax import ATTRIBUTES, BLOCK_TAGS, COMMENT, INLINE_TAGS, NAME_END, Span, attribute_spans
from wrappers.pages import Page
from wrappers.rules.landmarks import GAP
from wrappers.rules.runtime.elements import RAW_TEXT_TAGS, closer
from wrappers.text.tokens import Comment, Tag, Token, text_tokens

COMMENT_NAME = "!"
_MARKUP = re.compile(rf"<(?:(/?)([A-Za-z][\w:.-]*+){NAME_END}{ATTRIBUTES}>|{COMMENT[1:]})")
_GAP = re.compile(GAP)
_JSON = re.compile(r"""[\s\ufeff]*+(?:\{\s*"|\[\s*[{\["])""")
_XML = re.compile(r"[\s\ufeff]*+<(?:\?xml(?!.{0,400}?<html)|rss|feed)", re.DOTALL)
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)
_ENDED_BY_OPENING = {
    **{name: {"p"} for name in BLOCK_TAGS - {"br"}},
    "li": {"li", "p"},
    **{name: {"dt", "dd", "p"} for name in ("dt", "dd")},
    **{name: {"td", "th", "p"} for name in ("td", "th")},
    "tr": {"tr", "td", "th", "p"},
    "option": {"option"},
}
_TEXT_WINDOW = 120


class Placed(NamedTuple):
    token: Token
    start: int
    end: int


class Document:
    """Tags are numbered in the order in which they stand; a comment counts as a tag."""

    def __init__(self, page: Page, name: str = "") -> None:
        self.page, self.text, self.name = page, page.text, name
        self.is_json = _JSON.match(page.text) is not None
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.names: list[str] = []
        self.closing: list[bool] = []
        self.scripts: list[Span] = [(0, len(self.text))] if self.is_json else []
        self.texts: list[Span] = []  # what a person sees between the tags
        self.data: set[int] = set()  # the starts of the texts that begin with a labelled value
        self._attributes: dict[int, dict[str, str]] = {}
        self._content_ends: dict[int, int] = {}
        if page.plain and not self.is_json:
            self.texts.append((0, len(self.text)))
        elif not self.is_json:
            self._read_tags()

    def _read_tags(self) -> None:
        text, at = self.text, 0
        while tag := _MARKUP.search(text, at):
            start, end = tag.span()
            if start > at:
                self.texts.append((at, start))
            name = (tag[2] or COMMENT_NAME).lower()
            self.starts.append(start)
            self.ends.append(end)
            self.names.append(name)
            self.closing.append(bool(tag[1]))
            at = end
            if name in RAW_TEXT_TAGS[:2] and not tag[1] and text[end - 2] != "/":
                at = closer(name).end(text, end, len(text))
                if name == "script":
                    self.scripts.append((end, at))
        self.texts.append((at, len(text)))

    @cached_property
    def _open_after(self) -> list[int]:
        """For each tag, the innermost element that is open after it; -1 for none."""
        void = () if _XML.match(self.text) else _VOID
        stack, open_names, innermost = [-1], Counter[str](), []
        self._parents: dict[int, int] = {}
        for index, name in enumerate(self.names):
            if self.closing[index]:
                while open_names[name]:
                    popped = self.names[stack.pop()]
                    open_names[popped] -= 1
                    if popped == name:
                        break
            elif name != COMMENT_NAME:
                ended = _ENDED_BY_OPENING.get(name, ())
                for depth in range(len(stack) - 1, max(0, len(stack) - 12), -1) if ended else ():
                    if self.names[stack[depth]] in ended:
                        open_names.subtract(self.names[tag] for tag in stack[depth:])
                        del stack[depth:]
                    elif self.names[stack[depth]] not in INLINE_TAGS:
                        break
                self._parents[index] = stack[-1]
                if name not in void and not self.text.endswith(('"/>', " />"), 0, self.ends[index]):
                    stack.append(index)
                    open_names[name] += 1
            innermost.append(stack[-1])
        return innermost

    def tag_before(self, position: int) -> int:
        """The last tag that ends at or before the position; -1 for none."""
        return bisect_right(self.ends, position) - 1

    def tag_after(self, position: int) -> int:
        return bisect_left(self.starts, position)

    def ancestors(self, position: int, low: int = 0) -> Iterator[int]:
        """The elements open at the position that begin at or after `low`, innermost first."""
        before = self.tag_before(position)
        element = self._open_after[before] if before >= 0 else -1
        while element >= 0 and self.starts[element] >= low:
            yield element
            element = self._parents[element]

    def content_end(self, element: int) -> int:
        """Where the scanner ends the element."""
        if element not in self._content_ends:
            end = closer(self.names[element]).end(self.text, self.ends[element], len(self.text))
            self._content_ends[element] = end
        return self._content_ends[element]

    def attributes(self, tag: int) -> dict[str, str]:
        if tag not in self._attributes:
            spans = attribute_spans(self.text, self.starts[tag], self.ends[tag])
            self._attributes[tag] = {name: self.text[start:end] for name, start, end in spans}
        return self._attributes[tag]

    def attribute_at(self, position: int) -> str:
        """The name of the attribute whose value begins at the position."""
        tag = self.tag_before(position) + 1
        spans = attribute_spans(self.text, self.starts[tag], self.ends[tag])
        return next(name for name, start, _ in spans if start == position)

    def token(self, tag: int) -> Token:
        if self.names[tag] == COMMENT_NAME:
            return Comment(" ".join(self.text[self.starts[tag] + 4 : self.ends[tag] - 3].split()))
        return Tag(self.names[tag], closing=self.closing[tag])

    def is_blank(self, start: int, end: int) -> bool:
        return _GAP.fullmatch(self.text, start, end) is not None

    def text_before(self, tag: int) -> Span:
        """The text between a tag and the one before it, which is empty for a script's."""
        end = self.starts[tag] if tag < len(self.starts) else len(self.text)
        if tag and self.names[tag - 1] in RAW_TEXT_TAGS[:2] and not self.closing[tag - 1]:
            return end, end
        return self.ends[tag - 1] if tag else 0, end

    def tokens_before(self, position: int, low: int, count: int) -> list[Placed]:
        """Up to `count` tokens before a position, in the order in which they stand."""
        found: list[Placed] = []
        while len(found) < count and position > low:
            tag = self.tag_before(position)
            edge = max(low, self.ends[tag] if tag >= 0 else 0)
            window = max(edge, position - _TEXT_WINDOW)
            words = [Placed(*token) for token in text_tokens(self.text, window, position)]
            found[:0] = words[window > edge :]
            if window > edge and words:
                break
            if window > edge:
                position = window
            elif tag < 0 or self.starts[tag] < low:
                break
            else:
                found.insert(0, Placed(self.token(tag), self.starts[tag], self.ends[tag]))
                position = self.starts[tag]
        return found[-count:]

    def tokens_after(self, position: int, high: int, count: int) -> list[Placed]:
        found: list[Placed] = []
        while len(found) < count and position < high:
            tag = self.tag_after(position)
            edge = min(high, self.starts[tag] if tag < len(self.starts) else high)
            window = min(edge, position + _TEXT_WINDOW)
            words = [Placed(*token) for token in text_tokens(self.text, position, window)]
            found += words[: len(words) - (window < edge)]
            if window < edge and words:
                break
            if window < edge:
                position = window
            elif tag == len(self.starts) or self.ends[tag] > high:
                break
            else:
                found.append(Placed(self.token(tag), self.starts[tag], self.ends[tag]))
                position = self.ends[tag]
        return found[:count]
