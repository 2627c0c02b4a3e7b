"""Learn the rules of a field that is extracted by itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from wrappers.induction.whisk.bases import ANY_VALUE, Base, bases_of
from wrappers.induction.whisk.growing import Draft, Places, Table, Workbench, grow, members, variants
from wrappers.induction.whisk.weighing import NEEDED, Found, Weighing
from wrappers.rules.whisk.extraction import Ballot
from wrappers.rules.whisk.patterns import ENOUGH, TextRule

Weights: TypeAlias = dict[Draft, float]

_MOST_BASES = 24
_MOST_MATCHES = 400  # of a base, for each value that needs it: a broader one costs more time than it is worth
_SIZES = (12, 60)  # the fewer rules will do if they are shown to be nearly always right
_TOLERANCE = 0.025
_FEW_TEXTS = 8  # with fewer, a rule may rest on a single one
_TEXTS_PER_WITNESS = 100  # for each so many, a rule must be right in one more
_FINDER_ERROR, _OBJECTION_ERROR = 0.93, 0.4  # the most that is expected of each


class SlotLearner:
    def __init__(self, bench: Workbench, labelled: Places) -> None:
        """`labelled` has the places of the field's values in each sheet that says something of it."""
        self._bench, self._labelled = bench, labelled
        self._right = {(n, bench.sheets[n].value(span)) for n, spans in labelled.items() for span in spans}
        self._texts = len({number for number, _ in self._right})
        self._least = 1 if self._texts < _FEW_TEXTS else 2 + self._texts // _TEXTS_PER_WITNESS
        self._good: dict[Table, int] = {}
        self._bad: dict[Table, int] = {}
        self._found: dict[Draft, frozenset[Found]] = {}

    def rules(self) -> tuple[TextRule, ...]:
        """Where the texts have nothing in common, rules that each rest on one are better than none."""
        if not (rules := self._learned()) and self._least > 1:
            self._least = 1
            del self._tables, self.flawless
            rules = self._learned()
        return rules

    def _learned(self) -> tuple[TextRule, ...]:
        """One rule, if one makes no error. Else rules that find values, and clues, with points."""
        if self.flawless:
            return (self.flawless,)
        finders = self._distinct(
            draft
            for table in self._tables
            for draft in self._grown(table, self._good[table], self._bad[table], _FINDER_ERROR)
        )
        places = (draft.table.places[n] for draft in finders for n in members(self._known(draft)))
        found = self._marked(Table(ANY_VALUE, dict.fromkeys(places, True), self._bench))
        clues = self._distinct(self._grown(found, self._good[found], self._bad[found], 1))
        weights, scores = self._weighed(dict.fromkeys(finders + clues, 0.0), {})
        tempting = {value for value, score in scores.items() if score > 0} - self._right
        against = found.where(value in tempting for value in found.values)
        objections = self._distinct(self._grown(found, against, self._good[found], _OBJECTION_ERROR))
        weights, scores = self._weighed(weights, dict.fromkeys(objections, 0.0))
        ranked = self._by_influence(weights, tempting)
        wanted = {value for value in self._right if scores.get(value, 0) > NEEDED}
        for size in _SIZES:
            kept = {draft: weights[draft] for draft in ranked[:size]}
            rules = self._with_points(
                kept | dict.fromkeys(islice(self._rescuers(kept, finders, wanted), size // 6 + 1), 0.1)
            )
            if size == _SIZES[-1] or self._mistakes(rules) <= _TOLERANCE * self._texts - 1:
                break
        return rules

    def _bases(self) -> list[Base]:
        """Those that the most values propose, where a value counts for less each time that it is served."""
        served: dict[Base, set[Found]] = defaultdict(set)
        for number, spans in self._labelled.items():
            sheet = self._bench.sheets[number]
            for span in spans:
                for base in bases_of(sheet, span, self._bench.vocabulary):
                    served[base].add((number, sheet.value(span)))
        bases = [base for base, values in served.items() if len({n for n, _ in values}) >= self._least]
        chosen: list[Base] = []
        times: Counter[Found] = Counter()
        for _ in range(min(len(bases), _MOST_BASES)):
            bases.remove(
                best := max(bases, key=lambda base: sum(1024 >> times[value] for value in served[base]))
            )
            new = sum(times[value] < 2 for value in served[best])
            if len(self._bench.places(best)) <= _MOST_MATCHES * (new + len(served[best]) / 4):
                chosen.append(best)
                times.update(served[best])
        return chosen

    def _marked(self, table: Table) -> Table:
        self._good[table] = table.where(value in self._right for value in table.values)
        self._bad[table] = table.where(n in self._labelled for n, _ in table.values) & ~self._good[table]
        return table

    @cached_property
    def _tables(self) -> list[Table]:
        return [self._marked(self._bench.table(base)) for base in self._bases()]

    @cached_property
    def flawless(self) -> TextRule | None:
        """The likeliest rule that finds all the values and nothing else, if there is one."""
        drafts = []
        for table in self._tables:
            good, bad = self._good[table], self._bad[table]
            if self._right <= set(table.values):
                for seed in (seed for seed in members(good) if table.values[seed] == min(self._right)):
                    grown = [*grow(table, seed, good, bad, len(self._right)), *variants(table, seed)]
                    drafts += [
                        draft for draft in grown if not draft.bits & bad and self._finds(draft) == self._right
                    ]
        rules = (TextRule(draft.pattern) for draft in sorted(drafts, key=lambda draft: draft.oddness))
        return next((rule for rule in rules if self._votes([rule]).keys() == self._right), None)

    def _grown(self, table: Table, good: int, bad: int, most_error: float) -> Iterator[Draft]:
        """Every stage of a rule from each seed that no earlier rule covers; for clues, each lone sign too."""
        covered = 0
        drafts: dict[Draft, None] = {}
        for seed in members(good):
            if not covered >> seed & 1:
                stages = grow(table, seed, good, bad, self._least)
                covered |= stages[-1].bits
                drafts.update(dict.fromkeys(stages))
                for sign in table.extensions(stages[0], seed) if table.base == ANY_VALUE else ():
                    is_common = (sign.bits & good).bit_count() >= 0.03 * self._texts
                    if is_common and 1 - sign.error(good, bad) > 1.1 * (1 - stages[0].error(good, bad)):
                        drafts[sign] = None
        for draft in drafts:
            if (
                draft.error(good, bad) < most_error
                and len({table.places[n][0] for n in members(draft.bits & good)}) >= self._least
            ):
                yield draft

    def _distinct(self, drafts: Iterable[Draft]) -> list[Draft]:
        """Of rules that find the same values, the likeliest to hold."""
        kept: dict[frozenset[Found], Draft] = {}
        for draft in sorted(drafts, key=lambda draft: draft.oddness):
            kept.setdefault(self._finds(draft), draft)
        return list(kept.values())

    def _known(self, draft: Draft) -> int:
        return draft.bits & (self._good[draft.table] | self._bad[draft.table])

    def _finds(self, draft: Draft) -> frozenset[Found]:
        if draft not in self._found:
            self._found[draft] = frozenset(map(draft.table.values.__getitem__, members(self._known(draft))))
        return self._found[draft]

    def _weighed(self, supporting: Weights, objecting: Weights) -> tuple[Weights, dict[Found, float]]:
        """The rules that keep a weight, and the score of each value."""
        weights = objecting | supporting
        votes: dict[Found, list[int]] = defaultdict(list)
        for number, draft in enumerate(weights):
            for value in self._finds(draft):
                votes[value].append(number)
        weighing = Weighing(votes, [1 if draft in supporting else -1 for draft in weights], self._right)
        fitted = weighing.fit(list(weights.values()))
        scores = {value: sum(map(fitted.__getitem__, rules)) for value, rules in votes.items()}
        return {draft: weight for draft, weight in zip(weights, fitted, strict=True) if weight}, scores

    def _by_influence(self, weights: Weights, tempting: set[Found]) -> list[Draft]:
        def influence(draft: Draft) -> float:
            decided = self._right if weights[draft] > 0 else tempting
            return abs(weights[draft]) * float(len(self._finds(draft) & decided) ** 0.3)

        return sorted(weights, key=influence, reverse=True)

    def _rescuers(self, kept: Weights, finders: Sequence[Draft], wanted: set[Found]) -> Iterator[Draft]:
        """Rules that find the values which the clues favour, but which no kept rule finds."""
        lost = wanted.difference(*(self._finds(draft) for draft in kept if draft.table.base != ANY_VALUE))
        while lost:
            best = max(
                finders,
                key=lambda draft: (
                    len(self._finds(draft) & lost) / (4 * self._texts + len(self._finds(draft)))
                ),
            )
            lost -= self._finds(best)
            yield best

    def _with_points(self, weights: Weights) -> tuple[TextRule, ...]:
        """Fit the weights once more, to what the rules find when they really run."""
        rules = [TextRule(draft.pattern) for draft in weights]
        signs = [1 if weight > 0 else -1 for weight in weights.values()]
        fitted = Weighing(self._votes(rules), signs, self._right).fit(list(weights.values()))
        rules = [
            TextRule(rule.pattern, round(ENOUGH * weight / NEEDED))
            for rule, weight in zip(rules, fitted, strict=True)
        ]
        return tuple(
            sorted((rule for rule in rules if rule.points or not rule.is_clue), key=lambda rule: -rule.points)
        )

    def _mistakes(self, rules: Sequence[TextRule]) -> int:
        """The texts whose best value is wrong or missing."""
        ballot, mistakes = Ballot(rules), 0
        for number, spans in self._labelled.items():
            sheet = self._bench.sheets[number]
            best = ballot.winners(sheet.prose)[:1]
            mistakes += (number, sheet.value(best[0])) not in self._right if best else bool(spans)
        return mistakes

    def _votes(self, rules: Sequence[TextRule]) -> dict[Found, list[int]]:
        ballot = Ballot(rules)
        return {
            (number, value): list(voters)
            for number in self._labelled
            for value, voters in ballot.votes(self._bench.sheets[number].prose).items()
        }
