"""A small fixed history, made by the real rules, with scripted replies and costs in dollars.

The holding is in Tokyo, so its second week begins on Sunday 9 March at 15:00 UTC.

First week
  T-0001  site, feature, planned. Done in 60 minutes.
          plan .10 | step 1: work .40, check .05 | step 2: work .20, check .30 rejected;
          work .20, check .30 rejected; work .20, check .10 | review .15
          Its executor forecasts readers (met), churn (missed) and sales (never measured).
  T-0002  tools, fix, direct. Done in 30 minutes.
          work .10, a question that takes the founder 3 minutes, work .40 | review .10 returned;
          work .30, review .10 returned; work .10, review .10
Second week
  T-0003  site, feature, team. Done in 10 minutes, on Sunday in UTC.
          lead .20 | its part T-0004: work .30, the lead's review .10 | lead .10 | review .10
  T-0005  site, feature, planned. Stuck, and cancelled on a card that was not timed.
          plan .10 | work .20, check .05 | work .10, check .05 | work .15, check .05 rejected
  T-0006  tools, feature, direct. Still at work: .25
  T-0007  site: the lead answers the founder, .20
  A call of `holdco doctor`, paid by the holding: .05
"""

from holdco.amounts import Dimension
from holdco.company import attention, corrector, decisions, delegation, moves, progress, questions, slots
from holdco.company.budgets import probes
from holdco.company.contracts import Handoff
from holdco.company.leads import conversations
from holdco.company.signals import forecasts, signals
from holdco.company.steps import NewStep
from holdco.workspace.schema import TaskOrder
from tests.cockpit.stage import PRICED, Stage
from tests.support.stepping import moment

EXECUTOR = {"duty": "execute", "instructions": "Write.", "metrics": ["readers", "churn", "sales"]}


class Measured(Stage):
    def __init__(self, root):
        super().__init__(root)
        self.holding.mandate(model=PRICED, top={"timezone": "Asia/Tokyo"})
        self.holding.direction(budget={"usd": 30})
        self.holding.put("directions/site/roles/executor.toml", EXECUTOR)
        self.desk.tidy()

    def at(self, day_and_time):
        self.now = moment(f"2031-03-{day_and_time}Z")

    def planned(self, title, steps):
        task = self.start(title)
        self.reply(task, usd=0.10)
        self.run(
            progress.submit_plan, task, [NewStep(f"Step {each}", "It is right") for each in range(steps)]
        )
        return task

    def verdict(self, task, usd, accepted=True, *remedy):
        if isinstance(self.run(moves.next_move, task), moves.Inspection):  # after rework, of no checks
            self.run(progress.pass_checks, task, 0)
        self.reply(task, usd=usd)
        self.run(progress.accept if accepted else corrector.reject, task, "For a reason.", *remedy)

    def land(self, task):
        assert self.run(moves.next_move, task) is None

    def forecast(self, task, metric, threshold, by="2031-03-08", is_ceiling=False):
        self.run(moves.next_move, task)
        return self.run(forecasts.make, task, "1", forecasts.Claim(metric, is_ceiling, threshold, by))

    def signal(self, metric, value, day=None):
        return self.act(signals.add, "site", metric, value, day)

    def history(self, between=lambda: None):
        for each in (self._guide, self._fix, self._team, self._stuck, self._the_rest):
            each(between)
            between()
        return self

    def _guide(self, between):
        self.at("04T09:00")
        self.signal("readers", 40)
        self.signal("churn", 9)
        task = self.planned("Guide", 2)
        self.forecast(task, "readers", 100)
        self.forecast(task, "churn", 5, is_ceiling=True)
        self.forecast(task, "sales", 1)
        for work, check, accepted in (
            (0.4, 0.05, True),
            (0.2, 0.3, False),
            (0.2, 0.3, False),
            (0.2, 0.1, True),
        ):
            self.execute(task, work)
            between()
            self.verdict(task, check, accepted)
        self.verdict(task, 0.15)
        self.at("04T10:00")
        self.land(task)
        self.at("07T09:00")
        self.signal("readers", 130)
        self.signal("churn", 7)

    def _fix(self, between):
        self.at("09T14:00")
        task = self.start("Fix", "tools", route="direct", kind="fix")
        self.reply(task, usd=0.10)
        self.run(questions.ask, task, "1", questions.Question("Which?", [], None, "reversible", None))
        self.act(decisions.approve, 1, "That one.")
        self.run(slots.fill, ())
        for work, accepted in ((0.4, False), (0.3, False), (0.1, True)):
            self.execute(task, work)
            self.verdict(task, 0.10, accepted)
        self.at("09T14:30")
        self.land(task)
        between()
        self.act(attention.add_time, {1: 3 * 60_000})  # the cockpit saves it later, with no journal entry

    def _team(self, between):
        self.at("09T15:00")
        task = self.start("Series", route="team", role="lead")
        self.reply(task, usd=0.20)
        part = delegation.Part(TaskOrder(title="Part", route="direct"), None, [])
        self.run(delegation.assign, task, "One part.", [part], [], Handoff(""))
        self.run(slots.fill, ())
        between()
        self.execute(task + 1, 0.30)
        self.verdict(task + 1, 0.10)
        self.land(task + 1)
        between()
        self.run(slots.fill, ())
        self.reply(task, usd=0.10)
        self.run(delegation.assign, task, "Done.", [], [], Handoff("Done."))
        self.verdict(task, 0.10)
        self.at("09T15:10")
        self.land(task)

    def _stuck(self, between):
        self.at("11T09:00")
        task = self.planned("Too hard", 3)
        for work in (0.20, 0.10):
            self.execute(task, work)
            self.verdict(task, 0.05)
        self.execute(task, 0.15)
        self.verdict(task, 0.05, False, corrector.Remedy.ESCALATE)
        between()
        self.act(decisions.reject, 2)

    def _the_rest(self, between):
        self.reply(self.start("Calculator", "tools", route="direct"), usd=0.25)
        message = self.act(conversations.send, "site", "How is it going?")
        self.run(slots.fill, ())
        self.reply(message, usd=0.20)
        self.run(conversations.answer, message, "Well.", [])
        used = {Dimension.USD: 50_000, Dimension.TOKENS: 10, Dimension.CALLS: 1, Dimension.HOURS: 1000}
        self.act(probes.finish, self.act(probes.begin, "default", "script", used), used)
        self.at("12T09:00")
