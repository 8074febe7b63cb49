from tests.support.holding import call, run


def test_a_role_that_did_a_part_does_not_review_the_whole_after_a_change_of_duty(holding):
    part = {"title": "Piece", "brief": "Do it.", "role": "writer", "route": "direct"}
    asking = call("ask_founder", question="Go on?")
    holding.put("roles/writer.toml", {"duty": "execute", "instructions": "Write."})
    holding.script(
        run("lead", call("submit_assignments", summary="Split.", assignments=[part]), attempt=1),
        run("lead", asking, call("submit_assignments", summary="Delivered.")),
    )
    holding.add("Whole", "--route", "team")
    holding.run()
    holding.put("roles/writer.toml", {"duty": "review", "instructions": "Judge."})
    holding.cli("card", "approve", "Q-001")
    holding.run()
    judges = {entry["task"]: entry["actor"] for entry in holding.events("task_accepted")}
    assert judges == {"T-0002": "lead", "T-0001": "reviewer"}
