"""Only a model's settings decide where a call goes, and with which key. The same for both providers."""

import datetime
import ssl
import subprocess
import sys

import pytest
from aiohttp import web
from pydantic import ValidationError

from holdco.company.faults import FaultKind
from holdco.models.port import ModelFault
from holdco.models.providers import connect
from holdco.workspace.model_schema import Model
from tests.models.requests import ask
from tests.support.chat_server import ChatServer
from tests.support.messages_server import KEY, MessagesServer

SERVERS = {"anthropic": MessagesServer, "openai": ChatServer}


@pytest.fixture(params=SERVERS)
def provider(request):
    return request.param


@pytest.fixture
def local(provider):
    with SERVERS[provider](key=None) as server:
        yield server


@pytest.fixture
def call(provider, tmp_path):
    async def once(url, **settings):
        model = Model.model_validate({"provider": provider, "name": "m", "base_url": url} | settings)
        connected = connect(model, tmp_path)
        try:
            return await ask(connected)
        finally:
            await connected.close()

    return once


async def test_no_variable_gives_a_local_server_a_key_or_sends_its_call_elsewhere(local, call, monkeypatch):
    with MessagesServer() as elsewhere:
        for prefix in ("ANTHROPIC", "OPENAI"):
            for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
                monkeypatch.setenv(f"{prefix}_{name}", "from-the-environment")
            monkeypatch.setenv(
                f"{prefix}_CUSTOM_HEADERS", "Authorization: from-the-environment\nX-A: from-the-environment"
            )
            monkeypatch.setenv(f"{prefix}_BASE_URL", elsewhere.url)
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name)
        await call(local.url)
        await call(local.url, api_key_env="OPENAI_API_KEY")
    keyless, named = local.headers
    assert elsewhere.headers == []
    assert not {"authorization", "x-api-key", "x-stainless-os"} & keyless.keys()
    assert "from-the-environment" not in str(keyless)
    assert str(named).count("from-the-environment") == 1


async def test_a_proxy_is_used_when_its_variable_is_named(provider, local, call, monkeypatch):
    with pytest.raises(ModelFault, match="OUR_PROXY is not set"):
        await call(local.url, proxy_env="OUR_PROXY")
    with SERVERS[provider](key=None) as proxy:
        monkeypatch.setenv("OUR_PROXY", proxy.url)
        await call(local.url, proxy_env="OUR_PROXY")
    assert (local.calls, proxy.calls) == (0, 1)


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
async def test_an_address_works_with_or_without_its_version(local, call, ending):
    await call(local.url + ending)
    assert local.calls == 1


async def test_each_call_to_a_local_server_has_a_connection_of_its_own(provider, local, tmp_path):
    peers, decide = [], local._decide
    local._decide = lambda asked, raw: peers.append(asked.transport) or decide(asked, raw)
    connected = connect(Model(provider=provider, name="m", base_url=local.url), tmp_path)
    for _ in range(3):
        await ask(connected)
    await connected.close()
    assert len(set(peers)) == 3


async def test_extra_fields_reach_the_server(provider, local, call):
    extra = {"temperature": 0} if provider == "openai" else {"stop_sequences": ["END"]}
    await call(local.url, extra_body=extra)
    assert local.requests[0].items() >= extra.items()


@pytest.mark.parametrize("source", [{"file": "key.txt"}, {"command": ["cat", "key.txt"]}])
async def test_a_key_comes_from_a_file_or_a_command(local, call, tmp_path, source):
    with pytest.raises(ModelFault, match="api_key of m could not be read") as raised:
        await call(local.url, api_key=source)
    assert (raised.value.fault.kind, local.headers) == (FaultKind.SETUP, [])
    (tmp_path / "key.txt").write_text(f"{KEY}\r\n")
    local.key = KEY
    await call(local.url, api_key=source)
    assert local.calls == 1


async def test_a_private_authority_is_trusted_only_through_ca_file(provider, call, tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem"
    names = "-subj /CN=local -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{make} {names}".split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    plain_site = web.TCPSite
    monkeypatch.setattr(
        web, "TCPSite", lambda *given, **more: plain_site(*given, **more, ssl_context=context)
    )
    with SERVERS[provider](key=None) as server:
        url = server.url.replace("http:", "https:")
        with pytest.raises(ModelFault, match="name that in ca_file") as raised:
            await call(url)
        assert (raised.value.fault.kind, raised.value.fault.charged) == (FaultKind.ACCOUNT, False)
        for unusable in ("missing.pem", "key.pem"):
            with pytest.raises(ModelFault, match=f"cannot use its ca_file {unusable}"):
                await call(url, ca_file=unusable)
        await call(url, ca_file="ca.pem")
    assert len(server.headers) == server.calls == 1


def test_a_hosted_model_takes_its_own_providers_key(provider, tmp_path):
    with pytest.raises(ModelFault, match=f"^{provider.upper()}_API_KEY is not set"):
        connect(Model(provider=provider, name="m"), tmp_path)


def test_without_the_sdk_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ModelFault, match=r"holdco\[openai\]"):
        connect(Model(provider="openai", name="m"), tmp_path)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"extra_body": {"max_tokens": 10**6}}, "Set max_output_tokens"),
        ({"extra_body": {"options": {"num_predict": -1}}}, "num_predict"),
        *(({"extra_body": {name: 2}}, f"{name} cannot be set") for name in ("n", "model", "stream_options")),
        ({"extra_body": {"since": datetime.date(2030, 1, 1)}}, "Put it in quotes"),
        ({"context_tokens": 4096, "max_output_tokens": 4096}, "below context_tokens"),
        ({"api_key": {"file": "key"}, "api_key_env": "KEY"}, "not both"),
        ({"ca_file": "ca.pem", "base_url": "http://127.0.0.1:1"}, "https"),
    ],
)
def test_settings_that_could_not_hold_are_refused(settings, words):
    with pytest.raises(ValidationError, match=words):
        Model.model_validate({"provider": "openai", "name": "m"} | settings)


@pytest.mark.parametrize(("window", "longest"), [(4096, 1024), (200_000, 8000)])
def test_a_small_context_leaves_room_for_the_prompt(window, longest):
    assert Model(provider="openai", name="m", context_tokens=window).max_output_tokens == longest
