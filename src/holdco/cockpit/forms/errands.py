"""The commands that the palette runs as errands. One that asks nothing is run at once, so it only reads."""

from holdco.cockpit.forms.errand import Asked, Errand, file, flag, more, needed, optional

DIRECTION = needed("Direction", "its name", "{direction}")
UNIT = needed("Unit", "a direction, a team or holding", "{unit}")
TASK = needed("Task", "such as T-0001", "{task}")
TABLE = file("a CSV, TSV, XLSX, Markdown or JSON table")
FOR_ROWS = optional("Direction", "for rows that name none", "{direction}", "--direction")
SERVER_TOOL = needed("Tool", "as the list of servers names it")
PREVIEW = "Nothing is changed until you have seen what it would do."

# fmt: off
ERRANDS = (
    Errand("Import tasks from a table or a brief", "task import", [TABLE, FOR_ROWS, more("--sheet Q3")],
           PREVIEW, is_previewed=True),
    Errand("Import signals from a table", "signal import", [TABLE, FOR_ROWS, more("--metric readers")],
           PREVIEW, is_previewed=True),
    Errand("Import roles from subagent files", "role import",
           [file("a file, or a folder of them"), more("--direction site")], PREVIEW, is_previewed=True),
    Errand("Export accepted results as a table", "export",
           [file("a .csv, .xlsx or .json to write", "~/results-{today}.csv", "--output"),
            optional("Direction", "only this one's", "{direction}"), flag("Replace", "--force"),
            more("--since 7d")]),
    Errand("Backup of the whole workspace", "backup", [file("a .tar.gz to write", "~/holdco-{today}.tar.gz")],
           "Work can go on meanwhile."),
    Errand("Night shift: lift the working hours, or keep them again", "night-shift",
           [UNIT, flag("End it", "--off")], "It lasts until the next working period."),
    Errand("Archive a closed direction", "archive", [DIRECTION],
           "Its files, with their history, move into one file under archive/."),
    Errand("Purge a closed direction", "purge", [DIRECTION],
           "Its files and text are erased for good. Its figures, its reports and the chain stay.",
           repeats="Direction"),
    Errand("Roadmap of a direction", "roadmap",
           [DIRECTION, optional("Reached", "a milestone", "", "--reached")]),
    Errand("Decisions that stand", "decision list", is_table=True, opens="decision show"),
    Errand("Decisions: add one", "decision add",
           [UNIT, needed("Decision", "what holds from now on"), optional("Grounds", "why", "", "--grounds")]),
    Errand("Decisions: revoke one", "decision revoke", [needed("Decision", "such as D-001")],
           "Roles are no longer told of it, and its question can be asked again."),
    Errand("Sources: the pages that roles have fetched", "source list --limit=1000", is_table=True,
           opens="source show"),
    Errand("Personal data: who read it, and why", "personal list", is_table=True),
    Errand("Personal data: purge it", "personal purge", [DIRECTION, more("--task T-0001")],
           "The text of tasks that read personal data, and of those told of it, is erased for good.",
           is_previewed=True, repeats="Direction"),
    Errand("Servers and their tools", "server list", is_table=True),
    Errand("Servers: ask for their tools again", "server refresh", [optional("Server", "only this one")],
           "It starts them. No tool is called."),
    Errand("Servers: read a tool's definition", "server show", [SERVER_TOOL]),
    Errand("Servers: class a tool", "server class",
           [SERVER_TOOL, needed("Class", "such as reversible or irreversible"),
            optional("Pin", "as its definition shows it", "", "--pin")],
           "The class holds for as long as the tool's definition stays the same."),
    Errand("Triggers, and when they fire", "trigger list", is_table=True),
    Errand("Collectors, and their last values", "collector list", is_table=True),
    Errand("Collectors: run one now", "collector run",
           [needed("Collector", "its name"), optional("Direction", "only for this one", "", "--direction")]),
    Errand("Signals of every direction", "signal list", is_table=True),
    Errand("Signals: take back a wrong one", "signal remove", [needed("Number", "as the list has it")],
           "An experiment that only it had met is met no longer."),
    Errand("Experiments, and their outcomes", "experiment list", is_table=True),
    Errand("Cards, decided ones too", "card list --all", is_table=True, opens="card show"),
    Errand("Budgets of every unit", "budget show", is_table=True),
    Errand("Roles of every direction", "role list", is_table=True),
    Errand("Routes and workflows", "route list", is_table=True),
    Errand("Templates for new directions", "template list", is_table=True),
    Errand("Templates: make one of a direction", "template export",
           [DIRECTION, Asked("Folder", "where to write it (optional)", is_path=True)]),
    Errand("Cases for evaluations", "case list", is_table=True),
    Errand("Weekly review: read the latest", "weekly show"),
    Errand("Feedback: read a task's pull request now", "task feedback", [TASK],
           "New reviews and failed checks reopen the task."),
    Errand("Read the whole of a command's output", "task output", [needed("Number", "as its cut names it")]),
    Errand("Check the workspace", "check"),
    Errand("Doctor: try git, the sandbox, keys, models and servers", "doctor", [flag("No call", "--no-call")],
           "It makes one small call to each model, which is paid for, unless you choose no call."),
    Errand("Verify the audit log's hash chain", "log verify"),
    Errand("Notifications: send a test", "notify test",
           told="A message goes to every channel under [notify]."),
    Errand("Shutdown of a runtime that has no screen", "shutdown",
           told="This cockpit then takes the work over, and quitting it ends the work."),
)
# fmt: on
