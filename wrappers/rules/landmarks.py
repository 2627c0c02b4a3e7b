"""Find a landmark, a run of consecutive tokens, in a page's text without cutting the page into tokens.

The search jumps to a literal that every match must hold and confirms it with an anchored match.
"""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TypeAlias

import stringzilla

from wrappers.markup import ATTRIBUTE_VALUE, ATTRIBUTES, COMMENT, ENTITY, NAME_END, SPACE_ENTITY, TAG
from wrappers.tokens import (
    BUILT_IN_CLASSES,
    LETTER,
    Comment,
    Tag,
    Text,
    Token,
    Wildcard,
    is_unspaced,
    text_tokens,
)

Landmark: TypeAlias = tuple[Token, ...]
Match: TypeAlias = re.Match[str]

ANY_TAG = Wildcard("HtmlTag")
NEWLINE = Wildcard("Newline")
GAP = rf"\s*+(?:{SPACE_ENTITY}\s*+)*+"
_GAP_IN_LINE = rf"(?:[^\S\n]|{SPACE_ENTITY})*+"
_COMMENT = re.compile(COMMENT)
_TAG = re.compile(TAG)
_ENTITY = re.compile(ENTITY)
_GAP = re.compile(GAP)
_NEAR = 200  # characters that a regular expression searches sooner than a jump is set up

# StringZilla counts bytes, which are the positions of characters only in ASCII text.
_find_ascii: Callable[[str, str, int, int], int] = stringzilla.find
_rfind_ascii: Callable[[str, str, int, int], int] = stringzilla.rfind
_find_ascii_any_case: Callable[[str, str, int, int], int] = stringzilla.utf8_uncased_search


def expression(landmark: Landmark) -> str:
    """The regular expression that matches a landmark."""
    parts = [_token_expression(landmark[0])]
    for _, token in pairwise(landmark):
        parts += [_GAP_IN_LINE if token == NEWLINE else GAP, _token_expression(token)]
    return "".join(parts)


def attribute_prefix(name: str) -> str:
    """Matches from just after a tag's name up to the value of its attribute."""
    return (
        rf"(?:[^<>=]*+=\s*+{ATTRIBUTE_VALUE}){{0,200}}?[^<>=]*?(?<=[\s\"'/])(?i:{re.escape(name)})\s*+=\s*+"
    )


def begins_with_markup(landmark: Landmark) -> bool:
    return isinstance(landmark[0], Tag | Comment) or landmark[0] == ANY_TAG


def _token_expression(token: Token) -> str:
    if isinstance(token, Tag):
        conditions = "".join(_attribute_expression(*attribute) for attribute in token.attributes)
        return f"<{'/' * token.closing}(?i:{re.escape(token.name)}){NAME_END}{conditions}{ATTRIBUTES}>"
    if isinstance(token, Comment):
        return r"<!--\s*+" + r"\s++".join(map(re.escape, token.text.split())) + r"\s*+-->"
    if isinstance(token, Text):
        return _text_expression(token)
    if not token.terms:
        return BUILT_IN_CLASSES[token.name]
    terms = (tuple(part for part, _, _ in text_tokens(term)) for term in sorted(token.terms, key=len)[::-1])
    return f"(?i:{'|'.join(expression(term) for term in terms if term)})"


def _attribute_expression(name: str, value: str) -> str:
    prefix = attribute_prefix(name)
    if name != "class":
        literal = re.escape(value.removesuffix("*"))
        wanted = rf"[\"']?{literal}" if value.endswith("*") else rf"(?:[\"']{literal}[\"']|{literal}[\s>])"
        return f"(?={prefix}{wanted})"
    return "".join(
        rf"(?{'!' if word[0] == '!' else '='}{prefix}(?:[\"'](?:[^\"']*\s)?)?"
        + re.escape(word.removeprefix("!").removesuffix("*"))
        + (")" if word.endswith("*") else r"[\s\"'>])")
        for word in value.split()
    )


def _text_expression(token: Text) -> str:
    text = token.text
    literal = f"(?i:{re.escape(text)})" if token.any_case else re.escape(text)
    # The look-behind comes second so that a search still starts from the literal.
    for same_kind, is_kind in (
        (r"\d", text.isdecimal()),
        (LETTER, text.isalnum() and not is_unspaced(text[0])),
    ):
        if is_kind:
            return f"{literal}(?<!{same_kind}.{{{len(text)}}})(?!{same_kind})"
    return {"&": f"(?!{ENTITY})&", "<": f"(?!{TAG}|<!--)<"}.get(text, literal)


def _literal_of(token: Token) -> str:
    if isinstance(token, Tag):
        words = [
            word
            for name, value in token.attributes
            for word in (value.split() if name == "class" else [value])
            if not word.startswith("!")
        ]
        return max((word.removesuffix("*") for word in words if "<" not in word), key=len, default="")
    if isinstance(token, Comment):
        return max((word for word in token.text.split() if "<" not in word), key=len, default="")
    return token.text if isinstance(token, Text) and not token.any_case and token.text != "<" else ""


class Finder:
    """A landmark, ready to be searched for. What stands inside a comment, a tag or an entity is not found."""

    def __init__(self, landmark: Landmark) -> None:
        self.landmark = landmark
        self._in_text = not begins_with_markup(landmark)
        self.literal, self._tags_back = "", 0
        for index, token in enumerate(landmark):
            if len(literal := _literal_of(token)) > len(self.literal):
                self.literal, self._tags_back = literal, index + (not isinstance(token, Text))
            if not isinstance(token, Tag) or token.attributes:
                break
        first = landmark[0]
        self._opening = f"<{'/' * first.closing}{first.name}" if isinstance(first, Tag) else ""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(expression(self.landmark))

    def first(self, text: str, start: int, end: int) -> Match | None:
        """The first match that lies wholly in text[start:end]."""
        while True:
            found = self._search(text, start, end)
            if found is None:
                return None
            at = found.start()
            if at == start or not (start := self._end_of_cover(text, start, at, end)):
                return found

    def last(self, text: str, start: int, end: int) -> Match | None:
        """The last match that lies wholly in text[start:end], sought in ever wider windows."""
        width = 256
        while True:
            edge = max(start, end - width)
            at = _end_of_markup(text, start, edge, end) or edge
            latest = None
            while at < end and (found := self.first(text, at, end)):
                latest, at = found, found.start() + 1
                at = _end_of_markup(text, found.start(), at, end) or at
            if latest or edge == start:
                return latest
            width *= 4

    def next(self, text: str, start: int, end: int) -> Match | None:
        """A match with nothing but white space before it."""
        gap = _GAP.match(text, start, end)
        return self.pattern.match(text, gap.end() if gap else start, end)

    def _search(self, text: str, start: int, end: int) -> Match | None:
        if end - start < _NEAR:
            return self.pattern.search(text, start, end)
        literal = self.literal
        if len(literal) < 3 and self._opening and text.isascii():
            while (at := _find_ascii_any_case(text, self._opening, start, end)) >= 0:
                if found := self.pattern.match(text, at, end):
                    return found
                start = at + 1
            return None
        if len(literal) < 3:
            return self.pattern.search(text, start, end)
        find = _find_ascii if text.isascii() else str.find
        floor = start
        while (hit := find(text, literal, start, end)) >= 0:
            at = hit
            for _ in range(self._tags_back):
                if (at := text.rfind("<", floor, at)) < 0:
                    break
            else:
                if found := self.pattern.match(text, at, end):
                    return found
                floor = at + 1
            if at < 0 and self._tags_back == 1:
                floor = hit
            start = hit + 1
            if at < 0 and (start := text.find("<", start, end)) < 0:
                break  # no match can begin before the next tag
        return None

    def _end_of_cover(self, text: str, start: int, at: int, end: int) -> int:
        """Where the comment, tag or entity that covers a match ends; 0 if there is none."""
        if self._in_text:
            return _end_of_markup(text, start, at, end)
        return _end_of_comment(text, start, at, end)


def _end_of_comment(text: str, start: int, at: int, end: int) -> int:
    opening = (_rfind_ascii if text.isascii() else str.rfind)(text, "<!--", start, at + 3)
    if opening >= 0 and (comment := _COMMENT.match(text, opening, end)) and comment.end() > at:
        return comment.end()
    return 0


def _end_of_markup(text: str, start: int, at: int, end: int) -> int:
    if after := _end_of_comment(text, start, at, end):
        return after
    for sign, pattern, floor in (("<", _TAG, start), ("&", _ENTITY, max(start, at - 33))):
        opening = text.rfind(sign, floor, at)
        if opening >= 0 and (found := pattern.match(text, opening, end)) and found.end() > at:
            return found.end()
    return 0


@lru_cache(maxsize=4096)
def finder(landmark: Landmark) -> Finder:
    return Finder(landmark)
