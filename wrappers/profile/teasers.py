"""Tell an item's own page from one that only announces it, as a blog's front page does its latest post."""

import re
from collections.abc import Iterable, Mapping, Sequence

from wrappers.html.links import absolute_links
from wrappers.html.surroundings import as_echo, echoes_of, past_opening_tags
from wrappers.html.text import link_text
from wrappers.pages import Page
from wrappers.profile.model import Path
from wrappers.profile.observing import Observation
from wrappers.rules.located import Located
from wrappers.text.words import has_letters
from wrappers.urls import site_of, without_index

_LINK = re.compile(r"""<a\s[^>]*?href\s*+=\s*+["']?([^"'\s>#]++)[^>]*+>""", re.IGNORECASE)
_BEFORE = 400


def is_teaser(seen: Observation, echoes: Mapping[Path, Sequence[str]]) -> bool:
    """Whether a value that the title or the address of its own page repeats is here a link to that page."""
    page = seen.page
    for path, places in echoes.items() if not seen.is_list else ():
        if (value := seen.place(path)) and (link := _link_around(page, value)):
            is_elsewhere = link != page.url and site_of(link) == site_of(page.url or "")
            if is_elsewhere and not any(as_echo(value) in echoes_of(page)[place] for place in places):
                return True
    return False


def is_own_page(seen: Observation, varied: Iterable[Path]) -> bool:
    """Whether a list's only record links to the very page, which then is the item's and no list.

    So is a page with no such link whose title names the record.
    """
    page = seen.page
    if not (seen.is_list and len(seen.records) == 1 and page.url):
        return False
    values = list(filter(None, map(seen.place, varied)))
    links = [value if site_of(value) else _link_around(page, value) for value in values]
    if any(links):
        return any(without_index(link) == without_index(page.url) for link in links)
    return any(has_letters(value) and as_echo(value) in echoes_of(page)["title"] for value in values)


def _link_around(page: Page, value: Located) -> str:
    before = page.text[max(0, value.start - _BEFORE) : past_opening_tags(page.text, value.start, value.end)]
    found = _LINK.search(before.rpartition("</")[2])
    return absolute_links([link_text(found[1])], page)[0] if found else ""


def lacks_name(seen: Observation, echoes: Mapping[Path, Sequence[str]]) -> bool:
    """Whether a record has none of the values that name the wrapper's pages, as on an archive's."""
    return bool(echoes) and not seen.is_list and not any(map(seen.place, echoes))
