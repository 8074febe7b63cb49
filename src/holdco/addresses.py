"""Web addresses: their normal form, and which of them are private."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import TYPE_CHECKING

from holdco.text import one_line

if TYPE_CHECKING:
    from yarl import URL

Address = IPv4Address | IPv6Address

LONGEST_URL = 4000

_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_NUMERIC_END = re.compile(r"(^|\.)([0-9]+|0x[0-9a-f]*)$")  # resolvers read 127.1 and 0x7f000001 as addresses
_WITH_PORT = re.compile(r"(?:\[(.+)]|([^:]+)):([0-9]{1,5})")
_GLOBAL_UNICAST = ip_network("2000::/3")  # outside it lie the mapped and translated forms of IPv4
# Tunnels to IPv4, and ranges that some versions of Python call global.
_SPECIAL = tuple(map(ip_network, ("2001::/23", "2002::/16", "3fff::/20", "192.0.0.0/24", "192.88.99.0/24")))


def web_url(text: str, base: "URL | None" = None) -> "URL":
    """The one spelling that is checked, fetched and stored. Raises ValueError."""
    from yarl import URL

    try:
        url = base.join(URL(text.strip())) if base else URL(text.strip())
        host = _host(url.raw_host or "") if url.scheme in ("http", "https") and url.port else None
    except ValueError:
        host = None
    if not host:
        raise ValueError(f"{one_line(text, 100)!r} is not a web address, such as https://example.com/page.")
    if url.raw_user is not None or url.raw_password is not None:
        raise ValueError("A web address cannot hold a user name or a password.")
    if len(str(url)) > LONGEST_URL:
        raise ValueError(f"A web address has at most {LONGEST_URL:,} characters.")
    return url.with_host(host).with_path(url.raw_path, encoded=True, keep_query=True)


def host_pattern(text: str) -> str:
    """The normal form of what `fetch_page(...)` names."""
    try:
        return text if text == "*" else "*." * text.startswith("*.") + _host(text.removeprefix("*."))
    except ValueError:
        raise ValueError(
            f"{text!r} is not a host. Write one such as example.com or *.example.com, with no port or path"
        ) from None


def literal(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_public(address: Address) -> bool:
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _SPECIAL)


@dataclass(frozen=True, slots=True)
class Place:
    """A host or a network that the founder has named, on one port or on all."""

    where: str | IPv4Network | IPv6Network
    port: int | None

    @staticmethod
    def parse(text: str) -> "Place":
        found = _WITH_PORT.fullmatch(text)
        where, port = (found[1] or found[2], int(found[3])) if found else (text, None)
        try:
            if port is None or 0 < port < 65_536:
                return Place(ip_network(where) if "/" in where or literal(where) else _host(where), port)
        except ValueError:
            pass
        raise ValueError(
            f"{text!r} is not a host, an address or a network. "
            "Write one such as wiki.internal, 127.0.0.1:8080 or 10.1.0.0/16"
        )

    def covers(self, host: str, address: Address, port: int) -> bool:
        is_there = host == self.where if isinstance(self.where, str) else address in self.where
        return is_there and self.port in (None, port)


def may_connect(named: Iterable[Place], host: str, address: Address, port: int) -> bool:
    return is_public(address) or any(place.covers(host, address, port) for place in named)


def _host(text: str) -> str:
    if "%" not in text and (address := literal(text.strip("[]"))):
        return str(address)
    if not text.isascii():
        from yarl import URL

        text = URL.build(scheme="http", host=text).raw_host or ""
    name = text.lower().removesuffix(".")
    if len(name) > 253 or not _NAME.fullmatch(name) or _NUMERIC_END.search(name):
        raise ValueError(text)
    return name
