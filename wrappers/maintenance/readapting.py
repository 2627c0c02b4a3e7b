"""When no field can be found by what it was, seek them all as on another site: by their names and sorts.

That is weaker proof, so every field must be found whole, and with much more confidence than `adapt` asks for.
"""

from collections.abc import Sequence
from dataclasses import replace

from wrappers.errors import LearningError, RepairError
from wrappers.maintenance.inspection import profile_of
from wrappers.maintenance.layouts import inherit
from wrappers.maintenance.relearning import Inspected
from wrappers.matching.adapting import Seeker
from wrappers.pages import Page
from wrappers.profile.building import with_profile
from wrappers.rules.wrapper import Wrapper

_CONFIDENT = 0.85
_LEAST_RECORDS = 3


def is_unrecognisable(wrapper: Wrapper, inspected: Inspected) -> bool:
    """Whether the whole layout is new. After a small change, what looks like a field may be its stand-in.

    So may any amount: one of those needs the proof of a caption or a known page.
    """
    fields = profile_of(wrapper).fields
    is_lost = not any(seen.records for _, seen in inspected)
    return is_lost and len(fields) > 1 and all(field.sort != "money" for field in fields)


def readapt(wrapper: Wrapper, pages: Sequence[Page]) -> Wrapper:
    """Raises RepairError."""
    try:
        found = Seeker(wrapper).wrapper(pages, least=_CONFIDENT)
    except LearningError as error:
        raise RepairError(str(error)) from None
    for finding in found.findings:
        if not finding.is_kept or finding.candidates[0].count < _LEAST_RECORDS:
            raise RepairError(str(finding))
    found = replace(found, urls=tuple(dict.fromkeys(wrapper.urls + found.urls)), findings=())
    found = with_profile(found, pages)
    if cut := next((one for one in profile_of(found).fields if any(one.edges) and not one.sort), None):
        raise RepairError(f"{cut.name}: nothing shows where it ends in its text")
    return inherit(found, wrapper)
