"""Learn the WHISK nodes of fields from their labels and the texts that they lie in."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from wrappers.errors import LearningError
from wrappers.examples import LabelProblem
from wrappers.html.syntax import Span
from wrappers.induction.labels.tree import Label, Labelled, Shape, leaves
from wrappers.induction.whisk.alignment import align
from wrappers.induction.whisk.frames import FrameLearner
from wrappers.induction.whisk.growing import Places, Workbench
from wrappers.induction.whisk.sharing import lessons_of, shared_out
from wrappers.induction.whisk.slots import SlotLearner
from wrappers.rules.catalog import Group, Listing, Value
from wrappers.rules.whisk.clauses import Division
from wrappers.rules.whisk.extraction import Ballot
from wrappers.rules.whisk.patterns import TextRule

Labels: TypeAlias = Mapping[str, Labelled]

_MISSED = "is not found by the rules that fit the other labels"


def can_learn(shape: Shape) -> bool:
    """A value, a list of values, or a list of frames."""
    return not shape.fields or (
        shape.is_list and not any(child.is_list or child.fields for child in shape.fields.values())
    )


def learn_fields(
    bench: Workbench, shapes: Mapping[str, Shape], records: Sequence[Labels], problems: list[LabelProblem]
) -> dict[str, Value | Listing]:
    """The node of each field, from the labels of each sheet."""
    labels = {name: _usable(bench, name, shape, records) for name, shape in shapes.items()}
    places = {
        name: {
            number: sorted({span for leaf in leaves(label) for span in bench.sheets[number].places(leaf)})
            for number, label in labels[name].items()
        }
        for name, shape in shapes.items()
        if not shape.fields
    }
    rules = _slot_rules(bench, places, problems, {name for name in places if shapes[name].is_list})
    nodes: dict[str, Value | Listing] = {}
    for name, shape in shapes.items():
        if shape.fields:
            nodes[name] = _frames(bench, shape, labels[name], problems)
        else:
            nodes[name] = Listing(Value(), whisk=rules[name]) if shape.is_list else Value(whisk=rules[name])
        if not nodes[name].whisk:
            raise LearningError(f"{name}: no rule fits the labels; label more texts")
    return nodes


def _usable(bench: Workbench, name: str, shape: Shape, records: Sequence[Labels]) -> dict[int, Labelled]:
    """A field's labels by sheet. One that is not in its text says nothing; an empty one says "absent"."""
    if not can_learn(shape):
        raise LearningError(
            f"{name}: WHISK reads values, lists of values and lists of records that hold single values"
        )
    usable = {
        number: labels[name]
        for number, (sheet, labels) in enumerate(zip(bench.sheets, records, strict=True))
        if name in labels and (not any(leaves(labels[name])) or any(map(sheet.places, leaves(labels[name]))))
    }
    if not any(any(leaves(label)) for label in usable.values()):
        raise LearningError(f"{name}: WHISK reads only the text that a person sees, and no label is in that")
    return usable


def _slot_rules(
    bench: Workbench, places: Mapping[str, Places], problems: list[LabelProblem], lists: set[str]
) -> dict[str, tuple[TextRule, ...]]:
    """The rules of the fields that are no records: learned together if need be and can be, or one by one."""
    learners = {name: SlotLearner(bench, own) for name, own in places.items()}
    lessons = lessons_of(bench, list(places.values()))
    is_shared = lessons and not all(learner.flawless for learner in learners.values())
    found = (
        shared_out(bench, lessons, len(places)) if is_shared else [one.rules() for one in learners.values()]
    )
    division = Division(found) if is_shared else None
    for field, (name, own) in enumerate(places.items()):
        for sheet, spans in ((bench.sheets[number], spans) for number, spans in own.items() if spans):
            winners = (
                division.winners(sheet.prose, field)
                if division
                else Ballot(found[field]).winners(sheet.prose)
            )
            if set(map(sheet.value, spans)).isdisjoint(
                map(sheet.value, winners[: None if name in lists else 1])
            ):
                problems.append(LabelProblem(sheet.name, name, sheet.prose.value(spans[0]), _MISSED))
    return dict(zip(places, found, strict=True))


def _frames(
    bench: Workbench, shape: Shape, labels: dict[int, Labelled], problems: list[LabelProblem]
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
