"""The labels of all pages, as plain data, and the changes that apply to a field wherever it stands."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

from wrappers.errors import WrapperError
from wrappers.examples import Labels, Record
from wrappers.labelling import Shape
from wrappers.limits import NESTING

FieldPath: TypeAlias = tuple[str, ...]

PAGE_COLUMN = "page"
_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class Work:
    """All that the user has done. It is never changed in place, so that undo only has to remember it."""

    labels: Mapping[str, list[Record]] = field(default_factory=dict)  # by page; clicked values are `Located`
    is_list: bool = False
    proposed: Mapping[str, str | None] = field(
        default_factory=dict
    )  # a proposal's new name; None: it is gone

    @classmethod
    def from_examples(cls, examples: Mapping[str, Labels]) -> Self:
        labels = {
            page: [dict(record) for record in ([given] if isinstance(given, Mapping) else given)]
            for page, given in examples.items()
        }
        return cls(labels, any(not isinstance(given, Mapping) for given in examples.values()))

    def examples(self) -> dict[str, Labels]:
        return {page: records if self.is_list else records[0] for page, records in self.labels.items()}

    def shape(self) -> Shape:
        """The fields of a record."""
        shape = Shape()
        for page, records in self.labels.items():
            shape.absorb(records, page)
        return shape.item

    def with_page(self, page: str, records: list[Record]) -> Self:
        labels = {**self.labels, page: records}
        return replace(self, labels={name: own for name, own in labels.items() if own})

    def with_field(self, path: FieldPath, change: Callable[[Any], Record]) -> Self:
        """Put, in place of each label of a field, the fields that `change` makes of it."""
        changed = {page: _changed(records, path, change) for page, records in self.labels.items()}
        return replace(self, labels={page: records for page, records in changed.items() if records})

    def with_several(self, path: FieldPath, several: bool) -> Self:
        """Make a field a list, or a single value again."""

        def change(label: Any) -> Record:
            values = label if isinstance(label, list) else [label]
            return {path[-1]: None if label in (None, []) else values if several else values[0]}

        return self.with_field(path, change)

    def without_empty_fields(self) -> Self:
        """A field that is only ever absent teaches nothing, and the learner would refuse it."""
        work = self
        for path, shape in fields_of(self.shape()):
            if shape.is_empty:
                work = work.with_field(path, lambda _: {})
        return work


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
        return [item for item in (_changed(item, path, change) for item in node) if item]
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
