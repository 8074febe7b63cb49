"""What holding.toml may say of an MCP server."""

from pydantic import Field

from holdco.workspace.fields import Secret, Table, Variable


class Server(Table):
    secrets: dict[Variable, Secret] = Field({}, description="Values that it alone receives")
