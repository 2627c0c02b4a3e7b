"""Choose a few options that are cheap and unlike each other."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from typing import TypeVar

T = TypeVar("T")


def diversified(
    options: Sequence[T],
    cost: Callable[[T], float],
    traits: Callable[[T], Sequence[Hashable]],
    surcharge: Callable[[T], float] = lambda _: 0.0,
    repetition: float = 0.2,
) -> Iterator[T]:
    """Cheapest first, where an option pays for each earlier one that shares a trait with it.

    `surcharge` is a further cost that takes time to find out, so it is asked only of the front runners.
    """
    used = Counter[Hashable]()
    bases = [cost(option) for option in options]
    known: dict[int, list[Hashable]] = {}
    queue = [(base, index) for index, base in enumerate(bases)]
    heapify(queue)
    charged = set()
    while queue:
        _, index = heappop(queue)
        if index not in known:
            known[index] = list(enumerate(traits(options[index])))
        total = bases[index] + repetition * sum(used[trait] for trait in known[index])
        if index not in charged and (not queue or total <= queue[0][0]):
            charged.add(index)
            extra = surcharge(options[index])
            bases[index], total = bases[index] + extra, total + extra
        if queue and total > queue[0][0]:
            heappush(queue, (total, index))
        else:
            used.update(known[index])
            yield options[index]
