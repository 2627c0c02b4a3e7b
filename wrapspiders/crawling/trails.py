"""How the crawl came to a page. It travels with the request, to other workers and into a resumed job."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from scrapy import Request

_TRAIL = "_wrap_trail"
Ancestor = tuple[str, str, tuple[str, ...], int]  # address, group, views, and how many like it came before


class Trail(NamedTuple):
    group: str = ""
    """The links that have like addresses and, after a space, the place where they stand."""
    views: tuple[str, ...] = ()
    """The parameters by which it differs from the page that links to it, such as a sort order."""
    patience: int = 0
    """How many pages like it may bring nothing before it is left out; 0 if it never is."""
    ancestors: tuple[Ancestor, ...] = ()
    """The last few pages on the way to it."""
    series: str = ""
    """For a later page of a list, the address of the first."""
    first_content: int = 0
    """A digest of that first page's records or links."""
    is_awaited: bool = False
    """The page before it in the list brought something new."""
    must_differ: bool = False
    """It cannot be past the end of the list, where some sites show the first page again."""
    is_guess: bool = False
    is_past_button: bool = False
    had_button: bool = False

    def as_meta(self) -> dict[str, Any]:
        return {_TRAIL: tuple(self)}


def trail_of(request: Request | None) -> Trail:
    return Trail(*request.meta.get(_TRAIL, ())) if request else Trail()
