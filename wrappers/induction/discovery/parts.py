"""Find the template within a column's texts: the words that all begin with, end with or are parted by."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wrappers.induction.discovery.columns import Column
from wrappers.induction.discovery.outline import Cell, Stretch

_WORD = re.compile(r"(?:(?!&nbsp;|&#160;)\S)+|(&nbsp;|&#160;)")
_SIGN = r"(?:[-–—|/·•=]|&[nm]dash;|&middot;|&bull;)"
_DELIMITER = re.compile(rf",\s+(?!\d{{4}}\b)|(?:\s|&nbsp;)+{_SIGN}(?:\s|&nbsp;)+|(?<=\d)&nbsp;")
_BRACKETED = re.compile(r"\([^()]+\)|\[[^\[\]]+\]")
_NEARLY_ALL = 0.9
_LONGEST = 300  # characters of a value that may have parts
_MOST_PARTS = 4


def refined(column: Column, stretches: Sequence[Stretch]) -> Iterator[Column]:
    """The column without the template's words and then, where each value has the same parts, those."""
    if column.first.attribute or column.variety < 2:
        yield column
        return
    sources = [stretch.document.text for stretch in stretches]
    column = _stripped(_unbracketed(column, sources), sources)
    yield column
    if column.is_list or column.support < 0.5:
        return
    if parts := list(_parts(column, sources)):
        yield from (_stripped(part, sources) for part in parts if part.variety > 1)
    elif (core := _stripped(column, sources, boldly=True)) is not column:
        yield replace(core, trust=column.trust - 0.6, caption="", part_of=column)


def _words(source: str, cell: Cell) -> list[re.Match[str]]:
    is_simple = cell.end - cell.start < _LONGEST and source.find("<", cell.start, cell.end) < 0
    return [word for word in _WORD.finditer(source, cell.start, cell.end) if not word[1]] if is_simple else []


def _unbracketed(column: Column, sources: Sequence[str]) -> Column:
    def inside(source: str, cell: Cell) -> Cell:
        is_bracketed = _BRACKETED.fullmatch(source, cell.start, cell.end)
        return cell.part(source, cell.start + 1, cell.end - 1) if is_bracketed else cell

    cells = column.all_cells
    if sum(bool(_BRACKETED.fullmatch(cell.text)) for cell in cells) < _NEARLY_ALL * len(cells):
        return column
    pairs = zip(sources, column.cells, strict=True)
    return replace(column, cells=[[inside(source, cell) for cell in own] for source, own in pairs])


def _stripped(column: Column, sources: Sequence[str], boldly: bool = False) -> Column:
    """Values may share a brand, a year or a unit and mean it, so such words go only `boldly`."""
    pairs = list(zip(sources, column.cells, strict=True))
    words = {cell: _words(source, cell) for source, own in pairs for cell in own}
    distinct = list({cell.text: [word[0] for word in own] for cell, own in words.items()}.values())
    prefix = _shared_start(distinct)
    suffix = _shared_start([own[len(prefix) :][::-1] for own in distinct])[::-1]
    if boldly and len(distinct) < 5:
        return column
    if not boldly:
        while prefix and not (_is_sign(prefix[-1][-1]) or (prefix[-1].islower() and prefix[-1].isalpha())):
            prefix.pop()
        while suffix and not (_is_sign(suffix[0][0]) and len(suffix) > 1):
            suffix.pop(0)
    if not prefix and not suffix:
        return column

    def core(source: str, cell: Cell) -> Cell:
        own = words[cell]
        if [word[0] for word in own[: len(prefix)]] == prefix:
            own = own[len(prefix) :]
        if suffix and [word[0] for word in own[-len(suffix) :]] == suffix:
            own = own[: -len(suffix)]
        return cell.part(source, own[0].start(), own[-1].end()) if own else cell

    cells = [[core(source, cell) for cell in own] for source, own in pairs]
    caption = " ".join(word for word in prefix if word.isalpha()) if len(prefix) < 4 else ""
    return replace(column, cells=cells, caption=column.caption or caption * (len(caption) > 2))


def _is_sign(character: str) -> bool:
    return character in "#:|-–—·•»/"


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


def _parts(column: Column, sources: Sequence[str]) -> Iterator[Column]:
    cuts = [
        list(_DELIMITER.finditer(source, own[0].start, own[0].end)) if own and _words(source, own[0]) else []
        for source, own in zip(sources, column.cells, strict=True)
    ]
    patterns = [tuple(cut[0].strip() for cut in own) for own in cuts]
    usual, count = Counter(p for p, own in zip(patterns, column.cells, strict=True) if own).most_common(1)[0]
    if not 0 < len(usual) < _MOST_PARTS or count < max(3, 0.8 * sum(map(bool, column.cells))):
        return
    for index in range(len(usual) + 1):
        cells: list[list[Cell]] = []
        for source, own, own_cuts, pattern in zip(sources, column.cells, cuts, patterns, strict=True):
            if pattern == usual:
                edges = [own[0].start, *(edge for cut in own_cuts for edge in cut.span()), own[0].end]
                own = [own[0].part(source, *edges[2 * index : 2 * index + 2])]
            cells.append(own if pattern == usual and own[0].text else [])
        if any(cells):
            yield Column(cells, column.trust - 0.4, part_of=column)
