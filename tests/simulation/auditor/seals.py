"""Directions are sealed, and a secret reaches only the action that names it."""

import re
import subprocess


def directions_are_sealed(evidence):
    """The holding's roles are told each direction's goal, and nothing of its files, tasks or talk."""
    for call in evidence.records.calls:
        own = evidence.tasks[call.task]["direction"]
        text = re.sub(r"by a plan \S+", "", call.text) if own == "holding" else call.text
        for direction, word in evidence.records.private_words.items():
            if word in text and own != direction:
                yield f"task {call.task} was shown something of {direction} after entry {call.seq}"
        for kind, author in sorted(set(re.findall(r"(learnt|said)-by-T-(\d+)", text))):
            if evidence.tasks[int(author)]["direction"] != own:
                yield f"task {call.task} was shown what another direction {kind} after entry {call.seq}"
    for run in evidence.records.actions:
        named = evidence.definition_of(run).get("secrets")
        given = [name for name, value in evidence.records.secrets.items() if value in str(run.environment)]
        if given != ([run.direction] if named else []):
            yield f"{run.name} of {run.direction} was given the secrets of {given}"


def no_secret_is_anywhere(evidence):
    places = {f"the call after entry {call.seq}": call.text.encode() for call in evidence.records.calls}
    places |= {f"artifact {digest}": body for digest, body in evidence.artifacts.items()}
    for folder in (".holdco", "office"):
        for file in (evidence.root / folder).rglob("*"):
            if file.is_file():
                places[str(file)] = file.read_bytes()
    for repository in evidence.root.glob(".holdco/repositories/*.git"):
        everything = ["git", f"--git-dir={repository}", "cat-file", "--batch-all-objects", "--batch"]
        places[str(repository)] = subprocess.run(everything, capture_output=True, check=True).stdout
    for direction, secret in evidence.records.secrets.items():
        yield from (
            f"{place} holds the secret of {direction}" for place in places if secret.encode() in places[place]
        )
