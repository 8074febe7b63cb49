import re

import pytest

from holdco.checks import USAGE, Kind, is_built_in, parse, validate


@pytest.mark.parametrize("check", ["pytest -q", "echo 'unclosed", "npx @scope/tool"])
def test_a_shell_command_is_left_to_the_shell(check):
    validate(check)
    assert not is_built_in(check)


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ("  ", "cannot be empty"),
        ("true\0", "NUL"),
        (" @exist a", "Did you mean @exists?"),
        ("@", "Choose from: @exists"),
        ("@exists my file.md", "Put quotes around"),
        ("@matches a ''", "@matches SUBJECT REGEX"),
        ("@matches a 'b", "never closed"),
        ("@lacks a (", "not a valid Python regular expression"),
        ("@lacks a [[:digit:]]", "not a valid Python regular expression"),
        ("@exists ../other/a", "inside the work folder"),
        ("@schema a /schema.json", "inside the work folder"),
        ("@exists output:", "right after"),
        ("@quotes a.md b.md ./a.md", "against itself"),
        ("@sums a.csv unit price", "plain number"),
        ("@sums a.csv price 1,200", "plain number"),
    ],
)
def test_a_miswritten_check_is_refused_with_the_way_to_write_it(check, said):
    with pytest.raises(ValueError, match=re.escape(said)):
        validate(check)


@pytest.mark.parametrize(
    ("written", "pattern"),
    [(r"\d+\.", r"\d+\."), (r"'\d \\'", r"\d \\"), (r'"say \"\w\""', r'say "\w"'), (r"a\ #b", "a #b")],
)
def test_a_pattern_keeps_its_backslashes_quoted_or_not(written, pattern):
    assert parse(f"@lacks 'my file' {written}").arguments == (pattern,)


def test_the_usage_names_every_kind():
    assert set(re.findall(r"@\w+", USAGE)) == set(Kind)
