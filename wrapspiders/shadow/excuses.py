"""The pages on which a callback fails though no selector has broken: it never could serve such pages."""

from collections.abc import Sequence

from wrappers import Wrapper
from wrappers.upkeep import look_at
from wrappers.urls import generalise, matches
from wrapspiders.shadow.markup import with_a_new_kind
from wrapspiders.shadow.norm import FEW_PAGES, Norm
from wrapspiders.shadow.pairs import Pair
from wrapspiders.shadow.queries import lapsed


def is_empty_list(pair: Pair, wrapper: Wrapper | None) -> bool:
    if pair.items or pair.error or not (wrapper and wrapper.is_list and pair.page):
        return False
    inspection = pair.inspected(wrapper)
    return not (inspection.records or inspection.suspect)


def strangers(wrapper: Wrapper, pairs: Sequence[Pair]) -> list[Pair]:
    """Those that never gave an item, and are unlike the pages that do in both address and content."""
    served = [pair.url for pair in pairs if pair.items]
    patterns = generalise(served) if len(served) >= FEW_PAGES else ()
    return [
        pair
        for pair in (pairs if patterns else ())
        if pair.page
        and not (pair.items or pair.gave_items or matches(patterns, pair.url))
        and ((found := pair.inspected(wrapper)).suspect or not (found.records and found.is_in_place))
        and not look_at(wrapper, pair.page, found).has_captions
    ]


def old_failings(norm: Norm, wrapper: Wrapper, pairs: Sequence[Pair]) -> list[Pair]:
    """Those on which it raises what it always did, since they lack a value, as sold-out products a price.

    New content may bring any share of these, as long as the callback still serves some pages.
    """
    if sum(not pair.error for pair in pairs if pair.items) < FEW_PAGES:
        return []
    lacking = {
        pair.page: pair
        for pair in pairs
        if pair.page
        and pair.error_type in norm.errors
        and not (found := pair.inspected(wrapper)).suspect
        and any(norm.forms.keys() - record.keys() for record in found.records)
        and not lapsed(norm.queries, pair.page, found.records)
    }
    served = [pair.page for pair in pairs if pair.page and not pair.error]
    changed = with_a_new_kind(list(lacking), norm.kinds, served, FEW_PAGES)
    return [pair for page, pair in lacking.items() if page not in changed]
