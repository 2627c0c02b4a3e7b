"""STALKER's sequential covering: learn a disjunct, set aside the examples that it covers, and go on.

From Muslea, Minton and Knoblock, "A Hierarchical Approach to Wrapper Induction" (1999). Departures: a disjunct
is a start rule together with its end rule; disjuncts are tried in order, so a later one need only be right where
the earlier ones find nothing; and a label that would take a far-fetched disjunct is reported instead.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from wrappers.induction.context import Context, Template
from wrappers.induction.document import Document
from wrappers.induction.labels import Case, Label, Sample
from wrappers.induction.locating import Medium, Occurrence
from wrappers.induction.refining import Refiner, Route
from wrappers.induction.variety import varied
from wrappers.induction.voting import Ballot, Outcome, vote
from wrappers.rules.automata import Automaton
from wrappers.rules.catalog import BACKWARD_VERBS, Rule, Step, Steps, Verb
from wrappers.rules.scripts import Span
from wrappers.tokens import Wildcard

Found = tuple[int, int, int] | None
LabelCase = Case[Label | None]

_SEEDINGS, _SEED_PLACES = 4, 7
_GOOD = 1.3  # a cost below which a rule is not worth improving on
_WITNESSES = 3  # places whose rules are enough for a vote
_ENDS_KEPT = 4
_VOTERS = 24
_MOST_DISJUNCTS = 6


@dataclass(eq=False)
class Candidate(Ballot):
    automata: Sequence[Automaton] = ()
    cases: Sequence[LabelCase] = ()
    landed: Sequence[Occurrence | None] = ()  # in each case, the occurrence that the start rule stops at

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(automaton.rule for automaton in self.automata)

    def run(self, text: str, low: int, high: int) -> Found:
        for automaton in self.automata:
            if found := automaton.run(text, low, high):
                return found
        return None


@dataclass
class Target:
    """What is being learned, a value or the stretch that holds a list."""

    name: str
    starts: Callable[[Refiner, Occurrence], Iterable[Route]]
    ends: Callable[[Context, Template, Document, Occurrence, int, int], Iterable[Route]]
    read: Callable[[Automaton, Sample, Span], Hashable]  # the answer that a stretch gives; falsy for none
    judge: Callable[[Candidate, Sequence[Found], Sequence[Sample]], list[float]]  # each answer's likeness
    in_script: bool = False
    reads_values: bool = True
    runs_on: bool = True  # whether it matters that the stretch has an end


@dataclass
class Cover:
    chosen: list[Candidate] = field(default_factory=list)
    second: Rule | None = None
    failed: list[int] = field(default_factory=list)  # the cases that it gets wrong or misses
    score: float = 0.0

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(dict.fromkeys(rule for candidate in self.chosen for rule in candidate.rules))


class Coverer:
    def __init__(
        self, context: Context, target: Target, cases: Sequence[LabelCase], samples: Sequence[Sample]
    ):
        self._context, self._target, self._cases, self._samples = context, target, cases, samples
        self._stretches = [Sample(case.document.page, case.low, case.high) for case in cases]
        labelled = [stretch for stretch, case in zip(self._stretches, cases, strict=True) if case.label]
        self._template = Template(labelled, samples)
        self._seeded: set[tuple[int, bool]] = set()
        self._tried: set[Steps] = set()
        self._endings: dict[tuple[Found, ...], list[tuple[Steps, float, bool]]] = {}
        self._candidates: list[Candidate] = []

    def cover(self) -> Cover:
        cover = Cover()
        cases, samples = list(range(len(self._cases))), list(range(len(self._samples)))
        may_be_absent = any(case.label is None for case in self._cases)
        while len(cover.chosen) < _MOST_DISJUNCTS and (
            uncovered := [c for c in cases if self._cases[c].label]
        ):
            voters = self._voters(cases, uncovered)
            if not voters:
                break
            vote(voters, cases, samples, may_be_absent or bool(cover.chosen))
            best = min(voters, key=lambda voter: voter.score)
            outcomes = Counter(best.outcomes[case] for case in cases)
            is_far_fetched = outcomes[Outcome.RIGHT] == 1 and (
                best.cost > 3.5 or len(uncovered) > _MOST_DISJUNCTS
            )
            if (cover.chosen and outcomes[Outcome.WRONG] >= outcomes[Outcome.RIGHT]) or (
                is_far_fetched and len(self._cases) > 3
            ):
                break
            if not cover.chosen:
                cover.second, cover.score = _second_rule(best, voters), best.score - best.label_cost(cases)
            else:
                cover.score += 0.5 + best.cost / 2
            cover.chosen.append(best)
            cover.failed += [case for case in cases if best.outcomes[case] is Outcome.WRONG]
            cases = [case for case in cases if best.outcomes[case] in (Outcome.MISSED, Outcome.SILENT)]
            samples = [sample for sample in samples if not best.answers[sample]]
        cover.failed += [case for case in cases if self._cases[case].label]
        if cover.chosen:
            cover.chosen += self._reserves(cover.chosen, samples)
        return cover

    def _reserves(self, chosen: list[Candidate], unanswered: list[int]) -> Iterator[Candidate]:
        """Good rules that never contradict the chosen ones, and find likely values where those find none."""
        if not unanswered:
            return
        answers = [
            next(filter(None, column), None) for column in zip(*(c.answers for c in chosen), strict=True)
        ]
        added = 0
        for candidate in sorted(self._candidates, key=lambda candidate: candidate.cost):
            if (
                not candidate.answers
                or candidate.cost > max(1.6, chosen[0].cost + 0.5)
                or Outcome.WRONG in candidate.outcomes
            ):
                continue
            both = [
                (own, other) for own, other in zip(candidate.answers, answers, strict=True) if own and other
            ]
            gains = [sample for sample in unanswered if candidate.answers[sample]]
            agrees = all(own == other for own, other in both) and len(both) * 2 > sum(map(bool, answers))
            if added < 2 and gains and agrees and all(candidate.likeness[sample] > 0.12 for sample in gains):
                unanswered, added = [sample for sample in unanswered if sample not in gains], added + 1
                yield candidate

    def _voters(self, cases: list[int], uncovered: list[int]) -> list[Candidate]:
        """The best candidates by the labels alone, from several places, with their answers."""
        useful = self._useful(cases, uncovered)
        for _ in range(_SEEDINGS):
            # Most values yield to the first attempt. The rest get more places, more routes and more labels.
            best = useful[0] if useful else None
            if best and best.cost + best.label_cost(cases) < _GOOD:
                break
            failing = [case for case in uncovered if not best or best.outcomes[case] is not Outcome.RIGHT]
            attempts = [(case, thorough) for case in (failing or uncovered)[:2] for thorough in (False, True)]
            if not (attempt := next((a for a in attempts if a not in self._seeded), None)):
                break
            self._seed(*attempt)
            useful = self._useful(cases, uncovered)
        ranked = varied(useful[:200], lambda c: c.cost + c.label_cost(cases), _traits, repetition=0.12)
        voters = list(islice(ranked, _VOTERS))
        for candidate in voters:
            self._answer(candidate)
        return voters

    def _useful(self, cases: list[int], uncovered: list[int]) -> list[Candidate]:
        useful = [c for c in self._candidates if any(c.outcomes[case] is Outcome.RIGHT for case in uncovered)]
        return sorted(useful, key=lambda candidate: candidate.cost + candidate.label_cost(cases))

    def _seed(self, number: int, thorough: bool) -> None:
        """Add the candidates that the occurrences of one label suggest."""
        self._seeded.add((number, thorough))
        case = self._cases[number]
        assert case.label
        refiner = Refiner(self._context, self._template, case, self._target.name, thorough)
        everywhere, good_places = range(len(self._cases)), 0
        for place in _likeliest(case):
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
            self._candidates += added
            good_places += any(c.cost + c.label_cost(everywhere) < 2 * _GOOD for c in added)

    def _guarded(self, start: Steps, cost: float, plain: list[Candidate], value: str) -> list[Candidate]:
        """Where a rule finds "n/a" in the place of an absent number, the same rule that asks for a number."""
        absent = [number for number, case in enumerate(self._cases) if case.label is None]
        if (
            value[0].isdecimal()
            and plain
            and all(any(c.outcomes[n] is Outcome.WRONG for n in absent) for c in plain)
        ):
            return list(
                self._complete((*start, Step(Verb.NEXT_LANDMARK, (Wildcard("Numeric"),))), cost + 0.2)
            )
        return []

    def _recurs(self, case: LabelCase, place: Occurrence) -> bool:
        """Whether most of the other labels stand among the same tags as this occurrence does."""
        others = [other for other in self._cases[:6] if other.label and other is not case]
        setting = _setting(case.document, place)
        alike = sum(
            any(
                _setting(other.document, p) == setting
                for p in islice(other.label.within(other.low, other.high), 200)
            )
            for other in others
            if other.label
        )
        return not self._target.reads_values or alike * 2 >= len(others)

    def _complete(self, start: Steps, cost: float) -> Iterator[Candidate]:
        """A start rule with each of the best end rules that go with it."""
        automaton = self._context.automaton(Rule(start))
        stops = tuple(automaton.run(page.text, low, high) for page, low, high in self._stretches)
        landed = [
            stop and case.label and case.label.first_in(stop[0], stop[1])
            for case, stop in zip(self._cases, stops, strict=True)
        ]
        key = tuple(stop and (*stop[:2], 0) for stop in stops)
        if key not in self._endings:
            self._endings[key] = self._best_ends(stops, landed)
        places = [place for place in landed if place]
        ways = (
            (case, stop, place)
            for case, stop, place in zip(self._cases, stops, landed, strict=True)
            if stop and place
        )
        slowness = next((self._slowness(start, case, stop[2], place.end) for case, stop, place in ways), 0.0)
        for end, end_cost, is_optional in self._endings[key]:
            if is_optional and not automaton.ends_itself:
                continue
            rules = [Rule(start, end), Rule(start)] if is_optional else [Rule(start, end)]
            if not end and self._target.runs_on and not automaton.ends_itself and not self._cases[0].low:
                end_cost += 1.0  # it would run to the end of the page
            end_cost += (
                slowness
                + 0.06 * len({*start, *end})
                + 0.2 * any(s.verb in BACKWARD_VERBS for s in start + end)
            )
            total = cost + end_cost + sum(place.cost for place in places) / len(places)
            where = next((n, place.start) for n, place in enumerate(landed) if place)
            automata = [self._context.automaton(rule, self._target.in_script) for rule in rules]
            candidate = Candidate(total, where, [], automata=automata, cases=self._cases, landed=landed)
            candidate.outcomes = [self._outcome(candidate, number) for number in range(len(self._cases))]
            yield candidate

    def _slowness(self, start: Steps, case: LabelCase, opening: int, end: int) -> float:
        """A small cost for the scanner's work: false hits of the first literal, and tags on the way."""
        text, first = case.document.text, start[0].landmark if start else ()
        literal = self._context.finder(first).literal if first else "..."
        is_heading = first and getattr(first[0], "name", "") == "h1"
        hits = (
            text.count(literal, case.low, opening)
            if len(literal) > 2
            else (opening - case.low) / (20_000 if is_heading else 600)
        )
        tags = case.document.tag_before(end) - case.document.tag_before(opening)
        return min(0.35, 0.015 * hits + (0.012 if self._target.reads_values else 0.0) * tags)

    def _best_ends(
        self, stops: Sequence[Found], landed: Sequence[Occurrence | None]
    ) -> list[tuple[Steps, float, bool]]:
        pairs = [
            (c.document, stop, place)
            for c, stop, place in zip(self._cases, stops, landed, strict=True)
            if stop and place
        ]
        routes: dict[Steps, float] = {}
        for document, stop, place in pairs[:1] + pairs[1:][-2:]:
            for steps, cost in self._target.ends(
                self._context, self._template, document, place, stop[0], stop[1]
            ):
                routes.setdefault(steps, cost)
        rated = []
        for steps, cost in sorted(routes.items(), key=lambda route: route[1]):
            automaton = self._context.automaton(Rule((), steps))
            wrong = missed = rescued = loose = 0
            for document, stop, place in pairs:
                found = automaton.run(document.text, stop[0], stop[1])
                wrong += bool(found and not place.admits(found[1]))
                loose += bool(found and place.latest < found[1] <= place.loosest)
                missed += not found
                rescued += not found and stop[1] <= place.latest
            cost += 0.2 * bool(loose) + 3 * (loose * 2 > len(pairs))
            if wrong + missed < len(pairs):
                rated.append((cost + 5 * wrong + 2 * missed, (steps, cost, False)))
            cuts_a_sign = rescued and sum(bool(place.loosest) for _, _, place in pairs) == len(pairs) - missed
            if (
                not cuts_a_sign
                and len(steps) == 1
                and wrong + missed - rescued < len(pairs)
                and pairs[0][1][1] - pairs[0][1][0] < 2000
            ):
                rated.append((cost + 0.15 + 5 * (wrong + missed - rescued), (steps, cost + 0.15, True)))
            if sum(rating < cost - 0.5 for rating, _ in rated) >= _ENDS_KEPT:
                break
        good = [pair for pair in rated if pair[0] < min(rating for rating, _ in rated) + 3]
        ranked = varied(
            good,
            lambda pair: pair[0],
            lambda pair: [([s.landmark[0] for s in pair[1][0]][:1] or [0])[0], pair[1][2]],
        )
        return [ending for _, ending in islice(ranked, _ENDS_KEPT)]

    def _outcome(self, candidate: Candidate, number: int) -> Outcome:
        stretch, place = self._stretches[number], candidate.landed[number]
        found = candidate.run(stretch.page.text, stretch.low, stretch.high)
        if found and place and place.admits(found[1]):
            return Outcome.RIGHT
        if found and self._target.read(candidate.automata[0], stretch, found[:2]):
            return Outcome.WRONG
        return Outcome.MISSED if self._cases[number].label else Outcome.SILENT

    def _answer(self, candidate: Candidate) -> None:
        if len(candidate.answers) < len(self._samples):
            found = [candidate.run(page.text, low, high) for page, low, high in self._samples]
            candidate.answers = [
                span and self._target.read(candidate.automata[0], sample, span[:2])
                for span, sample in zip(found, self._samples, strict=True)
            ]
            candidate.likeness = self._target.judge(candidate, found, self._samples)


def _setting(document: Document, place: Occurrence) -> Hashable:
    tag = document.tag_before(place.start) + (place.medium is Medium.ATTRIBUTE)
    return place.medium, document.names[max(0, tag - 1) : tag + 1]


def _traits(candidate: Candidate) -> tuple[Hashable, ...]:
    rule = candidate.automata[0].rule
    ending = candidate.place, rule.end, len(candidate.automata)
    return rule.start[:1], rule.start, ending, (candidate.place, rule.start[-1:])


def _likeliest(case: LabelCase) -> list[Occurrence]:
    """The occurrences worth making rules for. Of many that are as likely, those in unlike markup go first."""
    assert case.label
    document, seen, rated = case.document, Counter[Hashable](), []
    for place in islice(case.label.within(case.low, case.high), 400):
        tag = document.tag_before(place.start)
        markup = (
            place.medium,
            document.text[document.starts[tag] : document.ends[tag]][:30] if tag >= 0 else "",
        )
        rated.append((place.cost + 0.25 * seen[markup], place))
        seen[markup] += 1
    rated.sort(key=lambda pair: pair[0])
    return [place for cost, place in rated[:_SEED_PLACES] if cost < rated[0][0] + 1.6]


def _second_rule(best: Candidate, voters: Sequence[Candidate]) -> Rule | None:
    """The best rule that agrees with the first, and shares least with it."""
    own = {step.landmark or step.names for step in best.rules[0].start}
    rated = []
    for voter in voters:
        start = voter.rules[0].start
        if not start or len(voter.automata) > 1 or (start[0].landmark or start[0].names) in own:
            continue
        if voter.outcomes == best.outcomes:
            differences = sum(
                (a or None) != (b or None) for a, b in zip(voter.answers, best.answers, strict=True)
            )
            if differences <= len(best.answers) / 10:
                is_other_side = any(step.verb is Verb.BACK_UNTIL for step in start)
                rated.append(
                    (voter.cost + 2 * differences + (voter.place == best.place) - is_other_side / 2, voter)
                )
    return min(rated, key=lambda pair: pair[0])[1].rules[0] if rated else None
