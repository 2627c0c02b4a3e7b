"""Start rules for a value in any medium, and for the stretch that holds a list."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, takewhile

from wrappers.html.scripts import Walker, content, referent, scalars, script_text
from wrappers.html.syntax import Span, attribute_spans
from wrappers.induction.costs import FAIR, HEAVY, LARGE, SMALL, TIE
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.quoted import ways_to_key
from wrappers.induction.stalker.columns import column_starts
from wrappers.induction.stalker.cuts import line_starts, word_starts
from wrappers.induction.stalker.refining import Refiner, Route, join
from wrappers.rules.catalog import Step, Steps, Verb
from wrappers.rules.landmarks import NEWLINE
from wrappers.rules.tokens import tokens_of
from wrappers.text.subjects import names_field

_ASSIGNMENT = re.compile(r"([\w$]+)['\"\]]*\s*[=(]\s*(?=[{\[])")
_KEY_BEFORE = re.compile(r"""(["']?[\w$@.-]+["']?\s*[:=])\s*["']?$""")
_TELLING_KEYS = ("@type", "__typename", "type", "name", "key", "label", "code")


def value_starts(refiner: Refiner, place: Occurrence) -> Iterator[Route]:
    yield from column_starts(refiner, place)
    if place.medium is Medium.TEXT:
        yield from refiner.to_text(place)
        yield from word_starts(refiner, place)
        yield from line_starts(refiner, place)
        if "\n" in refiner.document.text[place.earliest : place.start] and refiner.document.page.plain:
            lines = refiner.document.text.count("\n", refiner.low, place.start)
            if lines < 9:
                yield Route((Step(Verb.SKIP_TO, (NEWLINE,)),) * lines, HEAVY + lines / 10)
        return
    low, high = place.holder
    if place.medium is Medium.QUOTED:
        yield from _to_quoted(refiner, low)
        return
    routes = list(
        _to_attribute(refiner, low) if place.medium is Medium.ATTRIBUTE else _to_script(refiner, low, high)
    )
    yield from routes if place.earliest <= low else join(routes[:4], refiner.inside(place, low, high))


def region_starts(refiner: Refiner, region: Occurrence, unbounded: float) -> Iterator[Route]:
    """A list is found by an element that holds it or by what heads it; `unbounded` is neither's cost."""
    document = refiner.document
    if region.earliest <= refiner.low:
        yield Route((), unbounded)
    holders = list(islice(refiner.holders(region.start, region.end), 4))
    yield from _by_heads(refiner, region, holders)
    tag = document.tag_before(region.start)
    befores = [
        tag - back for back in range(3) if tag - back >= 0 and document.starts[tag - back] >= refiner.low
    ]
    for depth, holder in enumerate(holders):
        routes = refiner.to_tag(holder, Verb.ENTER)
        if document.ends[holder] >= region.earliest:
            yield from (Route(steps, cost + TIE * depth) for steps, cost in routes[:10])
        elif depth < 2:
            for before in befores:
                inner = Refiner(
                    refiner.context,
                    refiner.template,
                    replace(refiner.case, low=document.ends[holder]),
                    "",
                    False,
                )
                if document.starts[before] >= inner.low and document.ends[before] >= region.earliest:
                    passes = [
                        Route(steps, cost / 3) for steps, cost in inner.to_tag(before, Verb.SKIP_TO)[:2]
                    ]
                    yield from join(routes[:4], passes)
    for before in befores:
        if document.ends[before] >= region.earliest:
            yield from (Route(steps, cost + FAIR) for steps, cost in refiner.to_tag(before, Verb.SKIP_TO)[:4])


def _by_heads(refiner: Refiner, region: Occurrence, holders: list[int]) -> Iterator[Route]:
    """Routes to what heads a list; to a caption, also from within the list's innermost holder."""
    heads = [anchor for anchor in refiner.anchors(region.start) if not anchor.encloses]
    for anchor in heads:
        if anchor.at >= region.earliest:
            head = Route(anchor.steps, anchor.cost + SMALL + 0.1 * min(anchor.texts_between, 5))
            yield head
            if anchor.is_caption and holders and refiner.document.ends[holders[0]] < anchor.at:
                boxes = refiner.to_tag(holders[0], Verb.ENTER)[:1]
                yield from join([Route(steps, cost / 4) for steps, cost in boxes], [head])


def _to_attribute(refiner: Refiner, at: int) -> Iterator[Route]:
    document = refiner.document
    tag = document.tag_before(at) + 1
    if document.starts[tag] < refiner.low:
        return
    name = document.attribute_at(at)
    cost = FAIR * (name in ("class", "id", "value", "onclick", "style")) - SMALL * names_field(
        name, refiner.field
    )
    for route in refiner.to_tag(tag, Verb.SKIP_TO):
        if (
            any(
                key == name and "*" not in value
                for key, value in getattr(route.steps[-1].landmark[-1], "attributes", ())
            )
            and name != "class"
        ):
            continue  # the value cannot be its own landmark
        yield Route((*route.steps, Step(Verb.ATTRIBUTE, names=(name,))), route.cost + cost)


def _to_quoted(refiner: Refiner, start: int) -> Iterator[Route]:
    document, entries, low = refiner.document, [Route((), 0.0)], refiner.low
    tag = document.tag_before(start) + 1
    if tag < len(document.starts) and document.starts[tag] < start:
        spans = attribute_spans(document.text, document.starts[tag], document.ends[tag])
        low = max(begins for _, begins, _ in spans if begins <= start)
        entries = list(_to_attribute(refiner, low))[:3]
    ways = ways_to_key(document, low, start)
    yield from join(
        entries,
        [Route(steps, 0.3 * len(steps) - FAIR * names_field(key, refiner.field)) for steps, key in ways],
    )


def _to_script(refiner: Refiner, start: int, end: int) -> Iterator[Route]:
    document, text = refiner.document, refiner.document.text
    low, high = next(script for script in document.scripts if script[0] <= start and end <= script[1])
    entries = [Route((), 0.0)]
    if low > refiner.low:
        entries = [Route(s, cost / 2) for s, cost in refiner.to_tag(document.tag_before(low), Verb.ENTER)[:3]]
    low, high = max(low, refiner.low), min(high, refiner.high)
    if (low, high) == (start, end):
        yield Route((), 0.0)
        return
    path = json_path(text, low, high, (start, end))
    paths = [path, *_by_reference(text, low, high, (start, end))] if path else []
    yield from join(entries, [Route(steps, _path_cost(steps, refiner.field)) for steps in paths])
    for assignment in () if path else list(_ASSIGNMENT.finditer(text, low, start))[-30:]:
        if path := json_path(text, assignment.end(), high, (start, end)):
            yield Route((_skip(assignment[0]), *path), FAIR + _path_cost(path, refiner.field))
            break
    # Where the way holds a generated key or none can be found, the last keys alone lead to the value.
    keys = [step.names[0] for step in path[-2:] if step.verb is Verb.KEY]
    tails: list[Steps] = [(_skip(f'"{keys[0]}":'), path[-1])] if len(keys) == 2 else []
    if key := _KEY_BEFORE.search(text, max(low, start - 80), start):
        tails.append((_skip(key[1]), Step(Verb.JSON)))
        keys.append(key[1])
    routes = [Route(tail, HEAVY - FAIR * names_field(keys[-1], refiner.field)) for tail in tails]
    yield from routes
    yield from join(entries[:1], routes)


def _by_reference(text: str, low: int, high: int, target: Span) -> Iterator[Steps]:
    """The ways to a value of JSON-LD through the objects that refer to the one that holds it."""
    if text.find('"@id"', low, high) < 0:
        return
    holders = {span[0] for span, _ in _way_down(text, low, high, target)}
    names = (scalar for scalar in scalars(text, low, high) if scalar.keys[-1:] == ("@id",))
    for span, _, brackets in islice(names, 60):
        if brackets[-1] not in holders and (holder := referent(text, brackets[-1], low, high)) in holders:
            way = json_path(text, low, high, span)[:-1]
            yield *way, Step(Verb.FOLLOW), *json_path(text, holder, high, target)


def arrays_around(document: Document, low: int, high: int, value: Span) -> list[Span]:
    """The JSON arrays that hold a value, innermost first."""
    text = document.text
    start, end = next(script for script in document.scripts if script[0] <= value[0] < script[1])
    start, end = max(low, start), min(high, end)
    for root in [
        start,
        *(assignment.end() for assignment in list(_ASSIGNMENT.finditer(text, start, value[0]))[-30:]),
    ]:
        if way := _way_down(text, root, end, value):
            return [span for span, _ in way[::-1] if text[span[0]] == "["]
    return []


def json_path(text: str, at: int, high: int, target: Span) -> Steps:
    """The steps from the JSON value at `at` to the one at `target`; none if it is not in there."""
    steps: list[Step] = []
    way = _way_down(text, at, high, target)
    for ((parent, _), _), ((child, _), key) in pairwise(way):
        if key is not None:
            steps.append(Step(Verb.KEY, names=(key,)))
        elif choice := _choosing_step(Walker(text, high), text, parent, child, target):
            steps += choice
        elif text[parent + 1 : child].strip() or text[child] != "{":
            before = takewhile(lambda item: item[0] <= child, Walker(text, high).items(parent))  # noqa: B023
            steps.append(Step(Verb.ITEM, numbers=(len(list(before)),)))
    return tuple(steps) or (Step(Verb.JSON),) * len(way)


def _way_down(text: str, at: int, high: int, target: Span) -> list[tuple[Span, str | None]]:
    """Each value from the one at `at` down to the target, with its key in its parent."""
    walker = Walker(text, high)
    way: list[tuple[Span, str | None]] = []
    key = None
    while (value := walker.value(at)) and value[0] <= target[0] and target[1] <= value[1] and len(way) < 40:
        way.append((value, key))
        if target in (value, content(text, value)):
            return way
        children: Iterator[tuple[str | None, int]] = walker.members(value[0])
        if text[value[0]] == "[":
            children = ((None, start) for start, _ in walker.items(value[0]))
        before = list(takewhile(lambda child: child[1] <= target[0], children))
        if not before:
            break
        key, at = before[-1]
    return []


def _choosing_step(walker: Walker, text: str, array: int, item: int, target: Span) -> Steps:
    for key in _TELLING_KEYS:
        at = walker.member(item, key)
        value = next(walker.items(at), None) if at is not None else None
        if (
            value
            and text[value[0]] == '"'
            and not value[0] <= target[0] <= value[1]
            and value[1] - value[0] < 40
        ):
            names = key, script_text(text[value[0] + 1 : value[1] - 1])
            if walker.item_where(array, *names) == item:
                return (Step(Verb.WHERE, names=names),)
    return ()


def _path_cost(path: Steps, field: str) -> float:
    has_number = any(re.search(r"\d\d", name) for step in path for name in step.names)
    is_followed = Step(Verb.FOLLOW) in path
    keys = " ".join(name for step in path[0 if is_followed else -1 :] for name in step.names)
    counted = sum(step.verb is Verb.ITEM for step in path)
    return (
        SMALL
        + 0.04 * len(path)
        + 2 * has_number
        + LARGE * counted
        - (SMALL + SMALL * is_followed) * names_field(keys, field)
    )


def _skip(source: str) -> Step:
    return Step(Verb.SKIP_TO, tokens_of(source))
