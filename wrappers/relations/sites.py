"""What a page's address says about where it belongs."""

import re
from os.path import commonprefix

_SITE = re.compile(r"[^:/?#]+://[^/?#]*")
_PAGING = frozenset(["p", "pg", "page", "pages", "offset", "start", "index", "default", "htm", "html", "php"])


def shared_start(texts: list[str]) -> str:
    return commonprefix(texts)  # noqa: RUF071 (character by character is what DIPRE asks for)


def site_of(url: str) -> str:
    """The scheme, host and port. Pages without them are all one site."""
    found = _SITE.match(url)
    return found[0] if found else ""


def series_of(url: str) -> frozenset[str]:
    """What the numbered pages of one list have in common: `/books/` and `/books/page-2.html` are a series."""
    return frozenset(re.findall(r"[^\W\d_]+", url.lower())) - _PAGING


def widened(url_prefix: str) -> str:
    """Cut a URL prefix back to before its first number, or else to its last separator."""
    site = site_of(url_prefix)
    path = url_prefix.removeprefix(site)
    if number := re.search(r"\d", path):
        return site + path[: number.start()]
    return site + (path if path.endswith(("-", "_")) else re.sub(r"[^/?=]*$", "", path))
