"""The words between entities as term vectors, and the search for wordings that are alike."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from wrappers.relations.outlines import TOKEN
from wrappers.text.lexicon import word_lists

_LEAST_SIMILARITY = 0.55
_RAREST_WEIGHT = 3
_SYMBOL_WEIGHT = 1.5
_EDGE_WEIGHT = 1.5
_COMMON_SHARE = 0.1
_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False, slots=True)
class Wording:
    """Wordings are alike only if they share a keyword and their `edges`.

    The edges, how each middle opens and closes, tell ", the head of" from "'s head,". A vague wording
    has only symbols and the commonest words. Its `frame` is its first and last token, an article aside.
    """

    middles: tuple[str, ...]
    edges: tuple[str, ...]
    keywords: tuple[str, ...]
    vector: dict[str, float]
    is_vague: bool
    frame: tuple[str, str]

    @classmethod
    def of(cls, middles: tuple[str, ...], share: Callable[[str], float]) -> "Wording":
        """`share` gives the share of pages that hold a word."""
        weights: dict[str, float] = {}
        edges: list[str] = []
        words: dict[str, float] = {}
        for place, middle in enumerate(middles):
            tokens = TOKEN.findall(middle.lower()) or [" "]
            for token in tokens:
                weights[f"{place} {token}"] = _SYMBOL_WEIGHT
                if token.isalnum():
                    words[token] = share(token)
                    weights[f"{place} {token}"] = min(math.log(1 + 1 / words[token]), _RAREST_WEIGHT)
            last = tokens[-2] if tokens[-1] == "the" and len(tokens) > 1 else tokens[-1]
            weights[f"{place} first {tokens[0]}"] = weights[f"{place} last {last}"] = _EDGE_WEIGHT
            edges += ["" if token.isalnum() else token for token in (tokens[0], tokens[-1])]
        telling = [word for word in words if not _says_little(word, words[word])]
        keywords = telling or sorted(words, key=words.__getitem__)[:1] or [middles[0].strip() or " "]
        length = math.hypot(*weights.values())
        vector = {term: weight / length for term, weight in weights.items()}
        return cls(middles, tuple(edges), tuple(keywords), vector, not telling, (tokens[0], last))

    def similarity(self, other: "Wording") -> float:
        return round(sum(weight * other.vector.get(term, 0) for term, weight in self.vector.items()), 3)


def _says_little(word: str, share: float) -> bool:
    return share > _COMMON_SHARE and (len(word) <= 3 or word in word_lists("grammar")["function"])


class WordingIndex(Generic[_Item]):
    def __init__(self) -> None:
        self._items: dict[tuple[tuple[str, ...], str], dict[_Item, Wording]] = defaultdict(dict)

    def add(self, wording: Wording, item: _Item) -> None:
        for keyword in wording.keywords:
            self._items[wording.edges, keyword][item] = wording

    def like(self, wording: Wording) -> dict[_Item, float]:
        """The items whose wording is close to this one, with the cosine between the two."""
        near: dict[_Item, Wording] = {}
        for keyword in wording.keywords:
            near.update(self._items.get((wording.edges, keyword), {}))
        cosines = ((item, wording.similarity(other)) for item, other in near.items())
        return {item: cosine for item, cosine in cosines if cosine >= _LEAST_SIMILARITY}
