"""The one standard of proof: for a doubt to be dropped, and for a new version to replace the old one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, product

from msgspec import structs

from wrappers.errors import RepairError
from wrappers.html.text import visible_text
from wrappers.maintenance.amending import bystanders, lacks_by_content, persists
from wrappers.maintenance.following import summarize
from wrappers.maintenance.inspection import Inspection, inspect_page, profile_of
from wrappers.maintenance.standins import require_no_stand_in
from wrappers.maintenance.verification import judge
from wrappers.pages import Page
from wrappers.profile.building import with_known
from wrappers.profile.checking import Checker, Fault, Kind
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Profile
from wrappers.profile.neighbourhood import Sign, Topic, quote
from wrappers.profile.novelty import LATER_IN_TITLE, NoveltyReader, with_familiar
from wrappers.profile.observing import Observation, Observer, values_of
from wrappers.profile.placement import LOST_LINK, ONE_OF_SEVERAL
from wrappers.rules.wrapper import Wrapper

_ALWAYS, _MOST_LACKING = 0.95, 0.25
_LEAST_ALIKE = 3
_TELLING = 12  # characters
_SHRUNK = 0.75  # of the length that a list had
# What is as wrong in a new layout as in the old one. The other signs only say that something is new.
_FAULTS = frozenset(Topic) - {Topic.FOREIGN, Topic.ADDITION, Topic.APPENDED, Topic.TRACE}
_LASTING = (f"{Topic.PLACE} ", Topic.DATA)


def with_acquittals(wrapper: Wrapper, inspections: Sequence[Inspection]) -> Wrapper:
    """The wrapper, familiar with the new neighbourhoods that witnesses show to be harmless."""
    profile = profile_of(wrapper)
    signs = [(found, fault.sign) for found in inspections for fault in found.faults if fault.sign]
    harmless = _of_the_template(sign for _, sign in signs)
    harmless += [sign for found, sign in signs if _is_remembered(sign, found, profile)]
    return with_familiar(profile, harmless).attached_to(wrapper) if harmless else wrapper


def _of_the_template(signs: Iterable[Sign]) -> list[Sign]:
    """A rival that is the same beside all values, as the cost of postage is, is not one of them."""
    rivals = defaultdict(list)
    for sign in signs:
        if sign.topic is Topic.RIVAL and sign.other:
            rivals[sign.field.path, sign.signature].append(sign)
    return [
        like[0]
        for like in rivals.values()
        if len({sign.other for sign in like}) == 1 and len({sign.value for sign in like}) >= _LEAST_ALIKE
    ]


def _is_remembered(sign: Sign, found: Inspection, profile: Profile) -> bool:
    """A known page's value in a new place is still its own. Beside a rival it may be only the former one."""
    if sign.topic not in (Topic.FOREIGN, Topic.ADDITION) or not found.url or found.url not in profile.known:
        return False
    number, rest = profile.known.index(found.url), sign.value[KNOWN_CHARACTERS:]
    if rest and sign.topic is Topic.ADDITION and sign.value.endswith(sign.other):
        end = sign.field.known_end(number)
        if not (end and rest.endswith(end)):  # its start says nothing of its end
            return False
    return any(sign.value[:KNOWN_CHARACTERS] in one for one in sign.field.known[number : number + 1])


def require_proof(
    old: Wrapper, new: Wrapper, inspected: Sequence[tuple[Page, Inspection]], told: Collection[str] = ()
) -> None:
    """Raises RepairError unless `new` has mended what was wrong with `old` on these pages, and harms nothing.

    Its own profile has come to accept whatever it was learned from, so that is not asked. Of the `told`
    fields the user has said which of two rivals is right.
    """
    pairs = [(before, inspect_page(new, page)) for page, before in inspected]
    for before, after in pairs:
        for fault in before.faults:
            if fault.field not in told and _remains(fault, before, after, profile_of(old)):
                raise RepairError(
                    f"{fault.field}: the new rules would still give {fault.seen} at {before.url}"
                )
        _require_kept(profile_of(old), before, after, told)
    _require_bystanders(profile_of(old), pairs, told)
    _require_bare_texts(profile_of(old), [after for _, after in pairs], told)
    anew = [(page, after) for (page, _), (_, after) in zip(inspected, pairs, strict=True)]
    if old.is_list:
        _require_known_records(profile_of(old), anew)
    else:
        _require_whole_lists(profile_of(old), anew, told)
    signs = [fault.sign for before, _ in pairs for fault in before.faults if fault.sign]
    for sign in _new_faults(old, new, [page for page, _ in inspected]):
        if not _is_intended(sign, signs, told):
            raise RepairError(f"{sign.field.name}: the new rules would give {sign.doubt}")
    if all(before.records == after.records for before, after in pairs):
        _require_no_excuse(old, [before for before, _ in pairs])
    require_no_stand_in(profile_of(old), profile_of(new), pairs, told)
    _require_fit(old, new, pairs, {sign.field.name for sign in signs if sign.topic is Topic.FOREIGN})


def _require_kept(profile: Profile, before: Inspection, after: Inspection, told: Collection[str]) -> None:
    """Where the old rules still give a known page's values, the new ones must give them too."""
    if not before.url or before.url not in profile.known or before.suspect or not after.records:
        return
    number = profile.known.index(before.url)
    for field in profile.fields:
        was, now = (values_of(found.records, field.path) for found in (before, after))
        anew = with_known(field, {number: before.records}, len(profile.known))
        is_remembered = (anew.known, anew.known_counts) == (field.known, field.known_counts)
        is_remembered &= field.known_end(number) in ("", anew.known_end(number))
        # A price may stand on as the former one, and a list's skipped records may be known to no page.
        may_differ = field.sort == "money" or field.name in told or len(before.records) < len(after.records)
        if was and was != now and is_remembered and not may_differ:
            lost = quote(next((value for value in was if value not in now), was[0]))
            raise RepairError(f"{field.name}: the new rules would not give {lost} as it is at {before.url}")


def _require_bystanders(
    profile: Profile, pairs: Sequence[tuple[Inspection, Inspection]], told: Collection[str]
) -> None:
    """To settle a doubt about one field's values changes no other field."""
    paths = bystanders(profile.fields, [before for before, _ in pairs])
    for field, (before, after) in product(profile.fields, pairs):
        is_same = values_of(before.records, field.path) == values_of(after.records, field.path)
        if field.path in paths and field.name not in told and not is_same:
            raise RepairError(f"{field.name}: the new rules would change its values at {before.url}")


def _require_bare_texts(profile: Profile, pages: Sequence[Inspection], told: Collection[str]) -> None:
    """An article may not take in a part of the new template."""
    known = {
        profile.known.index(one.url): one.records for one in pages if one.url and one.url in profile.known
    }
    for field in profile.fields:
        texts = {at: values[0] for at, records in known.items() if (values := values_of(records, field.path))}
        if field.name not in told and field.is_outgrown(texts):
            raise RepairError(f"{field.name}: the new rules would add to its text on every known page")


def _require_known_records(profile: Profile, pages: Sequence[tuple[Page, Inspection]]) -> None:
    """A known list page must give the remembered records that it still shows, unless a menu does."""
    naming = [one for one in profile.fields if one.values.variety > _ALWAYS and one.values.digits[0] < 0.5]
    text_of = cache(lambda page: visible_text(page.text))
    for field, (page, found) in product(naming, pages):
        if not found.url or found.url not in profile.known:
            continue
        given = "\n".join(values_of(found.records, field.path))
        for value in chain.from_iterable(field.known[profile.known.index(found.url) :][:1]):
            is_lost = len(value) > _TELLING and value not in given and value in text_of(page)
            if is_lost and 2 * sum(value in text_of(other) for other, _ in pages) <= len(pages):
                raise RepairError(
                    f"{field.name}: the new rules would pass over {quote(value)} at {found.url}"
                )


def _require_whole_lists(
    profile: Profile, pages: Sequence[tuple[Page, Inspection]], told: Collection[str]
) -> None:
    """A field's list may not shrink on most pages while they still show remembered values that it lacks."""
    for field in profile.fields:
        losses: list[str] = []
        for page, found in pages if field.name not in told else ():
            given = [value[:KNOWN_CHARACTERS] for value in values_of(found.records, field.path)]
            if 0 < len(given) < _SHRUNK * field.count[0]:
                shown = (one for one in chain.from_iterable(field.known) if f">{one}<" in page.text)
                losses += [f"{quote(one)} at {found.url}" for one in shown if one not in given][:1]
        if 2 * len(losses) > len(pages):
            raise RepairError(f"{field.name}: the new rules would pass over {losses[0]}")


def _require_no_excuse(old: Wrapper, inspections: Sequence[Inspection]) -> None:
    """Rules that give what the old ones gave may mend a caption or a second rule, but no value."""
    required = {field.name for field in profile_of(old).fields if field.presence >= _ALWAYS}
    for change in judge(old, inspections).changes:
        faults = (fault for found in inspections for fault in found.faults if fault.field == change.field)
        kinds = {one.kind for one in faults}
        if kinds & {Kind.ODD, Kind.APPENDED} or (Kind.MISSING in kinds and change.field in required):
            raise RepairError(f"{change.field}: the new rules would still give {change.seen}")


def _is_intended(sign: Sign, earlier: Sequence[Sign], told: Collection[str]) -> bool:
    """Whether it is the stray record that is passed over now, or a rival that the user has ruled out."""
    if sign.topic is Topic.SKIPPED:
        return any(one.topic is Topic.STRAY and one.value in sign.other for one in earlier)
    return sign.topic is Topic.RIVAL and sign.field.name in told


def _require_fit(
    old: Wrapper, new: Wrapper, pairs: Sequence[tuple[Inspection, Inspection]], absent: set[str]
) -> None:
    """`pairs` are each page before and after. The pages that have changed may lack the `absent` fields."""
    now = [after for _, after in pairs]
    changed = [after for before, after in pairs if before.suspect or before.unusual] or now
    passed = [found for found in changed if not found.suspect]
    if 2 * len(passed) <= len(changed) or not judge(new, [found for found in now if not found.suspect]).ok:
        raise RepairError("the new rules do not fit most of the pages that have changed")
    _require_fields(old, [before for before, _ in pairs], passed, absent)


def _require_fields(
    old: Wrapper, before: Sequence[Inspection], passed: Sequence[Inspection], absent: set[str]
) -> None:
    """The fields that were always there must be on the changed pages that have `passed`."""
    seen = summarize(old, passed)
    for field in profile_of(old).fields:
        is_lost = field.presence >= _ALWAYS and not seen[field.name]["presence"] and field.name not in absent
        if is_lost and not _is_only_lacking(field, before):
            raise RepairError(f"{field.name}: the new rules do not find it on the pages that have changed")
        lacking = 1 - seen[field.name]["presence"]
        if old.is_list and field.presence >= _ALWAYS and field.sort != "money" and lacking > _MOST_LACKING:
            raise RepairError(f"{field.name}: the new rules do not find it in {lacking:.0%} of the records")


def _is_only_lacking(field: Field, inspections: Sequence[Inspection]) -> bool:
    """Whether the old rules find it on most pages, and those in doubt were without it before the repair."""
    lacking = [found for found in inspections if not values_of(found.records, field.path)]
    doubted = [found for found in inspections if found.suspect]
    is_rare = 0 < len(doubted) <= len(lacking) < len(inspections) / 2
    return is_rare and all(found in lacking and lacks_by_content(field, found) for found in doubted)


def _remains(fault: Fault, before: Inspection, after: Inspection, profile: Profile) -> bool:
    field = next((one for one in profile.fields if one.name == fault.field), None)
    if field is None:
        return False
    was, now = (values_of(found.records, field.path) for found in (before, after))
    if fault.sign:
        return persists(fault.sign, was, now)
    return fault.kind is Kind.DISAGREEMENT and fault.kind not in field.faults and not (was or now)


def _new_faults(old: Wrapper, new: Wrapper, pages: Sequence[Page]) -> Iterator[Sign]:
    """Each cause for doubt of a sort that the old wrapper's healthy pages never gave."""
    profile = profile_of(old)
    reader = NoveltyReader(_wary(profile), Checker(profile).is_odd)
    seen = [found for found in map(Observer(new).observe, pages) if found.records]
    doubts = [(found, sign) for found in seen for sign in reader.doubts(found)]
    signs = [sign for _, sign in doubts if _is_fault(sign)]
    usual = {(field.path, one) for field in profile.fields for one in field.familiar or ()}
    usual |= {(field.path, Topic.STRUCK) for field in profile.fields if field.struck}
    usual |= {(sign.field.path, sign.signature) for sign in _of_the_template(signs)}
    usual |= {
        (sign.field.path, sign.signature) for found, sign in doubts if _has_own_records(sign, found, profile)
    }
    for sign in signs:
        is_usual = not usual.isdisjoint([(sign.field.path, sign.signature), (sign.field.path, sign.topic)])
        if not (is_usual or sign.detail == LATER_IN_TITLE):
            yield sign


def _is_fault(sign: Sign) -> bool:
    return sign.topic in _FAULTS or sign.other == ONE_OF_SEVERAL or sign.detail == LOST_LINK


def _has_own_records(sign: Sign, seen: Observation, profile: Profile) -> bool:
    """Whether a known page shows a second list to be the wrapper's, or one that is passed over not to be."""
    if not seen.page.url or seen.page.url not in profile.known:
        return False
    number, values = profile.known.index(seen.page.url), values_of(seen.records, sign.field.path)
    remembered = [one for own in sign.field.known[number : number + 1] for one in own]
    if sign.topic is Topic.SKIPPED:
        starts = {value[:KNOWN_CHARACTERS] for value in values}
        return sign.field.known_counts[number : number + 1] == (len(values),) and starts.issuperset(
            remembered
        )
    text = visible_text(seen.page.text[sign.at : sign.until]) if sign.topic is Topic.STRAY else ""
    return any(len(one) > _TELLING and one in text and values.count(one) == 1 for one in remembered)


def _wary(profile: Profile) -> Profile:
    """The profile, familiar only with where its fields stood and with whether the page's data had them."""
    lasting = ([one for one in field.familiar or () if one.startswith(_LASTING)] for field in profile.fields)
    pairs = zip(profile.fields, lasting, strict=True)
    fields = tuple(structs.replace(field, familiar=tuple(own)) for field, own in pairs)
    return structs.replace(profile, fields=fields)
