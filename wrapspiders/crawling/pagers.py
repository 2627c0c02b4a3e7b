"""Find the next pages of a list: among its links, in its scripts' attributes, or in its headers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from wrappers.markup import has_letters, words_of
from wrappers.urls import Paging, paging_of, with_position
from wrapspiders.crawling.cursors import next_in_json
from wrapspiders.crawling.links import page_url

if TYPE_CHECKING:
    from lxml.html import HtmlElement
    from scrapy.http import Response

_ONWARD = re.compile(
    r"(?<![a-z])(?:next|older|(?:load|show|view|see)[\W_]?more|more results|weiter|nächste|mehr laden"
    r"|suivante?|siguiente|próxim[ao]|seguinte|successiv[ao]|volgende|nästa|następna)(?![a-z])"
    r"|далее|следующ|次[のへ]|下一?页|下一?頁|다음|^[»›→>]$"
)
_LINK_HEADER = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*"?[\w ]*?\bnext\b""", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/|\?)[^\s<>{}]*|[\w-]+[./?][^\s<>{}]+")
_QUOTED = re.compile(r"""['"`]([^'"`]+)['"`]|\((\d+)\)""")
_CONTROLS = (
    "//*[@onclick or @*[starts-with(name(), 'data-') or name() = 'hx-get']] | //option[@value]"
    " | //button[@formaction]"
)
_BUTTONS = "//button[not(@disabled or @hidden)] | //*[@role='button' and not(@aria-disabled='true')]"
_LONGEST_LABEL = 40


class Pager(NamedTuple):
    url: str
    is_numbered: bool = False  # the site has called it by its number, so there is such a page
    is_guess: bool = False


def as_pager(element: HtmlElement, url: str, own: Paging) -> Pager | None:
    """The link as one to a later page of the list that is at `own`, if it is that."""
    paging, label = paging_of(url), _label(element)
    is_later = paging.number is not None and paging.number > (own.number or (0 if paging.is_position else 1))
    is_sibling = own.number is not None and not own.is_named and paging.series == own.series
    is_counted = is_later and (paging.is_named or is_sibling)
    if is_counted and label and not has_letters(label):
        return Pager(url, is_numbered=label.isdecimal())
    return Pager(url) if _leads_on(element) else None


def header_pagers(response: Response) -> list[Pager]:
    headers = b",".join(response.headers.getlist("Link")).decode("latin-1")
    return [Pager(url) for href in _LINK_HEADER.findall(headers) if (url := page_url(response.url, href))]


def json_pagers(text: str, url: str) -> list[Pager]:
    onward = next_in_json(text, url)
    return (
        [Pager(address, is_guess=onward.is_guess)]
        if onward and (address := page_url(url, onward.href))
        else []
    )


def scripted_pagers(root: HtmlElement, base: str, url: str) -> Iterator[Pager]:
    """The later pages that only a script would open. No other address is taken: it may be an action's."""
    own = paging_of(url)
    for element in root.xpath(_CONTROLS):
        for name, value in _addresses_in(element):
            if value.isdecimal():
                if _is_page_control(element, name) and (own.number or 1) < int(value[:9]):
                    yield Pager(with_position(url, value, "page"), is_guess=not own.is_named)
            elif _ADDRESS.fullmatch(value) and (address := page_url(base, value)):
                if pager := as_pager(element, address, own):
                    yield pager
                elif _ONWARD.search(name) or _is_later_page(paging_of(address), own):
                    yield Pager(address)


def _is_page_control(element: HtmlElement, attribute: str) -> bool:
    words = words_of(attribute)
    is_page = "page" in words and {"total", "per", "max", "last"}.isdisjoint(words)
    return is_page and bool(_ONWARD.search(attribute) or element.tag == "option" or _leads_on(element))


def _is_later_page(paging: Paging, own: Paging) -> bool:
    is_plain = paging.series == own.series or paging.series.endswith("?")
    return paging.is_named and is_plain and (paging.number or 0) > (own.number or 1)


def has_onward_button(root: HtmlElement) -> bool:
    return any(
        _leads_on(button) and "disabled" not in button.get("class", "") for button in root.xpath(_BUTTONS)
    )


def _addresses_in(element: HtmlElement) -> Iterator[tuple[str, str]]:
    for name, value in element.items():
        if name == "onclick":
            yield from ((value[:_LONGEST_LABEL], text or number) for text, number in _QUOTED.findall(value))
        elif name == "value" and element.tag == "option":
            select = next(element.iterancestors("select"), element)
            called = f"{select.get('name', '')} {select.get('id', '')}"
            yield ("" if re.search("(?i)size|limit", called) else called), value.strip()
        elif name.startswith("data-") or name in ("hx-get", "formaction"):
            yield name, value.strip()


def _label(element: HtmlElement) -> str:
    return " ".join(element.text_content()[:400].split()).casefold()


def _leads_on(element: HtmlElement) -> bool:
    """Whether a link or a button calls itself the way to the next page."""
    parent, label = element.getparent(), _label(element)
    names = [element.get(name, "") for name in ("rel", "class", "id", "aria-label")]
    names.append(parent.get("class", "") if parent is not None and len(parent) == 1 else "")
    is_short = len(label) < _LONGEST_LABEL and len(label.split()) <= 3
    return bool(_ONWARD.search(" ".join(names).casefold()) or (is_short and _ONWARD.search(label)))
