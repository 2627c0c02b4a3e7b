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
from wrappers.text.lexicon import word_lists

_LONGEST = 5  # words
_LONGEST_REASON = 12
_NAMES = word_lists("names")
_CURRENCIES = frozenset({"$", "£", "€", "¥", "pounds", "dollars", "dm", "usd", "eur"})
_JOINTS = ("of", "the", "for")
_LINKS = frozenset({*_JOINTS, "&", *_NAMES["particle"]})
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
            elif not any(word.is_number and word.stem in asked for word in words[first:last]):
                fit = fit_of_date if shape == "date" else fit_of_number
                yield Phrase(first, last, fit(words, first, last, question))


def _shapes_for(kind: str) -> Sequence[str]:
    if kind in ("date", "year"):
        return ("date",)
    return ("number",) if kind in MEASURED else ("name",) if kind in NAMED else ("name", "noun", "number")


def _letter(words: Sequence[Word], number: int) -> str:
    word = words[number]
    lowered = word.lowered
    if word.is_number:
        return "Y" if YEAR.fullmatch(lowered) else "9"
    following = words[number + 1] if number + 1 < len(words) else word
    is_by_number = following.is_number or (number > 0 and words[number - 1].is_number)
    if lowered in _NAMES["month"] and word.is_capitalised and (is_by_number or following.text in ".,"):
        return "M"
    if lowered in _CURRENCIES and following.is_number:
        return "$"
    if is_by_number and lowered.replace(".", "") in ("bc", "ad", "bce"):
        return "e"
    if lowered == "century":
        return "c"
    if any(other.is_number for other in words[max(0, number - 2) : number]) and units_in([word]):
        return "U"
    if lowered in _LINKS:
        return "o"
    if word.is_function:
        return {"to": "t", "-": "-", ",": ",", ".": "."}.get(lowered, " ")
    if word.is_capitalised and (lowered in _NAMES["title"] or lowered in _NAMES["weekday"]):
        return " "
    is_verb, is_adjective = word.is_verb, lowered in GRAMMAR["adjective"]
    if word.is_capitalised and (number or following.is_capitalised or not (is_verb or is_adjective)):
        return "N"
    return " " if is_verb else "a" if is_adjective else "n"


def _parts(
    words: Sequence[Word], first: int, last: int, asked: set[str], question: Question
) -> Iterator[tuple[int, int]]:
    """A phrase without the question's own words, cut at "of" and the like if it is too long for an answer."""
    content = [n for n in range(first, last) if not words[n].is_function]
    repeated = {n for n in content if words[n].stem in asked and words[n].stem != question.focus}
    names = {n for n in repeated if words[n].is_capitalised}
    is_cut = question.kind in ("person", *PLACE_KINDS) or last - first > _LONGEST
    joints = {n for n in range(first, last) if is_cut and words[n].lowered in _JOINTS}
    for start, end in pairwise([first - 1, *sorted(repeated | joints), last]):
        own = [n for n in content if start < n < end]
        if own and any(words[n].stem not in asked for n in own):
            # Beside a name from the question, a word is most likely the rest of that name.
            is_rest_of_name = own[-1] + 1 in names or (own[0] - 1 in names and len(own) == 1)
            if not is_rest_of_name:
                yield own[-_LONGEST:][0], own[-1] + 1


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
