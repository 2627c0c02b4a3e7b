"""Learn the rules of one value."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from wrappers.examples import LabelProblem
from wrappers.html.captions import caption_of, same_caption
from wrappers.html.surroundings import goes_on, skeleton
from wrappers.html.syntax import Span
from wrappers.html.text import plain_text
from wrappers.induction.costs import GRAVE, UNDER_ANOTHER, WRONG
from wrappers.induction.document import Document
from wrappers.induction.labels.tree import Sample
from wrappers.induction.stalker.belonging import with_places_weighed
from wrappers.induction.stalker.boxes import boxed
from wrappers.induction.stalker.candidates import Candidate, Found, LabelCase, Target
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.covering import Cover, Coverer
from wrappers.induction.stalker.endings import value_ends
from wrappers.induction.stalker.neighbours import by_cells, by_cuts, by_elements, by_whole_words
from wrappers.induction.stalker.retouching import Reading, gives_back, widened, with_retouches
from wrappers.induction.stalker.starts import value_starts
from wrappers.induction.stalker.tasks import Learned
from wrappers.pages import Page
from wrappers.profile.patterns import likeness_to
from wrappers.rules.catalog import Rule, Step, Value, Verb
from wrappers.rules.runtime.automata import Automaton
from wrappers.text.subjects import is_synonym, names_field

_MOST_CASES, _MOST_SAMPLES, _ROUNDS = 12, 40, 4
_LAZY_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original")
_AFTER_TAG, _SORTED_BY = re.compile(r">\s*+([^<\s]?)"), 2000
_LONGEST_READ, _MOST_READINGS = 20_000, 200


def learn_value(
    context: Context,
    name: str,
    cases: Sequence[LabelCase],
    samples: Sequence[Sample],
    in_script: bool = False,
    may_box: bool = True,
    taken: Mapping[Sample, str] | None = None,
) -> Learned[Value] | None:
    """The rules of a value, with the labels that they contradict; None if no rule fits any.

    `taken` are the answers in some samples that are another field's value.
    """
    if not any(case.label for case in cases):
        return None
    cases = list(map(with_places_weighed, cases))
    target = Target(
        name, value_starts, value_ends, read_value, _AnswerRater(name, cases, taken or {}), in_script
    )
    target.good = 0.0 if taken else target.good
    samples = [samples[index] for index in unlike(samples, _MOST_SAMPLES)]
    cover, failures = _cover(context, target, cases, samples)
    if failures or len(cover.rules) > 1 or cover.score > GRAVE:
        to_beat = cover.score + WRONG * len(failures)
        if wider := _widened_cover(context, target, cases, samples, to_beat):
            (cover, cases), failures = wider, {}
    if not cover.chosen:
        return None
    is_link = _lands_on_link(cover)
    problems = [_contradiction(name, cases[index], found) for index, found in failures.items()]
    lazy = tuple(_lazy_rules(context, cover.rules[0], cases, samples)) if is_link else ()
    rules = cover.rules
    if may_box and len(rules) == 1 and not cases[0].low and not lazy and not failures:
        rules = (boxed(context, rules[0], _labelled_stretches(cases), samples),)
    value = Value(lazy + rules, None if lazy else cover.second, is_link)
    value = replace(value, rivals=tuple(lazy + own for own in cover.rivals))
    return Learned(with_retouches(value, list(_readings(cover, cases))), cover.score, problems)


def _widened_cover(
    context: Context, target: Target, cases: Sequence[LabelCase], samples: Sequence[Sample], to_beat: float
) -> tuple[Cover, Sequence[LabelCase]] | None:
    """One faultless rule for the widened labels, with their cases, if retouches give the labels back."""
    if not (whole := widened(cases)):
        return None
    cover, failures = _cover(context, target, whole, samples)
    if len(cover.rules) == 1 and not failures and cover.score < to_beat:
        readings = list(_readings(cover, whole))
        if gives_back(with_retouches(Value(), readings), readings):
            return cover, whole
    return None


def _lands_on_link(cover: Cover) -> bool:
    return any(place and place.is_link for candidate in cover.chosen for place in candidate.landed)


def _labelled_stretches(cases: Sequence[LabelCase]) -> list[tuple[Document, Sample]]:
    return [(case.document, case.stretch) for case in cases if case.label]


def _readings(cover: Cover, cases: Sequence[LabelCase]) -> Iterator[Reading]:
    for case in cases[:_MOST_READINGS]:
        spans = (candidate.run(case.document.text, case.low, case.high) for candidate in cover.chosen)
        if (
            case.label
            and (span := next(filter(None, spans), None))
            and (place := case.label.first_in(*span[:2]))
        ):
            yield Reading(case.document, place, case.label.value)


def _cover(
    context: Context, target: Target, cases: Sequence[LabelCase], samples: Sequence[Sample]
) -> tuple[Cover, dict[int, str]]:
    """Rules and their failures, learned from a few unlike cases, then with those that prove them wrong."""
    stretches = [case.stretch for case in cases]
    taught = unlike(stretches, _MOST_CASES, [case.label is None for case in cases])
    rounds = []
    for _ in range(_ROUNDS):
        cover = Coverer(context, target, [cases[index] for index in taught], samples).cover()
        failures = {
            index: found for index, case in enumerate(cases) if (found := _failure(cover, case)) is not None
        }
        rounds.append((cover, failures))
        if not (unseen := [index for index in failures if index not in taught]):
            break
        taught = sorted({*taught, *(unseen[n] for n in unlike([stretches[index] for index in unseen], 4))})
    return min(reversed(rounds), key=lambda tried: len(tried[1]))


def _lazy_rules(
    context: Context, rule: Rule, cases: Sequence[LabelCase], samples: Sequence[Sample]
) -> Iterator[Rule]:
    """The first images of a page load at once. Later ones hold a placeholder, and their address elsewhere."""
    if rule.end or rule.start[-1:] != (Step(Verb.ATTRIBUTE, names=("src",)),):
        return
    for name in _LAZY_ATTRIBUTES:
        lazy = context.automaton(Rule((*rule.start[:-1], Step(Verb.ATTRIBUTE, names=(name,)))))
        is_on_labelled = any(lazy.run(case.document.text, case.low, case.high) for case in cases)
        if not is_on_labelled and any(lazy.run(page.text, low, high) for page, low, high in samples):
            yield lazy.rule


def unlike(stretches: Sequence[Sample], count: int, kinds: Sequence[object] = ()) -> list[int]:
    """The numbers of up to `count` stretches: one of each sort of markup, then others spread evenly."""
    if len(stretches) <= count:
        return list(range(len(stretches)))
    sorts: dict[object, list[int]] = {}
    for index, (page, low, high) in enumerate(stretches):
        worded = map(bool, _AFTER_TAG.findall(page.text, low, min(high, low + _SORTED_BY)))
        sorts.setdefault((kinds and kinds[index], skeleton(page.text, low, high), *worded), []).append(index)
    firsts = [members[0] for members in sorted(sorts.values(), key=len, reverse=True)]
    chosen = dict.fromkeys(firsts[: count * 2 // 3] + [kinds.index(kind) for kind in set(kinds)])
    spread = range(len(stretches) - 1, -1, -max(1, len(stretches) // (count - len(chosen) + 1)))
    return sorted(list({**chosen, **dict.fromkeys(spread)})[:count])


def read_value(automaton: Automaton, sample: Sample, span: Span) -> str:
    raw = sample.page.text[span[0] : min(span[1], span[0] + _LONGEST_READ)]
    return plain_text(raw) if sample.page.plain else automaton.decode(raw)


class _AnswerRater:
    """A value is likely if it looks like the labels, and has their caption where they have one."""

    def __init__(self, name: str, cases: Sequence[LabelCase], taken: Mapping[Sample, str]) -> None:
        self._name, self._taken = name, taken
        self._model = likeness_to(case.label.value for case in cases if case.label)
        self._captions: dict[tuple[int, int], tuple[str, bool]] = {}

    def __call__(
        self, candidate: Candidate, found: Sequence[Found], samples: Sequence[Sample]
    ) -> list[float]:
        likeness = [self._model(str(answer)) if answer else 0.0 for answer in candidate.answers]
        for number, (sample, answer) in enumerate(
            zip(samples, candidate.answers, strict=True) if self._taken else ()
        ):
            likeness[number] *= not (sample in self._taken and self._taken[sample] in str(answer))
        if any(place and place.is_link for place in candidate.landed):
            return [max(like, 0.5) for like in likeness]  # the label may be absolute, and these are not yet
        landings = zip(candidate.cases, candidate.landed, strict=True)
        if not any(place and goes_on(case.document.text, place.end) for case, place in landings):
            # The first of several links is not the value, unless a label was: the whole cell is.
            likeness = [
                like * (0.05 if span and goes_on(sample.page.text, span[1]) else 1)
                for like, span, sample in zip(likeness, found, samples, strict=True)
            ]
        for view in (by_cuts, by_whole_words, by_elements, by_cells, self._by_captions):
            likeness = view(candidate, likeness, found, samples)
        return likeness

    def _by_captions(
        self, candidate: Candidate, likeness: list[float], found: Sequence[Found], samples: Sequence[Sample]
    ) -> list[float]:
        """The likenesses, lowered where an answer lacks the one caption that all the labels have."""
        captions = [
            self._caption(sample.page, sample.low, span[0]) if span and answer else None
            for span, sample, answer in zip(found, samples, candidate.answers, strict=True)
        ]
        labelled = Counter(
            self._caption(case.document.page, case.low, place.start)
            for case, place in zip(candidate.cases, candidate.landed, strict=True)
            if place
        )
        # A rule that goes by a telling name is believed under any caption.
        if candidate.cost < 0.45 or len({words for words, _ in labelled}) != 1:
            return likeness
        caption, is_set = min(labelled)
        is_named = is_set and (labelled.total() > 1 or names_field(caption, self._name))
        if not (caption and (is_named or sum(one[0] == caption for one in captions if one) > 1)):
            return likeness
        return [
            like * self._caption_share(caption, is_named, *other) if other else like
            for like, other in zip(likeness, captions, strict=True)
        ]

    def _caption_share(self, caption: str, is_named: bool, other: str, is_set: bool) -> float:
        """Under another caption that is set as one, an answer is surely that caption's value."""
        if other and (same_caption(caption, other) or is_synonym(other, self._name)):
            return 1.0
        return UNDER_ANOTHER if is_named and is_set else 0.1

    def _caption(self, page: Page, low: int, position: int) -> tuple[str, bool]:
        key = (id(page), position)
        if key not in self._captions:
            self._captions[key] = caption_of(page, position, low=low)
        return self._captions[key]


def _failure(cover: Cover, case: LabelCase) -> str | None:
    """What the rules find in a case, if that is not what they should."""
    stretch = case.stretch
    for candidate in cover.chosen:
        found = candidate.run(case.document.text, case.low, case.high)
        if found and (value := read_value(candidate.automata[0], stretch, found[:2])):
            place = case.label and case.label.first_in(found[0], found[1])
            return None if place and place.admits(found[1]) else value
    return "" if case.label else None


def _contradiction(name: str, case: LabelCase, found: str) -> LabelProblem:
    reason = f"the rule finds {found[:80]!r}" if found else "no rule that fits them finds it"
    value = case.label.value if case.label else "absent"
    return LabelProblem(case.document.name, name, value, f"contradicts the other labels: {reason}")
