"""Where a request comes from, as far as a limit is concerned."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network

from aiohttp import web

_PROXIES = tuple(map(ip_network, ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7")))
_ONE_SUBSCRIBER = 56
"""An IPv6 prefix. Whoever has one can use any address in it."""


def network_of(request: web.Request) -> str:
    """Each proxy adds on the right whoever called it, and a visitor can write anything to the left of that."""
    forwarded = ",".join(request.headers.getall("X-Forwarded-For", [])).split(",")
    for address in map(_address, [request.remote or "", *reversed(forwarded)]):
        if address is None:
            break
        if not any(address in proxies for proxies in _PROXIES):
            return str(IPv6Network((int(address), _ONE_SUBSCRIBER), strict=False) if address.version == 6 else address)
    return "nearby"


def _address(text: str) -> IPv4Address | IPv6Address | None:
    """Some proxies add the port."""
    text = text.strip()
    for candidate in (text, text.rpartition(":")[0].strip("[]")):
        with suppress(ValueError):
            address = ip_address(candidate)
            return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address
    return None
