"""One call of a callback: snapshots of its items and, if they may be filled, the items themselves."""

from __future__ import annotations

import copy
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from itemadapter import is_item
from scrapy import Item, Request, Spider
from scrapy.exceptions import CloseSpider
from scrapy.spiders import CrawlSpider

from wrapspiders.shadow.pairs import Pair, passed_values, snapshot

if TYPE_CHECKING:
    from wrappers.examples import Record
    from wrapspiders.shadow.filling import Filler

MOST_ITEMS = 2000  # of one type from one response; more are only counted


class ItemKind(NamedTuple):
    callback: str
    item_class: str  # as `module:name`


class Call:
    def __init__(self, callback: str, request: Request, fillers: Mapping[ItemKind, Filler]) -> None:
        self.callback, self._fillers = callback, fillers
        # Before the callback, which may go on filling an item that it was passed.
        self.passed, self.began = passed_values(request.meta | request.cb_kwargs), time.time()
        self.snapshots: defaultdict[ItemKind, list[Record]] = defaultdict(list)
        self.counts: Counter[ItemKind] = Counter()
        self.error = ""
        self.has_output = False  # False for a callback that raises before it returns anything
        self.is_cut = False  # not all the page's items have a snapshot
        self._held: list[tuple[ItemKind, Any]] = []

    @property
    def may_fill(self) -> bool:
        return bool(self._fillers) and not self.is_cut

    def take(self, output: Any) -> list[Any]:
        """What is to be passed on now."""
        if not is_item(output):
            return [output]
        kind = ItemKind(self.callback, f"{type(output).__module__}:{type(output).__qualname__}")
        self.counts[kind] += 1
        if self.counts[kind] > MOST_ITEMS:
            self.is_cut = True
            return [*self.release(), output]
        self.snapshots[kind].append(snapshot(output))
        if not self.may_fill:
            return [output]
        # A spider may change an item that it has yielded, and yield it again.
        self._held.append((kind, output.copy() if isinstance(output, Item) else copy.copy(output)))
        return []

    def note_error(self, exception: Exception) -> None:
        if isinstance(exception, CloseSpider):
            self.is_cut = True
        else:
            self.error = f"{type(exception).__name__}: {exception}"[:200]

    async def fill(self, pairs: Mapping[ItemKind, Pair]) -> None:
        for kind, pair in pairs.items() if self.may_fill else ():
            if filler := self._fillers.get(kind):
                mended = iter(await filler.fill(pair, [item for own, item in self._held if own == kind]))
                self._held = [(own, next(mended) if own == kind else item) for own, item in self._held]
                self._held += [(kind, item) for item in mended]

    def release(self) -> list[Any]:
        held, self._held = self._held, []
        return [item for _, item in held]


def callback_name(spider: Spider, request: Request) -> str:
    """For a CrawlSpider, that of the request's rule."""
    callback: object = request.callback
    if isinstance(spider, CrawlSpider):
        if callback is None:
            return "parse_start_url"
        if callback == spider._callback:
            callback = spider._rules[request.meta["rule"]].callback
    return str(getattr(getattr(callback, "func", callback), "__name__", "parse"))
