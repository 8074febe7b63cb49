"""The holding changes an organisation only as a whole new version, which the founder sees as a diff."""

from holdco.company import organisation, units
from holdco.company.portfolio import designs
from holdco.company.versions import proposals
from holdco.names import task_label
from holdco.store.transaction import Tx
from holdco.workspace.layout import direction_file


def propose(tx: Tx, typed: str, design_task: int, reason: str) -> str:
    """Returns what its author is told."""
    direction = units.find_direction(tx, typed)
    design, author = designs.accepted(tx, design_task)
    files = designs.files_of(tx, direction, design, author)
    for path, data in files.items():  # a designed workflow replaces the present one whole
        files[path] = dict.fromkeys(organisation.in_force(tx, path)) | data
    if lead := design.get("lead"):
        files[direction_file(direction)] = {"lead": lead}
    concerns = [f"A new organisation, designed in {task_label(design_task)}, is yours to approve."]
    version = proposals.propose(tx, direction, files, reason, task=design_task, concerns=concerns)
    return proposals.standing(version)
