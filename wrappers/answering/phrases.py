"""The k-grams of a passage that look like a noun phrase, a date or an amount."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from wrappers.answering.kinds import (
    MEASURED,
    NAMED,
    PLACE_KINDS,
    fit_of_date,
    fit_of_number,
    fit_of_words,
)
from wrappers.answering.passages import Passage
from wrappers.answering.questions import Question
from wrappers.answering.words import GRAMMAR, Word
from wrappers.html.syntax import Span
from wrappers.text.names import NAMES
from wrappers.text.quantities import amount_spans, date_spans

_LONGEST = 5  # words
_LONGEST_REASON = 12
_JOINTS = ("of", "the", "for")
_LINKS = frozenset({*_JOINTS, "&", *NAMES["particle"]})
# A sentence is written with a letter for each word, and phrases are found in that:
# N name, n noun, a adjective, o link, 9 a number by itself
_NAME = re.compile(r"N(?:-[Nn]|o{0,2}-?N)*9?")
_NOUN = re.compile(r"(?:[an]-?)*n")


class Phrase(NamedTuple):
    """The words of a passage from `first` up to `last`."""

    first: int
    last: int
    fit: float


def phrases(passage: Passage, question: Question) -> Iterator[Phrase]:
    words, kind, asked = passage.words, question.kind, {term.stem for term in question.terms}
    if kind == "reason":
        yield from _reasons(words)
    if kind == "expansion":
        yield from _expansions(words, question)
    asks_when = kind in ("date", "year")
    if kind not in NAMED:
        find, fit = (date_spans, fit_of_date) if asks_when else (amount_spans, fit_of_number)
        for first, last in _words_of(find, passage):
            numbers = (word.stem for word in words[first:last] if word.is_number)
            if not _is_reference(words, first) and asked.isdisjoint(numbers):
                yield Phrase(first, last, fit(words, first, last, question))
    if not asks_when and kind not in MEASURED:
        letters = _letters(passage)
        for shape in (_NAME,) if kind in NAMED else (_NAME, _NOUN):
            for found in shape.finditer(letters):
                for first, last in _parts(words, *found.span(), asked, question):
                    yield Phrase(first, last, fit_of_words(words, first, last, question))


def _words_of(find: Callable[[str], Iterable[Span]], passage: Passage) -> Iterator[Span]:
    """The first word of each stretch that a function finds in a passage, and the one after its last."""
    starts, ends = zip(*passage.spans, strict=True)
    return ((bisect_right(ends, start), bisect_left(starts, end)) for start, end in find(passage.text))


def _is_reference(words: Sequence[Word], at: int) -> bool:
    """Whether a number names a part of the text, as in "Table 3.1" or "3.1. Limits"."""
    if at:
        return words[at - 1].is_capitalised and words[at - 1].lowered in GRAMMAR["reference"]
    return [word.text for word in words[1:2]] == ["."]


def _letters(passage: Passage) -> str:
    """A name such as "Apollo 11" may end with a bare number, but holds no part of a date or an amount."""
    letters = [_letter(passage.words, number) for number in range(len(passage.words))]
    amounts = [(first, last) for first, last in _words_of(amount_spans, passage) if last - first > 1]
    for first, last in (*amounts, *_words_of(date_spans, passage)):
        letters[first:last] = " " * (last - first)
    return "".join(letters)


def _letter(words: Sequence[Word], number: int) -> str:
    word = words[number]
    lowered, following = word.lowered, words[min(number + 1, len(words) - 1)]
    if word.is_number:
        return "9"
    if lowered in _LINKS:
        return "o"
    if word.is_function:
        return "-" if lowered == "-" else " "
    if word.is_capitalised and (lowered in NAMES["title"] or lowered in NAMES["weekday"]):
        return " "
    is_adjective = lowered in GRAMMAR["adjective"]
    if word.is_capitalised and (number or following.is_capitalised or not (word.is_verb or is_adjective)):
        return "N"
    return " " if word.is_verb else "a" if is_adjective else "n"


def _parts(
    words: Sequence[Word], first: int, last: int, asked: set[str], question: Question
) -> Iterator[tuple[int, int]]:
    """A phrase without the question's own words, cut at "of" and the like if it is too long for an answer."""
    content = [n for n in range(first, last) if not words[n].is_function]
    repeated = {n for n in content if words[n].stem in asked and words[n].stem != question.focus}
    names = {n for n in repeated if words[n].is_capitalised}
    is_cut = question.kind in ("person", *PLACE_KINDS) or last - first > _LONGEST
    joints = {n for n in range(first, last) if words[n].lowered in _JOINTS} if is_cut else set()
    for start, end in pairwise([first - 1, *sorted(repeated | joints), last]):
        own = [n for n in content if start < n < end]
        is_new = any(words[n].stem not in asked and words[n].lowered not in GRAMMAR["vague"] for n in own)
        if is_new and not _is_rest_of_name(own, names):
            yield own[-_LONGEST:][0], own[-1] + 1


def _is_rest_of_name(own: Sequence[int], names: set[int]) -> bool:
    """Whether some words stand beside a name from the question, and so most likely belong to it."""
    return own[-1] + 1 in names or (own[0] - 1 in names and len(own) == 1)


def _reasons(words: Sequence[Word]) -> Iterator[Phrase]:
    """The clause after "because" or the like."""
    for number, word in enumerate(words[:-2]):
        if word.lowered in ("because", "to", "after", "for", "so"):
            end = next((n for n in range(number + 1, len(words)) if words[n].text in ",.;"), len(words))
            if end > number + 2:
                yield Phrase(
                    number, min(end, number + _LONGEST_REASON), 3.0 if word.lowered == "because" else 1.0
                )


def _expansions(words: Sequence[Word], question: Question) -> Iterator[Phrase]:
    """Words whose initials spell an abbreviation in the question."""
    content = [n for n, word in enumerate(words) if not word.is_function]
    initials = "".join(words[n].lowered[0] for n in content)
    for term in question.terms:
        letters = term.lowered.replace(".", "")
        if len(letters) > 1 and (at := initials.find(letters)) >= 0:
            yield Phrase(content[at], content[at + len(letters) - 1] + 1, 30.0)
