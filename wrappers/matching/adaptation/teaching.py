"""Teach the ordinary learner from matched values, and keep the fields whose rules give those values back."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from wrappers.editing import drop_fields
from wrappers.errors import LearningError, WrapperError
from wrappers.examples import Example, Listed
from wrappers.findings import Finding, MatchError
from wrappers.induction.learn import induce
from wrappers.induction.types.prices import with_currency
from wrappers.induction.types.setting import set_types, with_json_numbers
from wrappers.matching.adaptation.forms import meanings, sort_of_text
from wrappers.matching.adaptation.request import Request
from wrappers.matching.adaptation.searching import LONGEST_RUN, Found
from wrappers.pages import Page
from wrappers.profile.observing import values_of
from wrappers.rules.catalog import Layout
from wrappers.rules.typed import field_nodes
from wrappers.rules.wrapper import Wrapper
from wrappers.types.currencies import signs_in
from wrappers.types.model import FieldType

_TAUGHT_PAGES = 3
_TAUGHT_RECORDS = (24, 400)  # of a list; the learner sees for itself that it goes on
_FAITHFUL, _TOLERABLE = 0.97, 0.7  # of a field's values: that ends the teaching, and that keeps the field


def teach(found: Found, request: Request, pages: Sequence[Page], others: Sequence[Page]) -> Wrapper:
    """A wrapper with its types and `findings`. `others` are more pages of the kind. Raises MatchError."""
    wrapper, shares = _rules(found, pages, others) if found.kept else (None, {})
    for currency, price in _currencies_in_prices(found, request, shares):
        assert wrapper
        wrapper = drop_fields(wrapper, [currency]) if currency in field_nodes(wrapper.layouts) else wrapper
        wrapper = with_currency(wrapper, currency, price.field, list(field_nodes([Layout(request.record)])))
        found.findings = [
            replace(price, field=currency) if one.field == currency else one for one in found.findings
        ]
        shares[currency] = 1.0
    doubts = {
        name: "no rule finds it on all the pages" for name in found.kept if shares.get(name, 0) < _TOLERABLE
    }
    for name in found.kept:
        if wrapper and name in request.types and name not in doubts:
            try:
                wrapper = _typed(wrapper, name, request.types[name], [*pages, *others])
            except WrapperError as error:
                doubts[name] = str(error).removeprefix(f"{name}: ")
    findings = tuple(
        replace(one, is_kept=False, reason=doubts[one.field]) if one.field in doubts else one
        for one in found.findings
    )
    if wrapper is None or len(doubts) == len(found.kept):
        raise MatchError(findings)
    if spoiled := doubts.keys() & field_nodes(wrapper.layouts).keys():
        wrapper = drop_fields(wrapper, spoiled)
    wrapper = wrapper if request.has_model else with_json_numbers(wrapper, pages)
    return replace(wrapper, problems=(), findings=findings)


def _currencies_in_prices(
    found: Found, request: Request, shares: Mapping[str, float]
) -> Iterator[tuple[str, Finding]]:
    """Each wanted currency with the first price beside it that shows one, and whose rules it takes."""
    prices = [one for one in found.findings if one.is_kept and shares.get(one.field, 0) >= _TOLERABLE]
    prices = [
        one
        for one in prices
        if all(sort_of_text(text) == "money" and signs_in(text) for text in one.candidates[0].values)
    ]
    for name in (name for name, kind in request.types.items() if kind.name == "currency"):
        yield from [(name, one) for one in prices if _path(one.field)[:-1] == _path(name)[:-1]][:1]


def _typed(wrapper: Wrapper, name: str, kind: FieldType, pages: Sequence[Page]) -> Wrapper:
    """A mark that is never there may be another word on this site. Without marks, any text would be one."""
    typed = set_types(wrapper, {name: kind}, pages)
    flags = (flag for page in pages for flag in _flags(typed.extract(page), _path(name)))
    if kind.name == "flag" and len(set(flags)) < 2:
        raise LearningError("the pages do not show what makes this flag true, and what false")
    return typed


def _rules(
    found: Found, pages: Sequence[Page], others: Sequence[Page]
) -> tuple[Wrapper | None, dict[str, float]]:
    """The best wrapper from a few labels or from all, and how well it gives back each field."""
    filled = [number for number, label in enumerate(found.labels) if _size(label)]
    taught = _first_taught(found.labels, filled)
    tried: list[tuple[Wrapper, dict[str, float]]] = []
    for most in _TAUGHT_RECORDS:
        examples = [Example(pages[number], _first(found.labels[number], most)) for number in taught]
        with suppress(LearningError):
            wrapper = induce(examples, [*pages, *others])
            records = [wrapper.extract(page) for page in pages]
            tried.append((wrapper, {name: _agreement(name, found.labels, records) for name in found.kept}))
            if min(tried[-1][1].values()) >= _FAITHFUL:
                break
        is_all = taught == filled and all(_first(label, most) == label for label in found.labels)
        if is_all:
            break
        taught = filled
    return max(tried, key=lambda pair: sum(pair[1].values()), default=(None, {}))


def _flags(found: Any, path: Sequence[str]) -> Iterator[bool]:
    if isinstance(found, list):
        yield from (flag for item in found for flag in _flags(item, path))
    else:
        yield from _flags(found.get(path[0], []), path[1:]) if path else [bool(found)]


def _path(name: str) -> tuple[str, ...]:
    return tuple(name.split("."))


def _size(label: Any) -> int:
    return sum(map(bool, label.values() if isinstance(label, dict) else label))


def _first(label: Any, most: int) -> Any:
    return Listed(label[:most], goes_on=True) if isinstance(label, list) and len(label) > most else label


def _first_taught(labels: Sequence[Any], filled: Sequence[int]) -> list[int]:
    """Pages that differ in which fields they have go first."""
    sorts: dict[object, int] = {}
    for number in sorted(filled, key=lambda number: -_size(labels[number])):
        label = labels[number]
        sorts.setdefault(tuple(map(bool, label.values())) if isinstance(label, dict) else (), number)
    return sorted(list(dict.fromkeys([*sorts.values(), *filled]))[: max(_TAUGHT_PAGES, len(sorts))])


def _meaning(value: str) -> object:
    """The learner may find an amount in another spelling, as 19.50 for a script's 19.5."""
    return meanings(value, "money") if sort_of_text(value) in ("money", "number") else value


def _agreement(name: str, labels: Sequence[Any], records: Sequence[list[Any]]) -> float:
    """The F1 of a field's extracted values against the matched ones."""
    shared = total = 0
    for label, own in zip(labels, records, strict=True):
        wanted = Counter(map(_meaning, values_of(label if isinstance(label, list) else [label], _path(name))))
        is_cut = isinstance(label, list) and len(label) >= LONGEST_RUN // 3
        got = Counter(map(_meaning, values_of(own[: len(label)] if is_cut else own, _path(name))))
        shared, total = shared + (wanted & got).total(), total + wanted.total() + got.total()
    return 2 * shared / (total or 1)
