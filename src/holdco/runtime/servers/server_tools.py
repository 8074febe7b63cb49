"""The tools of MCP servers, as roles are offered them."""

from functools import lru_cache

from pydantic import ConfigDict, create_model

from holdco.company.contracts import Duty
from holdco.refusal import mistake
from holdco.runtime.role_tools.action_calls import call_action
from holdco.runtime.role_tools.tool import Bench, Tool
from holdco.runtime.services import in_thread
from holdco.text import as_data, cut_middle, printable
from holdco.transcript import ToolCall, ToolResult
from holdco.workspace.action_schema import Action
from holdco.workspace.server_schema import Listed, ServerTool

LONGEST_DESCRIPTION_CHARACTERS = 4000
# Providers refuse a whole request for one of these at the top of a schema. Arguments are still held to them.
_NOT_OFFERED = ("$schema", "allOf", "anyOf", "oneOf", "not", "enum")


def tool_for(name: str, action: Action) -> Tool | None:
    if not isinstance(action, ServerTool):
        return None
    return _tool(name, action.server_name, action.card_class == "reversible", action.listed.stored)


@lru_cache(maxsize=4096)
def _tool(name: str, server: str, is_reversible: bool, stored: str) -> Tool:
    listed = Listed.model_validate_json(stored)
    words = cut_middle(printable(listed.description), LONGEST_DESCRIPTION_CHARACTERS)
    description = (
        f"A tool of the outside server {server}. {'' if is_reversible else 'It may wait for approval. '}"
        f"The server wrote its schema{f', and this: {as_data(server, words)}' if words else '.'}"
    )
    model = create_model(name, __doc__=description, __config__=ConfigDict(extra="allow"))
    schema = {key: value for key, value in listed.input_schema.items() if key not in _NOT_OFFERED}

    async def perform(bench: Bench, call: ToolCall, _: object) -> ToolResult:
        from holdco.tools.servers.definitions import misfit

        if problem := await in_thread(misfit, listed.input_schema, call.input):
            raise mistake(f"The input of {name} is not valid: {problem}")
        return await call_action(bench.services, bench.files, bench.assignment, tool, call.id, call.input)

    tool = Tool(
        name,
        model,
        (Duty.EXECUTE,),
        name,
        perform=perform,
        is_performed_in_trials=True,
        schema={"properties": {}} | schema,
    )
    return tool
