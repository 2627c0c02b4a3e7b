"""How spiders and loaders get a response's records: checked in a crawl, and plainly extracted outside one."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from scrapy.http import Response, TextResponse
from scrapy.utils.project import get_project_settings

from wrapspiders.registry import Reference, Registry
from wrapspiders.watching.middleware import middleware_of
from wrapspiders.watching.visits import visit_of

if TYPE_CHECKING:
    from wrappers import Wrapper
    from wrappers.examples import Record
    from wrappers.pages import PageLike


def records_of(response: PageLike, reference: Reference) -> list[Record]:
    """The records that may be exported."""
    if isinstance(response, Response):
        if not isinstance(response, TextResponse):
            return []
        if visit := visit_of(response):
            return middleware_of(visit.crawler).records(visit, response, reference)
    return wrapper_for(response, reference).extract(response)


def wrapper_for(response: PageLike, reference: Reference) -> Wrapper:
    """The version of a wrapper that is in use where this response comes from."""
    if isinstance(response, Response) and (visit := visit_of(response)):
        return middleware_of(visit.crawler).monitor(reference).wrapper
    return _project_registry().get(reference).wrapper


@cache
def _project_registry() -> Registry:
    return Registry.from_settings(get_project_settings())
