"""What kinds of entity the seeds are in running text, and how well a mention agrees."""

from collections import Counter
from collections.abc import Sequence

from wrappers.relations.mentions import Mention
from wrappers.relations.tuples import Row

_UNKNOWN = "name"  # which may be of any kind


class SeedLabels:
    """An `order` gives the column of each entity of a mention."""

    def __init__(self, width: int) -> None:
        self._counts = [Counter[str]() for _ in range(width)]
        self._counted: set[tuple[Row, int, str]] = set()
        self._is_clear: dict[Row, bool] = {}

    @property
    def are_mostly_tied(self) -> bool:
        """Whether most seeds stand only within longer phrases, as nationalities do."""
        return 2 * sum(self._is_clear.values()) < len(self._is_clear)

    def add(self, seed: Row, mention: Mention, order: Sequence[int]) -> None:
        self._is_clear[seed] = mention.clear or self._is_clear.get(seed, False)
        for column, label in zip(order, mention.labels, strict=True):
            self._counts[column][label] += (seed, column, label) not in self._counted
            self._counted.add((seed, column, label))

    def are_typical(self, mention: Mention, order: Sequence[int]) -> bool:
        """Whether each of its labels says something, and is that of most seeds."""
        return all(
            label != _UNKNOWN and 2 * self._counts[column][label] > len(self._is_clear)
            for column, label in zip(order, mention.labels, strict=True)
        )

    def tell_apart(self, mention: Mention, order: Sequence[int]) -> bool:
        """Whether its labels differ from each other, and each is its column's commonest."""
        return len(set(mention.labels)) == len(order) and mention.labels == tuple(map(self._commonest, order))

    def _commonest(self, column: int) -> str:
        return next((label for label, _ in self._counts[column].most_common() if label != _UNKNOWN), "")

    def fit(self, mention: Mention, order: Sequence[int]) -> float:
        """From 1, for labels that are usual among the seeds, down towards 0."""
        fit = 1.0
        for column, label in zip(order, mention.labels, strict=True):
            counts = self._counts[column]
            most, unknown = max(counts.values(), default=0), counts[_UNKNOWN]
            share = (counts[label] + 0.2) / (counts.total() - unknown + 1)
            guessed = most / 10 if label == _UNKNOWN else unknown * share
            fit *= min(1, (2 * (counts[label] + guessed) + 0.5) / (most + 0.5))
        return fit
