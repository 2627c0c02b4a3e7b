"""The tokens that landmarks are made of. Pages are cut into tokens only while learning."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from wrappers.html.syntax import ENTITY, SPACE_ENTITY, TAG
from wrappers.text.words import LETTER, UNSPACED

_CAPITALS = "".join(filter(str.isupper, map(chr, range(0xC0, 0x500))))
CAPITAL = f"[A-Z{_CAPITALS}]"
_TEXT_TOKEN = re.compile(rf"{SPACE_ENTITY}|({ENTITY}|[^\W\d_{UNSPACED}]+|\d+|\S)")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")

Classes: TypeAlias = Mapping[str, Sequence[str]]
BUILT_IN_CLASSES = {
    "Numeric": r"(?<!\d)\d++",
    "AllCaps": rf"(?<!{LETTER}){CAPITAL}++(?!{LETTER})",
    "Capitalized": rf"(?<!{LETTER}){CAPITAL}{LETTER}*+",
    "Alphabetic": rf"(?<!{LETTER}){LETTER}++",
    "AlphaNumeric": r"(?<![^\W_])[^\W_]++",
    "Word": r"(?<![^\W_])[^\W_]++(?>['’-][^\W_]++)*+",
    "Symbol": rf"(?!{SPACE_ENTITY}|{TAG}|<!--)(?>{ENTITY}|[^\w\s]|_)",
    "HtmlTag": TAG,
    "Newline": r"\n",
}


@dataclass(frozen=True, slots=True)
class Tag:
    """A tag with this name and at least these attributes.

    `class` lists words that must be among the tag's classes, or with `!` must not; `a|b` is either. A value
    that ends in `*` is a prefix, so `*` alone asks only that the attribute is there.
    """

    name: str
    attributes: tuple[tuple[str, str], ...] = ()
    closing: bool = False


@dataclass(frozen=True, slots=True)
class Comment:
    text: str


@dataclass(frozen=True, slots=True)
class Text:
    """One word, number, entity or symbol."""

    text: str
    any_case: bool = False


@dataclass(frozen=True, slots=True)
class Wildcard:
    """Any token of a class: a built-in one, or the user's list of terms, in any letter case."""

    name: str
    terms: tuple[str, ...] = ()


Token: TypeAlias = Tag | Comment | Text | Wildcard


def text_tokens(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[Text, int, int]]:
    """Cut text without tags into tokens, with their positions. COMP4016 is two; so is 価格."""
    for found in _TEXT_TOKEN.finditer(text, start, len(text) if end is None else end):
        if found[1]:
            yield Text(found[1]), found.start(), found.end()


def tokens_of(text: str) -> tuple[Text, ...]:
    return tuple(token for token, _, _ in text_tokens(text))


def is_word(token: Token) -> bool:
    """Whether the token is a word or a number, or a class of such."""
    if isinstance(token, Wildcard):
        return token.name not in ("Symbol", "HtmlTag", "Newline")
    return isinstance(token, Text) and token.text.isalnum()


def is_unspaced(character: str) -> bool:
    """Whether the character is of a script that marks no word boundaries."""
    return character >= "\u0e00" and _UNSPACED_CHARACTER.match(character) is not None


def quote(text: str) -> str:
    """A text as rules write it where it could be misread."""
    return "'" + text.replace("'", "''") + "'"
