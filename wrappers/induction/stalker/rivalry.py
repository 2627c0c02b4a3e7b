"""Two fields of a record do not stand in one place."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

from wrappers.induction.costs import HEAVY
from wrappers.induction.labels.index import Medium
from wrappers.induction.labels.tree import Case, Label, Sample
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.fields import learn_value
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.rules.catalog import Node, Value

_SAMPLES = 40


def apart_from_twins(name: str, cases: list[Case[Any]], records: list[Case[Any]]) -> list[Case[Any]]:
    """Fields that always have the same labels are not one field: each takes its own place, in their order."""
    labels = [case.label for case in cases]
    if not 0 < len(cases) == len(records) or not all(isinstance(label, Label) for label in labels):
        return cases
    twins = [
        other
        for other in records[0].label
        if all(getattr(one.label.get(other), "value", 0) == one.label[name].value for one in records)
    ]
    places = [
        [p for p in case.label.within(case.low, case.high) if p.medium is Medium.TEXT] for case in cases
    ]
    if len(twins) < 2 or any(len(own) != len(twins) for own in places):
        return cases
    return [
        replace(case, label=replace(case.label, occurrences=[own[twins.index(name)]]))
        for case, own in zip(cases, places, strict=True)
    ]


def disentangled(
    context: Context, fields: Mapping[str, tuple[Task, Learned[Node]]]
) -> dict[str, Learned[Node]]:
    """The fields, with one learned again where two find the same text in some samples and not in others.

    One of them is missing there, and its rule has gone on to the other's value.
    """
    result = {name: learned for name, (_, learned) in fields.items()}
    spans = {name: _spans(context, task, learned.node) for name, (task, learned) in fields.items()}
    for pair in combinations([name for name in fields if spans[name]], 2):
        shared = spans[pair[0]].items() & spans[pair[1]].items()
        if not 0 < len(shared) * 2 <= min(len(spans[name]) for name in pair):
            continue
        options = []
        for name in pair:
            task, taken = fields[name][0], {sample: text for sample, (_, text) in shared}
            cases = [case for case in task.cases if case.label is None or case.label.occurrences]
            samples = list(dict.fromkeys([*sorted(taken, key=task.samples.index), *task.samples[:_SAMPLES]]))
            other = learn_value(context, name, cases, samples[:_SAMPLES], task.in_script, taken=taken)
            rest = spans[name].items() - shared
            if other and not other.problems and _spans(context, task, other.node).items() == rest:
                options.append((other.score - result[name].score, name, other))
        for _, name, other in sorted(option for option in options if option[0] < HEAVY)[:1]:
            result[name], spans[name] = other, _spans(context, fields[name][0], other.node)
    return result


def _spans(context: Context, task: Task, node: Node) -> dict[Sample, tuple[int, str]]:
    """Where a plain value begins in each of some samples, and its text."""
    if not isinstance(node, Value) or node.heading or node.link or len(node.rules) > 1:
        return {}
    automaton, found = context.automaton(node.rules[0], task.in_script), {}
    for sample in task.samples[:: len(task.samples) // _SAMPLES + 1]:
        if span := automaton.run(sample.page.text, sample.low, sample.high):
            raw = sample.page.text[span[0] : span[1]]
            if text := automaton.decode(raw):
                found[sample] = span[0] + raw.find(text[:10]), text
    return found
