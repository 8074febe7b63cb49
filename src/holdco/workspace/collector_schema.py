"""What a collector's table may say."""

from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import AfterValidator, Field

from holdco.names import valid_metric
from holdco.workspace.fields import Command, Secret, Table, Variable


class Collector(Table):
    metric: Annotated[str, AfterValidator(valid_metric)] = Field(description="The signal that it gives")
    directions: Annotated[list[str], Field(min_length=1)] = Field(
        description="Those that it measures, by name or glob"
    )
    command: Command | None = Field(None, description="A command that prints the value")
    secrets: dict[Variable, Secret] = Field({}, description="Values that it alone receives")

    def serves(self, direction: str) -> bool:
        return any(fnmatchcase(direction, glob) for glob in self.directions)
