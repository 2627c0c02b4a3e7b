"""What a loader needs to know about an item class, worked out once rather than for every value."""

import inspect
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from itemadapter import ItemAdapter
from itemadapter.adapter import AttrsAdapter, DataclassAdapter, PydanticAdapter

from wrapspiders.watching.visits import UnusableWrapper

_ATTRIBUTE_ADAPTERS = (DataclassAdapter, AttrsAdapter, PydanticAdapter)


class FieldPlan(NamedTuple):
    """The loader attributes that would hold a field's processors, and those that the item class declares."""

    input_attribute: str
    output_attribute: str
    input_processor: Callable[..., Any] | None
    output_processor: Callable[..., Any] | None


class ItemPlan(dict[str, FieldPlan]):
    """The plan of each field, made when it is first asked for."""

    def __init__(self, item_class: type) -> None:
        self._class = item_class
        self.names = ItemAdapter.get_field_names_from_class(item_class)
        self._has_attributes = any(adapter.is_item_class(item_class) for adapter in _ATTRIBUTE_ADAPTERS)
        self.is_built_last = not self._can_start_empty()

    def __missing__(self, name: str) -> FieldPlan:
        meta = ItemAdapter.get_field_meta_from_class(self._class, name)
        self[name] = FieldPlan(
            f"{name}_in", f"{name}_out", meta.get("input_processor"), meta.get("output_processor")
        )
        return self[name]

    def require(self, learned: Iterable[str]) -> None:
        if self.names is not None and (lacking := [name for name in learned if name not in self.names]):
            named = ", ".join(map(repr, lacking))
            raise UnusableWrapper(f"{self._class.__name__} has no field {named}, which the wrapper extracts")

    def fill(self, item: Any, values: dict[str, Any]) -> None:
        if self._has_attributes:
            for name, value in values.items():
                setattr(item, name, value)
        else:
            (item if type(item) is dict else ItemAdapter(item)).update(values)

    def build(self, values: dict[str, Any]) -> Any:
        """Make an item whose fields cannot be set later. A required field with no value gets None."""
        return self._class(**(self._required | values))

    @cached_property
    def _required(self) -> dict[str, None]:
        return {
            name: None
            for name, argument in inspect.signature(self._class).parameters.items()
            if argument.default is argument.empty and name in (self.names or ())
        }

    def _can_start_empty(self) -> bool:
        try:
            adapter = ItemAdapter(self._class())
            adapter.update(list(adapter.items()))
        except (TypeError, ValueError, AttributeError):  # required fields, or a frozen class
            return False
        return True


@lru_cache(maxsize=256)
def plan_for(item_class: type) -> ItemPlan:
    return ItemPlan(item_class)
