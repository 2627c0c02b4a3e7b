"""Grow a rule from a seed, a condition at a time. Sets of matches are the bits of an integer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from wrappers.html.syntax import Span
from wrappers.induction.whisk.bases import ANY_VALUE, Base
from wrappers.induction.whisk.sheets import (
    AFTER,
    BEFORE,
    BREAK,
    FIRST,
    INSIDE,
    LINE_OPENER,
    OWN,
    Condition,
    Sheet,
    Vocabulary,
    is_word,
)
from wrappers.rules.whisk.patterns import ANY_TOKEN, Pattern, Sign, search

Place: TypeAlias = tuple[int, Span]  # the number of a sheet, and a stretch of it
Places: TypeAlias = Mapping[int, Sequence[Span]]  # of a field's values, by the number of their sheet
_MOST_CONDITIONS = 4


def expected_error(right: int, wrong: float) -> float:
    """The Laplacian."""
    return (wrong + 1) / (right + wrong + 1)


def as_bits(numbers: Iterable[int], size: int) -> int:
    bits = bytearray(size // 8 + 1)
    for number in numbers:
        bits[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(bits, "little")


def members(bits: int) -> Iterator[int]:
    digits, at = f"{bits:b}"[::-1], -1
    while (at := digits.find("1", at + 1)) >= 0:
        yield at


class Draft(NamedTuple):
    """A base with more conditions, and those of its matches that meet them."""

    table: "Table"
    conditions: frozenset[Condition]
    bits: int

    def error(self, good: int, bad: int) -> float:
        return expected_error((self.bits & good).bit_count(), (self.bits & bad).bit_count())

    @property
    def oddness(self) -> float:
        """Of rules that do equally well, a short one with a word by its slot is likeliest to hold."""
        near = [
            name for place, name in self._all if place in (-2, -1, 1, LINE_OPENER) and name[0] in ("'", OWN)
        ]
        anchoring = 2.5 if any(map(is_word, near)) else 1 if near else 0
        looseness = sum(term in (ANY_TOKEN, Sign.SKIP_IN_LINE) for term in self.before() + self.after())
        return self.table.base.oddness + _oddness(self._all) / 6 + 0.6 * looseness - anchoring

    @property
    def pattern(self) -> Pattern:
        return self.table.vocabulary.pattern(self.table.base.slot, self._all)

    @property
    def slot(self) -> Pattern:
        return self.table.vocabulary.slot(self.table.base.slot, self._all)

    def before(self, reach: int = BEFORE) -> Pattern:
        return self.table.vocabulary.before(self._all, reach)

    def after(self, reach: int = AFTER) -> Pattern:
        return self.table.vocabulary.after(self._all, reach)

    @property
    def _all(self) -> frozenset[Condition]:
        return self.table.base.anchors | self.conditions


class Workbench:
    """The sheets of one learning task, and the tables that its fields share."""

    def __init__(self, sheets: Sequence[Sheet], vocabulary: Vocabulary) -> None:
        self.sheets, self.vocabulary = sheets, vocabulary
        self._places: dict[Base, dict[Place, bool]] = {}
        self._tables: dict[Base, Table] = {}

    def places(self, base: Base) -> dict[Place, bool]:
        if base not in self._places:
            self._places[base] = _places_of(base, self.sheets, self.vocabulary)
        return self._places[base]

    def table(self, base: Base) -> "Table":
        if base not in self._tables:
            self._tables[base] = Table(base, self.places(base), self)
        return self._tables[base]


def _places_of(base: Base, sheets: Sequence[Sheet], vocabulary: Vocabulary) -> dict[Place, bool]:
    """Where a base matches, and whether it does so alone: a term before it lets it begin inside a match."""
    pattern = search(vocabulary.pattern(*base))
    places: dict[Place, bool] = {}
    for number, sheet in enumerate(sheets):
        for [span] in pattern.everywhere(sheet.prose):
            places[number, span] = True
            while not (base.is_open or base.anchors) and " " in sheet.text[span[0] : span[1]]:
                [inner] = next(pattern.matcher.matches(sheet.text, span[0] + 1), [span])
                if not span[0] < inner[0] < span[1] or inner[1] > span[1]:
                    break
                places[number, (span := inner)] = False
    # A class may match within a token, such as an entity in plain text.
    return {(n, span): is_alone for (n, span), is_alone in places.items() if sheets[n].tokens(span)}


class Table:
    """The matches of a base in all sheets, indexed by the conditions that they meet."""

    def __init__(self, base: Base, places: dict[Place, bool], bench: Workbench) -> None:
        sheets = bench.sheets
        self.base, self.vocabulary, self._sheets, self.places = base, bench.vocabulary, sheets, list(places)
        self.values = [(number, sheets[number].value(span)) for number, span in places]
        self._leading, self._all = self.where(places.values()), (1 << len(places)) - 1
        self._meeting: dict[Condition, list[int]] = defaultdict(list)
        self._bits: dict[Condition, int] = {}
        for index, (number, span) in enumerate(self.places):
            for condition in sheets[number].conditions(span):
                self._meeting[condition].append(index)

    def where(self, chosen: Iterable[bool]) -> int:
        return as_bits((number for number, is_chosen in enumerate(chosen) if is_chosen), len(self.places))

    def draft(self, conditions: frozenset[Condition] = frozenset()) -> Draft:
        bits = self._all if any(LINE_OPENER < place < 0 for place, _ in conditions) else self._leading
        for condition in conditions:
            if condition not in self._bits:
                self._bits[condition] = as_bits(self._meeting[condition], len(self.places))
            bits &= self._bits[condition]
        return Draft(self, conditions, bits)

    def extensions(self, draft: Draft, seed: int) -> Iterator[Draft]:
        """The draft with each further condition that the seed meets."""
        number, span = self.places[seed]
        taken = self.base.anchors | draft.conditions
        for condition in self._sheets[number].conditions(span):
            if self._may_add(condition, taken):
                extended = self.draft(draft.conditions | {condition})
                if extended.bits >> seed & 1:
                    yield extended

    def _may_add(self, condition: Condition, taken: frozenset[Condition]) -> bool:
        """Away from the slot only a word says something by itself."""
        place, name = condition
        if place >= FIRST and self.base != ANY_VALUE:
            return False
        if LINE_OPENER < place < FIRST and abs(place) > 1 and not is_word(name):
            nearer = place + (1 if place < 0 else -1)
            if not any(at == nearer and BREAK not in other for at, other in taken):
                return False
        return not any(_clash(condition, other) for other in taken)


def _clash(one: Condition, other: Condition) -> bool:
    """One token takes one term, and a line's opener stands for all the terms before the slot."""
    if LINE_OPENER in (one[0], other[0]):
        return one[0] < 0 and other[0] < 0
    return one == other or (one[0] == other[0] != INSIDE and (BREAK in one[1]) == (BREAK in other[1]))


def _oddness(conditions: Iterable[Condition]) -> float:
    return sum(
        (
            2
            if place == LINE_OPENER
            else 2.5
            if place == INSIDE or place >= FIRST
            else abs(place) + 1.2 * (place > 0)
        )
        + (-0.5 * (name[0] == OWN) if is_word(name) else 3 if name[-1].isalnum() else 1.5)
        for place, name in conditions
    )


def variants(table: Table, seed: int) -> Iterator[Draft]:
    """The base with the seed's neighbours, which make a rule safer even if no label calls for them."""
    for draft in table.extensions(table.draft(), seed):
        [(place, name)] = draft.conditions
        if place in (-1, 1, LINE_OPENER) and not name[0].isalpha():
            yield draft
            for longer in table.extensions(draft, seed) if place == -1 else ():
                if all(at in (-2, -1, 1) and not other[0].isalpha() for at, other in longer.conditions):
                    yield longer


def grow(table: Table, seed: int, good: int, bad: int, least: int) -> list[Draft]:
    """Each stage of the seed's rule, from the bare base to the best, and last the best pruned.

    A stage must keep at least `least` of the `good` matches.
    """

    def rating(draft: Draft) -> tuple[float, float]:
        right = (draft.bits & good).bit_count()
        is_fit = right >= least and draft.bits >> seed & 1
        return (expected_error(right, (draft.bits & bad).bit_count()) if is_fit else 2), _oddness(
            draft.conditions
        )

    stages = [table.draft()]
    while len(stages) <= _MOST_CONDITIONS and (stages[-1].bits & bad or not stages[-1].bits >> seed & 1):
        best = min(table.extensions(stages[-1], seed), key=rating, default=stages[-1])
        if rating(best)[0] >= rating(stages[-1])[0]:
            break
        stages.append(best)
    for condition in sorted(stages[-1].conditions):
        pruned = table.draft(stages[-1].conditions - {condition})
        if rating(pruned)[0] <= rating(stages[-1])[0]:
            stages.append(pruned)
    return stages
