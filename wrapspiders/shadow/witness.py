"""A wrapper that can say what the sampled pages hold, also when the site has changed under it.

The learner is imported only where it is needed, which a healthy run is spared.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import wrappers
from wrappers import Wrapper
from wrappers.errors import RepairError, WrapperError
from wrappers.examples import Record
from wrappers.markup import fold, visible_text
from wrappers.pages import Page
from wrappers.upkeep import Inspection, judge, profile_of, with_ancestry
from wrapspiders.shadow.forms import Form, Lesson, as_list, differences, filled_fields, rows_of
from wrapspiders.shadow.norm import FEW_PAGES, MISFITS, Norm
from wrapspiders.shadow.pairs import Pair
from wrapspiders.shadow.renaming import as_if_not_renamed

_CHANGED_CONTENT = 0.35  # of a field's values may have changed since they were remembered
_SURE, _FAR_FEWER = 0.9, 0.8
_MOST_DROPPED = 3
_CONTESTED, _SOME = 0.05, 0.1


@dataclass(frozen=True)
class Witness:
    wrapper: Wrapper
    forms: dict[str, Form]  # of the fields that it can speak of
    proven: frozenset[str]  # those whose values may be filled in
    is_intact: bool = False  # the wrapper fits the pages as it is
    is_repaired: bool = False
    refusal: str = ""  # why it could not be repaired


def call_witness(norm: Norm, wrapper: Wrapper, pairs: Sequence[Pair], calm: int = 0) -> Witness:
    """The wrapper or its repair. Failing those, one that speaks of as many of the fields as can be found."""
    pages = [pair.page for pair in pairs if pair.page]
    lessons = [(one.page, items) for one in pairs if one.page and (items := norm.remembered.get(one.rank))]
    intact = Witness(wrapper, norm.forms, frozenset(norm.forms), is_intact=True)
    fits = _fits(norm, wrapper, [pair.inspected(wrapper) for pair in pairs if pair.page], calm)
    if fits and not _lost_fields(norm, wrapper, pairs):
        return _reframed(norm, wrapper, pairs, lessons) or intact
    try:
        witness = _renamed(norm, wrapper, pages, lessons) or (
            intact if fits else _repaired(norm, wrapper, pages, lessons)
        )
    except WrapperError as refusal:
        found = _recalled(norm, wrapper, lessons) or _partly_repaired(
            norm, wrapper, pages, lessons, str(refusal)
        )
        return replace(found or Witness(wrapper, norm.forms, frozenset()), refusal=str(refusal))
    # A wrapper may lose the very values that the spider has lost.
    lost = _lost_fields(norm, witness.wrapper, pairs)
    recalled = _recalled(norm, wrapper, lessons) if lost else None
    return recalled if recalled and lost & recalled.forms.keys() else witness


def _fits(norm: Norm, wrapper: Wrapper, inspections: Sequence[Inspection], calm: int) -> bool:
    """A callback may always have had some pages of another kind. No repair could serve those."""
    misfits = sum(bool(one.suspect) for one in inspections)
    if MISFITS in norm.usual:
        if norm.is_frequent(MISFITS, misfits, len(inspections) + calm):
            return False
        inspections = [one for one in inspections if not one.suspect]
    elif misfits and misfits >= min(FEW_PAGES, len(inspections) / 2):
        return False
    return not inspections or judge(wrapper, inspections).ok


def _reframed(
    norm: Norm, wrapper: Wrapper, pairs: Sequence[Pair], lessons: Sequence[Lesson]
) -> Witness | None:
    """The same rules, if they find the lost items within other elements than before."""
    found = [(pair, pair.inspected(wrapper)) for pair in pairs if pair.page]
    sound = [(pair, one) for pair, one in found if one.records and not (one.suspect or one.is_teaser)]
    moved = [pair for pair, one in sound if not (pair.items or one.is_in_place)]
    known = [pair for pair in moved if pair.rank in norm.remembered]
    if len(known) < FEW_PAGES and 2 * len(moved) <= len(found):
        return None
    pages = [pair.page for pair, _ in sound if pair.page]
    reframed = with_ancestry(wrapper, pages)
    shares = _agreement(norm.forms, reframed, _still_shown(lessons))
    if _refuted(norm, shares):
        return None
    proven = _proven(norm, reframed, lessons, shares) if known else frozenset()
    return Witness(reframed, norm.forms, proven, is_repaired=bool(known))


def _refuted(norm: Norm, shares: Mapping[str, float]) -> list[str]:
    """The fields in which new rules give too few of the remembered values. Amounts may all have changed."""
    return [name for name, share in shares.items() if share < 0.5 and not is_amount(norm, name)]


def _renamed(
    norm: Norm, wrapper: Wrapper, pages: Sequence[Page], lessons: Sequence[Lesson]
) -> Witness | None:
    """A wrapper that is taught by what the old one finds, once the site's renaming is undone."""
    from wrapspiders.shadow.teaching import teach

    found = as_if_not_renamed(wrapper, pages, norm.kinds)
    if not (found and _fits(norm, wrapper, found, 0)):
        return None
    sound = [
        (page, one.values) for page, one in zip(pages, found, strict=True) if one.records and not one.suspect
    ]
    taught = teach(sound, {name: [form.sort] for name, form in norm.forms.items()}, (), 0)
    if taught is None or taught.forms.keys() != norm.forms.keys():
        return None
    shares = _agreement(norm.forms, taught.wrapper, _still_shown(lessons))
    # The element may have been replaced by one for something else, as a price by a deposit.
    if _refuted(norm, shares) or min(shares.values(), default=1) < _SOME:
        return None
    return Witness(
        taught.wrapper, norm.forms, _proven(norm, taught.wrapper, lessons, shares), is_repaired=True
    )


def _repaired(norm: Norm, wrapper: Wrapper, pages: Sequence[Page], lessons: Sequence[Lesson]) -> Witness:
    """Raises RepairError. A repair has its own proof of amounts, which may all have changed."""
    repaired = wrappers.repair(wrapper, pages)
    forms = {name: norm.forms[name] for name in repaired.field_names}
    shares = {} if repaired is wrapper else _agreement(forms, repaired, _still_shown(lessons))
    if refuted := _refuted(norm, shares):
        raise RepairError(f"{refuted[0]}: the new rules would not give the values that these pages had")
    proven = _proven(norm, repaired, lessons, shares)
    return Witness(repaired, forms, proven, repaired is wrapper, repaired is not wrapper)


def _proven(
    norm: Norm, wrapper: Wrapper, lessons: Sequence[Lesson], shares: Mapping[str, float]
) -> frozenset[str]:
    """The fields in which new rules give the remembered values. Amounts may have changed."""
    return frozenset(
        name
        for name in wrapper.field_names
        if (share := shares.get(name, 1)) == 1
        or (not _is_contested(norm, name, wrapper, lessons) if is_amount(norm, name) else share >= _SURE)
    )


def _is_contested(norm: Norm, name: str, wrapper: Wrapper, lessons: Sequence[Lesson]) -> bool:
    """Whether pages still show the amount that they had, and the wrapper gives another, such as a total."""
    from wrappers.labelling import Document, Locator

    contested, key = 0, norm.forms[name].key
    for page, items in lessons:
        given = {key(record.get(name), page) for record in wrapper.extract(page)}
        if former := [item[name] for item in items if item[name] and key(item[name], page) not in given]:
            locator = Locator(Document(page))
            values = (one for value in former for one in as_list(value))
            contested += 2 * sum(bool(locator.occurrences(one)) for one in values) > len(former)
    return contested > _CONTESTED * len(lessons)


def _still_shown(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Without the items that have left their lists, and so say nothing of the rules."""

    def is_shown(item: Record, text: str) -> bool:
        texts = [one for value in item.values() for one in as_list(value) if isinstance(one, str)]
        return not texts or fold(max(texts, key=lambda one: (" " in one, len(one)))) in text

    shown = []
    for page, items in lessons:
        text = fold(f"{visible_text(page.text)} {page.text}") if len(items) > 1 else ""
        shown.append((page, [item for item in items if not text or is_shown(item, text)]))
    return [(page, items) for page, items in shown if items]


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


def _lost_fields(norm: Norm, wrapper: Wrapper, pairs: Sequence[Pair]) -> set[str]:
    """The fields of which most pages that had values now give the wrapper far fewer."""
    had, lost = Counter[str](), Counter[str]()
    for pair in (pair for pair in pairs if pair.page and pair.rank in norm.remembered):
        items, records = norm.remembered[pair.rank], pair.inspected(wrapper).values
        for name in norm.forms:
            before, now = (sum(len(as_list(one.get(name))) for one in side) for side in (items, records))
            had[name] += before > 0
            lost[name] += now < _FAR_FEWER * before
    return {name for name, count in lost.items() if 2 * count > had[name]}


def is_amount(norm: Norm, name: str) -> bool:
    return norm.forms.get(name, Form()).sort == "number" or any(
        own.path == (name,) and own.sort == "money" for own in norm.profile.fields
    )
