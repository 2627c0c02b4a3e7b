"""Anchors: the places before a value that a rule can find first, so as to go on from there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import log2
from typing import Any

from wrappers.html.text import visible_text
from wrappers.induction.costs import FAIR, GOOD, GRAVE, LARGE, SLIGHT, SMALL, VAGUE
from wrappers.induction.labels.tree import Case
from wrappers.induction.stalker.context import Context, SiteTemplate
from wrappers.induction.stalker.landmarks import Costed, caption_landmarks, tag_landmarks
from wrappers.rules.catalog import Step, Steps, Verb
from wrappers.rules.landmarks import NEWLINE, Landmark
from wrappers.rules.tokens import Tag

MOST_REPEATS = 24
_TAGS_SEARCHED, _SMALL_ELEMENT = 120, 400
_WANTED = {"ancestor": 4, "caption": 3, "neighbour": 2}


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


class AnchorFinder:
    """Finds anchors in one stretch of a labelled page. If not `thorough`, it finds fewer and nearer ones."""

    def __init__(
        self, context: Context, template: SiteTemplate, case: Case[Any], field: str, thorough: bool
    ) -> None:
        self.context, self.template, self.case = context, template, case
        self.document, self.low, self.high = case.document, case.low, case.high
        self.field, self.thorough = field, thorough
        self._anchors: dict[int, list[Anchor]] = {}

    def anchors(self, position: int) -> list[Anchor]:
        """The nearest enclosing elements, captions and named tags that a rule can find before a position."""
        if position not in self._anchors:
            self._anchors[position] = list(self._find_anchors(position))
        return self._anchors[position]

    def common(self, variants: Sequence[Costed], count: int) -> list[Costed]:
        """The best variants, and the plainest, where those that other pages lack cost more."""
        rated = [Costed(mark, cost + self.rarity_cost(mark)) for mark, cost in variants]
        rated.sort(key=lambda variant: variant.cost)
        return rated[:count] + [variant for variant in rated[count:] if is_bare(variant.landmark)]

    def rarity_cost(self, landmark: Landmark) -> float:
        rarity = self.template.rarity(landmark)
        return GRAVE if rarity == 1 else (1.6 if self.low else 0.6) * rarity

    def passes(self, landmark: Landmark, start: int, end: int, most: int = 8) -> int:
        """How many times a landmark must be passed to get from start to end; 0 if that does not get there."""
        search = self.context.finder(landmark).first
        for count in range(1, most + 1):
            found = search(self.document.text, start, self.high)
            if found is None or (start := found.end()) > end:
                break
            if start == end or (landmark != (NEWLINE,) and self.document.is_blank(start, end)):
                return count
        return 0

    def trails(self, tag: int) -> bool:
        """Whether the words before a tag end a small element that begins with a number, as in `3 beds`."""
        document = self.document
        start, end = document.text_before(tag)
        for holder in islice(document.ancestors(start, self.low), 2):
            low, high = document.content(holder)
            is_last = high - low < _SMALL_ELEMENT and not visible_text(document.text[end:high])
            if is_last and visible_text(document.text[low:start])[:1].isdecimal():
                return True
        return False

    def _find_anchors(self, position: int) -> Iterator[Anchor]:
        document = self.document
        ancestors = set(islice(document.ancestors(position, self.low), 40))
        wanted = {**_WANTED, "neighbour": _WANTED["neighbour"] * (2 if self.low else 1)}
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
                yield from self._wanted_tag(
                    tag, tag in ancestors, texts + (30 if tag < tags[-1] else 0), wanted
                )
            if end <= position and not document.is_blank(max(start, self.low), end):
                captions = caption_landmarks(document, tag, self.low, self.field) if wanted["caption"] else []
                if captions and self.trails(tag):  # they name the value before them
                    captions = [Costed(landmark, cost + LARGE) for landmark, cost in captions]
                anchors = list(self._caption_anchors(captions, tag, texts, position))
                wanted["caption"] -= bool(anchors)
                texts += any(map(str.isalnum, document.text[start:end].replace("&nbsp;", "")))
                yield from anchors
            if not any(wanted.values()):
                break

    def _wanted_tag(self, tag: int, encloses: bool, texts: int, wanted: dict[str, int]) -> Iterator[Anchor]:
        """The tag's anchor, if more of its kind are wanted. A vague ancestor leaves room for another."""
        kind = "ancestor" if encloses else "neighbour"
        if wanted[kind] and (anchor := self._tag_anchor(tag, encloses, texts)):
            wanted[kind] -= anchor.cost < GOOD or not encloses or (not self.thorough and wanted[kind] > 1)
            yield anchor

    def _tag_anchor(self, tag: int, encloses: bool, texts: int) -> Anchor | None:
        document = self.document
        variants = tag_landmarks(document, tag, self.field)
        if (
            not variants
            or (variants[0].cost > VAGUE and not encloses)
            or document.names[tag] in ("html", "body")
        ):
            return None
        options = []
        for landmark, cost in self.common(variants, 3):
            most = 1 if not encloses else MOST_REPEATS if self.low else 3
            if cost < 2.5 and (count := self.passes(landmark, self.low, document.ends[tag], most)):
                again = self.context.finder(landmark).first(document.text, document.ends[tag], self.high)
                options.append((cost + repeating(count) + FAIR * bool(again), count, landmark))
                if not again:
                    break
        if not options:
            return None
        cost, count, landmark = min(options, key=lambda option: option[0])
        steps = repeated(landmark, count, Verb.ENTER if encloses else Verb.SKIP_TO)
        bound = min(self.high, document.content_end(tag)) if encloses else self.high
        return Anchor(steps, cost, document.ends[tag], bound, texts, encloses=encloses)

    def _caption_anchors(
        self, captions: list[Costed], tag: int, texts: int, position: int
    ) -> Iterator[Anchor]:
        document, found = self.document, 0
        if captions[1:] and self.template.is_shortened(captions[0].landmark):
            captions = [
                captions[0],
                Costed(captions[0].landmark[:2], captions[0].cost - SLIGHT),
                *captions[2:],
            ]
        for landmark, cost in self.common(captions, 4):
            if (cost > 2 and texts) or found > (0 if texts else 2):
                return
            anchor = self._at_caption(landmark, cost, tag, Anchor((), 0, self.low, self.high, texts))
            for outer in islice(
                document.ancestors(document.starts[tag], self.low), 0 if anchor or texts or found else 10
            ):
                within = self._tag_anchor(outer, True, 0)
                if within and within.bound > position:
                    anchor = self._at_caption(landmark, cost + SMALL + within.cost / 3, tag, within)
                if anchor:
                    break
            if anchor and anchor.at <= position:
                found += 1
                yield from self._with_cell(anchor, position) if not texts else [anchor]

    def _at_caption(self, landmark: Landmark, cost: float, tag: int, outer: Anchor) -> Anchor | None:
        document, search = self.document, self.context.finder(landmark).first
        found = search(document.text, outer.at, self.high)
        if not found or not document.text_before(tag)[0] < found.end() <= document.ends[tag]:
            return None
        cost += SMALL * bool(search(document.text, found.end(), outer.bound))
        steps = (*outer.steps, Step(Verb.SKIP_TO, landmark))
        return Anchor(steps, cost, found.end(), outer.bound, outer.texts_between, is_caption=True)

    def _with_cell(self, anchor: Anchor, position: int) -> list[Anchor]:
        """The anchor, and a better one that enters the cell after the caption, so as not to read on."""
        document = self.document
        cells = list(document.ancestors(position, anchor.at))
        bare = (document.token(cells[-1]),) if cells else ()
        if not cells or not self.passes(bare, anchor.at, document.ends[cells[-1]], 1):
            return [anchor]
        steps, bound = (*anchor.steps, Step(Verb.ENTER, bare)), document.content_end(cells[-1])
        inside = replace(
            anchor, steps=steps, cost=anchor.cost + SLIGHT, at=document.ends[cells[-1]], bound=bound
        )
        return [inside, replace(anchor, cost=anchor.cost + SMALL)]


def repeating(count: int) -> float:
    return 0.0 if count == 1 else FAIR + 0.25 * log2(count)


def repeated(landmark: Landmark, count: int, verb: Verb) -> Steps:
    return (Step(Verb.SKIP_TO, landmark),) * (count - 1) + (Step(verb, landmark),)


def is_bare(landmark: Landmark) -> bool:
    return len(landmark) == 1 and isinstance(landmark[0], Tag) and not landmark[0].attributes
