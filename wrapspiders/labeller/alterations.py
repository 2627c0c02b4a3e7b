"""What saving a wrapper would alter on the open pages, told before it is saved."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from wrappers import Wrapper
from wrappers.examples import Record
from wrappers.pages import Page
from wrapspiders.labeller.cells import values_in
from wrapspiders.labeller.labels import shape_of

_QUOTED = 60


def alterations(old: Wrapper, new: Wrapper, pages: Mapping[str, Page]) -> Iterator[str]:
    """A sentence for each field that is gone or has other values, and for another number of records."""
    before, after = ([wrapper.extract(page) for page in pages.values()] for wrapper in (old, new))
    counts = [sum(map(len, found)) for found in (before, after)]
    if counts[0] != counts[1]:
        yield f"The open pages give {counts[1]:,} records, where they gave {counts[0]:,}."
    for name in old.field_names:
        if name not in new.field_names:
            yield f"There is no field “{name}” any more."
            continue
        if (is_list := shape_of(new).fields[name].is_list) != shape_of(old).fields[name].is_list:
            yield f"“{name}” becomes {'a list' if is_list else 'a single value'}."
        columns = [
            (_column(one, name), _column(other, name)) for one, other in zip(before, after, strict=True)
        ]
        changes = [(was - now, now - was) for was, now in columns if was != now]
        if changes:
            count = sum(max(lost.total(), gained.total()) for lost, gained in changes)
            was, now = (f"“{str(next(iter(side)))[:_QUOTED]}”" if side else "nothing" for side in changes[0])
            yield f"“{name}” changes in {count:,} {'place' if count == 1 else 'places'}: {was} becomes {now}."


def _column(records: list[Record], name: str) -> Counter[Any]:
    return Counter(value for _, value in values_in([record.get(name) for record in records]))
