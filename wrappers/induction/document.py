"""A page as the learner sees it: its tree, and the tokens around a position."""

import re
from itertools import islice
from typing import NamedTuple

from wrappers.html.syntax import Span, attribute_spans
from wrappers.html.tags import COMMENT_NAME as COMMENT_NAME
from wrappers.html.tree import Tree
from wrappers.pages import Page
from wrappers.rules.landmarks import GAP, Landmark
from wrappers.rules.runtime.finding import finder
from wrappers.rules.tokens import Comment, Tag, Token, text_tokens

_GAP = re.compile(GAP)
_TEXT_WINDOW = 120


class Placed(NamedTuple):
    token: Token
    start: int
    end: int


class Document(Tree):
    """A page's tree, which also gives its tags and text as the tokens of landmarks."""

    def __init__(self, page: Page, name: str = "") -> None:
        super().__init__(page.text, page.plain)
        self.page, self.name = page, name
        self.data: set[int] = set()  # the starts of the texts that begin with a labelled value
        self.data_ends: set[int] = set()  # where labelled values end

    def attribute_at(self, position: int) -> str:
        """The name of the attribute whose value begins at the position."""
        tag = self.tag_before(position) + 1
        spans = attribute_spans(self.text, self.starts[tag], self.ends[tag])
        return next(name for name, start, _ in spans if start == position)

    def token(self, tag: int) -> Token:
        if self.names[tag] == COMMENT_NAME:
            return Comment(" ".join(self.text[self.starts[tag] + 4 : self.ends[tag] - 3].split()))
        return Tag(self.names[tag], closing=self.closing[tag])

    def is_like(self, tag: int, landmark: Landmark) -> bool:
        first = landmark[0]
        if not isinstance(first, Tag) or first.name != self.names[tag]:
            return False
        return not first.attributes or finder(landmark).pattern.match(self.text, self.starts[tag]) is not None

    def is_preformatted(self, position: int) -> bool:
        return self.page.plain or any(self.names[tag] == "pre" for tag in islice(self.ancestors(position), 4))

    def content(self, element: int) -> Span:
        return self.ends[element], self.content_end(element)

    def outermost(self, low: int, high: int) -> list[int]:
        """The elements of a stretch that no other element in it holds."""
        found, tag = [], self.tag_after(low)
        while tag < len(self.starts) and self.ends[tag] <= high:
            if self.closing[tag] or self.names[tag] == COMMENT_NAME:
                tag += 1
            else:
                found.append(tag)
                tag = max(tag + 1, self.tag_after(self.content_end(tag)))
        return found

    def is_blank(self, start: int, end: int) -> bool:
        return _GAP.fullmatch(self.text, start, end) is not None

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
