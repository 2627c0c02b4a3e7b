"""The words of a name, of a value and of a sentence. All are coarser cuts than a landmark's tokens."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

LETTER = r"[^\W\d_]"
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"

WORD_CHARACTER = rf"[^\W_{UNSPACED}]"  # in a script without spaces, each character is a word
_NAME_PART = re.compile(r"[A-Z]?[a-z]+(?![^\W\dA-Z_])|[A-Z]+(?=[A-Z][a-z]{2})|[^\W\d_]+")
_TERM = re.compile(r"[^\W_]+")
_PROSE_WORD = re.compile(
    r"(?:[^\W\d_]\.){2,}|\b[A-Z]\.(?= ?[A-Z])|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b|``|''"
    r"|\.?\d+(?:[.,:/]\d+)*[^\W_]*|[^\W_]+?(?=n['’]t\b)|[^\W_]+(?:&[^\W_]+|['’][^\W\d_]{3,})*|\S"
)


def words_of(text: str) -> list[str]:
    """The runs of letters in lower case, with names such as `salePrice` and `SKUCode` taken apart."""
    return [word.casefold() for word in _NAME_PART.findall(text)]


def terms_of(text: str) -> list[str]:
    """The runs of letters and digits in lower case: what two spellings of one value have in common."""
    return _TERM.findall(text.casefold())


def prose_words(text: str) -> Iterator[re.Match[str]]:
    """The words and signs of a sentence. `U.S.`, `AT&T` and `1,200.50` are one each, and `isn't` is two."""
    return _PROSE_WORD.finditer(text)


def any_of(words: Iterable[str]) -> str:
    """An expression for the longest of some words or phrases, in any case, with no letter after it.

    Grouping by the first letter spares the search most of the words.
    """
    groups = groupby(sorted(words, reverse=True), key=lambda word: word[0])
    branches = (
        f"{re.escape(first)}(?:{'|'.join(re.escape(word[1:]) for word in group)})" for first, group in groups
    )
    return f"(?i:{'|'.join(branches)})(?!{LETTER})"


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def has_digits(text: str) -> bool:
    return any(map(str.isdecimal, text))
