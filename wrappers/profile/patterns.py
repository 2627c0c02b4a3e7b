"""A statistical description of a field's values.

After Lerman, Minton and Knoblock, "Wrapper Maintenance: A Machine Learning Approach" (2003), and Kushmerick,
"Wrapper Verification" (2000). Departure: in place of a search for significant token sequences, a value has a
few fixed traits, whose frequencies can be averaged as the site's content moves on.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from math import exp, expm1, log1p, sqrt
from statistics import fmean
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct
from rapidfuzz.distance import Indel

from wrappers.text.shapes import digit_share, shape_of, traits_of
from wrappers.text.words import LETTER, words_of

Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Amount: TypeAlias = Annotated[float, Meta(ge=0, le=1e9)]
Count: TypeAlias = Annotated[int, Meta(ge=0, le=10**9)]

MEMORY = 300  # observations; with more, a profile would stop following its site
_MOST_VALUES, _MOST_TRAITS, _MOST_WORDS = 200, 6, 40
_NEAR = 0.18  # the distance between shapes such as a telephone number with and without an extension
_RUNS = re.compile(rf"{LETTER}+|\d+|.")
_ORIGIN = re.compile(r"^https?://[^/\s]+(?=/.)")


def _without_origin(value: str) -> str:
    """A link is the same sort of value on a mirror or a staging host."""
    return _ORIGIN.sub("", value) if value.startswith("http") else value


class Patterns(Struct, frozen=True, omit_defaults=True):
    """`length` and `digits` are a mean and a deviation; the length is that of log(1 + characters)."""

    seen: Count = 0
    variety: Share = 0.0
    length: tuple[Annotated[float, Meta(ge=0, le=20)], Amount] = (0.0, 0.0)
    digits: tuple[Share, Share] = (0.0, 0.0)
    traits: dict[str, dict[str, Share]] = {}
    words: str = ""

    @classmethod
    def of(cls, values: Sequence[str]) -> Patterns:
        if not values:
            return cls()
        sample = list(map(_without_origin, values[:: len(values) // _MOST_VALUES + 1]))
        traits = list(map(traits_of, sample))
        words = Counter(word for value in sample for word in dict.fromkeys(words_of(value[:200])))
        return cls(
            len(sample),
            round(len(set(sample)) / len(sample), 2),
            _moments([log1p(len(value)) for value in sample]),
            _moments(list(map(digit_share, sample))),
            {name: _shares(found[name] for found in traits) for name in traits[0]},
            " ".join(word for word, _ in words.most_common(_MOST_WORDS)),
        )

    def towards(self, newer: Patterns) -> Patterns:
        if not (self.seen and newer.seen):
            return self if self.seen else newer
        weight = newer.seen / (self.seen + newer.seen)
        return Patterns(
            min(self.seen + newer.seen, MEMORY),
            mix(self.variety, newer.variety, weight),
            _mixed_moments(self.length, newer.length, weight),
            _mixed_moments(self.digits, newer.digits, weight),
            {
                name: _commonest(mixed_shares(self.traits.get(name, {}), shares, weight))
                for name, shares in newer.traits.items()
            },
            newer.words if newer.seen >= 20 else self.words,
        )

    def novelty(self, trait: str) -> float:
        """The chance that the next value has a trait that is not listed (after Witten and Bell)."""
        shares = self.traits.get(trait, {})
        listed = self.seen / (self.seen + len(shares) or 1)
        return max(1 - listed * sum(shares.values()), 0.01)

    def _length_deviation(self, value: str) -> float:
        """Few values understate the spread, and numbers grow."""
        digits = self.digits[0]
        spread = self.length[1] + 0.15 + 0.15 * digits + (0.8 - 0.4 * digits) / sqrt(self.seen or 1)
        return (log1p(len(value)) - self.length[0]) / spread

    @property
    def is_formatted(self) -> bool:
        """Whether the values are numbers, dates or codes of a few fixed shapes."""
        return self.digits[0] > 0.3 and self.novelty("shape") < 0.3

    def is_long(self, value: str) -> bool:
        return bool(self.seen) and self._length_deviation(value) > 1

    def is_odd(self, value: str) -> bool:
        """Whether the value is of another sort altogether, which new content seldom is."""
        if not self.seen:
            return False
        value = _without_origin(value)
        if abs(self._length_deviation(value)) > 4:
            return True
        shape = shape_of(value)
        shapes = self.traits.get("shape", {})
        if shape in shapes or any(Indel.normalized_distance(shape, usual) < _NEAR for usual in shapes):
            return False
        has_gained_price = "$" in shape and "$" not in "".join(shapes)
        has_other_signs = abs(digit_share(value) - self.digits[0]) > 0.45 + 3 * self.digits[1]
        return self.is_formatted or has_gained_price or has_other_signs

    def likeness(self, value: str) -> float:
        """From near 0, for a value unlike those seen, to 1 for one that is typical in every way."""
        value = _without_origin(value)
        product = exp(-min(self._length_deviation(value) ** 2, 25) / 2)
        for name, trait in traits_of(value).items():
            product *= 1 if trait in self.traits.get(name, ()) else self.novelty(name)
        return float(product**0.5)

    def __str__(self) -> str:
        return f"values of about {expm1(self.length[0]):.0f} characters"


def likeness_to(examples: Iterable[str]) -> Callable[[str], float]:
    """A function that says, from near 0 to 1, how near a value's shape and length are to a few examples'."""
    distinct = sorted(set(filter(None, examples)))
    shapes = set(map(_cased_shape, distinct))
    lengths = [log1p(len(value)) for value in distinct] or [0.0]
    shortest, longest, spread = min(lengths), max(lengths), 0.8 + _moments(lengths)[1]
    # A label or two say little of how much words vary; a number's form they do show.
    is_number = any("9" in shape[:3] for shape in shapes)
    trust = 1.0 if is_number else min(1.0, 0.1 + len(distinct) / 4)
    strictness = 4 if is_number and len(shapes) == 1 < len(distinct) else 2

    @cache
    def likeness(value: str) -> float:
        unlike = min((Indel.normalized_distance(_cased_shape(value), shape) for shape in shapes), default=0)
        beyond = max(shortest - log1p(len(value)), log1p(len(value)) - longest, 0) / spread
        return max(0.02, exp(-trust * (strictness * unlike + beyond * beyond / 2)))

    return likeness


def form_of(values: Iterable[str]) -> re.Pattern[str] | None:
    """An expression for the dates, amounts or codes that most values are. A bare number is no form."""
    cut = [_RUNS.findall(value) for value in values]
    keys = [
        tuple(r"\d" if run.isdigit() else LETTER if run.isalpha() else re.escape(run) for run in own)
        for own in cut
    ]
    [(usual, count)] = Counter(keys).most_common(1) or [((), 0)]
    if 2 * count <= len(cut) or len(usual) < 2 or r"\d" not in usual:
        return None
    columns = zip(*(map(len, own) for own, key in zip(cut, keys, strict=True) if key == usual), strict=True)
    runs = (f"{key}{{{min(own)},{max(own)}}}" for key, own in zip(usual, columns, strict=True))
    return re.compile(rf"(?<!\w){''.join(runs)}(?!\w)")


def _cased_shape(value: str) -> str:
    """A value's shape, with a capital if it begins with one: a name is unlike the rest of a sentence."""
    return shape_of(value).replace("a", "A", 1) if value[:1].isupper() else shape_of(value)


def mix(old: float, new: float, weight: float) -> float:
    return round(old + weight * (new - old), 3)


def mixed_shares(old: Mapping[str, float], new: Mapping[str, float], weight: float) -> dict[str, float]:
    shares = {key: mix(old.get(key, 0), new.get(key, 0), weight) for key in {**old, **new}}
    return {key: share for key, share in shares.items() if share > 0.004}


def _moments(numbers: Sequence[float]) -> tuple[float, float]:
    mean = fmean(numbers)
    return round(mean, 2), round(sqrt(fmean((number - mean) ** 2 for number in numbers)), 2)


def _mixed_moments(old: tuple[float, float], new: tuple[float, float], weight: float) -> tuple[float, float]:
    between = weight * (1 - weight) * (old[0] - new[0]) ** 2
    return mix(old[0], new[0], weight), round(sqrt(mix(old[1] ** 2, new[1] ** 2, weight) + between), 2)


def _shares(traits: Iterable[str]) -> dict[str, float]:
    counts = Counter(traits)
    total = counts.total()
    least = 2 if total > 8 else 1
    return _commonest({trait: round(count / total, 2) for trait, count in counts.items() if count >= least})


def _commonest(shares: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(shares.items(), key=lambda pair: -pair[1])[:_MOST_TRAITS])
