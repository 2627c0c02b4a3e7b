"""The ways in which one page can depart from a profile."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from wrappers.html.captions import as_caption, has_caption, is_adorned
from wrappers.html.surroundings import holder_of, past_opening_tags
from wrappers.html.text import visible_text
from wrappers.pages import Page
from wrappers.profile import model
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Path, Profile
from wrappers.profile.neighbourhood import Sign, Topic, quote
from wrappers.profile.novelty import NoveltyReader
from wrappers.profile.observing import Observation, cells, differences, flatten
from wrappers.profile.patterns import Patterns
from wrappers.profile.placement import is_sighted
from wrappers.rules.located import Located
from wrappers.text.shapes import digit_share, is_amount, sort_of
from wrappers.text.words import has_digits

_SAMPLED = _REMARKS = 3
_FIGURES = 0.45  # the share of digits that sets codes and dates apart from words
_LEAD, _REMEMBERED_LEADS = 100, 512


class Kind(StrEnum):
    NO_RECORD = "no record"
    DISAGREEMENT = "rules disagree"
    MISPLACED = "misplaced"
    SKIPPED = "records skipped"
    UNPROVEN = "new neighbourhood"
    EMPTY = "empty list"
    MISSING = model.MISSING
    ODD = "odd value"
    APPENDED = "box at an end"
    RECAPTIONED = "other caption"
    FORGOTTEN = "known value passed over"
    UNPARSED = "not of its type"
    REFORMATTED = "other format"


GRAVE = frozenset(
    {Kind.NO_RECORD, Kind.DISAGREEMENT, Kind.MISPLACED, Kind.SKIPPED, Kind.UNPROVEN, Kind.REFORMATTED}
)


class Fault(NamedTuple):
    kind: Kind
    field: str
    expected: str
    seen: str
    sign: Sign | None = None

    def __str__(self) -> str:
        return f"{self.field}: expected {self.expected}, saw {self.seen}"


def expected_values(field: Field) -> str:
    example = next((values[0] for values in field.known if values), None)
    return f"values like {quote(example)}" if example else str(field.values)


def absences(field: Field, found: list[Any]) -> Iterator[Fault]:
    """The fault, if any, of a page whose records have these cells: far too few of them have a value."""
    has_values, absent = any(found), found.count(None)
    is_gone = not has_values and (absent or not found)  # there is no cell if the list around it is gone
    if is_gone or (absent >= (1.35 - field.presence) * len(found) and absent > 1):
        where = f"none in {absent} of {len(found)} records" if has_values else "none"
        yield Fault(Kind.MISSING, field.name, f"a value ({field.presence:.0%} had one)", where)


class Checker:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._captions = {caption for field in profile.fields for caption in field.captions}
        self._sound: set[tuple[Path, str]] = set()
        self._novelty = NoveltyReader(profile, self.is_odd)
        self._known = {url: number for number, url in enumerate(profile.known) if url}

    def faults(self, seen: Observation) -> list[Fault]:
        doubts = self._novelty.doubts(seen) if seen.records else []
        return [*map(_fault_of, doubts), *self.usual_faults(seen)]

    def usual_faults(self, seen: Observation) -> list[Fault]:
        """Those that healthy pages may have too, at a rate that the profile keeps."""
        fields = self.profile.fields
        if not seen.records:
            names = ", ".join(field.name for field in fields)
            if self._is_empty_list(seen.page):
                return [Fault(Kind.EMPTY, names, "records", "an empty list")]
            return [Fault(Kind.NO_RECORD, names, "a record", "none")]
        faults: list[Fault] = []
        places = [seen.place(field.path) for field in fields]
        leads = _leads(seen.page.text, places)
        for field, place, lead in zip(fields, places, leads, strict=True):
            if place and (field.path, lead) in self._sound and seen.page.url not in self._known:
                faults += self._value_faults(field, (place,))
                continue
            found = cells(seen.records, field.path)
            misplaced = list(self._place_faults(field, seen, found, place))
            faults += misplaced
            if values := flatten(found):
                faults += self._value_faults(field, values, seen.is_list)
            if place and not misplaced and not seen.is_list and seen.first.get(field.path[0]) is place:
                self._note_sound(field, lead)
        return faults

    def _note_sound(self, field: Field, lead: str) -> None:
        """A single value after the same markup as on a sound page is where it should be.

        That spares most pages of a crawl the second rules and the reading of captions.
        """
        if len(self._sound) >= _REMEMBERED_LEADS:
            self._sound.clear()
        is_captioned = any(own in lead.casefold() for own in field.captions)
        if is_captioned or (not field.captions and "=" in lead):
            self._sound.add((field.path, lead))

    def is_odd(self, field: Field, value: str) -> bool:
        """Whether a value is of another sort, or is long because it has taken in a neighbour's caption."""
        if field.values.is_odd(value):
            return not (field.sort and sort_of(value) == field.sort)
        if not self._captions or not field.values.is_long(value):
            return False
        words = f" {value[:300].casefold().replace(':', '')} "
        return any(f" {one} " in words and one not in field.values.words for one in self._captions)

    def is_intact(self, page: Page) -> bool:
        """Whether the tags that stood around the values are still on the page."""
        template = self.profile.template
        return sum(tag in page.text for tag in template) >= 0.8 * len(template)

    def _is_empty_list(self, page: Page) -> bool:
        """A page that is no longer than a list page without its records has none to miss."""
        template, frame = self.profile.template, self.profile.frame
        if not frame * 0.5 < len(page.text) < frame + 120:
            return False
        return bool(template) and 2 * sum(tag in page.text for tag in template) >= len(template)

    def _place_faults(
        self, field: Field, seen: Observation, found: list[Any], place: Located | None
    ) -> Iterator[Fault]:
        values, absent = flatten(found), found.count(None)
        yield from absences(field, found)
        is_vouched = False
        if place and field.captions:
            caption, is_set_apart = seen.caption(place)
            is_vouched = caption in field.captions or is_sighted(field, seen.page.text, place.start, place)
            if not is_vouched and is_set_apart and caption:
                yield from self._caption_faults(field, seen.page, place, caption, len(found))
        yield from self._disagreements(field, seen, found, is_vouched)
        if values:
            if not seen.is_list and seen.page.url in self._known:
                yield from self._known_page_faults(field, values[0], seen.page)
            yield from _skipped(field, seen.page, len(values) + absent)

    def _value_faults(self, field: Field, values: Sequence[str], is_column: bool = False) -> list[Fault]:
        sample = values if len(values) <= _SAMPLED else values[:: len(values) // _SAMPLED]
        if self._captions and all(as_caption(value) in self._captions for value in sample[:2]):
            return [
                Fault(Kind.MISPLACED, field.name, expected_values(field), f"the caption {quote(sample[0])}")
            ]
        odd = [value for value in sample if self.is_odd(field, value)]
        if odd and is_column and (strangers := self._other_column(field, values)):
            return [Fault(Kind.MISPLACED, field.name, expected_values(field), _list(strangers))]
        return (
            [Fault(Kind.ODD, field.name, expected_values(field), quote(odd[0]))]
            if 2 * len(odd) >= len(sample)
            else []
        )

    def _other_column(self, field: Field, values: Sequence[str]) -> list[str]:
        """A list's values that are words for figures or the reverse, if they are too many and too varied to
        be remarks such as "Sold out". Only amounts may all be remarks."""
        digits = field.values.digits[0]
        strangers = [
            value
            for value in values
            if self.is_odd(field, value)
            and (not has_digits(value) if digits > _FIGURES else digit_share(value) > digits + _FIGURES)
        ]
        is_whole = len(strangers) == len(values) > _REMARKS + 1 and field.sort != "money"
        is_varied = len(set(strangers)) > _REMARKS and 3 * len(strangers) >= len(values)
        return strangers if is_whole or is_varied else []

    def _caption_faults(
        self, field: Field, page: Page, place: Located, caption: str, count: int
    ) -> Iterator[Fault]:
        """A caption may be reworded while the value stays in a tag that nothing else has."""
        holder = holder_of(page.text, place.start)
        is_in_own_tag = holder in field.holders and page.text.count(holder) <= count + 1 * (count > 1)
        has_icon = any(is_adorned(caption, own) for own in field.captions)
        if (is_in_own_tag or has_icon) and caption not in self._captions:
            return
        has_moved = caption in self._captions or any(has_caption(page, own) for own in field.captions)
        yield Fault(
            Kind.MISPLACED if has_moved and not is_in_own_tag else Kind.RECAPTIONED,
            field.name,
            f"the value after {quote(field.captions[0])}",
            f"{quote(place)} after {quote(caption)}",
        )

    def _disagreements(
        self, field: Field, seen: Observation, found: list[Any], is_vouched: bool
    ) -> Iterator[Fault]:
        """A second rule that finds nothing, or something less credible, has itself gone astray."""
        seconds = cells(seen.by_second_rules(field.path[0]), field.path)
        for path, first, second in differences(found, seconds):
            if not (path and second):
                continue
            own, other = flatten([first]), flatten([second])
            if not _is_credible(field.values, other, own):
                continue
            if field.captions and isinstance(other[0], Located):
                if seen.caption(other[0])[0] not in field.captions and (is_vouched or not own):
                    continue
            elif is_vouched and not field.values.is_odd(own[0] if own else ""):
                continue
            said = _list(own) if own else "nothing"
            yield Fault(Kind.DISAGREEMENT, field.name, f"{_list(other)} by the second rule", said)
            return

    def _known_page_faults(self, field: Field, value: str, page: Page) -> Iterator[Fault]:
        """The page still shows the remembered value, but the rule now takes another."""

        def remembered(of: Field) -> str:
            return next((values[0] for values in of.known[self._known[page.url or ""] :][:1] if values), "")

        own, value = remembered(field), value[:KNOWN_CHARACTERS]
        if own in ("", value) or len(own) < 4 or own not in visible_text(page.text):
            return
        owner = next((other for other in self.profile.fields if remembered(other) == value), None)
        if owner and not is_amount(own):
            yield Fault(Kind.MISPLACED, field.name, quote(own), f"{quote(value)}, the page's {owner.name}")
        elif owner or not is_amount(own):  # a former price stays on the page, too
            yield Fault(Kind.FORGOTTEN, field.name, quote(own), quote(value))


def _fault_of(sign: Sign) -> Fault:
    """One article may end in anything. Only when most of them end in a new box is that the template."""
    if sign.topic is Topic.APPENDED:
        return Fault(Kind.APPENDED, sign.field.name, "the text alone", sign.doubt)
    return Fault(Kind.UNPROVEN, sign.field.name, expected_values(sign.field), sign.doubt, sign)


def _is_credible(usual: Patterns, second: Sequence[str], first: Sequence[str]) -> bool:
    """Whether a second rule's values speak against the first's: they are usual, and no mere more or less."""
    if usual.is_odd(second[0]) or (len(first) > len(second) and set(second) <= set(first)):
        return False
    return not (first and first[0] != second[0] and first[0] in second[0] and not usual.is_odd(first[0]))


def _skipped(field: Field, page: Page, count: int) -> Iterator[Fault]:
    """A fault if the page has many more of a tag that stands once for each value."""
    for tag, extra in field.tallies.items():
        if (wanted := page.text.count(tag) - extra) - count >= max(2, wanted / 4):
            yield Fault(Kind.SKIPPED, field.name, f"{wanted} values, one for each {tag}>", str(count))
            return


def _leads(text: str, places: Sequence[Located | None]) -> list[str]:
    """The markup before each value's text, back to the value before it if that is near."""
    ends = sorted([0, *(place.end for place in places if place)])
    leads = []
    for place in places:
        start = max(place.start - _LEAD, ends[bisect_right(ends, place.start) - 1]) if place else 0
        leads.append(text[start : past_opening_tags(text, place.start, place.end)] if place else "")
    return leads


def _list(values: Sequence[str]) -> str:
    return quote(values[0]) if len(values) == 1 else f"{len(values)} values from {quote(values[0])}"
