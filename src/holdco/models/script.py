"""The provider that replays replies from a file, so that a holding can be rehearsed at no cost."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from holdco.company.faults import Fault, FaultKind
from holdco.models.port import Answer, ModelFault, Request, Usage
from holdco.models.sizes import measure
from holdco.refusal import Refusal
from holdco.text import counted, one_line
from holdco.transcript import Reply, Said, Stop
from holdco.workspace.fields import Count, Duty, Positive, Table, ToolName
from holdco.workspace.model_schema import Model
from holdco.workspace.validation import parse_toml, read_text, validate

CHARACTERS_PER_TOKEN = 4
FRAGMENTS_PER_SECOND = 20
BLANK = re.compile(r"\{([a-z][a-z_]*)\}")

Words = dict[str, str]  # what stands in a brief where its phrases have blanks


def _sendable(arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        json.dumps(arguments, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("a model cannot send a date, a time, inf or nan. Put it in quotes") from None
    return arguments


def _pattern(phrase: str) -> str:
    pieces = BLANK.split(phrase.removeprefix("!"))
    return "".join(
        rf"(?<![\w-])(?P<{piece}>[\w-]+(?:[.,]\d+)*)"
        if place % 2
        else ".*?".join(map(re.escape, piece.split("*")))
        for place, piece in enumerate(pieces)
    )


def _usable(phrase: str) -> str:
    if not phrase.removeprefix("!").strip():
        raise ValueError("a phrase cannot be empty")
    if len(blanks := BLANK.findall(phrase)) > len(set(blanks)):
        raise ValueError("a phrase can have each blank only once")
    return phrase


Phrases = Annotated[
    list[Annotated[str, AfterValidator(_usable)]],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


def _words_in(text: str, phrases: list[str]) -> Words | None:
    """None if the text does not fit."""
    words: Words = {}
    for phrase in phrases:
        found = re.search(_pattern(phrase), text)
        if bool(found) == phrase.startswith("!"):
            return None
        words |= found.groupdict() if found else {}
    return words


class Cued(Table):
    brief: Phrases = Field(
        [], description="Phrases that the run's brief must contain, or after a `!` must not"
    )

    def words_in(self, brief: str) -> Words | None:
        return _words_in(brief, self.brief)


class Turn(Cued):
    text: str | None = Field(None, description="What the model says")
    tool: ToolName | None = Field(None, description="The tool that it calls")
    input: Annotated[dict[str, Any], AfterValidator(_sendable)] = Field({}, description="Its arguments")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.tool is None and self.input:
            raise ValueError("input needs a tool")
        if self.tool is None and self.text is None:
            raise ValueError("a turn needs a tool, a text or both")
        return self

    def filled(self, words: Words) -> "Turn":
        if not words:
            return self
        # A word has no character that JSON escapes, so it can go into the arguments as text.
        said = json.dumps({"text": self.text, "tool": self.tool, "input": self.input})
        return Turn(**json.loads(BLANK.sub(lambda blank: words.get(blank[1], blank[0]), said)))

    @cached_property
    def input_json(self) -> str:
        return json.dumps(self.input, ensure_ascii=False)

    @cached_property
    def streamed(self) -> str:
        call = self.tool and f"{self.tool} {self.input_json}"
        return "\n".join(part for part in (self.text, call) if part)


class Run(Cued):
    duty: Literal[Duty, "steer", "govern", "decide", "answer", "mark"] | None = Field(
        None, description="The stage of work"
    )
    role: str | None = Field(None, description="The role's name")
    direction: str | None = Field(None, description="The direction's name")
    task: str | None = Field(None, description="A glob for the task's title or id")
    step: Count | None = Field(None, description="From 1; 0 outside a step")
    attempt: Positive | None = Field(None, description="From 1")
    instructions: Phrases = Field([], description="As `brief`, for the role's system prompt")
    turns: list[Turn] = Field(description="The replies, in order")

    def matches(self, request: Request) -> bool:
        occasion = request.occasion
        return (
            self.duty in (None, occasion.duty)
            and self.role in (None, occasion.role)
            and self.direction in (None, occasion.direction)
            and self.step in (None, occasion.step)
            and self.attempt in (None, occasion.attempt)
            and (
                self.task is None
                or self.task == occasion.task_title  # even one with brackets, which a glob reads as a set
                or fnmatchcase(occasion.task_title, self.task)
                or fnmatchcase(occasion.task_id, self.task)
            )
            and _words_in(request.system, self.instructions) is not None
        )

    def turns_for(self, brief: str, words: Words) -> Iterator[tuple[Turn, Words]]:
        for turn in self.turns:
            if (own := turn.words_in(brief)) is not None:
                yield turn, words | own


class ScriptFile(Table):
    run: list[Run] = Field([], description="The first entry whose keys all match is used")


class ScriptProvider:
    def __init__(self, model: Model, root: Path) -> None:
        self._model = model
        self._file = root / model.path
        self._stamp: tuple[int, ...] | None = None
        self._runs: list[Run] = []
        self._refresh()

    async def call(self, request: Request, on_text: Callable[[str], None]) -> Answer:
        self._refresh()
        played = sum(isinstance(message, Reply) for message in request.messages)
        brief = next((message.text for message in request.messages if isinstance(message, Said)), "")
        turn = self._turn(request, brief, played)
        await self._stream(turn.streamed, on_text)

        blocks: list[dict[str, Any]] = [{"type": "text", "text": turn.text}] if turn.text else []
        if turn.tool:
            arguments = json.loads(turn.input_json)
            blocks.append(
                {"type": "tool_use", "id": f"script_{played + 1}", "name": turn.tool, "input": arguments}
            )
        size = measure(request, self._model.label)
        uncounted = size.new_bytes + (0 if size.counted_tokens else size.head_bytes)
        usage = Usage(
            input=size.counted_tokens + ceil(uncounted / CHARACTERS_PER_TOKEN),
            output=min(ceil(len(turn.streamed) / CHARACTERS_PER_TOKEN), self._model.max_output_tokens),
        )
        return Answer(Reply(blocks, Stop.FINISHED, self._model.label, usage.total), usage)

    async def close(self) -> None:
        """Nothing stays open between calls."""

    def _refresh(self) -> None:
        label = self._model.path
        try:
            status = self._file.stat()
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if stamp != self._stamp:
                self._runs = validate(ScriptFile, parse_toml(read_text(self._file, label), label), label).run
                self._stamp = stamp
        except (OSError, ValueError) as error:
            sentence = (
                f"The script {one_line(label)} cannot be read: {getattr(error, 'strerror', error)}. "
                "Create it, or correct the model's path in holding.toml."
            )
            raise ModelFault(Fault(FaultKind.SETUP, sentence)) from None
        except Refusal as refusal:
            raise ModelFault(Fault(FaultKind.SETUP, refusal.sentence)) from None

    def _turn(self, request: Request, brief: str, played: int) -> Turn:
        occasion = request.occasion
        for number, run in enumerate(self._runs, 1):
            if not run.matches(request) or (words := run.words_in(brief)) is None:
                continue
            if played < len(turns := [*run.turns_for(brief, words)]):
                turn, words = turns[played]
                return turn.filled(words)
            has = counted(len(turns), "turn") + " for this brief" * (len(turns) < len(run.turns))
            problem = f"run[{number}] has {has}, and turn {played + 1} is needed"
            break
        else:
            problem = "no [[run]] has a reply"
        sentence = (
            f"{self._model.path}: {problem} for duty {occasion.duty}, role {occasion.role}, "
            f'direction {occasion.direction}, task {occasion.task_id} "{one_line(occasion.task_title, 80)}", '
            f"step {occasion.step}, attempt {occasion.attempt}. Add one."
        )
        raise ModelFault(Fault(FaultKind.UNSCRIPTED, sentence))

    async def _stream(self, text: str, on_text: Callable[[str], None]) -> None:
        if not (seconds := self._model.pace_seconds):
            on_text(text)
            return
        count = max(1, min(len(text), round(seconds * FRAGMENTS_PER_SECOND)))
        for index in range(count):
            on_text(text[len(text) * index // count : len(text) * (index + 1) // count])
            await asyncio.sleep(seconds / count)
