import asyncio
import socket

import pytest

from holdco.company.faults import FaultKind
from holdco.models.port import ModelFault
from tests.models.requests import ask, request
from tests.support import messages_server as api
from tests.support.messages_server import KEY, MessagesServer, status, text


async def fault_of(provider):
    with pytest.raises(ModelFault) as raised:
        await ask(provider)
    return raised.value.fault


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        *[(status(code), FaultKind.OUTAGE) for code in (408, 409, 429, 500, 502, 503, 504, 529)],
        (status(429, error_code="ramp_limit_exceeded"), FaultKind.OUTAGE),
        (status(429, "Rate limited. See billing to raise your usage limits"), FaultKind.OUTAGE),
        *[(status(code), FaultKind.ACCOUNT) for code in (401, 402, 403, 404)],
        (status(429, error_code="enforced_spend_limit_reached"), FaultKind.ACCOUNT),
        (status(429, error_code="contract_spend_limit_reached"), FaultKind.ACCOUNT),
        (status(400, "Your credit balance is too low to access the API."), FaultKind.ACCOUNT),
        (status(400, "You have reached your specified workspace API usage limits."), FaultKind.ACCOUNT),
        (status(400, error_code="organization_on_hold"), FaultKind.ACCOUNT),
        (status(400, error_code="inference_geo_required"), FaultKind.ACCOUNT),
        (api.prompt_too_long(), FaultKind.CONTEXT_FULL),
        (status(400, "input length and `max_tokens` exceed context limit"), FaultKind.CONTEXT_FULL),
        (status(400, type="exceed_context_size_error"), FaultKind.CONTEXT_FULL),
        (status(413), FaultKind.CONTEXT_FULL),
        (status(400, "tools.3.billing_report: Field required"), FaultKind.REJECTED),
        (status(422), FaultKind.REJECTED),
    ],
)
async def test_an_error_status_is_sorted_by_its_remedy_and_is_neither_charged_nor_retried(
    serve, response, kind
):
    server, provider = serve(response)
    fault = await fault_of(provider)
    assert (fault.kind, fault.charged) == (kind, False)
    assert (len(server.requests), server.micros) == (1, 0)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (7, 7),
        (0.5, 0.5),
        (None, None),
        ("soon", None),
        ("nan", None),
        (-3, None),
        (10**9, 3600),
        ("Fri, 01 Jan 99999999999 00:00:00 GMT", None),
    ],
)
async def test_the_wait_that_a_server_asks_for_is_passed_on_within_reason(serve, header, seconds):
    _, provider = serve(status(429, retry_after=header))
    assert (await fault_of(provider)).retry_after_seconds == seconds


@pytest.mark.parametrize(
    "breaks", [api.drop, api.ends_early, api.drops_midway, api.fails_midway, api.garbage]
)
async def test_a_failure_after_sending_is_charged_and_the_next_call_works(serve, breaks):
    server, provider = serve(text("Opens a connection."), breaks(), text("Back."))
    await ask(provider)
    before = server.micros
    fault = await fault_of(provider)
    assert (fault.kind, fault.charged, server.calls) == (FaultKind.OUTAGE, True, 2)
    assert server.micros > before
    assert (await ask(provider)).reply.text == "Back."


async def test_a_refused_connection_is_not_charged(serve):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        _, provider = serve(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        fault = await fault_of(provider)
    assert (fault.kind, fault.charged) == (FaultKind.OUTAGE, False)
    assert "could not be reached" in fault.sentence


async def test_a_failed_handshake_is_not_charged(serve):
    async def not_tls(reader, writer):
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(not_tls, "127.0.0.1", 0) as plain:
        _, provider = serve(base_url=f"https://127.0.0.1:{plain.sockets[0].getsockname()[1]}")
        fault = await fault_of(provider)
    assert (fault.kind, fault.charged) == (FaultKind.OUTAGE, False)


async def test_a_redirect_is_not_followed(serve):
    with MessagesServer() as elsewhere:
        _, provider = serve(status(307, headers={"location": f"{elsewhere.url}/v1/messages"}))
        fault = await fault_of(provider)
    assert (fault.kind, elsewhere.headers) == (FaultKind.ACCOUNT, [])
    assert "base_url" in fault.sentence


async def test_a_wrong_key_names_its_variable(serve):
    _, provider = serve(server=MessagesServer(key="another"))
    fault = await fault_of(provider)
    assert fault.kind is FaultKind.ACCOUNT
    assert "ANTHROPIC_API_KEY" in fault.sentence


@pytest.mark.parametrize("padding", [0, 290])
async def test_a_sentence_is_one_short_safe_line_without_the_key(serve, padding):
    _, provider = serve(status(401, f"{'x' * padding}{KEY}\n\x1b[2J" + "y" * 50_000))
    sentence = (await fault_of(provider)).sentence
    assert KEY[:6] not in sentence
    assert sentence.isprintable()
    assert len(sentence) < 500


@pytest.mark.parametrize("response", [api.hang(text("word " * 100)), api.held(text("Never sent."))])
async def test_cancelling_a_call_closes_its_connection(serve, response):
    server, provider = serve(response)
    fragments = []
    call = asyncio.create_task(provider.call(request(), fragments.append))
    await until(lambda: fragments if response.breaks else server.calls)
    assert server.in_flight == 1
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    await until(lambda: server.in_flight == 0)
