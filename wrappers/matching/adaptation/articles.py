"""Find an article's text: the element that holds the page's paragraphs, and little else."""

from collections import Counter
from collections.abc import Hashable, Sequence

from wrappers.html.slots import Element, Piece, Slot
from wrappers.html.text import visible_text
from wrappers.matching.outline import Stretch
from wrappers.matching.recognition.pieces import PageSlots
from wrappers.text.subjects import Names, concept_of
from wrappers.text.words import words_of

_LEAST = 80  # characters of running text, on the fullest page
_WITHIN_TEXT = frozenset("p li ul ol blockquote pre h2 h3 h4 h5 h6 dl dd dt figure figcaption".split())
_AROUND_TEXT = ("header", "footer", "h1", "nav", "aside")
_DISCUSSION = frozenset({"comment", "comments", "review", "reviews", "respond"})


def main_text(pages: Sequence[PageSlots]) -> Slot:
    """On each page, the element of the sort that holds most of the running text of all the pages."""
    spread = Counter(text for page in pages for text in {piece.text for piece in page.texts})
    held = [_held(page, spread) for page in pages]
    shares = Counter[Hashable]()
    for own in held:
        for element, size in own.most_common(3):
            shares[_sort(element)] += 100 * size // own.total() * (2 if _is_named(element) else 1)
    if not shares or max(max(own.values(), default=0) for own in held) < _LEAST:
        return [[] for _ in pages]
    [(sort, _)] = shares.most_common(1)
    chosen = (
        max((one for one in page.elements if _sort(one) == sort), key=own.__getitem__, default=None)
        for page, own in zip(pages, held, strict=True)
    )
    template = {text for text, count in spread.items() if count > max(2, len(pages) / 2)}
    return [_text(page, one, template) if one else [] for page, one in zip(pages, chosen, strict=True)]


def is_running_text(page: Stretch) -> bool:
    """Whether a page has one element of paragraphs that its markup calls an article, or an article's body."""
    boxes = {
        next((one for one in piece.holder.lineage(most=8) if one.name == "article" or _is_named(one)), None)
        for piece in page.pieces
        if piece.weight and piece.holder.block.name == "p" and len(piece.text) > _LEAST / 2
        if not any(map(is_discussion, piece.holder.lineage(most=8)))
    }
    return 0 < len(boxes - {None}) <= 2


def _held(page: PageSlots, spread: Counter[str]) -> Counter[Element]:
    """How much text each element has in paragraphs of its own. One that is named as a body has all within."""
    held = Counter[Element]()
    headed = {one for piece in page.texts if piece.is_heading for one in piece.holder.lineage(most=4)}
    for piece in page.texts:
        lineage = list(piece.holder.lineage(most=40))
        is_link = any(one.name in ("a", "h1", "title") for one in lineage[:3])
        if piece.holder.is_aside or is_link or spread[piece.text] > 2 or any(map(is_discussion, lineage)):
            continue
        boxes = [one for one in lineage if one.block is one and one.name not in _WITHIN_TEXT and one.parent]
        if box := next(
            (one for one in boxes[:5] if _is_named(one) and one not in headed), boxes[0] if boxes else None
        ):
            held[box] += len(piece.text)
    return held


def _sort(element: Element) -> Hashable:
    return tuple((one.name, one.words[:1]) for one in element.lineage(most=1 if element.words else 3))


def _is_named(element: Element) -> bool:
    """By a name of several words, such as `entry-content`: a bare `content` is mostly the whole page."""
    return any(len(words_of(word)) > 1 and _NAMES.worth(word) == 1 for word in element.words)


def is_discussion(element: Element) -> bool:
    is_box = element.name not in ("body", "article", "main")
    return is_box and any(not _DISCUSSION.isdisjoint(words_of(word)[:1]) for word in element.words)


def _text(page: PageSlots, element: Element, template: set[str]) -> list[Piece]:
    """Without the header, heading, footer and boxes of `template` that the element opens and ends with."""

    def is_around(child: Element) -> bool:
        texts = {piece.text for piece in page.texts if child.start <= piece.start < child.end}
        return child.name in _AROUND_TEXT or (bool(texts) and texts <= template)

    start, end = page.document.content(element.tag)
    edges = [one for one in page.elements if one.parent is element]
    for edge in edges:
        start = edge.end if page.document.is_blank(start, edge.start) and is_around(edge) else start
    for edge in edges[::-1]:
        is_last = start <= edge.start and page.document.is_blank(edge.end, end)
        end = edge.start if is_last and is_around(edge) else end
    text = visible_text(page.page.text[start:end])
    return [Piece(text, start, end, element)] if text else []


_BODY = concept_of(["body"])
assert _BODY
_NAMES = Names(((word, 1.0) for word in _BODY.words), _BODY.never)
