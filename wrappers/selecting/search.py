"""Choose, for each field, the cheapest selector that gives the wrapper's values on all the pages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from math import inf
from typing import Any, NamedTuple

import parsel

from wrappers.errors import WrapperError
from wrappers.html.links import absolute_links
from wrappers.html.text import fold
from wrappers.pages import PageLike, as_page
from wrappers.rules.located import Located
from wrappers.rules.wrapper import Wrapper
from wrappers.selecting.marking import ParsedPage, located_in
from wrappers.selecting.paths import Element, Path, paths_to, with_part
from wrappers.selecting.selector import Selector, Selectors, Syntax

_MOST_PAGES, _MOST_CHARACTERS = 50, 8_000_000
_SEEDS, _TRIES = 4, 1500  # the values that propose selectors; the selectors that are run
# Costs, on the scale of those in `paths`.
_WHOLE, _UNTRIMMED, _PATTERN, _XPATH_FOR_CSS = 0.5, 1.0, 2.0, 2.5
_SEVERAL = 3.0  # the selector is right only since the first of its matches is
_ELSEWHERE = 3.0  # it reads another copy of the value than the wrapper does


class _Case(NamedTuple):
    """What should be found in a page, or in a record's element."""

    page: ParsedPage
    scope: parsel.Selector
    wanted: Any


def selectors(wrapper: Wrapper, pages: Iterable[PageLike], syntax: Syntax | None = None) -> Selectors:
    """Selectors with which parsel gives the wrapper's text on these pages, white space aside.

    With no `syntax` each is CSS, or an XPath where that is much the better. Pages that give no record are
    passed over, and WrapperError is raised if all are.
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
    rows = _for_rows(cases, syntax) if wrapper.is_list else None
    fields = rows.fields if rows else {} if wrapper.is_list else _for_fields(cases, syntax)
    return Selectors({name: fields.get(name) for name in wrapper.field_names}, rows, len(parsed))


def _for_fields(cases: Sequence[_Case], syntax: Syntax | None) -> dict[str, Selector | None]:
    fields = {}
    for name in dict.fromkeys(name for case in cases for name in case.wanted):
        own = [case._replace(wanted=case.wanted.get(name)) for case in cases]
        first = next(filter(None, (case.wanted for case in own)), None)
        if isinstance(first, dict):  # a record is written as a list of one
            own = [case._replace(wanted=[case.wanted] if case.wanted else None) for case in own]
        has_records = isinstance(first[0] if isinstance(first, list) else first, dict)
        fields[name] = (_for_rows if has_records else _for_values)(own, syntax)
    return fields


def _for_rows(cases: Sequence[_Case], syntax: Syntax | None) -> Selector | None:
    """The selector of one element for each record, with those of the records' fields."""
    choices = [_row_elements(case) for case in cases]
    proposed = []
    for case, rows in islice((pair for pair in zip(cases, choices, strict=True) if pair[1]), 2):
        for level, element in enumerate(rows[0][:5]):
            paths = sorted(paths_to(element, case.scope.root))
            paths += [narrow for path in paths[:12] for narrow in with_part(path, element)]
            proposed += [
                (cost + level / 2, selector) for path in paths for cost, selector in _spelled(path, syntax)
            ]
    for _, selector in _cheapest_first(proposed):
        inner = []
        for case, rows in zip(cases, choices, strict=True):
            found = selector.matches(case.scope)
            if len(found) != len(rows) or any(
                one.root not in row for one, row in zip(found, rows, strict=True)
            ):
                break
            inner += [_Case(case.page, *pair) for pair in zip(found, case.wanted or (), strict=True)]
        else:
            return replace(selector, fields=_for_fields(inner, syntax))
    return None


def _row_elements(case: _Case) -> list[list[Element]]:
    """For each record, the elements that could stand for it: with most of its values, and no other's."""
    lineages = [
        [[one, *one.iterancestors()] for one in map(case.page.holder, located_in(record)) if one is not None]
        for record in case.wanted or ()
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


def _for_values(cases: Sequence[_Case], syntax: Syntax | None) -> Selector | None:
    is_many = any(isinstance(case.wanted, list) for case in cases)
    proposed = [
        (cost + surcharge + extra, replace(selector, is_many=is_many))
        for case, value in _seeds(cases)
        for surcharge, element in _places(case, value)
        for extra, reading in _readings(element, value, case.page)
        for path in paths_to(element, case.scope.root)
        for cost, selector in _spelled(path, syntax, reading)
    ]
    best, least, order = None, inf, list(cases)
    for cost, selector in _cheapest_first(proposed):
        if cost >= least:
            break
        if (total := cost + _flaws(selector, order)) < least:
            best, least = selector, total
    return best


def _cheapest_first(proposed: list[tuple[float, Selector]]) -> list[tuple[float, Selector]]:
    costs: dict[Selector, float] = {}
    for cost, selector in sorted(proposed, key=lambda pair: (pair[0], len(pair[1].query))):
        costs.setdefault(selector, cost)
    return [(cost, selector) for selector, cost in islice(costs.items(), _TRIES)]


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
    if holder is not None and holder.tag != "script":
        yield 0, holder
        around = (one for one in islice(holder.iterancestors(), 2) if one.tag != "head")
        yield from ((_WHOLE, one) for one in around if fold(one.xpath("string()")) == fold(value))
        yield from ((_WHOLE, one) for one in islice(holder.iterdescendants("*"), 3))
    if value.isprintable():
        copies = case.scope.root.xpath(".//*[text()[normalize-space()=$value]]", value=str(value))
        yield from ((_ELSEWHERE, one) for one in copies[:2] if one is not holder)


def _readings(element: Element, value: str, page: ParsedPage) -> Iterator[tuple[float, Selector]]:
    """The ways to take a value from its element. Each query is the XPath step that does it."""
    texts = [
        (0.0, Selector("xpath", f"/@{name}"), text)
        for name, text in element.items()
        if re.fullmatch(r"[A-Za-z][\w-]*", name)
    ]
    for _, reading, text in texts:
        if text != value and absolute_links([text.strip()], page.page) == [value]:
            yield 0, replace(reading, is_relative=True)
    texts = [(_UNTRIMMED * 2, reading, text) for _, reading, text in texts]
    texts.append((_WHOLE, Selector("xpath", "", is_whole=True), element.xpath("normalize-space()")))
    for text in element.xpath("text()[normalize-space()]")[:6]:
        texts += [(0, Selector("xpath", "/text()"), text)]
        texts += [(_WHOLE, Selector("xpath", "/text()[normalize-space()]"), text)] if len(element) else []
    is_whole = any(_squeezed(text) == _squeezed(value) for *_, text in texts)
    for cost, reading, text in dict.fromkeys(texts):
        if _squeezed(text) == _squeezed(value):
            yield cost, reading
        elif value in text and (reading.is_whole or not is_whole):
            for number, pattern in enumerate(_patterns(text, value)):
                yield cost + _PATTERN + number / 2, replace(reading, pattern=pattern)


def _patterns(text: str, value: str) -> Iterator[str]:
    """Expressions that may cut the value from the text: by the word or sign on each side, or as a number."""
    if re.fullmatch(r"\d[\d.,]*", value) and not re.search(r"\d", text.replace(value, "", 1)):
        yield r"\d+" if value.isdigit() else r"\d[\d.,]*\d|\d"
    before, _, after = (part.strip() for part in text.partition(value))
    opening, closing = re.search(r"[^\W\d]+\W{0,2}$|\W$", before[-40:]), re.match(r"[^\W\d]+|\W", after)
    if bool(before) == bool(opening) and bool(after) == bool(closing):
        start = rf"{re.escape(opening[0])}\s*" if opening else ""
        yield rf"{start}(.+?)\s*{re.escape(closing[0])}" if closing else rf"{start}(.*\S)"
    if " " not in value and not (before and after):
        yield r"(\S+)\s*$" if before else r"^\s*(\S+)"


def _spelled(
    path: Path, syntax: Syntax | None, reading: Selector | None = None
) -> Iterator[tuple[float, Selector]]:
    reading = reading or Selector("xpath", "")
    step = reading.query
    ending = {"": "", "/text()": "::text"}.get(step, f"::attr({step[2:]})" if "@" in step else None)
    if syntax != "xpath" and path.css and ending is not None:
        yield path.cost, replace(reading, syntax="css", query=path.css + ending)
    if syntax != "css":
        yield path.cost + _XPATH_FOR_CSS, replace(reading, query=path.xpath + step)


def _flaws(selector: Selector, cases: list[_Case]) -> float:
    """What its results add to a selector's cost: infinity if one is wrong. That case then goes first."""
    has_several = is_untrimmed = False
    for number, case in enumerate(cases):
        found, wanted = selector.values(case.scope), list(located_in(case.wanted))
        if not selector.is_many:
            has_several |= len(found) > 1
            found = found[:1]
        if selector.is_relative:
            found = absolute_links([link.strip() for link in found], case.page.page)
        if found != wanted:
            is_blank = not (wanted or selector.is_many or "".join(found).strip())
            if not is_blank and list(map(_squeezed, found)) != list(map(_squeezed, wanted)):
                cases.insert(0, cases.pop(number))
                return inf
            is_untrimmed = True
    return (_SEVERAL if has_several else 0) + (_UNTRIMMED if is_untrimmed else 0)


def _squeezed(text: str) -> str:
    return "".join(text.split())
