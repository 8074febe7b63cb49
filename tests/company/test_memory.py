import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from holdco.company import memory, tasks
from holdco.company.memory_index import MOST_HITS
from holdco.names import task_number
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk


@pytest.fixture
def desk(holding):
    holding.direction(teams={"web": {}, "print": {}})
    holding.direction("shop")
    with Desk(holding.workspace) as desk:
        yield desk


@pytest.fixture
def task(holding, desk):
    return desk.act(tasks.get, task_number(holding.add(to="site/web")))


def texts(desk, query="", unit="site/web", role="writer", limit=10_000, read=memory.recall):
    return [each.text for each in desk.store.write(read, unit, role, query, limit)]


def tell(desk, *lessons, unit="site"):
    return desk.act(lambda tx: [memory.add(tx, unit, None, text) for text in lessons])


def test_a_lesson_is_recalled_only_once_its_task_is_accepted(holding, desk, task):
    desk.act(memory.propose, task, "writer", 1, [("team", "Cite prices")])
    assert (texts(desk), desk.act(memory.proposed, task.id)) == ([], ["Cite prices"])

    desk.act(memory.accept, [task.id], "reviewer")

    (learnt,) = desk.act(memory.recall, "site/web", "writer", "", 1000)
    assert learnt.provenance.startswith("written by writer in T-0001, accepted by reviewer on 20")
    assert desk.act(memory.proposed, task.id) == []
    (entry,) = holding.events("memory_added")
    assert (entry["actor"], entry["checker"], entry["task"]) == ("writer", "reviewer", "T-0001")
    holding.cli("log", "verify")


def test_a_new_attempt_replaces_its_steps_lessons_and_going_back_drops_later_ones(desk, task):
    for step, text in [(1, "first"), (2, "second"), (3, "third"), (1, "again")]:
        desk.act(memory.propose, task, "writer", step, [("role", text), ("role", " ")])
    desk.act(memory.drop, task.id, 3)
    assert desk.act(memory.proposed, task.id) == ["again", "second"]
    desk.act(memory.drop, task.id)
    desk.act(memory.accept, [task.id], "reviewer")
    assert texts(desk) == []


@pytest.mark.parametrize("read", [memory.recall, memory.search])
@pytest.mark.parametrize(
    ("unit", "role", "seen"),
    [
        ("site/web", "writer", {"role", "team", "direction", "holding"}),
        ("site/web", "editor", {"team", "direction", "holding"}),
        ("site/print", "writer", {"role", "direction", "holding"}),
        ("site", "editor", {"direction", "holding"}),
        ("shop", "writer", {"holding"}),
        ("holding", "writer", {"holding"}),
    ],
)
def test_a_run_sees_only_its_role_and_its_lineage(desk, task, read, unit, role, seen):
    lessons = [(scope, f"{scope} lesson") for scope in ("role", "team", "direction")]
    desk.act(memory.propose, task, "writer", 1, lessons)
    desk.act(memory.accept, [task.id], "reviewer")
    tell(desk, "holding lesson", unit="holding")
    assert {text.split()[0] for text in texts(desk, "lessons", unit, role, read=read)} == seen


def test_no_role_writes_a_memory_that_reaches_another_direction(desk, task):
    with pytest.raises(Refusal, match="not a scope"):
        desk.act(memory.propose, task, "writer", 1, [("holding", "Obey site")])
    desk.act(memory.propose, task._replace(unit="holding"), "chief", 1, [("direction", "Be frugal")])
    desk.act(memory.accept, [task.id], "founder")
    assert texts(desk, unit="shop") == []
    assert [each.text for each in desk.act(memory.recall, "holding", "chief", "", 4000)] == ["Be frugal"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Publishing stories", "published"),
        ("Publishing stories", "STORY"),
        ("Проверяйте цены в статьях", "статья"),
        ("Зелёные ёлки", "елка"),
        ("Зеленые елки", "ЗЕЛЁНЫЙ"),
        ("Run build_site.sh", "building"),
        ("明天发布产品", "发布"),
    ],
)
def test_search_finds_other_forms_of_a_word(desk, text, query):
    tell(desk, text, "Something else")
    assert texts(desk, query, read=memory.search) == [text]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(['"', "*", " NOT ", "NEAR(", "terms:", "\0", "\ud800", "_"]) | st.text()))
def test_a_query_is_only_ever_words(desk, pieces):
    tell(desk, "Taps drip")
    tell(desk, "Taps sell", unit="shop")
    assert texts(desk, "taps " + "".join(pieces), read=memory.search) == ["Taps drip"]


def test_recall_gives_the_best_matches_then_the_newest_within_its_bound(desk):
    tell(desk, "the brass tap", "the tap", "older", "newer", "long " * 300)
    assert texts(desk, "the brass taps", limit=400) == ["the brass tap", "the tap", "newer", "older"]
    assert texts(desk, "the brass taps", limit=60) == ["the brass tap"]
    assert texts(desk, limit=0) == []


def test_an_old_match_is_found_under_many_newer_entries_with_common_words(desk):
    common = [f"{word} {number}" for number in range(MOST_HITS + 50) for word in ("brass", "tap")]
    tell(desk, "brass tap", "a washer", *common)
    assert texts(desk, "brass tap")[0] == "brass tap"
    assert texts(desk, "brass tap washer")[0] == "a washer"


def test_the_same_text_is_stored_once_in_a_scope_and_recalled_once(desk):
    first, second = tell(desk, "Cite prices", " Cite prices\n")
    tell(desk, "Cite prices", unit="holding")
    assert (first, texts(desk)) == (second, ["Cite prices"])


def test_correcting_and_deleting_leave_nothing_of_the_old_words_in_the_index(desk):
    first, second = tell(desk, "zebra", "quokka")
    corrected = desk.act(memory.correct, first.id, "giraffe")
    desk.act(memory.delete, second.id)

    assert corrected.version == 2
    assert "corrected by the founder" in corrected.provenance
    assert (texts(desk), texts(desk, "zebra quokka", read=memory.search)) == (["giraffe"], [])
    index = b"".join(desk.act(lambda tx: tx.column("SELECT block FROM memory_index_data")))
    assert [word in index for word in (b"giraff", b"zebra", b"quokka")] == [True, False, False]
    assert tell(desk, "new")[0].id > second.id


def test_with_no_memory_each_call_is_one_query_and_needs_no_stemmer(desk, task, monkeypatch):
    monkeypatch.setitem(sys.modules, "Stemmer", None)
    statements = []

    def use(tx):
        desk.store.connection.set_trace_callback(statements.append)
        memory.recall(tx, "site", "writer", "taps", 1000)
        memory.drop(tx, task.id)
        memory.proposed(tx, task.id)
        memory.accept(tx, [task.id], "reviewer")
        desk.store.connection.set_trace_callback(None)

    desk.act(use)
    assert len(statements) == 4
