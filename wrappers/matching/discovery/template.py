"""Tell a site's template from its data, and its navigation and adverts from both.

As in ExAlg, what the pages share is the template. The cells are first recut to what a person would call one
value: a caption is parted from what follows it, and a sentence with a word in bold is joined again.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from wrappers.matching.discovery.asides import set_aside
from wrappers.matching.discovery.outline import Cell, Element, Stretch
from wrappers.text.formats import CURRENCY_SIGN

_SHARED = 0.7  # of the pages, for a text to be the template's
_CAPTION = re.compile(
    r"(?:^|(?<=[,;|(] )|(?<= )(?=[A-Z]\w+:))([^\W\d_][\w /#.'’-]{1,30}?) ?(?::(?:\s|&nbsp;)|：)"
)
_SEPARATOR = r"(?>[:：|,;·•»>]|[-–—/](?!\S)|&(?:gt|raquo|middot|bull|[nm]dash|nbsp|#160);|\s)"
_LEADING = re.compile(f"{_SEPARATOR}*+")
_TRAILING = re.compile(r"(?:[:：|,·•»]|\s[-–—/>]|&(?:raquo|middot|bull|nbsp|#160);|\s){1,12}\Z")
_LOOKS_ONLY = frozenset({"font", "nobr"})
_CENTS = re.compile(r"[.,]\d\d")
_CURRENCY = re.compile(CURRENCY_SIGN)
_HEADINGS = frozenset({"a", "h1", "h2", "h3", "h4", "h5", "h6"})


def separate(pages: Sequence[Stretch]) -> None:
    """Recut the cells of some pages of one kind, and give each its kind and weight."""
    _place_elements(pages)
    _weigh(pages)
    emphases, captions = _emphases(pages), _inline_captions(pages)
    for page in pages:
        source = page.document.text
        joined = _joined(source, page.cells, emphases)
        parts = (part for cell in joined for part in _parted(source, cell, captions))
        page.cells = sorted(_trimmed(source, parts), key=lambda cell: cell.start)
    _weigh(pages)
    for page in pages:
        set_aside(page)


def _place_elements(pages: Sequence[Stretch]) -> None:
    spread = Counter(word for page in pages for word in {w for one in page.elements for w in one.words})
    uses = Counter(word for page in pages for element in page.elements for word in element.words)
    for page in pages:
        for element in page.elements:
            if shared := [word for word in element.words if spread[word] >= 0.6 * len(pages)]:
                element.word = max(shared, key=uses.__getitem__)
            assert element.parent
            outer = element.parent.place
            element.box = element.parent.box if element.parent.is_passed_over else element.parent
            element.place = outer if element.is_passed_over else hash((outer, element.name, element.word))


def _weigh(pages: Sequence[Stretch]) -> None:
    kinds: dict[Element, int] = {}
    for page in pages:
        for cell in page.cells:
            if cell.holder not in kinds:
                block = cell.holder.block
                inline = list(cell.holder.lineage(block.start + 1, 4))
                if len(inline) > 1 and inline[1].name == "a" and not inline[0].word:
                    del inline[0]  # a link in bold is a link still
                names = ((one.name, one.word) for one in inline if one.word or one.name not in _LOOKS_ONLY)
                kinds[cell.holder] = hash((block.place, block.word, *names))
            cell.kind = hash((kinds[cell.holder], cell.attribute))
    spread = Counter(key for page in pages for key in {(cell.kind, cell.text) for cell in page.cells})
    most = max(2, _SHARED * len(pages))
    for page in pages:
        repeats = Counter((cell.kind, cell.text) for cell in page.cells)
        for cell in page.cells:
            key = cell.kind, cell.text
            cell.is_constant = spread[key] == len(pages) > 1
            size = 1.0 if cell.attribute else min(len(cell.text), 150) ** 0.5
            cell.weight = 0.0 if spread[key] >= most else size / (spread[key] * repeats[key]) ** 0.5


def _lines(cells: Sequence[Cell]) -> Iterator[list[Cell]]:
    texts = (cell for cell in cells if not cell.attribute)
    return (list(line) for _, line in groupby(texts, key=lambda cell: cell.line))


def _emphases(pages: Sequence[Stretch]) -> set[Cell]:
    """The cells that stand within a sentence, and those of a kind that mostly does, as a search's word."""
    inside = {cell for page in pages for line in _lines(page.cells) for cell in _within_sentence(line)}
    data = [cell for page in pages for cell in page.cells if cell.weight]
    uses, within = Counter(cell.kind for cell in data), Counter(cell.kind for cell in inside)
    return inside | {cell for cell in data if within[cell.kind] >= 0.25 * uses[cell.kind]}


def _within_sentence(line: Sequence[Cell]) -> Iterator[Cell]:
    if len(line) < 2:
        return
    ends_sentence = line[-1].text.endswith((".", "!", "?")) and not any(c.text.endswith(":") for c in line)
    for before, cell, after in zip([None, *line], line, [*line[1:], None], strict=False):
        holder, outer = cell.holder, cell.holder.parent
        sides = [side for side in (before, after) if side and side.holder is outer]
        if not sides or not outer or (before and before.text.endswith(":")) or holder.itemprop:
            continue
        words = [sum(map(str.isalpha, side.text.split())) for side in sides]
        is_plain = not holder.words
        in_title = is_plain and outer.name in _HEADINGS and holder.name not in ("a", "small", "font")
        among_words = len(sides) == 2 and min(words) and sum(words) > 3 and any(s.weight > 1 for s in sides)
        in_paragraph = is_plain and ends_sentence and before and outer.name == "p" and sum(words) > 1
        if in_title or among_words or in_paragraph:
            yield cell


def _joined(source: str, cells: Sequence[Cell], emphases: set[Cell]) -> Iterator[Cell]:
    yield from (cell for cell in cells if cell.attribute)
    for line in _lines(cells):
        first = line[0]
        for before, cell in pairwise(line):
            if not _run_on(before, cell, emphases):
                yield first if first is before else first.through(source, before)
                first = cell
        yield first if first is line[-1] else first.through(source, line[-1])


def _run_on(before: Cell, cell: Cell, emphases: set[Cell]) -> bool:
    for sign, number in ((before, cell), (cell, before)):
        if _CURRENCY.fullmatch(sign.text):
            return number.text[0].isdigit()
    if before.text[-1].isdigit() and _CENTS.fullmatch(cell.text):
        return True
    if before.text.endswith(":") and not before.weight:
        return False
    return any(
        inner in emphases and (outer in emphases or outer.holder in inner.holder.lineage(most=4))
        for inner, outer in ((before, cell), (cell, before))
    )


def _inline_captions(pages: Sequence[Stretch]) -> set[tuple[int, str]]:
    """The captions, with their kind of cell, that share a text with their value: `Size: 2 kB`."""
    uses = Counter(cell.kind for page in pages for cell in page.cells)
    found: dict[tuple[int, str], list[Stretch]] = defaultdict(list)
    for page in pages:
        for cell in page.cells:
            for caption in _captions_in(page.document.text, cell):
                found[cell.kind, caption[1]].append(page)
    return {
        key
        for key, holders in found.items()
        if len(holders) >= max(3, 0.15 * uses[key[0]])
        or len(set(holders)) == len(holders) >= max(2, 0.5 * len(pages))
    }


def _captions_in(source: str, cell: Cell) -> Iterator[re.Match[str]]:
    """A colon in a link or a heading is part of a title."""
    may_have = not cell.attribute and len(cell.text) < 300 and (":" in cell.text or "：" in cell.text)
    if may_have and not any(one.name in ("a", "h1", "title") for one in cell.holder.lineage(most=2)):
        yield from _CAPTION.finditer(source[cell.start : cell.end])


def _parted(source: str, cell: Cell, captions: set[tuple[int, str]]) -> Iterator[Cell]:
    known = (found for found in _captions_in(source, cell) if (cell.kind, found[1]) in captions)
    if cuts := [cell.start + edge for found in known for edge in found.span()]:
        edges = pairwise([cell.start, *cuts, cell.end])
        yield from (cell.part(source, start, end) for start, end in edges if start < end)
    else:
        yield cell


def _trimmed(source: str, cells: Iterator[Cell]) -> Iterator[Cell]:
    """The cells without the separators at their edges. A colon marks the caption that it follows."""
    before: Cell | None = None
    for cell in cells:
        if not cell.attribute:
            if before and cell.text.startswith((":", "：")):
                before.has_colon = True
            if not any(map(str.isalnum, cell.text)):
                continue
            if not (cell.text[0].isalnum() and cell.text[-1].isalnum()):
                has_colon = cell.text.endswith((":", "："))
                leading = _LEADING.match(source, cell.start, cell.end)
                start = leading.end() if leading else cell.start
                trailing = _TRAILING.search(source, max(start, cell.end - 40), cell.end)
                cell = cell.part(source, start, trailing.start() if trailing else cell.end)
                cell.has_colon = has_colon
            before = cell
        if cell.text:
            yield cell
