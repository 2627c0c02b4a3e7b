"""All that the user has said and had, as plain data, and the changes that apply to a field everywhere."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

from wrappers import Wrapper
from wrappers.errors import WrapperError
from wrappers.examples import Assumed, Labels, Listed, Record, goes_on
from wrappers.labelling import Group, Listing, Node, Shape
from wrappers.limits import NESTING

FieldPath: TypeAlias = tuple[str, ...]
# An item that the user has removed: how deep its list is nested, and where a value of it starts.
Refusal: TypeAlias = tuple[int, int]

PAGE_COLUMN = "page"
_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class Work:
    """It is never changed in place, so that undo only has to remember it."""

    labels: Mapping[str, list[Record]] = field(default_factory=dict)  # by page; clicked values are `Located`
    is_list: bool = False
    proposed: Mapping[str, str | None] = field(default_factory=dict)  # a proposal's new name; None: gone
    kept: Wrapper | None = None  # that was opened, or taken from the proposals
    touched: Sequence[str] = ()  # only these may change: the fields labelled since, and "" for the records
    refused: Mapping[str, Sequence[Refusal]] = field(default_factory=dict)
    unopened: Sequence[str] = ()  # the pages that had labels, and could not be had
    types: Mapping[str, str] = field(default_factory=dict)  # that the user has chosen, by names with dots
    sought: Mapping[str, str] = field(default_factory=dict)  # the fields that `adapt` missed, and why

    @classmethod
    def from_examples(cls, examples: Mapping[str, Labels], kept: Wrapper | None = None) -> Self:
        labels = {
            page: [dict(given)] if isinstance(given, Mapping) else Listed(map(dict, given), goes_on(given))
            for page, given in examples.items()
        }
        if kept or len(labels) > 1:  # one page's values alone may well be only the first few
            labels = {page: Listed(map(ended, own), goes_on(own)) for page, own in labels.items()}
        has_lists = any(not isinstance(given, Mapping) for given in examples.values())
        return cls(labels, has_lists or bool(kept and kept.is_list), kept=kept)

    @property
    def rules(self) -> Wrapper | None:
        """The kept wrapper, unless the user has chosen the other kind of page."""
        return self.kept if self.kept and self.kept.is_list == self.is_list else None

    def examples(self) -> dict[str, Labels]:
        return {page: records if self.is_list else records[0] for page, records in self.labels.items()}

    def labelled_shape(self) -> Shape:
        shape = Shape()
        for page, records in self.labels.items():
            shape.absorb(records, page)
        return shape.item

    def shape(self) -> Shape:
        """The fields of a record: the kept ones, and the labelled."""
        return _joined(shape_of(self.rules), self.labelled_shape()) if self.rules else self.labelled_shape()

    def touching(self, *names: str) -> Self:
        return replace(self, touched=tuple(dict.fromkeys([*self.touched, *names])))

    def with_page(self, page: str, records: list[Record]) -> Self:
        """A list that is empty and ends there says that the page has no record."""
        labels = {**self.labels, page: records}
        return replace(
            self, labels={name: own for name, own in labels.items() if own or goes_on(own) is False}
        )

    def with_field(self, path: FieldPath, change: Callable[[Any], Record]) -> Self:
        """Put, in place of each label of a field, the fields that `change` makes of it."""
        changed = {page: _changed(records, path, change) for page, records in self.labels.items()}
        return replace(
            self, labels={page: own for page, own in changed.items() if own or not self.labels[page]}
        )

    def with_types_moved(self, path: FieldPath, name: str | None) -> Self:
        """The chosen types of a field and of those in it, under its new name; without one, gone."""
        types = {}
        for dotted, kind in self.types.items():
            own = tuple(dotted.split("."))
            if own[: len(path)] != path:
                types[dotted] = kind
            elif name:
                types[".".join([*path[:-1], name, *own[len(path) :]])] = kind
        return replace(self, types=types)

    def with_several(self, path: FieldPath, several: bool) -> Self:
        """Make a field a list, or a single value again."""

        def change(label: Any) -> Record:
            values = label if isinstance(label, list) else Listed([label], goes_on=True)
            return {path[-1]: None if label in (None, []) else values if several else values[0]}

        return self.with_field(path, change).touching(path[0])


def ended(label: Any) -> Any:
    """The label, with each list in it that is all checked and says nothing of its end taken to end there."""
    if isinstance(label, dict):
        return {name: ended(child) for name, child in label.items()}
    if not isinstance(label, list):
        return label
    is_whole = goes_on(label) is None and not _has_assumed(label)
    return Listed(map(ended, label), False if is_whole else goes_on(label))


def _has_assumed(label: Any) -> bool:
    inner = label.values() if isinstance(label, dict) else label if isinstance(label, list) else ()
    return isinstance(label, Assumed) or any(map(_has_assumed, inner))


def shape_of(wrapper: Wrapper) -> Shape:
    return Shape(
        fields={name: _shape(node) for layout in wrapper.layouts for name, node in layout.record.fields}
    )


def _shape(node: Node) -> Shape:
    if isinstance(node, Listing):
        return replace(_shape(node.item), is_list=True)
    if isinstance(node, Group):
        return Shape(fields={name: _shape(child) for name, child in node.fields})
    return Shape(has_value=True)


def _joined(kept: Shape, labelled: Shape) -> Shape:
    if not (kept.fields and labelled.fields):
        return kept if labelled.is_empty else labelled
    own = {name: _joined(kept.fields.get(name, one), one) for name, one in labelled.fields.items()}
    return replace(labelled, fields=kept.fields | own)


def fields_of(shape: Shape, above: FieldPath = ()) -> Iterator[tuple[FieldPath, Shape]]:
    for name, child in shape.fields.items():
        yield (*above, name), child
        yield from fields_of(child, (*above, name))


def check_name(path: FieldPath) -> None:
    if not path or not all(name.strip() and name.isprintable() for name in path):
        raise WrapperError("Give the field a name, such as price.")
    if len(path) >= NESTING or max(map(len, path)) > _NAME_CHARACTERS:
        raise WrapperError(f"A name may have {NESTING - 1} parts of {_NAME_CHARACTERS} characters.")
    if path[0].lower() == PAGE_COLUMN:
        raise WrapperError("Choose another name: “page” is where the examples file names each page.")


def _changed(node: Any, path: FieldPath, change: Callable[[Any], Record]) -> Any:
    if isinstance(node, list):
        return Listed(filter(None, (_changed(item, path, change) for item in node)), goes_on(node))
    if not isinstance(node, dict):
        return node
    record = {}
    for name, label in node.items():
        if name != path[0]:
            record[name] = label
        elif len(path) == 1:
            record.update(change(label))
        elif (inner := _changed(label, path[1:], change)) or not label:
            record[name] = inner
    return record
