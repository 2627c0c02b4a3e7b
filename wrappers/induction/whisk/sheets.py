"""A labelled text cut into tokens, and the conditions that hold around each stretch of it."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TypeAlias

from wrappers.html.syntax import Span
from wrappers.html.text import fold
from wrappers.induction.document import Document
from wrappers.induction.labels.tree import Label
from wrappers.rules.landmarks import NEWLINE
from wrappers.rules.tokens import Classes, Wildcard, text_tokens
from wrappers.rules.whisk.classes import text_classes
from wrappers.rules.whisk.extraction import folded
from wrappers.rules.whisk.patterns import ANY_TOKEN, Has, Pattern, Sign, Term, Word, compiled, literal
from wrappers.rules.whisk.prose import Prose

# A place, and what stands there: a class's name, a literal after a quote, or line breaks. Places count tokens
# from the slot, and breaks are on the slot's side of their token.
Condition: TypeAlias = tuple[int, str]
Conditions: TypeAlias = tuple[Condition, ...]
INSIDE, LINE_OPENER, FIRST, LAST = 0, -99, 98, 99
BEFORE, AFTER = 4, 3
BREAK, BLANK_LINE = "\n", "\n\n"
OWN = "@"  # before the name of one of the user's classes
_TOKEN_CLASSES = ("Numeric", "Capitalized", "AllCaps", "Lowercase", "Symbol", "GivenName", "Month", "Weekday")
_LOOKED_INTO = 12  # tokens of a slot
_MOST_PLACES = 20  # of one label in one text


class Vocabulary:
    """The words and classes that rules may use, by the names that conditions give them."""

    def __init__(self, classes: Classes) -> None:
        self.own = [Wildcard(name, tuple(terms)) for name, terms in classes.items()]
        self._classes = {name: Wildcard(name) for name in text_classes() if name not in classes}
        self._classes |= {OWN + word.name: word for word in self.own}
        self._tests = [
            (name, compiled(word).fullmatch)
            for name, word in self._classes.items()
            if word.terms or name in _TOKEN_CLASSES
        ]
        self._names: dict[str, tuple[str, ...]] = {}

    def built_in(self, names: Iterable[str]) -> list[Wildcard]:
        return [self._classes[name] for name in names if name in self._classes]

    def names_of(self, token: str) -> tuple[str, ...]:
        """The token's literal, and then its classes."""
        if token not in self._names:
            classes = (name for name, fits in self._tests if fits(token))
            self._names[token] = (f"'{literal(token).text}", *classes)
        return self._names[token]

    def word(self, name: str) -> Word:
        return literal(name[1:]) if name[0] == "'" else self._classes[name]

    def pattern(self, slot: Pattern, conditions: Collection[Condition]) -> Pattern:
        return (*self.before(conditions), *self.slot(slot, conditions), *self.after(conditions))

    def slot(self, slot: Pattern, conditions: Collection[Condition]) -> Pattern:
        first, last, inside = (self._words_at(place, conditions) for place in (FIRST, LAST, INSIDE))
        return (Sign.OPEN, *first, *slot, *last, *map(Has, inside), Sign.CLOSE)

    def before(self, conditions: Collection[Condition], reach: int = BEFORE) -> Pattern:
        if opener := self._words_at(LINE_OPENER, conditions):
            return (NEWLINE, *opener, Sign.SKIP_IN_LINE)
        return self._side([(-place, name) for place, name in conditions], min(reach, BEFORE))[::-1]

    def after(self, conditions: Collection[Condition], reach: int = AFTER) -> Pattern:
        return self._side(conditions, min(reach, AFTER))

    def _words_at(self, place: int, conditions: Collection[Condition]) -> list[Word]:
        return [self.word(name) for at, name in sorted(conditions) if at == place]

    def _side(self, conditions: Collection[Condition], reach: int) -> Pattern:
        """The terms on one side of a slot, from the slot outwards."""
        terms: list[Term] = []
        for distance in range(1, reach + 2):
            names = [name for place, name in conditions if place == distance]
            terms += [NEWLINE] * max((name.count(BREAK) for name in names), default=0)
            words = [self.word(name) for name in names if BREAK not in name and distance <= reach]
            terms += words or [ANY_TOKEN]
        while terms[-1:] == [ANY_TOKEN]:
            terms.pop()
        return tuple(terms)


def is_word(name: str) -> bool:
    """Whether a condition names a word, or the user's class of them: more telling than a sign or a shape."""
    return name[0] == OWN or (name[0] == "'" and name[1:].isalpha())


@lru_cache(maxsize=2**16)
def _at(place: int, names: tuple[str, ...]) -> Conditions:
    return tuple((place, name) for name in names)


class Sheet:
    def __init__(self, document: Document, prose: Prose, vocabulary: Vocabulary) -> None:
        self.name, self.prose, self.text = document.name, prose, prose.text
        self._page_text = document.text
        tokens = list(text_tokens(self.text))
        self.starts = [start for _, start, _ in tokens]
        self.ends = [end for _, _, end in tokens]
        self.names = [vocabulary.names_of(token.text) for token, _, _ in tokens]
        gaps = zip([0, *self.ends], [*self.starts, len(self.text)], strict=True)
        self.breaks = [(BREAK, BLANK_LINE)[: self.text.count(BREAK, *gap)] for gap in gaps]
        self._openers = list(accumulate((n if breaks else 0 for n, breaks in enumerate(self.breaks)), max))
        self._befores: dict[int, Conditions] = {}
        self._afters: dict[int, Conditions] = {}

    def tokens(self, span: Span) -> range:
        return range(bisect_left(self.starts, span[0]), bisect_left(self.starts, span[1]))

    def value(self, span: Span) -> str:
        return folded(self.text[span[0] : span[1]])

    def conditions(self, span: Span) -> Conditions:
        tokens = self.tokens(span)
        first, last = tokens.start, tokens.stop - 1
        if first not in self._befores:
            self._befores[first] = self._before(first)
        if last not in self._afters:
            self._afters[last] = self._after(last)
        inside = _at(INSIDE, self.names[first])
        for token in range(first + 1, min(last + 1, first + _LOOKED_INTO)):
            inside += _at(INSIDE, self.names[token])
        return (*dict.fromkeys(inside), *self._befores[first], *self._afters[last])

    def _before(self, first: int) -> Conditions:
        found = _at(FIRST, self.names[first])
        for token in range(first - 1, max(first - BEFORE, -1) - 1, -1):
            found += _at(token - first, self.breaks[token + 1] + (self.names[token] if token >= 0 else ()))
        opener = self._openers[first]
        return found + _at(LINE_OPENER, self.names[opener][: opener < first])

    def _after(self, last: int) -> Conditions:
        found, end = _at(LAST, self.names[last]), len(self.names)
        for token in range(last + 1, min(last + AFTER, end) + 1):
            found += _at(token - last, self.breaks[token] + (self.names[token] if token < end else ()))
        return found

    def places(self, label: Label) -> list[Span]:
        """Where a label stands: as it is written if it can be found so, or else as the page spells it."""
        spellings = (self._page_text[place.start : place.end] for place in label.occurrences[:_MOST_PLACES])
        exact = [span for span in self._find(fold(label.value)) if not self._is_part_of_number(span)]
        return exact or sorted(
            {span for spelling in set(map(fold, spellings)) for span in self._find(spelling)}
        )

    def _is_part_of_number(self, span: Span) -> bool:
        return any(re.match(r"\d[.,]\d", self.text[at : at + 3]) for at in (span[0] - 2, span[1] - 1))

    def _find(self, value: str) -> Iterator[Span]:
        joined, firsts, lasts = self._folded
        at = -1
        while value and (at := joined.find(value, at + 1)) >= 0:
            if at in firsts and at + len(value) in lasts:
                yield self.starts[firsts[at]], self.ends[lasts[at + len(value)]]

    @cached_property
    def _folded(self) -> tuple[str, dict[int, int], dict[int, int]]:
        """The tokens folded and joined, and which token starts and which ends at each offset."""
        pieces = [folded(names[0][1:]) for names in self.names]
        offsets = list(accumulate(map(len, pieces), initial=0))
        firsts = {offset: token for token, offset in enumerate(offsets[:-1])}
        return "".join(pieces), firsts, {offset: token for token, offset in enumerate(offsets[1:])}
