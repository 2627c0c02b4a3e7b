"""The spider middleware that lets a callback be interrupted, and run again with nothing yielded twice.

It is needed when only the callback shows which wrapper a page is for, by calling a loader on it.
"""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

from wrapspiders.watching.middleware import middleware_of
from wrapspiders.watching.visits import PageHeld, UnusableWrapper, visit_of

if TYPE_CHECKING:
    from scrapy.http import Response


class CallbackMiddleware:
    def process_spider_input(self, response: Response) -> None:
        if visit := visit_of(response):
            visit.in_callback = True

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        visit = visit_of(response)
        async for output in result:
            if not (visit and visit.progress.interrupted_by):
                yield output
        if visit:
            visit.in_callback = False

    def process_spider_exception(self, response: Response | None, exception: Exception) -> tuple[()] | None:
        if isinstance(exception, UnusableWrapper) and (visit := visit_of(response)):
            middleware_of(visit.crawler).abort(exception)
            return ()
        return () if isinstance(exception, PageHeld) else None
