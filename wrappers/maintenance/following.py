"""Let a profile follow the slow change of a healthy site."""

from collections.abc import Sequence
from statistics import fmean

from msgspec import structs

from wrappers.examples import Record
from wrappers.maintenance.inspection import Inspection, profile_of
from wrappers.maintenance.verification import judge
from wrappers.pages import Page
from wrappers.profile.building import fault_shares, measure, storable_url, with_known
from wrappers.profile.checking import Checker
from wrappers.profile.model import Field, Profile
from wrappers.profile.novelty import surveyed
from wrappers.profile.observing import Observer, values_of
from wrappers.profile.patterns import MEMORY, mix, mixed_shares
from wrappers.rules.wrapper import Wrapper

_KNOWN_PAGES = 3  # for a wrapper that was written without any


def absorb(
    wrapper: Wrapper, inspections: Sequence[Inspection], witnesses: Sequence[Inspection] = ()
) -> Wrapper:
    """The same rules with a profile moved towards these pages; the wrapper itself if they show it broken."""
    healthy = [page for page in inspections if page.records and not page.suspect]
    if not healthy or not judge(wrapper, inspections, witnesses).ok:
        return wrapper
    profile = profile_of(wrapper)
    ordinary = {storable_url(page.url): page.records for page in healthy if not page.unusual}
    known = profile.known or tuple(filter(None, ordinary))[:_KNOWN_PAGES]
    fetched = {number: ordinary[url] for number, url in enumerate(known) if url and url in ordinary}
    weight = len(healthy) / (profile.pages + len(healthy))
    fields = tuple(
        with_known(_moved(field, healthy, weight), fetched, len(known)) for field in profile.fields
    )
    pages = min(profile.pages + len(healthy), MEMORY)
    return structs.replace(profile, pages=pages, known=known, fields=fields).attached_to(wrapper)


def is_surveyed(wrapper: Wrapper) -> bool:
    """Whether its profile knows every field's neighbourhood. An older or an edited one does not."""
    return all(field.familiar is not None for field in profile_of(wrapper).fields)


def with_neighbourhoods(wrapper: Wrapper, healthy: Sequence[Page]) -> Wrapper:
    """The wrapper, whose fields that knew no neighbourhood now know those of these pages."""
    if not healthy or is_surveyed(wrapper):
        return wrapper
    profile = profile_of(wrapper)
    seen = [found for found in map(Observer(wrapper).observe, healthy) if found.records]
    return surveyed(profile, seen, Checker(profile).is_odd).attached_to(wrapper)


def summarize(wrapper: Wrapper, inspections: Sequence[Inspection]) -> dict[str, dict[str, float]]:
    return summarize_fields(profile_of(wrapper), [inspection.records for inspection in inspections])


def summarize_fields(profile: Profile, pages: Sequence[list[Record]]) -> dict[str, dict[str, float]]:
    """Each field's presence, mean length, variety, share of digits and number of values a page."""
    summary = {}
    for path in (field.path for field in profile.fields):
        field = measure(path, pages)
        values = [value for records in pages for value in values_of(records, path)]
        summary[field.name] = {
            "presence": field.presence,
            "length": round(fmean(map(len, values)), 1) if values else 0.0,
            "variety": field.values.variety,
            "digits": field.values.digits[0],
            "count": round(len(values) / (len(pages) or 1), 2),
        }
    return summary


def known_urls(wrapper: Wrapper) -> list[str]:
    """The pages whose values the wrapper remembers, which a repair should be given anew."""
    return list(dict.fromkeys(filter(None, profile_of(wrapper).known)))


def _moved(field: Field, pages: Sequence[Inspection], weight: float) -> Field:
    newer = measure(field.path, [page.records for page in pages])
    count = newer.count if newer.values.seen else field.count
    return structs.replace(
        field,
        presence=mix(field.presence, newer.presence, weight),
        count=(
            round(mix(field.count[0], count[0], weight), 1),
            round(mix(field.count[1], count[1], weight), 1),
        ),
        values=field.values.towards(newer.values),
        faults=mixed_shares(field.faults, fault_shares(field, [page.faults for page in pages]), weight),
    )
