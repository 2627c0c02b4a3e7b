"""Find the template within a column's texts: the words that all begin with, end with or are parted by."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from wrappers.html.syntax import ENTITY, SPACE_ENTITY
from wrappers.matching.discovery.columns import Column
from wrappers.matching.discovery.outline import Cell, Stretch
from wrappers.text.formats import CURRENCY_SIGN
from wrappers.text.tokens import is_unspaced

# A word keeps its inner signs, so that no number, date or address is cut.
_PIECE = re.compile(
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
    if column.first.attribute or column.variety < 2:
        yield column
        return
    sources = {
        cell: one.document.text for one, own in zip(stretches, column.cells, strict=True) for cell in own
    }
    column = _stripped(column, sources)
    yield column
    if not column.is_list and column.support >= 0.5:
        yield from _parts(column, [stretch.document.text for stretch in stretches])


def _pieces(source: str, cell: Cell) -> list[re.Match[str]]:
    is_simple = cell.end - cell.start < _LONGEST and source.find("<", cell.start, cell.end) < 0
    return (
        [one for one in _PIECE.finditer(source, cell.start, cell.end) if not one["space"]]
        if is_simple
        else []
    )


def _stripped(column: Column, sources: dict[Cell, str]) -> Column:
    """Values may share a brand, a year or a unit and mean it, so only brackets, signs and small words go."""
    pieces = {cell: _pieces(source, cell) for cell, source in sources.items()}
    distinct = list({cell.text: [piece[0] for piece in own] for cell, own in pieces.items()}.values())
    prefix = _shared_start(distinct)
    suffix = _shared_start([own[len(prefix) :][::-1] for own in distinct])[::-1]
    if sum(bool(_BRACKETED.fullmatch(cell.text)) for cell in pieces) >= _NEARLY_ALL * len(pieces):
        prefix, suffix = prefix[:1], suffix[-1:]
    else:
        while prefix and not (prefix[-1] in _SIGNS or (prefix[-1].islower() and prefix[-1].isalpha())):
            prefix.pop()
        while suffix and not (suffix[0] in _SIGNS and len(suffix) > 1):
            suffix.pop(0)
    if not prefix and not suffix:
        return column

    def core(cell: Cell) -> Cell:
        own = pieces[cell]
        if [piece[0] for piece in own[: len(prefix)]] == prefix:
            own = own[len(prefix) :]
        if suffix and [piece[0] for piece in own[-len(suffix) :]] == suffix:
            own = own[: -len(suffix)]
        return cell.part(sources[cell], own[0].start(), own[-1].end()) if own else cell

    cells = [list(map(core, own)) for own in column.cells]
    return replace(column, cells=cells, caption=column.caption or _caption(prefix))


def _caption(pieces: Sequence[str]) -> str:
    words = [piece for piece in pieces if piece.isalpha()]
    caption = ("" if words and is_unspaced(words[0][0]) else " ").join(words)
    return caption if len(words) < 5 and len(caption) > 2 else ""


def _shared_start(values: list[list[str]]) -> list[str]:
    shared: list[str] = []
    enough = _NEARLY_ALL * len(values)
    while counts := Counter(own[len(shared)] for own in values if len(own) > len(shared) + 1):
        piece, count = counts.most_common(1)[0]
        if count < enough:
            break
        values = [own for own in values if own[len(shared) : len(shared) + 1] == [piece]]
        shared.append(piece)
    return shared


def _parts(column: Column, sources: Sequence[str]) -> Iterator[Column]:
    """What stands between the words and signs that nearly all the values have, in the same order."""
    pieces = [
        _pieces(source, own[0]) if own else [] for source, own in zip(sources, column.cells, strict=True)
    ]
    distinct = {tuple(piece[0] for piece in own) for own in pieces if own}
    counts = Counter(piece for own in distinct for piece in set(own))
    shared = {
        piece
        for piece, count in counts.items()
        if count >= _NEARLY_ALL * len(distinct)
        and not any(map(str.isdigit, piece))
        and (len(distinct) >= 5 or not piece[0].isalpha())
    }
    marks = [[piece for piece in own if piece[0] in shared] for own in pieces]
    patterns = [tuple(mark[0] for mark in own) for own in marks]
    usual, count = Counter(filter(None, patterns)).most_common(1)[0] if any(patterns) else ((), 0)
    if count < max(3, 0.8 * len(column.all_cells)):
        return
    gaps = [
        list(pairwise([own[0].start, *(edge for mark in cuts for edge in mark.span()), own[0].end]))[::2]
        if pattern == usual
        else []
        for own, cuts, pattern in zip(column.cells, marks, patterns, strict=True)
    ]
    parts, after = [], 0
    for index in range(len(usual) + 1):
        found = [
            [own[0].part(source, *spans[index])] if spans and source[slice(*spans[index])].strip() else []
            for source, own, spans in zip(sources, column.cells, gaps, strict=True)
        ]
        cells = [[cell for cell in own if cell.text] for own in found]
        if sum(map(bool, cells)) >= 0.8 * count:
            parts.append(Column(cells, column.trust - 0.7, _caption(usual[after:index]), part_of=column))
            after = index
    yield from (part for part in parts if part.variety > 1 and len(parts) <= _MOST_PARTS)
