"""The inputs of the file tools. A docstring here is what the model is told."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

_File = Annotated[str, Field(description="The file, from the top of the work folder, such as docs/plan.md")]
_Folder = Annotated[
    str, Field(description="The folder to look in, at every depth; . is the whole work folder")
]
_Glob = Annotated[
    str | None,
    Field(max_length=200, description="Only files that match, such as *.md, *.{js,ts} or src/**/test_*.py"),
]


class _Input(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ReadFile(_Input):
    """Read a text file, PDF, DOCX, XLSX or picture. A long one comes in parts, each saying how to go on."""

    path: _File
    first_line: int = Field(default=1, ge=1, description="The line to start at; the first is 1")
    lines: int = Field(default=2000, ge=1, description="The most lines to return")
    first_column: int = Field(default=1, ge=1, description="Where to start in first_line, if it is very long")
    first_page: int = Field(default=1, ge=1, description="In a PDF, the page to start at")


class WriteFile(_Input):
    """Create a file, with any folders that it needs, or replace all of its content."""

    path: _File
    content: str = Field(description="The whole content of the file")


class EditFile(_Input):
    """Replace exact text in a file, and leave the rest of it as it is."""

    path: _File
    old: str = Field(
        description="The text to replace, exactly as in the file, with enough of it to be unique"
    )
    new: str = Field(description="The text to put in its place; empty to delete it")
    all: bool = Field(default=False, description="Replace every occurrence, not just a unique one")


class DeleteFile(_Input):
    """Delete one file."""

    path: _File


class ListFiles(_Input):
    """List the files that you may read."""

    path: _Folder = "."
    glob: _Glob = None


class SearchFiles(_Input):
    """Find lines in the text files that you may read. Each match comes as path:line: text."""

    pattern: str = Field(max_length=2000, description="A Python regular expression, tried on each line")
    path: _Folder = "."
    glob: _Glob = None
    ignore_case: bool = Field(default=False, description="Match upper and lower case alike")
