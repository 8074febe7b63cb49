"""python -m benchmarks.local_model: a real llama.cpp server, driven through both providers.

The ledger is compared with the server's log, not with the usage that it sends. The server must have no other
client meanwhile. Exits 1 unless the two agree, and every task ends done or behind one card.
"""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import tomlkit

from holdco.company.faults import FaultKind
from holdco.models.port import ModelFault, Occasion, Request
from holdco.models.providers import connect
from holdco.transcript import Message, Reply, Said, Stop, ToolResult
from holdco.workspace.model_schema import Model

PROVIDERS = ("anthropic", "openai")
BUDGET_USD = 1
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"name": "get_weather", "description": "The weather in a city", "input_schema": CITY}


@click.command()
@click.option("--url", default="http://127.0.0.1:8080", help="Where llama-server listens.")
@click.option("--log", required=True, type=click.Path(exists=True, path_type=Path), help="What it prints.")
def main(url: str, log: Path) -> None:
    outcomes = []
    for provider in PROVIDERS:
        model = {
            "provider": provider,
            "name": "local",
            "base_url": url,
            "max_output_tokens": 64,
            "price": {"input": 2, "output": 10},  # made up, so that there is spending to bound
        }
        with tempfile.TemporaryDirectory() as folder:
            outcomes.append(whole_task(Path(folder), model, log))
            outcomes.append(asyncio.run(wire(Model.model_validate(model), Path(folder))))
    sys.exit(0 if all(outcomes) else 1)


def whole_task(root: Path, model: dict[str, Any], log: Path) -> bool:
    def holdco(*words: str) -> str:
        return subprocess.check_output([sys.executable, "-m", "holdco", "-w", root, *words], text=True)

    def listed(*words: str) -> Any:
        return json.loads(holdco(*words, "--json"))

    holding = {"mandate": {"budget": {"usd": BUDGET_USD}}, "models": {"default": model}}
    (root / "holding.toml").write_text(tomlkit.dumps(holding))
    (root / "directions/site").mkdir(parents=True)
    (root / "directions/site/direction.toml").write_text(f"budget = {{ usd = {BUDGET_USD} }}\n")
    holdco("task", "add", "site", "Name three tools for repairing a bicycle")
    logged_before, began = log.stat().st_size, time.monotonic()
    holdco("run", "--until-idle")
    seconds = time.monotonic() - began
    holdco("run", "--until-idle")  # behind its card, it must spend no more

    site = next(unit for unit in listed("budget", "show") if unit["name"] == "site")
    booked = (site["calls"]["spent"], site["tokens"]["spent"])
    served = calls_and_tokens(log.read_bytes()[logged_before:].decode(errors="replace"))
    (task,), cards = listed("task", "list"), listed("card", "list")
    click.echo(
        f"{model['provider']}: calls and tokens {booked} in the ledger, {served} in the server's log; "
        f"${site['usd']['spent']} spent in {seconds:.0f} s; the task is {task['state']}; cards: {len(cards)}"
    )
    for card in cards:
        click.echo(holdco("card", "show", card["id"]))
    ended_clearly = len(cards) == (task["state"] != "done") and site["usd"]["reserved"] == 0
    return bool(served[0] and booked == served and ended_clearly and site["usd"]["spent"] <= BUDGET_USD)


def calls_and_tokens(logged: str) -> tuple[int, int]:
    """A call leaves in the context its prompt and its reply, but for the last token, which is never read."""
    contexts = re.findall(r"stop processing: n_tokens = (\d+)", logged)
    return len(contexts), sum(int(tokens) + 1 for tokens in contexts)


async def wire(model: Model, root: Path) -> bool:
    """What a tiny model may not reach in a task: a tool call, after examples, and an overflow."""
    examples: list[Message] = []
    for city in ("Paris", "Oslo", "Lima"):
        call = {"type": "tool_use", "id": f"in_{city}", "name": "get_weather", "input": {"city": city}}
        examples += [Said(f"What is the weather in {city}?"), Reply([call], Stop.FINISHED, "example")]
        examples += [ToolResult(f"in_{city}", "Sunny")]
        examples += [Reply([{"type": "text", "text": "It is sunny."}], Stop.FINISHED, "example")]
    provider, occasion = connect(model, root), Occasion("execute", "executor", "site", "T-0001", "", 1, 1)

    async def ask(*messages: Message) -> Reply:
        return (await provider.call(Request("Use tools.", [WEATHER], messages, occasion), len)).reply

    overflow = None
    try:
        calls = (await ask(*examples, Said("What is the weather in Rome?"))).calls
        try:
            await ask(Said("word " * 300_000))
        except ModelFault as error:
            overflow = error.fault.kind
    finally:
        await provider.close()
    made = [(call.name, call.input) for call in calls]
    click.echo(f"{model.provider}: after three examples it called {made}; a huge prompt gave {overflow}\n")
    return made == [("get_weather", {"city": "Rome"})] and overflow is FaultKind.CONTEXT_FULL


if __name__ == "__main__":
    main()
