import pytest

from tests.support.sandbox import needs_sandbox


@needs_sandbox
def test_a_check_sees_an_excluded_file_but_cannot_print_it_to_a_role(holding):
    holding.mandate(exclusions=["read_file(answers/**)"], rules={"rework_rounds": 1})
    holding.put("directions/site/work/answers/key.txt", "forty-two\n")
    holding.add("Passes", "--check", "grep -q forty answers/key.txt")
    holding.add("Fails", "--check", "cat answers/key.txt; false")
    holding.run()
    assert holding.states() == ["done", "blocked"]
    shown = holding.cli("task", "show", "T-0002", "--runs")
    assert "Exit status 1" in shown
    assert "forty-two" not in shown


@pytest.mark.parametrize(
    "command", [["directions/site/work/deploy"], ["python3", "./directions/site/../site/work/deploy.py"]]
)
def test_an_action_cannot_run_a_program_that_roles_can_change(holding, command):
    holding.mandate(actions={"deploy": {"command": command}})
    assert "actions.deploy.command" in holding.cli("check", status=1)


def test_an_action_may_act_on_a_work_folder(holding):
    holding.mandate(actions={"deploy": {"command": ["ls", "directions/site/work/"]}})
    assert "valid" in holding.cli("check")
