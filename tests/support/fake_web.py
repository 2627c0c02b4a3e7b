"""A made-up resolver and download handler, so that a test of the guard can reach no socket at all."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse
from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer, error

from wrapspiders.crawling.base import SafeSpider

NAMES = {
    "127.0.0.1": "127.0.0.1",
    "public.test": "11.22.33.44",
    "other.test": "11.22.33.45",
    "rebinding.test": "11.22.33.46",
    "inside.test": "10.1.2.3",
    "inside2.test": "10.1.2.4",
    "home.test": "127.0.0.9",
    "dual.test": "11.22.33.47",
    "link.test": "169.254.7.7",
}
# What the operating system answers. Handlers other than Scrapy's default one ask it, and not the reactor.
SYSTEM_NAMES = {
    "public6.test": ["2606:4700::1"],
    "inside6.test": ["fd00::1"],
    "home6.test": ["::1"],
    "mapped6.test": ["::ffff:127.0.0.1"],
    "dual.test": ["11.22.33.47", "::1"],
    "shy.test": ["127.0.0.1"],
}
SETTINGS = """
import socket, tests.support.fake_web
socket.getaddrinfo = tests.support.fake_web.getaddrinfo
TWISTED_DNS_RESOLVER = "tests.support.fake_web.Resolver"
DOWNLOAD_HANDLERS = dict.fromkeys(["http", "https", "file", "ftp"], "tests.support.fake_web.Handler")
SPIDER_MODULES = ["tests.support.fake_web"]
"""


def getaddrinfo(host, port, *args, **kwargs):
    if not (found := SYSTEM_NAMES.get(host) or [NAMES.get(host)])[0]:
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return [
        (socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port))
        for address in found
    ]


class Resolver(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        return defer.succeed(NAMES[name]) if name in NAMES else defer.fail(error.DNSLookupError(name))


class Handler:
    """Prints each URL that reaches it. `/to/URL` redirects."""

    lazy = True

    async def download_request(self, request):
        print(request.url)
        url = urlsplit(request.url)
        if url.path.startswith("/to/"):
            return HtmlResponse(request.url, status=302, headers={"Location": url.path.removeprefix("/to/")})
        address = ip_address(NAMES["inside.test"]) if url.hostname == "rebinding.test" else None
        return HtmlResponse(request.url, body=b"<p>A page", ip_address=address)

    async def close(self):
        pass


class VisitingSpider(SafeSpider):
    """Follows `links`, as if its start page held them."""

    name = "visiting"
    arguments = ("start_urls", "links")

    def prepare(self):
        self.start_urls = self.own_urls(self.start_urls)

    def parse(self, response):
        return response.follow_all(self.links.split(), self.visited)

    def visited(self, response):
        yield {"url": response.url}


class ReportingSpider(VisitingSpider):
    """Also yields why a link gave no page."""

    name = "reporting"

    def parse(self, response):
        return response.follow_all(self.links.split(), self.visited, errback=self.report)

    def report(self, failure):
        yield {"url": failure.request.url, "error": f"{failure.type.__name__}: {failure.value}"}
