"""The types of fields in the labeller: giving them, and showing what they make of each text."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from wrappers import Wrapper
from wrappers.editing import set_types
from wrappers.errors import WrapperError
from wrappers.examples import Record
from wrappers.labelling import PARSED_TYPES, Path, field_nodes
from wrappers.pages import Page


def with_types(wrapper: Wrapper, types: Mapping[str, str], pages: Iterable[Page]) -> tuple[Wrapper, str]:
    """The wrapper with those of the types that fit, and why one does not, if so."""
    failure, known = "", field_nodes(wrapper.layouts)
    for name in filter(known.__contains__, types):
        try:
            wrapper = set_types(wrapper, {name: types[name]}, pages)
        except WrapperError as error:
            failure = str(error)
    return wrapper, failure


class TypedValues:
    """What a wrapper exports from one page, by the paths of the texts that it has `found`."""

    def __init__(self, wrapper: Wrapper, page: Page, found: list[Record]) -> None:
        self._wrapper, self._page, self._found = wrapper, page, found

    def shown(self, path: Path) -> str | None:
        """None for a text, and for a list whose items each show their own value."""
        if (kind := self._type(path)) == "text":
            return None
        is_item = isinstance(path[-1], int)
        value, text = (_at(one, path[:-1] if is_item else path) for one in (self._exported, self._found))
        if (isinstance(value, list) and len(value) == len(text or ())) != is_item:
            return None
        value = value[int(path[-1])] if is_item else value
        if value is None:
            return f"(no {kind})" if text else None
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    def is_spelled(self, path: Path, label: object) -> bool:
        """Whether a label that is no text of the page may be the field's value, as `true` or a date is."""
        kind = self._type(path)
        return str(label) == self.shown(path) if kind in PARSED_TYPES else kind != "text"

    @cached_property
    def _exported(self) -> list[Record]:
        return self._wrapper.extract(self._page)

    def _type(self, path: Path) -> str:
        return self._wrapper.type_of(".".join(step for step in path if isinstance(step, str)))


def _at(data: Any, path: Path) -> Any:
    try:
        for step in path:
            data = data[step]
    except LookupError:
        return None
    return data
