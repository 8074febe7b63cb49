"""holdco's own process looks up no name and reaches no address, unless its settings say so."""

import json
import subprocess
import sys

# Python raises these events itself, whichever library is at work.
WATCHED = """
import json, socket, sys
def note(event, arguments):
    reaches = event in ("socket.connect", "socket.sendto", "socket.sendmsg", "socket.bind")
    looks_up = event.startswith(("socket.getaddr", "socket.gethostby"))
    # A message with no address goes where its socket connected, which was noted then.
    if looks_up or reaches and arguments[0].family != socket.AF_UNIX and arguments[-1] is not None:
        print("NETWORK", event, arguments[-1], file=sys.__stderr__)
sys.addaudithook(note)
from holdco.cli.main import holdco
for words in json.loads(sys.argv[1]):
    assert not holdco(words, standalone_mode=False), words
"""


def network_use(folder, *commands):
    words = json.dumps([each.split() for each in commands])
    ended = subprocess.run([sys.executable, "-c", WATCHED, words], cwd=folder, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return [line for line in ended.stderr.splitlines() if line.startswith("NETWORK")]


def test_a_scripted_run_and_the_commands_open_no_connection(holding):
    commands = (
        *(
            "check",
            "task add site Write",
            "run --until-idle",
            "status",
            "task list",
            "task show T-0001 --runs",
        ),
        *("card list", "budget show", "direction show site", "personal list", "log", "log verify", "digest"),
        *("backup ../copy.tar.gz", "restore ../copy.tar.gz ../restored"),
    )
    assert network_use(holding.root, *commands) == []
    assert holding.states() == ["done"]


def test_a_model_server_is_the_only_address_that_a_run_reaches(holding, server):
    model = {"provider": "anthropic", "name": "claude-sonnet-5-6", "base_url": server.url}
    holding.mandate(model=model | {"api_key_env": "ANTHROPIC_API_KEY"})
    seen = network_use(holding.root, "task add site Write", "run --until-idle")
    assert holding.states() == ["done"]
    assert set(seen) == {f"NETWORK socket.connect ('127.0.0.1', {server.url.rpartition(':')[2]})"}
