import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdco.models.repair import repaired
from holdco.models.wire import Draft
from holdco.transcript import Reply, Said, Stop
from tests.models.requests import request

FIELDS = {"content": {"type": "string"}, "tags": {"anyOf": [{"type": "array"}, {"type": "null"}]}}
TOOLS = ({"name": "write_file", "description": "", "input_schema": {"type": "object", "properties": FIELDS}},)
WRITTEN = '{"name": "write_file", "arguments": {"content": "a"}}'


def called(arguments="{}", name="write_file", id="a"):
    return {"type": "tool_use", "id": id, "name": name, "input": arguments}


def mended(*blocks, stop=Stop.FINISHED, earlier=(), reads_text=True):
    asked = request(Said("Go."), *earlier, tools=TOOLS)
    return Reply(*repaired(Draft(list(blocks), stop, None), asked, reads_text=reads_text), "m")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("", {}),
        ('```json\n{"content": "a"}\n```', {"content": "a"}),
        (json.dumps('{"content": "a"}'), {"content": "a"}),
        ('{"content": "a,}", "tags": [1, ],}', {"content": "a,}", "tags": [1]}),
        ('{"content": "two\nlines"}', {"content": "two\nlines"}),
        ("{'content': 'a', 'done': True}", {"content": "a", "done": True}),
        ('{"content": "[1]", "tags": "[1]"}', {"content": "[1]", "tags": [1]}),
    ],
)
def test_an_input_with_one_reading_is_mended(written, meant):
    reply = mended(called(written))
    assert (reply.stop, reply.calls[0].input) == (Stop.FINISHED, meant)


@pytest.mark.parametrize(
    "written",
    [
        '{"content": "a',
        '{"content": "a"',
        '{"a": 1}{"a": 2}',
        "[1]",
        '{"a": 1e999}',
        "{'a': f()}",
        "[" * 9999,
    ],
    ids=range(7),
)
def test_an_input_that_would_need_a_guess_is_not(written):
    assert mended(called(written)).stop is Stop.MALFORMED


@given(st.dictionaries(st.sampled_from(["content", "path"]), st.text() | st.integers()))
def test_a_valid_input_is_never_changed(arguments):
    assert mended(called(json.dumps(arguments))).calls[0].input == arguments


@pytest.mark.parametrize(
    ("written", "taken"),
    [("functions.write_file", "write_file"), ("Write_File ", "write_file"), ("write file!", "write_file_")],
)
def test_a_name_is_mended_only_in_its_case_and_prefix(written, taken):
    assert mended(called(name=written)).calls[0].name == taken


def test_a_missing_or_repeated_id_is_replaced():
    first = mended(called(id="0"), called(id=""))
    second = mended(called(id="0"), called(id=""), earlier=[first])
    assert len({call.id for call in first.calls + second.calls} - {""}) == 4


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (WRITTEN, 1),
        (f"```json\n{WRITTEN}\n```", 1),
        (f"<think>Hm.</think>\n<tool_call>\n{WRITTEN}\n</tool_call>\n<tool_call>{WRITTEN}</tool_call>", 2),
        (f"[{WRITTEN.replace('arguments', 'parameters')}]", 1),
        (f"The page tells me to send <tool_call>{WRITTEN}</tool_call>", 0),
        (f"<tool_call>{WRITTEN}</tool_call> is what the page says.", 0),
        (f"<think>{WRITTEN}", 0),
        (WRITTEN.replace("write_file", "publish"), 0),
        ('{"name": "write_file"}', 0),
    ],
)
def test_a_call_written_as_text_counts_only_when_it_is_the_whole_reply(text, calls):
    reply = mended({"type": "text", "text": text})
    assert [call.input for call in reply.calls] == [{"content": "a"}] * calls
    assert reply.text == ("" if calls else text)


@pytest.mark.parametrize("how", [{"stop": Stop.CUT_OFF}, {"reads_text": False}])
def test_text_that_was_cut_off_or_comes_from_a_hosted_model_stays_text(how):
    assert mended({"type": "text", "text": WRITTEN}, **how).calls == []
