"""What the founder's files may say. The descriptions here are the settings reference."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    FiniteFloat,
    model_validator,
)

from holdco.names import valid_metric
from holdco.workspace.action_schema import SHIPPING, Action
from holdco.workspace.collector_schema import Collector
from holdco.workspace.conditions import Condition
from holdco.workspace.fields import (
    Capabilities,
    Count,
    Day,
    Duty,
    Figure,
    Glob,
    Hours,
    Language,
    Name,
    Outputs,
    Positive,
    Seconds,
    Secret,
    SkillName,
    Table,
    TimeZone,
    ToolName,
    Variable,
    accepted_by,
)
from holdco.workspace.layout import valid_inbox
from holdco.workspace.model_schema import Model
from holdco.workspace.portfolio_schema import Date, Portfolio, Retention, StopCriterion
from holdco.workspace.schedules import valid_schedule
from holdco.workspace.server_schema import Server, ServerName
from holdco.workspace.software_schema import Software
from holdco.workspace.web_schema import Web


class Budget(Table):
    usd: Figure | None = Field(None, description="Dollars")
    tokens: Count | None = Field(None, description="Tokens in and out, cached ones included")
    calls: Count | None = Field(None, description="Model calls that were answered or charged")
    hours: Figure | None = Field(None, description="Time in model calls, commands, checks and actions")
    agents: Count | None = Field(None, description="Roles at work at the same time")
    tasks: Count | None = Field(None, description="Tasks started")
    per: Literal["day", "week", "month"] | None = Field(None, description="Renews it, with no carry-over")


class Rules(Table):
    wip_production: Positive = Field(3, description="Slots per direction")
    fix_slots: Count = Field(1, description="Of those, kept for fixes; never the only slot")
    rework_rounds: Count = Field(3, description="Times a task may come back from its checks or review")
    attempts_per_step: Positive = Field(3, description="Attempts at a step before a card")
    steps_per_task: Positive = Field(20, description="Steps in a plan")
    turns_per_run: Positive = Field(40, description="Model replies in one run")
    usd_per_task: Figure = Field(5, description="Ceiling for one task")
    usd_per_day: Figure = Field(25, description="Ceiling for one direction in one day")
    memory_characters: Count = Field(4000, description="How much memory one run is given")
    lead_backlog: Count = Field(20, description="Unfinished tasks that a direction's lead may have filed")
    lead_wakes_per_day: Positive = Field(12, description="Times that a direction's lead is woken in one day")
    proposals_per_day: Count = Field(3, description="Versions that roles may propose for it in 24 hours")
    temporaries: Count = Field(6, description="Temporary roles and teams in a direction at once")
    temporary_hours: Figure = Field(72, description="The longest lifetime of one")
    tasks_per_chain: Positive = Field(10, description="Tasks that triggers may add by firing one another")
    lead_decision_minutes: Positive = Field(
        30, description="After this, a call that a lead has not decided is yours"
    )
    promotion_agreement: Annotated[float, Field(ge=0.5, le=0.99)] = Field(
        0.9, description="What the lower bound on your agreement must reach before a promotion is offered"
    )
    promotion_cases: Annotated[int, Field(ge=1, le=10_000)] = Field(
        35, description="Your decisions before an offer"
    )
    promotion_days: Annotated[int, Field(ge=0, le=3650)] = Field(
        3, description="How long the bound must then hold"
    )
    irreversible_factor: Annotated[float, Field(gt=1, le=100)] = Field(
        2, description="Multiplies those cases and days for an action that is not reversible"
    )
    promotion_pause_days: Positive = Field(30, description="No new offer for this long after you reject one")
    sample_share: Annotated[float, Field(ge=0.01, le=1)] = Field(
        0.05, description="The share of a promoted role's calls that still come to you first"
    )
    command_seconds: Seconds = Field(300, description="Time limit of one command or check")
    command_memory_mb: Positive = Field(2048, description="Memory limit of one command or check")
    command_processes: Positive = Field(256, description="Process limit of one command or check")
    working_hours: Hours | None = Field(
        None, description="When tasks may start or resume, such as `09:00-18:00`; always when left out"
    )
    working_days: Annotated[list[Day], Field(min_length=1)] | None = Field(
        None, description="The days on which working hours begin; all when left out"
    )


class HoldingRules(Rules):
    concurrent_calls: Positive = Field(16, description="Model calls in flight, across the holding")
    founder_minutes_per_day: Annotated[float, Field(gt=0, le=1440)] = Field(
        10, description="Your daily allowance of time on cards. It is shown, and stops nothing"
    )
    evaluation_usd: Figure = Field(
        2, description="The limit of an evaluation, or of each side of a comparison"
    )
    evaluation_trials: Annotated[int, Field(ge=1, le=100)] = Field(
        3, description="Times that it runs each case"
    )
    weekly_review: bool = Field(
        True, description="On Mondays, a pack on the week's rejections and escalations"
    )
    weekly_review_usd: Figure = Field(
        1, description="Ceiling for marking one direction's groups in it. With 0, code marks them"
    )
    team_depth: Count = Field(3, description="Levels of teams inside a direction")
    founder_open_cards: Positive = Field(5, description="Decisions in your queue at once; the rest wait")
    founder_open_actions: Positive = Field(3, description="Manual actions in your queue at once")
    founder_open_packs: Positive = Field(1, description="Checkpoint packs in your queue at once")


class Autonomy(Table):
    level: Literal["act", "notify", "ask_lead", "ask_founder"] | None = Field(
        None, description="When left out, `act` for a reversible action and `ask_founder` for any other"
    )
    when: list[Annotated[str, accepted_by(Condition.parse)]] = Field(
        [], description="Conditions on its arguments, such as `total < 500`. A call that fails one asks you"
    )
    per_day: Count | None = Field(None, description="The most calls in a day that run without you")
    shadow: bool = Field(True, description="While it asks you, it builds a record that can earn a promotion")


class Notify(Table):
    bell: bool = Field(False, description="Ring the terminal")
    urls: dict[Name, Secret] = Field({}, description="Where each Apprise URL is kept")
    group_seconds: Annotated[float, Field(ge=0, le=86_400)] = Field(
        30, description="How long the first piece of news waits for others"
    )
    quiet_hours: Hours | None = Field(
        None, description="Such as `22:00-08:00`. News is held, then sent as one message"
    )
    timeout_seconds: Seconds = Field(15, description="Time limit of one attempt")


class Grant(Table):
    budget: Budget = Field(Budget.model_construct(), description="A dimension left out draws on the parent's")
    capabilities: Capabilities = Field([], description="Cut down to those of every unit above")
    when_exhausted: Literal["escalate", "stop", "fallback", "request"] = Field(
        "escalate", description="What happens when the budget runs out; only a team can `request`"
    )
    fallback_model: Name | None = Field(None, description="The cheaper model for `fallback`")

    @model_validator(mode="after")
    def _can_act_when_exhausted(self) -> Self:
        if self.when_exhausted == "fallback" and not self.fallback_model:
            raise ValueError('when_exhausted = "fallback" needs a fallback_model')
        if self.when_exhausted == "request" and not isinstance(self, Team):
            raise ValueError('when_exhausted = "request" works only in a team, inside a direction')
        return self


class Mandate(Grant):
    goals: list[str] = Field([], description="What the holding is for")
    exclusions: Capabilities = Field([], description="Never granted, whatever else says so")
    escalate_above: Annotated[float, Field(ge=0, le=1)] = Field(
        0.25, description="Roles' grants and requests, and actions' amounts, above this share are a card"
    )
    live_directions: Count = Field(5, description="A role that would open more than this many asks you")


class Staffed(Grant):
    title: str = Field("", description="Shown beside its name")
    goal: str = Field("", description="Told to its roles")
    constraints: list[str] = Field([], description="What all of its work must respect")
    lead: str | None = Field(
        None, description="The role that heads it. A direction's lead also finds it work"
    )
    qa: Name | None = Field(
        None, description="A role that judges its tasks and its teams' again, after the review"
    )


class Team(Staffed):
    teams: dict[Name, "Team"] = Field({}, description="Teams inside it")


class TaskOrder(Table):
    """What the founder says of a new task, in a file, a command or a dialog."""

    title: str = Field(description="One line")
    brief: str = Field("", description="The goal in full")
    kind: Literal["feature", "fix", "critical", "polish"] = Field("feature", description="Sets its priority")
    route: str = Field("planned", description="`planned`, `direct`, `team`, `panel` or a workflow")
    role: Name | None = Field(None, description="The executor, where there are several")
    uses: list[Name] = Field([], description="Resources that it holds along with its slot")
    criteria: list[str] = Field([], description="What the reviewer holds it to")
    checks: list[str] = Field([], description="Commands, or built-in checks, that the result must pass")
    write: list[Glob] = Field([], description="What it may change; everything when empty")
    protect: list[Glob] = Field([], description="What it may not change")
    constraints: list[str] = Field([], description="What every step must respect")
    outputs: Outputs = Field({}, description="What it must hand off, by name and type")
    reviewer: Name | None = Field(None, description="The reviewer, where there are several")
    qa: Name | None = Field(None, description="A role that judges it again; its unit's when left out")
    founder_accepts: bool = Field(False, description="It waits on a card before it lands")
    pilot: bool = Field(
        False, description="You accept a reference, then the method on a sample, then the whole"
    )
    usd: Figure | None = Field(None, description="Its ceiling, with its parts, in place of usd_per_task")
    deadline: str | None = Field(None, description="Such as 12h or 2030-01-31. A missed one escalates")

    @classmethod
    def unchecked(cls, **fields: Any) -> "TaskOrder":
        """For an order that a rule puts together. Unlike the founder's, it may name a temporary role."""
        return cls.model_construct(**fields)


class TriggerTable(Table):
    task_done: Annotated[str, Field(min_length=1)] | None = Field(
        None, description="Fires when a task is done whose title fits this glob"
    )
    event: str | None = Field(None, description="Fires on each journal entry of this kind")
    schedule: Annotated[str, AfterValidator(valid_schedule)] | None = Field(
        None, description="Fires at these times: five cron fields"
    )
    timezone: TimeZone | None = Field(None, description="Of the schedule; the holding's when left out")
    inbox: Annotated[str, AfterValidator(valid_inbox)] | None = Field(
        None, description="Fires for each file that arrives in this folder, beside direction.toml"
    )
    metric: Annotated[str, AfterValidator(valid_metric)] | None = Field(
        None, description="Fires when this signal crosses `above` or `below`, or moves by `drift`"
    )
    above: FiniteFloat | None = Field(None, description="The metric's threshold, on the way up")
    below: FiniteFloat | None = Field(None, description="The metric's threshold, on the way down")
    drift: Annotated[FiniteFloat, Field(gt=0)] | None = Field(
        None, description="The share, such as 0.2, by which a new value differs from the recent median"
    )
    team: str | None = Field(None, description="The team that gets the task, such as `engineering/web`")
    task: TaskOrder = Field(description="What it adds. The cause is appended to the title and the brief")

    @model_validator(mode="after")
    def _one_cause(self) -> Self:
        causes = (self.task_done, self.event, self.schedule, self.inbox, self.metric)
        if sum(cause is not None for cause in causes) != 1:
            raise ValueError("give exactly one of task_done, event, schedule, inbox and metric")
        if sum(each is not None for each in (self.above, self.below, self.drift)) != (
            self.metric is not None
        ):
            raise ValueError(
                "a metric needs exactly one of above and below, or drift instead, and nothing else takes them"
            )
        if self.timezone and not self.schedule:
            raise ValueError("only a schedule takes a timezone")
        return self

    def is_beyond(self, value: float) -> bool:
        return (self.above is not None and value > self.above) or (
            self.below is not None and value < self.below
        )


class HoldingFile(Table):
    revision: Count = Field(0, description="Stamped by holdco when it writes the file")
    name: str = Field("Holding", description="Shown in the header")
    lead: Name | None = Field(
        None, description="The role that opens, reviews and closes directions, such as `portfolio-lead`"
    )
    timezone: TimeZone | None = Field(
        None, description="Where days and months begin; the machine's when left out"
    )
    unconfined: Literal["nothing", "checks", "everything"] = Field(
        "nothing", description="What may run when there is no working sandbox"
    )
    mandate: Mandate = Field(Mandate.model_construct(), description="The holding's goals and grant")
    rules: HoldingRules = Field(HoldingRules.model_construct(), description="Limits on all work")
    portfolio: Portfolio = Field(Portfolio.model_construct(), description="The life of directions")
    collectors: dict[Name, Collector] = Field({}, description="What fetches signals, out of roles' reach")
    language: Language | None = Field(None, description="In which roles write to you, such as `ru`")
    web: Web = Field(Web.model_construct(), description="How `fetch_page` and `search` reach the web")
    servers: dict[ServerName, Server] = Field({}, description="MCP servers. Each tool is a capability")
    notify: Notify = Field(Notify.model_construct(), description="How you hear of new cards and stops")
    resources: dict[Name, Count] = Field({}, description="How many tasks may use each at the same time")
    models: dict[Name, Model] = Field(description="Must include `default`")
    actions: Annotated[dict[ToolName, Action], AfterValidator(lambda own: SHIPPING | own)] = Field(
        {},
        validate_default=True,
        description="Each becomes a tool and a capability, as `push` and `open_pr` are",
    )

    @model_validator(mode="after")
    def _can_search(self) -> Self:
        able = [name for name, model in self.models.items() if model.provider == "anthropic"]
        if self.web.search_model not in (None, *able):
            raise ValueError("web.search_model must name one of the models whose provider is anthropic")
        return self


class DirectionFile(Software, Staffed):
    revision: Count = Field(0, description="Stamped by holdco when it writes the file")
    rules: Rules = Field(Rules.model_construct(), description="Replaces the holding's, key by key")
    hypothesis: str = Field("", description="What it is there to test. With one, it is reviewed regularly")
    deadline: Date | None = Field(None, description="A date, such as 2030-01-31, that calls a review")
    stop_when: list[StopCriterion] = Field(
        [], description="Such as `usd_spent > 8` or `readers < 10`. One that is met pauses it for a review"
    )
    retention: Retention | None = Field(None, description="Replaces `portfolio.retention`")
    research: bool = Field(False, description="When it opens, it does research and goes to the gate first")
    memory: list[str] = Field([], description="Remembered once, when it opens")
    idea: str | None = Field(None, description="Stamped by holdco: the idea that it was opened for")
    opened_by: str | None = Field(None, description="Stamped by holdco: the role that opened it")
    language: Language | None = Field(None, description="Replaces the holding's")
    models: list[Name] | None = Field(
        None, min_length=1, description="The only models that its data may reach"
    )
    personal_data: list[Glob] = Field([], description="Files that are read only with a stated purpose")
    canon: list[Glob] = Field([], description="Its defining files. Any change to them is a card")
    autonomy: dict[Name, dict[ToolName, Autonomy]] = Field({}, description="By role, then by action")
    secrets: dict[Variable, Secret] = Field({}, description="Values for the actions that name them")
    feedback_from: list[str] = Field(
        [], description="GitHub logins whose reviews count, beside owners, members and collaborators"
    )
    teams: dict[Name, Team] = Field({}, description="Units inside it, each with its own grant")
    triggers: dict[Name, TriggerTable] = Field({}, description="What adds tasks by itself")
    first_tasks: list[TaskOrder] = Field([], description="Added once, when it opens or passes the gate")


class RoleFile(Table):
    revision: Count = Field(0, description="Stamped by holdco when it writes the file")
    duty: Duty = Field(description="The stage of work that it does")
    instructions: str = Field(description="Its system prompt")
    model: Name = Field("default", description="A model from holding.toml")
    fallback_model: Name | None = Field(None, description="Takes over while its model is down or paused")
    capabilities: Capabilities | None = Field(None, description="All of its unit's when left out")
    grants: Capabilities | None = Field(
        None, description="What a lead may give temporary roles and teams; all of its unit's when left out"
    )
    skills: list[SkillName] = Field(
        [], description="From skills/. It sees each description, and loads the rest on demand"
    )
    decides: list[str] = Field([], description="What it may decide alone, without asking")
    may_propose: bool | None = Field(
        None, description="It may propose versions of its direction; only a lead may when left out"
    )
    metrics: list[str] = Field(
        [],
        description="The signals that it answers for. It is told their latest values, and may forecast them",
    )
    on_request: bool = Field(
        False, description="It works only where it is named, never as the default for its duty"
    )
    criteria: list[str] = Field([], description="The quality that its work is held to")
    usd_per_day: Figure | None = Field(None, description="Ceiling for this role in one direction in one day")

    @property
    def proposes(self) -> bool:
        return self.duty == "lead" if self.may_propose is None else self.may_propose


class TemporaryFile(Table):
    """Kept in the store alone: the roles and teams that a direction's leads have created."""

    roles: dict[str, RoleFile] = Field({})
    teams: dict[str, Team] = Field({})
