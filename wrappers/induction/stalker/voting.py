"""Many rules fit a few labelled pages; the unlabelled pages choose between them.

On each unlabelled page, every answer gets a weight from the rules that give it and from how much it looks
like the labels. A rule then pays for each page on which its answer is not the heaviest.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from wrappers.induction.costs import FAIR, MISSED, OUTVOTED, TELLING, WRONG


class Outcome(Enum):
    RIGHT = auto()
    SILENT = auto()  # rightly finds nothing
    MISSED = auto()
    WRONG = auto()


@dataclass(eq=False)
class Voter:
    cost: float
    place: Hashable  # rules that read the same place are not independent witnesses
    outcomes: list[Outcome]  # one for each labelled case
    answers: Sequence[Hashable] = ()  # one for each unlabelled sample; falsy for none
    likeness: list[float] = field(default_factory=list)
    score: float = field(default=0.0, init=False)

    def label_cost(self, cases: Sequence[int]) -> float:
        outcomes = [self.outcomes[case] for case in cases]
        missed, right = outcomes.count(Outcome.MISSED), outcomes.count(Outcome.RIGHT)
        missing = MISSED * min(missed, 1 + 2 * missed / (missed + right + 1e-9))
        return WRONG * outcomes.count(Outcome.WRONG) + missing


def vote(ballots: Sequence[Voter], cases: Sequence[int], samples: Sequence[int], may_be_absent: bool) -> None:
    """Set each ballot's score; the lowest is the best."""
    priors = [ballot.cost + ballot.label_cost(cases) for ballot in ballots]
    losses = [0.0] * len(ballots)
    if samples:
        given = [
            [ballot.answers[sample] for sample in samples if ballot.answers[sample]] for ballot in ballots
        ]
        if any(
            len(set(answers)) > 2 and prior < min(priors) + 4
            for answers, prior in zip(given, priors, strict=True)
        ):
            priors = [prior + MISSED * (len(set(a)) == 1) for a, prior in zip(given, priors, strict=True)]
        most = max(map(len, given))
        credit = [
            _credit(prior, len(answers), most, may_be_absent)
            for prior, answers in zip(priors, given, strict=True)
        ]
        for _ in range(2):
            weights = [
                math.exp(min(priors) - prior - loss / 2) for prior, loss in zip(priors, losses, strict=True)
            ]
            dissent = [_dissent(ballots, weights, credit, sample) for sample in samples]
            rate = min(1.5, OUTVOTED / len(samples))
            # To fail on one rare record of many is a fault all the same.
            losses = [max(rate * sum(own), FAIR * max(own)) for own in zip(*dissent, strict=True)]
    for ballot, prior, loss in zip(ballots, priors, losses, strict=True):
        ballot.score = prior + loss


def _credit(prior: float, answers: int, most: int, may_be_absent: bool) -> float:
    """The weight of a rule's silence. One that seldom finds anything is a poor witness, unless telling."""
    share = (answers + 1) / (most + 1)
    if prior < TELLING and answers:
        return 0.6 * math.sqrt(share)
    return (0.6 if may_be_absent else 0.2) * math.pow(share, 1.5)


def _dissent(ballots: Sequence[Voter], weights: list[float], credit: list[float], sample: int) -> list[float]:
    witnesses: dict[Hashable, dict[Hashable, float]] = defaultdict(dict)
    for ballot, weight, absence in zip(ballots, weights, credit, strict=True):
        answer = ballot.answers[sample] or None
        weight *= ballot.likeness[sample] if answer else absence
        places = witnesses[answer]
        place = ballot.place if answer else None
        places[place] = max(weight, places.get(place, 0.0))
    support = {answer: sum(places.values()) for answer, places in witnesses.items()}
    heaviest = max(support.values()) or 1.0
    # A wrong value is worse than none.
    return [
        (1 - support[answer or None] / heaviest) ** 2 * (1.0 if answer else 0.7)
        for answer in (ballot.answers[sample] for ballot in ballots)
    ]
