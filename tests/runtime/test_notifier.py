import pytest

from holdco.runtime import notifier
from tests.support.holding import call, eventually, result, run
from tests.support.notification_server import PASSWORD, NotificationServer
from tests.support.runtimes import PRICED, hosted


@pytest.fixture
def phone(monkeypatch):
    monkeypatch.setattr(notifier, "EXIT_SECONDS", 60)  # Apprise is slow to start on a busy machine
    with NotificationServer() as server:
        monkeypatch.setenv("PHONE_URL", server.url)
        yield server


def set_up(holding, urls=None, **notify):
    top = {"notify": {"urls": urls or {"phone": {"env": "PHONE_URL"}}, **notify}}
    holding.mandate(top=top, model=PRICED)


def ask(holding, *names):
    holding.script(
        *(run("execute", call("ask_founder", question=f"{name}?"), result(), task=name) for name in names)
    )
    for name in names:
        holding.add(name, "--route", "direct")


def problems(holding):
    return holding.json("status")["connection_problems"]


def test_nothing_is_sent_by_default(holding, phone):
    ask(holding, "Red")
    holding.run()
    assert len(holding.cards()) == 1
    assert not phone.received + holding.events("notification_sent")
    assert "Nothing is set up" in holding.cli("notify", "test", status=1)


def test_new_cards_go_as_one_before_the_exit_and_not_again(holding, phone):
    set_up(holding)
    ask(holding, "Red", "Blue")
    holding.run()
    (notification,) = phone.received
    assert notification["title"] == "Acme: 2 new cards"
    assert "Red?" in notification["message"] and "Blue?" in notification["message"]
    holding.run()
    assert len(phone.received) == len(holding.events("notification_sent")) == 1


def test_a_budget_that_stops_work_without_a_card_is_news(holding, phone):
    set_up(holding)
    holding.direction(budget={"usd": 0.01}, when_exhausted="stop")
    holding.add()
    holding.add()
    holding.run()
    (notification,) = phone.received
    assert notification["title"] == "Acme: site is out of budget"


def test_a_failing_channel_is_shown_without_its_url_and_spares_the_others(holding, phone):
    with NotificationServer() as broken:
        broken.status = 500
        holding.put("secrets/desk", broken.url + "\n")
        set_up(holding, {"phone": {"env": "PHONE_URL"}, "desk": {"file": "secrets/desk"}})
        ask(holding, "Red")
        holding.add(f"Mentions {phone.url}")
        printed = holding.run()
    assert (len(phone.received), len(broken.received)) == (1, 1)
    assert "Could not notify desk: The service answered 500. It will be tried again." in printed
    assert len(holding.events("notification_failed")) == 1
    stored = b"".join(
        path.read_bytes() for path in holding.workspace.store.parent.glob("*") if path.is_file()
    )
    assert b"Mentions [secret]" in stored and PASSWORD.encode() not in stored


def test_a_hanging_service_holds_up_neither_work_nor_a_stop_nor_the_end(holding, phone):
    phone.answers.clear()
    set_up(
        holding,
        {"phone": {"command": ["echo", phone.url + "?rto=600"]}},
        group_seconds=0,
        timeout_seconds=600,
    )
    ask(holding, "Red")
    with hosted(holding):
        eventually(lambda: phone.received)
        holding.add("Unrelated")
        eventually(lambda: holding.states() == ["blocked", "done"])
        holding.cli("stop")
    assert "may not have arrived" in problems(holding)[0]


def test_an_idle_run_waits_only_so_long_for_a_hanging_service(holding, phone, monkeypatch):
    monkeypatch.setattr(notifier, "EXIT_SECONDS", 1)
    monkeypatch.setenv("PHONE_URL", phone.url + "?rto=600")
    phone.answers.clear()
    set_up(holding, timeout_seconds=600)
    ask(holding, "Red")
    assert "may not have arrived" in holding.run()


def test_the_test_message_ignores_quiet_hours(holding, phone):
    set_up(holding, quiet_hours="00:00-24:00")
    assert holding.cli("notify", "test") == "phone: Sent.\n"
    assert [notification["title"] for notification in phone.received] == ["Acme: a test"]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("unset", "comes from PHONE_URL"),
        ("nonsense", "does not accept its URL"),
        ("uninstalled", "pip install apprise"),
        ("hanging", "no answer in 0.2 s"),
    ],
)
def test_a_failed_test_message_says_why(holding, phone, monkeypatch, tmp_path, fault, said):
    from click.testing import CliRunner

    from holdco.cli.main import holdco

    set_up(holding, timeout_seconds=0.2 if fault == "hanging" else 60)
    phone.answers.clear()
    if fault in ("unset", "nonsense"):
        monkeypatch.setenv("PHONE_URL", "" if fault == "unset" else f"nosuchscheme://{PASSWORD}")
    if fault == "uninstalled":
        (tmp_path / "apprise.py").write_text("raise ModuleNotFoundError('apprise')")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    outcome = CliRunner().invoke(holdco, ["-w", str(holding.root), "notify", "test"])
    assert outcome.exit_code == 1
    assert said in outcome.output and PASSWORD not in outcome.output


def test_a_url_cannot_be_written_in_the_settings_or_kept_where_roles_write(holding, phone):
    set_up(holding, {"phone": phone.url})
    said = holding.cli("status", status=1)
    assert "notify.urls.phone" in said and PASSWORD not in said
    set_up(holding, {"phone": {"file": "directions/site/work/url"}})
    assert "work folder" in holding.cli("status", status=1)
