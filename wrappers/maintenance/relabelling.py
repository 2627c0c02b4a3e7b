"""Find a wrapper's fields again on redesigned pages, so that the pages can teach a new one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from urllib.parse import urlsplit

from wrappers.errors import RepairError
from wrappers.maintenance.candidates import Cells, gather, slots_of
from wrappers.maintenance.evidence import Rating, Weigher, agreement
from wrappers.maintenance.inspection import Inspection, profile_of
from wrappers.maintenance.pieces import Outline, Piece
from wrappers.maintenance.verification import judge
from wrappers.pages import Page, without_credentials
from wrappers.profile.building import KNOWN_CHARACTERS
from wrappers.profile.model import Field, Path, Profile
from wrappers.profile.observing import repeated_paths, values_of
from wrappers.rules.catalog import Group, Layout, Listing, Value, Verb, walk
from wrappers.rules.wrapper import Wrapper
from wrappers.values import visible_text


@dataclass(frozen=True)
class Relabelling:
    outlines: Sequence[Outline]
    columns: Mapping[Path, Cells]  # a field that the site no longer shows has none
    unharmed: frozenset[Path]  # the fields whose rules still work
    known: Mapping[int, int]  # for the number of a page, its number among the known pages


def relabel(wrapper: Wrapper, pages: Sequence[Page], inspections: Sequence[Inspection]) -> Relabelling:
    """Raises RepairError unless each field is found with proof, or is optional and shown to be gone."""
    profile, repeated = profile_of(wrapper), repeated_paths(wrapper)
    outlines = [Outline(page, _reads_attributes(wrapper)) for page in pages]
    slots, known = slots_of(outlines), dict(_known_pages(profile, pages))
    located = {name: list(map(rules.locate, pages)) for name, rules in _surviving_rules(wrapper).items()}
    accused = _accused(wrapper, inspections)
    chosen: dict[Path, Rating] = {}
    unharmed = set()
    for field in profile.fields:
        by_rules = {
            name: [[Piece(str(v), v.start) for v in values_of(records, field.path)] for records in found]
            for name, found in located.items()
            if name == "first" or _has_second_rule(wrapper, field.path)
        }
        is_accused = field.name in accused
        if not is_accused and not any(by_rules["first"]):
            unharmed.add(field.path)
            continue
        if not field.values.seen:
            if is_accused:
                raise RepairError(f"{field.name}: the wrapper has no profile of it to find it again by")
            unharmed.add(field.path)
        own = known if len(field.known) == len(profile.known) else {}
        weigher = Weigher(field, profile, outlines, own, field.path in repeated)
        if rating := weigher.choose(gather(field, field.path in repeated, slots, by_rules, own), is_accused):
            chosen[field.path] = rating
            if rating.candidate.rules >= {name for name, cells in by_rules.items() if any(cells)} | {"first"}:
                unharmed.add(field.path)
        elif any(by_rules["first"]) or not _is_gone(field, pages, own):
            raise weigher.refusal()
    _require_distinct(profile, chosen)
    columns = {path: rating.place for path, rating in chosen.items()}
    return Relabelling(outlines, columns, frozenset(unharmed), known)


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
        layouts.append(
            Layout(replace(layout.root, item=record) if isinstance(layout.root, Listing) else record)
        )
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
    """A page is known by its address or, where that is lacking or has moved, by all its values."""
    addresses = {url: number for number, url in enumerate(profile.known) if url}
    for index, page in enumerate(pages):
        url = without_credentials(page.url or "")
        if url in addresses:
            yield index, addresses[url]
            continue
        numbers = [n for n, old in enumerate(profile.known) if not (url and old) or _leaf(url) == _leaf(old)]
        text = visible_text(page.text) if numbers else ""
        matches = []
        for number in numbers:
            values = [
                value for field in profile.fields for known in field.known[number:][:1] for value in known
            ]
            if sum(map(len, values)) > 15 and all(value in text for value in values):
                matches.append(number)
        if len(matches) == 1:
            yield index, matches[0]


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


def _require_distinct(profile: Profile, chosen: Mapping[Path, Rating]) -> None:
    fields = [field for field in profile.fields if field.path in chosen]
    for one, other in combinations(fields, 2):
        ratings = chosen[one.path], chosen[other.path]
        is_same = agreement(ratings[0].candidate.values, ratings[1].candidate.values) > 0.9
        if (
            is_same and agreement(one.known, other.known) < 0.5
            if len(one.known) == len(other.known)
            else is_same
        ):
            raise RepairError(f"{one.name} and {other.name} would both take {ratings[0].example}")
