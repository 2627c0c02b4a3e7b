"""Find a landmark, a run of consecutive tokens, in a page's text without cutting the page into tokens.

The search jumps to a literal that every match must hold and confirms it with an anchored match.
"""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from wrappers.html.covers import cover_end, nearest_cover_end
from wrappers.html.searching import encoded, find_folded
from wrappers.html.syntax import ENTITY
from wrappers.rules.landmarks import GAP, Landmark, begins_with_markup, expression
from wrappers.rules.runtime.elements import closer
from wrappers.rules.tokens import Comment, Tag, Text, Token

Match: TypeAlias = re.Match[str]
Search: TypeAlias = Callable[[str, int, int], Match | None]

_ENTITY = re.compile(ENTITY)
_GAP = re.compile(GAP)
_NEAR = 200  # characters that a regular expression searches sooner than a jump is set up
_TELLING = 8  # characters


def _literal_of(token: Token) -> tuple[str, str]:
    """The longest text that each match of a token holds, and the same with the edges that it surely has."""
    if isinstance(token, Tag):
        words = [
            word
            for name, value in token.attributes
            for word in (value.split() if name == "class" else [value])
            if not word.startswith("!") and not (name == "class" and "|" in word) and "<" not in word
        ]
        word = max(words, key=lambda word: len(word.removesuffix("*")), default="")
        literal = word.removesuffix("*")
        # Folded, a space stands for any quote too. A short word is also part of many longer ones.
        return literal, f" {word} " if word == literal and len(word) < _TELLING else literal
    if isinstance(token, Comment):
        literal = max((word for word in token.text.split() if "<" not in word), key=len, default="")
    else:
        literal = token.text if isinstance(token, Text) and not token.any_case and token.text != "<" else ""
    return literal, literal


class Finder:
    """A landmark, ready to be searched for."""

    def __init__(self, landmark: Landmark) -> None:
        self.landmark = landmark
        self.in_text = not begins_with_markup(landmark)
        self.literal, self._tags_back = "", 0  # a match begins at so many "<" before its literal
        tags, sought = 0, ""
        for token in landmark:
            tags += not isinstance(token, Text)
            literal, with_edges = _literal_of(token)
            if len(literal) > len(self.literal):
                self.literal, sought, self._tags_back = literal, with_edges, tags
            # A "<" inside a comment or an attribute's value would spoil the count.
            is_countable = isinstance(token, Tag | Text) and token != Text("<") and not self.in_text
            if not is_countable or (isinstance(token, Tag) and token.attributes and len(self.literal) > 3):
                break
        self._find: Callable[[str, Any, int, int], int] = find_folded
        self._needle: str | bytes = encoded(sought) if len(sought) > 2 else b""
        tag = landmark[0]
        self._opening = encoded(f"<{'/' * tag.closing}{tag.name}" if isinstance(tag, Tag) else "<")
        if 2 * sum(character > "\xff" for character in self.literal) > len(self.literal):
            self._find, self._needle = str.find, self.literal  # folded, all such words look alike
        elif not self._needle and len(landmark) == 1 and isinstance(tag, Tag) and tag.name[1:]:
            self._needle, self._tags_back = self._opening, 0
        self.jumps = bool(self._needle)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(expression(self.landmark))

    def first(self, text: str, start: int, end: int) -> Match | None:
        """The first match wholly in text[start:end].

        It is not inside a comment, a tag, an entity or a covering element that opens in the stretch.
        """
        while found := self.anywhere(text, start, end):
            at = found.start()
            past = cover_end(text, start, at, end, self.in_text)
            if not (past or (self.in_text and (past := _entity_end(text, start, at, end)))):
                break
            start = past
        return found

    def first_in_code(self, text: str, start: int, end: int) -> Match | None:
        """As `first`, but scripts and other covering elements are searched too."""
        while found := self.anywhere(text, start, end):
            past = _end_in_code if self.in_text else nearest_cover_end
            if not (start := past(text, start, found.start(), end)):
                break
        return found

    @cached_property
    def anywhere(self) -> Search:
        """As `first`, but wherever it stands."""
        return self.reading_on(self.pattern)

    def reading_on(self, pattern: re.Pattern[str]) -> Search:
        """As `anywhere`, with a pattern that matches where the landmark does, and may read on."""
        search, match = self.pattern.search, pattern.match
        find, needle, back, opening = self._find, self._needle, self._tags_back, self._opening

        def scan(text: str, start: int, end: int) -> Match | None:
            found = search(text, start, end)
            return found and match(text, found.start(), end)

        def jump(text: str, start: int, end: int) -> Match | None:
            if end - start < _NEAR:
                return plainly(text, start, end)
            floor = start
            while (at := find(text, needle, start, end)) >= 0:
                start = at + 1
                if back:
                    at = text.rfind("<", floor, at)
                    if back > 1:
                        for _ in range(1, back):
                            at = text.rfind("<", floor, at) if at >= 0 else at
                if at < 0:
                    if (start := text.find("<", start, end)) < 0:
                        break  # no further match can begin before the next tag
                elif found := match(text, at, end):
                    return found
                # The literal may be common and the tag rare, so the two are sought in turn.
                if back:
                    if (floor := find_folded(text, opening, max(floor, at + 1), end)) < 0:
                        break
                    start = max(start, floor)
            return None

        plainly = search if pattern is self.pattern else scan
        return jump if needle else plainly

    def last(self, text: str, start: int, end: int, in_code: bool = False) -> Match | None:
        """The last match that lies wholly in text[start:end], sought in ever wider windows."""
        first, past = (self.first_in_code, _end_in_code) if in_code else (self.first, _end_of_cover)
        width = 256
        while True:
            edge = max(start, end - width)
            at = past(text, start, edge, end) or edge
            latest = None
            while at < end and (found := first(text, at, end)):
                latest, at = found, found.start() + 1
                at = past(text, found.start(), at, end) or at
            if latest or edge == start:
                return latest
            width *= 4

    def ending(self, name: str) -> Callable[[str, int, int], int]:
        """What finds the end of an element that this landmark enters."""
        return closer(name).end

    def next(self, text: str, start: int, end: int) -> Match | None:
        """A match with nothing but white space before it."""
        gap = _GAP.match(text, start, end)
        return self.pattern.match(text, gap.end() if gap else start, end)


def _end_of_cover(text: str, start: int, at: int, end: int) -> int:
    return cover_end(text, start, at, end, in_text=True) or _entity_end(text, start, at, end)


def _end_in_code(text: str, start: int, at: int, end: int) -> int:
    return nearest_cover_end(text, start, at, end, in_text=True) or _entity_end(text, start, at, end)


def _entity_end(text: str, start: int, at: int, end: int) -> int:
    opening = text.rfind("&", max(start, at - 33), at)
    found = _ENTITY.match(text, opening, end) if opening >= 0 else None
    return found.end() if found and found.end() > at else 0


@lru_cache(maxsize=4096)
def finder(landmark: Landmark) -> Finder:
    return Finder(landmark)
