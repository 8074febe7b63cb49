"""What holding.toml may say of an action, and the actions that are built in."""

import shlex
from hashlib import sha256
from typing import Literal, Self

from pydantic import Field, model_validator

from holdco.refusal import nearest
from holdco.workspace.fields import CardClass, Command, Seconds, Table, ToolName, Variable


class Action(Table):
    description: str = Field("", description="What roles are told about it")
    params: dict[ToolName, Literal["string", "number", "boolean", "file"]] = Field(
        {}, description="Its arguments. A capability's pattern applies to the first"
    )
    command: Command = Field(description="Runs in the workspace folder, with the arguments as JSON on stdin")
    card_class: CardClass = Field(
        "irreversible", alias="class", description="By default, only a reversible action runs without a card"
    )
    secrets: list[Variable] = Field([], description="The variables it receives, as its direction binds them")
    timeout_seconds: Seconds = Field(300, description="After this it is cut, and its outcome is unknown")
    amount: ToolName | None = Field(None, description="The parameter that holds the dollars that it moves")
    unique: list[ToolName] = Field(
        [], description="Parameters whose values, together, a direction uses once. A repeat comes to you"
    )
    also_unique: list[ToolName] = Field([], description="A second such set, passed over where it is empty")

    @model_validator(mode="after")
    def _amount_is_a_number(self) -> Self:
        if self.amount and self.params.get(self.amount) != "number":
            raise ValueError(f"amount must name one of its number parameters, and {self.amount} is not one")
        return self

    @model_validator(mode="after")
    def _unique_names_parameters(self) -> Self:
        for name in (*self.unique, *self.also_unique):
            if name not in self.params:
                hint = nearest(name, list(self.params))
                raise ValueError(f"unique must name its parameters, and {name} is not one.{hint}".rstrip("."))
        return self

    @property
    def effect(self) -> str:
        """What its card says will happen."""
        return f"`{shlex.join(self.command)}` runs once, with exactly what is shown."

    @property
    def only_reads(self) -> bool:
        """So that even a retried step may call it again."""
        return False

    @property
    def definition(self) -> str:
        """A hash of what an approval covers, apart from the arguments."""
        covered = self.model_dump_json(include={"command", "params", "secrets", "card_class"})
        return sha256(covered.encode()).hexdigest()


class Shipping(Action):
    """Built in. holdco itself runs it, and adds the branch, the commit and the remote to its arguments."""


PUSH, OPEN_PR = "push", "open_pr"
_SENDS = "Push your task's last finished step, or else the branch of the task that yours comes after"
_PUBLISHES = {"class": "publication", "timeout_seconds": 600}
SHIPPING: dict[str, Action] = {
    PUSH: Shipping.model_validate({"description": _SENDS, "command": ["git"], **_PUBLISHES}),
    OPEN_PR: Shipping.model_validate(
        {
            "description": f"{_SENDS}, and open a pull request for it unless one is open",
            "params": {"title": "string", "body": "string"},
            "command": ["gh"],
            **_PUBLISHES,
        }
    ),
}
