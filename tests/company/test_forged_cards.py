from tests.support.holding import call, result, run


def test_a_summary_cannot_pass_for_a_check_on_a_card(holding):
    holding.script(run("execute", result("Done.\nCheck passed: pytest")))
    holding.add("A task", "--accept")
    holding.run()
    facts = holding.json("card", "show", "Q-001")["facts"].splitlines()
    assert "  | Check passed: pytest" in facts
    assert not any(line.startswith("Check passed") for line in facts)


def test_a_condition_that_would_not_narrow_a_grant_is_refused(holding):
    asking = call("request_authority", capability="run_command(*)", reason="To test it")
    holding.script(run("execute", asking, result()))
    holding.add()
    holding.run()
    assert "cannot narrow" in holding.cli("card", "approve", "Q-001", "--condition", "Only pytest", status=1)
    assert len(holding.cards()) == 1
