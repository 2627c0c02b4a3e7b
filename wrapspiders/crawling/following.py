"""Choose the links of a page to follow, and say of each where it stood and how patient to be with it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wrappers.urls import address_shape, is_paging_key, paging_of, query_pairs, without_way_back
from wrapspiders.crawling.links import LinkFinder, is_download
from wrapspiders.crawling.pagers import Pager, as_pager
from wrapspiders.crawling.pruning import ITEM_PATIENCE, PATIENCE, VIEW_PATIENCE, Pruner
from wrapspiders.crawling.source import (
    ITEM_PRIORITY,
    TRIAL_PRIORITY,
    VIEW_PRIORITY,
    WAITING_PRIORITY,
    Link,
    Source,
)
from wrapspiders.crawling.trails import Trail
from wrapspiders.recent import Recent

if TYPE_CHECKING:
    from wrapspiders.crawling.lists import Lists
    from wrapspiders.crawling.plan import Plan
    from wrapspiders.crawling.scope import Scope


class Follower:
    def __init__(self, plan: Plan, scope: Scope, pruner: Pruner, lists: Lists) -> None:
        self._plan, self._scope, self._pruner, self._lists = plan, scope, pruner, lists
        self._finder, self._with_way_back = LinkFinder(), Recent(2**18)

    def links(self, source: Source, remember: bool) -> Iterator[Link]:
        """The links to follow. Unless it may `remember` them, they count as new on the next page too."""
        onward: list[Pager] = []
        is_fresh = source.has_new
        for href, url, is_item in self._new_links(source, remember):
            may_be_pager = source.may_be_list and (not is_item or paging_of(url).is_named)
            element = source.elements.get(href) if may_be_pager else None
            if element is not None and (pager := as_pager(element, url, paging_of(source.url))):
                onward.append(pager)
            else:
                is_fresh |= is_item
                yield self._link(source, url, source.place_of(href), is_item)
        if source.may_be_list:
            later = self._lists.next_pages(source, onward, is_fresh)
            yield from (link for link in later if self._scope.follows(link.url))

    def _new_links(self, source: Source, remember: bool) -> Iterator[tuple[str, str, bool]]:
        """Each as it is written, where it leads, and whether that is like an item's address."""
        # A page under a held item's address may repeat it, and must not come before it.
        is_waiting = source.is_held and self._plan.leads_to_item(source.url)
        for href, url in self._finder.unseen(source.links, remember=remember and not source.is_held):
            if (
                url != source.url
                and self._scope.follows(url)
                and not (is_waiting and url.startswith(source.url))
            ):
                is_item = self._plan.leads_to_item(url)
                if (is_item or not is_download(url)) and not self._was_linked(url, source, remember):
                    yield href, url, is_item

    def _was_linked(self, url: str, source: Source, remember: bool) -> bool:
        """Whether another page has had this link, but for the way back to that page."""
        if "?" not in url or (plain := without_way_back(url, source.url)) == url:
            return False
        return not (self._with_way_back.add if remember else self._with_way_back.lacks)(plain)

    def _link(self, source: Source, url: str, place: int, is_item: bool) -> Link:
        shape = address_shape(url)
        kind = shape.section + shape.form
        is_view = url.partition("?")[0] == source.url.partition("?")[0] and not self._plan.names_item(
            shape.keys
        )
        views = tuple(f"{kind}?{key}" for key in _view_keys(source, url)) if is_view else ()
        if views:
            patience, priority = VIEW_PATIENCE if self._shows_again(source, url) else PATIENCE, VIEW_PRIORITY
        elif self._plan.claims(url):
            patience, priority = ITEM_PATIENCE, ITEM_PRIORITY if is_item else TRIAL_PRIORITY
        elif source.trail.patience == VIEW_PATIENCE and not source.has_new:
            views, patience, priority = source.trail.views, VIEW_PATIENCE, WAITING_PRIORITY
        else:
            patience, priority = PATIENCE, 0
        # At the top of a site, like addresses say nothing, so each place is a family of its own.
        family = f"{kind}?{'&'.join(sorted(shape.keys))}{place if shape.section.endswith('/') else ''}"
        trail = Trail(f"{family} {place}", views, patience, self._pruner.ancestors_from(source.response))
        if standing := self._pruner.note_queued(trail):
            priority = WAITING_PRIORITY if standing < 0 else max(priority, TRIAL_PRIORITY)
        return Link(url, f"{address_shape(source.url).form} {place}", trail, priority)

    def _shows_again(self, source: Source, url: str) -> bool:
        """Whether a link to the page's own path surely is another view of the items that it shows."""
        if source.listed or source.is_item:
            return True
        own, linked = (
            set(paging_of(one).series.partition("?")[2].split("&")) - {""} for one in (source.url, url)
        )
        is_home = address_shape(source.url).form == "/"
        return own < linked and not is_home and any(map(self._plan.leads_to_item, source.content))


def _view_keys(source: Source, url: str) -> list[str]:
    """The parameters that make a link a view: `sort` in `?state=open&sort=new`, if most links say `open`."""
    pairs = {pair: pair.partition("=")[0] for pair in query_pairs(url.partition("?")[2])}
    keys = {pair: key for pair, key in pairs.items() if not is_paging_key(key)}
    return sorted({key for pair, key in keys.items() if pair not in source.carried} or set(keys.values()))
