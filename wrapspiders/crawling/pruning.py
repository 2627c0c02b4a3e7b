"""Learn which kinds of address lead to nothing new, such as sort orders or a calendar, and leave them out.

Links are judged as they leave the queue. Those left out come back if their kind turns out to lead somewhere.
"""

from __future__ import annotations

import logging
import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Self

from scrapy.utils.request import request_from_dict

from wrapspiders.crawling.trails import Ancestor, Trail, trail_of
from wrapspiders.recent import Recent
from wrapspiders.safety.refusals import Refused
from wrapspiders.safety.text import one_line
from wrapspiders.watching.visits import REPLAY, asked_url

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from wrapspiders.store.addresses import Addresses

logger = logging.getLogger(__name__)

VIEW_PATIENCE, PATIENCE, ITEM_PATIENCE = 6, 20, 100

_BEFORE_THE_FIRST_ITEM = 10  # times the patience
_PER_PLACE = 5  # tries for one more place that links to a kind of address which has never paid
_WEIGHT_OF_A_FILE = 7  # a response that is no page has no links either
_CREDITED_STEPS = 4
_FIRST_AUDIT = 8
_IN_MEMORY = 2**22
_LOGGED_KINDS = 20
_PASSED_ON = (REPLAY, "redirect_times", "retry_times")


@dataclass(slots=True)
class _Kind:
    queued: int = 0
    fetched: int = 0
    paid_until: int = 0  # the number fetched when one last led to a new item
    leading: int = 0  # how many did
    left_out: int = 0


class Pruner:
    def __init__(self, crawler: Crawler, addresses: Addresses, is_on: bool) -> None:
        self._crawler, self._addresses, self._is_on = crawler, addresses, is_on
        self._kinds: defaultdict[str, _Kind] = defaultdict(_Kind)
        self._led = Recent(2**18)
        self._has_items = False
        self._left_out = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (it lasts as long as the crawl)
        self._lost: dict[str, str] = {}

    def note_queued(self, trail: Trail) -> int:
        """The link's standing in the queue: 1 to try its kind early, -1 to await what its kind gives."""
        for name in _counted(trail):
            kind = self._kinds[name]
            if not kind.queued and self._addresses.had("barren", name):
                kind.queued = kind.fetched = (VIEW_PATIENCE if trail.views else PATIENCE) * 2 // 3
            kind.queued += 1
        exhausted = self._exhausted(trail, trail.patience, attrgetter("queued")) if trail.patience else None
        if exhausted and not exhausted.leading:
            return -1
        return int(not trail.views and self._kinds[trail.group].queued <= 2)

    def note_fetched(self, trail: Trail, is_page: bool = True) -> None:
        for name in _counted(trail):
            self._kinds[name].fetched += 1 if is_page else _WEIGHT_OF_A_FILE

    def ancestors_from(self, response: Response) -> tuple[Ancestor, ...]:
        """Those of the pages that this one links to: itself first."""
        trail, url = (
            trail_of(response.request),
            asked_url(response.request) if response.request else response.url,
        )
        tries = max(self._kinds[name].fetched for name in _counted(trail))
        return (url, trail.group, trail.views, tries), *trail.ancestors[:_CREDITED_STEPS]

    def note_new_item(self, response: Response) -> None:
        """Credit the page that had it, and those on the way there."""
        self._has_items = True
        for address, group, views, number in self.ancestors_from(response):
            is_first = self._led.add(address)
            if is_first:
                self._addresses.add("led", address)
            for kind in map(self._kinds.__getitem__, {group, _family(group), *views}):
                kind.leading += is_first
                kind.paid_until = max(kind.paid_until, min(kind.fetched, number))

    def note_lost(self, url: str, trail: Trail) -> None:
        self.note_fetched(trail)
        self._lost[trail.group if not self._addresses.had("led", url) else ""] = url

    def take_lost_hubs(self) -> list[str]:
        """Pages that could not be fetched, and led to new items before, or are of a kind that mostly does."""
        kinds = {url: self._kinds[group] if group else None for group, url in self._lost.items()}
        self._lost.clear()
        return [url for url, kind in kinds.items() if not kind or 2 <= kind.leading >= kind.fetched / 2]

    def admits(self, request: Request) -> bool:
        trail = trail_of(request)
        if not (kind := self._barren_kind(trail)) or self._addresses.had("led", request.url):
            return True
        kind.left_out += 1
        # A few are fetched all the same, ever more rarely, in case the later ones of a kind are different.
        if kind.left_out >= _FIRST_AUDIT and kind.left_out.bit_count() == 1:
            return True
        pickle.dump(request.to_dict(spider=self._crawler.spider), self._left_out)
        self._crawler.stats.inc_value("wrap/pruned")
        return False

    def reconsider(self) -> bool:
        """Queue again what was left out of a kind that has paid since. Says whether there was any."""
        earlier, self._left_out = self._left_out, SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        returned = 0
        for request in self._read(earlier):
            if self._barren_kind(trail_of(request)):
                pickle.dump(request.to_dict(spider=self._crawler.spider), self._left_out)
            else:
                request.meta["skip_dupefilter_once"] = True
                self._crawler.engine.crawl(request)
                returned += 1
        if returned:
            self._crawler.stats.inc_value("wrap/pruned", -returned)
        return bool(returned)

    def close(self) -> None:
        """Log what was left out, and note for the next run which kinds never paid."""
        for name, tried in self._kinds.items():
            if not tried.leading and tried.fetched >= VIEW_PATIENCE:
                self._addresses.add("barren", name)
        counts, examples = Counter[int](), dict[int, str]()
        for request in self._read(self._left_out):
            counts[kind := id(self._barren_kind(trail_of(request)))] += 1
            examples.setdefault(kind, one_line(request.url))
        for kind, count in counts.most_common(_LOGGED_KINDS):
            logger.info("Left out %s like %s: those led to nothing new", f"{count:,}", examples[kind])

    def _barren_kind(self, trail: Trail) -> _Kind | None:
        if not (trail.patience and self._is_on):
            return None
        patience = trail.patience * (1 if self._has_items else _BEFORE_THE_FIRST_ITEM)
        return self._exhausted(trail, patience, attrgetter("fetched"))

    def _exhausted(self, trail: Trail, patience: int, tries: Callable[[_Kind], int]) -> _Kind | None:
        """The link's kind that has had its tries. One that paid until its nth page gets n more."""
        kinds = [self._kinds[name] for name in trail.views or [trail.group]]
        family = self._kinds[_family(trail.group)]
        if not (trail.views or family.leading) and tries(kinds[0]) >= _PER_PLACE:
            parent = self._kinds[_family(trail.ancestors[0][1])] if trail.ancestors else family
            # Links from pages that lead nowhere themselves are not worth their full patience.
            if tries(family) >= patience or (
                patience < ITEM_PATIENCE and not parent.leading and parent.fetched >= patience
            ):
                return family
        return next((kind for kind in kinds if tries(kind) >= patience + 2 * kind.paid_until), None)

    def _read(self, file: SpooledTemporaryFile[bytes]) -> Iterator[Request]:
        with file:
            end = file.tell()
            file.seek(0)
            while file.tell() < end:
                yield request_from_dict(pickle.load(file), spider=self._crawler.spider)


class PruningMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        pruner: Pruner | None = getattr(self._crawler.spider, "pruner", None)
        if pruner and not any(key in request.meta for key in _PASSED_ON) and not pruner.admits(request):
            raise Refused("its kind of address has led to nothing new")


def _counted(trail: Trail) -> set[str]:
    return set(trail.views or (trail.group, _family(trail.group)))


def _family(group: str) -> str:
    return group.partition(" ")[0]
