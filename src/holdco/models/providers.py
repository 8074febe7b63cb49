"""From a model's settings to the provider that answers for it."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import assert_never

from holdco.company.faults import Fault, FaultKind
from holdco.models.port import ModelFault, Provider
from holdco.models.script import ScriptProvider
from holdco.refusal import Refusal
from holdco.workspace.model_schema import Model
from holdco.workspace.secrets import Vault


def connect(model: Model, root: Path) -> Provider:
    """Sends nothing, but blocks: it reads a script, or fetches a key and imports an SDK."""
    match model.provider:
        case "script":
            return ScriptProvider(model, root)
        case "anthropic":
            key = key_for(model, root)
            from holdco.models.anthropic import AnthropicProvider

            return AnthropicProvider(model, key, root)
        case "openai":
            if not find_spec("openai"):
                raise _not_set_up(
                    f"{model.label} needs the OpenAI SDK. Install it: pip install 'holdco[openai]'"
                )
            key = key_for(model, root)
            from holdco.models.openai import OpenAIProvider

            return OpenAIProvider(model, key, root)
        case _:
            assert_never(model.provider)


def key_for(model: Model, root: Path) -> str:
    """Empty for a model that is sent none. Blocks while a command fetches it."""
    remedy = f"Set it to your API key for {model.label}, then start holdco again."
    if model.api_key:
        remedy = f"It must give only your API key for {model.label}."
        try:
            key = Vault(root).reveal(f"api_key of {model.label}", model.api_key)
        except Refusal as refusal:
            raise _not_set_up(refusal.sentence) from None
    elif not model.api_key_env:
        return ""
    elif not (key := os.environ.get(model.api_key_env, "").strip()):
        problem = "is empty" if model.api_key_env in os.environ else "is not set"
        raise _not_set_up(f"{model.api_key_env} {problem}. {remedy}")
    if not all("!" <= character <= "~" for character in key):
        problem = "holds a space, a line break or another character that no key has"
        raise _not_set_up(f"{model.key_source} {problem}. {remedy}")
    return key


def _not_set_up(sentence: str) -> ModelFault:
    return ModelFault(Fault(FaultKind.SETUP, sentence))
