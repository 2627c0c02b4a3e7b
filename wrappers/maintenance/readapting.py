"""When the fields cannot be proved one by one, seek them all together, as on another site.

A list of news has no known record after a redesign, and its links and dates may have a new form. That is
weaker proof than a repair has otherwise, so each field must also be what it was, and have no close rival.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from wrappers.errors import LearningError, RepairError
from wrappers.findings import Finding
from wrappers.html.text import fold
from wrappers.maintenance.inspection import Inspection, inspect_page, profile_of
from wrappers.maintenance.layouts import inherit
from wrappers.maintenance.relabelling import RivalryError, Told, TracelessError
from wrappers.maintenance.relearning import Inspected
from wrappers.maintenance.standins import has_known_values, is_called_by_name
from wrappers.matching.adaptation.forms import file_share
from wrappers.matching.adapting import Seeker
from wrappers.profile.building import with_profile
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Profile
from wrappers.profile.neighbourhood import quote
from wrappers.profile.observing import values_of
from wrappers.rules.wrapper import Wrapper

_EVIDENT, _CONFIDENT, _RIVAL = 0.95, 0.85, 0.15
_LEAST_RECORDS = 3
_ALIKE = 0.2  # new values of one field have about 0.6, and other texts of their length 0.04
_WHOLE = ("", ""), (":", "")  # the edges of a value that is a text by itself, or all after a caption
_KEPT = 0.6  # of the known records
_NAMING = 0.8  # the variety of values by which records are known again


def may_readapt(wrapper: Wrapper, inspected: Inspected) -> bool:
    """A list's records hold their fields together. On a page of one, the whole layout must be new."""
    fields = profile_of(wrapper).fields
    is_lost = not any(seen.records for _, seen in inspected)
    is_free = is_lost and all(field.sort != "money" for field in fields)
    return len(fields) > 1 and (wrapper.is_list or is_free)


def readapt(wrapper: Wrapper, inspected: Inspected, told: Told) -> Wrapper:
    """A wrapper of one layout, with the old one's fields. Raises RepairError."""
    pages = [page for page, _ in inspected]
    try:
        found = Seeker([wrapper, told] if told else wrapper).wrapper(pages)
    except LearningError as error:
        raise TracelessError(str(error)) from None
    findings = {finding.field: finding for finding in found.findings}
    for finding in findings.values():
        if not finding.is_kept or finding.candidates[0].count < _LEAST_RECORDS:
            raise RepairError(f"{finding.field}: {finding.doubt}")
    if all(any(rival.confidence >= _CONFIDENT for rival in one.candidates[1:]) for one in found.findings):
        raise RivalryError(f"{found.findings[0].field}: {found.findings[0].doubt}")
    found = replace(found, urls=tuple(dict.fromkeys(wrapper.urls + found.urls)), findings=())
    found = with_profile(found, pages)
    seen, before = [inspect_page(found, page) for page in pages], profile_of(wrapper)
    fields = {field.path: field for field in profile_of(found).fields}
    for was in before.fields:
        values = [value for one in seen for value in values_of(one.records, was.path)]
        finding, now = findings[was.name], fields[was.path]
        if was.name in told:
            is_same = fold(told[was.name]) in map(fold, values)
        else:
            is_evident = finding.confidence >= _EVIDENT or fmean(map(was.values.likeness, values)) >= _ALIKE
            is_same = _is_unrivalled(was, now, finding, values)
            is_same = is_same and _is_same_field(was, now, is_evident, before, seen)
        if not is_same:
            raise RepairError(f"{was.name}: {finding.doubt}")
        if now.edges not in _WHOLE and not (was.sort or was.known_links or was.name in told):
            raise RepairError(
                f"{was.name}: nothing shows that it is just {quote(values[0])} of a longer text"
            )
    return inherit(found, wrapper)


def _is_unrivalled(was: Field, now: Field, finding: Finding, values: Sequence[str]) -> bool:
    """Any date or link looks like the field's, so of several in a record it must have the field's name."""
    best = finding.candidates[0]
    others = [one for one in finding.candidates[1:] if one.values[0] not in values]
    if any(other.confidence >= _RIVAL for other in others):
        return False
    if (was.sort == "date" or was.known_links) and not is_called_by_name(was, now):
        alike = (one for one in others if file_share(one.values) == file_share(best.values))
        if any(2 * other.count > best.count and len(other.values) > 1 for other in alike):
            return False
    return best.confidence >= _CONFIDENT


def _is_same_field(
    was: Field, now: Field, is_evident: bool, profile: Profile, seen: Sequence[Inspection]
) -> bool:
    """`is_evident` says that the new values' look, or the match's confidence, leaves no doubt."""
    if was.sort == "money":
        return is_called_by_name(was, now)
    if was.sort == "date" or was.known_links or has_known_values(was, profile, seen):
        return True
    is_named = is_called_by_name(was, now)
    naming = (one for one in profile.fields if one.values.variety > _NAMING and not one.sort)
    most = max((_recurring(one, seen) for one in naming), default=0.0)
    if not is_named and most > _KEPT and _recurring(was, seen) < most / 2:
        return False  # these are the known records, so it is another thing about them
    return is_named or is_evident


def _recurring(field: Field, seen: Sequence[Inspection]) -> float:
    """The share of a field's known values that it has again."""
    given = {value[:KNOWN_CHARACTERS] for one in seen for value in values_of(one.records, field.path)}
    return fmean([value in given for own in field.known for value in own] or [0])
