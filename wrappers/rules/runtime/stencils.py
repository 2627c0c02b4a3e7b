"""Take values by the shape of their markup.

A rule whose landmarks all begin with tags finds the same place in any two stretches that have the same tags.
So the rules run on one sample, and its markup becomes a *stencil*: an expression with a group at each place.
That matches the other stretches many times quicker than the rules search them, and no element's end has to be
proven again. A stretch that no stencil matches is left to the rules, and may be the next sample.
"""

import re
from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

from wrappers.html.nesting import MISTYPED
from wrappers.html.syntax import NAME_END, Span
from wrappers.html.tags import is_xml, read_tags
from wrappers.html.tree import living_tree
from wrappers.rules.catalog import BACKWARD_VERBS, MOVING_VERBS, Rule, Step, Verb
from wrappers.rules.landmarks import ANY_TAG, begins_with_markup
from wrappers.rules.runtime.automata import Automaton, steps_in_code
from wrappers.rules.runtime.finding import Match, finder
from wrappers.rules.runtime.shortcuts import up_to_next
from wrappers.rules.runtime.sketches import Sketch, outcome
from wrappers.rules.tokens import Text, Wildcard

_LONGEST = 20_000  # characters, of a sample and of an expression
_LONGEST_GAP = 1500  # a longer one is searched sooner
_INWARD = frozenset({Verb.ENTER, Verb.CHILD, Verb.PATH, Verb.ATTRIBUTE})
_ENDED_BY_OPENING = {"a", "button", "dd", "h1", "li", "nobr", "option", "p", "svg", "td", "tr", *MISTYPED}
_TAG_NAME = re.compile(r"\A(?:</?[^\s/>]++|)")
TO_THE_END = r"\Z"


class Field(NamedTuple):
    automaton: Automaton
    exactly: bool  # whether the tags at the edges of its place are wanted too


def divided(rule: Rule) -> tuple[Rule, Rule | None]:
    """The first steps of a rule, which a stencil can take, and the rest, which runs in what those find."""
    steps = zip(rule.start + rule.end, steps_in_code(rule), strict=True)
    count = len(list(takewhile(lambda pair: _goes_by_tags(*pair), steps)))
    if count == len(rule.start + rule.end):
        return rule, None
    count = min(count, len(rule.start))
    if any(step.verb in BACKWARD_VERBS for step in rule.start[count:]):
        while count and rule.start[count - 1].verb not in _INWARD:
            count -= 1
    return Rule(rule.start[:count]), Rule(rule.start[count:], rule.end)


def _goes_by_tags(step: Step, in_code: bool) -> bool:
    return step.verb is Verb.ATTRIBUTE or (
        not in_code
        and step.verb in (MOVING_VERBS | _INWARD) - {Verb.NEXT_LANDMARK}
        and begins_with_markup(step.landmark)
        and not any(isinstance(token, Wildcard) and token != ANY_TAG for token in step.landmark)
    )


class _Place(NamedTuple):
    span: Span | None  # None if the rule finds nothing
    reach: int  # how far the markup must be the same for the rule to come out so


def stencil(text: str, low: int, high: int, fields: Mapping[str, Field]) -> str:
    """Matches from `low` as far as the rules read; "" if there is no such expression."""
    places = _places(text, low, high, fields)
    reach = max((place.reach for place in places.values()), default=low)
    if not places or reach - low > _LONGEST:
        return ""
    sketch, others = _sketched(text, (low, reach), high, fields, places)
    source = others + sketch.sources()[0] + (TO_THE_END if reach == high else "")
    found = _matched(source, text, low, high)
    return source if found and any(found[name] is not None for name in fields) else ""


def gap_stencil(text: str, low: int, opening: int, high: int, each: Rule) -> str:
    """Matches up to the next item's landmark, or to the end of a list that has no more."""
    if opening - low > _LONGEST_GAP:
        return ""
    source, _ = Sketch(text, (low, opening), high, [each], {}).sources()
    source += TO_THE_END if opening == high else outcome(each.start[0].landmark, text, opening, high)
    return source if _matched(source, text, low, high) else ""


def opening_of(text: str, start: int, each: Rule) -> int:
    """Where the landmark begins of the item that has this start."""
    [step] = each.start
    if step.verb is Verb.SKIP_UNTIL:
        return start
    found = finder(step.landmark).last(text, max(0, start - _LONGEST), start)
    return found.start() if found else start


def open_stencil(
    text: str, item: Span, high: int, each: Automaton, name: str, fields: Mapping[str, Field]
) -> str:
    """For items that end where the next opens: matches as far as the rules read, and then any markup."""
    [step], opening = each.rule.start, opening_of(text, item[0], each.rule)
    places = _places(text, *item, fields)
    reach = max((place.reach for place in places.values()), default=item[0])
    if each.ends_itself or not item[0] < reach < item[1]:
        return ""
    places[name], rest = _Place(item, item[1]), (item[1], up_to_next(step))
    sketch, others = _sketched(
        text, (opening, reach), high, {name: Field(each, True), **fields}, places, rest
    )
    found = _matched(source := others + sketch.sources()[0], text, opening, high)
    return source if found and found.span(name) == item else ""


def cutting_stencil(
    text: str, item: Span, high: int, each: Automaton, name: str, fields: Mapping[str, Field]
) -> str:
    """Matches an item from its landmark on, and the gap up to the next if that is as it is here."""
    [step], opening, end = each.rule.start, opening_of(text, item[0], each.rule), item[1]
    following = found.start() if (found := finder(step.landmark).first(text, end, high)) else high
    reach = _past_tag(text, end, high) if each.ends_itself else end
    if reach - opening > _LONGEST or not _comes_out_alone(text, opening, reach, each, item):
        return ""
    stop = following if following - end < _LONGEST_GAP else end
    places = {name: _Place(item, end), **_places(text, *item, fields)}
    sketch, others = _sketched(text, (opening, stop), high, {name: Field(each, True), **fields}, places)
    head, gap = sketch.sources(end)
    if not each.ends_itself:
        ending = outcome(step.landmark, text, end, high) if end < high else TO_THE_END
        if end == high and _is_open_at(end, places, fields, name):
            return ""  # an element that is still open has no value, should the page end here
    elif each.rule.end:
        last = each.rule.end[-1]
        ending = f"{outcome(last.landmark, text, end, high) if last.verb is Verb.SKIP_TO else ''}(?:{gap}|)"
    else:  # the tag that ends the element must follow, and a gap begins with it
        ending = f"(?={re.escape(_TAG_NAME.findall(text[end:reach])[0])}{NAME_END})"
        ending = f"(?:{gap}|{ending})" if gap else ending
    found = _matched(source := others + head + ending, text, opening, high)
    return source if found and found.span(name) == item else ""


def _is_open_at(end: int, places: Mapping[str, _Place], fields: Mapping[str, Field], item_name: str) -> bool:
    """Whether a field that ends with its element runs up to `end`."""
    return any(
        place.span and place.span[1] == end and fields[key].automaton.ends_itself
        for key, place in places.items()
        if key != item_name
    )


def _matched(source: str, text: str, low: int, high: int) -> Match | None:
    return re.compile(source).match(text, low, high) if len(source) < _LONGEST else None


def _places(text: str, low: int, high: int, fields: Mapping[str, Field]) -> dict[str, _Place]:
    """Where the rules come out in a stretch, for those to which nothing outside it matters."""
    places = {}
    for name, (automaton, _) in fields.items():
        span = found[:2] if (found := automaton.run(text, low, high)) else None
        steps = automaton.rule.start + automaton.rule.end
        reads_all = any(step.verb in BACKWARD_VERBS or min(step.numbers, default=1) < 0 for step in steps)
        reaches = [_past_tag(text, span[1], high), high] if span and not reads_all else [high]
        for reach in reaches:
            if reach - low <= _LONGEST and _comes_out_alone(text, low, reach, automaton, span):
                places[name] = _Place(span, reach)
                break
    return places


def _past_tag(text: str, at: int, high: int) -> int:
    """The end of the tag that begins at a place or, within a tag or a text, of the next."""
    return next((end for _, end, _, _ in read_tags(text, at, high)), high)


def _comes_out_alone(text: str, low: int, high: int, automaton: Automaton, span: Span | None) -> bool:
    """Whether a rule finds the same in a stretch, whatever stands around it.

    That can matter only where the tree is asked. The stretch is then tried in each element that it might end.
    """
    markup, before = text[low:high], '<?xml version="1.0"?>' if is_xml(text) else "<p>"
    closed = {name for _, _, name, closes in read_tags(markup) if closes}
    around = [(f"<{name}>", f"</{name}>") for name in sorted(closed | _ENDED_BY_OPENING)]
    for opening, closing in [(before, "<svg>"), ("<hr>", ""), *around]:
        alone, shift = f"{opening}{markup}.{closing}", low - len(opening)
        found = automaton.run(alone, len(opening), len(opening) + len(markup))
        if span != (found and (found[0] + shift, found[1] + shift)):
            return False
        if opening is before and not living_tree(alone):
            break
    return True


def _sketched(
    text: str,
    span: Span,
    limit: int,
    fields: Mapping[str, Field],
    places: Mapping[str, _Place],
    rest: tuple[int, str] | None = None,
) -> tuple[Sketch, str]:
    """The sketch with its groups, and the groups of the fields that are absent, or that it cannot tell.

    `rest` is as for `Sketch.extend`.
    """
    rules = {name: fields[name].automaton.rule for name in places}
    edges: dict[int, bool] = {}
    for name, (place, _) in places.items():
        for edge, steps in zip(place or (), (rules[name].start, rules[name].end), strict=False):
            if steps and steps[-1].verb not in _INWARD:
                found = finder(steps[-1].landmark).pattern.finditer(text, span[0], edge)
                is_worded = isinstance(steps[-1].landmark[-1], Text) and any(f.end() == edge for f in found)
                edges[edge] = edges.get(edge, False) or is_worded
    sketch, others = Sketch(text, span, limit, list(rules.values()), edges), ""
    if rest:
        sketch.extend(*rest)
    for name, field in fields.items():
        place = places[name].span if name in places else None
        if not (place and sketch.capture(name, *place, field.exactly)):
            others += f"(?P<{name}>)" if name in places and not place else f"(?P<{name}>){{0}}"
    return sketch, others
