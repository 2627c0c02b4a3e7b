"""Why a request got no response. One that was `Refused` is no loss to a crawl; any other failure is."""

from scrapy.exceptions import IgnoreRequest


class Refused(IgnoreRequest):
    """A request, or its response, was stopped on purpose: by robots.txt, the address guard or a cap."""


class OverBudget(Refused):
    """The crawl has had all its pages."""


class SiteUnavailable(Exception):
    """A page is lost, because its robots.txt cannot be read or its site asks for too long a wait."""
