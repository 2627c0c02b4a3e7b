"""A pattern as DIPRE has it (URL prefix, order, prefix, middles, suffix), its notation and its matches."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from os.path import commonprefix

from wrappers.errors import FormatError, LimitError
from wrappers.html.syntax import Span
from wrappers.limits import RULE_CHARACTERS
from wrappers.pages import Page
from wrappers.relations.occurrences import LONGEST_MIDDLE
from wrappers.relations.outlines import TOKEN, outline_of, text_of
from wrappers.relations.shapes import Shape
from wrappers.relations.tuples import Values
from wrappers.text.formats import NUMBER
from wrappers.text.words import WORD_CHARACTER

# No outline holds these characters.
ANY_TEXT, ANY_NUMBER = "\x02", "\x03"
LONGEST_VALUE = 150

_NOTATION = {ANY_TEXT: "{*}", ANY_NUMBER: "{#}", "\x0e": "&lt;", "\x0f": "&gt;"}
_WILDCARDS = {ANY_TEXT: rf"[^<]{{0,{LONGEST_MIDDLE}}}+", ANY_NUMBER: NUMBER}
_WORD = re.compile(WORD_CHARACTER)


@dataclass(frozen=True)
class Template:
    """The text around the values. `order` lists the columns as they stand on the page.

    A `literal` one is matched character by character, and not token by token.
    """

    order: tuple[int, ...]
    prefix: str
    middles: tuple[str, ...]
    suffix: str
    literal: bool = False

    @classmethod
    def parse(cls, notation: str, columns: Sequence[str]) -> "Template":
        """Read a template such as `<li><b>{title}</b> by {author}</li>`."""
        if len(notation) > RULE_CHARACTERS:
            raise LimitError(f"a pattern has {len(notation):,} characters; the limit is {RULE_CHARACTERS:,}")
        outline = outline_of(Page(notation)).replace("{*}", ANY_TEXT).replace("{#}", ANY_NUMBER)
        pieces = re.split(rf"\{{({'|'.join(map(re.escape, columns))})\}}", outline)
        if sorted(pieces[1::2]) != sorted(columns):
            slots = ", ".join(f"{{{column}}}" for column in columns)
            raise FormatError(f"the pattern {notation!r} must hold each of {slots} once")
        prefix, *middles, suffix = pieces[::2]
        if "" in middles or re.search(f"{ANY_TEXT}(?! ?<)", "|".join(pieces)):
            raise FormatError(f"in the pattern {notation!r}, put text between values, and a tag after {{*}}")
        return cls(tuple(map(columns.index, pieces[1::2])), prefix, tuple(middles), suffix)

    def notation(self, columns: Sequence[str]) -> str:
        slots = (f"{{{columns[column]}}}" for column in self.order)
        text = self.prefix + "".join(map("".join, zip(slots, (*self.middles, self.suffix), strict=True)))
        return text.translate(str.maketrans(_NOTATION))

    @property
    def is_phrase(self) -> bool:
        """Whether it is only words between values, which then have to be told by their looks."""
        return not self.prefix and not self.suffix and "<" not in "".join(self.middles)

    @cached_property
    def is_tight(self) -> bool:
        """Whether tags alone say where each value starts and ends."""
        contexts = pairwise((self.prefix, *self.middles, self.suffix))
        return all(left.rstrip().endswith(">") and right.lstrip().startswith("<") for left, right in contexts)

    @cached_property
    def has_words(self) -> bool:
        text = text_of(" ".join((self.prefix, *self.middles, self.suffix)))
        return any(map(str.isalpha, text))

    def matches(self, outline: str, shapes: Sequence[Shape]) -> Iterator[tuple[Values, Span]]:
        for found in self._expression.finditer(outline):
            spans = [found.span(slot + 1) for slot in range(len(self.order))]
            for at, middle in enumerate(self._bare_middles):
                if middle:
                    pair = [shapes[column] for column in self.order[at : at + 2]]
                    spans[at : at + 2] = _best_cut(outline, spans[at], spans[at + 1], middle, pair)
            by_column = sorted(zip(self.order, spans, strict=True))
            values = tuple(shapes[column].clean(text_of(outline[slice(*span)])) for column, span in by_column)
            if all(values):
                yield values, (spans[0][0], spans[-1][1])

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        expression_of = re.escape if self.literal else _expression_of
        # Each value runs to the first place where the next context stands, and no search goes back.
        value = rf"([^< ][^<]{{0,{LONGEST_VALUE}}}?)"
        start = expression_of(self.prefix) if self.prefix else r"(?:^|(?<=>)) ?"
        end = expression_of(self.suffix) if self.suffix else " ?(?:<|$)"
        steps = "".join(f"(?>{value}{expression_of(middle)})" for middle in self.middles)
        return re.compile(f"{start.removeprefix(' ?')}{steps}{value}(?={end})")

    @cached_property
    def _bare_middles(self) -> list[re.Pattern[str] | None]:
        return [
            None if "<" in middle or self.literal else re.compile(_expression_of(middle))
            for middle in self.middles
        ]


def shared_start(texts: list[str]) -> str:
    return commonprefix(texts)  # noqa: RUF071 (character by character is what DIPRE asks for)


def _expression_of(context: str) -> str:
    """Spacing is free, but a word is matched whole, and a lone dash is not a hyphen."""
    if not context.strip():
        return " "
    if context in (" - ", " -", "- ", ". ", ", "):
        return re.escape(context)
    parts = [
        rf"{token}(?<!\w{token})(?!\w)" if _WORD.match(token) else _WILDCARDS.get(token) or re.escape(token)
        for token in TOKEN.findall(context)
    ]
    return " ?".join(["", *parts, ""])


def _best_cut(
    outline: str, left: Span, right: Span, middle: re.Pattern[str], shapes: Sequence[Shape]
) -> list[Span]:
    """Where a value may hold the middle itself ("Stand by Me by Stephen King"), the shapes choose."""
    cuts = [[left, right]]
    for found in middle.finditer(outline, *right):
        cuts.append([(left[0], found.start()), (found.end(), right[1])])

    def fit(cut: list[Span]) -> float:
        first, second = (shape.clean(outline[slice(*span)]) for shape, span in zip(shapes, cut, strict=True))
        return shapes[0].fit(first) * shapes[1].fit(second) if first and second else 0

    return max(reversed(cuts), key=fit) if len(cuts) > 1 else cuts[0]
