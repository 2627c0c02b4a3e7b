"""Active learning: which values are doubtful, and so which page is most worth labelling next.

After Muslea, Minton and Knoblock, "Active Learning with Strong and Weak Views" (2003): a page on which two
independent rules disagree must teach one of them, and the look of the values is a weak third view.
Departures: the markup around a value is one more weak view; a doubt counts for more the more pages share it;
and since no rule can doubt what it never saw, a page with many optional parts is worth a label for those.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heapify, heappop, heappush
from itertools import chain, product, repeat
from typing import Any, TypeVar

from wrappers.examples import Record
from wrappers.html.captions import captions_on
from wrappers.induction.stalker.covering import RIVALS
from wrappers.pages import PageLike, as_page
from wrappers.profile.observing import differences
from wrappers.profile.outliers import Doubt, Path, Reading, all_paths, find_doubts
from wrappers.rules.catalog import Group, Listing, Value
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
    readings = [Reading(page, wrapper.locate(page), ()) for page in map(as_page, given)]
    for page in map(as_page, labelled):
        records = wrapper.locate(page)
        readings.append(Reading(page, records, all_paths(wrapper, records)))
    return [given[page.number] for page in _ranked(wrapper, readings) if page.number < len(given)]


def review(
    wrapper: Wrapper, pages: Iterable[PageLike], approved: Iterable[Collection[Path]] = ()
) -> list[Review]:
    """Each page with its doubtful values: those that have any first, and else in the order of `suggest`.

    `approved` has, page by page, the paths of what is known to be right: values, gaps, and lists that end
    where they should. One such path settles all the doubts of its kind.
    """
    paths = chain(approved, repeat(()))
    readings = [Reading(page, wrapper.locate(page), next(paths)) for page in map(as_page, pages)]
    return sorted(_ranked(wrapper, readings), key=lambda page: not page.doubts)


def _ranked(wrapper: Wrapper, readings: Sequence[Reading]) -> Iterator[Review]:
    raised = [*find_doubts(wrapper, readings), *_rival_doubts(wrapper, readings)]
    settled = {doubt.kind for number, doubt in raised if doubt.path in readings[number].approved}
    doubts: list[list[Doubt]] = [[] for _ in readings]
    for number, doubt in raised:
        if doubt.kind not in settled:
            doubts[number].append(doubt)
    lessons = [{doubt.kind: doubt.weight for doubt in own} for own in doubts]
    for own, parts in zip(lessons, _optional_parts(readings), strict=True):
        own.update(parts)
    is_settled = any(reading.approved for reading in readings)
    for number in _most_telling_first(lessons, _reaches(lessons, is_settled)):
        weightiest = {doubt.path: doubt for doubt in sorted(doubts[number], key=lambda doubt: doubt.weight)}
        grave = [doubt for doubt in weightiest.values() if doubt.weight >= _WORTH_ASKING]
        yield Review(number, readings[number].records, sorted(grave, key=lambda doubt: -doubt.weight))


def _rival_doubts(wrapper: Wrapper, readings: Sequence[Reading]) -> Iterator[tuple[int, Doubt]]:
    """Where another cheap rule that fits the labels finds something else."""
    for sort, rank in product((Value, Listing), range(RIVALS)):
        roots = [_by_rivals(layout.root, sort, rank) for layout in wrapper.layouts]
        layouts = tuple(replace(one, root=root) for one, root in zip(wrapper.layouts, roots, strict=True))
        if layouts == wrapper.layouts:
            continue
        rival = Wrapper(tuple(replace(layout, resumes=False) for layout in layouts), classes=wrapper.classes)
        for number, (page, records, _) in enumerate(readings):
            for path, _, other in differences(records, rival.locate(page)):
                if other:
                    names = tuple(step for step in path if isinstance(step, str))
                    yield number, Doubt(path, _rivalry(path, other), 1.5, (names, sort, rank))


def _rivalry(path: Path, other: object) -> str:
    found = f"{len(other):,} of them" if isinstance(other, list) else repr(str(other)[:60])
    return f"{'has' if path else 'the records have'} another rule that fits the labels, and finds {found}"


def _by_rivals(node: Any, sort: type[Value | Listing], rank: int) -> Any:
    """The tree with each node of one sort replaced by its rival of this rank, if it has one."""
    if isinstance(node, Group):
        return replace(node, fields=tuple((name, _by_rivals(one, sort, rank)) for name, one in node.fields))
    if isinstance(node, sort) and rank < len(node.rivals):
        return replace(node, rules=node.rivals[rank])
    return replace(node, item=_by_rivals(node.item, sort, rank)) if isinstance(node, Listing) else node


def _optional_parts(readings: Sequence[Reading]) -> list[dict[Hashable, float]]:
    """For each page, its captions and headings that some other pages have, but no labelled one."""
    captions = [captions_on(reading.page) for reading in readings]
    asked = [own for own, reading in zip(captions, readings, strict=True) if not reading.approved]
    counts = Counter(caption for own in asked for caption in own)
    seen = set().union(*(own for own, reading in zip(captions, readings, strict=True) if reading.approved))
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
