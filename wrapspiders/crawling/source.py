"""A page whose links are being followed, and a link that is chosen from it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from scrapy.http import HtmlResponse

from wrappers.urls import Paging, paging_of, query_pairs
from wrapspiders.crawling.links import Links, page_url
from wrapspiders.crawling.trails import Trail, trail_of

if TYPE_CHECKING:
    from lxml.html import HtmlElement
    from scrapy.http import TextResponse

    from wrappers import Page

_PLACE_DEPTH = 5
# Items go first, which keeps the queue short, makes the most of `max_pages`, and shows early what is new.
ITEM_PRIORITY, PAGER_PRIORITY, TRIAL_PRIORITY, VIEW_PRIORITY, WAITING_PRIORITY = 3, 2, 1, -1, -2


class Link(NamedTuple):
    url: str
    place: str
    trail: Trail
    priority: int


@dataclass
class Source:
    response: TextResponse
    page: Page
    listed: list[str] = field(default_factory=list)  # the records of its lists, as text
    is_item: bool = False  # it has given a record of its own
    has_new: bool = False  # the crawl had not had one of its records
    is_held: bool = False

    def __post_init__(self) -> None:
        self.url, self.trail, self.links = (
            self.response.url,
            trail_of(self.response.request),
            Links.of(self.page),
        )
        self.series = self.trail.series or self.url

    @property
    def may_be_list(self) -> bool:
        return bool(self.listed) or not self.is_item

    @cached_property
    def root(self) -> HtmlElement | None:
        """Parsed only for a page that has new links, which most pages of a crawl have not."""
        is_html = isinstance(self.response, HtmlResponse) and self.links.is_html
        return self.response.selector.root if is_html else None

    @cached_property
    def elements(self) -> dict[str, HtmlElement]:
        """The first element that has each link."""
        found = [] if self.root is None else list(self.root.iter("link", "a", "area"))
        return {element.get("href"): element for element in reversed(found)}

    @cached_property
    def content(self) -> list[str]:
        """Its records, or else its links."""
        return self.listed or [url for href in self.links.hrefs if (url := page_url(self.links.base, href))]

    @cached_property
    def carried(self) -> set[str]:
        """The parts of a query that most links to this page's own path have, so they set none apart."""
        path = self.url.partition("?")[0]
        urls = {page_url(self.links.base, href) or "" for href in self.links.hrefs if "?" in href}
        queries = [query for own, _, query in (url.partition("?") for url in urls) if own == path]
        counts = Counter(pair for query in queries for pair in query_pairs(query))
        return {pair for pair, count in counts.items() if count > max(len(queries) / 2, 2)}

    def digest(self, later_page: str) -> int:
        """A number for its content, without the links to its list's own pages and their views."""
        own = paging_of(self.series), paging_of(later_page)
        others = (url for url in self.content if not _is_own_page(paging_of(url), *own))
        return crc32("\n".join(self.listed or others).encode(errors="replace"))

    def place_of(self, href: str) -> int:
        """A number for the elements around a link."""
        element = self.elements.get(href)
        around = [] if element is None else [element, *element.iterancestors()][:_PLACE_DEPTH]
        names = " ".join(f"{one.tag}.{''.join(one.get('class', '').split()[:1])}" for one in around)
        return crc32(re.sub(r"\d\d+", "", names).encode(errors="replace"))


def _is_own_page(link: Paging, first: Paging, later: Paging) -> bool:
    """Beside /books?page=2, neither /books/17 nor /books?id=17 nor /books?p=17 is a page of the list."""
    if link.number is not None and link.key != later.key and later.is_named:
        return False
    paths = [paging.series.partition("?")[0] for paging in (link, first, later)]
    return link.series in (first.series, later.series) or (link.is_named and paths[0] in paths[1:])
