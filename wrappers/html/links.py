"""Make a page's links absolute."""

import re
from functools import lru_cache
from urllib.parse import urljoin

from wrappers.html.syntax import COMMENT, NAME_END, TAG_END, attribute_spans
from wrappers.html.text import attribute_text
from wrappers.pages import Page, without_credentials

_BASE = re.compile(rf"<(?:[bB](?ai:(ase){TAG_END}|(ody){NAME_END})|{COMMENT[1:]})")
_ORIGIN = re.compile(r"https?://[^/?#]+")
_NEEDS_JOINING = re.compile(r"^[.?#]|/\.|//|:")


def base_url(page: Page) -> str:
    """The address that the page's links are relative to."""
    if page.base is None:
        page.base = _declared_base(page)
    return page.base


def _declared_base(page: Page) -> str:
    url, text = without_credentials(page.url or ""), page.text
    found = _BASE.search(text)
    while found and found.lastindex is None:
        found = _BASE.search(text, found.end())
    for name, start, end in attribute_spans(text, *found.span()) if found and found.lastindex == 1 else ():
        if name == "href":
            return _join(url, attribute_text(text[start:end]))
    return url


def absolute_links(links: list[str], base: Page | str) -> list[str]:
    """Resolve links. The common forms skip urljoin, which costs more than all the rest of an extraction."""
    joined = "\0".join(["", *links])
    if joined.count("\0http://") + joined.count("\0https://") == len(links):
        return links
    base = base if isinstance(base, str) else base_url(base)
    origin = _ORIGIN.match(base)
    root, folder = (origin[0], _folder(base)) if origin else ("", "")
    if root and joined.count("\0/") == len(links) and "\0//" not in joined and "/." not in joined:
        return [root + link for link in links]
    return [
        link
        if not link or link.startswith(("http://", "https://"))
        else _join(base, link)
        if not root or _NEEDS_JOINING.search(link)
        else (root if link[0] == "/" else folder) + link
        for link in links
    ]


@lru_cache(maxsize=64)
def _folder(base: str) -> str:
    return _join(base, ".")


def _join(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return link
