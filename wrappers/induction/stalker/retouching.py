"""Learn how labels differ from the text that its rules find: by parts left out, hidden or raised."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from wrappers.html.text import fold, visible_text
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.stalker.landmarks import tag_landmarks
from wrappers.rules.catalog import Value
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.retouching import retouched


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
