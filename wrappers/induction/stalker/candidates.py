"""The candidate disjuncts for one node: start rules, completed with end rules and tried on the labels."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from wrappers.html.syntax import Span
from wrappers.induction.costs import GOOD, HEAVY, MISSED, SLIGHT, SMALL, WRONG
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Occurrence
from wrappers.induction.labels.tree import Case, Label, Sample
from wrappers.induction.stalker.context import Context, SiteTemplate
from wrappers.induction.stalker.diversity import diversified
from wrappers.induction.stalker.places import agreed_places, likeliest, setting
from wrappers.induction.stalker.refining import Refiner, Route
from wrappers.induction.stalker.structure import structural_starts
from wrappers.induction.stalker.voting import Outcome, Voter
from wrappers.rules.catalog import BACKWARD_VERBS, Rule, Step, Steps, Verb
from wrappers.rules.runtime.automata import Automaton
from wrappers.rules.tokens import Tag, Wildcard, is_word

Found = tuple[int, int, int] | None
LabelCase = Case[Label | None]

_WITNESSES = 3  # places whose rules are enough for a vote
_MANY_LABELS = 5
_ENDS_KEPT = 4
_LONG = 20_000  # characters, for each of which an attempt counts once more


@dataclass(eq=False)
class Candidate(Voter):
    automata: Sequence[Automaton] = ()
    cases: Sequence[LabelCase] = ()
    landed: Sequence[Occurrence | None] = ()  # in each case, the occurrence that the start rule stops at

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(automaton.rule for automaton in self.automata)

    def run(self, text: str, low: int, high: int) -> Found:
        *firsts, last = self.automata
        for automaton in firsts:  # as in the scanner, a rule that finds no text gives way to the next
            if (found := automaton.run(text, low, high)) and automaton.decode(text[found[0] : found[1]]):
                return found
        return last.run(text, low, high)


@dataclass
class Target:
    """What is being learned, a value or the stretch that holds a list."""

    name: str
    starts: Callable[[Refiner, Occurrence], Iterable[Route]]
    ends: Callable[[Context, SiteTemplate, Document, Occurrence, int, int], Iterable[Route]]
    read: Callable[[Automaton, Sample, Span], Hashable]  # the answer that a stretch gives; falsy for none
    judge: Callable[[Candidate, Sequence[Found], Sequence[Sample]], list[float]]  # each answer's likeness
    in_script: bool = False
    reads_values: bool = True
    good: float = GOOD  # a cost below which a rule is not worth improving on
    runs_on: bool = True  # whether it matters that the stretch has an end


class _Landing(NamedTuple):
    """A start rule has stopped at an occurrence of a case's label."""

    case: LabelCase
    stop: tuple[int, int, int]
    place: Occurrence


class _Ending(NamedTuple):
    steps: Steps
    cost: float
    is_optional: bool  # where it finds nothing, the value runs to the end of its element
    rating: float


class Pool:
    """The candidates made so far."""

    def __init__(
        self, context: Context, target: Target, cases: Sequence[LabelCase], samples: Sequence[Sample]
    ) -> None:
        self._context, self._target, self._cases = context, target, cases
        self._template = SiteTemplate([case.stretch for case in cases if case.label], samples)
        self._has_many_labels = not samples and sum(bool(case.label) for case in cases) >= _MANY_LABELS
        self._tried: set[Steps] = set()
        self._endings: dict[Hashable, list[_Ending]] = {}
        self.candidates: list[Candidate] = []

    def seed(self, number: int, thorough: bool) -> None:
        """Add the candidates that the occurrences of one label suggest."""
        case = self._cases[number]
        self._context.work += 1 + (case.high - case.low) // _LONG
        assert case.label
        refiner = Refiner(self._context, self._template, case, self._target.name, thorough)
        everywhere, good_places = range(len(self._cases)), 0
        for place in likeliest(case):
            if not thorough and good_places >= _WITNESSES:
                break
            if not thorough and not self._recurs(case, place):
                continue
            added: list[Candidate] = []
            for steps, cost in refiner.promising(self._target.starts(refiner, place), 14 if thorough else 7):
                if steps not in self._tried:
                    self._tried.add(steps)
                    plain = list(self._complete(steps, cost))
                    added += plain + self._guarded(steps, cost, plain, case.label.value)
                if len({c.rules[0].start[:1] for c in added if self.is_proven(c)}) > 1:
                    break  # a first rule and a second
            self.candidates += added
            good_places += any(c.cost + c.label_cost(everywhere) < 2 * self._target.good for c in added)

    def seed_by_structure(self, number: int) -> None:
        """Add the candidates of the complete search, which finds a rule wherever the labels share a path."""
        case = self._cases[number]
        refiner = Refiner(self._context, self._template, case, self._target.name, False)
        for place in agreed_places(case, self._cases):
            added = [
                candidate
                for steps, cost in structural_starts(refiner, place, self._cases)
                if steps not in self._tried
                for candidate in self._complete(steps, cost)
            ]
            self.candidates += added
            if any(not candidate.label_cost(range(len(self._cases))) for candidate in added):
                break

    def is_proven(self, candidate: Candidate) -> bool:
        """Whether a rule needs no rivals: it fits many labels, and there is no unlabelled page to vote."""
        return self._has_many_labels and not candidate.label_cost(range(len(self._cases)))

    def _guarded(self, start: Steps, cost: float, plain: list[Candidate], value: str) -> list[Candidate]:
        """The same rule, asking for a number, if it finds such as "n/a" in the place of an absent one."""
        absent = [number for number, case in enumerate(self._cases) if case.label is None]
        if (
            value[0].isdecimal()
            and plain
            and all(any(c.outcomes[n] is Outcome.WRONG for n in absent) for c in plain)
        ):
            return list(
                self._complete((*start, Step(Verb.NEXT_LANDMARK, (Wildcard("Numeric"),))), cost + SMALL)
            )
        return []

    def _recurs(self, case: LabelCase, place: Occurrence) -> bool:
        """Whether most of the other labels stand among the same tags as this occurrence does."""
        others = [settings for other, settings in self._settings if other is not case]
        alike = sum(setting(case.document, place) in settings for settings in others)
        return not self._target.reads_values or alike * 2 >= len(others)

    @cached_property
    def _settings(self) -> list[tuple[LabelCase, set[Hashable]]]:
        return [
            (case, {setting(case.document, place) for place in case.label.within(case.low, case.high)})
            for case in self._cases[:6]
            if case.label
        ]

    def _complete(self, start: Steps, cost: float) -> Iterator[Candidate]:
        """A start rule with each of the best end rules that go with it."""
        if self._goes_by_data(start):
            return
        automaton, cases = self._context.automaton(Rule(start)), self._cases
        stops = [automaton.run(case.document.text, case.low, case.high) for case in cases]
        landed = list(map(_landed, cases, stops))
        landings = [
            _Landing(case, stop, place)
            for case, stop, place in zip(cases, stops, landed, strict=True)
            if stop and place
        ]
        if not landings:
            return
        key = automaton.ends_itself, *(stop and stop[:2] for stop in stops)
        if key not in self._endings:
            self._endings[key] = self._best_ends(landings, automaton.ends_itself)
        cost += self._slowness(start, landings[0]) + sum(one.place.cost for one in landings) / len(landings)
        cost += HEAVY * _spells_value(start, landings)
        may_run_on = self._target.runs_on and not automaton.ends_itself and not cases[0].low
        for end, end_cost, is_optional, _ in self._endings[key]:
            rules = [Rule(start, end), Rule(start)] if is_optional else [Rule(start, end)]
            is_backward = any(step.verb in BACKWARD_VERBS for step in start + end)
            total = (
                cost + end_cost + (may_run_on and not end) + 0.06 * len({*start, *end}) + SMALL * is_backward
            )
            automata = [self._context.automaton(rule, self._target.in_script) for rule in rules]
            where = id(landings[0].case), landings[0].place.start
            candidate = Candidate(total, where, [], automata=automata, cases=cases, landed=landed)
            candidate.outcomes = [self._outcome(candidate, *pair) for pair in zip(cases, landed, strict=True)]
            yield candidate

    def _goes_by_data(self, steps: Steps) -> bool:
        return any(self._template.is_data(step.landmark) for step in steps)

    def _slowness(self, start: Steps, landing: _Landing) -> float:
        """A small cost for the scanner's work: false hits of the first literal, and tags on the way."""
        case, (_, _, opening), place = landing
        first = self._context.finder(start[0].landmark) if start and start[0].landmark else None
        hits = 0.0
        if first and len(first.literal) > 2:
            hits = case.document.text.count(first.literal, case.low, opening)
        elif first and first.landmark != (Tag("h1"),):
            hits = (opening - case.low) / 600
        tags = case.document.tag_before(place.end) - case.document.tag_before(opening)
        # Finding where a long element ends, or that it has not yet, takes a pass over it.
        entered = sum(step.verb is Verb.ENTER for step in start[:-1]) if tags > 30 else 0
        return min(SMALL, 0.025 * hits + 0.012 * tags * self._target.reads_values) + SLIGHT * entered

    def _best_ends(self, landings: list[_Landing], ends_itself: bool) -> list[_Ending]:
        routes: dict[Steps, float] = {}
        for case, stop, place in _telling(landings)[: 3 + self._has_many_labels]:
            for steps, cost in self._target.ends(
                self._context, self._template, case.document, place, *stop[:2]
            ):
                if not self._goes_by_data(steps):
                    routes.setdefault(steps, cost)
        rated: list[_Ending] = []
        for steps, cost in sorted(routes.items(), key=lambda route: route[1]):
            rated += (
                one for one in self._tried_out(steps, cost, landings) if ends_itself or not one.is_optional
            )
            if sum(ending.rating < cost - 0.5 for ending in rated) >= _ENDS_KEPT:
                break
        best = min((ending.rating for ending in rated), default=0)
        ranked = diversified(
            [ending for ending in rated if ending.rating < best + 3],
            lambda ending: ending.rating,
            lambda ending: (tuple(step.landmark[0] for step in ending.steps[:1]), ending.is_optional),
        )
        return list(islice(ranked, _ENDS_KEPT))

    def _tried_out(self, steps: Steps, cost: float, landings: list[_Landing]) -> Iterator[_Ending]:
        automaton = self._context.automaton(Rule((), steps))
        wrong = missed = rescued = loose = 0
        for case, stop, place in landings:
            found = automaton.run(case.document.text, stop[0], stop[1])
            wrong += bool(found and not place.admits(found[1]))
            loose += bool(found and place.latest < found[1] <= place.loosest)
            missed += not found
            rescued += not found and stop[1] <= place.latest
        cost += SMALL * bool(loose) + 3 * (loose * 2 > len(landings))
        if wrong + missed < len(landings):
            yield _Ending(steps, cost, False, cost + WRONG * wrong + MISSED * missed)
        cuts_a_sign = rescued and sum(bool(one.place.loosest) for one in landings) == len(landings) - missed
        # A word that cuts one label short, where the others are whole, is a slip of the user's.
        is_slip = rescued > 1 and missed == len(landings) - 1 and is_word(steps[0].landmark[0])
        is_short = landings[0].stop[1] - landings[0].stop[0] < 2000 or not self._target.reads_values
        is_short &= not is_slip
        if (
            len(steps) == 1
            and is_short
            and not cuts_a_sign
            and (errors := wrong + missed - rescued) < len(landings)
        ):
            yield _Ending(steps, cost + SLIGHT, True, cost + SLIGHT + WRONG * errors)

    def _outcome(self, candidate: Candidate, case: LabelCase, place: Occurrence | None) -> Outcome:
        found = candidate.run(case.document.text, case.low, case.high)
        if found and place and place.admits(found[1]):
            return Outcome.RIGHT
        if found and self._target.read(candidate.automata[0], case.stretch, found[:2]):
            return Outcome.WRONG
        return Outcome.MISSED if case.label else Outcome.SILENT


def _landed(case: LabelCase, stop: Found) -> Occurrence | None:
    return case.label.first_in(stop[0], stop[1]) if stop and case.label else None


def _spells_value(start: Steps, landings: list[_Landing]) -> bool:
    """Whether a class is the value itself, as `instock` is, and so will change with it."""
    tags = (token for step in start[-1:] for token in step.landmark if isinstance(token, Tag))
    words = [_letters(word) for tag in tags for word in dict(tag.attributes).get("class", "").split()]
    values = [_letters(case.label.value[:40]) for case, _, _ in landings if case.label]
    return any(len(word) > 4 and all(value.startswith(word) for value in values) for word in words)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()


def _telling(landings: list[_Landing]) -> list[_Landing]:
    """The landings that get to propose ends: the first, the last two, and one that goes on otherwise."""
    sequels = [case.document.text[place.end : place.latest + 1].lstrip()[:1] for case, _, place in landings]
    asked = {*sequels[:1], *sequels[-2:]}
    others = [landing for landing, sequel in zip(landings, sequels, strict=True) if sequel not in asked]
    return landings[:1] + landings[1:][-2:] + others[:1]
