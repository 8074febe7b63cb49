import pytest

from holdco.refusal import Refusal
from holdco.workspace.skills import LARGEST_BYTES, find_skill, read_skill

SKILL = "---\nname: style\ndescription: >\n  How we\n  write\nlicense: MIT\n---\n\nBe brief.\n\n---\nEnd.\n"


def put(root, path, text=SKILL):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_bytes(text.encode())


@pytest.fixture
def skill(tmp_path):
    put(tmp_path, "skills/style/SKILL.md", "\ufeff" + SKILL.replace("\n", "\r\n"))
    put(tmp_path, "skills/style/references/тон.md", "Пишите просто.")
    put(tmp_path, "skills/style/.env", "private")
    put(tmp_path, "outside.md", "private")
    (tmp_path / "skills/style/link.md").symlink_to(tmp_path / "outside.md")
    (tmp_path / "skills/style/up").symlink_to(tmp_path)
    return find_skill(tmp_path, "site", "style")


def test_a_skill_reads_as_its_body_and_the_names_of_its_files(skill):
    assert skill.description == "How we write"
    assert (
        read_skill(skill, None) == "Be brief.\n\n---\nEnd.\n\nOther files of this skill:\nreferences/тон.md"
    )
    assert read_skill(skill, "references/тон.md") == "Пишите просто."


def test_a_directions_own_skill_comes_first_and_serves_no_other(tmp_path, skill):
    put(tmp_path, "directions/shop/skills/style/SKILL.md")
    assert find_skill(tmp_path, "shop", "style").folder == tmp_path / "directions/shop/skills/style"
    assert find_skill(tmp_path, "site", "style") == skill
    with pytest.raises(Refusal, match="There is no skill"):
        find_skill(tmp_path, "site", "../directions/shop/skills/style")


def test_an_unknown_skill_gets_the_nearest_name(tmp_path, skill):
    with pytest.raises(Refusal, match="Did you mean style"):
        find_skill(tmp_path, "site", "stile")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Be brief.", "must begin with"),
        ("---\n---\n", "needs a `description`"),
        ("---\ndescription: [a]\n---\n", "needs a `description`"),
        ("---\nUse it when writing\n---\n", "not `key: value`"),
        ("---\nname: other\ndescription: x\n---\n", "that of its folder"),
        (f"---\ndescription: {'word ' * 300}\n---\n", "more than 1,024"),
    ],
)
def test_a_faulty_skill_is_refused_by_its_file(tmp_path, text, said):
    put(tmp_path, "skills/style/SKILL.md", text)
    with pytest.raises(Refusal, match=f"^skills/style/SKILL.md: .*{said}") as refusal:
        find_skill(tmp_path, "site", "style")
    assert refusal.value.code == "invalid_settings"


@pytest.mark.parametrize(
    "file",
    ["../../outside.md", "{root}/outside.md", "link.md", "up/outside.md", ".env", "references", "a\0b"],
)
def test_reading_cannot_leave_the_skills_folder(tmp_path, skill, file):
    with pytest.raises(Refusal, match="no such file") as refusal:
        read_skill(skill, file.format(root=tmp_path))
    assert refusal.value.code == "bad_tool_call"


def test_a_file_too_large_is_refused_rather_than_cut(skill):
    put(skill.folder, "large.md", "x" * (LARGEST_BYTES + 1))
    with pytest.raises(Refusal, match="must be split"):
        read_skill(skill, "large.md")
