"""Run one rule by the quickest means that can tell: a stencil, its shortcut or, last, its automaton."""

import re
from collections.abc import Callable
from functools import cached_property

from wrappers.html.syntax import Span
from wrappers.rules.catalog import BACKWARD_VERBS, Rule, Verb
from wrappers.rules.runtime.automata import Automaton, steps_in_code
from wrappers.rules.runtime.finding import Match, finder
from wrappers.rules.runtime.shortcuts import shortcut
from wrappers.rules.runtime.stencils import Field, divided
from wrappers.rules.runtime.stocks import ValueStencils

_SEARCHING = (Verb.SKIP_TO, Verb.SKIP_UNTIL, Verb.ENTER)


class Way:
    """With `exactly`, what it finds keeps the tags at its edges. It is run `wait` times before it compiles
    anything, as that takes milliseconds."""

    def __init__(self, rule: Rule, in_script: bool = False, exactly: bool = True, wait: int = 0) -> None:
        self.automaton = Automaton(rule, in_script=in_script)
        self._in_script, self._exactly, self._wait = in_script, exactly, wait
        is_searched = (
            rule.start and rule.start[0].verb in _SEARCHING and not steps_in_code(rule, in_script)[0]
        )
        self._first = finder(rule.start[0].landmark) if is_searched else None
        self._goes_back = any(step.verb in BACKWARD_VERBS for step in rule.start)
        self._pattern: re.Pattern[str] | None = None  # matches where the first landmark does, and reads on

    @cached_property
    def field(self) -> Field | None:
        """The steps that a stencil can take."""
        head, rest = divided(self.automaton.rule)
        if self._in_script or (rest and not head.start):
            return None
        return Field(Automaton(head), True) if rest else Field(self.automaton, self._exactly)

    @cached_property
    def rest(self) -> "Way | None":
        """The steps that are left to run in a stencil's group."""
        head, rest = divided(self.automaton.rule)
        return Way(rest, steps_in_code(self.automaton.rule)[len(head.start)]) if rest else None

    @cached_property
    def _stencils(self) -> ValueStencils | None:
        return ValueStencils(self.field) if self.field and not self._goes_back else None

    @cached_property
    def _from_landmark(self) -> re.Pattern[str] | None:
        source = shortcut(self.automaton.rule, at_landmark=True)
        return re.compile(source) if source else None

    @cached_property
    def _from_start(self) -> Callable[[str, int, int], Match | None]:
        return re.compile((None if self._in_script else shortcut(self.automaton.rule)) or "(?!)").match

    def near(self, text: str, low: int, high: int) -> Span | None:
        """What the rule finds in a short stretch, such as an item."""
        found = self._from_start(text, low, high)
        return found.span(1) if found else self._run(text, low, high)

    def far(self, text: str, low: int, high: int, unproven: list[int] | None = None) -> Span | None:
        """What the rule finds in a long stretch.

        With `unproven`, its first landmark may be taken on trust. Its place is then added, for the caller to
        make sure that it is not covered.
        """
        if (first := self._first) is None or self._wait:
            self._wait -= bool(self._wait)
            return self._run(text, low, high)
        pattern = self._pattern
        if unproven is None or first.in_text:
            if (found := first.first(text, low, high)) and pattern:
                found = pattern.match(text, found.start(), high)
        elif found := first.anywhere(text, low, high, pattern):
            unproven.append(found.start())
        if found is None:
            return None
        if group := found.lastgroup:
            return self.rest.near(text, *found.span(group)) if self.rest else found.span(group)
        return self._without_stencil(found, low, high)

    def _without_stencil(self, found: Match, low: int, high: int) -> Span | None:
        text, at, short, stencils = found.string, found.start(), self._from_landmark, self._stencils
        if stencils:
            stencils.note_miss(text, at, high)
        self._pattern = (stencils and stencils.pattern) or short
        if short and found.re is not short:
            found = short.match(text, at, high) or found
        return found.span(1) if found.lastindex else self._run(text, low if self._goes_back else at, high)

    def _run(self, text: str, low: int, high: int) -> Span | None:
        found = self.automaton.run(text, low, high)
        return found and found[:2]
