"""An example: a page, and the values that a user wants from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from wrappers.pages import Page, PageLike, as_page

Record: TypeAlias = dict[str, Any]
Labels: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]]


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
