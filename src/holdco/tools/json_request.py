"""One request for JSON: bounded in size and time, and never sent on to another host."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

LARGEST_ANSWER_BYTES = 1_000_000
MOST_REDIRECTS = 5


class NoAnswer(Exception):
    """The sentence may quote the other side in full, so mask it before cutting it."""


async def request_json(method: str, url: str, headers: Mapping[str, str], body: Any) -> Any:
    """The caller sets the time limit."""
    try:
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout()) as session:
            raw = await _follow(session, method, URL(url), {"Accept": "application/json", **headers}, body)
    except aiohttp.ClientConnectorError as error:
        raise NoAnswer(f"{error.host} could not be reached: {error.os_error}") from None
    except (aiohttp.ClientError, ValueError) as error:
        # Their text can hold the address, with a secret spelled in a way that no mask knows.
        raise NoAnswer(f"The request failed ({type(error).__name__}).") from None
    try:
        return json.loads(raw)
    except (ValueError, RecursionError):
        raise NoAnswer(f"The answer is not JSON: {raw.decode(errors='replace')}") from None


async def _follow(
    session: aiohttp.ClientSession, method: str, url: URL, headers: Mapping[str, str], body: Any
) -> bytes:
    # Not trust_env, which would also send the passwords in ~/.netrc.
    proxy = None if proxy_bypass(url.host or "") else getproxies().get(url.scheme)
    for _ in range(MOST_REDIRECTS + 1):
        async with session.request(
            method, url, headers=headers, json=body, proxy=proxy, allow_redirects=False
        ) as response:
            if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
                return await _read(response)
            target = url.join(URL(response.headers["Location"]))
            if (target.scheme, target.host, target.port) != (url.scheme, url.host, url.port):
                raise NoAnswer(f"It redirects to another host, which is never followed: {target.origin()}")
            url = target
            if response.status == 303:
                method, body = "GET", None
    raise NoAnswer(f"It redirects more than {MOST_REDIRECTS} times.")


async def _read(response: aiohttp.ClientResponse) -> bytes:
    raw = b""
    async for chunk in response.content.iter_chunked(65_536):
        if len(raw := raw + chunk) > LARGEST_ANSWER_BYTES:
            raise NoAnswer(f"The answer is larger than the limit of {LARGEST_ANSWER_BYTES:,} bytes.")
    if not 200 <= response.status < 300:
        raise NoAnswer(f"The answer is HTTP {response.status}: {raw.decode(errors='replace') or 'no text'}")
    return raw
