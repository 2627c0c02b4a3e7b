"""What it says of a page that some of its texts are no values of their fields' types."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from wrappers.examples import Record
from wrappers.pages import Page
from wrappers.profile.checking import Fault, Kind
from wrappers.profile.model import Profile
from wrappers.profile.neighbourhood import Topic, quote
from wrappers.profile.observing import values_of
from wrappers.rules.typed import Converter, Types, Unparsed, reader
from wrappers.types.marks import mark_counter, mark_of, stranger
from wrappers.types.model import MARK_TYPES, FieldType

_RIVALS = {".": ",", ",": ".", "DMY": "MDY", "MDY": "DMY", "YMD": "DMY"}


def parsing_faults(
    converter: Converter, texts: list[Record], unparsed: Sequence[Unparsed], page: Page
) -> list[Fault]:
    """A fault for each field of which half the texts fail, or which is now in the rival format."""
    failures: dict[str, list[str]] = {}
    for name, text in unparsed:
        failures.setdefault(name, []).append(text)
    faults = []
    for name, failed in failures.items():
        kind, own = converter.types[name], values_of(texts, converter.paths[name])
        if witness := _in_rival_format(kind, failed, own, page):
            faults.append(Fault(Kind.REFORMATTED, name, f"a {kind}", quote(witness)))
        elif 2 * len(failed) >= len(own):
            faults.append(Fault(Kind.UNPARSED, name, f"a {kind}", quote(failed[0])))
    return faults


def mark_faults(
    converter: Converter, familiar: Mapping[str, Collection[str]], texts: list[Record]
) -> list[Fault]:
    """A fault for each flag or count whose mark seems to be reworded, and so counts for nothing."""
    faults = []
    for name, known in familiar.items():
        kind = converter.types[name]
        if text := stranger(kind, known, values_of(texts, converter.paths[name])):
            faults.append(Fault(Kind.UNPARSED, name, f"a {kind}", quote(text)))
    return faults


def is_harmless(fault: Fault, types: Types) -> bool:
    """Whether it only says that a text such as `Sold out` was passed over, which counts as no mark anyway."""
    kind, sign = types.get(fault.field), fault.sign
    if not (kind and kind.name in MARK_TYPES and sign and sign.topic is Topic.TRACE):
        return False
    return not mark_counter(kind)(sign.other)


def familiar_marks(profile: Profile, types: Types) -> dict[str, set[str]]:
    """For each flag or count, the marks that the known pages had in its place."""
    return {
        field.name: {mark_of(text) for texts in field.known for text in texts}
        for field in profile.fields
        if field.name in types and types[field.name].name in MARK_TYPES and field.known
    }


def _in_rival_format(kind: FieldType, failed: Sequence[str], texts: Sequence[str], page: Page) -> str:
    """A text such as `04/25` that only the other format reads, if that would change `04/03` beside it."""
    rival = replace(kind, decimal=_RIVALS.get(kind.decimal, ""), order=_RIVALS.get(kind.order, ""))
    if rival == kind:
        return ""
    read, reread = reader(kind), reader(rival)
    witness = next((text for text in failed if reread(text, page) is not None), "")
    pairs = [(read(text, page), reread(text, page)) for text in texts] if witness else []
    is_refuted = any(own is not None and other is None for own, other in pairs)
    is_changed = any(None not in (own, other) and own != other for own, other in pairs)
    return witness if is_changed and not is_refuted else ""
