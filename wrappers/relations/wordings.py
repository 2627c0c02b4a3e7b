"""The words between entities as a weighted vector of terms, and the centre of some such vectors."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from wrappers.relations.outlines import TOKEN
from wrappers.text.formats import MONTH, format_of
from wrappers.text.stems import FUNCTION_WORDS, looks_like_verb, stem
from wrappers.text.words import has_digits

Vector: TypeAlias = dict[str, float]

NUMBER, NAME, YEAR = SORTS = "\x03\x04\x05"  # each stands for an entity in a context; no text holds them

# A telling word weighs by its rarity, within these bounds. Signs, entities and function words weigh little,
# but more as the first or the last word.
_WORD, _RAREST, _EDGE, _SLIGHT = 2, 3, 1, 0.6
_FADE = 0.3  # for each word between a term and the nearest value
_ALIKE = 0.5  # the cosine of wordings in one cluster
_SHARED = 0.3  # of a cluster's tuples, for a term to be in its centre
_DENIALS = frozenset({"not", "never", "nor", "cannot"})
_LINK = re.compile(r"(?:, )?(?:of|at|in|for|with|from)|' s")
_PLAIN_SIGNS = str.maketrans("–—’", "--'")
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_UNSAID = re.compile(
    rf"\([^()]*\)|\[[^\[\]]*\]|\b(?i:an?|the|circa|about|around|early|mid|late)\b|\bca?\.|(?<=[-–—])-"
    rf"|(?:{_DAY} (?:of )?)?\b(?=[A-Z]){MONTH}\.?(?: {_DAY})?(?: ?,)?"
)


@dataclass(frozen=True, eq=False, slots=True)
class Wording:
    """A vector of length 1, with its telling words by their terms.

    Two wordings are compared only if they have the same `places`, which tell values of one sort apart. A
    number is the first or the second of its sort. Between names, how the words open and close tells
    ", the head of" from "'s head,", and "bought" from "was bought by". A denial is like no statement. A
    `link` is all that stands between two names, if that is a preposition or a possessive.
    """

    places: tuple[object, ...]
    vector: Vector
    keywords: dict[str, str]
    link: str = ""

    @classmethod
    def of(cls, middles: Sequence[Sequence[str]], sorts: str, share: Callable[[str], float]) -> "Wording":
        """`sorts` are those of the values. `share` gives the share of pages that hold a word."""
        weights: Vector = {}
        keywords = {}
        for number, middle in enumerate(middles):
            stems = [stem(word) or word for word in middle] or [""]
            weights[f"{number}^{stems[0]}"] = weights[f"{number}${stems[-1]}"] = _EDGE
            for at, word in enumerate(middle):
                is_rival = word == sorts[number + 1] == NAME
                term, weight = f"{number} {stems[at]}", _WORD if is_rival else _SLIGHT
                if _is_telling(word):
                    keywords[term], weight = word, min(max(-math.log(share(word)), _WORD), _RAREST)
                weights[term] = weight / (1 + _FADE * min(at, len(middle) - 1 - at))
        passed = sum(middle.count(sort) for middle in middles for sort in set(sorts) - {NAME})
        ends = (_ends(words) for at, words in enumerate(middles) if words and sorts[at : at + 2] == NAME * 2)
        denies = any(not _DENIALS.isdisjoint(middle) for middle in middles)
        places = passed, sorts.replace(YEAR, NUMBER), denies, *ends
        link = _LINK.fullmatch(" ".join(middles[0])) if sorts == NAME * 2 else None
        return cls(places, _unit(weights), keywords, link[0] if link else "")

    @property
    def passes_name(self) -> bool:
        return f"0 {stem(NAME) or NAME}" in self.vector

    @property
    def handles(self) -> list[str]:
        """The terms to look it up by: its keywords or, lacking any, its heaviest term."""
        return list(self.keywords) or [max(self.vector, key=self.vector.__getitem__)]

    @property
    def is_vague(self) -> bool:
        """Whether it is only one or two signs or function words."""
        return not self.keywords and len(self.vector) <= 4

    @property
    def main_word(self) -> tuple[object, ...] | None:
        """The telling word that outweighs the others together, the numbers passed over, and any denial."""
        most = 0.7 * sum(self.vector[term] for term in self.keywords)
        return next(
            ((term, self.places[0], self.places[2]) for term in self.keywords if self.vector[term] > most),
            None,
        )

    def cosine(self, other: "Wording") -> float:
        return sum(weight * other.vector.get(term, 0) for term, weight in self.vector.items())


@lru_cache(maxsize=50_000)
def sort_of(value: str) -> str:
    """A date or a price counts as a number."""
    if len(value) == 4 and value.isdecimal():
        return YEAR
    return NUMBER if has_digits(value) and format_of(value) else NAME


def context_words(text: str) -> tuple[str, ...]:
    """The words and signs of a stretch, without articles, hedges, asides in brackets, days and months."""
    words = TOKEN.findall(_UNSAID.sub(" ", text).lower().translate(_PLAIN_SIGNS).replace("n't", " not"))
    return tuple(words or TOKEN.findall(text.lower())[:1])


def neighbours(wordings: Collection[Wording]) -> dict[Wording, list[Wording]]:
    """For each wording, those that are like it, itself included."""
    index = defaultdict(list)
    for wording in wordings:
        for term in wording.keywords or wording.vector:
            index[wording.places, term].append(wording)
    near = {}
    for one in wordings:
        others = dict.fromkeys(other for term in one.handles for other in index[one.places, term])
        near[one] = [other for other in others if one.cosine(other) >= _ALIKE]
    return near


def centre_of(members: Sequence[Collection[Wording]]) -> Wording:
    """The mean of some tuples' wordings. A term that few of the tuples have is chance, and is left out."""
    sums, counts = Counter[str](), Counter[str]()
    keywords: dict[str, str] = {}
    for wordings in members:
        counts.update({term for wording in wordings for term in wording.vector})
        for wording in wordings:
            sums.update({term: weight / len(wordings) for term, weight in wording.vector.items()})
            keywords |= wording.keywords
    least = min(len(members), max(2, _SHARED * len(members)))
    kept = {term: total for term, total in sums.items() if counts[term] >= least}
    return Wording(wording.places, _unit(kept), {term: keywords[term] for term in kept if term in keywords})


def _unit(weights: Mapping[str, float]) -> Vector:
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def _is_telling(word: str) -> bool:
    return word.isalpha() and word not in FUNCTION_WORDS and (len(word) > 1 or not word.isascii())


def is_noun(word: str) -> bool:
    return _is_telling(word) and not looks_like_verb(word)


def _ends(middle: Sequence[str]) -> object:
    first, last = ("" if word.isalnum() or word in SORTS else word for word in (middle[0], middle[-1]))
    return first, last or (middle[-1] == "by", middle[-1] in FUNCTION_WORDS)
