"""What `wrapspiders` uses of verification and repair, to judge a crawl page by page."""

from wrappers.maintenance.following import absorb, is_surveyed, known_urls, summarize, with_neighbourhoods
from wrappers.maintenance.inspection import Inspection, inspect_page, profile_of
from wrappers.maintenance.kinds import Look, UsualLook, look_at, with_ancestry
from wrappers.maintenance.known import known_pages
from wrappers.maintenance.layouts import combine
from wrappers.maintenance.obstacles import name_obstacle
from wrappers.maintenance.proof import require_proof
from wrappers.maintenance.recurring import Recurrences
from wrappers.maintenance.verification import judge

__all__ = [
    "Inspection",
    "Look",
    "Recurrences",
    "UsualLook",
    "absorb",
    "combine",
    "inspect_page",
    "is_surveyed",
    "judge",
    "known_pages",
    "known_urls",
    "look_at",
    "name_obstacle",
    "profile_of",
    "require_proof",
    "summarize",
    "with_ancestry",
    "with_neighbourhoods",
]
