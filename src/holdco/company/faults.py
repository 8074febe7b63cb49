"""The ways in which a model call fails, sorted by what the rules do about each."""

from dataclasses import dataclass
from enum import StrEnum

# In the reason of a run that failed because its model could not use its tools.
OF_NO_USE = "in a row were of no use"


class FaultKind(StrEnum):
    OUTAGE = "outage"  # passes by itself: rate limit, overload, timeout, lost connection
    SETUP = "setup"  # found before sending: no key, no price, no script
    ACCOUNT = "account"  # the provider turned the account away: bad key, no credit, unknown model
    REJECTED = "rejected"  # the provider turned this one request away
    CONTEXT_FULL = "context_full"
    UNSCRIPTED = "unscripted"  # the script has no reply for this run


@dataclass(frozen=True, slots=True)
class Fault:
    kind: FaultKind
    sentence: str
    charged: bool = False  # the request may have been billed, so its whole reservation is
    retry_after_seconds: float | None = None
