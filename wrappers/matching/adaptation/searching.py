"""Find the fields of a catalog tree on some pages, and put their values together as labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, TypeAlias

from wrappers.findings import Finding, Proposal
from wrappers.html.surroundings import echoes_of
from wrappers.html.text import fold
from wrappers.matching.adaptation.details import SURE, Match, match_details
from wrappers.matching.adaptation.lists import Table, match_list
from wrappers.matching.adaptation.rating import Rater
from wrappers.matching.adaptation.settings import Settings
from wrappers.matching.adaptation.wants import Want
from wrappers.matching.recognition.assembling import assemble
from wrappers.matching.recognition.candidates import slots_of
from wrappers.matching.recognition.pieces import PageSlots
from wrappers.pages import Page
from wrappers.profile.model import KNOWN_CHARACTERS, Path
from wrappers.rules.catalog import Group, Listing

KnownRecord: TypeAlias = Mapping[Path, Sequence[str]]

_DISTINCTIVE = 8  # characters of a value by which a record is known again
_SHOWN_VALUES = 3
LONGEST_RUN = 60  # items of a list show what all its items are


@dataclass
class Found:
    """`labels` has the labels of each page, with only the fields that were kept."""

    labels: list[Any]
    findings: list[Finding] = field(default_factory=list)

    @property
    def kept(self) -> list[str]:
        return [finding.field for finding in self.findings if finding.is_kept]


class Site:
    """Some pages of one kind, cut into slots."""

    def __init__(self, pages: Sequence[Page], known: Sequence[KnownRecord] = (), least: float = SURE) -> None:
        """A field is taken from the confidence `least` on."""
        self.pages, self._least = pages, least
        titles = {page: echoes_of(page).get("title") for page in pages}  # two with one title may be copies
        self._outlines = [
            PageSlots(page, True, [other for other in pages if titles[other] != titles[page]], LONGEST_RUN)
            for page in pages
        ]
        self.settings = list(map(Settings, self._outlines))
        self._slots = slots_of(self._outlines)
        index = _by_distinctive_value(known)
        self._shared = [_shared(outline, index) for outline in self._outlines]

    def find(self, root: Group | Listing, wants: Sequence[Want]) -> Found:
        if isinstance(root, Listing):
            return self._list(root, (), wants)
        lists = {name: node for name, node in root.fields if _holds_records(node)}
        own = [want for want in wants if want.path[0] not in lists]
        matches = match_details(self._raters(own), self._slots)
        columns = {
            want.path: best.cells
            for want, match in zip(own, matches, strict=True)
            if (best := match.best(self._least))
        }
        labels = [
            _only(assemble(root, {path: cells[n] for path, cells in columns.items()}, outline), list(columns))
            for n, outline in enumerate(self._outlines)
        ]
        pages = range(len(self.pages))
        found = Found(labels, [self._finding(*pair, pages) for pair in zip(own, matches, strict=True)])
        for name, node in lists.items():
            assert isinstance(node, Listing)
            inner = self._list(node, (name,), [want for want in wants if want.path[0] == name])
            found.findings += inner.findings
            for label, records in zip(labels, inner.labels if inner.kept else (), strict=False):
                label[name] = records
        return found

    def tables(self, wants: Sequence[Want]) -> list[Table]:
        return match_list(self._raters(wants), self._slots)

    def _raters(self, wants: Sequence[Want]) -> list[Rater]:
        return [Rater(want, wants, self.settings, self._shared) for want in wants]

    def _list(self, listing: Listing, path: Path, wants: Sequence[Want]) -> Found:
        table, *others = self.tables(wants) or [Table([], [Match([]) for _ in wants], 0)]
        pairs = list(zip(wants, table.matches, strict=True))
        columns = {want.path: best.cells for want, match in pairs if (best := match.best(self._least))}
        labels: list[list[Any]] = [[] for _ in self.pages]
        ends: dict[int, float] = {}  # of the part of each page's list that was read without a gap
        for number, page in enumerate(table.pages):
            cells = {own: column[number] for own, column in columns.items()}
            start = max((piece.start for cell in cells.values() for piece in cell), default=0)
            gap = next((gap for gap in self._outlines[page].gaps if gap > start), inf)
            if start < ends.setdefault(page, gap):
                record = assemble(listing.item, cells, self._outlines[page], path)
                labels[page].append(_only(record, [own[len(path) :] for own in columns]))
        findings = [self._finding(*pair, table.pages) for pair in pairs]
        if rival := next((other for other in others if table.is_rivalled_by(other)), None):
            theirs = (tuple(self._proposals(match, rival.pages))[:1] for match in rival.matches)
            findings = [
                replace(one, candidates=one.candidates + more) if one.is_kept else one
                for one, more in zip(findings, theirs, strict=True)
            ]
        return Found(labels, findings)

    def _finding(self, want: Want, match: Match, pages: Sequence[int]) -> Finding:
        return Finding(want.name, match.best(self._least) is not None, tuple(self._proposals(match, pages)))

    def _proposals(self, match: Match, pages: Sequence[int]) -> Iterator[Proposal]:
        for column, confidence in match.candidates:
            if located := [
                (page, piece) for page, cell in zip(pages, column.cells, strict=True) for piece in cell
            ]:
                clues = sorted(column.clues.values(), key=lambda clue: -abs(clue.weight))
                evidence = (
                    clue.reason if clue.weight > 0 else f"but {clue.reason}"
                    for clue in clues
                    if clue.reason and abs(clue.weight) >= 0.5
                )
                values = list(dict.fromkeys(piece.text for _, piece in located))[:_SHOWN_VALUES]
                page, piece = self.pages[located[0][0]], located[0][1]
                at = page.text.find(piece.text, piece.start, max(piece.end, piece.start + len(piece.text)))
                span = (at, at + len(piece.text)) if at >= 0 else (piece.start, piece.end)
                yield Proposal(
                    tuple(values), len(located), round(confidence, 2), tuple(evidence), page, *span
                )


def _holds_records(node: object) -> bool:
    return isinstance(node, Listing) and isinstance(node.item, Group)


def _only(label: Any, paths: Sequence[Path]) -> Any:
    """A label without the fields that are on none of the paths."""
    if isinstance(label, list):
        return [_only(item, paths) for item in label]
    if not isinstance(label, dict):
        return label
    inner = {name: [path[1:] for path in paths if path[:1] == (name,)] for name in label}
    return {name: _only(value, inner[name]) for name, value in label.items() if inner[name]}


def _key(value: str) -> str:
    return fold(value[:KNOWN_CHARACTERS])


def _by_distinctive_value(known: Sequence[KnownRecord]) -> dict[str, list[KnownRecord]]:
    """The known records by each long value that only one of them has, or its copies from a few sites."""
    index: dict[str, list[KnownRecord]] = {}
    for record in known:
        for key in {
            _key(value) for values in record.values() for value in values if len(value) >= _DISTINCTIVE
        }:
            index.setdefault(key, []).append(record)
    return {key: records for key, records in index.items() if len(records) <= 2}


def _shared(outline: PageSlots, index: Mapping[str, Sequence[KnownRecord]]) -> dict[Path, set[str]]:
    shared: dict[Path, set[str]] = {}
    for key in {_key(piece.text) for piece in outline.pieces}.intersection(index) if index else ():
        for record in index[key]:
            for path, values in record.items():
                shared.setdefault(path, set()).update(map(_key, values))
    return shared
