import shutil
import tomllib

import pytest

from tests.support.holding import FILES, SCRIPTED, Holding, call, result, run, write
from tests.support.shop import Shop

BODY = 'Check every "figure" in C:\\data.\n\n---\n\nSay """so""", \x7f plainly.'
READ, WRITE = FILES


def subagent(holding, front_matter, name="checker"):
    return holding.put(f"agents/{name}.md", f"---\nname: {name}\n{front_matter}\n---\n\n{BODY}\n")


def imported(holding, front_matter, *options):
    (role,) = holding.json("role", "import", subagent(holding, front_matter), *options)["roles"]
    return role | tomllib.loads((holding.root / role["path"]).read_text())


@pytest.mark.parametrize(
    ("front_matter", "capabilities"),
    [
        ("tools: Read, Grep, Glob", [READ]),
        ("tools: Read Edit  # no shell", [READ, WRITE]),
        ('tools: ["Read", "WebSearch"]', [READ, "search"]),
        (
            "tools:\n  - Read(docs/**)\n  - WebFetch(domain:example.org)",
            ["read_file(docs/**)", "fetch_page(example.org)"],
        ),
        ("tools:\n- Read\n- Write", [READ, WRITE]),
        (
            "tools: Bash(git diff:*), Bash(ls ?)",
            ["run_command(git diff)", "run_command(git diff *)", "run_command(ls [?])"],
        ),
        ('description: "Says\ntools: Bash"\ntools: Read', [READ]),
        ("tools: []", []),
        ("tools:", []),
        ("tools: Glob, Task, mcp__crm__find, Read(/etc/**)", []),
        ("Allowed-Tools: Read", [READ]),
        ("tools: *\ndisallowedTools: Bash(rm *), Write, WebFetch, WebSearch", [READ]),
        ("disallowedTools: All tools", []),
        ("tools: Read, Edit, Bash\npermissionMode: plan", [READ]),
        ("description: Use it when: figures matter\ntools: Read", [READ]),
    ],
)
def test_tools_become_capabilities_that_are_no_wider(holding, front_matter, capabilities):
    assert imported(holding, front_matter)["capabilities"] == capabilities


@pytest.mark.parametrize("line", ["disallowedTools: Bash", "permissionMode: plan", "allowed-tools: Read"])
def test_a_limit_that_indentation_would_lose_refuses_the_file(holding, line):
    file = subagent(holding, f"description: Checks.\n  {line}")
    assert "is indented" in holding.cli("role", "import", file, status=1)


def test_an_imported_lead_can_give_out_no_more_than_it_holds(holding):
    assert imported(holding, "tools: Read", "--duty", "lead")["grants"] == [READ]


def test_a_subagent_with_no_tools_gets_no_action_and_that_is_said(holding):
    holding.mandate(actions={"publish": {"command": ["true"]}})
    role = imported(holding, "description: Checks.")
    assert WRITE in role["capabilities"] and "publish" not in role["capabilities"]
    assert "names no tools" in role["notes"][0]


def test_what_cannot_be_mapped_is_listed_and_the_instructions_are_kept_whole(holding):
    holding.put("skills/sums/SKILL.md", "---\ndescription: Adds.\n---\n")
    role = imported(
        holding,
        "description: Checks figures. Examples:\\n<example>Context: a sum\\nuser: 'hi'</example>\n"
        "tools: Read, TodoWrite\nmodel: opus\nskills: sums, maps\ncolor: red\nhooks:\n  PreToolUse: []",
    )
    assert [line.partition(":")[0] for line in role["unmapped"]] == [
        *("The tool TodoWrite", "The model opus", "The skill maps", "The key color", "The key hooks")
    ]
    assert (role["instructions"], role["skills"]) == (f"Checks figures.\n\n{BODY}\n", ["sums"])


def test_a_servers_tools_are_mapped_once_it_has_listed_them(holding, tmp_path):
    Shop(holding, tmp_path).install().classed()
    role = imported(holding, "tools: mcp__shop\ndisallowedTools: mcp__shop__order")
    assert role["capabilities"] == ["shop__look"]


def test_a_model_is_found_by_its_family(holding):
    holding.mandate(models={"quick": {"provider": "anthropic", "name": "claude-haiku-4-5"}})
    assert imported(holding, "model: haiku")["model"] == "quick"


def test_an_imported_role_works_only_where_named_and_within_its_tools(holding):
    imported(holding, "tools: Read", "--direction", "site")
    holding.script(
        run("execute", write("a.md"), result(), role="checker"), run("execute", write("b.md"), result())
    )
    holding.cli("task", "add", "site", "Named", "--role", "checker", "--route", "direct")
    holding.cli("task", "add", "site", "Usual", "--route", "direct")
    holding.run()
    assert [each.name for each in holding.workspace.work("site").iterdir()] == ["b.md"]
    assert "checker" in {each["actor"] for each in holding.json("log") if each["event"] == "tool_refused"}


def test_a_folder_is_imported_whole_or_not_at_all_and_replaces_no_role(holding):
    subagent(holding, "tools: Read", "reviewer")
    subagent(holding, "tools: Read\ntools: Bash", "twice")
    subagent(holding, "tools: Bash(git diff", "open")
    subagent(holding, "description: A\n  tools: Read", "indented")
    holding.put("agents/README.md", "# Agents\n")
    assert "3 files cannot be imported" in holding.cli("role", "import", holding.root / "agents", status=1)
    holding.cli("role", "import", holding.root / "agents/reviewer.md", "--dry-run")
    assert not (holding.root / "roles").exists()
    holding.cli("role", "import", holding.root / "agents/reviewer.md")
    assert [each.name for each in holding.root.glob("roles/*")] == ["reviewer-imported.toml"]
    assert "--replace" in holding.cli("role", "import", holding.root / "agents/reviewer.md", status=1)


def test_a_skill_with_every_field_of_the_format_works_unchanged(holding):
    name = "a" * 64
    fields = (
        "license: MIT\ncompatibility: Needs git\nmetadata:\n  version: '1.0'\nallowed-tools: Bash(git:*) Read"
    )
    holding.put(
        f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: Use when: adding\n{fields}\n---\nAdd."
    )
    holding.put(f"skills/{name}/references/MORE.md", "Carry the one.")
    holding.put("roles/adder.toml", {"duty": "execute", "instructions": "Add.", "skills": [name]})
    holding.script(run("execute", call("load_skill", name=name, file="references/MORE.md"), result()))
    holding.add()
    holding.run()
    loads = [each["event"] for each in holding.json("log") if "load_skill" in str(each)]
    assert loads == ["tool_used"]


@pytest.fixture
def settled(holding, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "a-very-private-value")
    holding.mandate(models={"cheap": SCRIPTED})
    own = {"secrets": {"TOKEN": {"env": "MY_TOKEN"}}, "sandbox": {"env": {"A": "b"}}, "memory": ["Pay late"]}
    holding.direction(goal="Guides", personal_data=["people.csv"], **own)
    holding.put(
        "directions/site/roles/writer.toml", {"duty": "execute", "instructions": "W.", "model": "cheap"}
    )
    holding.put("roles/aide.toml", {"duty": "execute", "instructions": "A.", "skills": ["tone"]})
    holding.put("skills/tone/SKILL.md", "---\ndescription: Our tone.\n---\nBe plain.")
    holding.put("skills/tone/.env", "KEY=1")
    for name in ("style.md", "people.csv"):
        holding.put(f"directions/site/work/{name}", "text")
    return holding


def test_an_exported_direction_opens_and_works_elsewhere_without_what_was_private(settled, tmp_path):
    other = Holding(tmp_path / "other")
    folder = other.root / "templates" / "guides"
    exported = settled.json("template", "export", "site", folder, "--work", "**")
    assert exported["files"] == [
        *("direction.toml", "roles/aide.toml", "roles/writer.toml", "skills/tone/SKILL.md", "work/style.md")
    ]
    kept = tomllib.loads((folder / "direction.toml").read_text())
    assert kept.keys() == {"budget", "capabilities", "goal", "personal_data"}
    shutil.rmtree(settled.root)
    other.cli("direction", "open", "copy", "--template", "guides", "usd=5")
    other.script(run("execute", write("by-writer.md"), result(), role="writer"))
    other.add(to="copy")
    other.run()
    assert (other.workspace.work("copy") / "by-writer.md").exists()


def test_an_exported_perimeter_stays_closed(settled):
    settled.direction(models=["default", "cheap"])
    assert settled.json("template", "export", "site")["models"] == ["default", "cheap"]
    assert '"cheap"' in (settled.root / "templates/site/direction.toml").read_text()
    assert "already exists" in settled.cli("template", "export", "site", status=1)


@pytest.mark.parametrize(
    ("words", "said"), [("a-very-private-value", "a secret"), ("{}/bin", "this machine")]
)
def test_a_secret_or_a_local_path_in_free_text_stops_an_export(settled, words, said):
    settled.put("skills/tone/notes.md", f"Use {words.format(settled.root)}.")
    assert said in settled.cli("template", "export", "site", status=1)
    assert not (settled.root / "templates").exists()


def test_the_comments_on_what_is_left_out_are_left_out_too(holding):
    kept = '# Why it exists\ngoal = "Sell"\n'
    private = (
        '# Private\n# words\nmemory = ["A"]  # private\n\n# Private\n[secrets.TOKEN]\n# Private\nenv = "B"\n'
    )
    holding.put("directions/site/direction.toml", kept + private)
    holding.cli("template", "export", "site")
    assert (holding.root / "templates/site/direction.toml").read_text().strip() == kept.strip()
