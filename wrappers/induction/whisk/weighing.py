"""Fit the weights of a field's rules together, so that right values get the most and wrong ones too few."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import exp, sqrt
from typing import TypeAlias

Found: TypeAlias = tuple[int, str]  # the number of a sheet, and a folded value in it

_NO_VALUE = 3.0  # its score
NEEDED = 2.0  # to be extracted: somewhat less, as new values score lower than the taught ones
_ROUNDS = 30
_PACE, _MOMENTUM = 0.4, 0.7
_SPARSITY, _SHRINKAGE = 0.15, 0.15  # the L1 and L2 penalties
_STRICTNESS = 0.15  # towards wrong values in a text that has a right one


class Weighing:
    """A log-linear model: in a text, each right value competes with the wrong ones and with "no value"."""

    def __init__(
        self, votes: Mapping[Found, Sequence[int]], signs: Sequence[int], right: Collection[Found]
    ) -> None:
        """`votes` has the rules that find each value. A rule's weight keeps its sign, or is zero."""
        self._signs = signs
        alike = sorted(
            Counter((value[0], value in right, tuple(rules)) for value, rules in votes.items()).items()
        )
        self._rows = [(rules, count) for (_, _, rules), count in alike]
        self._columns: list[list[int]] = [[] for _ in signs]
        self._sheets: dict[
            int, list[int]
        ] = {}  # where the wrong rows start, the right rows start, and those end
        for row, ((sheet, is_right, rules), _) in enumerate(alike):
            edges = self._sheets.setdefault(sheet, [row, row, row])
            edges[1:] = [edges[1] if is_right else row + 1, row + 1]
            for rule in rules:
                self._columns[rule].append(row)

    def fit(self, weights: list[float]) -> list[float]:
        """Improve the weights in place, by gradient steps with momentum, each at its own pace."""
        squares, drifts = [1.0] * len(weights), [0.0] * len(weights)
        for _ in range(_ROUNDS):
            residual = self._residuals(weights).__getitem__
            for rule, (column, sign, weight) in enumerate(
                zip(self._columns, self._signs, weights, strict=True)
            ):
                slope = sum(map(residual, column)) + _SHRINKAGE * weight + _SPARSITY * sign
                if weight or slope * sign < 0:
                    squares[rule] += slope * slope
                    drifts[rule] = _MOMENTUM * drifts[rule] - _PACE * slope / sqrt(squares[rule])
                    weights[rule] = sign * max(0.0, sign * (weight + drifts[rule]))
        return weights

    def _residuals(self, weights: list[float]) -> list[float]:
        weight = weights.__getitem__
        odds = [count * exp(min(30.0, sum(map(weight, rules), -_NO_VALUE))) for rules, count in self._rows]
        residuals: list[float] = []
        for start, middle, end in self._sheets.values():
            rivals, rights = 1 + sum(odds[start:middle]), odds[middle:end]
            pulls = [-rivals / (rivals + right) / len(rights) for right in rights]
            push = ((_STRICTNESS if rights else 1) - sum(pulls)) / rivals
            residuals += [wrong * push for wrong in odds[start:middle]] + pulls
        return residuals
