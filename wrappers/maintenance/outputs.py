"""Profile and judge records that something else has extracted, such as a spider's own selectors.

Only their values are evidence, since nothing says where on its page each one stood.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec import structs

from wrappers.examples import Record
from wrappers.maintenance.inspection import Inspection
from wrappers.maintenance.verification import Verdict, weigh
from wrappers.profile.building import fault_shares, measure, with_known
from wrappers.profile.checking import Checker, Fault, Kind, absences, expected_values
from wrappers.profile.model import Profile
from wrappers.profile.neighbourhood import quote
from wrappers.profile.observing import cells, flatten

_KNOWN_PAGES, _SAMPLED_VALUES = 8, 5


def profile_output(names: Iterable[str], pages: Sequence[list[Record]]) -> Profile:
    """The profile of each page's records, whose values are texts or lists of texts."""
    known = dict(enumerate(pages[:_KNOWN_PAGES]))
    fields = tuple(with_known(measure((name,), pages), known, len(known)) for name in names)
    profile = Profile(len(pages), fields=fields)
    faults = [list(_faults(Checker(profile), records)) for records in pages]
    calibrated = (structs.replace(field, faults=fault_shares(field, faults)) for field in fields)
    return structs.replace(profile, fields=tuple(calibrated))


def judge_output(
    profile: Profile, pages: Sequence[tuple[str, list[Record]]], is_intact: bool, free: Collection[str] = ()
) -> Verdict:
    """Weigh the records of some pages, each with its URL. `is_intact` says that their layout is as it was.

    The `free` fields may take any value, though not none.
    """
    checker, inspections = Checker(profile), []
    for url, records in pages:
        faults = [
            one for one in _faults(checker, records) if one.kind is Kind.MISSING or one.field not in free
        ]
        inspections.append(Inspection(url, records, faults=faults, is_intact=is_intact))
    return weigh(profile, inspections)


def _faults(checker: Checker, records: list[Record]) -> Iterator[Fault]:
    for field in checker.profile.fields:
        found = cells(records, field.path)
        values = flatten(found)
        yield from absences(field, found)
        sample = values[:: len(values) // _SAMPLED_VALUES + 1]
        odd = [value for value in sample if checker.is_odd(field, value)]
        if 2 * len(odd) > len(sample):
            yield Fault(Kind.ODD, field.name, expected_values(field), quote(odd[0]))
