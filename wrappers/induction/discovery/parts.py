"""Find the template within a column's texts: the words that all of them begin with, end with or are parted by."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wrappers.induction.discovery.columns import Column
from wrappers.induction.discovery.outline import Cell, Stretch

_WORD = re.compile(r"[(\[]|[)\]]|(?:(?!&nbsp;|&#160;)[^\s()\[\]])+")
_DELIMITER = re.compile(
    r",\s+|(?:\s|&nbsp;)+(?:[-–—|/·•=]|&[nm]dash;|&middot;|&bull;)(?:\s|&nbsp;)+|(?<=\d)&nbsp;"
)
_NEARLY_ALL = 0.9
_LONGEST = 300  # characters of a value that may have parts
_MOST_PARTS = 4


def refined(column: Column, stretches: Sequence[Stretch]) -> Iterator[Column]:
    """The column without the template's words and then, where each value has the same parts, those."""
    if column.first.attribute or column.variety < 2:
        yield column
        return
    sources = [stretch.document.text for stretch in stretches]
    column = _without_affixes(column, sources)
    yield column
    if not column.is_list:
        for part in _parts(column, sources):
            yield _without_affixes(part, sources)


def _words(source: str, cell: Cell) -> list[re.Match[str]]:
    is_simple = cell.end - cell.start < _LONGEST and source.find("<", cell.start, cell.end) < 0
    return list(_WORD.finditer(source, cell.start, cell.end)) if is_simple else []


def _without_affixes(column: Column, sources: Sequence[str]) -> Column:
    words = {
        cell: _words(source, cell) for source, own in zip(sources, column.cells, strict=True) for cell in own
    }
    distinct = list({cell.text: [word[0] for word in own] for cell, own in words.items()}.values())
    prefix = _shared_start(distinct)
    suffix = _shared_start([own[len(prefix) :][::-1] for own in distinct])[::-1]
    if not _is_template(prefix, len(distinct)):
        prefix = []
    ends_in_number = all(own[-len(suffix) - 1][-1].isdigit() for own in distinct if len(own) > len(suffix))
    has_unit = ends_in_number and len(suffix) == 1 and suffix[0] not in ")]"
    is_unpaired = suffix[:1] in ([")"], ["]"]) and prefix[-1:] not in (["("], ["["])
    if has_unit or is_unpaired or not (suffix[:1] in ([")"], ["]"]) or _is_template(suffix, len(distinct))):
        suffix = []
    if not prefix and not suffix:
        return column

    def stripped(source: str, cell: Cell) -> Cell:
        own = words[cell]
        if [word[0] for word in own[: len(prefix)]] == prefix:
            own = own[len(prefix) :]
        if suffix and [word[0] for word in own[-len(suffix) :]] == suffix:
            own = own[: -len(suffix)]
        return cell.part(source, own[0].start(), own[-1].end()) if own else cell

    cells = [
        [stripped(source, cell) for cell in own] for source, own in zip(sources, column.cells, strict=True)
    ]
    caption = " ".join(word for word in prefix if word.isalpha()) if len(prefix) < 4 else ""
    return replace(column, cells=cells, caption=column.caption or caption * (len(caption) > 2))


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


def _is_template(affix: list[str], variety: int) -> bool:
    """A few values may share a brand or a year by chance. They do not share a sign or a small word so."""
    return bool(affix) and (
        any(not word[0].isalnum() or word.endswith(":") or word.islower() for word in (affix[0], affix[-1]))
        or variety >= 15
    )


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
