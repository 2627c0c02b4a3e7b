"""Find a page's links without a DOM, and drop the known ones before any work is spent on them."""

import re
from collections.abc import Hashable, Iterator
from mmap import mmap
from urllib.parse import urljoin, urlsplit

import frostwork
from scrapy.linkextractors import IGNORED_EXTENSIONS
from w3lib.url import safe_url_string

from wrappers.html.scripts import script_text
from wrappers.pages import Page, without_credentials
from wrapspiders.safety.sites import is_web_url

_LINKS = (
    frostwork.Page()
    .field_all("anchors", "a::attr(href), area::attr(href), link[rel=next]::attr(href)")
    .field_all("frames", "frame::attr(src)")
    .field("base", "base::attr(href)")
)
_IS_JSON = re.compile(r"\s*[\[{]")
_NEXT_IN_JSON = re.compile(r'"(?i:next)\w{0,12}"\s*:\s*"((?:https?:|\\?/|\?)(?:[^"\\]|\\.){0,2000})"')
_NOT_PAGES = tuple(f".{extension}" for extension in IGNORED_EXTENSIONS)


class Recent:
    """A set of fixed size, so that memory stays flat: a new member may push out an old one."""

    def __init__(self, slots: int = 2**21) -> None:
        # The system hands out mapped memory only as it is touched, so a small crawl pays for little.
        self._hashes = memoryview(mmap(-1, 8 * slots)).cast("q")
        self._slots = slots

    def lacks(self, member: Hashable) -> bool:
        key = hash(member)
        return self._hashes[key % self._slots] != key

    def add(self, member: Hashable) -> bool:
        """Say whether the member is new."""
        key = hash(member)
        if self._hashes[slot := key % self._slots] == key:
            return False
        self._hashes[slot] = key
        return True


class LinkFinder:
    def __init__(self) -> None:
        self._seen = Recent()

    def new_links(self, page: Page, *, remember: bool = True) -> Iterator[str]:
        """The absolute http and https links to pages, without those that lately came up elsewhere."""
        base, hrefs = _base_and_hrefs(page)
        scheme, netloc, path, _, _ = urlsplit(base)
        origin = f"{scheme}://{netloc}"
        folder = origin + path.rpartition("/")[0] + "/"
        is_new = self._seen.add if remember else self._seen.lacks
        for href in hrefs:
            # An href means the same wherever the part of the base that it depends on is the same.
            first = href[:1]
            context = origin if first == "/" or is_web_url(href) else folder if first > "@" else base
            if first != "#" and is_new((context, href)) and (url := page_url(base, href)):
                yield url


def page_url(base: str, href: str) -> str | None:
    """Where a link leads, unless it is broken, not on the web, or a download."""
    try:
        address, mark, query = urljoin(base, href.strip()).partition("#")[0].partition("?")
        # The query is left to the request, which knows the page's encoding.
        url = without_credentials(safe_url_string(address)) + mark + query
        parts = urlsplit(url)
        is_page = parts.hostname and parts.port != 0 and not parts.path.lower().endswith(_NOT_PAGES)
    except ValueError:
        return None
    return url if is_page and is_web_url(url) else None


def _base_and_hrefs(page: Page) -> tuple[str, list[str]]:
    url = page.url or ""
    if _IS_JSON.match(page.text):
        return url, [script_text(href) for href in _NEXT_IN_JSON.findall(page.text)]
    found = _LINKS.extract(page.text).to_dict()
    return (found["base"] and page_url(url, found["base"])) or url, found["anchors"] + found["frames"]
