"""Check one page: extract its records, and say whether they can be trusted."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass

from wrappers.examples import Record
from wrappers.pages import Page, without_credentials
from wrappers.profile.ancestry import stands_in
from wrappers.profile.checking import GRAVE, Checker, Fault, Kind
from wrappers.profile.model import Profile
from wrappers.profile.observing import Observation, Observer, copied
from wrappers.profile.parsing import familiar_marks, is_harmless, mark_faults, parsing_faults
from wrappers.profile.teasers import is_own_page, is_teaser, lacks_name
from wrappers.rules.typed import Unparsed
from wrappers.rules.wrapper import Wrapper

_VARIED = 0.8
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
    is_in_place: bool = True
    """The record stands in the same elements as on the wrapper's own pages."""
    is_teaser: bool = False
    """It is an item's page to a wrapper of lists, or the reverse."""
    gaps: int = 0
    """How many of the fields that are nearly always there it lacks."""
    span: tuple[int, int] = (0, 0)
    """From the first record's first value to its last."""
    typed: list[Record] | None = None
    unparsed: Sequence[Unparsed] = ()

    @property
    def values(self) -> list[Record]:
        """What is exported: the `records`, which are texts, in their fields' types."""
        return self.records if self.typed is None else self.typed


class _Inspector:
    def __init__(self, wrapper: Wrapper) -> None:
        self.profile = Profile.of(wrapper)
        self.observer, self._checker = Observer(wrapper), Checker(self.profile)
        self._converter = wrapper.converter if wrapper.types else None
        self._marks = familiar_marks(self.profile, wrapper.types)
        fields = self.profile.fields
        self._echoes = {field.path: field.echoes for field in fields if field.echoes}
        # Where nothing repeats a value, the first one that varies is taken for the record's name.
        self._varied = [field.path for field in fields if field.values.variety > _VARIED]
        self._naming = dict.fromkeys(self._varied[:1], ())
        self._usual = {(field.name, kind): share for field in fields for kind, share in field.faults.items()}
        self._usual |= {(field.name, Kind.MISSING): 1 for field in fields if not field.presence}

    def inspect(self, page: Page) -> Inspection:
        seen = self.observer.observe(page)
        url = page.url and (without_credentials(page.url) if "@" in page.url else page.url)
        faults = self._checker.faults(seen)
        typed, unparsed = None, []
        if self._converter and seen.records:
            typed = self._converter.sources(page) if self._converter.reads_markup else copied(seen.records)
            if unparsed := self._converter.convert(typed, page):
                faults += parsing_faults(self._converter, seen.records, unparsed, page)
            faults = [fault for fault in faults if not is_harmless(fault, self._converter.types)]
            faults += mark_faults(self._converter, self._marks, seen.records)
        suspect, unusual, gaps = self._weigh(faults)
        is_intact = not faults or self._checker.is_intact(page)
        is_in_place = not seen.records or stands_in(self.profile.ancestry, seen)
        is_in_place &= not (gaps and lacks_name(seen, self._echoes))
        teases = is_teaser(seen, self._echoes if self._echoes or is_in_place else self._naming)
        teases |= is_own_page(seen, self._varied)
        return Inspection(
            url,
            seen.records,
            suspect,
            unusual,
            faults,
            is_intact,
            is_in_place and not teases,
            teases,
            gaps,
            seen.span,
            typed,
            unparsed,
        )

    def _weigh(self, faults: Sequence[Fault]) -> tuple[str | None, str | None, int]:
        """The first grave fault, or else the first unusual one, and how many values are unusually missing."""
        suspect = unusual = None
        gaps = 0
        for fault in faults:
            usual = self._usual.get((fault.field, fault.kind), 0)
            if fault.kind in GRAVE and not usual:
                suspect = suspect or str(fault)
            elif usual < _COMMON:
                unusual = unusual or str(fault)
                gaps += fault.kind is Kind.MISSING
        return suspect, None if suspect else unusual, gaps


# By identity: hashing a wrapper's rules would cost more than the inspection.
_inspectors: dict[int, _Inspector] = {}


def _inspector(wrapper: Wrapper) -> _Inspector:
    if (inspector := _inspectors.get(id(wrapper))) is None:
        inspector = _inspectors[id(wrapper)] = _Inspector(wrapper)
        weakref.finalize(wrapper, _inspectors.pop, id(wrapper), None)
    return inspector


def inspect_page(wrapper: Wrapper, page: Page) -> Inspection:
    """The page's records, as `texts` and `extract` give them, and what is wrong with them."""
    return _inspector(wrapper).inspect(page)


def observe(wrapper: Wrapper, page: Page) -> Observation:
    return _inspector(wrapper).observer.observe(page)


def profile_of(wrapper: Wrapper) -> Profile:
    return _inspector(wrapper).profile
