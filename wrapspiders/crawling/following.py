"""Choose the links of a page to follow, and say of each where it was found and what hangs on it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from scrapy.http import HtmlResponse

from wrappers.html.tags import is_json
from wrappers.maintenance.obstacles import name_obstacle
from wrappers.urls import address_shape, is_paging_key, paging_of, with_position
from wrapspiders.crawling import pagers
from wrapspiders.crawling.links import LinkFinder, Links, Recent, is_download, page_url
from wrapspiders.crawling.pagers import Pager
from wrapspiders.crawling.pruning import ITEM_PATIENCE, PATIENCE, VIEW_PATIENCE, Pruner
from wrapspiders.crawling.trails import Trail, trail_of
from wrapspiders.watching.visits import NEXT_PAGE, asked_url

if TYPE_CHECKING:
    from lxml.html import HtmlElement
    from scrapy.http import TextResponse

    from wrappers import Page
    from wrapspiders.crawling.plan import Plan
    from wrapspiders.crawling.scope import Scope

_PLACE_DEPTH = 5
_ANCESTORS = 4
_WHOLE_PAGE = re.compile(r"(?i)<(?:html|body|title)\b")
# Items go first, which keeps the queue short, makes the most of `max_pages`, and shows early what is new.
ITEM_PRIORITY, _PAGER_PRIORITY, _TRIAL_PRIORITY, _VIEW_PRIORITY, _WAITING_PRIORITY = 3, 2, 1, -1, -2


class Link(NamedTuple):
    url: str
    place: object
    trail: Trail
    priority: int


@dataclass
class Yield:
    """What a page has given."""

    listed: list[str]  # the records of its lists, as text
    is_item: bool = False
    has_new: bool = False
    is_held: bool = False


class _Source:
    """A page whose links are being followed."""

    def __init__(self, response: TextResponse, page: Page, links: Links, given: Yield, tries: int) -> None:
        self.response, self.page, self.given = response, page, given
        self.url, self.trail = response.url, trail_of(response.request)
        self.links, self.paging = links, paging_of(response.url)
        self.series = self.trail.series or self.url
        own = (
            asked_url(response.request) if response.request else self.url,
            self.trail.group,
            self.trail.views,
            tries,
        )
        self.ancestors = (own, *self.trail.ancestors[: _ANCESTORS - 1])

    @cached_property
    def root(self) -> HtmlElement | None:
        """Parsed only for a page that has new links, which most pages of a crawl have not."""
        return (
            self.response.selector.root
            if isinstance(self.response, HtmlResponse) and self.links.is_html
            else None
        )

    @cached_property
    def elements(self) -> dict[str, HtmlElement]:
        found = [] if self.root is None else list(self.root.iter("link", "a", "area"))
        return {element.get("href"): element for element in reversed(found)}

    @cached_property
    def content(self) -> list[str]:
        """Its records, or else its links."""
        return self.given.listed or [
            url for href in self.links.hrefs if (url := page_url(self.links.base, href))
        ]

    def digest(self, later_page: str) -> int:
        """A number for its content, without the links to its list's own pages and their views."""
        own = {_list_path(self.series), _list_path(later_page)}
        is_paged = paging_of(later_page).is_named
        kept = self.given.listed or [
            url
            for url in self.content
            if _list_path(url) not in own or (is_paged and not _is_page_of_list(url))
        ]
        return crc32("\n".join(kept).encode(errors="replace"))

    def place_of(self, href: str) -> int:
        """A number for the elements around a link."""
        element = self.elements.get(href)
        around = [] if element is None else [element, *element.iterancestors()][:_PLACE_DEPTH]
        names = " ".join(f"{one.tag}.{''.join(one.get('class', '').split()[:1])}" for one in around)
        return crc32(re.sub(r"\d\d+", "", names).encode(errors="replace"))


class Follower:
    def __init__(self, plan: Plan, scope: Scope, pruner: Pruner) -> None:
        self._plan, self._scope, self._pruner = plan, scope, pruner
        self._finder = LinkFinder()
        self._listed = Recent()
        self._last_numbers: dict[str, int] = {}
        self.losses: list[str] = []

    def links(
        self, response: TextResponse, page: Page, links: Links, given: Yield, remember: bool
    ) -> Iterator[Link]:
        """The links to follow. What shows that a list has been cut short is added to `losses`."""
        source = _Source(response, page, links, given, self._pruner.tries(trail_of(response.request)))
        onward = pagers.header_pagers(response) if not given.is_item else []
        new_items, is_waiting = 0, given.is_held and self._plan.leads_to_item(source.url)
        for href, url in self._finder.unseen(source.links, remember=remember and not given.is_held):
            if url == source.url or not self._scope.follows(url):
                continue
            if is_waiting and url.startswith(source.url):  # it may repeat this page, which must come first
                continue
            is_item = self._plan.leads_to_item(url)
            if is_download(url) and not is_item:
                continue
            element = (
                None
                if given.is_item or (is_item and not paging_of(url).is_named)
                else source.elements.get(href)
            )
            if element is not None and (pager := pagers.as_pager(element, url, source.paging)):
                onward.append(pager)
            else:
                new_items += is_item
                yield self._link(source, url, source.place_of(href), is_item)
        if not given.is_item:
            yield from self._next_pages(source, onward, is_fresh=given.has_new or new_items > 0)

    def skips_a_page(self, url: str, trail: Trail) -> bool:
        """Whether a list goes on past this page of it."""
        return (paging_of(url).number or 0) < self._last_numbers.get(trail.series, 0)

    def _link(self, source: _Source, url: str, place: int, is_item: bool) -> Link:
        shape = address_shape(url)
        kind = f"{shape.section}{shape.form}"
        is_view = url.partition("?")[0] == source.url.partition("?")[0]
        is_view &= not self._plan.names_item(shape.keys)
        views = tuple(f"{kind}?{key}" for key in sorted(shape.keys) if is_view and not is_paging_key(key))
        if views:
            patience, priority = VIEW_PATIENCE if self._shows_again(source, url) else PATIENCE, _VIEW_PRIORITY
        elif self._plan.claims(url):
            patience, priority = ITEM_PATIENCE, ITEM_PRIORITY if is_item else _TRIAL_PRIORITY
        elif source.trail.patience == VIEW_PATIENCE and not source.given.has_new:
            views, patience, priority = source.trail.views, VIEW_PATIENCE, _WAITING_PRIORITY
        else:
            patience, priority = PATIENCE, 0
        # At the top of a site, like addresses say nothing: /about is no more like /shop than like /blog.
        family = f"{kind}?{'&'.join(sorted(shape.keys))}"
        group = (
            f"{family} {place}"
            if shape.form.count("/*") + shape.form.count("/0") > 1
            else f"{family}{place} "
        )
        trail = Trail(group, views, patience, source.ancestors)
        if standing := self._pruner.note_queued(trail):
            priority = _WAITING_PRIORITY if standing < 0 else max(priority, _TRIAL_PRIORITY)
        return Link(url, f"{address_shape(source.url).form} {place}", trail, priority)

    def _shows_again(self, source: _Source, url: str) -> bool:
        """Whether a link to the page's own path surely is another view of the items that it shows."""
        if source.given.listed or source.given.is_item:
            return True
        own, linked = (
            set(paging_of(one).series.partition("?")[2].split("&")) - {""} for one in (source.url, url)
        )
        is_home = address_shape(source.url).form == "/"
        return own < linked and not is_home and any(map(self._plan.leads_to_item, source.content))

    def _next_pages(self, source: _Source, onward: list[Pager], is_fresh: bool) -> Iterator[Link]:
        trail, given, root = source.trail, source.given, None
        is_new_visit = "replayed" not in source.response.flags
        if not onward and is_json(source.page.text):
            onward = pagers.json_pagers(source.page.text, source.url)
        elif is_fresh or given.listed or given.is_held or trail.series:
            root = source.root
        if root is not None and not onward:
            onward = list(pagers.scripted_pagers(root, source.links.base, source.url))
        if not (onward or trail.series):
            return
        goes_on = self._lists_more(source) or (given.is_held and self._plan.has_lists)
        if trail.is_awaited and not is_fresh and (is_new_visit or given.listed):
            self._check_awaited(source)
        has_button = root is not None and pagers.has_onward_button(root)
        if (
            has_button
            and is_fresh
            and not onward
            and (trail.is_guess or not trail.had_button)
            and trail.series
        ):
            onward = self._past_button(source)
        for pager in dict.fromkeys(onward):
            if self._scope.follows(pager.url) and (goes_on or not pager.is_guess):
                yield self._next_page(source, pager, is_fresh, goes_on, has_button)

    def _next_page(
        self, source: _Source, pager: Pager, is_fresh: bool, goes_on: bool, has_button: bool
    ) -> Link:
        """A list is followed to its end for as long as it shows items that its earlier pages did not."""
        before, shape = source.trail, address_shape(pager.url)
        if pager.is_numbered and is_fresh:
            number = paging_of(pager.url).number or 0
            self._last_numbers[source.series] = max(number, self._last_numbers.get(source.series, 0))
        first_content = before.first_content if before.series else source.digest(pager.url)
        trail = Trail(
            f"{shape.section}{shape.form} {'pages' if goes_on else 'pages without new items'}",
            before.views,
            before.patience if before.views else 0 if goes_on else PATIENCE,
            source.ancestors,
            source.series,
            first_content,
            is_awaited=is_fresh,
            must_differ=pager.is_numbered or not before.series,
            is_guess=pager.is_guess,
            is_past_button=has_button and not before.had_button and bool(before.series) and pager.is_guess,
            had_button=has_button,
        )
        is_waiting = self._pruner.note_queued(trail) < 0
        priority = _WAITING_PRIORITY if is_waiting else _VIEW_PRIORITY if trail.views else _PAGER_PRIORITY
        place = NEXT_PAGE if source.given.listed and not pager.is_guess else trail.group
        return Link(pager.url, place, trail, priority)

    def _lists_more(self, source: _Source) -> bool:
        """Whether the page lists an item that no earlier page of its list has."""
        unlisted = [entry for entry in source.content if self._listed.add((source.series, entry))]
        return bool(unlisted and source.given.listed) or any(map(self._plan.leads_to_item, unlisted))

    def _check_awaited(self, source: _Source) -> None:
        """A page that brings nothing new may be the end of its list, or stand in for the real one."""
        trail, text = source.trail, source.page.text
        if trail.is_guess and not trail.is_past_button:
            return
        if (
            source.content
            and source.digest(source.url) == trail.first_content
            and (trail.must_differ or trail.is_guess)
        ):
            self.losses.append(f"{source.url} shows the first page of its list again")
        elif source.given.listed or any(map(self._plan.leads_to_item, source.content)):
            return
        elif (obstacle := name_obstacle(source.page)) not in (None, "not found"):
            self.losses.append(f"a list goes on at {source.url}, which is a {obstacle} page")
        elif (
            not obstacle
            and len(source.links.hrefs) < 1
            and _WHOLE_PAGE.search(text)
            and source.root is not None
        ):
            self.losses.append(f"a list goes on at {source.url}, which has neither items nor links")

    def _past_button(self, source: _Source) -> list[Pager]:
        """The pager has turned into a button with no address, so count on from this page's."""
        paging = source.paging
        if paging.number is None:
            self.losses.append(f"a list goes on after {source.url} only by a button")
            return []
        step = len(source.given.listed) if paging.is_position else 1
        return [Pager(with_position(source.url, paging.number + step, "page"), is_guess=True)]


def _list_path(url: str) -> str:
    return paging_of(url).series.partition("?")[0]


def _is_page_of_list(url: str) -> bool:
    """False for /books/17, which under /books?page=2 is an item."""
    paging = paging_of(url)
    return paging.is_named or paging.number is None
