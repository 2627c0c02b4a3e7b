"""Candidate iteration rules for a list, and how the items that each cuts line up with the labelled ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from wrappers.html.classes import is_styling, stem_of
from wrappers.html.syntax import ICON_TAGS, Span
from wrappers.induction.costs import BARE, FAIR, GRAVE, HEAVY, LARGE, SMALL
from wrappers.induction.document import COMMENT_NAME, Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Case, Label, Labelled, leaves
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.landmarks import Costed, tag_landmarks, wildcards
from wrappers.rules.catalog import Listing, Rule, Step, Value, Verb
from wrappers.rules.landmarks import LACKING, NEWLINE, Landmark
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.tokens import Comment, Tag, Text, Wildcard

ListCase = Case[list[Labelled]]

_LOOK_AHEAD = 8  # items that may stand between two labelled ones
_PLACES = 6


@dataclass
class Alignment:
    """The items that a rule cuts from one case, beginning with the first labelled one."""

    spans: list[Span]
    labels: dict[int, Labelled]  # by the number of the span
    lost: float  # labelled items, or parts of them, that are in no span
    opening: int  # where the first span's landmark begins

    @property
    def last(self) -> int:
        return max(self.labels)

    @property
    def is_shifted(self) -> bool:
        """Whether the cut seems to pair the end of each record with the beginning of the next."""
        start, end = self.spans[0]
        places = [
            (place.start, probe)
            for probe in probes(self.labels[0])
            for place in islice(probe.within(start, end), 1)
        ]
        last = max(places, key=lambda pair: pair[0])[1]
        return len(places) > 1 and any(last.within(2 * start - end, start))

    @property
    def skipped(self) -> int:
        return self.last + 1 - len(self.labels)


def probes(item: Labelled) -> list[Label]:
    """The labels that show where an item is: its own, and the first and the last of its lists."""
    found: list[Label] = []
    for child in item.values() if isinstance(item, dict) else [item]:
        inner = [leaf for leaf in leaves(child) if leaf.occurrences and not leaf.is_shared]
        found += inner[:1] + inner[1:][-1:]
    return found


def places_of(item: Labelled, low: int, high: int) -> list[Occurrence]:
    """Where the item may be: the places of its rarest label."""
    own = [child for child in item.values() if isinstance(child, Label)] if isinstance(item, dict) else []
    candidates = [label for label in own if label.occurrences and not label.is_shared] or probes(item)[:1]
    rarest = min(
        filter(None, (list(islice(label.within(low, high), 200)) for label in candidates)),
        key=len,
        default=[],
    )
    best = min((place.cost for place in rarest), default=0)
    return sorted((place for place in rarest if place.cost < best + 1.5), key=lambda place: place.cost)


def _with_first(item: Labelled, places: list[Occurrence], low: int) -> Iterator[Occurrence]:
    """Each place, and that of the item's label which stands furthest before it: the item begins there."""
    for place in places:
        yield place
        before = (
            list(probe.within(max(low, place.start - 3000), place.start))[-1:] for probe in probes(item)
        )
        yield from sorted(chain.from_iterable(before), key=lambda other: other.start)[
            : isinstance(item, dict)
        ]


def iteration_rules(cases: Sequence[ListCase], field: str) -> dict[Rule, float]:
    """The rules, with their costs, that the markup around most of a few items suggests."""
    seeds = [
        (case, case.label[at]) for case in cases[:2] for at in {0, len(case.label) // 2, len(case.label) - 1}
    ]
    votes, costs = Counter[Rule](), dict[Rule, float]()
    for case, item in seeds:
        suggested: dict[Rule, float] = {}
        for place in _with_first(item, places_of(item, case.low, case.high)[:_PLACES], case.low):
            for rule, cost in _suggestions(case.document, place, case.low, field, isinstance(item, dict)):
                suggested.setdefault(rule, cost + place.cost / 2)
        votes.update(suggested.keys())
        costs = suggested | costs
    most = max(votes.values(), default=0)
    return {rule: cost for rule, cost in costs.items() if votes[rule] >= most * 0.66}


def _suggestions(
    document: Document, place: Occurrence, low: int, field: str, is_record: bool
) -> Iterator[tuple[Rule, float]]:
    if place.medium in (Medium.SCRIPT, Medium.QUOTED):
        return
    tag = document.tag_before(place.start) + (place.medium is Medium.ATTRIBUTE)
    inside = document.ends[tag] if place.medium is Medium.ATTRIBUTE else place.start
    for element in islice(document.ancestors(inside, low), 12 if is_record else 6):
        for landmark, cost in _namings(document, element, low, field):
            cost += FAIR * _is_incidental(document, element, landmark)
            yield _rule(Verb.ENTER, landmark), cost
            if is_record or (element == tag and inside > place.start):
                yield _rule(Verb.SKIP_UNTIL, landmark), cost + FAIR
                if len(landmark) == 1:
                    closing = Step(Verb.SKIP_UNTIL, (Tag(document.names[element], closing=True),))
                    yield Rule((Step(Verb.SKIP_UNTIL, landmark),), (closing,)), cost + FAIR
        yield from _table_suggestions(document, element) if is_record else ()
    for before in range(tag, max(-1, tag - (14 if is_record else 3)), -1):
        if document.starts[before] >= low and (before == tag or not document.closing[before]):
            for landmark, cost in _namings(document, before, low, field):
                yield (
                    _rule(Verb.SKIP_UNTIL, landmark),
                    cost + LARGE + HEAVY * (document.names[before] in ICON_TAGS),
                )
    if place.medium is Medium.TEXT:
        yield from _text_suggestions(document, place, low)


def _is_incidental(document: Document, element: int, landmark: Landmark) -> bool:
    """Whether the landmark's class is on fewer of the element's siblings than its first class is."""
    own = document.attributes(element).get("class", "").split()
    if len(own) < 2 or is_styling(own[0]) or len(landmark) > 1 or not getattr(landmark[0], "attributes", ()):
        return False
    sort = (Tag(document.names[element], (("class", stem_of(own[0]) + "*" if stem_of(own[0]) else own[0]),)),)
    siblings = document.children(document.parent(element))[:40]
    return any(document.is_like(tag, sort) and not document.is_like(tag, landmark) for tag in siblings)


def _table_suggestions(document: Document, element: int) -> Iterator[tuple[Rule, float]]:
    """For records side by side in one row or grid, and for those that may go on in a wide row below."""
    name, cells = document.names[element], document.children(document.parent(element))
    is_flat = name in ("div", "span") and len(cells) > 5 and len(document.children(element)) < 2
    if name == "td" or is_flat:
        cell, closes = Tag(name), (Tag(name, closing=True),)
        has_spacer = any(document.is_blank(*document.content(tag)) for tag in cells[1:-1][:20])
        for count in range(1, 6):
            end = (Step(Verb.SKIP_TO, closes),) * count + (Step(Verb.SKIP_UNTIL, closes),)
            yield Rule((Step(Verb.SKIP_UNTIL, (cell,)),), end), GRAVE
            if has_spacer:
                yield Rule((Step(Verb.SKIP_UNTIL, (cell, Wildcard("AlphaNumeric"))),), end), GRAVE
    elif name == "tr":
        below = document.tag_after(document.outer_end(element)) + 1
        if document.names[below - 1 : below + 1] == ["tr", "td"] and "colspan" in document.attributes(below):
            yield _rule(Verb.SKIP_UNTIL, (Tag("tr"), Tag("td", (("colspan", LACKING),)))), BARE + FAIR


def _text_suggestions(document: Document, place: Occurrence, low: int) -> Iterator[tuple[Rule, float]]:
    line = max(low, document.text.rfind("\n", low, place.start) + 1)
    if document.tag_before(place.start) == document.tag_before(line):
        yield _rule(Verb.SKIP_TO, (NEWLINE,)), HEAVY if document.page.plain else GRAVE
        for token, _, _ in document.tokens_after(line, place.end, 1):
            yield _rule(Verb.SKIP_UNTIL, (NEWLINE, token)), LARGE if document.page.plain else GRAVE
            for kind in wildcards(token)[:1]:
                yield _rule(Verb.SKIP_UNTIL, (NEWLINE, kind)), HEAVY if document.page.plain else GRAVE
    tokens = tuple(placed.token for placed in document.tokens_before(place.start, low, 2))
    if tokens and isinstance(tokens[-1], Text) and not isinstance(tokens[0], Comment):
        yield _rule(Verb.SKIP_UNTIL, tokens), BARE
        yield _rule(Verb.SKIP_UNTIL, tokens[-1:]), GRAVE


def _namings(document: Document, tag: int, low: int, field: str) -> list[Costed]:
    variants = list(tag_landmarks(document, tag, field))
    before = tag - 1
    is_adjacent = (
        before >= 0
        and document.starts[before] >= low
        and document.is_blank(document.ends[before], document.starts[tag])
    )
    if (
        variants
        and is_adjacent
        and COMMENT_NAME not in document.names[before : tag + 1]
        and not document.closing[before]
    ):
        own = variants[0]
        for first, cost in {
            *tag_landmarks(document, before, field)[:1],
            Costed((document.token(before),), BARE),
        }:
            variants.append(Costed(first + own.landmark, min(cost, own.cost) + SMALL))
    words = tuple(placed.token for placed in document.tokens_before(document.starts[tag], low, 2))
    if (
        variants
        and words
        and isinstance(words[0], Text)
        and not isinstance(words[-1], Comment)
        and not document.closing[tag]
    ):
        variants.append(Costed((*words, document.token(tag)), BARE))
    return sorted(variants, key=lambda variant: (variant.cost, repr(variant)))


def _rule(verb: Verb, landmark: Landmark) -> Rule:
    return Rule((Step(verb, landmark),))


def align(context: Context, rule: Rule, case: ListCase) -> Alignment | None:
    """The best way to line the labelled items up with those that the rule cuts."""
    text, search = case.document.text, context.finder(rule.start[0].landmark)
    cutter = Cutter(Listing(Value(), each=(rule,)), context.finder)
    best: Alignment | None = None
    tried = set()
    first = next((item for item in case.label if places_of(item, case.low, case.high)), None)
    for place in sorted(places_of(first, case.low, case.high)[: 3 * _PLACES], key=lambda place: place.start):
        edge = _landmark_limit(case.document, rule.start[0].landmark, place)
        for _ in range(3 if rule.start[0].verb is Verb.ENTER else len(rule.end) or 1):
            found = search.last(text, case.low, edge)
            if found is None and rule.start[0].landmark[0] == NEWLINE:
                found = search.last(text, case.low, place.end)
            if found is None or found.start() in tried:
                break
            tried.add(edge := found.start())
            aligned = line_up(cutter.iterate(text, edge, case.high), case.label, edge)
            if aligned and (best is None or (aligned.lost, aligned.skipped) < (best.lost, best.skipped)):
                best = aligned
            if best and not best.lost:
                break
        if best and not best.lost and not best.skipped:
            break
    return best


def _landmark_limit(document: Document, landmark: Landmark, place: Occurrence) -> int:
    """The position before which to seek the landmark of the item that has a label at this place."""
    if isinstance(landmark[-1], Wildcard) and landmark[0] != NEWLINE:
        return place.end  # the landmark takes in the item's first word
    if place.medium is Medium.ATTRIBUTE:
        return document.ends[document.tag_before(place.start) + 1]
    return place.start


def line_up(
    cut: Iterator[Span], items: Sequence[Labelled], opening: int, look_ahead: int = _LOOK_AHEAD
) -> Alignment | None:
    """Give each item the first coming span that holds most of its labels. None if many find no span."""
    spans: list[Span] = []
    labels: dict[int, Labelled] = {}
    at, lost, astray = 0, 0.0, 0
    for item in items:
        wanted = probes(item)
        if not wanted and not labels:
            continue
        best, most = at, -1
        for number in range(at, at + (look_ahead if labels else 1)):
            spans += islice(cut, number + 1 - len(spans)) if number >= len(spans) else ()
            if number == len(spans):
                break
            held = sum(any(probe.within(*spans[number])) for probe in wanted)
            if held > most:
                best, most = number, held
            if held == len(wanted):
                break
        if most * 2 >= len(wanted):
            labels[best], at = item, best + 1
            lost += 1 - most / len(wanted) if wanted else 0
        else:
            lost, astray = lost + 1, astray + 1
            if not labels or astray > max(1, len(items) // 5):
                return None
    spans += islice(cut, 3)
    return Alignment(spans, labels, lost, opening) if labels else None
