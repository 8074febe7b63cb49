"""Twenty steps on a loopback model that gets one in ten wrong. The model is simulated, and seeded.

For a larger sample: python -m tests.runtime.test_long_chains TASKS
"""

import os
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.holding import Holding
from tests.support.leads import landed
from tests.support.messages_server import MessagesServer, offered, tool
from tests.support.runtimes import model_on

STEPS = 20
ERROR_RATE = 0.1
SEED = 1


class Fallible:
    """Its verifier judges by the diff that it is sent, or is blind. Its reviewer accepts anything."""

    def __init__(self, verifier_sees):
        self.verifier_sees = verifier_sees
        self.attempts = Counter()
        self.mistakes = 0

    def __call__(self, body):
        brief, tools = body["messages"][0]["content"][0]["text"], offered(body)
        if "submit_plan" in tools:
            steps = [{"title": f"Link {n}", "criterion": "It is right"} for n in range(1, STEPS + 1)]
            return tool("submit_plan", steps=steps)
        if "submit_verdict" in tools:
            is_caught = self.verifier_sees and "Judge this step" in brief and "+wrong" in brief
            return tool("submit_verdict", accepted=not is_caught, reason="By the diff.")
        task, step = re.search(r"# Task (T-\d+)", brief)[1], re.search(r"Your step \((\d+)", brief)[1]
        self.attempts[task, step] += 1
        is_wrong = random.Random(f"{SEED} {task} {step} {self.attempts[task, step]}").random() < ERROR_RATE
        self.mistakes += is_wrong
        # A wrong attempt leaves a file that no later attempt overwrites.
        files = (
            {f"{step}.md": "wrong\n", f"{step}.debris": "wrong\n"} if is_wrong else {f"{step}.md": "right\n"}
        )
        writing = [tool("write_file", path=f"{task}/{name}", content=text) for name, text in files.items()]
        return [*writing, tool("submit_result", summary="Done.")]


def trial(holding, server, count, verifier_sees):
    server.respond = model = Fallible(verifier_sees)
    holding.mandate(model=model_on(server), budget={"usd": 1000}, rules={"usd_per_day": 1000})
    holding.direction(budget={"usd": 1000})
    labels = [holding.add(f"Chain {number}") for number in range(count)]
    holding.run()
    files, states = landed(holding), holding.states()
    right = sum(all(files.get(f"{each}/{n}.md") == "right\n" for n in range(1, STEPS + 1)) for each in labels)
    return {
        "right": right,
        "landed_wrong": states.count("done") - right,
        "escalated": states.count("blocked"),
        "attempts": model.attempts.total(),
        "mistakes": model.mistakes,
        "wrong_files": sum(text != "right\n" for text in files.values()),
    }


def test_every_mistake_is_caught_at_its_step_and_leaves_no_trace(holding, server):
    found = trial(holding, server, 2, verifier_sees=True)
    assert found["mistakes"] > 0
    assert (found["right"], found["wrong_files"]) == (2, 0)
    assert found["attempts"] == 2 * STEPS + found["mistakes"]


def test_with_a_blind_verifier_the_same_mistakes_land(holding, server):
    found = trial(holding, server, 1, verifier_sees=False)
    assert found["landed_wrong"] == 1
    assert found["wrong_files"] == 2 * found["mistakes"]


if __name__ == "__main__":
    for sees in (True, False):
        with tempfile.TemporaryDirectory() as folder, MessagesServer(record=False) as loopback:
            os.environ |= loopback.environment | {"NO_PROXY": "127.0.0.1"}
            figures = trial(Holding(Path(folder).resolve() / "acme"), loopback, int(sys.argv[1]), sees)
            print(
                f"verifier sees: {sees}", figures, f"invalid requests: {len(loopback.rejections)}", flush=True
            )
