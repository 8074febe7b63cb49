"""An organisation that a role has designed: its files, and what a role may not put in them."""

from holdco.company import coherence, organisation, settings, steps, tasks, units
from holdco.company.cards import DEFAULT
from holdco.company.portfolio import inquiries
from holdco.company.privacy import perimeter
from holdco.company.settings import schema_of
from holdco.company.versions import proposals
from holdco.names import FOUNDER, HOLDING, RUNTIME, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.workspace.layout import direction_file
from holdco.workspace.revisions import Data
from holdco.workspace.schema import TaskOrder
from holdco.workspace.validation import invalid, validate
from holdco.workspace.write_back import patched

OUTPUT = "organisation"
UNNAMED = "new-direction"


def commission(tx: Tx, brief: str, typed: str | None = None) -> int:
    """With a direction, it is for a new version of that one, and is shown the present one."""
    direction = units.find_direction(tx, typed) if typed else None
    if direction and perimeter.surrounds(settings.current(tx), direction):
        raise Refusal(
            "not_permitted",
            f"{direction} has a perimeter, so the organiser, a role of the holding, is not shown its roles.",
        )
    if tx.actor != FOUNDER and (under_way := inquiries.unfinished(tx, HOLDING, inquiries.DESIGN)):
        raise Refusal("not_permitted", f"{under_way[0].label} is still being designed. Wait for it.")
    present = [
        f"### {path}\n{patched('', organisation.in_force(tx, path))}"
        for path in tx.column(
            "SELECT path FROM settings_files WHERE in_force IS NOT NULL AND path GLOB ?",
            f"directions/{direction}/*/*" if direction else "",
        )
    ]
    order = TaskOrder(
        title=f"Design a new version of {direction}" if direction else "Design an organisation",
        brief="\n\n".join([brief, *(["## Its present roles and workflows", *present] if present else [])]),
        route="direct",
        role="organiser",
        criteria=[
            "It has no more roles than the work needs, and each has the narrowest capabilities that will do"
        ],
        outputs={OUTPUT: "organisation"},
    )
    return inquiries.add(tx, HOLDING, inquiries.DESIGN, order, direction)


def check_handed_off(tx: Tx, task_id: int, design: Data) -> None:
    subject = tx.value("SELECT subject FROM inquiries WHERE task = ?", task_id)
    files_of(tx, subject or UNNAMED, design, "organiser")


def accepted(tx: Tx, task_id: int) -> tuple[Data, str]:
    """The design that a task has had accepted, and the role that made it."""
    task = tasks.get(tx, task_id)
    for step in reversed(steps.of(tx, task.id)) if task.unit == HOLDING and task.state == "done" else []:
        for name, kind in step.method.outputs.items():
            if kind == OUTPUT and step.handoff:
                return step.handoff.outputs[name], step.executor or RUNTIME
    raise Refusal("no_design", f"{task_label(task_id)} is not an accepted design of an organisation.")


def files_of(tx: Tx, direction: str, design: Data, author: str) -> dict[str, Data]:
    """By path, validated like any file. What it leaves out of a present role, such as its model, stays."""
    now, files = settings.current(tx), dict[str, Data]()
    for name, role in design.get("roles", {}).items():
        path = f"directions/{direction}/roles/{name}.toml"
        if name.casefold() in map(str.casefold, (FOUNDER, RUNTIME, DEFAULT, *now.roles(HOLDING))):
            raise invalid(path, f"{name} is already a role of the whole holding. Choose another name.")
        files[path] = (present := organisation.in_force(tx, path)) | role
        if present and present["duty"] != role["duty"]:
            raise invalid(path, f"duty: {name} must keep the duty {present['duty']}.")
    for name, workflow in design.get("workflows", {}).items():
        path = f"directions/{direction}/workflows/{name}.toml"
        if name.casefold() in map(str.casefold, now.workflows(HOLDING)):
            raise invalid(path, f"{name} is already a workflow of the whole holding. Choose another name.")
        if any("command" in stage for stage in workflow.get("stages", [])):
            raise invalid(path, "only the founder gives a stage a command. Use a check, or a role.")
        files[path] = {key: value for key, value in workflow.items() if key != "revision"} | {
            "designed_by": author
        }
    for path, data in files.items():
        coherence.check_path(path)
        validate(schema_of(path), data, path)
    if design.get("lead") and design["lead"] == now.holding.lead:
        raise invalid(direction_file(direction), "lead: the holding's lead would approve its own roadmap.")
    own = organisation.in_force(tx, direction_file(direction)) or {"goal": "To be set"}
    lead = {"lead": design["lead"]} if design.get("lead") else {}
    proposals.check_together(now, direction, files | {direction_file(direction): own | lead})
    return files
