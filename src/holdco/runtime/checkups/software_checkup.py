"""What `holdco check` finds wrong with a direction's repository and toolchains. It fetches nothing."""

from holdco.company.settings import Settings
from holdco.refusal import Refusal
from holdco.tools.founders_git import FoundersGit
from holdco.tools.git import GitError
from holdco.tools.repository import Repository
from holdco.tools.sandbox.reach import find_reach, toolchain_fault
from holdco.workspace.layout import Workspace
from holdco.workspace.secrets import file_of


def software_notes(workspace: Workspace, now: Settings, direction: str) -> list[str]:
    file, root = now.direction(direction), workspace.root
    notes = [toolchain_fault(find_reach([root]), file_of(root, each)) for each in file.sandbox.toolchains]
    if file.repo:
        folder = file_of(root, file.repo).resolve()
        theirs = FoundersGit(Repository(workspace.repository(direction)), folder)
        try:
            notes += theirs.survey(file.base)
            theirs.require_room(file.branch_prefix)
        except (Refusal, GitError, OSError) as error:
            notes.append(str(error))
        else:
            unmatched = (each for each in file.copy_in if not any(folder.glob(each.removesuffix("/**"))))
            notes += (f"copy_in names {each}, which {folder} does not have." for each in unmatched)
    return [f"{direction}: {note}" for note in notes if note]
