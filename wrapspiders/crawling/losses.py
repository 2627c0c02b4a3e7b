"""Account for the requests that gave no page: which are losses, and which of those cut off other pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from scrapy.exceptions import DownloadCancelledError
from scrapy.spidermiddlewares.httperror import HttpError

from wrappers.errors import LimitError
from wrappers.urls import paging_of
from wrapspiders.crawling.lists import Lists
from wrapspiders.crawling.trails import trail_of
from wrapspiders.output.ending import UNFETCHED
from wrapspiders.recent import Recent
from wrapspiders.safety.refusals import OverBudget, Refused
from wrapspiders.safety.text import one_line
from wrapspiders.watching.visits import GONE, SITEMAP, START, asked_url, place_of

if TYPE_CHECKING:
    from scrapy import Request

    from wrapspiders.crawling.base import SafeSpider
    from wrapspiders.crawling.plan import Plan
    from wrapspiders.crawling.pruning import Pruner
    from wrapspiders.watching.monitor import Monitor

_NAMED_LOSSES = 5
_MOST_DIVERTED = 20_000
_ALIASES = 2  # an item may have so many other addresses; a page that more lead to is none of theirs


class Losses:
    def __init__(self, spider: SafeSpider, plan: Plan, monitors: Sequence[Monitor], pruner: Pruner) -> None:
        self._spider, self._plan, self._monitors = spider, plan, monitors
        self._pruner = pruner
        self.lists = Lists(plan, pruner, self.note_cut)
        self._gave = Recent(2**18)
        self._diverted: defaultdict[str, list[tuple[str, object]]] = defaultdict(list)
        self._diversions = 0
        self.start_failure: str | None = None

    def note_cut(self, cause: str) -> None:
        """Something is lost that leads on to other pages, so the run cannot be complete."""
        self._spider.logger.warning("%s", one_line(cause))
        if len(self._spider.losses) < _NAMED_LOSSES:
            self._spider.note_lost(one_line(cause))

    def note_records(self, url: str) -> None:
        self._gave.add(url)

    def note_failure(self, request: Request, error: BaseException) -> bool:
        """Say whether the page is lost. A dead link, or one that is forbidden, is no part of the site."""
        url, trail, is_start = asked_url(request), trail_of(request), place_of(request) == START
        if isinstance(error, OverBudget):
            return False
        if isinstance(error, Refused) and not is_start:
            if url != request.url:
                self.note_diversion(request)
            return False
        status = error.response.status if isinstance(error, HttpError) else 0
        is_needed = is_start or trail.is_past_button or self.lists.goes_on_past(url, trail)
        if not is_needed and (status in GONE or (trail.is_guess and 0 < status < 500)):
            self._pruner.note_fetched(trail)
            return False
        message = self._count_failure(url, error, status)
        if is_start:
            self.start_failure = message
        if is_needed or trail.is_awaited:
            self.note_cut(
                f"the pager has turned into a button; {message}" if trail.is_past_button else message
            )
        else:
            self._spider.logger.warning("%s", message)
            self._note_lost(url, request)
        return True

    def _count_failure(self, url: str, error: BaseException, status: int) -> str:
        cause = "oversized" if isinstance(error, DownloadCancelledError | LimitError) else "failed"
        self._spider.crawler.stats.inc_value(f"wrap/lost/{cause}")
        self._spider.note_incomplete(UNFETCHED)
        why = f"HTTP status {status}" if status else str(error) or type(error).__name__
        return one_line(f"cannot fetch {url}: {why}")

    def _note_lost(self, url: str, request: Request) -> None:
        if not self._plan.leads_to_item(url) and place_of(request) != SITEMAP:
            self._pruner.note_lost(url, trail_of(request))
        for monitor in self._monitors:
            monitor.expectations.note_lost(url, place_of(request))

    def note_diversion(self, request: Request) -> None:
        """A request was redirected to a page that is not fetched for it: an alias, or a consent page."""
        url, trail = asked_url(request), trail_of(request)
        self._pruner.note_fetched(trail)
        if url == request.url or not self._gave.lacks(request.url):
            return
        series = {paging_of(address).series for address in (url, trail.series)}
        if trail.is_awaited and not trail.is_guess and paging_of(request.url).series not in series:
            self.note_cut(f"a list goes on at {url}, which redirects to {request.url}")
        elif self._diversions < _MOST_DIVERTED:
            self._diversions += 1
            self._diverted[request.url].append((url, place_of(request)))

    def settle(self) -> None:
        """Count what could only be judged once every page has met its fate."""
        while self._diverted:
            target, sources = self._diverted.popitem()
            is_alias = not self._gave.lacks(target) or (
                self._plan.claims(target) and len(sources) <= _ALIASES
            )
            for url, place in () if is_alias else sources:
                self._spider.logger.debug("%s", one_line(f"{url} redirects to {target}"))
                for monitor in self._monitors:
                    monitor.expectations.note_lost(url, place)
        for url in self._pruner.take_lost_hubs():
            self.note_cut(f"{url} is lost, and pages like it lead on to others")
