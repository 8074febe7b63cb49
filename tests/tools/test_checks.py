import json
import socket

import pytest

from holdco.refusal import Refusal
from holdco.tools import checks
from tests.support.checks import outcome

KINDS = ["@exists a", "@schema a b", "@matches a x", "@lacks a x", "@sums a x", "@quotes a b"]
PRICES = {"type": "array", "items": {"$ref": "#/$defs/price"}, "$defs": {"price": {"multipleOf": 0.01}}}


def fitting(text, schema):
    return outcome("@schema a b", {"a": text}, {"b": json.dumps(schema)})


@pytest.mark.parametrize("check", KINDS)
def test_no_check_passes_on_a_missing_or_empty_subject(check):
    assert outcome(check, {"b": "{}"}) == "a does not exist."
    assert outcome(check, {"a": "\ufeff \n", "b": "{}"}) == "a is empty."


def test_a_picture_exists_but_is_not_text():
    picture = {"a": b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4}
    assert outcome("@exists a", picture) is None
    assert "is not text" in outcome("@lacks a TODO", picture)


def test_a_refusal_to_read_and_a_miswritten_check_are_failures():
    def refuse(name):
        raise Refusal("not_permitted", f"{name} is out of reach.")

    assert checks.run_check("@exists a", refuse, refuse) == "a is out of reach."
    assert "Did you mean" in outcome("@exist a", {"a": "x"})


def test_a_subject_too_large_to_read_whole_fails(monkeypatch):
    monkeypatch.setattr(checks, "LARGEST_BYTES", 3)
    assert "at most 3" in outcome("@lacks a x", {"a": "four"})


def test_anchors_match_at_each_line_whatever_ends_it():
    files = {"a": "Intro\r\n## Sources\r\n"}
    assert outcome("@matches a '^## Sources$'", files) is None
    assert "Nothing in a matches" in outcome("@matches a '^## Prices$'", files)


def test_a_pattern_that_any_text_matches_must_cover_something():
    assert outcome("@matches a (Sources)?", {"a": "Intro"})
    assert outcome("@matches a (?=.*tr)(?=.*In)", {"a": "Intro"}) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lacks_names_the_line_in_any_encoding(encoding):
    files = {"a": "The first line\nA TODO \x1b is left here\n".encode(encoding)}
    assert r"line 2: A TODO \x1b is left" in outcome("@lacks a TODO", files)
    assert outcome("@lacks a FIXME", files) is None


@pytest.mark.parametrize("check", ["@lacks a (a+)+$", "@schema a b"])
def test_a_pattern_that_never_ends_is_stopped_and_fails(monkeypatch, check):
    monkeypatch.setattr(checks, "CHECK_SECONDS", 1.0)
    assert "was stopped" in outcome(check, {"a": f'"{"a" * 80}!"', "b": '{"pattern": "(a+)+$"}'})


def test_a_schema_judges_decimals_exactly_and_names_each_place():
    assert fitting("[19.99, 0.07, 3]", PRICES) is None
    assert "$[1]: 0.075 is not a multiple of 0.01" in fitting("[1, 0.075]", PRICES)


def test_a_result_cannot_supply_its_own_schema():
    assert outcome("@schema a b", {"a": "1", "b": '{"type": "number"}'}, {}) == "b does not exist."


@pytest.mark.parametrize(
    ("text", "schema", "said"),
    [
        ("[1,", PRICES, "not valid JSON"),
        ("[NaN]", PRICES, "not a JSON number"),
        ('{"a": 1, "a": 2}', {"type": "object"}, "given twice"),
        pytest.param("[" * 100_000, PRICES, "too deeply", id="deep"),
        ('"2026-02-30"', {"format": "date"}, "is not a 'date'"),
        ("1", {"name": "string"}, "anything would fit"),
        ("1", True, "not a JSON Schema"),
        ("1", {"type": "numbr"}, "not a valid JSON Schema"),
        ("1", {"$ref": "#"}, "without end"),
    ],
)
def test_bad_json_and_useless_schemas_fail(text, schema, said):
    assert said in fitting(text, schema)


def test_a_remote_reference_is_not_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"
        assert "Nothing is fetched" in fitting("1", {"$ref": address})
        with pytest.raises(BlockingIOError):
            server.accept()
