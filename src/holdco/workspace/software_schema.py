"""What a direction's file may say of the founder's repository, and of what its commands can reach."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from holdco.workspace.fields import Glob, Seconds, Table, Variable

LOCK_FILES = [
    *("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*", "*.lock"),
    *("package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb"),
    *("pnpm-workspace.yaml", ".npmrc", ".nvmrc", ".python-version", ".tool-versions", "Pipfile"),
    *("go.mod", "go.sum", "Cargo.toml", "Gemfile", "composer.json", "pom.xml", "*.gradle", "*.gradle.kts"),
]
Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
Ref = Annotated[str, Field(pattern=r"^\w[^\s~^:?*\[\\]*$")]


class Sandbox(Table):
    toolchains: list[Text] = Field([], description="Folders to show read-only. Each one's bin/ goes on PATH")
    env: dict[Variable, Annotated[str, Field(pattern=r"^[^\x00]*$")]] = Field(
        {}, description="Values for every command. Roles can read them"
    )
    ports: list[Annotated[int, Field(ge=1024, le=65535)]] = Field(
        [], description="Ports of 127.0.0.1 that commands may reach, such as a test database's"
    )
    network: bool = Field(False, description="The whole network, this machine's own services included")
    caches: list[Glob] = Field([], description="More caches and build output, which never land")


class Software(Table):
    repo: Text | None = Field(None, description="Your git checkout. Each task lands on a branch of its own")
    base: Ref | None = Field(
        None, description="Such as `main` or `origin/main`; its default branch when left out"
    )
    branch_prefix: Ref = Field("holdco/", description="Begins the name of each task's branch")
    setup: list[Text] = Field([], description="Commands that make a checkout build. They have the network")
    setup_seconds: Seconds = Field(1800, description="Time limit of each")
    lock_files: list[Glob] | None = Field(
        None, description="A change to these runs the setup again; the usual ones when left out"
    )
    copy_in: list[Glob] = Field([], description="Ignored files of your checkout that every task gets")
    checks: list[Text] = Field([], description="What every task must pass. They run on the base first")
    ship: Literal["nothing", "push", "open_pr"] = Field(
        "nothing", description="What you are asked to approve when a task has landed on its branch"
    )
    sandbox: Sandbox = Field(Sandbox.model_construct(), description="What its commands can reach")

    @model_validator(mode="after")
    def _has_its_repository(self) -> Self:
        needing = self.model_fields_set & {"base", "branch_prefix", "setup", "lock_files", "copy_in", "ship"}
        if needing and not self.repo:
            raise ValueError(f"{min(needing)} needs a repo")
        if self.repo and ("://" in self.repo or self.repo.startswith("git@")):
            raise ValueError("repo is a folder on this machine. Clone it, and name the clone")
        return self

    @property
    def locks(self) -> list[str]:
        return LOCK_FILES if self.lock_files is None else self.lock_files

    @property
    def is_prepared(self) -> bool:
        """Whether there is anything to do before a task's first run."""
        return bool(self.repo or self.checks)
