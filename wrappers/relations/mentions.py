"""Read running text for entities that stand close together."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from wrappers.relations.corpus import Corpus
from wrappers.relations.occurrences import Occurrence, Span
from wrappers.relations.outlines import text_of
from wrappers.relations.tagging import Tagger
from wrappers.relations.tuples import Values
from wrappers.urls import site_of

_MOST_WORDS = 10
_BREAK = re.compile(r"""[;"“”]|''|``|[.!?] """)
_NEXT_WORD = re.compile(r" ([a-z]+)")
_TIES = (" of ", " of the ", " at ")
_FUNCTION_WORD_SHARE = 0.01
_PROSE_WORDS = re.compile(r"[^\W\d]{2,}")
_REACH = 200


@dataclass(frozen=True, slots=True)
class Mention:
    """Neighbouring entities, in the order of the text. `span` is their place in the page's text.

    It is not `clear` if an entity belongs to a longer phrase, as in "a director of Jewish studies".
    """

    values: Values
    labels: tuple[str, ...]
    middles: tuple[str, ...]
    page: int
    site: str
    span: Span
    clear: bool


class Reader:
    """Tagging is slow, so only the lines that hold a wanted word are tagged, and each once."""

    def __init__(self, corpus: Corpus, tagger: Tagger, width: int, share: Callable[[str], float]) -> None:
        self._corpus, self._tagger, self._width, self._share = corpus, tagger, width, share
        self._read: set[tuple[int, int]] = set()
        self._page, self._site, self._text = 0, "", ""

    def mentions(self, page: int, wanted: str) -> Iterator[Mention]:
        if page != self._page:
            document = self._corpus.document(page)
            self._page, self._site, self._text = page, site_of(document.url), f"{document.text}\n"
        edge = r"\b" if wanted.isascii() and wanted.isalnum() else ""
        search, end = re.compile(f"(?i){re.escape(wanted)}{edge}").search, 0
        while found := search(self._text, end):
            start, end = (
                self._text.rfind("\n", 0, found.start()) + 1,
                self._text.index("\n", found.start()) + 1,
            )
            if (page, start) not in self._read:
                self._read.add((page, start))
                yield from self._in_line(self._text[start : end - 1], start)

    def _in_line(self, line: str, offset: int) -> Iterator[Mention]:
        entities = list(self._tagger(line))
        gaps = [line[left[1] : right[0]] for left, right in pairwise(entities)]
        for at in range(len(entities) - self._width + 1):
            run, middles = entities[at : at + self._width], tuple(gaps[at : at + self._width - 1])
            if all(
                middle and middle.count(" ") <= _MOST_WORDS and not _BREAK.search(middle)
                for middle in middles
            ):
                after = _NEXT_WORD.match(line, run[-1][1])
                tied = (at and gaps[at - 1] in _TIES) or (
                    after and self._share(after[1]) < _FUNCTION_WORD_SHARE
                )
                values, labels = (
                    tuple(line[start:end] for start, end, _ in run),
                    tuple(label for *_, label in run),
                )
                span = offset + run[0][0], offset + run[-1][1]
                yield Mention(values, labels, middles, self._page, self._site, span, not tied)


def is_in_prose(occurrence: Occurrence) -> bool:
    """Whether a tuple stands in a text without markup, or with words between its values in a sentence."""
    if "<" not in occurrence.document.outline:
        return True
    between = text_of(f"|{'|'.join(occurrence.middles)}|", "\n")
    if "\n" in between or not any(map(str.isalpha, between)):
        return False
    before = text_of(occurrence.before(_REACH) + "|", "\n").rpartition("\n")[2]
    after = text_of("|" + occurrence.after(_REACH), "\n").partition("\n")[0]
    return len(_PROSE_WORDS.findall(f"{before} {after}")) >= 3
