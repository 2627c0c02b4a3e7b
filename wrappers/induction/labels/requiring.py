"""What becomes of a field that no label shows, or that no rule finds."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wrappers.errors import LearningError
from wrappers.examples import LabelProblem
from wrappers.induction.labels.tree import Shape, leaves
from wrappers.rules.catalog import Layout, walk


def require_labels(shape: Shape, labels: list[Any], problems: list[LabelProblem], parent: str = "") -> None:
    """Leave out, with a problem, each field that no label shows. Refuse where one label alone is at fault."""
    if shape.is_list:
        labels = [item for label in labels for item in label or ()]
    for name, child in list(shape.fields.items()):
        own = [label[name] for label in labels if label and name in label]
        if _is_found(own):
            require_labels(child, own, problems, name)
        elif name == parent and not any(leaves(own)):  # the innermost replies have none
            del shape.fields[name]
        else:
            _leave_out(name, shape, labels, problems)


def _is_found(labels: list[Any]) -> bool:
    return any(leaf.occurrences for leaf in leaves(labels))


def _leave_out(name: str, shape: Shape, labels: list[Any], problems: list[LabelProblem]) -> None:
    names = {name, *(path[-1] for path in _paths(shape.fields.pop(name)))}
    missing = [problem for problem in problems if problem.field in names]
    given = [leaf for label in filter(None, labels) for leaf in leaves(label.pop(name, None))]
    if given and (len(given) < 2 or not _is_found(labels)):  # most likely a slip of the pen
        raise LearningError(str(missing[0]))
    problems[:] = [*(problem for problem in problems if problem not in missing), _left_out(name, missing)]


def _left_out(field: str, missing: list[LabelProblem]) -> LabelProblem:
    if missing:
        return replace(
            missing[0], reason=f"{missing[0].reason}; none of its labels is, so the wrapper lacks the field"
        )
    reason = "on every page, so the wrapper lacks the field; label a page that has it"
    return LabelProblem("the examples", field, "absent", reason)


def require_rules(shape: Shape, layout: Layout, problems: list[LabelProblem]) -> None:
    learned = {path for path, _ in walk(layout.root)}
    for path in _paths(shape):
        if path not in learned:
            cause = next((problem for problem in problems[::-1] if problem.field == path[-1]), None)
            raise LearningError(str(cause or f"{path[-1]}: no rule fits the labels"))


def _paths(shape: Shape) -> Iterator[tuple[str, ...]]:
    for name, child in shape.fields.items():
        yield (name,)
        yield from ((name, *path) for path in _paths(child))
