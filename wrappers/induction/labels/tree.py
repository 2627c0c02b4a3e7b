"""Labels, located on their pages, and the catalog tree that their shape implies."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import islice, pairwise
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from wrappers.errors import LearningError, LimitError
from wrappers.examples import Assumed, LabelProblem, Listed, goes_on
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Occurrence
from wrappers.induction.labels.locating import Locator
from wrappers.limits import NESTING
from wrappers.pages import Page


@dataclass(eq=False)
class Label:
    value: str
    occurrences: list[Occurrence]
    is_shared: bool = False  # its field stands once for several records, so it does not show where one is
    is_assumed: bool = False

    def within(self, low: int, high: int) -> Iterator[Occurrence]:
        first = bisect_left(self.occurrences, low, key=lambda place: place.start)
        for index in range(first, len(self.occurrences)):
            place = self.occurrences[index]
            if place.start > high:
                return
            if place.end <= high:
                yield place

    def first_in(self, start: int, end: int) -> Occurrence | None:
        """The occurrence that a person sees first in a stretch, if nothing comes before it there."""
        return next((place for place in islice(self.within(start, end), 12) if place.earliest <= start), None)


# None is "absent here". A field that says nothing is left out of its dict.
Labelled: TypeAlias = "Label | dict[str, Labelled] | list[Labelled] | None"
L = TypeVar("L")


@dataclass(frozen=True)
class Case(Generic[L]):
    """A stretch of a labelled page, and what should be found in it."""

    document: Document
    low: int
    high: int
    label: L

    @property
    def stretch(self) -> Sample:
        return Sample(self.document.page, self.low, self.high)


class Sample(NamedTuple):
    """A stretch of a page that has no labels."""

    page: Page
    low: int
    high: int


@dataclass
class Shape:
    """A value, a record (with `fields`), or a list of either."""

    is_list: bool = False
    has_value: bool = False
    fields: dict[str, Shape] = field(default_factory=dict)

    def absorb(self, label: Any, place: str, depth: int = 0, in_list: bool = False) -> None:
        if depth > NESTING:
            raise LimitError(f"{place}: labels are nested more than {NESTING} deep")
        if isinstance(label, Mapping):
            for name, child in label.items():
                if not isinstance(name, str) or not name.strip():
                    raise LearningError(f"{place}: a field's name must be text, not {name!r}")
                self.fields.setdefault(name, Shape()).absorb(child, f"{place}: {name}", depth + 1)
        elif isinstance(label, list | tuple):
            if in_list:
                raise LearningError(f"{place}: a list holds values or records; give the inner list a name")
            self.is_list = True
            for item in label:
                self.absorb(item, place, depth, in_list=True)
        elif not isinstance(label, str | int | float | Decimal | date | None):
            raise LearningError(f"{place}: a label cannot be of type {type(label).__name__}")
        elif not _is_absent(label):
            self.has_value = True
        if self.has_value and self.fields:
            raise LearningError(f"{place}: labelled as a value in one place and as a record in another")

    @property
    def item(self) -> Shape:
        return Shape(False, self.has_value, self.fields)

    @property
    def is_empty(self) -> bool:
        return not self.has_value and all(child.is_empty for child in self.fields.values())


def locate(label: Any, shape: Shape, name: str, locator: Locator, problems: list[LabelProblem]) -> Labelled:
    """Find a label and all that it holds. What is not on the page keeps no occurrences, and is reported."""
    if shape.is_list:
        items = label if isinstance(label, list | tuple) else [label]
        located = (locate(item, shape.item, name, locator, problems) for item in items)
        kept = [item for item in located if any(leaves(item))]
        records = [item for item in kept if isinstance(item, dict)]
        for field_name in shape.fields:
            _mark_shared(records, field_name)
        return Listed(kept, goes_on(label))
    if _is_absent(label):
        return None
    if shape.fields:
        return {key: locate(child, shape.fields[key], key, locator, problems) for key, child in label.items()}
    occurrences = locator.occurrences(label)
    if not occurrences:
        problems.append(
            LabelProblem(locator.document.name, name, str(label), _why_missing(label, locator, problems))
        )
    return Label(str(label), occurrences, is_assumed=isinstance(label, Assumed))


def leaves(label: Labelled) -> Iterator[Label]:
    if isinstance(label, Label):
        yield label
    elif label:
        children: Sequence[Labelled] = list(label.values()) if isinstance(label, dict) else label
        for child in children:
            yield from leaves(child)


def _mark_shared(records: list[dict[str, Labelled]], field: str) -> None:
    own = [
        (label, record)
        for record in records
        if isinstance(label := record.get(field), Label) and label.occurrences
    ]
    uses = Counter(label.value for label, _ in own)
    is_scarce = any(len(label.occurrences) < uses[label.value] for label, _ in own)
    if is_scarce or any(
        a.value == b.value and _only_heads(a, record) for (a, record), (b, _) in pairwise(own)
    ):
        for label, _ in own:
            label.is_shared = True


def _only_heads(label: Label, record: dict[str, Labelled]) -> bool:
    """Whether a value of two records stands nowhere after the first of them, so not in the second."""
    others = [
        one for one in record.values() if isinstance(one, Label) and one.occurrences and one is not label
    ]
    return bool(others) and label.occurrences[-1].start < max(one.occurrences[0].start for one in others)


def _is_absent(label: object) -> bool:
    return label is None or (isinstance(label, str) and not label.strip())


def _why_missing(label: object, locator: Locator, earlier: list[LabelProblem]) -> str:
    reason = "is not on the page"
    if len(earlier) < 20 and (nearest := locator.nearest(label)):
        reason += f"; the nearest text is {nearest!r}"
    if locator.seems_rendered_by_script:
        reason += (
            "; the page seems to be rendered by JavaScript, so fetch it through a browser (scrapy-playwright)"
        )
    return reason
