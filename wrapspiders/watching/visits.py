"""What the middlewares and the loader know about one response on its way through a crawl."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING
from weakref import ReferenceType, WeakKeyDictionary

from wrappers.errors import WrapperError

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.http import Response

    from wrappers.examples import Record
    from wrapspiders.watching.middleware import WatchMiddleware

REPLAY = "_wrap_replay"


class PageHeld(Exception):
    """Interrupts a callback whose page is suspect. The callback is called again after the verdict."""


class UnusableWrapper(WrapperError):
    """A mistake that every page would run into, so it ends the crawl."""


@dataclass(slots=True)
class Progress:
    """How far a page has come. This much survives its being held back."""

    cached: bool
    """It says nothing of the site's health now, so it must not change the store."""
    records: dict[str, list[Record]] = field(default_factory=dict)
    interrupted_by: str | None = None
    """The wrapper at whose call the callback stopped. What it yielded before is out already."""


@dataclass(slots=True)
class Visit:
    middleware: WatchMiddleware
    response: ReferenceType[Response]
    progress: Progress
    in_callback: bool = False
    is_held: bool = False


@dataclass(slots=True)
class Arrival:
    """A page to examine. Without a request it cannot be replayed."""

    request: Request | None
    response: Response
    progress: Progress
    interrupts: bool = False


class Claim(Enum):
    """Why a wrapper is run on a page, which says how much it means if there is no record."""

    CERTAIN = auto()  # by the URL pattern or by meta["wrapper"]
    ASKED = auto()  # a loader was called on it
    TRIED = auto()  # the spider tries every page


# Not in meta, which spiders copy and schedulers pickle.
VISITS: WeakKeyDictionary[Request, Visit] = WeakKeyDictionary()


def visit_of(response: Response | None) -> Visit | None:
    request = getattr(response, "request", None)
    return None if request is None else VISITS.get(request)
