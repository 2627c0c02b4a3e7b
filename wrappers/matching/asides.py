"""Set aside a page's navigation, adverts and teasers for other pages, by their markup and their headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache

from wrappers.html.slots import Element
from wrappers.matching.outline import Stretch
from wrappers.text.words import words_of

_CONTROLS = frozenset(
    {"nav", "select", "button", "textarea", "noscript", "svg", "iframe", "template", "dialog"}
)
_FRAME = frozenset({"header", "footer", "aside"})
_FRAME_WORDS = re.compile(
    r"(?:sub|top|main|site)?(?:nav|navbar|navigation|menu)|footer|contentinfo|sidebar|masthead|banner"
    r"|minicart"
)
_ARTICLE_WORDS = frozenset({"post", "entry", "article", "story", "product"})
_CART_WORDS = frozenset({"basket", "cart"})
_ASIDE_WORDS = re.compile(
    r"ads?|advert\w*|sponsor\w*|promos?|(?:bread)?crumbs?|pager|pagination|paging|related|recommend\w*"
    r"|similar|share|sharing|social|cookies?|newsletter|login|toolbar"
)
_ASIDE_HEADING = re.compile(
    r"\b(?:also|related|similar|recommended|you m(?:ay|ight)|trending|popular|recently viewed|sponsored"
    r"|advertisement|more like)\b",
    re.IGNORECASE,
)
_MOST_DATA = 0.6


def set_aside(page: Stretch) -> None:
    """Names mislead at times: what holds the main heading or most of the data is never navigation."""
    held = defaultdict[Element, float](float)
    for piece in page.pieces:
        held[piece.holder] += piece.weight
    most = _MOST_DATA * sum(held.values())
    sorts, uses = defaultdict[Hashable, float](float), Counter[Hashable]()
    for element in page.elements[::-1]:
        assert element.parent
        held[element.parent] += held[element]
        sorts[element.name, element.words] += held[element]
        uses[element.name, element.words] += 1
    headed = {one for element in page.elements if element.name == "h1" for one in element.lineage()}
    teasers = {*_teasers(page), *_carts(page)}
    for element in page.elements:
        assert element.parent
        sort = element.name, element.words
        is_own = uses[sort] > 2 or (element.name != "aside" and element.within("article", most=4) is not None)
        is_suspect = (_sounds_aside(*sort, is_own) and sorts[sort] <= most) or (
            element in teasers and held[element] <= most
        )
        element.is_aside = element.parent.is_aside or (
            (is_suspect or element.name in _CONTROLS) and element not in headed
        )
    for piece in page.pieces:
        piece.weight *= not piece.holder.is_aside


def _teasers(page: Stretch) -> Iterator[Element]:
    """The boxes that begin with a heading such as "Customers also bought"."""
    for piece in page.pieces:
        heading = piece.holder.block
        is_heading = heading.name in ("h2", "h3", "h4", "h5") and len(piece.text) < 50 and not piece.attribute
        if is_heading and piece.holder.name != "a" and _ASIDE_HEADING.search(piece.text):
            box = next((one for one in heading.lineage(most=4) if one.end > piece.latest), None)
            if box and box.start > piece.earliest:
                yield box


def _carts(page: Stretch) -> Iterator[Element]:
    """Above the main heading stands the visitor's cart; below it, the box that has the price."""
    heading = min((one.start for one in page.elements if one.name == "h1"), default=0)
    return (one for one in page.elements if one.start < heading and _is_cart(one.words))


def _is_cart(words: tuple[str, ...]) -> bool:
    return bool(words) and not _CART_WORDS.isdisjoint(words_of(" ".join(words)))


@lru_cache(maxsize=4096)
def _sounds_aside(name: str, words: tuple[str, ...], is_own: bool) -> bool:
    """A footer that repeats is a record's own, and one in an article is that article's."""
    parts = words_of(" ".join(words))
    is_frame = name in _FRAME or any(map(_FRAME_WORDS.fullmatch, parts))
    is_own |= name in ("header", "footer") and not _ARTICLE_WORDS.isdisjoint(parts)
    return any(map(_ASIDE_WORDS.fullmatch, parts)) or (is_frame and not is_own)
