"""The session as JSON, for the browser to draw."""

from collections import Counter
from itertools import islice
from typing import Any

from wrapspiders.labeller.cells import (
    UNSAID,
    Cell,
    Items,
    Node,
    Path,
    Row,
    children,
    is_doubtful,
    is_labelled,
    values_in,
)
from wrapspiders.labeller.labels import fields_of
from wrapspiders.labeller.session import Session

_RECORDS_OF_THIS_PAGE = 300
_RECORDS_OF_OTHER_PAGES = 2
_DOUBTFUL_RECORDS = 3
_PAGES_IN_TABLE = 60
_VALUE_CHARACTERS = 2_000


def describe(session: Session, page: str) -> dict[str, Any]:
    """Pages go by their numbers, and a value by its path: the indexes and names that lead to it."""
    lesson, work = session.lesson, session.work
    numbers = {name: number for number, name in enumerate(session.pages)}
    newest = [*work.labels][-1:]
    listed = islice(dict.fromkeys([*newest, *lesson.doubts, *work.labels, *session.pages]), _PAGES_IN_TABLE)
    roots = {name: session.sheet(name).root for name in (*listed, page)}
    # A label that the wrapper goes against comes first: no further label will help until that is mended.
    doubts = {name: why for name in (*work.labels, *roots) if name in roots and (why := _doubt(roots[name]))}
    next_page = next((name for name in doubts if name != page), None)
    counts = Counter(path for path, _ in values_in(list(work.labels.values())))
    return {
        "revision": session.revision,
        "page": numbers[page],
        "pages": [
            {"name": name, "isLabelled": name in work.labels, "doubt": doubts.get(name, "")}
            for name in numbers
        ],
        "records": _rows(roots[page], range(_RECORDS_OF_THIS_PAGE)),
        "count": len(roots[page].items),
        "table": [
            {"page": numbers[name], "count": len(root.items), "records": _rows(root, _telling(root))}
            for name, root in sorted(roots.items(), key=lambda entry: entry[0] not in (*newest, *doubts))
        ],
        "next": None if next_page is None else numbers[next_page],
        "isList": lesson.is_list,
        "isPreview": session.is_preview,
        "fields": [
            {"path": path, "several": shape.is_list, "isGroup": bool(shape.fields), "labels": counts[path]}
            for path, shape in fields_of(lesson.shape)
        ],
        "proposals": _proposals(session, page),
        "rules": str(lesson.wrapper or ""),
        "failure": lesson.failure or session.draft_failure,
        "canUndo": bool(session.past),
        "canRedo": bool(session.future),
        "isSaved": session.saved is work,
    }


def _doubt(node: Node, field: str = "") -> str:
    if node.doubt:
        return f"“{field}” {node.doubt}" if field else node.doubt
    inner = node.fields.items() if isinstance(node, Row) else ((field, child) for child in children(node))
    return next(filter(None, (_doubt(child, name) for name, child in inner)), "")


def _telling(root: Items) -> list[int]:
    doubtful = (number for number, item in enumerate(root.items) if is_doubtful(item))
    return sorted({*range(_RECORDS_OF_OTHER_PAGES), *islice(doubtful, _DOUBTFUL_RECORDS)})


def _rows(root: Items, numbers: range | list[int]) -> list[dict[str, Any]]:
    return [_node(root.items[number], (number,)) for number in numbers if number < len(root.items)]


def _node(node: Node, path: Path) -> dict[str, Any]:
    described = {"path": path, "isLabelled": is_labelled(node), "doubt": node.doubt}
    if isinstance(node, Cell):
        value = node.found if node.label is UNSAID else node.label
        return described | {
            "value": None if value is None else str(value)[:_VALUE_CHARACTERS],
            "place": node.place,
        }
    if isinstance(node, Items):
        items = node.items[:_RECORDS_OF_THIS_PAGE]
        return described | {"items": [_node(item, (*path, number)) for number, item in enumerate(items)]}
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
