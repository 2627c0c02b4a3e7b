"""Active learning: which values are doubtful, and so which page is most worth labelling next.

After Muslea, Minton and Knoblock, "Active Learning with Strong and Weak Views" (2003): a page on which two
independent rules disagree must teach one of them, and the look of the values is a weak third view.
Departures: the markup around a value is one more weak view, and a doubt counts for more the more pages share it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple, TypeAlias, TypeVar

from wrappers.examples import Record
from wrappers.induction.likeness import ValueModel, caption_before, skeleton
from wrappers.pages import Page, PageLike, as_page
from wrappers.rules.catalog import Group, Listing, Node
from wrappers.rules.scanner import Located
from wrappers.rules.wrapper import Wrapper

P = TypeVar("P", bound=PageLike)
Path: TypeAlias = tuple[str | int, ...]

WORTH_ASKING = 0.5  # a fainter doubt only breaks ties
_USUAL = 0.6  # the share of a field's values that makes a trait its rule
_UNLIKE = 0.3
_AROUND = 200  # characters


@dataclass(frozen=True)
class Doubt:
    """Why a value may be wrong. `path` leads to it in the page's records, as (0, "tags", 2) does."""

    path: Path
    reason: str
    weight: float
    kind: Hashable = field(repr=False)  # one label settles all the doubts of a kind

    @property
    def field(self) -> str:
        """Empty for a doubt about the whole page."""
        return next((step for step in self.path[::-1] if isinstance(step, str)), "")

    def __str__(self) -> str:
        return f"{self.field} {self.reason}".strip()


@dataclass(frozen=True)
class Review:
    """A page, by its number among the given ones, with what `Wrapper.locate` finds on it."""

    number: int
    records: list[Record]
    doubts: list[Doubt]  # the weightiest first; none if a label here is expected to change nothing


class _Slot(NamedTuple):
    """A place for a value in the records of a page."""

    number: int
    path: Path
    page: Page
    value: Located | None


def suggest(wrapper: Wrapper, pages: Iterable[P], labelled: Iterable[PageLike] = ()) -> list[P]:
    """The pages, most worth labelling first. What also holds on the `labelled` pages raises no doubt."""
    given = list(pages)
    return [given[page.number] for page in review(wrapper, given, labelled)]


def review(wrapper: Wrapper, pages: Iterable[PageLike], labelled: Iterable[PageLike] = ()) -> list[Review]:
    """Each page with its doubtful values, in the order of `suggest`."""
    asked = list(map(as_page, pages))
    everything = [*asked, *map(as_page, labelled)]
    found = [wrapper.locate(page) for page in everything]
    doubts: list[list[Doubt]] = [[] for _ in everything]
    for number, doubt in _doubts(wrapper, everything, found, len(asked)):
        doubts[number].append(doubt)
    settled = {doubt.kind for own in doubts[len(asked) :] for doubt in own}
    doubts = [[doubt for doubt in own if doubt.kind not in settled] for own in doubts[: len(asked)]]
    reviews = []
    for number in _most_telling_first(doubts):
        weightiest = {doubt.path: doubt for doubt in sorted(doubts[number], key=lambda doubt: doubt.weight)}
        grave = [doubt for doubt in weightiest.values() if doubt.weight >= WORTH_ASKING]
        reviews.append(Review(number, found[number], sorted(grave, key=lambda doubt: -doubt.weight)))
    return sorted(reviews, key=lambda page: not page.doubts)


def _most_telling_first(doubts: Sequence[Sequence[Doubt]]) -> Iterator[int]:
    """A page is worth its kinds of doubt, less those that an earlier page would settle."""
    kinds = [{doubt.kind: doubt.weight for doubt in own} for own in doubts]
    reach: dict[Hashable, float] = {
        kind: count**0.4 for kind, count in Counter(kind for own in kinds for kind in own).items()
    }

    def rank(number: int) -> tuple[float, int]:
        return -sum(weight * reach[kind] for kind, weight in kinds[number].items()), number

    waiting = [rank(number) for number in range(len(kinds))]
    heapify(waiting)
    while waiting:
        _, number = stale = heappop(waiting)
        if (fresh := rank(number)) != stale:
            heappush(waiting, fresh)
            continue
        yield number
        reach.update(dict.fromkeys(kinds[number], 0.1))


def _doubts(
    wrapper: Wrapper, pages: Sequence[Page], found: Sequence[list[Record]], asked: int
) -> Iterator[tuple[int, Doubt]]:
    columns: dict[Path, list[_Slot]] = defaultdict(list)
    for number, (page, records) in enumerate(zip(pages, found, strict=True)):
        if not records:
            is_claimed = not (page.url and wrapper.urls) or wrapper.claims(page.url)
            yield number, Doubt((), "no record was found", 2.0 if is_claimed else 0.3, ("empty", is_claimed))
            continue
        yield from ((number, doubt) for doubt in _disagreements(records, wrapper.second.extract(page), ()))
        layout = max(wrapper.layouts, key=lambda one: len(records[0].keys() & dict(one.record.fields)))
        for path, value in _values(Listing(layout.record), records, ()):
            columns[_names(path)].append(_Slot(number, path, page, value))
    for slots in columns.values():
        yield from _oddities(slots, asked)


def _names(path: Path) -> Path:
    return tuple(step for step in path if isinstance(step, str))


def _values(node: Node, found: Any, path: Path) -> Iterator[tuple[Path, Located | None]]:
    if not found or isinstance(found, Located):
        yield path, found or None
    elif isinstance(node, Listing) and isinstance(found, list):
        for index, item in enumerate(found):
            yield from _values(node.item, item, (*path, index))
    elif isinstance(node, Group) and isinstance(found, dict):
        for name, child in node.fields:
            yield from _values(child, found.get(name), (*path, name))


def _disagreements(first: Any, second: Any, path: Path) -> Iterator[Doubt]:
    if first == second:
        return
    if isinstance(first, dict) and isinstance(second, dict):
        for name in first | second:
            yield from _disagreements(first.get(name), second.get(name), (*path, name))
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for index, pair in enumerate(zip(first, second, strict=True)):
            yield from _disagreements(*pair, (*path, index))
    else:
        other = f"{len(second)} of them" if isinstance(second, list) else repr(second and second[:60])
        subject = "has" if _names(path) else "the records have"
        reason = f"{subject} a second rule that finds {other if second else 'nothing'}"
        yield Doubt(path, reason, 2.0 if second else 0.8, (_names(path), "rules", bool(first), bool(second)))


def _oddities(slots: Sequence[_Slot], asked: int) -> Iterator[tuple[int, Doubt]]:
    """The values of one field that are missing, unlike the others, or in unlike surroundings."""
    name = _names(slots[0].path)
    present = [(slot, slot.value) for slot in slots if slot.value]
    for slot in slots:
        if not slot.value:
            yield slot.number, Doubt(slot.path, "is missing", 1.0, (name, "missing"))
    few = present[:: len(present) // 60 + 1]
    # Each half is judged by the other, so that no value vouches for itself.
    taught = [value for slot, value in present if slot.number >= asked][:40]
    models = [ValueModel([*taught, *(value for _, value in few[half::2])]) for half in (1, 0)]
    halves = {id(slot): index % 2 for index, (slot, _) in enumerate(few)}
    for slot, value in present if len(present) > 1 else ():
        if (likeness := models[halves.get(id(slot), 0)](value)) < 0.8:
            weight = 1 - likeness if likeness < _UNLIKE else 0.4 * (1 - likeness)
            kind = name, "value", likeness < _UNLIKE, value[0].isdigit(), len(value).bit_length() // 2
            yield slot.number, Doubt(slot.path, "looks unlike the other values", weight, kind)
    traits = [_surroundings(slot.page.text, value) for slot, value in present]
    for reason, column in zip(_TRAITS, zip(*traits, strict=True), strict=False):
        counts = Counter(column)
        usual, most = counts.most_common(1)[0]
        weight = _TRAITS[reason] * (1.0 if most >= _USUAL * len(column) else 0.3)
        for (slot, _), trait in zip(present, column, strict=True):
            if trait != usual and len(counts) * 2 <= len(column) + 1:
                yield slot.number, Doubt(slot.path, reason, weight, (name, reason, trait))


_TRAITS = {
    "follows other words than usual": 0.6,
    "stands in other markup than usual": 0.6,
    "holds other markup than usual": 0.45,
    "is followed by other markup than usual": 0.45,
}


def _surroundings(text: str, value: Located) -> tuple[Hashable, ...]:
    """One trait for each of `_TRAITS`."""
    return (
        caption_before(text, 0, value.start),
        skeleton(text, max(0, value.start - _AROUND), value.start)[-1:],
        frozenset(skeleton(text, value.start, value.end)),
        skeleton(text, value.end, value.end + _AROUND)[:2],
    )
