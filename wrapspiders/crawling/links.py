"""Find a page's links without a DOM, and drop the known ones before any work is spent on them."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple, Self
from urllib.parse import urljoin, urlsplit

import frostwork
from scrapy.linkextractors import IGNORED_EXTENSIONS
from w3lib.url import safe_url_string

from wrappers.markup import base_url, is_json
from wrappers.pages import Page, without_credentials
from wrappers.urls import origin_of, without_tracking
from wrapspiders.crawling.cursors import next_in_json
from wrapspiders.recent import Recent
from wrapspiders.safety.sites import is_web_url

_LINKS = (
    frostwork.Page()
    .field_all("anchors", "a::attr(href), area::attr(href), link[rel=next]::attr(href)")
    .field_all("frames", "frame::attr(src)")
    .field("canonical", "link[rel=canonical]::attr(href)")
)
# Most addresses need no joining, escaping or cleaning, which takes thirty times longer.
_PLAIN_URL = re.compile(
    r"https?://(?>[a-z0-9-]{1,63}\.)*+[a-z0-9-]{1,63}(?::[1-9]\d{2,3}|:[1-5]\d{4})?(?=/)(?>/[\w~-][\w.~-]*+)*+/?",
    re.ASCII,
)
# Pages are called after programs and domains too, as in /book/vue.js and /scale.ai.
_ALSO_NAMES = {"ai", "au", "bat", "bin", "css", "js", "ps", "py", "ra", "rb", "rm", "sh"}
_DOWNLOADS = tuple(f".{extension}" for extension in {*IGNORED_EXTENSIONS} - _ALSO_NAMES)
_MOST_ROOTED, _LONGEST_ROOTED = 10_000, 300  # links, and characters


class Links(NamedTuple):
    """A page's links as they are written."""

    base: str
    hrefs: list[str]
    canonical: str | None = None
    is_html: bool = False

    @classmethod
    def of(cls, page: Page) -> Self:
        if page.plain or is_json(page.text) or "<" not in page.text:
            return cls(page.url or "", [])
        found = _LINKS.extract(page.text).to_dict()
        base = page_url(page.url or "", base_url(page)) or page.url or ""
        canonical = found["canonical"] and page_url(base, found["canonical"])
        return cls(base, found["anchors"] + found["frames"], canonical, is_html=True)


class LinkFinder:
    def __init__(self) -> None:
        self._seen = Recent()
        # For each origin, the latest of those links that begin at its root. Most of a page's are among them.
        self._rooted: dict[str, set[str]] = {}
        self._room = _MOST_ROOTED

    def new_links(self, page: Page, *, remember: bool = True) -> Iterator[str]:
        """The absolute http and https links to pages, without those that lately came up elsewhere."""
        links = Links.of(page)
        if is_json(page.text) and (onward := next_in_json(page.text, links.base)):
            links.hrefs.append(onward.href)
        return (url for _, url in self.unseen(links, remember=remember) if not is_download(url))

    def unseen(self, links: Links, *, remember: bool = True) -> Iterator[tuple[str, str]]:
        """Each such link as it is written, and where it leads. Links to downloads are among them."""
        base = links.base
        scheme, netloc, path, _, _ = urlsplit(base)
        origin = f"{scheme}://{netloc}"
        folder = origin + path.rpartition("/")[0] + "/"
        is_new = self._seen.add if remember else self._seen.lacks
        if self._room <= 0:
            self._rooted, self._room = {}, _MOST_ROOTED
        rooted = self._rooted.get(origin, set())
        for href in filterfalse(rooted.__contains__, links.hrefs):
            # An href means the same wherever the part of the base that it depends on is the same.
            first = href[:1]
            context = origin if first == "/" or is_web_url(href) else folder if first > "@" else base
            if remember and first == "/" and len(href) < _LONGEST_ROOTED:
                self._rooted.setdefault(origin, rooted).add(href)
                self._room -= 1
            if first != "#" and is_new((context, href)) and (url := page_url(base, href)):
                yield href, url


def is_download(url: str) -> bool:
    return urlsplit(url).path.lower().endswith(_DOWNLOADS)


def page_url(base: str, href: str) -> str | None:
    """Where a link leads, unless it is broken or not on the web."""
    if _PLAIN_URL.fullmatch(url := origin_of(base) + href if href.startswith("/") else href):
        return url
    try:
        address, mark, query = urljoin(base, href.strip()).partition("#")[0].partition("?")
        # The query is left to the request, which knows the page's encoding.
        url = without_tracking(without_credentials(safe_url_string(address)) + mark + query)
        parts = urlsplit(url)
        is_page = parts.hostname and parts.port != 0
    except ValueError:
        return None
    return url if is_page and is_web_url(url) else None
