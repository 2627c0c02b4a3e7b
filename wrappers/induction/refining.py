"""Candidate start rules for one occurrence: STALKER's initial candidates and their refinements.

The initial candidates are the token before the value and the wildcards that match it. A landmark refinement
lengthens a landmark; a topology refinement puts a state, here called an anchor, before it. The paper refines
until one candidate is perfect. This lists all up to a small depth, so that unlabelled pages can choose.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import log2
from typing import Any, NamedTuple

from wrappers.induction.context import Context, Template
from wrappers.induction.document import COMMENT_NAME, Placed
from wrappers.induction.labels import Case
from wrappers.induction.landmarks import (
    BARE,
    Costed,
    caption_landmarks,
    names_field,
    tag_landmarks,
    wildcards,
)
from wrappers.induction.locating import Occurrence
from wrappers.induction.variety import varied
from wrappers.markup import INLINE_TAGS
from wrappers.rules.catalog import Rule, Step, Steps, Verb
from wrappers.rules.landmarks import NEWLINE, Landmark
from wrappers.tokens import Comment, Tag, Text, text_tokens

_TAGS_SEARCHED = 120  # back from the value, for anchors
_ANCESTORS, _CAPTIONS, _NEIGHBOURS = 4, 3, 2
_MOST_REPEATS = 24
_ROUTES_KEPT = 8
_CELL, _COLUMN = (Tag("td"),), 1.1
_COLONS = (Text(":"), Text("："))


class Route(NamedTuple):
    steps: Steps
    cost: float


@dataclass(frozen=True, slots=True)
class Anchor:
    """A way to a place before the value. Later steps search from `at` up to `bound`."""

    steps: Steps
    cost: float
    at: int
    bound: int
    texts_between: int
    is_caption: bool = False
    encloses: bool = False


def cheapest(routes: Iterable[Route], count: int) -> list[Route]:
    return sorted(routes, key=lambda route: route.cost)[:count]


class Refiner:
    """Makes routes to places in one stretch of a labelled page."""

    def __init__(
        self, context: Context, template: Template, case: Case[Any], field: str, thorough: bool
    ) -> None:
        self.context, self.template, self.case = context, template, case
        self.document, self.low, self.high = case.document, case.low, case.high
        self.field, self.thorough = field, thorough
        self._anchors: dict[int, list[Anchor]] = {}

    def holders(self, start: int, end: int) -> Iterator[int]:
        """The elements that hold all from start to end, innermost first."""
        document = self.document
        return (tag for tag in document.ancestors(start, self.low) if document.content_end(tag) >= end)

    def to_text(self, place: Occurrence) -> Iterator[Route]:
        document = self.document
        partial, has_whole = 0, False
        for depth, holder in enumerate(islice(self.holders(place.start, place.end), 5)):
            begins = document.ends[holder] >= place.earliest
            is_whole = begins and place.admits(document.content_end(holder))
            partial += not is_whole
            if partial > 2 or (not self.thorough and (partial > (not has_whole) or depth > 2)):
                break
            routes = self.to_tag(holder, Verb.ENTER)
            if begins:
                has_whole |= is_whole
                extra = 0.03 * depth + 0.4 * (has_whole and not is_whole)
                if is_whole and document.names[holder] == "a" and self._fills_its_parent(holder, place):
                    extra += 0.3  # on another page the cell may hold two links, or none
                extra += 0.3 * (document.names[holder] in ("ul", "ol", "table", "tbody"))  # or two items
                yield from (Route(steps, cost + extra) for steps, cost in routes)
            else:
                inner = self.inside(
                    place, document.ends[holder], min(self.high, document.content_end(holder))
                )
                yield from join(routes[:4], inner)
        if self.low >= place.earliest:
            yield Route((), 0.0 if place.admits(self.high) else 2.2)
        elif self.low and (self.thorough or not has_whole):
            yield from (Route(steps, cost + 0.9) for steps, cost in self.inside(place, self.low, self.high))
        for point in self._landing_points(place)[-(3 if self.thorough or not has_whole else 1) :]:
            variants = self._before(point, self.low)
            routes = self.promising(self._reach(variants, point, Verb.SKIP_TO), _ROUTES_KEPT // 2)
            yield from (Route(steps, cost + 0.3) for steps, cost in routes)

    def _fills_its_parent(self, element: int, place: Occurrence) -> bool:
        document = self.document
        parent = next(document.ancestors(document.starts[element], self.low), None)
        return (
            parent is not None
            and document.ends[parent] >= place.earliest
            and place.admits(document.content_end(parent))
        )

    def to_tag(self, tag: int, verb: Verb) -> list[Route]:
        """Routes whose last step passes or enters the tag."""
        document = self.document
        variants = self.common(tag_landmarks(document, tag, self.field), 3 if self.thorough else 2)
        if not variants:
            return []
        variants += self._lengthened(tag, variants[0])
        routes = [
            *self._reach(variants, document.ends[tag], verb),
            *self._from_behind(tag, variants[0], verb),
            *self._by_own_caption(tag, verb),
        ]
        return self.promising(routes, _ROUTES_KEPT)

    def promising(self, routes: Iterable[Route], count: int) -> list[Route]:
        """The cheapest routes, but for those that lead nowhere on other pages."""

        def failures(route: Route) -> float:
            return 2.5 * self.template.failures(self.context.automaton(Rule(route.steps)))

        ranked = varied(
            list(routes), lambda route: route.cost, lambda r: (r.steps[:1], r.steps[-1:]), failures
        )
        return list(islice(ranked, count))

    def _by_own_caption(self, tag: int, verb: Verb) -> Iterator[Route]:
        """An element that begins with its caption, as in <li><b>Phone:</b> 555</li>."""
        document = self.document
        for later in range(tag + 1, min(tag + 4, len(document.names))):
            start, end = document.text_before(later)
            if not document.is_blank(start, end):
                placed = document.tokens_after(document.starts[tag], end, later - tag + 5)
                tokens = tuple(token for token, _, _ in placed)
                colon = next((n for n, token in enumerate(tokens) if token in _COLONS), None)
                if colon and not any(isinstance(token, Comment) for token in tokens):
                    landmark = tokens[: colon + 1]
                    if self._count(landmark, self.low, placed[colon].end, 1):
                        steps = Step(Verb.SKIP_UNTIL, landmark), Step(verb, tokens[:1])
                        yield Route(steps, self._rarity_cost(landmark) + 0.25)
                return
            if document.names[later] not in INLINE_TAGS:
                return

    def inside(self, place: Occurrence, low: int, high: int) -> list[Route]:
        """Routes to a value from the edges of the element, attribute or string that holds it."""
        text, routes = self.document.text, []
        own = [token for token, _, _ in islice(text_tokens(text, place.start, place.end), 1)]
        openers = [
            Costed((kind,), 0.5 + 0.1 * n) for token in own for n, kind in enumerate(self._kinds(token))
        ]
        openers += [Costed((token,), 0.3) for token in own if not token.text.isalnum()]
        for landmark, cost in openers:
            found = self.context.finder(landmark).first(text, low, high)
            if found and found.start() == place.start:
                routes.append(Route((Step(Verb.SKIP_UNTIL, landmark),), cost))
        for point in self._landing_points(place) if place.earliest < place.holder[0] else [place.earliest]:
            for landmark, cost in self._before(point, low) if point > low else ():
                step, cost = Step(Verb.SKIP_TO, landmark), 0.1 + cost * (0.8 if _has_words(landmark) else 0.4)
                if count := self._count(landmark, low, point):
                    routes.append(Route((step,) * count, cost + 0.6 * _repeating(count)))
                last = self.context.finder(landmark).last(text, low, high) if count != 1 else None
                if last and last.end() == point:
                    routes.append(Route((Step(Verb.BACK_TO, landmark),), cost + 0.6))
                if count == 1 and openers and isinstance(landmark[0], Text) == (len(landmark) > 1):
                    routes.append(Route((step, Step(Verb.NEXT_LANDMARK, openers[0].landmark)), cost + 0.3))
        for separator in self.document.tokens_before(place.start, low, 4)[:-1] if openers else ():
            if isinstance(separator.token, Text) and not separator.token.text.isalnum():
                routes += self._until(separator, openers[0].landmark, place.start, low)
        worded = [route for route in routes if _has_words(route.steps[0].landmark)]
        return cheapest(
            [*cheapest(worded, 3), *cheapest((route for route in routes if route not in worded), 5)], 8
        )

    def _until(self, separator: Placed, opener: Landmark, start: int, low: int) -> list[Route]:
        """As in SkipTo(,) SkipUntil(Numeric), for a value that no landmark of its own precedes."""
        found = self.context.finder(opener).first(self.document.text, separator.end, self.high)
        count = self._count((separator.token,), low, separator.end)
        if not (count and found and found.start() == start):
            return []
        steps = (Step(Verb.SKIP_TO, (separator.token,)),) * count + (Step(Verb.SKIP_UNTIL, opener),)
        return [Route(steps, 0.8 + _repeating(count) / 2)]

    def anchors(self, position: int) -> list[Anchor]:
        """The nearest enclosing elements, captions and named tags that a rule can find before a position."""
        if position not in self._anchors:
            self._anchors[position] = list(self._find_anchors(position))
        return self._anchors[position]

    def common(self, variants: Sequence[Costed], count: int) -> list[Costed]:
        """The best variants, and the plainest, where those that other pages lack cost more."""
        rated = [Costed(mark, cost + self._rarity_cost(mark)) for mark, cost in variants]
        rated.sort(key=lambda variant: variant.cost)
        return rated[:count] + [variant for variant in rated[count:] if _is_bare(variant.landmark)]

    def _rarity_cost(self, landmark: Landmark) -> float:
        rarity = self.template.rarity(landmark)
        return 2.5 if rarity == 1 else (1.6 if self.low else 0.6) * rarity

    def _find_anchors(self, position: int) -> Iterator[Anchor]:
        document = self.document
        ancestors = set(islice(document.ancestors(position, self.low), 40))
        wanted = {
            "ancestor": _ANCESTORS,
            "caption": _CAPTIONS,
            "neighbour": _NEIGHBOURS * (2 if self.low else 1),
        }
        if not self.thorough:
            wanted = {kind: (count + 1) // 2 for kind, count in wanted.items()}
        nearest = document.tag_after(position)
        texts = 0
        tags = list(range(nearest, max(-1, nearest - _TAGS_SEARCHED // (1 if self.thorough else 4)), -1))
        for tag in tags + sorted((tag for tag in ancestors if tag < tags[-1]), reverse=True):
            start, end = document.text_before(tag)
            if end < self.low:
                break
            if tag < nearest and document.starts[tag] >= self.low and not document.closing[tag]:
                kind = "ancestor" if tag in ancestors else "neighbour"
                if wanted[kind] and (
                    anchor := self._tag_anchor(tag, tag in ancestors, texts + (tag < tags[-1]) * 30)
                ):
                    wanted[kind] -= (
                        anchor.cost < 1.3 or kind == "neighbour" or not self.thorough and wanted[kind] > 1
                    )
                    yield anchor
            if end <= position and not document.is_blank(max(start, self.low), end):
                captions = caption_landmarks(document, tag, self.low, self.field) if wanted["caption"] else []
                anchors = list(self._caption_anchors(captions, tag, texts, position))
                wanted["caption"] -= bool(anchors)
                texts += any(map(str.isalnum, document.text[start:end].replace("&nbsp;", "")))
                yield from anchors
            if not any(wanted.values()):
                break

    def _tag_anchor(self, tag: int, encloses: bool, texts: int) -> Anchor | None:
        document = self.document
        variants = tag_landmarks(document, tag, self.field)
        if (
            not variants
            or (variants[0].cost > 1.4 and not encloses)
            or document.names[tag] in ("html", "body")
        ):
            return None
        options = []
        for landmark, cost in self.common(variants, 3):
            most = 1 if not encloses else _MOST_REPEATS if self.low else 3
            if cost < 2.5 and (count := self._count(landmark, self.low, document.ends[tag], most)):
                again = self.context.finder(landmark).first(document.text, document.ends[tag], self.high)
                options.append((cost + _repeating(count) + 0.4 * bool(again), count, landmark))
                if not again:
                    break
        if not options:
            return None
        cost, count, landmark = min(options, key=lambda option: option[0])
        steps = _repeated(landmark, count, Verb.ENTER if encloses else Verb.SKIP_TO)
        bound = min(self.high, document.content_end(tag)) if encloses else self.high
        return Anchor(steps, cost, document.ends[tag], bound, texts, encloses=encloses)

    def _caption_anchors(
        self, captions: list[Costed], tag: int, texts: int, position: int
    ) -> Iterator[Anchor]:
        document, found = self.document, 0
        for landmark, cost in self.common(captions, 4):
            if (cost > 2 and texts) or found > (0 if texts else 2):
                return
            anchor = self._at_caption(landmark, cost, tag, Anchor((), 0, self.low, self.high, texts))
            for outer in islice(
                document.ancestors(document.starts[tag], self.low), 0 if anchor or texts or found else 10
            ):
                within = self._tag_anchor(outer, True, 0)
                if within and within.bound > position:
                    if anchor := self._at_caption(landmark, cost + 0.2 + within.cost / 3, tag, within):
                        break
            if anchor and anchor.at <= position:
                found += 1
                yield from self._with_cell(anchor, position) if not texts else [anchor]

    def _at_caption(self, landmark: Landmark, cost: float, tag: int, outer: Anchor) -> Anchor | None:
        document, search = self.document, self.context.finder(landmark).first
        found = search(document.text, outer.at, self.high)
        if not found or not document.text_before(tag)[0] < found.end() <= document.ends[tag]:
            return None
        cost += 0.3 * bool(search(document.text, found.end(), outer.bound))
        steps = (*outer.steps, Step(Verb.SKIP_TO, landmark))
        return Anchor(steps, cost, found.end(), outer.bound, outer.texts_between, is_caption=True)

    def _with_cell(self, anchor: Anchor, position: int) -> list[Anchor]:
        """A value deep in the cell after its caption is sought in that cell only, not in the next one's."""
        document = self.document
        cells = list(document.ancestors(position, anchor.at))
        bare = (document.token(cells[-1]),) if cells else ()
        if not cells or not self._count(bare, anchor.at, document.ends[cells[-1]], 1):
            return [anchor]
        steps, bound = (*anchor.steps, Step(Verb.ENTER, bare)), document.content_end(cells[-1])
        inside = replace(
            anchor, steps=steps, cost=anchor.cost + 0.1, at=document.ends[cells[-1]], bound=bound
        )
        return [inside, replace(anchor, cost=anchor.cost + 0.3)]

    def _reach(self, variants: Sequence[Costed], end: int, verb: Verb) -> Iterator[Route]:
        """Routes whose last step matches one of the variants, ending at `end`."""
        document = self.document
        tag = document.tag_before(end)
        begins = document.starts[tag] if tag >= 0 and document.ends[tag] == end else end
        for landmark, cost in variants:
            again = self.context.finder(landmark).first(document.text, end, self.high)
            if self.low and not again:
                cost = min(
                    cost * 0.7, 0.75 if _is_bare(landmark) else cost
                )  # a record is small, and any tag that stands once in it is telling
            if count := self._count(landmark, self.low, end, _MOST_REPEATS if self.low else 3):
                ambiguity = (0.3 if self.low else 0.8) * bool(again)
                is_column = landmark == _CELL and self.low
                total = _COLUMN + count / 100 if is_column else cost + ambiguity + _repeating(count)
                yield Route(_repeated(landmark, count, verb), total)
            for anchor in self.anchors(begins):
                if count := self._count(landmark, anchor.at, end, 16 if self.low else 6):
                    slides = again is not None and again.end() <= anchor.bound
                    gap = tag - document.tag_before(anchor.at)
                    total = _anchored(anchor, cost, slides, gap) + _repeating(count)
                    if landmark == _CELL and self.low:  # a table's columns keep their places
                        total = min(total, _COLUMN + anchor.cost / 3 + count / 100)
                    yield Route(anchor.steps + _repeated(landmark, count, verb), total)

    def _from_behind(self, tag: int, variant: Costed, verb: Verb) -> Iterator[Route]:
        """Backward rules: find a caption or a named tag after the element, and go back to it."""
        document = self.document
        first = document.tag_after(document.content_end(tag) if verb is Verb.ENTER else document.ends[tag])
        for later in range(first + 1, min(first + 7, len(document.names))):
            if document.ends[later] > self.high:
                return
            captions = caption_landmarks(document, later, self.low, self.field)
            for landmark, cost in self.common([*captions, *tag_landmarks(document, later)], 1)[:1]:
                found = cost < 1 and self.context.finder(landmark).first(document.text, self.low, self.high)
                if found and document.starts[first] <= found.start() <= document.starts[later]:
                    back = self.context.finder(variant.landmark).last(document.text, self.low, found.start())
                    if back and back.end() == document.ends[tag]:
                        steps = Step(Verb.SKIP_TO, landmark), Step(Verb.BACK_UNTIL, variant.landmark)
                        yield Route((*steps, Step(verb, variant.landmark)), cost + 0.9 + variant.cost / 4)
                        return

    def _lengthened(self, tag: int, best: Costed) -> list[Costed]:
        """Landmark refinements: the tag together with the one that stands right before it."""
        document, before = self.document, tag - 1
        if before < 0 or document.starts[before] < self.low or document.names[before] == COMMENT_NAME:
            return []
        if not document.is_blank(document.ends[before], document.starts[tag]):
            return []
        first = self.common(tag_landmarks(document, before, self.field), 1)[0]
        cost = min(first.cost, best.cost) + 0.2 - 0.3 * (min(first.cost, best.cost) > 1.4)
        return [Costed(first.landmark + best.landmark, cost)]

    def _landing_points(self, place: Occurrence) -> list[int]:
        """Where a start rule may stop: after the text before the value, or after one of the tags between."""
        document = self.document
        tags = range(document.tag_after(place.earliest), document.tag_before(place.start) + 1)
        points = [document.ends[tag] for tag in tags]
        points = [place.earliest, *points] if len(points) < 3 else points[-2:]
        return [point for point in points if point > self.low]

    def _before(self, point: int, low: int) -> list[Costed]:
        """Landmarks that end at a point: the last tokens, and the wildcards of the very last."""
        document = self.document
        placed = document.tokens_before(point, low, 5)
        if not placed or placed[-1].end != point:
            return []
        tokens = [token for token, _, _ in placed]
        if isinstance(tokens[-1], Text):
            variants = [Costed((kind,), BARE + 0.3) for kind in self._kinds(tokens[-1])[:2]]
        else:
            variants = list(tag_landmarks(document, document.tag_before(point), self.field))
        for length in range(1, len(tokens) + 1):
            landmark = tuple(tokens[-length:])
            words = [token.text for token in landmark if isinstance(token, Text)]
            if any(isinstance(token, Comment) for token in landmark):
                break
            if any(word.isalpha() for word in words):
                is_bounded = isinstance(landmark[0], Tag) + (words[-1] in ":：")
                cost = (
                    0.7 - 0.25 * is_bounded + 0.03 * length - 0.3 * names_field(" ".join(words), self.field)
                )
                variants.append(Costed(landmark, cost + 1.2 * any(map(str.isdecimal, words))))
            elif words or length == 2:
                variants.append(Costed(landmark, 1.3 + 1.2 * any(map(str.isdecimal, words))))
        worded = [variant for variant in variants if _has_words(variant.landmark)]
        last_word = next((p.start for p in placed[::-1] if _has_words((p.token,))), point)
        is_data = document.text_before(document.tag_after(last_word))[0] in document.data
        if tokens[-1] not in _COLONS and (
            is_data or document.text[point : point + 200].lstrip().startswith("<br")
        ):
            worded = [Costed(landmark, cost + 0.6) for landmark, cost in worded]  # likely the value before
        return self.common(worded, 3) + self.common([v for v in variants if not _has_words(v.landmark)], 3)

    def _kinds(self, token: Text) -> Sequence[Text | Tag | Comment]:
        return wildcards(token, self.context.classes)[:3]  # type: ignore[return-value]

    def _count(self, landmark: Landmark, start: int, end: int, most: int = 8) -> int:
        """How many times a landmark must be passed to get from start to end; 0 if that does not get there."""
        search = self.context.finder(landmark).first
        for count in range(1, most + 1):
            found = search(self.document.text, start, self.high)
            if found is None or (start := found.end()) > end:
                break
            if start == end or (landmark != (NEWLINE,) and self.document.is_blank(start, end)):
                return count
        return 0


def join(outer: Sequence[Route], inner: Sequence[Route]) -> Iterator[Route]:
    """A telling inner landmark makes up for a vague way to its element, and the other way round."""
    return (Route(a.steps + b.steps, a.cost + b.cost) for a in outer for b in inner)


def _anchored(anchor: Anchor, target: float, slides: bool, tags_between: int) -> float:
    if anchor.is_caption and not anchor.texts_between:
        return anchor.cost + 0.06 * tags_between + 0.05 * target
    # What stands between may come and go, and then only a telling target is still found.
    drift = 0.45 * log2(1 + anchor.texts_between) * max(0.0, target) / BARE
    if anchor.encloses:
        return 0.7 * min(anchor.cost, target) + 0.3 * max(anchor.cost, target) + drift + 0.3 * slides
    return 0.4 * anchor.cost + 0.4 * target + 0.5 + drift + 0.5 * slides


def _repeating(count: int) -> float:
    return 0.0 if count == 1 else 0.6 + 0.25 * log2(count)


def _repeated(landmark: Landmark, count: int, verb: Verb) -> Steps:
    return (Step(Verb.SKIP_TO, landmark),) * (count - 1) + (Step(verb, landmark),)


def _has_words(landmark: Landmark) -> bool:
    return any(isinstance(token, Text) and token.text.isalnum() for token in landmark)


def _is_bare(landmark: Landmark) -> bool:
    return len(landmark) == 1 and isinstance(landmark[0], Tag) and not landmark[0].attributes
