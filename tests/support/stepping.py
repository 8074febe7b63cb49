"""The dispatcher's rules, one look at a time and on a clock that the test sets. No model is called."""

from contextlib import contextmanager
from datetime import datetime

from holdco.company import landings, recovery, tasks
from holdco.company.dispatch import dispatch
from holdco.names import task_label, task_number
from holdco.runtime.desk import Desk
from holdco.runtime.lock import try_lock
from holdco.views.tasks import task_detail


def moment(iso):
    return round(datetime.fromisoformat(iso).timestamp() * 1000)


class Stepper:
    def __init__(self, holding, now):
        self.now = moment(now)
        self.desk = Desk(holding.workspace, lambda: self.now)
        self.act = self.desk.act
        self.orders = None

    def look(self, at=None, driven=()):
        """Returns the tasks that it started."""
        self.now = moment(at) if at else self.now
        self.orders = self.act(dispatch, [task_number(each) for each in driven], True)
        return [task_label(task) for task in self.orders.start]

    def finish(self, *labels):
        for label in labels:
            self.act(lambda tx, task: landings.finish_unchanged(tx, tasks.get(tx, task)), task_number(label))

    def interrupt(self, label):
        self.act(recovery.release, task_number(label), "it was stopped")

    def why(self, label):
        return self.desk.read(task_detail, task_number(label)).line.waiting_on


@contextmanager
def stepping(holding, now="2026-03-02T12:00Z"):
    """A Monday, unless told otherwise."""
    stepper = Stepper(holding, now)
    with stepper.desk, try_lock(holding.workspace):
        stepper.act(recovery.take_charge, 1, False)
        yield stepper
