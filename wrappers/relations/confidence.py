"""The confidence formulas of Snowball (Agichtein and Gravano 2000)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Tally:
    """How many of a pattern's matches agree with what is known, contradict it, or do neither."""

    positive: float = 0
    negative: float = 0
    unknown: float = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.positive + other.positive, self.negative + other.negative, self.unknown + other.unknown
        )

    def confidence(self, alpha: float = 0, doubt: float = 0) -> float:
        """`alpha` is the weight of an unknown match; `doubt` is a count of negatives taken as given.

        >>> Tally(positive=2, negative=1, unknown=1).confidence(alpha=1)
        0.5
        """
        return self.positive and self.positive / (
            self.positive + self.negative + alpha * self.unknown + doubt
        )


def tuple_confidence(chances: Iterable[float]) -> float:
    """The chance that not all of some independent witnesses are wrong.

    Each chance is a pattern's confidence, times the similarity of the match if that is approximate.
    """
    return 1 - math.prod(1 - chance for chance in chances)
