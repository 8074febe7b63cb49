import pytest


def found(holding, *words):
    return [entry["id"] for entry in holding.json("memory", *words)]


def test_the_founder_adds_finds_corrects_and_deletes(holding):
    holding.direction("site-two")
    assert holding.cli("memory", "add", "Site", "Readers like photos", "--role", "executor") == "M-001\n"
    holding.cli("memory", "add", "site-two", "Photos \x1b[2J cost money")

    assert found(holding, "list") == ["M-002", "M-001"]
    assert found(holding, "list", "--unit", "site") == ["M-001"]
    assert found(holding, "search", "reader", "photo") == ["M-001", "M-002"]
    assert found(holding, "search", "photo", "--role", "executor") == ["M-001"]
    assert found(holding, "search", "photo", "--unit", "holding") == []
    assert found(holding, "search", "phot") == []
    assert "\x1b" not in holding.cli("memory", "list") + holding.cli("memory", "show", "M-002")

    holding.cli("memory", "correct", "m-1", "Readers like diagrams")
    holding.cli("memory", "delete", "M-002")

    assert found(holding, "search", "photo") == []
    assert holding.json("memory", "show", "1")["text"] == "Readers like diagrams"
    log = holding.cli("log")
    assert "corrected M-001: Readers like diagrams" in log
    assert "deleted M-002" in log
    holding.cli("log", "verify")


def test_a_secret_is_masked_in_the_entry_and_the_index(holding, monkeypatch):
    monkeypatch.setenv("BLOG_TOKEN", "planted7value9here")
    holding.direction(secrets={"SITE_TOKEN": {"env": "BLOG_TOKEN"}})
    assert "planted" not in holding.json("memory", "add", "site", "Use planted7value9here")["text"]
    assert found(holding, "search", "planted7value9here") == []


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["add", "sit", "x"], "Did you mean site?"),
        (["add", "site", "x", "--role", "executer"], "Did you mean executor?"),
        (["add", "site", " "], "cannot be empty"),
        (["add", "site", "x" * 2001], "at most 2,000"),
        (["correct", "M-002", "one"], "M-001 already says that"),
        (["delete", "M-009"], "There is no memory M-009"),
        (["show", "T-0001"], "not a memory id"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(holding, words, said):
    before = [holding.json("memory", "add", "site", text) for text in ("one", "two")]
    assert said in holding.cli("memory", *words, status=1)
    assert holding.json("memory", "list") == before[::-1]
