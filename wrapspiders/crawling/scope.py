"""Which links a crawl of the user's own sites follows."""

import re
from collections.abc import Sequence

from scrapy.utils.url import url_is_from_any_domain

from wrappers.errors import WrapperError
from wrappers.urls import site_of
from wrapspiders.safety.sites import OwnSites


class Scope:
    def __init__(self, own: OwnSites, domains: Sequence[str], allow: str | None, deny: str | None) -> None:
        self._own = own
        self._domains = domains
        self._allow = compiled("allow", allow)
        self._deny = compiled("deny", deny)

    def has_site_of(self, url: str) -> bool:
        site = site_of(url)
        if site not in self._own.sites and self._domains and url_is_from_any_domain(url, self._domains):
            self._own.sites.add(site)
        return site in self._own.sites

    def follows(self, url: str) -> bool:
        if (self._allow and not self._allow.search(url)) or (self._deny and self._deny.search(url)):
            return False
        return self.has_site_of(url)


def compiled(argument: str, pattern: str | None) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern) if pattern else None
    except re.error as error:
        raise WrapperError(f"{argument}={pattern} is not a regular expression: {error}") from None
