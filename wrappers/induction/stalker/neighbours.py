"""An answer is unlikely, however it reads, if it has other neighbours than every label has."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from wrappers.induction.costs import ELSEWHERE
from wrappers.induction.labels.tree import Sample
from wrappers.induction.stalker.candidates import Candidate, Found
from wrappers.rules.catalog import Verb
from wrappers.rules.tokens import tokens_of

_CELL = re.compile(r"<(?ai:t[dh])[\s>]")
_WITHIN_WORD = re.compile(r"(?<=[A-Za-z])[-_.']?[A-Za-z]")
_AFTER_SIGN = re.compile(r"(?<=[\w:][-_.:,/])\w")
_CLOSED_EARLY = re.compile(r"[^<]++(?></\w++>\s*+)++(?>(?>&nbsp;|<[^<>]*+>)\s*+)*+\w")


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
            ELSEWHERE
            if beside and any(beside[side] not in (kinds, ()) for side, kinds in usual.items())
            else 1
        )
        for like, beside in zip(likeness, besides, strict=True)
    ]


def by_whole_words(
    candidate: Candidate, likeness: list[float], found: Sequence[Found], samples: Sequence[Sample]
) -> list[float]:
    """The likenesses, lowered where an answer is cut within a word such as `tea-rose`, and no label is.

    Cut short, an odd value looks more like the labels than it does whole.
    """
    landings = zip(candidate.cases, candidate.landed, strict=True)
    usual = {
        side for case, at in landings if at for side in _split_words(case.document.text, at.start, at.end)
    }
    return [
        like * (ELSEWHERE if span and _split_words(sample.page.text, *span[:2]) - usual else 1)
        for like, span, sample in zip(likeness, found, samples, strict=True)
    ]


def _split_words(text: str, start: int, end: int) -> set[str]:
    sides = {"start": _AFTER_SIGN.match(text, start), "end": _WITHIN_WORD.match(text, end)}
    return {side for side, found in sides.items() if found}


def by_elements(
    candidate: Candidate, likeness: list[float], found: Sequence[Found], samples: Sequence[Sample]
) -> list[float]:
    """The likenesses, lowered where an answer begins within an element and leaves it, as no label does."""
    landings = zip(candidate.cases, candidate.landed, strict=True)
    if any(place and _leaves_element(case.document.text, place.start, place.end) for case, place in landings):
        return likeness
    return [
        like * (ELSEWHERE if span and _leaves_element(sample.page.text, *span[:2]) else 1)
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
        like * (ELSEWHERE if cell[1] == usual[1] and cell != usual else 1)
        for like, cell in zip(likeness, cells, strict=True)
    ]


def _cells_of(record: Sample, start: int, end: int) -> tuple[tuple[int, int], int]:
    """The numbers of the cells in which a value starts and ends, and how many the record has."""
    cells = [cell.start() for cell in _CELL.finditer(record.page.text, record.low, record.high)]
    return (bisect_left(cells, start), bisect_left(cells, end)), len(cells)
