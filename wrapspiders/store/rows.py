"""An item as the cells of a row, and what identifies that row."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from hashlib import sha256
from typing import Any, Self, TypeAlias

from scrapy.utils.serialize import ScrapyJSONEncoder

from wrapspiders.store.database import storable

Cell: TypeAlias = str | int | float | Decimal | None


class _Encoder(ScrapyJSONEncoder):
    def default(self, value: Any) -> Any:
        with suppress(TypeError):
            return super().default(value)
        return str(value)


_to_json = _Encoder(ensure_ascii=False).encode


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
            if isinstance(value, bool | list | tuple | dict)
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
    encoded = _to_json(value)
    # A date is written as a JSON string, which is to stand without its quotes.
    return storable(json.loads(encoded) if encoded.startswith('"') else encoded)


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
