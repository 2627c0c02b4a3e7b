"""Get the fields of one site's wrapper from another site, or fields that are only named from any."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from wrappers.errors import LearningError
from wrappers.findings import DoubtWarning, Finding
from wrappers.matching.adaptation.details import SURE
from wrappers.matching.adaptation.request import Fields, Request
from wrappers.matching.adaptation.searching import Found, Site
from wrappers.matching.adaptation.teaching import teach
from wrappers.matching.discovery.discovering import discover_all, is_list
from wrappers.matching.sampling import distinct_pages, studied_pages
from wrappers.pages import Page, PageLike
from wrappers.profile.building import announcing_pages
from wrappers.rules.catalog import Listing
from wrappers.rules.wrapper import Wrapper
from wrappers.types.model import TypeLike

Like: TypeAlias = Wrapper | Iterable[Wrapper | Mapping[str, Any]]
Pages: TypeAlias = Iterable[PageLike] | Page

_WORTH_A_LOOK = 0.1  # of confidence


def adapt(like: Like, pages: Pages, types: Mapping[str, TypeLike] | None = None) -> Wrapper:
    """A wrapper for these pages with the fields, types and nesting of another site's, from no labels.

    `like` is a wrapper, or several wrappers and known records; the first wrapper says which fields are
    wanted. The result's `findings` give each field's evidence. A doubtful field is left out, and warned of.
    If all are, MatchError is raised, which is a LearningError.
    """
    return _with_warnings(Seeker(like, types=types).wrapper(pages))


def discover(
    pages: Pages, fields: Fields | None = None, types: Mapping[str, TypeLike] | None = None
) -> Wrapper:
    """Find the records and fields of some pages of one site, or of one list page, and learn their rules.

    `fields` are names, or an item class: then only those are sought, as `adapt` seeks a wrapper's, and they
    may have `types`. Of pages of several kinds, the commonest is taken. Pages without data raise
    LearningError.
    """
    if fields is not None:
        return _with_warnings(Seeker(fields=fields, types=types).wrapper(pages))
    if types:
        raise LearningError("types belong to named fields; give fields too, or set them afterwards")
    return discover_all(pages)


class Seeker:
    """Seeks the same fields on any number of sites. It warns of nothing: read the `findings`."""

    def __init__(
        self, like: Like = (), fields: Fields | None = None, types: Mapping[str, TypeLike] | None = None
    ) -> None:
        self._request = Request([like] if isinstance(like, Wrapper | Mapping | str) else like, fields, types)
        self.names = [want.name for want in self._request.wants]
        self.types = {name: kind.name for name, kind in self._request.types.items()}

    def wrapper(self, pages: Pages, least: float = SURE) -> Wrapper:
        """With the fields that have the confidence `least`. Raises MatchError if there is none."""
        studied, rest = self._divided(pages)
        wrapper = teach(self._find(studied, least), self._request, studied, rest)
        # Such as a blog's home page, with its first post.
        if strays := announcing_pages(wrapper, [*studied, *rest]):
            studied, rest = self._divided([page for page in [*studied, *rest] if page not in strays])
            wrapper = teach(self._find(studied, least), self._request, studied, rest)
        return wrapper

    def guess(self, pages: Pages) -> Wrapper:
        """With the doubtful fields too, each in its likeliest place, for a person to check."""
        return self.wrapper(pages, _WORTH_A_LOOK)

    def findings(self, pages: Pages) -> list[Finding]:
        """What the pages seem to have of each field. Quicker than `wrapper`, since it learns no rules."""
        return self._find(self._divided(pages)[0]).findings

    def _divided(self, pages: Pages) -> tuple[list[Page], list[Page]]:
        return studied_pages(distinct_pages(pages), isinstance(self._request.root, Listing))

    def _find(self, pages: Sequence[Page], least: float = SURE) -> Found:
        """Where nothing says which, the fields of each page, unless the pages are lists of such records."""
        request = self._request
        site = Site(pages, request.known, least)
        if request.root:
            return site.find(request.root, request.wants)
        single = site.find(request.record, request.wants)
        # A list page has a title and an address too. Only other pages show that those are the site's.
        if len(single.kept) == len(request.wants) > 1 and len(pages) > 1:
            return single
        listed = site.find(Listing(request.record), request.wants)
        return (
            listed
            if len(listed.kept) >= max(len(single.kept), len(request.wants) / 2) and is_list(pages)
            else single
        )


def _with_warnings(wrapper: Wrapper) -> Wrapper:
    for finding in wrapper.findings:
        if not finding.is_kept:
            warnings.warn(str(finding), DoubtWarning, stacklevel=3)
    return wrapper
