"""The words that name a field, and how well a caption or a class name says them. See subjects.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, TypeAlias

from wrappers.text.words import UNSPACED, words_of

Phrase: TypeAlias = tuple[str, ...]

HINT = 0.5  # of a name's worth: for a word that names other things too
_WITHIN, _PART = 0.6, 0.4  # for a name among other words, and for a part of a name
_HEAD = 0.75  # for the last words of a class name, which say what it is
_KIN = 0.7  # for another form of its words
_ENDING = re.compile(r"(?<=\w{4})(?:e[dr]|or|ing|ion|e)$")
_MOST_WORDS = 6
_RUN = re.compile(rf"\d+|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_ACCENT = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=16384)
def phrase_of(text: str) -> Phrase:
    """The words and numbers of a name, without case, accents or a plural's s."""
    bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text[:80])))
    words = (word for run in _RUN.findall(bare.replace("#", " no ")) for word in words_of(run) or [run])
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in words)


@dataclass(frozen=True)
class Concept:
    """A usual field of some subject."""

    sorts: tuple[str, ...] = ()
    schema: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    echoed: tuple[str, ...] = ()
    many: bool = False
    recurs: bool = False
    heading: bool = False
    struck: bool = False
    main_text: bool = False


class Names:
    """The phrases that name one field, each with its worth from 0 to 1."""

    def __init__(self, worths: Iterable[tuple[str, float]], never: Iterable[str]) -> None:
        by_worth = sorted(worths, key=lambda pair: pair[1])
        self._worths = {phrase: worth for text, worth in by_worth if (phrase := phrase_of(text))}
        self._joined = {"".join(phrase): worth for phrase, worth in self._worths.items()}
        own = {word for phrase, worth in self._worths.items() if worth > HINT for word in phrase}
        self._never = {word for text in never for word in phrase_of(text)} - own
        self._stems = {_stem(phrase): worth for phrase, worth in self._worths.items() if worth > HINT}
        self._stems.pop((), None)
        self.worth = cache(self._worth)

    def _worth(self, text: str) -> float:
        """From 1 for one of the names, through 0 for none, to -1 for words that name another thing."""
        words = phrase_of(text)
        if whole := self._joined.get("".join(words)):
            return whole
        if not words or len(words) > _MOST_WORDS:
            return 0.0
        if not self._never.isdisjoint(words):
            return -1.0
        runs = (words[at:end] for at in range(len(words)) for end in range(at + 1, len(words) + 1))
        at_end = _WITHIN if " " in text else _HEAD
        within = (
            self._joined.get(run, 0)
            * (at_end if own[-1] == words[-1] else _WITHIN if len(words) < 3 else _PART)
            for own in runs
            if len(run := "".join(own)) > 2 or len(words) < 3 or not run.isascii()
        )
        parts = (worth for name, worth in self._worths.items() if len(name) == 2 and words == name[:1])
        return max([*within, _PART * HINT * max(parts, default=0.0), _KIN * self._stems.get(_stem(words), 0)])


def _stem(words: Phrase) -> Phrase:
    """The same for "director" and "directed by"."""
    return tuple(_ENDING.sub("", word) for word in words if word not in ("by", "on", "at", "in", "of", "the"))


def concept_of(names: Iterable[str]) -> Concept | None:
    """The usual field that the first of these names to name any does."""
    return next(filter(None, (_by_name().get("".join(phrase_of(name))) for name in names)), None)


def is_synonym(text: str, name: str) -> bool:
    """Whether both are names of one usual field, as `Marke` and `brand` are."""
    return (concept := concept_of([name])) is not None and concept_of([text]) is concept


@lru_cache(maxsize=8192)
def names_field(text: str, field: str) -> bool:
    """Whether a class or a caption shares a word with the field's name, or means the same."""
    wanted = {word[:5].removesuffix("s") for word in words_of(field) if len(word) > 2}
    return any(word[:5].removesuffix("s") in wanted for word in words_of(text)) or is_synonym(text, field)


def words_for(sort: str) -> tuple[str, ...]:
    """The words that may name any value of a sort."""
    return _listed(_data()["sorts"].get(sort, ""))


def usual_fields(kind: str) -> tuple[str, ...]:
    """The fields of the subject that a schema.org or Open Graph type declares; none for another type."""
    subjects = _data()["subjects"].values()
    return next((_listed(one["fields"]) for one in subjects if kind.lower() in _listed(one["types"])), ())


@cache
def _data() -> Mapping[str, Any]:
    return tomllib.loads((files(__package__) / "subjects.toml").read_text(encoding="utf-8"))


@cache
def _by_name() -> dict[str, Concept]:
    found: dict[str, Concept] = {}
    for entry in _data()["fields"].values():
        given: dict[str, Any] = {key: own is True or _listed(own) for key, own in entry.items()}
        concept = Concept(**given)
        for name in concept.words:
            found.setdefault("".join(phrase_of(name)), concept)
    return found


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
