"""Learn how labels differ from the text that its rules find: by parts left out, hidden or raised."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from wrappers.html.syntax import Span
from wrappers.html.text import fold, visible_text
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Case, Label
from wrappers.induction.stalker.anchors import is_bare
from wrappers.induction.stalker.landmarks import tag_landmarks
from wrappers.rules.catalog import Value
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.retouching import retouched

_MOST_PLACES, _MOST_BESIDE = 12, 3


class Reading(NamedTuple):
    """A label, and the occurrence of it that a rule finds."""

    document: Document
    place: Occurrence
    label: str

    def by(self, value: Value) -> str:
        return fold(retouched(value, visible_text)(self.document.text[self.place.start : self.place.end]))


def with_retouches(value: Value, readings: Sequence[Reading]) -> Value:
    readings = [one for one in readings if one.place.medium is Medium.TEXT and not one.document.page.plain]
    value = replace(value, cents=max((one.place.cents for one in readings), default=""))
    for reading in readings:
        for gap in reading.place.gaps:
            if reading.by(value) != fold(reading.label) and (
                name := _gap_name(reading.document, gap, readings)
            ):
                narrower = replace(value, without=(*value.without, name))
                value = narrower if reading.by(narrower) != reading.by(value) else value
    bared = replace(value, hidden=True)
    return bared if _right(bared, readings) > _right(value, readings) else value


def gives_back(value: Value, readings: Sequence[Reading]) -> bool:
    """Whether each label is what is left, and no element is left out by its bare name."""
    return _right(value, readings) == len(readings) and not any(map(is_bare, value.without))


def widened(cases: Sequence[Case[Label | None]]) -> list[Case[Label | None]]:
    """The cases with each label as its whole element without the children beside it, such as a badge.

    Empty if no label has such a child beside it.
    """
    places = [
        [_widened(case, place) for place in islice(case.label.within(case.low, case.high), _MOST_PLACES)]
        if case.label
        else []
        for case in cases
    ]
    if all(
        not case.label or set(own) <= set(case.label.occurrences)
        for case, own in zip(cases, places, strict=True)
    ):
        return []
    return [
        replace(case, label=case.label and Label(case.label.value, sorted(own, key=lambda one: one.start)))
        for case, own in zip(cases, places, strict=True)
    ]


def _widened(case: Case[Label | None], place: Occurrence) -> Occurrence:
    document = case.document
    holders = (tag for tag in document.ancestors(place.start) if document.content_end(tag) >= place.end)
    if place.medium is not Medium.TEXT or (holder := next(holders, None)) is None:
        return place
    start, end = document.content(holder)
    if start < case.low or end > case.high or (start >= place.earliest and place.admits(end)):
        return place
    own = _with_own_tags(document, place, start)
    sides = (start, own[0]), (own[1], end)
    gaps = [tag for side in sides for tag in document.outermost(*side)]
    rest = [start, *(at for tag in gaps for at in (document.starts[tag], document.outer_end(tag))), end]
    edges = sorted([*rest, *own])
    if len(gaps) > _MOST_BESIDE or not all(map(document.is_blank, edges[::2], edges[1::2])):
        return place
    shown = tuple(tag for tag in gaps if visible_text(document.text[slice(*document.content(tag))]))
    earliest, latest = min(start, place.earliest), max(end, place.latest)
    return replace(place, earliest=earliest, start=start, end=end, latest=latest, gaps=place.gaps + shown)


def _with_own_tags(document: Document, place: Occurrence, low: int) -> Span:
    """A label's stretch, with the tags of the paragraphs from `low` on that it begins and ends with."""
    firsts = [document.starts[tag] for tag in document.ancestors(place.start, low)]
    lasts = [document.outer_end(tag) for tag in document.ancestors(place.end - 1, low)]
    return (
        min([place.start, *(at for at in firsts if at >= place.earliest)]),
        max([place.end, *(at for at in lasts if at <= place.latest)]),
    )


def _right(value: Value, readings: Sequence[Reading]) -> int:
    return sum(reading.by(value) == fold(reading.label) for reading in readings)


def _gap_name(document: Document, gap: int, readings: Sequence[Reading]) -> Landmark:
    """The best name for an element that is left out, which no element with some of a label's text has."""
    names = (name for name, _ in tag_landmarks(document, gap))
    return next((name for name in names if not any(_cuts_label(name, one) for one in readings)), ())


def _cuts_label(name: Landmark, reading: Reading) -> bool:
    document, place, _ = reading
    return any(
        document.is_like(tag, name)
        and not document.closing[tag]
        and not any(gap <= tag and document.starts[tag] < document.content_end(gap) for gap in place.gaps)
        and visible_text(document.text[slice(*document.content(tag))])
        for tag in range(document.tag_after(place.start), document.tag_before(place.end) + 1)
    )
