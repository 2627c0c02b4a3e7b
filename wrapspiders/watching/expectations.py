"""Which pages ought to give records. Most of a real site's pages are of other kinds, often at like addresses.

A page is expected to if it gave records before, or if it is linked from the same place as pages that do.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wrappers.upkeep import UsualLook, known_urls, look_at, profile_of
from wrappers.urls import address_shape, script_of
from wrapspiders.watching.pages import WatchedPage
from wrapspiders.watching.strangers import OtherLists, OtherPages
from wrapspiders.watching.visits import NEXT_PAGE, SITEMAP, Claim

if TYPE_CHECKING:
    from wrappers import Page, Wrapper
    from wrappers.upkeep import Inspection, Look
    from wrapspiders.store.addresses import Addresses
    from wrapspiders.watching.visits import Visit

FEW_PAGES = 5
BARRIERS = ("block", "login", "maintenance")

_RELIABLE = 10  # pages with records, after which a place is taken for a list of nothing else
_HELD_PER_PLACE = 20
_MOST_PLACES = 10_000


@dataclass(slots=True)
class _Place:
    gave: int = 0  # pages that gave records, now or before
    misfits: int = 0  # pages that did not
    dismissed: int = 0  # misfits that were let go unseen, while none had given any
    lost: int = 0  # pages that could not be fetched, at addresses like the wrapper's
    lost_elsewhere: int = 0
    has_copies: bool = False


class Expectations:
    def __init__(self, wrapper: Wrapper, addresses: Addresses, excused: Collection[str]) -> None:
        """`excused` are the pages that the user has just accepted as giving nothing."""
        self._addresses, self._excused = addresses, excused
        self._places: defaultdict[tuple[object, str], _Place] = defaultdict(_Place)
        self._lost_for_sure = 0
        self.use(wrapper)

    def use(self, wrapper: Wrapper) -> None:
        """Go on with another version, whose pages may look different."""
        self._wrapper, self._usual = wrapper, UsualLook()
        self._known = set(known_urls(wrapper))
        self._forms = {address_shape(url).form for url in self._known}
        self._shapes: set[tuple[str, str]] = set()
        self._has_ancestry = bool(profile_of(wrapper).ancestry)
        self.strangers = OtherLists(wrapper) if wrapper.is_list else OtherPages(wrapper, self._is_alike)

    def meet(self, visit: Visit, page: Page, inspection: Inspection, claim: Claim) -> WatchedPage:
        """A new page, counted for the place that it was linked from."""
        url, shape = page.url or "", address_shape(visit.asked_url)
        met = WatchedPage(
            url, inspection, claim, self._key(visit.place, visit.asked_url), True, False, visit.progress
        )
        if not inspection.is_in_place or inspection.suspect or inspection.unusual:
            met.is_alike, met.gave_before = self._is_alike(visit.asked_url), self._gave_before(url)
        if inspection.suspect and (url in self._excused or self._addresses.had("excused", url)):
            met.is_excused = True
            self._addresses.add("excused", url)
        if claim is Claim.TRIED and inspection.records:
            met.is_stranger = self._is_stranger(met, visit.asked_url)
            self.strangers.meet(met, page)
        place = self._place(met.place)
        if self.is_plain(met) or met.gave_before:
            place.gave += 1
        else:
            place.misfits += 1
        if self.is_plain(met) and not inspection.suspect:
            self._usual.add(page)
            is_telling = not (shape.section.endswith("/") or self.strangers.must_wait(met))
            if is_telling and len(self._shapes) < _MOST_PLACES:
                self._shapes.add(shape[:2])
        return met

    def is_plain(self, page: WatchedPage) -> bool:
        """Whether its record alone shows the page to be of the wrapper's kind."""
        found = page.inspection
        if page.is_overview or not (found.records and found.is_in_place):
            return False
        if page.claim is not Claim.TRIED:
            return True
        if self._wrapper.is_list and len(found.records) == 1 and (found.suspect or found.unusual):
            return False  # an item's own page may have part of an entry's markup
        if found.suspect:
            return page.is_alike
        if self._wrapper.is_list:
            return page.is_alike or not found.gaps
        if page.is_alike and self._has_ancestry:
            return 2 * found.gaps <= len(self._wrapper.field_names)
        return found.gaps < (2 if page.is_alike else 1)

    def dismisses(self, page: WatchedPage) -> bool:
        """Whether a misfit is not worth a closer look, while the wrapper works on the pages around it."""
        place = self._place(page.place)
        if page.inspection.records or page.gave_before or place.gave or self._is_promised(page):
            return False
        if page.is_alike and place.misfits <= _HELD_PER_PLACE:
            return False
        place.dismissed += 1
        return True

    def look_at(self, page: WatchedPage, content: Page) -> None:
        if page.inspection.suspect or not self.is_plain(page):
            page.look = look_at(self._wrapper, content, page.inspection)

    def is_expected(self, page: WatchedPage) -> bool:
        """Whether a page is of the wrapper's kind, as far as the crawl has shown by now."""
        look, place = page.look, self._place(page.place)
        if page.is_excused or (page.claim is Claim.TRIED and self.strangers.excludes(page)):
            return False
        if look is None or self.is_plain(page):
            return True
        if page.inspection.records:
            if page.gave_before or self._is_promised(page):
                return True
            if look.is_digest or page.is_overview:
                return False
            is_whole = not page.inspection.suspect and page.inspection.gaps <= look.is_named
            is_vouched = place.gave > 0 and page.place[0] != SITEMAP
            return is_vouched or (is_whole and (page.is_alike or page.claim is Claim.ASKED))
        if look.obstacle == "not found" or self._is_empty_list(look):
            return False
        return page.gave_before or self._is_promised(page) or self._belongs_in(place, page, look)

    def note_copy(self, visit: Visit, url: str) -> None:
        """A page only repeated items, as a print view or a sort order does: nothing hangs on its like."""
        place = self._place(self._key(visit.place, visit.asked_url))
        place.gave, place.has_copies = max(place.gave - 1, 0), True
        self._addresses.add("copy", url)

    def note_lost(self, url: str, place: object) -> None:
        if self._gave_before(url):
            self._lost_for_sure += 1
        elif self._is_alike(url):
            self._place(self._key(place, url)).lost += 1
        else:
            self._place(self._key(place, url)).lost_elsewhere += 1

    @property
    def lost(self) -> int:
        """The expected pages that could not be fetched, or were let go before their place gave records."""
        total = self._lost_for_sure
        for (origin, _), place in self._places.items():
            if place.gave >= place.misfits and (
                place.gave > 1 or (place.lost > FEW_PAGES and not place.has_copies)
            ):
                total += place.lost + (place.lost_elsewhere if place.gave else 0)
            if place.dismissed > FEW_PAGES and place.gave >= _RELIABLE and origin != SITEMAP:
                total += place.dismissed
        return total

    def _belongs_in(self, place: _Place, page: WatchedPage, look: Look) -> bool:
        """A menu or a sitemap links to pages of several kinds, so the page itself is asked too."""
        if look.obstacle in ("block", "maintenance"):
            return place.gave > 0 or (page.is_alike and place.misfits > 1)
        if place.gave < min(2, place.misfits + (page.claim is Claim.TRIED)):
            return False
        is_many = place.misfits > FEW_PAGES and 10 * place.misfits > place.gave
        if look.has_captions or (self._usual.is_stand_in(look) and (is_many or place.gave > place.misfits)):
            return True
        if page.place[0] == SITEMAP or (self._usual.is_hub(look) and not self._wrapper.is_list):
            return False
        if is_many:
            return 4 * place.gave >= place.misfits
        return look.has_captions is None and place.gave >= _RELIABLE and not self._wrapper.is_list

    def _is_promised(self, page: WatchedPage) -> bool:
        return page.claim is Claim.NAMED or (page.place[0] == NEXT_PAGE and self._wrapper.is_list)

    def _is_stranger(self, page: WatchedPage, asked_url: str) -> bool:
        is_own = self._wrapper.claims if self._wrapper.is_list else self._is_alike
        if not self._wrapper.urls or is_own(asked_url) or is_own(page.url):
            return False
        return not (self._is_promised(page) or self._gave_before(page.url))

    def _is_empty_list(self, look: Look) -> bool:
        return self._wrapper.is_list and self._usual.is_empty_list(look, profile_of(self._wrapper).frame)

    def _gave_before(self, url: str) -> bool:
        had = self._addresses.had
        return url in self._known or (had("records", url) and not had("copy", url))

    def _is_alike(self, url: str) -> bool:
        shape = address_shape(url)
        if shape[:2] in self._shapes:
            return True
        return (shape.form in self._forms or not self._forms) and self._wrapper.claims(url)

    def _key(self, place: object, url: str) -> tuple[object, str]:
        """The wrapper's own addresses may be in any section of the site; others go by theirs.

        A row of tabs, such as `/log?id=7` and `/diff?id=7`, leads to as many kinds of page.
        """
        shape = address_shape(url)
        return place, (script_of(url) or ("" if self._wrapper.claims(url) else shape.section)) + shape.form

    def _place(self, key: tuple[object, str]) -> _Place:
        return self._places[key] if len(self._places) < _MOST_PLACES else self._places.get(key, _Place())
