"""Tell a site's template from its data, and its navigation and adverts from both.

As in ExAlg, what the pages share is the template. The pieces are first recut to what a person would call one
value: a caption is parted from what follows it, and a sentence with a word in bold is joined again.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from wrappers.html.captions import COLONS
from wrappers.html.slots import Element, Piece
from wrappers.html.syntax import INLINE_TAGS
from wrappers.matching.asides import set_aside
from wrappers.matching.outline import Stretch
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
    """Recut the pieces of some pages of one kind, and give each its kind and weight."""
    _place_elements(pages)
    _weigh(pages)
    emphases, captions = _emphases(pages), _inline_captions(pages)
    for page in pages:
        source = page.document.text
        joined = _joined(source, page.pieces, emphases)
        parts = (part for piece in joined for part in _parted(source, piece, captions))
        page.pieces = sorted(_trimmed(source, parts), key=lambda piece: piece.start)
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
            element.box = element.parent.box if _is_passed_over(element.parent) else element.parent
            element.place = outer if _is_passed_over(element) else hash((outer, element.name, element.word))


def _is_passed_over(element: Element) -> bool:
    """Whether it says nothing of where its content is: pages open and close such elements carelessly."""
    if element.name in INLINE_TAGS or element.name in ("p", "center", "form", "tbody"):
        return True
    if element.is_closed or element.parent is None or element.name in ("td", "th", "tr", "body"):
        return False
    return element.name not in ("li", "dt", "dd") or element.parent.block.name not in ("ul", "ol", "dl")


def _weigh(pages: Sequence[Stretch]) -> None:
    kinds: dict[Element, int] = {}
    for page in pages:
        for piece in page.pieces:
            if piece.holder not in kinds:
                block = piece.holder.block
                inline = list(piece.holder.lineage(block.start + 1, 4))
                if len(inline) > 1 and inline[1].name == "a" and not inline[0].word:
                    del inline[0]  # a link in bold is a link still
                names = ((one.name, one.word) for one in inline if one.word or one.name not in _LOOKS_ONLY)
                kinds[piece.holder] = hash((block.place, block.word, *names))
            piece.kind = hash((kinds[piece.holder], piece.attribute))
    spread = Counter(key for page in pages for key in {(piece.kind, piece.text) for piece in page.pieces})
    most = max(2, _SHARED * len(pages))
    for page in pages:
        repeats = Counter((piece.kind, piece.text) for piece in page.pieces)
        for piece in page.pieces:
            key = piece.kind, piece.text
            piece.is_constant = spread[key] == len(pages) > 1
            size = 1.0 if piece.attribute else min(len(piece.text), 150) ** 0.5
            piece.weight = 0.0 if spread[key] >= most else size / (spread[key] * repeats[key]) ** 0.5


def _lines(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    texts = (piece for piece in pieces if not piece.attribute)
    return (list(line) for _, line in groupby(texts, key=lambda piece: piece.line))


def _emphases(pages: Sequence[Stretch]) -> set[Piece]:
    """The pieces that stand within a sentence, and those of a kind that mostly does, as a search's word."""
    inside = {piece for page in pages for line in _lines(page.pieces) for piece in _within_sentence(line)}
    data = [piece for page in pages for piece in page.pieces if piece.weight]
    uses, within = Counter(piece.kind for piece in data), Counter(piece.kind for piece in inside)
    return inside | {piece for piece in data if within[piece.kind] >= 0.25 * uses[piece.kind]}


def _within_sentence(line: Sequence[Piece]) -> Iterator[Piece]:
    if len(line) < 2:
        return
    ends_sentence = line[-1].text.endswith((".", "!", "?")) and not any(c.text.endswith(":") for c in line)
    for before, piece, after in zip([None, *line], line, [*line[1:], None], strict=False):
        holder, outer = piece.holder, piece.holder.parent
        sides = [side for side in (before, after) if side and side.holder is outer]
        if not sides or not outer or (before and before.text.endswith(":")) or holder.itemprop:
            continue
        if _is_emphasis(holder, outer, sides, is_in_sentence=ends_sentence and before is not None):
            yield piece


def _is_emphasis(holder: Element, outer: Element, sides: list[Piece], is_in_sentence: bool) -> bool:
    """Whether an element is only a stress within a title, between words, or in a paragraph's sentence."""
    words = [sum(map(str.isalpha, side.text.split())) for side in sides]
    if len(sides) == 2 and min(words) and sum(words) > 3 and any(side.weight > 1 for side in sides):
        return True
    in_title = outer.name in _HEADINGS and holder.name not in ("a", "small", "font")
    is_code = holder.name == "code" and sum(words) > 1
    return not holder.words and (
        in_title or is_code or (is_in_sentence and outer.name == "p" and sum(words) > 1)
    )


def _joined(source: str, pieces: Sequence[Piece], emphases: set[Piece]) -> Iterator[Piece]:
    yield from (piece for piece in pieces if piece.attribute)
    for line in _lines(pieces):
        first = line[0]
        for before, piece in pairwise(line):
            if not _run_on(before, piece, emphases):
                yield first if first is before else first.through(source, before)
                first = piece
        yield first if first is line[-1] else first.through(source, line[-1])


def _run_on(before: Piece, piece: Piece, emphases: set[Piece]) -> bool:
    for sign, number in ((before, piece), (piece, before)):
        if _CURRENCY.fullmatch(sign.text):
            return number.text[0].isdigit()
    if before.text[-1].isdigit() and _CENTS.fullmatch(piece.text):
        return True
    if before.text.endswith(":") and not before.weight:
        return False
    return any(
        inner in emphases and (outer in emphases or outer.holder in inner.holder.lineage(most=4))
        for inner, outer in ((before, piece), (piece, before))
    )


def _inline_captions(pages: Sequence[Stretch]) -> set[tuple[int, str]]:
    """The captions, with their kind of piece, that share a text with their value: `Size: 2 kB`."""
    uses = Counter(piece.kind for page in pages for piece in page.pieces)
    found: dict[tuple[int, str], list[Stretch]] = defaultdict(list)
    for page in pages:
        for piece in page.pieces:
            for caption in _captions_in(page.document.text, piece):
                found[piece.kind, caption[1]].append(page)
    return {
        key
        for key, holders in found.items()
        if len(holders) >= max(3, 0.15 * uses[key[0]])
        or len(set(holders)) == len(holders) >= max(2, 0.5 * len(pages))
    }


def _captions_in(source: str, piece: Piece) -> Iterator[re.Match[str]]:
    """A colon in a link or a heading is part of a title."""
    may_have = not piece.attribute and len(piece.text) < 300 and (":" in piece.text or "：" in piece.text)
    if may_have and not piece.holder.within("a", "h1", "title", most=2):
        yield from _CAPTION.finditer(source[piece.start : piece.end])


def _parted(source: str, piece: Piece, captions: set[tuple[int, str]]) -> Iterator[Piece]:
    known = (found for found in _captions_in(source, piece) if (piece.kind, found[1]) in captions)
    if cuts := [piece.start + edge for found in known for edge in found.span()]:
        edges = pairwise([piece.start, *cuts, piece.end])
        yield from (piece.part(source, start, end) for start, end in edges if start < end)
    else:
        yield piece


def _trimmed(source: str, pieces: Iterator[Piece]) -> Iterator[Piece]:
    """The pieces without the separators at their edges. A colon marks the caption that it follows."""
    before: Piece | None = None
    for piece in pieces:
        if not piece.attribute:
            if before and piece.text.startswith(COLONS):
                before.has_colon = True
            if not any(map(str.isalnum, piece.text)):
                continue
            if not (piece.text[0].isalnum() and piece.text[-1].isalnum()):
                has_colon, latest = piece.text.endswith(COLONS), piece.latest
                leading = _LEADING.match(source, piece.start, piece.end)
                start = leading.end() if leading else piece.start
                trailing = _TRAILING.search(source, max(start, piece.end - 40), piece.end)
                piece = piece.part(source, start, trailing.start() if trailing else piece.end)
                piece.has_colon, piece.loosest = has_colon, latest if trailing else 0
            before = piece
        if piece.text:
            yield piece
