import asyncio
from dataclasses import replace

import pytest

from holdco.company.faults import FaultKind
from holdco.models.port import ModelFault
from holdco.models.providers import connect
from holdco.models.sizes import input_bound
from holdco.transcript import Said, Stop, ToolResult
from holdco.workspace.model_schema import Model
from tests.models.requests import ask, request

TWO_TURNS = """
[[run]]
turns = [
  { text = "Writing.", tool = "write_file", input = { path = "a.md", content = "é", tags = [1] } },
  { tool = "submit_result" },
]
"""


@pytest.fixture
def scripted(tmp_path):
    def start(script, **settings):
        (tmp_path / "rehearsal.toml").write_text(script)
        return connect(Model(provider="script", path="rehearsal.toml", **settings), tmp_path)

    return start


def saying(words, keys=""):
    return f'[[run]]\n{keys}\nturns = [{{ text = "{words}" }}]\n'


async def test_turns_are_played_by_the_count_of_replies_so_far(scripted):
    provider = scripted(TWO_TURNS)
    first = (await ask(provider)).reply
    second = (await ask(provider, Said("Go"), first, ToolResult(first.calls[0].id, "ok"))).reply

    assert (first.text, first.stop, first.model) == ("Writing.", Stop.FINISHED, "script")
    assert first.calls[0].input == {"path": "a.md", "content": "é", "tags": [1]}
    assert (second.calls[0].name, second.calls[0].input) == ("submit_result", {})
    assert first.calls[0].id != second.calls[0].id
    assert (await ask(scripted(TWO_TURNS))).reply == first


async def test_changing_a_reply_does_not_change_the_script(scripted):
    provider = scripted(TWO_TURNS)
    (await ask(provider)).reply.calls[0].input["tags"].clear()
    assert (await ask(provider)).reply.calls[0].input["tags"] == [1]


@pytest.mark.parametrize(
    ("keys", "occasion"),
    [
        ('duty = "plan"', {"duty": "plan"}),
        ('role = "editor"', {"role": "editor"}),
        ('direction = "shop"', {"direction": "shop"}),
        ('task = "Fix *"', {"task_title": "Fix the tap"}),
        ('task = "T-002?"', {"task_id": "T-0021"}),
        ('task = "[draft] Taps"', {"task_title": "[draft] Taps"}),
        ("step = 0", {"step": 0}),
        ('duty = "execute"\nattempt = 2', {"attempt": 2}),
    ],
)
async def test_the_first_entry_whose_keys_all_match_is_used(scripted, keys, occasion):
    provider = scripted(saying("particular", keys) + saying("general") + saying("never"))
    assert (await ask(provider, **occasion)).reply.text == "particular"
    assert (await ask(provider)).reply.text == "general"


@pytest.mark.parametrize(
    ("phrases", "fits"),
    [
        ('"shop (active): gate"', True),
        ('["shop (active)", "[new] ideas"]', True),
        ('["shop (active)", "review"]', False),
        ('"shop * gate"', True),
        ('"gate*ideas"', False),
        ('"sh.p"', False),
        ('["shop", "!review"]', True),
        ('["shop", "!gate"]', False),
        ('"Go on"', False),
    ],
)
async def test_an_entry_can_ask_for_phrases_in_the_brief(scripted, phrases, fits):
    provider = scripted(saying("particular", f"brief = {phrases}") + saying("general"))
    answer = await ask(provider, Said("## shop (active): gate\n[new] ideas"), Said("Go on"))
    assert answer.reply.text == ("particular" if fits else "general")


async def test_an_entry_can_ask_for_phrases_in_the_instructions(scripted):
    provider = scripted(saying("told", 'instructions = "pack size"') + saying("untold"))
    for system, reply in (("Give the pack size.", "told"), ("Be brief.", "untold")):
        answer = await provider.call(replace(request(Said("pack size")), system=system), lambda _: None)
        assert answer.reply.text == reply


async def test_one_run_plays_a_turn_for_each_matter_in_its_brief(scripted):
    provider = scripted(
        '[[run]]\nturns = [{ brief = "shop", text = "Shop" }, { brief = "blog", text = "Blog" },'
        ' { brief = "maps", text = "Maps" }, { text = "End" }]'
    )
    messages = [Said("maps, shop")]
    for _ in range(3):
        messages += [(await ask(provider, *messages)).reply, Said("blog")]
    assert [reply.text for reply in messages[1::2]] == ["Shop", "Maps", "End"]
    with pytest.raises(ModelFault, match="has 3 turns for this brief, and turn 4"):
        await ask(provider, *messages)


async def test_a_blank_carries_a_word_from_the_brief_into_the_reply(scripted):
    provider = scripted(
        '[[run]]\nbrief = "reached {best}"\n[[run.turns]]\nbrief = "{idea} Maps"\ntext = "Only {best}"\n'
        'tool = "open"\ninput = { ideas = ["{idea}"], code = "f\'{other}\'", usd = 2 }'
    )
    for label in ("I-002", "I-017"):
        reply = (await ask(provider, Said(f"- I-001 Shop\n- {label} Maps\nIt reached 1,200.5."))).reply
        assert reply.text == "Only 1,200.5"
        assert reply.calls[0].input == {"ideas": [label], "code": "f'{other}'", "usd": 2}


async def test_a_run_with_no_entry_or_no_turn_left_says_where_and_which(scripted):
    provider = scripted(saying("once", 'duty = "execute"'))
    with pytest.raises(
        ModelFault, match=r"rehearsal.toml: no .*duty plan.*T-0001.*step 1, attempt 1"
    ) as none:
        await ask(provider, duty="plan")
    with pytest.raises(ModelFault, match=r"rehearsal.toml: run\[1\] has 1 turn, and turn 2") as spent:
        await ask(provider, Said("Go"), (await ask(provider)).reply, Said("More"))
    assert none.value.fault.kind is spent.value.fault.kind is FaultKind.UNSCRIPTED


@pytest.mark.parametrize(
    ("script", "explanation"),
    [
        (saying("a", "atempt = 1"), "unknown key run[1].atempt. Did you mean attempt?"),
        (saying("a", 'duty = "exeucte"'), "Did you mean execute?"),
        ('[[run]]\nturns = [{ tool = "a", imput = {} }]', "run[1].turns[1].imput. Did you mean input?"),
        (saying("a", 'brief = ["gate", "!"]'), "a phrase cannot be empty"),
        (saying("a", 'brief = "{a} or {a}"'), "each blank only once"),
        ("[[runs]]", "Did you mean run?"),
        ("[[run]]", "run[1].turns is missing"),
        ("[[run]]\nturns = [{}]", "a turn needs a tool, a text or both"),
        ('[[run]]\nturns = [{ text = "a", input = { a = 1 } }]', "input needs a tool"),
        ('[[run]]\nturns = [{ tool = "a", input = { by = 2030-01-01 } }]', "Put it in quotes"),
        ("[[run]\n", "is not valid TOML"),
    ],
)
def test_a_mistake_in_a_script_is_named(scripted, script, explanation):
    with pytest.raises(ModelFault, match=r"^rehearsal\.toml: ") as raised:
        scripted(script)
    assert explanation in raised.value.fault.sentence
    assert raised.value.fault.kind is FaultKind.SETUP


async def test_an_edit_is_picked_up_on_the_next_call(scripted, tmp_path):
    provider = scripted(saying("before"))
    (tmp_path / "rehearsal.toml").write_text("[[run")
    for _ in range(2):
        with pytest.raises(ModelFault, match="not valid TOML"):
            await ask(provider)
    (tmp_path / "rehearsal.toml").write_text(saying("after"))
    assert (await ask(provider)).reply.text == "after"


async def test_usage_follows_the_length_of_the_text_and_stays_within_the_reservation(scripted):
    provider = scripted(
        f'[[run]]\nturns = [{{ text = "{"x" * 200}" }}, {{ text = "{"x" * 9000}" }}]', max_output_tokens=100
    )
    opening = Said("y" * 4000)
    first = await ask(provider, opening, system="", tools=())
    later = request(opening, first.reply, Said("z" * 400), system="", tools=())
    second = await provider.call(later, lambda fragment: None)

    assert (first.usage.input, first.usage.output) == (1001, 50)
    assert (second.usage.input, second.usage.output) == (1151, 100)
    assert second.usage.input <= input_bound(later, "script")


async def test_a_paced_reply_arrives_in_fragments_while_other_work_goes_on(scripted):
    fragments = []
    call = asyncio.create_task(scripted(saying("a" * 40), pace_seconds=0.2).call(request(), fragments.append))
    await asyncio.sleep(0)
    assert (fragments, call.done()) == (["a" * 10], False)
    assert (await call).reply.text == "".join(fragments)
