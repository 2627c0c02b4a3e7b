"""English words: how a sentence is cut into them, their stems, and a little grammar."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from wrappers.text.lexicon import word_lists
from wrappers.text.stems import BASE_FORMS, FUNCTION_WORDS, looks_like_verb, stem
from wrappers.text.words import prose_words

OPENING_QUOTES = ("``", '"', "“", "'", "‘")
_JOINT = re.compile(r"\w_|_\w")
GRAMMAR = word_lists("grammar")


class Word(NamedTuple):
    text: str
    lowered: str
    stem: str
    is_function: bool  # or punctuation
    is_capitalised: bool
    is_number: bool
    is_verb: bool  # or an adverb, by its looks

    @property
    def is_name(self) -> bool:
        return self.is_capitalised or "_" in self.text


@lru_cache(maxsize=100_000)
def word(text: str) -> Word:
    lowered = text.lower().replace("’", "'")
    is_acronym = len(text) > 1 and text.isupper() and lowered in ("us", "who", "it")
    is_function = (lowered in FUNCTION_WORDS and not is_acronym) or not any(map(str.isalnum, text))
    is_number = text.lstrip(".")[:1].isdigit() or lowered in GRAMMAR["number"]
    return Word(
        text, lowered, stem(lowered), is_function, text[0].isupper(), is_number, looks_like_verb(lowered)
    )


def cut(text: str) -> tuple[list[Word], list[tuple[int, int]]]:
    """A text's words and signs, and where each stands. An identifier such as `max_size` is one word."""
    spans: list[tuple[int, int]] = []
    for start, end in (found.span() for found in prose_words(text)):
        if spans and spans[-1][1] == start and _JOINT.fullmatch(text, start - 1, start + 1):
            start = spans.pop()[0]
        spans.append((start, end))
    return [word(text[start:end]) for start, end in spans], spans


def irregular_forms(lowered: str) -> list[str]:
    return sorted(form for form, base in BASE_FORMS.items() if base == BASE_FORMS.get(lowered))


def related_words(word_stem: str) -> list[str]:
    """Words that state the same fact, as "birthplace" does for "born"."""
    return _related().get(word_stem, [])


@cache
def _related() -> dict[str, list[str]]:
    related: dict[str, list[str]] = defaultdict(list)
    for group in sorted(GRAMMAR["related"]):
        for member in group.split("/"):
            related[stem(member)] += [other for other in group.split("/") if stem(other) != stem(member)]
    return related


@cache
def stemmed_lists(name: str) -> dict[str, frozenset[str]]:
    return {heading: frozenset(map(stem, terms)) for heading, terms in word_lists(name).items()}
