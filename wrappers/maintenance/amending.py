"""What the old rules still find, with each unproven value replaced by the one that witnesses point to."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from wrappers.html.slots import Piece
from wrappers.html.tree import Tree
from wrappers.maintenance.inspection import Inspection
from wrappers.profile.additions import without_addition
from wrappers.profile.amounts import stated_amounts, successor, with_cents
from wrappers.profile.checking import GRAVE
from wrappers.profile.model import Field, Path
from wrappers.profile.neighbourhood import Neighbourhood, Sign, Topic
from wrappers.profile.novelty import neighbourhood_of
from wrappers.profile.observing import Observation
from wrappers.profile.placement import own_values

_OF_ONE_VALUE = frozenset({Topic.ADDITION, Topic.SPLIT, Topic.SEVERAL, Topic.STRUCK, Topic.RIVAL})


def signs_against(field: Field, inspection: Inspection) -> list[Sign]:
    """The signs against a field's values; a stray record's count against all its fields."""
    signs = (fault.sign for fault in inspection.faults if fault.sign)
    return [sign for sign in signs if sign.field.path == field.path or sign.topic is Topic.STRAY]


def lacks_by_content(field: Field, inspection: Inspection) -> bool:
    """Whether a page is in doubt only over other fields' values, so that it may well just lack this one."""
    grave = [fault for fault in inspection.faults if fault.kind in GRAVE]
    return bool(grave) and all(fault.sign for fault in grave) and not signs_against(field, inspection)


def bystanders(fields: Sequence[Field], inspections: Sequence[Inspection]) -> set[Path]:
    """Where the layout stands and only single values are in doubt, the fields that have no fault."""
    faults = [fault for found in inspections for fault in found.faults]
    doubted = {fault.field for fault in faults if fault.sign and fault.sign.topic in _OF_ONE_VALUE}
    is_local = all(
        fault.sign.topic in _OF_ONE_VALUE if fault.sign else fault.field in doubted
        for fault in faults
        if fault.kind in GRAVE
    )
    if not (doubted and is_local and all(found.is_intact for found in inspections)):
        return set()
    faulty = {fault.field for fault in faults}
    return {field.path for field in fields if field.name not in faulty}


def persists(sign: Sign, was: Sequence[str], now: Sequence[str]) -> bool:
    """Whether a field's new values on a page are open to the same doubt as the old ones."""
    if sign.topic in (Topic.TRACE, Topic.SKIPPED):
        return len(now) <= len(was) and set(now) <= set(was)
    if sign.topic is Topic.PASSED:
        return not any(value in sign.other for value in now)
    if len(now) < len(was) and sign.topic not in (Topic.FOREIGN, Topic.STRAY):
        return True  # to drop a value is no answer to a doubt about which one it is
    return 0 < was.count(sign.value) <= now.count(sign.value)


def amended(
    field: Field, fields: Sequence[Field], seen: Observation, inspection: Inspection, tree: Tree
) -> Iterator[Piece]:
    """A field's values on a page, one a record. An unproven one stays unless something says better."""
    signs = signs_against(field, inspection)
    stated = set() if seen.is_list else stated_amounts(tree.text)
    for span in seen.spans or [(0, len(tree.text))]:
        record = neighbourhood_of(seen.locate(span), fields, tree, span)
        own = [sign for sign in signs if span[0] <= sign.at < span[1]]
        if any(sign.topic is Topic.STRAY for sign in signs if sign.at <= span[0] < sign.until):
            continue
        if piece := _mended(field, record, own, stated):
            yield piece


def _mended(field: Field, record: Neighbourhood, signs: Sequence[Sign], stated: set[Decimal]) -> Piece | None:
    value = record.places.get(field.path)
    if value is None:
        traces = [sign for sign in signs if sign.topic is Topic.TRACE]
        return Piece(traces[0].other, traces[0].at, traces[0].until) if len(traces) == 1 else None
    topics = {sign.topic for sign in signs if field.path in record.starts}
    if topics and field.sort == "money" and (current := successor(field, record, stated)):
        return Piece(str(current), current.start, current.end)
    if Topic.SPLIT in topics:
        value = with_cents(field, record)
    is_astray = Topic.RIVAL in topics and Sign(field, Topic.PLACE, record.place(field.path)).is_new
    if Topic.FOREIGN in topics or is_astray:
        # The record's own value may stand further on, where the rule did not get to.
        if own := next(own_values(field, record), None):
            return Piece(own.words, own.start, own.end)
        if Topic.FOREIGN in topics:
            return None
    for sign in signs:
        if sign.topic is Topic.ADDITION:
            return Piece(without_addition(sign), value.start, value.end)
    return Piece(str(value), value.start, value.end)
