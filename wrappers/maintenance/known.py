"""Recognise a wrapper's known pages among others."""

from collections.abc import Iterator, Sequence
from functools import cache
from urllib.parse import urlsplit

from wrappers.html.surroundings import as_echo, echoes_of
from wrappers.html.text import visible_text
from wrappers.pages import Page, without_credentials
from wrappers.profile.model import Profile


def known_pages(profile: Profile, pages: Sequence[Page]) -> Iterator[tuple[int, int]]:
    """The number of each known page among the pages, and among the profile's.

    A page is known by its address or, where that is lacking or has moved, by its values.
    """
    addresses = [without_credentials(page.url or "") for page in pages]
    text_of = cache(lambda page: visible_text(page.text))
    titles = [echoes_of(page)["title"] for page in pages]
    for number, url in enumerate(profile.known):
        if url and url in addresses:
            yield addresses.index(url), number
            continue
        values, names = _remembered(profile, number)
        matches = []
        for at, (page, address) in enumerate(zip(pages, addresses, strict=True)):
            is_titled = bool(names) and all(name in titles[at] for name in names)
            is_named = is_titled or not (url and address) or _leaf(url) == _leaf(address)
            if (is_named or len(values) > 8) and _shows(text_of(page), values, is_named, is_titled):
                matches.append(at)
        if len(matches) == 1 and addresses[matches[0]] not in filter(None, profile.known):
            yield matches[0], number


def _remembered(profile: Profile, number: int) -> tuple[set[str], list[str]]:
    """A known page's values, and those that its title repeated."""
    own = [(field, value) for field in profile.fields for one in field.known[number:][:1] for value in one]
    return {value for _, value in own}, [as_echo(value) for field, value in own if "title" in field.echoes]


def _shows(text: str, values: set[str], is_named: bool, is_titled: bool) -> bool:
    """Whether a text has a known page's values. A few may also be in a box of related items."""
    length, found = sum(map(len, values)), sum(len(value) for value in values if value in text)
    if is_named and found > 15 and found >= (0.75 if is_titled else 1) * length:
        return True
    return len(values) > 8 and found > max(150, 0.6 * length)


def _leaf(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.path.rstrip("/").rpartition("/")[2].removesuffix(".html"), parts.query
