"""Tell public addresses from those of the crawler's own machine and networks."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from scrapy.utils.reactor import is_reactor_installed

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


async def resolve(host: str) -> list[Address]:
    """Ask the resolver that the download will ask: its cache then gives both the same answer."""
    if not is_reactor_installed():
        with suppress(OSError, UnicodeError):
            answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
            return [ip_address(answer[4][0]) for answer in answers]
        return []
    from twisted.internet import reactor

    receiver = _Receiver()
    reactor.nameResolver.resolveHostName(receiver, host)
    await receiver.complete.wait()
    return receiver.addresses


class _Receiver:
    """Twisted's `IResolutionReceiver`."""

    def __init__(self) -> None:
        self.addresses: list[Address] = []
        self.complete = asyncio.Event()

    def resolutionBegan(self, resolution: object) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(ip_address(address.host))

    def resolutionComplete(self) -> None:
        self.complete.set()
