"""Make a page's links absolute."""

import re
from functools import lru_cache
from urllib.parse import urljoin

from stringzilla import count, find

from wrappers.html.covers import cover_end
from wrappers.html.searching import find_folded
from wrappers.html.syntax import TAG_END, attribute_spans
from wrappers.html.text import link_text
from wrappers.pages import Page, without_credentials

HREF = re.compile(r"""href\s*+=\s*+["']?([^"'\s>]*+)""")  # a quick look, which also sees into scripts

_BASE = re.compile(rf"<(?ai:base){TAG_END}")
_ORIGIN = re.compile(r"https?://[^/?#]+")
_NEEDS_JOINING = re.compile(r"^[.?#]|/\.|//|:|\\")
_ADDRESS = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]*+):)?([^?#]*+)(\?[^#]*+|)(.*)", re.DOTALL)
_DOTS = re.compile(rb"/\.\.?(?:[/?#\0]|\Z)")
_LEAD = re.compile(rb"\A\0(?>\.\.?/)*+")
_NO_PATH = re.compile(rb"\0(?:[./?#\0]|\Z|[-+.\w]*+:)")
_WEB = ("http", "https")


def base_url(page: Page) -> str:
    """The address that the page's links are relative to."""
    if page.base is None:
        page.base = _declared_base(page)
    return page.base


def _declared_base(page: Page) -> str:
    """The first `<base>` with an address counts, wherever it stands."""
    url, text = without_credentials(page.url or ""), page.text
    start, at = 0, find_folded(text, b"<base", 0, len(text))
    while at >= 0:
        tag = _BASE.match(text, at)
        if tag and not (past := cover_end(text, start, at, len(text))):
            for name, low, high in attribute_spans(text, *tag.span()):
                if name == "href":
                    return _join(url, link_text(text[low:high]))
        start = (past or tag.end()) if tag else start
        at = find_folded(text, b"<base", max(at + 1, start), len(text))
    return url


def absolute_links(links: list[str], base: Page | str) -> list[str]:
    """The links as absolute addresses. The common forms are only appended to the base."""
    if len(links) > 1 and not all(links):
        found = iter(absolute_links(list(filter(None, links)), base))
        return [link and next(found) for link in links]
    joined = "\0".join(["", *links]).encode("latin-1", "replace")
    is_tidy = _is_tidy(joined)
    if is_tidy and count(joined, b"\0http://") + count(joined, b"\0https://") == len(links):
        return links
    base = base if isinstance(base, str) else base_url(base)
    root, folder = _root_and_folder(base)
    if is_tidy and root and count(joined, b"\0/") == len(links) and find(joined, b"\0//") < 0:
        return [root + link for link in links]
    if root and (lead := _common_lead(joined, len(links))) is not None:
        prefix, length = _join(base, lead) if lead else folder, len(lead)
        return [prefix + link[length:] for link in links]
    return [
        link
        if not link or (is_tidy and link.startswith(("http://", "https://")))
        else _join(base, link)
        if not root or _NEEDS_JOINING.search(link)
        else (root if link[0] == "/" else folder) + link
        for link in links
    ]


def _common_lead(joined: bytes, number: int) -> str | None:
    """What all the links begin with, such as "../" or nothing, if the rest of each is a plain path."""
    lead = _LEAD.findall(joined, 0, 200)[0]
    rests = joined.replace(lead, b"\0") if lead[1:] else joined
    is_plain = count(joined, lead) == number and not _NO_PATH.search(rests) and _is_tidy(rests)
    return lead[1:].decode() if is_plain else None


def _is_tidy(joined: bytes) -> bool:
    return b"\\" not in joined and not (find(joined, b"/.") >= 0 and _DOTS.search(joined))


@lru_cache(maxsize=64)
def _root_and_folder(base: str) -> tuple[str, str]:
    origin = _ORIGIN.match(base)
    return (origin[0], _join(base, ".")) if origin else ("", "")


def _join(base: str, link: str) -> str:
    """Resolve a link by the URL standard, but leave its spelling: nothing is percent-encoded.

    urljoin differs from a browser on the web: it drops empty segments, and reads no backslash as a slash.
    """
    (scheme, path, query, fragment), (base_scheme, base_path, base_query, _) = _parts(link), _parts(base)
    if (scheme or base_scheme) not in _WEB:
        try:
            return urljoin(base, link)
        except ValueError:
            return link
    if path.startswith("//") or scheme not in ("", base_scheme):
        host, _, path = path.lstrip("/").partition("/")
    else:
        host, _, folder = base_path.lstrip("/").partition("/")
        query = query if path else query or base_query
        path = (
            path[1:] if path.startswith("/") else folder[: folder.rfind("/") + 1] + path if path else folder
        )
    return f"{scheme or base_scheme}://{host}/{_without_dots(path)}{query}{fragment}"


def _parts(address: str) -> tuple[str, str, str, str]:
    found = _ADDRESS.match(address)
    assert found
    return (found[1] or "").lower(), found[2].replace("\\", "/"), found[3], found[4]


def _without_dots(path: str) -> str:
    if "./" not in path and not path.endswith("."):
        return path
    kept: list[str] = []
    for segment in (segments := path.split("/")):
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/".join([*kept, ""] if segments[-1] in (".", "..") else kept)
