"""What is asked for, from other sites' wrappers, known records, or just the fields' names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from wrappers.errors import LearningError
from wrappers.examples import Record
from wrappers.induction.types.setting import require_fields
from wrappers.matching.adaptation.searching import KnownRecord
from wrappers.matching.adaptation.wants import Want
from wrappers.profile.building import measure, with_known
from wrappers.profile.model import Path, Profile
from wrappers.profile.observing import values_of
from wrappers.rules.catalog import Group, Layout, Listing, Node, Value, walk
from wrappers.rules.typed import field_nodes
from wrappers.rules.wrapper import Wrapper
from wrappers.text.subjects import concept_of
from wrappers.types.model import MARK_TYPES, FieldType, TypeLike, as_type

Fields: TypeAlias = Iterable[str] | type

MOST_FIELDS = 100
_PROFILED_RECORDS = 200
_ORIGIN = ("page", "wrapper")  # the columns that a crawl adds to its items


class Request:
    """`root` is None where nothing says whether a page has one record or a list of them."""

    def __init__(
        self, like: Iterable[object], fields: Fields | None, types: Mapping[str, TypeLike] | None
    ) -> None:
        given = list(like)
        sources = [one for one in given if isinstance(one, Wrapper)]
        records = [_as_texts(one, _ORIGIN) for one in given if isinstance(one, Mapping)]
        if len(sources) + len(records) < len(given):
            raise LearningError("a site is adapted from wrappers and records; open a file with wrappers.load")
        types = dict(types or {})
        model = sources[0] if sources and fields is None else None
        self.root = model.layouts[0].root if model else None
        self.record = model.layouts[0].record if model else _record(fields, records, types)
        require_fields(types, field_nodes([Layout(self.record)]))
        inherited = {name: _without_format(kind) for name, kind in model.types.items()} if model else {}
        self.types = inherited | {name: as_type(kind, name) for name, kind in types.items()}
        self.has_model = model is not None
        profiles = list(map(Profile.of, sources))
        self.wants = list(self._wants(profiles, records[:: len(records) // _PROFILED_RECORDS + 1]))
        if len(self.wants) > MOST_FIELDS:
            raise LearningError(f"there are {len(self.wants):,} fields to seek; the limit is {MOST_FIELDS}")
        self.known = [known for profile in profiles for known in _remembered(profile)]
        self.known += [{want.path: values_of([one], want.path) for want in self.wants} for one in records]

    def _wants(self, profiles: Sequence[Profile], records: list[Record]) -> Iterator[Want]:
        nodes = list(walk(self.record))
        lists = [path for path, node in nodes if isinstance(node, Listing)]
        for path, node in nodes:
            if isinstance(node, Value):
                own = [field for profile in profiles for field in profile.fields if field.path == path]
                if values_of(records, path):
                    own.append(with_known(measure(path, [records]), {0: records}, 1))
                depth = isinstance(self.root, Listing) + sum(path[: len(one)] == one for one in lists)
                kind = self.types.get(".".join(path), FieldType())
                yield Want(path, path in lists or depth > 1, own, node, kind.name)


def _without_format(kind: FieldType) -> FieldType:
    """Each site writes numbers and dates in its own way, but a flag means what its marks say."""
    return kind if kind.name in MARK_TYPES else FieldType(kind.name)


def _record(fields: Fields | None, records: Sequence[Record], types: dict[str, TypeLike]) -> Group:
    """The shape of the named fields, or else of the known records. A name's type goes into `types`."""
    if fields is None:
        if not any(records):
            raise LearningError("there is no wrapper or record to adapt from")
        return _shape(records)
    given = _field_names(fields)
    if not given or not all(isinstance(one, str) and one.partition(":")[0].strip() for one in given):
        raise LearningError(f"fields are names such as ['name', 'price'], or an item class, not {fields!r}")
    nodes: dict[str, Node] = {}
    for name, _, kind in (map(str.strip, one.partition(":")) for one in given):
        concept = concept_of([name])
        nodes[name] = Listing(Value()) if concept and concept.many else Value()
        if kind:
            types.setdefault(name, kind)
    return Group(tuple(nodes.items()))


def _field_names(fields: object) -> list[str]:
    if isinstance(fields, type):
        from itemadapter import ItemAdapter

        is_item = ItemAdapter.is_item_class(fields)
        return list(ItemAdapter.get_field_names_from_class(fields) or ()) if is_item else []
    if isinstance(fields, str):
        return [name for name in fields.split(",") if name.strip()]
    return list(fields) if isinstance(fields, Iterable) else []


def _shape(records: Sequence[Record]) -> Group:
    def node(values: list[Any]) -> Node:
        items = [item for value in values for item in (value if isinstance(value, list) else [value])]
        item = _shape(inner) if (inner := [one for one in items if isinstance(one, dict)]) else Value()
        return Listing(item) if any(isinstance(value, list) for value in values) else item

    names = dict.fromkeys(name for record in records for name in record)
    return Group(tuple((name, node([one[name] for one in records if name in one])) for name in names))


def _as_texts(value: Any, without: Sequence[str] = ()) -> Any:
    if isinstance(value, Mapping):
        filled = ((str(name), own) for name, own in value.items() if own not in (None, "", []))
        return {name: _as_texts(own) for name, own in filled if name not in without}
    return list(map(_as_texts, value)) if isinstance(value, list | tuple) else str(value)


def _remembered(profile: Profile) -> Iterator[KnownRecord]:
    """What a profile holds of each of its known pages."""
    for page in range(len(profile.known)):
        known: dict[Path, Sequence[str]] = {
            field.path: field.known[page] for field in profile.fields if page < len(field.known)
        }
        yield known
