"""Recognise a page that only announces an item, as a blog's front page shows its latest post."""

import re
from collections.abc import Mapping, Sequence

from wrappers.html.links import absolute_links
from wrappers.html.surroundings import as_echo, echoes_of, past_opening_tags
from wrappers.html.text import link_text
from wrappers.profile.model import Path
from wrappers.profile.observing import Observation
from wrappers.urls import site_of

_LINK = re.compile(r"""<a\s[^>]*?href\s*+=\s*+["']?([^"'\s>#]++)[^>]*+>""", re.IGNORECASE)
_BEFORE = 400


def is_teaser(seen: Observation, echoes: Mapping[Path, Sequence[str]]) -> bool:
    """Whether a value that the title or the address of its own page repeats is here a link to that page."""
    page = seen.page
    for path, places in echoes.items() if not seen.is_list else ():
        if not (value := seen.place(path)):
            continue
        before = page.text[
            max(0, value.start - _BEFORE) : past_opening_tags(page.text, value.start, value.end)
        ]
        if found := _LINK.search(before.rpartition("</")[2]):
            [link] = absolute_links([link_text(found[1])], page)
            is_elsewhere = link != page.url and site_of(link) == site_of(page.url or "")
            if is_elsewhere and not any(as_echo(value) in echoes_of(page)[place] for place in places):
                return True
    return False


def lacks_name(seen: Observation, echoes: Mapping[Path, Sequence[str]]) -> bool:
    """Whether a record has none of the values that name the wrapper's pages, as on an archive's."""
    return bool(echoes) and not seen.is_list and not any(map(seen.place, echoes))
