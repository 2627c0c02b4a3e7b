"""Keep the stencils of a value or a list, match them, and make another when many stretches have missed."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from operator import attrgetter, getitem
from statistics import mode
from typing import Any

from wrappers.html.syntax import Span
from wrappers.rules.landmarks import expression
from wrappers.rules.runtime.automata import Automaton
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.finding import finder
from wrappers.rules.runtime.stencils import (
    TO_THE_END,
    Field,
    cutting_stencil,
    gap_stencil,
    open_stencil,
    opening_of,
    stencil,
)

PATIENCE = 16  # misses; it doubles with each attempt, as one takes some milliseconds
_MOST_KEPT = 4
_TRIED = 50  # items, of which one is to be the sample
_ITEM, _UNFIT = "item", "unfit"
_SLOT = re.compile(r"(?:cut|fit)\d")
_MISS = 2  # so many matched items save what it costs to take a single one by the rule
_MOST_CREDIT = 12
_RECOVERY = 0.03  # for each list that is cut without stencils, so that they are tried again
# Stands in for the match of an item that has no stencil: its first group can tell nothing.
_NO_SLOT = "none"
[_UNMATCHED] = re.finditer(f"(){{0}}(?P<{_NO_SLOT}>)", "")
_slot_of = attrgetter("lastgroup")
_group_of: Callable[[Any, int], Any] = getitem  # quicker than `Match.group`


class _Stock:
    """The stencils of one sort. Each has a slot, with whose name the names of its groups begin."""

    def __init__(self, sort: str) -> None:
        self.sources: list[str] = []
        self._sort, self._misses, self._patience = sort, 0, PATIENCE

    def note(self, misses: int, make: Callable[[str], str]) -> bool:
        """Count misses, and make a stencil once there are enough to pay for one. True if one was added."""
        self._misses += misses
        if self._misses < self._patience:
            return False
        self._misses, self._patience = 0, self._patience * 2
        kept = self.sources[: _MOST_KEPT - 1]
        if source := make(f"{self._sort}{len(kept)}"):
            self.sources = [*kept, source]
        return bool(source)


class ValueStencils:
    """Stencils for one value of a page, from its rule's first landmark on."""

    def __init__(self, field: Field) -> None:
        self._field, self._stock = field, _Stock("value")
        # Matches where the landmark does. If a stencil fits, `lastgroup` is the value's place.
        self.pattern: re.Pattern[str] | None = None

    def note_miss(self, text: str, at: int, high: int) -> None:
        def make(slot: str) -> str:
            source = stencil(text, at, high, {slot: self._field})
            return "" if source.endswith(TO_THE_END) else source

        if self._stock.note(1, make):
            landmark = expression(self._field.automaton.rule.start[0].landmark)
            self.pattern = re.compile("|".join([*self._stock.sources, landmark]))


class Items:
    """The stretches of some lists' items, each with the match of its stencil."""

    __slots__ = ("_slots", "_spans", "groups", "matches", "missed", "uncut")

    def __init__(self, spans: Sequence[Span] = ()) -> None:
        self.matches = [_UNMATCHED] * len(spans)
        self.uncut = dict(enumerate(spans))  # those that no stencil has cut out, by their number
        self.missed: tuple[list[Span], int] = [], 0  # of those, one list's; and where that list ends
        # For each field, the number of its group in each stencil, which a match names as its `lastgroup`.
        self.groups: Mapping[str, Mapping[str, int]] = {}
        self._slots: list[str] = []
        self._spans: list[Span] = []

    def add(self, spans: Sequence[Span]) -> int:
        """Returns how many items there now are."""
        self.uncut.update(enumerate(spans, len(self.matches)))
        self.matches += [_UNMATCHED] * len(spans)
        return len(self.matches)

    def texts(self, field: str) -> list[Any]:
        """What each item's stencil has in a field's group; None where it cannot tell."""
        return list(map(_group_of, self.matches, self._numbers(field)))

    def places(self, field: str) -> list[Span]:
        """As `texts`, but their spans; (-1, -1) where it cannot tell."""
        return list(map(re.Match.span, self.matches, self._numbers(field)))

    @property
    def spans(self) -> list[Span]:
        if len(self.uncut) == len(self.matches):
            return list(self.uncut.values())
        if not self._spans:
            self._spans = self.places(_ITEM)
            for number, span in self.uncut.items():
                self._spans[number] = span
        return self._spans

    def _numbers(self, field: str) -> Iterable[int]:
        slots = self._slots = self._slots or list(map(_slot_of, self.matches))
        return map(self.groups[field].__getitem__, slots)


class ListStencils:
    """Stencils for the items of a list. A field's group is None where the stencil cannot tell its place.

    Some span an item and the usual gap after it, and so cut the list as they go; some pass the other gaps;
    and some fit the beginning of an item that the cutter has found.
    """

    def __init__(self, cutter: Cutter, fields: Mapping[str, Field]) -> None:
        self._cutter, self._fields = cutter, fields
        self._cuts, self._gaps, self._fits = _Stock("cut"), _Stock("gap"), _Stock("fit")
        self._cutting = self._fitting = re.compile("(?!)")
        self._credit = 0.0  # while it lasts, cutting by stencils pays
        self._groups = {name: {_NO_SLOT: 1} for name in (_ITEM, *fields)}

    def cut(self, text: str, stretches: Iterable[Span], items: Items) -> list[int]:
        """Add the items of the list in each stretch. Returns how many there are after each."""
        cutter, matches, counts = self._cutter, items.matches, []
        if (each := cutter.plain_rule) is None:
            return [items.add(cutter.spans(text, *stretch)) for stretch in stretches]
        count = len(matches)
        for stretch in stretches:
            for start, end in (stretch,) if cutter.is_whole else cutter.regions(text, *stretch):
                missed = self._cut_region(each, text, start, end, items)
                if missed and len(missed) > len(items.missed[0]):
                    items.missed = missed, end
                if count < (count := len(matches)):
                    break
            counts.append(count)
        return counts

    def _cut_region(self, each: Automaton, text: str, at: int, high: int, items: Items) -> list[Span]:
        """Returns the items that a stencil could have cut, and none did."""
        missed: list[Span] = []
        while self._credit > 0 and at < high:
            run = [*filter(_slot_of, self._cutting.finditer(text, at, high))]
            at = run.pop().start() if run and run[-1].lastgroup == _UNFIT else high
            items.matches += run
            if self._credit < _MOST_CREDIT:
                self._credit = min(_MOST_CREDIT, self._credit + len(run))
            if at < high and at == (at := self._next_opening(each, text, at, high)):
                if not (span := next(self._cutter.iterate(text, at, high), None)):
                    return missed
                items.add([span])
                missed.append(span)
                self._credit, at = self._credit - _MISS, span[1]
        if at < high:
            items.add(rest := self._cutter.cut(text, at, high))
            missed += rest
            self._credit += _RECOVERY if self._cuts.sources else 0
        return missed

    def _next_opening(self, each: Automaton, text: str, at: int, high: int) -> int:
        """Where the next item's landmark begins, or `high`."""
        found = finder(each.rule.start[0].landmark).first(text, at, high)
        opening = found.start() if found else high
        if at < opening and self._gaps.note(1, lambda _: gap_stencil(text, at, opening, high, each.rule)):
            self._join()
        return opening

    def _join(self) -> None:
        """Where no item or gap fits, the last branch takes all that is left, and so ends the search."""
        self._cutting = re.compile(
            "|".join([*self._cuts.sources, *self._gaps.sources, f"(?P<{_UNFIT}>(?s:.+))"])
        )

    def fit(self, text: str, items: Items) -> None:
        """Match the items that were cut without a stencil, and make more stencils if that will pay."""
        items.groups = self._groups
        if not items.uncut:
            return
        missed, matches, match = [], items.matches, self._fitting.match
        for number, span in items.uncut.items() if self._fields else ():
            if span[1] < len(text) and (found := match(text, *span)):
                matches[number] = found
            else:
                missed.append(span)
        if missed and self._fits.note(len(missed), partial(self._new_fit, text, missed)):
            self._fitting = re.compile("|".join(self._fits.sources))
            self._number_groups(self._fitting)
        if items.missed[0] and self._cuts.note(len(items.uncut), partial(self._new_cut, text, *items.missed)):
            self._join()
            self._number_groups(self._cutting)
            self._credit = _MOST_CREDIT

    def _new_fit(self, text: str, missed: list[Span], slot: str) -> str:
        source = stencil(text, *_usual(text, missed), self._named(slot))
        return source and f"{source}(?P<{slot}>)"

    def _new_cut(self, text: str, uncut: list[Span], high: int, slot: str) -> str:
        """Without credit no stencil was tried, so the sample is sought among the items that do miss."""
        each, match = self._cutter.plain_rule, self._cutting.match
        assert each
        tried = ((span, match(text, opening_of(text, span[0], each.rule), high)) for span in uncut[:_TRIED])
        if not (missed := [span for span, found in tried if not found or found.lastgroup in (None, _UNFIT)]):
            return ""
        sample = text, _usual(text, missed), high, each, slot + _ITEM, self._named(slot)
        source = (self._cuts.sources and open_stencil(*sample)) or cutting_stencil(*sample)
        return source and f"{source}(?P<{slot}>)"

    def _named(self, slot: str) -> dict[str, Field]:
        return {slot + name: field for name, field in self._fields.items()}

    def _number_groups(self, pattern: re.Pattern[str]) -> None:
        """The old numbers are left as they are, for the matches that have been made."""
        index = pattern.groupindex
        slots = [slot for slot in index if _SLOT.fullmatch(slot)]
        self._groups = {
            name: numbers | {slot: index.get(slot + name, 0) for slot in slots}
            for name, numbers in self._groups.items()
        }


def _usual(text: str, spans: list[Span]) -> Span:
    counts = [text.count("<", *span) for span in spans]
    return spans[counts.index(mode(counts))]
