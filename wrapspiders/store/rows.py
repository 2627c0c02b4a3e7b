"""An item as the cells of a row, and what identifies that row."""

import json
import math
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from hashlib import sha256
from typing import Any, Self, TypeAlias

from scrapy.utils.serialize import ScrapyJSONEncoder

from wrapspiders.store.database import storable

Cell: TypeAlias = str | int | float | Decimal | None


_ENCODER = ScrapyJSONEncoder()


@dataclass(frozen=True, slots=True)
class Row:
    """A row that is not `fresh`, such as one from a cache, may be added, but replaces nothing.

    `forms` says which cells stand for a "bool" or for "json".
    """

    key: str
    has_key: bool
    site: str | None
    page: str | None
    cells: Mapping[str, Cell]
    forms: Mapping[str, str]
    fresh: bool

    @classmethod
    def of(
        cls, fields: Mapping[Any, Any], key: Sequence[str], site: str | None, page: str | None, fresh: bool
    ) -> Self:
        """A key counts within one site. An item without it is known by its page and all its values."""
        cells = {str(field): cell for field, value in fields.items() if (cell := to_cell(value)) is not None}
        forms = {
            str(field): "bool" if isinstance(value, bool) else "json"
            for field, value in fields.items()
            if isinstance(value, bool | list | tuple | dict | Set)
        }
        values = [str({"page": page or "", **cells}.get(field, "")) for field in sorted(key)]
        if has_key := bool(values) and all(values):
            identity: list[object] = ["key", site, cells.get("wrapper"), values]
        else:
            identity = ["content", page, sorted((field, str(cell)) for field, cell in cells.items())]
        digest = sha256(json.dumps(identity, default=str).encode()).hexdigest()[:32]
        return cls(digest, has_key, site and storable(site), page and storable(page), cells, forms, fresh)


def to_cell(value: object) -> Cell:
    if isinstance(value, str):
        return storable(value)
    if value is None:
        return None
    if isinstance(value, int):
        return int(value) if abs(value) < 2**63 else str(value)
    if isinstance(value, float | Decimal):
        return value if math.isfinite(value) else None
    data = _json_data(value)  # of a date, a text
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def _json_data(value: object) -> Any:
    """The value as JSON data that both databases take, and that is the same in every run."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, dict):
        keys = (key if isinstance(key, str) else json.dumps(key) for key in map(_json_data, value))
        return dict(zip(keys, map(_json_data, value.values()), strict=True))
    if isinstance(value, list | tuple):
        return list(map(_json_data, value))
    if isinstance(value, Set):
        return sorted(map(_json_data, value), key=json.dumps)
    try:
        return _json_data(_ENCODER.default(value))
    except TypeError:
        return storable(str(value))


def to_value(cell: object, form: str | None = None) -> Any:
    """What a cell stands for, in the terms of JSON."""
    if form == "bool" and cell in (0, 1, "0", "1"):
        return cell in (1, "1")
    if form == "json" and isinstance(cell, str):
        with suppress(ValueError):
            return json.loads(cell)
    if isinstance(cell, Decimal):
        return int(cell) if cell.as_tuple().exponent == 0 else float(cell)
    return cell.hex() if isinstance(cell, bytes) else cell


def is_same(one: Cell, other: Cell) -> bool:
    """Whether two cells hold one value, though a column may have made a float or a text of it."""
    if one is None or other is None:
        return one is other
    if isinstance(one, str) or isinstance(other, str):
        return str(one) == str(other)
    return bool(to_value(one) == to_value(other))
