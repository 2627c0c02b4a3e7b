"""A clue: a rule whose slot is `?`. It finds no value itself, and weighs those that other rules found.

What it says of the context, as in `'Place' ':' (?)`, then holds for values of every shape.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from wrappers.html.syntax import Span
from wrappers.rules.whisk.patterns import (
    LONGEST_SKIP,
    Has,
    Pattern,
    Sign,
    literals_of,
    run_expression,
    searcher,
)
from wrappers.rules.whisk.prose import Prose


class Clue:
    def __init__(self, pattern: Pattern) -> None:
        opening, middle, closing = map(pattern.index, (Sign.OPEN, Sign.ANY_VALUE, Sign.CLOSE))
        before, first, after = pattern[:opening], pattern[opening + 1 : middle], pattern[closing + 1 :]
        last = tuple(term for term in pattern[middle + 1 : closing] if not isinstance(term, Has))
        self._literals = literals_of(pattern)
        self._is_in_line = before[-1:] == (Sign.SKIP_IN_LINE,)
        before = before[: len(before) - self._is_in_line]
        self._before = searcher(before).finditer if before else None
        self._after = re.compile(r"\s{0,2}?" + run_expression(after)).match if after else None
        inside = [f"^{run_expression(first)}"] if first else []
        inside += [rf"{run_expression(last)}\Z"] if last else []
        inside += [run_expression((term.word,)) for term in pattern if isinstance(term, Has)]
        self._inside = [re.compile(expression).search for expression in inside]

    def among(self, spans: Sequence[Span], prose: Prose) -> Sequence[Span]:
        """Those of the spans that the pattern fits."""
        text = prose.text
        if not prose.holds(self._literals):
            return ()
        for search in self._inside:
            spans = [span for span in spans if search(text[span[0] : span[1]])]
        if self._after:
            spans = [span for span in spans if self._after(text, span[1])]
        if self._before and spans:
            ends = sorted(found.start(1) for found in prose.remembered(self._before))
            spans = [span for span in spans if self._follows(ends, span[0], text)] if ends else ()
        return spans

    def _follows(self, ends: list[int], start: int, text: str) -> bool:
        if not (count := bisect_left(ends, start + 1)):
            return False
        if self._is_in_line:
            return start - ends[count - 1] <= LONGEST_SKIP and text.find("\n", ends[count - 1], start) < 0
        return start - ends[count - 1] <= 2 and not text[ends[count - 1] : start].strip()


@lru_cache(maxsize=4096)
def clue(pattern: Pattern) -> Clue:
    return Clue(pattern)
