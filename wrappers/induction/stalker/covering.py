"""STALKER's sequential covering: learn a disjunct, set aside the examples that it covers, and go on.

From Muslea, Minton and Knoblock, "A Hierarchical Approach to Wrapper Induction" (1999). Departures: a
disjunct is a start rule together with its end rule; disjuncts are tried in order, so a later one need only be
right where the earlier ones find nothing; and a label that would take a far-fetched disjunct is reported
instead.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from wrappers.induction.costs import FAIR, FAR_FETCHED, GRAVE, LARGE, WRONG
from wrappers.induction.labels.tree import Sample
from wrappers.induction.stalker.belonging import doubt_former_prices
from wrappers.induction.stalker.candidates import Candidate, LabelCase, Pool, Target
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.diversity import diversified
from wrappers.induction.stalker.voting import Outcome, vote
from wrappers.rules.catalog import Rule, Verb

RIVALS = 3

_SEEDINGS, _VOTERS = 4, 24
_MOST_DISJUNCTS = 6


@dataclass
class Cover:
    chosen: list[Candidate] = field(default_factory=list)
    second: Rule | None = None
    rivals: list[tuple[Rule, ...]] = field(default_factory=list)  # as faithful, with other answers
    failed: list[int] = field(default_factory=list)  # the cases that it gets wrong or misses
    score: float = 0.0

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(dict.fromkeys(rule for candidate in self.chosen for rule in candidate.rules))


class Coverer:
    def __init__(
        self, context: Context, target: Target, cases: Sequence[LabelCase], samples: Sequence[Sample]
    ):
        self._target, self._cases, self._samples = target, cases, samples
        self._pool = Pool(context, target, cases, samples)
        self._seeded: set[tuple[int, bool]] = set()

    def cover(self) -> Cover:
        cover = Cover()
        cases, samples = list(range(len(self._cases))), list(range(len(self._samples)))
        may_be_absent = any(case.label is None for case in self._cases)
        while len(cover.chosen) < _MOST_DISJUNCTS and (
            uncovered := [c for c in cases if self._cases[c].label]
        ):
            if not (voters := self._voters(cases, uncovered)):
                break
            vote(voters, cases, samples, may_be_absent or bool(cover.chosen))
            for voter in voters if cover.chosen else ():  # it has shown that it takes other things too
                voter.score += LARGE * (Outcome.WRONG in voter.outcomes)
            if not (best := self._elected(voters, cases, len(uncovered), is_first=not cover.chosen)):
                break
            if not cover.chosen:
                cover.second, cover.score = _second_rule(best, voters), best.score - best.label_cost(cases)
                cover.rivals = _rivals(best, voters, cases)
            else:
                cover.score += FAIR + best.cost / 2
            cover.chosen.append(best)
            cover.failed += [case for case in cases if best.outcomes[case] is Outcome.WRONG]
            cases = [case for case in cases if best.outcomes[case] in (Outcome.MISSED, Outcome.SILENT)]
            samples = [sample for sample in samples if not best.answers[sample]]
        cover.failed += [case for case in cases if self._cases[case].label]
        return cover

    def _elected(
        self, voters: list[Candidate], cases: list[int], uncovered: int, is_first: bool
    ) -> Candidate | None:
        """The next disjunct. None if the best is far-fetched, or if a later one does more harm than good."""
        ranked = sorted(voters, key=lambda voter: voter.score)
        # However the pages vote, no label is contradicted while a rule fits them all.
        if ranked[0].label_cost(cases) >= WRONG and (
            faithful := [v for v in ranked if not v.label_cost(cases)]
        ):
            return faithful[0]
        for voter in ranked:
            outcomes = Counter(voter.outcomes[case] for case in cases)
            right = outcomes[Outcome.RIGHT]
            is_far_fetched = (
                right == 1
                and len(self._cases) > 3
                and (voter.cost > FAR_FETCHED or uncovered > _MOST_DISJUNCTS)
            )
            if not is_first:
                return None if is_far_fetched or outcomes[Outcome.WRONG] >= right else voter
            if not is_far_fetched:
                return voter
        return None

    def _voters(self, cases: list[int], uncovered: list[int]) -> list[Candidate]:
        """The best candidates by the labels alone, from several places, with their answers."""
        useful = self._by_cheap_rules(cases, uncovered)
        if self._target.reads_values and len(cases) == len(self._cases):
            for seed in dict.fromkeys([uncovered[0], uncovered[-1]]):
                if not useful or useful[0].label_cost(cases) or useful[0].cost > GRAVE:
                    self._pool.seed_by_structure(seed)
                    useful = self._useful(cases, uncovered)
        ranked = diversified(useful[:200], lambda c: c.cost + c.label_cost(cases), _traits, repetition=0.12)
        voters = list(islice(ranked, _VOTERS))
        for candidate in voters:
            self._answer(candidate)
        doubt_former_prices(self._target.name, voters, self._samples)
        return voters

    def _by_cheap_rules(self, cases: list[int], uncovered: list[int]) -> list[Candidate]:
        """Most values yield to the first attempt. The rest get more places, more routes and more labels."""
        useful = self._useful(cases, uncovered)
        for _ in range(_SEEDINGS):
            best = useful[0] if useful else None
            if best and (
                best.cost + best.label_cost(cases) < self._target.good or self._pool.is_proven(best)
            ):
                break
            failing = [case for case in uncovered if not best or best.outcomes[case] is not Outcome.RIGHT]
            attempts = [(case, thorough) for case in (failing or uncovered)[:2] for thorough in (False, True)]
            if not (attempt := next((a for a in attempts if a not in self._seeded), None)):
                break
            self._seeded.add(attempt)
            self._pool.seed(*attempt)
            useful = self._useful(cases, uncovered)
        return useful

    def _useful(self, cases: list[int], uncovered: list[int]) -> list[Candidate]:
        useful = [
            c for c in self._pool.candidates if any(c.outcomes[case] is Outcome.RIGHT for case in uncovered)
        ]
        return sorted(useful, key=lambda candidate: candidate.cost + candidate.label_cost(cases))

    def _answer(self, candidate: Candidate) -> None:
        if len(candidate.answers) < len(self._samples):
            found = [candidate.run(page.text, low, high) for page, low, high in self._samples]
            candidate.answers = [
                span and self._target.read(candidate.automata[0], sample, span[:2])
                for span, sample in zip(found, self._samples, strict=True)
            ]
            candidate.likeness = self._target.judge(candidate, found, self._samples)


def _traits(candidate: Candidate) -> tuple[Hashable, ...]:
    rule = candidate.automata[0].rule
    ending = candidate.place, rule.end, len(candidate.automata)
    return rule.start[:1], rule.start, ending, (candidate.place, rule.start[-1:])


def _rivals(best: Candidate, voters: Sequence[Candidate], cases: list[int]) -> list[tuple[Rule, ...]]:
    """The cheap rules that fit all the labels and find what the best does not, each in its own way."""

    def is_other(answer: Hashable, own: Hashable) -> bool:
        """To run on past a whole element is no other reading of it."""
        runs_on = own and not best.rules[0].end and str(answer).startswith(str(own))
        return bool(answer) and answer != own and not runs_on

    rivals: dict[Hashable, tuple[Rule, ...]] = {}
    for voter in sorted(voters, key=lambda voter: voter.score):
        is_cheap = voter.cost < best.cost + (GRAVE if voter.place != best.place else LARGE)
        differs = any(map(is_other, voter.answers, best.answers))
        if is_cheap and differs and not voter.label_cost(cases):
            rivals.setdefault(tuple(voter.answers), voter.rules)
    return list(rivals.values())[:RIVALS]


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
