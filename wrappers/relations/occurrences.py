"""Find the places where the values of a known tuple stand close together."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise

from wrappers.html.syntax import Span
from wrappers.html.text import fold
from wrappers.relations.corpus import Corpus, Document
from wrappers.relations.outlines import TOKEN, as_outline, text_of
from wrappers.relations.tuples import Row, Values
from wrappers.text.words import has_letters, words_of

LONGEST_MIDDLE = 300
_SPLIT = re.compile(f"({TOKEN.pattern})")


@dataclass(frozen=True, slots=True)
class Occurrence:
    """`order` lists the columns as they stand on the page, and `spans` their places in its outline."""

    row: Row
    document: Document
    order: tuple[int, ...]
    spans: tuple[Span, ...]

    @property
    def middles(self) -> tuple[str, ...]:
        return tuple(self.document.outline[left[1] : right[0]] for left, right in pairwise(self.spans))

    @property
    def is_in_prose(self) -> bool:
        """Whether it stands in a text without markup, or within a sentence."""
        if "<" not in self.document.outline:
            return True
        between = text_of(f"|{'|'.join(self.middles)}|", "\n")
        before = text_of(self.before(LONGEST_MIDDLE) + "|", "\n").rpartition("\n")[2]
        after = text_of("|" + self.after(LONGEST_MIDDLE), "\n").partition("\n")[0]
        least = 3 if has_letters(between) else 8
        return "\n" not in between and len(words_of(f"{before} {after}")) >= least

    def before(self, length: int) -> str:
        start = self.spans[0][0]
        return self.document.outline[max(0, start - length) : start]

    def after(self, length: int) -> str:
        end = self.spans[-1][1]
        return self.document.outline[end : end + length]


class _Letters(dict[int, str]):
    """Folds each character to one character, so that positions hold."""

    def __missing__(self, code: int) -> str:
        self[code] = fold(chr(code))[:1] if code < 0x1000 or 0x1E00 <= code < 0x2020 else chr(code)
        self[code] = self[code] or " "
        return self[code]


_LETTERS = _Letters()


def folded_in_place(outline: str) -> str:
    """In lower case and without accents, with each character where it was."""
    return outline.lower() if outline.isascii() else outline.translate(_LETTERS)


class Lexicon:
    """Finds many values in one pass over a text, whatever their letter case, accents and spacing."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._phrases: set[str] = set()
        for value in values:
            self.add(value)

    def add(self, value: str) -> str:
        """Return the phrase under which `find` reports the value."""
        tokens = TOKEN.findall(folded_in_place(as_outline(value))) or [""]
        self._lengths[tokens[0]].add(len(tokens))
        self._phrases.add(phrase := " ".join(tokens))
        return phrase

    def find(self, outline: str) -> dict[str, list[Span]]:
        pieces = _SPLIT.split(folded_in_place(outline))
        tokens, ends = pieces[1::2], list(accumulate(map(len, pieces)))
        found = defaultdict(list)
        for at in [at for at, token in enumerate(tokens) if token in self._lengths]:
            for length in self._lengths[tokens[at]]:
                if (
                    at + length <= len(tokens)
                    and (phrase := " ".join(tokens[at : at + length])) in self._phrases
                ):
                    found[phrase].append((ends[2 * at], ends[2 * (at + length) - 1]))
        return found


class Finder:
    """Finds the occurrences of a growing set of tuples."""

    def __init__(self, tuples: Mapping[Row, Values]) -> None:
        self._lexicon = Lexicon()
        self._rows: dict[str, list[tuple[Row, list[str]]]] = defaultdict(list)
        self.add(tuples)

    def add(self, tuples: Mapping[Row, Values]) -> None:
        for row, values in tuples.items():
            phrases = [self._lexicon.add(value) for value in values]
            # Filed under its least shared value: an author may have a thousand books.
            self._rows[min(phrases, key=lambda phrase: len(self._rows[phrase]))].append((row, phrases))

    def find(self, document: Document) -> Iterator[Occurrence]:
        places = self._lexicon.find(document.outline)
        for phrase in places:
            for row, phrases in self._rows[phrase]:
                if all(other in places for other in phrases):
                    for chain in _chains([places[other] for other in phrases]):
                        spans, order = zip(*chain, strict=True)
                        yield Occurrence(row, document, order, spans)


def occurrences_of(corpus: Corpus, tuples: Mapping[Row, Values]) -> Iterator[Occurrence]:
    """Ask the index for the pages that hold all the values of a tuple, and read each of them once."""
    finder = Finder(tuples)
    for page in sorted({page for values in tuples.values() for page in corpus.containing(values)}):
        yield from finder.find(corpus.document(page))


def _chains(places: list[list[Span]]) -> Iterator[list[tuple[Span, int]]]:
    """Runs that hold each column's value once, with no other copy of them in between."""
    reach = LONGEST_MIDDLE * len(places)
    near = {
        (span, column)
        for start, end in min(places, key=len)
        for column, spans in enumerate(places)
        for span in spans[bisect_left(spans, (start - reach, 0)) : bisect_left(spans, (end + reach, 0))]
    }
    ordered: list[tuple[Span, int]] = []
    for span, column in sorted(near, key=lambda place: (place[0][0], -place[0][1], place[1])):
        if not ordered or span[0] >= ordered[-1][0][1]:  # "Mexico" in "Mexico City" is no place of its own
            ordered.append((span, column))
    for at in range(len(ordered) - len(places) + 1):
        chain = ordered[at : at + len(places)]
        close = all(right[0] - left[1] <= LONGEST_MIDDLE for (left, _), (right, _) in pairwise(chain))
        if close and len({column for _, column in chain}) == len(places):
            yield chain
