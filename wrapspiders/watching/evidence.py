"""The pages that speak against a wrapper, and what they add up to."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from wrappers.maintenance.verification import judge
from wrapspiders.watching.ledger import Failure

if TYPE_CHECKING:
    from scrapy import Request

    from wrappers import Wrapper
    from wrappers.maintenance.inspection import Inspection
    from wrapspiders.watching.visits import Progress

FEW_PAGES = 5
_FEW_SHARE = 0.1
_RECENT_PAGES = 50
_REMEMBERED_SHAPES = 10_000
_REPORTED_REASONS = 5
_BARRIERS = ("block", "login", "maintenance")


@dataclass(eq=False)
class Held:
    """A page that waits for a verdict. Its response is in the store, under the token."""

    url: str
    inspection: Inspection
    obstacle: str | None
    is_stray: bool
    """It has no record, but nothing shows that it ought to have one."""
    place: int
    streak: int
    progress: Progress
    request: Request | None = None
    token: str = ""

    @property
    def is_suspect(self) -> bool:
        return bool(self.inspection.suspect) and not self.is_stray

    @property
    def reason(self) -> str:
        if self.obstacle:
            return f"{'an' if self.obstacle[0] in 'aeiou' else 'a'} {self.obstacle} page"
        return self.inspection.suspect or self.inspection.unusual or "the pages around it have changed"


class Evidence:
    """The recent past of one version of a wrapper."""

    def __init__(self, is_proven: bool = False) -> None:
        self.is_proven = is_proven
        """Some page has shown that it works."""
        self.is_in_doubt = False
        """Pages that passed one by one look wrong together, so all are held until the next verdict."""
        self.has_gaps = False
        """A verdict has shown that healthy pages may lack part of the template."""
        self.pages = 0
        self.streak = 0
        """The suspect pages in a row, up to now."""
        self.calm = 0
        """The ordinary pages in a row, up to now."""
        self._recent: deque[tuple[int, Inspection]] = deque(maxlen=_RECENT_PAGES)

    def is_ordinary(self, inspection: Inspection) -> bool:
        """An optional field may be absent, but if its markup is gone too, it may only have moved."""
        is_whole = inspection.is_intact or self.has_gaps
        return is_whole and not (inspection.suspect or inspection.unusual or self.is_in_doubt)

    def add(self, inspection: Inspection) -> None:
        self.pages += 1
        self.streak = self.streak + 1 if inspection.suspect else 0
        self.calm = self.calm + 1 if self.is_ordinary(inspection) else 0
        if not inspection.suspect:
            self._recent.append((self.pages, inspection))

    def passed_since(self, place: int) -> list[Inspection]:
        return [inspection for number, inspection in self._recent if number >= place]

    def drift(self, wrapper: Wrapper, since: int = 0) -> list[str]:
        """What is wrong with the pages that passed one by one, when they are taken together."""
        passed = self.passed_since(since)
        if not passed or (verdict := judge(wrapper, passed)).ok:
            return []
        return [str(change) for change in verdict.changes] or ["the values do not fit the profile"]


class UrlShapes:
    """Tells whether an address looks like one that has given records."""

    def __init__(self) -> None:
        self._shapes: set[tuple[object, ...]] = set()

    def add(self, url: str) -> None:
        if len(self._shapes) < _REMEMBERED_SHAPES:
            self._shapes.add(_shape(url))

    def __contains__(self, url: str) -> bool:
        return _shape(url) in self._shapes


def are_few(suspects: list[Held], earlier: int, pages: int) -> bool:
    """Whether these, with the `earlier` ones, are the odd pages that any site has."""
    is_burst = any(held.streak > FEW_PAGES for held in suspects)
    return not is_burst and len(suspects) + earlier <= max(FEW_PAGES, _FEW_SHARE * pages)


def describe(suspects: list[Held], pages: int, drift: Sequence[str] = (), others: int = 0) -> Failure:
    if drift:
        return Failure("layout", ["the pages, taken together, do not fit", *drift])
    barriers = Counter(held.obstacle for held in suspects if held.obstacle in _BARRIERS)
    if 2 * barriers.total() > len(suspects):
        [(kind, number)] = barriers.most_common(1)
        example = next(held.url for held in suspects if held.obstacle == kind)
        return Failure(
            "blocked", [f"the site answers with {kind} pages ({number:,} so far), as at {example}"]
        )
    examples = {re.sub(r"""(['"]).*\1|\d+""", "", held.reason): held for held in reversed(suspects)}
    reasons = [f"{held.url}: {held.reason}" for held in list(examples.values())[:_REPORTED_REASONS]]
    return Failure("layout", [f"{len(suspects) + others:,} of {pages:,} pages do not fit", *reasons])


def _shape(url: str) -> tuple[object, ...]:
    parts = urlsplit(url)
    *folders, name = parts.path.strip("/").split("/")
    section = re.sub(r"\d+", "0", folders[0]) if folders else ""
    return parts.netloc, section, len(folders), bool(name)
