"""Hold a response back in the store, and later hand it to its callback as if it had just arrived."""

from __future__ import annotations

import pickle
from contextlib import suppress
from dataclasses import asdict
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

from scrapy.utils.request import request_from_dict
from scrapy.utils.response import response_from_dict

from wrappers.pages import Page, as_page
from wrapspiders.output.jobdir import keep_for_rerun
from wrapspiders.store.parked import ParkedPages
from wrapspiders.watching.visits import REPLAY, Progress

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from wrapspiders.store.database import Store

_AHEAD_OF_THE_QUEUE = 1000


class HeldPages:
    """With a `job`, pages outlast this process and its successor or a fellow worker delivers them."""

    def __init__(self, crawler: Crawler, store: Store, job: str | None) -> None:
        self._crawler = crawler
        self._pages = ParkedPages(store)
        self._job = job
        self.queued: set[str] = set()
        self.is_resumable = job is not None

    def hold(self, response: Response, request: Request | None, progress: Progress) -> str:
        """Keep a page, and give the token by which to ask for it."""
        content = {"response": response.to_dict(), "progress": asdict(progress)}
        if self._job and request:
            keep_for_rerun(self._crawler, request)
            # Its meta may hold any object. As in Scrapy's queues, one that cannot be pickled stays in memory.
            with suppress(ValueError, TypeError, AttributeError, pickle.PicklingError):
                packed = pickle.dumps(request.to_dict(spider=self._crawler.spider), protocol=4)
                return self._pages.put({**content, "request": packed}, self._job)
        return self._pages.put(content, None)

    def page(self, token: str) -> Page:
        content = self._pages.get(token)
        return as_page(response_from_dict(content["response"])) if content else Page("")

    def replay(self, token: str, request: Request, progress: Progress) -> None:
        # The priority is put back when the request returns, or its successors would inherit it.
        meta: dict[str, Any] = {REPLAY: (token, asdict(progress)), "skip_dupefilter_once": True}
        again = request.replace(meta=request.meta | meta, priority=request.priority + _AHEAD_OF_THE_QUEUE)
        self.queued.add(token)
        self._crawler.engine.crawl(again)
        if self._job:
            self._pages.mark_queued(token)

    def take(self, token: str, request: Request) -> Response | None:
        """The response for a replayed request. With an unknown token, that is downloaded as usual."""
        request.priority -= _AHEAD_OF_THE_QUEUE
        self.queued.discard(token)
        content = self._pages.get(token)
        if content is None:
            return None
        self.discard(token)
        response = response_from_dict(content["response"])
        # The other middlewares have seen it: it must not be cached, or set its cookies, a second time.
        response.headers.pop("Set-Cookie", None)
        flags = list(dict.fromkeys([*response.flags, "cached", "replayed"]))
        return response.replace(
            flags=flags, ip_address=response.ip_address and ip_address(response.ip_address)
        )

    def discard(self, token: str) -> None:
        self._pages.remove(token)

    def resume(self, only_abandoned: bool) -> None:
        """Queue the pages that other processes of this job have left waiting."""
        for token in self._pages.adopt(self._job, only_abandoned) if self._job else ():
            if content := self._pages.get(token):
                request = request_from_dict(pickle.loads(content["request"]), spider=self._crawler.spider)
                self.replay(token, request, Progress(**content["progress"]))

    def is_awaited_elsewhere(self) -> bool:
        return self._job is not None and self._pages.waiting(self._job)

    def renew(self) -> None:
        if self._job:
            self._pages.renew()

    def close(self) -> None:
        self._pages.leave(self.is_resumable)
