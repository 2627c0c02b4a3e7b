"""The ways to anchor a seed's slot, from which its rules grow: by what is in it, or by what is around it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wrappers.html.syntax import Span
from wrappers.induction.whisk.sheets import BREAK, Condition, Sheet, Vocabulary
from wrappers.rules.tokens import Text, Wildcard
from wrappers.rules.whisk.patterns import LONGEST_SKIP, Pattern, Repeat, Sign, Term, Word, compiled

_TYPES = ("Time", "Date", "Money", "Email", "Url", "Number")
_MOST_TERMS = 8
_LONGEST_SPELLED = 24  # tokens


class Base(NamedTuple):
    slot: Pattern
    anchors: frozenset[Condition] = frozenset()

    @property
    def is_open(self) -> bool:
        """Whether it skips text, and so says little about the value itself."""
        return Sign.SKIP in self.slot or Sign.SKIP_IN_LINE in self.slot

    @property
    def oddness(self) -> float:
        """A known type is likeliest to hold, then bare delimiters; the seed's words least."""
        if all(isinstance(term, Text) for term in self.slot):
            return 8
        words = sum(isinstance(term, Text) and term.text.isalnum() for term in self.slot)
        first = self.slot[0]
        is_type = (
            len(self.slot) == 1 and isinstance(first, Wildcard) and (first.terms or first.name in _TYPES)
        )
        if is_type or self.slot in ((Sign.SKIP,), (Sign.SKIP_IN_LINE,)):
            return 1 if is_type else 1.5
        return 2.4 + 0.3 * len(self.slot) + 3 * words


ANY_VALUE = Base((Sign.ANY_VALUE,))


def bases_of(sheet: Sheet, span: Span, vocabulary: Vocabulary) -> list[Base]:
    """From the most telling to the least."""
    found = [*map(Base, _contents(sheet, span, vocabulary)), *_delimiters(sheet, span, vocabulary)]
    return [base for base in dict.fromkeys(found) if len(base.slot) <= _MOST_TERMS]


def _contents(sheet: Sheet, span: Span, vocabulary: Vocabulary) -> Iterator[Pattern]:
    if len(sheet.tokens(span)) > _LONGEST_SPELLED:
        return
    types = [*vocabulary.own, *vocabulary.built_in(("Person", *_TYPES))]
    for word in [*types, *vocabulary.built_in(("Name", "Phrase"))]:
        if (found := compiled(word).match(sheet.text, span[0])) and found.end() == span[1]:
            yield (word,)
    yield _spelled(sheet, span, vocabulary, types)
    yield _spelled(sheet, span, vocabulary, vocabulary.built_in(("Phrase",)), keeps_words=True)
    yield _spelled(sheet, span, vocabulary, ())
    yield tuple(vocabulary.word(sheet.names[token][0]) for token in sheet.tokens(span))


def _spelled(
    sheet: Sheet, span: Span, vocabulary: Vocabulary, classes: Sequence[Wildcard], keeps_words: bool = False
) -> Pattern:
    """The slot as a run of the given classes, and of the tokens' own where none of those fits."""
    terms: list[Term] = []
    at = span[0]
    for token in sheet.tokens(span):
        if sheet.starts[token] < at:
            continue
        for word in classes:
            if (found := compiled(word).match(sheet.text, sheet.starts[token])) and found.end() <= span[1]:
                terms.append(word)
                at = found.end()
                break
        else:
            own = _class_of(sheet, token, vocabulary, keeps_words)
            is_repeated = isinstance(own, Wildcard) and own.name != "Numeric" and not sheet.breaks[token]
            if is_repeated and terms[-1:] in ([own], [Repeat(own)]):
                terms[-1] = Repeat(own)
            else:
                terms.append(own)
    return tuple(terms)


def _class_of(sheet: Sheet, token: int, vocabulary: Vocabulary, keeps_words: bool = False) -> Word:
    names = sheet.names[token]
    classes = ("Numeric", "Capitalized") if keeps_words else ("Numeric", "Capitalized", "Lowercase")
    return vocabulary.word(next((name for name in classes if name in names), names[0]))


def _delimiters(sheet: Sheet, span: Span, vocabulary: Vocabulary) -> Iterator[Base]:
    tokens = sheet.tokens(span)
    first, last = tokens[0], tokens[-1]
    before = BREAK if sheet.breaks[first] else sheet.names[first - 1][0]
    after = BREAK if sheet.breaks[last + 1] else sheet.names[last + 1][0]
    if span[1] - span[0] > LONGEST_SKIP or BREAK in sheet.text[span[0] : span[1]]:
        yield from _across_lines(sheet, tokens)
        return
    skip, anchors = Sign.SKIP_IN_LINE, frozenset({(-1, before), (1, after)})
    if before != BREAK and not before[1:].isalnum() and not sheet.breaks[first - 1]:
        yield Base((skip,), anchors | {(-2, sheet.names[first - 2][0])})
    yield Base((skip,), anchors)
    if len(tokens) > 1:
        opening, closing = (vocabulary.word(sheet.names[token][0]) for token in (first, last))
        yield Base((opening, skip), frozenset({(1, after)}))
        yield Base((skip, closing), frozenset({(-1, before)}))
        yield Base((opening, skip, _class_of(sheet, last, vocabulary)))


def _across_lines(sheet: Sheet, tokens: range) -> Iterator[Base]:
    first, last = tokens[0], tokens[-1]
    befores = [{(-1, name) for name in sheet.breaks[first][1:]}]
    befores += [{(-n, sheet.names[first - n][0]) for n in range(1, min(far, first) + 1)} for far in (2, 1)]
    afters = [{(1, name) for name in sheet.breaks[last + 1][-1:]}]
    if last + 1 < len(sheet.names):
        afters.append(afters[0] | {(1, sheet.names[last + 1][0])})
    else:
        afters.append(set())  # the rest of the text
    for before in filter(None, befores):
        for after in afters if sheet.breaks[last + 1] else afters[1:]:
            yield Base((Sign.SKIP,), frozenset(before | after))
