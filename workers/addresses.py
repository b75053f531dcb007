"""Where a webhook may go. A URL from an admin must not become a way into the operator's network."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx

from intaglio.errors import InputError

Address = IPv4Address | IPv6Address
Networks = Sequence[IPv4Network | IPv6Network]

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Older Pythons take most of this block for public.
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


class TargetRefused(InputError):
    pass


def vet(url: str, allowed: Networks) -> tuple[httpx.URL, list[Address]]:
    """The URL and the addresses to connect to. Looking the name up again could give others."""
    try:
        target = httpx.URL(url)
        host = target.raw_host.decode()
    except httpx.InvalidURL, UnicodeError:
        raise TargetRefused("that is not a URL") from None
    if target.scheme not in ("http", "https") or not host or not 0 < (target.port or 443) < 2**16:
        raise TargetRefused("a webhook URL is https://HOST/PATH")
    if target.userinfo:
        raise TargetRefused("a webhook URL holds no password; receivers check the signature instead")
    addresses = resolve(host)
    for address in addresses:
        if any(address in network for network in allowed):
            continue
        if not is_public(address):
            raise TargetRefused(
                "the host is not public; to allow it, add its network to INTAGLIO_WEBHOOK_NETWORKS"
            )
        if target.scheme != "https":
            raise TargetRefused("a webhook to a public host needs https")
    return target, addresses


def resolve(host: str) -> list[Address]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError, UnicodeError:
        raise TargetRefused("the host's name does not resolve") from None
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        embedded = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped
        if embedded := embedded or address.sixtofour:
            return is_public(embedded)
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
