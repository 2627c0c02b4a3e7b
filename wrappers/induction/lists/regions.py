"""Learn where a list begins and ends, given the rule that cuts it into items."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise

from rapidfuzz.distance import Indel

from wrappers.examples import goes_on
from wrappers.html.captions import caption_of, same_caption
from wrappers.html.surroundings import skeleton
from wrappers.html.syntax import Span
from wrappers.html.text import visible_text
from wrappers.induction.costs import FAIR, HEAVY, LARGE, UNDER_ANOTHER
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Occurrence
from wrappers.induction.labels.tree import Case, Label, Sample, leaves
from wrappers.induction.lists.iteration import Alignment, ListCase
from wrappers.induction.lists.strays import recurs, signs_of
from wrappers.induction.stalker.candidates import Candidate, Found, LabelCase, Target
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.covering import Cover, Coverer
from wrappers.induction.stalker.endings import region_ends
from wrappers.induction.stalker.refining import Refiner, Route
from wrappers.induction.stalker.starts import region_starts
from wrappers.induction.stalker.voting import Outcome
from wrappers.pages import Page
from wrappers.rules.catalog import Listing, Rule, Steps, Value, Verb
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.automata import Automaton
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.tokens import Tag
from wrappers.text.subjects import names_field
from wrappers.text.words import has_letters

ALIKE = 0.7
LOOSE_TAGS = frozenset({"font", "b", "i", "p", "center"})  # old pages leave these open
_CLOSES_BOX = re.compile(r"(?:</\w++>\s*+){0,3}?(</((?i:[uod]l|table))>)")
_BEFORE_WORDS, _NEAR = re.compile(r"<(\w++)[^<>]*+>\s*+[^<\s]"), 400
_TELLING_TAGS = 3
_PATH = 6  # enclosing elements that must agree for an item to continue a list


@dataclass
class Iteration:
    """An iteration rule, lined up with each case that has items."""

    context: Context
    rule: Rule
    cost: float
    aligned: list[tuple[ListCase, Alignment]]
    unless: tuple[Landmark, ...] = ()

    def __post_init__(self) -> None:
        self.cutter = Cutter(Listing(Value(), each=(self.rule,), unless=self.unless), self.context.finder)
        self._cuts: dict[tuple[int, int, int], tuple[Span, ...]] = {}
        inner = [
            (case.document.text, *alignment.spans[number])
            for case, alignment in self.aligned
            for number in list(alignment.labels)[
                : -1 if self.runs_on and len(alignment.labels) > 1 else None
            ][:30]
        ]
        self._skeletons = {skeleton(*item)[: 12 if self.runs_on else None] for item in inner}
        self._cores = set(self._up_to_last_label()) if self.runs_on else set()
        self.continued = [self._continuation(case, alignment) for case, alignment in self.aligned]

    def _up_to_last_label(self) -> Iterator[tuple[str, ...]]:
        """The tags of labelled items without the rest, which is the next item's start or the page's end."""
        for case, alignment in self.aligned:
            for number, label in islice(alignment.labels.items(), 3):
                span = alignment.spans[number]
                ends = [place.end for leaf in leaves(label) for place in islice(leaf.within(*span), 1)]
                core = skeleton(case.document.text, span[0], max(ends, default=span[0]))
                if len(core) >= _TELLING_TAGS:
                    yield tuple(core)

    @property
    def runs_on(self) -> bool:
        return not self.rule.end and self.rule.start[0].verb is not Verb.ENTER

    @property
    def unlabelled_items(self) -> int:
        """How many items follow the labelled ones; 0 if so few that they seem left out on purpose."""
        count = sum(map(len, self.continued))
        is_open = any(goes_on(case.label) for case, _ in self.aligned)
        return count if is_open or count * 4 > sum(len(case.label) for case, _ in self.aligned) else 0

    def likeness(self, text: str, span: Span) -> float:
        """From 0 to 1, how like a labelled item's the markup is. What follows that does not count."""
        own = tuple(skeleton(text, *span))
        if any(own[: len(core)] == core for core in self._cores):
            return 1.0
        tags = [name.lower() for name in own]
        known = ([name.lower() for name in other] for other in self._skeletons)
        pairs = (
            (tags[: len(other) + (0 if self.runs_on and len(other) < 3 else 2)], other) for other in known
        )
        return max((Indel.normalized_similarity(*pair) for pair in pairs), default=0.0)

    def cut(self, text: str, low: int, high: int) -> tuple[Span, ...]:
        key = (id(text), low, high)
        if key not in self._cuts:
            spans = islice(self.cutter.iterate(text, low, high), 250)
            self._cuts[key] = tuple(span for span in spans if not self.cutter.leaves_out(text, span))
        return self._cuts[key]

    def without_leaders(self, samples: Sequence[Sample]) -> "Iteration":
        """The iteration without the row, like its items, that stands before them on some pages but not all.

        A list that began after such a row would lose its first item wherever the row is missing.
        """
        leaders, own = [], list[Sample]()
        for (case, alignment), more in zip(self.aligned, self.continued, strict=True):
            text, page = case.document.text, case.document.page
            own += [
                Sample(page, *span) for span in [*(alignment.spans[n] for n in alignment.labels), *more][:40]
            ]
            found = self.context.finder(self.rule.start[0].landmark).last(text, case.low, alignment.opening)
            span = found and next(self.cutter.iterate(text, found.start(), case.high), None)
            if (
                span
                and span[1] <= alignment.opening
                and self.likeness(text, span) >= ALIKE
                and len({_path(case.document, one[0]) for one in (span, alignment.spans[0])}) == 1
            ):
                leaders.append(Case(case.document, *span, None))
        pages = [*(case.stretch for case, _ in self.aligned), *samples]
        signs = signs_of(self.context, leaders, own, pages)
        is_optional = signs and not all(
            self.context.finder(signs[0]).first(page.text, a, b) for page, a, b in pages
        )
        return replace(self, unless=signs) if is_optional and recurs(self.context, signs, pages) else self

    def goes_by_stray(self, case: ListCase, steps: Steps) -> bool:
        """Whether a start rule stops in or at a row that is left out, which some pages lack."""
        text = case.document.text
        found = self.unless and steps and self.context.automaton(Rule(steps)).run(text, case.low, case.high)
        if not found:
            return False
        items = islice(self.cutter.iterate(text, case.low, case.high), 250)
        left_out = next((span for span in items if self.cutter.leaves_out(text, span)), None)
        return left_out is not None and found[0] >= left_out[0]

    def continue_loosely(self) -> bool:
        """Take any items that look like the labelled for more of the list. False if there are none."""
        self.continued = [
            self._continuation(case, alignment, loosely=True) for case, alignment in self.aligned
        ]
        return any(self.continued)

    def _continuation(self, case: ListCase, alignment: Alignment, loosely: bool = False) -> list[Span]:
        """The items after the last labelled one that nothing sets apart from the labelled."""
        if goes_on(case.label) is False:
            return []
        document, last = case.document, alignment.spans[alignment.last]
        paths = {_path(document, alignment.spans[number][0]) for number in alignment.labels}
        labelled = alignment.spans[: alignment.last + 1][:20]
        has_gaps = loosely or any(self._is_set_apart(document, *pair) for pair in pairwise(labelled))
        found: list[Span] = []
        others = 0
        for span in islice(
            self.cutter.iterate(document.text, alignment.opening, case.high), alignment.last + 1, None
        ):
            if (loosely or _path(document, span[0]) in paths) and self.likeness(document.text, span) >= ALIKE:
                if not has_gaps and self._is_set_apart(document, last, span):
                    break
                found.append(last := span)
                others = 0
            elif (others := others + 1) > 3:
                break
        return found

    def _is_set_apart(self, document: Document, last: Span, span: Span) -> bool:
        """Whether an item is in another container than the one before it, with words between the two."""
        earlier, later = self._element(document, last), self._element(document, span)
        parents = [
            next(document.ancestors(document.starts[tag]), None) for tag in (earlier, later) if tag >= 0
        ]
        if len(set(parents)) < 2 or parents[0] is None:
            return False
        end = document.content_end(parents[0]) if self.runs_on else last[1]
        return has_letters(visible_text(document.text[end : document.starts[later]]))

    def _element(self, document: Document, span: Span) -> int:
        return (
            document.tag_before(span[0])
            if self.rule.start[0].verb is Verb.ENTER
            else min(document.tag_after(span[0]), len(document.starts) - 1)
        )

    def region_cases(self, continues: bool, strictly: bool) -> list[LabelCase]:
        """The stretches that hold each case's items and no others or, unless `strictly`, none like them."""
        cases: list[LabelCase] = []
        for (case, alignment), more in zip(self.aligned, self.continued, strict=True):
            last = more[-1] if more and continues else alignment.spans[alignment.last]
            end = last[1]
            if self.runs_on:
                own = [] if more and continues else list(leaves(alignment.labels[alignment.last]))
                ends = (place.end for leaf in own for place in islice(leaf.within(*last), 1))
                end = max(ends, default=self._usual_end(case.document, last))
            earliest, latest = (
                self._after_stray(case, alignment.opening, strictly),
                self._before_stray(case, last, strictly),
            )
            place = Occurrence(earliest, alignment.opening, end, max(end, latest))
            cases.append(Case(case.document, case.low, case.high, Label("the list", [place])))
        return cases

    def _usual_end(self, document: Document, span: Span) -> int:
        tag = document.tag_after(span[0]) + max(min(map(len, self._skeletons)) - 2, 0)
        element = self._element(document, span)
        if element >= 0 and not document.closing[element]:
            tag = max(tag, document.tag_before(document.content_end(element)))
        return (
            min(span[1], document.starts[min(tag, len(document.starts) - 1)]) if document.starts else span[0]
        )

    def _after_stray(self, case: ListCase, opening: int, strictly: bool) -> int:
        text, search = case.document.text, self.context.finder(self.rule.start[0].landmark)
        edge = opening
        for _ in range(30):
            found = search.last(text, case.low, edge)
            if found is None:
                return case.low
            edge = found.start()
            span = next(self.cutter.iterate(text, edge, case.high), None)
            if span and self.cutter.leaves_out(text, span):
                continue
            if strictly or (span and (span[1] > opening or self.likeness(text, span) >= ALIKE)):
                break
        return edge + 1

    def _before_stray(self, case: ListCase, last: Span, strictly: bool) -> int:
        text, search = case.document.text, self.context.finder(self.rule.start[0].landmark)
        edge = last[1]
        for span in islice(self.cutter.iterate(text, edge, case.high), 30):
            found = search.first(text, edge, case.high)
            if found and (strictly or self.likeness(text, span) >= ALIKE):
                return found.start()
            edge = span[1]
        return case.high


def learn_region(
    iteration: Iteration, name: str, empty: Sequence[ListCase], samples: Sequence[Sample], continues: bool
) -> Cover:
    def read(_: Automaton, sample: Sample, span: Span) -> Hashable:
        return tuple(start for start, _ in iteration.cut(sample.page.text, *span))

    captions = (_caption(case.document.page, alignment.opening) for case, alignment in iteration.aligned)
    own_caption = next((one for one in captions if one and names_field(one[0], name)), None)

    def judge(candidate: Candidate, found: Sequence[Found], samples: Sequence[Sample]) -> list[float]:
        likeness = []
        for region, (page, _, _) in zip(found, samples, strict=True):
            spans = iteration.cut(page.text, region[0], region[1]) if region else ()
            edges = [iteration.likeness(page.text, span) for span in (*spans[:1], *spans[-1:])]
            edges += [0.0] if region and spans and _stops_within(page.text, spans[0][0], region[1]) else []
            is_others = spans and own_caption and _is_rival(own_caption, _caption(page, spans[0][0]))
            likeness.append(UNDER_ANOTHER if is_others else max(0.05, min(edges, default=0.0)))
        return likeness

    # Items that nothing names may turn up anywhere on another page, so their list wants bounds.
    is_named = any(isinstance(token, Tag) and token.attributes for token in iteration.rule.start[0].landmark)
    unbounded = 0.0 if is_named else FAIR if iteration.aligned[0][0].low else HEAVY

    def starts(refiner: Refiner, region: Occurrence) -> Iterator[Route]:
        routes = region_starts(refiner, region, unbounded)
        return (route for route in routes if not iteration.goes_by_stray(refiner.case, route.steps))

    target = Target(
        name,
        starts,
        partial(region_ends, runs_on=iteration.runs_on),
        read,
        judge,
        reads_values=False,
        good=1.9,
        runs_on=iteration.runs_on,
    )
    absent: list[LabelCase] = [Case(case.document, case.low, case.high, None) for case in empty]
    covers = []
    for strictly in (True, False):
        cases = iteration.region_cases(continues, strictly)
        cover = Coverer(iteration.context, target, cases + absent if strictly else cases, samples).cover()
        is_patchwork = len(cover.chosen) > 1 and any(
            Outcome.MISSED in one.outcomes for one in cover.chosen[:1]
        )
        cover.score += (
            3.0 * (len(cover.failed) + is_patchwork) + LARGE * (not strictly) + 100 * (not cover.chosen)
        )
        covers.append(cover)
        if cover.score < 2.5:
            break
    return min(covers, key=lambda cover: cover.score)


def _caption(page: Page, start: int) -> tuple[str, str] | None:
    """The words that are set as a caption before a list, and the tag that they stand in."""
    words, is_set = caption_of(page, start)
    tags = _BEFORE_WORDS.findall(page.text, max(0, start - _NEAR), start)
    return (words, tags[-1]) if words and is_set and tags else None


def _is_rival(own: tuple[str, str], other: tuple[str, str] | None) -> bool:
    """A caption in another tag may head a part of the list."""
    return other is not None and other[1] == own[1] and not same_caption(own[0], other[0])


def _stops_within(text: str, start: int, end: int) -> bool:
    """Whether a list stops at the closing tag of an inner one, such as the replies to a comment."""
    closing = _CLOSES_BOX.match(text, end)
    return bool(closing and text.count(f"<{closing[2]}", start, end) > text.count(closing[1], start, end))


def _path(document: Document, position: int) -> tuple[str, ...]:
    names = (document.names[tag] for tag in document.ancestors(position))
    return tuple(islice((name for name in names if name not in LOOSE_TAGS), _PATH))
