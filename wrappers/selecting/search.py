"""Choose, for each field, the cheapest selector that gives the wrapper's values on all the pages."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, takewhile
from math import inf
from typing import Any, NamedTuple

import parsel

from wrappers.errors import WrapperError
from wrappers.html.links import absolute_links
from wrappers.html.text import fold
from wrappers.pages import PageLike, as_page
from wrappers.rules.located import Located
from wrappers.rules.wrapper import Wrapper
from wrappers.selecting.keys import keys_to, lists_on, written
from wrappers.selecting.marking import ParsedPage, located_in
from wrappers.selecting.paths import Element, paths_to, with_part
from wrappers.selecting.proposing import (
    UNTRIMMED,
    WHOLE,
    Proposal,
    cheapest_first,
    proposals,
    spelled,
    squeezed,
)
from wrappers.selecting.selector import Selector, Selectors, Syntax

_MOST_PAGES, _MOST_CHARACTERS = 50, 8_000_000
_SEEDS = 4  # the values that propose selectors
_FIRSTS, _FEW = 100, 2  # for two layouts: the selectors that are tried, and the cases that each must serve
# Costs, on the scale of those in `paths`.
_SEVERAL = 3.0  # the selector is right only since the first of its matches is
_ELSEWHERE = 3.0  # it reads another copy of the value than the wrapper does


class _Case(NamedTuple):
    """What should be found in a page, or in a record's element."""

    page: ParsedPage
    scope: parsel.Selector
    wanted: Any


def selectors(
    wrapper: Wrapper, pages: Iterable[PageLike], syntax: Syntax | None = None, fields: Collection[str] = ()
) -> Selectors:
    """Selectors with which parsel gives the wrapper's text on these pages, white space aside.

    With no `syntax` each is CSS, or an XPath where that is much the better. JSON gets JMESPath.
    `fields` names the only ones that are wanted.
    Pages that give no record are passed over, and WrapperError is raised if all are.
    """
    if syntax not in (None, "css", "xpath"):
        raise WrapperError(f"unknown syntax {syntax!r}; expected css or xpath")
    parsed, characters = [], 0
    for page in map(as_page, pages):
        if records := wrapper.locate(page):
            parsed.append(ParsedPage(page, records))
            characters += len(page.text)
            if len(parsed) == _MOST_PAGES or characters > _MOST_CHARACTERS:
                break
    if not parsed:
        raise WrapperError("the wrapper finds no record on these pages, so no selector can be checked")
    cases = [_Case(page, page.root, page.records if wrapper.is_list else page.records[0]) for page in parsed]
    names = [name for name in wrapper.field_names if name in fields or not fields]
    rows = _for_rows(cases, syntax, names) if wrapper.is_list else None
    found = rows.fields if rows else {} if wrapper.is_list else _for_fields(cases, syntax, names)
    return Selectors({name: found.get(name) for name in names}, rows, len(parsed))


def _for_fields(
    cases: Sequence[_Case], syntax: Syntax | None, names: Sequence[str]
) -> dict[str, Selector | None]:
    fields = {}
    for name in names or dict.fromkeys(name for case in cases for name in case.wanted):
        own = [case._replace(wanted=case.wanted.get(name)) for case in cases]
        first = next(filter(None, (case.wanted for case in own)), None)
        if isinstance(first, dict):  # a record is written as a list of one
            own = [case._replace(wanted=[case.wanted] if case.wanted else None) for case in own]
        has_records = isinstance(first[0] if isinstance(first, list) else first, dict)
        fields[name] = _for_rows(own, syntax) if has_records else _for_values(own, syntax)
    return fields


def _for_rows(cases: Sequence[_Case], syntax: Syntax | None, names: Sequence[str] = ()) -> Selector | None:
    """The selector of one element for each record, with those of the records' fields."""
    if cases[0].scope.type == "json":
        return _for_json_rows(cases, names)
    shared = {name for case in cases for name in _shared_fields(case)}
    choices = [_row_elements(case, shared) for case in cases]
    proposed = []
    for case, rows in islice((pair for pair in zip(cases, choices, strict=True) if pair[1]), 2):
        for level, element in enumerate(rows[0][:5]):
            paths = sorted(paths_to(element, case.scope.root))
            broad = paths[:12] + [path for path in paths[12:] if path.css and " " not in path.css]
            paths += [narrow for path in broad for narrow in with_part(path, element)]
            proposed += [
                (cost + level / 2, selector) for path in paths for cost, selector in spelled(path, syntax)
            ]
    for _, selector in cheapest_first(proposed):
        inner = []
        for case, rows in zip(cases, choices, strict=True):
            found = selector.matches(case.scope)
            if len(found) != len(rows) or any(
                one.root not in row for one, row in zip(found, rows, strict=True)
            ):
                break
            inner += [_Case(case.page, *pair) for pair in zip(found, case.wanted or (), strict=True)]
        else:
            return replace(selector, fields=_for_fields(inner, syntax, names))
    return None


def _for_json_rows(cases: Sequence[_Case], names: Sequence[str]) -> Selector | None:
    """Of the lists that hold the first value and are as long as the records, the one with most fields."""
    case, value = _seeds(cases)[0]
    options = []
    for query in dict.fromkeys(one for keys in keys_to(case.scope.root, value) for one in lists_on(keys)):
        rows = Selector("jmespath", query)
        found = [(case, rows.matches(case.scope), case.wanted or ()) for case in cases]
        if all(len(matches) == len(wanted) for _, matches, wanted in found):
            inner = [_Case(case.page, *pair) for case, *sides in found for pair in zip(*sides, strict=True)]
            options.append(replace(rows, fields=_for_fields(inner, None, names)))
    return max(options, key=lambda one: sum(map(bool, one.fields.values())), default=None)


def _shared_fields(case: _Case) -> Iterator[str]:
    """Those in which several records have one same value of the page's, as its heading."""
    for record, following in pairwise(case.wanted or ()):
        for name, value in record.items():
            if isinstance(value, Located) and value.start == getattr(following.get(name), "start", None):
                yield name


def _row_elements(case: _Case, shared: Collection[str]) -> list[list[Element]]:
    """For each record, the elements that could stand for it: with most of its values, and no other's."""
    records = [[one[name] for name in one if name not in shared] or one for one in case.wanted or ()]
    lineages = [
        [[one, *one.iterancestors()] for one in map(case.page.holder, located_in(record)) if one is not None]
        for record in records
    ]
    owners: dict[Element, set[int]] = {}
    for number, record in enumerate(lineages):
        for element in (element for lineage in record for element in lineage):
            owners.setdefault(element, set()).add(number)
    rows = []
    for record in lineages:
        own = [list(takewhile(lambda element: len(owners[element]) == 1, lineage)) for lineage in record]
        held: dict[Element, int] = {}
        for element in (element for lineage in own for element in lineage):
            held[element] = held.get(element, 0) + 1
        most = max(held.values(), default=0)
        rows.append([element for element, count in held.items() if count == most])
    return rows


def _for_values(cases: Sequence[_Case], syntax: Syntax | None, may_split: bool = True) -> Selector | None:
    """Failing one for all the cases, a second for those in which the first finds nothing."""
    is_many, seeds = any(isinstance(case.wanted, list) for case in cases), _seeds(cases)
    proposed = [
        (cost, replace(selector, is_many=is_many))
        for cost, selector in cheapest_first(one for seed in seeds for one in _proposals(*seed, syntax))
    ]
    best, least, order = None, inf, list(cases)
    for cost, selector in proposed:
        if cost >= least:
            break
        if (total := cost + _flaws(selector, order)) < least:
            best, least = selector, total
    if best is None and may_split:
        best = _for_two_layouts([selector for _, selector in proposed], order, syntax)
    return best and replace(best, example=next(iter(best.values(seeds[0][0].scope)), ""))


def _for_two_layouts(proposed: list[Selector], cases: list[_Case], syntax: Syntax | None) -> Selector | None:
    """Each must serve a few cases, or it would be fitted to one odd page."""
    for first in proposed[:_FIRSTS]:
        if _flaws(first, cases, may_miss=True) < inf:
            rest = [case for case in cases if not any(first.values(case.scope)[:1])]
            if min(len(cases) - len(rest), sum(bool(case.wanted) for case in rest)) >= _FEW:
                second = _for_values(rest, syntax, may_split=False)
                return second and replace(first, otherwise=second)
    return None


def _proposals(case: _Case, value: Located, syntax: Syntax | None) -> Iterator[Proposal]:
    if case.scope.type == "json":
        for keys in keys_to(case.scope.root, value):
            yield from ((len(keys), Selector("jmespath", query)) for query in written(keys))
        return
    for surcharge, element in _places(case, value):
        found = proposals(element, value, case.scope.root, case.page.page, syntax)
        yield from ((cost + surcharge, selector) for cost, selector in found)


def _seeds(cases: Sequence[_Case]) -> list[tuple[_Case, Located]]:
    """A few values, in elements that differ."""
    seeds: dict[object, tuple[_Case, Located]] = {}
    for case in cases:
        for value in islice(located_in(case.wanted), 2):
            holder = case.page.holder(value)
            sort = None if holder is None else (holder.tag, holder.getparent() is None, min(len(holder), 1))
            seeds.setdefault((sort, len(seeds) == 1), (case, value))
    return list(seeds.values())[:_SEEDS]


def _places(case: _Case, value: Located) -> Iterator[tuple[float, Element]]:
    """The value's holder with the elements just around it, and other elements that show the same text."""
    holder = case.page.holder(value)
    if holder is not None:
        yield 0, holder
        around = (one for one in islice(holder.iterancestors(), 2) if one.tag != "head")
        yield from ((WHOLE, one) for one in around if fold(one.xpath("string()")) == fold(value))
        yield from ((WHOLE, one) for one in islice(holder.iterdescendants("*"), 3))
    if value.isprintable():
        copies = case.scope.root.xpath(".//*[text()[normalize-space()=$value]]", value=str(value))
        yield from ((_ELSEWHERE, one) for one in copies[:2] if one is not holder)


def _flaws(selector: Selector, cases: list[_Case], may_miss: bool = False) -> float:
    """What its results add to a selector's cost: infinity if one is wrong. That case then goes first."""
    has_several = is_untrimmed = False
    for number, case in enumerate(cases):
        found, wanted = selector.values(case.scope), list(located_in(case.wanted))
        if not selector.is_many:
            has_several |= len(found) > 1
            found = found[:1]
        if selector.is_relative:
            found = absolute_links([link.strip() for link in found], case.page.page)
        if found != wanted and (found or not may_miss):
            is_blank = not (wanted or selector.is_many or "".join(found).strip())
            if not is_blank and list(map(squeezed, found)) != list(map(squeezed, wanted)):
                cases.insert(0, cases.pop(number))
                return inf
            is_untrimmed = True
    return (_SEVERAL if has_several else 0) + (UNTRIMMED if is_untrimmed else 0)
