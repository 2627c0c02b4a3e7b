"""The sites that the user named, which are trusted further than those that links lead to."""

from urllib.parse import unquote, urlsplit

from w3lib.http import basic_auth_header
from w3lib.url import safe_url_string

from wrappers.errors import WrapperError
from wrappers.pages import without_credentials
from wrappers.urls import site_of


def is_web_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


class OwnSites:
    def __init__(self) -> None:
        self.hosts: set[str] = set()
        self.sites: set[str] = set()
        self._authorizations: dict[tuple[str, str], bytes] = {}

    def add(self, url: str) -> str:
        """Trust the site of a URL. Return the URL without credentials, which are kept for that site."""
        try:
            parts = urlsplit(safe_url_string(url))
            if not (is_web_url(url) and parts.hostname and parts.port != 0):
                raise ValueError
        except ValueError:
            raise WrapperError(f"{without_credentials(url)!r} is not an http or https URL") from None
        self.hosts.add(parts.hostname)
        self.sites.add(site_of(parts.geturl()))
        if parts.username is None:
            return url
        header = basic_auth_header(unquote(parts.username), unquote(parts.password or ""), "utf-8")
        self._authorizations[parts.scheme, parts.netloc.rpartition("@")[2]] = header
        return without_credentials(url)

    def authorization(self, scheme: str, netloc: str) -> bytes | None:
        return self._authorizations.get((scheme, netloc))
