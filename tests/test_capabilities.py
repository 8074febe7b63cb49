from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdco.capabilities import Authority, Capability, parse_all

NAMES = ["a", "b", "ab", "a.md", ".a"]
PARTS = [*NAMES, "*", "**", "?", "a*", "*.md", "[ab]", "[!a]", "a**"]
WORDS = ["git", "git ", "x", " ", "*", "?", ";", "[;x]", "$(x)"]
ARGUMENTS = {
    "write_file": ["/".join(parts) for depth in (1, 2, 3) for parts in product(NAMES, repeat=depth)],
    "run_command": ["".join(parts) for length in (1, 2, 3) for parts in product(WORDS, repeat=length)],
}
ARGUMENTS["read_logs"] = ARGUMENTS["run_command"]
GLOBS = ["/".join(parts) for depth in (1, 2) for parts in product(PARTS, repeat=depth)]
PATTERNS = {"write_file": [*GLOBS, *(f"a/{glob}" for glob in GLOBS[::3])]}
PATTERNS["run_command"] = PATTERNS["read_logs"] = [
    text for text in ARGUMENTS["run_command"][:90] + ARGUMENTS["run_command"][90::7] if text.strip()
]
paths = st.sampled_from(PATTERNS["write_file"]).map(lambda glob: Capability.parse(f"write_file({glob})"))
levels = st.lists(st.lists(paths, max_size=4).map(tuple), min_size=1, max_size=3).map(tuple)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_pattern_contains_another_only_if_it_grants_all_that_the_other_does(name):
    capabilities = set(parse_all(f"{name}({pattern})" for pattern in PATTERNS[name]))
    granted = {each: set(filter(each.grants, ARGUMENTS[name])) for each in capabilities}
    pairs = [(outer, inner) for outer, inner in product(capabilities, repeat=2) if outer.contains(inner)]
    assert len(pairs) > 2 * len(capabilities)
    assert [(str(outer), str(inner)) for outer, inner in pairs if granted[inner] - granted[outer]] == []


@given(paths)
def test_an_exclusion_covers_at_least_what_the_same_grant_would(capability):
    assert all(map(capability.excludes, filter(capability.grants, ARGUMENTS["write_file"])))


@given(levels)
def test_the_listed_authority_is_never_more_than_the_gate_allows(held):
    authority = Authority(held)
    for capability in authority.listed():
        assert all(map(authority.may_write, filter(capability.grants, ARGUMENTS["write_file"])))


@given(levels, st.lists(paths, max_size=4).map(tuple))
def test_delegating_never_widens(above, own):
    below = Authority((own, *above))
    assert all(map(Authority(above).may_write, filter(below.may_write, ARGUMENTS["write_file"])))


@pytest.mark.parametrize("command", ["pytest; id", "pytest && id", "pytest $(id)", "pytest\nid", "pytest >x"])
def test_a_command_pattern_does_not_stretch_over_shell_operators(command):
    assert Capability.parse("run_command(pytest*)").grants("pytest -q")
    assert not Capability.parse("run_command(pytest*)").grants(command)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "text",
    [
        "",
        "a b",
        "read_file(",
        "read_file()",
        "read_file(/etc)",
        "read_file(a/../b)",
        "run_command( )",
        "read_file(./ /etc)",
        "read_file([&&-#a])",
    ],
)
def test_a_capability_that_cannot_be_read_is_refused(text):
    with pytest.raises(ValueError, match=r"is not a capability|inside the work folder|cannot be read"):
        Capability.parse(text)
