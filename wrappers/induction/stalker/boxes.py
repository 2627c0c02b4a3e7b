"""A field lives in a box: the smallest lasting element that holds its value on every labelled page."""

from collections.abc import Iterator, Sequence
from itertools import islice

from wrappers.induction.costs import GOOD
from wrappers.induction.document import Document
from wrappers.induction.labels.tree import Sample
from wrappers.induction.stalker.anchors import is_bare
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.landmarks import tag_landmarks
from wrappers.rules.catalog import Rule, Step, Verb
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.automata import Automaton

_LEVELS = 8
_LASTING = 1.0  # the cost of a name, such as a plain class or <article>, up to which it can be a box


def boxed(
    context: Context, rule: Rule, labelled: Sequence[tuple[Document, Sample]], samples: Sequence[Sample]
) -> Rule:
    """The rule, confined to its box if its first landmark is vague or is seen to stand outside that too.

    Where the value is missing, such a rule would go on to a neighbour's.
    """
    first = rule.start[0] if rule.start else None
    if first is None or first.verb not in (Verb.ENTER, Verb.SKIP_TO, Verb.SKIP_UNTIL):
        return rule
    automaton = context.automaton(rule)
    stretches = [stretch for _, stretch in labelled]
    spans = [span for stretch in stretches if (span := _run(automaton, stretch))]
    if not spans or len(spans) < len(labelled):
        return rule
    (document, stretch), (_, end, opening) = labelled[0], spans[0]
    answered = [sample for sample in samples if _run(automaton, sample)]
    for name in _box_names(document, stretch.low, opening, end):
        box = context.automaton(Rule((Step(Verb.ENTER, name),)))
        confined = context.automaton(Rule((*box.rule.start, *rule.start), rule.end))
        if all(_agree(confined, automaton, one) for one in stretches) and _lasts(box, stretch, answered):
            strays = any(_strays(automaton, box, one) for one in [*stretches, *answered][:12])
            return confined.rule if strays or _is_vague(document, opening, first.landmark) else rule
    return rule


def _agree(one: Automaton, other: Automaton, stretch: Sample) -> bool:
    return (_run(one, stretch) or ())[:2] == (_run(other, stretch) or ())[:2]


def _lasts(box: Automaton, labelled: Sample, samples: Sequence[Sample]) -> bool:
    """Whether a labelled page has the box once, and most other pages have it."""
    inside = _run(box, labelled)
    if inside is None or _run(box, labelled._replace(low=inside[1])):
        return False
    return sum(not _run(box, sample) for sample in samples) * 4 <= len(samples)


def _run(automaton: Automaton, stretch: Sample) -> tuple[int, int, int] | None:
    return automaton.run(stretch.page.text, stretch.low, stretch.high)


def _box_names(document: Document, low: int, start: int, end: int) -> Iterator[Landmark]:
    for element in islice(document.ancestors(start, low), _LEVELS):
        if document.content_end(element) >= end and document.is_closed(element):
            yield from (name for name, cost in tag_landmarks(document, element)[:2] if cost < _LASTING)


def _is_vague(document: Document, opening: int, landmark: Landmark) -> bool:
    if not is_bare(landmark):
        return False
    costs = dict(tag_landmarks(document, document.tag_after(opening)))
    return costs.get(landmark, 0.0) > GOOD


def _strays(automaton: Automaton, box: Automaton, stretch: Sample) -> bool:
    """Whether the rule finds something before its box or after it."""
    inside = _run(box, stretch)
    if inside is None:
        return False
    outside = stretch._replace(high=inside[2]), stretch._replace(low=inside[1])
    return any(_run(automaton, part) for part in outside)
