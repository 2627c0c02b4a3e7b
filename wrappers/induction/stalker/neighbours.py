"""An answer is unlikely, however it reads, if it has other neighbours than every label has."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from wrappers.induction.labels.tree import Sample
from wrappers.induction.stalker.candidates import Candidate, Found
from wrappers.rules.catalog import Verb
from wrappers.rules.tokens import tokens_of

_CELL = re.compile(r"<(?ai:t[dh])[\s>]")
_WITHIN_WORD = re.compile(r"(?<=[A-Za-z])[-_.']?[A-Za-z]")
_CLOSED_EARLY = re.compile(r"[^<]++(?></\w++>\s*+)++(?>(?>&nbsp;|<[^<>]*+>)\s*+)*+\w")
_ELSEWHERE = 0.03  # what is left of the likeness of such an answer


def by_cuts(
    candidate: Candidate, likeness: list[float], found: Sequence[Found], samples: Sequence[Sample]
) -> list[float]:
    """The likenesses, lowered where an answer is cut from its text between other tokens than every label."""
    landings = zip(candidate.cases, candidate.landed, strict=True)
    known = [_beside(case.document.text, place.start, place.end) for case, place in landings if place]
    usual = {side: kinds.pop() for side in (0, 1) if len(kinds := {one[side] for one in known}) == 1}
    usual = {
        side: kinds for side, kinds in usual.items() if kinds and not kinds[0].isalnum() and len(known) > 1
    }
    besides = (
        span and usual and _beside(sample.page.text, *span[:2])
        for span, sample in zip(found, samples, strict=True)
    )
    return [
        like
        * (
            _ELSEWHERE
            if beside and any(beside[side] not in (kinds, ()) for side, kinds in usual.items())
            else 1
        )
        for like, beside in zip(likeness, besides, strict=True)
    ]


def by_whole_words(
    candidate: Candidate, likeness: list[float], found: Sequence[Found], samples: Sequence[Sample]
) -> list[float]:
    """The likenesses, lowered where an answer stops within a word such as `tea-rose`, and no label does.

    Cut short, an odd value looks more like the labels than it does whole.
    """
    landings = zip(candidate.cases, candidate.landed, strict=True)
    if any(place and _WITHIN_WORD.match(case.document.text, place.end) for case, place in landings):
        return likeness
    return [
        like * (_ELSEWHERE if span and _WITHIN_WORD.match(sample.page.text, span[1]) else 1)
        for like, span, sample in zip(likeness, found, samples, strict=True)
    ]


def by_elements(
    candidate: Candidate, likeness: list[float], found: Sequence[Found], samples: Sequence[Sample]
) -> list[float]:
    """The likenesses, lowered where an answer begins within an element and leaves it, as no label does."""
    landings = zip(candidate.cases, candidate.landed, strict=True)
    if any(place and _leaves_element(case.document.text, place.start, place.end) for case, place in landings):
        return likeness
    return [
        like * (_ELSEWHERE if span and _leaves_element(sample.page.text, *span[:2]) else 1)
        for like, span, sample in zip(likeness, found, samples, strict=True)
    ]


def _leaves_element(text: str, start: int, end: int) -> bool:
    is_midway = bool(text[max(0, start - 40) : start].rpartition(">")[2].strip())
    return is_midway and _CLOSED_EARLY.match(text, start, end) is not None


def _beside(text: str, start: int, end: int) -> tuple[tuple[str, ...], ...]:
    """The sign before a value in its own text, and the sorts of the two tokens after it."""
    before = text[max(0, start - 40) : start].rpartition(">")[2].rpartition("  ")[2]
    after = text[end : end + 40].partition("<")[0].partition("  ")[0]
    sides = tokens_of(before)[-1:], tokens_of(after)[:2]
    return tuple(
        tuple(
            "0" if token.text.isdecimal() else "a" if token.text.isalnum() else token.text for token in side
        )
        for side in sides
    )


def by_cells(
    candidate: Candidate, likeness: list[float], found: Sequence[Found], samples: Sequence[Sample]
) -> list[float]:
    """The likenesses, lowered where a record has the labelled ones' cells and the answer is in another."""
    landings = zip(candidate.cases, candidate.landed, strict=True)
    known = {
        _cells_of(case.stretch, place.start, place.end) for case, place in landings if place and case.low
    }
    is_by_heading = any(step.verb is Verb.COLUMN and step.names for step in candidate.rules[0].start)
    if is_by_heading or len(known) != 1 or (usual := known.pop())[1] < 2:
        return likeness
    cells = (
        _cells_of(sample, *span[:2]) if span else usual for span, sample in zip(found, samples, strict=True)
    )
    return [
        like * (_ELSEWHERE if cell[1] == usual[1] and cell != usual else 1)
        for like, cell in zip(likeness, cells, strict=True)
    ]


def _cells_of(record: Sample, start: int, end: int) -> tuple[tuple[int, int], int]:
    """The numbers of the cells in which a value starts and ends, and how many the record has."""
    cells = [cell.start() for cell in _CELL.finditer(record.page.text, record.low, record.high)]
    return (bisect_left(cells, start), bisect_left(cells, end)), len(cells)
