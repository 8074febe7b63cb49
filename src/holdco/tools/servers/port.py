"""What comes back from a server."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    text: str
    is_error: bool


class ServerFault(Exception):
    """`problem` and `remedy` are holdco's own words. `said` is outside text, already masked."""

    def __init__(self, problem: str, remedy: str = "", said: str = "") -> None:
        super().__init__(f"{problem}\n{said}".strip())
        self.problem, self.remedy, self.said = problem, remedy, said
