"""Script entries for leads and workflows, and readers of what their runs were told."""

from tests.support.holding import call, result, run, write


def part(title, **keys):
    return {"title": title, "brief": f"The brief of {title}", "route": "direct"} | keys


def assign(*parts, summary="Split.", **keys):
    return call("submit_assignments", summary=summary, assignments=list(parts), **keys)


def finish(summary="Delivered.", **keys):
    return assign(summary=summary, **keys)


def leads(task, *turns):
    """A lead that takes these turns in its first run, and finishes in its next."""
    return run("lead", *turns, task=task, step=1, attempt=1), run("lead", finish(), task=task)


def writes(task, path, content="text\n", **keys):
    return run("execute", write(path, content), result(), task=task, **keys)


def hand_in(summary="Done.", **outputs):
    return call("submit_result", summary=summary, outputs=outputs)


def decide(summary="Nothing is worth doing.", **keys):
    return call("submit_decisions", summary=summary, **keys)


def roadmap(*titles):
    return decide("A first draft.", roadmap=[{"title": each, "outcome": f"{each} exists"} for each in titles])


def filed(title, milestone="Launch", **keys):
    return part(title, milestone=milestone, **keys)


def role(holding, name, duty="execute", **keys):
    holding.put(f"roles/{name}.toml", {"duty": duty, "instructions": f"You are the {name}."} | keys)


def runs_of(holding, label="T-0001"):
    return holding.json("task", "show", label, "--runs")["runs"]


def cast(holding, label="T-0001"):
    return [f"{each['role']}:{each['duty']}" for each in runs_of(holding, label)]


def briefs(holding, duty, label="T-0001"):
    return [each["messages"][0][1] for each in runs_of(holding, label) if each["duty"] == duty]


def errors(holding, label="T-0001"):
    return [text for text, is_error in holding.tool_results(label) if is_error]


def landed(holding, direction="site"):
    folder = holding.work(direction=direction)
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


def only_card(holding):
    (card,) = holding.cards()
    return holding.json("card", "show", card["id"])


def settle(holding, verdict="approve", note=""):
    """Decide the one open card, and let the work go on."""
    holding.cli("card", verdict, only_card(holding)["id"], "--note", note)
    holding.run()
