"""Find more pages of the same kind as a few given ones: by their links, or beside them in a folder."""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice, pairwise
from pathlib import Path
from urllib.parse import urljoin
from zlib import crc32

from wrappers.errors import WrapperError
from wrappers.pages import Page
from wrappers.urls import AddressShape, address_shape, origin_of, paging_of, site_of, without_index
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.files import read_page
from wrapspiders.commands.support.terminal import progress
from wrapspiders.crawling.links import LinkFinder

GATHERED_PAGES = 20

_TRIES_PER_PAGE = 3
_MISSES_IN_A_ROW = 15
_BATCH = 4
# A site's other pages share its header and footer, so one at an unlike address must share more.
_LIKENESS_OF_A_SIBLING, _LIKENESS_OF_A_STRANGER = 0.45, 0.75
# A start tag with its first class, less any number, or a key of a JSON object.
_PART = re.compile(r"""<([a-zA-Z][\w:-]*+)(?:[^<>]{0,200}?\bclass=["']?([a-zA-Z_-]*))?|"([a-zA-Z_]\w*+)":""")


def add_gather_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--gather",
        type=int,
        default=GATHERED_PAGES,
        metavar="N",
        help="how many more pages of this kind to look for (default: %(default)s)",
    )


def gather(fetcher: Fetcher, like: Mapping[str, Page], count: int = GATHERED_PAGES) -> dict[str, Page]:
    """Up to `count` other pages that are built like these. Both are keyed by URL or path."""
    kind = Kind(list(like.values()))
    found: dict[str, Page] = {}
    with progress("Looking for more pages of the same kind") as report:
        for search in (_in_folders(like, kind, count), _on_the_site(fetcher, like, kind, count)):
            for name, page in islice(search, count - len(found)):
                found[name] = page
                report(f"Looking for more pages of the same kind: {len(found)} of {count}")
    return found


class Kind:
    def __init__(self, pages: list[Page]) -> None:
        self._skeletons = [_skeleton(page) for page in pages[:GATHERED_PAGES]]
        self._texts = {hash(page.text) for page in pages}

    def admits(self, page: Page, is_sibling: bool) -> bool:
        """Whether a page resembles the given ones, and is no copy of an earlier one."""
        if hash(page.text) in self._texts:
            return False
        self._texts.add(hash(page.text))
        return self.resembles(page, is_sibling)

    def resembles(self, page: Page, is_sibling: bool) -> bool:
        """Whether a page is built like one of the given ones. A sibling has an address like theirs."""
        skeleton, likeness = (
            _skeleton(page),
            _LIKENESS_OF_A_SIBLING if is_sibling else _LIKENESS_OF_A_STRANGER,
        )
        return any(len(skeleton & known) >= likeness * len(skeleton | known) for known in self._skeletons)


def _skeleton(page: Page) -> set[object]:
    return set() if page.plain else set(pairwise(_PART.findall(page.text)))


def _scattered(name: str) -> int:
    """An order that is the same on each run, but does not take all pages from one corner of a site."""
    return crc32(name.removeprefix(origin_of(name)).encode(errors="replace"))


def _in_folders(like: Mapping[str, Page], kind: Kind, count: int) -> Iterator[tuple[str, Page]]:
    given = {Path(name) for name, page in like.items() if page.url is None and Path(name).is_file()}
    places = {(path.parent, path.suffix) for path in given}
    others = {file for folder, suffix in places for file in folder.glob(f"*{suffix}")} - given
    for file in sorted(others, key=lambda file: (_scattered(file.name), file))[: count * _TRIES_PER_PAGE]:
        with suppress(WrapperError):
            if file.is_file() and kind.admits(page := read_page(file), is_sibling=True):
                yield str(file), page


def _on_the_site(
    fetcher: Fetcher, like: Mapping[str, Page], kind: Kind, count: int
) -> Iterator[tuple[str, Page]]:
    frontier = Frontier([page for page in like.values() if page.url])
    tries = misses = 0
    while tries < count * _TRIES_PER_PAGE and misses < _MISSES_IN_A_ROW and (urls := frontier.take()):
        for url, page in fetcher.attempts(urls, own=False):
            tries, misses = tries + 1, misses + 1
            is_sibling = address_shape(url) in frontier.given
            if isinstance(page, Page) and frontier.add_links(page) and kind.admits(page, is_sibling):
                misses = 0
                frontier.reward(url)
                yield page.url or url, page


class Frontier:
    """Links grouped by the shape of their URL. The shape that has paid best so far goes first."""

    def __init__(self, pages: list[Page]) -> None:
        urls = [page.url or "" for page in pages]
        self._sites = set(map(site_of, urls))
        self._finder = LinkFinder()
        self._known = set(urls)
        self._waiting: defaultdict[AddressShape, list[str]] = defaultdict(list)
        self.given = set(map(address_shape, urls))
        self._hits = Counter(self.given)
        self._tries: Counter[AddressShape] = Counter()
        for page in pages:
            self.add_links(page)
        self._first = self._later_pages({paging_of(url).series for url in urls})
        self._above = list(dict.fromkeys(urljoin(url.partition("?")[0].rstrip("/"), ".") for url in urls))[:2]
        for url in urls:  # a page with no links at all may still have an index above it
            self._add(urljoin(url, "."))
            self._add(urljoin(url, "/"))

    def add_links(self, page: Page) -> bool:
        """False if a redirect has led to another site."""
        if site_of(page.url or "") not in self._sites:
            return False
        for url in self._finder.new_links(page):
            self._add(url)
        return True

    def reward(self, url: str) -> None:
        self._hits[address_shape(url)] += 1

    def take(self) -> list[str]:
        if self._first:
            first, self._first = self._first, []
            return first
        # Where no page links to its like, the one above it is the likeliest to, among many in the menu.
        if self._above and not any(self._waiting[shape] for shape in self.given):
            return [self._take_index(self._above.pop())]
        shapes = [shape for shape, urls in self._waiting.items() if urls]
        if not shapes:
            return []
        shape = max(shapes, key=lambda shape: (self._hits[shape] + 0.5) / (self._tries[shape] + 1))
        waiting = sorted(self._waiting[shape], key=_scattered)
        size = _BATCH if self._hits[shape] else 1
        taken, self._waiting[shape] = waiting[:size], waiting[size:]
        self._tries[shape] += len(taken)
        return taken

    def take_one(self, wanted: AddressShape | None) -> str | None:
        """A link of the wanted shape, or else of one that has many links and has had few tries."""
        waiting = {shape: urls for shape, urls in self._waiting.items() if urls}
        if not waiting:
            return None
        if wanted is None or wanted not in waiting:
            wanted = max(
                waiting, key=lambda shape: len(waiting[shape]) ** 0.5 / (1 + self._tries[shape]) ** 2
            )
        self._tries[wanted] += 1
        waiting[wanted].remove(url := min(waiting[wanted], key=_scattered))
        return url

    def _take_index(self, folder: str) -> str:
        """The folder's address, as the site links to it if it does."""
        for url in chain.from_iterable(self._waiting.values()):
            if without_index(url) == without_index(folder):
                self._waiting[address_shape(url)].remove(url)
                return url
        return folder

    def _later_pages(self, series: set[str]) -> list[str]:
        """Other pages of the given lists. They have other records, where a sort order has the same."""
        linked = ((url, paging_of(url)) for urls in self._waiting.values() for url in urls)
        later = [url for url, paging in linked if paging.is_named and paging.series in series][:_BATCH]
        for url in later:
            self._waiting[address_shape(url)].remove(url)
        return later

    def _add(self, url: str) -> None:
        if url not in self._known and site_of(url) in self._sites:
            self._known.add(url)
            self._waiting[address_shape(url)].append(url)
