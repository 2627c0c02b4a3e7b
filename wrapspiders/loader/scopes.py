"""Selectors that see one record of a list page.

A wrapper knows a record as a stretch of text, which need not begin or end with an element. So the tags
at its values are marked, the page is parsed once, and a record is all that holds its marks and no others.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, Any

import parsel
from scrapy import Selector
from scrapy.http import TextResponse, XmlResponse

from wrappers.pages import as_page

if TYPE_CHECKING:
    from wrappers import Wrapper
    from wrappers.pages import PageLike

_MARK = "data-wrap-record"
_TAG_OPENING = re.compile(r"<[A-Za-z][\w:.-]*+(?=[\s/>])")

_Element = Any  # lxml has no type annotations


def page_selector(response: PageLike) -> Selector:
    return response.selector if isinstance(response, TextResponse) else Selector(text=as_page(response).text)


class Scopes:
    def __init__(self, wrapper: Wrapper, response: PageLike) -> None:
        self._wrapper, self._response = wrapper, response

    def selector(self, number: int) -> parsel.Selector:
        """Over a copy of the record, so that even an XPath that starts with // stays inside it."""
        if not self._elements:
            start, end = self._spans[number]
            return parsel.Selector(text=self._text[start:end])  # unlike Scrapy's, it recognises JSON
        elements = list(map(deepcopy, self._elements[number]))
        if len(elements) > 1:
            root = elements[0].makeelement("div")
            root.extend(elements)
            root = deepcopy(root)  # only a copy is the root of its own document
        else:
            root = elements[0]
        return Selector(root=root, type=self._type)

    @property
    def _type(self) -> Any:
        return "xml" if isinstance(self._response, XmlResponse) else "html"

    @cached_property
    def _text(self) -> str:
        return as_page(self._response).text

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return self._wrapper.record_spans(self._response)

    @cached_property
    def _elements(self) -> list[list[_Element]]:
        """The siblings that make up each record; nothing if records are not elements, as in JSON."""
        marked: dict[int, list[_Element]] = defaultdict(list)
        owners: dict[_Element, set[int]] = defaultdict(set)
        for element in Selector(text=self._marked_text(), type=self._type).root.xpath(f"//*[@{_MARK}]"):
            number = int(element.attrib.pop(_MARK))
            marked[number].append(element)
            for holder in (element, *element.iterancestors()):
                owners[holder].add(number)
        if len(marked) < len(self._spans) or any(len(owners[found[0]]) > 1 for found in marked.values()):
            return []
        if len(marked) == 1:
            return [[_common_ancestor(marked[0])]]
        return _with_siblings([[_largest(own, owners) for own in marked[n]] for n in range(len(marked))])

    def _marked_text(self) -> str:
        marks: dict[int, int] = {}
        low = 0
        for number, (record, (start, end)) in enumerate(
            zip(self._wrapper.locate(self._response), self._spans, strict=True)
        ):
            places = [place for place in _places(record) if start <= place <= end]
            # A lone record has no neighbour to show how far it reaches.
            for place in places + [start] * (len(self._spans) == 1):
                if tag := _tag_before(self._text, low, place):
                    marks[tag] = number
            low = max(places, default=low)
        cuts = [0, *sorted(marks), len(self._text)]
        return "".join(
            (f' {_MARK}="{marks[start]}"' if start else "") + self._text[start:end]
            for start, end in pairwise(cuts)
        )


def _places(value: Any) -> Iterator[int]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _places(part)
    else:
        yield value.start


def _tag_before(text: str, low: int, place: int) -> int | None:
    """Where the name of the last start tag before a place ends."""
    while (place := text.rfind("<", low, place)) >= 0:
        if opening := _TAG_OPENING.match(text, place):
            return opening.end()
    return None


def _largest(element: _Element, owners: dict[_Element, set[int]]) -> _Element:
    while len(owners[element.getparent()]) == 1:
        element = element.getparent()
    return element


def _common_ancestor(elements: list[_Element]) -> _Element:
    lines = [[element, *element.iterancestors()] for element in elements]
    shared = set.intersection(*map(set, lines))
    return next(element for element in lines[0] if element in shared)


def _with_siblings(records: list[list[_Element]]) -> list[list[_Element]]:
    """Where every record is followed by rows that hold no learned value, those belong to it too."""
    runs = [[first] for first, *_ in records]
    firsts = {run[0] for run in runs}
    for run in runs:
        run += takewhile(lambda sibling: sibling not in firsts, run[0].itersiblings("*"))
    lengths = [len(run) for run, after in pairwise(runs) if run[0].getparent() is after[0].getparent()]
    usual = min(lengths, default=1)
    whole = []
    for run, own in zip(runs, records, strict=True):
        length = max(usual, run.index(own[-1]) + 1 if own[-1] in run else 0)
        while length > 1 and run[:length][-1].tag in ("br", "hr") and run[:length][-1] not in own:
            length -= 1
        whole.append(list(dict.fromkeys(run[:length] + own)))
    return whole
