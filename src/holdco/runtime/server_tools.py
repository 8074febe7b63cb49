"""The tools of MCP servers, as roles are offered them."""

from holdco.runtime.tool import Tool
from holdco.workspace.action_schema import Action


def tool_for(name: str, action: Action) -> Tool | None:
    return None
