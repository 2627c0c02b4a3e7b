"""A response with the items that its callback gave, and a bounded sample of such pairs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from itemadapter import ItemAdapter, is_item

from wrappers import Wrapper
from wrappers.examples import Record
from wrappers.limits import NESTING
from wrappers.pages import Page
from wrappers.upkeep import Inspection, inspect_page

EVEN, KNOWN, OTHER = "even", "known", "other"

_SIZES: dict[Hashable, int] = {EVEN: 40, KNOWN: 8, OTHER: 8}
_STRATUM, _MOST_STRATA = 4, 100
_CHARACTERS = 5_000_000
_SCALARS = (str, int, float, Decimal, date)


@dataclass(eq=False)
class Pair:
    url: str
    rank: int  # a digest of the request, so each run samples much the same pages
    items: list[Record]  # snapshots
    error: str = ""  # what the callback raised
    is_expected: bool = False  # it ought to give items, whether or not it did
    page: Page | None = None  # only once it is sampled, and only if it is text
    gave_items: bool = False  # in the last good run
    passed: Mapping[str, Any] = field(default_factory=dict)  # what its request carried, see `passed_values`
    times: tuple[float, float] = (0, 0)  # at which the callback began and ended
    _inspection: tuple[Wrapper, Inspection] | None = None  # the last

    @property
    def counts(self) -> bool:
        """False for a page of another kind."""
        return bool(self.items or self.error or self.is_expected)

    @property
    def error_type(self) -> str:
        return self.error.partition(":")[0]

    def inspected(self, wrapper: Wrapper) -> Inspection:
        assert self.page
        if (last := self._inspection) is None or last[0] is not wrapper:
            last = self._inspection = wrapper, inspect_page(wrapper, self.page)
        return last[1]

    def blank(self, defaults: Mapping[str, str]) -> None:
        """Take the texts that the spider gives for want of a value as none."""
        for name, default in defaults.items():
            for item in self.items:
                if item.get(name) == default:
                    item[name] = None


def snapshot(item: Any, depth: int = 0) -> Record:
    """An item's values as pipelines cannot change them. A blank one is None."""
    fields = item if type(item) is dict else ItemAdapter(item)
    return {str(name): _plain(value, depth) for name, value in fields.items()}


def passed_values(carried: Mapping[str, Any]) -> dict[str, Any]:
    """The plain values in a request's `meta` and `cb_kwargs`; those of a half-made item as `item.title`."""
    values: dict[str, Any] = {}
    for key, value in carried.items():
        if isinstance(value, _SCALARS):
            values[key] = value
        elif isinstance(value, list):
            values[key] = [one for one in value if isinstance(one, _SCALARS)]
        elif is_item(value):
            values |= {f"{key}.{name}": one for name, one in snapshot(value, NESTING - 1).items()}
    return values


def _plain(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return None if not value or value.isspace() else value
    if value is None or isinstance(value, _SCALARS):
        return value
    if depth < NESTING and isinstance(value, list | tuple):
        return [part for part in (_plain(one, depth + 1) for one in value) if part is not None] or None
    if depth < NESTING and is_item(value):
        return snapshot(value, depth + 1) or None
    return f"<{type(value).__name__}>"


class Sample:
    """The pairs of lowest rank: of all that count, and of those with and without each field.

    So a field that is seldom there, or seldom missing, is in the sample too.
    """

    def __init__(self, fields: Iterable[str] = ()) -> None:
        self._fields = dict.fromkeys(fields)
        self._strata: dict[Hashable, list[Pair]] = {}
        self._share = 1.0  # of each stratum's size, for which there is room
        self._read = 0  # at least the characters of its pages

    @property
    def even(self) -> list[Pair]:
        return list(self._strata.get(EVEN, ()))

    @property
    def pairs(self) -> list[Pair]:
        """All of them, by rank."""
        by_rank = {pair.rank: pair for stratum in self._strata.values() for pair in stratum}
        return [by_rank[rank] for rank in sorted(by_rank)]

    def offer(self, pair: Pair, read: Callable[[], Page | None], is_known: bool) -> None:
        """`read` is called only for a pair that is kept."""
        entered = [name for name in self._strata_of(pair, is_known) if self._has_room(name, pair.rank)]
        if not entered:
            return
        pair.page = pair.page or read()
        for name in entered:
            others = [one for one in self._strata.get(name, ()) if one.rank != pair.rank]
            self._strata[name] = sorted([*others, pair], key=lambda one: one.rank)[: self._size(name)]
        self._read += len(pair.page.text) if pair.page else 0
        while self._read > _CHARACTERS and self._size(EVEN) > 4:
            self._read = sum(len(one.page.text) for one in self.pairs if one.page)
            if self._read <= _CHARACTERS:
                break
            self._share *= 0.9
            self._strata = {name: stratum[: self._size(name)] for name, stratum in self._strata.items()}

    def _strata_of(self, pair: Pair, is_known: bool) -> list[Hashable]:
        if not pair.counts:
            return [OTHER]
        names: list[Hashable] = [EVEN, KNOWN] if is_known else [EVEN]
        if pair.error or not pair.items:
            return [*names, (None, bool(pair.error))]
        if len(self._fields) < _MOST_STRATA:
            self._fields |= dict.fromkeys(list(pair.items[0])[:_MOST_STRATA])
        return names + [
            (name, all(item.get(name) is not None for item in pair.items)) for name in self._fields
        ]

    def _has_room(self, name: Hashable, rank: int) -> bool:
        stratum = self._strata.get(name, [])
        return len(stratum) < self._size(name) or (bool(stratum) and rank <= stratum[-1].rank)

    def _size(self, name: Hashable) -> int:
        return round(_SIZES.get(name, _STRATUM) * self._share)
