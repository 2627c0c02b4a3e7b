"""How much a value, or the markup of a record, looks like the labelled ones."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import exp, log
from statistics import pstdev

from rapidfuzz.distance import Indel

_RUNS = re.compile(r"(\d+)|([^\W\d_]+(?: [^\W\d_]+)*)| ")
_TAG_NAME = re.compile(r"<(/?[A-Za-z][\w:-]*)")


@lru_cache(maxsize=16384)
def _outline(value: str) -> str:
    """The value with each number as 9, and each run of words as a or, with a capital, A."""
    return _RUNS.sub(
        lambda run: "9" if run[1] else ("A" if run[2][0].isupper() else "a") if run[2] else "", value[:120]
    )


class ValueModel:
    def __init__(self, values: Iterable[str]) -> None:
        distinct = sorted(set(filter(None, values)))
        self._outlines = sorted({_outline(value) for value in distinct})[:40]
        self._lengths = sorted({log(len(value) + 2) for value in distinct}) or [0.0]
        self._spread = 0.8 + pstdev(self._lengths)
        is_strict = len(self._outlines) == 1 and len(distinct) > 1 and "9" in self._outlines[0]
        self._strictness = 4.0 if is_strict else 2.0
        # A label or two say little of how much words vary; a number's form they do show.
        self._trust = (
            1.0
            if any("9" in outline[:3] for outline in self._outlines)
            else min(1.0, 0.1 + len(distinct) / 4)
        )
        self._known: dict[str, float] = {}

    def __call__(self, value: str) -> float:
        """From near 0 for a value unlike all the examples, to 1."""
        if value not in self._known:
            outline, length = _outline(value), log(len(value) + 2)
            unlike = min((Indel.normalized_distance(outline, known) for known in self._outlines), default=0)
            beyond = max(self._lengths[0] - length, length - self._lengths[-1], 0) / self._spread
            self._known[value] = max(
                0.02, exp(self._trust * (-self._strictness * unlike - beyond * beyond / 2))
            )
        return self._known[value]


def skeleton(text: str, start: int, end: int) -> tuple[str, ...]:
    """The names of the first tags of a stretch."""
    return tuple(_TAG_NAME.findall(text, start, min(end, start + 6000))[:60])


def markup_likeness(tags: Sequence[str], known: Iterable[Sequence[str]]) -> float:
    """From 0 to 1. What follows a record's own markup does not count against it."""
    tags = [name.lower() for name in tags]
    return max(
        (
            Indel.normalized_similarity(tags[: len(other) + 2], [name.lower() for name in other])
            if tags or other
            else 1.0
            for other in known
        ),
        default=0.0,
    )
