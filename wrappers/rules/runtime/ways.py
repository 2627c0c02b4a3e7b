"""Run one rule by the quickest means that can tell: a stencil, its shortcut or, last, its automaton."""

import re
from collections.abc import Iterable
from functools import cached_property

from wrappers.html.syntax import Span
from wrappers.pages import Page
from wrappers.rules.catalog import BACKWARD_VERBS, Rule, Verb
from wrappers.rules.runtime.automata import Automaton, steps_in_code
from wrappers.rules.runtime.finding import Match, Search, finder
from wrappers.rules.runtime.shortcuts import shortcut
from wrappers.rules.runtime.stencils import Field, divided
from wrappers.rules.runtime.stocks import ValueStencils
from wrappers.rules.tokens import Text, is_word

_SEARCHING = (Verb.SKIP_TO, Verb.SKIP_UNTIL, Verb.ENTER)
_LONG = 800  # characters, from which jumping to the first landmark is quicker than reading up to it


class Way:
    """With `exactly`, what it finds keeps the tags at its edges. It is run `wait` times before it compiles
    anything, as that takes milliseconds."""

    def __init__(self, rule: Rule, in_script: bool = False, exactly: bool = True, wait: int = 0) -> None:
        self.automaton = Automaton(rule, in_script=in_script)
        self._in_script, self._wait = in_script, wait
        is_searched = (
            rule.start and rule.start[0].verb in _SEARCHING and not steps_in_code(rule, in_script)[0]
        )
        self._first = finder(rule.start[0].landmark) if is_searched else None
        self._goes_back = any(step.verb in BACKWARD_VERBS for step in rule.start)
        # Both find the first landmark, and read on. They are made when they are first needed.
        self._pattern: re.Pattern[str] | None = None
        self._on_trust: Search | None = None
        self._from_start: Search = self._compile_and_match
        self.field: Field | None = None  # the steps that a stencil can take
        self.rest: Way | None = None  # those that are left to run in its group
        self.column: int | str | None = None  # which the rule begins with; `rest` then runs in the cell
        head, rest = divided(rule)
        if rule.start and (first := rule.start[0]).verb is Verb.COLUMN:
            self.column, rest = (first.names or first.numbers)[0], Rule(rule.start[1:], rule.end)
            self.rest = None if rest == Rule() else Way(rest, in_script)
        elif not (in_script or rest):
            self.field = Field(self.automaton, exactly)
        elif rest and head.start and not in_script:
            self.rest = Way(rest, in_code := steps_in_code(rule)[len(head.start)])
            self.field = Field(Automaton(head), exactly or in_code or not _goes_by_words(rest))

    @cached_property
    def _stencils(self) -> ValueStencils | None:
        return ValueStencils(self.field) if self.field and not self._goes_back else None

    @cached_property
    def _from_landmark(self) -> re.Pattern[str] | None:
        source = shortcut(self.automaton.rule, at_landmark=True)
        return re.compile(source) if source else None

    def _compile_and_match(self, text: str, low: int, high: int) -> Match | None:
        source = None if self._in_script else shortcut(self.automaton.rule)
        self._from_start = re.compile(source or "(?!)").match
        return self._from_start(text, low, high)

    def near(self, text: str, low: int, high: int) -> Span | None:
        """What the rule finds in a short stretch, such as an item."""
        found = self._from_start(text, low, high)
        return found.span(1) if found else self._run(text, low, high)

    def texts(self, page: Page, spans: Iterable[Span]) -> list[str]:
        """What the rule finds in each stretch, or "" for nothing."""
        text, texts = page.text, []
        longest = _LONG if self._first and self._first.jumps and not page.plain else len(text)
        for low, high in spans:
            if high - low > longest:
                span = self.far(text, low, high)
            elif found := self._from_start(text, low, high):
                texts.append(found[1])
                continue
            else:
                span = self._run(text, low, high)
            texts.append(text[span[0] : span[1]] if span else "")
        return texts

    def far(self, text: str, low: int, high: int, unproven: list[int] | None = None) -> Span | None:
        """What the rule finds in a long stretch.

        With `unproven`, its first landmark may be taken on trust. Its place is then added, for the caller to
        make sure that it is not covered.
        """
        if unproven is not None and (search := self._on_trust):
            if (found := search(text, low, high)) is None:
                return None
            unproven.append(found.start())
        elif self._first is None or self._wait:
            self._wait -= bool(self._wait)
            return self._run(text, low, high)
        elif (found := self._first.first(text, low, high)) is None:
            return None
        elif self._pattern:
            found = self._pattern.match(text, found.start(), high) or found
        if group := found.lastgroup:
            return self.rest.near(text, *found.span(group)) if self.rest else found.span(group)
        return self._without_stencil(found, low, high)

    def _without_stencil(self, found: Match, low: int, high: int) -> Span | None:
        assert self._first
        text, at, short, stencils = found.string, found.start(), self._from_landmark, self._stencils
        if stencils:
            stencils.note_miss(text, at, high)
        if (pattern := (stencils and stencils.pattern) or short or self._first.pattern) is not self._pattern:
            self._pattern = pattern
            self._on_trust = None if self._first.in_text else self._first.reading_on(pattern)
        if short and found.re is not short:
            found = short.match(text, at, high) or found
        return found.span(1) if found.lastindex else self._run(text, low if self._goes_back else at, high)

    def _run(self, text: str, low: int, high: int) -> Span | None:
        found = self.automaton.run(text, low, high)
        return found and found[:2]


def _goes_by_words(rule: Rule) -> bool:
    """Whether it makes no difference to a rule if its stretch has more tags at its edges."""
    steps = rule.start + rule.end
    tokens = [token for step in steps for token in step.landmark]
    return (
        all(step.verb in (Verb.SKIP_TO, Verb.SKIP_UNTIL, Verb.WORDS) for step in steps)
        and all(isinstance(token, Text) or is_word(token) for token in tokens)
        and not any(steps_in_code(rule))
    )
