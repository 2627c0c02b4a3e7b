"""The types that a crawl's wrappers give their fields, as its table needs them."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from wrapspiders.watching.middleware import middleware_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wrapspiders.store.rows import Cell

_READ_FROM_TEXT = ("number", "currency", "date")


def field_types(crawler: Crawler) -> dict[str, str]:
    """The name of each typed field's type. For a field of records, it is made of their fields' types."""
    types: dict[str, str] = {}
    for monitor in middleware_of(crawler).monitors:
        for name, kind in sorted(monitor.wrapper.types.items()):
            field, _, inner = name.partition(".")
            if name in monitor.wrapper.field_names:
                types[name] = kind.name
            else:
                types[field] = f"{types.get(field, '')}({inner}: {kind.name})"
    return types


def parse_stored(crawler: Crawler, field: str, text: str, seen: datetime) -> Cell:
    """The value of a text that was stored before its field had a type; None if the text does not tell."""
    values = {
        monitor.wrapper.parse(field, text, seen)
        for monitor in middleware_of(crawler).monitors
        # Only markup tells 19<sup>50</sup> from 1950.
        if (kind := monitor.wrapper.types.get(field)) and kind.name in _READ_FROM_TEXT and not kind.cents
    }
    is_list = text.startswith('["')
    return values.pop() if len(values) == 1 and not is_list else None
