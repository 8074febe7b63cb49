"""`holdco init`"""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import click

from holdco.amounts import Dimension
from holdco.cli.context import named_folder
from holdco.cli.output import say, section
from holdco.cli.workspaces import folder_argument
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.text import listed, one_line, printable
from holdco.workspace import starters
from holdco.workspace.layout import HOLDING_FILE, Workspace, direction_file
from holdco.workspace.revisions import Data
from holdco.workspace.secrets import HOSTED_KEY_VARIABLES
from holdco.workspace.starters import DIRECTION, Choices

Answer = TypeVar("Answer")

PROVIDERS = ("anthropic", "openai", "script")
THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
NO_TEMPLATE = "none"


@dataclass(frozen=True)
class Brought:
    """What came of a template."""

    lacks: Sequence[str] = ()
    actions: Sequence[str] = ()
    inboxes: Sequence[str] = ()


@dataclass(frozen=True)
class Interview:
    flags: dict[str, Any]
    can_ask: bool

    def answer(self, flag: str, question: str, default: str | None, read: Callable[[str], Answer]) -> Answer:
        """The flag, or else what is typed, or else the default. A typed mistake is asked again."""
        given, option = self.flags[flag], f"--{flag.replace('_', '-')}"
        if given is None and self.can_ask:
            while True:
                try:
                    return read(click.prompt(question, default, show_default=bool(default)).strip())
                except Refusal as refusal:
                    say(f"  {refusal.sentence}")
        if (typed := default if given is None else given) is None:
            raise click.UsageError(f"{option} is needed. {question}.")
        try:
            return read(typed.strip())
        except Refusal as refusal:
            raise click.BadParameter(printable(refusal.sentence), param_hint=option) from None


@click.command()
@folder_argument
@click.option("--goal", help="What the holding is for.")
@click.option("--budget", metavar="USD", help="All that it may spend; 20 by default. `main` gets half.")
@click.option(
    "--provider",
    metavar="NAME",
    help="anthropic (the default); openai: any compatible server; or script: the tutorial's replies.",
)
@click.option("--base-url", metavar="URL", help="The server's address, such as http://127.0.0.1:11434/v1.")
@click.option("--model", metavar="ID", help="The provider's id for the model.")
@click.option("--price", metavar="IN/OUT", help="Dollars per million tokens, such as 2/10; or 0.")
@click.option("--key-env", metavar="VARIABLE", help="The variable that holds the key.")
@click.option("--template", help="What `main` is opened from. By default, it is a plain direction.")
@click.option("--name", help="The holding's name.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, and take the defaults.")
def init(folder: Path | None, name: str | None, yes: bool, **flags: Any) -> None:
    """Create a workspace with one direction, `main`. On a terminal, it asks what the options leave out."""
    folder = folder or named_folder() or Path()
    starters.require_unused(folder)
    interview = Interview(flags, can_ask=not yes and sys.stdin.isatty() and sys.stdout.isatty())
    usual = starters.blank(HOLDING_FILE)
    goal = interview.answer("goal", "What is the holding for? One sentence", "", _text)
    usd = interview.answer(
        "budget", "The most that it may ever spend, in dollars", str(usual["mandate"]["budget"]["usd"]), _usd
    )
    model = _model(interview, usual["models"]["default"])
    choices = Choices(name and _text(name), goal, usd, model, _template(interview, folder))
    written = starters.create(folder, choices)
    brought = _open_from_template(folder, choices, usd, written) if choices.template else Brought()
    say(
        *[""] * interview.can_ask,
        f"Created {listed([*map(str, written)])}"
        + (f", and opened {DIRECTION} from {choices.template}." if choices.template else "."),
        f"It may spend ${usd:,} in all, of which {DIRECTION} has ${starters.share_of(usd):,}.",
    )
    section(f"{DIRECTION} does not get these until {HOLDING_FILE} has them", brought.lacks)
    section(f"Actions added to {HOLDING_FILE} and its mandate", brought.actions)
    if "path" in model:  # the tutorial says what to type next
        say(f"Replies come from {model['path']}, which knows only the tutorial's tasks. Costs are simulated.")
        return
    section("Type next", _next_commands(folder, model, brought.inboxes))
    say(
        "",
        "`doctor` checks everything, with one tiny call to the model. `holdco` opens the cockpit;",
        "without a screen, use `holdco run --until-idle`, then `holdco card list` for what needs you.",
    )


def _model(interview: Interview, usual: Data) -> Data:
    question = "Provider: anthropic, openai for a local or compatible server, or script for the tutorial"
    provider = interview.answer("provider", question, "anthropic", _provider)
    if provider == starters.SCRIPTED["provider"]:
        return _scripted(interview)
    if provider == usual["provider"]:
        where = "Address of the server (Enter for Anthropic's own)"
        address = interview.answer("base_url", where, "", lambda typed: typed and _address(typed))
        defaults = usual
    else:
        where = "Address of the server, such as http://127.0.0.1:11434/v1"
        address, defaults = interview.answer("base_url", where, None, _address), {}
    name = interview.answer("model", "The model's id", defaults.get("name"), _model_id)
    # The usual key is left unnamed, or it would follow a later edit of the provider or its address.
    if address:
        question = "Name of the variable that holds its key (Enter for no key)"
        variable = interview.answer("key_env", question, "", _variable)
    else:
        variable = replace(interview, can_ask=False).answer("key_env", "", "", _variable)
    said = {"provider": provider, "name": name, "api_key_env": variable, "base_url": address}
    model: Data = {key: value for key, value in said.items() if value}
    if interview.flags["price"] is not None or (model != usual and not _has_known_price(model)):
        # Offered to a person, who sees it; a script must state it, since an unknown price is never zero.
        offered = "0" if interview.can_ask and urlsplit(address).hostname in THIS_MACHINE else None
        question = "Its price in dollars per million tokens, as IN/OUT such as 2/10, or 0 if it is free"
        model["price"] = interview.answer("price", question, offered, _price)
    return model


def _scripted(interview: Interview) -> Data:
    for flag in ("base_url", "model", "key_env"):
        if interview.flags[flag] is not None:
            raise click.UsageError(f"--{flag.replace('_', '-')} is for a real model, and not for a script.")
    return starters.SCRIPTED | {
        "price": replace(interview, can_ask=False).answer("price", "", "2/10", _price)
    }


def _has_known_price(model: Data) -> bool:
    from holdco.models.port import ModelFault
    from holdco.models.prices import rates_for
    from holdco.workspace.model_schema import Model
    from holdco.workspace.validation import validate

    try:
        rates_for(validate(Model, model, "The model"))
    except (ModelFault, Refusal):
        return False
    return True


def _template(interview: Interview, folder: Path) -> str | None:
    from holdco.workspace.direction_templates import every_template, find_template

    if interview.can_ask and interview.flags["template"] is None:
        known = {NO_TEMPLATE: "A plain direction, which does the tasks that you give it."}
        known |= {name: each.description for name, each in every_template(Workspace(folder)).items()}
        section("Templates", (f"{name:<17} {one_line(about, 120)}" for name, about in known.items()))
    return interview.answer(
        "template",
        "Template",
        NO_TEMPLATE,
        lambda typed: None if typed == NO_TEMPLATE else find_template(Workspace(folder), typed).name,
    )


def _open_from_template(folder: Path, choices: Choices, usd: float, written: list[Path]) -> Brought:
    """A refusal leaves no workspace."""
    from holdco.company import settings
    from holdco.company.founding import open_as_founder
    from holdco.company.opening import Opening

    workspace = Workspace.at(folder)
    limits = {Dimension.USD: Dimension.USD.amount(starters.share_of(usd))}
    opening = Opening(DIRECTION, limits, template=choices.template, goal=choices.goal or None)
    desk = Desk(workspace)
    try:
        opened = desk.act(open_as_founder, opening, {})
        triggers = desk.act(settings.current).direction(DIRECTION).triggers.values()
    except Refusal:
        shutil.rmtree(workspace.state)
        for file in written:
            file.unlink()
        raise
    finally:
        desk.close()
    lacks = [
        *(f"{each}, in mandate.capabilities" for each in opened.narrowed),
        *(
            f"the action {each}; then add it to {' and '.join(paths)}"
            for each, paths in opened.left_out.items()
        ),
    ]
    return Brought(lacks, list(opened.declared), [each.inbox for each in triggers if each.inbox])


def _next_commands(folder: Path, model: Data, inboxes: Sequence[str]) -> list[str]:
    """With no comments after them, which zsh would take for arguments."""
    usual = None if "base_url" in model else HOSTED_KEY_VARIABLES[model["provider"]]
    variable = model.get("api_key_env", usual)
    return [
        f"cd {shlex.quote(str(folder))}" if folder.resolve() != Path.cwd() else "",
        f"export {variable}=your-key" if variable and not os.environ.get(variable) else "",
        "holdco doctor",
        *(_filling(inboxes[0]) if inboxes else [f'holdco task add {DIRECTION} "Your first task"']),
        "holdco",
    ]


def _filling(inbox: str) -> list[str]:
    place = shlex.quote(f"directions/{DIRECTION}/{inbox}/")
    return [f"cat {direction_file(DIRECTION)}", f"mkdir -p {place} && cp YOUR-FILES {place}"]


def _text(typed: str) -> str:
    return " ".join(printable(typed).split())


def _usd(typed: str) -> float:
    return Dimension.USD.figure(Dimension.USD.parse(typed))


def _price(typed: str) -> Data:
    figures = [*map(_usd, typed.split("/"))]
    if len(figures) != 2 and figures != [0]:
        raise Refusal("bad_amount", "Write the prices of input and output, such as 2/10, or 0.")
    return {"input": figures[0], "output": figures[-1]}


def _provider(typed: str) -> str:
    if typed.lower() not in PROVIDERS:
        raise Refusal("bad_answer", "Write anthropic, script, or openai for Ollama, llama.cpp or a gateway.")
    return typed.lower()


def _address(typed: str) -> str:
    try:
        parts = urlsplit(typed)
        is_whole = parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        is_whole = False
    if not (is_whole and typed.startswith(("http://", "https://")) and typed.isprintable()) or " " in typed:
        raise Refusal("bad_answer", "Write an address such as http://127.0.0.1:11434/v1, with no password.")
    return typed


def _model_id(typed: str) -> str:
    if not typed:
        raise Refusal("bad_answer", "Write the id that the server knows the model by.")
    return _text(typed)


def _variable(typed: str) -> str:
    # What was typed is not shown or kept: it may be the key itself.
    if typed and not (typed.isascii() and typed.isidentifier() and (typed.isupper() or typed in os.environ)):
        raise Refusal("bad_answer", "Write the name of a variable, such as MY_API_KEY, and not the key.")
    return typed


COMMANDS = [init]
