"""Compare a wrapper's records with another spider's, whose values may be typed and cleaned."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from urllib.parse import urljoin

from wrappers.examples import Labels, Record
from wrappers.labelling import Spellings
from wrappers.markup import fold


@dataclass(frozen=True)
class Difference:
    page: str
    field: str
    old: Any
    new: Any


class Comparison:
    def __init__(self, fields: Sequence[str]) -> None:
        self.fields = fields
        self.same: Counter[str] = Counter()
        self.differences: list[Difference] = []

    def add(self, page: str, old: Labels, new: list[Record]) -> None:
        for before, after in self._pairs([old] if isinstance(old, Mapping) else list(old), new, page):
            for field in self.fields:
                if _agree(before.get(field), after.get(field), page):
                    self.same[field] += field in after
                else:
                    self.differences.append(Difference(page, field, before.get(field), after.get(field)))

    def _pairs(
        self, old: list[Mapping[str, Any]], new: list[Record], page: str
    ) -> list[tuple[Mapping[str, Any], Record]]:
        """Spiders export in any order, so each old record goes with the new one that is most like it."""
        holders: dict[tuple[str, str], list[int]] = {}
        for number, record in enumerate(new):
            for key in self._keys(record):
                holders.setdefault(key, []).append(number)
        free, pairs, unmatched = dict(enumerate(new)), [], []
        for before in old:
            rarest = min(filter(None, map(holders.get, self._keys(before))), key=len, default=[])
            if candidates := [number for number in rarest if number in free]:
                best = max(candidates, key=lambda number: self._likeness(before, free[number], page))
                pairs.append((before, free.pop(best)))
            else:
                unmatched.append(before)
        return pairs + list(zip_longest(unmatched, free.values(), fillvalue={}))

    def _keys(self, record: Mapping[str, Any]) -> list[tuple[str, str]]:
        return [
            (field, fold(json.dumps(_values(record.get(field)), ensure_ascii=False)))
            for field in self.fields
            if record.get(field)
        ]

    def _likeness(self, old: Mapping[str, Any], new: Record, page: str) -> int:
        return sum(_agree(old.get(field), new.get(field), page) for field in self.fields)


def _values(value: Any) -> list[Any]:
    """An ItemLoader without processors gives a list of one for a single value."""
    return [part for part in (value if isinstance(value, list) else [value]) if part not in (None, "")]


def _agree(old: Any, new: Any, page: str) -> bool:
    if isinstance(old, str) and isinstance(new, list) and all(isinstance(part, str) for part in new):
        return fold(old) == fold(",".join(new))  # as Scrapy writes a list in CSV
    before, after = _values(old), _values(new)
    return len(before) == len(after) and all(_same(*pair, page) for pair in zip(before, after, strict=True))


def _same(old: Any, new: Any, page: str) -> bool:
    if isinstance(old, dict) or isinstance(new, dict):
        are_records = isinstance(old, dict) and isinstance(new, dict)
        return are_records and all(_agree(old.get(field), value, page) for field, value in new.items())
    spellings = Spellings(lambda: [str(new)])
    if fold(str(old)) == fold(str(new)) or spellings.of(old):
        return True
    with suppress(ValueError):  # CSV has no types, so this may be a number
        return bool(spellings.of(float(str(old))))
    with suppress(ValueError):
        return urljoin(page, str(old)) == str(new)
    return False
