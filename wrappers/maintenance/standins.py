"""A site may drop a field and show another of its sort in the same place: a deposit where the price was."""

from collections.abc import Collection, Sequence

from wrappers.errors import RepairError
from wrappers.html.captions import same_caption
from wrappers.maintenance.inspection import Inspection
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Profile
from wrappers.profile.observing import values_of
from wrappers.text.subjects import names_field

_NAMED = 2  # fields under their own captions, which show that the site still calls things by their names
_UNIQUE, _TELLING = 0.95, 12  # the variety of values, and the characters of one, that rule out chance


def require_no_stand_in(
    old: Profile, new: Profile, pairs: Sequence[tuple[Inspection, Inspection]], told: Collection[str]
) -> None:
    """Where other fields stand under their names, one under a strange caption needs its known values.

    `pairs` are each page before and after the repair.
    """
    before = {field.path: field for field in old.fields}
    captioned = [(before[field.path], field) for field in new.fields if field.captions]
    strange = [(was, now) for was, now in captioned if not is_called_by_name(was, now)]
    for was, now in strange if len(captioned) - len(strange) >= _NAMED else ():
        is_kept = all(values_of(a.records, was.path) == values_of(b.records, was.path) for a, b in pairs)
        is_kept |= not set(was.echoes).isdisjoint(now.echoes)
        is_vouched = is_kept or was.name in told or has_known_values(was, old, [after for _, after in pairs])
        if not (is_vouched or was.sort == "date" or was.known_links):  # these have their sort for proof
            raise RepairError(f"{was.name}: nothing shows that it is what stands under {now.captions[0]!r}")


def is_called_by_name(was: Field, now: Field) -> bool:
    is_captioned = any(same_caption(one, other) for one in was.captions for other in now.captions)
    return is_captioned or any(names_field(text, was.path[-1]) for text in (*now.captions, now.names))


def has_known_values(field: Field, profile: Profile, inspections: Sequence[Inspection]) -> bool:
    """Whether most of those on the known pages are found again, or on any page if they name their records."""
    found = {
        (one.url, value[:KNOWN_CHARACTERS])
        for one in inspections
        for value in values_of(one.records, field.path)
    }
    urls, values = {one.url for one in inspections}, {value for _, value in found}
    known = [(url, value) for url, own in zip(profile.known, field.known, strict=False) for value in own]
    again = [pair in found for pair in known if pair[0] and pair[0] in urls]
    is_telling = field.values.variety > _UNIQUE and any(
        len(one) > _TELLING and one in values for _, one in known
    )
    return is_telling or 2 * sum(again) > len(again)
