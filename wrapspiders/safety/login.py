"""Crawl behind a login: send the user's cookies and headers to the user's own sites, and to no others.

They are on a request only while it is downloaded, so no queue, cache, store, log or redirect gets them.
"""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from http.cookiejar import MozillaCookieJar
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urljoin, urlsplit
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response
from w3lib.url import safe_url_string

from wrappers.errors import WrapperError
from wrappers.urls import site_of
from wrapspiders.safety.refusals import Refused

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([^\x00-\x08\n-\x1f\x7f]*)", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_LEAVING = (
    r"(?:log|sign)[\s_-]?(?:out|off)|abmelden|ausloggen|(?:se[\s_-])?d[ée]connecter|d[ée]connexion"
    r"|cerrar[\s_-]sesi[óo]n|uitloggen|afmelden|wyloguj|logga[\s_-]ut|выйти|ログアウト|退出登录|로그아웃"
)
# A whole part of the address, as in /users/sign_out and ?action=logout, but not /blog/how-to-log-out.
_LOGOUT_ADDRESS = re.compile(
    rf"[/?&=:.!](?:(?:user|customer|account|member|session|auth|sso|do|wp)[_-]?)?(?:{_LEAVING})(?:[/?&=.;]|$)",
    re.IGNORECASE,
)
_LOGOUT_TEXT = re.compile(rf"\W*(?:{_LEAVING})(?:\s*\([^()]*\))?\W*", re.IGNORECASE)


@dataclass
class _Cookie:
    name: str
    value: str
    domain: str = ""  # with a leading dot if subdomains get it too; none for each of the user's sites
    path: str = "/"
    is_secure: bool = False

    def goes_to(self, url: str) -> bool:
        parts = urlsplit(url)
        host = parts.hostname or ""
        has_host = self.domain in ("", host) or (self.domain[0] == "." and f".{host}".endswith(self.domain))
        has_path = f"{parts.path}/".startswith(self.path.rstrip("/") + "/")
        return has_host and has_path and (parts.scheme == "https" or not self.is_secure)


class Login:
    """Raises `WrapperError`, which never quotes a value."""

    def __init__(self, cookies: Any = None, headers: Any = None) -> None:
        self.headers = _read_headers(headers)
        self.cookies = _read_cookies(cookies) + _split_cookies(self.headers.pop("Cookie", ""))
        self.named: set[str] = set()
        self._allows_http: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self.cookies or self.headers)

    def trust(self, url: str) -> None:
        """Let the site of a URL that the user named have the login."""
        url = safe_url_string(url)
        self.named.add(url)
        site = site_of(url)
        self._allows_http[site] = self._allows_http.get(site, False) or urlsplit(url).scheme == "http"

    def covers(self, url: str) -> bool:
        allows_http = self._allows_http.get(site_of(url))
        return allows_http is not None and (allows_http or url.startswith("https:"))


class LoginMiddleware:
    """It stands next to the downloader, so it is the last to see a request and the first to see its end."""

    def __init__(self, crawler: Crawler, login: Login) -> None:
        self._crawler, self._login = crawler, login
        self._replaced: WeakKeyDictionary[Request, dict[str, list[bytes]]] = WeakKeyDictionary()
        self._renewed: dict[tuple[str, str], str] = {}
        self._logouts: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (login := getattr(crawler.spider, "own_login", None)):
            raise NotConfigured
        return cls(crawler, login)

    def process_request(self, request: Request) -> None:
        if not self._login.covers(url := request.url):
            return
        if self._is_logout(url) and url not in self._login.named:
            self._crawler.stats.inc_value("wrap/refused/logout")
            raise Refused(f"{url} would log out")
        headers, site = dict(self._login.headers), site_of(url)
        if own := [cookie for cookie in self._login.cookies if cookie.goes_to(url)]:
            pairs = [f"{c.name}={self._renewed.get((site, c.name), c.value)}" for c in own]
            others = _split_cookies((request.headers.get("Cookie") or b"").decode("latin-1"), strict=False)
            names = {cookie.name for cookie in own}
            pairs += [f"{other.name}={other.value}" for other in others if other.name not in names]
            headers["Cookie"] = "; ".join(pairs)
        self._replaced[request] = {name: request.headers.getlist(name) for name in headers}
        for name, value in headers.items():
            request.headers[name] = value

    def process_response(self, request: Request, response: Response) -> Response:
        self._take_off(request)
        if self._login.covers(request.url):
            self._take_renewals(response)
            if isinstance(response, HtmlResponse):
                self._note_logout_links(response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._take_off(request)

    def _take_off(self, request: Request) -> None:
        for name, values in self._replaced.pop(request, {}).items():
            request.headers.pop(name, None)
            if values:
                request.headers.setlist(name, values)

    def _take_renewals(self, response: Response) -> None:
        """A new value that the site gives one of the user's cookies is as secret as the old."""
        names, others = {cookie.name for cookie in self._login.cookies}, []
        for line in response.headers.getlist("Set-Cookie"):
            name, _, value = line.decode(errors="replace").partition(";")[0].partition("=")
            if name.strip() not in names:
                others.append(line)
            elif value.strip(' "') not in ("", "deleted"):
                self._renewed[site_of(response.url), name.strip()] = value.strip()
        response.headers.pop("Set-Cookie", None)
        if others:
            response.headers.setlist("Set-Cookie", others)

    def _is_logout(self, url: str) -> bool:
        parts = urlsplit(url)
        return url in self._logouts or bool(_LOGOUT_ADDRESS.search(unquote(f"{parts.path}?{parts.query}")))

    def _note_logout_links(self, response: HtmlResponse) -> None:
        for anchor in response.selector.root.iter("a"):
            captions = anchor.text_content(), anchor.get("title", ""), anchor.get("aria-label", "")
            href = anchor.get("href", "").partition("#")[0].strip()
            if href and any(_LOGOUT_TEXT.fullmatch(caption.strip()[:100]) for caption in captions):
                try:
                    self._logouts.add(Request(urljoin(response.base_url, href)).url)
                except ValueError:
                    continue


def _read_headers(given: Any) -> dict[str, str]:
    """From a mapping, a list of `Name: value`, such lines in one text, or a file of them."""
    if isinstance(given, Mapping):
        given = [f"{name}: {value}" for name, value in given.items()]
    texts: Iterable[Any] = [given] if isinstance(given, str | os.PathLike) else given or ()
    lines = [line.strip() for text in texts for line in (_text_of(text) or str(text)).split("\n")]
    matches = [_HEADER.fullmatch(line) for line in lines if line]
    if not all(matches):
        raise WrapperError("a header is neither 'Name: value' nor a file of such lines")
    return {match[1].title(): match[2] for match in matches if match}


def _read_cookies(given: Any) -> list[_Cookie]:
    """From a mapping, the text of a Cookie header, or a file: that text, or cookies.txt."""
    if isinstance(given, Mapping):
        given = "; ".join(f"{name}={value}" for name, value in given.items())
    text = _text_of(given) if given else None
    if text is None or "\t" not in text:
        return _split_cookies(re.sub(r"(?i)^\s*cookie:", "", text or str(given or "")))
    jar = MozillaCookieJar()
    try:
        with warnings.catch_warnings(action="ignore"):  # its warning quotes the line
            jar.load(os.path.expanduser(given), ignore_discard=True, ignore_expires=True)
    except (OSError, ValueError):
        raise WrapperError(f"{given} is not in the Netscape format of cookies.txt") from None
    # Browsers write 0 for a cookie that lasts as long as the session.
    live = [cookie for cookie in jar if not (cookie.expires and cookie.is_expired())]
    if not live:
        raise WrapperError(f"{given} has no cookie that has not expired; log in, and export it again")
    return [_Cookie(c.name, c.value or "", c.domain.lower(), c.path, c.secure) for c in live]


def _split_cookies(text: str, *, strict: bool = True) -> list[_Cookie]:
    pairs = [pair.strip().partition("=") for pair in text.split(";") if pair.strip()]
    if strict and (_CONTROL.search(text.strip()) or not all(name and equals for name, equals, _ in pairs)):
        raise WrapperError("the cookies are neither 'name=value; other=value' nor the name of a file")
    return [_Cookie(name, value) for name, _, value in pairs]


def _text_of(name: Any) -> str | None:
    """The content of the file, if there is one of this name."""
    if not os.path.isfile(path := os.path.expanduser(str(name))):
        return None
    try:
        return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise WrapperError(f"cannot read {name}: {error.strerror}") from None
