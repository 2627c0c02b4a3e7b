"""A wrapper's rules as text for a person."""

from collections.abc import Iterator, Sequence

from wrappers.rules.catalog import Group, Layout, Listing, Node, Rule, Value, walk
from wrappers.rules.notation import write_landmark, write_steps
from wrappers.rules.tokens import Classes
from wrappers.rules.typed import Types
from wrappers.rules.whisk.notation import write_rule


def describe(layouts: Sequence[Layout], classes: Classes, types: Types) -> str:
    lines = []
    for layout in layouts:
        kind = "a list of records" if isinstance(layout.root, Listing) else "one record a page"
        lines.append(f"{layout.method.upper()} wrapper, {kind}")
        if layout.layer:
            lines.append(f"  in the page's layer: {layout.layer}")
        if layout.marks:
            lines.append(
                "  on pages with " + ", ".join(write_landmark(mark, classes) for mark in layout.marks)
            )
        rows = list(_rows("records" if isinstance(layout.root, Listing) else "", layout.root, classes, "  "))
        width = max(len(name) for name, _ in rows)
        lines += [f"{name:{width}}  {text}".rstrip() for name, text in rows]
    if types:
        width = max(map(len, types))
        lines += ["Types", *(f"  {name:{width}}  {kind}" for name, kind in types.items())]
    return "\n".join(lines)


def rule_lines(layouts: Sequence[Layout], classes: Classes) -> dict[str, list[str]]:
    """The rules of each field, by its name with dots, and those for the kind of page and for its records."""
    lines: dict[str, list[str]] = {}
    for layout in layouts:
        marks = [f"has {write_landmark(mark, classes)}" for mark in layout.marks]
        lines.setdefault("(page)", []).extend(marks)
        for path, node in walk(layout.root):
            if not (isinstance(node, Group) or (isinstance(node, Value) and path in _lists(layout))):
                lines.setdefault(".".join(path) or "(records)", []).extend(describe_node(node, classes))
    return {name: list(dict.fromkeys(own)) for name, own in lines.items()}


def _lists(layout: Layout) -> set[tuple[str, ...]]:
    return {path for path, node in walk(layout.root) if isinstance(node, Listing)}


def describe_node(node: Node, classes: Classes) -> list[str]:
    """The rules of a node, without those of its fields."""
    if isinstance(node, Group):
        return []
    lines = _rules(node.rules, classes)
    if node.whisk:
        return [f"in: {line}" for line in lines] + list(map(write_rule, node.whisk))
    if isinstance(node, Value):
        return _value_lines(node, lines)
    if node.repeats:
        lines = [f"in every: {line}" for line in lines]
    lines += [f"each: {line}" for line in _rules(node.each, classes)]
    if node.separator:
        lines.append(f"separated by: {write_landmark(node.separator, classes)}")
    elif not node.each:
        lines.append("each: JSON item")
    lines += [f"unless it has: {write_landmark(landmark, classes)}" for landmark in node.unless]
    lines += [f"split: {line}" for line in (describe_node(node.split, classes) if node.split else ())]
    if node.tail:
        lines.append(f"until: {write_landmark(node.tail, classes)}")
    return lines + [f"item: {line}" for line in describe_node(node.item, classes)]


def _value_lines(node: Value, rules: list[str]) -> list[str]:
    """The lines of a value's rules, followed by those of its options."""
    lines = rules + [f"without: {write_landmark(landmark)}" for landmark in node.without]
    lines += ["without adverts, share boxes and related links"] if node.tidy else []
    lines += ["with its hidden text"] if node.hidden else []
    lines += [f"with {node.cents!r} before raised cents"] if node.cents else []
    lines += ["or else as in the record before"] if node.ditto else []
    return [f"above the record: {line}" for line in lines] if node.heading and not node.ditto else lines


def _rows(name: str, node: Node, classes: Classes, margin: str) -> Iterator[tuple[str, str]]:
    if name:
        for number, line in enumerate(describe_node(node, classes) or [""]):
            yield margin + ("" if number else name), line
    record = node.item if isinstance(node, Listing) else node
    if isinstance(record, Group):
        for field, child in record.fields:
            yield from _rows(field, child, classes, margin + "  " * bool(name))


def _rules(rules: Sequence[Rule], classes: Classes) -> list[str]:
    if tuple(rules) == (Rule(),):
        return []
    return [
        ("or " if number else "")
        + (write_steps([rule.start], classes) or "from the start")
        + (f"  end: {write_steps([rule.end], classes)}" if rule.end else "")
        for number, rule in enumerate(rules)
    ]
