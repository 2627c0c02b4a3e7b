"""A page: text, and the address that its links are relative to."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Protocol, TypeAlias

from w3lib.encoding import html_to_unicode

from wrappers.errors import LimitError, WrapperError
from wrappers.limits import PAGE_CHARACTERS
from wrappers.mail import MAIL_TYPE, read_mail

_CREDENTIALS = re.compile(r"(?<=://)[^/?#\s]*@")


class Page:
    """An HTML, XML or JSON document or, with `plain=True`, a text without markup.

    Its `date`, a datetime or the response's Date header, is what "3 days ago" counts from.
    """

    __slots__ = ("base", "date", "plain", "text", "url")

    def __init__(
        self,
        text: str,
        url: str | None = None,
        plain: bool = False,
        date: datetime | str | bytes | None = None,
    ) -> None:
        if not isinstance(text, str):
            raise WrapperError(f"a page takes text, not {type(text).__name__}; for bytes use Page.from_bytes")
        if len(text) > PAGE_CHARACTERS:
            raise LimitError(
                f"{without_credentials(url or 'the page')} has {len(text):,} characters;"
                f" the limit is {PAGE_CHARACTERS:,}"
            )
        self.text = text
        self.url = url
        self.plain = plain
        self.date = date
        self.base: str | None = None  # kept by html.links.base_url

    @classmethod
    def from_bytes(cls, body: bytes, url: str | None = None, content_type: str | None = None) -> Page:
        """Decode a body by its byte order mark, its content type or its own declaration."""
        if (content_type or "").lower().startswith(MAIL_TYPE):
            text, plain = read_mail(body)
            return cls(text, url, plain)
        return cls(html_to_unicode(content_type, body)[1], url, _is_plain(content_type))

    @property
    def time(self) -> datetime:
        """The page's `date`, or else the present."""
        if not isinstance(self.date, datetime):
            try:
                self.date = parsedate_to_datetime(_header_text(self.date))
            except (ValueError, OverflowError):
                return datetime.now(UTC)
        return self.date if self.date.tzinfo else self.date.replace(tzinfo=UTC)

    def __repr__(self) -> str:
        return f"<Page {without_credentials(self.url or 'without a URL')}, {len(self.text):,} characters>"


class Response(Protocol):
    """What Scrapy's, requests' and httpx's responses have in common."""

    @property
    def url(self) -> object: ...


PageLike: TypeAlias = Page | str | Response


def as_page(source: PageLike) -> Page:
    """Take a page, a string, or a Scrapy, requests or httpx response."""
    if isinstance(source, Page):
        return source
    if isinstance(source, str):
        return Page(source)
    if not (hasattr(source, "headers") and hasattr(source, "url")):
        raise WrapperError(f"expected a Page, a string or a response, not {type(source).__name__}")
    content_type = _header_text(source.headers.get("Content-Type"))
    if hasattr(source, "content"):  # requests' own `text` ignores the page's declaration
        page = Page.from_bytes(source.content, str(source.url), content_type)
    elif hasattr(source, "body") and content_type.lower().startswith(MAIL_TYPE):
        page = Page.from_bytes(source.body, str(source.url), content_type)
    elif hasattr(source, "text"):
        page = Page(source.text, str(source.url), _is_plain(content_type))
    else:
        raise WrapperError(f"{without_credentials(str(source.url))} is not a text response")
    page.date = source.headers.get("Date")
    return page


def without_credentials(text: str) -> str:
    """Drop the user name and password from every URL in a text."""
    return _CREDENTIALS.sub("", text)


def _header_text(value: str | bytes | None) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else value or ""


def _is_plain(content_type: str | None) -> bool:
    return (content_type or "").lower().startswith(("text/plain", "message/"))
