"""The complete search for a list: the paths, such as `ul.tags > li`, that end at all its items."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from wrappers.html.text import visible_text
from wrappers.induction.costs import BARE, FAIR, GOOD, SLIGHT
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Case, Label, Labelled, leaves
from wrappers.induction.lists.iteration import ListCase, probes
from wrappers.induction.stalker.structure import path_names
from wrappers.rules.catalog import Rule, Step, Verb
from wrappers.rules.landmarks import Landmark
from wrappers.rules.tokens import Tag

_LONGEST, _BEAM, _SEEDS, _MOST_HITS = 6, 8, 10, 400


class Descent(NamedTuple):
    """A path that reaches every labelled item, with how many other elements it reaches."""

    path: Landmark
    cost: float
    between: int  # before the last labelled item of a list
    beyond: int  # after it

    @property
    def rule(self) -> Rule:
        return Rule((Step(Verb.PATH if len(self.path) > 1 else Verb.ENTER, self.path),))


class Items:
    """The elements of one case that could be its labelled items."""

    def __init__(self, case: ListCase) -> None:
        self.case, self.document = case, case.document
        self._holding: dict[str, set[int]] = {}
        self._is_blank: dict[int, bool] = {}

    @cached_property
    def options(self) -> list[set[int]]:
        return list(filter(None, map(self._options, self.case.label)))

    def _options(self, item: Labelled) -> set[int]:
        if isinstance(item, Label):
            places = list(islice(item.within(self.case.low, self.case.high), _MOST_HITS))
            around = [(place, tag) for place in places for tag in islice(self._around(place), 6)]
            whole = {tag for place, tag in around if self._is_just(tag, place)}
            return whole or {tag for place in places for tag in islice(self._around(place), 2)}
        held = [holders for probe in probes(item) if (holders := self._holders(probe))]
        return set.intersection(*held) if held else set()

    def _holders(self, label: Label) -> set[int]:
        if label.value not in self._holding:
            places = islice(label.within(self.case.low, self.case.high), _MOST_HITS)
            self._holding[label.value] = {tag for place in places for tag in self._around(place)}
        return self._holding[label.value]

    def _around(self, place: Occurrence) -> Iterator[int]:
        ancestors = self.document.ancestors(place.start, self.case.low)
        return (tag for tag in ancestors if self.document.content_end(tag) >= place.end)

    def _is_just(self, element: int, place: Occurrence) -> bool:
        start, end = self.document.content(element)
        return place.medium is Medium.TEXT and start >= place.earliest and place.admits(end)

    def like(self, landmark: Landmark) -> list[int]:
        document = self.document
        tags = range(document.tag_after(self.case.low), document.tag_before(self.case.high) + 1)
        return [tag for tag in tags if not document.closing[tag] and document.is_like(tag, landmark)]

    def placed(self, elements: Sequence[int]) -> list[int] | None:
        """The element of each labelled item, in order. None if one has none."""
        remaining = iter(elements)
        found = [next((tag for tag in remaining if tag in options), -1) for options in self.options]
        return None if -1 in found else found

    def others(self, elements: Sequence[int]) -> tuple[int, int] | None:
        """How many outermost elements show text and are no labelled item: before the last, and after."""
        outermost: list[int] = []
        for tag in elements:
            if not outermost or self.document.starts[tag] >= self.document.content_end(outermost[-1]):
                outermost.append(tag)
        if (placed := self.placed(outermost)) is None:
            return None
        unlabelled = [tag for tag in sorted({*outermost} - {*placed}) if not self._shows_nothing(tag)]
        between = sum(not placed or tag < placed[-1] for tag in unlabelled)
        return between, len(unlabelled) - between

    def are_all(self, landmark: Landmark) -> bool:
        """Whether each element like this could be a labelled item, or is blank."""
        known = set[int]().union(*self.options)
        return all(tag in known or self._shows_nothing(tag) for tag in self.like(landmark))

    def _shows_nothing(self, element: int) -> bool:
        if element not in self._is_blank:
            start, end = self.document.content(element)
            self._is_blank[element] = end - start < 3000 and not visible_text(self.document.text[start:end])
        return self._is_blank[element]


class _Partial(NamedTuple):
    descent: Descent
    reached: list[list[tuple[int, int]]]  # in each case, every element and its ancestor at the path's top


def descents(lists: Sequence[Items], field: str) -> list[Descent]:
    """The paths through the first labelled item that lose no labelled item in any case."""
    seed, found = lists[0], list[Descent]()
    document, tried = seed.document, set[Hashable]()
    for element in sorted(seed.options[0] if seed.options else (), key=lambda tag: _length(document, tag)):
        chain = [element, *islice(document.ancestors(document.starts[element], seed.case.low), _LONGEST - 1)]
        names = [path_names(document, tag, field) for tag in chain]
        if (key := tuple(tuple(variants) for variants in names)) in tried or len(tried) >= 3 * _SEEDS:
            continue
        tried.add(key)
        beam = [_Partial(Descent((), BARE, 0, 0), [])]
        for variants in names:
            longer = [
                extended
                for partial in beam
                for name, cost in variants
                if (extended := _extended(lists, partial, name, cost))
            ]
            beam = sorted(longer, key=lambda one: (one.descent.between, one.descent.cost))[:_BEAM]
            beam += [
                one for one in longer if one.descent.between + one.descent.beyond == 0 and one not in beam
            ][:2]
            found += [one.descent for one in beam if one.descent.between < _MOST_HITS]
    return list(dict.fromkeys(found))


def _length(document: Document, element: int) -> tuple[int, int]:
    start, end = document.content(element)
    return end - start, element


def _extended(lists: Sequence[Items], partial: _Partial, name: Landmark, cost: float) -> _Partial | None:
    """The path with one more tag at its top; None if that loses a labelled item."""
    reached, between, beyond = [], 0, 0
    for number, items in enumerate(lists):
        document = items.document
        if partial.reached:
            above = ((tag, document.parent(top)) for tag, top in partial.reached[number])
            own = [
                (tag, top)
                for tag, top in above
                if top >= 0 and document.starts[top] >= items.case.low and document.is_like(top, name)
            ]
        else:
            own = [(tag, tag) for tag in items.like(name)]
        elements = [tag for tag, _ in own]
        if items.placed(elements) is None:
            return None
        before, after = items.others(elements) or (_MOST_HITS, 0)  # a longer path may drop the outer ones
        reached.append(own)
        between, beyond = between + before, beyond + after
    # One lasting name makes a path telling. Any further one is a thing more that may change.
    is_fickle = cost > GOOD and isinstance(name[0], Tag) and bool(name[0].attributes)
    total = min(partial.descent.cost, cost) + SLIGHT + FAIR * is_fickle
    return _Partial(Descent(name + partial.descent.path, total, between, beyond), reached)


def containers(lists: Sequence[Items]) -> Iterator[tuple[Rule, list[Case[Label | None]]]]:
    """For items that are one element's children: their rule, and the cases relabelled with that element."""
    first = lists[0]
    elements = sorted(first.options[0] if first.options else (), key=lambda tag: _length(first.document, tag))
    names = dict.fromkeys(
        name for tag in elements[:_SEEDS] for name, _ in path_names(first.document, tag, "")[::-1]
    )
    for name in names:
        cases = [_as_container(items, name) for items in lists]
        if all(case.label is None or case.label.occurrences for case in cases):
            yield Rule((Step(Verb.CHILD, name),)), cases


def _as_container(items: Items, name: Landmark) -> Case[Label | None]:
    case, document, places = items.case, items.document, []
    for parent in sorted({document.parent(tag) for tag in items.options[0]} if items.options else ()):
        if parent >= 0 and document.ends[parent] >= case.low:
            children = [tag for tag in document.children(parent) if document.is_like(tag, name)]
            if items.others(children) == (0, 0):
                start, end = document.content(parent)
                places.append(Occurrence(start, start, end, end, holder=(start, end)))
    text = " ".join(leaf.value for leaf in leaves(case.label))
    return Case(document, case.low, case.high, Label(text, places) if case.label else None)
