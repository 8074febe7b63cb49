from tests.support.holding import call, result, run
from tests.support.purchasing import Shop


def test_an_on_request_role_is_listed_once_it_is_named_or_has_made_a_call(holding, monkeypatch):
    def listed():
        return [each["role"] for each in holding.json("autonomy", "show", "site")]

    shop = Shop(holding, monkeypatch)
    shop.mandate({"class": "reversible"})
    for name in ("buyer", "caller", "clerk"):
        holding.put(f"roles/{name}.toml", {"duty": "execute", "instructions": "Buy.", "on_request": True})
    assert listed() == ["executor"]
    holding.cli("autonomy", "set", "site", "buyer", "order", "notify")
    holding.put("workflows/flow.toml", {"stages": [{"name": "buy", "role": "clerk"}]})
    holding.script(run("execute", call("order", supplier="A", total=1), result()))
    holding.add("A task", "--route", "direct", "--role", "caller")
    shop.work()
    assert listed() == ["buyer", "caller", "clerk", "executor"]
