import pytest

from tests.support.holding import SCRIPTED, Holding

SITE = "directions/site/direction.toml"
GOAL = "Ремонт своими руками: café, naïve, 25 €"


@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        (SITE, "budgit = { usd = 1 }", "unknown key budgit. Did you mean budget?"),
        (SITE, "[teams.a.budget]\nusdd = 1", "unknown key teams.a.budget.usdd. Did you mean usd?"),
        (SITE, "[[first_tasks]]\ntitle = 'a'\nkidn = 'fix'", "first_tasks[1].kidn. Did you mean kind?"),
        (SITE, "budget = 10", "budget: should be a table"),
        (SITE, "budget = { usd = -1 }", "budget.usd: should be greater"),
        (SITE, "budget = { usd = nan }", "budget.usd"),
        (SITE, "budget = { usd = '10' }", "budget.usd: should be a valid number"),
        (SITE, "budget = { per = 'monthly' }", "Did you mean month?"),
        (SITE, "capabilities = ['write_files(**)']", "Did you mean write_file?"),
        (SITE, "title = “Blog”", "straight quotes"),
        (SITE, "title =\xa0'Blog'", "no-break spaces"),
        (SITE, "```toml\ntitle = 'Blog'\n```", "Take out the ```"),
        (SITE, "title = 'Blog'\rgoal = 'Guides'\r", "LF or CRLF"),
        (SITE, "title = 2030-01-01", "title: should be a valid string"),
        (SITE, "revision = " + "9" * 5000, "is not valid TOML"),
        (SITE, "[[first_tasks]]\ntitle = 'a'\nroute = 'drect'", "Did you mean direct?"),
        ("roles/w.toml", "duty = 'exec'\ninstructions = ''", "Did you mean execute?"),
        ("roles/w.toml", "duty = 'execute'", "instructions is missing"),
        ("roles/reviewer.toml", "duty = 'execute'\ninstructions = ''", "must keep the duty review"),
        ("directions/my blog/direction.toml", "", "cannot be a name"),
        ("rehearsal.toml", "[[run]]\ndutty = 'plan'\nturns = []", "Did you mean duty?"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_names_the_file_the_key_and_the_nearest_spelling(holding, path, content, said):
    holding.put(path, content)
    error = holding.cli("check", status=1)
    assert path in error
    assert said in error


def test_the_mandate_needs_dollars_unless_every_model_is_free(holding):
    holding.mandate(budget={}, model=SCRIPTED | {"price": {"input": 0, "output": 1}})
    assert "mandate.budget.usd is missing" in holding.cli("check", status=1)
    holding.mandate(budget={})
    holding.cli("check")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_files_are_read_and_written_back_as_editors_save_them(holding, encoding, line_end):
    (holding.root / SITE).write_text(f'# Note\ngoal = "{GOAL}"\n', encoding, newline=line_end)
    brief = holding.root / "brief.md"
    brief.write_text(f"{GOAL}\nMore\n", encoding, newline=line_end)
    holding.add("A task", "--brief", brief)
    holding.cli("budget", "set", "site", "usd=1")
    assert holding.json("direction", "list")[0]["goal"] == GOAL
    assert holding.task()["brief"] == f"{GOAL}\nMore\n"
    assert GOAL in (holding.root / SITE).read_text()
    assert (b"\r" in (holding.root / SITE).read_bytes()) == (line_end == "\r\n")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "€5",
        "€5→€10",
        "|✅|❌|\n" * 50,
        "日本",
        "✓✓✓ → ✗",
        "🚀🚀",
        "a±b≤c≠d°",
        "£ ¥ § ¶ † ‡ •",
        "ÀÉÎÕÜàéîõü",
        "\x1b[31mred\x1b[0m",
        "x+AGE-y",
    ],
)
def test_valid_utf8_is_never_read_as_something_else(holding, text):
    holding.cli("task", "add", "site", "A task", "--brief", "-", input=text.encode())
    assert holding.task()["brief"] == text


def test_a_file_in_a_windows_code_page_is_read(holding):
    brief = "Write it for José – a beginner, with “plain” words. Keep it under 25 €."
    holding.cli("task", "add", "site", "A task", "--brief", "-", input=brief.encode("cp1252"))
    assert holding.task()["brief"] == brief


def test_a_brief_that_is_not_text_is_refused(holding):
    picture = holding.root / "picture.png"
    picture.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    assert "not a text file" in holding.cli("task", "add", "site", "A", "--brief", picture, status=1)


def test_init_makes_a_valid_workspace_and_overwrites_nothing(tmp_path):
    fresh = Holding(tmp_path)
    fresh.cli("init")
    assert "ANTHROPIC_API_KEY is not set" in fresh.cli("check")
    assert fresh.add(to="main") == "T-0001"
    assert "already exists" in fresh.cli("init", status=1)
