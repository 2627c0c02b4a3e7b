"""English words: how a sentence is cut into them, their stems, and a little grammar."""

import re
import threading
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from Stemmer import Stemmer

from wrappers.text.lexicon import word_lists

_WORD = re.compile(
    r"(?:[^\W\d_]\.){2,}|\b[A-Z]\.(?= ?[A-Z])|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b|``|''"
    r"|\.?\d+(?:[.,:/]\d+)*[^\W_]*|[^\W_]+?(?=n['’]t\b)|[^\W_]+(?:&[^\W_]+|['’][^\W\d_]{3,})*|\S"
)
OPENING_QUOTES = ("``", '"', "“", "'", "‘")
GRAMMAR = word_lists("grammar")
_BASE_FORMS = {form: forms.split("/")[0] for forms in GRAMMAR["irregular"] for form in forms.split("/")}
_stemmer, _stemming = Stemmer("english", 0), threading.Lock()


class Word(NamedTuple):
    text: str
    lowered: str
    stem: str
    is_function: bool  # or punctuation
    is_capitalised: bool
    is_number: bool


@lru_cache(maxsize=100_000)
def word(text: str) -> Word:
    lowered = text.lower().replace("’", "'")
    is_acronym = len(text) > 1 and text.isupper() and lowered in ("us", "who", "it")
    is_function = (lowered in GRAMMAR["function"] and not is_acronym) or not any(map(str.isalnum, text))
    is_number = text.lstrip(".")[:1].isdigit() or lowered in GRAMMAR["number"]
    return Word(text, lowered, stem(lowered), is_function, text[0].isupper(), is_number)


def cut(text: str) -> tuple[list[Word], list[tuple[int, int]]]:
    """A text's words and signs, and where each stands."""
    found = list(_WORD.finditer(text))
    return [word(match[0]) for match in found], [match.span() for match in found]


def stem(lowered: str) -> str:
    bare = unicodedata.normalize("NFKD", lowered).encode("ascii", "ignore").decode()
    bare = (bare if len(bare) == len(lowered) else lowered.encode(errors="replace").decode()).replace(".", "")
    with _stemming:
        return str(_stemmer.stemWord(_BASE_FORMS.get(bare, bare)))


def irregular_forms(lowered: str) -> list[str]:
    return sorted(form for form, base in _BASE_FORMS.items() if base == _BASE_FORMS.get(lowered))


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


def looks_like_verb(candidate: Word) -> bool:
    """Or like an adverb: no part of a noun phrase."""
    lowered = candidate.lowered
    return (
        (len(lowered) > 4 and lowered.endswith(("ed", "ly")) and not lowered.endswith(("eed", "mily")))
        or _BASE_FORMS.get(lowered, lowered) not in (lowered, "child", "man", "woman")
        or candidate.stem in stemmed_lists("grammar")["verb"]
    )
