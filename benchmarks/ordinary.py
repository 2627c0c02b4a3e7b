"""Write an ordinary spider from a site's labels, without wrapspiders: classes, captions, and else positions.

Prices become floats and dates become dates, as in a spider with processors. `shadow.py` uses this.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from itertools import islice, product
from typing import Any

from corpus import Record, canonical, columns
from scrapy.http import HtmlResponse, TextResponse

DATE_FORMATS = ("%B %d, %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")
MONEY = re.compile(r"[$£€] ?\d[\d,]*\.\d\d")
GOOD = 0.9
SPIDER = """
import json, re
from datetime import date, datetime
import scrapy

def money(text):
    return text and float(re.sub(r"[^0-9.]", "", text))

def day(text, form):
    return text and datetime.strptime(text.strip(), form).date()

def link(response, href):
    return href and response.urljoin(href)

class Ordinary(scrapy.Spider):
    name = "site"
    start_urls = json.load(open("urls.json"))

    def parse(self, response):
        for row in {rows}:
            item = {{{fields}}}
            if any(item.values()):
                yield {{**item, "page": response.url, "maker": "ordinary", "seen": datetime.now()}}
"""

Labelled = list[tuple[TextResponse, list[Record]]]


def response_of(url: str, text: str) -> TextResponse:
    return (TextResponse if text.lstrip()[:1] in "[{" else HtmlResponse)(url, body=text, encoding="utf-8")


def write_spider(pages: Labelled, is_list: bool, by_position: bool = False) -> tuple[str, list[str]]:
    """The source, and the fields for which a selector was found. A list's labels may be only its first."""
    options = [(rows, _fields(pages, rows, is_list, by_position)) for rows in _rows(*pages[0], is_list)]
    rows, fields = max(options, key=lambda option: len(option[1]), default=("[]", {}))
    labels = columns([records for _, records in pages])
    entries = (f"{name!r}: {_processed(code, labels[name])}" for name, code in fields.items())
    return SPIDER.format(rows=rows, fields=", ".join(entries)), list(fields)


def comparable(name: str, value: Any, base: str) -> str:
    """A label, a page's text and a spider's processed value in one spelling."""
    text = " ".join(str(value).split())
    if isinstance(value, float) or MONEY.fullmatch(text) or re.fullmatch(r"\d+\.\d+", text):
        return str(float(re.sub(r"[^0-9.]", "", text)))
    for form in DATE_FORMATS if len(text) < 20 and re.search(r"\d{4}", text) else ():
        with suppress(ValueError):
            return str(datetime.strptime(text, form).date())
    return canonical(name, text, base)


def run(code: str, response: TextResponse, row: Any = None) -> Any:
    try:
        return eval(_compiled(code), {"response": response, "row": row, "link": lambda _, href: href})
    except (LookupError, TypeError, ValueError):
        return None


@cache
def _compiled(code: str) -> Any:
    return compile(code, "selector", "eval")


def _processed(code: str, labels: list[str]) -> str:
    if code.endswith("getall()") or ".re(" in code:
        return code
    if all(map(MONEY.fullmatch, labels)):
        return f"money({code})"
    for form in DATE_FORMATS:
        with suppress(ValueError):
            return [datetime.strptime(label, form) for label in labels] and f"day({code}, {form!r})"
    return code


def _rows(response: TextResponse, records: list[Record], is_list: bool) -> Iterator[str]:
    first = next(iter(columns(records[0]).values()))[0]
    if not isinstance(response, HtmlResponse):
        yield "[response.json()]"
        for path in islice(_json_paths(response.json(), first), 3):
            ends = (end for end, key in enumerate(path) if isinstance(key, int))
            yield from (f"response.json(){_subscripts(path[:end])}" for end in ends)
    elif not is_list:
        yield "[response]"
    else:
        for element, _ in islice(_holders(response.selector.root, first, response.url), 2):
            for row in islice([element, *element.iterancestors()], 5):
                queries = (query for query in _queries(row) if query[0] == "c" and ":nth" not in query)
                yield from (f"response.{query})" for query in islice(queries, 6))
                if row.tag == "tr":
                    yield "response.css('tbody tr')"


def _fields(pages: Labelled, rows: str, is_list: bool, by_position: bool) -> dict[str, str]:
    cases = [
        (response, row, columns(record))
        for response, records in pages
        for row, record in zip(
            [*(run(rows, response) or ()), *[None] * len(records)], records[:10], strict=False
        )
    ]
    if is_list and any(row is None for _, row, _ in cases):
        return {}
    fields = {}
    for name in dict.fromkeys(name for *_, labels in cases for name in labels):
        is_many = any(len(labels.get(name, ())) > 1 for *_, labels in cases)
        seeds = islice((case for case in cases if name in case[2]), 2)
        codes = [code for page, row, labels in seeds for code in _codes(page, row, labels[name][0], is_many)]
        if by_position:
            codes.sort(key=lambda code: code.count(":nth") < 2)
        code = next((code for code in dict.fromkeys(codes) if _fits(code, name, cases)), None)
        fields |= {name: code} if code else {}
    return fields


def _fits(code: str, name: str, cases: list[Any]) -> bool:
    misses, allowed = 0, (1 - GOOD) * sum(name in labels for *_, labels in cases)
    for response, row, labels in cases:
        found = columns({name: run(code, response, row)}).get(name, [])
        given, wanted = (
            [comparable(name, one, response.url) for one in own] for own in (found, labels.get(name, []))
        )
        if (misses := misses + (sorted(filter(None, given)) != sorted(wanted))) > allowed:
            return False
    return True


def _codes(response: TextResponse, row: Any, value: str, is_many: bool) -> Iterator[str]:
    if not isinstance(response, HtmlResponse):
        for path in islice(_json_paths(row, value), 3):
            yield f"row{_subscripts(path[:-1] if is_many else path)}"
        return
    get = "getall()" if is_many else "get()"
    scope = row.selector.root if row is response else row.root
    for element, attribute in islice(_holders(scope, value, response.url), 4):
        before, found, after = element.xpath("normalize-space()").partition(value)
        for query in _queries(element):
            if attribute:
                code = f"row.{query}).xpath('@{attribute}').{get}"
                yield f"link(response, {code})" if value.startswith("http") and not is_many else code
            elif not (found and (before or after)):
                yield f"row.{query}).xpath('text()').{get}"
                yield f"row.{query}).xpath('normalize-space()').{get}"
            else:
                pattern = f"{re.escape(before[-6:]) or '^'}(.+?){re.escape(after[:2]) or '$'}"
                cut = "re" if is_many else "re_first"
                yield f"row.{query}).xpath('normalize-space()').{cut}({pattern!r})"


def _holders(scope: Any, value: str, url: str) -> Iterator[tuple[Any, str]]:
    """The innermost elements that show a value, then those with it in an attribute or a longer text."""
    elements = [one for one in scope.iter("*") if one.tag not in ("script", "style", "title", "head")]
    texts = {one: "".join("".join(one.itertext()).split()) for one in elements}
    wanted = "".join(value.split())
    innermost = [
        one for one in elements if wanted in texts[one] and not any(wanted in texts.get(c, "") for c in one)
    ]
    innermost.sort(
        key=lambda one: (
            one.tag != "h1",
            any(outer.tag in ("nav", "header") for outer in one.iterancestors()),
        )
    )
    yield from ((one, "") for one in innermost if texts[one] == wanted)
    for one, name in product(elements, ("href", "src", "title", "datetime", "content")):
        if (text := one.get(name)) and value in (text, canonical("url", text, url)):
            yield one, name
    yield from ((one, "") for one in innermost if len(wanted) < len(texts[one]) < len(wanted) + 80)


def _queries(element: Any) -> Iterator[str]:
    """Calls of `css` or `xpath` without their closing bracket, the most usual first."""
    lineage = [one for one in islice([element, *element.iterancestors()], 7) if one.tag.isalnum()]
    if not lineage or lineage[0] is not element:
        return
    own = _names(element)
    css = own[:-1] + (["h1"] if element.tag == "h1" else [])
    css += [f"{name} {inner}" for outer in lineage[1:] for name in _names(outer)[:-1] for inner in own]
    yield from (f"css({query!r}" for query in css)
    for level, outer in enumerate(lineage[:4]):
        before = next(outer.itersiblings("*", preceding=True), None)
        if before is not None and re.fullmatch(
            r"[\w :¶]{2,30}", caption := before.xpath("normalize-space()")
        ):
            below = "".join(f"/{one.tag}" for one in reversed(lineage[:level]))
            query = f'.//{before.tag}[normalize-space()="{caption}"]/following-sibling::{outer.tag}[1]{below}'
            yield f"xpath({query!r}"
    for is_counted, depth in product((False, True), range(len(lineage))):
        steps = [
            f"{one.tag}:nth-of-type({1 + len(list(one.itersiblings(one.tag, preceding=True)))})"
            if is_counted
            else one.tag
            for one in reversed(lineage[:depth])
        ]
        yield from (f"css({' > '.join([name, *steps])!r}" for name in _names(lineage[depth]))


def _names(element: Any) -> list[str]:
    """The bare tag comes last."""
    names = [
        f"#{element.get('id', '')}",
        *(f"{element.tag}.{name}" for name in element.get("class", "").split()[:3]),
    ]
    return [*(name for name in names if re.fullmatch(r"\w*[#.][A-Za-z][A-Za-z_-]*", name)), element.tag]


def _json_paths(data: Any, value: str, path: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    if isinstance(data, dict | list):
        for key, inner in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _json_paths(inner, value, (*path, key))
    elif str(data) == value:
        yield path


def _subscripts(path: tuple[Any, ...]) -> str:
    return "".join(f"[{json.dumps(key)}]" for key in path)
