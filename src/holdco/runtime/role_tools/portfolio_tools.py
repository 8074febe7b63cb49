"""The tools of the holding's lead, each with its rule. A docstring here is what the model is told."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, FiniteFloat, model_validator

from holdco.amounts import Dimension, dollars
from holdco.company.opening import Opening
from holdco.company.portfolio import designs, founding, funding, governing, ideas, verdicts, versions
from holdco.company.portfolio.experiments import Terms
from holdco.names import idea_number, task_label, task_number
from holdco.runtime.role_tools.submissions import Short
from holdco.runtime.role_tools.tool_inputs import Input, Line, Prose
from holdco.store.transaction import Tx
from holdco.workspace.fields import Capabilities, Figure, Name
from holdco.workspace.portfolio_schema import StopCriterion

Dollars = Annotated[Figure, Field(ge=0.01)]
Reason = Annotated[Short, Field(description="Your grounds. They stay on record")]


class PortfolioCall(Input):
    model_config = ConfigDict(extra="forbid")  # so that a term which is not on offer is not taken as accepted

    def apply(self, tx: Tx) -> str:
        """Returns what the lead is told."""
        raise NotImplementedError


class OpenDirection(PortfolioCall):
    """Open a direction to test one idea. It first does research, and then comes to you at the gate."""

    idea: Line = Field(description="Its id, such as I-001")
    name: Name
    title: Line
    goal: Short = Field(description="Told to all of its roles")
    usd: Dollars = Field(description="For its research and first experiment. Only a success adds to it")
    deadline: Line = Field(description="When it is reviewed at the latest, such as 30d")
    stop_when: list[StopCriterion] = Field(
        min_length=1,
        max_length=10,
        description="Each names a metric, usd_spent, abandoned_tasks or missed_experiments: usd_spent > 4",
    )
    template: Line | None = None
    design: Line | None = Field(None, description="The task that has designed its organisation")
    capabilities: Capabilities | None = Field(None, description="The template's when left out, or else files")
    memory: list[Short] = Field([], max_length=10, description="What its roles should know from the start")
    reason: Reason

    def apply(self, tx: Tx) -> str:
        wanted = Opening(
            limits={Dimension.USD: Dimension.USD.amount(self.usd)},
            idea=idea_number(self.idea),
            design=task_number(self.design) if self.design else None,
            **self.model_dump(exclude={"idea", "usd", "design", "reason"}),
        )
        return founding.open_for_role(tx, wanted, self.reason)


class RejectIdea(PortfolioCall):
    """Reject an idea. It comes back only with new evidence."""

    idea: Line
    reason: Reason

    def apply(self, tx: Tx) -> str:
        return f"Rejected {ideas.reject(tx, idea_number(self.idea), self.reason).label}."


class DesignOrganisation(PortfolioCall):
    """Have the organiser design roles and workflows, where no template fits. Its end wakes you."""

    brief: Prose = Field(description="The work that they must do, and the capabilities that they will have")
    direction: Line | None = Field(None, description="For a new version of this direction's organisation")

    def apply(self, tx: Tx) -> str:
        return f"{task_label(designs.commission(tx, self.brief, self.direction))} designs it."


class ProposeVersion(PortfolioCall):
    """Put a finished design to the founder, as a new version of a direction's organisation."""

    direction: Line
    design: Line = Field(description="The task that has designed it")
    reason: Reason

    def apply(self, tx: Tx) -> str:
        return versions.propose(tx, self.direction, task_number(self.design), self.reason)


class NewExperiment(Input):
    model_config = ConfigDict(extra="forbid")

    metric: Line = Field(description="A signal from outside, best one that a collector gives")
    at_least: FiniteFloat = Field(description="Above its latest signal, and every threshold already met")
    by: Line = Field(description="Such as 14d or 2030-01-31. None of these terms can be edited later")
    expand_usd: Figure = Field(description="The most that success may add to the budget")
    source: Line | None = Field(None, description="The collector. With none, the founder is asked to measure")
    from_publication: bool = Field(False, description="Its window opens at the first publication")
    method: str = Field(
        "",
        max_length=20_000,
        description="The task that puts it before its audience. Not where a lead plans that",
    )
    route: Line = Field("planned", description="Of that task: planned, direct or a workflow")

    @property
    def terms(self) -> Terms:
        return Terms(reward=Dimension.USD.amount(self.expand_usd), **self.model_dump(exclude={"expand_usd"}))


class DecideGate(PortfolioCall):
    """Decide on a direction whose research has ended. Reports can be grounds for a test, never for money."""

    direction: Line
    reason: Reason
    outcome: Literal["no_grounds", "more_data", "grounds"] = Field(description="no_grounds closes it")
    questions: dict[Literal["demand", "competitors", "economics"], Short] = Field(
        {}, description="For more_data"
    )
    experiment: NewExperiment | None = Field(None, description="For grounds")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.outcome == "grounds") != bool(self.experiment):
            raise ValueError("grounds need an experiment, and no other outcome takes one")
        return self

    def apply(self, tx: Tx) -> str:
        if self.outcome == "no_grounds":
            return verdicts.find_no_grounds(tx, self.direction, self.reason) or f"Closed {self.direction}."
        if not self.experiment:
            questions = {str(topic): question for topic, question in self.questions.items()}
            verdicts.find_too_little_data(tx, self.direction, self.reason, questions)
            return f"{self.direction} researches again, within what is left."
        verdicts.find_grounds(tx, self.direction, self.reason, self.experiment.terms)
        return f"The experiment of {self.direction} is fixed."


class DecideReview(PortfolioCall):
    """Decide what becomes of a direction. Only a met experiment lets you expand it, and only once."""

    direction: Line
    reason: Reason
    decision: Literal["continue", "change", "expand", "close"]
    usd: Dollars | None = Field(None, description="For expand: what to add")
    experiment: NewExperiment | None = Field(
        None, description="For change. After expand, decide change as well"
    )
    hypothesis: Short | None = Field(None, description="For change, if that is new too")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.decision == "expand") != bool(self.usd):
            raise ValueError("expand needs usd, and no other decision brings new money")
        if (self.decision == "change") != bool(self.experiment) or (self.hypothesis and not self.experiment):
            raise ValueError("change needs an experiment, and no other decision takes one or a hypothesis")
        return self

    def apply(self, tx: Tx) -> str:
        name = self.direction
        if self.usd:
            usd = Dimension.USD.amount(self.usd)
            return verdicts.expand(tx, name, usd, self.reason) or f"Expanded {name} by {dollars(usd)}."
        if self.decision == "close":
            return verdicts.close(tx, name, self.reason) or f"Closed {name}. What it has left comes back."
        if self.experiment:
            verdicts.change(tx, name, self.reason, self.experiment.terms, self.hypothesis)
            return f"The new experiment of {name} is fixed."
        verdicts.go_on(tx, name, self.reason)
        return f"{name} goes on, with no new money."


class DecideRoadmap(PortfolioCall):
    """Approve or reject the roadmap that a direction's lead has sent up."""

    direction: Line
    reason: Reason
    approved: bool = Field(strict=True)

    def apply(self, tx: Tx) -> str:
        governing.decide_roadmap(tx, self.direction, self.approved, self.reason)
        return f"The roadmap of {self.direction} is {'approved' if self.approved else 'rejected'}."


class MoveMoney(PortfolioCall):
    """Move unspent money, also from or to `holding`. Lifting a direction above its grant is an expansion."""

    source: Line
    target: Line
    usd: Dollars
    reason: Reason

    def apply(self, tx: Tx) -> str:
        usd = Dimension.USD.amount(self.usd)
        return funding.move(tx, self.source, self.target, usd, self.reason) or f"Moved {dollars(usd)}."


class PauseDirection(PortfolioCall):
    """Pause a direction until its review is decided. Unless you decide that now, the founder does."""

    direction: Line
    reason: Reason

    def apply(self, tx: Tx) -> str:
        verdicts.pause(tx, self.direction, self.reason)
        return f"Paused {self.direction}."


INPUTS: dict[str, type[PortfolioCall]] = {
    "open_direction": OpenDirection,
    "reject_idea": RejectIdea,
    "design_organisation": DesignOrganisation,
    "propose_version": ProposeVersion,
    "decide_gate": DecideGate,
    "decide_review": DecideReview,
    "decide_roadmap": DecideRoadmap,
    "move_money": MoveMoney,
    "pause_direction": PauseDirection,
}
