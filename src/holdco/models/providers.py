"""From a model's settings to the provider that answers for it."""

import os
from pathlib import Path
from typing import assert_never

from holdco.company.faults import Fault, FaultKind
from holdco.models.port import ModelFault, Provider
from holdco.models.script import ScriptProvider
from holdco.workspace.model_schema import Model


def connect(model: Model, root: Path) -> Provider:
    """Sends nothing, but blocks: it reads a script, or imports an SDK, which takes over a second."""
    match model.provider:
        case "script":
            return ScriptProvider(model, root)
        case "anthropic":
            key = _key(model)
            from holdco.models.anthropic import AnthropicProvider

            return AnthropicProvider(model, key)
        case _:
            assert_never(model.provider)


def _key(model: Model) -> str:
    key = os.environ.get(model.api_key_env, "").strip()
    if not key:
        problem = "is empty" if model.api_key_env in os.environ else "is not set"
    elif not all("!" <= character <= "~" for character in key):
        problem = "holds a space, a line break or another character that no key has"
    else:
        return key
    remedy = f"Set it to your API key for {model.label}, then start holdco again."
    raise ModelFault(Fault(FaultKind.SETUP, f"{model.api_key_env} {problem}. {remedy}"))
