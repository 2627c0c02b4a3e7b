"""Fields that share out a text between them, as the parts of a reference do.

A field with the rule `(Clauses)` may take any run of clauses, and its other rules are clues of one word each.
The text is divided so that the points of all such fields together are highest: a semi-Markov model (Sarawagi
and Cohen 2004) whose features are rules that a person can read.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import add
from typing import TypeAlias

from wrappers.errors import FormatError
from wrappers.html.syntax import LOOP, Span
from wrappers.rules.landmarks import NEWLINE
from wrappers.rules.tokens import Text, Wildcard, text_tokens
from wrappers.rules.whisk.patterns import (
    ANY_TOKEN,
    ENOUGH,
    Has,
    Pattern,
    Sign,
    TextRule,
    Word,
    compiled,
    literal,
)
from wrappers.rules.whisk.prose import Prose

Cue: TypeAlias = tuple[str, str]  # a place, and what stands there: a class's name, or a literal after a quote
Weights: TypeAlias = Mapping[Cue, Sequence[float]]  # for each field
Part: TypeAlias = tuple[int, int, int]  # its first clause, the one after its last, and its field's number

ANY_CLAUSES: Pattern = (Sign.OPEN, Wildcard("Clauses"), Sign.CLOSE)
BIAS: Cue = ("(?)", "")
MOST_CLAUSES = 48  # in one value
# Each place is a pattern in which w is the clue's word, t any token, and h the word after `has`.
_FROM_START = {"wt(?)": -2, "w(?)": -1, "(w?)": 0, "(tw?)": 1}
_FROM_END = {"(?wtt)": -3, "(?wt)": -2, "(?w)": -1, "(?)w": 0, "(?)tw": 1}
_EARLIER, _INSIDE = "w~(?)", "(?h)"
# Clauses part at line breaks, at the spaces that do not stand between two letters, and at outer signs.
_CLAUSE = re.compile(rf"\w(?:\S*\w)?{LOOP}(?<=[^\W\d]) (?=[^\W\d])\w(?:\S*\w)?)*+|[^\w\s]++")


def pattern_of(cue: Cue, classes: Iterable[Wildcard]) -> Pattern:
    place, name = cue
    if cue == BIAS:
        return ANY_CLAUSES
    word: Word = literal(name[1:]) if name[0] == "'" else {one.name: one for one in (NEWLINE, *classes)}[name]
    return tuple({"w": word, "h": Has(word), "t": ANY_TOKEN}.get(letter) or Sign(letter) for letter in place)


def cue_of(pattern: Pattern) -> Cue:
    if pattern == ANY_CLAUSES:
        return BIAS
    place = "".join(
        term
        if isinstance(term, Sign)
        else "t"
        if term == ANY_TOKEN
        else "h"
        if isinstance(term, Has)
        else "w"
        for term in pattern
    )
    words = _words(pattern)
    if place not in (*_FROM_START, *_FROM_END, _EARLIER, _INSIDE) or len(words) != 1:
        raise FormatError("beside (Clauses), a rule is (?) with one word or class in it or near it")
    return place, f"'{words[0].text}" if isinstance(words[0], Text) else words[0].name


def _words(pattern: Pattern) -> list[Word]:
    terms = (term.word if isinstance(term, Has) else term for term in pattern)
    return [term for term in terms if isinstance(term, Text | Wildcard) and term != ANY_TOKEN]


def takes_clauses(rules: Sequence[TextRule]) -> bool:
    return any(rule.pattern == ANY_CLAUSES for rule in rules)


@lru_cache(maxsize=2**15)
def _names_of(token: str, classes: tuple[Wildcard, ...]) -> tuple[str, ...]:
    return f"'{literal(token).text}", *(one.name for one in classes if compiled(one).fullmatch(token))


class Clauses:
    """The clauses of a text, each with the cues of a value that starts with it, holds it, or ends with it."""

    def __init__(self, text: str, classes: tuple[Wildcard, ...]) -> None:
        self.spans: list[Span] = [found.span() for found in _CLAUSE.finditer(text)]
        self._starting: list[list[Cue]] = []
        self._holding: list[list[Cue]] = []
        self._ending: list[list[Cue]] = []
        by_clause = [
            [_names_of(one.text, classes) for one, _, _ in text_tokens(text, *at)] for at in self.spans
        ]
        names = [(), (), (), *(token for tokens in by_clause for token in tokens), (), ()]
        first, earlier = 3, dict[Cue, None]()
        for (start, end), tokens in zip(self.spans, by_clause, strict=True):
            last = first + len(tokens)
            starting = [(place, name) for place, at in _FROM_START.items() for name in names[first + at]]
            ending = [(place, name) for place, at in _FROM_END.items() for name in names[last + at]]
            if text[start - 1] == "\n":
                earlier = {}
                starting.append(("w(?)", NEWLINE.name))
            self._starting.append([BIAS, *starting, *earlier])
            self._ending.append([*ending, ("(?)w", NEWLINE.name)] if text[end] == "\n" else ending)
            own = dict.fromkeys(name for token in tokens for name in token)
            self._holding.append([(_INSIDE, name) for name in own])
            earlier |= {(_EARLIER, name): None for name in own if name[0] != "'"}
            first = last

    def cues(self, first: int, last: int) -> list[Cue]:
        held = dict.fromkeys(cue for cues in self._holding[first:last] for cue in cues)
        return [*self._starting[first], *held, *self._ending[last - 1]]

    def scores(self, weights: Weights) -> Iterator[tuple[int, int, list[float]]]:
        """Each run of clauses with its score for each field, in the order of their starts."""

        def total(cues: list[Cue]) -> list[float]:
            rows = [weights[cue] for cue in cues if cue in weights]
            return list(map(sum, zip([0] * len(weights[BIAS]), *rows, strict=True)))

        endings = list(map(total, self._ending))
        holding = [[cue for cue in cues if cue in weights] for cues in self._holding]
        for first, running in enumerate(map(total, self._starting)):
            seen: set[Cue] = set()
            for at in range(first, min(len(self.spans), first + MOST_CLAUSES)):
                if new := [weights[cue] for cue in holding[at] if cue not in seen]:
                    running = list(map(sum, zip(running, *new, strict=True)))
                    seen.update(holding[at])
                yield first, at + 1, list(map(add, running, endings[at]))

    def divided(self, weights: Weights) -> list[Part]:
        """The parts whose scores have the highest sum, best first. A clause in no part scores nothing."""
        count = len(self.spans)
        runs = [(a, b, top, row.index(top)) for a, b, row in self.scores(weights) if (top := max(row)) > 0]
        totals, came_by = [0.0] + [-1.0] * count, {}
        for run in sorted([*runs, *((at, at + 1, 0, -1) for at in range(count))]):
            if (total := totals[run[0]] + run[2]) > totals[run[1]]:
                totals[run[1]], came_by[run[1]] = total, run
        chosen = []
        while count:
            chosen.append(came_by[count])
            count = came_by[count][0]
        return [(a, b, field) for a, b, top, field in sorted(chosen, key=lambda run: (-run[2], run)) if top]


class Division:
    """The rules of the fields that share out one text, ready to run."""

    def __init__(self, fields: Sequence[Sequence[TextRule]]) -> None:
        weights: dict[Cue, list[float]] = defaultdict(
            lambda: [0] * len(fields), {BIAS: [-ENOUGH] * len(fields)}
        )
        for number, rules in enumerate(fields):
            for rule in rules:
                weights[cue_of(rule.pattern)][number] += rule.points
        self._weights = dict(weights)
        words = (word for rules in fields for rule in rules if rule.is_clue for word in _words(rule.pattern))
        self._classes = tuple({word: None for word in words if isinstance(word, Wildcard)})

    def winners(self, prose: Prose, field: int) -> list[Span]:
        """The values of the field with this number, best first."""
        return [span for number, span in prose.remembered(self._values) if number == field]

    def _values(self, text: str) -> Iterator[tuple[int, Span]]:
        clauses = Clauses(text, self._classes)
        for first, last, field in clauses.divided(self._weights):
            yield field, (clauses.spans[first][0], clauses.spans[last - 1][1])
