"""What holdco recommends on an open card, and why. It is worked out on reading, and decides nothing.

A new kind of card brings one function, and its line in `_adviser`.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, assert_never

from holdco.amounts import Dimension
from holdco.company.cards import RESTORE_TOPIC, Body, Card, Kind
from holdco.company.faults import OF_NO_USE
from holdco.names import HOLDING, RUNTIME, direction_of
from holdco.text import counted, one_line
from holdco.views import card_costs
from holdco.views.advice import Advice, Verdict
from holdco.views.card_costs import Basis, Cost, nothing, unknown
from holdco.views.reading import Reader

if TYPE_CHECKING:
    from holdco.company.settings import Settings


@dataclass(frozen=True, slots=True)
class Case:
    reader: Reader
    now: "Settings"
    card: Card
    body: Body
    blocks: list[int]

    async def work(self) -> Cost:
        return await card_costs.of_work(self.reader, self.now, self.blocks)

    async def budget(self) -> Cost:
        return await card_costs.of_budget(self.reader, self.card.unit)

    async def landing(self) -> Cost:
        later = [each for each in self.blocks if each != self.card.task]
        if later:
            return await card_costs.of_work(self.reader, self.now, later)
        return nothing("the work is done, unless it meets a conflict")

    async def times_approved(self) -> int:
        """How often the founder has said yes to the same request before."""
        ((count,),) = await self.reader.rows(
            "SELECT count(*) FROM cards JOIN artifacts ON hash = cards.body AND direction = ?"
            " WHERE topic = ? AND state = 'approved'"
            " AND json_extract(CAST(artifacts.body AS TEXT), '$.terms.cancelled') IS NULL",
            *(direction_of(self.card.unit), self.card.topic),
        )
        return int(count)


async def advise(case: Case) -> Advice:
    return await _adviser(Kind(case.card.kind))(case)


def _adviser(kind: Kind) -> Callable[[Case], Awaitable[Advice]]:
    match kind:
        case Kind.ACTION:
            return _action
        case Kind.UNKNOWN_OUTCOME:
            return _unknown_outcome
        case Kind.QUESTION:
            return _question
        case Kind.MANUAL:
            return _manual
        case Kind.STUCK:
            return _stuck
        case Kind.BUDGET:
            return _budget
        case Kind.MODEL | Kind.BASE:
            return _fault
        case Kind.SANDBOX:
            return _sandbox
        case Kind.AUTHORITY:
            return _authority
        case Kind.OVERRUN:
            return _overrun
        case Kind.OVERDUE:
            return _overdue
        case Kind.ROADMAP:
            return _roadmap
        case Kind.CHECKPOINT:
            return _checkpoint
        case Kind.ACCEPTANCE:
            return _acceptance
        case Kind.CANON:
            return _canon
        case Kind.PROMOTION:
            return _promotion
        case Kind.OPENING | Kind.FUNDING | Kind.CLOSING | Kind.VERSION:
            return _request
        case Kind.GATE | Kind.REVIEW:
            return _stage
        case Kind.WEEKLY:
            return _weekly
        case _:
            assert_never(kind)


def _approve(ground: str, cost: Cost) -> Advice:
    return Advice(Verdict.APPROVE, "Approve", ground, cost)


def _reject(ground: str, cost: Cost) -> Advice:
    return Advice(Verdict.REJECT, "Reject", ground, cost)


def _first(step: str, ground: str, cost: Cost) -> Advice:
    return Advice(Verdict.LOOK, step, ground, cost)


def _cost_of_call(case: Case) -> Cost:
    name, arguments = case.body.terms["name"], case.body.terms["arguments"]
    if case.body.terms.get("ships"):
        return nothing("it moves no money")
    action = case.now.holding.actions.get(name)
    if action and action.amount and type(arguments.get(action.amount)) in (int, float):
        return card_costs.of_calls(action.amount, [arguments])
    return unknown(f"{name} declares no amount")


async def _action(case: Case) -> Advice:
    terms, cost = case.body.terms, _cost_of_call(case)
    if terms["name"] not in case.now.holding.actions:
        return _reject("the action no longer exists", nothing("it cannot run"))
    if terms.get("firsts"):
        return _reject("it repeats an earlier call", cost)
    if terms["unverified"]:
        return _reject(f"{one_line(terms['unverified'][0], 60)} is not verified", cost)
    if terms["concerns"]:
        return _first("Check it first", one_line(terms["concerns"][0], 300).rstrip("."), cost)
    if terms.get("ships"):
        return _approve("this commit has passed its checks and its review", cost)
    if terms["repeats"]:
        return _first("Check it first", "its task has called this action before", cost)
    if case.body.files:
        return _approve("the files are verified, and no limit is crossed", cost)
    if case.card.card_class == "reversible":
        return _approve("it can be undone, and no limit is crossed", cost)
    return _first("Check the arguments first", "nothing has verified them", cost)


async def _unknown_outcome(case: Case) -> Advice:
    return _first("Look outside first", "a rerun could do it twice", _cost_of_call(case))


async def _question(case: Case) -> Advice:
    if case.card.topic == RESTORE_TOPIC:
        cost = nothing("it books what has been spent already")
        return _first("Read your provider's bill first", "the store cannot know", cost)
    if answer := case.body.recommendation:
        return Advice(Verdict.APPROVE, one_line(answer, 300), "the asking role's choice", await case.work())
    step = "Pick an option" if case.body.options else "Answer in a note"
    return _first(step, "the role recommends nothing", await case.work())


async def _manual(case: Case) -> Advice:
    return _first("Do what it asks first", "holdco takes your word", await case.work())


async def _stuck(case: Case) -> Advice:
    cost = await case.work()
    if cancelled := case.body.terms.get("cancelled"):
        return _reject(f"it was planned to build on {cancelled}", cost)
    if times := await case.times_approved():
        return _reject(f"it is stuck again, after {counted(times, 'fresh start')}", cost)
    if OF_NO_USE in case.body.facts:
        return _first("Check the model first", "it could not use its tools", cost)
    return Advice(Verdict.APPROVE, "Approve, saying what to change", "it has had no fresh start", cost)


async def _budget(case: Case) -> Advice:
    terms, unit = case.body.terms, case.card.unit
    if "ceiling" in terms:
        cost = Cost(Basis.AT_MOST, terms["amount"], f"more from the budget of {unit}")
        if times := await case.times_approved():
            return _reject(f"it is unfinished after {counted(times, 'raise')} of its ceiling", cost)
        return _approve("its ceiling has not been raised before", cost)
    if terms["dimension"] == Dimension.USD:
        cost = Cost(Basis.AT_MOST, terms["additions"][unit], f"what {unit} may then spend besides")
    else:
        cost = await case.budget()
    if HOLDING in terms["additions"]:
        return _first("Check that you can afford it", "it raises the mandate", cost)
    if await case.reader.rows(
        "SELECT 1 FROM tasks WHERE state = 'done' AND direction = ?1 AND route != 'steer' AND +parent IS NULL"
        " AND (unit = ?2 OR unit GLOB ?2 || '/*') LIMIT 1",
        *(direction_of(unit), unit),
    ):
        return _approve(f"the mandate covers it, and {unit} has shipped work", cost)
    return _first("Look at its tasks first", f"{unit} has shipped nothing yet", cost)


async def _fault(case: Case) -> Advice:
    return _first("Mend the cause first", "otherwise it is likely to fail again", await case.work())


async def _sandbox(case: Case) -> Advice:
    return _first("Install a sandbox first", "both options expose your files", await case.work())


async def _authority(case: Case) -> Advice:
    cost = await case.work()
    if HOLDING in case.body.terms["holders"]:
        return _reject("it is beyond the mandate that you set", cost)
    return _first("Weigh the reason first", "the mandate allows it, but it lasts", cost)


async def _overrun(case: Case) -> Advice:
    cost = await case.budget()
    cost = replace(cost, words=f"{cost.words}, barring another overrun")
    if times := await case.times_approved():
        return _reject(f"it has overrun again, after being resumed {counted(times, 'time')}", cost)
    return _first("Check the model's server first", "it billed past the limit", cost)


async def _overdue(case: Case) -> Advice:
    cost = await card_costs.of_work(case.reader, case.now, [case.card.task or 0])
    if await case.reader.rows("SELECT 1 FROM tasks WHERE id = ? AND started_at IS NULL", case.card.task):
        return _first("Reject unless it is still wanted", "it has not started", cost)
    return _approve("it has started, and cancelling loses that work", cost)


async def _roadmap(case: Case) -> Advice:
    milestones, cost = case.body.terms["milestones"], await case.budget()
    unstarted = await case.reader.rows(
        "SELECT milestone FROM tasks WHERE state IN ('backlog', 'queued', 'blocked') AND direction = ?"
        " AND milestone != '' AND started_at IS NULL AND +parent IS NULL",
        case.card.unit,
    )
    titles = {each["title"] for each in milestones}
    if dropped := sum(title not in titles for (title,) in unstarted):
        return _first("Compare it with the old one first", f"it cancels {counted(dropped, 'task')}", cost)
    has_checkpoint = any(each["is_checkpoint"] for each in milestones)
    ground = (
        "only you can say that it fits the goal" if has_checkpoint else "no checkpoint will ask you again"
    )
    return _first("Read it first", ground, cost)


async def _checkpoint(case: Case) -> Advice:
    cost = await case.budget()
    ((accepted, unfinished),) = await case.reader.rows(
        "SELECT total(state = 'done'), total(finished_at IS NULL) FROM tasks WHERE state IN ('backlog',"
        " 'queued', 'active', 'review', 'blocked', 'done') AND direction = ? AND milestone = ?"
        " AND +parent IS NULL",
        *(case.card.unit, case.body.terms["milestone"]),
    )
    if unfinished:
        return _first("Wait for its work", f"it has {counted(int(unfinished), 'unfinished task')}", cost)
    if not accepted:
        return _reject("no task has been accepted for it", cost)
    if not case.body.terms["is_reported"]:
        return _first("Look at the results first", "its lead has not reported it", cost)
    return _approve(f"its lead reports it, with {counted(int(accepted), 'task')} accepted", cost)


async def _acceptance(case: Case) -> Advice:
    terms = case.body.terms
    if findings := terms.get("findings"):
        return _first("Check it first", one_line(findings[0], 300).rstrip("."), await case.work())
    if not terms["is_reviewed"]:
        cost = await case.budget() if terms["files_tasks"] else await case.work()
        return _first("Read it first", "the workflow leaves this judgement to you", cost)
    if count := terms["open_questions"]:
        return _first("Read it first", f"it leaves {counted(count, 'open question')}", await case.landing())
    return _approve("it passed its review, with no open question", await case.landing())


async def _canon(case: Case) -> Advice:
    deleted = [path for path in case.body.terms["paths"] if f"after/{path}" not in case.body.files]
    ground = f"it deletes {one_line(deleted[0], 60)}" if deleted else "later work is held to the canon"
    return _first("Read the diff first", ground, await case.landing())


async def _promotion(case: Case) -> Advice:
    cost = nothing("it spends no money, but later calls can run without your word")
    if case.card.card_class == "irreversible":
        ground = "its record meets your bar, but its calls cannot be undone"
        return Advice(Verdict.APPROVE, "Approve with a condition", ground, cost)
    return _approve("its record meets the bar in your rules", cost)


async def _request(case: Case) -> Advice:
    usd, kind = case.body.terms["usd"], case.card.kind
    if kind == Kind.VERSION:
        ground = "its cases pass" if case.body.terms["is_proven"] else "no cases have tried it"
        return _first("Read the diff first", ground, nothing("its budget stays"))
    if kind == Kind.CLOSING:
        return _first("Weigh the figures first", "it cannot be undone", nothing("what is left comes back"))
    cost = Cost(Basis.AT_MOST, usd, "what it may then spend")
    if (case.body.terms.get("ends") or [""])[-1] == HOLDING:
        cost = nothing("the money comes back")
    if kind == Kind.OPENING:
        return _first("Weigh the idea first", "nothing outside has tested it", cost)
    if case.body.terms["is_expansion"]:
        return _approve("a signal has met what was fixed in advance", cost)
    return _first("Weigh the reason first", "no new evidence is behind it", cost)


async def _stage(case: Case) -> Advice:
    option, ground = case.body.terms["advice"]
    cost = nothing("it works within what is left")
    if usd := case.body.terms.get("usd"):
        cost = Cost(Basis.AT_MOST, usd, "for `expand`, and nothing otherwise")
    if option in case.body.options:
        return Advice(Verdict.APPROVE, f"Pick `{option}`", ground, cost)
    return _first(option, ground, cost)


async def _weekly(case: Case) -> Advice:
    terms, cost = case.body.terms, unknown("one evaluation if the role has cases, and otherwise nothing")
    if terms["marked_by"] == RUNTIME:
        return _first("Check the mark first", "it is code's guess, and its wording is general", cost)
    if terms["tasks"] < 2:
        return _first("Reject unless it will recur", "it has happened in only one task", cost)
    return _first("Read the rule first", f"a role wrote it, from {counted(terms['tasks'], 'task')}", cost)
