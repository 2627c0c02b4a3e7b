"""Learn together the rules of fields that share out a text, as a semi-Markov random field.

Each field keeps the clues that did most for it, and their points are then fitted again.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import TypeAlias

from wrappers.html.syntax import Span
from wrappers.induction.whisk.growing import Places, Workbench
from wrappers.rules.tokens import Wildcard
from wrappers.rules.whisk.clauses import BIAS, MOST_CLAUSES, Clauses, Cue, Part, Weights, pattern_of
from wrappers.rules.whisk.patterns import ENOUGH, TextRule

_Lesson: TypeAlias = tuple[Clauses, list[Part]]

_CLASSES = "Numeric Year Capitalized Initial AllCaps Lowercase Symbol GivenName Month Place Organisation"
_FEWEST_TEXTS, _FEWEST_FIELDS, _LEAST_COVER, _LEAST_ALIGNED = 8, 3, 0.5, 0.85
_LONGEST_TEXT = 1_000  # characters
_RULES = 80  # for each field
_ROUNDS, _PACE, _SPARSITY = 6, 0.5, 1
_MARGIN = 2  # by which a right value should outscore the others
_POINTS = 50  # for a weight of 1
_NEGLIGIBLE = 0.01


def lessons_of(bench: Workbench, fields: Sequence[Places]) -> list[_Lesson]:
    """Each text with its parts; none unless several fields make up most of many short texts, by clauses."""
    texts = {number: bench.sheets[number].text for places in fields for number in places}
    labelled = sum(end - start for places in fields for spans in places.values() for start, end in spans)
    is_covered = labelled >= _LEAST_COVER * sum(map(len, texts.values()))
    if len(texts) < _FEWEST_TEXTS or len(fields) < _FEWEST_FIELDS or not is_covered:
        return []
    short = (
        (number, Clauses(text, _classes(bench)))
        for number, text in texts.items()
        if len(text) <= _LONGEST_TEXT
    )
    lessons = [
        lesson for n, clauses in short if (lesson := _lesson(clauses, [one.get(n, ()) for one in fields]))
    ]
    return lessons if len(lessons) >= _LEAST_ALIGNED * len(texts) else []


def _classes(bench: Workbench) -> tuple[Wildcard, ...]:
    return *bench.vocabulary.own, *bench.vocabulary.built_in(_CLASSES.split())


def shared_out(bench: Workbench, lessons: Sequence[_Lesson], width: int) -> list[tuple[TextRule, ...]]:
    """The rules of each of so many fields."""
    counts = Counter(cue for one, parts in lessons for part in parts for cue in one.cues(*part[:2]))
    common = [cue for cue, count in counts.items() if count > 1]
    _, influence = _fitted(lessons, [set(common)] * width)
    kept = [
        {BIAS, *sorted(common, key=lambda cue: -influence.get((cue, n), 0))[:_RULES]} for n in range(width)
    ]
    weights, _ = _fitted(lessons, kept)
    return [_rules({cue: row[n] for cue, row in weights.items()}, _classes(bench)) for n in range(width)]


def _lesson(clauses: Clauses, fields: Sequence[Sequence[Span]]) -> _Lesson | None:
    """The text's parts, if each field's values are runs of clauses. A short value yields to a longer one."""
    firsts = {start: number for number, (start, _) in enumerate(clauses.spans)}
    lasts = {end: number for number, (_, end) in enumerate(clauses.spans, 1)}
    found = [
        (firsts[start], lasts[end], field)
        for field, spans in enumerate(fields)
        for start, end in spans
        if start in firsts and end in lasts and lasts[end] - firsts[start] <= MOST_CLAUSES
    ]
    parts: list[Part] = []
    for part in sorted(found, key=lambda part: part[0] - part[1]):
        if all(part[1] <= first or last <= part[0] for first, last, _ in parts):
            parts.append(part)
    return (clauses, parts) if len({part[2] for part in parts}) == sum(map(bool, fields)) else None


def _fitted(
    lessons: Sequence[_Lesson], allowed: Sequence[Collection[Cue]]
) -> tuple[Weights, dict[tuple[Cue, int], float]]:
    """The weights, by AdaGrad with an L1 penalty, and how much each has had to say."""
    weights: dict[Cue, list[float]] = defaultdict(lambda: [0.0] * len(allowed))
    weights[BIAS] = [0.0] * len(allowed)
    sums, squares = (
        defaultdict[tuple[Cue, int], float](float),
        defaultdict[tuple[Cue, int], float](lambda: 1.0),
    )
    chance = Random(0)
    for _ in range(_ROUNDS):
        for clauses, parts in chance.sample(lessons, len(lessons)):
            slopes: dict[tuple[Cue, int], float] = defaultdict(float)
            for (first, last, field), error in _errors(clauses, parts, weights).items():
                for cue in clauses.cues(first, last) if abs(error) > _NEGLIGIBLE else ():
                    slopes[cue, field] += error
            for key, slope in slopes.items():
                if key[0] in allowed[key[1]]:
                    sums[key] += slope
                    squares[key] += slope * slope
                    size = max(0.0, abs(sums[key]) - _SPARSITY) * _PACE / math.sqrt(squares[key])
                    weights[key[0]][key[1]] = math.copysign(size, sums[key])
    return weights, {key: abs(total) for key, total in sums.items()}


def _errors(clauses: Clauses, parts: Sequence[Part], weights: Weights) -> dict[Part, float]:
    """For each likely part and each right one: 1 if it is right, less its chance under the weights."""
    right, count = {part[:2]: part[2] for part in parts}, len(clauses.spans)
    runs = []
    for first, last, scores in clauses.scores(weights):
        if (first, last) in right:
            scores[right[first, last]] -= _MARGIN
        if max(scores) > -12:
            runs.append((first, last, odds := [math.exp(min(score, 20)) for score in scores], sum(odds)))
    before = _ways(count, [(first, last, odds) for first, last, _, odds in runs])
    after = _ways(count, [(count - last, count - first, odds) for first, last, _, odds in runs])[::-1]
    if math.isinf(before[count]):  # a text of hundreds of clauses has too many ways to count
        return {}
    errors = defaultdict(float, dict.fromkeys(parts, 1.0))
    for first, last, odds, total in runs:
        if (share := before[first] / before[count] * after[last]) * total > _NEGLIGIBLE:
            for field, own in enumerate(odds):
                errors[first, last, field] -= share * own
    return errors


def _ways(count: int, runs: list[tuple[int, int, float]]) -> list[float]:
    """For each number of clauses from the start, the summed odds of all ways to divide them."""
    ways = [1.0] + [0.0] * count
    for first, last, odds in sorted([*runs, *((at, at + 1, 1.0) for at in range(count))]):
        ways[last] += ways[first] * odds
    return ways


def _rules(weights: Mapping[Cue, float], classes: Sequence[Wildcard]) -> tuple[TextRule, ...]:
    points = {cue: round(_POINTS * weight) for cue, weight in weights.items()}
    clues = sorted((cue for cue in points if points[cue] and cue != BIAS), key=lambda cue: -points[cue])
    points[BIAS] += ENOUGH
    return tuple(TextRule(pattern_of(cue, classes), points[cue]) for cue in (BIAS, *clues))
