"""An entry of a snowball crawl's log. It stands apart, since spiders load without SQLAlchemy."""

from typing import Literal, NamedTuple

Outcome = Literal["page", "search", "failed", "refused"]


class Visit(NamedTuple):
    url: str
    outcome: Outcome
    links: list[str]
