"""What `wrapspiders` uses of verification and repair, to judge a crawl page by page."""

from wrappers.maintenance.comparing import rule_changes, rules_by_field
from wrappers.maintenance.following import (
    absorb,
    is_surveyed,
    known_urls,
    summarize,
    summarize_fields,
    with_neighbourhoods,
)
from wrappers.maintenance.inspection import Inspection, inspect_page, profile_of
from wrappers.maintenance.kinds import Look, Menu, UsualLook, is_overview, look_at, with_ancestry
from wrappers.maintenance.known import known_pages
from wrappers.maintenance.layouts import combine
from wrappers.maintenance.obstacles import name_obstacle
from wrappers.maintenance.outputs import judge_output, profile_output
from wrappers.maintenance.proof import require_proof
from wrappers.maintenance.recurring import Recurrences
from wrappers.maintenance.verification import bayes_factor, judge
from wrappers.profile.checking import Kind
from wrappers.profile.model import Profile
from wrappers.profile.observing import values_of
from wrappers.selecting.recalling import recall_selector
from wrappers.selecting.selector import Selector, Selectors

__all__ = [
    "Inspection",
    "Kind",
    "Look",
    "Menu",
    "Profile",
    "Recurrences",
    "Selector",
    "Selectors",
    "UsualLook",
    "absorb",
    "bayes_factor",
    "combine",
    "inspect_page",
    "is_overview",
    "is_surveyed",
    "judge",
    "judge_output",
    "known_pages",
    "known_urls",
    "look_at",
    "name_obstacle",
    "profile_of",
    "profile_output",
    "recall_selector",
    "require_proof",
    "rule_changes",
    "rules_by_field",
    "summarize",
    "summarize_fields",
    "values_of",
    "with_ancestry",
    "with_neighbourhoods",
]
