"""What the patterns have matched, and how far each tuple is believed.

Only what a change touches is worked out again, so a round costs what is new in it.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter

from wrappers.html.syntax import Span
from wrappers.relations.confidence import Tally, tuple_confidence
from wrappers.relations.patterns import Template
from wrappers.relations.shapes import Shape
from wrappers.relations.tuples import Row, Values, are_variants, row_of

TRUSTED = 0.6
_SAME_SITE = 0.5
_LATER_ROUND = 0.95
_WORST_FIT = 0.25
_PROSE_RIVAL = 0.3
_NOTICEABLE = 0.01
_MOST_RIVALS = 20
_SIMILARITY = attrgetter("similarity")


@dataclass(eq=False, slots=True)
class Rule:
    """A pattern while it is being learned. It is `given` by the user, or `borrowed` from a trusted one.

    `known` is how many tuples were known when it was made.
    """

    template: Template
    url_prefix: str
    round: int
    prose: bool = False
    given: bool = False
    borrowed: bool = False
    vague: bool = False
    known: int = 0
    sections: list[Section] = field(default_factory=list)
    confidence: float = 0
    tally: Tally = field(default_factory=Tally)

    @property
    def support(self) -> int:
        """How many tuples that are known from elsewhere it matches."""
        return len({match.row for section in self.sections for match in section.known})


@dataclass(eq=False, slots=True)
class Section:
    """Matches of one rule that stand or fall together, such as the rows of one table."""

    rule: Rule
    url: str = ""
    caption: str = ""
    matches: list[Match] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    known: list[Match] = field(default_factory=list)
    familiar: int = 0
    confidence: float = 0


@dataclass(eq=False, slots=True)
class Match:
    """`wording` is the text between the values; `similarity` says how like its rule's that is."""

    values: Values
    section: Section
    page: int
    site: str
    span: Span
    wording: tuple[str, ...]
    similarity: float = 1
    row: Row = ()
    fit: float = 1

    @property
    def chance(self) -> float:
        return self.section.confidence * self.similarity * self.fit


@dataclass(eq=False, slots=True)
class Belief:
    """`witnesses` are the matches that count, with their weights. `round` is when it was first trusted."""

    matches: list[Match] = field(default_factory=list)
    witnesses: list[tuple[Match, float]] = field(default_factory=list)
    confidence: float = 0
    round: int | None = None

    @classmethod
    def joined(cls, beliefs: Iterable[Belief]) -> Belief:
        matches = [match for belief in beliefs for match in belief.matches]
        witnesses = _witnesses(matches)
        return cls(matches, witnesses, tuple_confidence(weight for _, weight in witnesses))

    @property
    def sites(self) -> set[str]:
        """Those whose word alone would make it trusted."""
        return {match.site for match, weight in self.witnesses if weight >= TRUSTED}

    @property
    def values(self) -> Values:
        matches = [match for match, _ in self.witnesses]
        return tuple(_best_spelling(matches, column) for column in range(len(matches[0].values)))


class Ledger:
    def __init__(
        self,
        seeds: Mapping[Row, Values],
        negatives: frozenset[Row],
        shapes: Sequence[Shape],
        keys: tuple[int, ...],
    ) -> None:
        self.seeds, self.negatives, self.shapes, self.keys = seeds, negatives, shapes, keys
        self.beliefs: dict[Row, Belief] = defaultdict(Belief)
        self.corroborated: set[Row] = set()
        self.changed_sections: dict[Section, None] = {}
        self._changed_rows: dict[Row, None] = {}
        self._match_count = self.known = 0
        self._sections: list[dict[str, list[Section]]] = [defaultdict(list) for _ in shapes]
        self._trusted: list[dict[str, list[Row]]] = [defaultdict(list) for _ in shapes]
        for row in seeds:
            self.beliefs[row].confidence = 1
            self._trust(row, 0)

    @property
    def size(self) -> int:
        return self._match_count + self.known

    @property
    def coverage(self) -> float:
        """The share of trusted tuples that two sites state. Near 1, few true tuples are still unknown."""
        return len(self.corroborated) / self.known

    def record(self, match: Match) -> None:
        match.row, match.fit = row_of(match.values), self._fit(match)
        if match.fit < _WORST_FIT and self._is_valid(match.row):
            return
        self._match_count += 1
        match.section.matches.append(match)
        self.changed_sections[match.section] = self._changed_rows[match.row] = None
        self.beliefs[match.row].matches.append(match)
        for sections, value in zip(self._sections, match.row, strict=True):
            sections[value].append(match.section)

    def set_confidence(self, section: Section, confidence: float) -> None:
        if abs(confidence - section.confidence) >= _NOTICEABLE:
            section.confidence = confidence
            self._changed_rows.update(dict.fromkeys(match.row for match in section.matches))

    def reconsider(self) -> None:
        """Mark everything as changed, since the keys or the shapes have."""
        for row, belief in self.beliefs.items():
            self._changed_rows[row] = None
            for match in belief.matches:
                match.fit = self._fit(match)
                self.changed_sections[match.section] = None

    def count_changed(self) -> dict[Rule, None]:
        """Sort the matches of each changed section by what is known from elsewhere, and return its rule."""
        changed, self.changed_sections = self.changed_sections, {}
        for section in changed:
            self._count(section)
        return dict.fromkeys(section.rule for section in changed)

    def has_value(self, column: int, value: str) -> bool:
        """Whether a tuple that rests on no borrowed rule alone is trusted, and has this `identity` there."""
        beliefs = (self.beliefs[row] for row in self._trusted[column].get(value, ())[:_MOST_RIVALS])
        return any(
            not belief.round or not all(match.section.rule.borrowed for match, _ in belief.witnesses)
            for belief in beliefs
        )

    def rivals(self, row: Row, columns: Iterable[int]) -> list[Row]:
        """Other trusted tuples that have this one's value in one of the columns."""
        groups = (self._trusted[column].get(row[column], ())[:_MOST_RIVALS] for column in columns)
        return [other for group in groups for other in group if other != row]

    def spelt(self, rows: Iterable[Row]) -> dict[Row, Values]:
        """The rows with each value in one spelling, on which all the trusted tuples that have it vote."""

        @cache
        def spelling(column: int, value: str) -> str:
            beliefs = (self.beliefs[row] for row in self._trusted[column].get(value, ()))
            matches = [match for belief in beliefs for match, _ in belief.witnesses]
            return _best_spelling(matches, column) if matches else ""

        return {
            row: self.seeds.get(row)
            or tuple(spelling(at, value) or self.beliefs[row].values[at] for at, value in enumerate(row))
            for row in rows
        }

    def settle(self, round_number: int) -> dict[Row, Values]:
        """Work out the confidence of each changed tuple, and return those that are newly trusted."""
        changed, self._changed_rows = self._changed_rows, {}
        fresh, widened = {}, 0
        for row in changed:
            belief = self.beliefs[row]
            confidence, witnesses = belief.confidence, len(belief.witnesses)
            belief.witnesses = _witnesses(belief.matches)
            if row in self.seeds or row in self.negatives:
                continue
            belief.confidence = tuple_confidence(weight for _, weight in belief.witnesses)
            if belief.confidence >= TRUSTED and belief.round is None:
                fresh[row] = belief.values
                self._trust(row, round_number)
            elif belief.round is None or (
                abs(belief.confidence - confidence) < 0.05 and len(belief.witnesses) == witnesses
            ):
                continue
            self._spread(row)
            if row not in self.corroborated and len(belief.sites) > 1:
                self.corroborated.add(row)
                widened += sum(
                    shape.learn(value) for shape, value in zip(self.shapes, belief.values, strict=True)
                )
        if widened:
            self.reconsider()
        return fresh

    def _trust(self, row: Row, round_number: int) -> None:
        self.beliefs[row].round = round_number
        self.known += 1
        for trusted, sections, value in zip(self._trusted, self._sections, row, strict=True):
            if value not in trusted:
                self.changed_sections.update(dict.fromkeys(sections[value]))
            trusted[value].append(row)

    def _spread(self, row: Row) -> None:
        """Mark the sections that a tuple confirms or contradicts."""
        self.changed_sections.update(dict.fromkeys(match.section for match in self.beliefs[row].matches))
        for column in self.keys[:1]:
            self.changed_sections.update(dict.fromkeys(self._sections[column][row[column]]))

    def _count(self, section: Section) -> None:
        positive = negative = unknown = 0.0
        familiar, section.known = set(), []
        shared_columns = (
            []
            if section.rule.prose
            else [column for column in range(len(self.shapes)) if column not in self.keys]
        )
        for row, match in {match.row: match for match in sorted(section.matches, key=_SIMILARITY)}.items():
            support, against = self._weight(row, match), self._contradiction(match)
            if support and support >= against:
                positive += support * match.similarity
                section.known.append(match)
            elif against:
                negative += against * match.similarity
            else:
                unknown += match.similarity
                for column in shared_columns:
                    if row[column] not in familiar and any(
                        self._weight(other, match) for other in self.rivals(row, [column])
                    ):
                        familiar.add(row[column])
        section.tally, section.familiar = Tally(positive, negative, unknown), len(familiar)

    def _weight(self, row: Row, match: Match) -> float:
        """How much a tuple counts in judging a match: nothing confirms itself, and earlier is better."""
        belief = self.beliefs[row]
        if not belief.round:
            return belief.round == 0
        weight = tuple_confidence(weight for other, weight in belief.witnesses if other.site != match.site)
        if weight < TRUSTED:
            weight = _SAME_SITE * max(
                (
                    other.chance
                    for other, _ in belief.witnesses
                    if other.section.rule.round < match.section.rule.round
                    and other.chance >= TRUSTED
                    and other.page != match.page
                    and other.wording != match.wording
                ),
                default=0,
            )
        return weight * _LATER_ROUND ** (belief.round - 1)

    def _contradiction(self, match: Match) -> float:
        row, prose = match.row, match.section.rule.prose
        if row in self.negatives or not match.fit:
            return 1
        rivals = [other for other in self.rivals(row, self.keys[:1]) if not are_variants(other, row)]
        weight = max((self._weight(other, match) for other in rivals), default=0)
        backwards = self._weight(row[::-1], match) if row[::-1] != row and row[::-1] in self.beliefs else 0
        # Running text tells of former and second jobs too, and that makes its wording no worse.
        return max(weight * (_PROSE_RIVAL if prose else 1), backwards)

    def _fit(self, match: Match) -> float:
        """Shapes count for less where tags mark off the values, and for more where nothing does."""
        fit = math.prod(shape.fit(value) for shape, value in zip(self.shapes, match.values, strict=True))
        rule = match.section.rule
        return float(fit ** (2 if rule.prose else 0.5 if rule.template.is_tight else 1))

    def _is_valid(self, row: Row) -> bool:
        return all(shape.admits(value) for shape, value in zip(self.shapes, row, strict=True))


def _best_spelling(matches: Sequence[Match], column: int) -> str:
    """From a list and not in capitals if possible, then that of most sites."""
    matches = [match for match in matches if not match.section.rule.prose] or matches
    # A site's lists keep to one spelling, while each sentence has its own.
    voices = {(one.values[column], one.page if one.section.rule.prose else one.site) for one in matches}
    counts = Counter(value for value, _ in voices)
    return max(counts, key=lambda value: (not value.isupper(), counts[value], -len(value), value))


def _witnesses(matches: list[Match]) -> list[tuple[Match, float]]:
    """A site speaks once for each page and each wording, and after the first time with half a voice."""
    witnesses = []
    heard: set[object] = set()
    for match in sorted(matches, key=lambda match: -match.chance):
        if match.chance and match.page not in heard and (match.site, match.wording) not in heard:
            witnesses.append((match, match.chance * (_SAME_SITE if match.site in heard else 1)))
            heard.update((match.page, match.site, (match.site, match.wording)))
    return witnesses
