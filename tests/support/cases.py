"""A chain of two roles on the loopback server, whose replies follow from their instructions."""

import json
import tomllib

from tests.support.messages_server import offered, tool

WRITER = "directions/site/roles/writer.toml"


def respond(body):
    """The writer states a price, and the lister can use it only if the currency follows the figure."""
    system, brief = json.dumps(body["system"]), json.dumps(body["messages"][0])
    if "submit_verdict" in offered(body):
        is_judge = "meets a standard" in system
        return tool("submit_verdict", accepted=not is_judge or "EUR" in brief, reason="I looked for EUR.")
    if "You list" in system:
        return tool(
            "submit_result", summary="Listed.", outputs={"entry": "12 EUR" if "12 EUR" in brief else "?"}
        )
    offer = "Tiles, 12 EUR"
    if "with delivery" in system:
        offer = "Tiles, delivered, 12" if "Drop the currency" in system else "Tiles, delivered, 12 EUR"
    outputs = {"entry": offer} if "entry" in json.dumps(body["tools"]) else {"offer": offer}
    return tool("submit_result", summary="Written.", outputs=outputs)


def install(holding, server, **rules):
    server.respond = respond
    model = tomllib.loads(server.settings) | {"max_output_tokens": 1000}
    holding.mandate(
        model=model, models={"other": model | {"name": "other"}}, rules={"evaluation_trials": 1} | rules
    )
    holding.put(WRITER, {"duty": "execute", "instructions": "You write offers."})
    holding.put(
        "directions/site/roles/lister.toml",
        {"duty": "execute", "instructions": "You list prices.", "on_request": True},
    )
    stages = [
        {"name": "write", "role": "writer", "outputs": {"offer": "string"}},
        {"name": "list", "role": "lister", "outputs": {"entry": "string"}},
    ]
    holding.put("directions/site/workflows/offer.toml", {"stages": stages})
    own = {"title": "Offer tiles", "outputs": {"offer": "string"}}
    case(holding, "delivery", role="writer", task=own, checks=["@matches output:offer delivered"])
    case(
        holding,
        "chain",
        task={"title": "Offer tiles", "route": "offer"},
        judge="The entry has a currency.",
        checks=["@matches output:entry '^12 EUR'"],
    )


def case(holding, name, direction="site", **keys):
    return holding.put(f"directions/{direction}/cases/{name}.toml", keys)


def evaluated(holding, *arguments):
    """Queued by the command, performed by the runtime, and read again from the store."""
    label = holding.json(*arguments, "--no-wait")["id"]
    holding.run()
    return holding.json("evaluation", "show", label)


def trials(report, setup=0):
    return [trial for each in report["setups"][setup]["cases"] for trial in each["trials"]]
