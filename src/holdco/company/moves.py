"""What a task at work does next, with everything that the runtime needs to do it."""

from dataclasses import dataclass

from holdco.capabilities import Authority
from holdco.company import (
    acceptance,
    cards,
    corrector,
    delegation,
    endings,
    gate,
    landings,
    memory,
    notes,
    precedents,
    runs,
    steps,
    tasks,
)
from holdco.company.autonomy import notices
from holdco.company.contracts import STEP_STAGES, Contract, Doer, Duty, Stage, Step
from holdco.company.delegation import Outcome
from holdco.company.leads import situation, soundings
from holdco.company.memory import Memory
from holdco.company.notes import Note
from holdco.company.portfolio import agenda
from holdco.company.portfolio.agenda import Agenda
from holdco.company.precedents import DECISION_CHARACTERS, Decision
from holdco.company.runs import Run
from holdco.company.settings import Role, Settings
from holdco.company.signals import signals
from holdco.company.software import baselines
from holdco.company.tasks import Task
from holdco.company.versions import keeping
from holdco.names import HOLDING, lineage
from holdco.store.journal import compact_json
from holdco.store.transaction import Tx
from holdco.transcript import Message

JUDGES = (Duty.VERIFY, Duty.REVIEW)


@dataclass(frozen=True, slots=True)
class Work:
    task: Task
    contract: Contract
    settings: Settings
    steps: list[Step]
    attachments: dict[str, str]

    @property
    def step(self) -> Step:
        return self.steps[self.task.step - 1]

    @property
    def directions_checks(self) -> list[str]:
        applies = baselines.applies(self.settings, self.task, self.contract)
        return self.settings.direction(self.task.direction).checks if applies else []

    @property
    def final_checks(self) -> list[str]:
        return [*dict.fromkeys((*self.contract.checks, *self.directions_checks))]


@dataclass(frozen=True, slots=True)
class Inspection(Work):
    """A stage that needs no model: checks, a command, a diff for the founder, or the landing."""


@dataclass(frozen=True, slots=True)
class Preparation(Inspection):
    """Its files must be made ready before it goes on."""


@dataclass(frozen=True, slots=True)
class Assignment(Work):
    run: Run
    role: Role
    authority: Authority
    goals: list[str]  # from the holding's down to the unit's
    notes: list[Note]
    earlier_tasks: list[Outcome]  # those that it comes after
    parts: list[Outcome]
    memories: list[Memory]
    decisions: list[Decision]
    lessons: list[str]  # what its executors would add to memory
    metrics: dict[str, float]
    staff: situation.Staff | None
    direction: situation.Direction | None
    agenda: Agenda | None  # for the holding's own roles
    sounding: soundings.Sounding | None  # for a lead that the founder has asked something
    notices: list[str]  # for a lead: what roles below it have done unasked
    handoff_note: str | None
    transcript: list[Message]


def next_move(tx: Tx, task_id: int) -> Assignment | Inspection | None:
    """None when the task has left its slot."""
    while task := gate.at_work(tx, task_id):
        contract, all_steps = tasks.contract_of(tx, task), steps.of(tx, task.id)
        attachments = {
            name: tx.artifact(task.unit, held).decode() for name, held in contract.attachments.items()
        }
        work = (task, contract, keeping.settings_of(tx, task), all_steps, attachments)
        if (
            task.is_reopened
            or task.is_given_back
            or (not task.base and baselines.applies(work[2], task, contract))
        ):
            return Preparation(*work)
        step = all_steps[task.step - 1] if task.stage == Stage.EXECUTE else None
        is_founders = task.stage == Stage.ACCEPT or (step and step.method.by == Doer.FOUNDER)
        if is_founders and (card := cards.latest(tx, acceptance.topic(task))) and card.decided_by:
            acceptance.follow_decision(tx, task, card)
        elif step and step.method.parallel > 1:
            delegation.run_panel(tx, task, step)
        elif task.stage == Stage.LAND and task.base == task.accepted:
            landings.finish_unchanged(tx, task)
        elif duty := _duty(task, step):
            return _assign(tx, Work(*work), duty)
        else:
            return Inspection(*work)
    return None


def _duty(task: Task, step: Step | None) -> Duty | None:
    if step:
        return {Doer.ROLE.value: Duty.EXECUTE, Doer.LEAD.value: Duty.LEAD}.get(step.method.by)
    return Duty.REVIEW if task.stage == Stage.QA else Duty.__members__.get(task.stage.upper())


def _assign(tx: Tx, work: Work, duty: Duty) -> Assignment | None:
    task, now = work.task, work.settings
    run = runs.get(tx, task.run) if task.run else None
    role = (run and now.roles(task.direction).get(run.role)) or _choose_role(tx, work, duty)
    if not role:
        return None
    query = f"{task.title} {work.step.title if task.stage in STEP_STAGES else work.contract.brief[:500]}"
    limit = now.rules(task.direction).memory_characters
    # Judges go by the evidence alone.
    memories = [] if duty in JUDGES else memory.recall(tx, task.unit, role.name, query, limit)
    sees_parts = task.route == "team" and duty in (Duty.LEAD, Duty.REVIEW)
    parts = delegation.outcomes(tx, task) if sees_parts else []
    if not run or run.role != role.name:
        versions = {
            "contract": task.contract,
            "commit": task.candidate or task.accepted,
            "model": now.holding.models[role.file.model].label,
            "memory": [[each.id, each.version] for each in memories],
            "parts": [each.task.id for each in parts if each.task.finished_at is not None],
        }
        task, run = runs.begin(tx, task, role.name, duty.value, compact_json(versions))
    decisions = precedents.concerning(tx, task.unit, query, DECISION_CHARACTERS)
    if duty in JUDGES:  # a default is a role's own text, which nobody has read
        decisions = [each for each in decisions if each.decided_by != cards.DEFAULT]
    is_leading = duty in (Duty.LEAD, Duty.STEER)
    is_answering = duty is Duty.ANSWER
    sees_direction = duty is Duty.STEER or (is_answering and task.unit != HOLDING)
    direction = situation.direction(tx, now, task) if sees_direction else None
    return Assignment(
        *(task, work.contract, now, work.steps, work.attachments, run, role),
        authority=gate.authority_of(tx, task, role.name),
        goals=[*dict.fromkeys(filter(None, map(now.goal, reversed(lineage(task.unit)))))],
        notes=notes.of(tx, task),
        earlier_tasks=[] if duty in (Duty.VERIFY, Duty.ANSWER) else _earlier_tasks(tx, task),
        parts=parts,
        memories=memories,
        decisions=decisions,
        lessons=memory.proposed(tx, task.id) if duty is Duty.REVIEW else [],
        metrics=signals.latest(tx, task.direction, role.file.metrics) if role.file.metrics else {},
        staff=situation.staff(tx, now, task) if is_leading or sees_direction else None,
        direction=direction,
        agenda=agenda.gather(tx) if _is_portfolio_work(work, duty) and not run.length else None,
        sounding=soundings.gather(tx, task, direction) if is_answering else None,
        notices=notices.deliver(tx, task, run) if is_leading else [],
        handoff_note=tx.artifact(task.unit, run.handoff_note).decode() if run.handoff_note else None,
        transcript=runs.transcript(tx, task.direction, run),
    )


def _is_portfolio_work(work: Work, duty: Duty) -> bool:
    kinds = (kind for step in work.steps for kind in step.method.outputs.values())
    return work.task.unit == HOLDING and (
        duty in (Duty.GOVERN, Duty.ANSWER) or bool({"ideas", "organisation"} & {*kinds})
    )


def _earlier_tasks(tx: Tx, task: Task) -> list[Outcome]:
    """A task may wait for another direction's, but it is told nothing of it."""
    needed = "id IN (SELECT needs FROM dependencies WHERE task = ?) AND +direction = ?"
    return [delegation.outcome_of(tx, each) for each in tasks.where(tx, needed, task.id, task.direction)]


def _choose_role(tx: Tx, work: Work, duty: Duty) -> Role | None:
    """The role that was named, or else the nearest with the duty. Without one, the task gets stuck."""
    task, contract, roles = work.task, work.contract, work.settings.roles(work.task.direction)
    barred: set[str | None] = set()
    if duty in JUDGES:
        # Nobody judges work that they did, in this task or in one of its parts.
        parts = [step for part in endings.descendants(tx, task) for step in steps.of(tx, part.id)]
        barred = {step.executor for step in (*work.steps, *parts)}
        if task.stage == Stage.REVIEW:
            barred.add(contract.qa)  # and QA is a second opinion
    named = _named_role(work, duty)
    if named in barred and task.stage != Stage.QA:
        named = None
    if named:
        role = roles.get(named) if named not in barred else None
    else:
        wanted = Duty.LEAD if duty in (Duty.STEER, Duty.GOVERN) else duty
        able = work.settings.usual_roles(task.direction, wanted)
        role = next((each for each in able if each.name not in barred), None)
    if not role:
        needs = f"the role {named}" if named else "a role"
        remedy = "Add one that had no part in the work under roles/, then approve this card."
        corrector.get_stuck(tx, task, f"needs {needs} for `{task.stage}`", remedy)
    return role


def _named_role(work: Work, duty: Duty) -> str | None:
    contract = work.contract
    match duty:
        case Duty.EXECUTE | Duty.LEAD:
            return work.step.method.role or contract.role
        case Duty.VERIFY:
            return work.step.method.verifier
        case Duty.REVIEW:
            return contract.qa if work.task.stage == Stage.QA else contract.reviewer
        case Duty.DECIDE | Duty.MARK:
            return contract.reviewer
        case Duty.STEER:
            return work.settings.lead_of(work.task.direction)
        case Duty.GOVERN:
            return work.settings.holding.lead
        case Duty.ANSWER:
            now, unit = work.settings, work.task.unit
            return (now.holding.lead if unit == HOLDING else now.lead_of(unit)) or "lead"
        case _:
            return None
