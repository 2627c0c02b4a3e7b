"""What one callback's items of one type are like when the spider is healthy."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from wrappers import Wrapper
from wrappers.examples import Record
from wrappers.markup import fold, visible_text
from wrappers.upkeep import Profile, bayes_factor, profile_output
from wrapspiders.shadow.forms import ITEMS, Form, Symptom, Taught, as_list, differences, rows_of, sorts_for
from wrapspiders.shadow.markup import named_kinds, usual_kinds
from wrapspiders.shadow.pairs import Pair, Sample
from wrapspiders.shadow.queries import Query, find_queries

RAISES, MISFITS = "\0raises", "\0misfits"  # in place of a field's name
FEW_PAGES, WEIGHT_OF_PAST = 3, 20

_ODDS = 1.0  # the log of the odds by which a break must explain the pages better
_TOLERANCE = 0.1  # of a covered field's values may differ from the wrapper's
_REMEMBERED_ITEMS, _REMEMBERED_BYTES = 30, 300_000
_FEW_ITEMS = 5
_PROFILED_CHARACTERS = 500


class Norm(Struct, frozen=True, omit_defaults=True):
    profile: Profile  # of all the fields
    forms: dict[str, Form] = {}  # of those that the wrapper covers
    constants: tuple[str, ...] = ()  # the fields that hold one text of the spider's code or arguments
    always: tuple[str, ...] = ()  # those that every item has, if only as None
    pages: int = 0  # that were sampled
    usual: dict[
        str, float
    ] = {}  # for a field, ITEMS, RAISES and MISFITS, the share of pages that looked broken
    is_fruitful: bool = False  # whether nearly all the callback's pages give such items
    remembered: dict[
        int, list[dict[str, Any]]
    ] = {}  # by the rank of their page, items, less constants and URLs
    lineage: str = ""  # the key of the wrapper's versions in the store
    queries: dict[str, list[Query]] = {}  # the spider's own selectors, as far as they are known
    kinds: tuple[str, ...] = ()  # of the elements on the pages
    named: tuple[str, ...] = ()  # those of the kinds that the spider's code names
    defaults: dict[str, str] = {}  # what the spider gives for a field that a page lacks, such as "N/A"
    captioned: tuple[str, ...] = ()  # the covered fields that stand under a heading of their own
    origins: dict[str, str] = {}  # of the fields that are known to come from elsewhere than the page
    errors: tuple[str, ...] = ()  # the types of those that the callback raised
    keeps_all: bool = False  # the spider passed over no record, unless it raised

    @property
    def fields(self) -> list[str]:
        return [field.path[0] for field in self.profile.fields]

    @property
    def is_checked(self) -> bool:
        """Whether there were enough items to show that the wrapper holds beyond its examples."""
        return max(self.pages, sum(map(len, self.remembered.values()))) >= _FEW_ITEMS

    def is_frequent(self, name: str, failed: int, pages: int) -> bool:
        """Whether a break explains so many bad pages better than their usual share does."""
        if failed < min(FEW_PAGES, pages / 2) or failed <= (usual := self.usual.get(name, 0)) * pages:
            return False
        return bayes_factor(failed, pages, usual, min(self.pages, WEIGHT_OF_PAST)) > _ODDS

    def former_texts(self, pair: Pair, name: str) -> list[str]:
        """What a field had on this page in the last good run."""
        items = self.remembered.get(pair.rank, ())
        values = (self.forms.get(name, Form()).unpacked(item.get(name)) for item in items)
        return [one for value in values for one in as_list(value) if isinstance(one, str)]


def learn_wrapper(
    sample: Sample, constants: Collection[str], elsewhere: Collection[str] = ()
) -> Taught | None:
    """A wrapper for the fields that stand on the pages, but for those known to come from `elsewhere`."""
    from wrapspiders.shadow.teaching import teach  # it imports the learner, which most runs do not need

    pairs = [pair for pair in sample.pairs if pair.items and not pair.error]
    columns = _columns(pairs)
    left_out = {*_constants(columns, constants), *_addresses(pairs, columns), *elsewhere}
    sorts = {name: sorts_for(values) for name, values in columns.items() if values and name not in left_out}
    others = [pair.page for pair in sample.pairs if pair.page and not pair.counts]
    taught = teach([(pair.page, pair.items) for pair in pairs if pair.page], sorts, others, _TOLERANCE)
    for name, form in taught.forms.items() if taught else ():
        # A table whose keys come from the page may have more than the wrapper knows: it is never filled in.
        if taught and any(
            key not in constants for one in columns[name] if isinstance(one, dict) for key in one
        ):
            taught.forms[name] = msgspec.structs.replace(form, cast="")
    return taught


def learn_defaults(sample: Sample, constants: Collection[str]) -> dict[str, str]:
    """For each field of varied texts, the one text that is from the spider's code and not from the page."""
    defaults = {}
    for name, values in _columns(sample.pairs).items():
        texts = {value for value in values if isinstance(value, str)}
        if len(own := [text for text in texts if text in constants]) == 1 and len(texts) >= _FEW_ITEMS:
            pages = [
                pair.page
                for pair in sample.pairs
                if pair.page and any(item.get(name) == own[0] for item in pair.items)
            ]
            if not all(fold(own[0]) in fold(visible_text(page.text)) for page in pages):
                defaults[name] = own[0]
    return defaults


def learn_queries(sample: Sample, taught: Taught, constants: Collection[str]) -> dict[str, list[Query]]:
    found = (
        (pair.page, pair.inspected(taught.wrapper)) for pair in sample.pairs if pair.page and pair.counts
    )
    pages = [(page, one.records) for page, one in found if one.records and not one.suspect]
    return find_queries(constants, pages, taught.forms, taught.wrapper.is_list) if pages else {}


def measure_norm(
    sample: Sample, taught: Taught | None, constants: Collection[str], is_fruitful: bool
) -> Norm:
    pairs = [pair for pair in sample.pairs if pair.counts]
    columns, forms = _columns(pairs), taught.forms if taught else {}
    usual = Counter(RAISES for pair in pairs if pair.error)
    faults = {pair: _faulty_fields(pair, taught.wrapper, forms) for pair in sample.pairs} if taught else {}
    usual.update(name for pair in pairs for name in faults.get(pair, ()))
    even, rest = sample.even, [pair for pair in pairs if pair not in sample.even]
    fixed, addresses = _constants(columns, constants), _addresses(pairs, columns)
    kinds = usual_kinds(pair.page for pair in pairs if pair.page)
    return Norm(
        profile_output(list(columns), [as_texts(pair.items) for pair in even + rest if pair.items]),
        forms,
        fixed,
        tuple(name for name in columns if all(name in item for pair in pairs for item in pair.items)),
        len(pairs),
        {name: round(count / len(pairs), 3) for name, count in usual.items()},
        is_fruitful,
        _remembered(pairs, [name for name in columns if name not in fixed + addresses]),
        kinds=kinds,
        named=named_kinds(kinds, constants),
        errors=tuple(sorted({pair.error_type for pair in pairs if pair.error})),
        keeps_all=all(pair.error or ITEMS not in names for pair, names in faults.items()),
    )


def as_texts(items: Sequence[Record]) -> list[Record]:
    """The items as a profile takes them: with texts and lists of texts, and without their blank fields."""
    return [
        {
            name: list(map(_text, value)) if isinstance(value, list) else _text(value)
            for name, value in item.items()
            if value is not None
        }
        for item in items
    ]


def _text(value: Any) -> str:
    text = " ".join(map(_text, filter(None, value.values()))) if isinstance(value, dict) else str(value)
    return " ".join(text.split())[:_PROFILED_CHARACTERS] or "-"


def _columns(pairs: Sequence[Pair]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {}
    for item in (item for pair in pairs for item in pair.items):
        for name, value in item.items():
            columns.setdefault(name, []).extend(as_list(value))
    return columns


def _constants(columns: Mapping[str, list[Any]], constants: Collection[str]) -> tuple[str, ...]:
    texts = {name: set(map(str, values)) for name, values in columns.items()}
    return tuple(name for name, own in texts.items() if len(own) == 1 and min(own) in constants)


def _addresses(pairs: Sequence[Pair], columns: Mapping[str, list[Any]]) -> tuple[str, ...]:
    return tuple(
        name for name in columns if all(item.get(name) == one.url for one in pairs for item in one.items)
    )


def _faulty_fields(pair: Pair, wrapper: Wrapper, forms: Mapping[str, Form]) -> set[str]:
    if pair.page is None:
        return set()
    if (inspection := pair.inspected(wrapper)).suspect:
        return {MISFITS}
    found = differences(forms, rows_of(forms, pair.items, inspection.values, pair.page), pair.page)
    return {one.field for one in found if one.symptom is not Symptom.EXTRA}


def _remembered(pairs: Sequence[Pair], names: Collection[str]) -> dict[int, list[Record]]:
    remembered, size = {}, 0
    for pair in (pair for pair in pairs if pair.items and pair.page and not pair.error):
        items = [{name: item.get(name) for name in names} for item in pair.items[:_REMEMBERED_ITEMS]]
        remembered[pair.rank] = msgspec.to_builtins(items, enc_hook=str)
        if (size := size + len(repr(items))) > _REMEMBERED_BYTES:
            break
    return remembered
