"""What the captions and the markup around a column say of its being a certain field."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from wrappers.html.captions import as_caption, caption_of, column_heading
from wrappers.html.slots import Piece, Slot
from wrappers.html.surroundings import (
    goes_on,
    is_in_sentence,
    is_struck,
    names_around,
    tags_around,
    text_start,
)
from wrappers.matching.recognition.candidates import Scene
from wrappers.matching.recognition.pieces import PageSlots
from wrappers.profile.amounts import OTHER_AMOUNTS
from wrappers.profile.model import Field
from wrappers.text.subjects import is_synonym
from wrappers.text.words import words_of

_SORTS_READ = 4
_CROWD = 3  # of so many alike on one page, each is some other record's
# Words with which a site marks an amount as the other one of its sort.
_FORMER = "old was previous previousprice former original before rrp msrp compare"
_QUALIFIERS = (_FORMER, *OTHER_AMOUNTS)


class Signs(NamedTuple):
    """Weights, as rough log odds."""

    caption: float
    name: float
    tags: float  # alike in every row of a table, so it chooses but does not prove
    against: float
    foreign: float  # the share of pieces under a caption that is not the field's

    @property
    def proof(self) -> float:
        return self.caption + self.name - self.against

    @property
    def total(self) -> float:
        return self.proof + self.tags


class SignReader:
    def __init__(self, field: Field, is_repeated: bool, is_amount: bool, scene: Scene) -> None:
        self._field, self._is_repeated, self._is_list = field, is_repeated, scene.is_list
        self._outlines = outlines = scene.outlines
        others = [other for other in scene.profile.fields if other.path != field.path]
        self._title = {word.removesuffix("s") for word in words_of(field.path[-1]) if len(word) > 1}
        self._names = set(field.names.split()).difference(*(other.names.split() for other in others))
        self._tags = set(field.tags.split())
        self._other_titles = {word for other in others for word in words_of(other.path[-1])} - self._title
        self._other_captions = {caption for other in others for caption in other.captions}
        self._other_captions -= set(field.captions)
        # Words that stand before some piece on most pages are the template's, and not a neighbour's value.
        seen = Counter(caption for outline in outlines for caption in {key[1] for key in outline.crowds})
        self._template = {caption for caption, count in seen.items() if 2 * count > len(outlines)}
        self._qualifiers = _qualifiers(field) if is_amount else set()

    def read(self, cells: Slot) -> Signs:
        """The mean over the pages, of which one is read for each heading or caption that they show."""
        sorts: dict[str, list[tuple[PageSlots, Sequence[Piece]]]] = {}
        for outline, cell in zip(self._outlines, cells, strict=True):
            if cell:
                sorts.setdefault(cell[0].section if self._is_repeated else cell[0].caption, []).append(
                    (outline, cell)
                )
        commonest = sorted(sorts.values(), key=len, reverse=True)[:_SORTS_READ]
        read = [
            (pair, len(sort) / len(few))
            for sort in commonest
            if (few := sort[:: len(sort) // 2 + 1])
            for pair in few
        ]
        found = [self._read_cell(*pair) for pair, _ in read]
        return Signs(*(fmean(column, [weight for _, weight in read]) for column in zip(*found, strict=True)))

    def completeness(self, cells: Slot) -> float:
        """The share that a column has of the runs of like pieces that it draws on."""
        pairs = zip(self._outlines, cells, strict=True)
        runs = sum(outline.runs[run] for outline, cell in pairs for run in {piece.run for piece in cell})
        return min(1.0, sum(map(len, cells)) / (runs or 1))

    def _read_cell(self, outline: PageSlots, cell: Sequence[Piece]) -> Signs:
        # Before a page's first record stands the page's heading, which says nothing of this field.
        piece, text = cell[self._is_list and len(cell) > 1], outline.page.text
        start = text_start(text, piece.text, piece.start)
        names, tags, struck = names_around(text, start), tags_around(text, start), is_struck(text, start)
        caption, is_set_apart = caption_of(outline.page, start, self._is_repeated)
        captioned = self._captioned(piece, caption)
        named = 2 * self._has_title(names) + 1.5 * len(names & self._names) / max(len(self._names), 2)
        named += 1.5 * ("h1" in tags & self._tags) + 2 * (struck and self._field.struck)
        if not piece.is_seen:  # a script's key is its caption and its name in one
            captioned, named = 0, max(named, 0.8 * captioned)
        if self._is_repeated and not _is_one_column(text, cell):
            captioned = named = 0
        elif not self._is_repeated:
            named *= 1 if outline.crowds[piece.kind, None] < _CROWD else 0.3
            captioned *= outline.crowds[piece.kind, piece.caption] < _CROWD
        said = words_of(caption) if is_set_apart or len(caption) < 20 else []
        is_cut = (
            not self._is_repeated and self._field.edges[1] != "," and goes_on(text, start + len(piece.text))
        )
        against = (
            5 * is_cut
            + 4 * (struck and not self._field.struck)
            + 3 * (not self._qualifiers.isdisjoint([*names, *said]))
            + 3 * (is_set_apart and caption in self._other_captions)
            + 1.5 * (not self._has_title(names) and not self._other_titles.isdisjoint(names))
            + 5 * (as_caption(piece.text) in (*self._field.captions, *self._other_captions))
        )
        alike = 1.5 * len(tags & self._tags) / max(len(tags | self._tags), 2)
        alike -= self._is_repeated and not self._field.inline and is_in_sentence(text, start)
        is_foreign = not captioned and 0 < len(said) < 5
        is_foreign &= caption in self._template or text.endswith(": ", 0, start)
        return Signs(captioned, named, alike, against, is_foreign)

    def _captioned(self, piece: Piece, caption: str) -> float:
        """The weight of a piece's best caption. For a list within a record, its heading is one."""
        section = piece.section if self._is_repeated and not self._is_list else ""
        return 3 * max(map(self._is_ours, (caption, piece.caption, section)))

    def _is_ours(self, caption: str) -> float:
        """From 0 to 1: the field's old caption, its name, or words that contain either."""
        if caption in self._field.captions or caption in self._field.headings:
            return 1.0
        words = set(words_of(caption))
        if not words or len(words) > 6:
            return 0.0
        if is_synonym(caption, self._field.path[-1]):
            return 0.9
        if self._has_title(words):
            return 0.9 if len(words) == len(self._title) else 0.5
        owns = (set(words_of(own)) for own in self._field.captions)
        return 0.5 * any(own and (own <= words or words <= own) for own in owns)

    def _has_title(self, words: Iterable[str]) -> bool:
        """Whether the field's own name is among the words, perhaps in the plural or in a compound."""
        given = [word.removesuffix("s") for word in words]
        return bool(self._title) and all(
            any(word == stem or (len(stem) > 4 and stem in word) for word in given) for stem in self._title
        )


def _qualifiers(field: Field) -> set[str]:
    """The words that mark an amount as another than the field's."""
    own = set(
        words_of(" ".join([field.path[-1], field.names, *field.captions, _FORMER if field.struck else ""]))
    )
    return {word for words in map(str.split, _QUALIFIERS) if own.isdisjoint(words) for word in words}


def _is_one_column(text: str, cell: Sequence[Piece]) -> bool:
    """False for pieces of a table that stand under several headings, for which the first cannot speak."""
    starts = {text_start(text, piece.text, piece.start) for piece in (*cell[:2], cell[-1])}
    return len(starts) < 2 or len({column_heading(text, start, True) for start in starts}) == 1
