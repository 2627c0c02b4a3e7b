"""Run one rule, a landmark automaton, over one stretch of a page.

From Muslea, Minton and Knoblock, "A Hierarchical Approach to Wrapper Induction" (1999). Departures: an end
rule may run forward from the value's start, and Enter, Attribute and the JSON steps narrow the stretch, so
that a rule cannot run past its element to a neighbour's value.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import zip_longest
from typing import Any

from wrappers.html.covers import COVERING_TAGS
from wrappers.html.scripts import (
    Walker,
    content,
    quoted,
    referent,
    script_text,
    script_text_in_attribute,
    script_text_in_string,
)
from wrappers.html.syntax import Span, attribute_spans
from wrappers.html.text import Decoder, attribute_text, visible_text
from wrappers.rules.catalog import BACKWARD_VERBS, JSON_VERBS, MOVING_VERBS, STRUCTURE_VERBS, Rule, Step, Verb
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.finding import Finder, Search, finder
from wrappers.rules.runtime.grids import cell_in
from wrappers.rules.runtime.paths import Children, Element, around, children, children_like, nth, path_ends
from wrappers.rules.runtime.runs import characters, part, words
from wrappers.rules.tokens import Tag, Text

# What a step does with its match. Small integers, as this loop is most of an extraction's time.
_PASS, _STOP, _ENTER, _ENTER_LAZILY, _ATTRIBUTE, _JSON, _STRUCTURE, _TURN = range(8)
_Operation = tuple[int, Any, bool, Any]  # the action; the search; whether it is backward; a detail
_CUTS = {Verb.WORDS: words, Verb.PART: part, Verb.CHARACTERS: characters}
_CODE_SIGNS = frozenset(map(Text, '="{}'))


def decoder_of(rule: Rule, in_script: bool) -> Decoder:
    """How the text that a rule finds is written: as an attribute, as a script's string, or as markup."""
    for step in reversed(rule.start):
        if step.verb is Verb.ATTRIBUTE:
            return attribute_text
        if step.verb is Verb.QUOTED:
            in_attribute = any(other.verb is Verb.ATTRIBUTE for other in rule.start)
            return script_text_in_attribute if in_attribute else script_text_in_string
        if step.verb in JSON_VERBS:
            return script_text
    return script_text if in_script else visible_text


def steps_in_code(rule: Rule, in_script: bool = False) -> list[bool]:
    """For each step, whether it looks inside scripts and the other covering elements on purpose.

    It does once the rule has named such an element or gone into an attribute or JSON, and where its landmark
    is code: text that leads to JSON, or that holds one of `="{}`.
    """
    steps = rule.start + rule.end
    reads_json = any(step.verb in JSON_VERBS for step in steps)
    is_inside, flags = in_script, []
    for step, following in zip_longest(steps, steps[1:]):
        tags = [token for token in step.landmark if isinstance(token, Tag)]
        is_inside = is_inside or (not tags and (reads_json or not _CODE_SIGNS.isdisjoint(step.landmark)))
        flags.append(is_inside)
        from_behind = following is not None and following.verb in BACKWARD_VERBS
        names_cover = any(tag.name in COVERING_TAGS and tag.closing == from_behind for tag in tags[-2:])
        is_inside = is_inside or names_cover or not (step.landmark or step.verb in STRUCTURE_VERBS)
    return flags


def entered_name(step: Step) -> str:
    tag = step.landmark[-1]
    assert isinstance(tag, Tag)
    return tag.name


class Automaton:
    """A rule, ready to run. The learner gives it `finders` and `children` that remember their results."""

    def __init__(
        self,
        rule: Rule,
        finders: Callable[[Landmark], Finder] = finder,
        in_script: bool = False,
        children: Children = children,
    ) -> None:
        self.rule, self._finders, self._children = rule, finders, children
        self.decode = decoder_of(rule, in_script)
        self._in_code = steps_in_code(rule, in_script)
        self.ends_itself = bool(rule.end) or any(step.verb not in MOVING_VERBS for step in rule.start)
        self._must_close = not rule.end and bool(rule.start) and rule.start[-1].verb is Verb.ENTER
        self._operations = self._compile(lazily=True)

    @cached_property
    def _eager_operations(self) -> list[_Operation]:
        return self._compile(lazily=False)

    def past_opening(self, text: str, opening: int, high: int) -> int:
        """Where the first landmark, found at `opening`, ends."""
        landmark = self.rule.start[0].landmark if self.rule.start else ()
        found = self._finders(landmark).pattern.match(text, opening, high) if landmark else None
        return found.end() if found else opening

    def value(self, text: str, low: int, high: int) -> str:
        found = self.run(text, low, high)
        return self.decode(text[found[0] : found[1]]) if found else ""

    def run(
        self, text: str, low: int, high: int, operations: list[_Operation] | None = None
    ) -> tuple[int, int, int] | None:
        """The start and end of what the rule finds in text[low:high], and where its first landmark is."""
        whole = low, high
        ahead, behind = low, high  # where the next forward and the next backward step begin
        reach, start, opening = low, -1, -1
        unchecked: tuple[tuple[Callable[[str, int, int], int], int], ...] = ()
        for action, search, is_backward, detail in operations or self._operations:
            if search:
                found = search(text, low, behind) if is_backward else search(text, ahead, high)
                if found is None:
                    return None
                behind, reach = found.span()
                if opening < 0:
                    opening = behind
                if action == _PASS:
                    ahead = reach
                elif action == _STOP:
                    ahead, behind = behind, reach
                else:
                    low = ahead = reach
                    if action == _ENTER:
                        high = detail(text, reach, high)
                    else:
                        unchecked += ((detail, reach),)
                    behind = high
            elif action == _TURN:
                start = low = ahead
                behind = high
            else:
                inner = (
                    _attribute(text, behind, ahead, *detail)
                    if action == _ATTRIBUTE
                    else detail(text, ahead, high)
                )
                if inner is None:
                    return None
                ahead, behind = low, high = inner
        start, end = (ahead, high) if start < 0 else (start, behind)
        for end_of, entered in unchecked:
            furthest = max(reach, end)
            if end_of(text, entered, furthest) < furthest:
                return self.run(text, *whole, self._eager_operations)
        if self._must_close and end == len(text):
            return None  # the element never ends, and the rest of the page is not its value
        return start, end, start if opening < 0 else opening

    def _compile(self, lazily: bool) -> list[_Operation]:
        steps = self.rule.start + self.rule.end
        operations: list[_Operation] = []
        for index, step in enumerate(steps):
            if index == len(self.rule.start):
                operations.append((_TURN, None, False, None))
            later = steps[index + 1 :]
            if step.verb is Verb.ATTRIBUTE:
                operations.append((_ATTRIBUTE, None, False, (step.names[0], steps[index - 1].landmark)))
            elif step.verb in JSON_VERBS:
                if operations and operations[-1][0] == _JSON:
                    operations[-1][3].steps.append(step)
                else:
                    operations.append((_JSON, None, False, _JsonPath([step])))
            elif step.verb in STRUCTURE_VERBS:
                to_tag = bool(later) and later[0].verb is Verb.ATTRIBUTE
                operations.append((_STRUCTURE, None, False, _narrowing(step, to_tag, self._children)))
            elif step.verb is Verb.ENTER:
                # The end of a large element is costly to find; mostly it is enough that it has not come yet.
                is_lazy = lazily and _stops_short(later, bool(self.rule.end))
                search = self._search(step, self._in_code[index])
                ending = self._finders(step.landmark).ending(entered_name(step))
                operations.append((_ENTER_LAZILY if is_lazy else _ENTER, search, False, ending))
            else:
                search = self._search(step, self._in_code[index])
                action = _PASS if step.verb in (Verb.SKIP_TO, Verb.BACK_TO) else _STOP
                operations.append((action, search, step.verb in BACKWARD_VERBS, None))
        return operations

    def _search(self, step: Step, in_code: bool) -> Search:
        landmark = self._finders(step.landmark)
        if step.verb in BACKWARD_VERBS:
            return partial(landmark.last, in_code=in_code)
        if step.verb is Verb.NEXT_LANDMARK:
            return landmark.next
        return landmark.first_in_code if in_code else landmark.first


def _stops_short(later: tuple[Step, ...], has_end: bool) -> bool:
    """Whether the later steps only go forward, and end the value by themselves."""
    verbs = {step.verb for step in later}
    if verbs & BACKWARD_VERBS or verbs & STRUCTURE_VERBS:
        return False
    return has_end or bool(verbs & {Verb.ENTER, Verb.ATTRIBUTE, *JSON_VERBS})


def _narrowing(step: Step, to_tag: bool, children: Children) -> Callable[[str, int, int], Span | None]:
    """What a step that goes by structure goes into: an element's content or, `to_tag`, its opening tag."""
    if step.verb in _CUTS:
        return partial(_CUTS[step.verb], step.numbers)
    if step.verb in (Verb.COLUMN, Verb.ROW):
        return partial(cell_in, step.verb is Verb.COLUMN, step.names[0] if step.names else step.numbers[0])
    elements: Callable[[Landmark, str, int, int], Iterator[Element]] = around
    if step.verb is not Verb.AROUND:
        elements = partial(children_like if step.verb is Verb.CHILD else path_ends, children=children)

    def narrow(text: str, low: int, high: int) -> Span | None:
        found = nth(elements(step.landmark, text, low, high), step.numbers[0] if step.numbers else 1)
        if found is None or (found.end == len(text) and not to_tag):
            return None
        return (found.opening, found.start) if to_tag else (found.start, found.end)

    return narrow


def _attribute(text: str, one_edge: int, other_edge: int, name: str, landmark: Landmark) -> Span | None:
    start, end = sorted((one_edge, other_edge))
    if len(landmark) > 1 and (last_tag := finder(landmark[-1:]).last(text, start, end, in_code=True)):
        start = last_tag.start()
    return next(((a, b) for key, a, b in attribute_spans(text, start, end) if key == name), None)


class _JsonPath:
    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps

    def __call__(self, text: str, start: int, end: int) -> Span | None:
        walker = Walker(text, end)
        at: int | None = start
        for step in self.steps:
            if at is None:
                break
            if step.verb is Verb.KEY:
                at = walker.member(at, *step.names)
            elif step.verb is Verb.WHERE:
                at = walker.item_where(at, *step.names)
            elif step.verb is Verb.QUOTED:
                return quoted(text, at, end)
            elif step.verb is Verb.ITEM:
                item = nth(walker.items(at), step.numbers[0])
                at = item[0] if item else None
            elif step.verb is Verb.FOLLOW:
                at = referent(text, at, start, end)
        value = None if at is None else walker.value(at)
        return value and content(text, value)
