"""JSON names its own fields, so discovering its wrapper is only choosing the records and labelling them."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from wrappers.errors import LearningError
from wrappers.examples import Example, Labels, Record
from wrappers.induction.learn import induce
from wrappers.induction.types.setting import with_json_numbers
from wrappers.matching.discovery.schema import MOST_FIELDS
from wrappers.pages import Page
from wrappers.rules.wrapper import Wrapper
from wrappers.text.words import words_of

_LABELLED_PAGES, _LABELLED_RECORDS = 3, 8
_DEPTH = 4


def discover_keyed(pages: Sequence[Page]) -> Wrapper:
    examples = [Example(page, _labels(page)) for page in pages[:_LABELLED_PAGES]]
    if not any(example.labels for example in examples):
        raise LearningError("found no data in the JSON")
    return with_json_numbers(induce(examples, pages[_LABELLED_PAGES:]), pages)


def is_array(page: Page) -> bool:
    return isinstance(_labels(page), list)


def _labels(page: Page) -> Labels:
    """The items of the array that is most of the document, or else the document's own values."""
    try:
        data = json.loads(page.text.removeprefix("\ufeff"), parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        raise LearningError("a page begins as JSON does, but is not JSON") from None
    records = max(_arrays(data, _DEPTH), key=lambda array: len(str(array)), default=[])
    if len(str(records)) * 2 > len(str(data)):
        return list(filter(None, map(_record, records[:_LABELLED_RECORDS])))
    return _record(data)


def _arrays(data: Any, depth: int) -> Iterator[list[Any]]:
    if isinstance(data, list) and all(isinstance(item, dict) for item in data):
        yield data
    elif isinstance(data, dict) and depth:
        for child in data.values():
            yield from _arrays(child, depth - 1)


def _record(data: Any) -> Record:
    return dict(list(_values(data, ()))[:MOST_FIELDS])


def _values(data: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict) and len(keys) < _DEPTH:
        for key, child in data.items():
            yield from _values(
                child, (*keys, "_".join(words_of(key)) if key.isalpha() and key.isascii() else key)
            )
    elif keys and data and all(_is_text(item) for item in (data if isinstance(data, list) else [data])):
        yield "_".join(keys) or "value", data


def _is_text(value: object) -> bool:
    return isinstance(value, str) and any(map(str.isalnum, value))
