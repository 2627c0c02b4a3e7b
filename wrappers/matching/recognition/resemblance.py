"""What a column's values themselves say of its being a certain field. Weights are rough log odds."""

import re
from collections.abc import Sequence
from functools import cache, partial
from math import log
from statistics import fmean, median

from rapidfuzz import fuzz, process

from wrappers.html.surroundings import as_echo, echoes_of
from wrappers.html.text import fold
from wrappers.matching.recognition.candidates import Contender, Scene
from wrappers.profile.amounts import has_several_amounts
from wrappers.profile.checking import Checker, Kind
from wrappers.profile.model import KNOWN_CHARACTERS, Field
from wrappers.profile.neighbourhood import Sign, Topic
from wrappers.text.days import date_in, days_of, is_same_day
from wrappers.text.shapes import is_amount, sort_of
from wrappers.text.words import words_of

_FEW_PAGES = 5


class Resemblance:
    def __init__(self, field: Field, is_repeated: bool, scene: Scene) -> None:
        self._field, self._is_repeated, self._scene = field, is_repeated, scene
        self._known = {
            page: number for page, number in scene.known_for(field).items() if scene.survival[page]
        }
        remembered = {value for values in field.known for value in values}
        self._remembered = set(map(fold, remembered))
        self._vocabulary = {word for word in field.values.words.split() if len(word) > 1}
        self._signature = _signature(remembered)
        self._echoes = [echoes_of(outline.page) for outline in scene.outlines]
        self._likeness = cache(partial(_likeness, field))
        self._is_odd = cache(partial(Checker(scene.profile).is_odd, field))
        self._was_varied = len(set(filter(None, field.known))) > 1 or len(field.known) == 1
        self._is_enumerated = field.values.variety < 0.6
        self.is_amount = not field.echoes and all(map(is_amount, remembered))
        self._is_one_amount = field.sort == "money" and Sign(field, Topic.SEVERAL).is_new
        witnesses = {field.known[number]: scene.survival[page] for page, number in self._known.items()}
        # What it is worth to have all the known values: a "7" may turn up by chance, a title does not.
        worth = (min(4.5, 1 + share * sum(map(len, own)) / 2) for own, share in witnesses.items() if own)
        self.certainty = min(9.0, sum(worth))

    def is_possible(self, candidate: Contender, known: float | None) -> bool:
        """False for values of another sort, and for the template's own text."""
        if self._is_one_amount and any(map(has_several_amounts, candidate.all_values)):
            return False
        texts = {number: cell[0] for page, number in self._known.items() if (cell := candidate.values[page])}
        if self._is_cut_short(candidate) or self._field.is_outgrown(texts):
            return False
        oddness = fmean(map(self._is_odd, candidate.sample))
        if oddness > 0.3 + self._field.faults.get(Kind.ODD, 0) and (known or 0) < 0.7:
            return False
        is_template = self._has_frozen(candidate) and len(candidate.filled) > 2
        return not is_template or bool(candidate.rules or self._recurrence(candidate))

    def fit(self, candidate: Contender, record_counts: Sequence[int]) -> float:
        """`record_counts` says how many values each page should have, if another field has shown that."""
        # Some pages may be in another language or of another sort; the others still vouch for the slot.
        likeness = sorted(fmean(map(self._likeness, values)) for values in candidate.samples)
        typical = (fmean(likeness) + fmean(likeness[len(likeness) * 2 // 3 :])) / 2
        fit = 1 + 1.5 * log(typical + 0.05) + 1.5 * fmean(map(self._familiarity, candidate.sample))
        fit += 1.5 * self._is_enumerated * self._recurrence(candidate)
        values, patterns = candidate.all_values, self._field.values
        if min(len(values), patterns.seen) > 2:
            fit -= 2 * max(0, abs(len(set(values)) / len(values) - patterns.variety) - 0.3)
        if patterns.variety > 0.9:  # a page often has its list twice, for wide screens and for narrow ones
            fit -= 3 * fmean(1 - len(set(cell)) / len(cell) for cell in candidate.filled)
        if record_counts:
            pairs = zip(candidate.values, record_counts, strict=True)
            fit += 3 * fmean(len(cell) == count for cell, count in pairs) - 1.5
        fit -= 2 * (self._has_frozen(candidate) and len(candidate.filled[0]) == 1)
        return fit - 0.5 * candidate.is_trimmed - self._count_misfit(candidate)

    def hallmarks(self, candidate: Contender) -> float:
        """For values from the field's short list, such as a status, or with a word that all of its have."""
        weight = 2.5 * self._recurrence(candidate) if self._is_enumerated and not self.is_amount else 0.0
        if self._signature:
            weight += 1.5 * fmean(self._signature <= set(words_of(value)) for value in candidate.sample)
        return weight

    def echo(self, candidate: Contender) -> float:
        """For values that the address or the title repeats, as they did the field's."""
        repeats = [
            as_echo(cell[0]) in echoes[name]
            for cell, echoes in zip(candidate.values, self._echoes, strict=True)
            for name in self._field.echoes
            if cell and name in echoes and (candidate.is_seen or name != "title")
        ]
        return 2.5 * fmean(repeats) ** 2 if repeats else 0.0

    def known_agreement(self, candidate: Contender) -> float | None:
        """From 0 to 1; None if no page is there on which the field's value is known."""
        if not self.certainty:
            return None
        agreed = total = 0.0
        counts = self._field.known_counts
        for page, number in self._known.items():
            was, now = self._field.known[number], candidate.values[page]
            total += 1 if was else 0.5 * bool(now)
            if was and now:
                fewer, more = sorted((counts[number] if number < len(counts) else len(was), len(now)))
                starts = [value[:KNOWN_CHARACTERS] for value in now]
                share, survival = fmean(_recurs(value, starts) for value in was), self._scene.survival[page]
                share = share * (fewer / more) ** 0.5 if survival == 1 else min(share / survival, 1)
                agreed += share * (1 if now[0].endswith(self._field.known_end(number)) else 0.75)
        return agreed / total

    def _is_cut_short(self, candidate: Contender) -> bool:
        """Whether it has only the start of a known text whose end the page still shows."""
        return any(
            (end := self._field.known_end(number)) in self._scene.texts[page] and end not in " ".join(cell)
            for page, number in self._known.items()
            if (cell := candidate.values[page]) and cell[0].startswith(self._field.known[number])
        )

    def _has_frozen(self, candidate: Contender) -> bool:
        return self._was_varied and len(candidate.filled) > 1 and len(set(candidate.filled)) == 1

    def _recurrence(self, candidate: Contender) -> float:
        return fmean(fold(value[:KNOWN_CHARACTERS]) in self._remembered for value in candidate.sample)

    def _familiarity(self, value: str) -> float:
        words = [word for word in words_of(value[:200]) if len(word) > 1]
        return min(1.0, 2 * fmean(word in self._vocabulary for word in words)) if words else 0.0

    def _count_misfit(self, candidate: Contender) -> float:
        field, counts = self._field, list(map(len, candidate.filled))
        expected = 1 - field.faults.get(Kind.MISSING, 0) if self._is_repeated else field.presence
        gap = abs(len(counts) / len(candidate.values) - expected)
        # That a few pages all had tags does not show that every page has.
        is_sure = not self._is_repeated or self._scene.is_list or self._scene.profile.pages > _FEW_PAGES
        misfit = 6 * gap if expected > 0.9 and is_sure else 3 * max(0, gap - 0.25)
        if self._is_repeated:
            usual = field.count[1] or 1
            misfit += min(1.5, max(0, abs(log(median(counts) / usual)) - 0.7))
            misfit += (max(counts) == 1) * min(4, 2 * (usual - 1))
        return misfit


def _likeness(field: Field, value: str) -> float:
    """A date or a price may have a new format."""
    likeness = field.values.likeness(value)
    return max(likeness, 0.4) if field.sort and sort_of(value) == field.sort else likeness


def _signature(values: set[str]) -> set[str]:
    """The words that all of several values have."""
    if len(values) < 3:
        return set()
    return {word for word in set.intersection(*(set(words_of(value)) for value in values)) if len(word) > 2}


def _price(value: str) -> tuple[str, str]:
    """All that is not a digit or a mark between digits, and the digits."""
    return "".join(re.findall(r"[^\d\s.,'’]", value)).casefold(), re.sub(r"\D", "", value)


def _recurs(value: str, values: Sequence[str]) -> float:
    """1 if a remembered value is among these; less if it is a text that has been edited since."""
    if value in values:
        return 1.0
    if days_of(value) or sort_of(value) == "date":
        return 0.9 * any(is_same_day(date_in(value) or value, other) for other in values)
    if sort_of(value) == "money" and (price := _price(value))[0]:  # in a new format
        return 0.9 * any(price == _price(other) for other in values[:50] if len(other) < 30)
    if len(value) < 12 or is_amount(value):
        return 0.9 * any(fold(value) == fold(other) for other in values[:50] if len(other) < 20)
    near = process.extractOne(value, values, scorer=fuzz.ratio, score_cutoff=75)
    return 0.9 * (near[1] / 100) ** 2 if near else 0.0
