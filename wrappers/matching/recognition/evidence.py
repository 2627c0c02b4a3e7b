"""Choose the column that is a certain field, and accept it only with proof and without a close rival."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from wrappers.errors import RepairError
from wrappers.html.slots import Slot
from wrappers.html.surroundings import holder_of
from wrappers.html.text import fold
from wrappers.matching.recognition.candidates import Contender, Scene, has_same_days
from wrappers.matching.recognition.resemblance import Resemblance
from wrappers.matching.recognition.signs import SignReader, Signs
from wrappers.pages import without_credentials
from wrappers.profile.model import Field
from wrappers.profile.neighbourhood import quote
from wrappers.text.shapes import is_amount

_CLOSELY_RATED, _RIVALS, _PLACES = 400, 60, 8
MARGIN = 1.0  # by which the best column must lead any that has other values
_PROOF = 2.5


@dataclass(frozen=True)
class Rating:
    """A column and the evidence for it, as rough log odds."""

    candidate: Contender
    place: Slot
    fit: float  # of the values to the profile
    known: float | None  # the share of the known values that it has
    signs: Signs
    proof: float  # all that speaks for it, but for the look of its values and the known pages
    score: float

    @property
    def example(self) -> str:
        return quote(self.candidate.all_values[0])


def agreement(one: Sequence[Sequence[str]], other: Sequence[Sequence[str]]) -> float:
    """The F1 of one column's values against another's."""
    shared = sum((Counter(a) & Counter(b)).total() for a, b in zip(one, other, strict=True))
    total = sum(map(len, one)) + sum(map(len, other))
    return 2 * shared / total if total else 1.0


class SlotRater:
    def __init__(self, field: Field, is_repeated: bool, scene: Scene) -> None:
        self._field, self._is_repeated, self._scene = field, is_repeated, scene
        self._values = Resemblance(field, is_repeated, scene)
        self._reader = SignReader(field, is_repeated, self._values.is_amount, scene)

    def choose(
        self, candidates: Sequence[Contender], is_accused: bool, record_counts: Sequence[int]
    ) -> Rating | None:
        """The proven column; None if there is none. Raises RepairError if two cannot be told apart."""
        rated = self._rank(candidates, is_accused, record_counts)
        if not rated:
            return None
        best = rated[0]
        rivals = [rival for rival in rated[1:] if self._is_rival(rival, best)]
        if not (self._is_proven(best) or self._is_only_one_of_its_sort(best, rivals)):
            return None
        is_in_doubt = not best.known and self._has_lost_its_meaning(candidates)
        for rival in rivals:
            if (
                rival.score > best.score - MARGIN
                or (is_in_doubt and rival.fit > best.fit - 0.5)
                or self._may_be_new_amount(rival, best)
            ):
                raise self.tie(best, rival)
        return best

    def tie(self, one: Rating, other: Rating) -> RepairError:
        return RepairError(f"{self._field.name}: nothing tells apart {self._contrast(one, other)}")

    def rate(self, candidate: Contender) -> Rating:
        """The evidence for one column of a field whose old rules are in doubt."""
        fit, known = self._values.fit(candidate, ()), self._values.known_agreement(candidate)
        return self._rate(fit + self._values.certainty * (known or 0) ** 2, candidate, fit, known, True)

    def _contrast(self, *ratings: Rating) -> str:
        """Where two columns first differ, with the markup that each value stands in."""
        cells = zip(self._scene.outlines, *(rating.place for rating in ratings), strict=True)
        for outline, one, other in cells:
            for pair in zip(one, other, strict=False):
                if pair[0].text != pair[1].text:
                    named = (
                        f"{quote(own.text)} in {holder_of(outline.page.text, own.start)[:60]}" for own in pair
                    )
                    return " and ".join(named) + (
                        f" at {without_credentials(outline.page.url)}" if outline.page.url else ""
                    )
        return " and ".join(rating.example for rating in ratings)

    def _rank(
        self, candidates: Sequence[Contender], is_accused: bool, record_counts: Sequence[int]
    ) -> list[Rating]:
        """By the values first, since the markup costs more to read."""
        values, possible = self._values, []
        for candidate in candidates:
            known = values.known_agreement(candidate)
            if values.is_possible(candidate, known):
                fit = values.fit(candidate, record_counts)
                score = fit + values.echo(candidate) + values.certainty * (known or 0) ** 2
                possible.append((score, candidate, fit, known))
        possible.sort(key=lambda entry: (not entry[1].rules, -entry[0]))
        rated = [self._rate(*entry, is_accused) for entry in possible[:_CLOSELY_RATED]]
        current = (rating for rating in rated if not (values.is_amount and rating.signs.against > 2.5))
        leading = sorted(current, key=lambda rating: -rating.score)[:_RIVALS]
        return [rating for rating in leading if not any(_extends(other, rating) for other in leading)]

    def _rate(
        self, score: float, candidate: Contender, fit: float, known: float | None, is_accused: bool
    ) -> Rating:
        places = candidate.places[:_PLACES]
        read = sorted(((self._reader.read(cells), cells) for cells in places), key=lambda p: -p[0].total)
        (signs, place), worst = read[0], read[-1][0]
        if worst.proof < -3 and signs.proof < 2:
            signs = worst
        ruled = 1.5 * len(candidate.rules)
        if not is_accused:
            ruled += 4 * ("first" in candidate.rules)
        elif self._field.captions and signs.foreign > 0.5 and signs.name < 0.5:
            ruled = 0  # a rule that only counts tags finds whatever has moved into its place
        # Among columns that all have the known values, the markup says little of which is the better.
        score += min(signs.total, signs.total * (1 - 0.7 * (known or 0))) + ruled + 0.8 * candidate.is_seen
        if self._is_repeated:
            markups = len({piece.kind for cell in place for piece in cell})
            score -= 1.5 * (1 - max(map(self._reader.completeness, places))) + min(0.15 * (markups - 1), 0.75)
        proof = signs.proof + ruled + self._values.echo(candidate) + self._values.hallmarks(candidate)
        return Rating(candidate, place, fit, known, signs, proof, score)

    def _is_proven(self, rating: Rating) -> bool:
        known = rating.known
        if known and known > 0.6 and self._values.certainty * known >= _PROOF:
            return True
        support = rating.proof + min(rating.fit, 2) + rating.signs.tags / 2
        needed = _PROOF
        if known is not None and known < 0.3:
            needed += 0.7 if self._values.is_amount else 2  # prices change far more often than words
        return rating.fit > -1.5 and rating.proof >= 1 and support >= needed

    def _is_only_one_of_its_sort(self, best: Rating, rivals: Sequence[Rating]) -> bool:
        """Such as the one price on a page whose markup is all new, if no caption calls it something else."""
        if self._scene.is_intact or best.known is not None or best.signs.foreign or best.signs.against:
            return False
        patterns = self._field.values
        is_telling = patterns.is_formatted and set(patterns.traits.get("shape", ())) != {"9"}
        return best.fit > (0.5 if is_telling else 2) and all(rival.fit < best.fit - 1.5 for rival in rivals)

    def _is_rival(self, rival: Rating, best: Rating) -> bool:
        """Whether it gives other values, and not just more or less of the same ones."""
        pairs = list(filter(all, zip(best.candidate.values, rival.candidate.values, strict=True)))
        unrelated = sum(not _overlap(*pair) for pair in pairs)
        if has_same_days(best.candidate, rival.candidate):
            return False
        if not pairs or unrelated > (0 if self._values.is_amount else 0.25 * len(pairs)):
            return True
        is_close = rival.score > best.score - 0.3 and not best.known
        is_uniform = all(len({piece.kind for piece in cell}) <= 2 for cell in best.place)
        is_part = is_uniform and all(set(theirs) < set(ours) or ours == theirs for ours, theirs in pairs)
        return is_close and not is_part and agreement(*zip(*pairs, strict=True)) < 0.7

    def _may_be_new_amount(self, rival: Rating, best: Rating) -> bool:
        """The remembered price may stand on as the former one, while the caption has gone to the new one."""
        has_the_signs = rival.signs.proof > max(best.signs.proof + 1, 1.4)
        return self._values.is_amount and has_the_signs and rival.fit > best.fit - 1

    def _has_lost_its_meaning(self, candidates: Sequence[Contender]) -> bool:
        """The old rule still finds the old caption, but another sort of value stands there now."""
        first = next((candidate for candidate in candidates if "first" in candidate.rules), None)
        if first is None or self._values.is_possible(first, None):
            return False
        return self._reader.read(first.places[0]).caption >= 3


def _extends(fuller: Rating, part: Rating) -> bool:
    """Whether a column is another one on more pages, and as clearly marked there."""
    if len(fuller.candidate.filled) <= len(part.candidate.filled) or fuller.score < part.score - MARGIN:
        return False
    pairs = zip(fuller.candidate.values, part.candidate.values, strict=True)
    return fuller.proof >= max(1, part.proof - 0.1) and all(a == b for a, b in pairs if b)


def _overlap(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether the shorter of two cells is, for the most part, within the longer."""
    shorter, longer = sorted((one, other), key=lambda cell: sum(map(len, cell)))
    if is_amount(shorter[0]) and is_amount(longer[0]):
        return set(shorter) <= set(longer)
    whole = fold("".join(longer[:500]))
    return fmean(fold(value) in whole for value in shorter[:20]) > 0.7
