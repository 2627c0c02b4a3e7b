"""Check one page: extract its records, and say whether they can be trusted."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass

from wrappers.examples import Record
from wrappers.pages import Page, without_credentials
from wrappers.profile.checking import GRAVE, Checker, Fault, Kind
from wrappers.profile.model import Profile
from wrappers.profile.observing import Observer
from wrappers.rules.wrapper import Wrapper

_COMMON = 0.1  # a check that fails on this share of healthy pages says nothing of a single page


@dataclass(frozen=True, slots=True)
class Inspection:
    """A suspect page's records are not to be used. An unusual page's are, unless many pages are like it."""

    url: str | None
    records: list[Record]
    suspect: str | None = None
    unusual: str | None = None
    faults: Sequence[Fault] = ()
    is_intact: bool = True


class _Inspector:
    def __init__(self, wrapper: Wrapper) -> None:
        self.profile = Profile.of(wrapper)
        self._observer, self._checker = Observer(wrapper), Checker(self.profile)
        fields = self.profile.fields
        self._usual = {(field.name, kind): share for field in fields for kind, share in field.faults.items()}
        self._usual |= {(field.name, Kind.MISSING): 1 for field in fields if not field.presence}

    def inspect(self, page: Page) -> Inspection:
        seen = self._observer.observe(page)
        url = page.url and (without_credentials(page.url) if "@" in page.url else page.url)
        if not (faults := self._checker.faults(seen)):
            return Inspection(url, seen.records)
        suspect = unusual = None
        for fault in faults:
            usual = self._usual.get((fault.field, fault.kind), 0)
            if fault.kind in GRAVE and not usual:
                suspect = suspect or str(fault)
            elif usual < _COMMON:
                unusual = unusual or str(fault)
        is_intact = self._checker.is_intact(page)
        return Inspection(url, seen.records, suspect, None if suspect else unusual, faults, is_intact)


# By identity: hashing a wrapper's rules would cost more than the inspection.
_inspectors: dict[int, _Inspector] = {}


def _inspector(wrapper: Wrapper) -> _Inspector:
    if (inspector := _inspectors.get(id(wrapper))) is None:
        inspector = _inspectors[id(wrapper)] = _Inspector(wrapper)
        weakref.finalize(wrapper, _inspectors.pop, id(wrapper), None)
    return inspector


def inspect_page(wrapper: Wrapper, page: Page) -> Inspection:
    """The page's records, as `extract` gives them, and what is wrong with them."""
    return _inspector(wrapper).inspect(page)


def profile_of(wrapper: Wrapper) -> Profile:
    return _inspector(wrapper).profile
