"""What `holdco doctor` says of one thing that it has checked."""

from dataclasses import dataclass
from enum import StrEnum


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"  # some work could be held up
    SKIPPED = "skipped"  # not needed, not asked for, or behind a failure
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    check: str
    health: Health
    finding: str
    remedy: str = ""

    @classmethod
    def failure(cls, check: str, sentences: str, remedy: str = "") -> "Finding":
        """A refusal or a fault ends with what to do about it, unless `remedy` says that."""
        what, stop, advice = sentences.strip().rpartition(". ")
        if remedy or not stop:
            return cls(check, Health.FAILED, sentences, remedy)
        return cls(check, Health.FAILED, f"{what}.", advice)
