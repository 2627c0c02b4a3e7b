"""Tell public addresses from those of the crawler's own machine and networks."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from scrapy.utils.asyncio import is_asyncio_available
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.reactor import is_reactor_installed
from twisted.internet.defer import Deferred

Address = IPv4Address | IPv6Address

PUBLIC = "public"
_NAT64 = ip_network("64:ff9b::/96")


def kind_of(address: Address) -> str:
    """One of "public", "loopback", "link-local" and "private", which covers all that is not routed."""
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if address.is_loopback or address.is_unspecified:
        return "loopback"
    if address.is_link_local:
        return "link-local"
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    is_routed = address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)
    return PUBLIC if is_routed else "private"


def literal_address(host: str) -> Address | None:
    """The address that a host stands for without DNS, also when it is spelled 0x7f.1 or localhost."""
    host = host.removesuffix(".")
    if f".{host}".endswith(".localhost"):
        return IPv4Address("127.0.0.1")
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))
    return None


async def resolve(host: str, *, system_too: bool) -> list[Address]:
    """The addresses of a host by the reactor's resolver, whose cache gives a download the same answer.

    By default that one knows IPv4 only. `system_too` adds the operating system's answers, of both families.
    """
    addresses: list[Address] = []
    if is_reactor_installed():
        from twisted.internet import reactor

        receiver = _Receiver()
        reactor.nameResolver.resolveHostName(receiver, host)
        addresses += await maybe_deferred_to_future(receiver.complete)
    if is_asyncio_available() and (system_too or not is_reactor_installed()):
        with suppress(OSError, UnicodeError):
            answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
            addresses += [ip_address(answer[4][0]) for answer in answers]
    return addresses


class _Receiver:
    """Twisted's `IResolutionReceiver`."""

    def __init__(self) -> None:
        self.addresses: list[Address] = []
        self.complete: Deferred[list[Address]] = Deferred()

    def resolutionBegan(self, resolution: object) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(ip_address(address.host))

    def resolutionComplete(self) -> None:
        self.complete.callback(self.addresses)
