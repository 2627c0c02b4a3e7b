"""The steps that cut text: by words, by the parts that wide gaps set apart, and by a line's characters."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from wrappers.html.syntax import COMMENT, ENTITY, LOOP, SPACE_ENTITY, TAG, Span
from wrappers.rules.runtime.paths import nth

_IN_WORD = rf"[^\s<&]++|(?!{SPACE_ENTITY})&"
_LETTERS = f"{LOOP}{_IN_WORD})++"
_UNSEEN = f"{COMMENT}|{TAG}"
_NARROW_GAP = rf"{LOOP}{_UNSEEN})*+(?>[^\S\t]|{SPACE_ENTITY}|<|){LOOP}{_UNSEEN})*+"  # one character at most
# Both pass over markup, and have a group where they find text.
_WORD = re.compile(f"{_UNSEEN}|{SPACE_ENTITY}|({_LETTERS})")
_PART = re.compile(f"{_UNSEEN}|{SPACE_ENTITY}|({_LETTERS}{LOOP}{_NARROW_GAP}{_LETTERS})*+)")
_MARKUP = re.compile(_UNSEEN)
_ENTITY = re.compile(ENTITY)
_is_text = attrgetter("lastindex")
_LINE = re.compile(r"(?:\r?\n)?([^\n]*+)")


class Word(NamedTuple):
    start: int
    end: int
    first: int  # the place of its first character in its line, from 1
    last: int


def words(numbers: Sequence[int], text: str, low: int, high: int) -> Span | None:
    """From the start of one word to the end of another. White space and tags part the words."""
    spans = list(islice(word_spans(text, low, high), max(numbers) if min(numbers) > 0 else None))
    first, last = nth(iter(spans), numbers[0]), nth(iter(spans), numbers[-1])
    return (first[0], last[1]) if first and last and first <= last else None


def words_expression(numbers: Sequence[int]) -> str | None:
    """An expression whose group is what `words` finds, if it counts from the start."""
    first, last = numbers[0], numbers[-1]
    gap, word = rf"{LOOP}\s++|{SPACE_ENTITY}|{_UNSEEN})*+", _LETTERS
    is_forward = 0 < first <= last < 1000
    return (
        f"(?:{gap}{word}){{{first - 1}}}{gap}({word}(?:{gap}{word}){{{last - first}}})"
        if is_forward
        else None
    )


def word_spans(text: str, low: int, high: int) -> Iterator[Span]:
    return (found.span() for found in _WORD.finditer(text, low, high) if found[1])


def line_words(text: str, low: int, high: int) -> Iterator[Word]:
    """The words from here to the end of the line, or of the next if that begins here."""
    return map(Word._make, _in_line(_WORD, text, low, high))


def parts(text: str, low: int, high: int) -> list[Word]:
    """The runs of a line's words that two spaces or a tab set apart."""
    return list(map(Word._make, _in_line(_PART, text, low, high)))


def part(numbers: Sequence[int], text: str, low: int, high: int) -> Span | None:
    found = nth(filter(_is_text, _PART.finditer(text, *_line(text, low, high))), numbers[0])
    return found.span() if found else None


def characters(numbers: Sequence[int], text: str, low: int, high: int) -> Span | None:
    """The words of a line that reach into a range of its characters."""
    span = None
    for start, end, first, last in _in_line(_WORD, text, low, high):
        if first > numbers[-1]:
            break
        if last >= numbers[0]:
            span = span[0] if span else start, end
    return span


def _line(text: str, low: int, high: int) -> Span:
    line = _LINE.match(text, low, high)
    return line.span(1) if line else (low, low)


def _in_line(pattern: re.Pattern[str], text: str, low: int, high: int) -> Iterator[tuple[int, int, int, int]]:
    """What a pattern finds in a line, as the fields of a `Word`."""
    at, high = _line(text, low, high)
    column = 0
    for found in pattern.finditer(text, at, high):
        start, end = found.span()
        column += start - at + text.count("\t", at, start)
        at = end
        if (shown := found[1]) is None:
            column += text[start] == "&"
        else:
            is_plain = "<" not in shown and "&" not in shown
            width = len(shown if is_plain else _MARKUP.sub("", _ENTITY.sub("&", shown)))
            yield start, end, column + 1, (column := column + width)
