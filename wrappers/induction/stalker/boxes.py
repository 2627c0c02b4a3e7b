"""A field lives in a box: the smallest lasting element that holds its value on every labelled page."""

from collections.abc import Iterator, Sequence
from itertools import islice

from wrappers.induction.costs import GOOD
from wrappers.induction.document import Document
from wrappers.induction.labels.tree import Sample
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.landmarks import tag_landmarks
from wrappers.rules.catalog import Rule, Step, Verb
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.automata import Automaton
from wrappers.text.tokens import Tag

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
    found = [
        (document, stretch, span) for document, stretch in labelled if (span := _run(automaton, stretch))
    ]
    if len(found) < len(labelled) or not found:
        return rule
    document, stretch, (_, end, opening) = found[0]
    for name in _box_names(document, stretch.low, opening, end):
        box = context.automaton(Rule((Step(Verb.ENTER, name),)))
        confined = context.automaton(Rule((*box.rule.start, *rule.start), rule.end))
        if any((_run(confined, stretch) or ())[:2] != span[:2] for _, stretch, span in found):
            continue
        if (inside := _run(box, stretch)) is None or _run(box, stretch._replace(low=inside[1])):
            continue  # it is one of many
        answered = [sample for sample in samples if _run(automaton, sample)]
        if sum(not _run(box, sample) for sample in answered) * 4 > len(answered):
            continue  # it does not last
        stretches = [*(stretch for _, stretch in labelled), *answered]
        is_vague = len(first.landmark) == 1 and _is_vague(document, opening, first.landmark)
        return (
            confined.rule if is_vague or any(_strays(automaton, box, one) for one in stretches[:12]) else rule
        )
    return rule


def _run(automaton: Automaton, stretch: Sample) -> tuple[int, int, int] | None:
    return automaton.run(stretch.page.text, stretch.low, stretch.high)


def _box_names(document: Document, low: int, start: int, end: int) -> Iterator[Landmark]:
    for element in islice(document.ancestors(start, low), _LEVELS):
        if document.content_end(element) >= end and document.is_closed(element):
            yield from (name for name, cost in tag_landmarks(document, element)[:2] if cost < _LASTING)


def _is_vague(document: Document, opening: int, landmark: Landmark) -> bool:
    if not isinstance(landmark[0], Tag) or landmark[0].attributes:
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
