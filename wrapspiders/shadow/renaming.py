"""The commonest break: a class or an id has another name. With the old name put back, the wrapper fits again.

That proves more than a repair can, since the values stand in the same place and pass the old checks.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from wrappers import Wrapper
from wrappers.pages import Page
from wrappers.upkeep import Inspection, inspect_page, profile_of
from wrapspiders.shadow.markup import kinds_in, with_names

_MOST_TRIALS, _TRIED_PAGES = 200, 4


class _Trial(NamedTuple):
    values: list[tuple[str, object]]  # of the sound pages
    faults: int
    names: dict[str, str]


def as_if_not_renamed(wrapper: Wrapper, pages: Sequence[Page], usual: Collection[str]) -> list[Inspection]:
    """What the wrapper makes of each page with its old names. Empty unless one renaming beats all others."""
    kinds = {page: kinds_in(page) for page in pages}
    heirs = _heirs(wrapper, list(kinds.values()), set(usual))
    if not heirs or prod(len(own) + 1 for own in heirs.values()) > _MOST_TRIALS:
        return []
    new = {kind for own in heirs.values() for kind in own}
    tried = sorted(pages, key=lambda page: -len(kinds[page] & new))[:_TRIED_PAGES]
    trials = [_trial(wrapper, tried, names) for names in _renamings(heirs)]
    values, _, names = max(trials, key=lambda one: (len(one.values), -one.faults, -len(one.names)))
    if not names or any(len(one.values) == len(values) and one.values != values for one in trials):
        return []
    return [inspect_page(wrapper, with_names(page, names)) for page in pages]


def _heirs(wrapper: Wrapper, kinds: Sequence[set[str]], usual: set[str]) -> dict[str, list[str]]:
    """For each name in the rules or beside a value, the new ones of its tag that no page has beside it."""
    used = {
        f"{tag}.{name}"
        for tag, inner in re.findall(r"<(\w+) ([^<>]*)>", str(wrapper))
        for name in re.findall(r"[\w-]+", inner)
    }
    beside = (one for field in profile_of(wrapper).fields for one in field.familiar or ())
    used |= {word for one in beside for word in one.split()}
    counts = Counter(kind for own in kinds for kind in own - usual)
    heirs = {
        old: [
            new
            for new, count in sorted(counts.items())
            if count >= min(2, len(kinds))
            and new.startswith(f"{old.partition('.')[0]}.")
            and not any({old, new} <= own for own in kinds)
        ]
        for old in sorted(used & usual)
    }
    return {old: own for old, own in heirs.items() if own}


def _renamings(heirs: Mapping[str, list[str]]) -> Iterator[dict[str, str]]:
    """Each is from new kinds to old ones."""
    for chosen in product(*(["", *own] for own in heirs.values())):
        names = {new: old for new, old in zip(chosen, heirs, strict=True) if new}
        if len(names) == sum(map(bool, chosen)):
            yield names


def _trial(wrapper: Wrapper, pages: Sequence[Page], names: dict[str, str]) -> _Trial:
    found = [inspect_page(wrapper, with_names(page, names)) for page in pages]
    values = [cell for one in found if not one.suspect for record in one.records for cell in record.items()]
    return _Trial(values, sum(len(one.faults) for one in found), names)
