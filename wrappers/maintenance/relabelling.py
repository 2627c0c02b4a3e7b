"""Find a wrapper's fields again on redesigned pages, so that the pages can teach a new one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from operator import le
from typing import TypeAlias

from wrappers.errors import RepairError
from wrappers.html.slots import Piece, Slot
from wrappers.html.surroundings import holder_of
from wrappers.html.text import fold, visible_text
from wrappers.maintenance.amending import amended, bystanders, persists, signs_against
from wrappers.maintenance.apart import Neighbours, stood_apart
from wrappers.maintenance.inspection import Inspection, profile_of
from wrappers.maintenance.known import known_pages
from wrappers.maintenance.verification import judge
from wrappers.matching.recognition.candidates import Contender, Scene, gather, slots_of
from wrappers.matching.recognition.evidence import Rating, SlotRater, agreement
from wrappers.matching.recognition.joint import match_jointly
from wrappers.matching.recognition.pieces import PageSlots
from wrappers.matching.recognition.resemblance import Resemblance
from wrappers.matching.recognition.signs import Signs
from wrappers.pages import Page
from wrappers.profile.amounts import with_own_cents
from wrappers.profile.checking import Checker, Kind, expected_values
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Path
from wrappers.profile.neighbourhood import Topic, quote
from wrappers.profile.observing import Observer, repeated_paths, values_of
from wrappers.rules.catalog import Group, Layout, Listing, Value, Verb, walk
from wrappers.rules.wrapper import Wrapper

Told: TypeAlias = Mapping[str, str]  # for a field's name, a value that the user vouches for

_NO_SIGNS, _SURE = Signs(0, 0, 0, 0, 0), 9.0


class TracelessError(RepairError):
    """A field has no candidate, so any other refusal tells the user more."""


class RivalryError(RepairError):
    """Two amounts or two whole lists may be what is sought, and no weaker proof can tell them apart."""


@dataclass(frozen=True)
class Relabelling:
    outlines: Sequence[PageSlots]
    columns: Mapping[Path, Slot]  # a field that the site no longer shows has none
    unharmed: frozenset[Path]  # the fields whose rules still work
    known: Mapping[int, int]  # for the number of a page, its number among the known pages
    exact: frozenset[Path]  # the fields that were in doubt, whose new rules may not differ in any value
    is_certain: bool  # whether the markup alone leaves no doubt of any field


def relabel(
    wrapper: Wrapper, pages: Sequence[Page], inspections: Sequence[Inspection], told: Told, jointly: bool
) -> Relabelling:
    """Raises RepairError unless each field is found with proof, or is optional and shown to be gone."""
    search = _Search(wrapper, pages, inspections, told)
    fields = profile_of(wrapper).fields
    if jointly:
        search.find_jointly()
    else:
        search.find_each()
    columns = {field.path: search.chosen[field.path].place for field in fields if field.path in search.chosen}
    is_certain = all(
        rating.proof + rating.signs.tags / 2 + min(rating.fit, 0) >= 3 for rating in search.chosen.values()
    )
    exact = frozenset(
        field.path
        for field in fields
        if field.sort == "money"
        or field.path in search.bystanders
        or any(signs_against(field, one) for one in inspections)
    )
    return Relabelling(
        search.scene.outlines, columns, frozenset(search.unharmed), search.scene.known, exact, is_certain
    )


class _Search:
    def __init__(
        self, wrapper: Wrapper, pages: Sequence[Page], inspections: Sequence[Inspection], told: Told
    ) -> None:
        self._told = told
        self._wrapper, self._pages, self._accused = wrapper, pages, _accused(wrapper, inspections)
        self._profile, self._repeated = profile_of(wrapper), repeated_paths(wrapper)
        others = () if wrapper.is_list else pages[:: len(pages) // 4 + 1]  # one list may be on them all
        rests = ([other for other in others if other is not page] for page in pages)
        outlines = [
            PageSlots(page, _reads_attributes(wrapper), rest if len(rest) > 1 else ())
            for page, rest in zip(pages, rests, strict=True)
        ]
        is_intact = bool(self._profile.template) and all(seen.is_intact for seen in inspections)
        known = dict(known_pages(self._profile, pages))
        self.scene = Scene(self._profile, outlines, known, wrapper.is_list, is_intact)
        self._slots = slots_of(outlines)
        self._located = {
            name: list(map(rules.locate, pages)) for name, rules in _surviving_rules(wrapper).items()
        }
        self._inspections, self._seen = inspections, list(map(Observer(wrapper).observe, pages))
        self.bystanders = bystanders(self._profile.fields, inspections)
        self.chosen: dict[Path, Rating] = {}
        self.unharmed: set[Path] = set()

    def find_each(self) -> None:
        fields, postponed = self._profile.fields, []
        for field in fields:
            try:
                self._find(field)
            except RepairError:
                postponed.append(field)  # until the others have taken their columns and counted the records
        for field in postponed:
            self._find(field, is_retry=True)
        for field in fields:
            self._keep_apart(field)
        _require_distinct(fields, self.chosen)

    def _find(self, field: Field, is_retry: bool = False) -> None:
        by_rules, is_accused = self._by_rules(field.path), field.name in self._accused
        if field.name in self._told:
            self.chosen[field.path] = self._as_told(field, by_rules)
        elif not (is_accused or "first" in by_rules):
            self.unharmed.add(field.path)
        elif not is_accused and field.path in self.bystanders:
            self._choose(field, _contender(by_rules["first"]))
            self.unharmed.add(field.path)
        elif is_accused and not field.values.seen:
            raise RepairError(f"{field.name}: the wrapper has no profile of it to find it again by")
        elif mended := self._amended(field):
            self._choose(field, mended)
        elif doubt := self._rivalry(field):
            raise RivalryError(f"{field.name}: nothing shows which is right, {doubt}")
        else:
            self._search(field, by_rules, self._unlike(field) if is_retry else ())

    def _choose(self, field: Field, certain: Contender) -> None:
        self.chosen[field.path] = Rating(certain, certain.places[0], 0, None, _NO_SIGNS, _SURE, _SURE)

    def _keep_apart(self, field: Field) -> None:
        """Now that the others are found, take from the field's column whatever holds their values."""
        if field.path not in self.chosen or field.path in self.unharmed or field.name in self._told:
            return
        others = [other for other in self._unlike(field) if stood_apart(field, other)]
        neighbours = Neighbours(self.chosen[other.path].place for other in others)
        if neighbours.are_held_by(self.chosen[field.path].place):
            del self.chosen[field.path]
            self._search(field, self._by_rules(field.path), others, neighbours)
        if rating := self.chosen.get(field.path):
            self.chosen[field.path] = replace(rating, place=neighbours.spared(rating.place))

    def _rivalry(self, field: Field) -> str:
        """Two plain amounts that no witness has told apart. The lower may be only for members."""
        for page, found in zip(self._pages, self._inspections, strict=True):
            signs = signs_against(field, found)
            if not {Topic.STRUCK, Topic.FOREIGN}.intersection(sign.topic for sign in signs):
                for sign in (one for one in signs if one.topic is Topic.RIVAL and one.other):
                    values = (sign.value, sign.other)
                    holders = (holder_of(page.text, page.text.find(one, sign.at))[:60] for one in values)
                    return " or ".join(
                        f"{quote(one)} in {tag}" for one, tag in zip(values, holders, strict=True)
                    )
        return ""

    def _search(
        self,
        field: Field,
        by_rules: Mapping[str, Slot],
        others: Sequence[Field],
        neighbours: Neighbours | None = None,
    ) -> None:
        """Choose among the columns, but for those that the `others` have taken or that hold `neighbours`."""
        taken = {self.chosen[other.path].candidate.values for other in others}
        candidates = [one for one in self._candidates(field, by_rules) if one.values not in taken]
        candidates = [one for one in candidates if not (neighbours and neighbours.are_held_by(one.places[0]))]
        rater = SlotRater(field, field.path in self._repeated, self.scene)
        if rating := rater.choose(candidates, field.name in self._accused, self._record_counts(field)):
            column = self._with_cents(field, self._without_strangers(field, rating.place))
            self.chosen[field.path] = replace(rating, place=column)
            if rating.candidate.rules >= {"first", *by_rules}:
                self.unharmed.add(field.path)
        elif "first" in by_rules or not _is_gone(field, self._pages, self.scene.known_for(field)):
            if signs := [sign for found in self._inspections for sign in signs_against(field, found)]:
                raise RepairError(f"{field.name}: nothing settles {signs[0].doubt}")
            raise TracelessError(f"{field.name}: nothing shows where the pages have {expected_values(field)}")

    def _as_told(self, field: Field, by_rules: Mapping[str, Slot]) -> Rating:
        """The best column that has the user's value. The remembered ones may well be the former."""
        rater, counts = SlotRater(field, field.path in self._repeated, self.scene), self._record_counts(field)
        columns = self._candidates(field, by_rules)
        ratings = [rater.rate(one) for one in columns if all(map(le, map(len, one.values), counts))]
        if not ratings:
            raise RepairError(f"{field.name}: no page shows {quote(self._told[field.name])} as a value")
        return max(ratings, key=lambda rating: rating.fit + rating.signs.total / 4)

    def find_jointly(self) -> None:
        """Find all the fields of a plain list together."""
        fields = self._profile.fields
        candidates = [(field, self._candidates(field, self._by_rules(field.path))) for field in fields]
        self.chosen = match_jointly(candidates, self.scene)
        if not self.chosen:
            raise TracelessError("no columns suit all the fields")

    def _candidates(self, field: Field, by_rules: Mapping[str, Slot]) -> list[Contender]:
        known = self.scene.known_for(field)
        gathered = gather(field, field.path in self._repeated, self._slots, by_rules, known)
        if field.name in self._told:
            return [one for one in gathered if fold(self._told[field.name]) in map(fold, one.all_values)]
        sound = [one for one in gathered if not self._is_unproven(field, one.values)]
        skips = any(map(_skips_records, self._inspections))
        return _with_skipped(sound, by_rules, self._inspections) if skips else sound

    def _amended(self, field: Field) -> Contender | None:
        """The old rules' values, if they are wrong only where a sign says what is right."""
        signs = [signs_against(field, found) for found in self._inspections]
        if not (self._is_simple(field) and any(signs)) or any(map(_skips_records, self._inspections)):
            return None
        pages = zip(self._seen, self._inspections, self.scene.outlines, strict=True)
        column = [list(amended(field, self._profile.fields, *page[:2], page[2].document)) for page in pages]
        mended = _contender(column)
        topics = {sign.topic for own in signs for sign in own}
        records = sum(len(seen.records) for seen in self._seen)
        is_whole = sum(map(len, column)) >= 0.8 * field.presence * records or Topic.TRACE not in topics
        if not (any(column) and is_whole) or self._is_unproven(field, mended.values):
            return None
        # What is left of a value without an addition may be another field's.
        known = Resemblance(field, field.path in self._repeated, self.scene).known_agreement(mended)
        return None if topics == {Topic.ADDITION} and known is not None and known < 0.5 else mended

    def _is_simple(self, field: Field) -> bool:
        """Whether each page has records, and none of those more than one text for the field."""
        cells = (record.get(field.path[0], "") for seen in self._seen for record in seen.records)
        return all(seen.records for seen in self._seen) and all(isinstance(cell, str) for cell in cells)

    def _is_unproven(self, field: Field, values: Sequence[Sequence[str]]) -> bool:
        """Whether a column has a value that is in doubt, or lacks one that the page seems to have."""
        for cell, found in zip(values, self._inspections, strict=True):
            was = values_of(found.records, field.path)
            if any(persists(sign, was, cell) for sign in signs_against(field, found)):
                return True
        return False

    def _without_strangers(self, field: Field, column: Slot) -> Slot:
        """Where a page lacks the field, a loose slot takes in something else that stands there."""
        is_odd = partial(Checker(self._profile).is_odd, field)
        sound = [piece for cell in column for piece in cell if not is_odd(piece.text)]
        kinds, captions = {piece.kind for piece in sound}, {piece.caption for piece in sound}

        def belongs(piece: Piece) -> bool:
            is_in_place = piece.kind in kinds and (len(captions) > 1 or piece.caption in captions)
            return is_in_place or not sound or not is_odd(piece.text)

        return [list(filter(belongs, cell)) for cell in column]

    def _with_cents(self, field: Field, column: Slot) -> Slot:
        if field.sort != "money":
            return column
        return [
            [one.reading(with_own_cents(field, one.text, page.text[one.start : one.end])) for one in cell]
            for page, cell in zip(self._pages, column, strict=True)
        ]

    def _unlike(self, field: Field) -> list[Field]:
        """The fields that are found already, and did not have this one's values."""
        return [
            other
            for other in self._profile.fields
            if other.path in self.chosen and other.known != field.known
        ]

    def _by_rules(self, path: Path) -> dict[str, Slot]:
        columns = {
            name: [
                [Piece(str(value), value.start, value.end) for value in values_of(records, path)]
                for records in found
            ]
            for name, found in self._located.items()
            if name == "first" or _has_second_rule(self._wrapper, path)
        }
        return {name: column for name, column in columns.items() if any(column)}

    def _record_counts(self, field: Field) -> Sequence[int]:
        """How many values each page has of a field that is found already, and had as many as this one."""
        for other in self._profile.fields if field.known_counts else ():
            if other.path in self.chosen and other.known_counts == field.known_counts:
                return list(map(len, self.chosen[other.path].candidate.values))
        return ()


def _contender(column: Slot) -> Contender:
    return Contender(tuple(tuple(piece.text for piece in cell) for cell in column), [column])


def _skips_records(inspection: Inspection) -> bool:
    """A field's tag that stands more often than it did may only hold a rival."""
    topics = {fault.sign.topic for fault in inspection.faults if fault.sign}
    is_short = any(fault.kind is Kind.SKIPPED for fault in inspection.faults)
    return Topic.SKIPPED in topics or (is_short and topics.isdisjoint({Topic.RIVAL, Topic.STRUCK}))


def _with_skipped(
    candidates: Sequence[Contender], by_rules: Mapping[str, Slot], inspections: Sequence[Inspection]
) -> list[Contender]:
    """The old rules pass over records, so they speak for the columns that have their values and more."""
    old = [{piece.text for piece in cell} for cell in by_rules.get("first", ())]
    signs = [fault.sign for found in inspections for fault in found.faults if fault.sign]
    most = 2.5 * sum(map(len, old)) + sum(sign.topic is Topic.SKIPPED for sign in signs)
    fuller = [
        one
        for one in candidates
        if old and "first" not in one.rules and all(map(set.issubset, old, one.values)) and not one.is_trimmed
    ]
    fuller = [one for one in fuller if len(one.all_values) <= most]
    if not fuller:
        return list(candidates)
    for candidate in fuller:
        candidate.rules.add("second")
    return [one for one in candidates if "first" not in one.rules]


def _accused(wrapper: Wrapper, inspections: Sequence[Inspection]) -> set[str]:
    is_lost = 4 * sum(not inspection.records for inspection in inspections) > len(inspections)
    if is_lost or any(map(_skips_records, inspections)):
        return {field.name for field in profile_of(wrapper).fields}
    condemned = {change.field for change in judge(wrapper, inspections).changes}
    reasons = [inspection.suspect for inspection in inspections if inspection.suspect]
    faults = (fault for inspection in inspections for fault in inspection.faults)
    return condemned | {fault.field for fault in faults if fault.sign or str(fault) in reasons}


def _surviving_rules(wrapper: Wrapper) -> dict[str, Wrapper]:
    """The old rules, asked for whatever they still find, however little."""
    layouts = []
    for layout in wrapper.layouts:
        record = replace(layout.record, least=1)
        root = replace(layout.root, item=record) if isinstance(layout.root, Listing) else record
        layouts += [replace(layout, root=root), Layout(root)]
    first = Wrapper(tuple(layouts))
    return {"first": first, "second": first.second}


def _has_second_rule(wrapper: Wrapper, path: Path) -> bool:
    nodes = (node for layout in wrapper.layouts for at, node in walk(layout.root) if at == path)
    return any(not isinstance(node, Group) and node.second for node in nodes)


def _reads_attributes(wrapper: Wrapper) -> bool:
    values = (node for layout in wrapper.layouts for _, node in walk(layout.root) if isinstance(node, Value))
    return any(
        value.link or any(step.verb is Verb.ATTRIBUTE for rule in value.rules for step in rule.start)
        for value in values
    )


def _is_gone(field: Field, pages: Sequence[Page], known: Mapping[int, int]) -> bool:
    """An optional field is gone if the known pages that had it show neither its value nor its caption."""
    had = [(pages[page], field.known[number]) for page, number in known.items() if field.known[number]]
    texts = [visible_text(page.text).casefold() for page in pages] if had and field.presence < 0.9 else []
    return bool(texts) and not (
        any(values[0][: KNOWN_CHARACTERS // 2] in visible_text(page.text) for page, values in had)
        or any(caption in text for text in texts for caption in field.captions)
    )


def _require_distinct(fields: Sequence[Field], chosen: Mapping[Path, Rating]) -> None:
    for one, other in combinations([field for field in fields if field.path in chosen], 2):
        ratings = chosen[one.path], chosen[other.path]
        is_same = agreement(ratings[0].candidate.values, ratings[1].candidate.values) > 0.9
        if (
            is_same and agreement(one.known, other.known) < 0.5
            if len(one.known) == len(other.known)
            else is_same
        ):
            raise RepairError(f"{one.name} and {other.name} would both take {ratings[0].example}")
