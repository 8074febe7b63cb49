import pytest

from holdco.cockpit import user_settings
from holdco.cockpit.user_settings import UserSettings
from holdco.refusal import Refusal


def write(content):
    user_settings.folder().mkdir(parents=True)
    user_settings.path().write_bytes(content)


def test_the_first_theme_chosen_makes_the_file(config_home):
    assert user_settings.read() == UserSettings()
    user_settings.remember_theme("light")
    assert (config_home / "holdco/settings.toml").read_text() == 'theme = "light"\n'


def test_remembering_a_theme_keeps_comments_keys_and_a_link(tmp_path):
    real = tmp_path / "dotfile.toml"
    real.write_text('# mine\n[keys]\napprove = "y f2"  # yes\n[keys.portfolio]\ngate = ["G"]\n')
    user_settings.folder().mkdir(parents=True)
    user_settings.path().symlink_to(real)
    user_settings.remember_theme("light")
    assert user_settings.read() == UserSettings("light", {"approve": ("y", "f2"), "portfolio.gate": ("G",)})
    assert "# mine" in real.read_text() and "# yes" in real.read_text() and "light" in real.read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"theme = ", "not valid TOML"),
        (b"\xff\xfe", "not valid TOML"),
        (b"theme = 3", "a name in quotes"),
        (b"them = 'dark'", "them is not a setting"),
        (b"keys = 1", "is a table"),
        (b"[keys]\napprove = 1", "keys.approve takes keys in quotes"),
    ],
)
def test_a_file_that_cannot_be_used_names_the_cause(content, cause):
    write(content)
    with pytest.raises(Refusal, match=cause):
        user_settings.read()


def test_a_broken_file_is_not_overwritten():
    write(b"[keys")
    with pytest.raises(Refusal):
        user_settings.remember_theme("light")
    assert user_settings.path().read_bytes() == b"[keys"
