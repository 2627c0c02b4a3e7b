"""Match all the fields of a list to its columns at once, when no field can be proved by itself.

A list of news has no known record after a redesign, and its links and dates may have a new form. But its
records still have one link, one date and one heading each. So the columns that cut the page into the same
records are shared out among the fields, and the best way must lead every other.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from statistics import fmean

from wrappers.matching.recognition.candidates import Contender, Scene, has_same_days
from wrappers.matching.recognition.evidence import MARGIN, Rating, SlotRater, agreement
from wrappers.profile.model import Field, Path
from wrappers.text.shapes import digit_share, sort_of
from wrappers.urls import origin_of

_GRIDS, _COLUMNS, _MOST_WAYS = 4, 5, 20_000
_LEAST_RECORDS = 4
_COVERED = 0.85  # of the records that should have a field
_LEAST_FOR_WORDS = -1.5  # words of another sort altogether fit worse; a link or a date has its sort as proof
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|rtf|zip|mp3)\b|download|document|attachment", re.IGNORECASE)
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)\b", re.IGNORECASE)

_Way = tuple[float, Sequence[Rating]]


def match_jointly(
    candidates: Sequence[tuple[Field, Sequence[Contender]]], scene: Scene
) -> dict[Path, Rating]:
    """A column for each field; nothing if none suits them all. Raises RepairError if two ways do."""
    fields = [field for field, _ in candidates]
    fitting = [[one for one in own if _sort(one.sample) == _usual_sort(field)] for field, own in candidates]
    raters = [SlotRater(field, True, scene) for field in fields]
    ways: list[_Way] = []
    for grid in _grids(fields, raters, fitting):
        columns = [_rated(*own, grid) for own in zip(fields, raters, fitting, strict=True)]
        ways += _ways(columns, grid)
    best = _leading(ways, raters) if len(fields) > 1 and ways else ()
    pairs = list(zip(fields, best, strict=False))
    return {} if _has_stand_in(pairs) else {field.path: rating for field, rating in pairs}


def _leading(ways: Sequence[_Way], raters: Sequence[SlotRater]) -> Sequence[Rating]:
    """The best way, or a fuller one that is not much worse."""
    total, best = max(ways, key=lambda way: way[0])
    for score, way in sorted(ways, key=lambda way: -way[0]):
        pairs = zip(raters, best, way, strict=True)
        ties = [rater.tie(own, rival) for rater, own, rival in pairs if _differs(rival, own)]
        if ties and (score > total - MARGIN or _is_second_list(way, best)):
            raise ties[0]
    for score, way in ways:
        if score > total - 3 * MARGIN and all(map(_is_fuller, way, best)):
            best = way
    return best


def _sort(values: Sequence[str]) -> str:
    def of(value: str) -> str:
        if value.startswith(("http://", "https://", "/")):
            return "picture" if _PICTURE.search(value) else "link"
        return sort_of(value) or ("code" if len(value) < 40 and digit_share(value) > 0.3 else "words")

    return Counter(map(of, values)).most_common(1)[0][0] if values else ""


def _known(field: Field) -> list[str]:
    return [value for values in field.known for value in values]


def _usual_sort(field: Field) -> str:
    return _sort(_known(field))


def _counts(column: Contender) -> tuple[int, ...]:
    return tuple(map(len, column.values))


def _grids(
    fields: Sequence[Field], raters: Sequence[SlotRater], fitting: Sequence[Sequence[Contender]]
) -> Iterator[Contender]:
    """A column for each likely way to cut the pages into records: one that suits many fields, and is long."""
    suited: Counter[tuple[int, ...]] = Counter()
    long = []
    for field, rater, columns in zip(fields, raters, fitting, strict=True):
        own = [one for one in columns if len(set(one.all_values)) >= _LEAST_RECORDS and field.presence > 0.9]
        suited.update(set(map(_counts, own)))
        long += [(rater, one) for one in own]
    most = sorted(suited, key=lambda counts: (-suited[counts], -sum(counts)))[: 2 * _GRIDS]
    rated = ([rater.rate(one) for rater, one in long if _counts(one) == counts] for counts in most)
    best = [max(ratings, key=lambda rating: rating.score) for ratings in rated]
    yield from (rating.candidate for rating in sorted(best, key=lambda rating: -rating.score)[:_GRIDS])


def _rated(field: Field, rater: SlotRater, columns: Sequence[Contender], grid: Contender) -> list[Rating]:
    """The best of the columns that have at most one value for each of the grid's records."""
    sort, records, ratings = _usual_sort(field), len(grid.all_values), []
    for column in columns:
        share = len(column.all_values) / records
        is_varied = len(set(column.all_values)) > 1 or field.values.variety < 0.3
        if _COVERED * field.presence <= share <= 1 and is_varied and _is_aligned(column, grid):
            rating = rater.rate(column)
            score = rating.score - 10 * max(field.presence - share, 0) + 0.5 * (share == 1)
            score += _as_link(field, column) if sort == "link" else 0
            is_fit = sort != "words" or rating.fit + rating.proof > _LEAST_FOR_WORDS
            if is_fit and rating.signs.against < 2.5 and (sort != "money" or rating.proof >= 2):
                ratings.append(replace(rating, score=score))
    return sorted(ratings, key=lambda rating: -rating.score)[:_COLUMNS]


def _as_link(field: Field, column: Contender) -> float:
    """For links into the folder that the field's led to, and against those to a file in place of a page."""
    known, endings = _known(field), field.values.traits.get("last", {})
    by_ending = sum(share for ending, share in endings.items() if _FILE.search(f".{ending}"))
    was, now = (fmean(bool(_FILE.search(one)) for one in own) for own in (known, column.sample))
    folders = set(map(_folder, known))
    return 1.5 * fmean(_folder(one) in folders for one in column.sample) - 3 * abs(max(was, by_ending) - now)


def _folder(link: str) -> str:
    return re.split("[/?]", link.removeprefix(origin_of(link)).lstrip("/"), maxsplit=1)[0]


def _is_aligned(column: Contender, grid: Contender) -> bool:
    for cell, anchors in zip(column.places[0], grid.places[0], strict=True):
        starts = [anchor.start for anchor in anchors]
        if len(cell) > len(starts) or len({bisect_right(starts, piece.start) for piece in cell}) < len(cell):
            return False
    return True


def _ways(columns: Sequence[Sequence[Rating]], grid: Contender) -> Iterator[_Way]:
    """Each way to give the fields columns that share no text. Of two lists, the longer is the likelier."""
    most = max(2, int(_MOST_WAYS ** (1 / len(columns))))
    if most ** len(columns) > _MOST_WAYS:
        return
    ratings = {id(rating): rating for own in columns for rating in own}
    clashes = {
        frozenset(pair) for pair in combinations(ratings, 2) if _overlap(*map(ratings.__getitem__, pair))
    }
    bonus = len(grid.all_values).bit_length() / 2
    for way in product(*(own[:most] for own in columns)):
        if clashes.isdisjoint(map(frozenset, combinations(map(id, way), 2))):
            yield sum(rating.score for rating in way) + bonus, way


def _overlap(*ratings: Rating) -> bool:
    """Whether two columns read the same stretch. A link and its text do not."""
    one, other = (next(filter(None, rating.place))[:3] for rating in ratings)
    pairs = product(one, other)
    return any(a.start < b.end and b.start < a.end and a.attribute == b.attribute for a, b in pairs)


def _is_second_list(way: Sequence[Rating], best: Sequence[Rating]) -> bool:
    """Whether other records stand under a field's own heading too. Nothing says which list is wanted."""
    pairs = zip(way, best, strict=True)
    return any(
        one.signs.caption >= 3 and set(one.candidate.all_values).isdisjoint(other.candidate.all_values)
        for one, other in pairs
        if one.fit > 0 and not _overlap(one, other)
    )


def _is_fuller(one: Rating, other: Rating) -> bool:
    own, theirs = one.candidate.all_values, other.candidate.all_values
    return len(own) > len(theirs) and set(own) >= set(theirs)


def _differs(one: Rating, best: Rating) -> bool:
    """Whether a column has other values, and not just fewer of the same, or the same in another form."""
    own, theirs = one.candidate, best.candidate
    is_part = set(own.all_values) <= set(theirs.all_values)
    is_same_place = _overlap(one, best) and best.score > one.score
    is_same = has_same_days(own, theirs) or agreement(own.values, theirs.values) > 0.9
    return not (is_part or is_same_place or is_same)


def _has_stand_in(pairs: Sequence[tuple[Field, Rating]]) -> bool:
    """Where the other fields kept their known values, one that did not is another thing."""
    return any((rating.known or 0) > 0.6 for _, rating in pairs) and any(
        _usual_sort(field) not in ("link", "picture", "date")
        and (rating.known or 0) < 0.3
        and rating.proof < 1
        for field, rating in pairs
    )
