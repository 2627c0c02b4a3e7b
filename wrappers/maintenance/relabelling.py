"""Find a wrapper's fields again on redesigned pages, so that the pages can teach a new one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from urllib.parse import urlsplit

from wrappers.errors import RepairError
from wrappers.html.slots import Piece, Slot
from wrappers.html.text import visible_text
from wrappers.maintenance.inspection import Inspection, profile_of
from wrappers.maintenance.verification import judge
from wrappers.matching.recognition.candidates import Scene, gather, slots_of
from wrappers.matching.recognition.evidence import Rating, SlotRater, agreement
from wrappers.matching.recognition.pieces import PageSlots
from wrappers.pages import Page, without_credentials
from wrappers.profile.checking import expected_values
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Path, Profile
from wrappers.profile.observing import repeated_paths, values_of
from wrappers.rules.catalog import Group, Layout, Listing, Value, Verb, walk
from wrappers.rules.wrapper import Wrapper


@dataclass(frozen=True)
class Relabelling:
    outlines: Sequence[PageSlots]
    columns: Mapping[Path, Slot]  # a field that the site no longer shows has none
    unharmed: frozenset[Path]  # the fields whose rules still work
    known: Mapping[int, int]  # for the number of a page, its number among the known pages
    is_certain: bool  # whether the markup alone leaves no doubt of any field


def relabel(wrapper: Wrapper, pages: Sequence[Page], inspections: Sequence[Inspection]) -> Relabelling:
    """Raises RepairError unless each field is found with proof, or is optional and shown to be gone."""
    search = _Search(wrapper, pages, inspections)
    fields = profile_of(wrapper).fields
    postponed = []
    for field in fields:
        try:
            search.find(field)
        except RepairError:
            postponed.append(field)  # until the others have taken their columns and counted the records
    for field in postponed:
        search.find(field, is_retry=True)
    _require_distinct(fields, search.chosen)
    columns = {field.path: search.chosen[field.path].place for field in fields if field.path in search.chosen}
    is_certain = all(
        rating.proof + rating.signs.tags / 2 + min(rating.fit, 0) >= 3 for rating in search.chosen.values()
    )
    return Relabelling(
        search.scene.outlines, columns, frozenset(search.unharmed), search.scene.known, is_certain
    )


class _Search:
    def __init__(self, wrapper: Wrapper, pages: Sequence[Page], inspections: Sequence[Inspection]) -> None:
        self._wrapper, self._pages, self._accused = wrapper, pages, _accused(wrapper, inspections)
        self._profile, self._repeated = profile_of(wrapper), repeated_paths(wrapper)
        outlines = [PageSlots(page, _reads_attributes(wrapper)) for page in pages]
        is_intact = bool(self._profile.template) and all(seen.is_intact for seen in inspections)
        known = dict(_known_pages(self._profile, pages))
        self.scene = Scene(self._profile, outlines, known, wrapper.is_list, is_intact)
        self._slots = slots_of(outlines)
        self._located = {
            name: list(map(rules.locate, pages)) for name, rules in _surviving_rules(wrapper).items()
        }
        self.chosen: dict[Path, Rating] = {}
        self.unharmed: set[Path] = set()

    def find(self, field: Field, is_retry: bool = False) -> None:
        by_rules = self._by_rules(field.path)
        is_accused, is_repeated = field.name in self._accused, field.path in self._repeated
        if not (is_accused or "first" in by_rules):
            self.unharmed.add(field.path)
            return
        if is_accused and not field.values.seen:
            raise RepairError(f"{field.name}: the wrapper has no profile of it to find it again by")
        known, weigher = self.scene.known_for(field), SlotRater(field, is_repeated, self.scene)
        taken = (
            {self.chosen[other.path].candidate.values for other in self._unlike(field)} if is_retry else ()
        )
        gathered = gather(field, is_repeated, self._slots, by_rules, known)
        candidates = [candidate for candidate in gathered if candidate.values not in taken]
        if rating := weigher.choose(candidates, is_accused, self._record_counts(field)):
            self.chosen[field.path] = rating
            if rating.candidate.rules >= {"first", *by_rules}:
                self.unharmed.add(field.path)
        elif "first" in by_rules or not _is_gone(field, self._pages, known):
            raise RepairError(f"{field.name}: nothing shows where the pages have {expected_values(field)}")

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
        for other in self._profile.fields if len(field.known_counts) > 1 else ():
            if other.path in self.chosen and other.known_counts == field.known_counts:
                return list(map(len, self.chosen[other.path].candidate.values))
        return ()


def _accused(wrapper: Wrapper, inspections: Sequence[Inspection]) -> set[str]:
    if 4 * sum(not inspection.records for inspection in inspections) > len(inspections):
        return {field.name for field in profile_of(wrapper).fields}
    condemned = {change.field for change in judge(wrapper, inspections).changes}
    reasons = [inspection.suspect for inspection in inspections if inspection.suspect]
    faults = (fault for inspection in inspections for fault in inspection.faults)
    return condemned | {fault.field for fault in faults if str(fault) in reasons}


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


def _known_pages(profile: Profile, pages: Sequence[Page]) -> Iterator[tuple[int, int]]:
    """A page is known by its address or, where that is lacking or has moved, by its values."""
    addresses = [without_credentials(page.url or "") for page in pages]
    texts = [visible_text(page.text) for page in pages]
    for number, url in enumerate(profile.known):
        if url and url in addresses:
            yield addresses.index(url), number
            continue
        values = {value for field in profile.fields for known in field.known[number:][:1] for value in known}
        matches = [n for n, text in enumerate(texts) if _shows(text, values, url, addresses[n])]
        if len(matches) == 1 and addresses[matches[0]] not in filter(None, profile.known):
            yield matches[0], number


def _shows(text: str, values: set[str], url: str, address: str) -> bool:
    """Whether a page's text has the values of a known page, which was at `url`."""
    length, found = sum(map(len, values)), sum(len(value) for value in values if value in text)
    # A few short values may also stand in another page's box of related items.
    is_same_name = not (url and address) or _leaf(url) == _leaf(address)
    return (is_same_name and found == length > 15) or (len(values) > 8 and found > max(150, 0.6 * length))


def _leaf(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.path.rstrip("/").rpartition("/")[2].removesuffix(".html"), parts.query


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
