"""Learn a value whose exact place is known in many cases, several times sooner than the full learner.

That one must weigh many rules, since all fit a few labels. With this many, the cheapest that fits will do.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from wrappers.html.text import fold
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Occurrence
from wrappers.induction.labels.tree import Sample
from wrappers.induction.stalker.candidates import LabelCase
from wrappers.induction.stalker.context import Context, Template
from wrappers.induction.stalker.endings import value_ends
from wrappers.induction.stalker.refining import Refiner, Route, cheapest
from wrappers.induction.stalker.starts import value_starts
from wrappers.rules.catalog import Rule, Value
from wrappers.rules.runtime.automata import Automaton
from wrappers.text.tokens import Text

_STARTS, _ENDS, _SECONDS = 24, 7, 5


class Trial(NamedTuple):
    faults: int  # the cases that the rule gets wrong
    rule: Rule


class _UncheckedTemplate(Template):
    """Routes are tried on the cases one by one, so they need no sifting first."""

    def failures(self, automaton: Automaton) -> float:
        return 0.0


def quick_value(
    context: Context, name: str, cases: Sequence[LabelCase], data: Container[str]
) -> tuple[Value, int] | None:
    """The best value, with the number of cases that it gets wrong. Each label has one occurrence.

    `data` holds other fields' values, folded. They make no landmarks, though a few pages all have them.
    """
    labelled = [case for case in cases if case.label]
    if not labelled:
        return None
    seed = labelled[0]
    assert seed.label
    trials = _trials(context, name, seed, cases, data)
    best = None
    for trial in trials:
        best = trial if best is None or trial.faults < best.faults else best
        if not best.faults:
            break
    if best is None:
        return None
    own = {step.landmark for step in best.rule.start}
    others = (trial.rule for trial in islice(trials, _SECONDS) if not trial.faults)
    second = next((rule for rule in others if rule.start and rule.start[0].landmark not in own), None)
    return Value((best.rule,), second, seed.label.occurrences[0].is_link), best.faults


def _trials(
    context: Context, name: str, seed: LabelCase, cases: Sequence[LabelCase], data: Container[str]
) -> Iterator[Trial]:
    """The cheapest start rules in turn, each with its best end, but for those worse than an earlier one."""
    assert seed.label
    place = seed.label.occurrences[0]
    labelled = [Sample(case.document.page, case.low, case.high) for case in cases if case.label]
    template = _UncheckedTemplate(labelled, labelled[6:])
    refiner = Refiner(context, template, seed, name, thorough=False)
    allowed = len(labelled) // 2
    starts = (route for route in dict.fromkeys(value_starts(refiner, place)) if not _leans_on(route, data))
    for start, _ in cheapest(starts, _STARTS):
        automaton = context.automaton(Rule(start))
        if (least := _faults(automaton, cases, allowed, is_whole=False)) > allowed:
            continue
        ends = dict.fromkeys(_ends(context, template, automaton, [case for case in cases if case.label]))
        for end, _ in cheapest((route for route in ends if not _leans_on(route, data)), _ENDS):
            rule = Rule(start, end)
            if (faults := _faults(context.automaton(rule), cases, allowed, is_whole=True)) <= allowed:
                allowed = faults
                yield Trial(faults, rule)
                if faults <= least:
                    break


def _ends(
    context: Context, template: Template, start: Automaton, cases: Sequence[LabelCase]
) -> Iterator[Route]:
    """What follows a value may be optional, so two cases are asked that go on differently."""
    followed: dict[str, tuple[Document, Occurrence, int, int]] = {}
    for case in cases[:8]:
        assert case.label
        place, text = case.label.occurrences[0], case.document.text
        if stop := start.run(text, case.low, case.high):
            followed.setdefault(text[place.end : place.end + 4], (case.document, place, stop[0], stop[1]))
    for document, place, low, high in islice(followed.values(), 2):
        yield from value_ends(
            context, template, document, replace(place, latest=min(place.latest, high)), low, high
        )


def _leans_on(route: Route, data: Container[str]) -> bool:
    texts = ((token.text for token in step.landmark if isinstance(token, Text)) for step in route.steps)
    return any(fold("".join(words)) in data for words in texts)


def _faults(automaton: Automaton, cases: Sequence[LabelCase], allowed: int, is_whole: bool) -> int:
    """Counting stops past `allowed`. A start rule alone is only asked to arrive at the labels."""
    faults = 0
    for case in cases:
        if case.label:
            place = case.label.occurrences[0]
            found = automaton.run(case.document.text, case.low, case.high)
            arrives = found is not None and place.earliest <= found[0] <= place.start
            faults += not (found and arrives and (place.admits(found[1]) or not is_whole))
        elif is_whole:
            faults += bool(automaton.value(case.document.text, case.low, case.high))
        if faults > allowed:
            break
    return faults
