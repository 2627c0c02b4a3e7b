"""The session as JSON, for the browser to draw."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from wrappers.editing import TYPE_NAMES
from wrappers.labelling import another_record
from wrapspiders.labeller.cells import (
    Cell,
    Items,
    Node,
    Path,
    Row,
    cells_in,
    children,
    is_doubtful,
    is_said,
    nodes_in,
    said_values,
    values_in,
)
from wrapspiders.labeller.labels import fields_of
from wrapspiders.labeller.lesson import Lesson
from wrapspiders.labeller.session import Session

_RECORDS_OF_THIS_PAGE = 300
_RECORDS_OF_OTHER_PAGES = 2
_DOUBTFUL_RECORDS = 3
_PAGES_IN_TABLE = 60
_VALUE_CHARACTERS = 2_000
_HINT_CHARACTERS = 60
_ATTRIBUTE = re.compile(r"""<[^<>]*\s([\w:-]+)\s*=\s*["']?\s*$""")


def describe(session: Session, page: str) -> dict[str, Any]:
    """Pages go by their numbers, and a value by its path: the indexes and names that lead to it."""
    lesson = session.lesson
    work = lesson.work
    numbers = {name: number for number, name in enumerate(session.pages)}
    newest = [*work.labels][-1:]
    listed = islice(dict.fromkeys([*newest, *lesson.doubts, *work.labels, *session.pages]), _PAGES_IN_TABLE)
    roots = {name: lesson.sheet(name).root for name in (*listed, *work.labels, page)}
    # A label that the wrapper goes against comes first: no further label will help until that is mended.
    disputed = [name for name, root in roots.items() if any(node.is_disputed for node in nodes_in(root))]
    order = dict.fromkeys([*disputed, *lesson.doubts, *roots])
    doubts = {name: why for name in order if name in roots and (why := _doubt(roots[name]))}
    next_page = next((name for name in doubts if name != page), None)
    return {
        "revision": session.revision,
        "page": numbers[page],
        "pages": [
            {
                "name": name,
                "isLabelled": name in roots and is_said(roots[name]),
                "doubt": doubts.get(name, ""),
            }
            for name in numbers
        ],
        "records": _rows(roots[page], _numbers_to_show(roots[page], _RECORDS_OF_THIS_PAGE)),
        "count": len(lesson.found.get(page, ())),
        "isDisputed": page in disputed,
        "isStale": any(cell.offer is not None for cell in cells_in(roots[page])),
        "table": [
            {
                "page": numbers[name],
                "count": len(lesson.found.get(name, ())),
                "records": _rows(root, _numbers_to_show(root, _RECORDS_OF_OTHER_PAGES)),
            }
            for name, root in sorted(roots.items(), key=lambda entry: entry[0] not in (*newest, *doubts))
        ],
        "next": None if next_page is None else numbers[next_page],
        "isList": work.is_list,
        "anotherRecord": _another_record(lesson, page),
        "isPreview": session.is_preview,
        "fields": _fields(lesson, session.is_preview),
        "sought": [{"name": name, "why": why} for name, why in session.work.sought.items()],
        "types": TYPE_NAMES,
        "proposals": _proposals(session, page),
        "rules": str(lesson.wrapper or ""),
        "failure": lesson.failure or session.draft_failure,
        "canUndo": bool(session.past),
        "canRedo": bool(session.future),
        "isSaved": session.saved is work,
    }


def _another_record(lesson: Lesson, page: str) -> str:
    """One record a page is the default, so it is no word of the user's that the page is not a list."""
    records = [] if lesson.work.is_list else lesson.found.get(page, [])
    return another_record(lesson.pages[page], records[0])[:_HINT_CHARACTERS] if records else ""


def _fields(lesson: Lesson, is_preview: bool) -> list[dict[str, Any]]:
    counts = Counter(path for path, _ in said_values(list(lesson.work.labels.values())))
    attributes = _attributes(lesson)
    return [
        {
            "path": path,
            "several": shape.is_list,
            "isGroup": bool(shape.fields),
            "labels": counts[path],
            "attribute": attributes.get(path, ""),
            "type": lesson.wrapper.type_of(".".join(path)) if lesson.wrapper else "text",
            "hint": "" if is_preview else lesson.type_hints.get(".".join(path), ""),
        }
        for path, shape in fields_of(lesson.work.shape())
    ]


def _attributes(lesson: Lesson) -> dict[tuple[str, ...], str]:
    """For each field, the attribute that its first value stands in, or "" for text."""
    attributes: dict[tuple[str, ...], str] = {}
    for page, records in lesson.found.items():
        for path, value in values_in(records[:_RECORDS_OF_THIS_PAGE]):
            if path not in attributes:
                found = _ATTRIBUTE.search(lesson.pages[page].text, max(value.start - 500, 0), value.start)
                attributes[path] = found[1].lower() if found else ""
    return attributes


def _doubt(root: Items) -> str:
    """The first doubt of a page, in words. One about a label goes before the others."""
    doubts = list(_doubts(root, ""))
    return max(doubts, key=lambda doubt: doubt[0])[1] if doubts else ""


def _doubts(node: Node, field: str) -> Iterator[tuple[bool, str]]:
    if node.doubt:
        subject = f"“{field}” " if field else "a record " if isinstance(node, Row) else ""
        yield node.is_disputed or (isinstance(node, Cell) and node.is_said), subject + node.doubt
    inner = node.fields.items() if isinstance(node, Row) else ((field, child) for child in children(node))
    for name, child in inner:
        yield from _doubts(child, name)


def _numbers_to_show(root: Items, first: int) -> list[int]:
    """The first records, a few doubtful ones, and the last, where a list is likeliest to run on."""
    doubtful = (number for number, item in enumerate(root.items) if is_doubtful(item))
    last = [len(root.items) - 1] if root.items and (root.doubt or first == _RECORDS_OF_THIS_PAGE) else []
    return sorted({*range(min(first, len(root.items))), *islice(doubtful, _DOUBTFUL_RECORDS), *last})


def _rows(root: Items, numbers: list[int]) -> list[dict[str, Any]]:
    return [_node(root.items[number], (number,)) for number in numbers]


def _node(node: Node, path: Path) -> dict[str, Any]:
    """A value is always what the wrapper gives. A label that differs is told in the doubt."""
    described: dict[str, Any] = {
        "path": path,
        "isLabelled": is_said(node),
        "isGiven": node.is_given,
        "doubt": node.doubt,
    }
    described["typed"] = node.typed and node.typed[:_VALUE_CHARACTERS]
    if isinstance(node, Cell):
        return described | {
            "value": node.found and node.found[:_VALUE_CHARACTERS],
            "offer": node.offer,
            "place": node.place,
        }
    if isinstance(node, Items):
        items = [_node(node.items[at], (*path, at)) for at in _numbers_to_show(node, _RECORDS_OF_THIS_PAGE)]
        return described | {"items": items, "count": len(node.items), "hasEnd": node.goes_on is False}
    return described | {"fields": [_node(child, (*path, name)) for name, child in node.fields.items()]}


def _proposals(session: Session, page: str) -> list[dict[str, Any]]:
    """Each proposal that is left, with its first value on this page."""
    wrapper = session.proposals.wrapper(session.work) if session.proposals else None
    if wrapper is None:
        return []
    samples = {
        path[0]: value for path, value in reversed([*values_in(wrapper.locate(session.pages[page])[:20])])
    }
    return [
        {"name": name, "sample": samples.get(name, "")[:_VALUE_CHARACTERS]} for name in wrapper.field_names
    ]
