"""Making a case from a task or one of its runs: what it was given, and what the world answered."""

import json

import tomlkit

from holdco import checks
from holdco.company import acceptance, endings, memory, runs, settings, steps, tasks, units
from holdco.company.contracts import STEERING, Contract, Duty, Step
from holdco.company.evaluations import cases
from holdco.company.evaluations.cases import Case
from holdco.company.events import Event
from holdco.company.privacy import personal_purges
from holdco.company.runs import Run
from holdco.company.tasks import Task
from holdco.names import HOLDING, PURGED, is_temporary
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import cut_middle
from holdco.transcript import Reply, ToolResult
from holdco.workspace.case_schema import CaseFile
from holdco.workspace.layout import valid_name
from holdco.workspace.revisions import Data
from holdco.workspace.validation import LARGEST_FILE_BYTES, validate
from holdco.workspace.write_back import replace_file

HEADING = "# No role sees `checks` or `judge`. Sharpen them until a wrong result would fail.\n"


def make_case(tx: Tx, task_id: int, run_id: int | None = None, name: str | None = None) -> Case:
    """From a task, its chain's case. From an executor's run, that role's."""
    task = tasks.get(tx, task_id)
    require_fit(tx, task)
    contract, own_runs = tasks.contract_of(tx, task), _runs_of(tx, task.id)
    if run_id is None:
        data = _of_task(tx, task, contract, own_runs)
    elif run := next((each for each in own_runs if each.id == run_id), None):
        data = _of_run(tx, task, contract, run)
    else:
        raise Refusal("unknown_run", f"{task.label} has no run {run_id}.")
    if (team := task.unit.partition("/")[2]) and not is_temporary(team):
        data["team"] = team
    attached = {each: tx.artifact(task.unit, held).decode() for each, held in contract.attachments.items()}
    data = {"made_from": task.label, **data, "attachments": attached}
    data = _filled(data | {"task": _filled(data["task"])})
    name = name or "-".join(filter(None, (task.label.lower(), data.get("role"))))[:48]
    try:
        path = cases.path_of(task.direction, valid_name(name))
    except ValueError as error:
        raise Refusal("bad_name", f"{error}.") from None
    case = Case(task.direction, name, validate(CaseFile, data, path))
    if problem := cases.misfit(settings.current(tx), case):
        raise Refusal("invalid_case", f"No case was made. {problem}")
    _write(tx, path, HEADING + tomlkit.dumps(data))
    tasks.note(tx, task, Event.CASE_MADE, run=run_id, text=path)
    return case


def executors_runs(tx: Tx, task_id: int) -> list[Run]:
    """The first of each step, since a later one was told what went wrong."""
    first: dict[int, Run] = {}
    for run in _runs_of(tx, task_id):
        if run.duty == Duty.EXECUTE and run.length:
            first.setdefault(run.step, run)
    return [*first.values()]


def require_fit(tx: Tx, task: Task) -> None:
    if task.direction == HOLDING or task.route == STEERING:
        raise Refusal("no_case", f"{task.label} is a lead's or the holding's own task, which has no cases.")
    units.find_open(tx, task.direction)
    if task.title == PURGED:
        raise Refusal("no_case", f"{task.label} has been purged.")
    if {each.id for each in (task, *endings.descendants(tx, task))} & personal_purges.touched(
        tx, task.direction
    ):
        raise Refusal(
            "personal_data",
            f"{task.label} read personal data, or was told of a task that did, and a case would outlast its "
            "purge. Write one by hand, with invented data.",
        )


def _of_task(tx: Tx, task: Task, contract: Contract, own_runs: list[Run]) -> Data:
    every_run = [*own_runs, *(run for part in endings.descendants(tx, task) for run in _runs_of(tx, part.id))]
    workflow = settings.current(tx).workflows(task.direction).get(task.route)
    order = {
        "route": task.route,
        **{
            key: getattr(contract, key)
            for key in ("role", "reviewer", "checks", "outputs", "founder_accepts")
        },
        "criteria": [each for each in contract.criteria if not workflow or each not in workflow.criteria],
    }
    done = [step for step in steps.of(tx, task.id) if step.done] if task.state == tasks.State.DONE else []
    return {
        "judge": _standard(contract.criteria, done[-1:]),
        "commit": task.base,
        "task": _shared(contract) | order,
        **_heard(tx, task, every_run),
    }


def _of_run(tx: Tx, task: Task, contract: Contract, run: Run) -> Data:
    all_steps = steps.of(tx, task.id)
    if run.duty != Duty.EXECUTE or run.step > len(all_steps):
        return _of_task(tx, task, contract, _runs_of(tx, task.id)) | {"role": run.role}
    step = all_steps[run.step - 1]
    method, is_whole = step.method, task.route == "direct"
    brief = [contract.brief, *(() if is_whole else (f"Your step: {step.title}", method.instructions))]
    for earlier in filter(None, (each.handoff for each in all_steps[: run.step - 1])):
        brief += [earlier.summary] * (method.inputs is None)
        brief += (
            f"{key}: {acceptance.as_text(value)}"
            for key, value in earlier.outputs.items()
            if method.inputs is None or key in method.inputs
        )
    criteria = contract.criteria if is_whole else [*filter(None, [step.criterion])]
    own_checks = [
        each for each in (contract.checks if is_whole else method.checks) if _stands_alone(each, step)
    ]
    order = {"brief": "\n\n".join(filter(None, brief)), "criteria": criteria, "outputs": method.outputs}
    return {
        "role": run.role,
        "checks": own_checks if contract.is_founders and (is_whole or method.from_founder) else [],
        "judge": _standard(criteria, [step] if step.done else []),
        "commit": step.began_at or task.base,
        "task": _shared(contract) | order,
        **_heard(tx, task, [run]),
    }


def _shared(contract: Contract) -> Data:
    return {key: getattr(contract, key) for key in ("title", "brief", "constraints", "write", "protect")}


def _stands_alone(check: str, step: Step) -> bool:
    try:
        checks.require_outputs(check, step.method.outputs)
    except ValueError:
        return False
    return True


def _standard(criteria: list[str], accepted: list[Step]) -> str:
    lines = ["It does what the task asks.", *criteria]
    for handoff in filter(None, (step.handoff for step in accepted)):
        outputs = json.dumps(handoff.outputs, ensure_ascii=False) if handoff.outputs else ""
        lines.append(cut_middle(f"It is as good as this accepted result: {handoff.summary} {outputs}", 4000))
    return "\n".join(lines).strip()


def _heard(tx: Tx, task: Task, heard_by: list[Run]) -> Data:
    """What the runs remembered, and what the founder and the world told them."""
    outside = {"search", *settings.current(tx).holding.actions}
    remembered = [number for run in heard_by for number, _ in json.loads(run.versions).get("memory", [])]
    answers, replies = [], []
    for run in heard_by:
        calls = {}
        for message in runs.transcript(tx, task.direction, run):
            if isinstance(message, Reply):
                calls = {call.id: call for call in message.calls}
            elif isinstance(message, ToolResult) and (call := calls.get(message.call_id)):
                if call.name == "ask_founder" and not message.is_error:
                    answers.append(message.text.removeprefix("The founder answered: "))
                elif call.name in outside or (call.name == "fetch_page" and message.is_error):
                    given = {
                        key: each for key, each in call.input.items() if isinstance(each, str | int | float)
                    }
                    replies.append(
                        {"tool": call.name, "input": given, "text": message.text, "fails": message.is_error}
                    )
    for each in dict.fromkeys(run.task for run in heard_by):
        for url, body in tx.rows("SELECT url, body FROM sources WHERE task = ? ORDER BY id", each):
            replies.append(
                {"tool": "fetch_page", "input": {"url": url}, "text": tx.artifact(task.unit, body).decode()}
            )
    texts = [memory.Memory._make(row).text for row in tx.rows(memory.AMONG, json.dumps(remembered))]
    return {"memory": texts, "answers": answers, "replies": [*map(_filled, replies)]}


def _filled(data: Data) -> Data:
    return {key: value for key, value in data.items() if value or key == "text"}


def _runs_of(tx: Tx, task_id: int) -> list[Run]:
    return [*map(Run._make, tx.rows("SELECT * FROM runs WHERE task = ? ORDER BY id", task_id))]


def _write(tx: Tx, path: str, text: str) -> None:
    file = tx.root / path
    if file.exists():
        raise Refusal("exists", f"{path} exists. Give the case another name, or delete that file.")
    if len(text.encode()) > LARGEST_FILE_BYTES:
        raise Refusal("too_long", f"The case would be over the limit of {LARGEST_FILE_BYTES:,} bytes.")
    file.parent.mkdir(exist_ok=True)
    replace_file(file, text)
