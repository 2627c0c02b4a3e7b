"""Join a rule that only goes forward into one regular expression.

A shortcut is never wrong, but it gives up on what an expression cannot count, such as nested elements. Where
it finds nothing, the rule's automaton has the last word.
"""

import re
from collections.abc import Collection

from wrappers.html.covers import COVERING_TAGS, MARKUP_REST, common_tags, passing
from wrappers.html.syntax import ATTRIBUTES, BOGUS_COMMENT, COMMENT, ENTITY, LOOP, NAME_END, TAG, any_of
from wrappers.rules.catalog import Rule, Step, Verb
from wrappers.rules.landmarks import ANY_TAG, GAP, NEWLINE, attribute_prefix, begins_with_markup, expression
from wrappers.rules.runtime.automata import entered_name, steps_in_code
from wrappers.rules.runtime.elements import LEAVES, Closer, closer
from wrappers.rules.runtime.runs import words_expression
from wrappers.rules.tokens import CAPITAL, Tag, Text, Token, Wildcard

_FORWARD = (Verb.SKIP_TO, Verb.SKIP_UNTIL, Verb.NEXT_LANDMARK, Verb.ENTER)
# The text in which a wildcard cannot begin.
_OTHERS: dict[Token, str] = {
    Wildcard("Numeric"): r"[^<&\d]*+",
    Wildcard("Capitalized"): f"[^<&{CAPITAL[1:]}*+",
    Wildcard("AllCaps"): f"[^<&{CAPITAL[1:]}*+",
    NEWLINE: "",
}
_REST = "((?s:.*))"  # how a shortcut ends that enters nothing and has no end rule
_ATTRIBUTE_VALUE = r"""["']?+((?<=")[^"]*+|(?<=')[^']*+|[^\s>]*+)"""


def shortcut(rule: Rule, at_landmark: bool = False) -> str | None:
    """An expression whose one group is what the rule finds.

    It matches from the start of the parent or, `at_landmark`, from the rule's first landmark. Then it matches
    wherever that landmark does, and its group is None where it gives up.
    """
    steps = list(rule.start)
    attribute = steps.pop().names[0] if steps and steps[-1].verb is Verb.ATTRIBUTE else ""
    is_cut = steps and steps[-1].verb is Verb.WORDS and not (rule.end or attribute)
    if is_cut and (words := words_expression(steps[-1].numbers)):
        before = None if at_landmark else shortcut(Rule(rule.start[:-1]))
        return before.removesuffix(_REST) + words if before and before.endswith(_REST) else None
    if not _can_be_joined(rule, steps, attribute, at_landmark):
        return None
    return _joined(rule, steps, attribute, at_landmark)


def up_to_next(step: Step) -> str:
    """An expression for all that comes before a step's landmark, or before the end if there is none."""
    return rf"(?>{_skip(step, [])}(?={expression(step.landmark)}|\Z))"


def _joined(rule: Rule, steps: list[Step], attribute: str, at_landmark: bool) -> str | None:
    """The expressions of the steps and of the value as one; None if a step may leave an entered element."""
    entered: list[Closer] = []
    parts = []
    for number, step in enumerate(steps):
        is_last = number == len(steps) - 1
        if _may_leave(step, entered):
            return None
        runs_to_its_end = (
            not rule.end and not attribute and Verb.ENTER not in [s.verb for s in steps[number:]]
        )
        skip = "" if at_landmark and not number else _skip(step, entered, runs_to_its_end)
        if is_last and attribute:
            parts += _to_attribute(step, attribute, skip)
        else:
            parts.append(_reaching(step, skip, consumes=step.verb in (Verb.SKIP_TO, Verb.ENTER)))
        if step.verb is Verb.ENTER:
            entered.append(closer(entered_name(step)))
            parts.append("(?<!/>)")
    if any(_may_leave(step, entered) for step in rule.end):
        return None
    if not attribute:
        parts.append(f"({_to_end(rule, entered)})")
    return _from_landmark(steps[0], parts) if at_landmark else "".join(parts)


def _can_be_joined(rule: Rule, steps: list[Step], attribute: str, at_landmark: bool) -> bool:
    """`steps` are those of the rule's start, without the last if that takes an `attribute`."""
    if any(step.verb not in _FORWARD for step in (*steps, *rule.end)):
        return False
    if attribute and (rule.end or steps[-1].verb is not Verb.SKIP_TO or len(steps[-1].landmark) > 1):
        return False
    if at_landmark and (not steps or steps[0].verb is Verb.NEXT_LANDMARK):
        return False
    return not any(steps_in_code(rule)[: len(steps) + len(rule.end)])


def _reaching(step: Step, skip: str, consumes: bool) -> str:
    landmark = expression(step.landmark)
    return f"(?>{skip}{landmark})" if consumes else f"(?>{skip}(?={landmark}))"


def _to_attribute(step: Step, name: str, skip: str) -> list[str]:
    [tag] = step.landmark
    assert isinstance(tag, Tag)
    reached = (
        f"(?={expression(step.landmark)})<[^\\s/>]++"
        if tag.attributes
        else f"<{any_of([tag.name])}{NAME_END}"
    )
    return [
        f"(?>{skip}{reached})",
        f"(?: (?ai:{re.escape(name)})=(?=\\S)|{attribute_prefix(name)}){_ATTRIBUTE_VALUE}",
    ]


def _from_landmark(first: Step, parts: list[str]) -> str:
    landmark, rest = expression(first.landmark), "".join(parts[1:])
    if parts[0] == f"(?>{landmark})":
        return f"{landmark}(?:{rest}|)"
    return f"(?={landmark})(?:{''.join(parts)}|)"


def _to_end(rule: Rule, entered: list[Closer]) -> str:
    if rule.end:
        *before, final = rule.end
        passed = [
            _reaching(step, _skip(step, entered), consumes=step.verb is Verb.SKIP_TO) for step in before
        ]
        # As the last step, SkipTo leaves its landmark out of the value, and the other verbs take it in.
        return "".join(passed) + _reaching(
            final, _skip(final, entered), consumes=final.verb is not Verb.SKIP_TO
        )
    if not entered:
        return _REST[1:-1]
    *outer, inner = entered
    if not outer:
        return inner.flat_content()
    # It also has to end before anything that may end the outer elements.
    return f"[^<]*+(?=</{re.escape(inner.name)}>)|" + (
        inner.flat_content() if _stays_within(inner, outer) else "(?!)"
    )


def _stays_within(inner: Closer, outer: list[Closer]) -> bool:
    """Whether the flat content of an element holds no tag that may end one of those around it."""
    opening, closing = _bounds(outer)
    if inner.closing is None:
        return opening.isdisjoint(LEAVES)
    return closing is not None and opening | closing <= inner.opening | inner.closing


def _bounds(entered: Collection[Closer], nested_too: bool = False) -> tuple[set[str], set[str] | None]:
    """The tags, and the further closing tags, that may end an entered element. None is for any."""
    opening = {name for element in entered for name in element.opening}
    if any(element.closing is None for element in entered):
        return opening, None
    closing = {name for element in entered for name in element.closing or ()}
    return opening | closing if nested_too else opening, closing


def _may_leave(step: Step, entered: list[Closer]) -> bool:
    """Whether the step's own landmark may hold the end of an entered element."""
    opening, closing = _bounds(entered, nested_too=step.verb is not Verb.ENTER)
    return bool(entered) and any(
        token == ANY_TAG
        or (
            isinstance(token, Tag)
            and (token.name in opening or (token.closing and (closing is None or token.name in closing)))
        )
        for token in step.landmark
    )


def _skip(step: Step, entered: list[Closer], nested_too: bool = False) -> str:
    """Passes over as little as it can: markup only as a whole, and never an entered element's end."""
    if step.verb is Verb.NEXT_LANDMARK:
        return GAP
    opening, closing = _bounds(entered, nested_too)
    closers = "[A-Za-z][^\\s/>]*+" if closing is None else any_of(closing | opening)
    within = f"(?!<(?:{any_of(opening | COVERING_TAGS)}|/{closers}){NAME_END})"
    first = step.landmark[0]
    if isinstance(first, Tag) and closing is not None:
        onward = passing(opening if first.closing else {*opening, first.name}, {*closing, first.name})
        return f"[^<]*+(?:{within}<{MARKUP_REST}{onward})*?"
    if begins_with_markup(step.landmark):
        return f"[^<]*+(?:{within}<{MARKUP_REST}[^<]*+)*?"
    if isinstance(first, Text) and not first.any_case:
        others = f"[^<&{re.escape(first.text[0])}]*+"
    else:
        others = _OTHERS.get(first, r"\s*+")
    markup = f"{COMMENT}|{BOGUS_COMMENT}|{TAG}|{ENTITY}"
    # No word begins at a tag, so the commonest are passed without trying the landmark.
    common = (
        f"<(?:{common_tags(opening, closing | opening, ATTRIBUTES + '>')})|" if closing is not None else ""
    )
    one = f"{common}(?!{expression(step.landmark)})(?>[^<&]|{within}(?:{markup}|(?s:.)))"
    return f"{others}{LOOP}(?:{one}){others})*+"
