"""Weigh the evidence that a column of values is a certain field, and accept it only with proof."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import log
from statistics import fmean, median

from rapidfuzz import fuzz, process

from wrappers.errors import RepairError
from wrappers.maintenance.candidates import Candidate, Cells
from wrappers.maintenance.pieces import Outline, Piece
from wrappers.profile.building import KNOWN_CHARACTERS
from wrappers.profile.checking import expected_values, quote
from wrappers.profile.model import Field, Profile
from wrappers.profile.patterns import is_amount, words_of
from wrappers.profile.surroundings import as_caption, as_echo, caption_of, echoes_of, is_struck, names_around
from wrappers.values import fold

_SAMPLE, _SHORTLIST, _PLACES = 24, 60, 8
_MARGIN = 1.0  # by which the best column must lead any that has other values
_SAME = 0.8
# Words with which a site marks a value as the other one of its sort.
_QUALIFIERS = frozenset(
    "old was previous previousprice former original before rrp msrp compare member members club trade"
    " shipping delivery postage related similar recommended upsell saving savings save discount".split()
)


@dataclass
class Rating:
    candidate: Candidate
    fit: float  # how well the values fit the profile
    known: float | None  # how well they agree with the known pages; None if none is there
    place: Cells = ()
    marked: float = 0.0  # what the captions and names around them say
    score: float = 0.0
    is_proven: bool = False

    @property
    def example(self) -> str:
        return quote(self.candidate.all_values[0])


def agreement(one: Sequence[Sequence[str]], other: Sequence[Sequence[str]]) -> float:
    """The F1 of one column's values against another's."""
    shared = sum((Counter(a) & Counter(b)).total() for a, b in zip(one, other, strict=True))
    total = sum(map(len, one)) + sum(map(len, other))
    return 2 * shared / total if total else 1.0


class Weigher:
    """Scores are rough log odds, to be added up."""

    def __init__(
        self,
        wanted: Field,
        profile: Profile,
        outlines: Sequence[Outline],
        known: Mapping[int, int],
        is_repeated: bool,
    ) -> None:
        self._field, self._outlines, self._known, self._is_repeated = wanted, outlines, known, is_repeated
        others = [other for other in profile.fields if other is not wanted]
        self._other_captions = {caption for other in others for caption in other.captions} - {
            *wanted.captions
        }
        self._title = [word for word in words_of(wanted.path[-1]) if len(word) > 1]
        self._other_titles = {word for other in others for word in words_of(other.path[-1])} - {*self._title}
        self._names = set(wanted.names.split()) - {word for other in others for word in other.names.split()}
        self._own_words = {*self._title, *wanted.names.split(), *words_of(" ".join(wanted.captions))}
        self._vocabulary = {word for word in wanted.values.words.split() if len(word) > 1}
        self._remembered = {fold(value) for values in wanted.known for value in values}
        self._echoes = [echoes_of(outline.page) for outline in outlines]
        self._likeness, self._is_odd = cache(wanted.values.likeness), cache(wanted.values.is_odd)
        witnesses = {wanted.known[number] for number in known.values()} - {()}
        self._certainty = min(9.0, sum(min(4.5, 1.0 + sum(map(len, values)) / 2) for values in witnesses))
        self._is_amount = all(map(is_amount, self._remembered))

    def choose(self, candidates: Sequence[Candidate], is_accused: bool) -> Rating | None:
        """The proven column; None if nothing speaks for any. Raises if two cannot be told apart."""
        rated = [rating for candidate in candidates if (rating := self._rate_values(candidate))]
        rated.sort(key=lambda rating: -rating.score)
        rated = [rating for n, rating in enumerate(rated) if n < 5 * _SHORTLIST or rating.candidate.rules]
        for rating in rated:
            self._rate_places(rating, is_accused)
        rated.sort(key=lambda rating: -rating.score)
        self.rated = rated
        if not rated or not rated[0].is_proven:
            return None
        best = rated[0]
        is_in_doubt = not best.known and self._has_lost_its_meaning(candidates, rated)
        for rival in rated[1:_SHORTLIST]:
            if self._is_rival(rival, best) and (
                rival.score > best.score - _MARGIN
                or (is_in_doubt and rival.fit > best.fit - 0.5)
                or self._may_be_new_amount(rival, best)
            ):
                both = f"{best.example} and {rival.example}"
                raise RepairError(f"{self._field.name}: nothing tells apart {both}, which could both be it")
        return best

    def refusal(self) -> RepairError:
        return RepairError(
            f"{self._field.name}: nothing shows where the pages have {expected_values(self._field)}"
        )

    def _is_rival(self, rival: Rating, best: Rating) -> bool:
        """Not one that says the same, or the same on fewer pages."""
        pairs = [
            pair for pair in zip(best.candidate.values, rival.candidate.values, strict=True) if all(pair)
        ]
        return not pairs or agreement(*zip(*pairs, strict=True)) < _SAME

    def _may_be_new_amount(self, rival: Rating, best: Rating) -> bool:
        """The remembered price may stand on as the former one, while the caption has gone to the new one."""
        return self._is_amount and rival.marked > max(best.marked + 1, 2) and rival.fit > best.fit - 1

    def _has_lost_its_meaning(self, candidates: Sequence[Candidate], rated: Sequence[Rating]) -> bool:
        """The old rule still finds the old caption, but another sort of value stands there now."""
        first = next((candidate for candidate in candidates if "first" in candidate.rules), None)
        if first is None or any(rating.candidate is first for rating in rated):
            return False
        return self._mean_over(first.places[0], self._captioned) >= 1

    def _rate_values(self, candidate: Candidate) -> Rating | None:
        field, values = self._field, candidate.all_values
        sample = values[:: len(values) // _SAMPLE + 1]
        known = self._known_agreement(candidate)
        if fmean(map(self._is_odd, sample)) > 0.3 + field.faults.get("odd value", 0) and (known or 0) < 0.7:
            return None
        cells = list(filter(None, candidate.values))
        is_constant = len(set(cells)) == 1 and len(cells) > 1
        was_varied = len(set(filter(None, field.known))) > 1 or len(field.known) == 1
        is_remembered = fmean(fold(value) in self._remembered for value in sample)
        if is_constant and was_varied and not is_remembered and not candidate.rules and len(cells) > 2:
            return None
        fit = 1.5 * log(fmean(map(self._likeness, sample)) + 0.02) + 1.0
        fit += 1.5 * fmean(map(self._familiarity, sample)) + 1.5 * is_remembered * (
            field.values.variety < 0.6
        )
        if min(len(sample), field.values.seen) > 2:
            fit -= 2 * max(0, abs(len(set(values)) / len(values) - field.values.variety) - 0.3)
        fit -= 2 * (is_constant and was_varied) + 0.3 * candidate.is_trimmed
        fit -= self._count_misfit(candidate)
        return Rating(candidate, fit, known, score=fit + self._certainty * (known or 0) ** 2)

    def _familiarity(self, value: str) -> float:
        words = [word for word in words_of(value[:200]) if len(word) > 1]
        return min(1.0, 2 * fmean(word in self._vocabulary for word in words)) if words else 0.0

    def _count_misfit(self, candidate: Candidate) -> float:
        counts = [len(cell) for cell in candidate.values if cell]
        expected = 1 - self._field.faults.get("missing", 0) if self._is_repeated else self._field.presence
        gap = len(counts) / len(candidate.values) - expected
        misfit = (6 if expected > 0.9 else 3) * max(0, abs(gap) - 0.25 * (expected <= 0.9))
        if self._is_repeated:
            misfit += min(2, max(0, abs(log(median(counts) / (self._field.count[1] or 1))) - 0.7))
            misfit += max(counts) == 1 and self._field.count[1] > 1
        return misfit

    def _known_agreement(self, candidate: Candidate) -> float | None:
        if not self._certainty:
            return None
        agreed = total = 0.0
        for page, number in self._known.items():
            was, now = self._field.known[number], candidate.values[page]
            count = self._field.known_counts[number] if self._field.known_counts else len(was)
            total += 1 if was else 0.5 * bool(now)
            if was and now:
                starts = [value[:KNOWN_CHARACTERS] for value in now[:2000]]
                share = min(count, len(now)) / max(count, len(now))
                agreed += fmean(_recurs(value, starts) for value in was) * share**0.5
        return agreed / total

    def _rate_places(self, rating: Rating, is_accused: bool) -> None:
        candidate = rating.candidate
        marks = [(self._mean_over(cells, self._marked), cells) for cells in candidate.places[:_PLACES]]
        rating.marked, rating.place = max(marks, key=lambda pair: pair[0])
        if min(mark for mark, _ in marks) < -3 and rating.marked < 2:
            rating.marked = min(mark for mark, _ in marks)
        is_seen = any(piece.is_seen for cells in candidate.places for cell in cells for piece in cell[:1])
        echoed = self._echoed(candidate) * (is_seen or "title" not in self._field.echoes)
        ruled = 1.5 * len(candidate.rules) + 4 * ("first" in candidate.rules and not is_accused)
        rating.score += rating.marked + 2.5 * echoed + ruled + 0.5 * is_seen
        if rating.known is not None and rating.known > 0.6 and self._certainty * rating.known >= 2.5:
            rating.is_proven = rating.marked > -2.5 or not self._is_amount
        else:
            is_contradicted = rating.known is not None and rating.known < 0.3 and not self._is_amount
            support = rating.marked + 2.5 * echoed + ruled + min(rating.fit, 2)
            rating.is_proven = rating.fit > -1.5 and support >= (4.5 if is_contradicted else 2.5)
            rating.is_proven &= rating.marked + 2.5 * echoed + ruled >= 1 or rating.fit > 2.5

    def _echoed(self, candidate: Candidate) -> float:
        repeats = [
            as_echo(cell[0]) in echoes[name]
            for cell, echoes in zip(candidate.values, self._echoes, strict=True)
            for name in self._field.echoes
            if cell and name in echoes
        ]
        return fmean(repeats) ** 2 if repeats else 0.0

    def _mean_over(self, cells: Cells, rate: Callable[[Outline, Piece], float]) -> float:
        firsts = [(outline, cell[0]) for outline, cell in zip(self._outlines, cells, strict=True) if cell]
        return fmean(rate(*pair) for pair in firsts[:: len(firsts) // 4 + 1])

    def _marked(self, outline: Outline, piece: Piece) -> float:
        """What one piece's caption, heading and markup say for it or against it."""
        text = outline.page.text
        start = _first_text(text, piece)
        names = names_around(text, start)
        caption, is_set_apart = caption_of(outline.page, start, self._is_repeated)
        said = words_of(caption) if is_set_apart or len(caption) < 20 else []
        captioned = self._captioned(outline, piece)
        if self._is_repeated:
            captioned = max(captioned, self._is_our_caption(piece.section))
        named = 2.0 * self._is_titled(names) + 1.5 * len(names & self._names) / max(len(self._names), 1)
        if not self._is_repeated:  # one of many alike is some other record's
            named *= outline.crowds[piece.kin, None] < 3 or 0.3
            captioned *= outline.crowds[piece.kin, piece.caption] < 3
        against = 4 * (is_struck(text, start) and not self._field.struck)
        against += 3 * bool((_QUALIFIERS - self._own_words) & {*names, *said} and self._is_amount)
        against += 3 * (caption in self._other_captions and is_set_apart)
        against += 1.5 * (not self._is_titled(names) and bool(self._other_titles & names))
        against += 5 * (as_caption(piece.value) in (*self._field.captions, *self._other_captions))
        return 3 * captioned + named - against

    def _captioned(self, outline: Outline, piece: Piece) -> float:
        caption = caption_of(outline.page, _first_text(outline.page.text, piece), self._is_repeated)[0]
        return max(self._is_our_caption(caption), self._is_our_caption(piece.caption))

    def _is_our_caption(self, caption: str) -> float:
        if caption in self._field.captions:
            return 1.0
        words = words_of(caption)
        if not words or len(words) > 4:
            return 0.0
        if self._is_titled(words):
            return 0.8 if len(words) == len(self._title) else 0.5
        owns = (set(words_of(own)) for own in self._field.captions)
        return 0.5 * any(own and (own <= set(words) or set(words) <= own) for own in owns)

    def _is_titled(self, words: Iterable[str]) -> bool:
        """Whether the field's own name is among the words, perhaps in the singular or in a compound."""
        stems = [word.removesuffix("s") for word in self._title]
        given = [word.removesuffix("s") for word in words]
        return bool(stems) and all(
            any(word == stem or (len(stem) > 4 and stem in word) for word in given) for stem in stems
        )


def _first_text(text: str, piece: Piece) -> int:
    """Where the value itself begins, past the tags and any caption that its piece opens with."""
    found = text.find(piece.value[:12].partition(" ")[0], piece.start, piece.start + 300)
    is_in_tag = text.rfind("<", piece.start, found) > text.rfind(">", piece.start, found)
    return piece.start if found < 0 or is_in_tag else found


def _recurs(value: str, values: Sequence[str]) -> float:
    """1 if a remembered value is among these; less if it is a text that has been edited since."""
    if value in values:
        return 1.0
    if len(value) < 12 or is_amount(value):
        return 0.9 * any(fold(value) == fold(other) for other in values[:50] if len(other) < 20)
    near = process.extractOne(value, values, scorer=fuzz.ratio, score_cutoff=75)
    return (near[1] / 100) ** 2 * 0.9 if near else 0.0
