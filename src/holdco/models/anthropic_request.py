"""From a transcript to a request that the Messages API accepts."""

import hashlib
import json

from holdco.models.port import Request
from holdco.models.wire import Block, Prompt, alternating, is_content, portable_id, tools_for, well_formed
from holdco.transcript import Reply, ToolResult
from holdco.workspace.model_schema import Model

BLOCK_FIELDS = {
    "text": ("text",),
    "tool_use": ("id", "name", "input"),
    "thinking": ("thinking", "signature"),
    "redacted_thinking": ("data",),
}
_THINKING = ("thinking", "redacted_thinking")


class Conversation:
    """A transcript as the API takes it.

    The API rejects a thinking block once anything before it has changed, be it a tool, the system prompt
    or a masked word. So each is stored with a digest of all that, and is left out when it no longer fits.
    """

    def __init__(self, request: Request, model: Model) -> None:
        self._model = model
        self._system = [{"type": "text", "text": request.system}] if request.system.strip() else []
        self._tools = tools_for(request.tools, model)
        self._messages: list[Block] = []
        self._digest, self._digested = hashlib.sha256(), 0
        for turn in alternating(request.messages, model):
            if isinstance(turn, Prompt):
                said = [{"type": "text", "text": text} for text in turn.said]
                self._add("user", [*map(_result, turn.results), *said])
            else:
                self._add_assistant(turn)

    def body(self) -> bytes:
        model, messages = self._model, list(self._messages)
        # The cache is searched only 20 blocks back from a mark, so the last call's mark is repeated.
        for place in range(len(messages))[-1:-4:-2]:
            messages[place] = messages[place] | {"content": _marked(messages[place]["content"])}
        body = {
            "model": model.name,
            "system": _marked(self._system),
            "tools": self._tools if self._system else _marked(self._tools),
            "messages": messages,
            "output_config": model.effort and {"effort": model.effort},
            "max_tokens": model.max_output_tokens,
            "stream": True,
        }
        filled = {name: value for name, value in body.items() if value} | (model.extra_body or {})
        return well_formed(json.dumps(filled, ensure_ascii=False, separators=(",", ":"))).encode()

    def bind(self, blocks: list[Block]) -> list[Block]:
        return [
            {**block, "bound_to": self._binding(blocks)} if block["type"] in _THINKING else block
            for block in blocks
        ]

    def _binding(self, blocks: list[Block]) -> str:
        """What came before is digested only now, since most replies have no thinking."""
        before = [[self._system, self._tools], *(message["content"] for message in self._messages)]
        for part in before[self._digested :]:
            self._digest.update(json.dumps(part, sort_keys=True).encode())
        self._digested, digest = len(before), self._digest.copy()
        digest.update(json.dumps(self._bare(blocks), sort_keys=True).encode())
        return digest.hexdigest()[:32]

    def _add_assistant(self, reply: Reply) -> None:
        thinks = reply.model == self._model.label and any("bound_to" in block for block in reply.blocks)
        binding = self._binding(reply.blocks) if thinks else ""
        blocks = [
            block
            for block in reply.blocks
            if is_content(block) or (block.get("bound_to") == binding and block.get("signature") != "")
        ]
        while blocks[-1]["type"] in _THINKING:  # no message may end in one
            blocks.pop()
        bare = self._bare(blocks)
        self._add("assistant", [b | {"id": portable_id(b["id"])} if "id" in b else b for b in bare])

    def _add(self, role: str, blocks: list[Block]) -> None:
        self._messages.append({"role": role, "content": blocks})

    @staticmethod
    def _bare(blocks: list[Block]) -> list[Block]:
        return [
            {name: block[name] for name in ("type", *BLOCK_FIELDS.get(block["type"], ()))} for block in blocks
        ]


def _marked(blocks: list[Block]) -> list[Block]:
    return blocks and [*blocks[:-1], blocks[-1] | {"cache_control": {"type": "ephemeral"}}]


def _result(result: ToolResult) -> Block:
    pictures = [
        {"type": "image", "source": {"type": "base64", "media_type": each.media_type, "data": each.data}}
        for each in result.pictures
    ]
    content = [{"type": "text", "text": result.text}, *pictures] if pictures else result.text
    failed = {"is_error": True} if result.is_error else {}
    return {"type": "tool_result", "tool_use_id": portable_id(result.call_id), "content": content, **failed}
