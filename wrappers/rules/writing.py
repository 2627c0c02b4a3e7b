"""Write a catalog tree as the JSON of a wrapper file."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from wrappers.rules.catalog import (
    STRUCTURE_VERBS,
    Group,
    Layout,
    Listing,
    Node,
    Rule,
    Step,
    Value,
    Verb,
    walk,
)
from wrappers.rules.landmarks import LACKING
from wrappers.rules.notation import write_landmark, write_steps
from wrappers.rules.tokens import Classes, Tag
from wrappers.rules.whisk.clauses import takes_clauses
from wrappers.rules.whisk.notation import write_rule

FORMAT = 2
_VERBS_OF_FORMAT_2 = STRUCTURE_VERBS | {Verb.ITEM, Verb.FOLLOW}
_LINE = 110


def format_of(layouts: Sequence[Layout]) -> int:
    """The oldest format that can hold the layouts, so that as many releases as possible open the file."""
    return 2 if any(layout.layer or _needs_format_2(layout.root) for layout in layouts) else 1


def _needs_format_2(root: Node) -> bool:
    rules: list[Rule] = []
    for _, node in walk(root):
        if not isinstance(node, Group) and takes_clauses(node.whisk):
            return True
        if isinstance(node, Value):
            if node.ditto or node.is_retouched:
                return True
            rules += [*node.rules, node.second or Rule()]
        elif isinstance(node, Listing):
            if node.unless or node.split or (node.second and _needs_format_2(node.second)):
                return True
            rules += node.rules + node.each
    return _steps_need_format_2([step for rule in rules for step in rule.start])


def _steps_need_format_2(steps: Sequence[Step]) -> bool:
    tags = [token for step in steps for token in step.landmark if isinstance(token, Tag)]
    return any(step.verb in _VERBS_OF_FORMAT_2 for step in steps) or any(
        value == LACKING for tag in tags for _, value in tag.attributes
    )


def write_layout(layout: Layout, classes: Classes) -> dict[str, Any]:
    marks = {"marks": [write_landmark(mark, classes) for mark in layout.marks]} if layout.marks else {}
    resumes = {"resumes": True} if layout.resumes else {}
    layer = {"layer": layout.layer} if layout.layer else {}
    return {"method": layout.method, **layer, **marks, **resumes, **_node(layout.root, classes)}


def as_text(data: Any, margin: str = "", taken: int = 0, levels: int = -1) -> str:
    """JSON with one entry a line where the whole does not fit on one, for so many levels."""
    line = json.dumps(data, ensure_ascii=False)
    if not levels or taken + len(line) <= _LINE or not isinstance(data, dict | list):
        return line
    inner = margin + "  "
    if isinstance(data, list):
        if levels > 0 and not any(isinstance(item, dict) for item in data):
            return line
        return (
            "[\n"
            + ",\n".join(inner + as_text(item, inner, len(inner), levels - 1) for item in data)
            + f"\n{margin}]"
        )
    keys = [f"{inner}{json.dumps(key, ensure_ascii=False)}: " for key in data]
    # The profile is not for reading, so each of its fields takes one line.
    depths = (2 if key == "profile" and not margin else levels - 1 for key in data)
    entries = (
        key + as_text(value, inner, len(key), depth)
        for key, value, depth in zip(keys, data.values(), depths, strict=True)
    )
    return "{\n" + ",\n".join(entries) + f"\n{margin}}}"


def _node(node: Node, classes: Classes) -> dict[str, Any]:
    if isinstance(node, Group):
        fields = {name: _node(child, classes) for name, child in node.fields}
        return {**({"least": node.least} if node.least > 1 else {}), "fields": fields}
    data = _rules(node.rules, classes)
    if isinstance(node, Value):
        data |= {"whisk": list(map(write_rule, node.whisk))} if node.whisk else {}
        data |= {"without": [write_landmark(tag) for tag in node.without]} if node.without else {}
        data |= {flag: True for flag in ("link", "heading", "ditto", "hidden", "tidy") if getattr(node, flag)}
        data |= {"cents": node.cents} if node.cents else {}
        return data | ({"second": _rules([node.second], classes)} if node.second else {})
    return data | _listing(node, classes)


def _listing(listing: Listing, classes: Classes) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if listing.whisk:
        data["each"] = {"whisk": list(map(write_rule, listing.whisk))}
    elif listing.separator:
        data["separator"] = write_landmark(listing.separator, classes)
    else:
        data["each"] = _rules(listing.each, classes) if listing.each else "json"
    if listing.repeats:
        data["repeats"] = True
    if listing.unless:
        data["unless"] = [write_landmark(landmark, classes) for landmark in listing.unless]
    if listing.split:
        data["split"] = _node(listing.split, classes)
    if listing.tail:
        data["tail"] = write_landmark(listing.tail, classes)
    item = _node(listing.item, classes)
    if listing.whisk and item:
        item = {"fields": list(item["fields"])}
    data |= item if isinstance(listing.item, Group) else {"item": item} if item else {}
    return data | ({"second": _node(listing.second, classes)} if listing.second else {})


def _rules(rules: Sequence[Rule], classes: Classes) -> dict[str, Any]:
    """Neighbours that end alike are written as one disjunction."""
    written = []
    for (end, has_start), alike in groupby(rules, key=lambda rule: (rule.end, bool(rule.start))):
        start = {"start": write_steps([rule.start for rule in alike], classes)} if has_start else {}
        written.append(start | ({"end": write_steps([end], classes)} if end else {}))
    return {**written[0], **({"otherwise": written[1:]} if len(written) > 1 else {})}
