"""From a transcript to a request that the Messages API accepts."""

import hashlib
import json
from typing import Any

from holdco.models.port import Request
from holdco.transcript import Reply, Said, ToolResult
from holdco.workspace.model_schema import Model

Block = dict[str, Any]

BLOCK_FIELDS = {
    "text": ("text",),
    "tool_use": ("id", "name", "input"),
    "thinking": ("thinking", "signature"),
    "redacted_thinking": ("data",),
}
_THINKING = ("thinking", "redacted_thinking")


def well_formed(text: str) -> str:
    """Joins the halves of a surrogate pair, and replaces a half that stands alone."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Conversation:
    """A transcript as the API takes it.

    The API rejects a thinking block once anything before it has changed, be it a tool, the system prompt
    or a masked word. So each is stored with a digest of all that, and is left out when it no longer fits.
    """

    def __init__(self, request: Request, model: Model) -> None:
        self._model = model
        self._system = [{"type": "text", "text": request.system}] if request.system.strip() else []
        self._tools = list(request.tools)
        self._messages: list[Block] = []
        self._unanswered: list[str] = []
        self._digest = hashlib.sha256(json.dumps([self._system, self._tools], sort_keys=True).encode())
        waiting: list[Said | ToolResult] = []
        for message in request.messages:
            if not isinstance(message, Reply):
                waiting.append(message)
            elif any(map(self._is_content, message.blocks)):
                self._add_user(waiting)
                self._add_assistant(message)
                waiting = []
        self._add_user(waiting)

    def body(self) -> dict[str, Any]:
        body = {"model": self._model.name, "system": self._system, "tools": self._tools}
        text = json.dumps({**body, "messages": self._messages}, ensure_ascii=False)
        sent = {name: value for name, value in json.loads(well_formed(text)).items() if value}
        # The cache is searched only 20 blocks back from a mark, so the last call's mark is repeated.
        marked = [message["content"] for message in sent["messages"][-1:-4:-2]]
        for blocks in filter(None, [sent.get("system") or sent.get("tools"), *marked]):
            blocks[-1]["cache_control"] = {"type": "ephemeral"}
        if self._model.effort:
            sent["output_config"] = {"effort": self._model.effort}
        return {**sent, "max_tokens": self._model.max_output_tokens}

    def bind(self, blocks: list[Block]) -> list[Block]:
        binding = self._binding(blocks)
        return [{**block, "bound_to": binding} if block["type"] in _THINKING else block for block in blocks]

    def _binding(self, blocks: list[Block]) -> str:
        digest = self._digest.copy()
        digest.update(json.dumps(self._bare(blocks), sort_keys=True).encode())
        return digest.hexdigest()[:32]

    def _add_user(self, messages: list[Said | ToolResult]) -> None:
        results = {message.call_id: message for message in messages if isinstance(message, ToolResult)}
        blocks: list[Block] = []
        for call_id in self._unanswered:
            result = results.get(call_id) or ToolResult(call_id, "Not run.", is_error=True)
            text = result.text if result.text.strip() else "(no output)"
            failed = {"is_error": True} if result.is_error else {}
            blocks.append({"type": "tool_result", "tool_use_id": call_id, "content": text, **failed})
        blocks += [
            {"type": "text", "text": m.text} for m in messages if isinstance(m, Said) and m.text.strip()
        ]
        self._add("user", blocks or [{"type": "text", "text": "Continue."}])

    def _add_assistant(self, reply: Reply) -> None:
        thinks = reply.model == self._model.label and any("bound_to" in block for block in reply.blocks)
        binding = self._binding(reply.blocks) if thinks else ""
        blocks = [
            block
            for block in reply.blocks
            if self._is_content(block) or (block.get("bound_to") == binding and block.get("signature") != "")
        ]
        while blocks[-1]["type"] in _THINKING:  # no message may end in one
            blocks.pop()
        self._unanswered = [call.id for call in reply.calls]
        self._add("assistant", self._bare(blocks))

    def _add(self, role: str, blocks: list[Block]) -> None:
        self._messages.append({"role": role, "content": blocks})
        self._digest.update(json.dumps(blocks, sort_keys=True).encode())

    @staticmethod
    def _is_content(block: Block) -> bool:
        return bool(block["type"] == "tool_use" or (block["type"] == "text" and block["text"].strip()))

    @staticmethod
    def _bare(blocks: list[Block]) -> list[Block]:
        return [
            {name: block[name] for name in ("type", *BLOCK_FIELDS.get(block["type"], ()))} for block in blocks
        ]
