"""How a model's server is reached, and what its failures mean. Neither depends on the wire format."""

import os
import re
import ssl
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from holdco.company.faults import Fault, FaultKind
from holdco.models.port import ModelFault
from holdco.text import one_line, without_logins
from holdco.workspace.model_schema import Model
from holdco.workspace.secrets import file_of

CONNECT_SECONDS = 10
LONGEST_RETRY_SECONDS = 3600

# The transport reports a connection lost after sending as a ConnectError too; only these come before.
_UNSENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    aiohttp.InvalidURL,
)
_ADD_CREDIT = "Add credit or raise the account's limit."
_SPENT_CODES = re.compile(r"spend_limit|insufficient_quota|billing_hard_limit")
_NO_FUNDS = re.compile(r"credit balance|usage limits|spend limit|billing_error", re.IGNORECASE)
_ACCOUNT_CODES = re.compile(r"organization|billing|inference_geo|cmek")
_TOO_LONG = re.compile(
    r"prompt is too long|exceeds? (the )?context|exceed_context_size|context_length_exceeded"
    r"|maximum (context|model) length|context size has been exceeded",
    re.IGNORECASE,
)
# No retry can mend these, though some servers report them with status 500.
_UNSUPPORTED = {
    r"(not support tools|requires --jinja|--enable-auto-tool-choice)": (
        "Roles need tool calls: turn them on in the server, or choose another model."
    ),
    r"(image input is not supported|not a multimodal model|not support (image|vision))": (
        "Set sees_pictures = false for it in holding.toml."
    ),
    r"use .max_completion_tokens. instead": (
        'Set output_limit_field = "max_completion_tokens" for it in holding.toml.'
    ),
}
_UNREADABLE = re.compile(r"(failed to parse|error parsing) (tool call|input)", re.IGNORECASE)


class Endpoint:
    def __init__(self, model: Model, key: str, root: Path) -> None:
        self._model = model
        self._key = key
        self._root = root
        # Shorter than the call's own limit, at which the outcome would be unknown and charged.
        self.connect_seconds = min(CONNECT_SECONDS, model.timeout_seconds / 2)

    def address(self, hosted: str) -> str:
        url = self._model.base_url or hosted
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or "@" in parts.netloc:
            raise ValueError("its address needs a host, and cannot hold a user or a password")
        return url.rstrip("/")

    def transport(self) -> dict[str, Any]:
        """Options for an SDK's HTTP client, with which only the settings decide where a call goes."""
        options: dict[str, Any] = {"follow_redirects": False, "trust_env": False}
        if self._model.base_url:
            # llama.cpp offers to keep a connection, then drops it, and a call lost so is charged in full.
            options["headers"] = {"Connection": "close"}
        if variable := self._model.proxy_env:
            if not (proxy := os.environ.get(variable, "").strip()):
                remedy = "Set it and start holdco again, or remove proxy_env."
                raise self._fault(FaultKind.SETUP, "has no proxy", f"{variable} is not set", remedy)
            options["proxy"] = proxy
        if written := self._model.ca_file:
            try:
                options["verify"] = ssl.create_default_context(cafile=file_of(self._root, written))
            except (OSError, ValueError) as error:
                remedy = "It must hold certificates in PEM form."
                raise self._fault(
                    FaultKind.SETUP, f"cannot use its ca_file {written}", error, remedy
                ) from None
        elif not variable and urlsplit(self._model.base_url or "").scheme == "http":
            # It trusts nobody, and is never used. Loading the system's certificates takes time and memory.
            options["verify"] = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return options

    def unusable(self, error: Exception) -> ModelFault:
        remedy = "Check its base_url and proxy_env in holding.toml."
        return self._fault(FaultKind.SETUP, "cannot be set up", error, remedy)

    def turned_away(self, status: int, code: str, said: object, headers: Mapping[str, str]) -> ModelFault:
        """`code` is the server's name for the error, and `said` its words."""
        signs = f"{code} {said}"
        kind, remedy, charged = FaultKind.ACCOUNT, "", False
        if status == 402 or _SPENT_CODES.search(code):
            remedy = _ADD_CREDIT
        elif lacking := [cure for sign, cure in _UNSUPPORTED.items() if re.search(sign, signs, re.I)]:
            remedy = lacking[0]
        elif status == 500 and _UNREADABLE.search(signs):
            kind, charged = FaultKind.REJECTED, True
        elif status in (408, 409, 429) or status > 500 or (status == 500 and not _TOO_LONG.search(signs)):
            kind = FaultKind.OUTAGE
        elif status in (401, 403):
            remedy = self._key_remedy()
        elif status == 404 or status < 400:
            remedy = "Check the model's name and base_url in holding.toml."
        elif status == 413 or _TOO_LONG.search(signs):
            kind = FaultKind.CONTEXT_FULL
        elif _NO_FUNDS.search(signs):
            remedy = _ADD_CREDIT
        elif not _ACCOUNT_CODES.search(code):
            kind = FaultKind.REJECTED
        asked = headers.get("retry-after", "")
        wait = min(float(asked), LONGEST_RETRY_SECONDS) if re.fullmatch(r"\d+(\.\d+)?", asked) else None
        what, why = f"answered with status {status}", said or "no reason given"
        return self._fault(kind, what, why, remedy, charged=charged, retry_after_seconds=wait)

    def lost(self, error: Exception) -> ModelFault:
        causes = list(_causes(error))
        if unsent := next((cause for cause in causes if isinstance(cause, _UNSENT)), None):
            if isinstance(unsent, aiohttp.ClientConnectorCertificateError):
                remedy = "If its certificate is from your own authority, name that in ca_file."
                return self._fault(FaultKind.ACCOUNT, "is not trusted", unsent.certificate_error, remedy)
            return self._fault(FaultKind.OUTAGE, "could not be reached", unsent, self._proxy_remedy())
        cause = causes[-1]
        detail = cause if isinstance(cause, EOFError) else f"{type(cause).__name__}: {cause}"
        kind = FaultKind.CONTEXT_FULL if _TOO_LONG.search(str(cause)) else FaultKind.OUTAGE
        return self._fault(kind, "gave no whole reply", detail, charged=True)

    def _key_remedy(self) -> str:
        if not self._key:
            return "It was sent no key. Name one with api_key_env or api_key in holding.toml."
        return f"Check the key in {self._model.key_source}, and what its account may use."

    def _proxy_remedy(self) -> str:
        unread = next((name for name in ("HTTPS_PROXY", "https_proxy") if os.environ.get(name)), None)
        if not unread or self._model.proxy_env or self._model.base_url:
            return ""
        return f'To go through your proxy, set proxy_env = "{unread}" for it in holding.toml.'

    def _fault(self, kind: FaultKind, what: str, detail: object, remedy: str = "", **more: Any) -> ModelFault:
        # Masked before it is cut, or the front of the key could survive. A proxy's URL can hold a password.
        masked = str(detail).replace(self._key, "[key]") if self._key else str(detail)
        masked = without_logins(masked)
        sentence = f"{self._model.label} {what}: {one_line(masked, 300).rstrip('.')}. {remedy}"
        return ModelFault(Fault(kind, sentence.rstrip(), **more))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
