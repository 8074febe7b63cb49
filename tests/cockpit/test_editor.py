from contextlib import nullcontext

from holdco.cockpit.app import Cockpit
from tests.cockpit.founder import cockpit
from tests.cockpit.test_launch import session


async def test_an_edit_is_put_in_force_and_one_that_is_invalid_is_reported(stage, monkeypatch):
    monkeypatch.setattr(Cockpit, "suspend", lambda _: nullcontext())  # a test's screen has no terminal
    monkeypatch.setenv("EDITOR", "false")
    async with cockpit(stage.desk) as founder:
        await founder.press("j")
        for editor, outcome in {
            "sed -i.old 's/Repair blog/Mending/'": "Your edit of directions/site/direction.toml is in force",
            "true": "is as it was",
            "sed -i.old 's/^title/tilte/'": "Your edit is saved, but not in force",
            "no-such-editor": "failed: No such file",
            "": "'false' failed: it ended with status 1",
        }.items():
            monkeypatch.setenv("VISUAL", editor)
            await founder.press("e")
            await founder.sees(outcome)
        assert "Mending" in founder.pane("Detail") and "tilte" in founder.pane("Warnings")


def test_the_editor_has_the_terminal_and_its_ctrl_c_does_not_end_the_cockpit(holding, monkeypatch):
    holding.mandate()
    monkeypatch.setenv("VISUAL", """sh -c 'echo "editing $0"; read line'""")
    with session(holding) as terminal:
        terminal.sees("Portfolio")
        terminal.terminal.write(b"e")
        terminal.sees("editing /")
        terminal.terminal.write(b"\x03")
        terminal.sees("failed:")
        terminal.terminal.write(b"q")
        assert terminal.ends() == 0
