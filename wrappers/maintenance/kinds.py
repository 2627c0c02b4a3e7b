"""What a page that does not simply fit a wrapper is: a page of another kind, or one of its own gone wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from msgspec import structs

from wrappers.html.links import HREF, absolute_links
from wrappers.html.surroundings import as_echo, echoes_of
from wrappers.html.text import link_text, visible_text
from wrappers.html.tree import Tree
from wrappers.maintenance.inspection import Inspection, observe, profile_of
from wrappers.maintenance.obstacles import name_obstacle
from wrappers.pages import Page
from wrappers.profile.ancestry import ancestry_of
from wrappers.profile.novelty import neighbourhood_of
from wrappers.profile.observing import values_of
from wrappers.profile.placement import is_in_entry
from wrappers.rules.wrapper import Wrapper
from wrappers.urls import without_index

_SAMPLED_PAGES, _MENU_PAGES = 10, 3


@dataclass(frozen=True, slots=True)
class Look:
    """What a page shows of its kind."""

    length: int
    links: int
    link_names: frozenset[str]
    obstacle: str | None = None
    has_captions: bool | None = None
    """Whether it has the words that stand before the wrapper's fields. None if too few fields have any."""
    is_named: bool = False
    """Its title or address repeats a value, as those of the wrapper's pages do."""
    is_digest: bool = False
    """Its record is the first of several, or is a link to the page that it comes from."""


class UsualLook:
    """What the first healthy pages of a crawl look like. Until there is one, no page stands out."""

    def __init__(self) -> None:
        self._looks: list[Look] = []
        self._menu: frozenset[str] = frozenset()

    def add(self, page: Page) -> None:
        if len(self._looks) < _SAMPLED_PAGES:
            self._looks.append(look := _outline(page))
            self._menu = self._menu & look.link_names if len(self._looks) > 1 else look.link_names

    def is_stand_in(self, look: Look) -> bool:
        """Whether a page lacks the links that the site puts on every page, as consent and block pages do."""
        return len(self._menu & look.link_names) < min(3, len(self._menu) / 4)

    def is_hub(self, look: Look) -> bool:
        return bool(self._looks) and look.links > max(usual.links for usual in self._looks) + 2

    def is_empty_list(self, look: Look, frame: int) -> bool:
        """Whether a page has no room for records. `frame` is the length of a list page without them."""
        if not self._looks or self.is_stand_in(look) or look.obstacle:
            return False
        records = median(usual.length for usual in self._looks) - frame
        return look.length < frame + min(0.15 * frame + 120, records / 2)


class Menu:
    """The links that the first pages with records all have."""

    def __init__(self) -> None:
        self._links: dict[str, str] = {}
        self._pages = 0

    @property
    def is_known(self) -> bool:
        return self._pages >= _MENU_PAGES

    @property
    def links(self) -> list[str]:
        return list(self._links.values())

    def add(self, page: Page) -> None:
        if self._pages < _SAMPLED_PAGES:
            hrefs = [link_text(href).partition("#")[0] for href in HREF.findall(page.text)]
            links = [*absolute_links(hrefs, page), page.url or ""]  # a menu may not link to the current page
            named = {without_index(link): link for link in links}
            self._links = {name: named[name] for name in named if name in self._links or not self._pages}
            self._pages += 1

    def has(self, url: str) -> bool:
        return self.is_known and without_index(url) in self._links


def look_at(wrapper: Wrapper, page: Page, inspection: Inspection) -> Look:
    if inspection.records:
        obstacle = name_obstacle(page) if inspection.suspect else None
        is_framed = inspection.is_in_place and profile_of(wrapper).ancestry
        is_digest = inspection.is_teaser or (
            not (wrapper.is_list or is_framed) and _has_more_records(wrapper, page, inspection)
        )
        return Look(
            len(page.text), 0, frozenset(), obstacle, None, _is_named(wrapper, page, inspection), is_digest
        )
    captions = [field.captions for field in profile_of(wrapper).fields if field.captions]
    text = visible_text(page.text).casefold() if len(captions) > 1 else ""
    shown = sum(any(caption in text for caption in own) for own in captions)
    has_captions = 2 * shown > len(captions) if len(captions) > 1 else None
    return replace(_outline(page), obstacle=name_obstacle(page), has_captions=has_captions)


def is_overview(wrapper: Wrapper, page: Page) -> bool:
    """Whether a record is pieced together from a list, as from its heading and its first entry's date."""
    seen, fields = observe(wrapper, page), profile_of(wrapper).fields
    record = neighbourhood_of(seen.first, fields, Tree(page.text, page.plain), (0, len(page.text)))
    return any(field.familiar and is_in_entry(field, record) for field in fields)


def with_ancestry(wrapper: Wrapper, pages: Sequence[Page]) -> Wrapper:
    """The wrapper, expecting its records in the elements where these pages have theirs."""
    seen = [found for page in pages if (found := observe(wrapper, page)).records]
    return structs.replace(profile_of(wrapper), ancestry=ancestry_of(seen)).attached_to(wrapper)


def _is_named(wrapper: Wrapper, page: Page, inspection: Inspection) -> bool:
    places = echoes_of(page)
    return any(
        as_echo(value) in places[place]
        for field in profile_of(wrapper).fields
        for place in field.echoes
        for value in values_of(inspection.records, field.path)
    )


def _outline(page: Page) -> Look:
    links = HREF.findall(page.text)
    # The last part of a link is the same from any folder.
    names = frozenset(link.rstrip("/").rpartition("/")[2] for link in links)
    return Look(len(page.text), len(links), names)


def _has_more_records(wrapper: Wrapper, page: Page, inspection: Inspection) -> bool:
    unmarked = Wrapper(tuple(replace(layout, marks=(), resumes=False) for layout in wrapper.layouts))
    others = unmarked.extract(page.text[inspection.span[1] :])
    return any(len(other) >= max(len(inspection.records[0]), 2) for other in others)
