"""What the values of a column look like, learned from the seeds and from corroborated facts."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from wrappers.relations.tuples import identity
from wrappers.text.shapes import PLACEHOLDERS, features_of

# How much doubt a trait casts on a value when no known value has it. Any other symbol is _RARE_SYMBOL.
_DOUBTS = {
    "letters": 0.1,
    "no letters": 0.2,
    "digits": 0.55,
    "no digits": 0.15,
    "opens in lower case": 0.45,
    "opens with a capital": 0.9,
    "opens with a symbol": 0.5,
    "a word in lower case": 0.9,
    "a long word in lower case": 0.7,
    "two names": 0.45,
    "ends in lower case": 0.8,
    "a sentence": 0.6,
    "a fraction": 0.3,
    "one word": 0.9,
    "one character": 0.7,
    **dict.fromkeys(".'’-", 0.97),
    **dict.fromkeys(",&", 0.88),
    **dict.fromkeys(":!?/", 0.8),
}
GOOD_FIT = 0.7
_RARE_SYMBOL = 0.5
_OTHER_LENGTH = 0.6
_EXTRA_WORD = 0.92
_NOTE = re.compile(r"(?<=.)(?: ?(?:\([^()]*\)?|\[[^\[\]]*\]?|[*†‡]))+$")
_QUOTED = re.compile(r"[\"“‘'«](.+)[\"”’'»]")


class Shape:
    """Judges values. A list of valid values, if there is one, has the last word."""

    def __init__(self, name: str, seeds: Iterable[str], valid: Iterable[str] | None = None) -> None:
        seeds = list(seeds)
        self._given = set(map(identity, seeds))
        self._valid = None if valid is None else {*map(identity, valid), *self._given}
        self._never = PLACEHOLDERS | {identity(name)}
        self._traits = {trait for seed in seeds for trait in features_of(seed)}
        self._most_words = max(len(seed.split()) for seed in seeds)
        self._longest = max(map(len, seeds))
        # Codes have one length; that a few names have is chance.
        self._is_code = len(set(map(len, seeds))) == 1 and not any(seed.istitle() for seed in seeds)
        self._seen: Counter[str] = Counter()
        self.fit = lru_cache(maxsize=20_000)(self._fit)

    def clean(self, text: str) -> str:
        """Drop the quotes, notes and separators around a value, unless values have them."""
        text = text.strip(" ,;:|~–—")
        if not self._traits & {"(", "[", "*"}:
            text = _NOTE.sub("", text)
        if quoted := _QUOTED.fullmatch(text):
            text = quoted[1]
        return text.strip(" ,;:|~–—")

    def admits(self, key: str) -> bool:
        """Whether a value, given by its `identity`, is on the list, if there is a list."""
        return self._valid is None or key in self._valid

    def _fit(self, value: str) -> float:
        """From 1, for a value like the known ones, down to 0."""
        key = identity(value)
        if key in self._given:
            return 1
        if self._valid is not None:
            return key in self._valid
        if key in self._never or not any(map(str.isalnum, value)):
            return 0
        fit = math.prod(
            _DOUBTS.get(trait, _RARE_SYMBOL) for trait in sorted(features_of(value) - self._traits)
        )
        if self._is_code and len(value) != self._longest and f"length {len(value)}" not in self._seen:
            fit *= _OTHER_LENGTH
        if self._longest <= 4:
            fit *= min(1, (self._longest + 2) / len(value))
        return float(fit * _EXTRA_WORD ** max(0, value.count(" ") - 2 * self._most_words))

    def learn(self, value: str) -> bool:
        """Take in a value that independent sites agree on, and tell whether the shape has widened."""
        new = features_of(value) - self._traits
        if self._is_code and len(value) != self._longest:
            self._seen[f"length {len(value)}"] += 1
        self._seen.update(new)
        shared = {trait for trait in new if self._seen[trait] >= 3}
        self._traits |= shared
        if shared or self._is_code:
            self.fit.cache_clear()
        return bool(shared)
