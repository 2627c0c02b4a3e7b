"""Find a list in its parent, and cut it into items."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from wrappers.html.covers import (
    COVERING_TAGS,
    MARKUP_REST,
    brackets_alternate,
    cover_end,
    covered_end,
    passing,
)
from wrappers.html.scripts import Walker, content, script_text
from wrappers.html.searching import encoded, rfind_folded
from wrappers.html.syntax import NAME_END, TAG_REST, Span, any_of
from wrappers.rules.catalog import Listing, Rule, Step, Value, Verb
from wrappers.rules.landmarks import Landmark, expression
from wrappers.rules.runtime.automata import Automaton, entered_name, steps_in_code
from wrappers.rules.runtime.elements import closer
from wrappers.rules.runtime.finding import Finder, finder
from wrappers.rules.runtime.paths import children_like, path_ends
from wrappers.rules.runtime.shortcuts import shortcut
from wrappers.rules.tokens import Tag

_NESTING_FOLLOWED = 3
_ITEM, _COVER = 2, 4
_COVERING = f"{any_of(COVERING_TAGS)}{NAME_END}"
_REST = 30  # lists that are cut with care after one that needed it
_LONG = 2000  # characters, from which it pays to find the first and the last item by their literal


class Cutter:
    """Finds a list in its parent and cuts it into items."""

    def __init__(self, listing: Listing, finders: Callable[[Landmark], Finder] = finder) -> None:
        self._regions = [Automaton(rule, finders) for rule in listing.rules]
        self._each = [Automaton(rule, finders) for rule in listing.each]
        is_parted = _is_parted(listing)
        self._parts = Cutter(Listing(Value(), each=listing.rules), finders) if is_parted else None
        self._tail = finders(listing.tail) if listing.tail else None
        self._separator = finders(listing.separator) if listing.separator else None
        self._items = _one_pass(listing) if finders is finder else None
        self._inner = Cutter(listing.split, finders) if listing.split else None
        is_reworked = listing.unless or listing.split
        # The rule for an item, where `cut` does no more than run it again and again within `regions`.
        is_plain = self._items or (not listing.tail and _runs_from_tag_to_tag(listing.each))
        self.plain_rule = self._each[0] if is_plain and not (is_reworked or is_parted) else None
        self.is_whole = bool(self._items) and listing.rules == (Rule(),) and not is_reworked
        self._unless = list(map(finders, listing.unless))
        self._descent = _descent(listing)
        self.yields_script = not (listing.each or listing.separator) or self._regions[0].decode is script_text

    def spans(self, text: str, low: int, high: int) -> list[Span]:
        if self.is_whole:
            return self._all_items(text, low, high)
        if self._parts:
            return [span for part in self._parts.cut(text, low, high) for span in self.cut(text, *part)]
        return next(filter(None, (self.cut(text, *region) for region in self.regions(text, low, high))), [])

    def regions(self, text: str, low: int, high: int) -> Iterable[Span]:
        """Where each of the list's rules has it. The first stretch that holds an item counts."""
        return (found[:2] for region in self._regions if (found := region.run(text, low, high)))

    def cut(self, text: str, low: int, high: int) -> list[Span]:
        spans = self._all_items(text, low, high)
        spans = [span for span in spans if not self.leaves_out(text, span)] if self._unless else spans
        return [part for span in spans for part in self._inner.spans(text, *span)] if self._inner else spans

    def leaves_out(self, text: str, item: Span) -> bool:
        return any(landmark.first(text, *item) for landmark in self._unless)

    def _all_items(self, text: str, low: int, high: int) -> list[Span]:
        if step := self._descent:
            elements = children_like if step.verb is Verb.CHILD else path_ends
            return [(item.start, item.end) for item in elements(step.landmark, text, low, high)]
        if self._items and (spans := self._items.spans(text, low, high)) is not None:
            return spans
        if self._each:
            return list(self.iterate(text, low, high))
        if self._separator:
            return list(self._split(self._separator, text, low, high))
        if low and text[low - 1] in "\"'":
            return [(low, high)]  # one string where an array could stand
        return [span for item in Walker(text, high).items(low) if (span := content(text, item))]

    def iterate(self, text: str, at: int, high: int) -> Iterator[Span]:
        """An item ends where its rule says, or else where the next one opens."""
        upcoming = [automaton.run(text, at, high) for automaton in self._each]
        tail = self._tail.first(text, at, high) if self._tail else None
        unended: int | None = None
        while True:
            if self._tail and tail and tail.start() < at:
                tail = self._tail.first(text, at, high)
            opening, number, start, end = _earliest(upcoming, high)
            if tail and tail.start() < opening:
                opening, number = tail.start(), -1
            if unended is not None:
                yield unended, opening
            if number < 0:
                return
            automaton = self._each[number]
            unended = None if automaton.ends_itself else start
            if unended is None:
                yield start, end
            at = end if unended is None else start
            if at <= opening:
                at = max(automaton.past_opening(text, opening, high), opening + 1)
            for other, found in enumerate(upcoming):
                if found and (other == number or found[2] < at):
                    upcoming[other] = self._each[other].run(text, at, high)

    @staticmethod
    def _split(separator: Finder, text: str, at: int, high: int) -> Iterator[Span]:
        while found := separator.first(text, at, high):
            yield at, found.start()
            at = found.end()
        yield at, high


def _is_parted(listing: Listing) -> bool:
    """Whether the list lies in several regions, which are themselves cut like items."""
    return listing.repeats and all(rule.start for rule in listing.rules)


def _one_pass(listing: Listing) -> "_OnePass | None":
    is_simple = listing.each and not listing.tail and _OnePass.can_find(listing.each)
    return _OnePass(listing.each[0]) if is_simple else None


def _descent(listing: Listing) -> Step | None:
    """The Child or Path step that gives the items, if one does."""
    first = listing.each[0].start[0] if listing.each else None
    return first if first and first.verb in (Verb.CHILD, Verb.PATH) else None


def _runs_from_tag_to_tag(rules: tuple[Rule, ...]) -> bool:
    if len(rules) != 1 or len(rules[0].start) != 1 or not rules[0].end:
        return False
    steps = rules[0].start + rules[0].end
    may_be_empty = steps[0].verb is Verb.SKIP_UNTIL and _name_of(steps[0]) == _name_of(steps[1])
    return not (may_be_empty or any(steps_in_code(rules[0]))) and all(
        step.verb in (Verb.SKIP_TO, Verb.SKIP_UNTIL)
        and all(isinstance(token, Tag) for token in step.landmark)
        for step in steps
    )


def _name_of(step: Step) -> tuple[str, bool] | None:
    first = step.landmark[0] if step.landmark else None
    return (first.name, first.closing) if isinstance(first, Tag) else None


def _earliest(upcoming: list[tuple[int, int, int] | None], high: int) -> tuple[int, int, int, int]:
    """Of the items that several rules find next, the first: its opening, its rule's number, and its span."""
    coming = [(found[2], number, found[0], found[1]) for number, found in enumerate(upcoming) if found]
    return min(coming) if coming else (high, -1, high, high)


class _OnePass:
    """Finds all the items with one expression, where each begins with a tag."""

    def __init__(self, rule: Rule) -> None:
        [self._step] = rule.start
        self._end = rule.end
        self._finder = finder(self._step.landmark)
        self._closer = closer(entered_name(self._step)) if self._step.verb is Verb.ENTER else None
        self._rest = 0
        self._ends_itself = bool(rule.end) or self._step.verb is Verb.ENTER

    @staticmethod
    def can_find(rules: tuple[Rule, ...]) -> bool:
        if len(rules) != 1 or len(rules[0].start) != 1:
            return False
        [step], end = rules[0].start, rules[0].end
        first = step.landmark[0] if step.landmark else None
        if not isinstance(first, Tag):
            return False
        closing = (Step(Verb.SKIP_UNTIL, (Tag(first.name, closing=True),)),)
        is_element = (
            step.verb is Verb.SKIP_UNTIL and end == closing and len(step.landmark) == 1 and not first.closing
        )
        return is_element or (not end and step.verb in (Verb.ENTER, Verb.SKIP_TO, Verb.SKIP_UNTIL))

    @cached_property
    def _found(self) -> str:
        """Matches from a "<". Its groups: just past that; the item; an item whose end is beyond the
        expression; a covering tag instead."""
        item = "()"
        if self._closer:
            item = f"(?<!/>)({self._closer.flat_content(_NESTING_FOLLOWED)})"
        elif self._end:
            item = shortcut(Rule((), self._end)) or "(?!)()"
        return f"<(?:(){expression(self._step.landmark)[1:]}(?:{item}|())|(?={_COVERING})())"

    @cached_property
    def _careful(self) -> re.Pattern[str]:
        """Reads every tag on its way to the next item."""
        first = self._step.landmark[0]
        assert isinstance(first, Tag)
        onward = passing((), [first.name]) if first.closing else passing([first.name])
        return re.compile(rf"{onward}(?:<(?!{_COVERING}){MARKUP_REST}{onward})*?(?:{self._found}|\Z)")

    @cached_property
    def _quick(self) -> re.Pattern[str]:
        """Twice as quick, and right where no tag or comment holds an angle bracket."""
        return re.compile(self._found.replace(TAG_REST, "[^>]*+"))

    def spans(self, text: str, low: int, high: int) -> list[Span] | None:
        """None where the markup is beyond the expression."""
        if high - low <= _LONG:
            return self._spans(self._careful, text, low, high, high)
        last = high
        if len(self._finder.literal) > 2:
            if not (first := self._finder.first(text, low, high)):
                return []
            low = first.start()
            last = rfind_folded(text, encoded(self._finder.literal), low, high)
        self._rest -= 1
        if self._rest < 0:
            spans = self._spans(self._quick, text, low, last, high)
            if spans and self._is_tidy(text, low, spans[-1], high):
                return spans
            self._rest = _REST
        return self._spans(self._careful, text, low, last, high)

    def _is_tidy(self, text: str, low: int, final: Span, high: int) -> bool:
        """Whether nothing up to the final item could have misled the quick expression."""
        opening = text.rfind("<", low, final[0] + (self._step.verb is Verb.SKIP_UNTIL))
        end = final[1] if self._ends_itself else opening
        return brackets_alternate(text, low, end) and not cover_end(text, low, opening, high)

    def _spans(
        self, pattern: re.Pattern[str], text: str, low: int, last: int, high: int
    ) -> list[Span] | None:
        """`last` is a position after which no item opens."""
        spans: list[Span] = []
        enters = self._closer is not None
        while low <= last:
            odd = None
            for found in pattern.finditer(text, low, high):
                if found.lastindex != _ITEM:
                    odd = found
                    break
                spans.append(span := found.span(_ITEM) if enters else (found.start(1) - 1, found.end()))
                if span[1] > last:
                    break
            if odd is None or not odd.lastindex:
                break
            if odd.lastindex == _COVER:
                low = covered_end(text, odd.end() - 1, high)
            elif self._closer:
                spans.append((odd.end(), low := self._closer.end(text, odd.end(), high)))
            else:
                return None
        if self._ends_itself:
            return None if spans and spans[-1][1] == len(text) else spans
        edge = self._step.verb is Verb.SKIP_TO
        return [(span[edge], following[0]) for span, following in pairwise([*spans, (high, high)])]
