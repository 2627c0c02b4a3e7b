"""The columns of values, one cell a page, that a field might now be."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple, TypeVar

from wrappers.html.slots import Piece, Slot
from wrappers.matching.recognition.pieces import PageSlots
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Profile

T = TypeVar("T")

_LONGEST_EDGE = 60
_SAMPLE = 24
_SEPARATORS = (",", ";", "|", " / ", "·")
_NEXT_TOKEN = re.compile(r"\s*(?:[^\W_]+|\S)")


@dataclass
class Contender:
    """`places` are the slots that give these values; each is evidence of what they are."""

    values: tuple[tuple[str, ...], ...]
    places: list[Slot] = field(default_factory=list)
    rules: set[str] = field(default_factory=set)  # which of the old rules give these values
    is_trimmed: bool = True

    @cached_property
    def is_seen(self) -> bool:
        return any(piece.is_seen for cells in self.places for cell in cells for piece in cell[:1])

    @cached_property
    def filled(self) -> list[tuple[str, ...]]:
        return list(filter(None, self.values))

    @cached_property
    def samples(self) -> list[tuple[str, ...]]:
        """A few values of each page that has any."""
        return [cell[:: len(cell) * len(self.filled) // _SAMPLE + 1] for cell in self.filled]

    @cached_property
    def sample(self) -> list[str]:
        return [value for values in self.samples for value in values]

    @cached_property
    def all_values(self) -> list[str]:
        return [value for cell in self.values for value in cell]


@dataclass(frozen=True)
class Scene:
    """The pages on which the fields are sought."""

    profile: Profile
    outlines: Sequence[PageSlots]
    known: Mapping[int, int]  # for the number of a page, its number among the profile's known pages
    is_list: bool
    is_intact: bool  # whether the old template is still there

    def known_for(self, field: Field) -> Mapping[int, int]:
        return self.known if len(field.known) == len(self.profile.known) else {}


class Trim(NamedTuple):
    """Keeps what stands after `opening`, or after so many `words`, and before `closing`."""

    opening: str = ""
    words: int = 0
    closing: str = ""

    def __call__(self, value: str) -> str:
        if self.words:
            value = value.split(" ", max(self.words, -1))[-1]
        elif self.opening:
            value = value.partition(self.opening)[2].lstrip() or value
        return (value.partition(self.closing)[0] if self.closing else value).strip() or value


def slots_of(outlines: Sequence[PageSlots]) -> list[Slot]:
    """Each distinct set of pieces that one description picks on the pages."""
    distinct: dict[Hashable, Slot] = {}
    for key in dict.fromkeys(key for outline in outlines for key in outline.slots):
        cells = [outline.slots.get(key, ()) for outline in outlines]
        distinct.setdefault(tuple(tuple(map(id, cell)) for cell in cells), cells)
    return list(distinct.values())


def gather(
    wanted: Field,
    is_repeated: bool,
    slots: Sequence[Slot],
    by_rules: Mapping[str, Slot],
    known: Mapping[int, int],
) -> list[Contender]:
    candidates: dict[Hashable, Contender] = {}
    tried: set[tuple[int, ...]] = set()

    def add(cells: Slot, is_trimmed: bool) -> Contender:
        values = tuple(tuple(piece.text for piece in cell) for cell in cells)
        candidate = candidates.setdefault(values, Contender(values))
        candidate.places.append(cells)
        candidate.is_trimmed &= is_trimmed
        return candidate

    for rule, cells in by_rules.items():
        if any(cells):
            add(cells, False).rules.add(rule)
    for slot in slots:
        if sum(map(bool, slot)) < 0.3 * wanted.presence * len(slot):
            continue
        cells = slot if is_repeated else [cell[:1] for cell in slot]
        if not is_repeated:
            if (firsts := tuple(id(cell[0]) for cell in cells if cell)) in tried:
                continue
            tried.add(firsts)
        add(cells, False)
        for part in _parts(wanted, is_repeated, cells, known):
            add(part, True)
    return [candidate for candidate in candidates.values() if any(candidate.values)]


def shared_start(sequences: Sequence[Sequence[T]]) -> list[T]:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False))
    return [column[0] for column in columns]


def _parts(wanted: Field, is_repeated: bool, cells: Slot, known: Mapping[int, int]) -> Iterator[Slot]:
    """A slot's pieces trimmed in each likely way and, for a list that is one piece, split."""
    for trim in dict.fromkeys(_trims(wanted, cells, known)):
        if trim != Trim() and fmean(trim.opening in cell[0].text for cell in cells if cell) >= 0.8:
            yield [[piece.reading(trim(piece.text)) for piece in cell] for cell in cells]
    for separator in _SEPARATORS if is_repeated and max(map(len, cells)) < 2 else ():
        if any(separator in piece.text for cell in cells for piece in cell):
            yield [_split(cell, separator) for cell in cells]


def _split(cell: Sequence[Piece], separator: str) -> list[Piece]:
    parts = ((piece, part.strip()) for piece in cell for part in piece.text.split(separator))
    return [piece.reading(part) for piece, part in parts if part]


def _trims(wanted: Field, cells: Slot, known: Mapping[int, int]) -> Iterator[Trim]:
    """A value may be only a part of its piece: as a known value is, as before, or as all but the template."""
    for page, number in known.items():
        value = next(iter(wanted.known[number]), "")
        for piece in cells[page][:1] if value else ():
            before, found, after = piece.text.partition(value)
            after = after if len(value) < KNOWN_CHARACTERS else ""
            if found and len(before) + len(after) < 2 * _LONGEST_EDGE and not before[-1:].isalnum():
                closing = token[0] if (token := _NEXT_TOKEN.match(after)) else ""
                yield Trim(before.rstrip()[-12:], 0, closing)
                if before.endswith(" "):
                    yield Trim("", before.count(" "), closing)
                    yield Trim("", -1, closing)
    values = [piece.text for cell in cells for piece in cell[:2]]
    opening, closing = wanted.edges
    if any(wanted.edges) and len(values[0]) < 200:
        closing = closing.strip()
        yield Trim("", -1, closing) if opening == " " else Trim(opening, 0, closing)
        yield Trim("", 0, closing)
    if ": " in values[0][:_LONGEST_EDGE]:
        yield Trim(": ")
    if len(set(values)) > 2:
        yield _without_template(wanted, [value.split(" ") for value in values])


def _without_template(wanted: Field, values: Sequence[Sequence[str]]) -> Trim:
    """Drops the words that all the values begin and end with, unless the field's own did so too."""
    usual = wanted.values.traits
    before, after = shared_start(values), shared_start([words[::-1] for words in values])[::-1]
    before = [] if before and before[0] in usual.get("first", ()) else before
    after = [] if after and after[-1] in usual.get("last", ()) else after
    return Trim(" ".join(before), 0, "".join(f" {word}" for word in after))
