"""How spiders and loaders get a response's records: checked in a crawl, and plainly extracted outside one."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from scrapy.http import Response, TextResponse
from scrapy.utils.project import get_project_settings

from wrappers.errors import WrapperError
from wrapspiders.registry import Reference, Registry
from wrapspiders.watching.middleware import WatchMiddleware
from wrapspiders.watching.visits import visit_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wrappers import Wrapper
    from wrappers.examples import Record
    from wrappers.pages import PageLike
    from wrapspiders.watching.watch import Watch


def use_wrapper(crawler: Crawler, reference: Reference) -> Watch:
    """Have a wrapper watched from now on, and the run fail if it gives nothing."""
    middleware = crawler.get_downloader_middleware(WatchMiddleware)
    if middleware is None:
        raise WrapperError('watching a wrapper needs the setting ADDONS = {"wrapspiders.Addon": 500}')
    return middleware.watch(reference)


def records_of(response: PageLike, reference: Reference, expected: bool = True) -> list[Record]:
    """The records that may be exported. With `expected=False`, the page may well be of another kind."""
    if isinstance(response, Response):
        if not isinstance(response, TextResponse):
            return []
        if visit := visit_of(response):
            return visit.middleware.records(visit, response, reference, expected)
    return wrapper_for(response, reference).extract(response)


def wrapper_for(response: PageLike, reference: Reference) -> Wrapper:
    """The version of a wrapper that is in use where this response comes from."""
    if isinstance(response, Response) and (visit := visit_of(response)):
        return visit.middleware.watch(reference).wrapper
    return _project_registry().get(reference).wrapper


@cache
def _project_registry() -> Registry:
    return Registry.from_settings(get_project_settings())
