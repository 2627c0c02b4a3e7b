"""What the labels teach: the wrapper, what it finds on each page, and where that is doubtful."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

from wrappers import Wrapper
from wrappers.errors import WrapperError
from wrappers.examples import Example, Record
from wrappers.labelling import Doubt, Group, Listing, Node, Path, Shape, induce, review
from wrappers.pages import Page
from wrapspiders.labeller.labels import Work


@dataclass(frozen=True)
class Lesson:
    shape: Shape
    is_list: bool
    wrapper: Wrapper | None = None
    failure: str = ""
    found: Mapping[str, list[Record]] = field(default_factory=dict)
    doubts: Mapping[str, list[Doubt]] = field(default_factory=dict)  # the page most worth labelling first


def learn_lesson(work: Work, pages: Mapping[str, Page]) -> Lesson:
    taught = work.without_empty_fields()
    if not taught.labels:
        return Lesson(work.shape(), work.is_list)
    # Labels lose their places here, so that the examples file teaches the same wrapper again.
    examples = [Example(pages[name], json.loads(json.dumps(own))) for name, own in taught.examples().items()]
    try:
        wrapper = induce(examples, [page for name, page in pages.items() if name not in taught.labels])
    except WrapperError as error:
        return Lesson(work.shape(), work.is_list, failure=str(error))
    return _reviewed(wrapper, work.shape(), taught, pages)


def preview(wrapper: Wrapper, pages: Mapping[str, Page]) -> Lesson:
    """The lesson of a wrapper that no label has taught."""
    fields = {name: _shape(node) for layout in wrapper.layouts for name, node in layout.record.fields}
    return _reviewed(wrapper, Shape(fields=fields), Work(), pages)


def _reviewed(wrapper: Wrapper, shape: Shape, work: Work, pages: Mapping[str, Page]) -> Lesson:
    found = {name: wrapper.locate(pages[name]) for name in work.labels}
    # A page with some labels may still have values that nobody has looked at.
    checked = [name for name, labels in work.labels.items() if _says_all(labels, len(found[name]), shape)]
    asked = [name for name in pages if name not in checked]
    reviews = review(wrapper, [pages[name] for name in asked], [pages[name] for name in checked])
    found |= {asked[one.number]: one.records for one in reviews}
    raised = {asked[one.number]: one.doubts for one in reviews}
    settled = {
        doubt.kind
        for name, labels in work.labels.items()
        for doubt in raised.get(name, ())
        if doubt.path and _says(labels, doubt.path)
    }
    doubts = {name: [doubt for doubt in own if doubt.kind not in settled] for name, own in raised.items()}
    return Lesson(
        shape, wrapper.is_list, wrapper, "", found, {name: own for name, own in doubts.items() if own}
    )


def _says_all(labels: list[Record], count: int, shape: Shape) -> bool:
    return len(labels) >= count and all(record.keys() >= shape.fields.keys() for record in labels)


def _says(labels: Any, path: Path) -> bool:
    try:
        reduce(getitem, path, labels)
    except LookupError:
        return False
    except TypeError:  # something on the way is labelled absent
        pass
    return True


def _shape(node: Node) -> Shape:
    if isinstance(node, Listing):
        item = _shape(node.item)
        return Shape(True, item.has_value, item.fields)
    if isinstance(node, Group):
        return Shape(fields={name: _shape(child) for name, child in node.fields})
    return Shape(has_value=True)
