"""The style sheets, images and fonts of the pages.

The browser gets them from the labeller, and the labeller through Scrapy. So a page cannot make the browser
call another machine, or another port of this one, and the crawl's address guard holds here too.
"""

import asyncio
import mimetypes
import re
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from wrappers.errors import WrapperError
from wrappers.markup import base_url
from wrappers.pages import Page
from wrapspiders.safety.sites import is_web_url

_REFERENCE = re.compile(
    r"""url\(\s*+(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\s()"']*+))\s*+\)|(?<=@import)\s*+["']([^"'\n]*+)["']""",
    re.IGNORECASE,
)
_FILE_TYPES = ("text/css", "image/", "font/")
_NOTHING = "data:,"


def with_resources(css: str, address: Callable[[str], str]) -> str:
    def replaced(found: re.Match[str]) -> str:
        link = found[found.lastindex or 1]
        return found[0] if link.startswith(("#", "data:")) else f' url("{address(link)}")'

    return _REFERENCE.sub(replaced, css)


class Resources:
    """Only what a page has referred to is served, under a number."""

    def __init__(self, download: Callable[[str], Future[Response]], *, online: bool) -> None:
        self.prefix = ""
        self._download, self._online = download, online
        self._numbers: dict[tuple[str, Path | None], int] = {}
        self._sources: list[tuple[str, Path | None]] = []

    def addresses(self, name: str, page: Page) -> Callable[[str], str]:
        """A saved page may use the files in and under its own folder."""
        base = base_url(page)
        if page.url:
            return lambda link: self._address(link, base, None)
        file = Path(name).resolve()
        return lambda link: self._address(link, base if is_web_url(base) else file.as_uri(), file.parent)

    async def read(self, number: int) -> tuple[bytes, str]:
        """The body and the content type."""
        if not 0 <= number < len(self._sources):
            raise WrapperError("no page refers to this")
        url, folder = self._sources[number]
        if is_web_url(url):
            response = await asyncio.wrap_future(await asyncio.to_thread(self._download, url))
            if response.status != 200:
                raise WrapperError(f"HTTP status {response.status}")
            url, body = response.url, response.body
            kind = (response.headers.get("Content-Type") or b"").decode("latin-1")
        else:
            body, kind = await asyncio.to_thread(_read_file, url, folder)
        if kind.lower().startswith("text/css"):
            css = with_resources(
                html_to_unicode(kind, body)[1], lambda link: self._address(link, url, folder)
            )
            return css.encode(errors="replace"), "text/css; charset=utf-8"
        is_known = kind.startswith(_FILE_TYPES) and kind.isprintable()
        return body, kind if is_known else "application/octet-stream"

    def _address(self, link: str, base: str, folder: Path | None) -> str:
        if link.startswith("data:"):
            return link
        try:
            url = urldefrag(urljoin("https:" if folder and link.startswith("//") else base, link)).url
        except ValueError:
            return _NOTHING
        is_allowed = (not folder or self._online) if is_web_url(url) else folder and url.startswith("file:")
        if not (link and is_allowed):
            return _NOTHING
        if (url, folder) not in self._numbers:
            self._sources.append((url, folder))
            self._numbers[url, folder] = len(self._sources) - 1
        return f"{self.prefix}{self._numbers[url, folder]}"


def _read_file(url: str, folder: Path | None) -> tuple[bytes, str]:
    try:
        file = Path(url2pathname(urlsplit(url).path)).resolve()
        kind = mimetypes.guess_type(file.name)[0] or ""
        if folder and file.is_relative_to(folder) and kind.startswith(_FILE_TYPES) and file.is_file():
            return file.read_bytes(), kind
    except (OSError, ValueError):
        pass
    raise WrapperError("this is no style sheet, image or font beside the page")
