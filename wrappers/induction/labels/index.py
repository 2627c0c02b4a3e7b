"""Search the pieces of a page as a person reads them, and map each hit back to the page's source."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, islice, pairwise

from wrappers.html.syntax import ENTITY, TAG, Span
from wrappers.html.text import Decoder, fold, plain_text
from wrappers.induction.costs import FAIR, GRAVE, HEAVY, LARGE
from wrappers.rules.tokens import is_unspaced

_MOST_HITS = 100_000  # of one label on one page
_MOST_BEGINNINGS, _LONGEST_GAP = 50, 60  # pieces
_UNIT = re.compile(rf"(?:\\u[dD][89abAB]..)?\\u....|\\.|{ENTITY}|{TAG}|<!\[CDATA\[|]]>|.", re.DOTALL)
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d")
_FINAL_SIGNS = tuple(":;,.|")
_SEPARATOR = "\0"


class Medium(Enum):
    TEXT = auto()
    ATTRIBUTE = auto()
    SCRIPT = auto()
    QUOTED = auto()


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A rule is right if it starts from `earliest` to `start`, and ends from `end` to `latest`."""

    earliest: int
    start: int
    end: int
    latest: int
    medium: Medium = Medium.TEXT
    holder: Span = (0, 0)  # the attribute's value or the script's string
    cost: float = 0.0  # of believing that the user meant this place
    is_link: bool = False
    loosest: int = 0  # `latest`, were a final colon or the like taken for part of the value
    is_respelled: bool = False  # the page writes this number or date otherwise than the label
    gaps: tuple[int, ...] = ()  # the elements within it whose text the label leaves out
    cents: str = ""  # the decimal mark that the label has where the page only raises the cents
    fills: bool = False  # it is an element's whole content, so it ends where that does

    def admits(self, end: int) -> bool:
        return self.end <= end <= max(self.latest, self.loosest)


class Index:
    """Pieces of a page, decoded and folded into one string that can be searched."""

    def __init__(self, text: str, spans: list[Span], decode: Decoder, medium: Medium) -> None:
        self._text, self._decode, self._medium = text, decode, medium
        raws = [text[start:end] for start, end in spans]
        pieces = fold(decode(_SEPARATOR.join(raws))).split(_SEPARATOR)
        if len(pieces) != len(raws):
            pieces = [fold(decode(raw)) for raw in raws]
        self.spans = [span for span, piece in zip(spans, pieces, strict=True) if piece]
        joint = "" if medium is Medium.TEXT else _SEPARATOR  # only text runs on across tags
        pieces = [piece + joint for piece in pieces if piece]
        self._offsets = list(accumulate(map(len, pieces), initial=0))
        self._folded = "".join(pieces)
        self._maps: dict[int, list[Span]] = {}

    @cached_property
    def pieces(self) -> list[str]:
        return [plain_text(self._decode(self._text[start:end])) for start, end in self.spans]

    def find(self, value: str, whole_only: bool = False) -> Iterator[Occurrence]:
        needle, at = fold(value), -1
        for _ in range(_MOST_HITS if needle else 0):
            if (at := self._folded.find(needle, at + 1)) < 0:
                return
            after = at + len(needle)
            first, last = bisect_right(self._offsets, at) - 1, bisect_right(self._offsets, after - 1) - 1
            opens = at == self._offsets[first]
            closes = after == self._offsets[last + 1] - (self._medium is not Medium.TEXT)
            if (opens and closes) or not whole_only:
                yield from self._occurrence(value, at, after, first, last, opens, closes)

    def find_with_gaps(self, value: str) -> Iterator[tuple[Occurrence, list[int], list[int]]]:
        """Where whole pieces spell a value if others between them are left out; with the starts of both."""
        needle, offsets = fold(value), self._offsets
        pieces = [self._folded[start:end] for start, end in pairwise(offsets)]
        firsts = (
            n for n, piece in enumerate(pieces) if len(piece) < len(needle) and needle.startswith(piece)
        )
        for first in islice(firsts, _MOST_BEGINNINGS):
            taken, at = [first], len(pieces[first])
            for number in range(first + 1, len(pieces)):
                if at == len(needle) or number - taken[-1] > _LONGEST_GAP:
                    break
                if needle.startswith(pieces[number], at):
                    taken.append(number)
                    at += len(pieces[number])
            if at == len(needle):
                last, skipped = taken[-1], sorted({*range(first, taken[-1])} - {*taken})
                for place in self._occurrence(
                    value, offsets[first], offsets[last + 1], first, last, True, True
                ):
                    yield place, [self.spans[n][0] for n in taken], [self.spans[n][0] for n in skipped]

    def _occurrence(
        self, value: str, at: int, after: int, first: int, last: int, opens: bool, closes: bool
    ) -> Iterator[Occurrence]:
        text = self._text
        if self._medium is Medium.QUOTED:
            start, end = self.spans[first]
            yield Occurrence(start, start, end, end, self._medium, (start, end), LARGE)
            return
        start = self._first_character(first) if opens else self._source(first, at)[0]
        end = self._last_character(last) if closes else self._source(last, after - 1)[1]
        earliest = self.spans[first][0] if opens else self._source(first, at - 1)[1]
        latest = self._after(last) if closes else self._source(last, after)[0]
        if earliest > start or latest < end:
            return
        if (not opens and earliest == start and _one_word(text[start - 1], text[start])) or (
            not closes and latest == end and _one_word(text[end - 1], text[end])
        ):
            return
        if opens and self._medium is Medium.TEXT:
            earliest = self._last_character(first - 1) if first else 0
        cost = FAIR * (not opens) + FAIR * (not closes) + self._cost(value, start, end)
        loosest = 0
        if not closes and self._folded[after : self._offsets[last + 1]].rstrip(_SEPARATOR) in _FINAL_SIGNS:
            loosest, cost = self._after(last), cost - FAIR
        yield Occurrence(earliest, start, end, latest, self._medium, self.spans[first], cost, loosest=loosest)

    def _cost(self, value: str, start: int, end: int) -> float:
        """Of a hit that is unseen, in another letter case, inside a number, or late on the page."""
        text, raw = self._text, self._text[start:end]
        other_case = raw != value and raw.casefold() == value.casefold()
        cuts_number = bool(_INSIDE_NUMBER.match(text, start) or _INSIDE_NUMBER.match(text, end))
        return (
            LARGE * (self._medium is not Medium.TEXT)
            + HEAVY * other_case
            + GRAVE * cuts_number
            + 0.1 * start / len(text)
        )

    def _after(self, piece: int) -> int:
        """Where the next thing that a person sees begins."""
        if self._medium is not Medium.TEXT:
            return self.spans[piece][1]
        return self._first_character(piece + 1) if piece + 1 < len(self.spans) else len(self._text)

    def _first_character(self, piece: int) -> int:
        start, end = self.spans[piece]
        raw = self._text[start:end].lstrip()
        return end - len(raw) if raw[0].isalnum() else self._source(piece, self._offsets[piece])[0]

    def _last_character(self, piece: int) -> int:
        start, end = self.spans[piece]
        raw = self._text[start:end].rstrip()
        return start + len(raw) if raw[-1].isalnum() else self._source(piece, self._offsets[piece + 1] - 1)[1]

    def _source(self, piece: int, offset: int) -> Span:
        """Where in the page a character of the folded string comes from."""
        if piece not in self._maps:
            sources: list[Span] = []
            for unit in _UNIT.finditer(self._text, *self.spans[piece]):
                raw = unit[0]
                is_simple = len(raw) == 1 and raw.isascii()
                sources += [unit.span()] * (not raw.isspace() if is_simple else len(fold(self._decode(raw))))
            self._maps[piece] = sources or [self.spans[piece]]
        sources = self._maps[piece]
        return sources[min(offset - self._offsets[piece], len(sources) - 1)]


def _one_word(left: str, right: str) -> bool:
    if left.isdecimal() and right.isdecimal():
        return True
    return left.isalpha() and right.isalpha() and not is_unspaced(left) and not is_unspaced(right)
