"""Fields whose text rules read another field's text. They follow that field in a repair, and are checked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from wrappers.errors import RepairError
from wrappers.examples import Record
from wrappers.maintenance.inspection import profile_of
from wrappers.pages import Page
from wrappers.profile.building import storable_url
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Path
from wrappers.profile.observing import values_of
from wrappers.rules.catalog import Group, Listing, Node, Value, walk
from wrappers.rules.wrapper import Wrapper
from wrappers.text.words import terms_of

Hosts: TypeAlias = Mapping[Path, Path]  # for each such field, the one beside it whose text it reads

_USUAL_SHARE = 0.7


def hosts_of(wrapper: Wrapper) -> Hosts:
    hosts: dict[Path, Path] = {}
    for path, group in _groups(wrapper).items():
        fields = [(name, node) for name, node in group.fields if not isinstance(node, Group)]
        plain = {node.rules: name for name, node in fields if isinstance(node, Value) and not node.whisk}
        hosted = ((name, node.rules) for name, node in fields if node.whisk and node.rules in plain)
        hosts |= {(*path, name): (*path, plain[rules]) for name, rules in hosted}
    return hosts


def with_hosted(repaired: Wrapper, old: Wrapper, hosts: Hosts) -> Wrapper:
    """The repaired wrapper with those fields of the old one again, each with its host's new rules."""
    before = _groups(old)

    def restored(node: Node, path: Path) -> Node:
        if isinstance(node, Listing) and isinstance(node.item, Group):
            item, second = restored(node.item, path), node.second and restored(node.second, path)
            assert isinstance(item, Group) and isinstance(second, Listing | None)
            return replace(node, item=item, second=second)
        if not isinstance(node, Group) or path not in before:
            return node
        nodes = {name: restored(child, (*path, name)) for name, child in node.fields}
        for name, child in before[path].fields:
            host = nodes.get(hosts[*path, name][-1]) if (*path, name) in hosts else None
            if isinstance(host, Value) and not isinstance(child, Group):
                nodes[name] = replace(child, rules=host.rules, second=None)
        names = dict.fromkeys([*dict(before[path].fields), *nodes])
        return replace(node, fields=tuple((name, nodes[name]) for name in names if name in nodes))

    layouts = ((layout, restored(layout.root, ())) for layout in repaired.layouts)
    return replace(
        repaired,
        layouts=tuple(replace(one, root=root) for one, root in layouts if not isinstance(root, Value)),
        classes={**old.classes, **repaired.classes},
    )


def check_hosted(new: Wrapper, old: Wrapper, hosts: Hosts, pages: Sequence[Page]) -> None:
    """Raise RepairError unless the text rules find as many values as before, of the usual shape, and pass
    over no value that a known page had and still has."""
    profile, found = profile_of(old), [new.extract(page) for page in pages]
    records = [record for on_page in found for record in on_page]
    by_url = {storable_url(page.url): on_page for page, on_page in zip(pages, found, strict=True)}
    known = [by_url.get(url, []) if url else [] for url in profile.known]
    for field in profile.fields:
        if host := hosts.get(field.path) or hosts.get(field.path[:-1]):
            values = values_of(records, field.path)
            usual = sum(not field.values.is_odd(value) for value in values)
            expected = max(len(values), field.presence * len(values_of(records, host)), 1)
            if usual < _USUAL_SHARE * expected or _passes_over(field, host, known):
                raise RepairError(f"{field.name}: its text rules no longer fit {'.'.join(host)}")


def _passes_over(field: Field, host: Path, known: Sequence[list[Record]]) -> bool:
    """Whether the rules miss many of the remembered values that still stand in their pages' texts."""
    kept = []
    for remembered, records in zip(field.known, known, strict=False):
        text = f" {' '.join(terms_of(' '.join(values_of(records, host))))} "
        now = {value[:KNOWN_CHARACTERS] for value in values_of(records, field.path)}
        kept += [value in now for value in remembered if f" {' '.join(terms_of(value))} " in text]
    return sum(kept) < _USUAL_SHARE * len(kept)


def _groups(wrapper: Wrapper) -> dict[Path, Group]:
    nodes = (pair for layout in reversed(wrapper.layouts) for pair in walk(layout.root))
    return {path: node for path, node in nodes if isinstance(node, Group)}
