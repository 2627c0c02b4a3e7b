"""What is known of a wanted field: its name, the usual field of that name, and other sites' profiles."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from math import log1p
from statistics import fmean

from wrappers.html.slots import Piece, Slot
from wrappers.matching.adaptation.forms import (
    file_share,
    looks_of,
    may_be,
    sort_of_piece,
    sort_of_text,
    stock_words,
)
from wrappers.matching.recognition.candidates import shared_start
from wrappers.profile.model import Field, Path
from wrappers.rules.catalog import Value
from wrappers.text.subjects import HINT, Concept, Names, concept_of, phrase_of, words_for
from wrappers.text.words import words_of
from wrappers.types.currencies import signs_in

_SERIAL = re.compile(r"\d{4,}")
_SORTS_OF_TYPES = {"date": ("date",), "number": ("number", "money"), "currency": ("currency",)}


class Want:
    """`is_repeated` says that a record has a list of these values. `sorts` begins with the usual one."""

    def __init__(
        self, path: Path, is_repeated: bool, profiles: Sequence[Field], node: Value, kind: str
    ) -> None:
        """`node` is the field in the other site's wrapper, and `kind` the name of its type."""
        self.path, self.name, self.is_repeated = path, ".".join(path), is_repeated
        self.profiles = [profile for profile in profiles if any(profile.known)]
        self.examples = [[value for own in one.known for value in own] for one in self.profiles]
        self._captions = [caption for one in profiles for caption in (*one.captions, *one.headings)]
        self.concept, self.sorts = self._concept_and_sorts(node.link, kind)
        self.sort = self.sorts[0] if self.sorts else ""
        self.is_heading = self.concept.heading or any("h1" in one.tags.split() for one in profiles)
        self.is_struck = self.concept.struck or any(one.struck for one in profiles)
        self.echoes = {*self.concept.echoed, *(echo for one in profiles for echo in one.echoes)}
        self.echoes |= {"title"} if self.is_heading else set()
        self.is_above = node.heading
        self.presence = fmean([one.presence for one in self.profiles] or [0.6 if is_repeated else 1.0])
        self.names = Names(self._worths(), self.concept.never)

    @cached_property
    def variety(self) -> float:
        varieties = [one.values.variety for one in self.profiles] or [0.25 if self.concept.recurs else 0.7]
        return 0.0 if self.sort == "currency" else fmean(varieties)

    @cached_property
    def is_own_address(self) -> bool:
        """Whether it leads to its record's own page."""
        is_file = any(file_share(own) > 0.5 for own in self.examples)
        return self.sort == "link" and "url" in self.concept.words and not is_file

    @cached_property
    def looks(self) -> list[Mapping[str, float]]:
        return [looks_of(own) for own in self.examples]

    @cached_property
    def stock_words(self) -> Mapping[str, float]:
        return stock_words([value for own in self.examples for value in own])

    def admits(self, piece: Piece) -> bool:
        """Whether a piece is of a sort that the field may have."""
        if piece.holder.name == "title" or piece.text.startswith(("#", "javascript:")) > piece.is_seen:
            return False
        if piece.is_link and piece.text.endswith("#"):
            return False
        if not self.sorts:
            return not piece.is_link and any(map(str.isalnum, piece.text))
        return self.sort_of(piece) in self.sorts or bool(self.profiles and may_be(piece, self.sort))

    def sort_of(self, piece: Piece) -> str:
        """A currency's code is a word to any other field."""
        is_currency = self.sort == "currency" and len(piece.text) < 6 and signs_in(piece.text) == [piece.text]
        return "currency" if is_currency else sort_of_piece(piece)

    def without_template(self, cells: Slot) -> Slot:
        """The values without the words that all of them end in, unless the field's own have those too."""
        values = {piece.text for cell in cells for piece in cell}
        ending = shared_start([value.split(" ")[:0:-1] for value in values])[::-1] if len(values) > 3 else []
        signs = [at for at, word in enumerate(ending) if word in ("|", "-", "–", "•", "»")]
        known = {word for one in self.profiles for word in one.values.words.split()}
        is_new = self.sort == "words" and bool(known) and known.isdisjoint(words_of(" ".join(ending)))
        if not (tail := " ".join(ending[signs[0] :] if signs else ending if is_new else ())):
            return cells
        return [[piece.reading(piece.text.removesuffix(tail).rstrip()) for piece in cell] for cell in cells]

    def lack(self, share: float) -> float:
        """By how much fewer records than expected have the field. A list, as of tags, may well be empty."""
        return max(0, min(self.presence, 0.7 if self.is_repeated else 1) - share)

    def length_misfit(self, values: Sequence[str]) -> float:
        """By how many natural logarithms these values are longer or shorter than on any other site."""
        length = fmean(log1p(len(value)) for value in values)
        return min((abs(length - one.values.length[0]) for one in self.profiles), default=0.0)

    def _concept_and_sorts(self, is_link: bool, kind: str) -> tuple[Concept, tuple[str, ...]]:
        """The usual field of this name counts only if the known values are of its sort."""
        concept = concept_of([self.path[-1], *self._captions]) or Concept()
        seen = [self._sort(one, own, is_link) for one, own in zip(self.profiles, self.examples, strict=True)]
        seen = ["currency"] if kind == "currency" or (seen and concept.sorts == ("currency",)) else seen
        if seen and kind == "text" and concept.sorts and set(seen).isdisjoint(concept.sorts):
            concept = Concept()
        serial = ["number"] if any(_SERIAL.fullmatch(own[0]) for own in self.examples) else []
        typed = _SORTS_OF_TYPES.get(kind, ())
        sorts = (one for one in (*seen, *serial, *concept.sorts) if not typed or one in typed)
        return concept, tuple(dict.fromkeys([*sorts, *typed]))

    def _worths(self) -> Iterator[tuple[str, float]]:
        concept = self.concept
        yield self.path[-1], 1.15 if len(phrase_of(self.path[-1])) > 1 else 1.0  # it says more than a synonym
        yield from ((name, 0.85 if self.profiles else 1.0) for name in concept.words)
        yield from ((caption, 0.9) for caption in self._captions)
        yield from ((name, HINT) for name in (concept.hints if concept.words else words_for(self.sort)))
        yield from ((name, 0.3) for one in self.profiles for name in one.names.split())

    @staticmethod
    def _sort(profile: Field, values: Sequence[str], is_link: bool) -> str:
        """A profile keeps only the start of a long value."""
        sort = Counter(map(sort_of_text, values)).most_common(1)[0][0]
        if sort == "number" and profile.values.variety > 0.8 and all(map(_SERIAL.fullmatch, values)):
            return "code"
        if is_link:
            return "picture" if sort == "picture" else "link"
        return "prose" if sort == "words" and profile.values.length[0] > log1p(130) else sort
