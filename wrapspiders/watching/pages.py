"""A page as one wrapper's monitor sees it, from its arrival to its fate."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy import Request

    from wrappers.upkeep import Inspection, Look
    from wrapspiders.watching.visits import Claim, Progress


class State(Enum):
    """A page arrives `NEW`, may be `HELD`, and ends in one of the others. A repair makes it new again."""

    NEW = auto()
    HELD = auto()
    DELIVERED = auto()
    WITHHELD = auto()
    OTHER_KIND = auto()


@dataclass(eq=False, slots=True)
class WatchedPage:
    url: str
    inspection: Inspection
    claim: Claim
    place: tuple[object, str]
    """Where it was linked from, and the form of the address that was asked for."""
    is_alike: bool
    """Its address is like those of the wrapper's pages."""
    gave_before: bool
    progress: Progress
    look: Look | None = None
    """None if it plainly is of the wrapper's kind."""
    is_stranger: bool = False
    """Nothing but its markup says that it is one of the wrapper's pages."""
    is_overview: bool = False
    """It is a stranger, and its record is pieced together from a list."""
    headings: tuple[str, ...] = ()
    """It is a stranger, and these words head the columns of its list."""
    is_excused: bool = False
    """The user has accepted a run in which it did not fit."""
    state: State = State.NEW
    number: int = 0
    """How many of the wrapper's pages had come by then."""
    streak: int = 0
    """The suspect pages in a row, up to this one."""
    request: Request | None = None
    """While it is held, the request by which it can be delivered again."""
    token: str = ""

    @property
    def obstacle(self) -> str | None:
        return self.look.obstacle if self.look else None

    @property
    def reason(self) -> str:
        if self.obstacle:
            return f"{'an' if self.obstacle[0] in 'aeiou' else 'a'} {self.obstacle} page"
        return self.inspection.suspect or self.inspection.unusual or "the pages around it have changed"
