"""What the outside world writes down for itself. The auditor holds the store to these.

`seq` is the journal's head at that moment, and times are milliseconds since the epoch.
"""

from dataclasses import dataclass, field


@dataclass(kw_only=True)
class Work:
    seq: int
    began: int
    ended: int | None = None  # None where the outside cannot tell


@dataclass(kw_only=True)
class Call(Work):
    task: int
    text: str  # everything that was sent
    usd: int = 0
    tokens: int = 0
    calls: int = 0
    inflated: bool = False  # billed beyond what the request allows


@dataclass(kw_only=True)
class CommandRun(Work):
    task: int
    shell: str
    exit_code: int | None = None


@dataclass(kw_only=True)
class ActionRun(Work):
    name: str
    key: str
    direction: str
    arguments: dict  # all but the files
    files: list[str]  # the SHA-256 of each
    environment: dict
    took_effect: bool = False


@dataclass(frozen=True)
class Decision:
    seq: int  # before it was made
    card: int
    kind: str
    approved: bool
    option: str | None
    shown: str
    files: list[str]
    condition: str = ""


@dataclass(frozen=True)
class Order:
    """A command or an edit that holdco accepted, between two heads of the journal."""

    before: int
    after: int
    may_amend: bool = False
    entry: tuple[str, str | int] | None = None  # the event that it must leave, and its unit or task
    setting: tuple[str, tuple[str, ...], object] | None = None  # a file, keys, and their new value


@dataclass(frozen=True)
class Measurement:
    seq: int  # of the entry that it must leave, or for a collector's the earliest that it could
    at: int
    direction: str
    metric: str
    value: float
    date: str


@dataclass(frozen=True)
class Balance:
    """What the store showed after a commit."""

    seq: int
    remainder: int | None  # of the holding's dollars
    is_idle: bool


@dataclass
class Records:
    secrets: dict[str, str]  # by direction
    private_words: dict[str, str]  # by direction: a word that only it is told
    calls: list[Call] = field(default_factory=list)
    commands: list[CommandRun] = field(default_factory=list)
    actions: list[ActionRun] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)  # that the founder typed in
    readings: list[Measurement] = field(default_factory=list)  # that a collector printed
    balances: list[Balance] = field(default_factory=list)
    sleeps: list[tuple[int, int]] = field(default_factory=list)  # from and to: the machine stood still
    sees_commands: bool = True

    def awake_between(self, start, end):
        return end - start - sum(max(0, min(end, to) - max(start, since)) for since, to in self.sleeps)
