"""A holding that the real rules bring to a chosen moment, on a clock that only the test moves."""

from datetime import UTC, datetime

from holdco.amounts import Dimension
from holdco.company import corrector, gate, intake, moves, progress, questions, recovery, slots
from holdco.company.actions import action_records, actions
from holdco.company.contracts import Handoff
from holdco.company.steps import NewStep
from holdco.names import FOUNDER, RUNTIME
from holdco.runtime.desk import Desk
from holdco.transcript import Reply, Said, Stop
from holdco.workspace.schema import TaskOrder
from tests.support.holding import FILES, SCRIPTED, Holding

PUBLISH = {
    "description": "Put a page on the live site",
    "params": {"page": "file"},
    "command": ["./bin/publish"],
    "class": "publication",
}
PRICED = SCRIPTED | {"price": {"input": 2, "output": 10}}
GUIDE = "# Replace a cracked tile\n\n" + "".join(f"{n}. Step {n} of the repair.\n" for n in range(1, 31))


class Stage:
    def __init__(self, root):
        self.now = int(datetime(2031, 3, 4, 9, 0, tzinfo=UTC).timestamp() * 1000)
        self.holding = holding = Holding(root)
        holding.mandate(
            model=PRICED,
            actions={"publish": PUBLISH},
            goals=["Reach 1,000 weekly readers"],
            top={"timezone": "UTC"},
        )
        holding.direction(
            title="Repair blog",
            goal="Publish guides that people return to",
            budget={"usd": 30, "tokens": 2_000_000},
            capabilities=[*FILES, "publish"],
        )
        holding.direction("tools", title="Calculators", budget={"usd": 5})
        self.desk = Desk(holding.workspace, lambda: self.now)

    def declare(self, name, action, rules=None):
        self.holding.mandate(model=PRICED, actions={name: action}, rules=rules, top={"timezone": "UTC"})
        self.holding.direction(title="Repair blog", budget={"usd": 30}, capabilities=[*FILES, name])
        self.desk.tidy()

    def act(self, rule, *arguments):
        return self.desk.act(rule, *arguments)

    def run(self, rule, *arguments):
        with self.desk._one_at_a_time:  # an open cockpit uses the same connection, from its threads
            self.desk.store.actor = RUNTIME
            try:
                return self.desk.store.write(rule, *arguments)
            finally:
                self.desk.store.actor = FOUNDER

    def sql(self, statement):
        with self.desk._one_at_a_time:
            return self.desk.store.connection.execute(statement).fetchall()

    def wait(self, minutes):
        self.now += minutes * 60_000

    def add(self, title, unit="site", **order):
        return self.act(intake.add_task, unit, TaskOrder(title=title, **order))

    def start(self, title, unit="site", **order):
        task = self.add(title, unit, **order)
        assert task in self.run(slots.fill, ())
        return task

    def reply(self, task, text="Working on it.", usd=0.12, charged=None, **calls):
        """One paid model call, in the task's next run."""
        work = self.run(moves.next_move, task)
        cost = {Dimension.USD: Dimension.USD.amount(usd), Dimension.TOKENS: 2400, Dimension.CALLS: 1}
        messages = work.transcript or [Said(f"Task: {work.task.title}\nDuty: {work.run.duty}\nBe brief.")]
        model = work.settings.holding.models["default"]
        held = self.run(gate.begin_call, task, gate.CallPlan("default", model, cost, b"{}", "", messages))
        blocks = [{"type": "text", "text": text}]
        blocks += [
            {"type": "tool_use", "id": "1", "name": name, "input": given} for name, given in calls.items()
        ]
        self.now += 7000
        used = cost | {Dimension.USD: Dimension.USD.amount(charged or usd)}
        self.run(gate.finish_call, held, Reply(blocks, Stop.FINISHED, "script"), used)

    def plan(self, task, *titles):
        self.reply(task, "Each step can be checked alone.")
        self.run(
            progress.submit_plan, task, [NewStep(title, f"{title}: nothing is missing") for title in titles]
        )

    def execute(self, task, usd=0.4):
        self.reply(task, "It is written.", usd, submit_result={"summary": "Written, with sources."})
        self.run(progress.submit_result, task, Handoff("Written, with sources."), None)

    def judge(self, task, accepted=True, reason="It meets the criterion."):
        self.reply(task, "I compared it with the sources.")
        self.run(progress.accept if accepted else corrector.reject, task, reason)

    def ship(self, title, unit="site", usd=0.4):
        task = self.start(title, unit, route="direct")
        self.execute(task, usd)
        self.judge(task)
        assert self.run(moves.next_move, task) is None
        return task

    def ask(self, text="Which name?", options=(), recommendation=None, title="Name the newsletter"):
        task = self.start(title, route="direct")
        self.reply(task)
        question = questions.Question(text, list(options), recommendation, "reversible", None)
        self.run(questions.ask, task, "1", question)
        return task

    def propose(self, task, content=GUIDE, path="guides/tiling.md"):
        self.reply(task, "The guide is ready.", publish={"page": path})
        file = action_records.File(content.encode(), is_verified=True)
        self.run(
            actions.proceed,
            task,
            "1",
            action_records.Proposal("publish", {"page": path}, {"page": file}, "key"),
        )

    def busy_morning(self):
        """T-0003 waits on Q-001 to publish, T-0004 on the question Q-002; T-0005 and T-0006 are at work."""
        self.run(recovery.take_charge, 4242, False)
        self.ship("Mend the broken link", usd=4.2)
        self.ship("Paint calculator", "tools", usd=3.1)
        self.wait(95)
        guide = self.start("Tiling guide", criteria=["A beginner could follow it"])
        self.plan(guide, "Write the guide", "Publish it")
        self.execute(guide)
        self.judge(guide, False, "Two prices have no source.")
        self.execute(guide)
        self.judge(guide)
        self.propose(guide)
        self.wait(20)
        self.ask("What should the newsletter be called?", ["Fix It Friday", "The Toolbox"], "The Toolbox")
        tools = self.start("Starter tool list")
        self.plan(tools, "Choose three tools", "Price them", "Link the page")
        self.execute(tools)
        self.judge(tools)
        self.reply(
            tools, "Prices first.", write_file={"path": "tools.md", "content": "# Tools\n\n- Saw, $12\n"}
        )
        waste = self.start("Allow for waste", "tools")
        self.plan(waste, "Add the allowance", "Test it")
        self.execute(waste)
        self.add("Grout colour chart", kind="polish")
        self.wait(4)
        return self
