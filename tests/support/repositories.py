"""A founder's own git repository, made by the test, and a direction that works on it."""

import os
import subprocess
from hashlib import sha256

from tests.support.holding import FILES

PROJECT = {
    "src/shop/__init__.py": "",
    "src/shop/prices.py": "def total(prices):\n    return sum(prices)\n",
    "README.md": "# Shop\n",
    ".gitignore": "secret.env\nbuild/\n",
}


class Checkout:
    def __init__(self, folder, files=PROJECT):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        if files is not None:
            self.git("init", "--initial-branch=main")
            self.name_the_founder()
            self.commit("Begin", files)

    def git(self, *arguments):
        settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        words = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        ran = subprocess.run(
            words, cwd=self.folder, env=os.environ | settings, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.strip()

    def name_the_founder(self):
        self.git("config", "user.name", "The Founder")
        self.git("config", "user.email", "founder@example.com")

    def write(self, files):
        for path, text in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text)

    def commit(self, message, files):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "-m", message)
        return self.git("rev-parse", "HEAD")

    def with_remote(self):
        """A bare repository beside it, as `origin`."""
        remote = Checkout(self.folder.with_name("remote.git"), None)
        remote.git("init", "--bare", "--initial-branch=main")
        self.git("remote", "add", "origin", remote.folder)
        self.git("push", "--set-upstream", "origin", "main")
        return remote

    def clone(self, name):
        copy = Checkout(self.folder.with_name(name), None)
        copy.git("clone", self.folder, ".")
        copy.name_the_founder()
        return copy

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads/holdco").split()

    def show(self, branch, path):
        return self.git("show", f"{branch}:{path}")

    def fingerprint(self):
        """Every byte of it, but for git's objects and the branches that holdco adds."""
        files = {each.relative_to(self.folder).as_posix(): each for each in self.folder.rglob("*")}
        return {
            path: sha256(file.read_bytes()).hexdigest()
            for path, file in files.items()
            if file.is_file() and not path.startswith(".git/objects/") and "refs/heads/holdco/" not in path
        }


def work_on(holding, checkout, **keys):
    usual = {"capabilities": [*FILES, "run_command(*)"], "rules": {"fix_slots": 0}}
    holding.direction(repo=str(checkout.folder), **usual | keys)
    return checkout
