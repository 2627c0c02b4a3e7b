"""An example: a page, and the values that a user wants from it."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, TypeAlias

from wrappers.pages import Page, PageLike, as_page
from wrappers.types.model import TYPE_NAMES as TYPE_NAMES

Record: TypeAlias = dict[str, Any]
Labels: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]]
FieldLabels: TypeAlias = Mapping[str, Sequence[tuple[Any, Page]]]


class Assumed(str):
    """A value that a wrapper found and nobody has checked.

    It shows where its record is, so that the record does not count as unwanted. It teaches its field only
    if no real label does.
    """

    __slots__ = ()


class ImpliedType(str):
    """A type that labels only suggest by their spelling. It lapses if their pages spell them the same."""

    __slots__ = ()


class Listed(list[Any]):
    """The labels of a list, with whether it goes on past them. Of a plain list, the learner guesses that."""

    def __init__(self, items: Iterable[Any], goes_on: bool | None) -> None:
        super().__init__(items)
        self.goes_on = goes_on


def goes_on(labels: object) -> bool | None:
    return labels.goes_on if isinstance(labels, Listed) else None


class Example:
    """A page with its labels: one mapping for a detail page, a list of them for a list page.

    A label is a value, a list of values or a list of mappings. `None` and `[]` say that the field is
    absent here; a field that is left out says nothing.
    """

    __slots__ = ("labels", "page")

    def __init__(self, page: PageLike, labels: Labels) -> None:
        self.page: Page = as_page(page)
        self.labels = labels

    def __repr__(self) -> str:
        return f"Example({self.page!r}, {self.labels!r})"


@dataclass(frozen=True, order=True)
class LabelProblem:
    """A label that is not on its page, or that contradicts the others."""

    page: str
    field: str
    value: str
    reason: str

    def __str__(self) -> str:
        return f"{self.page}: {self.field}: {self.value!r} {self.reason}"


def labels_by_field(examples: Iterable[Example]) -> FieldLabels:
    """Each field's values with their pages, under a name such as `reviews.date`. Absences are left out."""
    found: dict[str, list[tuple[Any, Page]]] = {}

    def note(label: Any, path: tuple[str, ...], page: Page) -> None:
        own = found.setdefault(".".join(path), []) if path else []
        if isinstance(label, Mapping):
            for name, child in label.items():
                note(child, (*path, name), page)
        elif isinstance(label, list | tuple):
            for item in label:
                note(item, path, page)
        elif label is not None and str(label).strip():
            own.append((label, page))

    for example in examples:
        note(example.labels, (), example.page)
    return found


def relabelled(
    example: Example, change: Callable[[str, Any, Page], Any], without: Container[str] = ()
) -> Example:
    """The example with each value changed, `without` some fields. `change` takes name, value and page."""

    def changed(label: Any, path: tuple[str, ...]) -> Any:
        if isinstance(label, Mapping):
            return {
                name: changed(child, (*path, name))
                for name, child in label.items()
                if ".".join((*path, name)) not in without
            }
        if isinstance(label, list | tuple):
            items = copy(label) if isinstance(label, list) else []  # a subclass stays one
            items[:] = [changed(item, path) for item in label]
            return items
        return label if label is None else change(".".join(path), label, example.page)

    return Example(example.page, changed(example.labels, ()))
