"""A wrapper that can say what the sampled pages hold, also when the site has changed under it.

The learner is imported only where it is needed, which a healthy run is spared.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import wrappers
from wrappers import Wrapper
from wrappers.errors import RepairError, WrapperError
from wrappers.pages import Page
from wrappers.upkeep import inspect_page, judge, profile_of
from wrapspiders.shadow.forms import Form, Lesson, as_list, differences, filled_fields, rows_of
from wrapspiders.shadow.norm import Norm
from wrapspiders.shadow.pairs import Pair

FEW_PAGES = 3

_CHANGED_CONTENT = 0.35  # of a field's values may have changed since they were remembered
_SURE, _FAR_FEWER = 0.9, 0.8
_MOST_DROPPED = 3


@dataclass(frozen=True)
class Witness:
    wrapper: Wrapper
    forms: dict[str, Form]  # of the fields that it can speak of
    proven: frozenset[str]  # those whose values may be filled in
    is_intact: bool = False  # the wrapper fits the pages as it is
    is_repaired: bool = False
    refusal: str = ""  # why it could not be repaired


def call_witness(norm: Norm, wrapper: Wrapper, pairs: Sequence[Pair]) -> Witness:
    """The wrapper or its repair. Failing those, one that speaks of as many of the fields as can be found."""
    pages = [pair.page for pair in pairs if pair.page]
    lessons = [(one.page, items) for one in pairs if one.page and (items := norm.remembered.get(one.rank))]
    inspections = [inspect_page(wrapper, page) for page in pages]
    suspects = sum(bool(one.suspect) for one in inspections)
    try:
        if not pages or (suspects < min(FEW_PAGES, len(pages) / 2) and judge(wrapper, inspections).ok):
            witness = Witness(wrapper, norm.forms, frozenset(norm.forms), is_intact=True)
        else:
            witness = _repaired(norm, wrapper, pages, lessons)
    except WrapperError as refusal:
        found = _recalled(norm, wrapper, lessons) or _partly_repaired(
            norm, wrapper, pages, lessons, str(refusal)
        )
        return replace(found or Witness(wrapper, norm.forms, frozenset()), refusal=str(refusal))
    # A wrapper may lose the very values that the spider has lost.
    lost = _lost_fields(norm, witness.wrapper, lessons)
    recalled = _recalled(norm, wrapper, lessons) if lost else None
    return recalled if recalled and lost & recalled.forms.keys() else witness


def _repaired(norm: Norm, wrapper: Wrapper, pages: Sequence[Page], lessons: Sequence[Lesson]) -> Witness:
    """Raises RepairError. A repair has its own proof of amounts, which may all have changed."""
    repaired = wrappers.repair(wrapper, pages)
    forms = {name: norm.forms[name] for name in repaired.field_names}
    shares = {} if repaired is wrapper else _agreement(forms, repaired, lessons)
    unsure = {name: share for name, share in shares.items() if share < _SURE and not is_amount(norm, name)}
    if refuted := [name for name, share in unsure.items() if share < 0.5]:
        raise RepairError(f"{refuted[0]}: the new rules would not give the values that these pages had")
    proven = frozenset(forms.keys() - unsure.keys())
    return Witness(repaired, forms, proven, repaired is wrapper, repaired is not wrapper)


def _partly_repaired(
    norm: Norm, wrapper: Wrapper, pages: Sequence[Page], lessons: Sequence[Lesson], refusal: str
) -> Witness | None:
    """A repair of the other fields, when one is gone or cannot be proved."""
    from wrappers.editing import drop_fields

    for _ in range(_MOST_DROPPED):
        name = refusal.partition(": ")[0].partition(".")[0]
        if name not in wrapper.field_names or len(wrapper.field_names) == 1:
            break
        wrapper = drop_fields(wrapper, [name])
        try:
            return replace(_repaired(norm, wrapper, pages, lessons), is_intact=False, is_repaired=False)
        except WrapperError as error:
            refusal = str(error)
    return None


def _recalled(norm: Norm, wrapper: Wrapper, lessons: Sequence[Lesson]) -> Witness | None:
    """A wrapper that is taught by what these pages gave in the last good run."""
    from wrappers.editing import keep_fields
    from wrapspiders.shadow.teaching import teach

    taught = teach(lessons, {name: [form.sort] for name, form in norm.forms.items()}, (), _CHANGED_CONTENT)
    if taught is None:
        return None
    former = _struck(taught.wrapper) - _struck(wrapper)  # the remembered price, now that of before a sale
    if not (forms := {name: norm.forms[name] for name in taught.forms if name not in former}):
        return None
    taught = taught._replace(wrapper=keep_fields(taught.wrapper, forms))
    shares = _agreement(forms, taught.wrapper, lessons) if len(lessons) >= FEW_PAGES else {}
    # A former price may still stand on its page.
    proven = (name for name, share in shares.items() if share >= _SURE and not is_amount(norm, name))
    return Witness(taught.wrapper, forms, frozenset(proven))


def _struck(wrapper: Wrapper) -> set[str]:
    return {field.path[0] for field in profile_of(wrapper).fields if field.struck}


def _agreement(forms: Mapping[str, Form], wrapper: Wrapper, lessons: Sequence[Lesson]) -> dict[str, float]:
    """For each field, the share of the remembered values that the wrapper gives now."""
    values, changed = Counter[str](), Counter[str]()
    for page, items in lessons:
        rows = list(filter(all, rows_of(forms, items, wrapper.extract(page), page)))
        values.update(filled_fields(forms, rows))
        changed.update(one.field for one in differences(forms, rows, page))
    return {name: 1 - changed[name] / count for name, count in values.items()}


def _lost_fields(norm: Norm, wrapper: Wrapper, lessons: Sequence[Lesson]) -> set[str]:
    """The fields of which most pages that had values now give the wrapper far fewer."""
    had, lost = Counter[str](), Counter[str]()
    for page, items in lessons:
        records = wrapper.extract(page)
        for name in norm.forms:
            before, now = (sum(len(as_list(one.get(name))) for one in side) for side in (items, records))
            had[name] += before > 0
            lost[name] += now < _FAR_FEWER * before
    return {name for name, count in lost.items() if 2 * count > had[name]}


def is_amount(norm: Norm, name: str) -> bool:
    return norm.forms.get(name, Form()).sort == "number" or any(
        own.path == (name,) and own.sort == "money" for own in norm.profile.fields
    )
