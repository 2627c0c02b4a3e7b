"""Learn rules of several slots, which keep together the values of each record in a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wrappers.html.syntax import Span
from wrappers.induction.whisk.alignment import Instance
from wrappers.induction.whisk.bases import bases_of
from wrappers.induction.whisk.growing import Draft, Table, Workbench, expected_error, grow, variants
from wrappers.induction.whisk.sheets import Sheet
from wrappers.rules.landmarks import NEWLINE
from wrappers.rules.whisk.extraction import Frame, frames_of, merged_frames
from wrappers.rules.whisk.patterns import Pattern, Sign, Term, TextRule

_MOST_SEEDS = 40
_ANCHORINGS = 2  # of a slot, by each of three measures
_BEAM = 2  # stages of a rule, by each of two
_LONGEST_JOINT = 5  # tokens between two slots, that a rule may spell out
_MOST_ERROR = 0.7
_MANY_SHEETS = 4


class _Tally(NamedTuple):
    right: int
    wrong: float

    @property
    def error(self) -> float:
        """A wrong frame is worse than a missing one."""
        return expected_error(self.right, 3 * self.wrong)


class _Stage(NamedTuple):
    """A rule up to the end of one of its slots, and how that slot is anchored."""

    pattern: Pattern
    last: Draft
    oddness: float


class FrameLearner:
    def __init__(self, bench: Workbench, instances: Sequence[Instance], numbers: Iterable[int]) -> None:
        """`numbers` are those of the sheets that say something of the frames."""
        self._bench, self._instances = bench, instances
        self._in_sheet: dict[int, list[Instance]] = {number: [] for number in numbers}
        self._right: dict[str, set[tuple[int, Span]]] = defaultdict(set)
        self._by_slot: dict[tuple[int, str, str], list[Instance]] = defaultdict(list)
        for instance in instances:
            self._in_sheet[instance.sheet].append(instance)
            for name, span in instance.slots:
                self._right[name].add((instance.sheet, span))
                self._by_slot[instance.sheet, name, bench.sheets[instance.sheet].value(span)].append(instance)
        self._shared = {name for instance in instances for name, _ in instance.slots[: instance.shared]}
        self._tallies: dict[TextRule, _Tally] = {}
        self._marks: dict[tuple[Table, str], tuple[int, int]] = {}

    def rules(self) -> tuple[TextRule, ...]:
        """Grow a rule from each frame that the rules so far miss; then prune those that add nothing."""
        rules: list[TextRule] = []
        missed = sorted(self._instances, key=lambda instance: -len(instance.slots))
        for _ in range(_MOST_SEEDS):
            if missed and (rule := self._grown(missed.pop(0))) and rule not in rules:
                rules = sorted(
                    [*rules, rule],
                    key=lambda rule: (
                        self._tally(rule).error > 0.3,
                        -len(rule.output),
                        self._tally(rule).error,
                    ),
                )
                found = self._judged(rules)[0]
                missed = [instance for instance in missed if instance not in found]
        for rule in rules[::-1]:
            others = [other for other in rules if other != rule]
            if others and self._worth(others) >= self._worth(rules):
                rules = others
        return tuple(rules)

    def missed(self, rules: Sequence[TextRule]) -> list[Instance]:
        found = self._judged(rules)[0]
        return [instance for instance in self._instances if instance not in found]

    def _grown(self, seed: Instance) -> TextRule | None:
        """Anchor the seed's slots one by one, keeping the stages that err least and those that find most."""
        sheet = self._bench.sheets[seed.sheet]
        names = tuple(name for name, _ in seed.slots)
        shared = next((n for n, name in enumerate(names) if name not in self._shared), 0)
        rated: list[tuple[_Tally, _Stage, TextRule]] = []
        for count, (name, span) in enumerate(seed.slots, 1):
            drafts = self._anchorings(seed.sheet, name, span)
            stages = [_Stage((*draft.before(), *draft.slot), draft, draft.oddness) for draft in drafts]
            if count > 1:
                between = range(sheet.tokens(seed.slots[count - 2][1]).stop, sheet.tokens(span).start)
                stages = [
                    _Stage((*stage.pattern, *joint, *draft.slot), draft, stage.oddness + draft.oddness + odd)
                    for _, stage, _ in rated
                    for draft in drafts
                    for joint, odd in self._joints(sheet, between, stage.last, draft, count - 1 == shared)
                ]
            rated = []
            for stage in stages:
                rule = TextRule(
                    (*stage.pattern, *stage.last.after()),
                    output=names[:count],
                    shared=shared * (count > shared),
                )
                if any(frame.slots == dict(seed.slots[:count]) for frame in frames_of(rule, sheet.prose)):
                    rated.append((self._tally(rule), stage, rule))
            surest = sorted(rated, key=lambda entry: (entry[0].error, entry[1].oddness))[:_BEAM]
            widest = sorted(rated, key=lambda entry: (entry[0].wrong / 4 - entry[0].right, entry[1].oddness))[
                :_BEAM
            ]
            rated = list(dict.fromkeys(surest + widest))
        return rated[0][2] if rated and rated[0][0].error <= _MOST_ERROR else None

    def _anchorings(self, number: int, name: str, span: Span) -> list[Draft]:
        rated: dict[Draft, _Tally] = {}
        for base in bases_of(self._bench.sheets[number], span, self._bench.vocabulary):
            table = self._bench.table(base)
            if (number, span) in table.places:
                seed, (good, bad) = table.places.index((number, span)), self._marked(table, name)
                for draft in [*grow(table, seed, good, bad, 1), *variants(table, seed)]:
                    if draft.bits >> seed & 1:
                        rated[draft] = _Tally((draft.bits & good).bit_count(), (draft.bits & bad).bit_count())
        surest = sorted(rated, key=lambda draft: (rated[draft].error, draft.oddness))
        widest = sorted(rated, key=lambda draft: (-rated[draft].right, rated[draft].wrong, draft.oddness))
        plainest = sorted(rated, key=lambda draft: (-rated[draft].right, draft.oddness))
        return list(dict.fromkeys(surest[:_ANCHORINGS] + widest[:_ANCHORINGS] + plainest[:_ANCHORINGS]))

    def _marked(self, table: Table, name: str) -> tuple[int, int]:
        """The matches that are right for a field, and those that are wrong."""
        if (table, name) not in self._marks:
            good = table.where(place in self._right[name] for place in table.places)
            self._marks[table, name] = (
                good,
                table.where(self._is_labelled(n, span[0]) for n, span in table.places) & ~good,
            )
        return self._marks[table, name]

    def _is_labelled(self, number: int, at: int) -> bool:
        """Only the first few records of a text may have labels."""
        instances = self._in_sheet.get(number)
        return instances is not None and (not instances or at < instances[-1].slots[-1][1][1])

    def _joints(
        self, sheet: Sheet, between: range, left: Draft, right: Draft, must_skip: bool
    ) -> Iterator[tuple[Pattern, float]]:
        """What may stand between two slots: their own contexts around a `*`, or the very tokens."""
        for reach in dict.fromkeys((len(between), len(between) // 2, 1)):
            after, before = left.after(reach), right.before(reach)
            yield (*after, Sign.SKIP, *before), 0
            if after[-1:] == before[:1] == (NEWLINE,):
                yield (*after, Sign.SKIP, *before[1:]), 0
        if len(between) <= _LONGEST_JOINT and not must_skip:
            spelled: list[Term] = []
            for token in between:
                spelled += [NEWLINE] * bool(sheet.breaks[token])
                spelled.append(self._bench.vocabulary.word(sheet.names[token][0]))
            yield (*spelled, *[NEWLINE] * bool(sheet.breaks[between.stop])), -0.5

    def _tally(self, rule: TextRule) -> _Tally:
        if rule not in self._tallies:
            right: set[Instance] = set()
            wrong = 0.0
            for number in self._in_sheet:
                found, errors = self._compared(number, frames_of(rule, self._bench.sheets[number].prose))
                right.update(instance for instance, _ in found)
                wrong += errors
            self._tallies[rule] = _Tally(len(right), wrong)
        return self._tallies[rule]

    def _judged(self, rules: Sequence[TextRule]) -> tuple[set[Instance], float]:
        """The frames that the rules find whole, and how many of theirs are wrong."""
        whole: set[Instance] = set()
        wrong = 0.0
        for number in self._in_sheet:
            found, errors = self._compared(number, merged_frames(rules, self._bench.sheets[number].prose))
            whole.update(instance for instance, frame in found if len(frame.slots) >= len(instance.slots))
            wrong += errors
        return whole, wrong

    def _worth(self, rules: Sequence[TextRule]) -> float:
        whole, wrong = self._judged(rules)
        return len(whole) - wrong

    def _compared(self, number: int, frames: Iterable[Frame]) -> tuple[list[tuple[Instance, Frame]], float]:
        """Frames after the last labelled one may be right, but that is unlikely to be so in many sheets."""
        sheet = self._bench.sheets[number]
        found, wrong, is_trailing = [], 0, False
        for frame in frames:
            values = {name: sheet.value(span) for name, span in frame.slots.items()}
            alike = self._by_slot.get((number, *list(values.items())[-1]), ())
            if instance := next(
                (instance for instance in alike if _is_instance(sheet, frame, values, instance)), None
            ):
                found.append((instance, frame))
            elif self._is_labelled(number, frame.span[0]):
                wrong += 1
            else:
                is_trailing = True
        return found, wrong + 0.5 * (is_trailing and len(self._in_sheet) >= _MANY_SHEETS)


def _is_instance(sheet: Sheet, frame: Frame, values: dict[str, str], instance: Instance) -> bool:
    return (
        frame.span[0] < instance.slots[-1][1][1]
        and instance.slots[0][1][0] < frame.span[1]
        and instance.absent.isdisjoint(values)
        and all(values[name] == sheet.value(span) for name, span in instance.slots if name in values)
    )
