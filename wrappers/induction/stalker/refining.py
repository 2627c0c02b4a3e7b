"""Candidate start rules for one occurrence: STALKER's initial candidates and their refinements.

The initial candidates are the token before the value and the wildcards that match it. A landmark refinement
lengthens a landmark; a topology refinement puts a state, here called an anchor, before it. The paper refines
until one candidate is perfect. This lists all up to a small depth, so that unlabelled pages can choose.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from math import log2
from typing import NamedTuple

from wrappers.html.captions import COLONS
from wrappers.html.syntax import INLINE_TAGS
from wrappers.induction.costs import BARE, FAIR, GRAVE, HEAVY, LARGE, SLIGHT, SMALL, TIE
from wrappers.induction.document import COMMENT_NAME, Placed
from wrappers.induction.labels.index import Occurrence
from wrappers.induction.stalker.anchors import (
    MOST_REPEATS,
    Anchor,
    AnchorFinder,
    is_bare,
    repeated,
    repeating,
)
from wrappers.induction.stalker.diversity import diversified
from wrappers.induction.stalker.landmarks import (
    Costed,
    caption_landmarks,
    tag_landmarks,
    wildcards,
)
from wrappers.rules.catalog import Rule, Step, Steps, Verb
from wrappers.rules.landmarks import Landmark
from wrappers.rules.tokens import Comment, Tag, Text, Token, Wildcard, is_word, text_tokens
from wrappers.text.subjects import names_field
from wrappers.text.words import has_digits

_ROUTES_KEPT = 8
_ANY_WORD = (Wildcard("AlphaNumeric"),)
_CELL, _COLUMN = (Tag("td"),), 1.1
_COLONS = tuple(map(Text, COLONS))


class Route(NamedTuple):
    steps: Steps
    cost: float


def cheapest(routes: Iterable[Route], count: int) -> list[Route]:
    return sorted(routes, key=lambda route: route.cost)[:count]


class Refiner(AnchorFinder):
    """Makes routes to places in one stretch of a labelled page."""

    def holders(self, start: int, end: int) -> Iterator[int]:
        """The elements that hold all from start to end, innermost first."""
        document = self.document
        return (tag for tag in document.ancestors(start, self.low) if document.content_end(tag) >= end)

    def to_text(self, place: Occurrence) -> Iterator[Route]:
        """Routes to a visible value: into what holds it, from its stretch's start, or past a landmark."""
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
                extra = (
                    TIE * depth
                    + FAIR * (has_whole and not is_whole)
                    + self._may_hold_more(holder, place, is_whole)
                )
                yield from (Route(steps, cost + extra) for steps, cost in routes)
                if self.thorough and not is_whole:  # past any empty element before the value
                    yield from join(routes[:1], [Route((Step(Verb.SKIP_UNTIL, _ANY_WORD),), extra + FAIR)])
            else:
                inner = self.inside(
                    place, document.ends[holder], min(self.high, document.content_end(holder))
                )
                yield from join(routes[:4], inner)
        yield from self._without_holder(place, has_whole)

    def _without_holder(self, place: Occurrence, has_whole: bool) -> Iterator[Route]:
        """Routes that enter no element. They count for less if one holds just the value."""
        if self.low >= place.earliest:
            # An item that is no element's content runs on over whatever may come to stand after the value.
            tag = self.document.tag_before(self.low)
            runs_on = has_whole and (tag < 0 or self.document.content(tag) != (self.low, self.high))
            yield Route((), HEAVY * runs_on if place.admits(self.high) else GRAVE)
        elif self.low and (self.thorough or not has_whole):
            yield from (
                Route(steps, cost + LARGE + LARGE * has_whole)
                for steps, cost in self.inside(place, self.low, self.high)
            )
        for point in self._landing_points(place)[-(3 if self.thorough or not has_whole else 1) :]:
            variants = self._before(point, self.low)
            routes = self.promising(self._reach(variants, point, Verb.SKIP_TO), _ROUTES_KEPT // 2)
            yield from (Route(steps, cost + SMALL) for steps, cost in routes)

    def _may_hold_more(self, holder: int, place: Occurrence, is_whole: bool) -> float:
        """The cost of a list, or of a link alone in its cell: on another page there may be two, or none."""
        document = self.document
        parent = next(document.ancestors(document.starts[holder], self.low), None)
        is_only_link = (
            is_whole
            and document.names[holder] == "a"
            and parent is not None
            and document.ends[parent] >= place.earliest
            and place.admits(document.content_end(parent))
        )
        return SMALL * (is_only_link or document.names[holder] in ("ul", "ol", "table", "tbody"))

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

        ranked = diversified(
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
                if colon and _has_words(tokens[:colon]) and not any(map(_is_no_caption, tokens[:colon])):
                    landmark = tokens[: colon + 1]
                    is_address = document.text.startswith("//", placed[colon].end)
                    if not is_address and self.passes(landmark, self.low, placed[colon].end, 1):
                        steps = Step(Verb.SKIP_UNTIL, landmark), Step(verb, tokens[:1])
                        yield Route(steps, self.rarity_cost(landmark) + SMALL)
                return
            if document.names[later] not in INLINE_TAGS:
                return

    def inside(self, place: Occurrence, low: int, high: int) -> list[Route]:
        """Routes to a value from the edges of the element, attribute or string that holds it."""
        text, routes = self.document.text, []
        own = [token for token, _, _ in islice(text_tokens(text, place.start, place.end), 1)]
        openers = [
            Costed((kind,), FAIR + 0.1 * n) for token in own for n, kind in enumerate(self._kinds(token))
        ]
        openers += [Costed((token,), SMALL) for token in own if not token.text.isalnum()]
        for landmark, cost in openers:
            found = self.context.finder(landmark).first(text, low, high)
            if found and found.start() == place.start:
                routes.append(Route((Step(Verb.SKIP_UNTIL, landmark),), cost))
        for point in self._landing_points(place) if place.earliest < place.holder[0] else [place.earliest]:
            routes += self._past(point, low, high, openers) if point > low else ()
        for separator in self.document.tokens_before(place.start, low, 4)[:-1] if openers else ():
            if isinstance(separator.token, Text) and not separator.token.text.isalnum():
                routes += self._until(separator, openers[0].landmark, place.start, low)
        worded = [route for route in routes if _has_words(route.steps[0].landmark)]
        return cheapest(
            [*cheapest(worded, 3), *cheapest((route for route in routes if route not in worded), 5)], 8
        )

    def _past(self, point: int, low: int, high: int, openers: list[Costed]) -> Iterator[Route]:
        """Routes from either edge of a holder past a landmark that ends at the point."""
        text = self.document.text
        for landmark, cost in self._before(point, low):
            step, cost = Step(Verb.SKIP_TO, landmark), SLIGHT + cost * (0.8 if _has_words(landmark) else 0.4)
            if count := self.passes(landmark, low, point):
                yield Route((step,) * count, cost + 0.6 * repeating(count))
            is_sign = len(landmark) == 1 and isinstance(landmark[0], Text) and not is_word(landmark[0])
            last = (count != 1 or is_sign) and self.context.finder(landmark).last(text, low, high)
            if last and last.end() == point:
                yield Route((Step(Verb.BACK_TO, landmark),), cost + (SLIGHT if is_sign else FAIR))
            elif last and is_sign and (other := self.context.finder(landmark).last(text, low, last.start())):
                yield from [Route((Step(Verb.BACK_TO, landmark),) * 2, cost + FAIR)] * (other.end() == point)
            if count == 1 and openers and isinstance(landmark[0], Text) == (len(landmark) > 1):
                yield Route((step, Step(Verb.NEXT_LANDMARK, openers[0].landmark)), cost + SMALL)

    def _until(self, separator: Placed, opener: Landmark, start: int, low: int) -> list[Route]:
        """As in SkipTo(,) SkipUntil(Numeric), for a value that no landmark of its own precedes."""
        found = self.context.finder(opener).first(self.document.text, separator.end, self.high)
        count = self.passes((separator.token,), low, separator.end)
        if not (count and found and found.start() == start):
            return []
        steps = (Step(Verb.SKIP_TO, (separator.token,)),) * count + (Step(Verb.SKIP_UNTIL, opener),)
        return [Route(steps, LARGE + repeating(count) / 2)]

    def _reach(self, variants: Sequence[Costed], end: int, verb: Verb) -> Iterator[Route]:
        """Routes whose last step matches one of the variants, ending at `end`."""
        document = self.document
        tag = document.tag_before(end)
        begins = document.starts[tag] if tag >= 0 and document.ends[tag] == end else end
        for landmark, cost in variants:
            again = self.context.finder(landmark).first(document.text, end, self.high)
            if self.low and not again:
                # A record is small, and any tag that stands once in it is telling.
                cost = min(cost * 0.7, LARGE if is_bare(landmark) else cost)
            if count := self.passes(landmark, self.low, end, MOST_REPEATS if self.low else 3):
                # A class that several tags have tells their sort, and is not on one that is empty.
                ambiguity = (SMALL if self.low and is_bare(landmark) else LARGE) * bool(again)
                is_column = landmark == _CELL and self.low
                total = _COLUMN + count / 100 if is_column else cost + ambiguity + repeating(count)
                yield Route(repeated(landmark, count, verb), total)
            for anchor in self.anchors(begins):
                if count := self.passes(landmark, anchor.at, end, 16 if self.low else 6):
                    slides = again is not None and again.end() <= anchor.bound
                    total = self._cost_from(anchor, Costed(landmark, cost), count, tag, slides)
                    yield Route(anchor.steps + repeated(landmark, count, verb), total)

    def _cost_from(self, anchor: Anchor, target: Costed, count: int, tag: int, slides: bool) -> float:
        """Of going on from an anchor to the tag, which is the `count`th that is like the target."""
        gap = tag - self.document.tag_before(anchor.at)
        total = _anchored(anchor, target.cost, slides, gap) + repeating(count)
        if (
            is_bare(target.landmark)
            and anchor.is_caption
            and not anchor.texts_between
            and self._is_next(anchor, tag)
        ):
            total -= SLIGHT  # whatever its class, it is the value
        if target.landmark == _CELL and self.low:  # a table's columns keep their places
            return min(total, _COLUMN + anchor.cost / 3 + count / 100)
        return total

    def _is_next(self, caption: Anchor, tag: int) -> bool:
        """Whether the tag is the next sibling of the caption's element."""
        document = self.document
        before = document.outermost(
            document.ends[parent] if (parent := document.parent(tag)) >= 0 else 0, document.starts[tag]
        )
        return bool(before) and document.starts[before[-1]] <= caption.at <= document.starts[tag]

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
                        is_own = Costed(landmark, cost) in self.common(captions, 4) and self.trails(later)
                        cost += SLIGHT if is_own else LARGE + variant.cost / 4
                        yield Route((*steps, Step(verb, variant.landmark)), cost)
                        return

    def _lengthened(self, tag: int, best: Costed) -> list[Costed]:
        """Landmark refinements: the tag together with the one that stands right before it."""
        document, before = self.document, tag - 1
        if before < 0 or document.starts[before] < self.low or document.names[before] == COMMENT_NAME:
            return []
        if not document.is_blank(document.ends[before], document.starts[tag]):
            return []
        first = self.common(tag_landmarks(document, before, self.field), 1)[0]
        cost = min(first.cost, best.cost) + SMALL - SMALL * (min(first.cost, best.cost) > 1.4)
        return [Costed(first.landmark + best.landmark, cost)]

    def _landing_points(self, place: Occurrence) -> list[int]:
        """Where a start rule may stop: after the text before the value, or after one of the tags between."""
        document = self.document
        between = range(document.tag_after(place.earliest), document.tag_before(place.start) + 1)
        # An element that opens with the value and ends within it is the value's own markup, and may be gone.
        tags = takewhile(
            lambda tag: (
                document.closing[tag]
                or not place.start < document.content_end(tag) < place.end
                or document.names[tag] not in INLINE_TAGS
            ),
            between,
        )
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
            variants = [Costed((kind,), BARE + SMALL) for kind in self._kinds(tokens[-1])[:2]]
        else:
            variants = list(tag_landmarks(document, document.tag_before(point), self.field))
        variants += _suffixes(tokens, self.field)
        worded = [variant for variant in variants if _has_words(variant.landmark)]
        last = next((one for one in placed[::-1] if _has_words((one.token,))), placed[-1])
        is_data = document.text_before(document.tag_after(last.start))[0] in document.data
        is_data |= last.end in document.data_ends
        if tokens[-1] not in _COLONS and (
            is_data or document.text[point : point + 200].lstrip().startswith("<br")
        ):
            worded = [Costed(landmark, cost + FAIR) for landmark, cost in worded]  # likely the value before
        return self.common(worded, 3) + self.common([v for v in variants if not _has_words(v.landmark)], 3)

    def _kinds(self, token: Text) -> Sequence[Wildcard]:
        return wildcards(token, self.context.classes)[:3]


def _suffixes(tokens: list[Token], field: str) -> Iterator[Costed]:
    """The runs of the last tokens that are landmarks. One with words is better for a tag or a colon."""
    for length in range(1, len(tokens) + 1):
        landmark = tuple(tokens[-length:])
        if isinstance(landmark[0], Comment):
            return
        words = [token.text for token in landmark if isinstance(token, Text)]
        numbered = HEAVY * has_digits("".join(words))
        if any(word.isalpha() for word in words):
            is_bounded = isinstance(landmark[0], Tag) + (words[-1] in COLONS)
            cost = LARGE - SMALL * is_bounded + TIE * length - SMALL * names_field(" ".join(words), field)
            yield Costed(landmark, cost + numbered)
        elif words or length == 2:
            yield Costed(landmark, HEAVY + numbered)


def join(outer: Sequence[Route], inner: Sequence[Route]) -> Iterator[Route]:
    """Each outer route followed by each inner one. Costs add: a telling half makes up for a vague one."""
    return (Route(a.steps + b.steps, a.cost + b.cost) for a in outer for b in inner)


def _anchored(anchor: Anchor, target: float, slides: bool, tags_between: int) -> float:
    if anchor.is_caption and not anchor.texts_between:
        return anchor.cost + 0.06 * tags_between + 0.05 * target
    # What stands between may come and go, and then only a telling target is still found.
    drift = 0.45 * log2(1 + anchor.texts_between) * max(0.0, target) / BARE
    if anchor.encloses:
        return 0.7 * min(anchor.cost, target) + 0.3 * max(anchor.cost, target) + drift + SMALL * slides
    return 0.4 * anchor.cost + 0.4 * target + FAIR + drift + FAIR * slides


def _is_no_caption(token: Token) -> bool:
    return isinstance(token, Comment) or (isinstance(token, Text) and token.text.isdecimal())


def _has_words(landmark: Landmark) -> bool:
    return any(isinstance(token, Text) and is_word(token) for token in landmark)
