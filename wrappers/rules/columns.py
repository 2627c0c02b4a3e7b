"""Run one rule over all the records of a page at once.

A rule that only goes forward is joined into one regular expression, and its values are decoded together, so
that a list costs little Python for each record. Other rules, and unusual records, go to the automaton.
"""

import re
from collections.abc import Sequence
from itertools import repeat

from wrappers.markup import COMMENT, ENTITY, TAG
from wrappers.rules.automata import Automaton, entered_name
from wrappers.rules.catalog import Rule, Step, Verb
from wrappers.rules.elements import closer
from wrappers.rules.landmarks import GAP, attribute_prefix, begins_with_markup, expression
from wrappers.rules.scripts import Span
from wrappers.tokens import Tag, Text
from wrappers.values import Decoder

_FORWARD = (Verb.SKIP_TO, Verb.SKIP_UNTIL, Verb.NEXT_LANDMARK)
_SEPARATOR = "\0"
_UNSURE = "<"  # ends a value whose element is beyond the expression
_CROSSES_SEPARATOR = re.compile(r"<[^>\0]*\0|<!|<[sS][cCtT][rRyY]")


class Column:
    def __init__(self, automaton: Automaton) -> None:
        self._automaton = automaton
        source = _joined(automaton.rule)
        self._match = source and re.compile(source).match

    def values(self, text: str, starts: Sequence[int], ends: Sequence[int], decode: Decoder) -> list[str]:
        """What the rule finds in each record; "" for nothing."""
        if self._match:
            raws = [found[1] if found else "" for found in map(self._match, repeat(text), starts, ends)]
        elif self._automaton.rule == Rule():
            raws = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        else:
            raws = list(map(self._raw, repeat(text), starts, ends))
        joined = _SEPARATOR.join(raws) + _SEPARATOR
        if "<" in joined and _CROSSES_SEPARATOR.search(joined):
            return [
                decode(self._raw(text, start, end) if raw.endswith(_UNSURE) else raw)
                for raw, start, end in zip(raws, starts, ends, strict=True)
            ]
        values = decode(joined).replace(" \0", "\0").replace("\0 ", "\0").split(_SEPARATOR)[:-1]
        return values if len(values) == len(raws) else list(map(decode, raws))

    def _raw(self, text: str, start: int, end: int) -> str:
        found = self._automaton.run(text, start, end)
        return text[found[0] : found[1]] if found else ""


class Items:
    """Finds all the items of a list in one pass, where each begins with a tag."""

    def __init__(self, step: Step) -> None:
        self._enters = step.verb is Verb.ENTER
        self._edge = int(step.verb is Verb.SKIP_TO)
        content = f"(?<!/>)({closer(entered_name(step)).content_expression(4)})" if self._enters else "()"
        unsure = f"(?!{closer(entered_name(step)).nested_opening})" if self._enters else ""
        # Comments are matched so as to be passed over. Both branches begin with "<", which keeps the search fast.
        self._pattern = re.compile(
            f"<(?:{expression(step.landmark)[1:]}(?:{content}{unsure}|()(?s:.*))|{COMMENT[1:]})"
        )

    @staticmethod
    def can_find(rules: tuple[Rule, ...]) -> bool:
        steps = rules[0].start
        return (
            len(rules) == len(steps) == 1
            and not rules[0].end
            and steps[0].verb in (Verb.ENTER, Verb.SKIP_TO, Verb.SKIP_UNTIL)
            and isinstance(steps[0].landmark[0], Tag)
        )

    def spans(self, text: str, low: int, high: int) -> list[Span] | None:
        """None where the markup is beyond the expression."""
        matches = [found for found in self._pattern.finditer(text, low, high) if found.lastindex]
        if not matches:
            return []
        if self._enters:
            last = matches[-1]
            return (
                None
                if last.lastindex == 2 or last.end() == len(text)
                else [found.span(1) for found in matches]
            )
        openings = [found.start() for found in matches]
        starts = [found.end() for found in matches] if self._edge else openings
        return list(zip(starts, [*openings[1:], high], strict=True))


def _joined(rule: Rule) -> str | None:
    """The rule as one expression whose first group is the value."""
    steps = list(rule.start)
    attribute = steps.pop() if steps and steps[-1].verb is Verb.ATTRIBUTE else None
    last = steps.pop() if steps and (attribute or steps[-1].verb is Verb.ENTER) else None
    if (
        rule == Rule()
        or any(step.verb not in _FORWARD for step in (*steps, *rule.end))
        or (last and rule.end)
    ):
        return None
    source = "".join(map(_step, steps))
    if attribute and last:
        tag = last.landmark[-1]
        if last.verb is not Verb.SKIP_TO or len(last.landmark) > 1 or not isinstance(tag, Tag):
            return None
        value = r"""["']?((?<=")[^"]*+|(?<=')[^']*+|[^\s>]*+)"""
        found = f"(?>{_skip(last)}(?={expression(last.landmark)}))"
        return f"{source}{found}<(?i:{re.escape(tag.name)}){attribute_prefix(attribute.names[0])}{value}"
    if last:
        element = closer(entered_name(last))
        entered = f"(?>{_skip(last)}{expression(last.landmark)})"
        unsure = rf"(?:(?={element.nested_opening})<|\Z|(?=<))"
        return f"{source}{entered}((?<=/>)[^<]*+<|{element.content_expression(0)}{unsure})"
    if not rule.end:
        return f"{source}((?s:.*))"
    *before, final = rule.end
    landmark = expression(final.landmark)
    ending = f"(?={landmark})" if final.verb is Verb.SKIP_TO else landmark
    return f"{source}({''.join(map(_step, before))}(?>{_skip(final)}{ending}))"


def _step(step: Step) -> str:
    landmark = expression(step.landmark)
    return f"(?>{_skip(step)}{landmark if step.verb is Verb.SKIP_TO else f'(?={landmark})'})"


def _skip(step: Step) -> str:
    """Passes over as little as it can, and over a comment, a tag or an entity only as a whole."""
    if step.verb is Verb.NEXT_LANDMARK:
        return GAP
    if begins_with_markup(step.landmark):
        return f"[^<]*+(?:<(?>{COMMENT[1:]}|)[^<]*+)*?"
    first = step.landmark[0]
    others = f"[^<&{re.escape(first.text[0])}]*+" if isinstance(first, Text) and not first.any_case else ""
    return f"{others}(?:(?>{COMMENT}|{TAG}|{ENTITY}|(?s:.)){others})*?"
