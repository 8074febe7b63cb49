"""A field that names a file."""

from os.path import expanduser
from pathlib import Path

from holdco.cockpit.widgets.fields import LineField
from holdco.refusal import Refusal


class PathField(LineField):
    def path_from(self, folder: Path) -> Path:
        """A terminal puts quotes around a file that is dropped on it."""
        if not (typed := self.value.strip().strip("'\"")):
            raise Refusal("no_file", "Name a file.")
        return folder / expanduser(typed)  # noqa: PTH111 (Path's raises for an unknown ~user)
