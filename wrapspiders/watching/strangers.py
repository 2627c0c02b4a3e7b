"""Pages with records that are not the wrapper's concern, as only the rest of the crawl can show."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from wrappers.markup import are_other_columns, heading_words
from wrappers.upkeep import Menu, is_overview, profile_of
from wrapspiders.recent import Recent

if TYPE_CHECKING:
    from wrappers import Page, Wrapper
    from wrappers.upkeep import Inspection
    from wrapspiders.watching.pages import WatchedPage

_COMPARED = 10  # pages
_NAMING = 0.9  # the variety of a field that tells records apart


class OtherPages:
    """A list may have a post's markup, and an "About" page its very template. Both have unlike addresses.

    Every page links to the latter. That says nothing where the menu lists the items too, as a manual's does.
    """

    def __init__(self, wrapper: Wrapper, is_alike: Callable[[str], bool]) -> None:
        self._wrapper, self._is_alike = wrapper, is_alike
        self._menu, self._items = Menu(), 0

    def meet(self, page: WatchedPage, content: Page) -> None:
        page.is_overview = page.is_stranger and is_overview(self._wrapper, content)
        if page.inspection.is_in_place and not (page.inspection.suspect or page.is_overview):
            self._menu.add(content)
            self._items += not page.is_stranger

    def deliver(self, page: WatchedPage) -> None:
        pass

    def must_wait(self, page: WatchedPage) -> bool:
        return page.is_stranger and (not self._menu.is_known or self._menu.has(page.url))

    def excludes(self, page: WatchedPage) -> bool:
        if not (page.is_stranger and self._menu.has(page.url)) or self._is_alike(page.url):
            return False
        return 2 * sum(map(self._is_alike, self._menu.links)) < self._items


class OtherLists:
    """A list at an unlike address may have other things, under other headings.

    And nothing hangs on one that shows only what the crawl has had, in a form that the wrapper cannot read.
    """

    def __init__(self, wrapper: Wrapper) -> None:
        fields = [field for field in profile_of(wrapper).fields if len(field.path) == 1]
        naming = [field for field in fields if field.values.variety > _NAMING and not field.sort]
        self._name = naming[0].name if naming else None
        self._delivered = Recent(2**20)
        self._headings: list[tuple[str, ...]] = []  # of the first pages that are no strangers
        self._strangers = 0

    def meet(self, page: WatchedPage, content: Page) -> None:
        if page.is_stranger:
            page.headings = heading_words(content.text, page.inspection.span[0])
            self._strangers += 1
        elif len(self._headings) < _COMPARED:
            self._headings.append(heading_words(content.text, page.inspection.span[0]))

    def deliver(self, page: WatchedPage) -> None:
        for name in self._names(page.inspection):
            self._delivered.add(name)

    def must_wait(self, page: WatchedPage) -> bool:
        return bool(page.headings) and not self._headings and self._strangers <= _COMPARED

    def excludes(self, page: WatchedPage) -> bool:
        found = page.inspection
        if self._headings and all(are_other_columns(usual, page.headings) for usual in self._headings):
            return True
        names = self._names(found) if found.suspect and not page.gave_before else []
        return bool(names) and not any(map(self._delivered.lacks, names))

    def _names(self, found: Inspection) -> list[str]:
        return [str(record[self._name]) for record in found.records if self._name and self._name in record]
