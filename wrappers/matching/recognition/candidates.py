"""The columns of values, one cell a page, that a field might now be."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple, TypeVar

from wrappers.html.slots import Piece, Slot
from wrappers.html.text import visible_text
from wrappers.matching.recognition.pieces import PageSlots
from wrappers.matching.recognition.prose import with_outer_content
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Profile
from wrappers.text.days import date_in, days_of, is_same_day

T = TypeVar("T")

_LONGEST_EDGE = 60
_SAMPLE, _FEW = 24, 5
_VARIED, _TELLING = 0.8, 6  # the variety and the length of values that name their records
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

    @cached_property
    def texts(self) -> dict[int, str]:
        """What each known page shows."""
        return {page: visible_text(self.outlines[page].page.text) for page in self.known}

    @cached_property
    def survival(self) -> dict[int, float]:
        """For each known page, the share of its remembered records that it still has. A list moves on."""
        varied = [one for one in self.profile.fields if one.values.variety > _VARIED and not one.sort]
        naming = list(filter(self.known_for, varied)) if self.is_list else []
        return {
            page: max(self._standing(page, [one.known[number] for one in naming]), default=1.0)
            for page, number in self.known.items()
        }

    def _standing(self, page: int, columns: Sequence[Sequence[str]]) -> Iterator[float]:
        """The share of each column's values that a page has; of links, by their last part."""
        text = self.texts[page] + self.outlines[page].page.text
        for values in columns:
            names = (value.rstrip("/").rpartition("/")[2] for value in values)
            if telling := [name for name in names if len(name) >= _TELLING]:
                standing = sum(name in text for name in telling)
                yield (
                    standing / len(telling) if standing > 1 or len(telling) < _FEW else 0.0
                )  # one may be chance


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
    trees, runs = [one.document for one in outlines], _distinct([one.prose for one in outlines])
    return _distinct([one.slots for one in outlines]) + [with_outer_content(trees, run) for run in runs]


def _distinct(pages: Sequence[Mapping[Hashable, Sequence[Piece]]]) -> list[Slot]:
    distinct: dict[Hashable, Slot] = {}
    for key in dict.fromkeys(key for page in pages for key in page):
        cells = [page.get(key, ()) for page in pages]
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
        # A value's own element says more than one around it.
        is_nearer = is_trimmed and candidate.places and _width(cells) < _width(candidate.places[0])
        if candidate.is_trimmed and (is_nearer or not is_trimmed):
            candidate.places, candidate.is_trimmed = [], is_trimmed
        if not is_trimmed or not candidate.places or _width(cells) == _width(candidate.places[0]):
            candidate.places.append(cells)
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
    found = [one for one in candidates.values() if any(one.values) and not _is_captioned(wanted, one)]
    return _plainest_dates(wanted, found) if wanted.is_bare_date else found


def _width(cells: Slot) -> int:
    return next((piece.end - piece.start for cell in cells for piece in cell), 0)


def has_same_days(one: Contender, other: Contender) -> bool:
    """Whether two columns are the same dates, in whatever format."""
    is_aligned = list(map(len, one.values)) == list(map(len, other.values))
    return is_aligned and all(map(is_same_day, one.all_values, other.all_values))


def _is_captioned(wanted: Field, column: Contender) -> bool:
    """Whether all its values begin with one caption, which the field's did not."""
    caption, colon, _ = column.all_values[0].partition(": ")
    known = (value for values in wanted.known for value in values)
    is_shared = len(set(column.all_values)) > 1 and all(
        one.startswith(caption + colon) for one in column.all_values
    )
    return bool(colon) and is_shared and not any(colon in value for value in known)


def _plainest_dates(wanted: Field, columns: list[Contender]) -> list[Contender]:
    """A date is taken without words around it, and as the page shows it unless it had the time too."""
    bare = [
        one
        for one in columns
        if 2 * sum(date_in(text) not in ("", text) for text in one.sample) < len(one.sample)
    ]
    is_timed = any(":" in value for values in wanted.known for value in values)
    shown = [] if is_timed else [one for one in bare if one.is_seen and days_of(one.all_values[0])]
    return [
        one
        for one in bare
        if one.is_seen or one.rules or not any(has_same_days(one, other) for other in shown)
    ]


def shared_start(sequences: Sequence[Sequence[T]]) -> list[T]:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False))
    return [column[0] for column in columns]


def _parts(wanted: Field, is_repeated: bool, cells: Slot, known: Mapping[int, int]) -> Iterator[Slot]:
    """A slot's pieces trimmed in each likely way and, for a list that is one piece, split."""
    for trim in dict.fromkeys(_trims(wanted, cells, known)):
        if trim != Trim() and fmean(trim.opening in cell[0].text for cell in cells if cell) >= 0.8:
            yield [[piece.reading(trim(piece.text)) for piece in cell] for cell in cells]
    first = next(piece for cell in cells for piece in cell)
    if wanted.sort == "date" and first.is_seen and date_in(first.text) not in ("", first.text):
        yield [[piece.reading(date) for piece in cell if (date := date_in(piece.text))] for cell in cells]
    if is_repeated and max(map(len, cells)) < 2:
        yield from _as_lists(cells)


def _as_lists(cells: Slot) -> Iterator[Slot]:
    for separator in _SEPARATORS:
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
