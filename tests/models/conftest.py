from contextlib import AsyncExitStack

import pytest

from holdco.models.providers import connect
from holdco.workspace.model_schema import Model, Price
from tests.support.messages_server import KEY, MODEL, MessagesServer, in_turn


@pytest.fixture
async def serve(monkeypatch, tmp_path):
    """`serve(*responses)` gives a server that answers so, and a provider connected to it."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    async with AsyncExitStack() as stack:

        def start(*responses, server=None, **settings):
            server = stack.enter_context(server or MessagesServer(in_turn(*responses)))
            settings = {"name": MODEL, "base_url": server.url, "price": Price(**server.price), **settings}
            settings.setdefault("api_key_env", "ANTHROPIC_API_KEY")
            provider = connect(Model(provider="anthropic", **settings), tmp_path)
            stack.push_async_callback(provider.close)
            return server, provider

        yield start
