import pytest

from holdco.company import decisions, notifications, units
from holdco.company.actions import actions
from holdco.views.portfolio import status
from tests.cockpit.stage import PUBLISH, Stage
from tests.support.runtimes import moment


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path / "acme")
    with stage.desk:
        set_up(stage)
        yield stage


def set_up(stage, zone="UTC", rules=None, **notify):
    top = {"timezone": zone, "notify": {"bell": True, **notify}}
    stage.holding.mandate(top=top, rules=rules, actions={"publish": PUBLISH})
    stage.desk.tidy()


def look(stage):
    return stage.run(notifications.take_due, ())


def sent(stage, problem=None):
    stage.wait(1)
    due = look(stage).notifications
    for notification in due:
        stage.run(notifications.conclude, notification, problem)
    return [notification.body for notification in due]


def test_news_waits_for_its_group_and_leaves_out_what_was_decided_meanwhile(stage):
    stage.ask("A?")
    first = stage.now
    stage.ask("B?")
    stage.ask("C?")
    stage.act(decisions.reject, 2)
    assert look(stage) == notifications.Due([], first + 30_000)
    assert sent(stage) == ["Q-001 site: A?\nQ-003 site: C?"]
    assert sent(stage) == []


def test_a_card_behind_a_cap_is_news_when_it_reaches_the_queue(stage):
    set_up(stage, rules={"founder_open_cards": 1})
    stage.ask("A?")
    stage.ask("B?")
    assert sent(stage) == ["Q-001 site: A?"]
    stage.act(decisions.reject, 1)
    assert sent(stage) == ["Q-002 site: B?"]


def test_a_row_that_joins_a_table_in_the_queue_is_no_news(stage):
    def propose(name):
        task = stage.start(name, route="direct")
        stage.reply(task)
        proposal = actions.Proposal("publish", {"page": name}, {"page": actions.File(b"x", True)}, name)
        stage.run(actions.proceed, task, "1", proposal)

    propose("a.md")
    propose("b.md")
    assert sent(stage) == ['Q-002 site: publish(page="b.md") (and 1 more with it)']
    propose("c.md")
    assert sent(stage) == []


def test_only_a_halt_that_the_founder_did_not_order_is_news(stage):
    stage.act(units.stop, "site")
    assert sent(stage) == []
    stage.run(units.pause, "holding", "the disk is full")
    assert sent(stage) == ["holding is paused: the disk is full"]


def test_quiet_hours_hold_news_in_the_holdings_zone_and_send_it_as_one(stage):
    set_up(stage, "America/Los_Angeles", quiet_hours="22:00-08:00")  # 09:00 UTC is 01:00 there
    stage.ask("A?")
    assert sent(stage) == []
    stage.wait(180)
    stage.ask("B?")
    morning = moment("2031-03-04T16:00")
    assert stage.run(notifications.take_due, (), True) == notifications.Due([], morning)
    stage.now = morning - 60_000
    assert sent(stage) == ["Q-001 site: A?\nQ-002 site: B?"]


def test_a_failure_is_tried_four_times_and_shown_until_a_notification_gets_through(stage):
    stage.ask("A?")
    attempts = [minute for minute in range(90) if sent(stage, "It answered 500.")]
    assert attempts == [0, 1, 6, 36]
    assert "given up after 4 attempts" in stage.desk.read(status).connection_problems[0]
    stage.ask("B?")
    assert sent(stage) == ["Q-002 site: B?"]
    assert stage.desk.read(status).connection_problems == []


def test_a_notification_that_a_crash_interrupted_is_reported_and_not_repeated(stage):
    stage.ask("A?")
    stage.wait(1)
    assert look(stage).notifications
    assert sent(stage) == []
    assert "may not have arrived" in stage.desk.read(status).connection_problems[0]


@pytest.mark.parametrize("keys", [{"personal_data": ["people/**"]}, {"models": ["default"]}])
def test_the_words_of_a_guarded_direction_stay_out_of_notifications(stage, keys):
    stage.holding.direction(**keys)
    stage.desk.tidy()
    stage.ask("Is passport 4509 valid?")
    look(stage)
    assert sent(stage) == ["Q-001 site: question"]
