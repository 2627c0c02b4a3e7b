"""Which page to fetch next.

Scrapy cannot reorder the requests in its queue, and patterns are learned after the links are found. So links
wait here, in groups by URL prefix, and the group whose pages have most often held facts goes first.
"""

import heapq
import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import quote_plus, urlsplit

from wrappers.urls import site_of, widened
from wrapspiders.store.visits import Visit

_STARTS, _RESULTS, _SEARCHES = "starts", "results", "searches"
# The share of fruitful pages that is expected of a group before any is fetched.
_HOPES = {_STARTS: 1e9, _RESULTS: 1.0, _SEARCHES: 0.4}
_UNDER_A_PATTERN, _ON_A_FRUITFUL_SITE, _ELSEWHERE = 0.8, 0.15, 0.05
_HOPE_WEIGHT = 3
_VAIN_SEARCHES = 200
_LONGEST_URL = 2_000
_QUERY_WORD = re.compile(r"\w+(?:['’.&-]\w+)*")


@dataclass(slots=True)
class _Group:
    waiting: deque[str] = field(default_factory=deque)
    issued: int = 0
    fruitful: int = 0


class Frontier:
    def __init__(self, start_urls: Iterable[str], search: str | None, site_cap: int) -> None:
        self._search, self._site_cap = search, site_cap
        self._groups: dict[str, _Group] = {name: _Group() for name in _HOPES}
        self._best: list[tuple[float, int, str]] = []
        self._order = count()
        self._known: set[str] = set()
        self._issued: dict[str, str] = {}
        self._by_site: Counter[str] = Counter()
        self._prefixes: dict[str, tuple[str, ...]] = {}
        self._vain_searches = 0
        self.is_capped = False
        for url in start_urls:
            self._queue(_STARTS, url)

    def search_for(self, values: Iterable[str], is_seed: bool = False) -> None:
        """Only words go into a query, so that scraped text cannot be a search engine's operator."""
        words = " ".join(_QUERY_WORD.findall(" ".join(values)))
        if self._search and words:
            self._queue(_STARTS if is_seed else _SEARCHES, self._search.replace("{query}", quote_plus(words)))

    def is_search(self, url: str) -> bool:
        return self._issued.get(url) == _SEARCHES or (self._search is not None and _fits(self._search, url))

    def take_in(self, visit: Visit) -> None:
        """Note a visit, of this process or of another."""
        if visit.outcome != "failed" and visit.url not in self._issued:
            self._issue(_SEARCHES if visit.outcome == "search" else widened(visit.url), visit.url)
        links = [link for link in visit.links if link not in self._issued and len(link) <= _LONGEST_URL]
        if self._search:
            links = [link for link in links if not _fits(self._search, link)]
        new = [link for link in links if link not in self._known]
        if visit.outcome == "search":
            self._groups[_SEARCHES].fruitful += bool(new)
            self._vain_searches = 0 if new else self._vain_searches + 1
        for link in links if visit.outcome == "search" else new:
            self._queue(_RESULTS if visit.outcome == "search" else widened(link), link)

    def steer(self, url_prefixes: Iterable[str], fruitful_urls: Iterable[str]) -> None:
        """Take in where the trusted patterns look, and which pages have given new facts."""
        self._prefixes = {}
        for prefix in url_prefixes:
            self._prefixes[site_of(prefix)] = (*self._prefixes.get(site_of(prefix), ()), prefix)
        for url in fruitful_urls:
            self._groups.setdefault(self._issued.get(url) or widened(url), _Group()).fruitful += 1
        self._best.clear()
        for name, group in self._groups.items():
            if group.waiting:
                self._rank(name)

    def pop(self) -> str | None:
        while self._best:
            name = heapq.heappop(self._best)[2]
            waiting = self._groups[name].waiting
            if name == _SEARCHES and self._vain_searches >= _VAIN_SEARCHES:
                waiting.clear()
                self._vain_searches = _VAIN_SEARCHES // 2
                continue
            url = waiting.popleft()
            is_wanted = url not in self._issued and self._has_room(url)
            if is_wanted:
                self._issue(name, url)
            if waiting:
                self._rank(name)
            if is_wanted:
                return url
        return None

    def _has_room(self, url: str) -> bool:
        is_full = 0 < self._site_cap <= self._by_site[site_of(url)]
        self.is_capped |= is_full
        return not is_full

    def _issue(self, name: str, url: str) -> None:
        self._issued[url] = name
        self._by_site[site_of(url)] += 1
        self._groups.setdefault(name, _Group()).issued += 1

    def _queue(self, name: str, url: str) -> None:
        self._known.add(url)
        group = self._groups.setdefault(name, _Group())
        group.waiting.append(url)
        if len(group.waiting) == 1:
            self._rank(name)

    def _rank(self, name: str) -> None:
        group = self._groups[name]
        hope = _HOPES.get(name)
        if hope is None:
            prefixes = self._prefixes.get(site_of(name), ())
            is_under = group.waiting[0].startswith(prefixes)
            hope = _UNDER_A_PATTERN if is_under else _ON_A_FRUITFUL_SITE if prefixes else _ELSEWHERE
        # Hope fades slowly: what the latest pages held is not known yet.
        score = (group.fruitful + _HOPE_WEIGHT * hope) / (group.issued + _HOPE_WEIGHT) + hope / 10
        heapq.heappush(self._best, (-score, next(self._order), name))


def _fits(search: str, url: str) -> bool:
    """Whether a URL is one of the search's own: a query, or a further page of its results."""
    head = search.partition("{query}")[0]
    if "?" not in head:
        return url.startswith(head) and urlsplit(head).path != "/"
    address, _, query = url.partition("?")
    parameter = re.split(r"[?&]", head)[-1].partition("=")[0]
    return address == head.partition("?")[0] and f"&{parameter}=" in f"&{query}"
