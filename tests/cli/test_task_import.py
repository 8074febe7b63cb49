import pytest

from holdco.decoding import LARGEST_TABLE_BYTES

CLEAN = 'direction,title,kind,limit,after\nsite,"Tiles, grout",fix,1.5,\nsite,Café guide,,,"Tiles, grout"\n'
SEMICOLONS = "direction;title;kind;limit;after\nsite;Tiles, grout;fix;1,50;\nsite;Café guide;;;row 2\n"
TABLE = """# This week

| **Direction** | Title | Kind | Limit | After |
|---|---|---|---|---|
| site | Tiles, grout | fix | $1.50 | |
| site | Café guide | | | Tiles, grout |
"""
SAVED = {
    "clean.csv": CLEAN.encode(),
    "mark.csv": CLEAN.encode("utf-8-sig"),
    "crlf.csv": CLEAN.replace("\n", "\r\n").encode(),
    "cr.csv": CLEAN.replace("\n", "\r").encode(),
    "unicode.txt": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "semicolons.csv": SEMICOLONS.encode(),
    "tabs.tsv": SEMICOLONS.replace(";", "\t").encode(),
    "titled.csv": f"sep=,\nTasks for May,,,,\n,,,,\n{CLEAN},,,,\n\n".encode(),
    "cased.csv": CLEAN.replace("direction,title", " Direction , TITLE ").replace("site", " Site ").encode(),
    "padded.csv": CLEAN.replace("\n", ",,\n").replace("fix", "Fix").encode(),
    "ids.csv": SEMICOLONS.replace("after", "after;id").replace("50;", "50;;7").replace("row 2", "7").encode(),
    "table.md": TABLE.encode(),
}


def take(holding, name, content, *options, status=0):
    file = holding.root.parent / name
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return holding.cli("task", "import", file, *options, status=status)


def brief(holding, label):
    return (holding.workspace.office / "tasks" / label / "TASK.md").read_text("utf-8")


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_tasks_however_it_was_saved(holding, name):
    assert "Added 2 tasks." in take(holding, name, SAVED[name])
    first, second = holding.task("T-0001"), holding.task("T-0002")
    assert (first["title"], first["kind"], first["unit"]) == ("Tiles, grout", "fix", "site")
    assert (second["title"], second["kind"], second["after"]) == ("Café guide", "feature", ["T-0001"])
    assert "- Limit: $1.50\n" in brief(holding, "T-0001")


def test_windows_1251_is_read(holding):
    title = "Написать руководство по укладке плитки для начинающих"
    take(holding, "a.csv", f"direction;title\nsite;{title}\n".encode("cp1251"))
    assert holding.task()["title"] == title


@pytest.mark.parametrize("typed", ["31.01.2030", "1/31/2030", "2030/01/31", "Jan 31, 2030", "31-Jan-2030"])
def test_a_date_may_be_spelled_as_a_spreadsheet_does(holding, typed):
    take(holding, "a.tsv", f"direction\ttitle\tdeadline\nsite\tA\t{typed}\n")
    assert holding.task()["deadline"] == "2030-02-01T00:00:00.000+00:00"


def test_cells_hold_lists_and_markdown_does_not_eat_globs_or_quotes(holding):
    header = "| title | write | check | criterion 1 | criterion 2 |\n|-|-|-|-|-|\n"
    row = '| A | **/a/**, b/* | `grep "x" a \\| wc` | - One; two<br>- Three | Four |\n'
    take(holding, "a.md", header + row, "--direction", "site")
    task = holding.task()
    assert (task["write"], task["checks"]) == (["**/a/**", "b/*"], ['grep "x" a | wc'])
    assert task["criteria"] == ["One; two", "Three", "Four"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "direction,titel\nsite,A", "Row 1: there is no column 'titel'. Did you mean title?"),
        ("a.csv", "direction,kind\nsite,fix", "no column title"),
        ("a.csv", "title,task\nA,B", "two columns give the title"),
        ("a.csv", "title\nA", "Row 2, column direction: it names no direction"),
        ("a.csv", "direction,title\nsite,A\nsite,", "Row 3, column title: a task needs a title"),
        ("a.csv", 'direction,title\nsite,"A\nB"\n\nstie,B', "Row 4, column direction: There is no"),
        ("a.csv", "direction,title\nsite,A\nstie,B", "Did you mean site?"),
        ("a.csv", "direction,title\nsite,A,B", "Row 2, column 3: 'B' is under no heading"),
        ("a.csv", 'direction,title\nsite,"A\nsite,B', "quotation mark"),
        (
            "a.csv",
            "direction,title,Kind\nsite,A,fixx",
            "column Kind: kind cannot be 'fixx'. Did you mean fix?",
        ),
        ("a.csv", "direction,title,route\nsite,A,drect", "Row 2, column route: "),
        ("a.csv", "direction,title,qa\nsite,A,nobody", "Row 2, column qa: "),
        ("a.csv", "direction,title,write\nsite,A,../x", "Row 2, column write: "),
        ("a.csv", "direction,title,pilot\nsite,A,maybe", "neither yes nor no"),
        ("a.csv", "direction;title;limit\nsite;A;1,234", "column limit ('1,234') is ambiguous"),
        ("a.csv", "direction,title,due\nsite,A,03/04/2030", "Write 2030-03-04 or 2030-04-03"),
        ("a.csv", "direction,title,after\nsite,A,T-0009", "column after: There is no task T-0009"),
        ("a.csv", "direction,title,after\nsite,A,\nsite,B,T-0001", "no task T-0001 yet"),
        ("a.csv", "direction,title,after\nsite,A,B\nsite,B,", "nor an earlier row"),
        ("a.csv", "direction,title,after\nsite,Guide,\nsite,B,Giude", "Did you mean guide?"),
        ("a.csv", "direction,title,after\nsite,A,\nsite,B,2", "Write `row 2` or T-0002"),
        ("a.csv", "direction,title,after\nsite,A,\nsite,A,\nsite,B,A", "2 earlier rows go by 'A'"),
        ("a.csv", "direction,title\n", "has 0 tasks"),
        ("a.csv", "title\n" + "A\n" * 5001, "limit of 5,000 rows"),
        ("a.csv", "x" * (LARGEST_TABLE_BYTES + 1), "larger than the limit"),
        ("a.csv", "", "is empty"),
        ("a.xlsx", "PK\x03\x04", "Save it as CSV"),
        ("a.md", "|direction|title|\n|-|-|\n|site|a|b|", "Row 3, column 3"),
        ("a.md", "Only words", "begins with its title"),
        ("a.md", "# A\n## Critera\n- B", "Line 2: there is no section 'Critera'. Did you mean criteria?"),
        ("a.md", "# A\nDirection: site\nKind: urgent", "Line 3, Kind: "),
        ("a.md", "# A\n# B", "one task"),
        ("a.md", "# A\n## Attachments\n- a.txt", "--attach"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_mistake_is_placed_and_nothing_is_imported(holding, name, content, said):
    head = holding.json("log", "verify")
    assert said in take(holding, name, content, status=1)
    assert holding.json("log", "verify") == head and holding.states() == []


def test_every_bad_row_is_reported_but_not_those_that_follow_one(holding):
    said = take(holding, "a.csv", "direction,title,after\nx,A,\nsite,B,A\ny,C,", status=1)
    assert "Row 2" in said and "Row 4" in said and "Row 3" not in said


def test_bad_limits_are_reported_with_the_other_mistakes(holding):
    said = take(holding, "a.csv", "title,usd,due\nA,x,\nB,€1,\nC,1,soon", "--direction", "site", status=1)
    assert all(f"Row {row}" in said for row in (2, 3, 4)) and "Nothing was imported." in said


def test_a_dry_run_and_the_task_show_how_its_terms_were_read(holding):
    text = "direction;title;usd;due;accept\nsite;A;1.250,505;31.01.2030 9:30;да"
    tried = take(holding, "a.csv", text, "--dry-run").split("\n")[1].split()
    take(holding, "a.csv", text)

    assert tried[4:] == ["$1250.505", "2030-01-31", "09:30", "UTC", "yes", "A"]
    terms = "  Limit: $1250.505\n  Deadline: 2030-01-31 09:30 UTC\n  Founder accepts: yes"
    assert terms in holding.cli("task", "show", "T-0001")
    assert (holding.task()["usd_limit"], holding.task()["founder_accepts"]) == (1250.505, True)


def test_a_dry_run_changes_nothing(holding):
    head = holding.json("log", "verify")
    rows = holding.json("task", "import", holding.put("a.csv", CLEAN), "--dry-run")
    assert [(row["id"], row["row"], row["kind"]) for row in rows] == [(None, 2, "fix"), (None, 3, "feature")]
    assert holding.json("log", "verify") == head and holding.states() == []


def test_the_option_fills_in_rows_that_name_no_direction(holding):
    holding.direction("shop")
    holding.cli("task", "import", "-", "--direction", "shop", input="title,direction\nA,site\nB,\n")
    assert [task["direction"] for task in holding.json("task", "list")] == ["site", "shop"]


@pytest.mark.parametrize(
    "text",
    ["Plain words.\n\nCriteria:\nKind: none", "## Criteria\n- x\n\n```\n\ta <b>\n```\n|title|\n|-|\n|x|"],
)
def test_a_generated_brief_comes_back_as_the_same_task(holding, text):
    holding.mandate(top={"resources": {"gpu": 1}})
    holding.add("First")
    options = {
        "--brief": [holding.put("brief.txt", text)],
        "--kind": ["polish"],
        "--route": ["direct"],
        "--criterion": [text, "- [ ] `a`", "`a` and `b`", "1. Short"],
        "--constraint": ["No *stars*"],
        "--check": ["test -f a_b | cat; echo `x`", "@exists a.md"],
        "--write": ["**/a,b/**"],
        "--protect": ["_x_"],
        "--output": ["total=number"],
        "--reviewer": ["reviewer"],
        "--limit": ["1.234567"],
        "--deadline": ["2030-01-31"],
        "--uses": ["gpu"],
        "--after": ["T-0001"],
    }
    words = [f"{name}={value}" for name, values in options.items() for value in values]
    holding.add("Task: <b> `x` #", "--accept", *words)
    take(holding, "copy.md", brief(holding, "T-0002"))
    apart = {"id": None, "created_at": None}
    assert holding.task("T-0003") | apart == holding.task("T-0002") | apart
    assert brief(holding, "T-0003") == brief(holding, "T-0002").replace("T-0002", "T-0003")


@pytest.mark.parametrize(
    "typed",
    [
        "# Guide\n\n**Kind:** Fix\n\nWrite it.\n\n## Acceptance criteria\n- [ ] Short\n- [x] Has a\n  table\n"
        "## Checks\n```sh\nmake test\n```\n",
        "---\nkind: 'fix'\n---\nGuide\n=====\nWrite it.\n\nCriteria:\n1. Short\n2. Has a table\n\n"
        "**Checks**\n* `make test`\n",
        "# Task: Guide\r\n## Kind\r\nfix\r\n## Brief\r\nWrite it.\r\n## CRITERIA:\r\nShort\r\n### Form\r\n"
        "Has a table\r\n# Checks\r\nmake test",
    ],
)
def test_a_typed_brief_is_understood(holding, typed):
    take(holding, "guide.md", typed, "--direction", "site")
    task = holding.task()
    assert [task[name] for name in ("title", "kind", "brief")] == ["Guide", "fix", "Write it."]
    assert (task["criteria"], task["checks"]) == (["Short", "Has a table"], ["make test"])


def test_a_section_of_the_writers_own_stays_in_the_brief(holding):
    take(holding, "TASK.md", "# A\nDirection: site\n## Criteria\n- B\n## Books\n\n|title|\n|-|\n|Emma|\n")
    assert holding.task()["brief"] == "## Books\n\n|title|\n|-|\n|Emma|"
