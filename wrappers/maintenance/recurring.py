"""Find a status, such as "Unavailable", on the pages where it has left its usual place.

Such a value is unlike the labelled ones, and stands in no markup that they had. But other pages of the run
have it as the field's value, and show it a second time, after the same tag.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import log1p

from msgspec import structs

from wrappers.html.surroundings import tag_before
from wrappers.maintenance.inspection import Inspection, inspect_page, profile_of
from wrappers.pages import Page
from wrappers.profile.checking import Kind
from wrappers.profile.model import Field
from wrappers.profile.observing import repeated_paths
from wrappers.rules.wrapper import Wrapper

_USUAL, _LONGEST, _SHORTEST = 0.9, 40, 4
_INDENT, _ENDS_TEXT = 400, re.compile(r"\s*+<")
_MOST_COUNTED, _MOST_SIGHTINGS, _MOST_PLACES = 2000, 300, 5


class Recurrences:
    """The short values that several pages of a run have had, each with the tags that it stood after."""

    def __init__(self, wrapper: Wrapper) -> None:
        repeated = repeated_paths(wrapper)
        fields = [
            one for one in profile_of(wrapper).fields if one.path not in repeated and _may_be_status(one)
        ]
        self._sightings: dict[str, set[tuple[str, str]]] = {field.name: set() for field in fields}
        self._counts = Counter[tuple[str, str]]()

    def add(self, page: Page, inspection: Inspection) -> None:
        if len(self._counts) > _MOST_COUNTED:
            self._counts.clear()
        for name, sightings in self._sightings.items():
            value = inspection.records[0].get(name) if inspection.records else None
            if isinstance(value, str) and _SHORTEST <= len(value) <= _LONGEST:
                self._counts[name, value] += 1
                if self._counts[name, value] == 2 and len(sightings) < _MOST_SIGHTINGS:
                    sightings.update(_sighted(page, value))

    def may_fill(self, inspection: Inspection) -> bool:
        """Whether a page lacks a field that later pages may yet show it to have."""
        return any(one.kind is Kind.MISSING and one.field in self._sightings for one in inspection.faults)

    def taught(self, wrapper: Wrapper, lacking: Sequence[Page], healthy: Iterable[Page]) -> Wrapper:
        """The wrapper, looking out for what the `lacking` pages show. Itself, if they show nothing."""
        profile, fields = profile_of(wrapper), []
        others = [(page, inspect_page(wrapper, page).records) for page in healthy]
        for field in profile.fields:
            seen = self._sightings.get(field.name, set())
            values = {value for _, value in seen if any(value in page.text for page in lacking)}
            shown = seen & {one for page in lacking for value in values for one in _sighted(page, value)}
            # A menu or a filter shows the value on pages that have another one, too.
            for page, records in others:
                own = records[0].get(field.name) if records else None
                shown -= {one for value in values if own and value != own for one in _sighted(page, value)}
            fields.append(structs.replace(field, elsewhere=tuple(sorted({*field.elsewhere, *shown}))))
        is_same = tuple(fields) == profile.fields
        return wrapper if is_same else structs.replace(profile, fields=tuple(fields)).attached_to(wrapper)


def _may_be_status(field: Field) -> bool:
    is_short = field.values.length[0] < log1p(_LONGEST) and field.values.digits[0] < 0.5
    return is_short and len(field.path) == 1 and field.presence > _USUAL and not (field.sort or field.echoes)


def _sighted(page: Page, value: str) -> Iterator[tuple[str, str]]:
    """Where the value is a whole text: the named tag that was opened last, and the value."""
    text, at, places = page.text, -1, 0
    while places < _MOST_PLACES and (at := text.find(value, at + 1)) >= 0:
        if text[max(0, at - _INDENT) : at].rstrip().endswith(">") and _ENDS_TEXT.match(text, at + len(value)):
            places += 1
            if tag := tag_before(text, at):
                yield tag, value
