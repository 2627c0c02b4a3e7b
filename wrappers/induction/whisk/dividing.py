"""Divide the work: landmark rules find what markup delimits, and WHISK rules what lies in running text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from wrappers.examples import LabelProblem
from wrappers.html.scripts import script_text, script_text_in_string
from wrappers.html.text import attribute_text, visible_text
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Case, Label, Labelled, Shape, leaves
from wrappers.induction.whisk.fields import can_learn, learn_fields
from wrappers.induction.whisk.growing import Workbench
from wrappers.induction.whisk.guidance import (
    PROSE_WORDS,
    holds,
    is_delimited,
    is_running_text,
    is_text,
    mostly,
)
from wrappers.induction.whisk.sheets import Sheet, Vocabulary
from wrappers.rules.catalog import Group, Layout, Listing, Node, Value
from wrappers.rules.tokens import Classes
from wrappers.rules.whisk.prose import Prose

ByMarkup: TypeAlias = Callable[[Shape, Sequence[Case[Labelled]]], Layout]
Path: TypeAlias = tuple[str, ...]

_DECODERS = {
    Medium.TEXT: visible_text,
    Medium.ATTRIBUTE: attribute_text,
    Medium.SCRIPT: script_text,
    Medium.QUOTED: script_text_in_string,
}
_MOST_READ = 40  # labels of a field, to tell whether it lies in prose
_WHOLE_PAGE = ""


class _Record(NamedTuple):
    document: Document
    labels: dict[str, Labelled]


def learn_layout(
    shape: Shape,
    cases: Sequence[Case[Labelled]],
    classes: Classes,
    by_markup: ByMarkup,
    is_asked_for: bool,
    problems: list[LabelProblem],
) -> Layout:
    """Learn by WHISK the fields that lie in another's text or in running text, and the rest `by_markup`.

    Where WHISK `is_asked_for` and no field lies in another, it learns them all.
    """
    learner = _Learner(shape, cases, classes, problems)
    is_plain = all(is_text(case.document) for case in cases)
    hosts = {} if is_plain else dict(learner.hosts((), shape, is_asked_for))
    parts = [shape] if shape.is_list else shape.fields.values()
    is_all_prose = all(hosts.get((name,)) == _WHOLE_PAGE for name in shape.fields)
    if (is_asked_for and not any(hosts.values())) or (
        (is_plain or is_all_prose) and all(map(can_learn, parts))
    ):
        return Layout(learner.whole(), method="whisk")
    if shape.is_list or is_all_prose:
        hosts = {path: host for path, host in hosts.items() if host}
    if not hosts:
        return by_markup(shape, cases)
    layout = by_markup(
        _shape_without(shape, hosts), [replace(case, label=_without(case.label, hosts)) for case in cases]
    )
    root = learner.grafted(layout.root, (), shape, hosts)
    assert not isinstance(root, Value)
    return replace(layout, root=root)


class _Learner:
    def __init__(
        self, shape: Shape, cases: Sequence[Case[Labelled]], classes: Classes, problems: list[LabelProblem]
    ) -> None:
        self._shape, self._cases, self._classes, self._problems = shape, cases, classes, problems

    def whole(self) -> Group | Listing:
        bench = self._bench([(case.document, None) for case in self._cases])
        if self._shape.is_list:
            labels = [{"records": case.label} for case in self._cases]
            [listing] = learn_fields(bench, {"records": self._shape}, labels, self._problems).values()
            assert isinstance(listing, Listing)
            return listing
        blank: dict[str, Labelled] = dict.fromkeys(self._shape.fields)
        records = [case.label if isinstance(case.label, dict) else blank for case in self._cases]
        fields = learn_fields(bench, self._shape.fields, records, self._problems)
        # A text of another kind may well have a date or a name, but seldom half of what every example has.
        fewest = min(filter(None, (sum(map(bool, record.values())) for record in records)))
        return Group(tuple(fields.items()), max(1, fewest // 2))

    def hosts(self, path: Path, shape: Shape, is_asked_for: bool) -> Iterator[tuple[Path, str]]:
        """Each field that WHISK should learn, and the field beside it whose text it lies in."""
        records = list(self._records(path))
        found = {
            name: host
            for name, child in shape.fields.items()
            if can_learn(child) and (host := _host(name, shape, records, is_asked_for, not path)) is not None
        }
        for name, child in shape.fields.items():
            if name in found and found[name] not in found:
                yield (*path, name), found[name]
            elif child.fields:
                yield from self.hosts((*path, name), child, is_asked_for)

    def grafted(self, node: Node, path: Path, shape: Shape, hosts: dict[Path, str]) -> Node:
        """The node with its WHISK fields, each of which finds its text by the rules of its host."""
        if isinstance(node, Listing):
            item = self.grafted(node.item, path, shape, hosts)
            assert not isinstance(item, Listing)
            second = node.second and replace(node.second, item=item) if item != node.item else node.second
            return replace(node, item=item, second=second)
        if isinstance(node, Value):
            return node
        fields = {
            name: self.grafted(child, (*path, name), shape.fields[name], hosts) for name, child in node.fields
        }
        guests = {name: hosts[*path, name] for name in shape.fields if (*path, name) in hosts}
        for host in dict.fromkeys(guests.values()):
            if isinstance(finder := fields.get(host) if host else Value(), Value):
                names = [name for name in guests if guests[name] == host]
                for name, child in self._hosted(path, shape, host, names).items():
                    guest = replace(child, rules=finder.rules)
                    fields[name] = replace(guest, second=finder.second) if isinstance(guest, Value) else guest
        return replace(node, fields=tuple((name, fields[name]) for name in shape.fields if name in fields))

    def _hosted(self, path: Path, shape: Shape, host: str, names: list[str]) -> dict[str, Value | Listing]:
        records, texts = [], []
        for document, labels in self._records(path):
            places = [place for leaf in leaves(labels.get(host)) for place in leaf.occurrences]
            if places or not host:
                records.append(labels)
                texts.append((document, min(places, key=lambda place: place.cost, default=None)))
        shapes = {name: shape.fields[name] for name in names}
        return learn_fields(self._bench(texts), shapes, records, self._problems)

    def _bench(self, texts: Sequence[tuple[Document, Occurrence | None]]) -> Workbench:
        vocabulary = Vocabulary(self._classes)
        proses = (
            Prose(document.page, place.start, place.end, _DECODERS[place.medium])
            if place
            else Prose(document.page, 0, len(document.text))
            for document, place in texts
        )
        return Workbench(
            [Sheet(document, prose, vocabulary) for (document, _), prose in zip(texts, proses, strict=True)],
            vocabulary,
        )

    def _records(self, path: Path) -> Iterator[_Record]:
        for case in self._cases:
            yield from (_Record(case.document, labels) for labels in _records_at(case.label, path))


def _host(name: str, shape: Shape, records: list[_Record], is_asked_for: bool, is_top: bool) -> str | None:
    """The field whose text mostly holds this one's values, or the whole page; None if neither does."""
    labels = [(one, leaf) for one in records for leaf in leaves(one.labels.get(name)) if leaf.occurrences]
    labels = labels[:: len(labels) // _MOST_READ + 1]
    placed = [(record.document, leaf) for record, leaf in labels]
    if not (labels and (is_asked_for or mostly([not is_delimited(*pair) for pair in placed]))):
        return None
    for host in (host for host in reversed(shape.fields) if host != name):
        known = ((record.labels.get(host), leaf) for record, leaf in labels)
        words = 1 if is_asked_for else PROSE_WORDS
        if mostly([holds(whole, leaf, words) for whole, leaf in known if isinstance(whole, Label)]):
            return host
    return _WHOLE_PAGE if is_top and is_running_text(placed) else None


def _records_at(label: Labelled, path: Path) -> Iterator[dict[str, Labelled]]:
    for item in label if isinstance(label, list) else [label]:
        if isinstance(item, dict):
            yield from _records_at(item.get(path[0]), path[1:]) if path else [item]


def _without(label: Labelled, hosts: dict[Path, str], path: Path = ()) -> Labelled:
    if isinstance(label, list):
        return [_without(item, hosts, path) for item in label]
    if isinstance(label, dict):
        return {
            name: _without(label[name], hosts, (*path, name)) for name in label if (*path, name) not in hosts
        }
    return label


def _shape_without(shape: Shape, hosts: dict[Path, str], path: Path = ()) -> Shape:
    kept = {name: child for name, child in shape.fields.items() if (*path, name) not in hosts}
    return replace(shape, fields={name: _shape_without(kept[name], hosts, (*path, name)) for name in kept})
