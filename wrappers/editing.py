"""Rename, drop and type the fields of a finished wrapper. A nested field is named as `reviews.author`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TypeAlias

from msgspec import structs

from wrappers.errors import WrapperError
from wrappers.induction.types.proposing import propose_types
from wrappers.induction.types.setting import require_fields, set_types
from wrappers.profile.model import Path, Profile
from wrappers.rules.catalog import Group, Listing, Node, Value
from wrappers.rules.typed import field_nodes
from wrappers.rules.whisk.clauses import takes_clauses
from wrappers.rules.wrapper import Wrapper
from wrappers.types.model import TYPE_NAMES

__all__ = ["TYPE_NAMES", "drop_fields", "keep_fields", "propose_types", "rename_fields", "set_types"]

_Naming: TypeAlias = Callable[[Path], str | None]  # a field's new name; None to drop it


def rename_fields(wrapper: Wrapper, names: Mapping[str, str]) -> Wrapper:
    """The wrapper with other names for some fields. All change at once, so two may swap."""
    for old, new in names.items():
        if not isinstance(new, str) or not new.strip():
            raise WrapperError(f"{old}: a field's name must be text, not {new!r}")
    renamed = {path: new.strip() for path, new in zip(_paths(wrapper, names), names.values(), strict=True)}
    return _edited(wrapper, lambda path: renamed.get(path, path[-1]))


def drop_fields(wrapper: Wrapper, names: Iterable[str]) -> Wrapper:
    """The wrapper without these fields."""
    dropped = set(_paths(wrapper, names))
    return _edited(wrapper, lambda path: None if path in dropped else path[-1])


def keep_fields(wrapper: Wrapper, names: Iterable[str]) -> Wrapper:
    """The wrapper with only these fields."""
    kept = _paths(wrapper, names)
    return _edited(
        wrapper,
        lambda path: path[-1] if any(path[: len(one)] == one[: len(path)] for one in kept) else None,
    )


def _paths(wrapper: Wrapper, names: Iterable[str]) -> list[Path]:
    known = field_nodes(wrapper.layouts)
    wanted = [names] if isinstance(names, str) else list(names)
    require_fields(wanted, known)
    return [known[name][0] for name in wanted]


def _edited(wrapper: Wrapper, naming: _Naming) -> Wrapper:
    roots = ((layout, _node(layout.root, (), naming)) for layout in wrapper.layouts)
    layouts = tuple(replace(layout, root=root) for layout, root in roots if isinstance(root, Group | Listing))
    if not layouts:
        raise WrapperError("that would leave the wrapper without a field")
    paths = {name: _renamed(path, naming) for name, (path, _) in field_nodes(wrapper.layouts).items()}
    types = {".".join(paths[name]): kind for name, kind in wrapper.types.items() if paths[name]}
    edited = replace(wrapper, layouts=layouts, types=types)
    if not wrapper.profile:
        return edited
    profile = Profile.of(wrapper)
    fields = (structs.replace(field, path=paths[field.name]) for field in profile.fields if paths[field.name])
    return structs.replace(profile, fields=tuple(fields)).attached_to(edited)


def _renamed(path: Path, naming: _Naming) -> Path:
    """Empty for a field that is dropped."""
    names = [naming(path[: depth + 1]) for depth in range(len(path))]
    return () if None in names else tuple(filter(None, names))


def _node(node: Node, path: Path, naming: _Naming) -> Node | None:
    """None for a record or a list that is left with no field."""
    if isinstance(node, Value):
        return node
    if isinstance(node, Listing):
        item, second = _node(node.item, path, naming), node.second and _node(node.second, path, naming)
        assert not isinstance(item, Listing) and isinstance(second, Listing | None)
        return item and replace(node, item=item, second=second)
    fields: dict[str, Node] = {}
    for old, child in node.fields:
        if (new := naming((*path, old))) and (edited := _node(child, (*path, old), naming)):
            if new in fields:
                raise WrapperError(f"two fields would be named {new!r}")
            fields[new] = edited
    _check_sharers(node, path, naming)
    # A record that had just enough fields may have had all those that are dropped.
    least = max(1, node.least - (len(node.fields) - len(fields)))
    return Group(tuple(fields.items()), least) if fields else None


def _check_sharers(group: Group, path: Path, naming: _Naming) -> None:
    """Fields that share out a text stay or go together: those left would take the others' values."""
    dropped, kept = {}, set()
    for name, node in group.fields:
        if not isinstance(node, Group) and takes_clauses(node.whisk):
            if naming((*path, name)):
                kept.add(node.rules)
            else:
                dropped[node.rules] = name
    for rules in kept.intersection(dropped):
        raise WrapperError(f"{dropped[rules]} shares out its text with other fields; learn again without it")
