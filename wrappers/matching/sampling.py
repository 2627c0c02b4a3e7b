"""Choose the pages to study among those that were given: a few, and all of one kind."""

from collections.abc import Iterable, Sequence

from wrappers.errors import LearningError
from wrappers.html.slots import Element, read_page
from wrappers.induction.document import Document
from wrappers.pages import Page, PageLike, as_page

_STUDIED_CHARACTERS = 3_000_000
_MATCHED_PAGES, _MATCHED_LISTS = 6, 3
_SAME_KIND = 0.45  # of two pages' sorts of element, the share that both must have


def distinct_pages(pages: Iterable[PageLike] | Page) -> list[Page]:
    """The pages without copies, in an order that does not depend on the given one."""
    given = [pages] if isinstance(pages, Page | str) else pages
    distinct = {page.text: page for page in map(as_page, given)}
    if not distinct:
        raise LearningError("there are no pages to make a wrapper for")
    return sorted(distinct.values(), key=lambda page: (page.url or "", page.text))


def sample(pages: Sequence[Page], most: int) -> Sequence[Page]:
    size = sum(len(page.text) for page in pages) // len(pages)
    count = min(len(pages), most, max(4, _STUDIED_CHARACTERS // (size + 1)))
    return [pages[number * len(pages) // count] for number in range(count)]


def of_commonest_kind(pages: Sequence[Sequence[Element]]) -> list[bool]:
    """For the elements of each page, whether it is built like most."""
    sorts = [{(one.parent and one.parent.name, one.name, one.words[:1]) for one in own} for own in pages]
    alike = [[len(own & other) >= _SAME_KIND * len(own | other) for other in sorts] for own in sorts]
    return max(zip(pages, alike, strict=True), key=lambda pair: (sum(pair[1]), len(pair[0])))[1]


def studied_pages(pages: Sequence[Page], are_lists: bool = False) -> tuple[list[Page], list[Page]]:
    """The pages to match fields on, and the rest."""
    few = sample(pages, _MATCHED_PAGES)
    if len(few) > 2:
        elements = [[one for one, _ in read_page(Document(page)) if isinstance(one, Element)] for page in few]
        few = [page for page, belongs in zip(few, of_commonest_kind(elements), strict=True) if belongs]
    few = sample(few, _MATCHED_LISTS) if are_lists else few
    return list(few), [page for page in pages if page not in few]
