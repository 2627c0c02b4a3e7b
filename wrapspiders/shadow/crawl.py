"""The shadows of one crawl together: which of them a response is for, and the end of the run."""

from __future__ import annotations

import logging
import time
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache, lru_cache, partial
from hashlib import blake2b
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

from scrapy import signals
from scrapy.http import TextResponse
from scrapy.utils.asyncio import run_in_thread

from wrappers.pages import Page, as_page
from wrappers.urls import origin_of
from wrapspiders.shadow.calls import Call, ItemKind, callback_name
from wrapspiders.shadow.pairs import Pair
from wrapspiders.shadow.shadow import Ending, Shadow
from wrapspiders.shadow.source import code_of
from wrapspiders.store.norms import Norms
from wrapspiders.watching.context import Context, finish_reason
from wrapspiders.watching.jobs import Job
from wrapspiders.watching.visits import asked_url, visit_of
from wrapspiders.watching.webhook import changes_in, post_outcome, webhook_url

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from wrapspiders.shadow.filling import Filler
    from wrapspiders.store.runs import Run

logger = logging.getLogger(__name__)

_LARGEST_PAGE = 3_000_000  # bytes; the items of a larger one are only profiled
_MOST_EARLY, _MOST_EARLY_PAGES = 1000, 4


class ShadowedCrawl:
    def __init__(self, crawler: Crawler, job: Job) -> None:
        assert crawler.spider
        self._crawler, self._spider = crawler, crawler.spider
        self._context = Context(crawler, job, Counter(), _raise)
        self._webhook = webhook_url(crawler.settings)
        self._code = code_of(crawler.spider)
        self._norms = Norms(self._context.store, job.spider)
        self._shadows: defaultdict[str, dict[ItemKind, Shadow]] = defaultdict(dict)  # by callback
        self._fillers: defaultdict[str, dict[ItemKind, Filler]] = defaultdict(dict)
        self._responses: Counter[str] = Counter()
        self._errors: dict[str, str] = {}  # the first of each callback
        # The responses before a callback's first item, which belong to its norm too.
        self._early: defaultdict[str, list[Pair]] = defaultdict(list)
        self._is_fresh = self._has_run_dry = False
        self._items = 0
        self._runs: list[Run] = []
        for stored in self._norms.all():
            shadow = self._add(ItemKind(stored.callback, stored.item_class))
            shadow.open(stored, crawler.settings.getbool("WRAP_SHADOW_FILL"))
            if shadow.filler:
                self._fillers[stored.callback][shadow.kind] = shadow.filler
        crawler.signals.connect(self._note_response, signals.response_received)
        crawler.signals.connect(self._note_idle, signals.spider_idle)

    @classmethod
    def open(cls, crawler: Crawler) -> Self | None:
        """None under `scrapy parse`, `shell` and the like."""
        return None if (job := Job(crawler)).is_trial else cls(crawler, job)

    def begin(self, response: Response) -> Call | None:
        if response.request is None or not 200 <= response.status < 300:
            return None
        callback = callback_name(self._spider, response.request)
        return Call(callback, response.request, self._fillers[callback])

    def meet(self, call: Call, response: Response) -> dict[ItemKind, Pair]:
        """Show a callback's items to each of its shadows. One that uses a wrapper is watched already."""
        self._items += call.counts.total()
        request, visit = response.request, visit_of(response)
        if request is None or (visit and (visit.progress.records or visit.is_held)):
            return {}
        self._responses[call.callback] += 1
        if call.error:
            self._errors.setdefault(call.callback, f"{call.callback} raised {call.error} at {response.url}")
        shadows = self._shadows[call.callback]
        early = self._early[call.callback]
        for kind in call.counts.keys() - shadows.keys():
            shadow = self._add(kind)
            for pair in early:
                shadow.meet(replace(pair), 0, lambda: None)
        pairs, rank = {}, _rank(request)
        if not shadows and not call.is_cut and len(early) < _MOST_EARLY:
            is_kept = call.error and sum(bool(pair.page) for pair in early) < _MOST_EARLY_PAGES
            early.append(
                Pair(response.url, rank, [], call.error, page=_page_of(response) if is_kept else None)
            )
        read = cache(partial(_page_of, response)) if len(shadows) > 1 else partial(_page_of, response)
        for kind, shadow in shadows.items():
            pair = pairs[kind] = Pair(response.url, rank, call.snapshots.get(kind, []), call.error)
            pair.passed, pair.times = call.passed, (call.began, time.time())
            pair.page = read() if call.may_fill else None
            if call.counts[kind] or not call.is_cut:
                shadow.meet(pair, call.counts[kind], (lambda: None) if call.is_cut else read)
        return pairs

    async def judge(self) -> None:
        """Learn or examine off the event loop, then report and store."""
        shadows = [shadow for own in self._shadows.values() for shadow in own.values()]
        for shadow in shadows:
            await run_in_thread(shadow.examine, self._responses[shadow.kind.callback])
        is_barren = not self._items
        is_fresh = self._is_fresh or not self._context.statuses
        ending = Ending(self._has_run_dry, is_fresh, is_barren, list(self._errors.values()))
        self._runs = [run for shadow in shadows if (run := shadow.conclude(ending, self._norms))]
        self._context.store.close()
        if is_barren and not shadows:
            logger.info("WRAP_SHADOW has found no item to learn from", extra={"spider": self._spider})

    async def close(self, reason: str) -> None:
        causes = [run.cause for run in self._runs if run.cause]
        if causes and self._context.mode != "watch":
            self._crawler.stats.set_value("finish_reason_error", True)
            if reason == "finished":
                self._crawler.stats.set_value("finish_reason", finish_reason(causes[0]))
        for run in self._runs if self._webhook else ():
            await post_outcome(self._webhook, run, changes_in(self._crawler))

    def _add(self, kind: ItemKind) -> Shadow:
        shadow = self._shadows[kind.callback][kind] = Shadow(kind, self._context, self._code)
        return shadow

    def _note_response(self, response: Response, request: Request) -> None:
        self._has_run_dry = False
        if not request.meta.get("is_robotstxt_request"):
            self._context.statuses[response.status] += 1
            self._is_fresh |= "cached" not in response.flags

    def _note_idle(self) -> None:
        self._has_run_dry = True


def _rank(request: Request) -> int:
    """Not of the port or the scheme, which say nothing of the page."""
    url = asked_url(request)
    origin = origin_of(url)
    address = f"{_host_of(origin)}{url.removeprefix(origin)}".encode(errors="replace")
    return int.from_bytes(blake2b(address + request.body, digest_size=6).digest())


@lru_cache(maxsize=256)
def _host_of(origin: str) -> str | None:
    return urlsplit(origin).hostname


def _page_of(response: Response) -> Page | None:
    return (
        as_page(response)
        if isinstance(response, TextResponse) and len(response.body) <= _LARGEST_PAGE
        else None
    )


def _raise(error: Exception) -> None:
    raise error
