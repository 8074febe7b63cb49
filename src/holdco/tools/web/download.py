"""One GET: every hop is checked, and connects only to the addresses that were checked."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from ipaddress import ip_address

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from holdco.addresses import Address, Place, literal, may_connect, web_url
from holdco.refusal import Refusal, mistake
from holdco.text import one_line

REDIRECTS = (301, 302, 303, 307, 308)
LONGEST_HEADER_BYTES = 65_536  # large sites send security policies that exceed aiohttp's default
HEADERS = {"User-Agent": "holdco", "Accept": "text/html, */*;q=0.8", "Accept-Encoding": "gzip, deflate"}


@dataclass(frozen=True)
class Bounds:
    private: Sequence[Place]
    largest_bytes: int
    redirects: int


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    media_type: str
    charset: str | None
    content: bytes


class BadStatus(Refusal):
    def __init__(self, url: URL, status: int) -> None:
        super().__init__("bad_tool_call", f"{url.raw_host} answered with HTTP {status}.")
        self.status = status


class _Checked(AbstractResolver):
    """Never asks DNS again, so an answer that has changed since the check is not seen."""

    def __init__(self, addresses: Sequence[Address]) -> None:
        self._addresses = addresses

    async def resolve(self, host: str, port: int = 0, family: int = 0) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in self._addresses
        ]

    async def close(self) -> None:
        pass


async def download(url: URL, bounds: Bounds, may_follow: Callable[[URL], Awaitable[object]]) -> Download:
    """`may_follow` raises to refuse a redirect, before its host is looked up. The caller limits the time."""
    for followed in range(bounds.redirects + 1):
        if followed:
            await may_follow(url)
        outcome = await _get(url, await _addresses(url, bounds.private), bounds.largest_bytes)
        if isinstance(outcome, Download):
            return outcome
        try:
            url = web_url(outcome, base=url)
        except ValueError:
            raise mistake(f"{url.raw_host} redirects to something that is not a plain web address.") from None
    raise mistake(f"It redirects more often than web.redirects allows ({bounds.redirects}).")


async def _addresses(url: URL, private: Sequence[Place]) -> list[Address]:
    host, port = url.raw_host or "", url.port or 0
    if address := literal(host):
        addresses = [address]
    else:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except OSError as error:
            raise mistake(f"The host {host} was not found: {error.strerror}.") from None
        addresses = list(dict.fromkeys(ip_address(each[4][0]) for each in found))
    if allowed := [each for each in addresses if may_connect(private, host, each, port)]:
        return allowed
    raise Refusal(
        "not_permitted",
        f"{url.host_port_subcomponent} is a private address. Only the founder can open it, "
        "with allow_private under [web] in holding.toml.",
    )


async def _get(url: URL, addresses: Sequence[Address], largest_bytes: int) -> Download | str:
    """The page, or where it redirects to."""
    try:
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=_Checked(addresses)),
                cookie_jar=aiohttp.DummyCookieJar(),
                trust_env=False,  # no proxy, and nothing from ~/.netrc
                timeout=aiohttp.ClientTimeout(),
                max_field_size=LONGEST_HEADER_BYTES,
            ) as session,
            session.get(url, headers=HEADERS, allow_redirects=False) as response,
        ):
            if response.status in REDIRECTS and "Location" in response.headers:
                return response.headers["Location"]
            if not 200 <= response.status < 300:
                raise BadStatus(url, response.status)
            content = bytearray()
            async for chunk in response.content.iter_chunked(65_536):  # decompressed as it is asked for
                content += chunk
                if len(content) > largest_bytes:
                    raise mistake(f"It is larger than web.page_mb allows ({largest_bytes:,} bytes).")
            return Download(str(url), response.content_type, response.charset, bytes(content))
    except aiohttp.ClientConnectorError as error:
        raise mistake(f"{url.raw_host} could not be reached: {one_line(str(error.os_error))}.") from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, ValueError) as error:
        # Its text would repeat the server's own words, unmarked.
        raise mistake(f"{url.raw_host} gave a broken answer ({type(error).__name__}).") from None
