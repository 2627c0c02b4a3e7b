"""Find the template within a column's texts: the words that all begin with, end with or are parted by."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from wrappers.html.slots import Piece
from wrappers.html.syntax import ENTITY, SPACE_ENTITY
from wrappers.matching.discovery.columns import Column
from wrappers.matching.outline import Stretch
from wrappers.rules.tokens import is_unspaced
from wrappers.text.formats import CURRENCY_SIGN
from wrappers.text.words import has_digits

# A word keeps its inner signs, so that no number, date or address is cut.
_WORD = re.compile(
    rf"\(\d+\) ?\d+[- ]\d+|(?<=\d){SPACE_ENTITY}|(?P<space>{SPACE_ENTITY})|\d\d?,\s\d{{4}}\b"
    rf"|{CURRENCY_SIGN}?[-+]?\d+(?:[-.,:/]\d+)*%?(?![A-Za-z-])"
    rf"|{ENTITY}|[\u2e80-\u9fff]|{CURRENCY_SIGN}?\w+(?:[-.,:/'’@?=]+\w+)*\.?|\S"
)
_SIGNS = frozenset("#:|-–—·•»/")
_BRACKETED = re.compile(r"\([^()]+\)|\[[^\[\]]+\]")
_NEARLY_ALL = 0.85
_LONGEST = 200  # characters of a value that may have parts
_MOST_PARTS = 4


def refined(column: Column, stretches: Sequence[Stretch]) -> Iterator[Column]:
    """The column without the template's words and then, where each value has the same parts, those."""
    if column.first.attribute or column.distinct_values < 2:
        yield column
        return
    sources = {
        piece: one.document.text for one, own in zip(stretches, column.pieces, strict=True) for piece in own
    }
    column = _stripped(column, sources)
    yield column
    if not column.is_list and column.support >= 0.5:
        yield from _parts(column, [stretch.document.text for stretch in stretches])


def _words(source: str, piece: Piece) -> list[re.Match[str]]:
    is_simple = piece.end - piece.start < _LONGEST and source.find("<", piece.start, piece.end) < 0
    return (
        [one for one in _WORD.finditer(source, piece.start, piece.end) if not one["space"]]
        if is_simple
        else []
    )


def _stripped(column: Column, sources: dict[Piece, str]) -> Column:
    """Values may share a brand, a year or a unit and mean it, so only brackets, signs and small words go."""
    words = {piece: _words(source, piece) for piece, source in sources.items()}
    distinct = list({piece.text: [word[0] for word in own] for piece, own in words.items()}.values())
    prefix = _shared_start(distinct)
    suffix = _shared_start([own[len(prefix) :][::-1] for own in distinct])[::-1]
    if sum(bool(_BRACKETED.fullmatch(piece.text)) for piece in words) >= _NEARLY_ALL * len(words):
        prefix, suffix = prefix[:1], suffix[-1:]
    else:
        while prefix and not (prefix[-1] in _SIGNS or (prefix[-1].islower() and prefix[-1].isalpha())):
            prefix.pop()
        while suffix and not (suffix[0] in _SIGNS and len(suffix) > 1):
            suffix.pop(0)
    if not prefix and not suffix:
        return column

    def core(piece: Piece) -> Piece:
        own = words[piece]
        if [word[0] for word in own[: len(prefix)]] == prefix:
            own = own[len(prefix) :]
        if suffix and [word[0] for word in own[-len(suffix) :]] == suffix:
            own = own[: -len(suffix)]
        return piece.part(sources[piece], own[0].start(), own[-1].end()) if own else piece

    pieces = [list(map(core, own)) for own in column.pieces]
    return replace(column, pieces=pieces, caption=column.caption or _caption(prefix))


def _caption(given: Sequence[str]) -> str:
    words = [word for word in given if word.isalpha()]
    caption = ("" if words and is_unspaced(words[0][0]) else " ").join(words)
    return caption if len(words) < 5 and len(caption) > 2 else ""


def _shared_start(values: list[list[str]]) -> list[str]:
    shared: list[str] = []
    enough = _NEARLY_ALL * len(values)
    while counts := Counter(own[len(shared)] for own in values if len(own) > len(shared) + 1):
        word, count = counts.most_common(1)[0]
        if count < enough:
            break
        values = [own for own in values if own[len(shared) : len(shared) + 1] == [word]]
        shared.append(word)
    return shared


def _shared_words(values: set[tuple[str, ...]]) -> set[str]:
    """The signs that nearly all the values have and, if there are enough values to tell, the words."""
    counts = Counter(word for own in values for word in set(own))
    usual = (word for word, count in counts.items() if count >= _NEARLY_ALL * len(values))
    return {word for word in usual if not has_digits(word) and (len(values) >= 5 or not word[0].isalpha())}


def _parts(column: Column, sources: Sequence[str]) -> Iterator[Column]:
    """What stands between the words and signs that nearly all the values have, in the same order."""
    words = [
        _words(source, own[0]) if own else [] for source, own in zip(sources, column.pieces, strict=True)
    ]
    shared = _shared_words({tuple(word[0] for word in own) for own in words if own})
    marks = [[word for word in own if word[0] in shared] for own in words]
    patterns = [tuple(mark[0] for mark in own) for own in marks]
    usual, count = Counter(filter(None, patterns)).most_common(1)[0] if any(patterns) else ((), 0)
    if count < max(3, 0.8 * len(column.all_pieces)):
        return
    gaps = [
        list(pairwise([own[0].start, *(edge for mark in cuts for edge in mark.span()), own[0].end]))[::2]
        if pattern == usual
        else []
        for own, cuts, pattern in zip(column.pieces, marks, patterns, strict=True)
    ]
    parts = list(_between_marks(column, sources, gaps, usual))
    yield from (part for part in parts if part.distinct_values > 1 and len(parts) <= _MOST_PARTS)


def _between_marks(
    column: Column, sources: Sequence[str], gaps: list[list[tuple[int, int]]], usual: tuple[str, ...]
) -> Iterator[Column]:
    """A column for each gap between the usual marks that most values fill."""
    count, after = sum(map(bool, gaps)), 0
    for index in range(len(usual) + 1):
        found = [
            [own[0].part(source, *spans[index])] if spans and source[slice(*spans[index])].strip() else []
            for source, own, spans in zip(sources, column.pieces, gaps, strict=True)
        ]
        pieces = [[piece for piece in own if piece.text] for own in found]
        if sum(map(bool, pieces)) >= 0.8 * count:
            yield Column(pieces, column.trust - 0.7, _caption(usual[after:index]), part_of=column)
            after = index
