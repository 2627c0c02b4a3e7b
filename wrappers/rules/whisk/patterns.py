"""What a WHISK rule is, and where its pattern fits a text.

From Soderland, "Learning Information Extraction Rules for Semi-Structured and Free Text" (1999). As there,
`*` skips to the next occurrence of what follows and never goes back, so time is linear in the text.
Departures:

- `~` skips within a line, `+` repeats a term, and `has` asks for a term within a slot.
- A slot may be `?`, and a rule may give points: see `clues` and `extraction`.
- A rule is applied again from the end of its last slot, so the context between two values serves both.
- A frame that is still incomplete when the next one opens is dropped, not filled from its neighbour.
- Leading slots may be shared: they hold for every frame up to their own next match.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache, partial
from itertools import groupby
from typing import TypeAlias

from wrappers.html.syntax import Span
from wrappers.rules.landmarks import NEWLINE, expression
from wrappers.rules.tokens import Text, Wildcard
from wrappers.rules.whisk.classes import FIRST_CHARACTERS, text_classes
from wrappers.rules.whisk.prose import Prose

ENOUGH = 100  # points, for a value to be extracted
MOST_REPEATS = 12
LONGEST_SKIP = 300  # characters, for `~`
ANY_TOKEN = Wildcard("Token")
_NOTHING = (0, 0)

Word: TypeAlias = Text | Wildcard


class Sign(StrEnum):
    SKIP = "*"
    SKIP_IN_LINE = "~"
    ANY_VALUE = "?"
    OPEN = "("
    CLOSE = ")"


@dataclass(frozen=True, slots=True)
class Repeat:
    """A word, as often as it follows itself on one line."""

    word: Word


@dataclass(frozen=True, slots=True)
class Has:
    """A word that must stand somewhere in the slot."""

    word: Word


Term: TypeAlias = Word | Sign | Repeat | Has
Pattern: TypeAlias = tuple[Term, ...]
Slots: TypeAlias = tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class TextRule:
    """With `output`, the field of each slot, it makes frames. Without, it gives `points` to a value."""

    pattern: Pattern
    points: int = ENOUGH
    output: tuple[str, ...] = ()
    shared: int = 0  # leading slots

    @property
    def is_clue(self) -> bool:
        return Sign.ANY_VALUE in self.pattern


def literal(token: str) -> Text:
    """In lower case, unless that is longer, as it is for the Turkish İ."""
    return Text(token.lower() if len(token.lower()) == len(token) else token, any_case=True)


def word_expression(word: Word) -> str:
    return text_classes()[word.name] if isinstance(word, Wildcard) and not word.terms else expression((word,))


@lru_cache(maxsize=256)
def compiled(word: Word) -> re.Pattern[str]:
    return re.compile(word_expression(word))


def run_expression(terms: Pattern) -> str:
    """The regular expression of terms without a `*`. Its empty groups mark the edges of slots."""
    written, opening, ending = "", "", ""
    previous: Term | None = None
    for term in terms:
        if term is Sign.OPEN or (term is Sign.CLOSE and opening):
            opening += "()"
        elif term is Sign.CLOSE:
            written += "()"
        else:
            written += _gap(previous, term) + opening
            if term is Sign.SKIP_IN_LINE:
                written, ending = rf"{written}{ending}(?>[^\n]{{0,{LONGEST_SKIP}}}?", ")"
            elif isinstance(term, Repeat):
                word = word_expression(term.word)
                written += f"(?>{word})(?: ?+(?>{word})){{0,{MOST_REPEATS - 1}}}+"
            elif isinstance(term, Text | Wildcard):
                written += f"(?>{word_expression(term)})"
            opening, previous = "", term
    return written + r"(?=\n)" * (previous is Sign.SKIP_IN_LINE) + opening + ending


def searcher(terms: Pattern) -> re.Pattern[str]:
    """An expression whose match is at most the first character of the terms. A last group marks their end.

    The engine passes quickly over text only if an expression opens with a set of characters.
    """
    first = next((term for term in terms if term not in (Sign.OPEN, Sign.CLOSE)), None)
    first = first.word if isinstance(first, Repeat) else first
    whole = f"(?={run_expression(terms)}())"
    if isinstance(first, Text) and (letter := first.text[0]).isascii():
        return re.compile(f"[{re.escape(letter.lower() + letter.upper())}](?<={whole}.)")
    if isinstance(first, Wildcard) and not first.terms and first.name in FIRST_CHARACTERS:
        return re.compile(f"{FIRST_CHARACTERS[first.name]}(?<={whole}(?s:.))")
    return re.compile(whole)


def literals_of(pattern: Pattern) -> list[str]:
    """What a text in lower case must hold for the pattern to fit."""
    words = (term.word if isinstance(term, Has | Repeat) else term for term in pattern)
    return [word.text for word in words if isinstance(word, Text) and word.text.isascii()]


def _gap(before: Term | None, after: Term) -> str:
    """Terms may stand on two lines, but `~` keeps to its own: an empty line does not yield the next."""
    if before is None or before is Sign.SKIP_IN_LINE or after == NEWLINE:
        return ""
    return " ?+" if after is Sign.SKIP_IN_LINE and before != NEWLINE else r"\s{0,2}+"


class Matcher:
    """A pattern without `has`, ready to run on the text of a `Prose`."""

    def __init__(self, pattern: Pattern) -> None:
        runs = [
            tuple(run) for is_skip, run in groupby(pattern, lambda term: term is Sign.SKIP) if not is_skip
        ]
        self._searches = [searcher(run).search for run in runs]
        self._takes_rest = runs[-1] == (Sign.CLOSE,)
        self._ends_near_slot = Sign.CLOSE in runs[-1]  # or else going back to the slot would cost much
        has_context = sum(not isinstance(term, Sign) for term in runs[0]) > 1
        self._restarts = has_context and Sign.CLOSE in runs[0] and pattern.count(Sign.OPEN) > 1

    def matches(self, text: str, at: int = 0) -> Iterator[Slots]:
        """The slots of each application in turn."""
        trimmed = partial(_trimmed, text)
        while at < len(text) and (edges := self._edges(text, at)):
            end = edges.pop()
            slots = tuple(map(trimmed, edges[::2], edges[1::2]))
            if _NOTHING not in slots:
                yield slots
            at = max(edges[-1] if self._ends_near_slot else end, at + 1)

    def _edges(self, text: str, at: int) -> list[int]:
        """Those of the slots, and then the end of the match."""
        edges: list[int] = []
        opening = self._searches[0]
        for number, search in enumerate(self._searches):
            if self._takes_rest and number == len(self._searches) - 1:
                at = len(text)
            if not (found := search(text, at)):
                return []
            if number == 1 and self._restarts:
                while (later := opening(text, at, found.start())) and later.regs[-1][0] > at:
                    *edges, at = (start for start, _ in later.regs[1:])
            edges += map(found.start, range(1, found.re.groups + 1))
            at = edges.pop()
        return [*edges, at]


def _trimmed(text: str, start: int, end: int) -> Span:
    while start < end and text[start] in " \n":
        start += 1
    while start < end and text[end - 1] in " \n":
        end -= 1
    return (start, end) if start < end else _NOTHING


@lru_cache(maxsize=4096)
def _matcher(pattern: Pattern) -> Matcher:
    return Matcher(pattern)


class Search:
    """A pattern, ready to run. Patterns that differ only in their `has` share one pass over a text."""

    def __init__(self, pattern: Pattern) -> None:
        self._literals = literals_of(pattern)
        self.matcher = _matcher(tuple(term for term in pattern if not isinstance(term, Has)))
        self._wanted = [
            (pattern[:index].count(Sign.OPEN) - 1, compiled(term.word).search)
            for index, term in enumerate(pattern)
            if isinstance(term, Has)
        ]

    def everywhere(self, prose: Prose) -> list[Slots]:
        if not prose.holds(self._literals):
            return []
        found = prose.remembered(self.matcher.matches)
        for slot, holds in self._wanted:
            found = [slots for slots in found if holds(prose.text[slice(*slots[slot])])]
        return found


@lru_cache(maxsize=4096)
def search(pattern: Pattern) -> Search:
    return Search(pattern)


def split_shared(rule: TextRule) -> tuple[Pattern, Pattern]:
    """The part of a pattern with the shared slots, and the rest. The first is empty if no `*` parts them."""
    for index, term in enumerate(rule.pattern if rule.shared else ()):
        head = rule.pattern[:index]
        if term is Sign.SKIP and head.count(Sign.OPEN) == head.count(Sign.CLOSE) == rule.shared:
            return head, rule.pattern[index + 1 :]
    return (), rule.pattern
