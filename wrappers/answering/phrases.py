"""The k-grams of a passage that look like a noun phrase, a date or an amount."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from wrappers.answering.kinds import (
    MEASURED,
    NAMED,
    PLACE_KINDS,
    YEAR,
    fit_of_date,
    fit_of_number,
    fit_of_words,
    units_in,
)
from wrappers.answering.questions import Question
from wrappers.answering.words import GRAMMAR, Word
from wrappers.text.names import NAMES

_LONGEST = 5  # words
_LONGEST_REASON = 12
_CURRENCIES = frozenset({"$", "£", "€", "¥", "pounds", "dollars", "dm", "usd", "eur"})
_JOINTS = ("of", "the", "for")
_LINKS = frozenset({*_JOINTS, "&", *NAMES["particle"]})
# A sentence is written with a letter for each word, and phrases are found in that:
# Y year, 9 number, M month, e era, c century, $ currency, U unit, N name, n noun, a adjective, o link, t to
_SHAPES = {
    "date": re.compile(r"9?M\.?9?,?Y|9M|M\.?9|9e|e9|9-?c|(?<![$])Y(?!U)"),
    "number": re.compile(r"\$?[9Y](?:-?9)*(?:[t-]\$?9+)?(?:-?U{1,2})?"),
    "name": re.compile(r"N(?:-[Nn]|o{0,2}-?N)*(?:9(?![9U]))?"),
    "noun": re.compile(r"(?:[anUc]-?)*[nUc]"),
}


class Phrase(NamedTuple):
    """The words of a passage from `first` up to `last`."""

    first: int
    last: int
    fit: float


def phrases(words: Sequence[Word], question: Question) -> Iterator[Phrase]:
    if question.kind == "reason":
        yield from _reasons(words)
    if question.kind == "expansion":
        yield from _expansions(words, question)
    asked = {term.stem for term in question.terms}
    letters = "".join(_letter(words, number) for number in range(len(words)))
    for shape in _shapes_for(question.kind):
        for found in _SHAPES[shape].finditer(letters):
            first, last = found.span()
            if shape in ("name", "noun"):
                for start, end in _parts(words, first, last, asked, question):
                    yield Phrase(start, end, fit_of_words(words, start, end, question))
            elif not _is_reference(words, first) and asked.isdisjoint(
                word.stem for word in words[first:last] if word.is_number
            ):
                fit = fit_of_date if shape == "date" else fit_of_number
                yield Phrase(first, last, fit(words, first, last, question))


def _is_reference(words: Sequence[Word], at: int) -> bool:
    """Whether a number names a part of the text, as in "Table 3.1" or "3.1. Limits"."""
    if at:
        return words[at - 1].is_capitalised and words[at - 1].lowered in GRAMMAR["reference"]
    return [word.text for word in words[1:2]] == ["."]


def _shapes_for(kind: str) -> Sequence[str]:
    if kind in ("date", "year"):
        return ("date",)
    return ("number",) if kind in MEASURED else ("name",) if kind in NAMED else ("name", "noun", "number")


def _letter(words: Sequence[Word], number: int) -> str:
    word = words[number]
    lowered, following = word.lowered, words[min(number + 1, len(words) - 1)]
    if letter := _letter_in_amount(word, words[max(0, number - 2) : number], following):
        return letter
    if lowered in _LINKS:
        return "o"
    if word.is_function:
        return {"to": "t", "-": "-", ",": ",", ".": "."}.get(lowered, " ")
    if word.is_capitalised and (lowered in NAMES["title"] or lowered in NAMES["weekday"]):
        return " "
    is_adjective = lowered in GRAMMAR["adjective"]
    if word.is_capitalised and (number or following.is_capitalised or not (word.is_verb or is_adjective)):
        return "N"
    return " " if word.is_verb else "a" if is_adjective else "n"


def _letter_in_amount(word: Word, before: Sequence[Word], following: Word) -> str:
    """The letter of a word that is part of a date or an amount, or else nothing."""
    lowered = word.lowered
    if word.is_number:
        return "Y" if YEAR.fullmatch(lowered) else "9"
    is_by_number = any(other.is_number for other in (*before[-1:], following))
    if lowered in NAMES["month"] and word.is_capitalised and (is_by_number or following.text in ".,"):
        return "M"
    if lowered in _CURRENCIES and following.is_number:
        return "$"
    if is_by_number and lowered.replace(".", "") in ("bc", "ad", "bce"):
        return "e"
    if lowered == "century":
        return "c"
    return "U" if any(other.is_number for other in before) and units_in([word]) else ""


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
