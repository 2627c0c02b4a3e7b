"""Follow each list to its end, and notice when it is cut short."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from wrappers.markup import is_json
from wrappers.upkeep import name_obstacle
from wrappers.urls import address_shape, paging_of, with_position
from wrapspiders.crawling import pagers
from wrapspiders.crawling.pagers import Pager
from wrapspiders.crawling.pruning import PATIENCE, Pruner
from wrapspiders.crawling.source import PAGER_PRIORITY, VIEW_PRIORITY, WAITING_PRIORITY, Link, Source
from wrapspiders.crawling.trails import Trail
from wrapspiders.recent import Recent
from wrapspiders.watching.visits import NEXT_PAGE

if TYPE_CHECKING:
    from wrapspiders.crawling.plan import Plan

_WHOLE_PAGE = re.compile(r"(?i)<(?:html|body|title)\b")


class Lists:
    """`note_cut` is told of each list that breaks off."""

    def __init__(self, plan: Plan, pruner: Pruner, note_cut: Callable[[str], None]) -> None:
        self._plan, self._pruner, self._note_cut = plan, pruner, note_cut
        self._listed = Recent(2**18)
        self._last_numbers: dict[str, int] = {}

    def goes_on_past(self, url: str, trail: Trail) -> bool:
        number = paging_of(url).number
        return number is not None and number < self._last_numbers.get(trail.series, 0)

    def next_pages(self, source: Source, linked: list[Pager], is_fresh: bool) -> Iterator[Link]:
        """The later pages of a list, given those among its links. A fresh page has brought something new."""
        trail = source.trail
        is_list = bool(is_fresh or source.listed or source.is_held or trail.series)
        onward = [*pagers.header_pagers(source.response), *linked] or _unlinked_pagers(source, is_list)
        if not (onward or trail.series):
            return
        goes_on = self._lists_more(source) or (source.is_held and self._plan.has_lists)
        if trail.is_awaited and not is_fresh and (cause := self._why_cut(source)):
            self._note_cut(cause)
        has_button = is_list and source.root is not None and pagers.has_onward_button(source.root)
        if has_button and is_fresh and not onward:
            onward = self._past_button(source)
        for pager in dict.fromkeys(onward):
            if goes_on or not pager.is_guess:
                yield self._link(source, pager, is_fresh, goes_on, has_button)

    def _link(self, source: Source, pager: Pager, is_fresh: bool, goes_on: bool, has_button: bool) -> Link:
        """A list is never left out for as long as it shows items that its earlier pages did not."""
        before, shape = source.trail, address_shape(pager.url)
        if pager.is_numbered and is_fresh:
            number = paging_of(pager.url).number or 0
            self._last_numbers[source.series] = max(number, self._last_numbers.get(source.series, 0))
        trail = Trail(
            f"{shape.section}{shape.form} {'pages' if goes_on else 'pages without new items'}",
            before.views,
            before.patience if before.views else 0 if goes_on else PATIENCE,
            self._pruner.ancestors_from(source.response),
            source.series,
            before.first_content if before.series else source.digest(pager.url),
            is_awaited=is_fresh,
            must_differ=pager.is_numbered or pager.is_guess or not before.series,
            is_guess=pager.is_guess,
            is_past_button=has_button and not before.had_button and bool(before.series) and pager.is_guess,
            had_button=has_button,
        )
        is_waiting = self._pruner.note_queued(trail) < 0
        priority = WAITING_PRIORITY if is_waiting else VIEW_PRIORITY if trail.views else PAGER_PRIORITY
        return Link(
            pager.url, NEXT_PAGE if self._promises_more(source, pager) else trail.group, trail, priority
        )

    def _promises_more(self, source: Source, pager: Pager) -> bool:
        """Whether it must lead to records. A bare number may be an entry's, as that of a long topic is."""
        if pager.is_guess or not source.listed:
            return False
        is_own = paging_of(pager.url).series == paging_of(source.url).series
        return is_own or not pager.is_numbered or self._plan.claims(pager.url)

    def _lists_more(self, source: Source) -> bool:
        """Whether the page lists an item that no earlier page of its list has."""
        unlisted = [entry for entry in source.content if self._listed.add((source.series, entry))]
        return bool(unlisted and source.listed) or any(map(self._plan.leads_to_item, unlisted))

    def _why_cut(self, source: Source) -> str | None:
        """A page that brings nothing new may be the end of its list, or stand in for the real one."""
        trail, url = source.trail, source.url
        was_judged = "replayed" in source.response.flags and not source.listed
        if was_judged or (trail.is_guess and not trail.is_past_button):
            return None
        if source.content and trail.must_differ and source.digest(url) == trail.first_content:
            return f"{url} shows the first page of its list again"
        if source.listed or any(map(self._plan.leads_to_item, source.content)):
            return None
        if obstacle := name_obstacle(source.page):
            return None if obstacle == "not found" else f"{obstacle} page in a list, at {url}"
        is_bare = source.links.is_html and not source.links.hrefs and _WHOLE_PAGE.search(source.page.text)
        return f"a list goes on at {url}, which has neither items nor links" if is_bare else None

    def _past_button(self, source: Source) -> list[Pager]:
        """If the pager has turned into a button with no address, count on from this page's."""
        trail, paging = source.trail, paging_of(source.url)
        if not trail.series or (trail.had_button and not trail.is_guess):
            return []
        if paging.number is None:
            self._note_cut(f"a list goes on after {source.url} only by a button")
            return []
        step = len(source.listed) if paging.is_position else 1
        return [Pager(with_position(source.url, paging.number + step, "page"), is_guess=True)]


def _unlinked_pagers(source: Source, is_list: bool) -> list[Pager]:
    if is_json(source.page.text):
        return pagers.json_pagers(source.page.text, source.url)
    if is_list and source.root is not None:
        return list(pagers.scripted_pagers(source.root, source.links.base, source.url))
    return []
