"""Choose, of all the places where a frame's values stand in a text, those that make up the frame."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from wrappers.html.syntax import Span
from wrappers.induction.whisk.sheets import Condition, Sheet

Places: TypeAlias = Mapping[str, Sequence[Span]]  # by field; none for a field that is absent


class Instance(NamedTuple):
    """A labelled frame in its sheet. `slots` are in the text's order; the first `shared` of them stand once
    for several frames."""

    sheet: int
    slots: tuple[tuple[str, Span], ...]
    shared: int
    absent: frozenset[str]


def align(sheets: Sequence[Sheet], labelled: Sequence[Sequence[Places]]) -> Iterator[Instance]:
    """A value such as "1" stands in many places. The one meant has its field's usual neighbours."""
    usual: dict[str, Counter[Condition]] = defaultdict(Counter)
    for sheet, frames in zip(sheets, labelled, strict=True):
        for name, spans in (pair for frame in frames for pair in frame.items()):
            for span in spans[:20]:
                usual[name].update(dict.fromkeys(_neighbours(sheet, span), 60 // len(spans)))
    for number, (sheet, frames) in enumerate(zip(sheets, labelled, strict=True)):
        at = 0
        earlier: dict[str, Span] = {}
        for frame in frames:
            present = {name: spans for name, spans in frame.items() if spans}
            later = {name: spans[bisect_left(spans, (at, 0)) :] for name, spans in present.items()}
            kept = _kept(present, later, earlier)
            own = _chosen(sheet, {name: later[name] for name in later if name not in kept}, usual)
            if own:
                slots = sorted(kept.items(), key=lambda pair: pair[1]) + sorted(
                    own.items(), key=lambda pair: pair[1]
                )
                yield Instance(number, tuple(slots), len(kept), frozenset(frame.keys() - present.keys()))
                at, earlier = slots[-1][1][1], dict(slots)


def _neighbours(sheet: Sheet, span: Span) -> list[Condition]:
    return [
        (place, name) for place, name in sheet.conditions(span) if abs(place) == 1 and not name[0].isalpha()
    ]


def _kept(present: Places, later: Places, earlier: Mapping[str, Span]) -> dict[str, Span]:
    """The leading slots of the frame before that this one has too, and does not state again."""
    kept = {}
    for name, span in list(earlier.items())[:-1]:
        end = max((spans[0][1] for other, spans in later.items() if spans and other != name), default=0)
        if span not in present.get(name, ()) or (later[name] and later[name][0][0] < end):
            break
        kept[name] = span
    return kept


def _chosen(sheet: Sheet, later: Places, usual: Mapping[str, Counter[Condition]]) -> dict[str, Span]:
    """The likeliest place of each value, within the first stretch that holds them all."""
    taken: set[Span] = set()
    for spans in later.values():
        taken.update([span for span in spans[: len(later)] if span not in taken][:1])
    end = max((end for _, end in taken), default=0)
    chosen: dict[str, Span] = {}
    for name in sorted(later, key=lambda name: len(later[name])):
        free = [
            span
            for span in later[name][:20]
            if span[1] <= end and not any(span[0] < high and low < span[1] for low, high in chosen.values())
        ]
        if free:
            chosen[name] = max(
                free, key=lambda span: sum(map(usual[name].__getitem__, _neighbours(sheet, span)))
            )
    return chosen
