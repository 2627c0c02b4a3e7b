"""Carry a profile over to a new layout, or to two layouts that a site serves at once."""

from dataclasses import replace

from msgspec import structs

from wrappers.maintenance.inspection import profile_of
from wrappers.profile.checking import Kind
from wrappers.profile.model import Field
from wrappers.profile.patterns import mix
from wrappers.rules.wrapper import Wrapper

_INHERITED_PAGES = 20


def combine(new: Wrapper, old: Wrapper) -> Wrapper:
    """A wrapper that tries the layouts of `new`, then those of `old`, and expects the pages of either."""
    both = replace(
        new,
        layouts=tuple(dict.fromkeys(new.layouts + old.layouts)),
        urls=tuple(dict.fromkeys(new.urls + old.urls)),
        classes={**old.classes, **new.classes},
    )
    profile = profile_of(new)
    earlier = {field.path: field for field in profile_of(old).fields}
    fields = tuple(_either(field, earlier.get(field.path, field)) for field in profile.fields)
    ancestry = tuple(ancestor for ancestor in profile.ancestry if ancestor in profile_of(old).ancestry)
    return structs.replace(profile, fields=fields, ancestry=ancestry).attached_to(both)


def inherit(new: Wrapper, old: Wrapper) -> Wrapper:
    """The repaired wrapper, with what the old one knew of the values, which outlast a redesign."""
    profile, before = profile_of(new), profile_of(old)
    earlier = {field.path: field for field in before.fields}
    weight = profile.pages / (profile.pages + min(before.pages, _INHERITED_PAGES))
    fields = tuple(_heir(field, earlier[field.path], weight) for field in profile.fields)
    return structs.replace(profile, fields=fields).attached_to(new)


def _heir(new: Field, old: Field, weight: float) -> Field:
    missing = mix(old.faults.get(Kind.MISSING, 0), new.faults.get(Kind.MISSING, 0), weight)
    return structs.replace(
        new,
        presence=mix(old.presence, new.presence, weight),
        values=old.values.towards(new.values),
        elsewhere=old.elsewhere,
        faults=new.faults | ({str(Kind.MISSING): missing} if missing else {}),
    )


def _either(new: Field, old: Field) -> Field:
    return structs.replace(
        new,
        presence=min(new.presence, old.presence),
        values=new.values.towards(old.values),
        captions=tuple(dict.fromkeys(new.captions + old.captions)) if new.captions and old.captions else (),
        holders=tuple(dict.fromkeys(new.holders + old.holders)),
        familiar=None if old.familiar is None else tuple(dict.fromkeys((new.familiar or ()) + old.familiar)),
        tallies={tag: extra for tag, extra in new.tallies.items() if tag in old.tallies},
        faults={
            kind: max(new.faults.get(kind, 0), old.faults.get(kind, 0)) for kind in new.faults | old.faults
        },
    )
