"""Learn the WHISK node of a field from its labels and the texts that they lie in."""

from collections.abc import Iterator, Sequence

from wrappers.errors import LearningError
from wrappers.examples import LabelProblem
from wrappers.html.syntax import Span
from wrappers.induction.labels.tree import Label, Labelled, Shape, leaves
from wrappers.induction.whisk.alignment import align
from wrappers.induction.whisk.frames import FrameLearner
from wrappers.induction.whisk.growing import Workbench
from wrappers.induction.whisk.slots import SlotLearner
from wrappers.rules.catalog import Group, Listing, Value
from wrappers.rules.whisk.extraction import Ballot

_MISSED = "is not found by the rules that fit the other labels"


def can_learn(shape: Shape) -> bool:
    """A value, a list of values, or a list of frames."""
    return not shape.fields or (
        shape.is_list and not any(child.is_list or child.fields for child in shape.fields.values())
    )


def learn_field(
    bench: Workbench, name: str, shape: Shape, labels: dict[int, Labelled], problems: list[LabelProblem]
) -> Value | Listing:
    """`labels` are by the number of their sheet."""
    if not can_learn(shape):
        raise LearningError(
            f"{name}: WHISK reads values, lists of values and lists of records that hold single values"
        )
    # A label that is not in its text says nothing, where an empty one says that the field is absent.
    usable = {
        n: label
        for n, label in labels.items()
        if not any(leaves(label)) or any(bench.sheets[n].places(leaf) for leaf in leaves(label))
    }
    if not any(any(leaves(label)) for label in usable.values()):
        raise LearningError(f"{name}: WHISK reads only the text that a person sees, and no label is in that")
    node = (_frames if shape.fields else _values)(bench, name, shape, usable, problems)
    if not node.whisk:
        raise LearningError(f"{name}: no rule fits the labels; label more texts")
    return node


def _values(
    bench: Workbench, name: str, shape: Shape, labels: dict[int, Labelled], problems: list[LabelProblem]
) -> Value | Listing:
    sheets = bench.sheets
    places = {
        n: sorted({span for leaf in leaves(label) for span in sheets[n].places(leaf)})
        for n, label in labels.items()
    }
    rules = SlotLearner(bench, places).rules()
    ballot = Ballot(rules)
    for number, spans in places.items():
        sheet = sheets[number]
        winners = ballot.winners(sheet.prose)[: None if shape.is_list else 1] if spans else []
        if spans and set(map(sheet.value, spans)).isdisjoint(map(sheet.value, winners)):
            problems.append(LabelProblem(sheet.name, name, sheet.prose.value(spans[0]), _MISSED))
    return Listing(Value(), whisk=rules) if shape.is_list else Value(whisk=rules)


def _frames(
    bench: Workbench, name: str, shape: Shape, labels: dict[int, Labelled], problems: list[LabelProblem]
) -> Listing:
    places = [list(_places(bench, number, labels.get(number))) for number in range(len(bench.sheets))]
    learner = FrameLearner(bench, list(align(bench.sheets, places)), labels)
    rules = learner.rules()
    for instance in learner.missed(rules):
        sheet, (field, span) = bench.sheets[instance.sheet], instance.slots[-1]
        problems.append(LabelProblem(sheet.name, field, sheet.prose.value(span), _MISSED))
    filled = {field for rule in rules for field in rule.output}
    return Listing(Group(tuple((field, Value()) for field in shape.fields if field in filled)), whisk=rules)


def _places(bench: Workbench, number: int, frames: Labelled) -> Iterator[dict[str, Sequence[Span]]]:
    for frame in frames if isinstance(frames, list) else ():
        assert isinstance(frame, dict)
        found = {
            name: bench.sheets[number].places(label)
            for name, label in frame.items()
            if isinstance(label, Label)
        }
        yield {name: found.get(name, ()) for name in frame if found.get(name, True)}
