"""An errand is a `holdco` command that the cockpit runs, so its logic and words exist once."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import expanduser

from holdco.cockpit.forms.form import Answers, Field
from holdco.refusal import Refusal

NO, YES = "no", "yes"


@dataclass(frozen=True)
class Asked(Field):
    """Its value may have {direction}, {unit} or {task}, of the selection, and {today}."""

    option: str = ""  # without one, it is an argument
    is_path: bool = False

    def words(self, answer: str) -> list[str]:
        if self.is_path:
            answer = _path_of(answer)
        if tuple(self.choices) == (NO, YES):
            return [self.option] * (answer == YES)
        return [f"{self.option}={answer}" if self.option else answer] * bool(answer)


@dataclass(frozen=True)
class MoreOptions(Asked):
    option: str = "--"

    def words(self, answer: str) -> list[str]:
        try:
            return shlex.split(answer)
        except ValueError as error:
            raise Refusal("bad_value", f"{self.label}: {error}.") from None


@dataclass(frozen=True)
class Errand:
    title: str
    command: str
    asks: Sequence[Asked] = ()
    told: str = ""  # above the fields
    is_table: bool = False
    opens: str = ""  # the command that Enter gives a row's first word to
    is_previewed: bool = False
    repeats: str = ""  # the label of an answer that is typed again, to confirm what cannot be undone

    def fields(self, names: Mapping[str, str]) -> list[Field]:
        fields: list[Field] = [replace(each, value=each.value.format_map(names)) for each in self.asks]
        again = Field(
            "Confirm", f"type the {self.repeats.lower()} again", is_needed=True, is_confirmation=True
        )
        return fields + [again] * bool(self.repeats)

    def words(self, answers: Answers) -> list[str]:
        """Arguments follow `--`, so that none is taken for an option."""
        if self.repeats and answers["Confirm"] != answers[self.repeats]:
            raise Refusal("unconfirmed", f"Type {answers[self.repeats]} to confirm it.")
        options, arguments = ["--yes"] * bool(self.repeats), list[str]()
        for each in self.asks:
            (options if each.option else arguments).extend(each.words(answers[each.label]))
        return [*self.command.split(), *options, *["--"] * bool(arguments), *arguments]

    def paths(self, answers: Answers) -> list[str]:
        return [_path_of(answers[each.label]) for each in self.asks if each.is_path]

    def trial(self, answers: Answers) -> list[str]:
        """One that wants --yes says without it what it would do, and refuses."""
        words = self.words(answers)
        if self.repeats:
            return [each for each in words if each != "--yes"]
        place = len(self.command.split())
        return [*words[:place], "--dry-run", *words[place:]]


def _path_of(answer: str) -> str:
    """A terminal puts quotes around a file that is dropped on it. A lone dash would be standard input."""
    path = expanduser(answer.strip("'\""))  # noqa: PTH111 (Path's raises for an unknown ~user)
    return "./" * path.startswith("-") + path


def needed(label: str, hint: str, value: str = "", option: str = "") -> Asked:
    return Asked(label, hint, value, is_needed=True, option=option)


def optional(label: str, hint: str, value: str = "", option: str = "") -> Asked:
    return Asked(label, f"{hint} (optional)", value, option=option)


def file(hint: str, value: str = "", option: str = "") -> Asked:
    return Asked("File", hint, value, is_needed=True, option=option, is_path=True)


def flag(label: str, option: str) -> Asked:
    return Asked(label, choices=(NO, YES), option=option)


def more(example: str) -> Asked:
    return MoreOptions("Options", f"as the command takes them, such as {example}")
