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
from wrappers.profile.surroundings import (
    TELLING_TAGS,
    as_caption,
    as_echo,
    caption_of,
    column_heading,
    echoes_of,
    is_struck,
    names_around,
)
from wrappers.values import fold

_SAMPLE, _SHORTLIST, _PLACES = 24, 60, 8
_MARGIN = 1.0  # by which the best column must lead any that has other values
_SAME = 0.7
# Words with which a site marks a value as the other one of its sort.
_QUALIFIERS = [
    frozenset(words.split())
    for words in (
        "old was previous previousprice former original before rrp msrp compare",
        "member members club trade",
        "shipping delivery postage",
        "saving savings save discount",
        "related similar recommended upsell",
    )
]


@dataclass
class Rating:
    candidate: Candidate
    fit: float  # how well the values fit the profile
    known: float | None  # how well they agree with the known pages; None if none is there
    recurs: float  # the share of them that are among the few values of a field such as a status
    place: Cells = ()
    marked: float = 0.0  # what the captions and names around them say
    signs: float = 0.0  # all the evidence that does not lie in the look of the values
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
        self._tags = TELLING_TAGS & self._names
        own_words = {*self._title, *wanted.names.split(), *words_of(" ".join(wanted.captions))}
        self._qualifiers = frozenset[str]().union(*(words for words in _QUALIFIERS if not words & own_words))
        self._qualifiers -= _QUALIFIERS[0] if wanted.struck else set()
        self._vocabulary = {word for word in wanted.values.words.split() if len(word) > 1}
        self._remembered = {fold(value) for values in wanted.known for value in values}
        self._record_counts: Sequence[int] = ()
        self._echoes = [echoes_of(outline.page) for outline in outlines]
        self._likeness, self._is_odd = cache(wanted.values.likeness), cache(wanted.values.is_odd)
        witnesses = {wanted.known[number] for number in known.values()} - {()}
        self._certainty = min(9.0, sum(min(4.5, 1.0 + sum(map(len, values)) / 2) for values in witnesses))
        self._is_amount = not wanted.echoes and all(is_amount(v) for values in wanted.known for v in values)

    def choose(
        self, candidates: Sequence[Candidate], is_accused: bool, record_counts: Sequence[int]
    ) -> Rating | None:
        """The proven column; None if nothing speaks for any. Raises if two cannot be told apart.

        `record_counts` says how many values each page should have, where another field has shown that.
        """
        self._record_counts = record_counts
        rated = [rating for candidate in candidates if (rating := self._rate_values(candidate))]
        rated.sort(key=lambda rating: -rating.score)
        rated = [rating for n, rating in enumerate(rated) if n < 5 * _SHORTLIST or rating.candidate.rules]
        for rating in rated:
            self._rate_places(rating, is_accused)
        rated.sort(key=lambda rating: -rating.score)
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
        """Whether it gives other values, and not just more or less of the same ones."""
        pairs = [
            pair for pair in zip(best.candidate.values, rival.candidate.values, strict=True) if all(pair)
        ]
        unrelated = sum(not _overlap(*pair) for pair in pairs)
        if not pairs or unrelated > (0 if self._is_amount else 0.25 * len(pairs)):
            return True
        is_close = rival.score > best.score - 0.3 and not best.known
        return is_close and agreement(*zip(*pairs, strict=True)) < _SAME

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
        cells = list(filter(None, candidate.values))
        sample = [value for cell in cells for value in cell[:: len(cell) * len(cells) // _SAMPLE + 1]][
            : 2 * _SAMPLE
        ]
        known = self._known_agreement(candidate)
        if fmean(map(self._is_odd, sample)) > 0.3 + field.faults.get("odd value", 0) and (known or 0) < 0.7:
            return None
        is_constant = len(set(cells)) == 1 and len(cells) > 1
        was_varied = len(set(filter(None, field.known))) > 1 or len(field.known) == 1
        is_remembered = fmean(fold(value) in self._remembered for value in sample)
        if is_constant and was_varied and not is_remembered and not candidate.rules and len(cells) > 2:
            return None
        fit = 1.5 * log(fmean(map(self._likeness, sample)) + 0.05) + 1.0
        fit += 1.5 * fmean(map(self._familiarity, sample)) + 1.5 * is_remembered * (
            field.values.variety < 0.6
        )
        if min(len(sample), field.values.seen) > 2:
            fit -= 2 * max(0, abs(len(set(values)) / len(values) - field.values.variety) - 0.3)
        fit -= 2 * (is_constant and was_varied and len(cells[0]) == 1) + 0.5 * candidate.is_trimmed
        fit -= self._count_misfit(candidate)
        recurs = is_remembered * (field.values.variety < 0.6 and not self._is_amount)
        return Rating(candidate, fit, known, recurs, score=fit + self._certainty * (known or 0) ** 2)

    def _familiarity(self, value: str) -> float:
        words = [word for word in words_of(value[:200]) if len(word) > 1]
        return min(1.0, 2 * fmean(word in self._vocabulary for word in words)) if words else 0.0

    def _count_misfit(self, candidate: Candidate) -> float:
        counts = [len(cell) for cell in candidate.values if cell]
        expected = 1 - self._field.faults.get("missing", 0) if self._is_repeated else self._field.presence
        gap = len(counts) / len(candidate.values) - expected
        misfit = (6 if expected > 0.9 else 3) * max(0, abs(gap) - 0.25 * (expected <= 0.9))
        if self._is_repeated:
            misfit += min(1.5, max(0, abs(log(median(counts) / (self._field.count[1] or 1))) - 0.7))
            misfit += (max(counts) == 1) * min(4, 2 * (self._field.count[1] - 1))
            if self._record_counts:
                misfit -= 3 * (self._one_for_each_record(candidate) - 0.5)
        return misfit

    def _one_for_each_record(self, candidate: Candidate) -> float:
        pairs = zip(candidate.values, self._record_counts, strict=False)
        return fmean(len(cell) == count for cell, count in pairs) if self._record_counts else 0.0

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
        # Among columns that all have the known values, the markup says little of which is the better.
        marked = min(rating.marked, rating.marked * (1 - 0.7 * (rating.known or 0)))
        if self._is_repeated:
            marked -= 1.5 * (1 - max(map(self._completeness, candidate.places[:_PLACES])))
        rating.score += marked + 2.5 * echoed + ruled + 0.8 * is_seen
        if rating.known is not None and rating.known > 0.6 and self._certainty * rating.known >= 2.5:
            rating.is_proven = rating.marked > -2.5 or not self._is_amount
        else:
            is_contradicted = rating.known is not None and rating.known < 0.3 and not self._is_amount
            rating.signs = rating.marked + 2.5 * echoed + ruled + 2.5 * rating.recurs
            support = rating.signs + min(rating.fit, 2)
            rating.is_proven = rating.fit > -1.5 and support >= (4.5 if is_contradicted else 2.5)
            rating.is_proven &= rating.signs >= 1 or rating.fit > 2.5

    def _completeness(self, cells: Cells) -> float:
        """The share that a column has of the runs of like pieces that it draws on."""
        runs = (
            outline.runs[run]
            for outline, cell in zip(self._outlines, cells, strict=True)
            for run in {piece.run for piece in cell}
        )
        return min(1.0, sum(map(len, cells)) / (sum(runs) or 1))

    def _echoed(self, candidate: Candidate) -> float:
        repeats = [
            as_echo(cell[0]) in echoes[name]
            for cell, echoes in zip(candidate.values, self._echoes, strict=True)
            for name in self._field.echoes
            if cell and name in echoes
        ]
        return fmean(repeats) ** 2 if repeats else 0.0

    def _mean_over(self, cells: Cells, rate: Callable[[Outline, Piece], float]) -> float:
        filled = [pair for pair in zip(self._outlines, cells, strict=True) if pair[1]]
        return fmean(
            min(mark := rate(outline, cell[0]), mark * _is_one_column(outline, cell))
            for outline, cell in filled[:: len(filled) // 4 + 1]
        )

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
        named = 2.0 * self._is_titled(names) + 1.5 * len(names & self._names) / max(len(self._names), 2)
        named += 1.5 * (self._tags <= names and bool(self._tags))
        if not piece.is_seen:  # a script's key is its caption and its name in one
            named, captioned = max(named, 2.5 * captioned), 0
        if not self._is_repeated:  # one of many alike is some other record's
            named *= outline.crowds[piece.kin, None] < 3 or 0.3
            captioned *= outline.crowds[piece.kin, piece.caption] < 3
        against = 4.0 * (is_struck(text, start) and not self._field.struck)
        named += 2 * (self._field.struck and is_struck(text, start))
        against += 3 * bool(self._qualifiers & {*names, *said} and self._is_amount)
        against += 3 * (caption in self._other_captions and is_set_apart)
        against += 1.5 * (not self._is_titled(names) and bool(self._other_titles & names))
        against += 5 * (as_caption(piece.value) in (*self._field.captions, *self._other_captions))
        return 3 * captioned + named - against

    def _captioned(self, outline: Outline, piece: Piece) -> float:
        caption = caption_of(outline.page, _first_text(outline.page.text, piece), self._is_repeated)[0]
        return max(self._is_our_caption(caption), self._is_our_caption(piece.caption))

    def _is_our_caption(self, caption: str) -> float:
        if caption in self._field.captions or caption in self._field.headings:
            return 1.0
        words = words_of(caption)
        if not words or len(words) > 6:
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


def _is_one_column(outline: Outline, cell: Sequence[Piece]) -> bool:
    """False for pieces of a table that stand under several headings, for which the first cannot speak."""
    text = outline.page.text
    sample = {*cell[:2], cell[-1]}
    return (
        len(cell) < 2 or len({column_heading(text, _first_text(text, piece), True) for piece in sample}) == 1
    )


def _overlap(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether the shorter of two cells is, for the most part, within the longer."""
    shorter, longer = sorted((one, other), key=lambda cell: sum(map(len, cell)))
    if is_amount(shorter[0]) and is_amount(longer[0]):
        return set(shorter) <= set(longer)
    whole = fold("".join(longer[:500]))
    return fmean(fold(value) in whole for value in shorter[:20]) > 0.7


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
