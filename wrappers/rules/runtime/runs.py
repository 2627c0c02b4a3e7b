"""The steps that cut text: by words, by the parts that wide gaps set apart, and by a line's characters."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from wrappers.html.syntax import COMMENT, ENTITY, LOOP, SPACE_ENTITY, TAG, Span
from wrappers.rules.runtime.paths import nth

_IN_WORD = rf"[^\s<&]++|(?!{SPACE_ENTITY})&"
_WORD = re.compile(rf"{COMMENT}|{TAG}|{SPACE_ENTITY}|({LOOP}{_IN_WORD})++)")
_MARKUP = re.compile(f"{COMMENT}|{TAG}")
_ENTITY = re.compile(ENTITY)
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
    gap, word = rf"{LOOP}\s++|{SPACE_ENTITY}|{COMMENT}|{TAG})*+", f"{LOOP}{_IN_WORD})++"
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
    line = _LINE.match(text, low, high)
    at, high = line.span(1) if line else (low, low)
    column = 0
    for start, end in word_spans(text, at, high):
        first = column + _width(text[at:start]) + 1
        column, at = first + _width(text[start:end]) - 1, end
        yield Word(start, end, first, column)


def _width(markup: str) -> int:
    if "<" not in markup and "&" not in markup:
        return len(markup) + markup.count("\t")
    return len(_ENTITY.sub("&", _MARKUP.sub("", markup)).replace("\t", "  "))


def parts(text: str, low: int, high: int) -> list[Word]:
    """The runs of a line's words that two spaces or a tab set apart."""
    return list(_parts(text, low, high))


def _parts(text: str, low: int, high: int) -> Iterator[Word]:
    run: Word | None = None
    for word in line_words(text, low, high):
        if run and word.first - run.last <= 2:
            word = Word(run.start, word.end, run.first, word.last)
        elif run:
            yield run
        run = word
    if run:
        yield run


def part(numbers: Sequence[int], text: str, low: int, high: int) -> Span | None:
    found = nth(_parts(text, low, high), numbers[0])
    return (found.start, found.end) if found else None


def characters(numbers: Sequence[int], text: str, low: int, high: int) -> Span | None:
    """The words of a line that reach into a range of its characters."""
    begun = takewhile(lambda word: word.first <= numbers[-1], line_words(text, low, high))
    found = [word for word in begun if word.last >= numbers[0]]
    return (found[0].start, found[-1].end) if found else None
