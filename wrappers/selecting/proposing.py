"""Propose selectors for a value in an element: each path to the element, with each way to read it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

from wrappers.html.links import absolute_links
from wrappers.pages import Page
from wrappers.selecting.keys import json_in, keys_to, written
from wrappers.selecting.paths import Element, Path, paths_to
from wrappers.selecting.selector import Selector, Syntax

Proposal: TypeAlias = tuple[float, Selector]  # with its cost, on the scale of those in `paths`

WHOLE, UNTRIMMED = 0.5, 1.0
_PATTERN, _XPATH_FOR_CSS = 2.0, 2.5
_TRIES = 1500


def proposals(
    element: Element, value: str, scope: Element, page: Page, syntax: Syntax | None
) -> Iterator[Proposal]:
    readings = list(_readings(element, value, page))
    for path in paths_to(element, scope) if readings else ():
        for extra, reading in readings:
            yield from ((cost + extra, selector) for cost, selector in spelled(path, syntax, reading))


def cheapest_first(proposed: Iterable[Proposal]) -> list[Proposal]:
    costs: dict[Selector, float] = {}
    for cost, selector in sorted(proposed, key=lambda pair: (pair[0], len(pair[1].query))):
        costs.setdefault(selector, cost)
    return [(cost, selector) for selector, cost in islice(costs.items(), _TRIES)]


def spelled(path: Path, syntax: Syntax | None, reading: Selector | None = None) -> Iterator[Proposal]:
    reading = reading or Selector("xpath", "")
    step = reading.query
    ending = {"": "", "/text()": "::text"}.get(step, f"::attr({step[2:]})" if "@" in step else None)
    if syntax != "xpath" and path.css and ending is not None:
        yield path.cost, replace(reading, syntax="css", query=path.css + ending)
    if syntax != "css":
        yield path.cost + _XPATH_FOR_CSS, replace(reading, query=path.xpath + step)


def _readings(element: Element, value: str, page: Page) -> Iterator[Proposal]:
    """The ways to take a value from its element. Each query is the XPath step that does it."""
    if element.tag == "script":
        for keys in keys_to(json_in(element.text or ""), value):
            yield from ((_PATTERN, Selector("xpath", "/text()", keys=one)) for one in written(keys))
        return
    texts = [
        (0.0, Selector("xpath", f"/@{name}"), text)
        for name, text in element.items()
        if re.fullmatch(r"[A-Za-z][\w-]*", name)
    ]
    for _, reading, text in texts:
        if text != value and absolute_links([text.strip()], page) == [value]:
            yield 0, replace(reading, is_relative=True)
    texts = [(UNTRIMMED * 2, reading, text) for _, reading, text in texts]
    texts.append((WHOLE, Selector("xpath", "", is_whole=True), element.xpath("normalize-space()")))
    for text in element.xpath("text()[normalize-space()]")[:6]:
        texts += [(0, Selector("xpath", "/text()"), text)]
        texts += [(WHOLE, Selector("xpath", "/text()[normalize-space()]"), text)] if len(element) else []
    is_whole = any(squeezed(text) == squeezed(value) for *_, text in texts)
    for cost, reading, text in dict.fromkeys(texts):
        if squeezed(text) == squeezed(value):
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


def squeezed(text: str) -> str:
    return "".join(text.split())
