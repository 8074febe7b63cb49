"""Every command of the first screen, in the palette's order. Keys are given to them in `keys.py`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from holdco.cockpit.actions import Actions as Do
from holdco.cockpit.selection import Selection as It
from holdco.company.units import UnitState
from holdco.names import HOLDING

ACTIVE, PAUSED, STOPPED = UnitState.ACTIVE, UnitState.PAUSED, UnitState.STOPPED

Run = Callable[[Do], Awaitable[object]]


@dataclass(frozen=True)
class Offer:
    title: str  # with {card}, {task}, {unit} or {direction}. Empty if it has only a key
    run: Run
    like: str = ""  # the `holdco` commands whose work it does or leads to, with commas between
    applies: Callable[[It], bool] = lambda _: True  # and so is offered
    name: str = ""  # by which a key calls it
    hint: str = ""  # in the footer


def opens(screen: str) -> Run:
    return lambda do: do.show(screen)


def opens_there(screen: str) -> Run:
    """On the selected direction, if there is one."""
    return lambda do: do.show(screen, do.selection.direction or None)


# fmt: off
OF_THE_SELECTION = (
    Offer("Add a task", Do.new_task, "task add", It.has_directions, "new_task", "new"),
    Offer("Approve {card}", Do.approve, "card approve", It.has_card, "approve", "approve"),
    Offer("Reject {card}", Do.reject, "card reject", It.has_card, "reject", "reject"),
    Offer("Snooze {card}", Do.snooze, "card snooze", It.has_card, "snooze", "snooze"),
    Offer("", Do.why, "why, transcript", It.is_anything, "why", "why"),
    Offer("", Do.edit, "task take", It.is_anything, "edit", "edit"),
    Offer("", lambda do: do.join_in("return"), "task return", It.is_task, "give_back"),
    Offer("", lambda do: do.join_in("revise"), "task revise", It.is_task, "revise"),
    Offer("Watch the output of {task}", Do.watch_selected, "transcript", It.is_task),
    Offer("Open {task}: steps, attempts, diff and cost", Do.open_task, "task show", It.is_task, "open_task",
          "open"),
    Offer("Stop the run of {task}", lambda do: do.ask_about_task("stop"), "task stop", It.is_at_work),
    Offer("Resume {task}", lambda do: do.ask_about_task("resume"), "task resume", It.is_stopped),
    Offer("Cancel task {task}", Do.cancel, "task cancel", It.is_unfinished),
    Offer("Make a case from {task}", Do.make_case, "case make", It.is_task, "make_case"),
    Offer("Ask the lead of {direction}", Do.converse, "ask", It.is_in_direction, "converse", "ask"),
    Offer("Ask the lead of the holding", lambda do: do.converse(HOLDING), "ask", It.is_anything),
    Offer("Send a note to the selection", Do.note, "note", It.is_open, "note", "tell"),
    Offer("Pause the holding", Do.pause, "pause", lambda it: it.holding_is(ACTIVE), "pause", "pause"),
    Offer("Resume the holding", Do.pause, "resume", lambda it: it.holding_is(PAUSED, STOPPED),
          "pause", "resume"),
    Offer("Stop the holding, cutting calls in flight", lambda do: do.switch("stop", HOLDING), "stop",
          lambda it: it.holding_is(ACTIVE, PAUSED)),
    Offer("Change the budget of the holding", lambda do: do.budget(HOLDING), "budget set", It.is_anything),
    Offer("Pause {unit}", lambda do: do.switch_selected("pause"), "direction pause",
          lambda it: it.unit_is(ACTIVE)),
    Offer("Resume {unit}", lambda do: do.switch_selected("resume"), "direction resume",
          lambda it: it.unit_is(PAUSED, STOPPED)),
    Offer("Stop {unit}, cutting calls in flight", lambda do: do.switch_selected("stop"), "direction stop",
          lambda it: it.unit_is(ACTIVE, PAUSED)),
    Offer("Change the budget of {unit}", Do.budget, "budget set", It.is_in_direction, "budget", "budget"),
    Offer("", Do.budget, "budget set", It.is_open, "budget", "budget"),
    Offer("Close {unit}", Do.close, "direction close", It.is_in_direction, "close", "close"),
    Offer("Read the detail of the selection", Do.read_detail, "task show, card show", It.is_anything),
    Offer("Edit the file of {direction}", lambda do: do.edit_unit(do.selection.direction), "",
          It.is_in_direction),
)
OF_THE_HOLDING = (
    Offer("Portfolio: compare the directions, and see the ideas", Do.portfolio,
          "portfolio, direction show, idea list, idea show", name="portfolio", hint="portfolio"),
    Offer("Task board: every task, by state", opens_there("browsing.task_board:TaskBoard"), "task list",
          name="task_board", hint="board"),
    Offer("Organisation chart: roles, grants and autonomy",
          opens_there("browsing.organisation:OrganisationScreen"), "role show", name="organisation"),
    Offer("Memory: browse, search and correct it", opens("browsing.memory:MemoryScreen"),
          "memory list, memory search, memory show, memory add, memory correct, memory delete",
          name="memory"),
    Offer("Spend over time, and runway", opens_there("browsing.spend:SpendScreen"), "portfolio",
          name="spend"),
    Offer("Metrics: speed, quality and cost", opens("metrics.screen:MetricsScreen"), "metrics",
          name="metrics"),
    Offer("Autonomy of each role", opens("autonomy:AutonomyScreen"),
          "autonomy show, autonomy set, autonomy revoke", name="autonomy"),
    Offer("Versions of roles, workflows and rules", opens("versions.screen:VersionsScreen"),
          "version list, version show, version rollback, version reason", name="versions"),
    Offer("Evaluations: run cases, and compare set-ups", opens("evaluations.screen:EvaluationsScreen"),
          "eval, compare, evaluation list, evaluation show, evaluation cancel", name="evaluations"),
    Offer("Weekly review: prepare it now", Do.prepare_weekly, "weekly prepare"),
    Offer("Digest since your last visit", Do.digest, "digest"),
    Offer("Why: trace an id or a landed file", Do.trace, "why"),
    Offer("Search the audit log", Do.search, "log"),
    Offer("Filter this pane", Do.filter, name="filter", hint="filter"),
    Offer("Export the audit log as JSON Lines", opens("dialogs.journal_export:JournalExportDialog"), "log"),
    Offer("Assess a table of candidate jobs", opens("dialogs.assessment:AssessmentDialog"), "assess"),
    Offer("Edit holding.toml", lambda do: do.edit_unit(HOLDING)),
    Offer("Edit your own settings and keys", Do.edit_own_settings),
    Offer("Help", Do.help, name="help"),
    Offer("Quit", Do.quit, name="quit"),
    Offer("Quit, and leave the work running in the background", Do.leave_running, "run"),
)
# fmt: on
OFFERS = (*OF_THE_SELECTION, *OF_THE_HOLDING)
