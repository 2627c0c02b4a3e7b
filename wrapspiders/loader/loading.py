"""`WrapperLoader`.

ItemLoader spends most of its time in finding out that a field has no processor. Here such a field goes
straight through, and all others take ItemLoader's own way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial, wraps
from types import MethodType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast

import itemloaders
from itemadapter import ItemAdapter
from itemloaders.processors import Identity
from scrapy.loader import ItemLoader

from wrapspiders.loader.items import plan_for
from wrapspiders.loader.scopes import Scopes, page_selector
from wrapspiders.watching.records import records_of, wrapper_for
from wrapspiders.watching.visits import UnusableWrapper

if TYPE_CHECKING:
    from parsel import Selector

    from wrappers.examples import Record
    from wrapspiders.registry import Reference

_Method = TypeVar("_Method", bound=Callable[..., Any])

_UNPROCESSED = Identity()
_WAYS_IN = ("add_value", "get_value", "get_input_processor")
_WAYS_OUT = ("get_output_value", "get_output_processor")


def _selecting(method: _Method) -> _Method:
    """The loader's method of this name, with a note that the values to come are a selector's."""

    @wraps(method)
    def select(loader: WrapperLoader, *args: Any, **options: Any) -> Any:
        loader._is_selecting = True
        try:
            return getattr(super(WrapperLoader, loader), method.__name__)(*args, **options)
        finally:
            loader._is_selecting = False

    return cast(_Method, select)


class WrapperLoader(ItemLoader):
    """Set `wrapper` to a name, a path or a `Wrapper`, then call `records` or `items` on a response.

    With no output processor, a field that has one value gives that value, unless it was learned or
    added as a list.
    """

    wrapper: ClassVar[Reference]
    default_item_class: type = dict
    default_input_processor = _UNPROCESSED
    default_output_processor = _UNPROCESSED
    _inherits_input = _inherits_output = True

    def __init_subclass__(cls, **options: Any) -> None:
        """Methods may be gone round only if the subclass has left them as they are."""
        super().__init_subclass__(**options)
        cls._inherits_input, cls._inherits_output = (
            all(getattr(cls, name) is getattr(WrapperLoader, name) for name in methods)
            for methods in (_WAYS_IN, _WAYS_OUT)
        )

    def __init__(
        self,
        item: Any = None,
        selector: Selector | None = None,
        response: Any = None,
        parent: itemloaders.ItemLoader | None = None,
        **context: Any,
    ) -> None:
        self._selector: Selector | None = None
        self._find_selector: Callable[[], Selector] | None = None
        self._plan = plan_for(self.default_item_class if item is None else type(item))
        self._lists: set[str] = set()
        self._is_selecting = False
        if isinstance(parent, WrapperLoader):
            # Given the item, ItemLoader would add its values to the parent's a second time.
            self._plan, self._lists, item = parent._plan, parent._lists, {}
        elif item is not None:
            given = ItemAdapter(item)
            self._lists.update(name for name, value in given.items() if isinstance(value, list | tuple | set))
            item = dict(given) if self._plan.is_built_last else item
        elif self._plan.is_built_last:
            item = {}
        # Given the response, ItemLoader would parse it at once.
        super().__init__(item, None, None, parent, **context)
        self._selector = self.context["selector"] = selector
        self.context["response"] = response
        if parent:
            self.context["item"] = parent.item

    @classmethod
    def records(cls, response: Any, item: Any = None, **context: Any) -> Iterator[Self]:
        """A loader for each record of a page, filled with its values and with those of a copy of `item`."""
        if not hasattr(cls, "wrapper"):
            raise UnusableWrapper(f"{cls.__name__} needs a `wrapper` attribute: a name, a path or a Wrapper")
        wrapper = wrapper_for(response, cls.wrapper)
        plan_for(cls.default_item_class if item is None else type(item)).require(wrapper.field_names)
        records = records_of(response, cls.wrapper)
        scopes = Scopes(wrapper, response) if wrapper.is_list else None

        def loaders() -> Iterator[Self]:
            for number, record in enumerate(records):
                loader = cls(item=None if item is None else deepcopy(item), response=response, **context)
                if scopes:
                    loader._find_selector = partial(scopes.selector, number)
                loader._add_record(record)
                yield loader

        return loaders()

    @classmethod
    def items(cls, response: Any, item: Any = None, **context: Any) -> Iterator[Any]:
        """The loaded item of each record of a page."""
        return (loader.load_item() for loader in cls.records(response, item, **context))

    @property
    def selector(self) -> Selector | None:
        """The loader's own record. The page is parsed when this is first needed."""
        if self._selector is None:
            self._selector = self._find_selector() if self._find_selector else self._page_selector()
            self.context["selector"] = self._selector
        return self._selector

    @selector.setter
    def selector(self, selector: Selector | None) -> None:
        self._selector = selector

    @property
    def page(self) -> Self:
        """A nested loader for the same item, whose selectors see the whole page."""
        context = {key: value for key, value in self.context.items() if key not in ("item", "selector")}
        return type(self)(item=self.item, selector=self._page_selector(), parent=self, **context)

    def add_value(self, field_name: str | None, value: Any, *processors: Any, **options: Any) -> Self:
        self._note_lists(field_name, value, is_processed=bool(processors or options.get("re")))
        return super().add_value(field_name, value, *processors, **options)

    def replace_value(self, field_name: str | None, value: Any, *processors: Any, **options: Any) -> Self:
        self._note_lists(field_name, value, is_processed=bool(processors or options.get("re")))
        return super().replace_value(field_name, value, *processors, **options)

    add_xpath, replace_xpath = _selecting(ItemLoader.add_xpath), _selecting(ItemLoader.replace_xpath)
    add_css, replace_css = _selecting(ItemLoader.add_css), _selecting(ItemLoader.replace_css)
    add_jmes, replace_jmes = _selecting(ItemLoader.add_jmes), _selecting(ItemLoader.replace_jmes)

    def get_input_processor(self, field_name: str) -> Callable[..., Any]:
        field = self._plan[field_name]
        own = getattr(self, field.input_attribute, None)
        return _unbound(own or field.input_processor or self.default_input_processor)

    def get_output_processor(self, field_name: str) -> Callable[..., Any]:
        field = self._plan[field_name]
        own = getattr(self, field.output_attribute, None)
        return _unbound(own or field.output_processor or self.default_output_processor)

    def get_output_value(self, field_name: str) -> Any:
        if self.get_output_processor(field_name) is _UNPROCESSED:
            return self._unprocessed(field_name, self.get_collected_values(field_name))
        return super().get_output_value(field_name)

    def load_item(self) -> Any:
        plan, loaded = self._plan, {}
        is_direct = self.default_output_processor is _UNPROCESSED and self._inherits_output
        for name, values in tuple(self._values.items()):
            field = plan[name]
            if is_direct and not (field.output_processor or hasattr(self, field.output_attribute)):
                value = self._unprocessed(name, values)
            else:
                value = self.get_output_value(name)
            if value is not None:
                loaded[name] = value
        item = self.item
        if plan.is_built_last:
            return plan.build(item | loaded)
        plan.fill(item, loaded)
        return item

    def _add_record(self, record: Record) -> None:
        """A learned value takes the place of one that the partial item has."""
        plan, collected = self._plan, self._values
        has_default = self.default_input_processor is not _UNPROCESSED
        for name, value in record.items():
            field = plan[name]
            if is_list := type(value) is list:
                self._lists.add(name)
            if not self._inherits_input:
                collected.pop(name, None)
                self.add_value(name, value)
            elif has_default or field.input_processor or hasattr(self, field.input_attribute):
                super().replace_value(name, value)
            else:
                collected[name] = value if is_list else [value]

    def _unprocessed(self, name: str, values: list[Any]) -> Any:
        if len(values) > 1 or name in self._lists:
            return values
        return values[0] if values else None

    def _note_lists(self, field_name: str | None, value: Any, is_processed: bool) -> None:
        """A selector always gives a list, which says nothing about the field."""
        if not (self._is_selecting or is_processed):
            named = {field_name: value} if field_name else value or {}
            self._lists.update(name for name, given in named.items() if isinstance(given, list | tuple | set))
        self._is_selecting = False

    def _page_selector(self) -> Selector | None:
        response = self.context.get("response")
        return None if response is None else page_selector(response)


def _unbound(processor: Callable[..., Any]) -> Callable[..., Any]:
    return itemloaders.unbound_method(processor) if type(processor) is MethodType else processor
