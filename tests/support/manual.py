"""Follows a page of the manual as its reader would: in one bash, whose `holdco` runs in this process."""

import os
import re
import shlex
import signal
import subprocess
import sys
import textwrap
import tomllib
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import tomlkit
from click.testing import CliRunner

from holdco.cli.main import holdco
from tests.support.holding import eventually

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# A call's arguments and environment go into files, and one line each way says "call" and its exit status.
PRELUDE = r"""
exec 8>&1 9<&0
holdco() {
  printf '%s\0' "$PWD" "$@" >"$SCRATCH/arguments"; env -0 >"$SCRATCH/environment"
  echo call >&8; local status; read -r status <&9
  cat "$SCRATCH/stdout"; cat "$SCRATCH/stderr" >&2; return "$status"
}
"""


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    output: str = ""  # the `text` block that follows with no prose between

    @property
    def file(self):
        """The file that a comment on its first line names."""
        named = re.match(r"# (\S+\.(toml|py))\n", self.text)
        return named[1] if named and self.language in ("toml", "python") else None

    @property
    def commands(self):
        return self.text.replace("\\\n", " ").splitlines() if self.language == "sh" else []


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/") if page.parent != ROOT else f"/{page.name}"


def blocks(page):
    source, found, end = page.read_text("utf-8"), [], 0
    for fence in FENCED.finditer(source):
        language, text = fence[2], textwrap.dedent(fence[3])
        if language == "text" and found and found[-1].commands and not source[end : fence.start()].strip():
            found[-1] = Block("sh", found[-1].text, text)
        else:
            found.append(Block(language, text))
        end = fence.end()
    return found


def save(file, text):
    """TOML is laid over what the file holds, as a reader would add it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.suffix == ".toml" and file.exists():
        text = tomlkit.dumps(_overlaid(tomllib.loads(file.read_text("utf-8")), tomllib.loads(text)))
    file.write_text(text, "utf-8")


def _overlaid(under, over):
    return under | {
        key: _overlaid(under[key], value) if isinstance(under.get(key), dict) else value
        for key, value in over.items()
    }


def first_missing(shown, printed):
    """Each shown line must be a whole printed one, in order. Spacing is free, and … stands for anything."""
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for line in filter(str.strip, shown.splitlines()):
        pattern = ".*".join(map(re.escape, re.split(" ?… ?", " ".join(line.split()))))
        if not any(re.fullmatch(pattern, each) for each in lines):
            return line
    return None


class Reader:
    """`home` is `~`. Each served model there is sent to `urls[provider]`, whatever a page says."""

    def __init__(self, home, scratch, urls):
        self.home, self.scratch, self.urls = home, scratch, urls
        program = scratch / "bin/holdco"  # for what starts it as a program, such as nohup
        save(program, f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m holdco "$@"\n')
        program.chmod(0o755)
        path = os.pathsep.join([str(program.parent), os.environ["PATH"]])
        self._bash = subprocess.Popen(
            ["bash", "--noprofile", "--norc"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=home,
            env=os.environ | {"HOME": str(home), "SCRATCH": str(scratch), "PATH": path, "EDITOR": "true"},
            text=True,
            start_new_session=True,
        )
        self._send(PRELUDE)

    def __enter__(self):
        return self

    def __exit__(self, *raised):
        os.killpg(self._bash.pid, signal.SIGKILL)
        self._bash.__exit__(*raised)

    def follow(self, block, is_left_out):
        """A command must succeed, unless its output begins with `Error:` or its comment ends in `exits 1`."""
        if block.file:
            save(Path(self.type("pwd").strip(), block.file), block.text)
        fails = block.output.startswith("Error:")
        commands = [each for each in block.commands if each and not is_left_out(each)]
        printed = "".join(self.type(each, fails or each.endswith("exits 1")) for each in commands)
        missing = first_missing(block.output, printed)
        assert missing is None, f"The page shows\n{missing}\nbut\n{block.text}printed\n{printed}"

    def type(self, command, fails=False):
        self._keep_on_loopback()
        self._send(f'{{ {command}\n}} >"$SCRATCH/printed" 2>&1 </dev/null; echo $?')
        while (said := self._bash.stdout.readline().strip()) == "call":
            self._send(str(self._call()))
        printed = (self.scratch / "printed").read_text("utf-8")
        assert said and (said != "0") == fails, f"{command}\nexited with {said}, and printed\n{printed}"
        if command.endswith("&"):  # a reader types more slowly than a runtime starts
            eventually(lambda: "no runtime" not in self.type("holdco status"))
        return printed

    def _send(self, line):
        print(line, file=self._bash.stdin, flush=True)

    def _call(self):
        self._keep_on_loopback()
        folder, *arguments = (self.scratch / "arguments").read_text("utf-8").split("\0")[:-1]
        pairs = (self.scratch / "environment").read_text("utf-8").split("\0")[:-1]
        with chdir(folder):
            environment = dict(pair.split("=", 1) for pair in pairs)
            outcome = CliRunner().invoke(holdco, arguments, env=environment, catch_exceptions=False)
        (self.scratch / "stdout").write_bytes(outcome.stdout_bytes)
        (self.scratch / "stderr").write_bytes(outcome.stderr_bytes)
        return outcome.exit_code

    def _keep_on_loopback(self):
        for file in self.home.rglob("holding.toml"):
            for name, model in tomllib.loads(file.read_text("utf-8"))["models"].items():
                url = self.urls.get(model["provider"])
                if url and model.get("base_url") != url:
                    table = {"base_url": url}
                    if "base_url" not in model:
                        table["api_key_env"] = f"{model['provider'].upper()}_API_KEY"
                    save(file, tomlkit.dumps({"models": {name: table}}))
