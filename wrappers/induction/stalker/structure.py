"""The complete search beneath the cheap rules: child steps from a stable ancestor.

Wherever the labels stand at the end of one path of elements, one of these routes leads to them all.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from wrappers.html.syntax import Span
from wrappers.induction.costs import BARE, FAIR, GOOD, HEAVY, SLIGHT, TIE
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Case, Label
from wrappers.induction.stalker.cuts import word_routes
from wrappers.induction.stalker.landmarks import Costed, tag_landmarks
from wrappers.induction.stalker.refining import Refiner, Route, join
from wrappers.rules.catalog import Rule, Step, Verb
from wrappers.rules.runtime.finding import finder
from wrappers.rules.runtime.paths import nth

_BEAM, _ANCHORS, _DEEPEST = 4, 4, 40
_LARGE = 400_000  # characters, above which an ancestor is sought by its own name alone
_MOST_TOPS = 60  # elements at which a path may begin; each costs a pass over its content


class _Descent(NamedTuple):
    route: Route
    spans: tuple[Span | None, ...]  # where it has got to in each case


def structural_starts(
    refiner: Refiner, place: Occurrence, cases: Sequence[Case[Label | None]]
) -> Iterator[Route]:
    """Routes by children to one occurrence, that also lead to as many of the other labels as any does."""
    document = refiner.document
    if place.medium is Medium.ATTRIBUTE:
        tag = document.tag_before(place.start) + 1
        if document.starts[tag] >= refiner.low:
            step = Step(Verb.ATTRIBUTE, names=(document.attribute_at(place.holder[0]),))
            routes = list(join(_Search(refiner, cases).routes(tag), [Route((step,), 0.0)]))
            yield from _with_cuts(refiner, place, routes, place.holder)
    elif place.medium is Medium.TEXT:
        for holder in islice(refiner.holders(place.start, place.end), 3):
            content = document.ends[holder], min(refiner.high, document.content_end(holder))
            yield from _with_cuts(refiner, place, _Search(refiner, cases).routes(holder), content)


def _with_cuts(refiner: Refiner, place: Occurrence, routes: list[Route], holder: Span) -> Iterator[Route]:
    if holder[0] >= place.earliest:
        yield from routes
    else:
        yield from join(routes[:3], refiner.inside(place, *holder)[:4])
    yield from join(routes[:3], word_routes(refiner.document, place, *holder))


class _Search:
    def __init__(self, refiner: Refiner, cases: Sequence[Case[Label | None]]) -> None:
        self._refiner, self._document, self._cases = refiner, refiner.document, cases

    def routes(self, element: int) -> list[Route]:
        document, low = self._document, self._refiner.low
        chain = [element, *islice(document.ancestors(document.starts[element], low), _DEEPEST)]
        named = [depth for depth in range(1, len(chain)) if self._names(chain[depth])[0].cost < GOOD]
        found = self._descend([self._begin(Route((), BARE if low else BARE + FAIR))], chain[::-1])
        for depth in named[:_ANCHORS]:
            names = self._names(chain[depth])[:2]
            entries = [Route((Step(Verb.ENTER, name),), cost) for name, cost in names]
            if self._refiner.high - low < _LARGE:
                entries += self._refiner.to_tag(chain[depth], Verb.ENTER)[:1]
            beam = [self._begin(Route(steps, HEAVY + cost / 2)) for steps, cost in entries]
            found += self._descend(beam, chain[depth - 1 :: -1])
            is_rare = document.text.count(finder(names[0].landmark).literal or "<") <= _MOST_TOPS
            if depth < 5 and is_rare:  # the ancestor may be one of many, of which only one has such children
                below = [self._names(tag) for tag in chain[depth - 1 :: -1]]
                for top, rank in product(names[:1], (0, -1)):
                    path = (*top.landmark, *(variants[rank].landmark[0] for variants in below))
                    found.append(self._begin(Route((Step(Verb.PATH, path),), BARE + top.cost / 2)))
        return [descent.route for descent in self._best(found, 2 * _BEAM, is_final=True)]

    def _names(self, tag: int) -> list[Costed]:
        *named, bare = path_names(self._document, tag, self._refiner.field)
        return [*(name for name in named if self._refiner.template.rarity(name.landmark) < 1), bare]

    def _begin(self, route: Route) -> _Descent:
        run = self._refiner.context.automaton(Rule(route.steps)).run
        found = (run(case.document.text, case.low, case.high) for case in self._cases)
        return _Descent(route, tuple(span and span[:2] for span in found))

    def _descend(self, beam: list[_Descent], chain: Sequence[int]) -> list[_Descent]:
        for tag in chain:
            beam = self._best([longer for one in beam for longer in self._extended(one, tag)], _BEAM)
        return beam

    def _extended(self, descent: _Descent, tag: int) -> Iterator[_Descent]:
        """The descent with each step that goes on into the tag: by a name, and counting from either end."""
        own = descent.spans[self._cases.index(self._refiner.case)]
        for name, cost in self._names(tag) if own else ():
            siblings = [
                [child for child in case.document.outermost(*span) if case.document.is_like(child, name)]
                if span
                else []
                for case, span in zip(self._cases, descent.spans, strict=True)
            ]
            alike = siblings[self._cases.index(self._refiner.case)]
            for number in (alike.index(tag) + 1, alike.index(tag) - len(alike)) if tag in alike else ():
                step = Step(Verb.CHILD, name, numbers=() if number == 1 else (number,))
                extra = TIE + TIE * cost + SLIGHT * (len(alike) > 1) + SLIGHT * (number < 0)
                spans = tuple(
                    None if (child := nth(iter(children), number)) is None else case.document.content(child)
                    for case, children in zip(self._cases, siblings, strict=True)
                )
                yield _Descent(Route((*descent.route.steps, step), descent.route.cost + extra), spans)

    def _best(self, descents: list[_Descent], count: int, is_final: bool = False) -> list[_Descent]:
        """Those that keep most labels in reach. On the way, one of each lot that get to the same places."""

        def lost(descent: _Descent) -> int:
            return sum(
                not (span and any(case.label.within(_opening(case.document, span), span[1])))
                if case.label
                else is_final and bool(span)
                for case, span in zip(self._cases, descent.spans, strict=True)
            )

        distinct: dict[object, _Descent] = {}
        for descent in sorted(descents, key=lambda descent: (lost(descent), descent.route.cost)):
            distinct.setdefault(descent.route.steps if is_final else descent.spans, descent)
        return list(distinct.values())[:count]


def _opening(document: Document, content: Span) -> int:
    """Where the tag before some content begins, as a label may stand in its attributes."""
    tag = document.tag_before(content[0])
    return document.starts[tag] if tag >= 0 else content[0]


def path_names(document: Document, tag: int, field: str) -> list[Costed]:
    """The ways to name an element in a path, best first, and last by its tag alone."""
    variants = tag_landmarks(document, tag, field)
    bare = next(variant for variant in variants if variant.landmark == (document.token(tag),))
    return [*[variant for variant in variants if variant is not bare][:4], bare]
