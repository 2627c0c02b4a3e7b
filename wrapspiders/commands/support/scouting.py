"""From any page of a site, such as its home page, find the pages that have the wanted fields."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import log1p
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from wrappers.errors import WrapperError
from wrappers.pages import Page
from wrappers.urls import AddressShape, address_shape
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.gathering import Frontier, Kind, gather
from wrapspiders.commands.support.terminal import progress

if TYPE_CHECKING:
    from wrappers.labelling import Seeker

_MOST_TRIES, _USUAL_TRIES = 40, 15  # requests; the latter once some pages have most of the fields
_RATED_PAGES = 3
_HOME = re.compile(r"(?:/[a-z]{2}(?:[-_][A-Za-z]{2})?)?/?(?:(?:index|default|home)(?:\.\w+)?)?")


def scout(fetcher: Fetcher, seeker: "Seeker", given: Mapping[str, Page], count: int) -> dict[str, Page]:
    """Pages of one kind, `count` in all if there are so many. Several pages, or a file, are of that kind."""
    pages = dict(given)
    (name, page), *others = given.items()
    if page.url and not others and count > 1:
        start = _Sample(Kind([page]), address_shape(page.url))
        start.add(name, page, seeker)
        if start.share <= 0.5 or _HOME.fullmatch(urlsplit(page.url).path):
            pages = _explore(fetcher, seeker, start).pages
    return pages | gather(fetcher, pages, max(count - len(pages), 0))


@dataclass
class _Sample:
    """Some pages that are built alike, and how far they have the fields."""

    kind: Kind
    shape: AddressShape
    pages: dict[str, Page] = field(default_factory=dict)
    share: float = 0.0
    merit: float = 0.0

    def add(self, name: str, page: Page, seeker: "Seeker") -> None:
        self.pages[name] = page
        if len(self.pages) <= _RATED_PAGES:
            kept = [one for one in seeker.findings(self.pages.values()) if one.is_kept]
            self.share = len(kept) / len(seeker.names)
            self.merit = sum(one.confidence + log1p(one.candidates[0].count) / 8 for one in kept)


def _explore(fetcher: Fetcher, seeker: "Seeker", start: _Sample) -> _Sample:
    """Try each shape of address that the site links to, and then more of the most promising."""
    samples, frontier = [start], Frontier(list(start.pages.values()))
    best = start
    with progress("Looking for the pages that have these fields") as report:
        for tries in range(_MOST_TRIES):
            is_tested = len(best.pages) >= _RATED_PAGES
            if (best.share == 1 and is_tested) or (best.share > 0.5 and tries >= _USUAL_TRIES):
                break
            is_promising = best is not start and best.share > 0.5 and not is_tested and tries % 3
            if not (url := frontier.take_one(best.shape if is_promising else None)):
                break
            [(_, page)] = fetcher.attempts([url], own=False)
            if isinstance(page, WrapperError) or not frontier.add_links(page):
                continue
            report(f"Looking for the pages that have these fields: {tries + 1} tried")
            if all(page.text != seen.text for one in samples for seen in one.pages.values()):
                shape = address_shape(url)
                own = next((one for one in samples if one.kind.resembles(page, one.shape == shape)), None)
                if own is None:
                    samples.append(own := _Sample(Kind([page]), shape))
                own.add(page.url or url, page, seeker)
                best = max(samples, key=lambda one: one.merit)
    return best
