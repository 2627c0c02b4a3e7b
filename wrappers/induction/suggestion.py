"""Active learning: which values are doubtful, and so which page is most worth labelling next.

After Muslea, Minton and Knoblock, "Active Learning with Strong and Weak Views" (2003): a page on which two
independent rules disagree must teach one of them, and the look of the values is a weak third view.
Departures: the markup around a value is one more weak view; a doubt counts for more the more pages share it;
and since no rule can doubt what it never saw, a page with many optional parts is worth a label for those.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from typing import TypeVar

from wrappers.examples import Record
from wrappers.html.captions import captions_on
from wrappers.pages import PageLike, as_page
from wrappers.profile.outliers import Doubt, Path, Reading, find_doubts
from wrappers.rules.wrapper import Wrapper

__all__ = ["Doubt", "Path", "Review", "review", "suggest"]

P = TypeVar("P", bound=PageLike)

_WORTH_ASKING = 0.5  # a fainter doubt only counts towards the order
_OPTIONAL_PARTS = 1.2  # the worth of a page that has them all


@dataclass(frozen=True)
class Review:
    """A page, by its number among the given ones, with what `Wrapper.locate` finds on it."""

    number: int
    records: list[Record]
    doubts: list[Doubt]  # the weightiest first; none if a label here is expected to change nothing


def suggest(wrapper: Wrapper, pages: Iterable[P], labelled: Iterable[PageLike] = ()) -> list[P]:
    """The pages, most worth labelling first. What also holds on the `labelled` pages raises no doubt."""
    given = list(pages)
    return [given[page.number] for page in _ranked(wrapper, given, labelled)]


def review(wrapper: Wrapper, pages: Iterable[PageLike], labelled: Iterable[PageLike] = ()) -> list[Review]:
    """Each page with its doubtful values: those that have any first, and else in the order of `suggest`."""
    return sorted(_ranked(wrapper, pages, labelled), key=lambda page: not page.doubts)


def _ranked(wrapper: Wrapper, pages: Iterable[PageLike], labelled: Iterable[PageLike]) -> Iterator[Review]:
    asked = [Reading(page, wrapper.locate(page), False) for page in map(as_page, pages)]
    taught = [Reading(page, wrapper.locate(page), True) for page in map(as_page, labelled)]
    doubts: list[list[Doubt]] = [[] for _ in asked + taught]
    for number, doubt in find_doubts(wrapper, asked + taught):
        doubts[number].append(doubt)
    settled = {doubt.kind for own in doubts[len(asked) :] for doubt in own}
    doubts = [[doubt for doubt in own if doubt.kind not in settled] for own in doubts[: len(asked)]]
    lessons = [{doubt.kind: doubt.weight for doubt in own} for own in doubts]
    for own, parts in zip(lessons, _optional_parts(asked, taught), strict=True):
        own.update(parts)
    for number in _most_telling_first(lessons, _reaches(lessons, is_settled=bool(taught))):
        weightiest = {doubt.path: doubt for doubt in sorted(doubts[number], key=lambda doubt: doubt.weight)}
        grave = [doubt for doubt in weightiest.values() if doubt.weight >= _WORTH_ASKING]
        yield Review(number, asked[number].records, sorted(grave, key=lambda doubt: -doubt.weight))


def _optional_parts(asked: Sequence[Reading], taught: Sequence[Reading]) -> list[dict[Hashable, float]]:
    """For each page, its captions and headings that some other pages have, but no labelled one."""
    captions = [captions_on(reading.page) for reading in asked]
    counts = Counter(caption for own in captions for caption in own)
    seen = {caption for reading in taught for caption in captions_on(reading.page)}
    optional = {c for c, count in counts.items() if max(2, 0.1 * len(asked)) <= count < len(asked)} - seen
    most = max((len(own & optional) for own in captions), default=0)
    worth = _OPTIONAL_PARTS / max(most, 4)
    return [dict.fromkeys(sorted(own & optional), worth) for own in captions]


def _reaches(lessons: Sequence[dict[Hashable, float]], is_settled: bool) -> dict[Hashable, float]:
    """A lesson counts for more the more pages need it. Yet a label may well have met what is common."""
    counts = Counter(kind for own in lessons for kind in own)
    return {
        kind: count**0.4 * (1.0 if is_settled else 1.05 - count / len(lessons))
        for kind, count in counts.items()
    }


def _most_telling_first(
    lessons: Sequence[dict[Hashable, float]], reach: dict[Hashable, float]
) -> Iterator[int]:
    """A page is worth what it may teach, less what an earlier page would teach as well."""

    def rank(number: int) -> tuple[float, int]:
        return -sum(weight * reach[kind] for kind, weight in lessons[number].items()), number

    waiting = [rank(number) for number in range(len(lessons))]
    heapify(waiting)
    while waiting:
        _, number = stale = heappop(waiting)
        if (fresh := rank(number)) != stale:
            heappush(waiting, fresh)
            continue
        yield number
        reach.update((kind, min(reach[kind], 0.1)) for kind in lessons[number])
