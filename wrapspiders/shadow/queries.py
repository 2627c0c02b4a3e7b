"""The spider's own selectors, recognised among the texts in its code by what they find on healthy pages.

They tell a broken selector from the spider's own choice: where a field's selector still finds the page's
value, the spider has blanked, changed or passed over that value on purpose.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from msgspec import Struct
from parsel import Selector
from parsel.csstranslator import css2xpath

from wrappers.examples import Record
from wrappers.markup import fold
from wrappers.pages import Page
from wrapspiders.shadow.forms import ITEMS, as_list

_LONGEST_QUERY = 300
_MOST_SHAPES = 5  # texts that have more are free-form
_AROUND = 20  # characters beside a value, such as its caption or its unit
_SHORT_TEXT = 40


class Query(Struct, frozen=True, omit_defaults=True):
    """A selector, and what the spider's processing may count on in what it finds."""

    text: str
    shapes: tuple[str, ...] = ()  # such as `$9`, if all texts had one of a few
    is_flat: bool = False  # no text began in a child element


Queries: TypeAlias = Mapping[str, Sequence[Query]]  # by field; under ITEMS, those of a list's rows
_Scopes: TypeAlias = list[tuple[Selector, Record]]  # each page or row, with the wrapper's texts in it


class _Hit(NamedTuple):
    shape: str
    is_flat: bool
    is_tight: bool  # it holds little besides the value


def find_queries(
    texts: Iterable[str], pages: Sequence[tuple[Page, list[Record]]], names: Collection[str], is_list: bool
) -> dict[str, list[Query]]:
    """For each field, the texts that as selectors find just the wrapper's values on all of the pages."""
    texts = sorted(text for text in texts if len(text) <= _LONGEST_QUERY and text not in names)
    parsed = [(_parse(page), records) for page, records in pages]
    found: dict[str, list[Query]] = {}
    if is_list:
        if not (rows := [text for text in texts if all(_rows(text, *one) for one in parsed)]):
            return {}
        found[ITEMS] = [Query(min(rows, key=lambda text: len(_select(text, parsed[0][0]))))]
    scopes = [scope for root, records in parsed for scope in _scopes(found, root, records)]
    for name in names:
        # A chain of selectors leaves several texts, of which the outer ones find more than the value.
        fitting = {text: hits for text in texts if (hits := _hits(text, name, scopes))}
        if any(all(hit.is_tight for hit in hits) for hits in fitting.values()):
            found[name] = [_query(text, hits) for text, hits in fitting.items()]
    return found


def lapsed(queries: Queries, page: Page, records: list[Record]) -> set[str]:
    """The fields whose selectors do not find these texts of the wrapper's, or find them in a new shape."""
    if not queries:
        return set()
    if not (scopes := _scopes(queries, _parse(page), records)):
        return {ITEMS}
    return {
        name
        for name, own in queries.items()
        if name != ITEMS and not all(_holds(query, name, scopes) for query in own)
    }


def _query(text: str, hits: Sequence[_Hit]) -> Query:
    shapes = sorted({hit.shape for hit in hits})
    is_regular = all(shapes) and len(shapes) <= _MOST_SHAPES
    return Query(text, tuple(shapes) if is_regular else (), all(hit.is_flat for hit in hits))


def _holds(query: Query, name: str, scopes: _Scopes) -> bool:
    hits = _hits(query.text, name, scopes)
    return hits is not None and all(
        (hit.is_flat or not query.is_flat) and (hit.shape in query.shapes or not query.shapes) for hit in hits
    )


def _scopes(queries: Queries, root: Selector, records: list[Record]) -> _Scopes:
    if ITEMS in queries:
        return _rows(queries[ITEMS][0].text, root, records)
    return [(root, record) for record in records[:1]]


def _rows(query: str, root: Selector, records: list[Record]) -> _Scopes:
    """Empty unless each record has its element. A wrapper may have learned to pass over others."""
    shown = [(row, fold(f"{_text(row)} {row.get()}")) for row in _select(query, root)]
    rows, scopes = iter(shown), []
    wanted = [_texts_of(record) for record in records]
    # What all the records share may be the page's own, as its heading is.
    shared = set.intersection(*wanted) if wanted else set()
    outside = {one for one in shared if not any(one in text for _, text in shown)}
    for record, texts in zip(records, wanted, strict=True):
        own = texts - outside or texts
        if (row := next((row for row, text in rows if all(one in text for one in own)), None)) is None:
            return []
        scopes.append((row, record))
    return scopes


def _texts_of(record: Record) -> set[str]:
    """Links aside, which the page may write otherwise."""
    texts = (one for value in record.values() for one in as_list(value) if isinstance(one, str))
    return {fold(text) for text in texts if "://" not in text}


def _hits(query: str, name: str, scopes: _Scopes) -> list[_Hit] | None:
    """What a selector finds for each of a field's values. None if it misses one."""
    hits = []
    for scope, record in scopes:
        if not (values := as_list(record.get(name))):
            continue
        nodes = _select(query, scope)[: None if isinstance(record[name], list) else 1]
        if len(nodes) != len(values):
            return None
        for node, value in zip(nodes, values, strict=True):
            if not isinstance(value, str) or fold(value) not in fold(text := _text(node)):
                return None
            is_flat = isinstance(node.root, str) or bool((node.root.text or "").strip())
            hits.append(_Hit(_shape(text), is_flat, len(text) <= len(value) + _AROUND))
    return hits


def _shape(text: str) -> str:
    """How a short text with digits is written; empty for any other."""
    if len(text) > _SHORT_TEXT or not re.search(r"\d", text):
        return ""
    return re.sub(r"\d[\d,.]*", "9", re.sub(r"[^\W\d]+", "a", text))


def _text(node: Selector) -> str:
    return " ".join((node.root if isinstance(node.root, str) else node.xpath("string()").get("")).split())


def _parse(page: Page) -> Selector:
    return Selector(page.text or "<html></html>", type="html")


def _select(query: str, scope: Selector) -> list[Selector]:
    """Nothing for a text that is no selector, or gives a number or a truth value."""
    with suppress(ValueError):
        if not isinstance(scope.root, str):
            found = scope.xpath(_as_xpath(query))
            return [node for node in found if isinstance(node.root, str) or hasattr(node.root, "tag")]
    return []


@lru_cache(maxsize=4096)
def _as_xpath(query: str) -> str:
    try:
        return css2xpath(query)
    except (RuntimeError, SyntaxError, ValueError):  # it is no CSS
        return query
