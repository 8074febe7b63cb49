"""Whether a model can do the work: its key, its price, and one metered call in which it must use a tool."""

import asyncio
import secrets
import time
from collections.abc import Iterator

from holdco.amounts import Dimension, dollars
from holdco.company import troubles
from holdco.company.budgets import probes, reservations
from holdco.company.budgets.reservations import Reservation
from holdco.company.faults import Fault, FaultKind
from holdco.models.port import Answer, ModelFault, Occasion, Provider, Request, Usage
from holdco.models.prices import Rates, rates_for
from holdco.models.providers import connect
from holdco.models.sizes import worst_case
from holdco.names import FOUNDER, HOLDING
from holdco.refusal import Refusal
from holdco.runtime import metering
from holdco.runtime.checkups.findings import Finding, Health
from holdco.runtime.desk import Desk
from holdco.runtime.lock import DOCTOR, try_lock
from holdco.text import one_line
from holdco.transcript import Said, Stop
from holdco.workspace.model_schema import Model

OUTPUT_TOKENS = 1024  # room for a model that thinks first
LONGEST_SECONDS = 120
PRICED_TOKENS = 1000
TOOL = {
    "name": "confirm",
    "description": "Confirms a code.",
    "input_schema": {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]},
}
USE_TOOLS = (
    "Roles act only through tools. Choose a model that can call them, and turn that on in its server "
    "(llama.cpp: --jinja; vLLM: --enable-auto-tool-choice)."
)


def model_findings(desk: Desk, name: str, model: Model, may_call: bool) -> Iterator[Finding]:
    limits = {
        "max_output_tokens": min(model.max_output_tokens, OUTPUT_TOKENS),
        "timeout_seconds": min(model.timeout_seconds, LONGEST_SECONDS),
    }
    brief, rates, provider = model.model_copy(update=limits), None, None
    try:
        rates = rates_for(model)
        yield Finding(f"price {name}", Health.OK, _price(model, rates))
    except ModelFault as error:
        yield Finding.failure(f"price {name}", str(error))
    setup = f"{'script' if model.provider == 'script' else 'key'} {name}"
    with asyncio.Runner() as runner:
        try:
            provider = connect(brief, desk.workspace.root)
            yield Finding(setup, Health.OK, _key(model))
        except ModelFault as error:
            yield Finding.failure(setup, str(error))
        try:
            if model.provider == "script":
                yield Finding(f"model {name}", Health.SKIPPED, "Its replies are scripted.")
            elif not (rates and provider and may_call):
                why = "until that is mended" if may_call else "with --no-call"
                yield Finding(f"model {name}", Health.SKIPPED, f"It is not called {why}.")
            else:
                yield _try(desk, runner, name, brief, provider, rates)
        finally:
            if provider:
                runner.run(provider.close())


def _price(model: Model, rates: Rates) -> str:
    usages = Usage(input=PRICED_TOKENS), Usage(output=PRICED_TOKENS)
    figures = [rates.cost(each) * 1_000_000 // PRICED_TOKENS for each in usages]
    if not any(figures):
        return f"{model.label} is free, so no dollar limit binds it. Limits on calls, tokens and hours do."
    source = "holding.toml" if model.price else "the bundled price list"
    return f"{dollars(figures[0])} in and {dollars(figures[1])} out, per million tokens, from {source}."


def _key(model: Model) -> str:
    if model.provider == "script":
        return f"{model.path} is valid."
    return f"It is read from {model.key_source}." if model.key_source else "It is called without a key."


def _try(
    desk: Desk, runner: asyncio.Runner, name: str, model: Model, provider: Provider, rates: Rates
) -> Finding:
    check, code = f"model {name}", str(1000 + secrets.randbelow(9000))
    asked = [Said(f"Call the tool confirm with the code {code}.")]
    occasion = Occasion("doctor", FOUNDER, HOLDING, "", "", 0, 1)
    request = Request("You answer only by calling a tool.", [TOOL], asked, occasion)
    if not (lock := try_lock(desk.workspace, DOCTOR)):
        return Finding.failure(
            check, "Another `holdco doctor` is calling a model. Try again when it has ended."
        )
    with lock:
        try:
            held = desk.act(probes.begin, name, model.label, worst_case(request, model, rates))
        except Refusal as refusal:
            return Finding.failure(check, refusal.sentence)
        began = time.monotonic()
        outcome = runner.run(_send(desk, provider, request, held))
        milliseconds = round((time.monotonic() - began) * 1000)
        if isinstance(outcome, Fault):
            desk.act(reservations.settle_fault, held, outcome, milliseconds)
            return _faulted(check, model, outcome)
        used = metering.charge(held, outcome.usage, rates, milliseconds)
        desk.act(probes.finish, held, used)
    cost = f"{used[Dimension.TOKENS]:,} tokens, {dollars(used[Dimension.USD])}, {milliseconds / 1000:.1f} s"
    if held.is_exceeded_by(used):
        problem = f"{model.label} billed more than the call's worst case ({cost}), which would stop any work."
        return Finding.failure(check, problem, "Check that its server keeps to max_tokens and counts truly.")
    return _judged(check, model, outcome, code, cost, is_paused=_is_paused(desk, name))


async def _send(desk: Desk, provider: Provider, request: Request, held: Reservation) -> Answer | Fault:
    call = asyncio.ensure_future(metering.send(provider, request, held))
    while not (await asyncio.wait([call], timeout=0.2))[0]:
        if desk.act(probes.is_stopped, held):
            call.cancel()
            await asyncio.wait([call])
            return Fault(FaultKind.OUTAGE, "A stop cut the call. Run `holdco resume`.", charged=True)
    return call.result()


def _faulted(check: str, model: Model, fault: Fault) -> Finding:
    server = f"its server runs at {model.base_url}" if model.base_url else "this machine is online"
    remedies = {
        FaultKind.OUTAGE: f"Check that {server}, and try again.",
        FaultKind.REJECTED: f"Check its name and settings in holding.toml. {USE_TOOLS}",
        FaultKind.CONTEXT_FULL: "Give it a larger context in its server.",
    }
    return Finding.failure(check, fault.sentence, remedies.get(fault.kind, ""))


def _is_paused(desk: Desk, name: str) -> bool:
    trouble = desk.act(troubles.get, name)
    return bool(trouble and trouble.paused_by)


def _judged(check: str, model: Model, answer: Answer, code: str, cost: str, is_paused: bool) -> Finding:
    reply = answer.reply
    if not any(call.name == TOOL["name"] and str(call.input.get("code")) == code for call in reply.calls):
        if reply.stop is Stop.CUT_OFF:
            problem = f"{model.label} ran out of tokens before it called the tool ({cost})."
            return Finding.failure(check, problem, f"If it thinks at length, lower its effort. {USE_TOOLS}")
        is_attempt = reply.calls or reply.stop is Stop.MALFORMED
        what = (
            "called the tool wrongly"
            if is_attempt
            else f"said {one_line(reply.text, 60)!r} and called no tool"
        )
        return Finding.failure(check, f"{model.label} {what} ({cost}).", USE_TOOLS)
    did = f"{model.label} called a tool as asked ({cost})."
    if is_paused:
        return Finding(
            check, Health.WARNING, f"{did} It is still paused for a fault.", "Run `holdco resume`."
        )
    if not answer.usage:
        lacks = f"{did} It reports no usage, so each call is charged its worst case."
        return Finding(check, Health.WARNING, lacks, "Have its server report usage in streamed replies.")
    return Finding(check, Health.OK, did)
