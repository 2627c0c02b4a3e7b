"""Carry a wrapper's types over to its repaired rules. A redesign may change the formats too."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from wrappers.editing import drop_fields
from wrappers.errors import LearningError, OpenFormatError, RepairError
from wrappers.induction.types.clutter import without_clutter
from wrappers.induction.types.formats import Evidence
from wrappers.induction.types.prices import prices_of, with_currency
from wrappers.induction.types.setting import evidence_for, own_pages, set_types
from wrappers.maintenance.inspection import profile_of
from wrappers.pages import Page
from wrappers.profile.checking import Kind
from wrappers.profile.parsing import familiar_marks
from wrappers.rules.catalog import Group, Node, Value, walk, with_nodes
from wrappers.rules.typed import field_nodes
from wrappers.rules.wrapper import Wrapper
from wrappers.types.marks import stranger
from wrappers.types.model import MARK_TYPES, PARSED_TYPES, FieldType


def with_types_of(old: Wrapper, repaired: Wrapper, pages: Sequence[Page]) -> Wrapper:
    """The repaired wrapper with the old one's types. A format is worked out anew if the texts refute it."""
    for currency, price in prices_of(old).items():
        repaired = with_currency(repaired, currency, price, list(field_nodes(old.layouts)))
    shown, kinds = own_pages(repaired, pages), dict(old.types)
    usual = {field.name: field.faults.get(Kind.UNPARSED, 0) for field in profile_of(old).fields}
    try:
        for name, kind in old.types.items():
            evidence = evidence_for(replace(repaired, types={name: kind}), name, shown)
            if kind.name in MARK_TYPES:
                _require_marks(kind, familiar_marks(profile_of(old), old.types).get(name, ()), evidence)
            elif kind.name in PARSED_TYPES and evidence.parsed(kind) < len(evidence.sample):
                kinds[name] = _refitted(kind, repaired, evidence, shown)
                if evidence.parsed(kinds[name]) < (1 - usual[name]) * len(evidence.sample) / 2:
                    raise RepairError(f"{name}: most of its values are no longer of type {kind.name}")
        return set_types(without_clutter(repaired, tidied(old), shown), kinds, shown)
    except LearningError as error:
        raise RepairError(str(error)) from None


def without_currencies(wrapper: Wrapper) -> Wrapper:
    """The wrapper without the currencies that its prices show. They follow those in a repair."""
    if not (currencies := prices_of(wrapper)):
        return wrapper
    dropped = drop_fields(wrapper, currencies)
    least = {path: node.least for path, node in walk(wrapper.layouts[0].root) if isinstance(node, Group)}

    def as_before(path: tuple[str, ...], node: Node) -> Node:
        return replace(node, least=least.get(path, 1)) if isinstance(node, Group) else node

    return replace(dropped, layouts=tuple(with_nodes(layout, as_before) for layout in dropped.layouts))


def tidied(wrapper: Wrapper) -> dict[str, tuple[()]]:
    """The fields that leave out adverts and the like."""
    nodes = (entry for layout in wrapper.layouts for entry in walk(layout.root))
    return {".".join(path): () for path, node in nodes if isinstance(node, Value) and node.tidy}


def _refitted(kind: FieldType, wrapper: Wrapper, evidence: Evidence, pages: Sequence[Page]) -> FieldType:
    """The format that the pages show, if it reads more of their texts than the old one."""
    unformatted = FieldType(kind.name, percent=kind.percent, year=kind.year, sign=kind.sign, code=kind.code)
    try:
        new = set_types(wrapper, {evidence.field: unformatted}, pages).types[evidence.field]
    except OpenFormatError:
        if 2 * evidence.parsed(kind) < len(evidence.sample):
            raise
        return kind
    return new if evidence.parsed(new) > evidence.parsed(kind) else kind


def _require_marks(kind: FieldType, familiar: Collection[str], now: Evidence) -> None:
    """A reworded mark would be false on every page, and nothing tells `Available` from `Withdrawn`."""
    if text := stranger(kind, familiar, [text for text, _ in now.sample]):
        raise RepairError(
            f"{now.field}: its mark is gone, and {text!r} is new; if that is the mark, give it in the type"
        )
