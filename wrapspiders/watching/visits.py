"""What the middlewares and the loader know about one response on its way through a crawl."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING
from weakref import ReferenceType, WeakKeyDictionary

from wrappers.errors import WrapperError

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from wrappers.examples import Record

GONE = (404, 410)
REPLAY = "_wrap_replay"
PLACE = "_wrap_place"
"""The meta key by which the `wrapper` spider says where a link stood: by the markup, or as one of these."""
START, SITEMAP, NEXT_PAGE = "start", "sitemap", "next page"


class PageHeld(Exception):
    """Interrupts a callback whose page is suspect. The callback is called again after the verdict."""


class UnusableWrapper(WrapperError):
    """A mistake that every page would run into, so it ends the crawl."""


class Claim(Enum):
    """Why a wrapper is run on a page, which says how much it means if there is no record."""

    NAMED = auto()  # by meta["wrapper"]
    ASKED = auto()  # a loader was called on it, or the wrapper's URL pattern says that one will be
    TRIED = auto()  # the spider tries every page


@dataclass(slots=True)
class Progress:
    """How far a page has come. This much survives its being held back."""

    cached: bool
    """It says nothing of the site's health now, so it must not change the store."""
    records: dict[str, list[Record]] = field(default_factory=dict)
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each wrapper, where its first record stands in the page."""
    interrupted_by: str | None = None
    """The wrapper at whose call the callback stopped. What it yielded before is out already."""


@dataclass(slots=True)
class Visit:
    crawler: Crawler
    response: ReferenceType[Response]
    progress: Progress
    asked_url: str
    place: object
    in_callback: bool = False
    is_held: bool = False


# Not in meta, which spiders copy and schedulers pickle.
VISITS: WeakKeyDictionary[Request, Visit] = WeakKeyDictionary()


def visit_of(response: Response | None) -> Visit | None:
    request = getattr(response, "request", None)
    return None if request is None else VISITS.get(request)


def asked_url(request: Request) -> str:
    """The address before any redirect: a page that is sent to a login form was still asked for as itself."""
    return str(request.meta.get("redirect_urls", [request.url])[0])


def place_of(request: Request) -> object:
    """Where a request comes from. In a spider of the user's, its callback says that."""
    return request.meta.get(PLACE) or getattr(request.callback, "__name__", "parse")
